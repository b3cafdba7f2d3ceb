"""Where a function lives: its kinks, its peaks and how it behaves at the ends.

Quadrature that does not know this misses a narrow peak far from zero, and integrates 1/t as if it were finite.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from flint import arb, ctx
from sympy import Expr

from symbayes.errors import Unsolved
from symbayes.limits import check_time
from symbayes.numeric.balls import ONE, ZERO, Function, Point, ball, function, precision

Sample = tuple[arb, arb]  # x and f(x)

_MOST_LANDMARKS = 60
_MOST_JUMPS = 150
_ROUNDS = 5  # of looking beside the peaks that the round before found
_STRIDE = 0.3  # radians, between two landmarks on a sine or a cosine
_MOST_STRIDES, _OPEN_STRIDES = 3000, 400  # in all, and toward an infinite end
_GRID = (-64, -24, -10, -5, -3, -2, -1, 0, 1, 2, 3, 5, 10, 24, 64)


@dataclass(frozen=True)
class Stretch:
    """A map from the whole line onto (lo, hi), under which a power of the distance to an end is an exponential."""

    lo: arb
    hi: arb

    def point(self, u: arb) -> tuple[arb, arb]:
        """x and dx/du."""
        if self.lo.is_finite() and self.hi.is_finite():
            ratio = (-abs(u)).exp()
            gap = (self.hi - self.lo) * ratio / (1 + ratio)
            return (self.lo + gap if u < 0 else self.hi - gap).mid(), gap / (1 + ratio)
        if self.lo.is_finite():
            return (self.lo + (gap := u.exp())).mid(), gap
        if self.hi.is_finite():
            return (self.hi - (gap := (-u).exp())).mid(), gap
        return u.sinh().mid(), u.cosh()

    def mapped(self, f: Function) -> Function:
        """f dx/du as a function of u, which is nan where rounding blurs the distance from x to an end."""
        blur = arb(2) ** (16 - ctx.prec)

        def along(u: arb) -> arb:
            x, slope = self.point(u)
            return f(x) * slope if slope > abs(x) * blur else arb.nan()

        return along

    def position(self, x: arb) -> arb:
        if not (self.lo.is_finite() or self.hi.is_finite()):
            return x.asinh().mid()
        below = (x - self.lo).log() if self.lo.is_finite() else ZERO
        return (below - ((self.hi - x).log() if self.hi.is_finite() else ZERO)).mid()

    def grid(self, landmarks: Iterable[arb], fine: int = 1) -> list[arb]:
        """Positions that cover every scale, with the landmarks and `fine` - 1 more between each two."""
        inside = [self.position(x) for x in landmarks if self.lo < x < self.hi]
        coarse = distinct([*map(arb, _GRID), *(u for u in inside if u.is_finite() and abs(u) > 1e-25)])
        return [(a + (b - a) * k / fine).mid() for a, b in pairwise(coarse) for k in range(fine)] + coarse[-1:]


@dataclass(frozen=True)
class Peak:
    """A local maximum, the scale on which the function falls off around it, and its height."""

    at: arb
    width: arb
    height: arb

    @property
    def mass(self) -> arb:
        """Roughly the area under it."""
        return (self.height * self.width).mid()


def distinct(points: Iterable[arb]) -> list[arb]:
    ordered = sorted(point.mid() for point in points)
    return ordered[:1] + [b for a, b in pairwise(ordered) if b - a > (abs(a) + abs(b)) * 1e-25]


def size(value: arb) -> arb:
    return abs(value.mid()) if value.is_finite() else ZERO


def _parts(expr: Expr) -> Iterator[Expr]:
    seen, pending = set(), [expr]
    while pending:
        if (part := pending.pop()) not in seen:
            seen.add(part)
            yield part
            pending.extend(part.args)


def is_cheap(expr: Expr) -> bool:
    """Whether it holds no integral and no sum."""
    return not any(hasattr(part, "bound") for part in _parts(expr))


def _usable(expr: Expr, x: Expr, at: Point) -> bool:
    symbols = expr.free_symbols
    return is_cheap(expr) and x in symbols and all(symbol == x or symbol in at for symbol in symbols)


class Landscape:
    """The parts of an expression that say where to look along x. Found once, then read at any values of the rest."""

    def __init__(self, expr: Expr, x: Expr, at: Point) -> None:
        self.expr, self.x = expr, x
        parts = list(_parts(expr))
        switches = (switch for part in parts if hasattr(part, "switches") for switch in part.switches())
        self.switches = [switch for switch in switches if _usable(switch, x, at)]
        rounded = [part.args[0] for part in parts if getattr(part, "ball", None) is arb.ceil]
        self.rounded = [argument for argument in rounded if _usable(argument, x, at)]
        waves = [part.args[0] for part in parts if getattr(part, "ball", None) in (arb.sin, arb.cos)]
        self.phases = [phase for phase in waves if _usable(phase, x, at)]
        sums = [part for part in parts if getattr(part, "is_sum", part.is_Add)]
        step = 1 + len(sums) // (4 * _MOST_LANDMARKS)
        self.sums = [part for part in sums[::step] if _usable(part, x, at)]
        # A mixture's component may be a spike that nothing else in the formula points to.
        terms = (term for part in self.sums[:_MOST_LANDMARKS] for term in part.args)
        self.components = [t for t in terms if sum(x in f.free_symbols for f in t.args) > 1][:_MOST_LANDMARKS]

    def kinks(self, lo: arb, hi: arb, at: Point) -> list[arb]:
        """Where an indicator, an absolute value, a minimum or a maximum switches, and where a ceiling jumps."""
        found = [x for argument in self.rounded for x in _jumps(function(argument, self.x, at), lo, hi)]
        for switch in self.switches:
            f = function(switch, self.x, at)
            roots = _polynomial_landmarks(f, vertex=False)
            found += sign_changes(f, Stretch(lo, hi), self.ripples(lo, hi, at), fine=4) if roots is None else roots
        return [x for x in distinct(found) if lo < x < hi and not (_close(x, lo) or _close(x, hi))]

    def landmarks(self, lo: arb, hi: arb, at: Point) -> list[arb]:
        """The roots and vertices of the linear and quadratic parts, and the peaks of the terms of sums."""
        found, stretch = self._of_polynomials(at), Stretch(lo, hi)
        for component in self.components:
            f = function(component, self.x, at)
            tops = peaks(lambda u, f=f: f(stretch.point(u)[0]), stretch, stretch.grid(found))  # type: ignore[misc]
            found += [stretch.point(top.at)[0] for top in tops]
        return found + self.ripples(lo, hi, at)

    def _of_polynomials(self, at: Point) -> list[arb]:
        found = [x for part in self.sums for x in _polynomial_landmarks(function(part, self.x, at), vertex=True) or ()]
        found = distinct(found)
        return found[:: 1 + len(found) // _MOST_LANDMARKS]

    def ripples(self, lo: arb, hi: arb, at: Point) -> list[arb]:
        """Points so close that no wave of a sine or a cosine hides between two, as far as the function reaches."""
        if not self.phases:
            return []
        inside = [x for x in (lo, hi, *self._of_polynomials(at)) if x.is_finite() and lo <= x <= hi] or [ZERO]
        a, b = min(inside).mid(), max(inside).mid()
        phases = [function(phase, self.x, at) for phase in self.phases]
        stride = _STRIDE / _steepest(phases, a - int(not lo.is_finite()), b + int(not hi.is_finite()))
        a, b = (
            end + side * _OPEN_STRIDES * stride * int(not limit.is_finite())
            for end, side, limit in ((a, -1, lo), (b, 1, hi))
        )
        strides = (b - a) * _steepest(phases, a, b) / _STRIDE
        if strides < _MOST_STRIDES:
            count, f = int(float(strides)) + 2, function(self.expr, self.x, at)
            marks = [(a + (b - a) * k / count).mid() for k in range(1, count)]
            edges = marks[:40] * (not lo.is_finite()) + marks[-40:] * (not hi.is_finite())
            faint = max(map(size, map(f, marks))) * 1e-15 if edges else ZERO
            if all(abs(f(arb(x, (stride / 2).upper()))) < faint for x in edges):
                return marks
        raise Unsolved("a sine or a cosine goes through too many waves to follow numerically")


def _steepest(phases: list[Function], a: arb, b: arb) -> arb:
    """The greatest slope of the functions between a and b, from differences; nan where they cannot be evaluated."""
    points = [(a + (b - a) * (k + 0.01) / 32.02).mid() for k in range(33)]
    slopes = [abs(f(v) - f(u)) / (v - u) for f in phases for u, v in pairwise(points)]
    return max(*map(arb.mid, slopes), arb(1e-30)) if all(map(arb.is_finite, slopes)) else arb.nan()


def _jumps(f: Function, lo: arb, hi: arb) -> list[arb]:
    """Where a linear f is whole: the places nearest the lower end, or the upper, or 0.

    Beyond them quadrature converges slowly, and its error bound says so.
    """
    start, slope = f(ZERO), f(ONE) - f(ZERO)
    if slope.contains(0) or not f(arb(-2.75)).overlaps(start - 2.75 * slope):
        return []
    middle = f(lo if lo.is_finite() else hi if hi.is_finite() else ZERO).mid().floor()
    return [(middle + k - start) / slope for k in range(-_MOST_JUMPS, _MOST_JUMPS)]


def _close(a: arb, b: arb) -> bool:
    return bool(b.is_finite() and abs(a - b) <= abs(b) * 1e-25)


def _polynomial_landmarks(f: Function, vertex: bool) -> list[arb] | None:
    """The real roots (and the vertex) of f if it is of degree 2 at most, which six values tell; otherwise None."""
    left, c, right = f(-ONE), f(ZERO), f(ONE)
    a, b = (left + right) / 2 - c, (right - left) / 2
    if not (a.is_finite() and all(f(t).overlaps((a * t + b) * t + c) for t in map(arb, (2.75, -1e9, 1e9)))):
        return None
    if a.contains(0):
        return [] if b.contains(0) else [-c / b]
    centre, spread = -b / (2 * a), b * b - 4 * a * c
    return [centre] * vertex + ([centre + k * spread.sqrt() / (2 * a) for k in (-1, 1)] if spread > 0 else [])


def partly_undefined(f: Function, stretch: Stretch) -> bool:
    """Far out, a value may be lost for want of bits. At ordinary points it means that no search of f can be trusted."""
    return any(f(stretch.point(arb(u))[0]).is_nan() for u in (-4.1, -1.3, 1.1, 4.3))


def peaks(f: Function, stretch: Stretch, grid: list[arb], twins: bool = True) -> list[Peak]:
    """The local maxima of |f| along the stretch, in order: those that the grid brackets, and any that hide beside them.

    Where a mean is not monotone in a parameter, two narrow peaks may share one cell of the grid. So each peak is
    surrounded by points at every scale, which bracket its twin however near that is.
    """
    samples, found = [(u, size(f(u))) for u in grid], list[Peak]()
    for _ in range(_ROUNDS):
        brackets = [samples[k : k + 3] for k in range(len(samples) - 2)]
        new = [
            _measured(f, (a, m, b), (fa, fm, fb))
            for (a, fa), (m, fm), (b, fb) in brackets
            if fa < fm >= fb and not any(a <= peak.at <= b for peak in found)
        ]
        found += new
        if not twins:
            break
        faint = max((peak.height for peak in found), default=ZERO) * 1e-30
        tall = [peak for peak in new if peak.height > faint][:_MOST_LANDMARKS]
        around = [u for peak in tall for u in _at_every_scale(peak, stretch)]
        if not (around := [u for u in around if grid[0] < u < grid[-1]]):
            break
        check_time()
        samples += [(peak.at, peak.height) for peak in new] + [(u, size(f(u))) for u in around]
        samples.sort(key=lambda sample: sample[0])
        samples = samples[:1] + [b for a, b in pairwise(samples) if b[0] - a[0] > (abs(a[0]) + abs(b[0])) * 1e-25]
    return sorted(found, key=lambda peak: peak.at)


def _at_every_scale(peak: Peak, stretch: Stretch) -> Iterator[arb]:
    """A twin at a distance d has a valley before 2d/3, and then two of these points lie on the rise between.

    Distance is taken along the stretch, and then in x itself, which differs near an end.
    """
    distance = 2 * peak.width
    while 0 < distance < 3:
        yield from ((peak.at - distance).mid(), (peak.at + distance).mid())
        distance *= 1.22
    centre, slope = stretch.point(peak.at)
    distance = max(slope.mid(), abs(centre).mid() * 1e-12, arb(1e-6)) * 1.5
    while distance < 4 * (abs(centre) + 1):
        yield from (stretch.position(x) for x in (centre - distance, centre + distance) if stretch.lo < x < stretch.hi)
        distance *= 1.22


def _measured(f: Function, bracket: Sequence[arb], heights: Sequence[arb]) -> Peak:
    """The bracket, narrowed or widened until f falls to about a third within it."""
    (a, m, b), (fa, fm, fb) = bracket, heights
    level = min(fa, fb) * 1.1 > fm
    for _ in range(200):
        check_time()
        steep_left, steep_right = fa * 3 < fm, fb * 3 < fm
        on_the_left = steep_left if steep_left != steep_right else m - a > b - m
        new = size(f(u := ((m + (a if on_the_left else b)) / 2).mid()))
        if not (steep_left or steep_right or new > 2 * fm):  # three like heights may still have a peak between two
            break
        level = False
        if new > fm:
            (a, fa), (b, fb) = ((a, fa), (m, fm)) if on_the_left else ((m, fm), (b, fb))
            m, fm = u, new
        elif on_the_left:
            a, fa = u, new
        else:
            b, fb = u, new
    width = max(m - a, b - m).mid()
    # Close landmarks make a bracket that says nothing of the peak's width.
    while level and width < 0.25 and all(size(f((m + side * 4 * width).mid())) * 3 > fm for side in (-1, 1)):
        width *= 4
    return Peak(m, min(width, ONE), fm)


def root_between(f: Function, a: arb, b: arb, fa: arb, fb: arb, bits: int = 80) -> arb:
    """A ball around a root of f, which has opposite signs at a < b. The Illinois method, guarded by bisection."""
    fa, fb, side = fa.mid(), fb.mid(), 0
    for turn in range(40 * bits):
        check_time()
        one_sign = a * b > 0  # then the root is not 0, and may be wanted at any scale
        tolerance = ((abs(a) + abs(b)) * 2.0**-bits + (0 if one_sign else 2.0**-400)).mid()
        if b - a <= 2 * tolerance:
            break
        if one_sign and not 1e-6 < a / b < 1e6:
            m = (a * (b / a).sqrt()).mid()
        else:
            m = (a + b) / 2 if turn % 4 == 3 else a + (b - a) * fa / (fa - fb)
            m = min(max(m.mid(), (a + tolerance).mid()), (b - tolerance).mid())
        if (fm := f(m)).contains(0):
            return _vouched(f, m, a, b, tolerance)
        if (fm > 0) == (fa > 0):
            a, fa, fb, side = m, fm.mid(), fb / 2 if side < 0 else fb, -1
        else:
            b, fb, fa, side = m, fm.mid(), fa / 2 if side > 0 else fa, 1
    return a.union(b)


def _vouched(f: Function, m: arb, a: arb, b: arb, radius: arb) -> arb:
    """f cannot be told from 0 at m: widen around m until its signs at both ends are certain."""
    while (radius := radius * (4 if radius > abs(m) * 1e-14 else 256)) < b - a:
        if f((m - radius).mid()) * f((m + radius).mid()) < 0:
            return arb(m, radius.upper())
    return a.union(b)


def sign_changes(f: Function, stretch: Stretch, landmarks: Iterable[arb], fine: int) -> list[arb]:
    """The roots at which f changes sign: between neighbours on the grid, or in a dip toward 0 between them."""
    points = [stretch.point(u)[0] for u in stretch.grid(landmarks, fine)]
    signed = _signed(f, [x for x in points if stretch.lo < x < stretch.hi])
    dips = [_through_zero(f, *signed[k : k + 3]) for k in range(len(signed) - 2)]
    return roots_among(f, sorted(x for x, _ in [*signed, *filter(None, dips)]))


def _signed(f: Function, points: Iterable[arb]) -> list[Sample]:
    return [(x, y) for x in points if (y := f(x)) > 0 or y < 0]


def brackets_among(f: Function, points: Iterable[arb]) -> list[tuple[Sample, Sample]]:
    """The neighbours between which f changes sign."""
    return [(left, right) for left, right in pairwise(_signed(f, points)) if (left[1] > 0) != (right[1] > 0)]


def roots_among(f: Function, points: Iterable[arb]) -> list[arb]:
    return [root_between(f, a, b, fa, fb) for (a, fa), (b, fb) in brackets_among(f, points)]


def _through_zero(f: Function, left: Sample, middle: Sample, right: Sample) -> Sample | None:
    """Where three values of one sign bracket a dip: a point in it at which f has the other sign, if there is one."""
    side = 1 if middle[1] > 0 else -1
    if not side * left[1] > side * middle[1] or side * right[1] < side * middle[1]:
        return None
    for _ in range(120):
        (a, fa), (m, fm), (b, fb) = left, middle, right
        rise = max((side * (fa - fm) / (m - a)).mid(), (side * (fb - fm) / (b - m)).mid()) * (b - a)
        if side * fm > 2 * rise:  # too shallow to reach 0
            return None
        new = (x := ((m + (a if m - a > b - m else b)) / 2).mid(), y := f(x))
        if not side * y > 0:
            return new if side * y < 0 else None
        if side * y < side * fm:
            left, middle, right = (left, new, middle) if x < m else (middle, new, right)
        else:
            left, right = (new, right) if x < m else (left, new)
    return None


def increasing_root(f: Function, stretch: Stretch, start: arb, step: arb, bits: int = 80) -> arb:
    """The root of an increasing f, bracketed by doubling steps from the position `start`."""

    def along(u: arb) -> arb:
        return f(stretch.point(u)[0])

    a, fa = start, along(start)
    if fa.contains(0):
        fa = along(a := (a - step).mid())
    step = step if fa < 0 else -step
    for _ in range(60):
        fb = along(b := (a + step).mid())
        if fa * fb < 0:
            (a, fa), (b, fb) = ((a, fa), (b, fb)) if a < b else ((b, fb), (a, fa))
            return root_between(f, stretch.point(a)[0], stretch.point(b)[0], fa, fb, bits)
        a, fa = (b, fb) if fa * fb > 0 else (a, fa)
        step *= 2
    return arb.nan()


def trend(order: tuple[float, float]) -> int:
    """1 if t^p (log t)^q grows without bound, -1 if it vanishes, and 0 if it tends to a constant."""
    p, q = order
    leading = p if abs(p) > 1e-4 else q if abs(q) > 0.05 else 0
    return (leading > 0) - (leading < 0)


def order_at(expr: Expr, x: Expr, end: Expr, inward: int, at: Point | None = None) -> tuple[float, float] | None:
    """(p, q) such that |expr| behaves like t^p (log t)^q as t → ∞, where t is |x| or 1/|x - end|.

    p is ±inf for growth or decay faster than any power. Three values far out fix p and q, and a fourth checks them:
    if it does not fit, the result is None. So it is if those values would take quadrature, which cannot reach so far.
    """
    if any(getattr(part, "is_long", False) and x in part.free_symbols for part in _parts(expr)):
        return None
    with precision(2400):
        f, edge = function(expr, x, at), ball(end, at)
        scales = [arb(2) ** bits for bits in (128, 256, 512, 1024)]
        values = [f((edge + inward / t if edge.is_finite() else -inward * t).mid()) for t in scales]
        if values[-1].abs_upper() < scales[-1] ** -1e13:
            return -float("inf"), 0.0
        if values[0].abs_lower() > scales[0] ** 1e13 and not values[-1].abs_upper() < values[0].abs_lower():
            return float("inf"), 0.0
        logs = [abs(value).log() for value in values]
        rises = [b - a for a, b in pairwise(logs)]  # each is p log t + q log 2, and log t doubles
        p, check = ((b - a) / t.log() for (a, b), t in zip(pairwise(rises), scales, strict=False))
        if abs(p) > 2 and abs(check) > 1.5 * abs(p) and p * check > 0:
            return float(p) * float("inf"), 0.0
        if not abs(p - check) < 1e-3:
            return None
        return float(check), float((rises[2] - check * scales[2].log()) / arb.const_log2())
