"""A formula's value at a point, as a ball. The value of each part is kept, since answers and slips share many."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from flint import arb, ctx
from sympy import Expr, Rational

from symbayes.expressions.binders import Sample, SampleMin, SampleSum
from symbayes.expressions.conditions import Cases, Compound
from symbayes.expressions.core import Leaf, holds, parts, symbols_in
from symbayes.limits import check_time
from symbayes.numeric import balls

FIRST_BITS = 128
_EXACT_ENOUGH = (balls.add, balls.multiply)  # which more bits would not help
_MOST_KEPT = 4096  # values at one point


@dataclass(frozen=True, eq=False)
class Point:
    """A value for each symbol, and a few for the members of each general sample."""

    values: Mapping[Expr, Expr] = field(default_factory=dict)
    samples: Mapping[Expr, tuple[Rational, ...]] = field(default_factory=dict)

    def with_values(self, values: Mapping[Expr, Expr]) -> Point:
        return Point({**self.values, **values}, self.samples)


NOWHERE = Point()


def ball_of(expr: Expr, point: Point = NOWHERE, bits: int = FIRST_BITS) -> arb:
    if expr.is_Integer:
        return arb(expr.p)
    evaluator = _evaluator(point, bits)
    if (found := evaluator.known.get(id(expr))) is None:
        check_time()
        if len(evaluator.known) + len(evaluator.constants.known) > _MOST_KEPT:
            _evaluator.cache_clear()
        with balls.precision(bits):
            found = evaluator.ball(expr)
    return found


class _ValueAt(Leaf):
    def compiled(self, x: Expr | None, at: balls.Point) -> arb:
        expr, point = self.content
        return ball_of(expr, point, ctx.prec)


def value_at(expr: Expr, point: Point) -> Expr:
    """A number that stands for the formula's value at the point, to whatever precision is asked of it."""
    return _ValueAt((expr, point))


def balls_at(point: Point) -> balls.Point:
    return _evaluator(point, FIRST_BITS).at


class _Evaluator:
    """At one point and one precision."""

    def __init__(self, point: Point, bits: int) -> None:
        self.point, self.constants = point, self if point is NOWHERE else _evaluator(NOWHERE, bits)
        with balls.precision(bits):
            self.at = {symbol: balls.ball(number) for symbol, number in point.values.items()}
        self.known: dict[int, arb] = {}  # by identity, which is much quicker to look up
        self.kept: list[Expr] = []  # so that no identity is used again

    def ball(self, expr: Expr) -> arb:
        if (found := self.known.get(id(expr))) is None:
            if not expr.args:
                found = balls.compiled(expr, None, self.at)
            elif self.constants is self or symbols_in(expr):
                found = self._from_parts(expr)
            else:
                found = self.constants.ball(expr)
            self.kept.append(expr)
            self.known[id(expr)] = found
        return found

    def _from_parts(self, expr: Expr) -> arb:
        rule = getattr(type(expr), "compiled", None)
        if rule is Compound.compiled:
            return self.ball(_meaning(expr))
        if rule is Cases.compiled:
            return self.ball(expr.args[2 if self.ball(expr.args[1]).is_zero() else 0])
        if rule is None:
            operation = balls.operation_of(expr)
            found = operation(*map(self.ball, expr.args))
            if operation in _EXACT_ENOUGH or found.rel_accuracy_bits() >= FIRST_BITS // 2:
                return found
        # It binds a variable, or has lost digits that more bits may restore.
        has_samples = self.point.samples and holds(expr, SampleSum)
        return balls.ball(_with_samples(expr, self.point) if has_samples else expr, self.at)


_evaluator = lru_cache(maxsize=256)(_Evaluator)


@lru_cache(maxsize=1024)
def _meaning(compound: Compound) -> Expr:
    return compound.meaning()


def _with_samples(expr: Expr, point: Point) -> Expr:
    """expr with numbers in each general sample. They differ, so that Σx² is told from (Σx)²/n."""
    found = {}
    for part in parts(expr):
        if isinstance(part, SampleSum) and part.bound in point.samples and not isinstance(part.args[2], Sample):
            size = int(ball_of(part.args[2], point).mid().floor().unique_fmpz())
            members = point.samples[part.bound][:size]
            counts = [size // len(members) + (k < size % len(members)) for k in range(len(members))]
            # The least or the greatest of a sample is taken from its end.
            rows = sorted(zip(members, counts, strict=True), reverse=isinstance(part, SampleMin))
            sample = Sample(tuple((member.p, member.q, count) for member, count in rows))
            found[part] = part.func(_with_samples(part.body, point), part.bound, sample)
    return expr.xreplace(found) if found else expr
