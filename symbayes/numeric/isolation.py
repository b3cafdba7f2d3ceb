"""Points so placed that no root of a function, or no turning point, can hide between two of them."""

from __future__ import annotations

import heapq
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from flint import arb

from symbayes.numeric.balls import ZERO
from symbayes.numeric.cells import Cell, Formula, Unbounded, cells_between
from symbayes.numeric.jets import Jet, series_of_length
from symbayes.numeric.scaled import Part, Scaled, sign_of, typical, values_of
from symbayes.numeric.taylor import NoBound

_MOST_CELLS = 20_000
_LENGTH = 9  # of a series: enough for the second derivative to be tightened
_LEVEL = 1e-11  # a function that varies by less than this share, toward an end, has reached its limit
_LEVEL_BELOW = 1e-7  # the same, for a stretch that is below the highest point
_DEEP = 2.0**64


def _halves(cell: Cell) -> tuple[Cell, Cell]:
    if cell.is_tiny:
        raise Unbounded
    return cell.split(cell.cut(cell.depth.max(arb(2)).min(arb(2) ** 32) if cell.is_at_an_end else 2))


def _vanishes_at_most_once(part: Part) -> bool:
    return bool(sign_of(part) or (isinstance(part, Jet) and part.derivative().sign()))


def _inner_ends(cells: list[Cell], lo: arb, hi: arb) -> list[arb]:
    points = sorted({cell.point(d).mid() for cell in cells for d in (cell.near, cell.far) if d.is_finite()})
    return [x for x in points if lo < x < hi]


def around_roots(f: Formula, lo: arb, hi: arb) -> list[arb]:
    """Points with at most one root between any two, and none beyond the outermost.

    Roots closer than the precision can part count as one. Raises Unbounded if no such points are found.
    """

    def is_settled(cell: Cell) -> bool:
        with suppress(NoBound):
            factor = cell.jet(f).factor
            if sign_of(factor) if cell.is_at_an_end else _vanishes_at_most_once(factor):
                return True
        with suppress(NoBound):
            return bool(cell.expansion(f)[0].sign())
        return cell.is_tiny and not cell.is_at_an_end

    pending, done = cells_between(lo, hi), list[Cell]()
    with series_of_length(_LENGTH):
        while pending:
            if len(done) > _MOST_CELLS:
                raise Unbounded
            if is_settled(cell := pending.pop()):
                done.append(cell)
            else:
                pending += sorted(_halves(cell), key=lambda half: half.is_at_an_end)
    return _inner_ends(done, lo, hi)


@dataclass(frozen=True)
class Relief:
    """Points with at most one turning point between any two, and none beyond the outermost.

    The exceptions are stretches on which the function is very low or all but flat, or grows without limit.
    `blind` holds its least and greatest heights on each.
    """

    points: list[arb]
    reached: arb  # a height that the function is known to reach
    blind: list[tuple[arb, arb]]


def _slope(bounds: Scaled) -> Part:
    """(g e^E)' = (g' + g E') e^E."""
    factor, exponent = (part.derivative() if isinstance(part, Jet) else ZERO for part in bounds)
    return factor + bounds.factor * exponent


def _survey(f: Formula, cell: Cell) -> tuple[arb, arb, arb, bool]:
    """Bounds on the function, a height that it reaches, and whether its turning points in the cell are known."""
    least, most, reached = arb.neg_inf(), arb.pos_inf(), ZERO
    with suppress(NoBound):
        bounds = cell.jet(f)
        heights = values_of(plain := bounds.plain())
        least, most, reached = heights.lower(), heights.upper(), max(ZERO, typical(plain).lower())
        slope = _slope(bounds)
        is_flat = isinstance(slope, arb) and slope.is_zero()
        if is_flat or (sign_of(slope) if cell.is_at_an_end else _vanishes_at_most_once(slope)):
            return least, most, reached, True
    if cell.is_at_an_end:
        with suppress(NoBound):
            ends = cell.expansion(f)[0].ends()
            least, most = max(least, ends[0]), min(most, ends[1])
    return least, most, reached, False


def around_turning_points(f: Formula, lo: arb, hi: arb, faint: float) -> Relief:
    """Branch and bound, the highest cell first. What is below `faint` times a height reached is passed over.

    Raises Unbounded if the function has no bound somewhere, or too many turning points.
    """
    heap: list[tuple[arb, int, arb, Cell]] = []
    cells, seen, order, best = cells_between(lo, hi), list[Cell](), count(), ZERO
    blind: list[tuple[arb, arb]] = []
    with series_of_length(_LENGTH):
        while cells:
            seen += cells
            if len(seen) > _MOST_CELLS:
                raise Unbounded
            for cell in sorted(cells, key=lambda cell: cell.is_at_an_end):
                least, most, reached, is_known = _survey(f, cell)
                best = max(best, reached)
                if not is_known:
                    heapq.heappush(heap, (-most, -next(order), least, cell))
            cells = []
            while heap and not cells:
                depth, _, least, cell = heapq.heappop(heap)
                if -depth < best * faint or _is_level(cell, least, -depth, best):
                    blind.append((least, -depth))
                else:
                    cells = list(_halves(cell))
    return Relief(_inner_ends(seen, lo, hi), best, blind)


def _is_level(cell: Cell, least: arb, most: arb, best: arb) -> bool:
    """Whether the function is all but flat on the cell, or grows without limit at an end."""
    if most < best and (cell.is_tiny or most - least < most * _LEVEL_BELOW):
        return True
    if not cell.is_at_an_end:
        return bool(cell.is_tiny and most.is_finite())
    return bool(cell.depth > _DEEP and (most - least < most * _LEVEL or (least > 0 and not most.is_finite())))
