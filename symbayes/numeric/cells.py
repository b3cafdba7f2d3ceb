"""The cells into which a range is cut, so that a function can be bounded on each."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

from flint import arb, ctx

from symbayes.limits import check_time
from symbayes.numeric.balls import ONE, ZERO
from symbayes.numeric.expansions import Beyond, Expansion
from symbayes.numeric.jets import Jet
from symbayes.numeric.scaled import Scaled
from symbayes.numeric.taylor import NoBound

Formula = Callable[[Scaled], Scaled]  # from bounds on x to bounds on f(x); it raises NoBound where it finds none

_FIRST_CUT = arb(4)  # from a finite end toward an infinite one
_FARTHEST = arb(2) ** 4096  # beyond any number that can be typed


class Unbounded(Exception):
    """Cutting the range does not bound the function: that must be left to an estimate."""


@dataclass(frozen=True, eq=False)
class Cell:
    """x = origin + side · d, for d from near to far. An end of the range is at d = 0 or at d = ∞."""

    origin: arb
    side: int
    near: arb
    far: arb

    def point(self, distance: arb) -> arb:
        return self.origin + self.side * distance

    @property
    def centre(self) -> arb:
        return self.point((self.near + self.far) / 2)

    @property
    def radius(self) -> arb:
        return (self.far - self.near) / 2

    @property
    def is_endless(self) -> bool:
        return not self.far.is_finite()

    @property
    def is_at_an_end(self) -> bool:
        return self.is_endless or self.near.is_zero()

    @property
    def depth(self) -> arb:
        """Of a cell at an end: the least value of t, which is d toward infinity and 1/d toward the origin."""
        return self.near if self.is_endless else 1 / self.far

    @property
    def is_tiny(self) -> bool:
        """Whether the precision, or any sense, ends here."""
        if self.is_at_an_end and self.depth > _FARTHEST:
            return True
        return bool((self.far - self.near) * 2 ** (ctx.prec - 28) < abs(self.origin) + self.near)

    def jet(self, f: Formula) -> Scaled:
        check_time()
        if self.is_endless:
            raise NoBound
        return f(Scaled(Jet.variable(self.centre, self.radius)))

    def expansion(self, f: Formula) -> tuple[Scaled, Expansion]:
        """f as a function of t in a cell at an end, and |dx/dt|."""
        check_time()
        if not (self.is_at_an_end and self.depth >= 2):
            raise NoBound
        beyond, p = Beyond(self.depth), 1 if self.is_endless else -1
        x = Expansion({(0, 0): self.origin, (p, 0): arb(self.side)}, beyond)
        return f(Scaled(x)), Expansion({(p - 1, 0): ONE}, beyond)

    def cut(self, stride: arb | int = 2) -> arb:
        """The middle on a scale of logarithms or a plain one; at an end, `stride` times deeper."""
        if self.is_endless:
            return (self.near * stride).mid()
        if self.near.is_zero():
            least = abs(self.origin) * 2.0 ** (27 - ctx.prec)
            return (self.far / stride).max(least).mid()
        return ((self.near * self.far).sqrt() if self.far > 3 * self.near else (self.near + self.far) / 2).mid()

    def split(self, cut: arb) -> tuple[Cell, Cell]:
        return replace(self, far=cut), replace(self, near=cut)


def cells_between(lo: arb, hi: arb) -> list[Cell]:
    """Cells that cover the range. 0 counts as an end, since many formulas are singular there or need every scale."""
    cells: list[Cell] = []
    for a, b in pairwise([lo, ZERO, hi] if lo < 0 < hi else [lo, hi]):
        if a.is_finite() and b.is_finite():
            cells += [Cell(a, 1, ZERO, (b - a) / 2), Cell(b, -1, ZERO, (b - a) / 2)]
        else:
            origin, side = (a, 1) if a.is_finite() else (b, -1)
            cells += Cell(origin, side, ZERO, arb.pos_inf()).split(_FIRST_CUT.max(abs(origin).mid()).mid())
    return cells
