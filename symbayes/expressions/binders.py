"""Integrals, sums and derivatives that are written down and not worked out."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

import sympy
from flint import arb, ctx, fmpq, fmpz
from sympy import Expr

from symbayes.errors import Unsolved
from symbayes.expressions import bounds, planes
from symbayes.expressions.core import (
    WRITABLE,
    ZERO,
    Indicator,
    Leaf,
    Node,
    Raised,
    Substitution,
    holds,
    parts,
    parts_of_kind,
    symbols_in,
    value,
)
from symbayes.expressions.functions import Ceiling, GammaRatio, Probability
from symbayes.expressions.plain import OuterSum
from symbayes.limits import check_time
from symbayes.numeric import balls, cubature, enclosure, estimates, quadrature
from symbayes.numeric.cells import Unbounded
from symbayes.numeric.survey import Landscape

NEEDS_A_SAMPLER = "more than two dimensions remain with no closed form, and that needs a sampler"
_MOST_TERMS = 5_000_000
_REMEMBERED = 40  # values of an integral as a function of its upper limit
_MOST_ROWS = 300  # terms of a sum that are bounded one by one, inside an integral or another sum


class Binder(Node):
    """A body, the variable that it binds, and then limits."""

    on_integers = False

    @property
    def body(self) -> Expr:
        return self.args[0]

    @property
    def bound(self) -> Expr:
        return self.args[1]

    def symbols(self) -> frozenset[Expr]:
        return (symbols_in(self.body) - {self.bound}).union(*map(symbols_in, self.args[2:]))

    def value(self, at: Substitution) -> Expr:
        inner = {old: new for old, new in at.items() if self.bound not in symbols_in(old)}
        args = (value(self.body, inner), self.bound, *[value(arg, at) for arg in self.args[2:]])
        if args[0] is ZERO and isinstance(self, IntegralOf | SumOf):
            return ZERO
        return self if args == self.args else self.of(*args)

    def enclosed(self, at: balls.Point) -> arb:
        raise NotImplementedError

    @cached_property
    def _known(self) -> dict[int, tuple[arb, bool]]:
        """For each precision: the value, and whether its error is only estimated."""
        return {}

    def compiled(self, x: Expr | None, at: balls.Point) -> balls.Compiled:
        if x in symbols_in(self):
            return lambda t: self.enclosed({**at, x: t})
        if symbols_in(self):
            return self.enclosed(at)
        if ctx.prec not in self._known:
            with estimates.recorded() as record:
                self._known[ctx.prec] = self.enclosed({}), record.estimated
        found, estimated = self._known[ctx.prec]
        if estimated:
            estimates.note()
        return found

    @property
    def _is_worth_proving(self) -> bool:
        """A number always is, since it is remembered. A function may be sampled at hundreds of points."""
        return not symbols_in(self) or estimates.proof_is_wanted()

    def _bounded(self, at: balls.Point) -> enclosure.Integrand:
        formula = bounds.formula(self.body, self.bound, at, self.on_integers)
        return enclosure.Integrand(balls.function(self.body, self.bound, at), formula, self.on_integers)

    def proved(self, at: balls.Point, limits: Sequence[arb] = (), beside: arb = balls.ZERO) -> arb | None:
        """An integral or a sum with a proved bound on its error, if one can be had."""
        lo, hi = limits or [balls.ball(limit, at) for limit in self.args[2:4]]
        try:
            return enclosure.total(self._bounded(at), lo, hi, beside)
        except Unbounded:
            return None

    def mass_points(self, lo: arb, hi: arb, at: balls.Point) -> list[arb] | None:
        """Points with no bump of the body unseen between them, if the body can be bounded and its total is finite."""
        try:
            with balls.precision():
                return enclosure.mass_points(self._bounded(at), lo, hi)
        except Unbounded:
            return None

    @cached_property
    def depth(self) -> int:
        """How many integrals and long sums stand inside each other here."""
        inner = [p for p in parts(self.body) if isinstance(p, IntegralOf | SumOf) and self.bound in symbols_in(p)]
        length = self.args[3] - self.args[2]
        is_short = isinstance(self, SumOf) and length.is_Integer and length.p < 100
        return int(not is_short) + max((part.depth for part in inner), default=0)

    @cached_property
    def landscape(self) -> Landscape:
        return Landscape(self.body, self.bound, dict.fromkeys(symbols_in(self), balls.ZERO))


def put_in(shown: Expr, at: Mapping[Expr, Expr]) -> Expr:
    """The formula as it is shown, with values in place of symbols, except where an integral or a sum binds them."""
    return shown.xreplace({**{part: part for part in parts_of_kind(shown, Binder) if part.bound in at}, **at})


class IntegralOf(Binder):
    """∫ body d(bound), from lo to hi."""

    is_long = True

    def enclosed(self, at: balls.Point) -> arb:
        lo, hi = (balls.ball(limit, at) for limit in self.args[2:])
        return self._between(lo, hi, at)

    def _between(self, lo: arb, hi: arb, at: balls.Point, beside: arb = balls.ZERO) -> arb:
        if self.depth > 2:
            raise Unsolved(NEEDS_A_SAMPLER)
        if not lo < hi:
            if hi < lo:
                return -self._between(hi, lo, at, beside)
            return balls.ZERO if lo == hi else (hi - lo) * balls.ball(self.body, {**at, self.bound: lo.union(hi)})
        if self._is_worth_proving and (found := self.proved(at, (lo, hi), beside)) is not None:
            return found
        plane = self.over_a_plane(lo, hi, at, beside)
        if plane is not None and plane.is_settled:
            if not plane.is_proved:
                estimates.note()
            return plane.value
        with estimates.estimating():
            sampled = quadrature.integral(self.body, self.landscape, lo, hi, at, nested=self.depth > 1)
            return sampled if plane is None or plane.value.overlaps(sampled) else arb.nan()

    def over_a_plane(self, lo: arb, hi: arb, at: balls.Point, beside: arb = balls.ZERO) -> cubature.Found | None:
        """A double integral by boxes, if the inner one is a factor of the body."""
        factors = list(sympy.Mul.make_args(self.body))
        inner = next((f for f in factors if isinstance(f, IntegralOf) and self.bound in symbols_in(f)), None)
        if inner is None or inner.bound in symbols_in(self.body) | {self.bound}:
            return None
        factors.remove(inner)
        return planes.over_a_plane(inner, factors, self.bound, [lo, hi], at, beside)

    def compiled(self, x: Expr | None, at: balls.Point) -> balls.Compiled:
        """As a function of its upper limit, the integral goes on from the nearest point at which it is known."""
        if self.args[3] != x or x in symbols_in(self.args[2]) | (symbols_in(self.body) - {self.bound}):
            return super().compiled(x, at)
        known: list[tuple[arb, arb]] = []

        def up_to(t: arb) -> arb:
            found = arb.nan()
            if known and t.is_finite():
                start, before = min(known[-_REMEMBERED:], key=lambda pair: abs(pair[0] - t).mid())
                found = before + self._between(start, t, at, before.abs_lower())
            if found.rel_accuracy_bits() < 0.3 * ctx.prec:  # as where most of it was taken away
                found = self._between(balls.ball(self.args[2], at), t, at)
            if t.is_exact() and t.is_finite():
                known.append((t, found))
            return found

        return up_to


class SumOf(Binder):
    """Σ body over bound = lo, ..., hi.

    A fifth argument is the ratio of each term to the one before, which is quicker.
    """

    start, on_integers = 0, True

    @property
    def is_long(self) -> bool:
        return not (self.args[3] - self.args[2]).is_Integer

    def rows(self, at: balls.Point) -> list[tuple[arb, int]]:
        """Each value of the variable, once. Raises Unbounded if they are many, or are not fixed."""
        if all(symbols_in(limit) <= at.keys() for limit in self.args[2:4]):
            lo, hi = (balls.ball(limit, at) for limit in self.args[2:4])
            if hi < lo + _MOST_ROWS:
                return [(arb(k), 1) for k in range(balls.nearest_integer(lo), balls.nearest_integer(hi) + 1)]
        raise Unbounded

    def enclosed(self, at: balls.Point) -> arb:
        lo, hi = (balls.ball(limit, at).mid() for limit in self.args[2:4])
        if not lo.is_finite():
            mirrored = value(self.body, {self.bound: -self.bound})
            head = SumOf(self.body, self.bound, 0, self.args[3]).enclosed(at) if hi >= 0 else balls.ZERO
            return head + SumOf(mirrored, self.bound, 1 if hi >= 0 else -self.args[3], sympy.oo).enclosed(at)
        first = balls.nearest_integer(lo)
        if hi < lo:
            return balls.ZERO
        if (limit := self._limit_at(first, at)) is not None:
            return limit + SumOf(self.body, self.bound, self.args[2] + 1, self.args[3]).enclosed(at)
        if hi > lo + _MOST_TERMS and (found := self.proved(at)) is not None:
            return found
        if not hi.is_finite():
            with estimates.estimating():
                return quadrature.series(self.body, self.landscape, first, at, nested=self.depth > 1)
        if balls.nearest_integer(hi) - first > _MOST_TERMS:
            raise Unsolved(f"a sum of more than {_MOST_TERMS:,} terms remains")
        term, total = balls.function(self.body, self.bound, at), balls.ZERO
        ratio, last = balls.function(self.args[4], self.bound, at) if self.args[4:] else None, balls.ZERO
        for k in range(first, balls.nearest_integer(hi) + 1):
            check_time()
            last = last * ratio(arb(k - 1)) if ratio and last > 0 else term(arb(k))
            total += last
        return total

    def _limit_at(self, first: int, at: balls.Point) -> arb | None:
        """Where the first term is a distribution function of log 0 or of 1/0, its limit from above."""
        if first or not holds(self.body, Probability) or holds(self.body, Indicator, Ceiling, Binder):
            return None
        f = balls.function(self.body, self.bound, at)
        if f(balls.ZERO).is_finite():
            return None
        near, nearer = (f(arb(2) ** -bits) for bits in (2**15, 2**16))
        limit = near.union(nearer)
        return limit if limit.is_finite() and limit.rad() < (1 + abs(f(balls.ONE))) * 1e-30 else None

    def symbols(self) -> frozenset[Expr]:
        return (symbols_in(self.body) - {self.bound}).union(*map(symbols_in, self.args[2:4]))

    def value(self, at: Substitution) -> Expr:
        return self if symbols_in(self).isdisjoint(at) and self.args[4:] else SumOf(*self.args[:4])._value(at)

    _value = Binder.value

    def plain(self, body: Expr, k: Expr, lo: Expr, hi: Expr, *_: Expr) -> Expr | None:
        kind = OuterSum if body.has(sympy.Sum) else sympy.Sum
        return kind(body, (k, lo, hi)) if symbols_in(self) else self.exactly(WRITABLE // 4)

    def exactly(self, most_digits: int) -> Expr | None:
        """The sum as a fraction, where its terms are fractions and it stays short."""
        (lo, hi), total = self.args[2:4], fmpq(0)
        if not (lo.is_Integer and hi.is_Integer and hi - lo < 20_000):
            return None
        try:
            for k in range(lo.p, hi.p + 1):
                total += fraction_at(self.body, self.bound, fmpq(k))
                if total.height_bits() > 3.33 * (most_digits + 300):
                    return None
        except (ArithmeticError, ValueError):
            return None
        return sympy.Rational(int(total.p), int(total.q)) if total.height_bits() < 3.33 * most_digits else None


def fraction_at(expr: Expr, k: Expr, number: fmpq) -> fmpq:
    """expr at k = number. Raises ValueError unless it is a fraction of modest length."""
    if expr.is_Rational or expr == k:
        return number if expr == k else fmpq(expr.p, expr.q)
    if isinstance(expr, GammaRatio):
        gammas = [(fraction_at(z, k, number), sign) for z, sign in expr.gammas()]
        if all(z.q == 1 and 0 < z < 2000 for z, _ in gammas):
            return math.prod(fmpq(fmpz.fac_ui(int(z.p) - 1)) ** sign for z, sign in gammas)
    args = [fraction_at(arg, k, number) for arg in expr.args]
    if expr.is_Add or expr.is_Mul:
        return sum(args) if expr.is_Add else math.prod(args)
    if (expr.is_Pow or isinstance(expr, Raised)) and args[1].q == 1 and abs(args[1]) < 2000:
        return args[0] ** int(args[1].p)
    raise ValueError(expr)


class Bracket(Binder):
    """[body] from lo to hi: an antiderivative between its limits."""

    def enclosed(self, at: balls.Point) -> arb:
        # A limit stands for a point just inside it, since the formula itself may be 0 · ∞ or ∞ - ∞ there.
        with balls.precision(ctx.prec + 4000):
            f, far = balls.function(self.body, self.bound, at), arb(2) ** 2000
            lo, hi = (balls.ball(limit, at) for limit in self.args[2:])
            difference = f(hi - 1 / far if hi.is_finite() else far) - f(lo + 1 / far if lo.is_finite() else -far)
        return difference + arb(0, 2.0**-200)


class DerivativeOf(Binder):
    """The derivative of the body with respect to the variable, of the order given."""

    def symbols(self) -> frozenset[Expr]:
        return symbols_in(self.body) | {self.bound}

    def enclosed(self, at: balls.Point) -> arb:
        """Central differences, with a step so small and a precision so high that their error is out of sight."""
        with balls.precision(ctx.prec + 1000):
            f, x, h = balls.function(self.body, self.bound, at), at[self.bound].mid(), arb(2) ** -250
            slope = (f(x + h) - f(x - h)) / (2 * h) if self.args[2] == 1 else (f(x + h) - 2 * f(x) + f(x - h)) / h**2
        return slope + arb(0, 2.0**-200)


class Sample(Leaf):
    """Observed numbers: (numerator, denominator, how often) for each distinct value."""

    def _sympystr(self, _: object) -> str:
        return "data"


class SampleSum(Binder):
    """Σ body(xᵢ) over a sample: a Sample of numbers, or the size n of a general one."""

    fold, start, twin = staticmethod(lambda total, term, count: total + term * count), 0, sympy.Sum

    def rows(self, at: balls.Point) -> list[tuple[arb, int | arb]]:
        """Each value, and how often it was seen."""
        if isinstance(sample := self.args[2], Sample):
            return [(arb(fmpq(p, q)), count) for p, q, count in sample.content]
        # A general sample has no numbers of its own: a check supplies one that stands for each of them.
        return [(at[self.stand_in], balls.ball(sample, at))]

    def enclosed(self, at: balls.Point) -> arb:
        f, total = balls.function(self.body, self.bound, at), arb(self.start)
        for x, count in self.rows(at):
            check_time()
            total = self.fold(total, f(x), count)
        return total

    @property
    def stand_in(self) -> Expr:
        return sympy.Symbol(f"{self.bound.name}[i]")

    def symbols(self) -> frozenset[Expr]:
        return super().symbols() | (frozenset() if isinstance(self.args[2], Sample) else {self.stand_in})

    def plain(self, body: Expr, x: Expr, size: Expr) -> Expr | None:
        if isinstance(self.args[2], Sample):
            rows = self.args[2].content
            few = sum(count for *_, count in rows) * 10 < WRITABLE
            terms = [(body.subs(x, sympy.Rational(p, q)), count) for p, q, count in rows] if few else []
            total = sympy.Integer(self.start)
            for term, count in terms:
                total = self.fold(total, term, count)
            return total if few else None
        i, j = sympy.symbols("i j")
        inner = {each: each.xreplace({i: j}) for each in body.atoms(sympy.Sum, sympy.Product)}  # such as the mean
        return self.twin(body.xreplace({**inner, x: sympy.IndexedBase(x.name)[i]}), (i, 1, size))


class SampleProduct(SampleSum):
    """Π body(xᵢ) over a sample."""

    fold, start, twin = staticmethod(lambda total, term, count: total * term**count), 1, sympy.Product


class SampleMax(SampleSum):
    """The largest of a general sample."""

    word = "max"
    fold = staticmethod(lambda total, term, count: term)

    def plain(self, body: Expr, x: Expr, size: Expr) -> Expr:
        return sympy.Symbol(f"{self.word}_{x.name}")


class SampleMin(SampleMax):
    word = "min"
