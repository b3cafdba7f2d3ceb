"""The points at which two formulas are compared: values for the symbols, and places along a density's support."""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import islice, pairwise

from flint import arb
from sympy import Add, Expr, Integer, Rational

from symbayes.algebra.facts import Facts, Range
from symbayes.expressions.binders import SampleSum
from symbayes.expressions.conditions import Cases
from symbayes.expressions.core import ZERO, by_name, holds, symbols_in
from symbayes.expressions.functions import Ceiling
from symbayes.marking.errors import Unreadable
from symbayes.marking.forms import Density
from symbayes.marking.points import NOWHERE, Point, ball_of, balls_at
from symbayes.marking.vocabulary import Vocabulary, stand_in
from symbayes.numeric import balls, quadrature
from symbayes.numeric.survey import Landscape, Stretch, distinct

# Two smooth formulas that agree to dozens of digits at a few arbitrary points are the same. Those with kinks need more.
_POINTS, _POINTS_IF_KINKED = 5, 30
_REMEMBERED = 2000
_PLACES = (0.3719, -1.3107, 1.9283)


@lru_cache(maxsize=1024)
def is_kinked(expr: Expr) -> bool:
    return bool(symbols_in(expr)) and (hasattr(expr, "switches") or any(map(is_kinked, expr.args)))


class Trials:
    def __init__(self, vocabulary: Vocabulary, facts: Facts) -> None:
        self.vocabulary, self.model, self.facts = vocabulary, vocabulary.model, facts
        self._inside: dict[object, list[Point]] = {}
        self._edges: tuple[object, tuple[list[Point], list[Point]]] = None, ([], [])

    @cached_property
    def symbols(self) -> frozenset[Expr]:
        """Those that an answer may hold."""
        return self.vocabulary.given

    @cached_property
    def _points(self) -> list[Point]:
        return self._first(_POINTS)

    @cached_property
    def _more_points(self) -> list[Point]:
        return self._first(_POINTS_IF_KINKED)

    def _first(self, count: int) -> list[Point]:
        found = list(islice(self._drawn(), count)) if self.facts.given else [NOWHERE]
        if not found:
            raise Unreadable("No values of the symbols were found at which to compare this with the answer.", "no key")
        return found

    def _drawn(self) -> Iterator[Point]:
        """A condition on a statistic, such as Σxᵢ < n, can only be tried once the sample has been drawn."""
        general = [each.variable for each in self.vocabulary.samples.values() if each.general]
        on_samples = [fact for fact in self.facts.known if holds(fact, SampleSum)]
        facts = replace(self.facts, known=tuple(fact for fact in self.facts.known if fact not in on_samples))
        draws = random.Random(0)
        for values in facts.points(facts.given | {stand_in(variable.symbol) for variable in general}):
            point = Point(values)
            point = Point(
                values, {v.symbol: tuple(_drawn_from(v.span, point, draws) for _ in range(4)) for v in general}
            )
            if not any(ball_of(fact, point).is_zero() for fact in on_samples if symbols_in(fact) <= values.keys()):
                yield point

    def points(self, *formulas: Expr) -> list[Point]:
        """Values for the problem's symbols."""
        if not (self.facts.given and any(map(symbols_in, formulas))):
            return self._points[:1]
        return self._more_points if any(map(is_kinked, formulas)) else self._points

    def points_with_variables(self, *formulas: Expr) -> list[Point]:
        """Values for any random variables too, as in the parameters of a conditional distribution."""
        xs = tuple(by_name(frozenset().union(*map(symbols_in, formulas)) - self.symbols))
        if not xs:
            return self.points(*formulas)
        return [place for point in self._points[:2] for place in self.inside(Density(xs, formulas[0]), point)[:4]]

    def inside(self, key: Density, point: Point) -> list[Point]:
        """A few places in the support."""
        if (found := self._inside.get((key, point, "inside"))) is None:
            if len(self._inside) > _REMEMBERED:
                self._inside.clear()
            found = self._inside[key, point, "inside"] = self._in_the_support(key, point)
        return found

    def _in_the_support(self, key: Density, point: Point) -> list[Point]:
        remembered = (key.xs, key.span, point)  # the same places for each key, so that a formula is evaluated once
        if remembered not in self._inside:
            if key.span is None:
                draws = random.Random(0)
                self._inside[remembered] = [self._jointly(key.xs, point, draws) for _ in range(12)]
            else:
                self._inside[remembered] = [point.with_values({key.xs[0]: v}) for v in _places(key.span, point)]
        return self._inside[remembered]

    def _jointly(self, xs: tuple[Expr, ...], point: Point, draws: random.Random) -> Point:
        for x in [x for x in self.facts.ranges if x in xs] + by_name(set(xs) - self.facts.ranges.keys()):
            point = point.with_values({x: _drawn_from(self.facts.range_of(x), point, draws)})
        values = dict(point.values)
        for variable in self.model.variables_of(xs):
            if not set(variable.symbols) <= set(xs):
                continue
            if variable.shape == "simplex":
                total = Add(*[point.values[x] for x in variable.symbols])
                values |= {x: point.values[x] / total for x in variable.symbols}
            elif variable.shape == "matrix":  # a dominant diagonal makes it positive definite
                for k, row in enumerate(variable.value.rows()):
                    values[row[k]] = Add(*[abs(point.values[x]) for x in row])
        return Point(values, point.samples)

    def around_edges(self, typed: Expr, key: Density, point: Point) -> tuple[list[Point], list[Point]]:
        """Places beside every end and every kink, and between them: those in the support, and those outside."""
        asked, (last, places) = (typed, key, point), self._edges
        if asked != last:  # the diagnosis asks again under each looser standard
            self._edges = asked, (places := self._around_edges(*asked))
        return places

    def _around_edges(self, typed: Expr, key: Density, point: Point) -> tuple[list[Point], list[Point]]:
        assert key.span is not None
        x, lo, hi = key.xs[0], ball_of(key.span.lo, point), ball_of(key.span.hi, point)
        with balls.precision():
            line, kinks = (arb.neg_inf(), arb.pos_inf()), [*_kinks(typed, x, point), *_kinks(key.formula, x, point)]
            ends = [end for end in (lo, hi) if end.is_finite()]
            edges = distinct([*ends, *[kink for kink in kinks if not any(abs(kink - e) < _hair(e) for e in ends)]])[:40]
            places = [Stretch(a, b).point(arb(u))[0] for a, b in pairwise([line[0], *edges, line[1]]) for u in _PLACES]
            if key.span.integer:
                places = [(place + step).mid().floor() for place in places + edges for step in (-0.5, 0.5, 1.5)]
            else:
                places += [(edge + side * _hair(edge)).mid() for edge in edges for side in (-1, 1)]
            found = [(lo <= v <= hi, point.with_values({x: balls.as_rational(v)})) for v in distinct(places)]
        return [place for is_inside, place in found if is_inside], [
            place for is_inside, place in found if not is_inside
        ]

    def in_the_bulk(self, key: Density, point: Point) -> list[Point]:
        """Places where the probability is. Only there do rounded coefficients give nearly the right density."""
        if key.span is None or key.span.discrete:
            return self.inside(key, point)
        remembered, x = (key, point), key.xs[0]
        if remembered not in self._inside:
            with balls.precision():
                at, stretch = balls_at(point), Stretch(ball_of(key.span.lo, point), ball_of(key.span.hi, point))
                landmarks = Landscape(key.formula, x, at).landmarks(stretch.lo, stretch.hi, at)
                peaks = quadrature.bulk(balls.function(key.formula, x, at), stretch, landmarks)
                places = [stretch.point(peak.at + step * peak.width)[0] for peak in peaks for step in (0.1, -0.9, 1.3)]
            self._inside[remembered] = [point.with_values({x: balls.as_rational(place)}) for place in places]
        return self._inside[remembered]


@lru_cache(maxsize=64)
def _kinks(formula: Expr, x: Expr, point: Point) -> list[arb]:
    if isinstance(formula, Cases) and formula.args[2] is ZERO:  # a formula and its range, each of which recurs
        return [kink for part in formula.args[:2] for kink in _kinks(part, x, point)]
    if not (is_kinked(formula) or holds(formula, Ceiling)):
        return []
    at = balls_at(point)
    return Landscape(formula, x, at).kinks(arb.neg_inf(), arb.pos_inf(), at)


def _hair(edge: arb) -> arb:
    """A step that is too small to pass another edge, and too large to be lost in the error of finding this one."""
    return abs(edge).max(arb(2) ** -40) * 2.0**-60


def _places(span: Range, point: Point) -> list[Expr]:
    if span.values:
        return list(span.values)
    with balls.precision(64):
        lo, hi = ball_of(span.lo, point).mid(), ball_of(span.hi, point).mid()
        if not span.integer:
            return [balls.as_rational(Stretch(lo, hi).point(arb(u))[0]) for u in _PLACES]
        start, step = (lo, 1) if lo.is_finite() else (hi if hi.is_finite() else arb(5), -1)
        places = [start + step * k for k in (1, 0, 2, 3, 7, 12, 31)] + [hi] * hi.is_finite()
        return [balls.as_rational((place + 0.5).floor()) for place in places if not (place < lo or place > hi)]


def _drawn_from(span: Range, point: Point, draws: random.Random) -> Expr:
    if span.values:
        return draws.choice(span.values)
    with balls.precision(64):
        lo, hi = ball_of(span.lo, point).mid(), ball_of(span.hi, point).mid()
        place = Stretch(lo, hi + span.integer).point(
            arb(draws.uniform(-1.5, 1.5) + span.integer * (not hi.is_finite()))
        )[0]
        number: Rational = balls.as_rational(place)
    return Integer(number.p // number.q) if span.integer else number
