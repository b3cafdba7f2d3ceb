"""A plot as sampled points: the one description that LaTeX, HTML and matplotlib all draw."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

from flint import arb
from sympy import Expr

from symbayes.document.frame import Point, Ticks, as_float, framed_range, height_function, ticks, windows_of
from symbayes.document.pens import Pen, pen_for
from symbayes.errors import OutOfTime, Unsolved
from symbayes.expressions.binders import IntegralOf
from symbayes.expressions.core import ZERO, Label, is_infinite, parts_of_kind
from symbayes.limits import time_limit
from symbayes.numeric import balls, survey
from symbayes.steps import Curve, Plot

SAMPLES, _COSTLY_SAMPLES, _BARS, _LABELS = 72, 30, 45, 12
_HEADROOM = 1.08
_SECONDS = 20


@dataclass(frozen=True)
class Compared(Curve):
    """One of several curves of equal standing, whose role is its own legend."""

    pen: Pen | None = None
    framed: bool = True  # whether all of its mass must be in view


@dataclass(frozen=True)
class Annotated(Plot):
    sets: Mapping[str, tuple[tuple[Expr, Expr], ...]] = field(default_factory=dict)  # intervals to shade, by legend
    quantity: str = ""  # what the heights are, if neither a density nor a probability
    axis: Expr | None = None  # what x stands for, if it is a formula's symbol
    labels: tuple[Expr, ...] = ()  # words for the values 0, 1, ..., such as an event's
    steady: bool = False  # whether to keep to the whole of a finite range, so that the axis stays still under a slider


@dataclass(frozen=True)
class Series:
    role: str  # a key in the catalogue of prose, such as "prior"; or the words of its legend
    kind: str  # "line" or "bars"
    points: tuple[Point, ...]
    scaled: bool  # whether its height is arbitrary
    pen: Pen


@dataclass(frozen=True)
class Figure:
    x: Expr
    quantity: str  # a key in the catalogue of prose, such as "density"
    lo: float
    hi: float
    top: float
    series: tuple[Series, ...]
    marks: dict[str, Point] = field(default_factory=dict)  # the top of a stroke that rises from the axis
    labels: tuple[Expr, ...] = ()  # where the values are words, they stand at 0, 1, 2, ...
    shades: dict[str, tuple[Point, ...]] = field(default_factory=dict)  # the outline of each credible set
    pens: Mapping[str, Pen] = field(default_factory=dict)  # for marks and shades that are not to have the usual ones
    own_ticks: tuple[Ticks, Ticks] | None = None  # where the height is a second variable, and not a density

    @property
    def x_ticks(self) -> Ticks:
        if self.own_ticks:
            return self.own_ticks[0]
        if self.labels:
            return [(k, str(label)) for k, label in enumerate(self.labels)]
        places = [x for x, _ in self.series[-1].points]
        return ticks(self.lo, self.hi, 5, self.quantity == "probability" and all(x == int(x) for x in places))

    @property
    def y_ticks(self) -> Ticks:
        return self.own_ticks[1] if self.own_ticks else ticks(0, self.top, 4)

    def share(self, point: Point) -> Point:
        return self.shares([point], 1)[0]

    def shares(self, points: Iterable[Point], whole: float) -> list[Point]:
        """The points as shares of the width and the height. Far above the frame is as good as just above it."""
        lo, width, top = self.lo, self.hi - self.lo, self.top
        return [(whole * ((x - lo) / width), whole * (y / top if y < 3 * top else 3)) for x, y in points]

    def drawn(self, series: Series) -> tuple[Point, ...]:
        """Where its points go. Bars at one value stand side by side, so that none hides another."""
        if series.kind != "bars":
            return series.points
        bars = [each for each in self.series if each.kind == "bars"]
        places = sorted({x for each in bars for x, _ in each.points})
        gap = min((b - a for a, b in pairwise(places)), default=math.inf)
        step = min(0.7 * gap / len(bars), (self.hi - self.lo) / 50)
        shift = step * (bars.index(series) - (len(bars) - 1) / 2)
        return tuple((min(max(x + shift, self.lo), self.hi), y) for x, y in series.points)

    def pen(self, role: str) -> Pen:
        """For a mark or a shade. The first shade is in the colour of the curve above it."""
        if role in self.pens:
            return self.pens[role]
        position = [*self.shades, *self.marks].index(role)
        return self.series[-1].pen if role in self.shades and not position else pen_for(role, position)


@dataclass(frozen=True)
class Drawn(Plot):
    """A figure that has been sampled already, in the place of a plot."""

    figure: Figure | None = None

    @classmethod
    def of(cls, figure: Figure) -> Drawn:
        return cls(figure.x, (), figure=figure)


def figure_of(plot: Plot, samples: int = SAMPLES) -> Figure | None:
    """None where the curves cannot be evaluated, or fit no window that floats can describe."""
    if isinstance(plot, Drawn):
        return plot.figure
    try:
        with balls.precision(), time_limit(_SECONDS):
            figure = _of_table(plot) if is_table(plot.curves[-1]) else _of_formulas(plot, samples)
            figure = figure and _annotated(figure, plot)
    except (Unsolved, OutOfTime):
        return None
    drawable = figure and 1e-300 < figure.top < 1e300 and 1e-13 * abs(figure.hi) < figure.hi - figure.lo < 1e300
    return figure if drawable else None


def is_table(curve: Curve) -> bool:
    return curve.formula is ZERO and bool(curve.masses)


def _series(curve: Curve, position: int, kind: str, points: tuple[Point, ...]) -> Series:
    pen = curve.pen if isinstance(curve, Compared) and curve.pen else pen_for(curve.role, position)
    return Series(curve.role, kind, points, not curve.normalised, pen)


def _annotated(figure: Figure, plot: Plot) -> Figure:
    """The figure with its estimates marked and its credible sets shaded."""

    def place(at: Expr) -> float:
        return as_float(at) if not figure.labels else figure.labels.index(at) if at in figure.labels else math.nan

    main, marks = figure.series[-1], {}
    for role, at in plot.marks.items():
        under = next((each for each in figure.series if role == "MLE" and each.role == "likelihood"), main)
        if figure.lo <= (x := place(at)) <= figure.hi:
            marks[role] = (x, min(max(_height_at(under.points, x), figure.top / 12), figure.top))
    if not isinstance(plot, Annotated):
        return replace(figure, marks=marks)
    shades = {
        legend: tuple(point for lo, hi in intervals for point in _outline(figure, place(lo), place(hi)))
        for legend, intervals in plot.sets.items()
    }
    named = replace(figure, x=plot.x if plot.axis is None else plot.axis, labels=plot.labels or figure.labels)
    return replace(named, marks=marks, shades=shades, quantity=plot.quantity or figure.quantity)


def _outline(figure: Figure, lo: float, hi: float) -> list[Point]:
    """The area under the last series from lo to hi; for bars, a box around each."""
    main = figure.series[-1]
    if main.kind == "bars":
        half = min((b[0] - a[0] for a, b in pairwise(main.points)), default=1) / 2
        inside = [(x, y) for x, y in main.points if lo <= x <= hi]
        return [each for x, y in inside for each in ((x - half, 0), (x - half, y), (x + half, y), (x + half, 0))]
    lo, hi = max(lo, figure.lo), min(hi, figure.hi)
    ends = [(x, _height_at(main.points, x)) for x in (lo, hi)]
    return [(lo, 0), ends[0], *[point for point in main.points if lo < point[0] < hi], ends[1], (hi, 0)] * (lo < hi)


def _height_at(points: tuple[Point, ...], x: float) -> float:
    for (x0, y0), (x1, y1) in pairwise(points):
        if x0 <= x <= x1 > x0:
            return y0 + (y1 - y0) * (x - x0) / (x1 - x0)
    return 0.0


def _of_table(plot: Plot) -> Figure:
    values = list(dict.fromkeys(v for curve in reversed(plot.curves) for v in curve.masses))
    labelled = any(isinstance(v, Label) for v in values)
    values = values if labelled else sorted(values, key=as_float)
    columns = [_masses(curve, values) for curve in plot.curves]
    framed = [column for curve, column in zip(plot.curves, columns, strict=True) if _is_framed(curve, plot)]
    rows = _rows_in_view([max(heights) for heights in zip(*framed, strict=True)], labelled)
    places = [float(k) if labelled else as_float(values[row]) for k, row in enumerate(rows)]
    kind = "bars" if len(rows) <= _BARS else "line"
    series = [
        _series(curve, k, kind, tuple(zip(places, [column[row] for row in rows], strict=True)))
        for k, (curve, column) in enumerate(zip(plot.curves, columns, strict=True))
    ]
    pad = (places[-1] - places[0]) / (2 * len(rows) - 2) if rows[1:] else max(1, abs(places[0]) / 10)
    top = _HEADROOM * max(y for each in series for _, y in each.points)
    labels = tuple(values[row] for row in rows) if labelled else ()
    return Figure(plot.x, "probability", places[0] - pad, places[-1] + pad, top, tuple(series), labels=labels)


def _masses(curve: Curve, values: list[Expr]) -> list[float]:
    """Weights with no scale of their own are made to add up to 1."""
    weights = [balls.ball(curve.masses.get(v, ZERO)).mid() for v in values]
    total = balls.ONE if curve.normalised else sum(filter(arb.is_finite, weights), balls.ZERO)
    return [float((weight / total).mid()) if (weight / total).is_finite() else 0.0 for weight in weights]


def _rows_in_view(heights: list[float], labelled: bool) -> list[int]:
    """Of many labels, the most probable; of many numbers, those around the mass."""
    rows = list(range(len(heights)))
    if labelled:
        return sorted(sorted(rows, key=lambda row: -heights[row])[:_LABELS])
    if len(rows) <= _BARS:
        return rows
    faint = max(heights) / 250
    heavy = [row for row in rows if heights[row] > faint]
    margin = (heavy[-1] - heavy[0]) // 2 + 3
    rows = rows[max(0, heavy[0] - margin) : heavy[-1] + margin]
    return rows[:: 1 + len(rows) // 150]


def _is_framed(curve: Curve, plot: Plot) -> bool:
    return curve is plot.curves[-1] or (isinstance(curve, Compared) and curve.framed)


def _is_costly(curve: Curve, x: Expr) -> bool:
    return any(x in integral.free_symbols for integral in parts_of_kind(curve.formula, IntegralOf))


def _of_formulas(plot: Plot, samples: int) -> Figure | None:
    x, main = plot.x, plot.curves[-1]
    framed = [curve for curve in plot.curves if _is_framed(curve, plot)]
    if not (windows := [window for curve in framed for window in windows_of(curve, x)]):
        return None
    others = [curve for curve in plot.curves if not _is_framed(curve, plot) and not _is_costly(curve, x)]
    lo, hi = framed_range(plot, framed, windows, others, isinstance(plot, Annotated) and plot.steady)
    if not 0 < hi - lo < math.inf:
        return None
    bars = main.span.integer and hi - lo <= _BARS
    count = _COSTLY_SAMPLES if any(_is_costly(curve, x) for curve in framed) else samples
    places = _places(plot, lo, hi, windows, count)
    if main.span.integer:
        wholes = range(math.ceil(lo), math.floor(hi) + 1) if bars else sorted(set(map(math.floor, places)))
        places = [float(k) for k in wholes if k <= max(as_float(curve.span.hi) for curve in plot.curves)]
    heights = [[f(arb(t)) for t in places] for f in (height_function(curve, x) for curve in plot.curves)]
    peak = max(
        peak_of([float(y.mid()) for y in ys if y.is_finite()], bars or _is_bounded(curve, x, hi - lo))
        for curve, ys in zip(plot.curves, heights, strict=True)
        if _is_framed(curve, plot)
    )
    series = []
    for k, (curve, ys) in enumerate(zip(plot.curves, heights, strict=True)):
        scale = balls.ONE if curve.normalised else _scale(ys, heights[-1], peak, curve.role)
        points = tuple((t, float(y.mid())) for t, raw in zip(places, ys, strict=True) if (y := raw * scale).is_finite())
        series.append(_series(curve, k, "bars" if bars else "line", points))
    top = min(max(peak, *[peak_of([y for _, y in each.points], bars) for each in series]), 1.6 * peak)
    stems = _point_masses(plot, series, lo, hi)
    top = max([top, *[y for each in stems for _, y in each.points]])
    lo, hi = (places[0] - 0.5, places[-1] + 0.5) if bars else (lo, hi)
    return Figure(x, "probability" if main.span.integer else "density", lo, hi, _HEADROOM * top, (*stems, *series))


def _point_masses(plot: Plot, series: list[Series], lo: float, hi: float) -> list[Series]:
    """A stem as high as its probability, in the pen of the curve that it belongs to."""
    stems = []
    for curve, line in zip(plot.curves, series, strict=True):
        points = [(as_float(at), as_float(mass)) for at, mass in curve.masses.items()]
        if curve.normalised and (in_view := tuple(point for point in points if lo <= point[0] <= hi)):
            role = "point-mass" if curve is plot.curves[-1] else f"point mass ({curve.role})"
            stems.append(Series(role, "bars", in_view, False, line.pen))
    return stems


def _places(plot: Plot, lo: float, hi: float, windows: list[Point], count: int) -> list[float]:
    """Evenly spaced, with more inside a narrow peak and on each side of a jump."""
    places = {lo + (hi - lo) * k / count for k in range(count + 1)}
    closer = max(24, count // 2)
    for a, b in windows:
        places |= {a + (b - a) * k / closer for k in range(closer + 1)} if b - a < (hi - lo) / 3 else set()
    for curve in plot.curves:
        kinks = survey.Landscape(curve.formula, plot.x, {}).kinks(arb(lo), arb(hi), {})[:20]
        edges = [*map(float, kinks), as_float(curve.span.lo), as_float(curve.span.hi)]
        places |= {edge + side * (hi - lo) / 2000 for edge in edges for side in (-1, 1)}
    return sorted(t for t in places if lo <= t <= hi)


def _is_bounded(curve: Curve, x: Expr, width: float) -> bool:
    """Whether the curve levels off toward each finite end of its range."""
    if _is_costly(curve, x):
        return False
    f, ends = height_function(curve, x), ((curve.span.lo, width), (curve.span.hi, -width))
    near = [
        [f(balls.ball(end) + inward * share) for share in (1e-4, 1e-10)] for end, inward in ends if not is_infinite(end)
    ]
    return all(nearer <= 1.5 * further for further, nearer in near)


def peak_of(heights: list[float], bounded: bool) -> float:
    """The greatest height, unless a curve shoots up at an end."""
    ranked = sorted(heights, reverse=True) or [0.0]
    return ranked[0] if bounded else min(ranked[0], 2.5 * ranked[min(5, len(ranked) - 1)] or ranked[0])


def _scale(ys: list[arb], main: list[arb], peak: float, role: str) -> arb:
    """A likelihood gets the posterior's area, as far as the frame allows; an improper prior stays low."""
    finite = [y.mid() for y in ys if y.is_finite()]
    area = sum(finite, balls.ZERO)
    if not area > 0:
        return balls.ZERO
    equal_area = (sum((y.mid() for y in main if y.is_finite()), balls.ZERO) / area).mid()
    return min(equal_area, (1.3 * peak / max(finite)).mid()) if role == "likelihood" else equal_area / 2
