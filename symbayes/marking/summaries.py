"""The mean, mode, spread, tails and quantiles of the commonest families, read off their parameters.

Most slips lead to a posterior of one of these, and reading an answer off is many times quicker than deriving it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from flint import arb
from sympy import Expr

from symbayes.algebra.facts import Facts
from symbayes.algebra.product import product_of
from symbayes.calculus.kernels import shape_of
from symbayes.expressions.core import HALF, INFINITY, ONE, ZERO, Leaf, symbols_in, value
from symbayes.expressions.functions import Beta, BetaCDF, Gamma, GammaCDF, GammaTail, Phi, Probit
from symbayes.expressions.held import Approximate, Minus, Over, Plus, Power, Times, minus, root
from symbayes.marking.forms import Component
from symbayes.marking.points import ball_of
from symbayes.model.families import FAMILIES, X, formula
from symbayes.numeric import balls, survey

_BITS = 64  # for a root, which is wanted to no more than 10 digits
_ROOT_BITS = 44
_LARGEST_SHAPE = 1000  # beyond it a distribution function needs more bits


@dataclass(frozen=True, eq=False)
class Summaries:
    """Each is held. One that does not always exist comes with what must be positive for it to."""

    positive: tuple[Expr, ...]
    mean: tuple[Expr, ...]
    variance: tuple[Expr, ...]
    mode: tuple[Expr, ...]
    below: Callable[[Expr], Expr]
    above: Callable[[Expr], Expr]
    lo: Expr = ZERO
    hi: Expr = INFINITY
    quantile: Callable[[Expr], Expr] | None = None


def _beta(a: Expr, b: Expr) -> Summaries:
    n = Plus(a, b)
    return Summaries(
        positive=(a, b),
        mean=(Over(a, n),),
        variance=(Over(Times(a, b), Times(n, n, Plus(n, 1))),),
        mode=(Over(Plus(a, -1), Plus(n, -2)), Plus(a, -1), Plus(b, -1)),
        below=lambda t: BetaCDF(a, b, t),
        above=lambda t: BetaCDF(b, a, minus(1, t)),
        hi=ONE,
    )


def _gamma(shape: Expr, rate: Expr) -> Summaries:
    return Summaries(
        positive=(shape, rate),
        mean=(Over(shape, rate),),
        variance=(Over(shape, Power(rate, 2)),),
        mode=(Over(Plus(shape, -1), rate), Plus(shape, -1)),
        below=lambda t: GammaCDF(shape, Times(rate, t)),
        above=lambda t: GammaTail(shape, Times(rate, t)),
    )


def _inverse_gamma(shape: Expr, scale: Expr) -> Summaries:
    mean = Over(scale, Plus(shape, -1))
    return Summaries(
        positive=(shape, scale),
        mean=(mean, Plus(shape, -1)),
        variance=(Over(Power(mean, 2), Plus(shape, -2)), Plus(shape, -2)),
        mode=(Over(scale, Plus(shape, 1)),),
        below=lambda t: GammaTail(shape, Over(scale, t)),
        above=lambda t: GammaCDF(shape, Over(scale, t)),
    )


def _normal(mean: Expr, var: Expr) -> Summaries:
    return Summaries(
        positive=(var,),
        mean=(mean,),
        variance=(var,),
        mode=(mean,),
        below=lambda t: Phi(Over(minus(t, mean), root(var))),
        above=lambda t: Phi(Over(minus(mean, t), root(var))),
        lo=-INFINITY,
        quantile=lambda level: mean if level is HALF else Plus(mean, Times(Probit(level), root(var))),
    )


def _pareto(shape: Expr, minimum: Expr) -> Summaries:
    mean = Over(Times(shape, minimum), Plus(shape, -1))
    return Summaries(
        positive=(shape, minimum),
        mean=(mean, Plus(shape, -1)),
        variance=(Over(Power(mean, 2), Times(shape, Plus(shape, -2))), Plus(shape, -2)),
        mode=(minimum,),
        below=lambda t: minus(1, Power(Over(minimum, t), shape)),
        above=lambda t: Power(Over(minimum, t), shape),
        lo=minimum,
        quantile=lambda level: Times(minimum, Power(minus(1, level), Minus(Over(1, shape)))),
    )


_SUMMARIES: dict[str, Callable[..., Summaries]] = {
    "Beta": _beta,
    "Gamma": _gamma,
    "InverseGamma": _inverse_gamma,
    "Normal": _normal,
    "Pareto": _pareto,
}


class Later(Approximate):
    """A number that is found when it is first compared. One end is enough to tell most intervals apart."""

    def compiled(self, x: Expr | None, at: balls.Point) -> arb:
        return self.args[0].content.ball


@dataclass(eq=False)
class _Search:
    find: Callable[[], arb]

    @cached_property
    def ball(self) -> arb:
        with balls.precision(_BITS):
            return self.find()


@dataclass(eq=False)
class Usual:
    """One distribution of these families."""

    family: str
    arguments: Mapping[str, Expr]
    summaries: Summaries
    facts: Facts

    @classmethod
    def of(cls, component: Component, facts: Facts) -> Usual | None:
        build = _SUMMARIES.get(component.family)
        if build is None or component.parameters is not FAMILIES[component.family].forms[0]:
            return None
        arguments = {name: component.arguments[name][0].expr for name in component.parameters.names}
        usual = cls(component.family, arguments, build(**arguments), facts)
        return usual if usual._are_positive(*usual.summaries.positive) else None

    def _are_positive(self, *formulas: Expr) -> bool:
        return all(self.facts.positive(value(each)) if symbols_in(each) else ball_of(each) > 0 for each in formulas)

    def _provided(self, found: Expr, *positive: Expr) -> Expr | None:
        return found if self._are_positive(*positive) else None

    @cached_property
    def mean(self) -> Expr | None:
        return self._provided(*self.summaries.mean)

    @cached_property
    def variance(self) -> Expr | None:
        return self._provided(*self.summaries.variance)

    @cached_property
    def mode(self) -> Expr | None:
        return self._provided(*self.summaries.mode) if self._peak_at_an_end is None else self._peak_at_an_end

    @cached_property
    def _peak_at_an_end(self) -> Expr | None:
        """Where the density is greatest, if it is finite and falls all the way from there."""
        a, b = map(value, self.arguments.values()) if self.family in ("Beta", "Gamma") else (None, None)
        if self.family == "Pareto" or (a is ONE and (self.family == "Gamma" or self._are_positive(Plus(b, -1)))):
            return self.summaries.lo
        return ONE if self.family == "Beta" and b is ONE and self._are_positive(Plus(a, -1)) else None

    def tail(self, t: Expr, is_upper: bool) -> Expr | None:
        lo, hi = self.summaries.lo, self.summaries.hi
        if not self._are_positive(*[minus(t, lo)] * (lo is not -INFINITY), *[minus(hi, t)] * (hi is not INFINITY)):
            return None
        return self.summaries.above(t) if is_upper else self.summaries.below(t)

    @cached_property
    def _is_searchable(self) -> bool:
        shapes = [each for name, each in self.arguments.items() if name in ("a", "b", "shape")]
        is_numeric = not any(map(symbols_in, self.arguments.values()))
        return is_numeric and self.variance is not None and all(1 <= ball_of(each) <= _LARGEST_SHAPE for each in shapes)

    def quantile(self, level: Expr) -> Expr | None:
        if self.summaries.quantile:
            return self.summaries.quantile(level)
        if not self._is_searchable or symbols_in(level):
            return None
        return Later(Leaf(_Search(lambda: self._where(self._cdf, balls.ball(level)))))

    @cached_property
    def _cdf(self) -> balls.Function:
        return balls.function(self.summaries.below(X), X)

    def _sd(self) -> arb:
        return balls.ball(self.variance).sqrt()

    def _where(self, rising: balls.Function, height: arb) -> arb:
        """Where a rising function reaches a height. The search starts at the mean, with steps of one sd."""
        stretch = survey.Stretch(balls.ZERO, balls.ball(self.summaries.hi))
        start = stretch.position(balls.ball(self.mean))
        step = (self._sd() / stretch.point(start)[1]).mid()
        return survey.increasing_root(lambda t: rising(t) - height, stretch, start, step, _ROOT_BITS)

    def interval(self, level: Expr) -> tuple[Expr | None, Expr | None]:
        return self.quantile(Times(HALF, minus(1, level))), self.quantile(Times(HALF, Plus(1, level)))

    def shortest_interval(self, level: Expr) -> tuple[Expr | None, Expr | None]:
        """Around a peak inside the range, the density is the same at its two ends."""
        if self.family == "Normal":
            return self.interval(level)
        if self._peak_at_an_end is not None:
            is_falling = self._peak_at_an_end is self.summaries.lo
            end = self.quantile(level if is_falling else minus(1, level))
            return (self.summaries.lo, end) if is_falling else (end, self.summaries.hi)
        if not self._is_searchable or self.mode is None or symbols_in(level):
            return None, None
        with balls.precision(_BITS):
            mode, hi, target = (balls.ball(each) for each in (self.mode, self.summaries.hi, level))
            density = balls.function(formula(FAMILIES[self.family].density, self.arguments), X)
            before, after, sd = survey.Stretch(balls.ZERO, mode), survey.Stretch(mode, hi), self._sd()

            def other_end(lower: arb) -> arb:
                height, start = density(lower).log(), sd.log().mid() * (not hi.is_finite())
                return survey.increasing_root(lambda t: height - density(t).log(), after, start, balls.ONE, _BITS - 10)

            def shortfall(lower: arb) -> arb:
                return target - self._cdf(other_end(lower).mid()) + self._cdf(lower)

            lower = survey.increasing_root(shortfall, before, balls.ZERO, balls.ONE, _ROOT_BITS)
            upper = other_end(lower.lower()).union(other_end(lower.upper())) if lower.is_finite() else lower
        return (Approximate.from_ball(lower), Approximate.from_ball(upper)) if upper.is_finite() else (None, None)

    def averaged(self, g: Expr, x: Expr) -> Expr | None:
        """E[g(x)], where g times the density is again of this family: the ratio of the two normalising constants."""
        constant, kernel = product_of(g, self.facts).split(x)
        shape = shape_of(kernel, x, self.facts)
        powers = {(each.root, each.side): each.exponent for each in shape.linears}
        p, q, c = powers.pop((ZERO, 1), ZERO), powers.pop((ONE, -1), ZERO), shape.statistics.pop(x, ZERO)
        is_plain = all(each.slope is ONE for each in shape.linears) and shape.constant is ZERO
        if powers or shape.statistics or shape.quadratics or shape.others or not is_plain:
            return None
        a, b = self.arguments.values()
        if self.family == "Beta" and c is ZERO:
            return Times(constant.expr(), Over(Beta(Plus(a, p), Plus(b, q)), Beta(a, b)))
        if self.family == "Gamma" and q is ZERO:
            after = Over(Gamma(Plus(a, p)), Power(minus(b, c), Plus(a, p)))
            return Times(constant.expr(), after, Over(Power(b, a), Gamma(a)))
        return None
