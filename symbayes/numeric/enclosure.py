"""Integrals and sums with a proved bound on their error.

The range is cut into cells, the one with the greatest error first. A cell's share is bounded by the range of the
function on it, by Gauss's rule with its remainder, or at an end by an expansion. All three hold over the whole cell, so
no mass can hide between the points at which the function is evaluated.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count

from flint import arb, ctx

from symbayes.limits import check_time
from symbayes.numeric import rules
from symbayes.numeric.balls import BITS, ONE, ZERO, Function, add, nearest_integer
from symbayes.numeric.cells import Cell, Formula, Unbounded, cells_between
from symbayes.numeric.jets import Jet, series_of_length
from symbayes.numeric.scaled import typical, values_of
from symbayes.numeric.taylor import NoBound

_MOST_CELLS = 20_000
_ADDED_UP = 64  # terms: a cell of no more is summed one by one


@dataclass(frozen=True)
class Integrand:
    f: Function
    formula: Formula
    on_integers: bool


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

    def cover(self, lo: arb, hi: arb) -> list[Cell]:
        return cells_between(lo, hi)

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
        error = (width * jet.over[2 * self.nodes] * rules.remainder(self.nodes, self.terms(cell))).abs_upper()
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
        centre, radius = reach.centre, reach.radius
        rule = rules.rule(self.nodes, ctx.prec, self.terms(cell))
        mean = add(*[weight * self.f(centre + radius * node) for node, weight in rule])
        return mean * (cell.far - cell.near) + arb(0, share.error)

    def shares(self, lo: arb, hi: arb) -> Iterator[Share]:
        """Branch and bound, until each cell's error is negligible beside the greatest share."""
        heap: list[tuple[arb, int, Share]] = []
        cells, order, greatest = self.cover(lo, hi), count(), self.beside
        while True:
            with series_of_length(2 * self.nodes + 1):
                found = [self.share(cell) for cell in cells]
            # Of cells with no bound the newest goes first, so that a hopeless point is reached at once.
            for share in sorted(found, key=lambda share: share.cell.is_at_an_end):
                heapq.heappush(heap, (-share.error, -next(order), share))
                greatest = max(greatest, share.size)
            worst = heap[0][2]
            if worst.error <= greatest * self.goal or len(heap) > _MOST_CELLS or worst.cell.is_tiny:
                break
            heapq.heappop(heap)
            cells = list(worst.cell.split(self.cut(worst)))
        if not worst.error.is_finite():
            raise Unbounded
        return (share for *_, share in heap)


class _Sum(_Integral):
    """The same against the counting measure. A cell holds its near end and not its far one."""

    def cover(self, lo: arb, hi: arb) -> list[Cell]:
        first, last = (arb(nearest_integer(end)) if end.is_finite() else end for end in (lo, hi))
        if first.is_finite() and last.is_finite():
            return [Cell(first, 1, ZERO, last - first + 1)]
        starts = [(first, 1)] if first.is_finite() else [(last, -1)] if last.is_finite() else [(ZERO, 1), (-ONE, -1)]
        rays = [Cell(origin, side, ZERO, arb.pos_inf()) for origin, side in starts]
        return [cell for ray in rays for cell in ray.split(arb(_ADDED_UP // 2))]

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


def _method(integrand: Integrand, beside: arb = ZERO) -> _Integral:
    return (_Sum if integrand.on_integers else _Integral)(integrand.f, integrand.formula, beside)


def total(integrand: Integrand, lo: arb, hi: arb, beside: arb = ZERO) -> arb:
    """∫ f or Σ f from lo up to hi. Raises Unbounded if some part of the range has no bound, as where it diverges.

    `beside` is the size of something that the result will be added to, which may make its own digits matter less.
    """
    method = _method(integrand, beside)
    return add(*map(method.value, method.shares(lo, hi)))


def mass_points(integrand: Integrand, lo: arb, hi: arb) -> list[arb]:
    """A point in each of the cells that resolve f, so that no bump lies unseen between two."""
    return [share.cell.point(share.cell.cut()).mid() for share in _method(integrand).shares(lo, hi)]
