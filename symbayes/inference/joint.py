"""The posterior as an answer: one law, a named block, or a marginal times conditionals."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from sympy import Expr, Integer, Mul, Symbol

from symbayes.algebra.facts import Range
from symbayes.algebra.product import Product, product_of
from symbayes.algebra.rational import statistics
from symbayes.algebra.simplify import simplify
from symbayes.calculus import blocks
from symbayes.errors import Unsolved
from symbayes.expressions.conditions import Cases, Delta, compare
from symbayes.expressions.core import (
    ONE,
    ZERO,
    Indicator,
    holds,
    parts_of_kind,
    power,
    quotient,
    symbols_in,
    value,
)
from symbayes.expressions.functions import Exp
from symbayes.expressions.held import Named, Plus, dot, plus, raised, times
from symbayes.expressions.notation import (
    ELLIPSIS,
    Listing,
    Subscript,
    Word,
    abridged,
    applied,
    enclosed,
    grid,
    joined,
    probability,
)
from symbayes.inference.factors import Factor, product_at
from symbayes.inference.gaussian import column, joint_normal, normal_density
from symbayes.inference.law import Law, naming, tightened
from symbayes.inference.posterior import Posterior
from symbayes.inference.results import Result, gain, hypothesis, short_name
from symbayes.inference.vectors import block_distribution, on_the_simplexes
from symbayes.model.records import Distribution, Variable
from symbayes.model.scope import flat
from symbayes.steps import Chain, Claim, Step, Table, remark

_STATED = 3  # probabilities that an answer spells out; more are left to the table


def distributed(posterior: Posterior, x: Expr, notation: Expr, *parents: Expr) -> Expr:
    given = [*parents, *posterior.given]
    return joined("~", joined("|", x, Listing(*given)) if given else x, notation)


def of_law(posterior: Posterior, law: Law) -> Result:
    if (
        law.masses is None
        and holds(law.density, Indicator)
        and symbols_in(law.density) == {law.x}
        and (values := law.span.listed(30))
    ):
        # A staircase of indicators is clearer as a table.
        masses = {v: simplify(value(law.density, {law.x: v}), law.facts) for v in values}
        return replace(of_law(posterior, replace(law, masses=masses)), law=law)
    if law.masses is None:
        shown = distributed(posterior, law.x, law.notation) if law.notation is not None else None
        return Result(law.name, law.density, law.steps, shown, law.after() if law.after else (), law)
    variable = posterior.model.owner(law.x)
    events = [hypothesis(variable, v) if variable else compare(law.x, "=", v) for v in islice(law.masses, _STATED + 1)]
    names = [probability(event, given=law.name.args[2].args) for event in events]
    stated = Listing(*[compare(name, "=", mass) for name, mass in zip(names, law.masses.values(), strict=False)])
    pairs = enclosed("{}", *abridged([joined(":", v, mass) for v, mass in law.masses.items()], 12))
    return Result(
        law.name, law.density, law.steps, stated if len(events) <= _STATED else pairs, law=law, table=law.masses
    )


def kernel_of(posterior: Posterior) -> Result:
    """Likelihood times prior, without the constants. Nothing is integrated, so it need not have a finite integral."""
    variables, facts = posterior.unknowns or posterior.parameters(), posterior.facts
    if any(posterior.prior(variable).axes for variable in variables):
        raise Unsolved("a table of hypotheses has no formula for its kernel; ask for the posterior")
    xs = [x for variable in variables for x in variable.symbols]

    def kernel(factors: Sequence[Factor]) -> Expr:
        return product_of(on_the_simplexes(product_at(factors, {}), variables), facts).split(*xs)[1].expr()

    likelihoods, priors = [each.factor for each in posterior.likelihoods], list(map(posterior.prior, variables))
    name = probability(
        *abridged([v.symbol for v in variables], 5),
        given=posterior.given,
        discrete=all(v.span.discrete for v in variables),
    )
    whole = kernel([*likelihoods, *priors])
    chain = Chain(Named(name, whole), facts, xs).proportional(dot(kernel(likelihoods), kernel(priors)), "kernel")
    shown = _by_statistic(product_of(whole, facts), xs)
    return Result(name, whole, tuple(chain.proportional(shown, "collect-powers").steps), shown, proportional=True)


def _by_statistic(kernel: Product, xs: Sequence[Expr]) -> Expr:
    """The kernel with one coefficient for each statistic, which shows the update: p^a q^a e^(-ra - sa) is (pq)^a
    e^(-(r+s)a).
    """

    def collected(exponent: Expr) -> Expr:
        return plus(*[times(c, statistic) for statistic, c in statistics(exponent, *xs).items()])

    constants: dict[Expr, list[Expr]] = {}
    factors = []
    for base, k in kernel.powers.items():
        if symbols_in(base).isdisjoint(xs):
            constants.setdefault(k, []).append(base)
        else:
            factors.append(raised(base, collected(k)))
    tilted = [raised(Mul(*bases), collected(k)) for k, bases in constants.items()]
    return times(*tilted, *factors, ONE if kernel.exponent is ZERO else Exp(collected(kernel.exponent)))


def of_several(posterior: Posterior, variables: Sequence[Variable]) -> Result:
    """p(x₁, ..., xₙ) = p(x₁) p(x₂ | x₁) ...: each elimination, read backward, gives one conditional."""
    facts, eliminator = posterior.facts, posterior.eliminator
    xs = [x for variable in variables for x in variable.symbols]
    name = probability(
        *abridged([v.symbol for v in variables], 5),
        given=posterior.given,
        discrete=all(v.span.discrete for v in variables),
    )
    if len(variables) > 1 and (normal := joint_normal(posterior, xs)):
        return Result(name, normal.density, normal.steps, normal.steps[-1].details["shown"])
    if not variables[1:] and (shares := posterior.shares(variables[0])):
        named, after = shares.distribution, _update_rule(posterior, variables[0], shares.distribution)
        shown = distributed(posterior, variables[0].symbol, named.notation)
        return Result(
            name, simplify(value(named.formula), facts), shares.steps, shown, tuple(after), distribution=named
        )
    factors, steps = posterior.factors_for(xs)
    reduction = eliminator.reduce(factors, xs, facts, numerical=True)
    steps += eliminator.steps_of(reduction.eliminations)
    if all(map(eliminator.values_of, xs)):
        return _table(posterior, xs, reduction.factors, posterior.normaliser(factors), name, steps)
    if eliminator.axes_of(reduction.factors):
        return _by_cases(posterior, variables, reduction.factors, posterior.normaliser(factors), name, steps)
    on_the_simplex = on_the_simplexes(product_at(reduction.factors, {}), variables)
    bare = product_of(on_the_simplex, facts).split(*xs)[1].expr()
    labels = [factor.label({}) for factor in reduction.factors if not factor.symbols.isdisjoint(xs)]
    chain = Chain(Named(name, bare), facts, xs)
    chain.proportional(
        Named(
            times(*abridged([label.args[0] for label in labels], 5)),
            on_the_simplex,
        ),
        "bayes-proportional",
        x=Listing(*abridged([v.symbol for v in variables], 5)),
    )
    steps += chain.proportional(bare, "collect-powers").steps
    try:
        total = posterior.normaliser(factors)
    except Unsolved as error:
        error.steps = tuple(steps)
        raise
    constant = short_name(total.name, total.value)
    density = simplify(quotient(on_the_simplex, constant), facts)
    conditionals, distribution = _conditionals(posterior, variables, reduction.factors)
    if not conditionals:
        return Result(name, density, (*steps, *total.steps))
    shown = Listing(
        *[step.details["statement"] for step in reversed(conditionals) if step.claim is Claim.DISTRIBUTED][:4]
    )
    after = _update_rule(posterior, variables[0], distribution) if len(variables) == 1 and distribution else []
    return Result(
        name,
        density,
        (*steps, *conditionals),
        shown,
        tuple(after),
        distribution=distribution if len(variables) == 1 else None,
    )


def _conditionals(
    posterior: Posterior, variables: Sequence[Variable], factors: Sequence[Factor]
) -> tuple[list[Step], Distribution | None]:
    """Name each variable's distribution given those not yet eliminated; nothing, unless all of them have a name."""
    facts, eliminator, distribution = posterior.facts, posterior.eliminator, None
    steps: list[Step] = []
    remaining = sorted(variables, key=lambda v: v.span.lo.is_infinite is True and v.shape != "matrix")
    on_the_line = [v for v in variables if v.shape == "scalar" and v.span == Range()]
    if 1 < len(on_the_line) < len(variables) and (block := _normal_block(posterior, on_the_line, factors)):
        remaining = [variable for variable in remaining if variable not in on_the_line]
        reduction = eliminator.reduce(factors, [x for v in remaining for x in v.symbols], facts, numerical=True)
        factors, steps = reduction.factors, [block, *eliminator.steps_of(reduction.eliminations)]
    if len(remaining) > 4:
        return [], None
    while remaining:
        variable = remaining.pop()
        xs = variable.symbols
        formula = product_at([factor for factor in factors if not factor.symbols.isdisjoint(xs)], {})
        if variable.shape == "scalar":
            formula, span = tightened(formula, xs[0], variable.span, facts)
            found = naming(formula, xs[0], span, facts) if not holds(formula, Delta, Cases) else None
            distribution, inside = found.distribution if found else None, facts.within(xs[0], span)
        else:
            distribution, inside = block_distribution(formula, variable, facts), facts
        if distribution is None:
            return [], None
        parents = [
            other.symbol for other in remaining if not symbols_in(distribution.formula).isdisjoint(other.symbols)
        ]
        details = {
            "x": variable.symbol,
            "family": distribution.notation,
            "statement": distributed(posterior, variable.symbol, distribution.notation, *parents),
        }
        bare = value(formula, dict.fromkeys(parts_of_kind(formula, Delta), ONE))
        reason = "conditional-kernel" if remaining else "last-kernel" if steps else "recognise"
        steps.append(
            Step(
                Claim.DISTRIBUTED, reason, bare, Named(distribution.notation, distribution.formula), details, inside, xs
            )
        )
        if remaining:
            reduction = eliminator.reduce(
                factors, [x for other in remaining for x in other.symbols], facts, numerical=True
            )
            factors = reduction.factors
            steps += eliminator.steps_of(reduction.eliminations)
    return steps, distribution


def _normal_block(posterior: Posterior, variables: Sequence[Variable], factors: Sequence[Factor]) -> Step | None:
    """Several variables that are jointly normal given the others, as the coefficients of a regression are."""
    xs, facts = [variable.symbol for variable in variables], posterior.facts
    kernel = product_of(product_at(factors, {}), facts).split(*xs)[1]
    if len(xs) > 8 or (normal := blocks.gaussian(kernel, xs, facts)) is None:
        return None
    parents = [v.symbol for v in posterior.model.variables_of(symbols_in(kernel.expr()) - set(xs))]
    notation = applied("MultivariateNormal", column(normal.mean), grid(normal.covariance))
    details = {
        "x": Listing(*xs),
        "family": notation,
        "statement": distributed(posterior, column(xs), notation, *parents),
    }
    density = Named(notation, normal_density(normal, xs))
    return Step(Claim.DISTRIBUTED, "conditional-normal", kernel.expr(), density, details, facts, tuple(xs))


def _update_rule(posterior: Posterior, variable: Variable, distribution: Distribution) -> list[Step]:
    """What the data added to the parameters of a vector or matrix family."""
    prior = variable.branches[0].distribution
    if (
        prior.family != distribution.family
        or prior.family not in ("Dirichlet", "InverseWishart")
        or not posterior.given
    ):
        return []
    steps = [remark("conjugate", prior=prior.notation, posterior=distribution.notation, name=prior.family)]
    for key, parameter in distribution.arguments.items():
        pairs = list(zip(flat(prior.arguments[key]), flat(parameter), strict=True))
        for k, (old, new) in enumerate(pairs if len(pairs) <= 9 and (key != "scale") else []):
            label = Subscript(
                Word(key) if key[1:] else Symbol(key), Listing(*[Integer(k + 1)] * (len(pairs) > 1), Word("post"))
            )
            steps.append(gain(label, old, new, posterior.facts))
    return steps


def _table(
    posterior: Posterior, xs: Sequence[Expr], factors: Sequence[Factor], total: Result, name: Expr, steps: list[Step]
) -> Result:
    facts, constant = posterior.facts, short_name(total.name, total.value)
    weights = {tuple(s.values()): simplify(product_at(factors, s), facts) for s in posterior.eliminator.settings(xs)}
    masses = {key: simplify(weight / constant, facts) for key, weight in weights.items()}
    rows = tuple((*key, weights[key], mass) for key, mass in masses.items())[:16]
    checks = Chain(Plus(*masses.values()), facts).equals(ONE).steps
    table = Table((*xs, "product", "posterior"), rows, (*[None] * len(xs), total.value, ONE))
    step = Step(
        Claim.TABLE, "joint-table", details={"table": table, "more": len(masses) - len(rows)}, substeps=tuple(checks)
    )
    cells = {enclosed("()", *key): mass for key, mass in masses.items()}
    return Result(
        name,
        ONE,
        (*steps, step),
        enclosed("{}", *abridged([joined(":", *pair) for pair in cells.items()], 4)),
        table=cells,
    )


def _by_cases(
    posterior: Posterior,
    variables: Sequence[Variable],
    factors: Sequence[Factor],
    total: Result,
    name: Expr,
    steps: list[Step],
) -> Result:
    """Unknowns of both kinds: the table of the discrete ones, and the continuous ones in each case."""
    facts, eliminator = posterior.facts, posterior.eliminator
    axes = eliminator.axes_of(factors)
    rest, terms = [v for v in variables if v.symbols[0] not in axes], []
    rows: list[tuple[Expr, ...]] = []
    constant, margin = short_name(total.name, total.value), eliminator.reduce(factors, axes, facts, numerical=True)
    for setting in eliminator.settings(axes):
        formula = product_at(factors, setting)
        terms.append(Mul(*[value(compare(x, "=", v)) for x, v in setting.items()], formula, power(constant, -ONE)))
        if len(rows) < 12 and formula != 0:
            conditionals, _ = _conditionals(
                posterior, rest, [Factor.of(f.name, f.at(setting), f.about - set(axes)) for f in factors]
            )
            names = [
                joined("~", s.details["x"], s.details["family"])
                for s in conditionals[::-1]
                if s.claim is Claim.DISTRIBUTED
            ]
            mass = simplify(product_at(margin.factors, setting) / constant, facts)
            rows.append((*setting.values(), mass, Listing(*names) if names else ELLIPSIS))
    steps += [
        *eliminator.steps_of(margin.eliminations),
        *total.steps,
        remark("joint-by-cases", table=Table((*axes, "posterior", "given-that"), tuple(rows))),
    ]
    factorised = times(
        probability(*axes, given=posterior.given),
        probability(*[v.symbol for v in rest], given=[*axes, *posterior.given], discrete=False),
    )
    return Result(name, sum(terms), tuple(steps), factorised)
