"""An expression as a formula that bounds it over a whole range of one variable."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from flint import arb, arb_series
from sympy import Expr

from symbayes.expressions import monotone
from symbayes.expressions.conditions import Abs, Both, Cases, Compound, Inequality, Kinked, Mixture, Not
from symbayes.expressions.core import Equal, Indicator, Raised, symbols_in
from symbayes.expressions.functions import Ceiling, Cos, Exp, GammaRatio, Log, Sin
from symbayes.expressions.held import Minus, Over, Plus, Power, Times
from symbayes.numeric import balls
from symbayes.numeric.balls import ONE, ZERO, Point
from symbayes.numeric.cells import Formula, Unbounded
from symbayes.numeric.scaled import Scaled, added, multiplied, through, values_of
from symbayes.numeric.taylor import UNIT, NoBound


def formula(expr: Expr, x: Expr, at: Point, on_integers: bool = False) -> Formula:
    """Raises Unbounded if expr holds something that has no rule here, such as an integral that depends on x.

    Among the integers a bound on the values alone is of use, since the terms that matter can be added one by one.
    """
    if x not in symbols_in(expr):
        constant = Scaled(balls.ball(expr, at))
        return lambda _: constant
    if expr == x:
        return lambda bounds: bounds

    def one(part: Expr, at: Point = at) -> Formula:
        return formula(part, x, at, on_integers)

    def each(*parts: Expr) -> list[Formula]:
        return list(map(one, parts))

    if hasattr(expr, "rows"):  # a sum or a product, with its terms written out
        rows = [(one(expr.body, {**at, expr.bound: number}), arb(count)) for number, count in expr.rows(at)]
        if expr.start:
            return _product([f if count == 1 else _power(f, count) for f, count in rows])
        return _sum([f if count == 1 else _times(f, count) for f, count in rows])
    if isinstance(expr, Compound):
        return one(expr.meaning())
    if expr.is_Add or isinstance(expr, Plus | Mixture):
        return _sum(each(*expr.args))
    if expr.is_Mul or isinstance(expr, Times | Both):
        return _product(each(*sorted(expr.args, key=lambda factor: not isinstance(factor, Indicator))))
    if expr.is_Pow or isinstance(expr, Power | Raised):
        base, exponent = each(*expr.args)
        if x not in symbols_in(expr.args[1]):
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
    if isinstance(expr, GammaRatio):
        gammas = [(one(z), arb(k)) for z, k in expr.gammas()]
        return lambda t: Scaled(ONE, balls.add(*[z(t).log_gamma() * k for z, k in gammas]))
    varying = [x in symbols_in(arg) for arg in expr.args]
    if type(expr) in monotone.DOMAINS and not any(varying[:-1]):
        argument, function = one(expr.args[-1]), monotone.OfItsArgument(expr, at, formula)
        return lambda t: function(argument(t))
    if isinstance(expr, monotone.SHAPED) and (on_integers or sum(varying) == 1):
        arguments = each(*expr.args)
        return lambda t: monotone.of_its_shapes(type(expr), [argument(t) for argument in arguments])
    raise Unbounded


def _sum(terms: Sequence[Formula]) -> Formula:
    return lambda t: added([term(t) for term in terms])


def _times(f: Formula, count: arb) -> Formula:
    return lambda t: multiplied([f(t), Scaled(count)])


def _power(base: Formula, k: arb) -> Formula:
    return lambda t: base(t).power(k)


def _product(factors: Sequence[Formula]) -> Formula:
    def bounds(t: Scaled) -> Scaled:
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
