"""Conditional probabilities, densities at a point, odds and Bayes factors."""

from __future__ import annotations

from dataclasses import replace

from sympy import Expr, Mul, Symbol

from symbayes.algebra.facts import Facts, above_zero, gap_of, is_numerical
from symbayes.algebra.simplify import simplify
from symbayes.algebra.vanishing import exponents_of_zero, guards_of, not_zero
from symbayes.calculus.integrate import integrate
from symbayes.calculus.kernels import same
from symbayes.calculus.task import binder
from symbayes.errors import ProblemError, Unsolved
from symbayes.expressions.binders import SumOf
from symbayes.expressions.conditions import AtMost, Both, Inequality, Not, compare
from symbayes.expressions.core import (
    ONE,
    ZERO,
    Equal,
    holds,
    is_undefined,
    parts_of_kind,
    power,
    product,
    symbols_in,
    value,
)
from symbayes.expressions.functions import Probability
from symbayes.expressions.held import At, Constant, Dot, Named, Over, dot, minus, times
from symbayes.expressions.notation import Flag, applied, probability
from symbayes.inference.derived import law_of, variables_in
from symbayes.inference.elimination import in_the_case
from symbayes.inference.expectation import expectation, probability_of
from symbayes.inference.factors import Factor, product_at
from symbayes.inference.law import Law
from symbayes.inference.posterior import Posterior
from symbayes.inference.results import Result, constant_first, hypothesis, worked_out
from symbayes.model.records import Variable
from symbayes.numeric.survey import order_at, trend
from symbayes.steps import (
    Chain,
    Line,
    NoAnswer,
    Step,
    assumption,
    remark,
)


def quotient(name: Expr, top: Result, bottom: Result, facts: Facts, reason: str, if_zero: str) -> Result:
    steps = (*top.steps, *bottom.steps)
    if bottom.value is ZERO or (holds(bottom.value, SumOf) and facts.sign(bottom.value) == 0):
        raise NoAnswer(*steps, remark(if_zero, quantity=bottom.name))
    if guards := guards_of(bottom.value, facts):
        facts, steps = facts.assuming(*guards), (*steps, *assumption(guards))
        top, bottom = (replace(each, value=facts.resolve(each.value), shown=None) for each in (top, bottom))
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
    hits = [hit for atom in law.atoms if (hit := facts.decide(Equal(at, atom))) is not ZERO]
    if ONE in hits:
        raise NoAnswer(*law.steps, remark("density-at-point-mass", point=point))
    inside = facts.resolve(value(compare(law.span.lo, "<=", at, "<=", law.span.hi)))
    if inside is ZERO:
        return worked_out(name, ZERO, [Line(ZERO, "outside-support", {"point": point})], facts, law.steps)
    result = simplify(facts.resolve(value(law.smooth, {law.x: at})), facts.assuming(*Mul.make_args(inside)))
    if is_undefined(result):
        result = _density_at_an_end(law, at)
    elif (sides := _limits_at_a_joint(law, at)) and not any(same(result, side) for side in sides):
        if not same(*sides):
            raise Unsolved("the density jumps at this point")
        return worked_out(name, sides[0], [Line(sides[0], "from-either-side")], facts, law.steps)
    finite = tuple(AtMost(*above_zero(k).args) for k in exponents_of_zero(law.smooth, {law.x: at}, facts))
    formula = law.smooth if law.shown is None or law.atoms else law.shown
    return worked_out(
        name,
        inside * result,
        [Line(times(inside, At(formula, law.x, point)))] if result is not ZERO else [],
        facts,
        [*law.steps, *assumption((*finite, *(not_zero(gap_of(hit)) for hit in hits)))],
    )


def _limits_at_a_joint(law: Law, at: Expr) -> list[Expr]:
    """From the left and the right, where two pieces meet. The formula may count both of them there, or neither."""
    if not holds(law.smooth, Inequality) or any(piece.guards for piece in law.pieces):
        return []
    meeting = [piece for piece in law.pieces if at in (piece.lo, piece.hi)]
    limits = [value(piece.formula, {law.x: at}) for piece in meeting]
    return [simplify(each, law.facts) for each in limits] if limits[1:] and not any(map(is_undefined, limits)) else []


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
    if second is not None and (top := _at_a_point(posterior, first)) and (bottom := _at_a_point(posterior, second)):
        return quotient(name, top, bottom, facts, "likelihood-ratio", "ruled-out")
    if pair := _of_two_models(posterior, first, second) or (second is None and _of_spike_and_slab(posterior, first)):
        result = quotient(name, *pair, facts, "marginal-likelihoods", "ruled-out")
        return replace(result, after=_meaning(first, result) if second is None else ())
    try:
        chances = [probability_of(prior, event) for event in (first, second) if event is not None]
    except NoAnswer as argument:
        raise NoAnswer(*argument.steps[:-1], remark("bayes-factor-improper", **argument.steps[-1].details)) from None
    sharp = [chance.value is ZERO for chance in chances]
    if second is None and not sharp[0]:
        before, after = odds(prior, first), odds(posterior, first)
        result = quotient(name, after, before, facts, "bayes-factor", "hypothesis-impossible")
        rule = Chain(after.label, facts).equals(Dot(result.value, before.value), "odds-form").steps
        return replace(result, after=(*rule, *meaning) if (meaning := _meaning(first, result)) else ())
    gains = [
        _sharp_null(posterior, event)
        if is_sharp
        else quotient(_support(event), probability_of(posterior, event), chance, facts, "support", "")
        for event, chance, is_sharp in zip((first, second), chances, sharp, strict=False)
    ]
    if second is None:
        return _renamed(gains[0], name, facts)
    return quotient(name, gains[0], gains[1], facts, "bayes-factor-pair", "ruled-out")


def _meaning(event: Expr, factor: Result) -> tuple[Step, ...]:
    return () if is_numerical(factor.value) else (remark("bayes-factor-means", event=event, factor=factor.value),)


def _likelihood_name(posterior: Posterior, event: Expr) -> Expr:
    if not all(each.complete for each in posterior.likelihoods):  # known only up to a constant
        return applied(Symbol("L"), event)
    return probability(*posterior.given, given=[event], discrete=all(each.discrete for each in posterior.likelihoods))


def _of_two_models(posterior: Posterior, first: Expr, second: Expr | None) -> tuple[Result, Result] | None:
    """The marginal likelihoods of two values of an unknown that has other unknowns below it."""
    events, facts = [first, Not(first) if second is None else second], posterior.facts
    [h, *others] = variables_in(posterior, value(Both(first, Not(events[1])))) or [ONE]
    variable = next((v for v in posterior.unknowns if v.symbol == h and v.mentions <= facts.given), None)
    if others or variable is None or posterior.update(h) or not posterior.has_evidence or posterior.overrides:
        return None
    own = posterior.prior(variable)
    chosen = [[v for v in posterior.eliminator.values_of(h) if value(event, {h: v}) is not ZERO] for event in events]
    if any(len(values) != 1 or not facts.positive(own.at({h: values[0]})) for values in chosen):
        return None
    try:
        top, bottom = (_under_a_model(posterior, variable, v) for [v] in chosen)
    except ProblemError:  # the data are impossible under one of them, which the odds will show
        return None
    return top.preceded_by(remark("each-model", x=h)), bottom


def _under_a_model(posterior: Posterior, variable: Variable, v: Expr) -> Result:
    """The likelihood, averaged over the priors of those unknowns that still matter where the variable is v."""
    at, case = {variable.symbol: v}, {variable.symbol: hypothesis(variable, v)}

    def in_force(factor: Factor) -> Factor:
        return replace(factor.given(at), name=in_the_case(factor.name, case))

    factors = [in_force(each.factor) for each in posterior.likelihoods]
    for unknown in reversed(posterior.unknowns):
        if any(not factor.symbols.isdisjoint(unknown.symbols) for factor in factors):
            factors.append(in_force(posterior.prior(unknown)))
    return posterior.total(factors, _likelihood_name(posterior, case[variable.symbol]))


def _of_spike_and_slab(posterior: Posterior, event: Expr) -> tuple[Result, Result] | None:
    """The likelihood at the prior's one point mass, and its average over the rest of the prior."""
    at, facts = _point_of(value(event), posterior), posterior.facts
    if len(at) != 1 or len(posterior.unknowns) != 1 or posterior.overrides:
        return None
    [(x, point)], [variable] = at.items(), posterior.unknowns
    prior = Law(x, ONE, variable.span, posterior.prior(variable).at({}), facts)
    if list(prior.atoms) != [point] or not facts.positive(rest := 1 - prior.atoms[point]):
        return None
    null, update = _at_a_point(posterior, event), posterior.update(x)
    assert null is not None and update is not None
    slab = Named(probability(x, given=[Not(event)], discrete=False), simplify(prior.smooth / rest, facts))
    worked = integrate(product(value(update.likelihood), value(slab)), x, variable.span, facts, numerical=True)
    lines = [Line(binder(times(update.likelihood, slab), x, variable.span), "slab"), *worked.lines]
    return null.preceded_by(remark("spike")), worked_out(
        _likelihood_name(posterior, Not(event)), worked.value, lines, facts
    )


def _support(event: Expr) -> Expr:
    return applied(Symbol("R"), event)


def _renamed(result: Result, name: Expr, facts: Facts) -> Result:
    steps = [
        replace(step, left=Named(name, result.value)) if step.left == result.label else step for step in result.steps
    ]
    return replace(result, name=name, steps=tuple(steps))


def _point_of(condition: Expr, posterior: Posterior) -> dict[Expr, Expr]:
    """The values that a condition gives to continuous parameters, if that is all it does and they are in range."""
    facts, at = posterior.facts, {}
    spans = {
        variable.symbol: variable.span
        for variable in posterior.unknowns
        if variable.shape == "scalar" and not variable.span.discrete and variable.mentions <= facts.given
    }
    for each in Mul.make_args(condition):
        if not isinstance(each, Equal):
            return {}
        x, point = each.args if each.args[0] in spans else each.args[::-1]
        if x not in spans or x in at or not symbols_in(point) <= facts.given:
            return {}
        if facts.resolve(value(compare(spans[x].lo, "<=", point, "<=", spans[x].hi))) is not ONE:
            return {}
        at[x] = point
    return at


def _at_a_point(posterior: Posterior, event: Expr) -> Result | None:
    """The likelihood of a hypothesis that gives numbers to continuous parameters, averaged over any other unknowns."""
    facts = posterior.facts
    if not (at := _point_of(value(event), posterior)):
        return None
    others = [variable for variable in posterior.unknowns if variable.symbol not in at]
    if not all(posterior.inference.density(variable).proper for variable in others):
        return None
    factors = [*(each.factor for each in posterior.likelihoods), *map(posterior.prior, others)]
    name = _likelihood_name(posterior, event)
    if any(is_undefined(cell) for factor in factors for cell in factor.given(at).cells.values()):
        raise Unsolved("the likelihood has no value from its formula at this point")
    if others:
        reduction = posterior.eliminator.reduce([factor.given(at) for factor in factors], [], facts, True, name)
        steps = posterior.eliminator.steps_of(reduction.eliminations)
        return worked_out(name, simplify(product_at(reduction.factors, {}), facts), [], facts, steps)
    shown = constant_first(product_at(factors, {}), list(at), facts)
    for x, point in at.items():
        shown = At(shown, x, point)
    return worked_out(name, simplify(value(shown), facts), [Line(shown)], facts)


def _sharp_null(posterior: Posterior, event: Expr) -> Result:
    """The likelihood at the point over the evidence; or the Savage–Dickey ratio of densities, which equals it."""
    condition, facts = value(event), posterior.facts
    xs = variables_in(posterior, condition)
    if not holds(condition, Equal) or all(facts.range_of(x).discrete for x in xs):
        raise NoAnswer(remark("hypothesis-impossible", quantity=probability(event)))
    if null := _at_a_point(posterior, event):
        update = len(posterior.unknowns) == 1 and posterior.update(xs[0])
        total = update.evidence if update else posterior.normaliser(posterior.joint)
        return quotient(_support(event), null.preceded_by(remark("sharp-null", event=event)), total, facts, "", "")
    if not isinstance(condition, Equal) or any(facts.range_of(x).discrete for x in xs):
        raise Unsolved("the hypothesis has no prior mass, and is neither a point nor one equation")
    quantity, point = condition.args if not symbols_in(condition.args[1]) - facts.given else condition.args[::-1]
    if symbols_in(point) - facts.given:
        quantity, point = minus(*condition.args), ZERO
    after, before = (density_at(each, quantity, point) for each in (posterior, posterior.inference.posterior(0)))
    if before.value is ZERO and not any(line.reason == "outside-support" for line in before.steps):
        raise Unsolved("the prior density is 0 at the hypothesis, so the ratio of densities is 0/0")
    return quotient(_support(event), after, before, facts, "savage-dickey", "hypothesis-impossible")
