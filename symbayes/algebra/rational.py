"""Expressions as fractions of polynomials, in whatever is not a sum, a product or a whole power."""

from __future__ import annotations

import math
from collections import defaultdict
from functools import lru_cache
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx, fmpq_poly
from sympy import Add, Expr, Integer, Mul, Pow, Rational

from symbayes.errors import Unsolved
from symbayes.expressions.assembly import combination, fraction, negative, remembered, sum_of, sympy_order, terms_of
from symbayes.expressions.core import ONE, ZERO, parts_of_kind, power, product, quotient, symbols_in
from symbayes.limits import check_time

Poly = Any  # a flint.fmpq_mpoly
MOST_DEGREE = 1200
_MOST_TERMS = 20_000


class TooLarge(Unsolved):
    def __init__(self) -> None:
        super().__init__("the algebra grows too large")


def rational(number: fmpq) -> Rational:
    return fraction(int(number.p), int(number.q))


def _is_whole_power(expr: Expr) -> bool:
    return bool(expr.is_Pow and expr.exp.is_Integer and abs(expr.exp.p) <= MOST_DEGREE)


@remembered
def atoms_of(*exprs: Expr) -> frozenset[Expr]:
    atoms, pending = set(), list(exprs)
    while pending:
        part = pending.pop()
        if part.is_Add or part.is_Mul:
            pending += part.args
        elif part.is_Pow and _is_whole_power(part):
            pending.append(part.args[0])
        elif not part.is_Rational:
            atoms.add(part)
    return frozenset(atoms)


class Ring:
    """The polynomials in some atoms."""

    def __init__(self, atoms: frozenset[Expr]) -> None:
        self.atoms: list[Expr] = sorted(atoms, key=sympy_order)
        self.context = fmpq_mpoly_ctx.get(("x", max(1, len(atoms))), "lex")
        self.one = self.context.constant(1)
        self.generators = dict(zip(self.atoms, self.context.gens(), strict=False))

    @lru_cache(maxsize=256)  # noqa: B019  rings are kept anyway, and a polynomial may be large
    def fraction(self, expr: Expr) -> tuple[Poly, Poly]:
        """Numerator and denominator, in lowest terms."""
        if expr.is_Rational:
            return self.context.constant(expr.p if expr.q == 1 else fmpq(expr.p, expr.q)), self.one
        if not (expr.is_Add or expr.is_Mul):
            return (self.generators[expr], self.one) if expr in self.generators else self._power(*expr.args)
        check_time()
        (top, bottom), *others = map(self.fraction, expr.args)
        for a, b in others:
            if (len(top) + len(bottom)) * (len(a) + len(b)) > 100 * _MOST_TERMS:
                raise TooLarge
            if expr.is_Mul:
                top, bottom = top * a, bottom if b is self.one else bottom * b
            elif b == bottom:
                top = top + a
            else:
                common = b.gcd(bottom)
                top, bottom = top * (b / common) + a * (bottom / common), bottom * (b / common)
        if len(top) > _MOST_TERMS:
            raise TooLarge
        if bottom.is_constant():
            return (top if bottom.is_one() else top / bottom), self.one
        common = top.gcd(bottom)
        return top / common, bottom / common

    def _power(self, base: Expr, exponent: Integer) -> tuple[Poly, Poly]:
        (top, bottom), n = self.fraction(base), abs(exponent.p)
        for poly in (top, bottom):
            if math.comb(len(poly) + n, n) > _MOST_TERMS < math.prod(1 + n * int(d) for d in poly.degrees()):
                raise TooLarge
        if top.is_zero():
            raise Unsolved("a denominator is 0")
        return (top**n, bottom**n) if exponent.p > 0 else (bottom**n, top**n)

    def expr(self, poly: Poly) -> Expr:
        if poly.is_constant():
            return rational(poly.coeffs()[0]) if poly else ZERO
        terms = []
        for exponents, c in poly.terms():
            powers = [power(atom, fraction(int(k))) for atom, k in zip(self.atoms, exponents, strict=True) if k]
            terms.append(product(rational(c), *powers))
        return sum_of(*terms)

    def quotient(self, top: Poly, bottom: Poly) -> Expr:
        if bottom.is_constant():
            return self.expr(top / bottom)
        common = top.gcd(bottom)
        return quotient(self.expr(top / common), self.expr(bottom / common))

    def grouped(self, poly: Poly, positions: list[int]) -> dict[tuple[int, ...], Poly]:
        """The coefficient of each monomial in the atoms at these positions."""
        groups: dict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = defaultdict(dict)
        for exponents, c in poly.terms():
            rest = list(exponents)
            for position in positions:
                rest[position] = 0
            groups[tuple([int(exponents[position]) for position in positions])][tuple(rest)] = c
        return {key: self.context.from_dict(terms) for key, terms in groups.items()}

    def by_degree(self, poly: Poly, position: int) -> list[Poly]:
        """The coefficients of the powers of one atom, which are the remainders of dividing by it again and again."""
        atom, found = self.context.gen(position), list[Poly]()
        while poly or not found:
            poly, remainder = divmod(poly, atom)
            found.append(remainder)
        return found

    def holding(self, *xs: Expr) -> list[int]:
        return [position for position, atom in enumerate(self.atoms) if not symbols_in(atom).isdisjoint(xs)]


_ring = remembered(Ring)


def ring_of(*exprs: Expr) -> Ring:
    """The polynomials in the atoms of some expressions."""
    return _ring(atoms_of(*exprs))


def coefficients(expr: Expr, x: Expr, most_degree: int = MOST_DEGREE) -> list[Expr] | None:
    """[c₀, c₁, ...] where expr = c₀ + c₁x + ..., or None if it is no polynomial in x of at most that degree."""
    if x not in symbols_in(expr):
        return [expr]
    if expr == x:
        return [ZERO, ONE] if most_degree else None
    if (degree := degree_in(expr, x)) is None or degree > max(2 * most_degree, 4):
        return None
    found = _coefficients(expr, x)
    return list(found) if len(found) <= most_degree + 1 else None


def all_coefficients(expr: Expr, x: Expr) -> list[Expr]:
    """The same for what should be a polynomial. Raises Unsolved if it is none, or is too long to expand."""
    if (found := coefficients(expr, x)) is None:
        raise Unsolved("a polynomial is of too high a degree to expand")
    return found


@remembered
def _coefficients(expr: Expr, x: Expr) -> tuple[Expr, ...]:
    if slopes := _slopes(expr):
        return combination((ONE, expr), (negative(slopes[x]), x)), slopes[x]
    ring = ring_of(expr)
    top, bottom = ring.fraction(expr)
    polys = ring.by_degree(top, ring.atoms.index(x))
    return tuple(ring.quotient(poly, bottom) for poly in polys)


@remembered
def degree_in(expr: Expr, x: Expr) -> int | None:
    """A bound on the degree in x, read off without expanding; None if expr is not written as a polynomial in x."""
    if expr == x or x not in symbols_in(expr):
        return int(expr == x)
    if _is_whole_power(expr) and expr.exp.p > 0:
        inner = degree_in(expr.base, x)
        return inner and inner * expr.exp.p
    degrees = [degree_in(arg, x) for arg in expr.args] if expr.is_Add or expr.is_Mul else [None]
    known = [degree for degree in degrees if degree is not None]
    return None if None in degrees else max(known) if expr.is_Add else sum(known)


@remembered
def linear(expr: Expr, x: Expr) -> tuple[Expr, Expr] | None:
    """(slope, intercept) where expr is of degree 1 in x."""
    found = coefficients(expr, x, 1)
    return (found[1], found[0]) if found and len(found) == 2 else None


def statistics(expr: Expr, *xs: Expr) -> dict[Expr, Expr]:
    """expr as Σ coefficient · statistic, where only the statistics hold the xs.

    The rest stands under the statistic 1.
    """
    if symbols_in(expr).isdisjoint(xs):
        return {} if expr is ZERO else {ONE: expr}
    collected: dict[Expr, list[Expr]] = defaultdict(list)
    by_denominator: dict[frozenset[Expr], list[Expr]] = defaultdict(list)
    for term in Add.make_args(expr):
        if symbols_in(term).isdisjoint(xs):
            collected[ONE].append(term)
        else:
            below = (f.base for f in Mul.make_args(term) if f.is_Pow and f.exp.is_Integer and f.exp.p < 0)
            by_denominator[frozenset(base for base in below if not symbols_in(base).isdisjoint(xs))].append(term)
    for terms in by_denominator.values():
        ring = ring_of(group := sum_of(*terms))
        top, bottom = ring.fraction(group)
        positions = ring.holding(*xs)
        free, *others = ring.grouped(bottom, positions).values()
        for other in others:
            free = free.gcd(other)
        below_expr = ring.expr(bottom / free)
        for exponents, poly in ring.grouped(top, positions).items():
            monomial = product(*[power(ring.atoms[p], fraction(k)) for p, k in zip(positions, exponents, strict=True)])
            scale, statistic = quotient(monomial, below_expr).as_coeff_Mul()
            collected[statistic].append(product(scale, ring.quotient(poly, free)))
    return {statistic: total for statistic, terms in collected.items() if (total := sum_of(*terms)) is not ZERO}


def content_of(expr: Expr) -> Rational:
    """The positive number that leaves the terms with whole coefficients and no common factor."""
    numbers = [c for _, c in terms_of(expr)]
    return fraction(math.gcd(*[c.p for c in numbers]) or 1, math.lcm(*[c.q for c in numbers]))


def _slopes(expr: Expr) -> dict[Expr, Rational] | None:
    """The coefficient of each symbol, where expr is a sum of multiples of symbols and a number."""
    terms = terms_of(expr)
    is_affine = all(not factors or (len(factors) == 1 and factors[0].is_Symbol) for factors, _ in terms)
    return {factors[0]: c for factors, c in terms if factors} if is_affine else None


@remembered
def factored(expr: Expr) -> tuple[Rational, tuple[tuple[Expr, int], ...]]:
    """A number, and irreducible factors with their powers, negative in the denominator."""
    if expr.is_Add and (slopes := _slopes(expr)):
        content = content_of(expr) if slopes[min(slopes, key=sympy_order)].p > 0 else negative(content_of(expr))
        return content, ((expr if content is ONE else quotient(expr, content), 1),)
    if any(part.exp.is_Integer and abs(part.exp.p) > 200 for part in parts_of_kind(expr, Pow)):
        raise TooLarge
    ring = ring_of(expr)
    number, factors = fmpq(1), []
    for poly, sign in zip(ring.fraction(expr), (1, -1), strict=True):
        if len(poly) > 400 or poly.total_degree() > 200:
            raise TooLarge
        content, found = poly.factor() if poly is not ring.one else (1, [])
        number = number * content if sign > 0 else number / content
        factors += [(ring.expr(factor), sign * int(k)) for factor, k in found]
    return rational(number), tuple(factors)


def expanded(expr: Expr) -> Expr:
    ring = ring_of(expr)
    return ring.quotient(*ring.fraction(expr))


@remembered
def is_zero(expr: Expr) -> bool:
    """Whether expr vanishes as a rational function of its atoms."""
    return expr is ZERO or (not expr.is_Atom and not _slopes(expr) and ring_of(expr).fraction(expr)[0].is_zero())


def univariate(expr: Expr, x: Expr) -> tuple[fmpq_poly, fmpq_poly] | None:
    """Numerator and denominator, where expr is a rational function of x alone with rational coefficients."""
    if not atoms_of(expr) <= {x}:
        return None
    ring = ring_of(x)
    top, bottom = ({int(k[0]): c for k, c in poly.terms()} for poly in ring.fraction(expr))
    above, below = (fmpq_poly([terms.get(k, 0) for k in range(max(terms, default=0) + 1)]) for terms in (top, bottom))
    return above, below


def polynomial(poly: fmpq_poly, x: Expr) -> Expr:
    return sum_of(*[product(rational(c), power(x, fraction(k))) for k, c in enumerate(poly.coeffs()) if c])
