"""Integrals and long sums as balls.

An integral is cut at its kinks, and between peaks that lie far apart. Each part is mapped onto the whole line, centred
on its peak and scaled by the peak's width, where the trapezoid rule converges geometrically: halving the step squares
the error, so the change at the last halving bounds it generously.
"""

import math
from dataclasses import dataclass, replace
from functools import cache
from itertools import count, pairwise

from flint import arb, ctx
from sympy import Expr, Mul

from symbayes.limits import check_time
from symbayes.numeric.balls import ONE, ZERO, Function, Point, function
from symbayes.numeric.survey import Landscape, Peak, Stretch, distinct, is_cheap, partly_undefined, peaks, size

_HALVINGS = 6
_HALVINGS_FOR_SIDE_PEAKS = 3  # peaks that need more are given parts of their own
_SUBDIVISIONS = 5
_MOST_STRIDES = 60
_TERMS_BEFORE_THE_TAIL = 2000


@dataclass(frozen=True)
class _Goal:
    """The error allowed: a share of the result, or an amount that is negligible beside the other parts."""

    share: float
    negligible: arb = ZERO


def integral(expr: Expr, landscape: Landscape, lo: arb, hi: arb, at: Point, nested: bool) -> arb:
    """∫ expr dx from lo to hi, for an integral known to converge. A double integral settles for fewer digits."""
    lo, hi = lo.mid(), hi.mid()
    if not lo < hi:
        return -integral(expr, landscape, hi, lo, at, nested) if hi < lo else ZERO
    f = function(expr, landscape.x, at)
    goal = _Goal(2.0 ** -(min(ctx.prec, 300) * (0.25 if nested else 0.42)))
    landmarks = landscape.landmarks(lo, hi, at)
    cuts = [lo, *landscape.kinks(lo, hi, at), hi]
    stretches = [Stretch(a, b) for a, b in pairwise(cuts)]
    if any(partly_undefined(f, stretch) for stretch in stretches):
        return arb.nan()
    return sum((_smooth(f, stretch, landmarks, goal, 0) for stretch in stretches), ZERO)


def bulk(f: Function, stretch: Stretch, landmarks: list[arb], twins: bool = True) -> list[Peak]:
    """The peaks that hold the mass of |f|, as positions along the stretch."""
    g, grid = stretch.mapped(f), stretch.grid(landmarks)
    wider = [arb(-2000), arb(-300), *(u for u in grid if abs(u) < 300), arb(300), arb(2000)]
    found = peaks(g, stretch, grid, twins) or peaks(g, stretch, wider, twins)
    most = max((peak.mass for peak in found), default=ZERO)
    return [peak for peak in found if peak.mass > most * 1e-60]


def _smooth(f: Function, stretch: Stretch, landmarks: list[arb], goal: _Goal, depth: int) -> arb:
    """The integral over a stretch with no kinks: whole if one grid resolves all its peaks, and otherwise in parts."""
    tops = bulk(f, stretch, landmarks) or [Peak(ZERO, ONE, ZERO)]
    main = max(tops, key=lambda peak: peak.mass)
    goal = replace(goal, negligible=max(goal.negligible, (main.mass * goal.share / 1000).mid()))
    others = [top for top in tops if top is not main and top.mass > goal.negligible / 100]
    least = max((_halvings_to_resolve(top, main) for top in others), default=0)
    if least <= _HALVINGS_FOR_SIDE_PEAKS:
        result, settled = _trapezoid(stretch.mapped(f), main, others, goal, range(least + 1, _HALVINGS + (depth > 1)))
        if settled or depth >= _SUBDIVISIONS:
            return result
        inner = [main.at]
    elif depth >= _SUBDIVISIONS:
        return arb(0, (10 * len(tops) * main.mass).upper())
    else:
        inner = [(a.at * b.width + b.at * a.width) / (a.width + b.width) for a, b in pairwise(tops)]
    cuts = [x for x in distinct(stretch.point(u.mid())[0] for u in inner) if stretch.lo < x < stretch.hi]
    landmarks = landmarks + [stretch.point(top.at)[0] for top in tops]
    parts = pairwise([stretch.lo, *cuts, stretch.hi])
    return sum((_smooth(f, Stretch(a, b), landmarks, goal, depth + 1) for a, b in parts), ZERO)


def _halvings_to_resolve(peak: Peak, main: Peak) -> int:
    """The grid around the main peak spreads out with distance. Halving it this often makes it as fine as the peak."""
    spacing = (main.width**2 + (peak.at - main.at) ** 2 / 4).sqrt()
    return max(0, math.ceil(float((spacing / peak.width).log()) / math.log(2)))


def _trapezoid(g: Function, main: Peak, others: list[Peak], goal: _Goal, halvings: range) -> tuple[arb, bool]:
    """∫ g(u) du over the line, with u = peak + 2 width sinh(t/2); and whether more work could do no better.

    The work may stop at any of the halvings given.
    """

    def position(t: float) -> arb:
        return (main.at + 2 * main.width * arb(t / 2).sinh()).mid()

    def term(t: float) -> arb:
        check_time()
        return g(position(t)) * main.width * arb(t / 2).cosh()

    total, cut_off, reach = term(0), ZERO, []
    for side in (-1, 1):
        last = total
        for k in count(1):
            value = term(side * k)
            if k > _MOST_STRIDES and size(value) > size(last) / 1.001:  # the terms are not dying out
                return arb.nan(), True
            if not value.is_finite() or k > _MOST_STRIDES:
                cut_off += 10 * size(last)  # too near an end for this precision: what is left goes into the radius
                k -= 1
                break
            total += (last := value)
            past_the_peaks = k >= 3 and all(side * (position(side * k) - top.at) > 0 for top in others)
            if past_the_peaks and size(value) <= goal.negligible * 1e-4:
                cut_off += 10 * size(value)
                break
        reach.append(side * k)
    (start, end), step, change = reach, 1.0, ZERO
    for halving in range(halvings.stop):
        step /= 2
        added = sum((term(start + k * step) for k in range(1, round((end - start) / step), 2)), ZERO)
        previous, total = total, total / 2 + added * step
        change = size(total - previous)
        allowed = size(total) * goal.share + goal.negligible + cut_off / 10 + total.rad()
        if not total.is_finite() or (halving in halvings and change <= allowed):
            rounding = size(total) * arb(2) ** (-0.47 * ctx.prec)  # of x, where it is all but at a pole
            return total + arb(0, (change + cut_off + rounding).upper()), True
    return total + arb(0, (10 * change + cut_off).upper()), False


def _tops(f: Function, stretch: Stretch, grid: list[arb]) -> list[arb]:
    return [stretch.point(top.at)[0] for top in peaks(stretch.mapped(f), stretch, grid)]


def series(expr: Expr, landscape: Landscape, lo: int, at: Point, nested: bool) -> arb:
    """Σ expr over x = lo, lo + 1, ..., for a sum known to converge. A double sum settles for fewer digits.

    The terms are added past the last peak until they are negligible. A tail that falls only as a power is left to the
    Euler–Maclaurin formula: Σ_{k ≥ m} f(k) = ∫_{m-½}^∞ f + f'(m-½)/24 - 7 f'''(m-½)/5760 + ...
    """
    f, stretch = cache(function(expr, landscape.x, at)), Stretch(arb(lo), arb.pos_inf())
    share = 2.0 ** -(min(ctx.prec, 900) * (0.31 if nested else 1))
    marks = landscape.kinks(stretch.lo, stretch.hi, at)
    grid = [u for u in stretch.grid(marks) if -1 < u < 20]
    if nested:  # far terms are dear, so the factors outside the inner sum or integral say whether to look there
        outer = function(Mul(*filter(is_cheap, Mul.make_args(expr))), landscape.x, at)
        marks += _tops(outer, stretch, [u for u in stretch.grid(marks, 8) if -1 < u < 20])
        faint = max(size(outer(x.floor())) for x in [stretch.lo, stretch.lo + 1, *marks]) * 1e-100
        grid = [u for u in grid if u < 4 or not abs(outer(stretch.point(u)[0].floor())) < faint]
    marks += _tops(lambda x: f(x.floor().mid()), stretch, grid)
    past = max((float(mark) for mark in marks), default=lo) + 8
    total = ZERO
    for k in count(lo):
        check_time()
        total += (value := f(arb(k)))
        if not total.is_finite() or (k > past and size(value) * (k - lo) <= size(total) * share):
            return total + arb(0, (100 * (k - lo) * size(value)).upper())
        if k > past + _TERMS_BEFORE_THE_TAIL:
            break
    a, b, c, d = (f(arb(k + shift)) for shift in (-1, 0, 1, 2))
    third = d - 3 * c + 3 * b - a
    tail = integral(expr, landscape, arb(k + 0.5), stretch.hi, at, nested)
    return total + tail + (c - b) / 24 - 17 * third / 5760 + arb(0, (size(third) / 1000).upper())
