"""An expression as a formula that bounds it over a whole range of one variable, or a box of two."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from flint import arb, arb_series
from sympy import Expr

from symbayes.expressions import monotone
from symbayes.expressions.conditions import Abs, Both, Cases, Compound, Inequality, Kinked, Mixture, Not
from symbayes.expressions.core import Equal, Indicator, Raised, symbols_in
from symbayes.expressions.functions import Ceiling, Cos, Exp, GammaRatio, Log, Sin
from symbayes.expressions.held import Minus, Over, Plus, Power, Times
from symbayes.numeric import balls
from symbayes.numeric.balls import ONE, ZERO, Point
from symbayes.numeric.boxes import Axis, BoxFormula, along
from symbayes.numeric.cells import Formula, Unbounded
from symbayes.numeric.scaled import Scaled, added, multiplied, through, values_of
from symbayes.numeric.survey import Landscape, Stretch
from symbayes.numeric.taylor import UNIT, NoBound

_MOST_ROWS = 1000  # distinct observations: with more, bounds would take most of the time allowed

Bounding = Callable[[Any], Scaled]  # a Formula, or a function of a Box


def formula(expr: Expr, x: Expr, at: Point, on_integers: bool = False) -> Formula:
    """Raises Unbounded if expr holds something that has no rule here, such as an integral that depends on x.

    Among the integers a bound on the values alone is of use, since the terms that matter can be added one by one.
    """
    if x not in symbols_in(expr):
        constant = Scaled(balls.ball(expr, at))
        return lambda _: constant
    if expr == x:
        return lambda bounds: bounds
    return _from_parts(expr, {x}, at, lambda part, at: formula(part, x, at, on_integers), on_integers)


def on_a_box(expr: Expr, xs: tuple[Expr, Expr], at: Point) -> BoxFormula:
    """The same for two variables. Boxes cannot follow a kink or a jump along a curve, so that too is Unbounded."""
    held = [x for x in xs if x in symbols_in(expr)]
    if len(held) < 2:
        x = held[0] if held else xs[0]
        return along(xs.index(x), formula(expr, x, at))
    if isinstance(expr, Indicator | Kinked | Cases | Ceiling):
        raise Unbounded
    if expr.is_Add or expr.is_Mul:
        expr = _grouped(expr, xs)
    elif isinstance(expr, Exp) and expr.args[0].is_Add:  # so that each term joins the exponent as it is
        expr = Times(*map(Exp, _grouped(expr.args[0], xs).args))
    return _from_parts(expr, set(xs), at, lambda part, at: on_a_box(part, xs, at))


def _grouped(expr: Expr, xs: Sequence[Expr]) -> Expr:
    """A sum or a product with what depends on one variable kept together, where it is bounded more tightly."""
    groups: dict[frozenset[Expr], list[Expr]] = {}
    for arg in expr.args:
        groups.setdefault(symbols_in(arg).intersection(xs), []).append(arg)
    kind, both = Plus if expr.is_Add else Times, groups.pop(frozenset(xs), [])
    return kind(*[kind(*group) for group in groups.values()], *both)


def axes(expr: Expr, ranges: Mapping[Expr, Sequence[arb]], at: Point) -> list[Axis]:
    """The ranges of the variables, each with the landmarks that expr has along it when the other is at its middle."""
    inside = {**at, **{x: Stretch(lo.mid(), hi.mid()).point(ZERO)[0] for x, (lo, hi) in ranges.items()}}
    return [
        Axis(lo, hi, Landscape(expr, x, inside).landmarks(lo.mid(), hi.mid(), inside)) for x, (lo, hi) in ranges.items()
    ]


def _from_parts(
    expr: Expr, xs: set[Expr], at: Point, translate: Callable[[Expr, Point], Bounding], on_integers: bool = False
) -> Bounding:
    def one(part: Expr, at: Point = at) -> Bounding:
        return translate(part, at)

    def each(*parts: Expr) -> list[Bounding]:
        return list(map(one, parts))

    varying = [not xs.isdisjoint(symbols_in(arg)) for arg in expr.args]
    if hasattr(expr, "rows") and not any(varying[2:4]):  # a sum or a product, with its terms written out
        if len(values := expr.rows(at)) > _MOST_ROWS:
            raise Unbounded
        rows = [(one(expr.body, {**at, expr.bound: number}), arb(count)) for number, count in values]
        if expr.start:
            return _product([f if count == 1 else _power(f, count) for f, count in rows])
        return _sum([f if count == 1 else _times(f, count) for f, count in rows])
    if isinstance(expr, Compound):
        return one(expr.meaning())
    if expr.is_Add or isinstance(expr, Plus | Mixture):
        return _sum(each(*expr.args))
    if isinstance(expr, GammaRatio):
        return _gammas([(expr, 1)], xs, at, one)
    if expr.is_Mul or isinstance(expr, Times | Both):
        powers = {factor: factor.as_base_exp() for factor in expr.args if not xs.isdisjoint(symbols_in(factor))}
        gammas = {f: (base, k.p) for f, (base, k) in powers.items() if isinstance(base, GammaRatio) and k.is_Integer}
        others = sorted((f for f in expr.args if f not in gammas), key=lambda f: not isinstance(f, Indicator))
        ratios = [gammas[factor] for factor in expr.args if factor in gammas]
        return _product(each(*others) + ([_gammas(ratios, xs, at, one)] if ratios else []))
    if expr.is_Pow or isinstance(expr, Power | Raised):
        base, exponent = each(*expr.args)
        if not varying[1]:
            return _power(base, balls.ball(expr.args[1], at))
        return lambda t: multiplied([exponent(t), Scaled(base(t).log())]).exp()
    if isinstance(expr, Over):
        return one(Times(expr.args[0], Power(expr.args[1], -1)))
    if isinstance(expr, Not):
        return one(Plus(1, Minus(expr.args[0])))
    if isinstance(expr, Inequality | Equal):
        return _indicator(one(Plus(expr.args[1], Minus(expr.args[0]))), isinstance(expr, Equal))
    if type(expr) in _OF_ONE_ARGUMENT:
        argument, rule = one(*expr.args), _OF_ONE_ARGUMENT[type(expr)]
        return lambda t: rule(argument(t))
    if isinstance(expr, Cases | Kinked):
        return _cases(*each(*(expr.cases() if isinstance(expr, Kinked) else expr).args))
    if type(expr) in monotone.DOMAINS and not any(varying[:-1]):
        argument, function = one(expr.args[-1]), monotone.OfItsArgument(expr, at, formula)
        return lambda t: function(argument(t))
    if isinstance(expr, monotone.SHAPED) and (on_integers or sum(varying) == 1):
        arguments = each(*expr.args)
        return lambda t: monotone.of_its_shapes(type(expr), [argument(t) for argument in arguments])
    raise Unbounded


def _gammas(ratios: list[tuple[Expr, int]], xs: set[Expr], at: Point, one: Callable[[Expr], Bounding]) -> Bounding:
    """A product of Gamma functions. Two that differ by a constant, one above and one below, are bounded together."""
    counts: dict[Expr, int] = {}
    for ratio, power in ratios:
        for z, k in ratio.gammas():
            counts[z] = counts.get(z, 0) + k * power
    pairs = []
    for above, below in itertools.permutations(counts, 2):
        if counts[above] > 0 > counts[below] and xs.isdisjoint(symbols_in(above - below)) and xs & symbols_in(below):
            k = min(counts[above], -counts[below])
            counts[above], counts[below] = counts[above] - k, counts[below] + k
            pairs.append((one(below), balls.ball(above - below, at), arb(k)))
    singles = [(one(z), arb(k)) for z, k in counts.items() if k]

    def bounds(t: Any) -> Scaled:
        logs = [z(t).log_rising(a) * k for z, a, k in pairs] + [z(t).log_gamma() * k for z, k in singles]
        return Scaled(ONE, balls.add(*logs or [ZERO]))

    return bounds


def _sum(terms: Sequence[Bounding]) -> Bounding:
    return lambda t: added([term(t) for term in terms])


def _times(f: Bounding, count: arb) -> Bounding:
    return lambda t: multiplied([f(t), Scaled(count)])


def _power(base: Bounding, k: arb) -> Bounding:
    return lambda t: base(t).power(k)


def _product(factors: Sequence[Bounding]) -> Bounding:
    def bounds(t: Any) -> Scaled:
        found = []
        for factor in factors:
            if (each := factor(t)).is_zero:  # an indicator switches off what is undefined outside its range
                return each
            found.append(each)
        return multiplied(found)

    return bounds


def _indicator(gap: Formula, is_equation: bool) -> Formula:
    def bounds(t: Scaled) -> Scaled:
        sign = gap(t).sign()
        return Scaled(ONE if sign > 0 and not is_equation else ZERO if sign else t.anywhere_in(UNIT))

    return bounds


def _cases(then: Formula, condition: Formula, otherwise: Formula) -> Formula:
    """otherwise + condition · (then - otherwise), which narrows toward a kink."""

    def bounds(t: Scaled) -> Scaled:
        if (truth := condition(t)).is_zero:
            return otherwise(t)
        if isinstance(truth.factor, arb) and truth.factor == 1:
            return then(t)
        other = otherwise(t)
        return added([other, multiplied([truth, added([then(t), other.negated()])])])

    return bounds


def _absolute(u: Scaled) -> Scaled:
    if sign := u.sign():
        return u if sign > 0 else u.negated()
    return Scaled(u.anywhere_in(values_of(u.factor).abs_upper() * UNIT), u.exponent)


def _ceiling(u: Scaled) -> Scaled:
    lo, hi = (end.ceil() for end in u.ends())
    if not (lo.is_finite() and hi.is_finite()):
        return added([u, Scaled(UNIT)])
    return Scaled(lo if lo == hi else u.anywhere_in(lo.union(hi)))


def _wave(f: Callable[[arb_series], arb_series]) -> Formula:
    def bounds(u: Scaled) -> Scaled:
        try:
            return Scaled(through(f, u.plain()))
        except NoBound:
            return Scaled(u.anywhere_in(arb(0, 1)))

    return bounds


_OF_ONE_ARGUMENT: dict[type, Formula] = {
    Minus: Scaled.negated,
    Exp: Scaled.exp,
    Log: lambda u: Scaled(u.log()),
    Abs: _absolute,
    Ceiling: _ceiling,
    Sin: _wave(arb_series.sin),
    Cos: _wave(arb_series.cos),
}
