"""symbayes beside plain SymPy and Maxima, in CPU time: python benchmarks/peers.py

Each problem is timed on its first solve, in a fresh process that other problems have warmed.
"""

import multiprocessing
import os
import re
import resource
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import sympy
from problems import PROBLEMS, WARM_UP, beta_binomial

import symbayes

CAP = 20
REPEATS = 7
BYTECODE = tempfile.TemporaryDirectory()


def with_symbayes(problem):
    solution = symbayes.solve(problem.model, ["evidence", "posterior", "map", "eap"])
    assert all(answer.status in ("exact", "numeric") for answer in solution.answers), problem.name
    return solution.render("latex")


def with_sympy(problem):
    t = sympy.Symbol("t", real=True) if problem.lo != "0" else sympy.Symbol("t", positive=True)
    names = {"t": t, **{name: sympy.Symbol(name, positive=True) for name in ("u", *problem.positive)}}
    joint, lo, hi = (sympy.sympify(text, names) for text in (problem.joint, problem.lo, problem.hi))
    limits = [(names["u"], 0, 1 - t), (t, lo, hi)] if problem.second else [(t, lo, hi)]
    xs = [x for x, *_ in limits]
    evidence = sympy.simplify(sympy.integrate(joint, *limits))
    posterior = sympy.simplify(joint / evidence)
    slopes = [sympy.diff(posterior, x) for x in xs]
    modes = sympy.solve(slopes, xs) if problem.second else sympy.solve(slopes[0], t)
    means = [sympy.simplify(sympy.integrate(x * posterior, *limits)) for x in xs]
    return [sympy.latex(each) for each in (evidence, posterior, modes, means)]


def timed(job, problem, pipe):
    start = time.process_time()
    try:
        job(problem)
    except Exception:  # SymPy gives up on some; the time that it took still counts
        if job is with_symbayes:
            raise
    pipe.send(time.process_time() - start)


def first_solve(job, problem):
    """Seconds in a fork of this warm process, so that nothing is cached from one timing to the next."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)

    def child():
        signal.alarm(CAP + 2)
        for other in WARM_UP:  # the pages that a fork shares are copied on first use
            job(other)
        timed(job, problem, theirs)

    process = context.Process(target=child)
    process.start()
    theirs.close()
    try:
        return min(ours.recv(), CAP)
    except EOFError:
        assert job is with_sympy, problem.name
        return CAP
    finally:
        process.join()


MAXIMA_JOB = """
total(f, xs, lo, hi) := ratsimp(integrate(if length(xs) = 2 then integrate(f, u, 0, 1 - t) else f, t, lo, hi))$
job(joint, xs, lo, hi) := block([z: total(joint, xs, lo, hi), post, modes, means], post: joint/z,
  modes: solve(makelist(diff(post, x) = 0, x, xs), xs), means: makelist(total(x*post, xs, lo, hi), x, xs),
  map(tex1, [z, post, modes, means]), print("finished", freeof(nounify(integrate), [z, means])))$
"""


def maxima_call(problem):
    joint, lo, hi = (
        re.sub(r"\bpi\b", "%pi", text).replace("-oo", "minf").replace("oo", "inf") for text in problem[2:5]
    )
    return f"job({joint}, {'[t, u]' if problem.second else '[t]'}, {lo}, {hi})$\n"


def with_maxima(problem):
    """Seconds, or None where Maxima does not finish: it asks a question, leaves an integral or runs past the cap.

    Its own clock ticks in hundredths of a second, so Linux is asked how long it has run whenever it waits for input.
    """
    command = ["maxima", "--very-quiet"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as maxima:

        def seconds_after(text):
            maxima.stdin.write(text)
            reply = next((line for line in maxima.stdout if re.search("finished|Is |error", line)), "")
            time.sleep(0.05)
            ran = int(Path(f"/proc/{maxima.pid}/schedstat").read_text().split()[0]) / 1e9
            return ran if "finished true" in reply else None

        (timer := threading.Timer(CAP + 2, maxima.kill)).start()
        maxima.stdin.write(MAXIMA_JOB)
        for other in WARM_UP * 2:
            seconds_after(maxima_call(other))
        assumed = "".join(f"assume({name} > 0)$ declare({name}, noninteger)$ " for name in problem.positive)
        start = seconds_after(f'{assumed}{"assume(t > 0, t < 1)$" * problem.second} print("finished", true)$\n')
        end = seconds_after(maxima_call(problem))
        timer.cancel()
        maxima.kill()
    return end and end - start


def command_seconds(*command):
    # Both commands run from compiled bytecode, as an installed package does.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": BYTECODE.name}

    def once():
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, *command], check=True, stdout=subprocess.DEVNULL, env=environment)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return statistics.median(once() for _ in range(9))


def ours(problem):
    return statistics.median(first_solve(with_symbayes, problem) for _ in range(REPEATS))


def main():
    for problem in WARM_UP:
        with_symbayes(problem)
        with_sympy(problem)
    print("| problem | symbayes | plain SymPy | ratio | Maxima | ratio |\n|---|--:|--:|--:|--:|--:|")
    ratios = []
    for problem in PROBLEMS:
        own, plain = ours(problem), first_solve(with_sympy, problem)
        peer = with_maxima(problem) if shutil.which("maxima") else None
        if peer and peer < 1:
            peer = statistics.median(with_maxima(problem) for _ in range(REPEATS))
        ratios.append((problem, plain / own, peer and peer / own))
        beside = f"{1000 * peer:.1f} ms | {peer / own:.2f}" if peer else "does not finish | "
        capped = "over " * (plain >= CAP)
        print(
            f"| {problem.name} | {1000 * own:.1f} ms | {capped}{plain:.2f} s | {plain / own:.0f} | {beside} |",
            flush=True,
        )
    for label, rows in (("founding examples", [r for r in ratios if r[0].founding]), ("all problems", ratios)):
        plain, peer = (statistics.geometric_mean([r[k] for r in rows if r[k]] or [1]) for k in (1, 2))
        print(f"| geometric mean, {label} | | | {plain:.0f} | | {peer:.2f} |")
    small, large = (ours(beta_binomial("", 2, 3, n, 3 * n // 10 + 1)) for n in (10, 10**9))
    print(f"\nn = 10^9 against n = 10: {1000 * large:.1f} ms / {1000 * small:.1f} ms = {large / small:.2f}")
    coin = str(Path(__file__).parents[1] / "derivations" / "coin.toml")
    whole = command_seconds("-m", "symbayes", "solve", coin, "--format", "latex")
    bare = command_seconds("-c", "import sympy")
    print(f"The whole command against import sympy: {whole:.2f} s / {bare:.2f} s = {whole / bare:.2f}")


if __name__ == "__main__":
    main()
