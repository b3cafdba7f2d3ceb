"""A double integral, ∫ g ∫ h dy dx, as one integral over a rectangle that boxes can cover."""

from __future__ import annotations

from flint import arb
from sympy import Expr, Mul

from symbayes.expressions import bounds
from symbayes.expressions.core import INFINITY, ONE, ZERO, is_infinite, product, symbols_in, value
from symbayes.numeric import balls, cubature, quadrature
from symbayes.numeric.cells import Unbounded
from symbayes.numeric.grids import on_a_grid
from symbayes.numeric.survey import Landscape, Stretch

_THIN = 4  # a ridge is straightened if it climbs this many of its own widths within its own length


def over_a_plane(
    inner: Expr, factors: list[Expr], x: Expr, xs: list[arb], at: balls.Point, beside: arb
) -> cubature.Found | None:
    """∫ factors · inner dx over the range xs, if the integrand can be bounded on boxes."""
    body, y, lo, hi = _with_fixed_limits(inner, x)
    body, ys = product(body, *factors), [balls.ball(lo, at), balls.ball(hi, at)]
    try:
        formula = bounds.on_a_box(body, (x, y), at)
        if is_infinite(lo) and is_infinite(hi) and (slope := _slope_of_ridge(body, x, y, xs, at)):
            body = value(body, {y: y + slope * x})
            formula = bounds.on_a_box(body, (x, y), at)
        return cubature.integral(on_a_grid(body, x, y, at), formula, bounds.axes(body, {x: xs, y: ys}, at), beside)
    except Unbounded:
        return None


def _with_fixed_limits(inner: Expr, x: Expr) -> tuple[Expr, Expr, Expr, Expr]:
    """The inner integral after a change of y that frees its limits of x."""
    body, y, lo, hi = inner.args
    if x not in symbols_in(lo) | symbols_in(hi):
        return body, y, lo, hi
    if is_infinite(lo) or is_infinite(hi):
        return value(body, {y: hi - y if is_infinite(lo) else lo + y}), y, ZERO, INFINITY
    return product(value(body, {y: lo + (hi - lo) * y}), hi - lo), y, ZERO, ONE


def _slope_of_ridge(body: Expr, x: Expr, y: Expr, xs: list[arb], at: balls.Point) -> Expr:
    """dy/dx along a thin ridge, such as a regression on uncentred data has, or else 0. A poor one only costs time."""
    # The quantity that is averaged may vanish on the ridge, and does not move it.
    body = product(*[factor for factor in Mul.make_args(body) if not factor.is_polynomial(x, y)])
    line, ridge = Stretch(arb.neg_inf(), arb.pos_inf()), []
    for t in (Stretch(xs[0].mid(), xs[1].mid()).point(arb(u))[0] for u in (-1, 0, 1)):
        there = {**at, x: t}
        f = balls.function(body, y, there)
        if not (tops := quadrature.bulk(f, line, Landscape(body, y, there).landmarks(line.lo, line.hi, there))):
            return ZERO
        top = max(tops, key=lambda peak: peak.mass)
        place, stretch = line.point(top.at)
        width = top.width * stretch
        # Three logarithms place the top of a parabola.
        left, middle, right = (abs(f((place + k * width).mid())).log() for k in (-1, 0, 1))
        fall, tilt = 2 * middle - left - right, (right - left) / 2
        ridge.append((t, place + width * tilt / fall, middle + tilt * tilt / (2 * fall), width / fall.sqrt()))
    (a, low, first, _), (b, _, second, width), (c, high, third, _) = ridge
    slope, bend = (high - low) / (c - a), 2 * ((second - first) / (b - a) - (third - second) / (c - b)) / (c - a)
    return balls.as_rational(slope).limit_denominator(10**6) if slope**2 > (_THIN * width) ** 2 * bend > 0 else ZERO
