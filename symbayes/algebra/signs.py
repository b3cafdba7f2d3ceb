"""Sets of signs, and the signs of a polynomial over a region.

A polynomial's sign is proved by putting x = lo + t or x = (lo + hi t)/(1 + t), with t > 0, and finding every
coefficient of one sign.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from flint import fmpq_poly
from sympy import Expr

from symbayes.algebra.rational import Poly, TooLarge, ring_of
from symbayes.expressions.assembly import remembered
from symbayes.expressions.core import is_infinite, symbols_in
from symbayes.limits import check_time
from symbayes.numeric import balls

Signs = frozenset[int]
POSITIVE, NEGATIVE, NIL, ANY = Signs({1}), Signs({-1}), Signs({0}), Signs({-1, 0, 1})
NOT_NEGATIVE = Signs({0, 1})
_MOST_DEGREE = 60


@cache
def of_product(a: Signs, b: Signs) -> Signs:
    return Signs(x * y for x in a for y in b)


@cache
def of_sum(a: Signs, b: Signs) -> Signs:
    return Signs(s for x in a for y in b for s in (ANY if x * y < 0 else [x or y]))


Bounds = tuple[Expr, Expr, Expr, bool]  # an atom, its ends, and whether it reaches them


@remembered
def signs_within(expr: Expr, bounds: tuple[Bounds, ...]) -> Signs:
    """The signs of a rational function of some atoms, whose ends may hold the atoms that come after them."""
    try:
        region = _region(bounds)
        return of_product(*map(region.by_factors, region.ring.fraction(expr)))
    except TooLarge:
        return ANY


class _Side(NamedTuple):
    position: int  # of its atom in the ring
    lo: Poly | None  # None where the end is infinite, or is no polynomial
    hi: Poly | None
    closed: bool


class _Region:
    def __init__(self, bounds: tuple[Bounds, ...]) -> None:
        self.ring, self.bounds = ring_of(*[each[0] for each in bounds]), bounds
        self.sides = [
            _Side(self.ring.atoms.index(atom), self._end(lo), self._end(hi), closed) for atom, lo, hi, closed in bounds
        ]

    def _end(self, end: Expr) -> Poly | None:
        top, bottom = (None, None) if is_infinite(end) else self.ring.fraction(end)
        return top if bottom and bottom.is_one() else None

    def by_factors(self, poly: Poly) -> Signs:
        found = self.signs(poly)
        if found == ANY and len(poly) < 100 and 1 < poly.total_degree() < _MOST_DEGREE:
            content, factors = poly.factor()
            found = POSITIVE if content > 0 else NEGATIVE
            for factor, k in factors:
                each = self._between_roots(factor) if (each := self.signs(factor)) == ANY else each
                found = of_product(found, each if k % 2 else Signs(s * s for s in each))
        return found

    def _between_roots(self, poly: Poly) -> Signs:
        """The sign of an irreducible polynomial in one symbol, where no real root is in the symbol's range."""
        degrees = poly.degrees()
        [(x, lo, hi, _), *others] = [
            b for b, side in zip(self.bounds, self.sides, strict=True) if degrees[side.position]
        ]
        if others or not x.is_Symbol or symbols_in(lo) or symbols_in(hi):
            return ANY
        in_x = fmpq_poly([c.leading_coefficient() for c in self.ring.by_degree(poly, self.ring.atoms.index(x))])
        with balls.precision():
            roots = [root.real for root, _ in in_x.complex_roots() if root.imag.is_zero()]
            above = [root > balls.ball(hi) for root in roots if not root < balls.ball(lo)]
        return ANY if not all(above) else POSITIVE if (poly.leading_coefficient() > 0) != len(above) % 2 else NEGATIVE

    def signs(self, poly: Poly, first: int = 0) -> Signs:
        """The signs of a polynomial in the atoms of the sides from the `first` on."""
        if poly.is_constant():
            return NIL if poly.is_zero() else POSITIVE if poly.leading_coefficient() > 0 else NEGATIVE
        check_time()
        degrees = poly.degrees()
        for later, side in enumerate(self.sides[first:], first + 1):  # noqa: B007
            if degree := degrees[side.position]:
                break
        else:
            return ANY
        if degree > _MOST_DEGREE or not (terms := self._in_t(poly, side)):
            return ANY
        total, each = NIL, []
        for term in terms:
            each.append(self.signs(term, later))
            if (total := of_sum(total, each[-1])) == ANY:
                return ANY
        at_an_end = 0 in each[0] or (0 in each[-1] and side.lo is not None and side.hi is not None)
        return total | NIL if side.closed and at_an_end else total

    def _in_t(self, poly: Poly, side: _Side) -> list[Poly]:
        """Coefficients whose common sign, if they have one, is the polynomial's along this side."""
        ring, (position, lo, hi, _) = self.ring, side
        terms, t = ring.by_degree(poly, position), ring.context.gen(position)
        if lo is None and hi is None:
            if len(terms) == 3 and terms[1]:  # a quadratic keeps its sign if its discriminant is negative
                return [terms[2] * (4 * terms[0] * terms[2] - terms[1] ** 2), terms[2]]
            return [] if any(terms[1::2]) else terms
        if hi is None and not lo:
            return terms
        top = hi - t if lo is None else lo + t if hi is None else lo + hi * t
        bottom = ring.one if lo is None or hi is None else 1 + t
        moved, scale = terms[-1], ring.one
        for c in terms[-2::-1]:  # Horner's rule, with the denominator cleared
            scale = scale * bottom
            moved = moved * top + c * scale
        found = ring.by_degree(moved, position)
        return found + [ring.one * 0] * (len(terms) - len(found))


_region = remembered(_Region)
