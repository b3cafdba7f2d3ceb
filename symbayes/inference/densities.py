"""Each variable's density given its parents, normalised, with the lines that write it down."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sympy import Expr, Mul, Symbol

from symbayes.algebra.facts import Facts, Range
from symbayes.algebra.simplify import simplify
from symbayes.calculus.integrate import integrate
from symbayes.calculus.pieces import split
from symbayes.calculus.task import binder
from symbayes.errors import ProblemError, Unsolved, located
from symbayes.expressions.assembly import difference
from symbayes.expressions.binders import IntegralOf
from symbayes.expressions.conditions import AtMost, Cases, Delta, Max, Min, Mixture, compare
from symbayes.expressions.core import (
    ONE,
    ZERO,
    Equal,
    holds,
    is_infinite,
    is_undefined,
    power,
    product,
    quotient,
    symbols_in,
    value,
)
from symbayes.expressions.held import Named, Over, dot, plus, raised, times
from symbayes.expressions.notation import Subscript, Word, probability
from symbayes.inference.factors import Factor
from symbayes.inference.results import constant_first, short_name
from symbayes.model.families import FAMILIES
from symbayes.model.records import Branch, Distribution, Model, Variable
from symbayes.steps import Chain, Diverges, Step, assumption, conditions_in

_DEEPEST_CASES = 40


@dataclass(frozen=True)
class Part:
    """The density in one branch."""

    branch: Branch
    shown: Expr  # held, with the arguments as they were typed
    formula: Expr  # worked out, with the indicators of its support
    proper: bool = True
    steps: tuple[Step, ...] = ()  # conversions of parameters, and the normalising constant

    @property
    def condition(self) -> Expr:
        return value(self.branch.condition)


@dataclass(frozen=True)
class Density:
    variable: Variable
    parts: tuple[Part, ...]
    parents: tuple[Expr, ...]

    @property
    def proper(self) -> bool:
        return all(part.proper for part in self.parts)

    def name(self, *events: Expr, part: Part | None = None) -> Expr:
        """p(x | parents), or the same for some events, or in one branch."""
        stated = part.branch.condition.args if part else ()
        unused = self.variable.mentions - symbols_in(part.formula) if part and stated else frozenset()
        given = [*stated, *[p for p in self.parents if p not in unused and not any(each.has(p) for each in stated)]]
        given = given if len(given) <= 4 else [Word("...")]
        return probability(*(events or [self.variable.symbol]), given=given, discrete=self.variable.span.discrete)

    def across_branches(self, formulas: Sequence[Expr]) -> Expr:
        """One expression from a formula for each branch. Exactly one branch applies, so the last needs no test."""
        if len(formulas) > _DEEPEST_CASES:
            return Mixture.of(*[product(part.condition, f) for part, f in zip(self.parts, formulas, strict=True)])
        result = formulas[-1]
        for part, formula in zip(self.parts[-2::-1], formulas[-2::-1], strict=True):
            result = Cases(formula, part.condition, result)
        return result

    def factor(self) -> Factor:
        x, values = self.variable.symbol, self.variable.span.values
        if not values:
            return Factor.of(
                self.name(), self.across_branches([part.formula for part in self.parts]), self.variable.symbols
            )
        tables = [part.branch.distribution.weights or {} for part in self.parts]
        return Factor(
            self.name(), {(v,): self.across_branches([value(t.get(v, ZERO)) for t in tables]) for v in values}, (x,)
        )

    def written(self, facts: Facts) -> list[Step]:
        """p(θ) = the family's formula = its simplest form, on its range."""
        steps, variable = [], self.variable
        for part in self.parts:
            distribution = part.branch.distribution
            if distribution.weights:
                continue
            span = variable.span.between(value(distribution.lo), value(distribution.hi))
            span = facts.integers_between(span.lo, span.hi) if span.integer else span
            span = span if distribution.family != "Jeffreys" else variable.span
            there = facts.within(variable.symbol, span) if variable.shape == "scalar" else facts
            there = there.assuming(*Mul.make_args(part.condition))
            bare = value(part.shown)
            chain = Chain(Named(self.name(part=part), bare), there, variable.symbols)
            state, reason = (chain.equals, "") if part.proper else (chain.proportional, "improper")
            if distribution.family == "Triangular":
                state(as_cases(bare, variable.symbol, span, there))
            else:
                state(part.shown, reason)
            as_written = distribution.family in _READ_AS_WRITTEN or span.discrete or holds(bare, Cases, Delta)
            if variable.shape in ("scalar", "simplex") and not as_written:
                formula = there.resolve(part.formula) if distribution.components else bare
                chain.equals(constant_first(formula, variable.symbols, there))
            elif bare.is_Rational:
                chain.equals(bare)
            steps += [
                *part.steps,
                *with_range(chain.steps, variable.symbol, span if variable.shape == "scalar" else None),
            ]
        return steps


_READ_AS_WRITTEN = ("Normal", "LogNormal", "StudentT", "Cauchy", "Laplace")


def range_notation(x: Expr, span: Range) -> Expr | None:
    relation = "<=" if span.discrete or not (is_infinite(span.lo) or is_infinite(span.hi)) or span.lo != 0 else "<"
    if is_infinite(span.lo):
        return None if is_infinite(span.hi) else compare(x, "<=", span.hi)
    return (
        compare(x, relation.replace("<", ">"), span.lo)
        if is_infinite(span.hi)
        else compare(span.lo, "<=", x, "<=", span.hi)
    )


def with_range(steps: Sequence[Step], x: Expr, span: Range | None) -> list[Step]:
    """The steps, with the range of x written after the last."""
    if span is None or (notation := range_notation(x, span)) is None:
        return list(steps)
    return with_details(steps, range=notation)


def with_details(steps: Sequence[Step], **details: object) -> list[Step]:
    """The steps, with more details on the last."""
    return [*steps[:-1], replace(steps[-1], details={**steps[-1].details, **details})]


def as_cases(density: Expr, x: Expr, span: Range, facts: Facts) -> Expr:
    """A piecewise density with one whole formula for each piece."""
    try:
        pieces = split(density, x, span, facts)
    except Unsolved:
        return density
    if span.discrete or any(piece.guards for piece in pieces) or not 0 < len(pieces) <= 8:
        return density
    shown, start = ZERO, span.hi
    for piece in reversed(pieces):
        shown = (
            shown if piece.hi == start else Cases(ZERO, compare(x, "<", start), shown) if shown is not ZERO else ZERO
        )
        formula, start = constant_first(piece.formula, [x], piece.facts), piece.lo
        if piece.hi != span.hi:
            here, left = (value(each, {x: piece.hi}) for each in (density, piece.formula))
            reaches_it = not is_undefined(left) and facts.sign(difference(facts.resolve(here), left)) == 0
            formula = Cases(formula, compare(x, "<=" if reaches_it else "<", piece.hi), shown)
        shown = formula
    return shown if start == span.lo else Cases(ZERO, compare(x, "<", start), shown)


def density_of(variable: Variable, model: Model, facts: Facts) -> Density:
    parts = []
    for branch in variable.branches:
        with located(branch.statement.line, branch.statement.source):
            there = facts.assuming(*Mul.make_args(value(branch.condition)))
            parts.append(part_of(branch, branch.distribution, variable, there))
            if not parts[-1].proper and len(variable.branches) > 1:
                raise ProblemError(
                    "An improper prior cannot be one branch of several: its arbitrary constant would decide "
                    "between them. Give it a proper prior."
                )
    return Density(variable, tuple(parts), tuple(parent.symbol for parent in model.variables_of(variable.mentions)))


def part_of(branch: Branch, distribution: Distribution, variable: Variable, facts: Facts) -> Part:
    x, span = variable.symbol, variable.span
    steps = [
        step
        for k, (name, conversion) in enumerate(distribution.conversions.items())
        for step in Chain(Named(Word(name) if name[1:] else Symbol(name), conversion), facts)
        .equals(conversion, "" if k else "convert")
        .equals(value(conversion))
        .steps
    ]
    if variable.shape != "scalar":
        return Part(branch, distribution.formula, product(value(distribution.formula), value(distribution.region)))
    if distribution.weights and not span.discrete:
        masses = plus(*[times(weight, Delta(x - at)) for at, weight in distribution.weights.items()])
        return Part(
            branch, masses, value(masses) if len(distribution.weights) == 1 else Mixture.of(*map(value, masses.args))
        )
    if distribution.weights and distribution.family != "Bernoulli":
        shown = times(*[raised(weight, Equal(x, at)) for at, weight in distribution.weights.items()])
        listed = (
            ONE
            if set(distribution.weights) == set(span.values or ())
            else Mixture.of(*[Equal(x, at) for at in distribution.weights])
        )
        return Part(branch, shown, listed * value(shown) if len(distribution.weights) <= 200 else ONE)
    if distribution.components:
        inner = [(weight, part_of(branch, component, variable, facts)) for weight, component in distribution.components]
        if not all(part.proper for _, part in inner):
            raise ProblemError("Each component of a mixture must be a proper distribution.")
        formula = Mixture.of(*[product(value(weight), part.formula) for weight, part in inner])
        shown = plus(*[dot(weight, part.shown, quotient(part.formula, value(part.shown))) for weight, part in inner])
        steps += [step for _, part in inner for step in part.steps]
    elif distribution.family == "Marginal":
        shown = formula = _marginal(distribution.formula, facts)
    else:
        shown, formula = distribution.formula, value(distribution.formula)
    lo, hi = value(distribution.lo), value(distribution.hi)
    lo, hi = facts.integers_between(lo, hi)[:2] if span.integer else (lo, hi)
    bounds = [AtMost.of(each, x) for each in _each_of(lo, Max) if each != span.lo]
    bounds += [AtMost.of(x, each) for each in _each_of(hi, Min) if each != span.hi]
    support = facts.resolve(product(*bounds))
    part = Part(branch, shown, product(formula, support), steps=tuple(steps))
    return (
        part
        if distribution.normalised
        else normalised(part, x, span.between(lo, hi) if distribution.family != "Jeffreys" else span, facts)
    )


def _each_of(end: Expr, kind: type[Max | Min]) -> list[Expr]:
    """To be above a maximum is to be above each of its arguments."""
    return [each for arg in end.args for each in _each_of(arg, kind)] if isinstance(end, kind) else [end]


def _marginal(integral: IntegralOf, facts: Facts) -> Expr:
    """A joint density with its second variable integrated out; 1 if that diverges, which leaves the second as it is."""
    try:
        span = Range(*map(value, integral.args[2:]))
        return integrate(value(integral.body), integral.bound, span, facts, numerical=True).value
    except Diverges:
        return ONE


def normalised(part: Part, x: Expr, span: Range, facts: Facts) -> Part:
    """The part divided by its integral; or the same, marked improper, if that is infinite."""
    bare = value(part.shown)
    try:
        total = integrate(bare, x, span, facts, numerical=True)
    except Diverges as argument:
        return replace(part, proper=False, steps=(*part.steps, *assumption(conditions_in(argument.steps))))
    if total.value is ZERO:
        raise ProblemError("This distribution has no weight anywhere in its range, so it cannot be normalised.")
    if total.value is ONE:
        return part
    name = Subscript(Symbol("c"), x)
    reason = "normalise-truncated" if part.branch.distribution.family in FAMILIES else "normalise-prior"
    if part.branch.distribution.family not in ("Density", "Mass", *_READ_AS_WRITTEN):
        part = replace(part, shown=constant_first(bare, [x], facts.within(x, span)))
    chain = Chain(Named(name, total.value), facts).equals(binder(part.shown, x, span), reason, x=x).through(total.lines)
    constant = total.value if symbols_in(total.value) - facts.given else short_name(name, total.value)
    facts = facts.assuming(*total.conditions)
    scale = simplify(power(constant, -ONE), facts)
    return Part(
        part.branch, Over(part.shown, constant), product(part.formula, scale), True, (*part.steps, *chain.steps)
    )
