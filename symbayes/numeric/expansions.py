"""A function on an endless range, t ≥ T, as a few terms c t^p (log t)^q that bound it there.

Each c is a ball, within which it may vary with t. So the last term carries the remainder, and the bound holds all the
way to infinity. Coefficients that do not vary, and that cancel to the working precision, count as cancelling exactly.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

from flint import arb, arb_series, ctx, fmpq

from symbayes.numeric import taylor
from symbayes.numeric.balls import ONE, ZERO, add
from symbayes.numeric.taylor import UNIT, NoBound

Order = tuple[Any, int]  # p, which is whole or a Fraction, and q

_CONSTANT: Order = (0, 0)
_LOGARITHM: Order = (0, 1)
_NONE: Order = (-math.inf, 0)
_KEPT, _MOST_KEPT = 3, 12  # terms before the remainder
_STEEPEST = 1000  # what falls faster than any power is bounded by t to minus this


def _ball(p: int | Fraction) -> arb:
    return arb(fmpq(p.numerator, p.denominator))


def _times(a: Order, b: Order) -> Order:
    return a[0] + b[0], a[1] + b[1]


def _between(a: Order, b: Order) -> Order:
    return a[0] - b[0], a[1] - b[1]


class Beyond:
    """The range t ≥ start, for a start above 1."""

    def __init__(self, start: arb) -> None:
        self.start, self.log = start, start.log()
        self._most = {_CONSTANT: ONE}

    def most(self, order: Order) -> arb:
        """The greatest value of t^p (log t)^q, which is at the start or where log t = -q/p."""
        if order not in self._most:
            if order > _CONSTANT:
                raise NoBound
            p, q = _ball(order[0]), order[1]
            log = self.log.max(-q / p) if q > 0 else self.log
            self._most[order] = ((p * log).exp() * log**q).upper()
        return self._most[order]

    def integral(self, order: Order) -> arb:
        """∫ t^p (log t)^q dt = Γ(q + 1, r log T) / r^(q+1), with r = -p - 1; or (log T)^(q+1) / -(q + 1) if r = 0."""
        p, q = order
        if order >= (-1, -1):
            raise NoBound
        if p == -1:
            return self.log ** (q + 1) / -(q + 1)
        rate = _ball(-p - 1)
        return ((rate * self.log).gamma_upper(q + 1) if q else (-rate * self.log).exp()) / rate ** (q + 1)

    def sum(self, order: Order) -> arb:
        """Over t = T, T + 1, ... A sum with one peak is within its greatest term of the integral."""
        integral, most = self.integral(order), self.most(order)
        if order[1]:
            return integral + arb(0, most)
        # For convex terms, the trapezoid rule errs upward, and by at most an eighth of the first slope.
        return integral + most / 2 + UNIT * most * _ball(-order[0]) / (8 * self.start)


class Expansion:
    """`varying` is the highest order whose coefficient may vary with t, however narrow its ball."""

    __slots__ = ("beyond", "terms", "varying")

    def __init__(self, terms: dict[Order, arb], beyond: Beyond, varying: Order = _NONE) -> None:
        """The terms are put in falling order, and those too small to keep are gathered into one."""
        orders = sorted((order for order, c in terms.items() if not c.is_zero()), reverse=True)
        kept = min(_KEPT + sum(order > _CONSTANT for order in orders), _MOST_KEPT)
        self.terms, self.beyond, self.varying = {order: terms[order] for order in orders}, beyond, varying
        if orders[kept + 1 :]:
            self.varying = max(varying, orders[kept])
            self.terms[orders[kept]] = self._in_units_of(orders[kept], orders[kept:])
            for order in orders[kept + 1 :]:
                del self.terms[order]

    def _in_units_of(self, unit: Order, orders: list[Order]) -> arb:
        """The range of these terms, divided by t^p (log t)^q."""
        total = ZERO
        for order in orders:
            c = self.terms[order]
            total += c if order == unit else (c * self.beyond.most(_between(order, unit))).union(ZERO)
        if not total.is_finite():
            raise NoBound
        return total

    def _with(self, terms: dict[Order, arb], varying: Order) -> Expansion:
        return Expansion(terms, self.beyond, varying)

    def anywhere_in(self, values: arb) -> Expansion:
        return self._with({_CONSTANT: values}, _CONSTANT)

    @property
    def order(self) -> Order:
        return next(iter(self.terms), _CONSTANT)

    def __add__(self, other: Expansion | arb) -> Expansion:
        other = other if isinstance(other, Expansion) else self._with({_CONSTANT: other}, _NONE)
        terms, varying = dict(self.terms), max(self.varying, other.varying)
        for order, c in other.terms.items():
            _add_to(terms, order, c, order > varying)
        return self._with(terms, varying)

    def __mul__(self, other: Expansion | arb) -> Expansion:
        if not isinstance(other, Expansion):
            return self._with({order: taylor.product(c, other) for order, c in self.terms.items()}, self.varying)
        terms: dict[Order, arb] = {}
        varying = max(_times(self.order, other.varying), _times(other.order, self.varying))
        for first, c in self.terms.items():
            for second, d in other.terms.items():
                _add_to(terms, order := _times(first, second), taylor.product(c, d), order > varying)
        return self._with(terms, varying)

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, n: int) -> Expansion:
        return taylor.repeated(self, n)

    def leading(self) -> tuple[Order, arb]:
        """The whole function as one term."""
        return self.order, self._in_units_of(self.order, list(self.terms))

    @property
    def grows(self) -> bool:
        return self.order > _CONSTANT

    def values(self) -> arb:
        order, c = self.leading()
        return c if order == _CONSTANT else (c * self.beyond.most(order)).union(ZERO)

    def typical(self) -> arb:
        """A number with the sign that the function has far out."""
        return next(iter(self.terms.values()), ZERO)

    def sign(self) -> int:
        c = self.leading()[1]
        return int(c > 0) - int(c < 0)

    def ends(self) -> tuple[arb, arb]:
        """Bounds on the function, one of which may be infinite."""
        if not self.grows:
            return (values := self.values()).lower(), values.upper()
        if not (sign := self.sign()):
            raise NoBound
        order, c = self.leading()
        least = (c.abs_lower() / self.beyond.most(_between(_CONSTANT, order))).lower()
        return (least, arb.pos_inf()) if sign > 0 else (arb.neg_inf(), -least)

    def about_its_limit(self) -> tuple[arb, Expansion]:
        """The constant term of a bounded function, and the rest."""
        rest = {order: c for order, c in self.terms.items() if order != _CONSTANT}
        return self.terms.get(_CONSTANT, ZERO), self._with(rest, self.varying)

    def at_its_limit(self, value: arb) -> Expansion:
        """A function of the constant term, which varies if that does."""
        return self._with({_CONSTANT: value}, min(_CONSTANT, self.varying))

    def through(self, f: taylor.Smooth) -> Expansion:
        """f(c + δ) = f(c) + f'(c) δ + f''(c) δ²/2 + f'''(ξ) δ³/6, for a bounded function with constant term c."""
        c, small = self.about_its_limit()
        between = f(arb_series([c + small.values(), 1], prec=4))
        if not small.values().rad() < 1:
            return self.anywhere_in(between[0])
        near = f(arb_series([c, 1], prec=3))
        if not small.terms:
            return self.at_its_limit(near[0])
        return ((small * self.anywhere_in(between[3]) + near[2]) * small + near[1]) * small + self.at_its_limit(near[0])

    def exp(self) -> Expansion:
        """e^(p log t + bounded) = t^p e^bounded. Where p is not one fraction, the greatest gives a bound above."""
        growing = self._with({order: c for order, c in self.terms.items() if order > _CONSTANT}, self.varying)
        bounded = {order: c for order, c in self.terms.items() if order <= _CONSTANT}
        rest = self._with(bounded, min(self.varying, _CONSTANT)).through(taylor.exp)
        if not growing.terms:
            return rest
        order, c = growing.leading()
        if order == _LOGARITHM > self.varying and (exact := _fraction_in(c)) is not None:
            return rest * self._with({(exact, 0): ONE}, _NONE)
        most = c.upper()
        if order > _LOGARITHM:
            if not c < 0:
                raise NoBound
            most = (most / self.beyond.most(_between(_LOGARITHM, order))).upper()
        if most > _STEEPEST:
            raise NoBound
        p = Fraction(math.ceil(64 * max(float(most), -_STEEPEST) + 1e-9), 64)
        return self._with({(p, 0): UNIT * ((most - _ball(p)) * self.beyond.log).exp() * rest.values()}, (p, 0))

    def log(self) -> Expansion:
        """log(c t^p (log t)^q (1 + δ)) = log c + p log t + q log log t + log(1 + δ), and log log t < log t / e."""
        (p, q), c = next(iter(self.terms.items()), (_CONSTANT, ZERO))
        if not c > 0:
            raise NoBound
        inverse = taylor.monotone(lambda t: 1 / t, c)
        ratio = {_between(order, (p, q)): taylor.product(d, inverse) for order, d in self.terms.items()}
        slope = _ball(p)
        if q:
            log = self.beyond.log.max(arb.const_e())
            slope += q * (log.log() / log).union(ZERO).union(self.beyond.log.log() / self.beyond.log)
        varying = _between(self.varying, (p, q))
        terms = {_LOGARITHM: slope, _CONSTANT: taylor.monotone(arb.log, c)}
        first = self._with(terms, _LOGARITHM if q else _NONE)
        return first + self._with({**ratio, _CONSTANT: ONE}, varying).through(taylor.log)

    def log_gamma(self) -> Expansion:
        """Stirling: log Γ(z) = (z - ½) log z - z + ½ log 2π + r/12z, with 1 - 1/30z² < r < 1.

        Toward 0, Γ(z) = Γ(z + 1)/z.
        """
        if not self.grows:
            if self.values() > 0:
                return self.through(taylor.log_gamma)
            return (self + ONE).through(taylor.log_gamma) + self.log() * -ONE
        log = self.log()
        inverse = (log * -ONE).exp()
        remainder = inverse * (inverse * inverse * self.anywhere_in(UNIT / -360) + ONE / 12)
        return (self + arb(-0.5)) * log + self * -ONE + (2 * arb.pi()).log() / 2 + remainder

    def integral(self) -> arb:
        return add(ZERO, *[c * self.beyond.integral(order) for order, c in self.terms.items()])

    def sum(self) -> arb:
        return add(ZERO, *[c * self.beyond.sum(order) for order, c in self.terms.items()])


def _add_to(terms: dict[Order, arb], order: Order, c: arb, may_cancel: bool) -> None:
    total = terms[order] + c if order in terms else c
    terms[order] = ZERO if may_cancel and total.contains(0) and _is_rounding(total.rad(), c) else total


def _is_rounding(error: arb, size: arb) -> bool:
    return bool(error * 2 ** (ctx.prec - 16) < size.abs_lower())


def _fraction_in(c: arb) -> int | Fraction | None:
    """The simple fraction that the ball stands for, if there is one."""
    if not abs(c) < 1e15:
        return None
    near = Fraction(float(c)).limit_denominator(10**6)
    if not (c.overlaps(_ball(near)) and _is_rounding(c.rad(), c)):
        return None
    return near.numerator if near.denominator == 1 else near
