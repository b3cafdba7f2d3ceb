"""Jeffreys' prior: the square root of the Fisher information, which is derived from the likelihood."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import Add, Expr, Symbol

from symbayes.algebra.derivative import derivative, log_derivative
from symbayes.algebra.facts import Facts
from symbayes.algebra.product import product_of
from symbayes.algebra.simplify import logarithm, simplify
from symbayes.calculus.integrate import integrate
from symbayes.errors import ProblemError, Unsolved
from symbayes.expressions.binders import DerivativeOf
from symbayes.expressions.conditions import Kinked, Mixture
from symbayes.expressions.core import HALF, Indicator, parts_of_kind, power, symbols_in, value
from symbayes.expressions.held import Minus, Named, root, times
from symbayes.expressions.notation import applied
from symbayes.inference.densities import Density, Part, normalised
from symbayes.model.records import Variable
from symbayes.model.scope import flat
from symbayes.steps import Chain, Step


def jeffreys(variable: Variable, children: Sequence[tuple[Density, Expr]], facts: Facts) -> Density:
    """`children` are the variables that depend on this one, each with its number of observations."""
    theta, steps, terms = variable.symbol, [], []
    if not children:
        raise ProblemError(f"Jeffreys' prior comes from the likelihood, but no variable depends on {variable.name}.")
    name = applied(Symbol("I"), theta)
    for child, count in children:
        information, working = _information(child, theta, name, facts)
        terms.append(information * (count if children[1:] else 1))
        steps += working if len(terms) <= 2 else []
    total = simplify(Add(*terms), facts)
    kernel = product_of(power(total, HALF), facts).split(theta)[1].expr()
    steps += Chain(root(Named(name, total)), facts, [theta]).proportional(kernel, "jeffreys", x=theta).steps
    part = normalised(Part(variable.branches[0], kernel, kernel, steps=tuple(steps)), theta, variable.span, facts)
    return Density(variable, (part,), ())


def _information(child: Density, theta: Expr, name: Expr, facts: Facts) -> tuple[Expr, list[Step]]:
    """I(θ) = -E[∂² log p(x | θ) / ∂θ²], for one observation."""
    [part, *others], variable = child.parts, child.variable
    distribution = part.branch.distribution
    if any(
        theta in symbols_in(indicator)
        for indicator in parts_of_kind(part.formula, Indicator)
        if hasattr(indicator, "strict")
    ):
        raise ProblemError(
            f"The support of {variable.name} depends on {theta}, so the Fisher information is not defined. Write "
            "the prior with Density."
        )
    kinks = [symbols_in(each) for each in parts_of_kind(part.formula, Kinked, Indicator)]
    has_a_moving_kink = any({theta, variable.symbol} <= each for each in kinks)  # where the curvature has a δ
    if others or variable.shape in ("vector", "matrix", "simplex") or has_a_moving_kink:
        raise Unsolved("the Fisher information of this likelihood is beyond the rules")
    kernel = product_of(value(part.shown), facts).split(theta)[1]
    curvature = derivative(log_derivative(kernel.expr(), theta), theta)
    if variable.shape == "counts":  # the curvature is linear in the counts, whose means are n pᵢ
        means = [value(times(distribution.arguments["n"], p)) for p in flat(distribution.arguments["p"])]
        mean = value(curvature, dict(zip(variable.symbols, means, strict=True)))
    elif distribution.weights:
        mean = Add(
            *[value(weight) * value(curvature, {variable.symbol: x}) for x, weight in distribution.weights.items()]
        )
    else:
        mean = integrate(curvature * part.formula, variable.symbol, variable.span, facts).value
    if mixtures := parts_of_kind(mean, Mixture):  # the terms of a short sum, which here are meant to cancel
        mean = simplify(value(mean, {each: Add(*each.args) for each in mixtures}), facts)
    information = simplify(-mean, facts)
    if not facts.positive(information):
        raise Unsolved("the Fisher information could not be shown to be positive; stating a range with `on` may help")
    second = Chain(DerivativeOf(logarithm(kernel), theta, 2), facts).equals(
        curvature, "fisher", x=theta, child=variable.symbol
    )
    expected = Minus(Named(applied("E", curvature, given=[theta]), mean))
    return information, second.steps + Chain(Named(name, information), facts).equals(expected).equals(information).steps
