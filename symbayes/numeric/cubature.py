"""Double integrals, by branch and bound on boxes.

Inside a rectangle the error is proved, as it is in one dimension, so no peak there can hide. The rectangle grows by
layers toward each end until the outermost holds nothing that matters. That the rest holds less still is an estimate.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count, product

from flint import arb, arb_mat, ctx

from symbayes.limits import check_time
from symbayes.numeric import rules
from symbayes.numeric.balls import BITS, ZERO, add
from symbayes.numeric.boxes import Axis, Box, BoxFormula, Plane, is_smooth, layer_of, middle
from symbayes.numeric.cells import Cell, Unbounded, cells_between
from symbayes.numeric.grids import OnAGrid
from symbayes.numeric.jets import PlaneJet, series_of_length

_NODES = 12  # the most, along one side of a box
_SLIVER = 2**16  # a box with no bound at an end, this much thinner than its layer, is taken to touch a singular point
_MOST_BOXES, _MOST_LAYERS = 2500, 32


class _SingularEnd(Unbounded):
    pass


@dataclass(frozen=True)
class Found:
    value: arb
    is_settled: bool  # or the boxes ran out, and the ball is wide
    is_proved: bool  # whether the rectangle is the whole range


@dataclass(frozen=True)
class _Share:
    box: Box
    layers: Box  # those that the box was cut from
    error: arb
    side: int  # to cut next; where f is not smooth, the one that was cut last
    size: arb = ZERO
    jet: PlaneJet | None = None


def _area(box: Box) -> arb:
    return (box[0].far - box[0].near) * (box[1].far - box[1].near)


def _nodes(cell: Cell, nodes: int) -> tuple[list[arb], list[arb]]:
    """Gauss's points in the cell, and their weights."""
    rule, centre, radius = rules.rule(nodes, ctx.prec), cell.centre, cell.radius
    return [centre + radius * node for node, _ in rule], [weight for _, weight in rule]


class _Cubature:
    def __init__(self, f: OnAGrid, formula: BoxFormula, beside: arb) -> None:
        self.f, self.plane, self.greatest = f, Plane(formula), beside
        self.goal = 2.0**-34 if ctx.prec <= BITS else 2.0**-50
        self.heap: list[tuple[arb, int, _Share]] = []
        self.order = count()

    @property
    def allowed(self) -> arb:
        return self.greatest * self.goal

    def share(self, box: Box, layers: Box, last_side: int) -> _Share:
        jet, area = self.plane.jet(box), _area(box)
        error = arb.pos_inf() if jet is None else (area * jet.values()).rad()
        if not is_smooth(jet):
            return _Share(box, layers, error, last_side, ZERO, jet)
        along = [(area * s[2 * _NODES] * rules.remainder(_NODES)).abs_upper() for s in (jet.over, jet.across)]
        error, size = min(error, (along[0] + along[1]).upper()), (area * jet.typical()).abs_lower()
        return _Share(box, layers, error, int(along[1] > along[0]), size if error < size else ZERO, jet)

    def add(self, shares: Iterable[_Share]) -> None:
        for share in shares:
            heapq.heappush(self.heap, (-share.error, -next(self.order), share))
            self.greatest = max(self.greatest, share.size)

    def refine(self) -> bool:
        """Whether every box's error could be made negligible."""
        while (worst := self.heap[0][2]).error > self.allowed:
            if len(self.heap) > _MOST_BOXES:
                return False
            heapq.heappop(self.heap)
            pairs = zip(worst.box, worst.layers, strict=True)
            if worst.jet is None and any(
                cell.near.is_zero() and cell.far * _SLIVER < layer.far for cell, layer in pairs
            ):
                raise _SingularEnd
            side = worst.side if is_smooth(worst.jet) else self.plane.side_to_mend(worst.box, worst.side)
            self.add(self.share(box, worst.layers, side) for box in self.plane.halves(worst.box, side))
        return True

    def value(self, share: _Share, allowed: arb) -> arb:
        """By the fewest nodes along each side that keep the error within what is allowed."""
        check_time()
        if (jet := share.jet) is None:
            return arb(0, arb.pos_inf())
        area, chosen = _area(share.box), []
        if (rough := area * jet.values()).rad() <= max(share.error, allowed / 4) or not is_smooth(jet):
            return rough
        for series in (jet.over, jet.across):
            errors = ((n, (area * series[2 * n] * rules.remainder(n)).abs_upper()) for n in range(2, _NODES + 1))
            chosen.append(next((n, error) for n, error in errors if n == _NODES or error < allowed / 4))
        (m, first), (n, second) = chosen
        (xs, us), (ys, vs) = _nodes(share.box[0], m), _nodes(share.box[1], n)
        mean = (arb_mat(1, m, us) * arb_mat(m, n, self.f(xs, ys)) * arb_mat(n, 1, vs))[0, 0]
        return mean * area + arb(0, (first + second).upper())


def integral(f: OnAGrid, formula: BoxFormula, axes: Sequence[Axis], beside: arb) -> Found:
    """∫∫ f dy dx. Raises Unbounded where f has no bound, or does not die out."""
    if not all(axis.lo < axis.hi for axis in axes):
        raise Unbounded
    with series_of_length(2 * _NODES + 1):
        try:
            return _by_layers(_Cubature(f, formula, beside), axes, to_the_ends=True)
        except _SingularEnd:
            return _by_layers(_Cubature(f, formula, beside), axes, to_the_ends=False)


def _by_layers(work: _Cubature, axes: Sequence[Axis], to_the_ends: bool) -> Found:
    """With `to_the_ends`, a finite end at which f looks smooth is part of the rectangle from the start."""
    layers: tuple[list[Cell], list[Cell]] = [], []
    beyond: dict[Cell, tuple[int, Cell, int]] = {}  # for each outermost layer: its side, the rest of that end, its turn

    def extend(side: int, cell: Cell) -> None:
        layers[side].append(cell)
        boxes = product(layers[0], [cell]) if side else product([cell], layers[1])
        work.add(work.share(box, box, 0) for box in boxes)

    def deepen(side: int, end: Cell, turn: int) -> None:
        layer, rest = layer_of(end, turn)
        extend(side, layer)
        if axes[side].has_a_landmark_in(rest):
            deepen(side, rest, turn + 1)
        else:
            beyond[layer] = side, rest, turn + 1

    def looks_smooth(side: int, end: Cell) -> bool:
        other = axes[1 - side]
        box = replace(end, far=end.far / 2**20), middle(cells_between(other.lo, other.hi)[0])
        return is_smooth(work.plane.jet(box[::-1] if side else box))

    for side, axis in enumerate(axes):
        for cell in cells_between(axis.lo, axis.hi):
            if not cell.is_endless and (axis.lo < cell.origin < axis.hi or (to_the_ends and looks_smooth(side, cell))):
                extend(side, cell)
            else:
                deepen(side, cell, 0)
    while is_settled := work.refine():
        heavy = {layer for *_, share in work.heap if share.size > 4 * work.allowed for layer in share.layers}
        if not (unfinished := [layer for layer in beyond if layer in heavy]):
            break
        if len(layers[0]) + len(layers[1]) > _MOST_LAYERS:
            raise Unbounded
        for layer in unfinished:
            deepen(*beyond.pop(layer))
    allowed = work.allowed if is_settled else max(work.greatest / 2**12, work.heap[0][2].error)
    values = [(share, work.value(share, allowed)) for *_, share in work.heap]
    outermost = add(ZERO, *[value.abs_upper() for share, value in values if not beyond.keys().isdisjoint(share.layers)])
    return Found(add(*[value for _, value in values]) + arb(0, outermost.upper()), is_settled, not beyond)
