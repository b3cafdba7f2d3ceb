"""The boxes into which a region of the plane is cut, so that a function of two variables can be bounded on each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeGuard

from flint import arb, ctx

from symbayes.limits import check_time
from symbayes.numeric.cells import Cell, Formula, Unbounded
from symbayes.numeric.jets import Jet, PlaneJet
from symbayes.numeric.scaled import Scaled
from symbayes.numeric.taylor import NoBound

Box = tuple[Cell, Cell]
BoxFormula = Callable[[Box], Scaled]

_STRIDES = (4, 16, 64, 256, 1024)  # how many times deeper the layers toward an end reach, in turn


def along(side: int, f: Formula) -> BoxFormula:
    """A function of one of the two variables. Boxes share their sides, so its bounds are remembered."""
    known: dict[Cell, Scaled | None] = {}

    def bounds(box: Box) -> Scaled:
        if (cell := box[side]) not in known:
            known[cell] = None
            parts = cell.jet(f)
            known[cell] = Scaled(*(PlaneJet.along(side, part) if isinstance(part, Jet) else part for part in parts))
        if (found := known[cell]) is None:
            raise NoBound
        return found

    return bounds


@dataclass(frozen=True)
class Axis:
    lo: arb
    hi: arb
    landmarks: Sequence[arb]  # which the boxes must reach, however little lies before them

    def has_a_landmark_in(self, cell: Cell) -> bool:
        return any(cell.near < (mark - cell.origin) * cell.side < cell.far for mark in self.landmarks)


def middle(cell: Cell) -> Cell:
    return replace(cell, near=cell.cut(), far=cell.cut())


def layer_of(end: Cell, turn: int) -> tuple[Cell, Cell]:
    """A layer of a cell at an end, and what lies beyond it. Later turns reach deeper."""
    if end.is_tiny:
        raise Unbounded
    near, far = end.split(end.cut(_STRIDES[min(turn, len(_STRIDES) - 1)]))
    return (near, far) if end.is_endless else (far, near)


class Plane:
    """A function of two variables, to be bounded on boxes."""

    def __init__(self, formula: BoxFormula) -> None:
        self._formula, self._halves = formula, cache(lambda cell: cell.split(cell.cut()))

    def jet(self, box: Box) -> PlaneJet | None:
        check_time()
        try:
            jet = self._formula(box).plain()
            return jet if isinstance(jet, PlaneJet) and jet.values().is_finite() else None
        except NoBound:
            return None

    def side_to_mend(self, box: Box, last_side: int) -> int:
        """Where the function is not smooth on the box: the side whose shrinking would mend that, or each in turn."""
        x, y = box
        mends = [is_smooth(self.jet(thin)) for thin in ((middle(x), y), (x, middle(y)))]
        return mends.index(True) if mends[0] != mends[1] else 1 - last_side

    def halves(self, box: Box, side: int) -> list[Box]:
        if box[side].is_tiny:
            raise Unbounded
        return [(box[0], half) if side else (half, box[1]) for half in self._halves(box[side])]


def is_smooth(jet: PlaneJet | None) -> TypeGuard[PlaneJet]:
    return jet is not None and min(jet.over.prec, jet.across.prec) >= ctx.cap
