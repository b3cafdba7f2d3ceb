"""Seeded random models against an independent computation. Also verifies every step, and compiles a sample.

    python benchmarks/trust.py --models 3000

Exits 1 on any wrong answer, false step, traceback, hang or page that does not compile.
"""

import argparse
import multiprocessing
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from itertools import count, islice
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from random_atoms import pair_with_atoms
from random_models import judged, one_unknown
from random_networks import discrete_network, linear_gaussian, two_unknowns
from random_programs import any_program
from random_quantities import any_quantity, independent_pair

from symbayes.verify.report import SECONDS_IN_ALL

FAULTS = ("wrong", "failed step", "traceback", "hang", "not compiled")
MAKERS = [one_unknown] * 3 + [any_quantity] * 2
MAKERS += [any_program, independent_pair, discrete_network, linear_gaussian, two_unknowns, pair_with_atoms]


def random_case(seed):
    with np.errstate(all="ignore"):
        return MAKERS[seed % len(MAKERS)](seed)


def trial(seed, seconds, compiled):
    """(outcome, note) for each question, each step, and the page."""
    case = random_case(seed)
    try:
        solution, verdicts = judged(case, seconds)
        rows = [(verdict, _note(question, solution)) for question, verdict in verdicts.items()]
        if solution is not None:
            report = solution.verify()
            rows += [("verified step", "")] * len(report.verified)
            rows += [("failed step", repr(step)) for step in report.failed]
            rows += [("unchecked step", repr(step)) for step in report.unchecked]
            latex = solution.render("latex")
            rows += [_typeset(latex)] if compiled else []
    except Exception:
        return [("traceback", " < ".join(line.strip() for line in traceback.format_exc().splitlines()[:-12:-1]))]
    return rows


def _note(question, solution):
    if solution is None:
        return question
    answer = solution[question]
    return f"{question} -> {answer.reason or (answer.exact if answer.value is None else answer.value)}"


def _typeset(latex):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "s.tex").write_text(latex, encoding="utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "s.tex"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    errors = [line for line in done.stdout.splitlines() if line.startswith("!")]
    return ("not compiled", " ".join(errors)) if done.returncode else ("compiled", "")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--models", type=int, default=3000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seconds", type=float, default=10, help="the limit for one question")
    parser.add_argument("--compile", type=int, default=37, metavar="N", help="compile one solution in N; 0 for none")
    parser.add_argument("--all", action="store_true", help="also list what was unsolved, refused or unchecked")
    parser.add_argument("--only", nargs="+", choices=sorted({maker.__name__ for maker in MAKERS}), help="these kinds")
    options = parser.parse_args()
    seeds = (
        seed for seed in count(options.first) if not options.only or MAKERS[seed % len(MAKERS)].__name__ in options.only
    )
    listed = FAULTS + ("unsolved", "refused", "unchecked step") * options.all
    tally, start, pool = Counter(), time.monotonic(), multiprocessing.Pool(1)
    for seed in islice(seeds, options.models):
        job = pool.apply_async(trial, (seed, options.seconds, options.compile and seed % options.compile == 0))
        try:
            rows = job.get(8 * options.seconds + SECONDS_IN_ALL)  # each question, the setup and the plot have a limit
        except multiprocessing.TimeoutError:
            pool.terminate()
            rows, pool = [("hang", "")], multiprocessing.Pool(1)
        tally.update(outcome for outcome, _ in rows)
        if shown := [f"    {outcome}: {note[:600]}" for outcome, note in rows if outcome in listed]:
            case = random_case(seed)
            print(f"seed {seed}: {case.model}  {case.values or ''}", *shown[:6], sep="\n", flush=True)
    pool.terminate()
    answers = ", ".join(f"{tally[word]} {word}" for word in ("right", "unjudged", "unsolved", "refused", "wrong"))
    steps = max(1, sum(tally[f"{word} step"] for word in ("verified", "failed", "unchecked")))
    print(f"{options.models} models in {time.monotonic() - start:.0f} s: {answers}")
    print(f"{tally['traceback']} tracebacks, {tally['hang']} hangs")
    print(f"{steps} steps: {tally['failed step']} failed, {tally['unchecked step'] / steps:.2%} unchecked")
    print(f"{tally['compiled']} pages compiled, {tally['not compiled']} did not")
    sys.exit(any(tally[fault] for fault in FAULTS))


if __name__ == "__main__":
    main()
