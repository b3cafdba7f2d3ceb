"""Where a function of two variables is highest, by branch and bound on boxes."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from itertools import count, product

from flint import arb

from symbayes.numeric.balls import ZERO
from symbayes.numeric.boxes import Axis, Box, BoxFormula, Plane, is_smooth, layer_of
from symbayes.numeric.cells import Cell, Unbounded, cells_between
from symbayes.numeric.jets import PlaneJet, series_of_length

_MOST_BOXES = 2500
_LAYERS = 3  # toward each end, unless a landmark lies deeper
_LEVEL = 0.02  # a box on which the function varies by less than this share is not cut


def _cells(axis: Axis) -> list[Cell]:
    cells = []
    for rest in cells_between(axis.lo, axis.hi):
        if axis.lo < rest.origin < axis.hi and not rest.is_endless:
            cells.append(rest)
            continue
        for turn in count():
            if turn >= _LAYERS and not axis.has_a_landmark_in(rest):
                break
            layer, rest = layer_of(rest, turn)
            cells.append(layer)
    return cells


def near_the_top(formula: BoxFormula, axes: Sequence[Axis]) -> list[tuple[arb, arb]]:
    """The centres of small boxes, outside which the function is lower than at one of them, as far as the layers reach.

    Raises Unbounded if that cannot be shown.
    """
    plane, order, best = Plane(formula), count(), ZERO
    heap: list[tuple[arb, int, Box, PlaneJet | None, int]] = []
    level: list[tuple[arb, Box]] = []
    boxes, side = list(product(_cells(axes[0]), _cells(axes[1]))), 0
    with series_of_length(8):
        while boxes or (heap and -heap[0][0] >= best):
            for box in boxes:
                if (number := next(order)) > _MOST_BOXES:
                    raise Unbounded
                jet = plane.jet(box)
                best = best if jet is None else max(best, jet.typical().lower())
                heapq.heappush(heap, (arb.neg_inf() if jet is None else -jet.ends()[1], -number, box, jet, side))
            depth, _, box, jet, side = heapq.heappop(heap)
            if -depth < best or (jet is not None and jet.values().rad() < _LEVEL * best):
                level.append((-depth, box))
                boxes = []
            else:
                side = (
                    int(jet.across[1].abs_upper() > jet.over[1].abs_upper())
                    if is_smooth(jet)
                    else plane.side_to_mend(box, side)
                )
                boxes = plane.halves(box, side)
    return [(x.centre.mid(), y.centre.mid()) for most, (x, y) in level if most >= best]
