"""Which part of the axis a figure shows: the range follows the mass."""

from __future__ import annotations

import math
from collections.abc import Sequence

from sympy import Expr, Mul

from symbayes.algebra.rational import degree_in
from symbayes.expressions.core import ZERO, symbols_in
from symbayes.expressions.functions import Exp
from symbayes.numeric import balls, quadrature, survey
from symbayes.steps import Curve, Plot

Point = tuple[float, float]
Ticks = list[tuple[float, str]]
_FAINT, _FAINT_BESIDE = 0.004, 0.03  # of a peak's height: where its window ends, for a main curve and for another
_WIDEST = 5  # times the width of the mass: a frame may grow this far to take in a mark or another curve
_TAIL = 8  # times a peak's own width: a heavy tail is followed no further


def as_float(number: Expr) -> float:
    return float(balls.ball(number).mid())


def height_function(curve: Curve, x: Expr) -> balls.Function:
    f, lo, hi = balls.function(curve.formula, x), balls.ball(curve.span.lo), balls.ball(curve.span.hi)
    return lambda t: balls.ZERO if t < lo or t > hi else f(t.floor() if curve.span.integer else t)


def windows_of(curve: Curve, x: Expr, faint: float = _FAINT) -> list[Point]:
    """An interval around each peak that holds a visible share of the mass."""
    if curve.formula is ZERO:
        return []
    lo, hi = balls.ball(curve.span.lo).mid(), balls.ball(curve.span.hi).mid() + int(curve.span.integer)
    stretch, f = survey.Stretch(lo, hi), height_function(curve, x)
    marks = survey.Landscape(curve.formula, x, {}).landmarks(lo, hi, {})
    tops = quadrature.bulk(
        f, stretch, marks, twins=not all(_is_plain(each, x) for each in Mul.make_args(curve.formula))
    )
    most = max([top.mass for top in tops], default=balls.ZERO)
    visible = [top for top in tops if top.mass > most * 0.002]
    return [(_end(f, stretch, top, -1, faint), _end(f, stretch, top, 1, faint)) for top in visible]


def _is_plain(factor: Expr, x: Expr) -> bool:
    """Whether it is a power of a line or the exponential of a quadratic, as in the usual densities, which have no twin
    peaks.
    """
    if isinstance(factor, Exp):
        return degree_in(factor.args[0], x) in (0, 1, 2)
    return degree_in(factor.base if factor.is_Pow and x not in symbols_in(factor.exp) else factor, x) in (0, 1)


def _end(f: balls.Function, stretch: survey.Stretch, top: survey.Peak, direction: int, faint: float) -> float:
    """Walk away from a peak, in growing strides, until the curve has faded."""
    centre, slope = stretch.point(top.at)
    least = f(centre) * faint
    for k in range(1, 25):
        t = stretch.point((top.at + direction * top.width * k * (1 + k / 8) / 3).mid())[0]
        if not f(t) > least or abs(t - centre) > _TAIL * slope * top.width:
            break
    return float(t)


def framed_range(
    plot: Plot, framed: Sequence[Curve], windows: list[Point], others: Sequence[Curve], steady: bool
) -> Point:
    """The mass with room around it. The whole range, the other curves and the marks come in where they are near."""
    places = [x for window in windows for x in window] + [as_float(at) for curve in framed for at in curve.masses]
    lo, hi = min(places), max(places)
    least = min(as_float(curve.span.lo) for curve in plot.curves)
    most = max(as_float(curve.span.hi) for curve in plot.curves)
    widest, margin = _WIDEST * (hi - lo), (hi - lo) * (0.2 if others else 0.05)
    if most - least < widest * (4 if steady else 0.5):
        return least, most
    lo, hi = lo - margin, hi + margin
    widest /= 2 if framed[1:] else 1  # curves that are compared need the room themselves
    wanted = [[as_float(at)] for at in plot.marks.values()]
    wanted += [[x for window in windows_of(curve, plot.x, _FAINT_BESIDE) for x in window] for curve in reversed(others)]
    for group in wanted:
        # A curve that already overlaps the frame gains less from more room than one that lies outside it.
        overlaps = bool(group) and min(group) < (lo + hi) / 2 < max(group)
        if max([hi, *group]) - min([lo, *group]) < widest * (0.6 if overlaps else 1):
            lo, hi = min([lo, *group]), max([hi, *group])
    near = (hi - lo) / 8
    return (least if lo - least < near else lo), (most if most - hi < near else hi)


def ticks(lo: float, hi: float, about: int, whole: bool = False) -> Ticks:
    """Round places between lo and hi, with their labels. Long labels get fewer places."""
    size = max(abs(lo), abs(hi))
    rough = (hi - lo) / (about if size < 1e3 * (hi - lo) else 4)
    exponent = math.floor(math.log10(rough))
    step = max(next(k * 10.0**exponent for k in (1, 2, 5, 10) if k * 10.0**exponent >= 0.7 * rough), whole)
    places = [k * step for k in range(math.ceil(lo / step - 1e-9), math.floor(hi / step + 1e-9) + 1)]
    digits = max(1, math.floor(math.log10(size)) - exponent + 1)
    return [(x, _label(x, digits)) for x in places]


def _label(x: float, digits: int) -> str:
    mantissa, _, exponent = f"{x:.{max(digits, 7) if 1 <= abs(x) < 1e7 else digits}g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa
