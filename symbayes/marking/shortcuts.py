"""Answering a slip's question without deriving it: its posterior is recognised, and the answer read off the family.

Each gives None unless the case is a plain one, and the engine then solves it. A test holds the two together.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from sympy import Expr

from symbayes.algebra.facts import Facts, Range
from symbayes.algebra.product import product_of
from symbayes.algebra.rational import linear
from symbayes.calculus.kernels import recognise, same, shape_of
from symbayes.expressions.conditions import Cases, Comparison, Delta, Kinked, Mixture
from symbayes.expressions.core import HALF, ONE, ZERO, Indicator, holds, is_undefined, symbols_in, value
from symbayes.expressions.held import At, Over, Plus, Power, Times, root
from symbayes.inference.factors import product_at
from symbayes.inference.law import naming, tightened
from symbayes.inference.posterior import Posterior
from symbayes.inference.questions import Asking, Question
from symbayes.marking import families
from symbayes.marking.attempts import once, quietly
from symbayes.marking.forms import Component, Density, Form, Numbers, Quantity
from symbayes.marking.summaries import Usual
from symbayes.model.records import Variable
from symbayes.syntax import tree

_SUMMARIES: dict[str, Callable[[Usual], Expr | None]] = {
    "eap": lambda usual: usual.mean,
    "map": lambda usual: usual.mode,
    "mle": lambda usual: usual.mode,  # of the likelihood alone
    "variance": lambda usual: usual.variance,
    "sd": lambda usual: None if usual.variance is None else root(usual.variance),
    "median": lambda usual: usual.quantile(HALF),
}
_FROM_A_LAW = ("quantile", "interval", "hpd")


class Wanted(NamedTuple):
    """What a question asks of one variable: something of its distribution, or the probability of one value."""

    x: Expr
    read: Callable[[Usual], Expr | tuple[Expr | None, Expr | None] | None] | None = None
    at: Expr | None = None


class Recognition(NamedTuple):
    named: Density | None
    may_be_named: bool = True  # by the engine, which has more ways


@dataclass(eq=False)
class Shortcuts:
    asked: Asking
    subjects: Sequence[Variable]
    unknown: Variable | None  # the only one, if it is a continuous scalar
    predicted: Expr | None  # the one new draw whose distribution is asked for
    is_off: bool = False

    def answer(self, question: Question, posterior: Posterior) -> Form | None:
        if question.kind == "posterior":
            if self.predicted is not None and question.arguments == self.asked.question.arguments:
                return self._named_prediction(self.predicted, posterior)
            return self.recognised(posterior).named if self.is_of_the_unknown(question) else None
        if (wanted := self._wanted(question)) is None:
            return None
        if self.unknown is None:
            is_solved = posterior is self.asked.posterior and self.asked.question.kind in _FROM_A_LAW
            return self._from_the_law(wanted, posterior) if is_solved and question.kind in _FROM_A_LAW else None
        x = self.unknown.symbol
        if wanted.at is not None and posterior.fixed.keys() == {x}:
            chance = self._chance(wanted, posterior)
            return None if chance is None else Quantity(At(chance, x, posterior.fixed[x]))
        if question.kind == "mle" and not (wanted.x == x and posterior.likelihoods):
            return None
        named = self.recognised(posterior, with_prior=question.kind != "mle").named
        return named and self._read_off(wanted, x, named.components[0], posterior)

    def following(self, x: Expr, taken: Component) -> Form | None:
        """The answer if x has this distribution."""
        wanted = self._wanted(self.asked.question)
        return quietly(partial(self._read_off, wanted, x, taken, self.asked.posterior)) if wanted else None

    def is_of_the_unknown(self, question: Question) -> bool:
        """Whether it names the one unknown, or means it."""
        if self.unknown is None:
            return False
        means_it = not question.arguments and list(self.subjects) == [self.unknown]
        return means_it or question.arguments == (tree.Name(self.unknown.name),)

    def _wanted(self, question: Question) -> Wanted | None:
        if self.is_off:
            return None
        name = ("wanted", question.kind, question.arguments, question.given)
        asked = Asking(question, self.asked.posterior, self.asked.scope)
        return asked.posterior.remembered(name, lambda: quietly(partial(_wanted_by, asked)))

    def _usual(self, component: Component) -> Usual | None:
        return self.asked.posterior.remembered(component, lambda: Usual.of(component, self.asked.posterior.facts))

    def _from_the_law(self, wanted: Wanted, posterior: Posterior) -> Form | None:
        law = posterior.law(wanted.x) if wanted.x.is_Symbol else None
        if law is None or law.distribution is None or law.span.discrete:
            return None
        return self._read_off(wanted, wanted.x, families.component_of(law.distribution), posterior)

    def _read_off(self, wanted: Wanted, x: Expr, component: Component, posterior: Posterior) -> Form | None:
        usual = self._usual(component)
        if usual and wanted.x != x:
            if self.unknown is None or x != self.unknown.symbol:
                return None
            if wanted.at is not None:
                chance = self._chance(wanted, posterior)
                return _as_form(chance and usual.averaged(chance, x))
            usual = self._normal_prediction(wanted.x, usual, posterior)
        return _as_form(wanted.read(usual)) if usual and wanted.read else None

    # Predictions.

    def predictive(self, y: Expr, posterior: Posterior) -> Expr | None:
        """The probability of each whole number y."""
        named = self.recognised(posterior).named
        usual = named and self._usual(named.components[0])
        chance = self._chance(Wanted(y, at=y), posterior) if usual else None
        return usual.averaged(chance, named.xs[0]) if named and usual and chance is not None else None

    def _named_prediction(self, y: Expr, posterior: Posterior) -> Density | None:
        named = self.recognised(posterior).named
        usual = named and self._usual(named.components[0])
        if normal := usual and self._normal_prediction(y, usual, posterior):
            return _density(families.component_from(normal.family, normal.arguments), y, Range())
        density, child = self.predictive(y, posterior), posterior.model.owner(y)
        found = naming(value(density), y, child.span, posterior.facts) if density is not None and child else None
        if child is None or found is None or found.distribution is None:
            return None
        return Density((y,), density, child.span, families.components_in(found.notation))

    def _child(self, y: Expr, posterior: Posterior) -> Variable | None:
        """The variable of y, if it is a new draw that depends on the unknown alone."""
        child = posterior.model.owner(y) if y.is_Symbol and y not in self.asked.posterior.fixed else None
        if self.unknown is None or child is None or child.shape != "scalar" or child.branches[1:]:
            return None
        return child if child.mentions - posterior.facts.given == {self.unknown.symbol} else None

    def _chance(self, wanted: Wanted, posterior: Posterior) -> Expr | None:
        """P(y = at | the unknown), for a whole number in the range of y."""
        child, at = self._child(wanted.x, posterior), wanted.at
        if child is None or at is None or not child.span.integer:
            return None
        is_inside = at == wanted.x or (at.is_Integer and bool((child.span.lo <= at) & (at <= child.span.hi)))
        factor = posterior.inference.density(child).factor()
        chance = factor.at({wanted.x: at}) if is_inside else ZERO
        return None if chance is ZERO or is_undefined(chance) else chance

    def _normal_prediction(self, y: Expr, usual: Usual, posterior: Posterior) -> Usual | None:
        """If x ~ N(m, v) and y ~ N(c x + d, s), then y ~ N(c m + d, c² v + s)."""
        child = self._child(y, posterior)
        if self.unknown is None or child is None or usual.family != "Normal":
            return None
        given = posterior.inference.density(child).parts[0].branch.distribution
        if given.family != "Normal" or not given.normalised:
            return None
        own, x = families.own_parameters(families.component_of(given)), self.unknown.symbol
        line = linear(value(own["mean"]), x)
        if line is None or x in symbols_in(own["var"]):
            return None
        mean = Plus(Times(line[0], usual.mean), line[1])
        var = Plus(Times(Power(line[0], 2), usual.variance), own["var"])
        return Usual.of(families.component_from("Normal", {"mean": mean, "var": var}), usual.facts)

    # Recognising a posterior.

    def recognised(self, posterior: Posterior, with_prior: bool = True) -> Recognition:
        """The family of the one unknown, straight from prior times likelihood."""
        if self.unknown is None or posterior.overrides or posterior.fixed:
            return Recognition(None)
        unknown = posterior.model.owner(self.unknown.symbol) or self.unknown  # a slip may have changed its range

        def work() -> Recognition | None:
            factors = [each.factor for each in posterior.likelihoods] + [posterior.prior(unknown)] * with_prior
            joint = product_at(factors, {})  # which several slips may share
            return self.asked.posterior.remembered(
                (joint, unknown), lambda: _recognised(joint, unknown, posterior.facts)
            )

        return once(posterior, (unknown, with_prior), work) or Recognition(None)


def _recognised(joint: Expr, unknown: Variable, facts: Facts) -> Recognition:
    x, span = unknown.symbol, unknown.span
    if holds(joint, Delta, Cases, Mixture) or not symbols_in(joint) - {x} <= facts.given:
        return Recognition(None)
    constant, kernel = product_of(joint, facts).split(x)
    if constant.number is ZERO:
        return Recognition(None, False)
    if holds(joint, Indicator, Kinked):
        bare, span = tightened(kernel.expr(), x, span, facts)
        facts = facts.within(x, span)
        kernel = product_of(bare, facts).split(x)[1]
    standard = recognise(shape_of(kernel, x, facts), x, span.lo, span.hi, facts)
    family = standard.family() if standard and same(standard.lo, span.lo) and same(standard.hi, span.hi) else None
    if standard is None or family is None:
        return Recognition(None, False)
    if not all(facts.positive(gap) for gap, _ in standard.requirements()):
        return Recognition(None, bool(facts.given))  # the engine would assume what is needed
    return Recognition(_density(families.component_from(*family), x, span))


def _density(component: Component, x: Expr, span: Range) -> Density:
    return Density((x,), families.scalar_density(component, x)[0], span, (component,))


def _as_form(found: Expr | tuple[Expr | None, Expr | None] | None) -> Form | None:
    if isinstance(found, tuple):
        return None if None in found else Numbers("interval", tuple(map(Quantity, found)))
    return None if found is None else Quantity(found)


def _wanted_by(asked: Asking) -> Wanted | None:
    kind = asked.question.kind
    if asked.question.given:
        return None
    if kind in _FROM_A_LAW:
        x, level = asked.scalar_and_level(None if kind == "quantile" else asked.question.USUAL_LEVEL)
        find = {"quantile": Usual.quantile, "interval": Usual.interval, "hpd": Usual.shortest_interval}[kind]
        return Wanted(x, lambda usual: find(usual, level))
    if kind in ("P", "odds"):
        return _of_an_event(asked)
    return Wanted(asked.scalar(asked.subject()), _SUMMARIES[kind]) if kind in _SUMMARIES else None


def _of_an_event(asked: Asking) -> Wanted | None:
    """P(x > t) or P(x < t), or the odds of either; or P(y = t)."""
    event, is_odds = asked.conditions(asked.question.arguments), asked.question.kind == "odds"
    if not isinstance(event, Comparison) or event.args[3:]:
        return Wanted(event, at=ONE) if event.is_Symbol and not is_odds else None
    relation, x, t = event.args[0].content[0], event.args[1], event.args[2]
    is_upper = relation[0] == ">"
    if not x.is_Symbol:
        x, t, is_upper = t, x, not is_upper
    if not symbols_in(t) <= asked.posterior.facts.given or relation == "!=":
        return None
    if relation == "=":
        return None if is_odds else Wanted(x, at=value(t))

    def read(usual: Usual) -> Expr | None:
        chance = usual.tail(t, is_upper)
        return Over(chance, usual.tail(t, not is_upper)) if is_odds and chance is not None else chance

    return Wanted(x, read)
