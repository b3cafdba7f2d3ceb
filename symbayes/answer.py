"""One answer, as a Python user takes it away."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import sympy
from sympy import Expr

from symbayes.errors import ProblemError
from symbayes.expressions.core import Label, is_infinite, symbols_in
from symbayes.expressions.notation import Enclosed, Grid, Joined
from symbayes.expressions.plain import plain, plain_condition
from symbayes.inference.outcomes import Outcome, Solved, Status, entries
from symbayes.numeric import balls

if TYPE_CHECKING:
    from symbayes.document.outline import Detail
    from symbayes.notebook.display import Steps
    from symbayes.notebook.distribution import Distribution

_DIGITS = 17


@dataclass(frozen=True, eq=False, repr=False)
class Answer:
    outcome: Outcome
    solved: Solved

    @property
    def question(self) -> str:
        return self.outcome.question.text

    @property
    def status(self) -> Status:
        return self.outcome.status

    @property
    def estimated(self) -> bool:
        """Whether the error of some numerical part was only estimated, and not proved."""
        return any(step.reason == "estimated" for step in self.outcome.steps)

    @property
    def steps(self) -> Steps:
        """The derivation; where there is no answer, the argument that shows it."""
        from symbayes.notebook.display import Steps

        return Steps.of(self.outcome.steps, self.solved.model)

    @cached_property
    def exact(self) -> Any:
        """The answer in plain SymPy, or None unless the status is exact. A table of probabilities is a Dict."""
        result = self.outcome.result
        if result is None or self.status != "exact":
            return None
        if result.table and self.outcome.question.kind == "posterior":
            return sympy.Dict({_structured(key): plain(mass) for key, mass in result.table.items()})
        return _structured(result.value)

    @cached_property
    def value(self) -> Any:
        """A sympy.Float, or a tuple of them for an interval or a vector. None unless the answer is in numbers."""
        result = self.outcome.result
        if result is None or self.outcome.question.kind == "posterior":
            return None
        if any(symbols_in(entry) or isinstance(entry, Label) for entry in entries(result.value)):
            return None
        return _decimals(result.value)

    @cached_property
    def table(self) -> dict[Any, Expr]:
        """The probability of each value of a discrete posterior, or the expected loss of each action."""
        cells = self.outcome.result.table if self.outcome.result else {}
        exactly = self.status == "exact"
        return {
            _structured(key): plain(cell) if exactly or symbols_in(cell) else _decimals(cell)
            for key, cell in cells.items()
        }

    @cached_property
    def conditions(self) -> tuple[Any, ...]:
        """What a symbolic answer assumes beyond the model's own requirements, as SymPy relations."""
        return tuple(map(plain_condition, self.outcome.conditions))

    @cached_property
    def reason(self) -> str | None:
        """Why there is no answer, in words."""
        from symbayes.document.render import reason_in_words

        return None if self.outcome.result else reason_in_words(self.outcome, self.solved.model)

    @property
    def distribution(self) -> Distribution:
        """The answer to a `posterior` question, as an object to compute with."""
        from symbayes.notebook.distribution import Distribution

        if self.outcome.question.kind != "posterior":
            raise ProblemError(f"The answer to {self.question} is not a distribution. Ask for the posterior.")
        return Distribution(self.outcome, self.solved)

    def to_pandas(self, exact: bool = False) -> Any:
        """The answer's table as a DataFrame, in floats unless they are to stay exact."""
        from symbayes.notebook.tables import data_frame

        return data_frame(self.outcome, self.solved, exact)

    def render(self, format: str = "text", detail: Detail = "standard") -> str:
        """This answer with all of its working, without the rest of the solution."""
        from symbayes.document.render import render_outcome

        return render_outcome(self.outcome, self.solved, format, detail)

    def __repr__(self) -> str:
        from symbayes.document.render import answer_in_words

        return f"{self.question}: {answer_in_words(self.outcome, self.solved.model)}"

    def _repr_markdown_(self) -> str:
        """The answer alone. Its working is in `steps`."""
        return self.render("markdown", detail="answers")


def _structured(expr: Expr) -> Any:
    if isinstance(expr, Grid):
        return sympy.ImmutableMatrix([[plain(entry) for entry in row.args] for row in expr.args])
    if isinstance(expr, Joined):
        return sympy.Union(*map(_structured, expr.args[1:]), evaluate=False)
    if not isinstance(expr, Enclosed):
        return plain(expr)
    brackets, items = expr.args[0].content, [_structured(item) for item in expr.args[1].args]
    if brackets == "[]" and items[0] != items[1]:
        # Interval's own constructor compares the ends, which for special functions is slow or fails.
        return sympy.Basic.__new__(sympy.Interval, *items, *[sympy.S(is_infinite(end)) for end in items])
    return sympy.FiniteSet(*items) if brackets == "{}" else sympy.Tuple(*items)


def _decimals(expr: Expr) -> Any:
    if isinstance(expr, Enclosed | Joined | Grid):
        items = expr.args[1].args if isinstance(expr, Enclosed) else expr.args[isinstance(expr, Joined) :]
        return tuple(tuple(map(_decimals, item.args)) if isinstance(expr, Grid) else _decimals(item) for item in items)
    if is_infinite(expr):
        return expr
    ball = balls.enclose(expr, _DIGITS)
    return sympy.Float(0) if ball.contains(0) else balls.as_float(ball, min(_DIGITS, balls.certain_digits(ball)))
