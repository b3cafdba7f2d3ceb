"""Independent draws from a posterior: first the unknowns, and then each prediction given them.

Eliminating the unknowns one by one writes the posterior as p(x₁) p(x₂ | x₁) ..., from the last eliminated to the
first. Each conditional is drawn from in that order, so there is no chain to converge.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from flint import arb
from sympy import Expr

from symbayes.algebra.facts import Facts, Range
from symbayes.calculus.series import Series
from symbayes.errors import ProblemError, Unsolved
from symbayes.expressions.binders import IntegralOf
from symbayes.expressions.conditions import Cases, Delta
from symbayes.expressions.core import ZERO, Label, symbols_in, value
from symbayes.inference.factors import Factor, product_at
from symbayes.inference.law import Law, naming, tightened
from symbayes.inference.outcomes import Solved
from symbayes.inference.posterior import Posterior
from symbayes.inference.vectors import block_distribution
from symbayes.limits import check_time
from symbayes.model.records import Distribution, Variable
from symbayes.model.scope import Array, Value, flat
from symbayes.notebook import frozen
from symbayes.notebook.asking import explained, formulas_of, posterior_at, require_numbers
from symbayes.notebook.frozen import numbers_of
from symbayes.notebook.inversion import Cell, cells_of, draws_from
from symbayes.notebook.optional import optional
from symbayes.numeric import balls, survey
from symbayes.steps import NoAnswer, remark

_MOST_DRAWS = 10**8
_FINE, _COARSE = 1500, 80  # cells on each side of a peak: for a grid that is made once, and for one made for each draw
_PATIENCE = 20  # times the limit for one question
Rows = Any  # an array of the positions of some draws


@dataclass
class _Sampler:
    posterior: Posterior
    size: int
    rng: Any
    numbers: dict[Expr, Any] = field(default_factory=dict)  # the draws so far
    tabled: dict[Expr, tuple[Sequence[Expr], Any]] = field(default_factory=dict)  # the values, and each draw's position

    def unknowns(self) -> None:
        posterior, factors, buckets = self.posterior, list(self.posterior.joint), []
        for step in posterior.eliminator.reduce(factors, [], posterior.facts, numerical=True).eliminations:
            buckets.append((step.xs, [factor for factor in factors if not factor.symbols.isdisjoint(step.xs)]))
            factors = [factor for factor in factors if factor.symbols.isdisjoint(step.xs)] + [step.factor]
        for xs, bucket in reversed(buckets):
            self.draw(xs, bucket)

    def prediction(self, variable: Variable) -> None:
        posterior = self.posterior
        if not posterior.inference.density(variable).proper:
            raise NoAnswer(remark("improper-prior", x=variable.symbol))
        if variable.span.values or not all(frozen.is_in_scipy(branch.distribution) for branch in variable.branches):
            return self.draw(variable.symbols, [posterior.prior(variable)])
        conditions = [value(branch.condition, posterior.fixed) for branch in variable.branches]
        done = optional("numpy").zeros(self.size, bool)
        for branch, condition in zip(variable.branches, conditions, strict=True):
            holds = (self.evaluated(condition, self.all_rows()) > 0) & ~done
            self.from_family(variable.value, branch.distribution, holds.nonzero()[0])
            done |= holds
        return None

    def all_rows(self) -> Rows:
        return optional("numpy").arange(self.size)

    def draw(self, xs: Sequence[Expr], factors: Sequence[Factor]) -> None:
        """Draw xs from the product of the factors, given the earlier draws."""
        axes = [axis for axis in self.tabled if any(axis in factor.symbols for factor in factors)]
        values = self.posterior.eliminator.values_of(xs[0])
        for key, rows in _grouped([self.tabled[axis][1] for axis in axes], self.all_rows()):
            setting = {axis: self.tabled[axis][0][k] for axis, k in zip(axes, key, strict=True)}
            if values:
                self.from_table(xs[0], {v: product_at(factors, {**setting, xs[0]: v}) for v in values}, rows)
            elif xs[1:]:
                self.from_block(xs, product_at(factors, setting), rows)
            else:
                facts = self.posterior.facts
                self.from_formula(xs[0], product_at(factors, setting), facts.range_of(xs[0]), facts, rows)

    def store(self, x: Expr, rows: Rows, draws: Any) -> None:
        self.numbers.setdefault(x, optional("numpy").zeros(self.size))[rows] = draws

    def points(
        self, formulas: Sequence[Expr], rows: Rows, but: Expr | None = None
    ) -> list[tuple[dict[Expr, arb], Rows]]:
        """The distinct values of the earlier draws that the formulas hold, each with its rows."""
        symbols = frozenset().union(*map(symbols_in, formulas)) - {but}
        parents = [x for x in self.numbers if x in symbols and x not in self.tabled]
        listed = [x for x in self.tabled if x in symbols]
        columns = [self.numbers[x] for x in parents] + [self.tabled[x][1] for x in listed]
        fixed = {x: balls.ball(v) for x, v in self.posterior.fixed.items() if x in symbols}
        found = []
        for key, own in _grouped(columns, rows):
            at = fixed | dict(zip(parents, map(arb, key), strict=False))
            at |= {x: balls.ball(self.tabled[x][0][k]) for x, k in zip(listed, key[len(parents) :], strict=True)}
            found.append((at, own))
        return found

    def evaluated(self, formula: Expr, rows: Rows) -> Any:
        """The formula at each of these draws."""
        formula, found = value(formula), optional("numpy").empty(self.size)
        if formula in self.numbers:
            return self.numbers[formula][rows]
        for at, own in self.points([formula], rows):
            found[own] = numbers_of(formula, at)
        return found[rows]

    def from_table(self, x: Expr, weights: Mapping[Expr, Expr], rows: Rows) -> None:
        numpy, values = optional("numpy"), list(weights)
        positions = self.tabled.setdefault(x, (values, numpy.zeros(self.size, int)))[1]
        for at, own in self.points(list(weights.values()), rows):
            cells = [Cell(k, k + 1, balls.ball(weight, at)) for k, weight in enumerate(weights.values())]
            positions[own] = draws_from(cells, True, len(own), self.rng)
        if not any(isinstance(v, Label) for v in values):
            self.store(x, rows, numpy.array(list(map(numbers_of, values)))[positions[rows]])

    def from_block(self, xs: Sequence[Expr], formula: Expr, rows: Rows) -> None:
        variable = self.posterior.model.owner(xs[0])
        assert variable is not None
        distribution = (
            block_distribution(formula, variable, self.posterior.facts) if tuple(xs) == variable.symbols else None
        )
        if distribution and frozen.is_in_scipy(distribution):
            return self.from_family(variable.value, distribution, rows)
        if variable.shape == "matrix":
            raise Unsolved(f"the posterior of {variable.name} is of no family that can be sampled")
        # Entry by entry: each from what is left when those after it are integrated out.
        facts, eliminator, whole = self.posterior.facts, self.posterior.eliminator, Factor.of(variable.symbol, formula)
        for k, x in enumerate(xs):
            kept = [*(symbols_in(formula) - set(xs)), *xs[: k + 1]]
            left = eliminator.reduce([whole], kept, facts, numerical=True).factors
            self.from_formula(x, product_at(left, {}), facts.range_of(x), facts, rows)
        return None

    def from_family(self, x: Value, distribution: Distribution, rows: Rows, start: Expr = ZERO) -> None:
        """`start` is where the count of a shifted family begins."""
        parameters = frozen.own_parameters(distribution)
        if not isinstance(x, Array):
            numbers = {name: self.evaluated(parameter, rows) for name, parameter in parameters.items()}
            if (family := frozen.frozen(distribution.family, numbers)) is None:
                span = Range(start + value(distribution.lo), start + value(distribution.hi), distribution.discrete)
                return self.by_inversion(x, value(distribution.formula), span, self.posterior.facts, rows)
            return self.store(x, rows, family.rvs(len(rows), random_state=self.rng) + self.evaluated(start, rows))
        for at, own in self.points([entry for parameter in parameters.values() for entry in flat(parameter)], rows):
            check_time()
            family = frozen.frozen(distribution.family, {name: numbers_of(p, at) for name, p in parameters.items()})
            draws = family.rvs(size=len(own), random_state=self.rng).reshape(len(own), -1)
            for entry, column in zip(x.flat(), draws.T, strict=True):
                self.store(entry, own, column)
        return None

    def from_formula(self, x: Expr, formula: Expr, span: Range, facts: Facts, rows: Rows) -> None:
        bare, tight = tightened(formula, x, span, facts)
        found = naming(bare, x, tight, facts) if not bare.has(Delta, Cases) else None
        if found and found.distribution and frozen.is_in_scipy(found.distribution):
            start = found.standard.start if isinstance(found.standard, Series) else ZERO
            self.from_family(x, found.distribution, rows, start)
        else:
            self.by_inversion(x, formula, span, facts, rows)

    def by_inversion(self, x: Expr, formula: Expr, span: Range, facts: Facts, rows: Rows) -> None:
        points = self.points([formula, span.lo, span.hi], rows, but=x)
        smooth = value(formula, dict.fromkeys(formula.atoms(Delta), ZERO))
        costly = len(points) > 20 or any(x in symbols_in(part) for part in formula.atoms(IntegralOf))
        landscape = survey.Landscape(smooth, x, points[0][0])
        for at, own in points:
            cells = [] if smooth is ZERO else cells_of(landscape, smooth, span, at, _COARSE if costly else _FINE)
            if formula.has(Delta):
                exact = value(formula, {parent: balls.as_rational(number) for parent, number in at.items()})
                atoms = Law(x, x, span, exact, facts).atoms
                cells += [Cell(numbers_of(v), numbers_of(v), balls.ball(mass)) for v, mass in atoms.items()]
            self.store(x, own, draws_from(cells, span.integer, len(own), self.rng))

    def column(self, x: Expr, integer: bool) -> Any:
        if x in self.numbers:
            return self.numbers[x].astype("int64") if integer else self.numbers[x]
        values, positions = self.tabled[x]
        return optional("numpy").array([str(v) for v in values])[positions]

    def array(self, item: Value, integer: bool) -> Any:
        """One draw in each row, whatever its own shape is."""
        if isinstance(item, Array):
            return optional("numpy").stack([self.array(entry, integer) for entry in item.items], axis=1)
        return self.column(item, integer)


def _grouped(columns: Sequence[Any], rows: Rows) -> list[tuple[tuple[Any, ...], Rows]]:
    if not columns:
        return [((), rows)]
    groups = defaultdict(list)
    for row, *key in zip(rows.tolist(), *[column[rows].tolist() for column in columns], strict=True):
        groups[tuple(key)].append(row)
    return [(key, optional("numpy").array(own)) for key, own in groups.items()]


def count_of(size: int) -> int:
    if isinstance(size, bool) or not hasattr(size, "__index__") or not 0 < size <= _MOST_DRAWS:
        raise ProblemError(f"The number of draws is a whole number from 1 to {_MOST_DRAWS:,}.")
    return int(size)


def generator(seed: Any) -> Any:
    random = optional("numpy.random")
    try:
        return random.default_rng(seed)
    except (TypeError, ValueError):
        raise ProblemError("The seed is a whole number that is not negative, or a NumPy Generator.") from None


def _is_whole(span: Range) -> bool:
    return all(v.is_Integer for v in span.values) if span.values else span.integer


def sample_law(solved: Solved, law: Law, size: int, seed: Any) -> Any:
    require_numbers(formulas_of(law), solved)
    sampler = _Sampler(solved.inference.posterior(), count_of(size), generator(seed))
    with explained(solved, _PATIENCE * solved.seconds), balls.precision():
        if law.masses is not None:
            sampler.from_table(law.x, law.masses, sampler.all_rows())
        else:
            sampler.from_formula(law.x, law.density, law.span, law.facts, sampler.all_rows())
    return sampler.column(law.x, _is_whole(law.span))


def sample(solved: Solved, size: int, seed: Any, stage: int | None) -> dict[str, Any]:
    """Draws of every variable that is not fixed by its observation, and a fresh draw of each observed one."""
    model, posterior = solved.model, posterior_at(solved, stage)
    require_numbers([*solved.model.facts.given], solved)
    sampler = _Sampler(posterior, count_of(size), generator(seed))
    observed = {getattr(each, "variable", None) for each in posterior.observations}
    later = [v for v in model.variables if v not in posterior.unknowns and v.symbols[0] not in posterior.fixed]
    later = [(model.owner(v.fresh().symbols[0]) or v) if v in observed else v for v in later]
    with explained(solved, _PATIENCE * solved.seconds), balls.precision():
        posterior.check()
        sampler.unknowns()
        for variable in later:
            sampler.prediction(variable)
    return {v.name: sampler.array(v.value, _is_whole(v.span)) for v in (*posterior.unknowns, *later)}
