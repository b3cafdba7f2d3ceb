"""Bounds on the special functions that only rise or only fall in each argument, such as distribution functions."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress

from flint import arb, arb_series
from sympy import Expr, Symbol

from symbayes.expressions.core import INFINITY, ONE, ZERO
from symbayes.expressions.functions import ArcTan, BetaCDF, GammaCDF, GammaTail, Phi, StudentCDF, UpperGamma
from symbayes.numeric import balls
from symbayes.numeric.cells import Cell, Formula
from symbayes.numeric.expansions import Expansion
from symbayes.numeric.jets import Jet
from symbayes.numeric.scaled import Scaled, added, multiplied, values_of
from symbayes.numeric.taylor import UNIT, NoBound, monotone

_LINE, _HALF_LINE = (-INFINITY, INFINITY), (ZERO, INFINITY)
DOMAINS: dict[type, tuple[Expr, Expr]] = {  # of the last argument
    ArcTan: _LINE,
    Phi: _LINE,
    StudentCDF: _LINE,
    GammaCDF: _HALF_LINE,
    GammaTail: _HALF_LINE,
    UpperGamma: _HALF_LINE,
    BetaCDF: (ZERO, ONE),
}
SHAPED = (GammaCDF, GammaTail, BetaCDF)  # monotone in their shapes too
_ARGUMENT = Symbol("the argument")


def _inside(ends: Sequence[arb], kind: type) -> list[arb]:
    """The part of a range that is in the domain. A ball's radius is rounded up, so its ends may overstep."""
    lo, hi = map(balls.ball, DOMAINS[kind])
    if ends[-1] < lo or ends[0] > hi:
        raise NoBound
    return [min(max(z, lo), hi) for z in ends]


def _is_on_a_cell(u: Scaled) -> bool:
    return not any(isinstance(part, Expansion) for part in u)


class OfItsArgument:
    """F(u) where only the last argument varies. Its values at the ends bound it, and its slope gives the rest."""

    def __init__(self, node: Expr, at: balls.Point, translate: Callable[[Expr, Expr, balls.Point], Formula]) -> None:
        general = type(node)(*node.args[:-1], _ARGUMENT)
        self.node, self.at, self.f = node, at, balls.function(general, _ARGUMENT, at)
        self.slope = translate(general.slope(), _ARGUMENT, at)
        self.domain = list(map(balls.ball, DOMAINS[type(node)]))

    def _value(self, z: arb) -> arb:
        if z.is_finite() and z not in self.domain:
            return self.f(z)
        return balls.ball(self.node.of(*self.node.args[:-1], DOMAINS[type(self.node)][self.domain.index(z)]), self.at)

    def __call__(self, u: Scaled) -> Scaled:
        ends = _inside(u.ends(), type(self.node))
        a, b = map(self._value, ends)
        if not (values := a.union(b)).is_finite():
            raise NoBound
        with suppress(NoBound):
            if not _is_on_a_cell(u):
                if values_of((closer := self._toward_a_limit(u, ends)).plain()).rad() < 1000 * values.rad():
                    return closer
            elif isinstance(z := u.plain(), Jet):
                return Scaled(z.antiderivative(self.slope(Scaled(z)).plain(), values, self.f(z.typical())))
        return Scaled(u.anywhere_in(values))

    def _mills_ratio(self, s: Scaled) -> Scaled | None:
        """An exponential tail over its density, by parts, for some r from 0 to 1.

        It is (1 - r/s²)/s for the normal, and 1/(1 - r(a - 1)/s) for the Gamma.
        """
        if isinstance(self.node, Phi):
            short = multiplied([Scaled(s.anywhere_in(-UNIT)), s.power(arb(-2))])
            return multiplied([added([Scaled(balls.ONE), short]), s.power(-balls.ONE)])
        if isinstance(self.node, GammaCDF | GammaTail | UpperGamma):
            excess = s.anywhere_in(UNIT * (1 - balls.ball(self.node.args[0], self.at)))
            below = added([Scaled(balls.ONE), multiplied([Scaled(excess), s.power(-balls.ONE)])])
            return below.power(-balls.ONE) if below.sign() > 0 else None
        return None

    def _about_a_point(self, u: Scaled) -> Scaled:
        """F(c + δ) = F(c) + F'(ξ) δ."""
        c, small = (z := u.plain()).about_its_limit()
        slope = values_of(self.slope(Scaled(z.anywhere_in(c + small.values()))).plain())
        return Scaled(small * z.anywhere_in(slope) + z.at_its_limit(monotone(self.f, c)))

    def _toward_a_limit(self, u: Scaled, ends: list[arb]) -> Scaled:
        """F(u) is its limit, less the integral of the slope from u onward. If that slope is c s^p, the integral is
        c s^(p+1) / |p + 1|, where s is |u|, or the reciprocal of the distance from u to a finite end.
        """
        edge = next((end for end in ends if end in self.domain), None)
        if edge is None:
            return self._about_a_point(u)
        side = 1 if edge is ends[1] else -1
        if edge.is_finite():
            cell = Cell(edge, -side, balls.ZERO, ends[1] - ends[0])
            s = multiplied([added([Scaled(edge), u.negated()]), Scaled(arb(side))]).power(-balls.ONE)
        else:
            cell = Cell(balls.ZERO, side, side * ends[side < 0], arb.pos_inf())
            s = multiplied([u, Scaled(arb(side))])
        if not edge.is_finite() and (mills := self._mills_ratio(s)) is not None:
            return added([Scaled(self._value(edge)), multiplied([Scaled(arb(-side)), self.slope(u), mills])])
        slope, stretch = cell.expansion(self.slope)
        (p, q), c = (stretch * slope.plain()).leading()
        if q or p >= -1:
            raise NoBound
        fall = arb(p.numerator) / p.denominator + 1
        return added([Scaled(self._value(edge)), multiplied([Scaled(u.anywhere_in(side * c / fall)), s.power(fall)])])


def of_its_shapes(kind: type, arguments: Sequence[Scaled]) -> Scaled:
    """F where a shape varies, which is bounded by its values at the corners.

    If only one shape a varies, F is an integral of t^a divided by the same over the whole range. So
    |F(a + iy)| ≤ F(a) Γ(a) / |Γ(a + iy)| ≤ F(a) exp(y² ψ'(a) / 2), and Cauchy's estimate bounds its coefficients.
    """
    varying = [k for k, u in enumerate(arguments) if not all(isinstance(part, arb) for part in u)]
    ends: list[Sequence[arb]] = [u.ends() if k in varying else (u.plain(),) for k, u in enumerate(arguments)]
    ends[-1] = _inside(ends[-1], kind)

    def between(ends: Sequence[Sequence[arb]]) -> arb:
        if not all(end.is_finite() and end > 0 for pair in ends[:-1] for end in pair) or not ends[-1][-1].is_finite():
            return UNIT
        first, *others = (kind.ball(*corner) for corner in itertools.product(*ends))  # type: ignore[attr-defined]
        for other in others:
            first = first.union(other)
        return first if first.is_finite() else UNIT

    if not varying:
        return Scaled(between(ends))
    u, values = arguments[k := varying[0]], between(ends)
    if varying[1:] or u is arguments[-1] or not _is_on_a_cell(u) or not (lo := ends[k][0]) > 0:
        return Scaled(u.anywhere_in(values))
    reach = (lo / 2).min(3 * lo.sqrt()).mid()
    least = lo - reach
    most = between([*ends[:k], (least, ends[k][1] + reach), *ends[k + 1 :]]).abs_upper()
    most *= (reach**2 * (1 / least + 1 / least**2) / 2).exp()  # ψ'(a) < 1/a + 1/a²
    a = u.plain()
    over = arb_series([values, *(arb(0, (most / reach**j).upper()) for j in range(1, a.over.prec))], prec=a.over.prec)
    # At the centre, differences over a tiny step give the first coefficients, and the same estimate their errors.
    h = (reach * 2.0**-32).mid()
    left, middle, right = (between([*ends[:k], (a.typical() + j * h,), *ends[k + 1 :]]) for j in (-1, 0, 1))
    slope, bend = (right - left) / (2 * h), (right - 2 * middle + left) / (2 * h * h)
    rest = arb(0, (4 * most * (h / reach) ** 2).upper())
    return Scaled(a.composed(over, arb_series([middle, slope + rest / reach, bend + rest / reach**2], prec=3)))
