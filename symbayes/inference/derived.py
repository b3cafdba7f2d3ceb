"""The law of a derived quantity: by a change of variables, by regrouping a table, or by elimination."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace

from sympy import Add, Expr, Pow

from symbayes.algebra.derivative import derivative
from symbayes.algebra.facts import UNIT, Facts, Range
from symbayes.algebra.product import product_of
from symbayes.algebra.simplify import simplify
from symbayes.algebra.solve import ordered, roots
from symbayes.calculus.integrate import integrate
from symbayes.calculus.places import image
from symbayes.errors import Unsolved
from symbayes.expressions.binders import DerivativeOf, IntegralOf
from symbayes.expressions.conditions import Abs, Delta, Kinked, compare
from symbayes.expressions.core import (
    INFINITY,
    ONE,
    ZERO,
    Equal,
    Indicator,
    holds,
    is_infinite,
    parts_of_kind,
    symbols_in,
    value,
)
from symbayes.expressions.functions import Ceiling
from symbayes.expressions.held import At, Named, dot, plus, times
from symbayes.expressions.notation import probability
from symbayes.inference.densities import with_range
from symbayes.inference.factors import Factor, delta_by_branches, product_at
from symbayes.inference.gaussian import joint_normal, linear_combination, linear_weights
from symbayes.inference.law import Law, law_from, tabled_law
from symbayes.inference.posterior import Posterior
from symbayes.inference.results import Result, constant_first, unused
from symbayes.inference.update import abridged_rows
from symbayes.steps import Chain, Claim, Step, Table, remark

_MOST_VALUES = 20_000


def variables_in(posterior: Posterior, quantity: Expr) -> list[Expr]:
    return posterior.eliminator.in_order(symbols_in(quantity) - posterior.facts.given)


def law_of(posterior: Posterior, shown: Expr, numerical: bool = True) -> Law:
    """The law of a variable, or of any formula in variables."""
    quantity = value(shown, posterior.fixed)
    if quantity.is_Symbol and posterior.model.owner(quantity):
        return posterior.law(quantity, numerical)
    return posterior.remembered(("derived", shown, numerical), lambda: _derived(posterior, shown, quantity, numerical))


def _derived(posterior: Posterior, shown: Expr, quantity: Expr, numerical: bool) -> Law:
    xs, facts = variables_in(posterior, quantity), posterior.facts
    named = isinstance(shown, Named) and shown.args[0].is_Symbol
    y = shown.args[0] if named else unused("w u v z", posterior.model)
    before = [] if named else [remark("let", equation=compare(y, "=", shown))]
    discrete = all(facts.range_of(x).discrete for x in xs) or facts.is_integer(quantity)
    name = probability(y, given=posterior.given, discrete=discrete)
    if discrete and (law := _regrouped(posterior, quantity, xs, y, name, before)):
        return law
    if discrete and not facts.is_integer(quantity):
        raise Unsolved("the quantity is discrete, but its values are neither few nor whole numbers")
    if len(xs) > 1 and (joint := joint_normal(posterior, xs)) and (weights := linear_weights(quantity, xs)):
        return linear_combination(joint, *weights, y, name, facts, before)
    if len(xs) == 1 and not discrete:
        with suppress(Unsolved):
            return _change_of_variables(posterior.law(xs[0], numerical), quantity, y, name, before)
    lo = next((end for end in (ZERO, -ONE) if facts.sign(quantity - end) == 1), -INFINITY)
    hi = next((end for end in (ZERO, ONE) if facts.sign(quantity - end) == -1), INFINITY)
    if len(xs) == 1 and not discrete:
        with suppress(Unsolved):
            lo, hi = _extremes(quantity, xs[0], facts)
    span = Range(lo, hi, discrete)
    factors, steps = posterior.factors_for(xs)
    return _by_elimination(posterior, factors, [*before, *steps], quantity, y, span, numerical)


def _extremes(quantity: Expr, x: Expr, facts: Facts) -> tuple[Expr, Expr]:
    """The least and greatest values of a smooth quantity, which are at its turning points or toward the ends."""
    span = facts.range_of(x)
    slope = simplify(derivative(quantity, x), facts) if _is_smooth(quantity, facts) else None
    if (
        slope is None
        or (symbols_in(span.lo) | symbols_in(span.hi)) - facts.given
        or not (turns := roots(slope, x, facts))
    ):
        raise Unsolved("the range of the quantity could not be found")
    turns = ordered(turns, facts)
    heights = [simplify(value(quantity, {x: turn}), facts) for turn in turns]
    for end, inward, stretch in ((span.lo, 1, Range(span.lo, turns[0])), (span.hi, -1, Range(turns[-1], span.hi))):
        if end not in turns:
            if not (rising := facts.within(x, stretch).sign(slope)):
                raise Unsolved("the range of the quantity could not be found")
            heights.append(image(quantity, x, end, inward, -inward * rising, facts))
    finite = ordered([height for height in dict.fromkeys(heights) if not is_infinite(height)], facts)
    return -INFINITY if -INFINITY in heights else finite[0], INFINITY if INFINITY in heights else finite[-1]


def _is_smooth(quantity: Expr, facts: Facts) -> bool:
    poles = [p.base for p in parts_of_kind(quantity, Pow) if p.exp.is_negative]
    return not holds(quantity, Indicator, Kinked, Ceiling) and all(facts.sign(base) is not None for base in poles)


def _by_elimination(
    posterior: Posterior,
    factors: list[Factor],
    steps: list[Step],
    quantity: Expr,
    y: Expr,
    span: Range,
    numerical: bool,
) -> Law:
    """The joint density, with the quantity tied to a new variable, and every old one eliminated."""
    tie = Equal(y, quantity) if span.integer else delta_by_branches(y - quantity, posterior.facts.within(y, span), y)
    return posterior.marginal(
        y,
        [*factors, Factor.of(tie if span.integer else Delta(y - quantity), tie)],
        steps,
        posterior.facts.within(y, span),
        numerical,
    )


def _regrouped(
    posterior: Posterior, quantity: Expr, xs: list[Expr], y: Expr, name: Expr, before: list[Step]
) -> Law | None:
    """Add up the probabilities of the values that give the same result."""
    facts = posterior.facts
    weights: dict[Expr, list[Expr]] = {}
    if xs[1:] and (listed := posterior.enumeration) and listed.covers(xs):
        cells, steps = [(dict(setting), weight / listed.total) for setting, weight in listed.rows], [listed.table]
    elif len(xs) == 1:
        law = posterior.law(xs[0])
        masses = law.masses or {v: value(law.density, {law.x: v}) for v in law.span.listed(_MOST_VALUES)}
        cells, steps = [({law.x: v}, mass) for v, mass in masses.items()], list(law.steps)
    elif 0 < math.prod(len(posterior.eliminator.values_of(x)) for x in xs) <= _MOST_VALUES / 2:
        factors, steps = posterior.factors_for(xs)
        reduction, total = posterior.eliminator.reduce(factors, xs, facts, True), posterior.normaliser(factors)
        cells = [
            (setting, product_at(reduction.factors, setting) / total.value)
            for setting in posterior.eliminator.settings(xs)
        ]
        steps += [*posterior.eliminator.steps_of(reduction.eliminations), *total.steps]
    elif all(map(posterior.eliminator.values_of, xs)):  # too many cases to list, so only the result is kept
        factors, steps = posterior.factors_for(xs)
        tie, total = Factor.of(Equal(y, quantity), Equal(y, quantity)), posterior.normaliser(factors)
        reduction = posterior.eliminator.reduce([*factors, tie], [y], facts, True)
        formula = product_at(reduction.factors, {}) / total.value
        results = {each.args[1] for each in parts_of_kind(formula, Equal) if each.args[0] == y}
        cells, quantity = [({y: v}, value(formula, {y: v})) for v in results], y
        steps += [*posterior.eliminator.steps_of(reduction.eliminations), *total.steps]
    else:
        return None
    for setting, mass in cells:
        weights.setdefault(value(quantity, setting), []).append(mass)
    if not weights:
        return None
    values = sorted(weights) if all(v.is_Rational for v in weights) else ordered(list(weights), facts)
    masses = {v: simplify(Add(*weights[v]), facts) if len(values) <= 300 else Add(*weights[v]) for v in values}
    rows = abridged_rows(list(masses.items()), list(masses.values()))
    checks = Chain(plus(*masses.values()), facts).equals(ONE).steps
    table = Step(Claim.TABLE, "regroup", details={"table": Table((y, name), rows), "x": y}, substeps=tuple(checks))
    span = Range(values[0], values[-1], all(v.is_Integer for v in values))
    return tabled_law(y, name, masses, span, facts, [*steps, *before, table])


def direction(law: Law, quantity: Expr) -> int:
    """1 or -1 if the quantity is a strictly monotone function of the law's variable, and otherwise 0."""
    if not _is_smooth(quantity, law.inside):
        return 0
    return (
        law.facts.within(law.x, Range(law.span.lo, law.span.hi)).sign(simplify(derivative(quantity, law.x), law.inside))
        or 0
    )


def _change_of_variables(law: Law, quantity: Expr, y: Expr, name: Expr, before: list[Step]) -> Law:
    """p(y) = p(x(y)) |dx/dy|, for a monotone y(x)."""
    x, facts, rising = law.x, law.facts, direction(law, quantity)
    if not rising or law.atoms:
        raise Unsolved("the quantity is not monotone")
    ends = [
        image(quantity, x, end, inward, -inward * rising, facts)
        for end, inward in ((law.span.lo, 1), (law.span.hi, -1))
    ]
    span = Range(*ends[::rising])
    inside = facts.within(y, span)
    inverses = roots(quantity - y, x, inside.within(x, law.span))
    if not inverses or inverses[1:]:
        raise Unsolved("the quantity has no inverse in closed form")
    [inverse] = inverses
    slope = simplify(rising * derivative(inverse, y), inside)
    density = simplify(inside.resolve(value(law.density, {x: inverse})) * slope, inside)
    jacobian = Abs(DerivativeOf(Named(x, inverse), y, 1))
    solved = Step(
        Claim.EQUAL,
        "invert",
        value(quantity, {x: inverse}),
        y,
        {"shown": compare(x, "=", inverse), "x": x, "y": y},
        inside,
        (y,),
    )
    chain = Chain(Named(name, density), inside, [y]).equals(
        times(Named(law.name, value(law.density, {x: inverse})), jacobian), "jacobian"
    )
    chain.equals(dot(At(law.shown if law.shown is not None else law.density, x, inverse), slope)).equals(
        constant_first(density, [y], inside)
    )
    steps = [*law.steps, *before, solved, *with_range(chain.steps, y, span)]
    law = law_from(density, y, name, span, inside, steps, Result(ONE, ONE, ()))
    named = [replace(step, reason="density-of") for step in law.steps[len(steps) :] if step.claim is Claim.DISTRIBUTED]
    return replace(law, steps=(*steps, *named)) if named else law


def share_of_two(posterior: Posterior, first: Expr, second: Expr) -> Law:
    """The law of u = first / (first + second), for two shares of a simplex: put first = su and second = s(1 - u)."""
    u, s = unused("u w v", posterior.model), unused("s r t", posterior.model)
    factors, steps = posterior.factors_for([first, second])
    reduction = posterior.eliminator.reduce(factors, [first, second], posterior.facts, numerical=False)
    facts = posterior.facts.within(u, UNIT)
    inside, parts_of_s = facts.within(s, UNIT), {first: s * u, second: s * (1 - u)}
    joint = (
        product_of(inside.resolve(value(product_at(reduction.factors, {}), parts_of_s)) * s, inside)
        .split(u, s)[1]
        .expr()
    )
    worked = integrate(joint, s, UNIT, facts)
    kernel, name = (
        product_of(worked.value, facts).split(u)[1].expr(),
        probability(u, given=posterior.given, discrete=False),
    )
    details = {"first": compare(first, "=", s * u), "second": compare(second, "=", parts_of_s[second]), "s": s}
    chain = Chain(Named(name, kernel), facts, [u]).proportional(
        IntegralOf(joint, s, ZERO, ONE), "share-of-two", **details
    )
    steps += [
        *posterior.eliminator.steps_of(reduction.eliminations),
        *chain.through(worked.lines).proportional(kernel).steps,
    ]
    return law_from(kernel, u, name, UNIT, facts, steps)
