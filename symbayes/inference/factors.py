"""Factors of a joint density: formulas, or tables of formulas over some discrete variables."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from sympy import Expr

from symbayes.algebra.facts import Facts
from symbayes.errors import Unsolved
from symbayes.expressions.conditions import Cases, Delta, Inequality, Kinked, Mixture, Not
from symbayes.expressions.core import (
    ONE,
    ZERO,
    Indicator,
    Substitution,
    holds,
    parts_of_kind,
    product,
    symbols_in,
    value,
)
from symbayes.expressions.functions import Ceiling
from symbayes.expressions.held import Named
from symbayes.limits import check_time


@dataclass(frozen=True, eq=False)
class Factor:
    name: Expr  # how it is written
    cells: Mapping[tuple[Expr, ...], Expr]  # a missing cell is 0
    axes: tuple[Expr, ...] = ()
    about: frozenset[Expr] = frozenset()  # variables that it is a function of, even if its formula does not show them

    @classmethod
    def of(cls, name: Expr, formula: Expr, about: Iterable[Expr] = ()) -> Factor:
        return cls(name, {(): formula}, (), frozenset(about))

    @cached_property
    def symbols(self) -> frozenset[Expr]:
        return self.about.union(self.axes, *map(symbols_in, self.cells.values()))

    def at(self, setting: Substitution) -> Expr:
        """The formula for a setting of the tabled variables."""
        cell = self.cells.get(tuple(setting[axis] for axis in self.axes), ZERO)
        return cell if symbols_in(cell).isdisjoint(setting) else value(cell, setting)

    def label(self, setting: Substitution) -> Expr:
        return Named(self.name, self.at(setting))

    def given(self, fixed: Substitution) -> Factor:
        """The factor with the values of some observed variables put in."""
        if self.symbols.isdisjoint(fixed):
            return self
        return Factor(
            self.name,
            {key: value(cell, fixed) for key, cell in self.cells.items()},
            self.axes,
            self.about - fixed.keys(),
        )


def product_at(factors: Iterable[Factor], setting: Substitution) -> Expr:
    check_time()
    found = []
    for factor in factors:
        found.append(factor.at(setting))
        if found[-1] is ZERO:  # the others may be undefined here
            return ZERO
    return product(*found)


def connected(factors: Sequence[Factor], start: Iterable[Expr], given: frozenset[Expr]) -> list[Factor]:
    """The factors that share a variable with the start, or with one that does."""
    holding: dict[Expr, list[Factor]] = {}
    for factor in factors:
        for symbol in factor.symbols - given:
            holding.setdefault(symbol, []).append(factor)
    reached, pending = set(), list(start)
    while pending:
        for factor in holding.pop(pending.pop(), ()):
            if factor not in reached:
                reached.add(factor)
                pending.extend(factor.symbols - given)
    return [factor for factor in factors if factor in reached]


def delta_by_branches(gap: Expr, facts: Facts, *new: Expr) -> Expr:
    """δ(gap), with a term for each branch of a minimum, a maximum or an `if`. `new` is a variable that it defines."""
    switch = next(iter(parts_of_kind(gap, Kinked, Cases, Inequality)), None)
    if switch is None:
        spans = [facts.range_of(x) for x in symbols_in(gap).difference(facts.given, new)]
        if holds(gap, Indicator, Ceiling) or (spans and all(span.discrete and not span.values for span in spans)):
            raise Unsolved("the quantity may have endlessly many point masses beside its density")
        return Delta.of(gap)
    if isinstance(switch, Inequality):
        then, condition, otherwise = ONE, switch, ZERO
    else:
        then, condition, otherwise = (switch.cases() if isinstance(switch, Kinked) else switch).args
    branches = ((then, condition), (otherwise, Not.of(condition)))
    return Mixture.of(*[when * delta_by_branches(value(gap, {switch: b}), facts, *new) for b, when in branches])
