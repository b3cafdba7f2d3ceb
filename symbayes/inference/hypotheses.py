"""Conditional probabilities, densities at a point, odds and Bayes factors."""

from __future__ import annotations

from dataclasses import replace

from sympy import Expr, Mul, Symbol

from symbayes.algebra.facts import Facts, above_zero, is_numerical
from symbayes.algebra.simplify import simplify
from symbayes.algebra.vanishing import exponents_of_zero
from symbayes.errors import Unsolved
from symbayes.expressions.conditions import AtMost, Both, Less, Not, compare
from symbayes.expressions.core import (
    ONE,
    ZERO,
    Equal,
    holds,
    is_undefined,
    parts_of_kind,
    power,
    symbols_in,
    value,
)
from symbayes.expressions.functions import Probability
from symbayes.expressions.held import At, Constant, Dot, Named, Over, dot, minus, times
from symbayes.expressions.notation import Flag, applied, probability
from symbayes.inference.derived import law_of, variables_in
from symbayes.inference.expectation import expectation, probability_of
from symbayes.inference.law import Law
from symbayes.inference.posterior import Posterior
from symbayes.inference.results import Result, constant_first, worked_out
from symbayes.numeric.survey import order_at, trend
from symbayes.steps import (
    Chain,
    Line,
    NoAnswer,
    assumption,
    remark,
)


def quotient(name: Expr, top: Result, bottom: Result, facts: Facts, reason: str, if_zero: str) -> Result:
    steps = (*top.steps, *bottom.steps)
    if bottom.value is ZERO:
        raise NoAnswer(*steps, remark(if_zero, quantity=bottom.name))
    result = simplify(top.value * power(bottom.value, -ONE), facts)
    numbers = [Line(Over(*[each.value if each.shown is None else each.shown for each in (top, bottom)]))] * (
        not is_numerical(result) and bottom.value is not ONE
    )
    return worked_out(name, result, [Line(Over(top.label, bottom.label), reason), *numbers], facts, steps)


def conditional(posterior: Posterior, event: Expr, condition: Expr) -> Result:
    name = probability(event, given=[condition, *posterior.given])
    return _given(posterior, name, probability_of(posterior, Both(event, condition)), condition)


def conditional_mean(posterior: Posterior, quantity: Expr, condition: Expr) -> Result:
    name = applied("E", quantity, given=[condition, *posterior.given])
    return _given(posterior, name, expectation(posterior, dot(quantity, Named(Flag(condition), condition))), condition)


def _given(posterior: Posterior, name: Expr, restricted: Result, condition: Expr) -> Result:
    """E[g | B] = E[g 1(B)] / P(B)."""
    total, facts = probability_of(posterior, condition), posterior.facts
    equated = [x for equation in parts_of_kind(value(condition), Equal) for x in variables_in(posterior, equation)]
    if total.value is ZERO and not all(facts.range_of(x).discrete for x in equated):
        raise Unsolved("the condition has probability 0; to condition on a continuous value, `observe` it in the model")
    return quotient(name, restricted, total, facts, "conditional", "condition-impossible")


def odds(posterior: Posterior, event: Expr) -> Result:
    return posterior.remembered(("odds", event), lambda: _odds(posterior, event))


def _odds(posterior: Posterior, event: Expr) -> Result:
    chance = probability_of(posterior, event)
    rest = simplify(1 - chance.value, posterior.facts)
    # A tail near 1 leaves no digits for its complement, and a named constant cancels only from two fractions.
    if is_numerical(rest) or holds(rest, Probability, Constant):
        against = probability_of(posterior, Not(event))
    else:
        against = Result(probability(Not(event), given=posterior.given), rest, (), minus(1, chance.value))
    reason = "odds" if posterior.given else "prior-odds"
    return quotient(applied("odds", event, given=posterior.given), chance, against, posterior.facts, reason, "certain")


def density_at(posterior: Posterior, quantity: Expr, point: Expr) -> Result:
    law = law_of(posterior, quantity)
    if law.span.discrete:
        return probability_of(posterior, compare(quantity, "=", point))
    name, at, facts = (
        probability(compare(law.x, "=", point), given=law.name.args[2].args, discrete=False),
        value(point),
        law.facts,
    )
    if any(facts.decide(Equal(at, atom)) is not ZERO for atom in law.atoms):
        raise NoAnswer(*law.steps, remark("density-at-point-mass", point=point))
    inside = facts.resolve(value(compare(law.span.lo, "<=", at, "<=", law.span.hi)))
    if inside is ZERO:
        return worked_out(name, ZERO, [Line(ZERO, "outside-support", {"point": point})], facts, law.steps)
    result = simplify(facts.resolve(value(law.smooth, {law.x: at})), facts.assuming(*Mul.make_args(inside)))
    if is_undefined(result):
        result = _density_at_an_end(law, at)
    finite = tuple(AtMost(*above_zero(k).args) for k in exponents_of_zero(law.smooth, {law.x: at}, facts))
    formula = law.smooth if law.shown is None or law.atoms else law.shown
    return worked_out(
        name,
        inside * result,
        [Line(times(inside, At(formula, law.x, point)))] if result is not ZERO else [],
        facts,
        [*law.steps, *assumption(finite)],
    )


def _density_at_an_end(law: Law, at: Expr) -> Expr:
    inward = -1 if at == law.span.hi else 1
    order = order_at(law.smooth, law.x, at, inward) if symbols_in(law.smooth) | symbols_in(at) <= {law.x} else None
    if order is None or not trend(order):
        raise Unsolved("the density has no value from its formula at this point")
    if trend(order) > 0:
        raise NoAnswer(*law.steps, remark("density-infinite", point=at))
    return ZERO


def bayes_factor(posterior: Posterior, first: Expr, second: Expr | None) -> Result:
    """Posterior odds over prior odds. A point with no prior mass is a sharp null."""
    prior, facts = posterior.inference.posterior(0), posterior.facts
    name = applied("BF", first, *([] if second is None else [second]))
    try:
        chances = [probability_of(prior, event) for event in (first, second) if event is not None]
    except NoAnswer as argument:
        raise NoAnswer(*argument.steps[:-1], remark("bayes-factor-improper", **argument.steps[-1].details)) from None
    sharp = [chance.value is ZERO for chance in chances]
    if second is None and not sharp[0]:
        before, after = odds(prior, first), odds(posterior, first)
        result = quotient(name, after, before, facts, "bayes-factor", "hypothesis-impossible")
        rule = Chain(after.label, facts).equals(Dot(result.value, before.value), "odds-form").steps
        return replace(
            result,
            after=(*rule, remark("bayes-factor-means", event=first, factor=result.value))
            if not is_numerical(result.value)
            else (),
        )
    gains = [
        _sharp_null(posterior, event)
        if is_sharp
        else quotient(_support(event), probability_of(posterior, event), chance, facts, "support", "")
        for event, chance, is_sharp in zip((first, second), chances, sharp, strict=False)
    ]
    if second is None:
        return _renamed(gains[0], name, facts)
    return quotient(name, gains[0], gains[1], facts, "bayes-factor-pair", "ruled-out")


def _support(event: Expr) -> Expr:
    return applied(Symbol("R"), event)


def _renamed(result: Result, name: Expr, facts: Facts) -> Result:
    steps = [
        replace(step, left=Named(name, result.value)) if step.left == result.label else step for step in result.steps
    ]
    return replace(result, name=name, steps=tuple(steps))


def _sharp_null(posterior: Posterior, event: Expr) -> Result:
    """The likelihood at the point over the evidence; with other unknowns, the Savage–Dickey ratio of densities, which
    equals it.
    """
    condition, facts = value(event), posterior.facts
    xs = variables_in(posterior, condition)
    if not isinstance(condition, Equal) or any(facts.range_of(x).discrete for x in xs):
        raise NoAnswer(remark("hypothesis-impossible", quantity=probability(event)))
    quantity, point = condition.args if not symbols_in(condition.args[1]) - facts.given else condition.args[::-1]
    if symbols_in(point) - facts.given:
        quantity, point = minus(*condition.args), ZERO
    update = quantity.is_Symbol and posterior.update(quantity)
    if (
        update
        and facts.decide(Less(point, update.variable.span.lo))
        is facts.decide(Less(update.variable.span.hi, point))
        is ZERO
    ):
        under_null = At(constant_first(value(update.likelihood), [quantity], facts), quantity, point)
        null = worked_out(
            update.likelihood.args[0].xreplace({quantity: event}),
            simplify(value(under_null), facts),
            [Line(under_null, "sharp-null", {"event": event})],
            facts,
        )
        return quotient(_support(event), null, update.evidence, facts, "", "")
    after, before = (
        density_at(posterior, quantity, point),
        density_at(posterior.inference.posterior(0), quantity, point),
    )
    return quotient(_support(event), after, before, facts, "savage-dickey", "hypothesis-impossible")
