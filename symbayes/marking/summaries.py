"""The mean, mode, spread, tails and quantiles of the commonest families, read off their parameters.

Most slips lead to a posterior of one of these, and reading an answer off is many times quicker than deriving it. Each
function gives None unless the case is a plain one, and the engine then solves it. A test holds the two together.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from flint import arb
from sympy import Expr

from symbayes.algebra.facts import Facts
from symbayes.expressions.conditions import Comparison
from symbayes.expressions.core import HALF, INFINITY, ONE, ZERO, Leaf, symbols_in, value
from symbayes.expressions.functions import BetaCDF, GammaCDF, GammaTail, Phi, Probit
from symbayes.expressions.held import Approximate, Minus, Over, Plus, Power, Times, minus, root
from symbayes.inference.questions import Asking
from symbayes.marking.forms import Component, Form, Numbers, Quantity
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
        arguments = {name: entries[0].expr for name, entries in component.arguments.items()}
        usual = cls(component.family, arguments, build(**arguments), facts)
        return usual if usual._are_positive(*usual.summaries.positive) else None

    def _are_positive(self, *formulas: Expr) -> bool:
        return all(self.facts.positive(value(each)) for each in formulas)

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
        return self._provided(*self.summaries.mode)

    def tail(self, t: Expr, is_upper: bool) -> Expr | None:
        lo, hi = self.summaries.lo, self.summaries.hi
        if not self._are_positive(*[minus(t, lo)] * (lo is not -INFINITY), *[minus(hi, t)] * (hi is not INFINITY)):
            return None
        return self.summaries.above(t) if is_upper else self.summaries.below(t)

    @cached_property
    def _is_searchable(self) -> bool:
        shapes = [value(each) for name, each in self.arguments.items() if name in ("a", "b", "shape")]
        is_numeric = not any(map(symbols_in, self.arguments.values()))
        return is_numeric and self.variance is not None and all(1 <= each <= _LARGEST_SHAPE for each in shapes)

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

    def highest(self, level: Expr) -> tuple[Expr | None, Expr | None]:
        """The shortest interval. Around a single peak, the density is the same at its two ends."""
        if self.family == "Normal":
            return self.interval(level)
        if self.summaries.quantile or not self._is_searchable or self.mode is None or symbols_in(level):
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


Reading = Callable[[Usual], Form | None]


def _number(found: Expr | None) -> Form | None:
    return None if found is None else Quantity(found)


def _ends(lo: Expr | None, hi: Expr | None) -> Form | None:
    return None if lo is None or hi is None else Numbers("interval", (Quantity(lo), Quantity(hi)))


def reading_for(asked: Asking) -> tuple[Expr, Reading] | None:
    """The one variable that a question is about, and how to read the answer off its distribution."""
    kind = asked.question.kind
    if asked.question.given:
        return None
    if kind in ("quantile", "interval", "hpd"):
        x, level = asked.scalar_and_level(None if kind == "quantile" else asked.question.USUAL_LEVEL)
        if kind == "quantile":
            return x, lambda usual: _number(usual.quantile(level))
        return x, lambda usual: _ends(*(usual.interval if kind == "interval" else usual.highest)(level))
    if kind in ("P", "odds"):
        return _of_a_tail(asked)
    readings: dict[str, Callable[[Usual], Expr | None]] = {
        "eap": lambda usual: usual.mean,
        "map": lambda usual: usual.mode,
        "variance": lambda usual: usual.variance,
        "sd": lambda usual: None if usual.variance is None else root(usual.variance),
        "median": lambda usual: usual.quantile(HALF),
    }
    if kind not in readings or asked.question.arguments[1:]:
        return None
    return asked.subject(), lambda usual: _number(readings[kind](usual))


def _of_a_tail(asked: Asking) -> tuple[Expr, Reading] | None:
    """P(x > t) or P(x < t), or the odds of either."""
    event = asked.conditions(asked.question.arguments)
    if not isinstance(event, Comparison) or event.args[0].content not in (("<",), ("<=",), (">",), (">=",)):
        return None
    (relation,), x, t = event.args[0].content, *event.args[1:]
    is_upper = relation[0] == ">"
    if not symbols_in(t) <= asked.posterior.facts.given:
        x, t, is_upper = t, x, not is_upper
    if not symbols_in(t) <= asked.posterior.facts.given:
        return None

    def read(usual: Usual) -> Form | None:
        chance = usual.tail(t, is_upper)
        is_odds = chance is not None and asked.question.kind == "odds"
        return _number(Over(chance, usual.tail(t, not is_upper)) if is_odds else chance)

    return x, read
