"""Where a function changes sign, where it turns, and what it tends to, when no formula says."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from flint import arb
from sympy import Expr

from symbayes.algebra.derivative import log_derivative
from symbayes.algebra.facts import Facts, is_numerical
from symbayes.algebra.simplify import simplify
from symbayes.errors import Unsolved
from symbayes.expressions import bounds
from symbayes.expressions.binders import DerivativeOf
from symbayes.expressions.core import INFINITY, ZERO, holds, is_infinite, is_undefined, parts_of_kind, symbols_in, value
from symbayes.expressions.functions import Ceiling
from symbayes.expressions.held import Approximate
from symbayes.numeric import balls, estimates, isolation, survey
from symbayes.numeric.cells import Cell, Unbounded
from symbayes.numeric.taylor import NoBound


def crossings(expr: Expr, x: Expr, lo: Expr, hi: Expr) -> list[Expr]:
    """Every point between lo and hi at which expr changes sign. Raises Unsolved if one might be missed."""
    with balls.precision():
        try:
            points = isolation.around_roots(bounds.formula(expr, x, {}), balls.ball(lo), balls.ball(hi))
        except Unbounded:
            raise Unsolved("the points at which a formula changes sign could not all be found") from None
        return _once_each(survey.roots_among(balls.function(expr, x), points))


def _once_each(points: Iterable[arb]) -> list[Expr]:
    found = sorted(filter(arb.is_finite, points), key=arb.mid)
    return [Approximate.from_ball(b) for a, b in pairwise([None, *found]) if a is None or not a.overlaps(b)]


@dataclass(frozen=True)
class Turns:
    peaks: list[Expr]
    points: list[arb]  # between which the function only rises or only falls
    reached: arb  # a height that it is known to reach
    blind: list[tuple[arb, arb]]  # the least and greatest heights of stretches whose turns were not looked for


def turns(formula: Expr, x: Expr, lo: Expr, hi: Expr, faint: float) -> Turns:
    """The turning points of a smooth positive function, down to `faint` times its greatest height.

    Where the function cannot be bounded they are looked for by sampling, which is noted as an estimate.
    """
    if any(x in symbols_in(step) for step in parts_of_kind(formula, Ceiling)):
        raise Unsolved("the function has steps, at any of which it may be highest")
    try:
        slope = log_derivative(formula, x)
    except Unsolved:
        slope = DerivativeOf(formula, x, 1)
    with balls.precision():
        a, b = balls.ball(lo), balls.ball(hi)
        try:
            relief = isolation.around_turning_points(bounds.formula(formula, x, {}), a, b, faint)
        except Unbounded:
            with estimates.estimating():
                return _by_sampling(formula, slope, x, survey.Stretch(a.mid(), b.mid()))
        brackets = survey.brackets_among(rate := balls.function(slope, x), relief.points)
        found = [(survey.root_between(rate, u, v, fu, fv), fu > 0) for (u, fu), (v, fv) in brackets]
        points = survey.distinct([*relief.points, *(point for point, _ in found)])
        return Turns(_once_each(point for point, is_peak in found if is_peak), points, relief.reached, relief.blind)


def _by_sampling(formula: Expr, slope: Expr, x: Expr, stretch: survey.Stretch) -> Turns:
    f, fall = balls.function(formula, x), balls.function(-slope, x)
    costly = is_numerical(slope) or holds(slope, DerivativeOf)
    if survey.partly_undefined(f, stretch):
        raise Unsolved("the function could not be evaluated in the search for its peaks")
    marks = survey.Landscape(formula, x, {}).landmarks(stretch.lo, stretch.hi, {})
    grid = stretch.grid(marks, 1 if costly else 12)
    tops = survey.peaks(lambda u: f(stretch.point(u)[0]), stretch, grid)
    zeros = [survey.increasing_root(fall, stretch, top.at, top.width / 2, 40 if costly else 80) for top in tops]
    near = [stretch.point((top.at + k * top.width / 6).mid())[0] for top in tops[:60] for k in range(-18, 19)]
    if not costly:  # a shallow dip may split what looks like one peak
        zeros += survey.sign_changes(fall, stretch, near, fine=1)
    points = survey.distinct([*near, *(stretch.point(u)[0] for u in grid)])
    return Turns(_once_each(zeros), points, max((top.height for top in tops), default=balls.ZERO), [])


def image(quantity: Expr, x: Expr, end: Expr, inward: int, toward: int, facts: Facts) -> Expr:
    """The limit of a monotone quantity at an end of the range, where it rises (toward = 1) or falls (-1) to it."""
    at_end = value(quantity, {x: end}) if not is_infinite(end) else None
    if at_end is not None and not is_undefined(at_end):
        return simplify(at_end, facts)
    point = next(facts.points(symbols_in(quantity) - {x}))
    order = survey.order_at(value(quantity, point), x, value(end, point), inward)
    if order is None:
        raise Unsolved("the range of the quantity could not be found")
    if growth := survey.trend(order):
        return toward * INFINITY if growth > 0 else ZERO
    with balls.precision(600):
        far = balls.arb(2) ** 250
        limit = balls.as_rational(
            balls.function(quantity, x, {s: balls.ball(v) for s, v in point.items()})(
                -inward * far if is_infinite(end) else balls.ball(end) + inward / far
            )
        )
    if point or abs(limit.limit_denominator(10**6) - limit) > 1e-40:
        raise Unsolved("the range of the quantity could not be found")
    return limit.limit_denominator(10**6)


def vanishes_toward(formula: Expr, x: Expr, end: Expr) -> bool:
    """Whether bounds show that a function in numbers tends to 0 toward an infinite end."""
    with balls.precision(), suppress(Unbounded, NoBound):
        far = Cell(balls.ZERO, 1 if end is INFINITY else -1, arb(2) ** 64, arb.pos_inf())
        found, one = far.expansion(bounds.formula(formula, x, {}))
        return bool((one * found.plain()).order < (0, 0))
    return False
