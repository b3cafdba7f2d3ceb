"""Where the posterior, or the likelihood, is greatest."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sympy import Expr, Pow, Symbol, Tuple

from symbayes.algebra.facts import Facts, Range, above_zero
from symbayes.algebra.matrices import minor
from symbayes.algebra.product import product_of
from symbayes.algebra.simplify import simplify
from symbayes.calculus import blocks
from symbayes.calculus.maximise import maximise
from symbayes.calculus.newton import interior_maximum
from symbayes.errors import ProblemError, Unsolved
from symbayes.expressions.assembly import difference, sum_of
from symbayes.expressions.binders import SampleMax, SampleMin
from symbayes.expressions.conditions import AtMost, Delta, Less, compare
from symbayes.expressions.core import ONE, ZERO, parts_of_kind, product, quotient, symbols_in, value
from symbayes.expressions.functions import Log
from symbayes.expressions.held import Named, Over
from symbayes.expressions.notation import Hat, Listing, Subscript, Word, enclosed
from symbayes.inference.derived import direction, law_of, variables_in
from symbayes.inference.factors import Factor, connected, product_at
from symbayes.inference.likelihood import likelihood_of
from symbayes.inference.posterior import Posterior
from symbayes.inference.results import Result
from symbayes.model.domains import Domains
from symbayes.model.records import Summary, Values, Variable
from symbayes.numeric import balls
from symbayes.steps import Claim, NoAnswer, Step, conditions_in, remark

Setting = dict[Expr, Expr]


def estimate_name(shown: Expr, kind: str) -> Expr:
    bare = shown.args[0] if isinstance(shown, Named) else shown
    return Subscript(Hat(bare), Word(kind))


def mode(posterior: Posterior, quantity: Expr) -> Result:
    """The mode of a marginal posterior."""
    xs, name = variables_in(posterior, plain := value(quantity, posterior.fixed)), estimate_name(quantity, "MAP")
    if (
        not plain.is_Symbol
        and len(xs) == 1
        and posterior.facts.range_of(xs[0]).integer
        and direction(posterior.law(xs[0]), plain)
    ):
        # Relabelling the values of a discrete variable moves no probability.
        def relabelled(point: Expr) -> Expr:
            return simplify(value(plain, {xs[0]: point}), posterior.facts)

        try:
            inner = mode(posterior, xs[0])
        except NoAnswer as argument:
            if not (tied := argument.steps[-1].details.get("points")):
                raise
            ties = remark("tied", what="probability", points=list(map(relabelled, tied)))
            raise NoAnswer(*argument.steps, remark("relabelled", x=xs[0], quantity=quantity), ties) from None
        return replace(inner, name=name, value=relabelled(inner.value))
    law = law_of(posterior, quantity)
    try:
        if law.masses is not None:
            best, steps = _greatest({(v,): mass for v, mass in law.masses.items()}, [law.x], law.facts, "probability")
            return Result(name, best[0], (*law.steps, *steps))
        if law.atoms and not any(map(law.facts.positive, law.atoms.values())):
            raise Unsolved("whether there is a point mass depends on the symbols")
        if law.atoms:
            raise NoAnswer(remark("mode-with-point-mass", points=list(law.atoms)))
        found = maximise(law.density, law.x, law.span, law.facts, "probability" if law.span.discrete else "density")
    except NoAnswer as argument:
        raise NoAnswer(*law.steps, *argument.steps) from None
    return Result(name, found.at, (*law.steps, *found.steps))


def _greatest(
    cells: Mapping[tuple[Expr, ...], Expr], axes: Sequence[Expr], facts: Facts, word: str
) -> tuple[tuple[Expr, ...], list[Step]]:
    """The key of the largest entry of a table."""
    if any(map(symbols_in, cells.values())):
        leaders = [key for key, cell in cells.items() if all(facts.at_most(other, cell) for other in cells.values())]
        if not leaders:
            raise Unsolved("which value is the most probable depends on the symbols")
    else:
        with balls.precision(256):
            heights = {key: balls.ball(cell) for key, cell in cells.items()}
            top = max(heights.values(), key=balls.arb.mid)
            leaders = [key for key, height in heights.items() if height.overlaps(top)]
    points = [key[0] if len(key) == 1 else enclosed("()", *key) for key in leaders]
    details = {"what": word, "points": points, "x": Listing(*axes), "height": cells[leaders[0]]}
    others = [cell for key, cell in cells.items() if key not in leaders][:200]
    checks = tuple(Step(Claim.SIGN, "", cells[leaders[0]] - cell, ONE, {"weak": True}, facts) for cell in others)
    step = Step(
        Claim.TABLE if checks else Claim.REMARK,
        "tied" if leaders[1:] else "largest-entry",
        details=details,
        substeps=checks,
    )
    if leaders[1:]:
        raise NoAnswer(step)
    return leaders[0], [step]


def joint_mode(posterior: Posterior, xs: Sequence[Expr]) -> tuple[Setting, list[Step]]:
    factors, steps = posterior.factors_for(xs)
    posterior.normaliser(factors)
    reduction = posterior.eliminator.reduce(factors, xs, posterior.facts, numerical=False)
    steps += posterior.eliminator.steps_of(reduction.eliminations)
    return _jointly(posterior, reduction.factors, xs, "density", steps)


def maximum_likelihood(posterior: Posterior, xs: Sequence[Expr]) -> tuple[Setting, list[Step]]:
    """The likelihood's own parameters are maximised together; variables between them and a hyperparameter are averaged
    over.
    """
    factors = [each.factor for each in posterior.likelihoods]
    simplexes = [variable for variable in posterior.model.variables_of(xs) if variable.shape == "simplex"]
    xs = [*xs, *(share for variable in simplexes for share in variable.symbols)]  # which are tied by their sum
    direct = frozenset().union(*[factor.symbols for factor in factors]) - posterior.facts.given
    between = [
        v
        for v in posterior.unknowns
        if not direct.union(*[variable.symbols for variable in simplexes]).issuperset(xs)
        and not set(xs).intersection(v.symbols)
        and {s for a in posterior.ancestors(v.symbols) for s in a.symbols} & set(xs)
    ]
    factors = connected([*factors, *map(posterior.prior, between)], xs, posterior.facts.given)
    if not factors:
        raise NoAnswer(remark("likelihood-free-of", x=Listing(*xs)))
    averaged = {symbol for variable in between for symbol in variable.symbols}
    symbols = frozenset().union(*[factor.symbols for factor in factors]) - averaged
    kept = [s for v in posterior.model.variables_of(symbols) for s in v.symbols if s in symbols or v.shape != "vector"]
    reduction = posterior.eliminator.reduce(factors, kept, posterior.facts, numerical=False)
    return _jointly(
        posterior, reduction.factors, kept, "likelihood", posterior.eliminator.steps_of(reduction.eliminations)
    )


def fixed_parameters(posterior: Posterior) -> list[Expr]:
    """The given symbols that the distribution of the data depends on, and that are no part of the data."""
    mentioned = frozenset().union(*[variable.mentions for variable in (*posterior.observed, *posterior.unknowns)])
    data = frozenset().union(*[symbols_in(each.notation) for each in posterior.observations])
    return [x for x in posterior.facts.ranges if x in posterior.facts.given & mentioned - data]


def greatest_evidence(posterior: Posterior, xs: Sequence[Expr]) -> tuple[Setting, list[Step]]:
    """A given symbol has no prior, so its likelihood is the evidence.

    With unknowns below it, this is empirical Bayes.
    """
    if not xs:
        raise ProblemError("Only a parameter of the data's distribution has a maximum likelihood estimate.")
    try:
        evidence = posterior.evidence()
    except NoAnswer:
        evidence = _from_summaries(posterior, xs)
    if not posterior.model.restricted.isdisjoint(xs):
        raise Unsolved("the values for which the density is not negative are not known; state them in the `given` line")
    radicands = [each.base for each in parts_of_kind(evidence.value, Pow) if each.exp.is_Rational and each.exp.q > 1]
    defined = [AtMost(ZERO, u) for u in (*radicands, *(each.args[0] for each in parts_of_kind(evidence.value, Log)))]
    defined = [each for each in defined if symbols_in(each) & set(xs) and symbols_in(each) <= posterior.facts.given]
    facts, bounds = _set_free(posterior, posterior.facts.assuming(*conditions_in(evidence.steps), *defined), xs)
    held = [x for x in fixed_parameters(posterior) if x not in xs]
    opening = "greatest-evidence-of-some" if held else "greatest-evidence"
    steps = [*evidence.steps, remark(opening, x=list(xs), held=held)]
    steps += [remark("only-within", within=bounds)] if bounds else []
    try:
        best, working = _profile(posterior, product(evidence.value, *bounds), xs, "likelihood", facts)
    except NoAnswer as argument:
        raise NoAnswer(*steps, *argument.steps) from None
    return best, [*steps, *working]


def _from_summaries(posterior: Posterior, xs: Sequence[Expr]) -> Result:
    """The likelihood up to a constant that is free of the given symbols xs, where no unknown stands below them."""
    seen = [each for each in posterior.observations if isinstance(each, Summary | Values)]
    if posterior.unknowns or posterior.fixed or len(seen) < len(posterior.observations):
        raise Unsolved("the evidence is not known, so it cannot be maximised")
    facts = Facts(posterior.facts.ranges, posterior.facts.given - set(xs), posterior.facts.known)
    found = [likelihood_of(each, posterior.inference.density(each.variable), facts) for each in seen]
    steps = tuple(step for each in found for step in each.steps)
    return Result(Symbol("L"), product_at([each.factor for each in found], {}), steps)


def _set_free(posterior: Posterior, facts: Facts, xs: Sequence[Expr]) -> tuple[Facts, list[Expr]]:
    """The facts in which the given symbols xs vary freely, and as indicators what was taken for granted of them.

    With a uniform on (0, θ), for one, that no observation exceeds θ.
    """
    loose, ranges = Domains(Facts(facts.ranges, facts.given - set(xs), facts.known)), dict(facts.ranges)
    for y, span in facts.ranges.items():
        lo, hi = (
            end if symbols_in(end).isdisjoint(xs) else loose.bound(end, side)
            for end, side in ((span.lo, -1), (span.hi, 1))
        )
        ranges[y] = span._replace(lo=lo, hi=hi)
    bounds: list[Expr] = [each for each in facts.known if not symbols_in(each).isdisjoint(xs)]
    free = Facts(ranges, facts.given - set(xs), tuple(each for each in facts.known if each not in bounds))
    for each in posterior.observations:
        if isinstance(each, Summary):
            x, n, span = each.variable.symbol, each.known["n"], each.variable.span
            least, most = SampleMin(x, x, n), SampleMax(x, x, n)
            for word, bound in (("min", AtMost(span.lo, least)), ("max", AtMost(most, span.hi))):
                if symbols_in(bound).isdisjoint(xs) or word in each.known:
                    continue
                if not each.general:
                    raise ProblemError(f"These summaries are not sufficient: the likelihood also needs {word}.")
                bounds.append(bound)
    return free, [each for each in map(free.decide, bounds) if each is not ONE]


def _jointly(
    posterior: Posterior, factors: Sequence[Factor], xs: Sequence[Expr], word: str, steps: list[Step]
) -> tuple[Setting, list[Step]]:
    facts, axes = posterior.facts, [x for x in xs if posterior.eliminator.values_of(x)]
    rest, cases, ties = [x for x in xs if x not in axes], {}, {}
    try:
        for setting in posterior.eliminator.settings(axes):
            if (objective := product_at(factors, setting)) is ZERO:
                continue
            key = tuple(setting.values())
            try:
                best, working = _maximum(posterior, objective, rest, word)
            except NoAnswer as argument:
                if not axes:
                    raise
                if rest[1:] or argument.steps[-1].reason != "tied":
                    raise Unsolved("the maximum is not attained for every value of the discrete unknowns") from None
                # A tie matters only in the case that wins.
                best, working, ties[key] = {rest[0]: argument.steps[-1].details["points"][0]}, [], argument
            height = value(objective, {**best, **dict.fromkeys(parts_of_kind(objective, Delta), ONE)}) if axes else ONE
            cases[key] = ({**setting, **best}, working, simplify(height, facts))
        heights = {key: case[2] for key, case in cases.items()}
        key, comparison = _greatest(heights, axes, facts, word) if axes else ((), [])
        if key in ties:
            raise NoAnswer(*comparison, *ties[key].steps)
    except NoAnswer as argument:
        raise NoAnswer(*steps, *argument.steps) from None
    return cases[key][0], [*steps, *cases[key][1], *comparison]


def _maximum(posterior: Posterior, objective: Expr, xs: Sequence[Expr], word: str) -> tuple[Setting, list[Step]]:
    """In closed form one variable at a time, or else numerically in all of them at once."""
    try:
        return _profile(posterior, objective, xs, word, posterior.facts)
    except Unsolved:
        if len(xs) < 2 or len(simplexes := parts_of_kind(objective, Delta)) > 1:
            raise
    facts = posterior.facts
    # The last share is 1 less the others.
    last = {xs[-1]: next(iter(simplexes)).args[0] + xs[-1]} if simplexes else {}
    if any(symbols_in(rest) != set(xs[:-1]) for rest in last.values()):
        raise Unsolved("the equations for the joint maximum have no closed solution")
    whole = value(objective, dict.fromkeys(simplexes, ONE))
    kernel = product_of(whole, facts).split(*xs)[1].expr()
    inside = facts.assuming(*[Less(0, rest) for rest in last.values()])
    best = interior_maximum(value(kernel, last), [x for x in xs if x not in last], inside)
    best |= {x: value(rest, best) for x, rest in last.items()}
    details = {"what": word, "kernel": kernel, "simplex": bool(last)}
    return best, [Step(Claim.MAXIMISES, "newton", kernel, Tuple(Tuple(*best.values())), details, facts, tuple(xs))]


def _profile(
    posterior: Posterior, objective: Expr, xs: Sequence[Expr], word: str, facts: Facts
) -> tuple[Setting, list[Step]]:
    """Maximise over one variable or block for fixed others, put the result in, and go on with the rest."""
    if not xs:
        return {}, []
    failure = Unsolved("the equations for the joint maximum have no closed solution")
    turns = [
        (v.span, v.shape == "matrix", next(x for x in v.symbols if x in xs)) for v in posterior.model.variables_of(xs)
    ]
    turns = turns or [(facts.range_of(x), False, x) for x in xs]  # given symbols
    for *_, first in sorted(turns, key=lambda turn: (turn[0] != Range(), turn[1])):
        variable = posterior.model.owner(first)
        try:
            if variable and variable.shape in ("simplex", "matrix") and set(variable.symbols) <= set(xs):
                best, steps = _block_maximum(objective, variable, facts, word)
            else:
                found = maximise(objective, first, facts.range_of(first), facts, word)
                best, steps = {first: found.at}, list(found.steps)
        except Unsolved as error:
            failure = error if len(turns) == 1 else failure
            continue
        remaining = [x for x in xs if x not in best]
        met = {delta: ONE for delta in parts_of_kind(objective, Delta) if symbols_in(delta) <= best.keys()}
        others, more = (
            _profile(posterior, value(objective, best | met), remaining, word, facts) if remaining else ({}, [])
        )
        if others and symbols_in(simplify(value(objective, others | met), facts)).isdisjoint(best):
            # The inner maximum was strict inside the others' ranges, but they have come out at an end.
            free = Step(Claim.REMARK, "free-at-the-maximum", details={"x": first, "what": word}, variables=(first,))
            raise NoAnswer(*steps, *more, free)
        opening = [remark("profile", x=variable.symbol if variable and len(best) > 1 else first)] if remaining else []
        return {x: simplify(value(at, others), facts) for x, at in best.items()} | others, [*opening, *steps, *more]
    raise failure


def _block_maximum(objective: Expr, variable: Variable, facts: Facts, word: str) -> tuple[Setting, list[Step]]:
    xs, whole = variable.symbols, product_of(objective, facts)
    if variable.shape == "matrix":
        rows, kernel = variable.value.rows(), blocks.matrix_kernel(whole, variable.value.rows(), facts)
        if kernel is None or kernel.polynomial != 1:
            raise Unsolved("the function is not a Wishart kernel")
        d = len(rows)
        gap = kernel.df + d + 1 if kernel.inverse else kernel.df - d - 1
        minors = [simplify(minor(kernel.scale, range(k + 1)), facts) for k in range(d)]
        if not facts.positive(gap) or ZERO in minors:
            raise Unsolved("the Wishart kernel has no interior maximum")
        best = {
            rows[i][j]: simplify(kernel.scale[i][j] * (1 / gap if kernel.inverse else gap), facts)
            for i in range(d)
            for j in range(i, d)
        }
        return best, [
            Step(
                Claim.MAXIMISES,
                "matrix-mode",
                objective,
                Tuple(Tuple(*best.values())),
                {"what": word},
                facts,
                tuple(best),
            )
        ]
    shapes = blocks.dirichlet_shapes(whole.split(*xs)[1], xs)
    if shapes is None:
        raise Unsolved("the function is not a product of powers of the shares")
    powers = [difference(shape, ONE) for shape in shapes]
    if any(facts.sign(k) == -1 and k != 0 for k in powers):
        raise NoAnswer(
            remark(
                "unbounded",
                what=word,
                x=next(x for x, k in zip(xs, powers, strict=True) if facts.sign(k) == -1),
                end=ZERO,
            )
        )
    if (total := sum_of(*powers)) is ZERO:
        raise NoAnswer(remark("flat", what=word, range=Word("simplex")))
    conditions = tuple(above_zero(k) for k in [*powers, total] if facts.sign(k) is None)
    if not all(symbols_in(condition) <= facts.given for condition in conditions):
        raise Unsolved("whether the maximum is inside the simplex could not be settled")
    facts = facts.assuming(*conditions)
    best = {x: simplify(quotient(k, total), facts) for x, k in zip(xs, powers, strict=True)}
    bare = whole.without(*[base for base in whole.powers if isinstance(base, Delta)]).split(*xs)[1].expr()
    shown = Listing(*[compare(x, "=", Over(k, total)) for x, k in zip(xs, powers, strict=True)][:6])
    details = {"what": word, "shown": shown, "kernel": bare, "simplex": True}
    return best, [Step(Claim.MAXIMISES, "lagrange", bare, Tuple(Tuple(*best.values())), details, facts, xs, conditions)]


def at_the_maximum(posterior: Posterior, quantities: Sequence[Expr], kind: str) -> tuple[list[Expr], list[Step]]:
    """The quantities at the joint mode ("MAP") or at the maximum of the likelihood ("MLE"), which any function
    inherits.
    """
    plain = [value(quantity, posterior.fixed) for quantity in quantities]
    xs = posterior.eliminator.in_order(frozenset().union(*map(symbols_in, plain)) - posterior.facts.given)
    if kind == "MAP" and not all(quantity.is_Symbol for quantity in plain):
        raise ProblemError("A joint mode is of variables, not of formulas in them.")
    find = joint_mode if kind == "MAP" else maximum_likelihood
    if kind == "MLE" and not xs:
        find, xs = greatest_evidence, [x for x in fixed_parameters(posterior) if any(x in symbols_in(q) for q in plain)]
    if xs and (left := [quantity for quantity in plain if quantity in posterior.facts.given and quantity not in xs]):
        if find is greatest_evidence:
            raise NoAnswer(remark("likelihood-free-of", x=Listing(*left)))
        raise ProblemError(f"{left[0]} is given and the others have priors. Ask for their estimates one at a time.")
    try:
        best, steps = posterior.remembered((kind, tuple(xs)), lambda: find(posterior, xs))
    except NoAnswer as argument:
        last = argument.steps[-1]
        tied_in_another = last.reason in ("flat", "tied", "free-at-the-maximum") and not set(last.variables) <= set(xs)
        if all(quantity.is_Symbol for quantity in plain) and not tied_in_another:
            raise
        raise Unsolved(
            "there is no single maximum in all the variables, though there may be in what was asked"
        ) from None
    if not best.keys() >= set(xs):
        raise NoAnswer(remark("likelihood-free-of", x=Listing(*[x for x in xs if x not in best])))
    return [simplify(value(quantity, best), posterior.facts) for quantity in plain], steps
