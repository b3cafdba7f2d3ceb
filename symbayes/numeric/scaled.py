"""Bounds on a function, kept as factor · e^exponent, on a bounded range or an endless one.

A likelihood spans thousands of orders of magnitude over a range on which its logarithm is tame. So products are added
up in the exponent, where what rises and what falls can cancel.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

from flint import arb, arb_series

from symbayes.numeric import taylor
from symbayes.numeric.balls import ONE, ZERO, add
from symbayes.numeric.expansions import Expansion
from symbayes.numeric.jets import Jet
from symbayes.numeric.taylor import UNIT, NoBound

Part: TypeAlias = Any  # a Jet or an Expansion, never both in one formula; or an arb, where it is constant

_WIDE = 8  # the exponential of a wider ball is not clear of 0
_MULTIPLIED_OUT = 8  # the greatest power, and the most factors, that stay out of the exponent


def values_of(part: Part) -> arb:
    return part if isinstance(part, arb) else part.values()


def sign_of(part: Part) -> int:
    return int(part > 0) - int(part < 0) if isinstance(part, arb) else part.sign()


def typical(part: Part) -> arb:
    return part if isinstance(part, arb) else part.typical()


def through(f: taylor.Smooth, part: Part) -> Part:
    return f(arb_series([part], prec=1))[0] if isinstance(part, arb) else part.through(f)


def _log(part: Part) -> Part:
    return through(taylor.log, part) if isinstance(part, arb) else part.log()


class Scaled(NamedTuple):
    factor: Part
    exponent: Part = ZERO

    def plain(self) -> Part:
        if self.exponent is ZERO:
            return self.factor
        growth = through(taylor.exp, self.exponent) if isinstance(self.exponent, arb) else self.exponent.exp()
        return growth if self.factor is ONE else self.factor * growth

    @property
    def is_zero(self) -> bool:
        return isinstance(self.factor, arb) and self.factor.is_zero()

    def sign(self) -> int:
        return sign_of(self.factor)

    def negated(self) -> Scaled:
        return Scaled(self.factor * -ONE, self.exponent)

    def log(self) -> Part:
        return self.exponent if self.factor is ONE else _log(self.factor) + self.exponent

    def anywhere_in(self, values: arb) -> Part:
        """A function on the same range as this one, of which only its values are known."""
        varying = next((part for part in self if not isinstance(part, arb)), None)
        return values if varying is None else varying.anywhere_in(values)

    def _toward_zero(self) -> Part | None:
        """Where the function outgrows every power: a power that lies between it and 0."""
        if not (isinstance(self.exponent, Expansion) and self.exponent.grows and self.exponent.sign() > 0):
            return None
        with suppress(NoBound):
            self.plain()
            return None
        (p, q), c = Scaled(ONE, self.log_of_size() * -ONE).plain().leading()
        return Expansion({(-p, -q): self.sign() / c.upper()}, self.exponent.beyond)

    def log_of_size(self) -> Part:
        return (self if self.sign() > 0 else self.negated()).log()

    def ends(self) -> tuple[arb, arb]:
        """Bounds on the function. On an endless range one may be infinite."""
        part = self.plain() if (less := self._toward_zero()) is None else less
        return (part.lower(), part.upper()) if isinstance(part, arb) else part.ends()

    def exp(self) -> Scaled:
        if self.sign() < 0 and (less := self._toward_zero()) is not None:
            return Scaled(UNIT, less)
        if self.sign() < 0 and isinstance(self.exponent, Jet) and self.exponent.values().rad() > _WIDE:
            return Scaled(self.anywhere_in(UNIT), -values_of(self.log_of_size()).lower().exp())
        return Scaled(ONE, self.plain())

    def log_gamma(self) -> Part:
        z = self.plain()
        return through(taylor.log_gamma, z) if isinstance(z, arb) else z.log_gamma()

    def log_rising(self, a: arb) -> Part:
        """log Γ(z + a) - log Γ(z)."""
        if isinstance(z := self.plain(), Jet):
            return z.through(lambda s: taylor.log_rising(s, a))
        return Scaled(z + a).log_gamma() + self.log_gamma() * -ONE

    def power(self, k: arb) -> Scaled:
        whole = int(k.unique_fmpz()) if k.is_integer() else None
        exponent = self.exponent if self.exponent is ZERO else self.exponent * k
        if self.factor is ONE or whole == 0:
            return Scaled(ONE, exponent)
        if isinstance(self.factor, arb) and whole is not None and whole > 0:
            return Scaled(taylor.whole_power(self.factor, whole), exponent)
        if whole is not None and whole > 0 and (whole <= _MULTIPLIED_OUT or not self.sign()):
            return Scaled(self.factor**whole, exponent)
        sign = self.sign()
        if sign > 0 or (sign < 0 and whole is not None):
            return Scaled(-ONE if sign < 0 and whole and whole % 2 else ONE, self.log_of_size() * k)
        if sign < 0 or not k > 0:
            raise NoBound
        # The base may vanish. A fractional power is taken to be defined, which the values at the nodes then test.
        most = values_of(self.factor).abs_upper() ** k
        return Scaled(self.anywhere_in(most.union(ZERO)), exponent)


def multiplied(factors: Sequence[Scaled]) -> Scaled:
    many = sum(not isinstance(each.factor, arb) for each in factors) > _MULTIPLIED_OUT
    factor, exponent = ONE, ZERO
    for each in factors:
        if many and not isinstance(each.factor, arb) and (sign := each.sign()):
            each = Scaled(arb(sign), each.log_of_size())
        if each.factor is not ONE:
            factor = each.factor if factor is ONE else factor * each.factor
        if each.exponent is not ZERO:
            exponent = each.exponent if exponent is ZERO else exponent + each.exponent
    return Scaled(factor, exponent)


def added(terms: Sequence[Scaled]) -> Scaled:
    """Σ fᵢ e^(Eᵢ) = e^E Σ fᵢ e^(Eᵢ - E), where E is the greatest of the exponents."""
    terms = [term for term in terms if not term.is_zero]
    if len(terms) < 2:
        return terms[0] if terms else Scaled(ZERO)
    if all(term.exponent is ZERO for term in terms):
        return Scaled(add(*[term.factor for term in terms]))
    top = terms[0].exponent
    for term in terms[1:]:
        top = term.exponent if typical(term.exponent + top * -ONE) > 0 else top
    less = top * -ONE
    total = add(
        *[term.factor if term.exponent is top else Scaled(term.factor, term.exponent + less).plain() for term in terms]
    )
    if isinstance(total, Jet) and not total.sign() and all(term.sign() > 0 for term in terms):
        # The sum spans more than one ball can hold clear of 0, but its logarithm does not.
        logs = [values_of(term.log()) for term in terms]
        lo, hi = (add(*[end(log).exp() for log in logs]).log() for end in (arb.lower, arb.upper))
        return Scaled(ONE, total.anywhere_in(lo.union(hi)))
    return Scaled(total, top)
