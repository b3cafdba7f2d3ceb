"""The frozen records that a model is made of."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from sympy import Expr, Symbol

from symbayes.algebra.facts import Facts, Range
from symbayes.expressions.core import INFINITY, ONE, symbols_in
from symbayes.model.scope import Array, Scope, Value, flat, shown
from symbayes.syntax.tree import Statement

Shape = Literal["scalar", "simplex", "counts", "vector", "matrix"]


@dataclass(frozen=True)
class Requirement:
    """What a parameter must be, and the words for telling the user so."""

    condition: Expr
    subject: Expr
    words: str
    whole: bool = False  # the subject must be a whole number
    compared: Mapping[str, Expr] = field(default_factory=dict)  # by name, where it relates several parameters


@dataclass(frozen=True, eq=False)
class Distribution:
    """Every expression here is held, as it is shown."""

    notation: Expr
    formula: Expr  # the density or the probability, between lo and hi
    lo: Expr = -INFINITY
    hi: Expr = INFINITY
    discrete: bool = False
    family: str = ""
    arguments: Mapping[str, Value] = field(default_factory=dict)  # under the names that they were given
    conversions: Mapping[str, Expr] = field(default_factory=dict)  # the family's own parameters, worked out
    requirements: tuple[Requirement, ...] = ()
    normalised: bool = True
    weights: Mapping[Expr, Expr] | None = None  # where the values are listed, the probability of each
    components: tuple[tuple[Expr, Distribution], ...] = ()  # of a mixture, with their weights
    region: Expr = ONE  # of a vector: the indicator of its support, or the δ of its simplex

    def expressions(self) -> list[Expr]:
        listed = [part for pair in (self.weights or {}).items() for part in pair]
        mixed = [part for weight, component in self.components for part in (weight, *component.expressions())]
        return [self.formula, self.lo, self.hi, self.region, *listed, *mixed]

    def renamed(self, names: Mapping[Expr, Expr]) -> Distribution:
        components = tuple((weight, component.renamed(names)) for weight, component in self.components)
        return replace(
            self, formula=self.formula.xreplace(names), region=self.region.xreplace(names), components=components
        )


@dataclass(frozen=True)
class Branch:
    condition: Expr  # on the parents; 1 for a variable with one distribution
    distribution: Distribution
    statement: Statement


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    value: Value  # its symbol, or the Array of them
    branches: tuple[Branch, ...]
    span: Range  # holds every value of each of its symbols, whatever the parents are
    shape: Shape = "scalar"
    is_event: bool = False

    @cached_property
    def symbols(self) -> tuple[Expr, ...]:
        return tuple(dict.fromkeys(flat(self.value)))

    @property
    def symbol(self) -> Expr:
        return shown(self.value)

    @cached_property
    def mentions(self) -> frozenset[Expr]:
        """The symbols, random or given, that its distribution depends on."""
        expressions = [e for branch in self.branches for e in (branch.condition, *branch.distribution.expressions())]
        return frozenset().union(*map(symbols_in, expressions)) - set(self.symbols)

    def fresh(self) -> Variable:
        """Another draw from the same parents."""
        names = {symbol: Symbol(f"next {symbol.name}") for symbol in (*self.symbols, self.symbol)}
        value = (
            self.value.mapped(names.__getitem__, names[self.symbol])
            if isinstance(self.value, Array)
            else names[self.symbol]
        )
        branches = tuple(replace(branch, distribution=branch.distribution.renamed(names)) for branch in self.branches)
        return replace(self, name=f"next {self.name}", value=value, branches=branches)


@dataclass(frozen=True, eq=False)
class Observation:
    stage: int
    statement: Statement
    notation: Expr


@dataclass(frozen=True, eq=False)
class Values(Observation):
    variable: Variable
    counts: Mapping[tuple[Expr, ...], int]  # each distinct value, as one entry for each of the variable's symbols

    @property
    def size(self) -> int:
        return sum(self.counts.values())


@dataclass(frozen=True, eq=False)
class Summary(Observation):
    """What is known of a sample: `n` and, unless it is general, some of `sum`, `sumsq`, `min`, `max`, `product`."""

    variable: Variable
    known: Mapping[str, Expr]
    general: bool = False


@dataclass(frozen=True, eq=False)
class Censored(Observation):
    variable: Variable
    condition: Expr


@dataclass(frozen=True, eq=False)
class Condition(Observation):
    """About the variables themselves, and not a fresh draw of them."""

    condition: Expr


@dataclass(frozen=True, eq=False)
class Model:
    statements: tuple[Statement, ...]
    variables: tuple[Variable, ...]
    observations: tuple[Observation, ...]
    facts: Facts
    scope: Scope
    notation: tuple[Expr, ...]  # the statements, as mathematics
    assumptions: tuple[Expr, ...]  # about the given symbols
    depended_on: frozenset[Expr]  # the symbols that have one value, as other lines use them
    decimals: bool  # whether its author writes 0.5 or 1/2
    restricted: frozenset[Expr]  # given symbols for which a typed density is negative somewhere, in no known range
    original: Model | None = None  # the model as written, if this one also observes what follows a question's bar

    @cached_property
    def stages(self) -> int:
        return max((observation.stage for observation in self.observations), default=0)

    @cached_property
    def _owners(self) -> dict[Expr, Variable]:
        return {symbol: variable for variable in self.variables for symbol in variable.symbols}

    @cached_property
    def _rank(self) -> dict[str, int]:
        return {variable.name: position for position, variable in enumerate(self.variables)}

    def owner(self, symbol: Expr) -> Variable | None:
        """The variable that a symbol belongs to, `next x` included; None for a given symbol."""
        if symbol not in self._owners and symbol.is_Symbol and symbol.name.startswith("next "):
            original = self.owner(Symbol(symbol.name.removeprefix("next ")))
            twin = original and original.fresh()
            self._owners.update(dict.fromkeys(twin.symbols, twin) if twin else {})
        return self._owners.get(symbol)

    def variables_of(self, symbols: Iterable[Expr]) -> list[Variable]:
        """In the order of their definitions."""
        found = {variable.name: variable for symbol in symbols if (variable := self.owner(symbol))}
        return sorted(found.values(), key=lambda v: (self._rank.get(v.name, len(self._rank)), v.name))
