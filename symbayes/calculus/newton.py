"""The maximum of a smooth positive function of several variables, by Newton's method on its logarithm."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import islice

from flint import arb, arb_mat
from sympy import Expr

from symbayes.algebra.derivative import derivative, log_derivative
from symbayes.algebra.facts import Facts
from symbayes.algebra.product import product_of
from symbayes.algebra.rational import degree_in
from symbayes.errors import Unsolved
from symbayes.expressions import bounds
from symbayes.expressions.binders import Binder
from symbayes.expressions.conditions import Cases, Kinked, Mixture
from symbayes.expressions.core import Indicator, holds, is_infinite, symbols_in
from symbayes.expressions.held import Approximate
from symbayes.limits import check_time
from symbayes.numeric import balls, estimates
from symbayes.numeric.cells import Unbounded
from symbayes.numeric.summits import near_the_top

_STARTS, _TURNS, _MOST_VARIABLES = 8, 80, 8
Point = Mapping[Expr, arb]


def interior_maximum(objective: Expr, xs: Sequence[Expr], facts: Facts) -> dict[Expr, Expr]:
    """The peak that every one of several starts climbs to. Raises Unsolved unless they all agree.

    In a plane the starts surround all that bounds cannot show to be lower. Otherwise they are scattered.
    """
    failure = Unsolved("the equations for the joint maximum have no closed solution, and numerical ones did not agree")
    if (
        symbols_in(objective) != set(xs)
        or len(xs) > _MOST_VARIABLES
        or holds(objective, Indicator, Cases, Kinked, Binder)
    ):
        raise Unsolved("the equations for the joint maximum have no closed solution")
    if any(facts.range_of(x).discrete for x in xs):
        raise failure
    estimates.note()
    with balls.precision(192):
        starts = _around_the_top(objective, xs, facts)
        if not starts and _is_a_mixture(objective, xs, facts):
            raise Unsolved(
                "a mixture may have narrow peaks of any height, so a numerical maximum may be only a local one"
            )
        scattered = ({x: balls.ball(start[x]).mid() for x in xs} for start in islice(facts.points(xs), _STARTS))
        climb = _Climb(objective, xs, facts)
        peaks = [climb.run(start) for start in starts or scattered]
        found = [peak for peak in peaks if peak]
        if len(found) < max(len(peaks), 1) or not all(peak[x].overlaps(found[0][x]) for peak in found for x in xs):
            raise failure
        return {x: Approximate.from_ball(found[0][x]) for x in xs}


def _around_the_top(objective: Expr, xs: Sequence[Expr], facts: Facts) -> list[Point]:
    """The outermost, in eight directions, of the points where a function of two variables is nearly at its highest."""
    ends = {x: [facts.range_of(x).lo, facts.range_of(x).hi] for x in xs}
    tied = any(symbols_in(fact) >= set(xs) for fact in facts.known)
    if len(xs) != 2 or tied or any(symbols_in(end) for pair in ends.values() for end in pair):
        return []
    x, y = xs
    try:
        formula = bounds.on_a_box(objective, (x, y), {})
        points = near_the_top(formula, bounds.axes(objective, {z: list(map(balls.ball, ends[z])) for z in xs}, {}))
    except Unbounded:
        return []
    directions = [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b]
    outermost = dict.fromkeys(max(points, key=lambda p: (a * p[0] + b * p[1]).mid()) for a, b in directions)
    return [dict(zip(xs, point, strict=True)) for point in outermost]


def _is_a_mixture(objective: Expr, xs: Sequence[Expr], facts: Facts) -> bool:
    """Whether a factor is a sum of positive terms, other than a polynomial."""
    return any(
        (base.is_Add or isinstance(base, Mixture))
        and facts.sign(exponent) != -1
        and all(facts.sign(term) == 1 for term in base.args)
        and any(degree_in(base, x) is None for x in xs)
        for base, exponent in product_of(objective, facts).powers.items()
    )


class _Climb:
    def __init__(self, objective: Expr, xs: Sequence[Expr], facts: Facts) -> None:
        self.objective, self.xs = objective, xs
        self.gradient = [log_derivative(objective, x) for x in xs]
        self.hessian = [[derivative(slope, x) for x in xs] for slope in self.gradient]
        spans = [(x, facts.range_of(x)) for x in xs]
        self.gaps = [x - span.lo for x, span in spans if not is_infinite(span.lo)]
        self.gaps += [span.hi - x for x, span in spans if not is_infinite(span.hi)]
        self.gaps += [fact.args[1] - fact.args[0] for fact in facts.known if symbols_in(fact) <= set(xs)]

    def height(self, at: Point) -> arb:
        inside = all(balls.ball(gap, at) > 0 for gap in self.gaps)
        return balls.ball(self.objective, at) if inside else balls.ZERO

    def direction(self, at: Point) -> tuple[list[arb], bool]:
        """Newton's step and True where the logarithm is concave; elsewhere a step damped toward the gradient."""
        slopes = arb_mat([[balls.ball(slope, at).mid()] for slope in self.gradient])
        bend = [[-balls.ball(entry, at).mid() for entry in row] for row in self.hessian]
        damping, size = balls.ZERO, len(bend)
        for _ in range(60):
            damped = [[entry + damping * int(i == j) for j, entry in enumerate(row)] for i, row in enumerate(bend)]
            if all(arb_mat([row[:k] for row in damped[:k]]).det() > 0 for k in range(1, size + 1)):
                return [
                    entry.mid() for entry in arb_mat(damped).solve(slopes, nonstop=True).entries()
                ], damping.is_zero()
            damping = 4 * damping + 0.01
        return [arb.nan()] * size, False

    def run(self, at: Point) -> Point | None:
        for _ in range(_TURNS):
            step, concave = self.direction(at)
            moves = dict(zip(self.xs, step, strict=True))
            if concave and all(abs(moves[x]) < 1e-22 * (abs(at[x]) + 1e-10) for x in self.xs):
                return {x: arb(at[x], (1e-20 * (abs(at[x]) + 1e-10)).upper()) for x in self.xs}
            here = self.height(at)
            for halvings in range(60):
                check_time()
                if self.height(there := {x: (at[x] + moves[x] / 2**halvings).mid() for x in self.xs}) > here:
                    break
            else:
                return None
            at = there
        return None
