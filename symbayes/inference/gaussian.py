"""Variables that are jointly normal: the precision matrix, each marginal, and linear combinations."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from sympy import Add, Expr, Mul

from symbayes.algebra.facts import Facts, Range
from symbayes.algebra.matrices import Matrix, acting, inner
from symbayes.algebra.product import product_of
from symbayes.algebra.rational import statistics
from symbayes.algebra.simplify import simplify
from symbayes.calculus.blocks import Gaussian, gaussian, integral_over, precision_of
from symbayes.calculus.kernels import NormalKernel
from symbayes.errors import Unsolved
from symbayes.expressions.conditions import compare
from symbayes.expressions.core import ONE, TWO, ZERO, Indicator, holds, symbols_in, value
from symbayes.expressions.functions import Exp
from symbayes.expressions.held import Named, Plus, dot, minus, plus, raised, times
from symbayes.expressions.notation import ELLIPSIS, Listing, Transposed, applied, grid, joined, probability
from symbayes.inference.factors import product_at
from symbayes.inference.law import Law, named_law, naming
from symbayes.inference.results import unused
from symbayes.steps import Chain, Claim, Step, remark

if TYPE_CHECKING:
    from symbayes.inference.posterior import Posterior

_FEW = 4  # unknowns: with more, a matrix says less than integrating them out one by one


@dataclass(frozen=True)
class JointNormal:
    xs: Sequence[Expr]
    normal: Gaussian
    density: Expr
    steps: tuple[Step, ...]


def linear_weights(quantity: Expr, xs: Sequence[Expr]) -> tuple[list[Expr], Expr] | None:
    """(a, b) where the quantity is a'x + b."""
    found = statistics(quantity, *xs)
    return ([found.get(x, ZERO) for x in xs], found.get(ONE, ZERO)) if found.keys() <= {ONE, *xs} else None


def column(entries: Sequence[Expr]) -> Expr:
    return grid([[entry] for entry in entries])


def normal_density(normal: Gaussian, xs: Sequence[Expr]) -> Expr:
    gaps = [x - m for x, m in zip(xs, normal.mean, strict=True)]
    return Exp(-inner(gaps, acting(normal.precision, gaps)) / 2) * normal.scale / normal.mass()


def joint_normal(posterior: Posterior, xs: Sequence[Expr]) -> JointNormal | None:
    """The joint posterior of some variables, if it is normal: its precision matrix and its mean are read off the
    exponent.
    """

    def work() -> JointNormal | None:
        facts = posterior.facts
        if len(xs) > 12 or any(facts.range_of(x) != Range() for x in xs):
            return None
        try:
            factors, steps = posterior.factors_for(xs)
            reduction = posterior.eliminator.reduce(factors, xs, facts, False)
        except Unsolved:
            return None
        normal = gaussian(product_of(product_at(reduction.factors, {}), facts).split(*xs)[1], xs, facts)
        if normal is None:
            return None
        quadratic = Add(
            *[b * x - x * a / 2 for x, a, b in zip(xs, acting(normal.precision, xs), normal.shift, strict=True)]
        )
        mine = [factor.label({}) for factor in reduction.factors if not factor.symbols.isdisjoint(xs)]
        chain = Chain(Named(probability(*xs, given=posterior.given, discrete=False), Exp(quadratic)), facts, xs)
        chain.proportional(
            times(*mine) if len(mine) <= 4 else Named(times(*mine[:2], ELLIPSIS, mine[-1]), Mul(*map(value, mine))),
            "joint-normal",
            xs=list(xs),
        )
        z, a, b = (unused(letters, posterior.model) for letters in ("z w u", "A Q M", "h b c"))
        chain.proportional(
            Named(Exp(minus(times(Transposed(b), z), times(ONE / 2, Transposed(z), a, z))), Exp(quadratic))
        )
        notation = applied("MultivariateNormal", column(normal.mean), grid(normal.covariance))
        matrices = Listing(
            compare(z, "=", column(xs)), compare(a, "=", grid(normal.precision)), compare(b, "=", column(normal.shift))
        )
        density = normal_density(normal, xs)
        shown = joined(
            "~", joined("|", column(xs), Listing(*posterior.given)) if posterior.given else column(xs), notation
        )
        claim = Step(
            Claim.DISTRIBUTED,
            "normal-vector-law",
            Exp(quadratic),
            Named(notation, density),
            {"shown": shown, "A": a, "b": b},
            facts,
            tuple(xs),
        )
        steps += [*posterior.eliminator.steps_of(reduction.eliminations), *chain.steps, remark("where", shown=matrices)]
        priors = [posterior.prior(variable) for variable in posterior.model.variables_of(xs)]
        if not reduction.eliminations and posterior.given and set(priors) <= set(factors):
            before = precision_of(product_of(product_at(priors, {}), facts).exponent, xs, facts)
            added = [
                [simplify(new - old, facts) for new, old in zip(*rows, strict=True)]
                for rows in zip(normal.precision, before, strict=True)
            ]
            steps.append(remark("precision-parts", shown=compare(a, "=", Plus(grid(before), grid(added)))))
        steps.append(claim)
        return JointNormal(xs, normal, density, tuple(steps))

    return posterior.remembered(("joint normal", tuple(xs)), work)


def _normal_law(y: Expr, name: Expr, mean: Expr, variance: Expr, facts: Facts, steps: Sequence[Step], why: str) -> Law:
    if (found := naming(Exp(-((y - mean) ** 2) / (2 * variance)), y, Range(), facts)) is None:
        raise Unsolved("the quantity has no spread")
    return named_law(y, name, found, Range(), facts, steps, why)


def _moments_of(means: Sequence[Expr], covariance: Matrix, a: list[Expr], b: Expr) -> tuple[Expr, Expr]:
    """a'm + b and a'Σa, as they are shown."""
    mean = plus(*[dot(weight, m) for weight, m in zip(a, means, strict=True) if weight != 0], b)
    if not a[1:]:
        return mean, dot(raised(a[0], TWO), covariance[0][0])
    return mean, Named(times(grid([a]), grid(covariance), column(a)), inner(a, acting(covariance, a)))


def linear_combination(
    joint: JointNormal, a: list[Expr], b: Expr, y: Expr, name: Expr, facts: Facts, before: list[Step]
) -> Law:
    """a'x + b is normal, with mean a'm + b and variance a'Σa."""
    mean, spread = _moments_of(joint.normal.mean, joint.normal.covariance, a, b)
    m, v = simplify(value(mean), facts), simplify(value(spread), facts)
    steps = [*joint.steps, *before]
    steps += Chain(Named(applied("E", y), m), facts).equals(mean, "linear-combination", x=y).equals(m).steps
    steps += Chain(Named(applied("Var", y), v), facts).equals(spread).equals(v).steps
    return _normal_law(y, name, m, v, facts, steps, "hence")


def normal_prediction(posterior: Posterior, y: Expr) -> Law | None:
    """y = a'x + b + noise, with x and the noise normal: E[y] = a'm + b, and Var(y) = a'Σa + the noise's variance."""
    variable, facts, given = posterior.model.owner(y), posterior.facts, posterior.given
    if variable is None or variable in posterior.unknowns or (variable.shape, variable.span) != ("scalar", Range()):
        return None
    prior = posterior.prior(variable).label({})
    found = naming(value(prior), y, Range(), facts)
    if not (found and type(kernel := found.standard) is NormalKernel) or holds(prior.meaning(), Indicator):
        return None
    xs = posterior.eliminator.in_order(symbols_in(kernel.mean))
    weights = linear_weights(kernel.mean, xs) if xs and symbols_in(kernel.variance) <= facts.given else None
    if weights is None or not (parents := _normal_parents(posterior, xs)):
        return None
    means, covariance, density, steps = parents
    mean, spread = _moments_of(means, covariance, *weights)
    total, name = Plus(spread, kernel.variance), probability(y, given=given, discrete=False)
    law = _normal_law(y, name, value(mean), value(total), facts, [], "hence")
    assert law.distribution is not None
    m, v = law.distribution.arguments.values()
    centre = Named(applied("E", kernel.mean, given=given), m)
    doubt = Named(applied("Var", kernel.mean, given=given), spread)
    first = Chain(Named(applied("E", y, given=given), m), facts).equals(centre, "plus-noise", x=y, mean=kernel.mean)
    second = Chain(Named(applied("Var", y, given=given), v), facts).equals(Plus(doubt, kernel.variance))
    steps += [*first.equals(mean).equals(m).steps, *second.equals(total).equals(v).steps, *law.steps[:-1]]
    averaged = Chain(law.label, law.inside, [y]).equals(integral_over(times(prior, density), xs, facts, xs))
    return replace(law, steps=(*steps, replace(law.steps[-1], substeps=tuple(averaged.steps))))


def _normal_parents(posterior: Posterior, xs: list[Expr]) -> tuple[Sequence[Expr], Matrix, Expr, list[Step]] | None:
    """Their means, covariance matrix and density, and the steps that find them, if they are jointly normal."""
    if xs[1:]:
        if len(xs) > _FEW or (joint := joint_normal(posterior, xs)) is None:
            return None
        label = Named(probability(*xs, given=posterior.given, discrete=False), joint.density)
        return joint.normal.mean, joint.normal.covariance, label, list(joint.steps)
    with suppress(Unsolved):
        if posterior.facts.range_of(xs[0]) == Range():
            law = posterior.law(xs[0], numerical=False)
            if type(law.standard) is NormalKernel and law.distribution:
                return [law.standard.mean], [[law.standard.variance]], law.label, list(law.steps)
    return None


def normal_marginal(posterior: Posterior, x: Expr) -> Law | None:
    """One of a few unknowns that are jointly normal, read off their mean vector and covariance matrix."""
    xs = [variable.symbol for variable in posterior.unknowns if variable.shape == "scalar"]
    if posterior.overrides or x not in xs or not 1 < len(xs) == len(posterior.unknowns) <= _FEW:
        return None
    if any(map(posterior.update, xs)) or (joint := joint_normal(posterior, xs)) is None:
        return None
    k, name = xs.index(x), probability(x, given=posterior.given, discrete=False)
    mean, variance = joint.normal.mean[k], joint.normal.covariance[k][k]
    return _normal_law(x, name, mean, variance, posterior.facts, joint.steps, "entry-of-normal")
