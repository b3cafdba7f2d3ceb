"""Claims about the whole shape of a function: where it is greatest, that it has no greatest value, that it diverges."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from flint import arb, ctx
from sympy import Expr

from symbayes.algebra.facts import Facts
from symbayes.limits import check_time
from symbayes.numeric import balls
from symbayes.numeric.balls import Function
from symbayes.numeric.survey import Landscape, Stretch, peaks
from symbayes.verify.forms import Addition, Total, cost
from symbayes.verify.gauss import gauss
from symbayes.verify.identities import everywhere
from symbayes.verify.points import Point, in_balls
from symbayes.verify.verdicts import Inconclusive, TooRough

_NUDGES = [2.0**-k for k in (1, 3, 6, 10, 15, 20, 27, 35)]


class _Profile:
    """A function of one variable on its range, with numbers for all other symbols."""

    def __init__(self, form: Expr, x: Expr, facts: Facts, point: Point) -> None:
        self.form, self.x, span = form, x, facts.range_of(x)
        self.at = in_balls({symbol: number for symbol, number in point.items() if symbol != x})
        self.f, self.integer = balls.function(form, x, self.at), span.integer
        self.lo, self.hi = (balls.ball(end, self.at) for end in (span.lo, span.hi))

    def height(self, point: arb) -> arb:
        """At a jump or an end, the height is the greater of the limits from the two sides."""
        gap = (abs(point) + 2.0**-ctx.prec) * 2.0 ** (-0.7 * ctx.prec) + 2 * point.rad()
        sides = [] if self.integer else [t for t in (point - gap, point + gap) if self.lo < t < self.hi]
        heights = [y for t in (point, *sides) if (y := self.f(t.mid())).is_finite()]
        if not any(y > 0 for y in heights):
            raise TooRough
        return max(heights, key=arb.mid)

    def probes(self, around: Sequence[arb]) -> Iterator[tuple[arb, arb]]:
        """Points and their heights: at every scale of the range, at its kinks and peaks, and around those given."""
        stretch, landscape = Stretch(self.lo.mid(), self.hi.mid()), Landscape(self.form, self.x, self.at)
        kinks = landscape.kinks(stretch.lo, stretch.hi, self.at)
        grid = stretch.grid(landscape.landmarks(stretch.lo, stretch.hi, self.at) + kinks, 1 if cost(self.form) else 5)
        if not cost(self.form):
            tops = peaks(lambda u: self.f(self._allowed(stretch.point(u)[0])), stretch, grid)
            grid += [(top.at + top.width * k / 8).mid() for top in tops for k in range(-8, 9)]
        points = [stretch.point(u)[0] for u in grid]
        for centre in [*around, *kinks]:
            steps = [arb(1), arb(2)] if self.integer else [(abs(centre) + 2.0**-20) * nudge for nudge in _NUDGES]
            points += [centre + side * step for step in steps if step > 4 * centre.rad() for side in (-1, 1)]
        for t in map(self._allowed, points):
            check_time()
            if (self.lo <= t <= self.hi) if self.integer else (self.lo < t < self.hi):
                yield t, self.f(t)

    def _allowed(self, t: arb) -> arb:
        return (t + 0.5).mid().floor() if self.integer else t.mid()


def maximises(form: Expr, x: Expr, points: Sequence[Expr], facts: Facts) -> bool:
    """The points are in the range and equally high, and nowhere is higher. Among integers, nowhere else is as high."""

    def test(point: Point) -> bool:
        profile = _Profile(form, x, facts, point)
        tops = [balls.ball(each, profile.at) for each in points]
        if any(top < profile.lo or top > profile.hi for top in tops):
            return False
        heights = [profile.height(top) for top in tops]
        if not all(balls.certain_digits(height) >= 5 for height in heights):
            raise TooRough
        best = heights[0] * arb(1, 1e-22 if all(top.rad() < 1e-30 for top in tops) else 1e-12)
        if not all(height.overlaps(best) for height in heights):
            return False
        for t, y in profile.probes(tops):
            tied = profile.integer and abs(y - heights[0]) < abs(best) * 1e-30 and not any(map(t.overlaps, tops))
            if y > best or tied:
                return False
        return True

    span = facts.range_of(x)
    return everywhere(test, facts, [form, span.lo, span.hi, *points], ())


def maximises_jointly(form: Expr, xs: Sequence[Expr], top: Sequence[Expr], simplex: bool, facts: Facts) -> bool:
    """No small move from the point gains height. On a simplex a move takes from one share and gives to another."""
    moves = [{i: 1, j: -1} for i, j in combinations(range(len(xs)), 2)][:60]
    moves += [] if simplex else [{i: 1} for i in range(len(xs))]

    def test(point: Point) -> bool:
        at = in_balls(point)
        centre = [balls.ball(coordinate, at) for coordinate in top]
        if simplex and (not balls.add(*centre).overlaps(balls.ONE) or any(share < 0 for share in centre)):
            return False
        # A step must clear the doubt about a point that was found numerically.
        sizes = [1e-2, max(1e-9, 100 * max(float(t.rad()) for t in centre))]
        centre = [t.mid() for t in centre]
        best = balls.ball(form, {**at, **dict(zip(xs, centre, strict=True))})
        if not best > 0:
            raise TooRough
        for move in moves:
            for step in (side * size for size in sizes for side in (-1, 1)):
                moved = [t + step * move.get(k, 0) for k, t in enumerate(centre)]
                inside = not simplex or not any(share < 0 for share in moved)
                if inside and balls.ball(form, {**at, **dict(zip(xs, moved, strict=True))}) > best:
                    return False
        return True

    return everywhere(test, facts, [form, *top], ())


def unbounded(form: Expr, x: Expr, end: Expr, facts: Facts) -> bool:
    """Toward a finite point the function grows without limit. Toward infinity it passes every height on the way."""

    def test(point: Point) -> bool:
        with balls.precision(128 if cost(form) else 1200):
            profile, far = _Profile(form, x, facts, point), arb(2) ** (30 if cost(form) else 250)
            edge = balls.ball(end, profile.at)
            if edge.is_finite():
                paths = [[edge + side / far, edge + side / far**2] for side in (-1, 1)]
                pairs = [[profile.f(t.mid()) for t in path] for path in paths if profile.lo < path[0] < profile.hi]
                if not all(y.is_finite() for pair in pairs for y in pair):
                    raise TooRough
                return any(nearer > near * 1.01 > 0 for near, nearer in pairs)
            if edge not in (profile.lo, profile.hi):
                return False
            limit = profile.f(far if edge > 0 else -far)
            heights = [y for t, y in profile.probes([]) if abs(t) < far]
            if limit.is_nan():
                raise TooRough
            return any(y < limit for y in heights) and not any(y > limit for y in heights)

    span = facts.range_of(x)
    return everywhere(test, facts, [form, end, span.lo, span.hi], ())


def diverges(form: Expr, poles: Sequence[Expr], facts: Facts) -> bool:
    """Toward an end or a pole the partial integrals keep growing: each deeper shell adds as much as the last."""
    if not isinstance(form, Total) or form.depth > 1:
        raise Inconclusive

    def test(point: Point) -> bool:
        with balls.precision(2000):
            at = in_balls(point)
            f, (lo, hi) = balls.function(form.body, form.bound, at), (balls.ball(end, at) for end in form.args[2:])
            if isinstance(form, Addition):
                g = Stretch(lo.mid(), hi.mid()).mapped(lambda t: abs(f(t.floor())))
                return any(_shells_grow(g, side) for side, end in ((-1, lo), (1, hi)) if not end.is_finite())
            inside = [pole for pole in (balls.ball(each, at) for each in poles) if lo < pole < hi]
            stretches = [Stretch(a.mid(), b.mid()) for a, b in pairwise([lo, *inside, hi])]
            return any(_shells_grow(each.mapped(lambda t: abs(f(t))), side) for each in stretches for side in (-1, 1))

    return everywhere(test, facts, [form, *poles], ())


def _shells_grow(g: Function, side: int) -> bool:
    depths = [arb(side * 2**k) for k in range(1, 11)]
    shells = [shell for a, b in pairwise(depths) if (shell := abs(gauss(g, a, b, 6))).is_finite()]
    if len(shells) < 2:
        raise Inconclusive
    return bool(shells[-1].mid() > 0.98 * shells[-2].mid())
