"""A function on a bounded range, as bounds on its Taylor coefficients that hold at every point of the range."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from flint import arb, arb_poly, arb_series, ctx

from symbayes.numeric import taylor
from symbayes.numeric.balls import ONE, precision
from symbayes.numeric.taylor import NoBound

_AT_THE_CENTRE = 6  # coefficients
_ANY = arb(0, 1)  # value of w
_ANYWHERE = [_ANY, ONE]  # a shift to any point of the range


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
        over = arb_series([centre + radius * _ANY, radius], prec=ctx.cap)
        return cls(over, arb_series([centre, radius], prec=_AT_THE_CENTRE), True)

    def anywhere_in(self, values: arb) -> Jet:
        """A function on the same range, of which only the values are known."""
        return Jet(series := arb_series([values], prec=1), series, True)

    def __add__(self, other: Jet | arb) -> Jet:
        if isinstance(other, Jet):
            return Jet(self.over + other.over, self.centre + other.centre)
        return Jet(self.over + other, self.centre + other, self._is_tight)

    def __mul__(self, other: Jet | arb) -> Jet:
        if isinstance(other, Jet):
            return Jet(taylor.times(self.over, other.over), self.centre * other.centre)
        return Jet(self.over * other, self.centre * other, self._is_tight)

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, n: int) -> Jet:
        return self.through(lambda s: taylor.raised(s, n))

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

    def antiderivative(self, slope: Jet | arb, values: arb, at_the_centre: arb) -> Jet:
        """F of this function, given F' of it, and F's values."""
        slopes = (slope.over, slope.centre) if isinstance(slope, Jet) else (slope, slope)
        return Jet(*map(taylor.antiderivative, slopes, (self.over, self.centre), (values, at_the_centre)))


def _by_a_parabola(jet: Jet) -> arb:
    """The range of c + bw + aw², with a anywhere in its ball: a square that was multiplied out stays above 0."""
    if jet.centre.prec < 2 or jet.over.prec < 3 or (a := jet.over[2]).contains(0):
        return jet.over[0]
    side, b = 1 if a > 0 else -1, jet.centre[1].abs_upper()
    least = a.abs_lower() - b if b > 2 * a.abs_lower() else -b * b / (4 * a.abs_lower())
    return jet.centre[0] + side * least.union(a.abs_upper() + b)


class PlaneJet(Jet):
    """The same on a box: `over` and `across` hold the coefficients along its two sides, and `centre` one value."""

    __slots__ = ("across",)

    def __init__(self, over: arb_series, across: arb_series, centre: arb_series, is_tight: bool = False) -> None:
        self.over, self.across, self.centre, self._is_tight = over, across, centre, is_tight

    @classmethod
    def along(cls, side: int, jet: Jet) -> PlaneJet:
        """A function of only the first variable, or only the second."""
        values = jet.values().intersection(_by_a_parabola(jet))
        series = taylor.starting_at(values, jet.over), arb_series([values], prec=ctx.cap)
        return cls(series[side], series[1 - side], arb_series([jet.typical()], prec=1), True)

    def anywhere_in(self, values: arb) -> PlaneJet:
        return PlaneJet(series := arb_series([values], prec=1), series, series, True)

    def __add__(self, other: Jet | arb) -> PlaneJet:
        if isinstance(other, PlaneJet):
            return PlaneJet(self.over + other.over, self.across + other.across, self.centre + other.centre)
        return PlaneJet(self.over + other, self.across + other, self.centre + other, self._is_tight)

    def __mul__(self, other: Jet | arb) -> PlaneJet:
        if isinstance(other, PlaneJet):
            over, across = taylor.times(self.over, other.over), taylor.times(self.across, other.across)
            return PlaneJet(over, across, self.centre * other.centre)
        return PlaneJet(self.over * other, self.across * other, self.centre * other, self._is_tight)

    __radd__, __rmul__ = __add__, __mul__

    def tightened(self) -> arb_series:
        """By the mean value theorem."""
        if not self._is_tight and min(self.over.prec, self.across.prec) > 1:
            values = self.over[0].intersection(self.centre[0] + self.over[1] * _ANY + self.across[1] * _ANY)
            self.over, self.across = (taylor.starting_at(values, series) for series in (self.over, self.across))
            self._is_tight = True
        return self.over

    def through(self, f: taylor.Smooth) -> PlaneJet:
        return PlaneJet(f(self.tightened()), f(self.across), f(self.centre))

    def composed(self, over: arb_series, centre: arb_series) -> PlaneJet:
        along = (taylor.composed(over, series) for series in (self.over, self.across))
        return PlaneJet(next(along), next(along), taylor.composed(centre, self.centre))

    def antiderivative(self, slope: Jet | arb, values: arb, at_the_centre: arb) -> PlaneJet:
        slopes = (slope.over, slope.across) if isinstance(slope, PlaneJet) else (slope, slope)
        over, across = map(taylor.antiderivative, slopes, (self.over, self.across), (values, values))
        return PlaneJet(over, across, arb_series([at_the_centre], prec=1))
