"""Means, variances and covariances."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from sympy import Expr

from symbayes.algebra.facts import Range, is_numerical
from symbayes.algebra.matrices import acting, inner
from symbayes.algebra.simplify import simplify
from symbayes.calculus.kernels import NormalKernel, StudentKernel, distance
from symbayes.errors import Unsolved
from symbayes.expressions.assembly import difference, sum_of
from symbayes.expressions.binders import IntegralOf
from symbayes.expressions.core import HALF, ONE, power, quotient, symbols_in, value
from symbayes.expressions.held import Dot, Named, Over, Plus, Power, Times, minus, root
from symbayes.expressions.notation import applied
from symbayes.inference.densities import with_details
from symbayes.inference.derived import law_of, variables_in
from symbayes.inference.expectation import Query, expectation, given_the_parameters, is_familiar, predictions
from symbayes.inference.factors import Factor
from symbayes.inference.gaussian import joint_normal, linear_weights
from symbayes.inference.law import Law, naming, tightened
from symbayes.inference.posterior import Posterior
from symbayes.inference.results import Result, worked_out
from symbayes.steps import Chain, Claim, Line, NoAnswer, Step, conditions_in, remark


def mean(posterior: Posterior, quantity: Expr) -> Result:
    result = expectation(posterior, quantity)
    return replace(result, after=tuple(_as_weighted_average(posterior, quantity, result.value)))


def _as_weighted_average(posterior: Posterior, x: Expr, found: Expr) -> list[Step]:
    """In a Beta or Gamma update, the mean is a weighted average of the prior mean and the likelihood's peak."""
    update = x.is_Symbol and x not in posterior.overrides and posterior.update(x)
    if (
        not update
        or not update.likelihoods
        or not update.law.distribution
        or update.law.distribution.family not in ("Beta", "Gamma")
    ):
        return []
    formula, span = tightened(update.prior.at({}), x, update.variable.span, posterior.facts)
    before, after, facts = naming(formula, x, span, posterior.facts), update.law.standard, posterior.facts
    if not (before and after and before.distribution and before.distribution.family == update.law.distribution.family):
        return []
    old, new = (each.parameters() for each in (before.standard, after))  # type: ignore[union-attr]
    old_size, size = (p["b"] if "k" in p else sum_of(p["a"], p["b"]) for p in (old, new))
    trials, hits = difference(size, old_size), difference(new["a"], old["a"])
    if not facts.positive(trials) or facts.sign(hits) not in (0, 1) or not (symbols_in(found) or found.is_Rational):
        return []
    prior_mean, peak = simplify(quotient(old["a"], old_size), facts), simplify(quotient(hits, trials), facts)
    average = Plus(Dot(Over(old_size, size), prior_mean), Dot(Over(trials, size), peak))
    return [Step(Claim.EQUAL, "between", found, average, {"prior_mean": prior_mean, "peak": peak}, facts)]


def variance(posterior: Posterior, quantity: Expr) -> Result:
    """Var(g) = E[g²] - (E[g])², unless g is normal or Student's, whose spread is a parameter."""
    name, facts = applied("Var", quantity, given=posterior.given), posterior.facts
    xs = variables_in(posterior, value(quantity, posterior.fixed))
    if xs and all(v.span == Range() and v.shape != "matrix" for v in posterior.model.variables_of(xs)):
        with suppress(Unsolved):
            plain = value(quantity).is_Symbol or (
                len(xs) > 1
                and (joint := joint_normal(posterior, xs))
                and linear_weights(value(quantity, posterior.fixed), joint.xs)
            )
            if plain and (result := _of_a_bell(law_of(posterior, quantity, numerical=False), name)):
                return result
    with suppress(Unsolved, NoAnswer):
        if result := _total_variance(posterior, value(quantity), name):
            return result
    try:
        first, second = expectation(posterior, quantity), expectation(posterior, Power(quantity, 2))
    except NoAnswer as argument:
        if argument.steps[-1].reason != "no-expectation":
            raise
        raise NoAnswer(
            *argument.steps[:-1], remark("no-variance", quantity=argument.steps[-1].details["quantity"])
        ) from None
    facts = facts.assuming(*conditions_in(second.steps))
    result = second.value - first.value**2
    lines = [
        Line(minus(second.label, Power(first.label, 2)), "variance"),
        *[Line(minus(second.value, Power(first.value, 2)))] * (not is_numerical(result)),
    ]
    steps = [*first.steps, *(with_details(second.steps, decimal=True) if is_numerical(second.value) else second.steps)]
    return worked_out(name, simplify(result, facts), lines, facts, steps)


def _total_variance(posterior: Posterior, x: Expr, name: Expr) -> Result | None:
    """Var(x) = E[Var(x | θ)] + Var(E[x | θ]), for a prediction from a standard family."""
    later = predictions(posterior, [x]) if x.is_Symbol else []
    if [variable.symbol for variable in later] != [x] or later[0].branches[1:]:
        return None
    if not is_familiar(later[0].branches[0].distribution) or posterior.eliminator.axes_of(
        [Factor.of(x, ONE, later[0].mentions)]
    ):
        return None
    facts = posterior.facts
    (first, quoted), (second, working) = (
        given_the_parameters(Query(posterior, g, False), later) for g in (x, Power(x, 2))
    )
    centre, conditions = first.at({}), conditions_in(working)
    spread = simplify(second.at({}) - centre**2, facts.assuming(*conditions))
    within, between = expectation(posterior, spread), variance(posterior, centre)
    check = Chain(minus(second.label({}), Power(first.label({}), 2)), facts).equals(spread).steps
    own = Chain(Named(applied("Var", x, given=first.name.args[2].args), spread), facts)
    own.through(
        [
            Line(
                spread,
                "family-variance",
                {"x": x, "given": list(first.name.args[2].args)},
                conditions,
                (*working, *check),
            )
        ]
    )
    total = simplify(within.value + between.value, facts.assuming(*conditions_in((*within.steps, *between.steps))))
    if is_numerical(total):
        return None
    parts = [each.label if each.steps else each.value for each in (within, between)]
    lines = [Line(Plus(*parts), "total-variance"), Line(Plus(within.value, between.value))]
    return worked_out(name, total, lines, facts, [*quoted, *own.steps, *within.steps, *between.steps])


def _of_a_bell(law: Law, name: Expr) -> Result | None:
    """∫ (x - m)² p(x) dx is v for a normal density, and w / (ν - 2) for Student's with ν > 2."""
    kernel = law.standard
    if type(kernel) is NormalKernel:
        reason, shown = "normal-variance", kernel.variance
    elif isinstance(kernel, StudentKernel) and law.facts.positive(kernel.df - 2):
        squared_scale = simplify(quotient(kernel.width, kernel.df), law.facts)
        reason, shown = "student-variance", Dot(Over(kernel.df, minus(kernel.df, 2)), squared_scale)
    else:
        return None
    spread = IntegralOf(Times(Power(distance(law.x, kernel.mean), 2), law.label), law.x, law.span.lo, law.span.hi)
    return worked_out(
        name, simplify(value(shown), law.facts), [Line(spread, reason), Line(shown)], law.facts, law.steps
    )


def standard_deviation(posterior: Posterior, quantity: Expr) -> Result:
    spread, facts = variance(posterior, quantity), posterior.facts
    result = power(spread.value, HALF)
    lines = [Line(root(spread.label)), *[Line(root(spread.value))] * (not is_numerical(result))]
    return worked_out(
        applied("sd", quantity, given=posterior.given), simplify(result, facts), lines, facts, spread.steps
    )


def covariance(posterior: Posterior, left: Expr, right: Expr) -> Result:
    """Cov(u, w) = E[uw] - E[u] E[w], or a'Σb for linear functions of a normal vector."""
    name, facts = applied("Cov", left, right, given=posterior.given), posterior.facts
    u, w = value(left, posterior.fixed), value(right, posterior.fixed)
    xs = variables_in(posterior, u + w + u * w)
    if (
        len(xs) > 1
        and (joint := joint_normal(posterior, xs))
        and (a := linear_weights(u, joint.xs))
        and (b := linear_weights(w, joint.xs))
    ):
        result = simplify(inner(a[0], acting(joint.normal.covariance, b[0])), facts)
        return worked_out(name, result, [Line(result, "from-covariance-matrix")], facts, joint.steps)
    means = [expectation(posterior, each) for each in (left, right, Times(left, right))]
    result = means[2].value - means[0].value * means[1].value
    lines = [Line(minus(means[2].label, Times(means[0].label, means[1].label)), "covariance")]
    lines += [Line(minus(means[2].value, Dot(means[0].value, means[1].value)))] * (not is_numerical(result))
    return worked_out(name, simplify(result, facts), lines, facts, [step for each in means for step in each.steps])


def correlation(posterior: Posterior, left: Expr, right: Expr) -> Result:
    joint, spreads = covariance(posterior, left, right), [variance(posterior, each) for each in (left, right)]
    if any(spread.value == 0 for spread in spreads):
        raise NoAnswer(remark("no-correlation"))
    result = simplify(joint.value * power(spreads[0].value * spreads[1].value, -HALF), posterior.facts)
    lines = [Line(Over(joint.label, root(Times(*[spread.label for spread in spreads]))))]
    steps = [step for each in (joint, *spreads) for step in each.steps]
    return worked_out(applied("Corr", left, right, given=posterior.given), result, lines, posterior.facts, steps)
