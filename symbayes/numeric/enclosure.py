"""Integrals and sums with a proved bound on their error.

The range is cut into cells, the one with the greatest error first. A cell's share is bounded by the range of the
function on it, by Gauss's rule with its remainder, or at an end by an expansion. All three hold over the whole cell, so
no mass can hide between the points at which the function is evaluated.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count

from flint import arb, ctx, fmpq, fmpq_poly

from symbayes.limits import check_time
from symbayes.numeric.balls import BITS, ONE, ZERO, Function, add, nearest_integer, precision
from symbayes.numeric.cells import Cell, Formula, Unbounded, cells_between
from symbayes.numeric.jets import Jet, series_of_length
from symbayes.numeric.scaled import typical, values_of
from symbayes.numeric.taylor import NoBound

_MOST_CELLS = 20_000
_ADDED_UP = 64  # terms: a cell of no more is summed one by one


def _recurrence(nodes: int, terms: int | None) -> list[fmpq]:
    """βₖ in pₖ₊₁ = w pₖ - βₖ pₖ₋₁: Legendre's polynomials, or Gram's for evenly spaced terms from -1 to 1."""
    spaced = [fmpq(terms**2 - k * k, (terms - 1) ** 2) if terms else 1 for k in range(1, nodes + 1)]
    return [fmpq(k * k, 4 * k * k - 1) * each for k, each in enumerate(spaced, 1)]


@lru_cache(maxsize=512)
def _remainder(nodes: int, terms: int | None) -> fmpq:
    """The mean of f less Gauss's rule is this, the mean of pₙ², times f's coefficient of w²ⁿ at some point."""
    return math.prod(_recurrence(nodes, terms))


@lru_cache(maxsize=512)
def _rule(nodes: int, terms: int | None, bits: int) -> list[tuple[arb, arb]]:
    """The roots of pₙ, and the weights mean(pₙ₋₁²) / (pₙ₋₁ pₙ') that give the mean of a polynomial of degree 2n - 1."""
    *betas, _ = _recurrence(nodes, terms)
    w = fmpq_poly([0, 1])
    before, last = fmpq_poly([1]), w
    for beta in betas:
        before, last = last, w * last - beta * before
    below = (before * last.derivative()).coeffs()
    with precision(bits + 4 * nodes):
        roots = [root.real for root, _ in last.complex_roots()]
        return [(x, math.prod(betas) / add(*[c * x**j for j, c in enumerate(below) if c])) for x in roots]


@dataclass(frozen=True)
class Share:
    """What is known of the integral or the sum over one cell."""

    cell: Cell
    error: arb
    value: arb | None = None  # None where Gauss's rule is yet to be applied
    size: arb = ZERO  # roughly the integral of |f|, where the error is smaller than that
    is_smooth: bool = False


def _within(cell: Cell, value: arb) -> Share:
    if not value.is_finite():
        raise NoBound
    return Share(cell, value.rad(), value, value.abs_lower())


class _Integral:
    def __init__(self, f: Function, formula: Formula, beside: arb = ZERO) -> None:
        self.f, self.formula, self.beside = f, formula, beside
        self.nodes, self.goal = (12, 2.0**-46) if ctx.prec <= BITS else (24, 2.0**-100)

    def terms(self, cell: Cell) -> int | None:
        return None

    def reach(self, cell: Cell) -> Cell:
        """Where the function is evaluated."""
        return cell

    def at_the_end(self, cell: Cell) -> Share:
        bounds, slope = cell.expansion(self.formula)
        return _within(cell, (slope * bounds.plain()).integral())

    def inside(self, cell: Cell) -> Share:
        jet, width = self.reach(cell).jet(self.formula).plain(), cell.far - cell.near
        share = _within(cell, width * values_of(jet))
        if not (isinstance(jet, Jet) and jet.over.prec > 2 * self.nodes):
            return share
        error = (width * jet.over[2 * self.nodes] * _remainder(self.nodes, self.terms(cell))).abs_upper()
        if not error < share.error:
            return replace(share, is_smooth=True)
        size = (width * typical(jet)).abs_lower()
        return Share(cell, error, None, size if error < size else share.size, True)

    def share(self, cell: Cell) -> Share:
        best = Share(cell, arb.pos_inf())
        with suppress(NoBound):
            best = self.inside(cell)
        if not best.is_smooth:
            with suppress(NoBound):
                best = min(best, self.at_the_end(cell), key=lambda share: share.error)
        return best

    def cut(self, share: Share) -> arb:
        cell = share.cell
        if share.is_smooth or not cell.is_at_an_end:
            return cell.cut()
        return cell.cut(16 if share.error.is_finite() else cell.depth.max(arb(8)))

    def value(self, share: Share) -> arb:
        if share.value is not None:
            return share.value
        check_time()
        cell, reach = share.cell, self.reach(share.cell)
        centre, radius = cell.point((reach.near + reach.far) / 2), (reach.far - reach.near) / 2
        rule = _rule(self.nodes, self.terms(cell), ctx.prec)
        mean = add(*[weight * self.f(centre + radius * node) for node, weight in rule])
        return mean * (cell.far - cell.near) + arb(0, share.error)

    def shares(self, cells: list[Cell]) -> Iterator[Share]:
        """Branch and bound, until each cell's error is negligible beside the greatest share."""
        heap: list[tuple[arb, int, Share]] = []
        order, greatest = count(), self.beside
        while True:
            with series_of_length(2 * self.nodes + 1):
                found = [self.share(cell) for cell in cells]
            # Of cells with no bound the newest goes first, so that a hopeless point is reached at once.
            for share in sorted(found, key=lambda share: share.cell.is_at_an_end):
                heapq.heappush(heap, (-share.error, -next(order), share))
                greatest = max(greatest, share.size)
            worst = heap[0][2]
            if worst.error <= greatest * self.goal or len(heap) > _MOST_CELLS or self.is_last(worst.cell):
                break
            heapq.heappop(heap)
            cells = list(worst.cell.split(self.cut(worst)))
        if not worst.error.is_finite():
            raise Unbounded
        return (share for *_, share in heap)

    def is_last(self, cell: Cell) -> bool:
        return cell.is_tiny

    def over(self, cells: list[Cell]) -> arb:
        return add(*map(self.value, self.shares(cells)))


class _Sum(_Integral):
    """The same against the counting measure. A cell holds its near end and not its far one."""

    def terms(self, cell: Cell) -> int:
        return nearest_integer(cell.far - cell.near)

    def reach(self, cell: Cell) -> Cell:
        return replace(cell, far=cell.far - 1)

    def at_the_end(self, cell: Cell) -> Share:
        if not cell.is_endless:
            raise NoBound
        bounds, one = cell.expansion(self.formula)
        return _within(cell, (one * bounds.plain()).sum())

    def share(self, cell: Cell) -> Share:
        if cell.is_endless or self.terms(cell) > _ADDED_UP:
            return super().share(cell)
        check_time()
        total = add(*[self.f(cell.point(cell.near + k)) for k in range(self.terms(cell))])
        return Share(cell, ZERO, total, total.abs_lower() if total.is_finite() else ZERO)

    def cut(self, share: Share) -> arb:
        """Cells of 2^j terms share their rules, which are slow to find."""
        cell = share.cell
        if cell.is_endless:
            return cell.cut(4 if share.error.is_finite() else cell.near)
        wanted = nearest_integer(cell.cut() - cell.near)
        return cell.near + min(2 ** (wanted - 1).bit_length(), 2 ** (self.terms(cell) - 1).bit_length() // 2)


def integral(f: Function, formula: Formula, lo: arb, hi: arb, beside: arb = ZERO) -> arb:
    """∫ f from lo up to hi. Raises Unbounded if some part of the range has no bound, as where it diverges.

    `beside` is the size of something that the result will be added to, which may make its own digits matter less.
    """
    return _Integral(f, formula, beside).over(cells_between(lo, hi))


def total(f: Function, formula: Formula, lo: arb, hi: arb, beside: arb = ZERO) -> arb:
    """Σ f(k) from lo up to hi, which are whole or infinite. Raises Unbounded as an integral does."""
    first, last = (arb(nearest_integer(end)) if end.is_finite() else end for end in (lo, hi))
    if first.is_finite() and last.is_finite():
        return _Sum(f, formula, beside).over([Cell(first, 1, ZERO, last - first + 1)])
    starts = [(first, 1)] if first.is_finite() else [(last, -1)] if last.is_finite() else [(ZERO, 1), (-ONE, -1)]
    rays = [Cell(origin, side, ZERO, arb.pos_inf()) for origin, side in starts]
    return _Sum(f, formula, beside).over([cell for ray in rays for cell in ray.split(arb(_ADDED_UP // 2))])


def mass_points(f: Function, formula: Formula, lo: arb, hi: arb) -> list[arb]:
    """A point in each of the cells that resolve f, so that no bump lies unseen between two."""
    return [share.cell.point(share.cell.cut()).mid() for share in _Integral(f, formula).shares(cells_between(lo, hi))]
