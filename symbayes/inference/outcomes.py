"""An exercise with each of its questions answered, or with the reason why not."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeVar

from sympy import Expr

from symbayes import limits
from symbayes.algebra.facts import Facts, is_numerical, without_implied
from symbayes.errors import OutOfTime, ProblemError, Unsolved, located
from symbayes.exercise import Exercise
from symbayes.expressions.core import Label, by_name, holds, is_infinite, is_undefined, replaced, symbols_in
from symbayes.expressions.held import Approximate
from symbayes.expressions.notation import Enclosed, Grid, Joined, Listing
from symbayes.inference import questions
from symbayes.inference.densities import range_notation
from symbayes.inference.expectation import expectation
from symbayes.inference.law import Law
from symbayes.inference.posterior import Inference, Posterior
from symbayes.inference.questions import Asking, Question
from symbayes.inference.results import Result
from symbayes.inference.update import abridged_rows
from symbayes.model.build import read_model
from symbayes.model.records import Model
from symbayes.numeric import balls, estimates
from symbayes.steps import Claim, Curve, NoAnswer, Plot, Step, Table, conditions_in, remark, symbols_of

Status = Literal["exact", "numeric", "none", "unsolved"]
T = TypeVar("T")
VOUCHED_DIGITS = 7


@dataclass(frozen=True, eq=False)
class Outcome:
    question: Question
    subjects: tuple[Expr, ...]  # the question's arguments, as mathematics
    status: Status
    steps: tuple[Step, ...]  # with the answer as a final step; or with the reason why there is none as the last
    result: Result | None = None

    @cached_property
    def conditions(self) -> tuple[Expr, ...]:
        """What the answer assumes, less whatever the rest implies."""
        derivation = self.result.steps if self.result else self.steps
        return without_implied(conditions_in(derivation))


def entries(expr: Expr) -> Iterator[Expr]:
    """The numbers or formulas in an interval, a union, a vector or a matrix; or the expression itself."""
    if isinstance(expr, Enclosed | Joined | Grid | Listing):
        for arg in expr.args[isinstance(expr, Enclosed | Joined) :]:
            yield from entries(arg)
    else:
        yield expr


def _vouched(number: Expr) -> Expr:
    """A numerical constant as a ball. Raises Unsolved if too few of its digits are certain."""
    ball = balls.enclose(number, VOUCHED_DIGITS + 2, most_bits=512)
    if balls.certain_digits(ball) < VOUCHED_DIGITS and not ball.is_zero():
        raise Unsolved(f"numerical methods did not give {VOUCHED_DIGITS} certain digits")
    return number if isinstance(number, Approximate) else Approximate.from_ball(ball)


def _concluded(result: Result, facts: Facts) -> tuple[Status, Result, list[Step]]:
    """The status, the result with its numerical parts evaluated, and the steps that state it."""
    numbers = [*entries(result.value), *result.table.values()]
    numerical = [n for n in dict.fromkeys(numbers) if is_numerical(n) or holds(n, Approximate)]
    if any(is_undefined(number) and not is_infinite(number) for number in numbers):
        raise Unsolved("the formula that was reached is undefined")
    is_function = result.law is not None or result.shown is not None or bool(symbols_in(result.value) - facts.given)
    if not is_function and any(symbols_in(number) and is_numerical(number) for number in numerical):
        raise Unsolved(
            "an integral or a sum has no closed form in these symbols; give them values for a numerical answer"
        )
    decimals = {number: _vouched(number) for number in numerical if not symbols_in(number)}
    closed = [n for n in numbers if n.args and not (symbols_in(n) or n in decimals)]
    if not all(balls.is_telling(balls.enclose(number, 2)) for number in closed):
        raise Unsolved("the closed form could not be evaluated")
    facts = facts.assuming(*conditions_in(result.steps))
    stated = replaced(result.value, decimals) if decimals else result.value
    details: dict[str, object] = {}
    if result.shown is not None and result.value not in decimals:
        details["written"] = result.shown
    elif law := result.law:
        details = {"written": law.density if law.shown is None else law.shown, "range": range_notation(law.x, law.span)}
    if result.table and result.shown is not None:
        rows = abridged_rows(list(result.table.items()), list(result.table.values()))
        details["table"] = Table((law.x if (law := result.law) else "value", result.name), rows)
    facts = facts.within(result.law.x, result.law.span) if result.law else facts
    claim = Claim.PROPORTIONAL if result.proportional else Claim.EQUAL
    final = Step(
        claim, "", result.label, stated, details, facts, tuple(by_name(symbols_in(stated) - facts.given)), final=True
    )
    said = any(step.reason in ("solve-numerically", "student-quantile", "hpd") for step in result.steps)
    notice = (
        [remark("numerical-law" if is_function and result.value not in decimals else "numerical")]
        if numerical and not said
        else []
    )
    if decimals:
        result = replace(result, value=stated, table={key: replaced(n, decimals) for key, n in result.table.items()})
    return "numeric" if numerical else "exact", result, [final, *notice]


def outcome_of(asked: Asking, seconds: float = limits.SECONDS) -> Outcome:
    question, subjects = asked.question, asked.shown_arguments()
    reached: tuple[Step, ...] = ()
    try:
        with limits.time_limit(seconds), estimates.recorded() as record:
            result = questions.answer(asked)
            reached = result.steps
            status, result, conclusion = _concluded(result, asked.posterior.facts)
            conclusion += [remark("estimated")] * record.estimated
    except NoAnswer as argument:
        return Outcome(question, subjects, "none", _once(argument.steps))
    except Unsolved as error:
        return Outcome(
            question, subjects, "unsolved", _once((*(error.steps or reached), remark("unsolved", why=str(error))))
        )
    except (OutOfTime, RecursionError) as error:
        why = (
            f"it took longer than the limit of {seconds:g} seconds"
            if isinstance(error, OutOfTime)
            else "the formulas nest too deeply"
        )
        return Outcome(question, subjects, "unsolved", _once((*reached, remark("unsolved", why=why))))
    return Outcome(question, subjects, status, _once((*result.steps, *conclusion, *result.after)), result)


def _once(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    return tuple(dict.fromkeys(steps))


@dataclass(frozen=True, eq=False)
class Solved:
    exercise: Exercise
    inference: Inference
    setup: tuple[Step, ...]  # the priors and the likelihoods, written down
    outcomes: tuple[Outcome, ...]
    seconds: float = limits.SECONDS

    @property
    def model(self) -> Model:
        return self.inference.model

    def outcome(self, text: str) -> Outcome:
        """The outcome of any question, whether or not the exercise asks it."""
        with located(None, text):
            question = questions.read_question(text, self.model)
            same = (each for each in self.outcomes if replace(each.question, text=text) == question)
            return next(same, None) or outcome_of(questions.asking(question, self.inference), self.seconds)

    def plot(self, outcome: Outcome | None = None) -> Plot | None:
        """The picture of a posterior that was asked for; or, with no outcome, that of the one unknown."""

        def work() -> Plot | None:
            law = outcome.result.law if outcome and outcome.result else None
            posterior = (
                questions.asking(outcome.question, self.inference).posterior if outcome else self.inference.posterior()
            )
            unknowns = posterior.parameters()
            if law is None and (outcome or len(unknowns) != 1 or unknowns[0].shape != "scalar"):
                return None
            return _plot(posterior, law or posterior.law(unknowns[0].symbol))

        return _attempt(work, self.seconds)


def _plot(posterior: Posterior, law: Law) -> Plot | None:
    x, known = law.x, posterior.model.owner(law.x) is not None
    formulas = [law.span.lo, law.span.hi, *(law.masses.values() if law.masses is not None else [law.density])]
    if any(symbols_in(formula) - {x} for formula in formulas) or len(law.masses or "...") < 3:
        return None
    update = posterior.update(x) if known else None
    predicted = known and posterior.model.owner(x) not in posterior.parameters()
    role = "predictive" if predicted else "posterior" if posterior.given else "prior"
    curves: tuple[Curve, ...] = (law.curve(role),)
    if update and update.likelihoods:
        prior, likelihood, last = update.curves(posterior.inference.density(update.variable).proper)
        beside = [prior] if law.span.discrete else [prior, likelihood]
        curves = (*[curve for curve in beside if symbols_of(curve) <= {x}], last)
    numeric = known and not any(isinstance(v, Label) for v in law.masses or ())
    mean = _attempt(lambda: expectation(posterior, x).value, limits.SECONDS) if numeric else None
    return Plot(x, curves, {} if mean is None else {"mean": mean})


def _attempt(work: Callable[[], T], seconds: float) -> T | None:
    """What is only for show must not fail a solution."""
    with suppress(NoAnswer, Unsolved, OutOfTime), limits.time_limit(seconds):
        return work()
    return None


def solve_exercise(exercise: Exercise, seconds: float = limits.SECONDS) -> Solved:
    try:
        with limits.time_limit(seconds):
            model = read_model(exercise.model, exercise.folder, exercise.values)
    except (Unsolved, OutOfTime) as error:
        raise ProblemError(
            f"The model could not be checked: {str(error) or 'that took longer than the time limit'}."
        ) from None
    return solve_model(exercise, model, seconds)


def solve_model(exercise: Exercise, model: Model, seconds: float = limits.SECONDS) -> Solved:
    inference = Inference(model)
    setup = _attempt(inference.posterior().setup, seconds)
    texts = (
        exercise.ask if exercise.ask is not None else _attempt(lambda: questions.default_questions(inference), seconds)
    )
    outcomes = []
    for text in ["posterior"] if texts is None else texts:
        with located(None, text):
            outcomes.append(outcome_of(questions.asking(questions.read_question(text, model), inference), seconds))
    return Solved(exercise, inference, tuple(setup or ()), tuple(outcomes), seconds)
