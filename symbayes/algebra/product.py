"""An expression as one product: a number, powers of irreducible bases, and an exponential."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from sympy import Add, Expr, Mul, Rational, S

from symbayes.algebra.facts import Facts
from symbayes.algebra.rational import TooLarge, atoms_of, expanded, factored
from symbayes.algebra.signs import NOT_NEGATIVE
from symbayes.expressions.assembly import MINUS_ONE, fraction, negative, remembered, sum_of
from symbayes.expressions.conditions import Abs, Inequality, Kinked
from symbayes.expressions.core import (
    ONE,
    SHORT,
    ZERO,
    Equal,
    Indicator,
    Raised,
    digits_of_power,
    holds,
    power,
    product,
    quotient,
    symbols_in,
)
from symbayes.expressions.functions import Exp, Function, Log
from symbayes.limits import check_time


class Product(NamedTuple):
    """number · Π base^exponent · e^exponent. Each base is written so that it is positive, where its sign is known."""

    number: Rational
    powers: dict[Expr, Expr]
    exponent: Expr = ZERO

    def expr(self) -> Expr:
        powers = map(power, self.powers, self.powers.values())
        return product(self.number, *powers, ONE if self.exponent is ZERO else Exp.of(self.exponent))

    def without(self, *bases: Expr) -> Product:
        return Product(self.number, {base: k for base, k in self.powers.items() if base not in bases}, self.exponent)

    def split(self, *xs: Expr) -> tuple[Product, Product]:
        """(the constant, the kernel): what is free of the xs, and what is not. 2^(x+1) is 2 · 2^x."""
        constant: dict[Expr, Expr] = {}
        kernel: dict[Expr, Expr] = {}
        for base, k in self.powers.items():
            if not symbols_in(base).isdisjoint(xs):
                kernel[base] = k
                continue
            free, held = separated(k, *xs)
            if free is not ZERO:
                constant[base] = free
            if held is not ZERO:
                kernel[base] = held
        free, held = separated(self.exponent, *xs)
        return Product(self.number, constant, free), Product(ONE, kernel, held)


@remembered
def separated(total: Expr, *xs: Expr) -> tuple[Expr, Expr]:
    """The terms that are free of the xs, and the terms that are not."""
    if symbols_in(total).isdisjoint(xs):
        return total, ZERO
    terms = Add.make_args(total)
    free = [term for term in terms if symbols_in(term).isdisjoint(xs)]
    return (
        (sum_of(*free), sum_of(*[term for term in terms if not symbols_in(term).isdisjoint(xs)]))
        if free
        else (ZERO, total)
    )


def product_of(expr: Expr, facts: Facts) -> Product:
    if (found := facts.found.get(("product", expr))) is None:
        found = facts.found["product", expr] = _collected(expr, facts)
    return found


def _collected(expr: Expr, facts: Facts) -> Product:
    collector = _Collector(facts)
    collector.absorb(expr, ONE)
    for base in [base for base in collector.powers if base.is_Rational and 0 < base.p < base.q]:
        if (inverse := fraction(base.q, base.p)) in collector.powers:
            collector.powers[inverse] += map(negative, collector.powers.pop(base))
    powers = {base: k for base, ks in collector.powers.items() if (k := _total(ks)) is not ZERO}
    for base, k in list(powers.items()):
        if isinstance(base, Indicator):
            powers[base] = ONE
        elif base.is_Rational and k.is_Integer and digits_of_power(base, k) <= SHORT:
            collector.numbers.append(power(base, powers.pop(base)))
    number = product(*collector.numbers) if S.ComplexInfinity not in collector.numbers else Mul(*collector.numbers)
    return Product(ZERO, {}) if number is ZERO else Product(number, powers, sum_of(*collector.exponents))


def _total(exponents: list[Expr]) -> Expr:
    if not (total := sum_of(*exponents) if exponents[1:] else exponents[0]).args:
        return total
    nested = any(factor.is_Add for term in Add.make_args(total) if term.is_Mul for factor in term.args)
    return expanded(total) if nested else total


class _Collector:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.numbers: list[Expr] = []
        self.powers: dict[Expr, list[Expr]] = defaultdict(list)
        self.exponents: list[Expr] = []

    def absorb(self, factor: Expr, k: Expr) -> None:
        """Multiply by factor^k.

        A power that is not whole passes only into factors that are known not to be negative.
        """
        if factor.is_Rational:
            self._number(factor, k)
        elif factor.is_Mul and not k.is_Integer and len(factor.args) == 2 and factor.args[0] is MINUS_ONE:
            self.powers[factor].append(k)  # (-x)^k, for a negative x
        elif factor.is_Mul:
            self._factors([(arg, 1) for arg in factor.args], k, factor, self.absorb)
        elif factor.is_Pow or isinstance(factor, Raised):
            base, inner = factor.args
            if k.is_Integer or self.facts.signs(base) <= NOT_NEGATIVE:
                self.absorb(base, inner if k is ONE else product(inner, k))
            elif inner.is_Integer and inner.p % 2 == 0:
                self.absorb(self.facts.resolve(Abs.of(base)), product(inner, k))
            else:
                self.powers[factor].append(k)
        elif isinstance(factor, Exp):
            self._exponential(factor.args[0], k)
        elif factor.is_Add:
            self._sum(factor, k)
        elif isinstance(factor, Inequality | Equal | Kinked) and (settled := self.facts.resolve(factor)) != factor:
            self.absorb(settled, k)
        else:
            self._irreducible(factor, k)

    def _number(self, number: Rational, k: Expr) -> None:
        if number is ONE:
            return
        if k is ONE or k is MINUS_ONE or (number is ZERO and k.is_Rational):
            self.numbers.append(power(number, k))
        elif number.p < 0 and k.is_Integer:
            self.numbers += [MINUS_ONE] * (k.p % 2)
            self._number(negative(number), k)
        elif number.p == 1:
            self.powers[fraction(number.q)].append(negative(k))
        else:
            self.powers[number].append(k)

    def _exponential(self, exponent: Expr, k: Expr) -> None:
        """e^(c log u) = u^c, unless c holds a logarithm as well."""
        for term in Add.make_args(exponent):
            logs = [factor for factor in Mul.make_args(term) if isinstance(factor, Log)]
            if len(logs) == 1 and not holds(rest := quotient(term, logs[0]), Log):
                self.absorb(logs[0].args[0], product(rest, k))
            elif any(factor.is_Pow and factor.base.is_Mul for factor in Mul.make_args(term)):
                self.exponents.append(product(product_of(term, self.facts).expr(), k))
            else:
                self.exponents.append(product(term, k))

    def _sum(self, total: Expr, k: Expr) -> None:
        check_time()
        atoms = atoms_of(total)
        opaque = any(
            isinstance(atom, Function | Indicator | Kinked) or atom.is_Pow for atom in atoms if symbols_in(atom)
        )
        if len(atoms) == 1 and any(f.is_Pow and f.base.is_Add for term in total.args for f in Mul.make_args(term)):
            opaque = False  # 1 - u/(1 + u) is worth putting over one denominator, whatever u is
        if opaque and k.is_Integer and (shared := _shared_factors(total)):
            self.absorb(Mul(*shared), k)
            self.absorb(sum_of(*[Mul(*[f for f in term.args if f not in shared]) for term in total.args]), k)
            return
        try:
            number, factors = (ONE, [(total, 1)]) if opaque or len(atoms) > 12 else _factored(total)
        except TooLarge:
            number, factors = ONE, [(total, 1)]
        if number is ZERO:
            self._number(ZERO, k)
        else:
            self._factors([(number, 1), *factors], k, total, self._irreducible)

    def _factors(
        self, factors: list[tuple[Expr, int]], k: Expr, whole: Expr, absorb: Callable[[Expr, Expr], None]
    ) -> None:
        if k.is_Integer:
            for factor, n in factors:
                absorb(factor, k if n == 1 else product(k, fraction(n)))
            return
        signs = [self.facts.sign(factor) for factor, _ in factors]
        flips = sum(n for (_, n), sign in zip(factors, signs, strict=True) if sign == -1)
        unknown = [factor**n for (factor, n), sign in zip(factors, signs, strict=True) if sign is None]
        if flips % 2 and not unknown:
            self.powers[whole].append(k)
            return
        for (factor, n), sign in zip(factors, signs, strict=True):
            if sign is not None:
                absorb(negative(factor) if sign < 0 else factor, product(k, fraction(n)))
        if unknown:
            rest = (-1) ** (flips % 2) * Mul(*unknown)
            self.absorb(rest, k) if rest.is_Pow else self.powers[rest].append(k)

    def _irreducible(self, base: Expr, k: Expr) -> None:
        if not (base.is_Add or base.is_Symbol):
            simple = base.is_Rational or base.is_Pow or base.is_Mul or isinstance(base, Exp | Raised)
            self.absorb(base, k) if simple else self.powers[base].append(k)
        elif base.is_Add and k.is_Integer and self.facts.sign(base) == -1:
            self._number(MINUS_ONE, k)
            self.powers[negative(base)].append(k)
        else:
            self.powers[base].append(k)


def _shared_factors(total: Expr) -> list[Expr]:
    """The factors, other than numbers, that every term has."""
    if not all(term.is_Mul for term in total.args):
        return []
    return [f for f in total.args[0].args if symbols_in(f) and all(f in term.args for term in total.args[1:])]


@remembered
def _factored(total: Expr) -> tuple[Rational, list[tuple[Expr, int]]]:
    """Factors with whole coefficients, except that 5x + 16 is written 5 (x + 16/5), as a reader expects."""
    number, found = factored(total)
    factors = list(found)
    for position, (factor, n) in enumerate(factors):
        if factor.is_Add and factor.args[0].is_Rational and abs(factor.args[0].p) > 1:
            terms = sorted((term.as_coeff_Mul() for term in factor.args[1:]), key=lambda pair: abs(pair[0]))
            scale = terms[0][0]
            if abs(scale) > 1 and all(rest.is_Symbol and (c / scale).is_Integer for c, rest in terms):
                number, factors[position] = number * scale**n, (factor / scale, n)
    return number, factors
