"""A function on a bounded range, as bounds on its Taylor coefficients that hold at every point of the range."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from flint import arb, arb_poly, arb_series, ctx

from symbayes.numeric import taylor
from symbayes.numeric.balls import ONE, precision
from symbayes.numeric.taylor import NoBound

_AT_THE_CENTRE = 6  # coefficients
_ANYWHERE = [arb(0, 1), ONE]  # a shift to any point of the range


@contextmanager
def series_of_length(length: int) -> Iterator[None]:
    """FLINT cuts every series at one length, which like the precision is one setting for the whole process."""
    with precision(ctx.prec):
        before, ctx.cap = ctx.cap, length
        try:
            yield
        finally:
            ctx.cap = before


class Jet:
    """f(centre + radius w) for -1 ≤ w ≤ 1.

    `over` holds the coefficients in w about any point of the range, and `centre` the first few about the middle.
    Where f may have a kink or a jump, each holds only a value.
    """

    __slots__ = ("_is_tight", "centre", "over")

    def __init__(self, over: arb_series, centre: arb_series, is_tight: bool = False) -> None:
        self.over, self.centre, self._is_tight = over, centre, is_tight

    @classmethod
    def variable(cls, centre: arb, radius: arb) -> Jet:
        over = arb_series([centre + radius * _ANYWHERE[0], radius], prec=ctx.cap)
        return cls(over, arb_series([centre, radius], prec=_AT_THE_CENTRE), True)

    @staticmethod
    def anywhere_in(values: arb) -> Jet:
        """A function of which only the range is known."""
        return Jet(series := arb_series([values], prec=1), series, True)

    def __add__(self, other: Jet | arb) -> Jet:
        if isinstance(other, Jet):
            return Jet(self.over + other.over, self.centre + other.centre)
        return Jet(self.over + other, self.centre + other, self._is_tight)

    def __mul__(self, other: Jet | arb) -> Jet:
        if isinstance(other, Jet):
            over = taylor.starting_at(taylor.product(self.over[0], other.over[0]), self.over * other.over)
            return Jet(over, self.centre * other.centre)
        return Jet(self.over * other, self.centre * other, self._is_tight)

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, n: int) -> Jet:
        over, centre = (taylor.repeated(series, n) for series in (self.tightened(), self.centre))
        return Jet(taylor.starting_at(taylor.whole_power(self.over[0], n), over), centre)

    def tightened(self) -> arb_series:
        """Taylor's theorem about the centre gives a second bound on the first coefficients, and both hold.

        Without it, terms that nearly cancel, as those of a log-likelihood do at its peak, would add up their ranges.
        """
        known = self.centre.prec
        if not self._is_tight and self.over.prec > known:
            second = arb_poly([*(self.centre[j] for j in range(known)), self.over[known]])(arb_poly(_ANYWHERE))
            self.over, self._is_tight = arb_series(self.over), True
            for j in range(known):
                self.over[j] = self.over[j].intersection(second[j])
        return self.over

    def values(self) -> arb:
        if not (values := self.tightened()[0]).is_finite():
            raise NoBound
        return values

    def typical(self) -> arb:
        return self.centre[0]

    def sign(self) -> int:
        """1 or -1 where that is certain throughout, and otherwise 0."""
        values = self.over[0] if not self.over[0].contains(0) else self.values()
        return int(values > 0) - int(values < 0)

    def ends(self) -> tuple[arb, arb]:
        return (values := self.values()).lower(), values.upper()

    def through(self, f: taylor.Smooth) -> Jet:
        return Jet(f(self.tightened()), f(self.centre))

    def composed(self, over: arb_series, centre: arb_series) -> Jet:
        """f of this function, given f's coefficients about any of its values, and about that at the centre."""
        return Jet(taylor.composed(over, self.over), taylor.composed(centre, self.centre))

    def exp(self) -> Jet:
        return self.through(taylor.exp)

    def log(self) -> Jet:
        return self.through(taylor.log)

    def log_gamma(self) -> Jet:
        return self.through(taylor.log_gamma)

    def derivative(self) -> Jet:
        """With respect to w."""
        if self.over.prec < 2:
            raise NoBound
        return Jet(self.over.derivative(), self.centre.derivative())

    def antiderivative(self, values: arb, at_the_centre: arb) -> Jet:
        return Jet(
            taylor.starting_at(values, self.over.integral()), taylor.starting_at(at_the_centre, self.centre.integral())
        )
