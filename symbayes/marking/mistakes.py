"""The known mistakes, likeliest first. A new one is one more function here, with its feedback above it.

Each yields what the slip would give, found by solving the problem again; or the Posterior that the slip leads to, for
the question to be put to it when need be. One that lies in how an answer is written yields a Leniency instead: the way
in which the standard must be relaxed for the answer to pass.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

from sympy import Expr, Integer, Mul, Rational

from symbayes.expressions.assembly import difference, sum_of
from symbayes.expressions.binders import SampleSum
from symbayes.expressions.core import HALF, ONE, ZERO, Indicator, power, product, quotient, symbols_in, value
from symbayes.expressions.functions import Factorial, Probit
from symbayes.expressions.held import Over, Plus, Power, Times, minus, root
from symbayes.inference.posterior import Posterior
from symbayes.marking import families
from symbayes.marking.attempts import attempt
from symbayes.marking.copies import rewritten, with_formulas
from symbayes.marking.forms import Density, Form, Numbers, Quantity, Table, Unevaluated, formulas_in
from symbayes.marking.slips import Case
from symbayes.model.records import Observation, Summary, Values
from symbayes.syntax import tree
from symbayes.syntax.tree import Tree

Leniency = dict[str, bool | int]  # changes to a Standard
Slips = Iterator[Form | Posterior | Leniency | type[Unevaluated] | None]


@dataclass(frozen=True, eq=False)
class Mistake:
    name: str
    feedback: str
    slips: Callable[[Case], Slips]
    kinds: tuple[str, ...]  # the questions that it can be made in; all, if none are listed
    needs_solving: bool


MISTAKES: list[Mistake] = []


def mistake(
    name: str, feedback: str, kinds: str = "", needs_solving: bool = True
) -> Callable[[Callable[[Case], Slips]], None]:
    return lambda slips: MISTAKES.append(Mistake(name, feedback, slips, tuple(kinds.split()), needs_solving))


_FROM_THE_POSTERIOR = (
    "posterior kernel map eap variance sd median quantile interval hpd P odds density estimate Cov Corr"
)
_INTERVALS = "interval hpd"


def _of_the_number(case: Case, *functions: Callable[[Expr], Expr]) -> Slips:
    if case.number is not None:
        yield from (Quantity(function(case.number)) for function in functions)


def _reciprocal(number: Expr) -> Expr:
    return Over(ONE, number)


def _square(number: Expr) -> Expr:
    return Power(number, 2)


# How the answer is written.


@mistake("unevaluated", "An integral or a sum is left to be done. Work it out.", needs_solving=False)
def _unevaluated(case: Case) -> Slips:
    yield Unevaluated


@mistake(
    "too-few-digits",
    "This is too coarse to be marked. Give more significant digits, or the exact value.",
    needs_solving=False,
)
def _too_few_digits(case: Case) -> Slips:
    yield {"digits": 1}


@mistake("unnormalised", "This is not normalised. Divide by the total, so that the probabilities add up to 1.")
def _unnormalised(case: Case) -> Slips:
    if case.kind == "posterior":
        yield {"any_constant": True}
        if isinstance(case.key, Table):  # rounded products are no exact multiple of the key
            for total in _totals(case):
                yield Table(tuple((v, Quantity(Times(total, cell.expr))) for v, cell in case.key.cells))
    elif case.kind in ("P", "eap", "density") and case.question.given:
        both = tree.Operation(("and",) * len(case.question.given), (*case.question.arguments, *case.question.given))
        yield case.instead(arguments=(both,), given=()) if case.kind == "P" else None
    elif case.kind in ("P", "eap", "density"):
        yield from _of_the_number(case, *[partial(Times, total) for total in _totals(case)])


def _totals(case: Case) -> list[Expr]:
    """What was not divided by: the evidence, with or without its constants."""
    evidence = case.evidence if case.posterior.observations else None
    return [evidence, *[Over(evidence, constant) for constant in _constants(case)[-1:]]] if evidence else []


# Another quantity than the one asked for.


def _is_mean_of_a_formula(case: Case) -> bool:
    """As E(1/θ) is. A student puts an estimate of θ into it, and does not seek the mode of 1/θ."""
    return case.kind == "eap" and any(isinstance(node, tree.Operation | tree.Call) for node in case.question.arguments)


def _estimate_for(case: Case, kind: str) -> Form | Posterior | None:
    """Another estimate; or, in a prediction, the unknown fixed at that estimate."""
    if (case.is_prediction and case.kind != "map") or (kind == "map" and _is_mean_of_a_formula(case)):
        return case.with_unknown_at(kind)
    if (
        kind == "eap" and case.subjects[1:] and isinstance(case.key, Numbers)
    ):  # which is asked of one variable at a time
        names = case.question.arguments or [tree.Name(each.name) for each in case.subjects]
        means = [case.instead(kind=kind, arguments=(name,)) for name in names]
        return Numbers("vector", tuple(Quantity(mean) for each in means for mean in formulas_in(each)))
    return case.instead(kind=kind) if case.kind in ("map", "eap", "mle", "median") and not case.question.given else None


@mistake(
    "eap-for-map", "This is the posterior mean. The MAP is the posterior mode, where the density is highest.", "map"
)
def _eap_for_map(case: Case) -> Slips:
    yield _estimate_for(case, "eap")


@mistake("map-for-eap", "This comes from the posterior mode. Average over the whole posterior instead.", "eap P")
def _map_for_eap(case: Case) -> Slips:
    yield _estimate_for(case, "map")


@mistake("mle-for-map", "This maximises the likelihood alone. The MAP maximises likelihood times prior.", "map")
def _mle_for_map(case: Case) -> Slips:
    yield _estimate_for(case, "mle")


@mistake("mle-for-eap", "This comes from the likelihood's peak. Average over the posterior instead.", "eap P")
def _mle_for_eap(case: Case) -> Slips:
    yield _estimate_for(case, "mle")


@mistake("posterior-for-mle", "This is an estimate from the posterior. The MLE uses the likelihood alone.", "mle")
def _posterior_for_mle(case: Case) -> Slips:
    if not case.fixed_estimands:
        yield from (_estimate_for(case, "map"), _estimate_for(case, "eap"))


@mistake("other-estimate", "This is another summary of the posterior than the one asked for.", "median estimate")
def _other_estimate(case: Case) -> Slips:
    subject = tuple(node for node in case.question.arguments if not tree.keyword(node))
    yield from (case.instead(kind=kind, arguments=subject) for kind in ("eap", "map", "median") if kind != case.kind)


@mistake("inverse-probability", "This is conditioned the wrong way round: P(A | B) is not P(B | A).", "P posterior")
def _inverse_probability(case: Case) -> Slips:
    if case.question.given:
        yield case.instead(arguments=case.question.given, given=case.question.arguments)
    is_updated = bool(case.posterior.observations) and not case.is_prediction
    if not (is_updated and isinstance(case.key, Quantity | Table) and (evidence := case.evidence)):
        return
    prior = case.answer(case.at_stage(0))
    if isinstance(prior, Quantity):  # P(data | A) = P(A | data) P(data) / P(A)
        yield from _of_the_number(case, lambda chance: Over(Times(chance, evidence), prior.expr))
    elif isinstance(prior, Table) and isinstance(case.key, Table):
        weights = {v: cell.expr for v, cell in prior.cells}
        yield Table(
            tuple((v, Quantity(Over(Times(c.expr, evidence), weights[v]))) for v, c in case.key.cells if weights[v])
        )


@mistake("inverted", "This is upside down. The hypothesis in question goes on top.", "odds bayes_factor")
def _inverted(case: Case) -> Slips:
    yield from _of_the_number(case, _reciprocal)


@mistake("complement", "This is the probability of the opposite event.", "P odds evidence posterior quantile")
def _complement(case: Case) -> Slips:
    if case.kind == "quantile":
        yield _at_level(case, 1 - case.level)
    elif case.kind == "odds":
        yield from _of_the_number(case, _reciprocal)
    elif isinstance(case.key, Table) and len(case.key.cells) == 2:
        yield Table(tuple((v, Quantity(minus(ONE, cell.expr))) for v, cell in case.key.cells))
    elif case.kind == "P" or all(each.discrete for each in case.posterior.likelihoods):
        yield from _of_the_number(case, partial(minus, ONE))


@mistake("probability-for-odds", "This is a probability. Odds are a probability over its complement.", "odds")
def _probability_for_odds(case: Case) -> Slips:
    yield case.instead(kind="P")


@mistake("odds-for-probability", "These are odds. A probability is odds / (1 + odds).", "P")
def _odds_for_probability(case: Case) -> Slips:
    yield from _of_the_number(case, lambda chance: Over(chance, minus(ONE, chance)))


@mistake("odds-for-bayes-factor", "These are the posterior odds. Divide them by the prior odds.", "bayes_factor")
def _odds_for_bayes_factor(case: Case) -> Slips:
    chances = [case.number_from(case.posterior, kind="P", arguments=(each,)) for each in case.question.arguments]
    if len(chances) == 2:  # of one hypothesis against another
        yield None if None in chances else Quantity(Over(*chances))
    else:
        yield case.instead(kind="odds")


@mistake("prior-for-posterior", "This is what the prior gives. Update it with the data first.", _FROM_THE_POSTERIOR)
def _prior_for_posterior(case: Case) -> Slips:
    if case.posterior.stage:
        yield case.at_stage(0)


@mistake(
    "prior-omitted", "This leaves out the prior. Multiply the likelihood by it.", f"evidence {_FROM_THE_POSTERIOR}"
)
def _prior_omitted(case: Case) -> Slips:
    if case.posterior.unknowns:
        yield case.with_flat_priors()
        if case.kind == "evidence" and any(variable.span.values for variable in case.posterior.unknowns):
            yield case.with_flat_priors(normalised=True)
        if case.kind == "posterior" and (named := case.named_posterior(case.with_flat_priors())):
            shapes = families.shape_parameters(named.components[0].family)  # the counts alone, as parameters
            yield case.with_parameters(named, **dict.fromkeys(shapes, partial(Plus, -1)))


# Constants.


def _constants(case: Case) -> list[Expr]:
    """The factors of the likelihood and of the prior that are free of the unknowns; and last, both together."""
    xs = [x for variable in case.posterior.unknowns for x in variable.symbols]
    priors = [factor for factor in map(case.posterior.prior, case.posterior.unknowns) if not factor.axes]
    prior = attempt(lambda: case.factored(product(*[factor.at({}) for factor in priors])))
    found = [each.split(*xs)[0].expr() for each in (case.likelihood, prior) if each]
    found = [constant for constant in (*found, attempt(partial(_shared_by_cases, case))) if constant not in (ONE, None)]
    return found + [Mul(*pair) for pair in combinations(found, 2)]


def _shared_by_cases(case: Case) -> Expr:
    """Where each hypothesis has its own distribution: the factors that all have, such as a binomial coefficient."""
    found = []
    for seen in case.posterior.observations:
        if isinstance(seen, Values) and seen.variable.branches[1:]:
            first, *others = (set(Mul.make_args(value(each.distribution.formula))) for each in seen.variable.branches)
            xs = seen.variable.symbols
            shared = product(*[f for f in first.intersection(*others) if symbols_in(f) & {*xs}])
            found += [power(value(shared, dict(zip(xs, at, strict=True))), Integer(n)) for at, n in seen.counts.items()]
    return product(*found)


@mistake("constant-dropped", "A constant factor is missing. It cancels in the posterior, but not here.", "evidence")
def _constant_dropped(case: Case) -> Slips:
    yield from _of_the_number(case, *[partial(Times, _reciprocal(constant)) for constant in _constants(case)])


@mistake("orderings-counted", "This counts every order of the data, and only one order was seen.", "evidence")
def _orderings_counted(case: Case) -> Slips:
    samples = [each for each in case.posterior.observations if isinstance(each, Values) and each.size > 1]
    if samples and all(sample.variable.span.discrete for sample in samples):
        orders = [Over(Factorial(s.size), Times(*[Factorial(count) for count in s.counts.values()])) for s in samples]
        yield from _of_the_number(case, partial(Times, *orders))


# Parameters.


@mistake("sd-variance", "A standard deviation and a variance are mixed up. One is the square of the other.")
def _sd_variance(case: Case) -> Slips:
    if case.kind in ("variance", "sd"):
        yield from _of_the_number(case, root if case.kind == "variance" else _square)
    yield from _with_variance(case, case.posterior, root, _square)
    for posterior in [*case.misreading(sd=root, var=root), *case.misreading(var=_square)]:
        yield posterior
        if case.kind == "posterior":  # and then written down in the other convention too
            yield from _with_variance(case, posterior, root, _square)


@mistake("precision-variance", "A precision and a variance are mixed up. One is the reciprocal of the other.")
def _precision_variance(case: Case) -> Slips:
    if case.kind in ("variance", "sd"):
        yield from _of_the_number(case, _reciprocal)
    yield from _with_variance(case, case.posterior, _reciprocal)
    yield from case.misreading(var=_reciprocal, sd=_reciprocal, precision=_reciprocal)


def _with_variance(case: Case, posterior: Posterior, *changes: Callable[[Expr], Expr]) -> Slips:
    """With the posterior's own variance changed, which does not move its centre."""
    named = case.named_posterior(posterior) if case.kind not in ("map", "eap") else None
    yield from (case.with_parameters(named, var=change) for change in changes)


@mistake("rate-scale", "A rate and a scale are mixed up. One is the reciprocal of the other.")
def _rate_scale(case: Case) -> Slips:
    for posterior in [case.posterior, *case.misreading(rate=_reciprocal, scale=_reciprocal)]:
        yield posterior
        named = case.named_posterior(posterior)
        if named and named.span and named.span.lo == 0:
            yield case.with_parameters(named, rate=_reciprocal, scale=_reciprocal)


def _chance(case: Case) -> Expr | None:
    """The unknown, if it is a probability of success."""
    if case.unknown is None or case.unknown.shape != "scalar" or case.unknown.span.integer:
        return None
    x, span, facts = case.unknown.symbol, case.unknown.span, case.posterior.facts
    values = span.values or (span.lo, span.hi)
    is_number = x not in case.posterior.model.scope.labels and set(span.values or ()) != {0, 1}
    return x if is_number and all(facts.at_most(ZERO, v) and facts.at_most(v, ONE) for v in values) else None


@mistake("successes-failures-swapped", "Successes and failures have changed places.")
def _successes_failures_swapped(case: Case) -> Slips:
    if (theta := _chance(case)) is not None:
        yield case.with_likelihoods("swapped", lambda formula: value(formula, {theta: difference(ONE, theta)}))
        named = case.named_posterior()
        if named and len(shapes := families.shape_parameters(named.components[0].family)) == 2:
            a, b = (named.components[0].arguments[name][0].expr for name in shapes)
            yield case.with_parameters(named, **{shapes[0]: lambda _: b, shapes[1]: lambda _: a})


@mistake("n-for-failures", "The number of trials stands where the number of failures should.")
def _n_for_failures(case: Case) -> Slips:
    if (theta := _chance(case)) is not None:

        def with_all_failing(formula: Expr) -> Expr:
            successes = case.factored(formula).powers.get(theta, ZERO)
            return product(formula, power(difference(ONE, theta), successes))

        yield case.with_likelihoods("all failing", with_all_failing)


@mistake("off-by-one", "Something is out by one. Check each power against its parameter, and each end of a range.")
def _off_by_one(case: Case) -> Slips:
    named = case.named_posterior()
    shapes = families.shape_parameters(named.components[0].family) if named else []
    groups = [shapes] + [[name] for name in shapes if shapes[1:] and case.kind == "posterior"]
    for names, step in ((names, step) for names in groups for step in (-1, 1)):
        yield case.with_parameters(named, **dict.fromkeys(names, partial(Plus, step)))
    if case.kind in ("P", "odds") and all(variable.span.discrete for variable in case.subjects):
        arguments = rewritten(case.question.arguments, _with_other_strictness)
        yield case.instead(arguments=arguments) if arguments != case.question.arguments else None
    yield from case.with_draws("other start", _with_other_start)


def _with_other_start(draw: tree.Draw) -> tree.Draw:
    """Trials counted for failures, or failures for trials, in a geometric distribution."""

    def other(node: Tree) -> Tree:
        name, start = tree.keyword(node) or ("", node)
        flipped = tree.Operation(("-",), (tree.Number("1"), start))
        return tree.Operation(("=",), (tree.Name(name), flipped)) if name == "start" else node

    has_start = tree.Name("start") in draw.distribution.walk()
    return replace(draw, distribution=rewritten(draw.distribution, other)) if has_start else draw


def _with_other_strictness(node: Tree) -> Tree:
    others = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
    if isinstance(node, tree.Operation):
        return replace(node, operators=tuple(others.get(sign, sign) for sign in node.operators))
    return node


# The data.


@mistake("support-ignored", "Look again at which values are possible: the prior and the data rule some out.")
def _support_ignored(case: Case) -> Slips:
    def without_indicators(formula: Expr) -> Expr:
        unknowns = symbols_in(formula) - case.posterior.facts.given
        bounds = [
            part for part in Mul.make_args(formula) if isinstance(part, Indicator) and symbols_in(part) & unknowns
        ]
        return value(formula, dict.fromkeys(bounds, ONE))

    yield {"any_support": True} if case.kind == "posterior" else None
    yield case.with_likelihoods("unbounded", without_indicators)
    yield from case.with_draws("untruncated", lambda draw: replace(draw, truncation=None) if draw.truncation else draw)
    named = case.named_posterior(truncated=True)
    yield named and case.with_parameters(named, **dict.fromkeys(named.components[0].arguments, value))


def _summarised(case: Case, name: str, summaries: Callable[[Expr, Expr], tuple[Expr, Expr]]) -> Posterior | None:
    """With each sample's size and total replaced by what `summaries` makes of them."""

    def change(seen: Observation) -> Observation:
        if (
            isinstance(seen, Values)
            and seen.size > 1
            and seen.variable.shape == "scalar"
            and not seen.variable.span.values
        ):
            size, total = Integer(seen.size), sum_of(*[product(x, Integer(k)) for (x,), k in seen.counts.items()])
        elif isinstance(seen, Summary) and "sum" in seen.known and not seen.variable.span.values:
            size, total = seen.known["n"], seen.known["sum"]
        elif isinstance(seen, Summary) and seen.general and not seen.variable.span.values:
            size, total = seen.known["n"], SampleSum(seen.variable.symbol, seen.variable.symbol, seen.known["n"])
        else:
            return seen
        known = dict(zip(("n", "sum"), summaries(size, total), strict=True))
        return Summary(seen.stage, seen.statement, seen.notation, seen.variable, known)

    return case.with_observations(name, change)


@mistake("sample-size-ignored", "This treats the sample as a single observation.", _FROM_THE_POSTERIOR)
def _sample_size_ignored(case: Case) -> Slips:
    yield _summarised(case, "one mean", lambda n, total: (ONE, quotient(total, n)))
    if not _is_on_the_line(case):
        yield _summarised(case, "one total", lambda n, total: (ONE, total))


@mistake("mean-for-sum", "The sample's mean stands where its total should.", _FROM_THE_POSTERIOR)
def _mean_for_sum(case: Case) -> Slips:
    yield _summarised(case, "mean as total", lambda n, total: (n, quotient(total, n)))


def _is_on_the_line(case: Case) -> bool:
    return any(variable.span.lo.is_infinite for variable in case.posterior.unknowns)


@mistake(
    "data-left-out", "Only some of the observations are used. Each posterior is the next prior.", _FROM_THE_POSTERIOR
)
def _data_left_out(case: Case) -> Slips:
    last = case.posterior.stage
    if last > 1:
        yield from map(case.at_stage, dict.fromkeys((last - 1, 1)))
        yield case.with_observations("last stage", lambda seen: seen if seen.stage == last else None)


# Predictions, spreads and intervals.


@mistake("plug-in", "This treats the unknown as known. Average over its posterior instead.", _FROM_THE_POSTERIOR)
def _plug_in(case: Case) -> Slips:
    if case.is_prediction or _is_mean_of_a_formula(case):
        yield case.with_unknown_at("eap")


@mistake(
    "parameter-for-prediction",
    "This is about the parameter. A new observation varies more.",
    "posterior variance sd interval hpd quantile",
)
def _parameter_for_prediction(case: Case) -> Slips:
    if case.is_prediction and case.unknown:
        found = case.instead(arguments=(tree.Name(case.unknown.name), *case.question.arguments[1:]))
        if isinstance(found, Density):
            xs = [x for variable in case.subjects for x in variable.symbols]
            found = with_formulas(found, dict(zip(found.xs, xs, strict=True)))
        yield found


@mistake("mean-not-subtracted", "This is the mean of the square. Subtract the square of the mean.", "variance")
def _mean_not_subtracted(case: Case) -> Slips:
    if mean := case.number_from(case.posterior, kind="eap"):
        yield from _of_the_number(case, partial(Plus, _square(mean)))


def _subject(case: Case) -> tuple[Tree, ...]:
    """The arguments of a quantile or an interval, without the level."""
    first = case.question.arguments[:1]
    return first if first and symbols_in(case.asked.scope.scalar((tree.keyword(first[0]) or first * 2)[1])) else ()


def _at_level(case: Case, level: Expr) -> Form | None:
    if not (level.is_Rational and 0 < level.p < level.q) or level == case.level:
        return None
    fraction = tree.Operation(("/",), (tree.Number(str(level.p)), tree.Number(str(level.q))))
    return case.instead(arguments=(*_subject(case), fraction))


@mistake(
    "wrong-level", "This is for another level. Check how much probability goes in each tail.", f"quantile {_INTERVALS}"
)
def _wrong_level(case: Case) -> Slips:
    level = case.level
    yield _at_level(case, 2 * level - 1)  # all of the rest in each tail
    yield _at_level(case, (1 + level) / 2)
    if case.kind == "quantile":
        yield from (_at_level(case, 1 - level), _at_level(case, level / 2))
    else:
        yield from (_at_level(case, Rational(percent, 100)) for percent in (90, 95, 99, 80, 50))
        yield _around_the_mean(case, ONE)


def _around_the_mean(case: Case, multiple: Expr) -> Numbers | None:
    mean, sd = (case.number_from(case.posterior, kind=kind, arguments=_subject(case)) for kind in ("eap", "sd"))
    if mean is None or sd is None:
        return None
    return Numbers("interval", (Quantity(minus(mean, Times(multiple, sd))), Quantity(Plus(mean, Times(multiple, sd)))))


@mistake("other-interval", "An equal-tailed interval and a highest-density one are mixed up.", _INTERVALS)
def _other_interval(case: Case) -> Slips:
    yield case.instead(kind="hpd" if case.kind == "interval" else "interval")


@mistake("normal-approximation", "This is a normal approximation. Use the posterior's own quantiles.", _INTERVALS)
def _normal_approximation(case: Case) -> Slips:
    yield _around_the_mean(case, Probit(HALF * (1 + case.level)))


@mistake(
    "percent-sign",
    "This is 100 times too large. A percentage needs its sign.",
    "P evidence eap map mle median quantile",
)
def _percent_sign(case: Case) -> Slips:
    if case.kind in ("P", "evidence") or (_chance(case) is not None and not case.is_prediction):
        yield from _of_the_number(case, partial(Times, 100))


@mistake(
    "rounding",
    "This is close, but not right to the digits given. Keep more digits until the last step.",
    needs_solving=False,
)
def _rounding(case: Case) -> Slips:
    yield {"rounded": True, "near": True, "digits": 1}
