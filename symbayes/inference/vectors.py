"""Naming the posterior of a vector or a matrix."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sympy import Expr, pi

from symbayes.algebra.facts import Facts
from symbayes.algebra.product import Product, product_of
from symbayes.algebra.simplify import simplify
from symbayes.calculus import blocks
from symbayes.expressions.core import (
    HALF,
    ONE,
    ZERO,
    power,
    product,
    value,
)
from symbayes.expressions.functions import Gamma
from symbayes.expressions.held import Named, times
from symbayes.expressions.notation import (
    abridged,
    applied,
    enclosed,
    grid,
    probability,
)
from symbayes.inference.factors import Factor, product_at
from symbayes.model.records import Distribution, Variable
from symbayes.model.scope import Array, flat
from symbayes.model.vectors import VECTOR_FAMILIES
from symbayes.steps import Chain, Claim, Step


def block_distribution(formula: Expr, variable: Variable, facts: Facts) -> Distribution | None:
    """The vector or matrix family whose kernel the formula is."""
    xs, whole = variable.symbols, product_of(formula, facts)
    arguments: dict[str, Array | Expr]

    def matrix(rows: Sequence[Sequence[Expr]]) -> Array:
        return Array(tuple(Array.of(row) for row in rows), grid(rows))

    if variable.shape == "simplex" and (shapes := blocks.dirichlet_shapes(whole.split(*xs)[1], xs)):
        family, arguments = "Dirichlet", {"a": Array.of(shapes)}
    elif variable.shape == "vector" and (normal := blocks.gaussian(whole.split(*xs)[1], xs, facts)):
        family, arguments = "MultivariateNormal", {"mean": Array.of(normal.mean), "cov": matrix(normal.covariance)}
    elif (
        variable.shape == "matrix"
        and (kernel := blocks.matrix_kernel(whole, variable.value.rows(), facts))
        and kernel.polynomial == 1
    ):
        family, arguments = "Inverse" * kernel.inverse + "Wishart", {"df": kernel.df, "scale": matrix(kernel.scale)}
    else:
        return _student_vector(whole.split(*xs)[1], variable, facts) if variable.shape == "vector" else None
    notation = applied(family, *[each.shown if isinstance(each, Array) else each for each in arguments.values()])
    return replace(
        VECTOR_FAMILIES[family].build(variable.value, arguments, notation), family=family, arguments=arguments
    )


def _student_vector(kernel: Product, variable: Variable, facts: Facts) -> Distribution | None:
    """(c + (x - m)'A(x - m))^(-(ν+d)/2) is the kernel of Student's t in d dimensions, with scale matrix c A⁻¹ / ν."""
    xs, d = variable.symbols, len(variable.symbols)
    [(base, k), *others] = kernel.powers.items() or [(ONE, ONE)]
    df = simplify(-2 * k - d, facts)
    if others or kernel.exponent is not ZERO or not facts.positive(df):
        return None
    normal = blocks.gaussian(Product(ONE, {}, -base / 2), xs, facts)
    least = simplify(value(base, dict(zip(xs, normal.mean, strict=True))), facts) if normal else ZERO
    if normal is None or not facts.positive(least):
        return None
    scale = grid([[simplify(least * entry / df, facts) for entry in row] for row in normal.covariance])
    constant = Gamma.of(-k) / Gamma.of(df / 2) * power(normal.determinant, HALF) * power(pi * least, -d * HALF)
    notation = applied("MultivariateT", df, enclosed("()", *normal.mean), scale)
    return Distribution(notation, constant * power(base, k) * power(least, -k), family="MultivariateT")


def on_the_simplexes(formula: Expr, variables: Sequence[Variable]) -> Expr:
    """That shares add up to 1 goes without saying. Any other δ is part of the answer."""
    regions = [value(b.distribution.region) for v in variables if v.shape == "simplex" for b in v.branches]
    return value(formula, dict.fromkeys(regions, ONE))


@dataclass(frozen=True)
class Shares:
    """The posterior of a vector of shares, where it is of a named family."""

    distribution: Distribution
    factor: Factor  # normalised
    steps: tuple[Step, ...]


def shares_from(variable: Variable, factors: Sequence[Factor], given: Sequence[Expr], facts: Facts) -> Shares | None:
    """From its prior, and the likelihoods that bear on it alone."""
    whole, xs = product_at(factors, {}), variable.symbols
    distribution = block_distribution(whole, variable, facts) if whole is not ZERO else None
    if distribution is None or not all(map(facts.positive, flat(distribution.arguments["a"]))):
        return None
    name, bare = probability(variable.symbol, given=given, discrete=False), on_the_simplexes(whole, [variable])
    kernel = product_of(bare, facts).split(*xs)[1].expr()
    chain = Chain(Named(name, kernel), facts, xs)
    labels = times(*abridged([factor.name for factor in factors], 5))
    chain.proportional(Named(labels, bare), "bayes-proportional", x=variable.symbol).proportional(
        kernel, "collect-powers"
    )
    details = {"x": variable.symbol, "family": distribution.notation}
    claim = Step(
        Claim.DISTRIBUTED, "recognise", kernel, Named(distribution.notation, distribution.formula), details, facts, xs
    )
    density = product(value(distribution.formula), value(distribution.region))
    return Shares(distribution, Factor.of(name, density, xs), (*chain.steps, claim))
