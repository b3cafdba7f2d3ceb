"""A prior, a posterior or a predictive distribution, as an object to compute with."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import sympy
from sympy import Expr

from symbayes.algebra.facts import Range, is_numerical
from symbayes.algebra.simplify import simplify
from symbayes.calculus.kernels import Kernel
from symbayes.calculus.series import Series
from symbayes.document.blocks import Block, Equations
from symbayes.document.narrator import Narrator
from symbayes.document.outline import outcome_blocks
from symbayes.document.printer import as_text
from symbayes.document.prose import prose_in
from symbayes.errors import ProblemError
from symbayes.expressions.binders import SumOf
from symbayes.expressions.conditions import AtMost, compare
from symbayes.expressions.core import ONE, ZERO, Label, holds, is_infinite, symbols_in, value
from symbayes.expressions.functions import written_out
from symbayes.expressions.held import Approximate
from symbayes.expressions.plain import plain
from symbayes.inference import expectation, hypotheses, quantiles, questions
from symbayes.inference.densities import range_notation
from symbayes.inference.law import Law
from symbayes.inference.outcomes import VOUCHED_DIGITS, Outcome, Solved, outcome_of
from symbayes.inference.posterior import Posterior
from symbayes.inference.results import Result
from symbayes.model import records
from symbayes.model.scope import Array, Value, from_python
from symbayes.notebook import frozen
from symbayes.notebook.asking import explained, formulas_of, law_in, require_numbers, result_of
from symbayes.notebook.display import equation, fragment
from symbayes.notebook.optional import optional
from symbayes.numeric import balls
from symbayes.steps import Plot


@dataclass(frozen=True, eq=False, repr=False)
class Distribution:
    """Values are exact SymPy objects. Where there is no closed form, they are Floats with only certain digits."""

    outcome: Outcome
    solved: Solved

    def __post_init__(self) -> None:
        result_of(self.outcome, self.solved)

    @property
    def _result(self) -> Result:
        return result_of(self.outcome, self.solved)

    @property
    def _law(self) -> Law:
        return law_in(self.outcome, self.solved)

    @property
    def _named(self) -> records.Distribution | None:
        return self._result.law.distribution if self._result.law else self._result.distribution

    @property
    def _start(self) -> Expr:
        """A count may be a shifted one of its family, as an unknown number of trials is."""
        law = self._result.law
        return law.standard.start if law and isinstance(law.standard, Series) else ZERO

    @property
    def symbol(self) -> Expr:
        """The variable that the density is in."""
        return plain(self._law.x)

    @property
    def family(self) -> str | None:
        """Such as "Beta". None for a mixture, a truncated family, a table and any other that has no name."""
        return self._named.family if self._named else None

    @property
    def parameters(self) -> dict[str, Any]:
        """The family's parameters, under the names that the model language has for them."""
        return {name: _exact(each) for name, each in (self._named.arguments if self._named else {}).items()}

    @property
    def support(self) -> Any:
        """A SymPy set."""
        law = self._law
        if law.masses is not None:
            return sympy.FiniteSet(*[plain(v) for v, mass in law.masses.items() if mass is not ZERO])
        lo, hi = plain(law.span.lo), plain(law.span.hi)
        return sympy.Range(lo, hi + 1) if law.span.integer else sympy.Interval(lo, hi)

    @cached_property
    def density(self) -> Any:
        """The formula on the support; for listed values, a Dict of their probabilities."""
        law = self._result.law
        if law and law.masses is not None:
            return sympy.Dict({plain(v): _number(mass) for v, mass in law.masses.items()})
        if self._result.table:
            raise ProblemError("A joint table has no formula. Its probabilities are in .to_pandas().")
        return plain(self._result.value)

    def pdf(self, at: object) -> Any:
        """The density at a value, or for a discrete variable its probability."""
        law, point = self._law, _point(at)
        if isinstance(point, Label) and point not in (law.masses or ()):
            raise ProblemError(f"{point} is neither a number nor a value of {law.x}.")
        with explained(self.solved):
            if symbols_in(point):
                inside = AtMost.of(law.span.lo, point) * AtMost.of(point, law.span.hi) if law.masses is None else ONE
                return plain(inside * value(law.density, {law.x: point}))
            if law.span.discrete and not law.masses and not point.is_Integer:
                return ZERO
            return _number(hypotheses.density_at(self._posterior, self._quantity, point).value)

    pmf = pdf

    def cdf(self, at: object = None) -> Any:
        """P(x ≤ at). With no value, it is a formula in the variable's own symbol."""
        law, point = self._law, self._law.x if at is None else _point(at)
        if any(isinstance(v, Label) for v in (point, *(law.masses or ()))):
            raise ProblemError("Labels have no order, so there is no distribution function.")
        with explained(self.solved):
            if symbols_in(point):
                return self._cumulative(plain(point))
            return _number(expectation.probability_of(self._posterior, compare(self._quantity, "<=", point)).value)

    def _cumulative(self, point: Expr) -> Any:
        law, t = self._law, sympy.Dummy("t")
        if law.masses is not None:
            return sympy.Add(
                *[sympy.Piecewise((_number(p), point >= plain(v)), (0, True)) for v, p in law.masses.items()]
            )
        inside = law.facts.within(t, Range(law.span.lo, law.span.hi, law.span.integer))
        if isinstance(law.standard, Kernel):
            formula = written_out(simplify(value(law.standard.below(t)), inside))
        elif law.span.integer:
            formula = SumOf(value(law.density, {law.x: (k := sympy.Dummy("k"))}), k, law.span.lo, t)
        else:
            formula = law.integral(AtMost.of(law.x, t), inside).value
        if not law.span.integer and is_numerical(formula):
            raise ProblemError("The distribution function has no closed form. Ask for it at a number, as in cdf(0.5).")
        cases = [(0, point < plain(law.span.lo))] * (not is_infinite(law.span.lo))
        cases += [(1, point >= plain(law.span.hi))] * (not is_infinite(law.span.hi))
        return sympy.Piecewise(
            *cases, (plain(formula).subs(t, sympy.floor(point) if law.span.integer else point), True)
        )

    def quantile(self, level: object) -> Any:
        """The smallest value at which the distribution function reaches the level."""
        law, share = self._law, _point(level)
        if (
            symbols_in(share)
            or isinstance(share, Label)
            or not (law.facts.positive(share) and law.facts.positive(1 - share))
        ):
            raise ProblemError("The level must be a number between 0 and 1, as in quantile(0.9).")
        with explained(self.solved):
            return _number(quantiles.quantile(law, share).value)

    def mean(self) -> Any:
        return self._answer("eap")

    def variance(self) -> Any:
        return self._answer("variance")

    def mode(self) -> Any:
        return self._answer("map")

    def _answer(self, kind: str) -> Any:
        law_in(self.outcome, self.solved)
        asked = questions.asking(replace(self.outcome.question, kind=kind), self.solved.inference)
        return _number(result_of(outcome_of(asked, self.solved.seconds), self.solved).value)

    @property
    def _posterior(self) -> Posterior:
        return questions.asking(self.outcome.question, self.solved.inference).posterior

    @property
    def _quantity(self) -> Expr:
        return self.outcome.subjects[0] if self.outcome.subjects else self._law.x

    def scipy(self) -> Any:
        """The same as a frozen distribution of scipy.stats."""
        law, named, found = self._result.law, self._named, None
        require_numbers(formulas_of(law) if law else [self._result.value], self.solved)
        with balls.precision():
            if named and frozen.is_in_scipy(named):
                numbers = {name: frozen.numbers_of(each) for name, each in frozen.own_parameters(named).items()}
                found = frozen.frozen(named.family, numbers)
                if found and self._start != 0:
                    found = found.dist(*found.args, loc=found.kwds.get("loc", 0) + int(self._start))
            elif law and law.masses and not any(isinstance(v, Label) for v in law.masses):
                table = [list(map(frozen.numbers_of, column)) for column in (law.masses, law.masses.values())]
                found = optional("scipy.stats").rv_discrete(values=table)()
        if found is None:
            raise ProblemError("SciPy has no such distribution. Use pdf, cdf, quantile and sample here instead.")
        return found

    def sample(self, size: int = 1000, seed: Any = None) -> Any:
        """Independent draws, as a NumPy array. For several variables together, use Solution.sample."""
        from symbayes.notebook import sampling

        if self._result.law is None and self._named and frozen.is_in_scipy(self._named):
            return self.scipy().rvs(size=sampling.count_of(size), random_state=sampling.generator(seed))
        return sampling.sample_law(self.solved, self._law, size, seed)

    def to_pandas(self, exact: bool = False) -> Any:
        """The table of probabilities as a DataFrame, in floats unless they are to stay exact."""
        from symbayes.notebook.tables import data_frame

        return data_frame(self.outcome, self.solved, exact)

    def plot(self, ax: Any = None) -> Any:
        """This distribution alone. Solution.plot adds its prior and likelihood."""
        from symbayes.notebook.charts import Chart, in_pen_of

        law, role = self._law, as_text(self._law.name, self.solved.model)
        require_numbers(formulas_of(law), self.solved)
        return Chart(Plot(law.x, (in_pen_of("posterior", law.curve(role)),)), self.solved.model).draw(ax)

    def render(self, format: str = "text") -> str:
        """Its name, if it has one, and its density or its table."""
        law = self._result.law
        blocks: list[Block] = [
            replace(block, boxed=False, stop="") if isinstance(block, Equations) and not block.rows else block
            for block in outcome_blocks(self.outcome, Narrator(prose_in()), "answers")
        ]
        if law and law.notation is not None:
            blocks.append(
                equation(law.name, law.density if law.shown is None else law.shown, range_notation(law.x, law.span))
            )
        return fragment(blocks, self.solved.model, format)

    def __repr__(self) -> str:
        return textwrap.dedent(self.render()).replace("\n\n", "\n")

    def _repr_markdown_(self) -> str:
        return self.render("markdown")


def _point(item: object) -> Expr:
    point = from_python(item)
    if isinstance(point, Array):
        raise ProblemError("Give one value at a time. For arrays of floats, use .scipy().")
    return value(point)


def _exact(item: Value) -> Any:
    return [_exact(entry) for entry in item.items] if isinstance(item, Array) else plain(value(item))


def _number(expr: Expr) -> Any:
    if symbols_in(expr) or not (is_numerical(expr) or holds(expr, Approximate)):
        return plain(expr)
    ball = balls.enclose(expr, VOUCHED_DIGITS + 2, most_bits=512)
    if (digits := balls.certain_digits(ball)) < VOUCHED_DIGITS and not ball.is_zero():
        raise ProblemError(f"Numerical methods did not give {VOUCHED_DIGITS} certain digits.")
    return balls.as_float(ball, min(digits, 15))
