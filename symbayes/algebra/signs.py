"""Sets of signs, and the signs of a polynomial over a region.

A polynomial's sign is proved by putting x = lo + t or x = (lo + hi t)/(1 + t), with t > 0, and finding every
coefficient of one sign.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from symbayes.algebra.rational import Poly, Ring
from symbayes.limits import check_time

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


class Side(NamedTuple):
    """One atom of a ring, between two polynomials in later ones. An end that is None bounds nothing."""

    position: int
    lo: Poly | None
    hi: Poly | None
    closed: bool


class Region(NamedTuple):
    ring: Ring
    sides: list[Side]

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

    def _in_t(self, poly: Poly, side: Side) -> list[Poly]:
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
