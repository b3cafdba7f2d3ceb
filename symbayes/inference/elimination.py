"""Integrating and summing variables out one at a time, each over the factors that hold it."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from sympy import Expr, Mul

from symbayes.algebra.facts import Facts
from symbayes.algebra.simplify import simplify
from symbayes.calculus import blocks
from symbayes.calculus.integrate import NoClosedForm, integrate
from symbayes.calculus.task import binder
from symbayes.errors import Unsolved
from symbayes.expressions.assembly import sum_of
from symbayes.expressions.binders import NEEDS_A_SAMPLER, IntegralOf, SumOf
from symbayes.expressions.conditions import Cases, Delta, Kinked, Mixture, compare
from symbayes.expressions.core import (
    ZERO,
    Indicator,
    Substitution,
    is_infinite,
    parts,
    parts_of_kind,
    product,
    symbols_in,
)
from symbayes.expressions.functions import Ceiling
from symbayes.expressions.held import Named, dot, plus, times
from symbayes.expressions.notation import Applied, Listing, Subscript, SumSign, Word, abridged, applied
from symbayes.inference.factors import Factor, product_at
from symbayes.inference.results import as_a_cell, unused
from symbayes.model.records import Model
from symbayes.steps import Chain, Claim, Diverges, Line, Step, Table, Worked, remark

_MOST_CELLS = 200_000
_LONG_SUM = 4
_ROWS, _WORKED_CASES = 12, 3
_TABLED_ALWAYS, _TABLED_IF_TESTED = 20, 2000


class MayDiverge(Unsolved):
    def __init__(self) -> None:
        super().__init__("an integral diverges for some values of the other variables, which may have no probability")


@dataclass(frozen=True)
class Elimination:
    xs: tuple[Expr, ...]
    factor: Factor
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Reduction:
    factors: list[Factor]
    eliminations: list[Elimination]


class Eliminator:
    """Remembers each elimination, so that questions share the work and the page shows it once."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._done: dict[tuple[object, ...], Elimination | Unsolved | Diverges] = {}
        self._summaries: dict[tuple[int, ...], Step] = {}

    def __reduce__(self) -> tuple[type, tuple[Model]]:
        return Eliminator, (self.model,)

    def values_of(self, x: Expr) -> tuple[Expr, ...]:
        """The values of a variable handled as a table: a listed one, a small parent, or one that an `if` tests."""
        owner = self.model.owner(x)
        if owner is None or owner.shape != "scalar" or not owner.span.discrete:
            return ()
        if owner.span.values:
            return owner.span.values
        return owner.span.listed(
            _TABLED_IF_TESTED if x in self._tested else _TABLED_ALWAYS * (x in self.model.depended_on)
        )

    @cached_property
    def _tested(self) -> frozenset[Expr]:
        branches = [branch for variable in self.model.variables for branch in variable.branches]
        cases = [
            case for branch in branches for e in branch.distribution.expressions() for case in parts_of_kind(e, Cases)
        ]
        return frozenset().union(
            *map(symbols_in, [*(b.condition for b in branches), *(case.args[1] for case in cases)])
        )

    def settings(self, axes: Sequence[Expr]) -> Iterator[dict[Expr, Expr]]:
        choices = [self.values_of(axis) for axis in axes]
        if math.prod(map(len, choices)) > _MOST_CELLS:
            raise Unsolved(f"a table of more than {_MOST_CELLS:,} cells would be needed, and that needs a sampler")
        return (dict(zip(axes, values, strict=True)) for values in itertools.product(*choices))

    def in_order(self, symbols: frozenset[Expr] | set[Expr]) -> list[Expr]:
        """The random ones among the symbols, in the order of their definitions."""
        return [x for variable in self.model.variables_of(symbols) for x in variable.symbols if x in symbols]

    def axes_of(self, factors: Sequence[Factor]) -> list[Expr]:
        return [x for x in self.in_order(frozenset().union(*[f.symbols for f in factors])) if self.values_of(x)]

    def reduce(
        self, factors: Sequence[Factor], keep: Sequence[Expr], facts: Facts, numerical: bool, name: Expr | None = None
    ) -> Reduction:
        """Eliminate every variable but those to keep: at each turn the cheapest one that has a closed form.

        `name` is how the result of the last elimination is written.
        """
        kept, done = dict.fromkeys(factors), list[Elimination]()
        pending = self.in_order(frozenset().union(*[factor.symbols for factor in factors]) - set(keep))
        holding: dict[Expr, list[Factor]] = {x: [] for x in reversed(pending)}
        for factor in factors:
            for x in holding.keys() & factor.symbols:
                holding[x].append(factor)
        costs = {x: self._cost(x, bucket, facts) for x, bucket in holding.items()}
        while holding:
            ranked = sorted(costs, key=costs.__getitem__)
            failures = list[Unsolved]()
            attempts = (
                self._attempt(x, holding, kept, facts, way, name, failures)
                for way in sorted({False, numerical})
                for x in ranked
            )
            if (step := next(filter(None, attempts), None)) is None:
                error = Unsolved(str(failures[-1]) if failures else NEEDS_A_SAMPLER) if numerical else NoClosedForm()
                error = MayDiverge() if any(isinstance(each, MayDiverge) for each in failures) else error
                error.steps = (*self.steps_of(done), self._left_over(list(kept)))
                raise error
            done.append(step)
            used = dict.fromkeys(factor for x in step.xs for factor in holding.pop(x))
            for x in step.xs:
                del costs[x]
            for x in holding.keys() & step.factor.symbols.union(*[factor.symbols for factor in used]):
                holding[x] = [f for f in holding[x] if f not in used] + [step.factor] * (x in step.factor.symbols)
                costs[x] = self._cost(x, holding[x], facts)
            for factor in used:
                del kept[factor]
            kept[step.factor] = None
        return Reduction(list(kept), done)

    def _left_over(self, factors: Sequence[Factor]) -> Step:
        shown = times(*[factor.at({}) if not factor.axes else factor.name for factor in factors if factor.symbols])
        return Step(Claim.REMARK, "as-far-as-reduced", details={"shown": shown})

    def _cost(self, x: Expr, bucket: Sequence[Factor], facts: Facts) -> tuple[float, ...]:
        """Few neighbours and a small table first; among equals a variable on the whole line, which is likely to be
        normal.
        """
        neighbours = frozenset().union(*[factor.symbols for factor in bucket]) - facts.given - {x}
        summands = self._summands(bucket)
        sizes = [len(self.values_of(other)) for other in (neighbours - summands if x in summands else neighbours)]
        span = facts.range_of(x)
        makes_a_mixture = bool(self.values_of(x)) and 0 in sizes
        # Summing an integer out of a comparison with a continuous variable would leave a ceiling of that one.
        conditions = (
            [c for factor in bucket for cell in factor.cells.values() for c in parts_of_kind(cell, Indicator, Delta)]
            if span.integer and not self.values_of(x)
            else []
        )
        leaves_a_ceiling = any(
            x in symbols_in(c) and not all(facts.range_of(y).discrete for y in symbols_in(c) - facts.given)
            for c in conditions
        )
        whole_line = is_infinite(span.lo) and is_infinite(span.hi)
        own = self.model.owner(x)
        others = len({self.model.owner(other) for other in neighbours} - {own})
        return math.prod(filter(None, sizes)) * (1 + 2 * makes_a_mixture) * (1 + others) * (
            1 + 9 * leaves_a_ceiling
        ), not whole_line

    def _attempt(
        self,
        x: Expr,
        pending: dict[Expr, list[Factor]],
        factors: Collection[Factor],
        facts: Facts,
        numerical: bool,
        name: Expr | None,
        failures: list[Unsolved],
    ) -> Elimination | None:
        """An integral that diverges where the other factors are 0 adds nothing. Where they may be, those in the same
        variables join it; and if it still diverges, it waits until the other variables are gone.
        """
        owner = self.model.owner(x)
        assert owner is not None
        block = (
            tuple(symbol for symbol in owner.symbols if symbol in pending)
            if owner.shape not in ("scalar", "counts")
            else ()
        )
        whole = [block] if block[1:] or owner.shape == "matrix" else []
        for xs in whole + [(x,)] * (owner.shape != "matrix"):
            bucket = list(dict.fromkeys(factor for each in xs for factor in pending[each]))
            key = (xs, numerical, name if len(pending) == len(xs) else None, *bucket)
            if key not in self._done:
                try:
                    self._done[key] = self._eliminate(xs, bucket, facts, numerical, key[2])
                except (Unsolved, Diverges) as error:
                    self._done[key] = error
            if isinstance(found := self._done[key], Elimination):
                return found
            if isinstance(found, Diverges):
                held = frozenset().union(*[factor.symbols for factor in bucket]) | facts.given
                if not _may_vanish(held - facts.given - set(xs), xs, factors, facts):
                    raise found
                if joining := [factor for factor in factors if factor.symbols <= held and factor not in bucket]:
                    pending[x] += joining
                    return self._attempt(x, pending, factors, facts, numerical, name, failures)
            failures.append(MayDiverge() if isinstance(found, Diverges) else found)
        return None

    def _eliminate(
        self, xs: tuple[Expr, ...], bucket: list[Factor], facts: Facts, numerical: bool, name: Expr | None
    ) -> Elimination:
        owner = self.model.owner(xs[0])
        assert owner is not None
        what = owner.symbol if len(xs) == len(owner.symbols) else Listing(*xs) if xs[1:] else xs[0]
        rest = self.model.variables_of(frozenset().union(*[f.symbols for f in bucket]) - set(xs))
        held = frozenset().union(*[f.symbols for f in bucket]) - set(xs)
        arguments = abridged(
            [
                s
                for v in rest
                for s in ([v.symbol] if held >= set(v.symbols) else v.symbols)
                if s in held or s == v.symbol
            ],
            4,
        )
        message = Subscript(unused("m g h f", self.model), what)
        is_last = name is not None
        name = name if name is not None else applied(message, *arguments) if arguments else message
        axes = tuple(axis for axis in self.axes_of(bucket) if axis not in xs)
        summands = self._summands(bucket) - set(xs)
        axes = tuple(axis for axis in axes if axis not in summands or any(axis in factor.axes for factor in bucket))
        work = partial(self._sum, summands) if self.values_of(xs[0]) else self._integral(xs, numerical)
        cells = {}
        chains: list[list[Step]] = []
        for setting in self.settings(axes):
            opening, worked = work(xs, bucket, setting, facts)
            if any(part.depth > 2 for part in parts(worked.value) if isinstance(part, IntegralOf | SumOf)):
                raise Unsolved(NEEDS_A_SAMPLER)
            cells[tuple(setting.values())] = worked.value
            if len(chains) < _ROWS or worked.conditions:
                reason = ("sum-out" if facts.range_of(xs[0]).discrete else "integrate-out") + "-last" * is_last
                case = [self._case(axis, v) for axis, v in setting.items()]
                label = Named(in_the_case(name, dict(zip(axes, case, strict=True))), worked.value)
                chain = Chain(label, facts).equals(opening, reason, x=what, m=message).through(worked.lines)
                chains.append(chain.steps)
        factor = Factor(name, cells, axes, frozenset().union(*[f.about for f in bucket]) - set(xs))
        if not axes:
            return Elimination(xs, factor, tuple(chains[0]))
        if len(cells) <= _WORKED_CASES and not self.values_of(xs[0]):  # each is an integral of its own
            later = [[replace(first, reason="", details={}), *rest] for first, *rest in chains[1:]]
            return Elimination(xs, factor, tuple(step for chain in (chains[0], *later) for step in chain))
        rows = tuple((*map(self._cell, axes, key), cell) for key, cell in itertools.islice(cells.items(), _ROWS))
        shown = next((chain for chain in chains if chain[-1].right != 0), chains[0])
        details = {"table": Table((*axes, name), rows), "more": len(cells) - len(rows)}
        others = tuple(step for chain in chains if chain is not shown for step in chain)
        table = Step(Claim.TABLE, "other-cases", details=details, substeps=others)
        if not self.values_of(xs[0]):
            return Elimination(xs, factor, (*shown, table))
        formula = compare(name, "=", SumSign(times(*abridged([each.name for each in bucket], 5)), what))
        opening = remark("sum-out-table" + "-last" * is_last, x=what, formula=formula, m=message, axes=list(axes))
        return Elimination(
            xs, factor, (opening, replace(shown[0], reason="for-instance", details={}), *shown[1:], table)
        )

    def _case(self, axis: Expr, v: Expr) -> Expr:
        return compare(axis, "=", self._cell(axis, v))

    def _cell(self, axis: Expr, v: Expr) -> Expr:
        return as_a_cell(self.model.owner(axis), v)

    def _summands(self, bucket: Sequence[Factor]) -> frozenset[Expr]:
        """The tabled variables of a long sum. They stay in its formula, since a table over them would be huge."""
        wide = [cell for factor in bucket if len(factor.symbols) >= _LONG_SUM for cell in factor.cells.values()]
        sums = {part for cell in wide for part in parts(cell) if part.is_Add and len(part.args) >= _LONG_SUM}
        tabled = [frozenset(x for x in symbols_in(total) if self.values_of(x)) for total in sums]
        return frozenset().union(*[each for each in tabled if len(each) >= _LONG_SUM])

    def _sum(
        self, summands: frozenset[Expr], xs: Sequence[Expr], bucket: list[Factor], setting: Substitution, facts: Facts
    ) -> tuple[Expr, Worked]:
        settings = [{**setting, xs[0]: v} for v in self.values_of(xs[0])]
        terms = [(each, term) for each in settings if (term := product_at(bucket, each)) is not ZERO]
        values = [term if summands else simplify(term, facts) for _, term in terms]
        varying = len(values) > 1 and any(symbols_in(term) - facts.given for term in values)
        total = _by_running_total(values, summands, facts) if varying else simplify(sum_of(*values), facts)
        few = len(terms) * len(bucket) <= 40
        opening = plus(*[dot(*[factor.at(each) for factor in bucket]) for each, _ in terms]) if few else plus(*values)
        return opening, Worked(total, (Line(total),))

    def _integral(self, xs: Sequence[Expr], numerical: bool) -> Callable[..., tuple[Expr, Worked]]:
        owner = self.model.owner(xs[0])
        assert owner is not None

        def work(_: object, bucket: list[Factor], setting: Substitution, facts: Facts) -> tuple[Expr, Worked]:
            integrand = product_at(bucket, setting)
            if integrand is ZERO:
                return ZERO, Worked(ZERO)
            labels = [factor.label(setting) for factor in bucket]
            shown = (
                times(*labels) if len(labels) <= 4 else Named(times(*labels[:2], Word("..."), labels[-1]), integrand)
            )
            if owner.shape == "matrix":
                kept = [x for x in owner.symbols if x not in xs]
                worked = blocks.over_matrix(integrand, owner.value.rows(), kept, facts, owner.symbol)
            elif xs[1:]:
                over = blocks.over_simplex if owner.shape == "simplex" else blocks.over_normal_vector
                worked = over(integrand, xs, facts, owner.symbol if len(xs) == len(owner.symbols) else None)
            else:
                span = facts.range_of(xs[0])
                worked = integrate(integrand, xs[0], span, facts, numerical=numerical)
                if owner.shape == "simplex" and any(
                    xs[0] in symbols_in(delta) for delta in parts_of_kind(integrand, Delta)
                ):
                    worked = Worked(worked.value, tuple(replace(line, reason="simplex") for line in worked.lines))
                if worked.lines and worked.lines[0].reason == "one-term":
                    return worked.lines[0].shown, Worked(worked.value, worked.lines[1:])
                return binder(shown, xs[0], span), worked
            names = [owner.symbol] if len(xs) == len(owner.symbols) else xs
            sign = blocks.integral_over(shown, xs, facts, names)
            return (Named(sign.args[0], worked.lines[0].shown) if owner.shape == "simplex" else sign), worked

        return work

    def steps_of(self, eliminations: Sequence[Elimination]) -> list[Step]:
        """The steps, with one of many like eliminations worked in full and the rest in a table."""
        steps: list[Step] = []
        for _, run in itertools.groupby(eliminations, key=lambda each: re.sub(r"[\d_\[\]]+$", "", each.xs[0].name)):
            first, *rest = run
            steps += first.steps
            if len(rest) < 3:
                steps += [step for each in rest for step in each.steps]
                continue
            key = tuple(map(id, rest))
            if key not in self._summaries:
                rows = tuple(
                    (each.factor.name, Listing(*abridged(list(each.factor.cells.values()), 4))) for each in rest[:8]
                )
                details = {
                    "table": Table(("factor", "value"), rows),
                    "more": len(rest) - len(rows),
                    "first": first.xs[0],
                    "others": Listing(*abridged([each.xs[0] for each in rest], 4)),
                }
                self._summaries[key] = Step(
                    Claim.TABLE, "likewise", details=details, substeps=tuple(s for each in rest for s in each.steps)
                )
            steps.append(self._summaries[key])
        return steps


def _may_vanish(others: frozenset[Expr], xs: Sequence[Expr], factors: Collection[Factor], facts: Facts) -> bool:
    """Whether the factors may be 0, whatever the xs are, on a part of the others' range that is not negligible."""
    cells = [cell for factor in factors if not factor.symbols.isdisjoint(others) for cell in factor.cells.values()]
    switched = [symbols_in(each) for cell in cells for each in parts_of_kind(cell, Indicator, Kinked, Delta, Ceiling)]
    return any(facts.range_of(x).has_atoms for x in others) or any(
        each & others and each.isdisjoint(xs) for each in switched
    )


def in_the_case(name: Expr, cases: Substitution) -> Expr:
    """m(x, y) as m(x = 1, y = 0). An event that mentions x stays as it is."""
    if not (cases and isinstance(name, Applied)):
        return name
    return Applied(name.args[0], *[Listing(*[cases.get(item, item) for item in items.args]) for items in name.args[1:]])


def _by_running_total(terms: Sequence[Expr], summands: frozenset[Expr], facts: Facts) -> Expr:
    """The sum of the terms. Those that depend on the rest of a long sum in the same way become one."""
    if not summands:
        return Mixture.of(*terms)
    weights: dict[Expr, list[Expr]] = {}
    for term in terms:
        inner = next((factor for factor in Mul.make_args(term) if isinstance(factor, Mixture)), None)
        for each in [term] if inner is None else [product(term / inner, part) for part in inner.args]:
            factors = Mul.make_args(each)
            rest = product(*[factor for factor in factors if not symbols_in(factor).isdisjoint(summands)])
            weights.setdefault(rest, []).append(product(*[f for f in factors if symbols_in(f).isdisjoint(summands)]))
    return Mixture.of(*[product(rest, simplify(sum_of(*alike), facts)) for rest, alike in weights.items()])
