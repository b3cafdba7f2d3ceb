"""Expectations, and so probabilities: a probability is the expectation of an indicator."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from sympy import Add, Expr, Mul, Pow, Symbol

from symbayes.algebra.facts import Facts, Range
from symbayes.algebra.rational import TooLarge, degree_in, expanded, statistics
from symbayes.algebra.signs import NOT_NEGATIVE, POSITIVE
from symbayes.algebra.simplify import complexity, simplify
from symbayes.calculus.kernels import Kernel, NormalKernel, StudentKernel, same
from symbayes.calculus.pieces import split
from symbayes.calculus.task import binder
from symbayes.errors import ProblemError, Unsolved
from symbayes.expressions.assembly import sum_of
from symbayes.expressions.binders import IntegralOf
from symbayes.expressions.conditions import Abs, Both, Cases, Inequality, Mixture, compare
from symbayes.expressions.core import (
    ONE,
    ZERO,
    Indicator,
    Label,
    holds,
    is_infinite,
    is_undefined,
    parts,
    parts_of_kind,
    power,
    product,
    replaced,
    symbols_in,
    value,
)
from symbayes.expressions.functions import Log, Phi, Probability, written_out
from symbayes.expressions.held import Constant, Dot, Named, Over, dot, minus, plus, times
from symbayes.expressions.notation import Flag, SumSign, applied, probability
from symbayes.inference.derived import law_of, share_of_two, variables_in
from symbayes.inference.factors import Factor, product_at
from symbayes.inference.law import Law
from symbayes.inference.posterior import Posterior
from symbayes.inference.results import Result, hypothesis, short_name, worked_out
from symbayes.inference.update import abridged_rows
from symbayes.model.families import FAMILIES
from symbayes.model.records import Distribution, Variable
from symbayes.steps import Chain, Claim, Diverges, Line, NoAnswer, Step, Table, Worked, conditions_in, flattened, remark

Route = Callable[["Query", bool], Result | None]


class Query:
    """The expectation of one quantity, or the probability of one condition."""

    def __init__(self, posterior: Posterior, shown: Expr, is_condition: bool) -> None:
        self.posterior, self.shown, self.is_condition = posterior, shown, is_condition
        self.quantity = value(shown, posterior.fixed)
        self.xs = variables_in(posterior, self.quantity)
        for variable in posterior.model.variables_of(self.xs):
            posterior.inference.density(variable)
        self.name = self.name_given(posterior.given)
        self.factor = Factor.of(Flag(shown) if is_condition else shown, self.quantity)

    @property
    def facts(self) -> Facts:
        return self.posterior.facts

    def name_given(self, given: Sequence[Expr]) -> Expr:
        return probability(self.shown, given=given) if self.is_condition else applied("E", self.shown, given=given)


def expectation(posterior: Posterior, shown: Expr, is_condition: bool = False) -> Result:
    def work() -> Result:
        query = Query(posterior, shown, is_condition)
        if not query.is_condition and any(
            isinstance(v, Label) for x in query.xs for v in query.facts.range_of(x).values or () if query.quantity == x
        ):
            raise ProblemError(
                f"The values of {query.quantity} are labels, not numbers, so it has no mean. Ask for posterior, "
                "map or P(...)."
            )
        if not query.xs:
            return Result(query.name, simplify(query.quantity, query.facts), ())
        require_defined(posterior, shown, "undefined-quantity" if is_condition else "undefined-somewhere")
        if not is_condition:
            _require_absolute_sum(query)
        try:
            return _by_the_first_route(query)
        except Diverges as argument:
            if is_condition:  # a probability is finite, so the terms of some sum diverged only one by one
                raise Unsolved("the integrals could not be put in an order in which each converges") from None
            raise NoAnswer(*argument.steps, remark("no-expectation", quantity=query.name)) from None

    return posterior.remembered(("expectation", shown, is_condition), work)


def require_defined(posterior: Posterior, shown: Expr, reason: str) -> None:
    """Raise NoAnswer if a logarithm, a root or a reciprocal in a quantity fails with positive probability.

    Only its other factors that are conditions, as x > 0 is in "x > 0 and log x < 1", are taken to guard it.
    """
    facts, quantity = posterior.facts, value(shown, posterior.fixed)
    is_either = quantity.is_Add and all(isinstance(each, Indicator) for each in Mul.make_args(1 - quantity))
    factors = Mul.make_args(1 - quantity if is_either else quantity)
    for factor in factors:
        inside = factor.args if isinstance(factor, Indicator) else [factor]
        if any(holds(each, Cases, Indicator) for each in inside):  # these may guard it in other ways
            continue
        for part in parts_of_kind(factor, Log, Pow):
            for failure in _failures(part, facts):
                guard = [each for each in factors if holds(each, Indicator) and not each.has(part)]
                event = Both(failure, *guard) if guard else failure
                if facts.positive((chance := probability_of(posterior, event)).value):
                    if part.is_Pow and not symbols_in(part.exp).isdisjoint(facts.given):
                        raise Unsolved("whether a power is defined depends on the symbols; state their ranges")
                    raise NoAnswer(*chance.steps, remark(reason, quantity=part))


def _failures(part: Expr, facts: Facts) -> list[Expr]:
    """The conditions under which a logarithm or a power is undefined, where the facts allow them."""
    if not (xs := symbols_in(u := part.args[0]) - facts.given):
        return []
    not_negative = isinstance(part, Log) or not facts.is_integer(part.exp)
    not_zero = (isinstance(part, Log) or facts.sign(part.exp) == -1) and any(facts.range_of(x).has_atoms for x in xs)
    signs = facts.signs(u) if not_negative or not_zero else POSITIVE
    return [compare(u, "<", 0)] * (not_negative and -1 in signs) + [compare(u, "=", 0)] * (not_zero and 0 in signs)


def _require_absolute_sum(query: Query) -> None:
    """An alternating series may converge though that of its sizes does not, and then it is no mean."""
    facts = query.facts
    alternating = [
        p
        for p in parts_of_kind(query.quantity, Pow)
        if symbols_in(p.exp) - facts.given and not facts.signs(p.base) <= NOT_NEGATIVE
    ]
    if not alternating:
        return
    try:
        expectation(
            query.posterior,
            value(query.quantity, {p: power(facts.resolve(Abs.of(p.base)), p.exp) for p in alternating}),
        )
    except NoAnswer as argument:
        if argument.steps[-1].reason != "no-expectation":
            raise
        if not set(alternating) <= set(Mul.make_args(query.quantity)):
            raise Unsolved("the sum may not converge absolutely") from None
        raise NoAnswer(*argument.steps, remark("not-absolutely", quantity=query.name)) from None


def probability_of(posterior: Posterior, condition: Expr) -> Result:
    return expectation(posterior, condition, is_condition=True)


def _by_the_first_route(query: Query) -> Result:
    """Every route is tried for a closed form before any is allowed quadrature."""
    failure: Unsolved | None = None
    for numerical in (False, True):
        for route in _ROUTES:
            try:
                if result := route(query, numerical):
                    return result
            except Unsolved as error:
                failure = error if failure is None or not failure.steps or numerical else failure
    raise failure or Unsolved("no rule applies")


def over_law(law: Law, factor: Factor, name: Expr, facts: Facts, numerical: bool = True) -> Result:
    """The mean of a function of one variable, whose law is known."""
    x = law.x
    facts = facts.assuming(*conditions_in(law.steps))
    if law.masses is not None:
        cells = {v: factor.at({x: v}) for v, mass in law.masses.items() if mass is not ZERO}
        if any(map(is_undefined, cells.values())):
            raise NoAnswer(*law.steps, remark("undefined-somewhere", quantity=factor.name))
        terms = [(cell, law.masses[v]) for v, cell in cells.items() if cell is not ZERO]
        products = [cell * mass for cell, mass in terms]
        total = simplify(sum_of(*products), facts) if len(terms) <= 300 else sum_of(*products)
        lines = (
            []
            if isinstance(factor.name, Flag)
            else [Line(Named(SumSign(times(factor.name, law.name), x), total), "sum-over")]
        )
        lines += [
            Line(plus(*[dot(cell, mass) for cell, mass in terms]), "" if lines else "add-masses" * (len(terms) > 1))
        ] * (len(terms) <= 8)
        return worked_out(name, total, lines, facts, law.steps)
    g = factor.at({})
    if isinstance(factor.name, Flag) and (result := _between_limits(law, g, name, facts)):
        return result
    standard = law.standard
    if g == x and (
        type(standard) is NormalKernel or (isinstance(standard, StudentKernel) and facts.positive(standard.df - 1))
    ):
        integral = binder(times(x, law.label), x, law.span)
        return worked_out(name, standard.mean, [Line(integral, "centre-of-symmetry", {"x": x})], facts, law.steps)
    try:
        worked = _by_components(law, factor, facts) or law.integral(g, facts, numerical)
    except Diverges as argument:
        raise Diverges(*law.steps, *argument.steps) from None
    lines = [Line(binder(times(factor.label({}) if not factor.name.is_Symbol else g, law.label), x, law.span))]
    if isinstance(factor.name, Flag) and not law.atoms and (region := _region(law, g, facts)):
        lines = [Line(plus(*[_over_range(law, span) for span in region]))]
        if law.distribution and any(line.reason == "series-part" for line in worked.lines):
            worked = Worked(worked.value, (Line(worked.value, "tail-of-series", conditions=worked.conditions),))
        elif worked.lines and worked.lines[0].reason == "one-term":
            lines, worked = [], Worked(worked.value, (replace(worked.lines[0], reason=""), *worked.lines[1:]))
    return worked_out(name, _as_one_fraction(worked.value), [*lines, *worked.lines], facts, law.steps)


def _as_one_fraction(number: Expr) -> Expr:
    """The names of long fractions have done their work once no variable is left."""
    named = {each: each.meaning() for each in parts_of_kind(number, Constant) if each.meaning().is_Rational}
    return total if named and (total := value(number, named)).is_Rational else number


def _over_range(law: Law, span: Range) -> Expr:
    if span.lo != span.hi:
        return binder(law.label, law.x, span)
    return Named(replaced(law.name, {law.x: compare(law.x, "=", span.lo)}), value(law.density, {law.x: span.lo}))


def _by_components(law: Law, factor: Factor, facts: Facts) -> Worked | None:
    """A mean under a mixture is the weighted sum of the means under its components."""
    try:
        means = [
            over_law(component, factor, applied("E", factor.name, given=[component.notation]), facts, False)
            for _, component in law.components
        ]
    except Unsolved:
        return None
    except Diverges:
        if all(facts.positive(weight) for weight, _ in law.components):
            raise
        return None
    if not means:
        return None
    terms = [dot(weight, mean.value) for (weight, _), mean in zip(law.components, means, strict=True)]
    working = tuple(step for mean in means for step in mean.steps)
    total = simplify(value(plus(*terms)), facts.assuming(*conditions_in(working)))
    return Worked(total, (Line(plus(*terms), "components", {}, conditions_in(working), working), Line(total)))


def _region(law: Law, condition: Expr, facts: Facts) -> list[Range]:
    """The intervals on which a condition holds, where they do not depend on how symbols compare."""
    try:
        pieces = split(condition, law.x, law.span, facts)
    except Unsolved:
        return []
    plain = all(piece.formula is ONE and not piece.guards for piece in pieces)
    return [law.span.between(piece.lo, piece.hi) for piece in pieces] if plain else []


def _between_limits(law: Law, condition: Expr, name: Expr, facts: Facts) -> Result | None:
    """A probability from the distribution function of a named family."""
    kernel = law.standard
    if not isinstance(kernel, Kernel) or not (region := _region(law, condition, facts)):
        return None
    shares = [kernel.share(span.lo, span.hi) for span in region]
    familiar = [
        minus(1, kernel.below(span.lo)) if same(span.hi, kernel.hi) and holds(share, Probability) else share
        for span, share in zip(region, shares, strict=True)
    ]
    exact = simplify(written_out(sum_of(*[simplify(value(share), facts) for share in shares])), facts)
    reduced = _with_simple_arguments(plus(*familiar), facts)
    if (
        isinstance(kernel, NormalKernel)
        and len(region) == 1
        and isinstance(exact, Phi)
        and not exact.args[0].could_extract_minus_sign()
    ):
        reduced = exact  # 1 - Φ(-z) is Φ(z)
    details = {"family": law.notation, "x": law.x}
    lines = [
        Line(plus(*[IntegralOf(law.label, law.x, span.lo, span.hi) for span in region])),
        Line(plus(*familiar), f"cdf-{kernel.name}", details),
        Line(reduced),
    ]
    if not holds(exact, Probability):
        return worked_out(name, exact, lines, facts, law.steps)
    return Result(name, exact, (*law.steps, *Chain(Named(name, exact), facts).through(lines).steps), reduced)


def _with_simple_arguments(shown: Expr, facts: Facts) -> Expr:
    nodes = [node for node in parts(shown) if isinstance(node, Probability)]
    return shown.xreplace({node: type(node)(*[simplify(value(arg), facts) for arg in node.args]) for node in nodes})


def _from_the_table(query: Query, factor: Factor, xs: Sequence[Expr]) -> Result | None:
    if not ((table := query.posterior.enumeration) and table.covers(xs)):
        return None
    return table.mean(factor, query.name, "rows-of-event" if isinstance(factor.name, Flag) else "rows-weighted")


def _by_its_law(query: Query, numerical: bool, always: bool = False) -> Result | None:
    """One variable, through its marginal or predictive law.

    A mean or a single value of a prediction goes by the tower first.
    """
    posterior, [x, *others] = query.posterior, query.xs
    if others:
        return None
    variable = posterior.model.owner(x)
    assert variable is not None
    predicted = variable not in posterior.unknowns and posterior.update(x) is None
    network = (
        all(posterior.eliminator.values_of(s) for v in posterior.ancestors([x]) for s in v.symbols)
        and len(posterior.ancestors([x])) > 2
    )
    if (
        predicted
        and not always
        and not network
        and not (query.is_condition and holds(query.quantity, Inequality) and not numerical)
    ):
        return None
    if variable.shape == "matrix" and not query.is_condition and not always:
        return None
    law, update = posterior.law(x, numerical and always), posterior.update(x)
    if update and update.likelihoods and law.masses and query.is_condition and x not in posterior.overrides:
        chosen = [v for v in law.masses if value(query.quantity, {x: v}) is not ZERO]
        if len(chosen) == 1 and value(query.quantity, {x: chosen[0]}) is ONE:
            return (
                replace(update.bayes_rule(chosen[0]), name=query.name)
                if query.shown == hypothesis(variable, chosen[0])
                else over_law(law, query.factor, query.name, query.facts)
            )
    return over_law(law, query.factor, query.name, query.facts, numerical or update is not None)


def predictions(posterior: Posterior, xs: Sequence[Expr]) -> list[Variable]:
    """The variables, among these and their ancestors, that have random parents and on which no data bear."""
    return [
        v
        for v in posterior.ancestors(xs)
        if v not in posterior.unknowns and posterior.prior(v).symbols - posterior.facts.given - set(v.symbols)
    ]


def given_the_parameters(query: Query, later: Sequence[Variable]) -> tuple[Factor, list[Step]]:
    """E[g | θ], with the later variables averaged out."""
    return query.posterior.remembered(("given", query.shown, query.is_condition), lambda: _averaged_out(query, later))


def _averaged_out(query: Query, later: Sequence[Variable]) -> tuple[Factor, list[Step]]:
    posterior, eliminator = query.posterior, query.posterior.eliminator
    posterior.factors_for(query.xs)
    factors = [query.factor, *map(posterior.prior, later)]
    own = {symbol for variable in later for symbol in variable.symbols}
    kept = eliminator.in_order(frozenset().union(*[factor.symbols for factor in factors]) - own)
    parents = [variable.symbol for variable in posterior.model.variables_of(kept)][:4]
    name = query.name_given(parents)
    reduction = eliminator.reduce(factors, kept, query.facts, False, name)
    axes = tuple(eliminator.axes_of(reduction.factors))
    inner = Factor(name, {tuple(s.values()): product_at(reduction.factors, s) for s in eliminator.settings(axes)}, axes)
    steps = [
        replace(step, reason="given-parameters", details={"given": parents})
        if step.reason in ("sum-out-last", "integrate-out-last") and len(reduction.eliminations) == 1
        else step
        for step in eliminator.steps_of(reduction.eliminations)
    ]
    if not (query.is_condition or axes) and isinstance(terms := inner.at({}), Mixture):  # they may add up to nθ
        with suppress(TooLarge):
            total = simplify(expanded(sum_of(*terms.args)), query.facts)
            if 2 * complexity(total) < complexity(terms):
                inner, steps = (
                    Factor.of(name, total),
                    [*steps, *Chain(inner.label({}), query.facts).equals(total).steps],
                )
    [branch, *others] = later[0].branches
    if query.quantity == later[0].symbol and not (later[1:] or others or axes) and is_familiar(branch.distribution):
        # A course quotes the mean of a standard family. The working is kept for whoever wants every step.
        details = {"given": parents, "x": query.quantity, "family": branch.distribution.notation}
        quoted = Line(inner.at({}), "family-mean", details, conditions_in(steps), tuple(steps))
        steps = Chain(inner.label({}), query.facts).through([quoted]).steps
    return inner, steps


def is_familiar(distribution: Distribution) -> bool:
    return distribution.family in FAMILIES and distribution.normalised


def _by_the_tower(query: Query, numerical: bool) -> Result | None:
    """E[g] = E[E[g | θ]]: average over the predictions for known parameters, and then over the parameters."""
    posterior, eliminator = query.posterior, query.posterior.eliminator
    later = predictions(posterior, query.xs)
    if not later or len(later) > 8 or not _converges_absolutely(query):
        return None
    inner, steps = given_the_parameters(query, later)
    xs = eliminator.in_order(inner.symbols)
    if not (query.is_condition or inner.axes) and len(xs) == 1 and inner.at({}) == xs[0]:  # that mean may be known
        mean = expectation(posterior, xs[0])
        lines = [Line(mean.label, "total-expectation", {"x": xs[0]})]
        return worked_out(query.name, mean.value, lines, query.facts, [*mean.steps, *steps])
    if not xs:
        return worked_out(query.name, simplify(inner.at({}), query.facts), [], query.facts, steps)
    if len(xs) == 1 and posterior.model.owner(xs[0]).shape != "matrix":  # type: ignore[union-attr]
        with suppress(Unsolved):
            return _averaged(query, posterior.law(xs[0], False), inner, steps, numerical)
    result = _jointly(query, inner, xs, numerical)
    return result.preceded_by(*steps)


def _averaged(query: Query, law: Law, inner: Factor, steps: list[Step], numerical: bool) -> Result:
    result = over_law(law, inner, query.name, query.facts, numerical)
    own = [step for step in result.steps if step not in law.steps]
    own[0] = replace(
        own[0], reason="total-probability" if query.is_condition else "total-expectation", details={"x": law.x}
    )
    if law.masses is not None and (variable := query.posterior.model.owner(law.x)):
        cells = [
            (v, mass, simplify(inner.at({law.x: v}), query.facts)) for v, mass in law.masses.items() if mass is not ZERO
        ]
        rows = [(hypothesis(variable, v), mass, cell, simplify(mass * cell, query.facts)) for v, mass, cell in cells]
        checks = [
            s for _, mass, cell, each in rows[:20] for s in Chain(Dot(mass, cell), query.facts).equals(each).steps
        ]
        table = Table(
            ("hypothesis", "posterior" if query.posterior.given else "prior", inner.name, "product"),
            abridged_rows(rows, [row[-1] for row in rows]),
            (None, ONE, None, result.value),
        )
        steps = [Step(Claim.TABLE, "prediction-table", details={"table": table}, substeps=(*steps, *checks))]
    return replace(result, steps=(*law.steps, *steps, *own))


def _converges_absolutely(query: Query) -> bool:
    """Fubini's condition. Without it, an order of integration can give a mean to a quantity that has none."""
    g, facts = query.quantity, query.facts
    spans = [facts.range_of(x) for x in query.xs]
    degrees = [degree_in(g, x) for x in query.xs]
    bounded = None not in degrees and not any(is_infinite(span.lo) or is_infinite(span.hi) for span in spans)
    if query.is_condition or bounded or facts.sign(g) is not None or all(span.values for span in spans):
        return True
    degree = (
        max((sum(degree_in(term, x) or 0 for x in query.xs) for term in statistics(g, *query.xs)), default=0)
        if None not in degrees
        else 0
    )
    if isinstance(g, Abs):
        return True
    for majorants in ([x ** (degree + degree % 2) for x in query.xs] if degree else [g**2], [Abs(g)]):
        try:
            results = [expectation(query.posterior, majorant) for majorant in majorants]
        except NoAnswer as argument:
            if argument.steps[-1].reason.startswith("improper"):
                raise
            if majorants == [Abs(g)]:
                raise NoAnswer(*argument.steps, remark("not-absolutely", quantity=query.name)) from None
            continue
        except Unsolved:
            continue
        if not any(step.conditions for result in results for step in flattened(result.steps)):
            return True
    return False


def _by_linearity(query: Query, numerical: bool) -> Result | None:
    found = statistics(query.quantity, *query.xs) if len(query.xs) > 1 and not query.is_condition else {}
    if not found or not found.keys() <= {ONE, *query.xs} or len(found) > 12:
        return None
    try:
        means = {x: expectation(query.posterior, x) for x in query.xs if x in found}
    except NoAnswer:
        return None
    total = simplify(Add(found.get(ONE, ZERO), *[found[x] * mean.value for x, mean in means.items()]), query.facts)
    lines = [
        Line(plus(*[times(found[x], mean.label) for x, mean in means.items()], found.get(ONE, ZERO)), "linear"),
        Line(plus(*[dot(found[x], mean.value) for x, mean in means.items()], found.get(ONE, ZERO))),
    ]
    return worked_out(query.name, total, lines, query.facts, [step for mean in means.values() for step in mean.steps])


def _by_a_difference_or_ratio(query: Query, numerical: bool) -> Result | None:
    """P(u < w) through the law of w - u or of w / u, where that is a standard one."""
    condition, facts = query.quantity, query.facts
    if (
        numerical
        or not isinstance(condition, Inequality)
        or len(query.xs) < 2
        or any(facts.range_of(x).has_atoms for x in query.xs)
    ):
        return None
    low, high = condition.args
    owners = query.posterior.model.variables_of(query.xs)
    shares = len(owners) == 1 and owners[0].shape == "simplex" and len(owners[0].symbols) > len(query.xs) == 2
    if shares and statistics(high - low, *query.xs).keys() == set(query.xs):
        law = share_of_two(query.posterior, *query.xs)
        event = value(condition, dict(zip(query.xs, (law.x, 1 - law.x), strict=True)))
        return over_law(law, Factor.of(Flag(event), event), query.name, law.facts, False)
    if all(facts.range_of(x) == Range() for x in query.xs):
        quantity, limit = minus(high, low), ZERO
    elif not (symbols_in(low) and symbols_in(high)):
        quantity, limit = (high, low) if symbols_in(high) else (-low, -high)
    elif (
        all(is_infinite(v.span.hi) or v.shape == "simplex" for v in owners)
        and facts.positive(low)
        and facts.positive(high)
    ):
        quantity, limit = Over(high, low), ONE
    else:
        return None
    law = law_of(query.posterior, quantity, numerical=False)
    if law.standard is None:
        return None
    event = type(condition)(limit, law.x)
    return over_law(law, Factor.of(Flag(event), event), query.name, law.facts, False)


def _by_elimination(query: Query, numerical: bool) -> Result | None:
    return _jointly(query, query.factor, query.xs, numerical) if _converges_absolutely(query) else None


def _jointly(query: Query, factor: Factor, xs: Sequence[Expr], numerical: bool) -> Result:
    """The quantity times the joint density, with every variable eliminated; over the same without the quantity."""
    if tabled := _from_the_table(query, factor, xs):
        return tabled
    posterior, facts = query.posterior, query.facts
    factors, steps = posterior.factors_for(xs)
    total = posterior.normaliser(factors)
    reduction = posterior.eliminator.reduce(
        [factor, *factors], [], facts, numerical, query.name if total.value is ONE else Symbol("S")
    )
    numerator = simplify(product_at(reduction.factors, {}), facts)
    constant = short_name(total.name, total.value)
    result = simplify(product(numerator, power(total.value, -ONE)), facts)
    steps += [
        *total.steps,
        remark("weighted-joint", quantity=factor.name),
        *posterior.eliminator.steps_of(reduction.eliminations),
    ]
    named = times(
        *[each.label({}) for each in reduction.factors if each.at({}) is not ONE or len(reduction.factors) == 1]
    )
    lines = (
        [Line(Over(named, total.label), "over-total"), Line(Over(numerator, constant))]
        if total.value is not ONE
        else []
    )
    return worked_out(query.name, result, lines if len(reduction.factors) <= 6 else [], facts, steps)


_ROUTES: list[Route] = [
    lambda query, numerical: _from_the_table(query, query.factor, query.xs),
    _by_its_law,
    _by_the_tower,
    _by_linearity,
    _by_a_difference_or_ratio,
    lambda query, numerical: _by_its_law(query, False, always=True),
    _by_elimination,
    lambda query, numerical: _by_its_law(query, True, always=True) if numerical else None,
]
