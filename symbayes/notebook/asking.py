"""Results that a plot or a sample cannot do without. Where there is none, the error says why."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sympy import Expr

from symbayes import limits
from symbayes.document.data import Exporter
from symbayes.document.prose import prose_in
from symbayes.document.render import reason_in_words
from symbayes.errors import OutOfTime, ProblemError, Unsolved
from symbayes.expressions.core import by_name, symbols_in
from symbayes.inference.law import Law
from symbayes.inference.outcomes import Outcome, Solved
from symbayes.inference.posterior import Posterior
from symbayes.inference.questions import read_question
from symbayes.inference.results import Result
from symbayes.steps import NoAnswer


def question(kind: str, of: str | None, stage: int | None = None, *more: object) -> str:
    """Such as "after 1: hpd(theta, 0.9)". With no `of`, it is about the one parameter."""
    if not isinstance(of, str | None):
        raise ProblemError(f'Name the variable in quotes, as in "theta", and not as {of!r:.40}.')
    if not (stage is None or (isinstance(stage, int) and stage >= 0)):
        raise ProblemError("A stage is a number of `observe` lines: 0 for the prior, 1 after the first, and so on.")
    subject, bar, condition = (of or "").partition("|")
    arguments = ", ".join(map(str, [*([subject] if subject else []), *more])) + bar + condition
    return ("" if stage is None else f"after {stage}: ") + kind + (f"({arguments})" if arguments else "")


def posterior_at(solved: Solved, stage: int | None) -> Posterior:
    """Reading a question checks that the model has this stage."""
    return solved.inference.posterior(read_question(question("posterior", None, stage), solved.model).stage)


@contextmanager
def explained(solved: Solved, seconds: float | None = None) -> Iterator[None]:
    """Turn the engine's ways of having no result into an error for the user."""
    try:
        with limits.time_limit(seconds or solved.seconds):
            yield
    except NoAnswer as argument:
        raise ProblemError(Exporter(solved.model, prose_in()).words(argument.steps[-1])) from None
    except Unsolved as error:
        raise ProblemError(f"This is unsolved: {error}.") from None
    except OutOfTime:
        raise ProblemError("This took longer than the time limit. Solve with more `seconds`.") from None


def result_of(outcome: Outcome, solved: Solved) -> Result:
    if outcome.result is None:
        raise ProblemError(reason_in_words(outcome, solved.model))
    return outcome.result


def law_in(outcome: Outcome, solved: Solved) -> Law:
    if (law := result_of(outcome, solved).law) is None:
        unknowns = [x for variable in solved.inference.posterior().parameters() for x in variable.symbols]
        raise ProblemError(f'This is done for one number at a time. Name one, such as "{unknowns[0]}".')
    return law


def formulas_of(law: Law) -> list[Expr]:
    return [*law.masses, *law.masses.values()] if law.masses is not None else [law.density, law.span.lo, law.span.hi]


def require_numbers(formulas: Iterable[Expr], solved: Solved) -> None:
    symbols = frozenset().union(*map(symbols_in, formulas)) & solved.model.facts.given
    if names := [str(symbol) for symbol in by_name(symbols)]:
        raise ProblemError(
            f"This needs numbers for {', '.join(names)}. Give them with solution.given({names[0]}=...), "
            "or explore them with solution.sliders()."
        )
