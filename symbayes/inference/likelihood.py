"""The likelihood of each observation.

A sample enters through its sufficient statistics, which are read off the density.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from flint import fmpq
from sympy import Add, Expr, Integer, Mul, Symbol

from symbayes.algebra.facts import Facts
from symbayes.algebra.product import Product, product_of
from symbayes.algebra.rational import linear, rational, statistics
from symbayes.algebra.simplify import READABLE, simplify
from symbayes.algebra.vanishing import exponents_of_zero
from symbayes.calculus.integrate import integrate
from symbayes.calculus.task import binder
from symbayes.errors import ProblemError, Unsolved
from symbayes.expressions.assembly import difference, sum_of
from symbayes.expressions.binders import Sample, SampleMax, SampleMin, SampleProduct, SampleSum, fraction_at, put_in
from symbayes.expressions.conditions import Cases, Delta, Inequality, Kinked, Max, Min, Mixture, compare
from symbayes.expressions.core import (
    HALF,
    ONE,
    TWO,
    ZERO,
    Equal,
    Indicator,
    by_name,
    digits_of,
    holds,
    is_undefined,
    parts_of_kind,
    power,
    product,
    quotient,
    symbols_in,
    value,
)
from symbayes.expressions.functions import Ceiling, Exp, Log
from symbayes.expressions.held import Named, Power, dot, minus, plus, raised, times
from symbayes.expressions.notation import Bar, Flag, probability
from symbayes.inference.densities import Density, Part
from symbayes.inference.factors import Factor, delta_by_branches
from symbayes.inference.results import constant_first
from symbayes.model.records import Censored, Condition, Observation, Summary, Values
from symbayes.steps import Chain, Line, Step

_WRITTEN_OUT = 400  # distinct values, where the likelihood has no sufficient statistics
_SUMMARY_FOR = {"sum": "mean or sum", "sumsq": "sd, var or sumsq", "product": "product", "min": "min", "max": "max"}


@dataclass(frozen=True, eq=False)
class Likelihood:
    observation: Observation
    factor: Factor
    steps: tuple[Step, ...] = ()
    complete: bool = True  # False where summaries leave a constant unknown
    discrete: bool = True  # a probability, and not a density


def event_of(observation: Observation) -> Expr:
    """The observation as it stands inside P(...)."""
    if isinstance(observation, Values) and (observation.size > 1 or len(observation.variable.symbols) > 4):
        return observation.variable.symbol
    return observation.variable.symbol if isinstance(observation, Summary) else observation.notation


def of_condition(observation: Condition | Censored, facts: Facts, is_possible: Callable[[Expr], bool]) -> Likelihood:
    """An equation between continuous quantities has a density, unless it is met with positive probability."""
    factors, discrete = [], True
    for factor in Mul.make_args(value(observation.condition)):
        spans = [facts.range_of(s) for s in symbols_in(factor) - facts.given]
        if isinstance(factor, Equal) and not all(span.discrete for span in spans):
            gap = factor.args[0] - factor.args[1]
            may_be_atom = holds(gap, Indicator, Kinked, Cases, Ceiling) or any(span.has_atoms for span in spans)
            if not (facts.is_integer(gap) or (may_be_atom and is_possible(factor))):
                factor, discrete = delta_by_branches(gap, facts), False
        factors.append(factor)
    formula = Mul(*factors)
    return Likelihood(
        observation, Factor.of(Flag(observation.condition) if discrete else formula, formula), discrete=discrete
    )


def likelihood_of(
    observation: Values | Summary | Censored, density: Density, facts: Facts, seen: Likelihood | None = None
) -> Likelihood:
    """`seen` is what a censored observation says of the variable itself, which is to be integrated out."""
    event, formulas, steps, complete = event_of(observation), [], [], True
    discrete = seen.discrete if seen else density.variable.span.discrete
    for part in density.parts:
        name = probability(event, given=density.name(part=part).args[2].args, discrete=discrete)
        working = _Working(observation, density, part, facts.assuming(*Mul.make_args(part.condition)), seen)
        formula, lines = working.lines()
        if is_undefined(formula) or working.may_be_infinite():
            raise ProblemError(
                f"The density of {density.variable.name} is infinite or undefined at an observed value. "
                "Check the data against the ends of its support."
            )
        unknowns = by_name(symbols_in(formula) - facts.given)
        chain = Chain(Named(name, formula), working.facts, unknowns)
        if lines and formula is ZERO:
            lines = [(ZERO, "", {})]
        elif lines and holds(lines[-1][0], Cases) and not isinstance(observation, Censored):
            lines = [(_case_by_case(formula, unknowns, working.facts), "", {})]
        for shown, reason, details in lines:
            (chain.equals if working.complete else chain.proportional)(shown, reason, **details)
        chain.through(working.integration)
        if (
            density.variable.shape in ("scalar", "counts")
            and not holds(formula, Delta, Cases)
            and not working.as_written
        ):
            if working.complete:
                chain.equals(constant_first(formula, unknowns, working.facts))
            elif unknowns:
                chain.proportional(product_of(formula, working.facts).split(*unknowns)[1].expr())
        if not (working.complete or density.parts[1:]):  # its constant is unknown, so none is kept
            formula = product_of(formula, working.facts).split(*unknowns)[1].expr()
        formulas.append(formula)
        complete &= working.complete
        steps += [*part.steps, *chain.steps] if lines else []
    if not complete and len(density.parts) > 1 and len({part.branch.distribution.family for part in density.parts}) > 1:
        raise ProblemError(
            "The summaries are not sufficient to compare different families. Give the individual observations."
        )
    name = probability(event, given=density.name().args[2].args, discrete=discrete)
    return Likelihood(observation, Factor.of(name, density.across_branches(formulas)), tuple(steps), complete, discrete)


def _case_by_case(formula: Expr, xs: Sequence[Expr], facts: Facts) -> Expr:
    """One whole formula for each case, where a single `if` runs through it."""
    if len(switches := parts_of_kind(formula, Cases)) != 1:
        return formula if switches else constant_first(formula, xs, facts)
    [switch] = switches
    then, otherwise = (constant_first(value(formula, {switch: branch}), xs, facts) for branch in switch.args[::2])
    return Cases(then, switch.args[1], otherwise)


Lines = list[tuple[Expr, str, dict[str, object]]]


@dataclass
class _Working:
    observation: Values | Summary | Censored
    density: Density
    part: Part
    facts: Facts
    seen: Likelihood | None
    complete: bool = True
    as_written: bool = False  # whether the last line already reads better than constant · kernel would
    integration: tuple[Line, ...] = ()
    found: dict[Expr, Expr] = field(default_factory=dict)  # the statistics used, by name

    @property
    def x(self) -> Expr:
        return self.density.variable.symbol

    def may_be_infinite(self) -> bool:
        """Whether a value at an end of the support makes the density 0^k, for a k that may be negative."""
        distribution = self.part.branch.distribution
        if not isinstance(self.observation, Values) or distribution.discrete:
            return False
        ends = [end for end in map(value, (distribution.lo, distribution.hi)) if (end,) in self.observation.counts]
        return any(exponents_of_zero(self.part.formula, {self.x: end}, self.facts) for end in ends)

    def lines(self) -> tuple[Expr, Lines]:
        observation, weights = self.observation, self.part.branch.distribution.weights
        listed = weights and self.density.variable.span.discrete
        if isinstance(observation, Censored):
            assert self.seen is not None
            if listed and weights:
                shown = plus(
                    *[
                        times(value(observation.condition, {self.x: v}), w)
                        for v, w in weights.items()
                        if value(observation.condition, {self.x: v}) != 0
                    ]
                )
                return value(shown), [(shown, "", {})]
            return self._censored(self.seen)
        if isinstance(observation, Summary):
            if observation.known["n"] is ONE and "sum" in observation.known:
                return self._each({(observation.known["sum"],): 1})
            return self._sample(observation.known["n"])
        if any(holds(part.formula, Delta) for part in self.density.parts):
            return self._each(observation.counts)
        numbers = not any(map(symbols_in, [*(point[0] for point in observation.counts), *(weights or ())]))
        if (
            listed
            and weights
            and numbers
            and (observation.size == 1 or self.part.branch.distribution.family != "Bernoulli")
        ):
            shown = dot(*[raised(weights.get(v, ZERO), Integer(count)) for (v,), count in observation.counts.items()])
            return value(shown), [(shown, "", {})] if symbols_in(shown) - self.facts.given else []
        if listed and weights and not numbers and self.part.branch.distribution.family != "Bernoulli":
            chances = {
                v: plus(*[times(w, Equal.of(v, key)) for key, w in weights.items()]) for (v,) in observation.counts
            }
            shown = dot(*[raised(chances[v], Integer(count)) for (v,), count in observation.counts.items()])
            return value(shown), [(shown, "", {})]
        if observation.size == 1 or self.density.variable.shape != "scalar":
            return self._each(observation.counts)
        return self._sample(Integer(observation.size))

    def _censored(self, seen: Likelihood) -> tuple[Expr, Lines]:
        span, integrand = self.density.variable.span, product(self.part.formula, seen.factor.at({}))
        worked = integrate(integrand, self.x, span, self.facts, numerical=True)
        self.integration, self.as_written = worked.lines, True
        first = worked.lines[0].shown if worked.lines and seen.discrete else binder(integrand, self.x, span)
        return worked.value, [(first, "censored" if seen.discrete else "", {"x": self.x})]

    def _each(self, counts: Mapping[tuple[Expr, ...], int]) -> tuple[Expr, Lines]:
        """The density at each value, multiplied."""
        symbols, factors = self.density.variable.symbols, []
        shown: list[Expr] = []
        for point, count in counts.items():
            at = dict(zip(symbols, point, strict=True))
            formula = _at_a_point(self.part.formula, at, self.density)
            factors.append(power(formula, Integer(count)))
            if len(shown) < 4:
                support = product(*[f for f in Mul.make_args(formula) if isinstance(f, Indicator)])
                shown.append(raised(times(put_in(self.part.shown, at), support), Integer(count)))
        formula = self.facts.resolve(product(*factors))
        self.as_written = (
            self.part.branch.distribution.family in ("Normal", "LogNormal", "Cauchy", "Laplace", "StudentT")
            and len(factors) == 1
        )
        if any(holds(part.formula, Delta) for part in self.density.parts):  # a mass, or a density, at each value
            return formula, [(dot(*factors) if len(factors) <= 4 and formula is not ZERO else formula, "", {})]
        if (len(factors) > 1 and self.density.variable.shape != "counts") or len(factors) > 3:
            general = Named(SampleProduct(self.part.shown, self.x, Integer(sum(counts.values()))), formula)
            return formula, [(general, "", {})]
        return formula, [(dot(*shown) if formula is not ZERO else ZERO, "", {})]

    def _sample(self, n: Expr) -> tuple[Expr, Lines]:
        """Π f(xᵢ) = c(θ)ⁿ Π h(xᵢ) exp(Σⱼ ηⱼ(θ) Σᵢ Tⱼ(xᵢ)), with the support as a bound on the least or the greatest
        value.
        """
        x, whole = self.x, product_of(self.part.formula, self.facts)
        free = [base for base, k in whole.powers.items() if x not in symbols_in(base) | symbols_in(k)]
        constant = Product(whole.number, {base: whole.powers[base] for base in free if not isinstance(base, Indicator)})
        lone = constant.number is ONE and len(constant.powers) == 1
        shown = [power(constant.expr(), n) if lone and n.is_Integer else raised(constant.expr(), n)]
        for base, k in whole.without(*constant.powers).powers.items():
            if x not in symbols_in(base):
                exponent = self._summed(k, n, droppable=not self._unknown(base))
                shown.append(base if isinstance(base, Indicator) and exponent == n else raised(base, exponent))
            elif (
                isinstance(base, Inequality)
                and (line := linear(base.args[1] - base.args[0], x))
                and self.facts.strict_sign(line[0])
            ):
                extreme = self._statistic("min" if self.facts.sign(line[0]) == 1 else "max", x, self._unknown(base))
                shown.append(ONE if extreme is None else base.xreplace({x: extreme}))
            elif x in symbols_in(k) or self._unknown(base):
                shown.append(self._statistic("product", power(base, k), True))
            else:
                total = self._statistic("product", base, self._unknown(k))
                shown.append(ONE if total is None else raised(total, k))
        if whole.exponent is not ZERO:
            shown.append(Exp(self._summed(whole.exponent, n, droppable=True)))
        line = times(*shown)
        formula = self.facts.resolve(value(line))
        general = Named(SampleProduct(self.part.shown, x, n), formula)
        found = [(name, total) for name, total in self.found.items() if total != Symbol(f"{x}bar")]
        known = [(Symbol("n"), n), *found] if found and not n.is_Symbol else found
        details: dict[str, object] = {"statistics": [compare(name, "=", total) for name, total in known]}
        counts = self.observation.counts if isinstance(self.observation, Values) else {}
        if self.as_written and len(counts) <= 4 and len(formula.args) <= 5:
            each = [raised(put_in(self.part.shown, {x: v}), Integer(k)) for (v,), k in counts.items()]
            return formula, [(general, "general-sample", {}), (dot(*each), "", {})]
        lines: Lines = [(general, "sample" if details["statistics"] else "general-sample", details)]
        lines += [] if self.as_written else [(line, "", {})]
        self.as_written |= not n.is_Integer and whole.exponent is not ZERO
        return formula, lines

    def _unknown(self, expr: Expr) -> bool:
        return bool(symbols_in(expr) - self.facts.given - {self.x})

    def _summed(self, expr: Expr, n: Expr, droppable: bool) -> Expr:
        """Σ expr(xᵢ), held. A square is summed as Σ (xᵢ - m)² = Σ (xᵢ - x̄)² + n (x̄ - m)²."""
        x, separate = self.x, [product_of(term, self.facts) for term in Add.make_args(expr)]
        front, body = (side.expr() for side in separate[0].split(x))
        has_values = isinstance(self.observation, Values) or getattr(self.observation, "general", False)
        if has_values and len(separate) == 1 and x in symbols_in(body) and not self._unknown(body):
            return times(front, self._statistic("sum", body, True))  # such as Σ (xᵢ - μ)², for a known μ
        found = statistics(sum_of(*[term.expr() for term in separate]), x)
        terms, square = [], power(x, TWO)
        if (
            square in found
            and x in found
            and self._unknown(centre := simplify(quotient(product(-HALF, found[x]), found[square]), self.facts))
        ):
            a, b = simplify(found.pop(square), self.facts), found.pop(x)
            found[ONE] = simplify(sum_of(found.get(ONE, ZERO), product(HALF, b, centre)), self.facts)
            total = self._statistic("sum", x, True, record=False)
            squares = self._statistic("sumsq", square, self._unknown(a) or not droppable, record=False)
            mean = Named(Bar(x), simplify(quotient(value(total), n), self.facts))
            self.found[mean.args[0]] = mean.meaning()
            spread = []
            if squares is not None:
                spread = [
                    Named(
                        SampleSum(Power(minus(x, Bar(x)), 2), x, n),
                        simplify(difference(value(squares), product(value(total), value(mean))), self.facts),
                    )
                ]
                self.found[spread[0].args[0]] = spread[0].meaning()
            if getattr(self.observation, "general", False):
                # Kept whole, the sum of squares is known not to be negative.
                spread = [SampleSum((x - value(total) / n) ** 2, x, n)]
                self.found.clear()
            terms.append(times(a, plus(*spread, times(n, Power(minus(mean, centre), 2)))))
        for statistic, coefficient in sorted(found.items(), key=lambda pair: pair[0] is not ONE):
            needed = self._unknown(coefficient) or self._unknown(statistic) or not droppable
            total = n if statistic is ONE else self._statistic("sum", statistic, needed)
            if total is not None and coefficient is not ZERO:
                coefficient = simplify(coefficient, self.facts)
                terms.append(product(coefficient, n) if statistic is ONE else times(coefficient, total))
        return plus(*terms)

    def _statistic(self, kind: str, body: Expr, needed: bool, record: bool = True) -> Expr | None:
        """The sum, product, min or max of body(xᵢ), by its name; None if the summaries omit it and it is only a
        constant.
        """
        x, observation = self.x, self.observation
        assert not isinstance(observation, Censored)
        node = {"product": SampleProduct, "min": SampleMin, "max": SampleMax}.get(kind, SampleSum)
        size = Integer(observation.size) if isinstance(observation, Values) else observation.known["n"]
        name = node(body, x, size)
        if isinstance(observation, Values):
            total = _over_values(node, body, x, [(point[0], count) for point, count in observation.counts.items()])
        elif observation.general:
            if self._unknown(body):
                raise Unsolved("this likelihood has no sufficient statistics, so a general sample does not reduce")
            return name
        else:
            words = {("sum", x): "sum", ("sum", x**2): "sumsq", ("sum", Log(x)): "product"}
            word = kind if body == x or kind == "sumsq" else None
            word, known = words.get((kind, body), word), observation.known
            if word is None or word not in known:
                self._do_without("sum" if word == "sumsq" and "var" in known else word, needed)
                return None
            total = Log.of(known[word]) if body == Log(x) else known[word]
        if self._unknown(body):
            self.as_written |= total.is_Mul or isinstance(total, SampleSum)
            return total
        self.found |= {name: total} if record and type(total) is not node else {}
        return Named(name, total)

    def _do_without(self, word: str | None, needed: bool) -> None:
        family = self.part.branch.distribution.family
        if needed and word is None:
            raise ProblemError(
                f"No summaries are sufficient for this {family} likelihood. Give the individual observations, as "
                "a list."
            )
        if needed and word:
            raise ProblemError(
                f"These summaries are not sufficient: this {family} likelihood also needs {_SUMMARY_FOR[word]}."
            )
        if (len(self.density.parts) > 1 and family not in ("Poisson", "Binomial")) or len(
            {(value(p.branch.distribution.lo), value(p.branch.distribution.hi)) for p in self.density.parts}
        ) > 1:
            raise ProblemError(
                "These summaries are not sufficient to compare the branches, which also needs "
                f"{_SUMMARY_FOR.get(word or '', 'the individual observations')}."
            )
        self.complete = False


def _at_a_point(formula: Expr, at: dict[Expr, Expr], density: Density) -> Expr:
    """The density at an observed value.

    Where a point mass sits exactly there, in this branch or another, a density counts for nothing beside it.
    """
    deltas = frozenset().union(*[parts_of_kind(part.formula, Delta) for part in density.parts])
    if not deltas or len(at) > 1:
        return value(formula, {**at, **dict.fromkeys(deltas, ONE)})
    hit = {delta: Equal.of(value(delta.args[0], at), ZERO) for delta in deltas}
    if any(symbols_in(truth) for truth in hit.values()):
        raise Unsolved("an observed value may or may not sit on a point mass")
    if ONE not in hit.values():
        return value(formula, {**at, **hit})
    masses = {
        mixture: Mixture.of(*[term for term in mixture.args if holds(term, Delta)])
        for mixture in parts_of_kind(formula, Mixture)
    }
    return value(value(formula, masses), {**at, **hit}) if holds(formula, Delta) else ZERO


def _over_values(node: type[SampleSum], body: Expr, x: Expr, rows: Sequence[tuple[Expr, int]]) -> Expr:
    numbers = all(v.is_Rational for v, _ in rows)
    if issubclass(node, SampleMax):
        pick, kind = (min, Min) if node is SampleMin else (max, Max)
        result, *others = [pick(rows, key=lambda row: fmpq(row[0].p, row[0].q))[0]] if numbers else [v for v, _ in rows]
        for other in others:
            result = kind.of(result, other)
        return result
    if numbers and node is SampleSum and (exact := _exact_sum(body, x, rows)) is not None:
        return exact
    if not numbers or len(rows) <= (_WRITTEN_OUT if symbols_in(body) - {x} else 30):
        terms = [(value(body, {x: v}), Integer(count)) for v, count in rows]
        total = (
            sum_of(*[term * count for term, count in terms])
            if node is SampleSum
            else product(*[power(*pair) for pair in terms])
        )
        short = len(total.args) <= 6 and all(
            digits_of(number) <= READABLE for number in total.atoms() if number.is_Rational
        )
        if short or not numbers or symbols_in(total):
            return total
    return node(body, x, Sample(tuple((v.p, v.q, count) for v, count in rows)))


def _exact_sum(body: Expr, x: Expr, rows: Sequence[tuple[Expr, int]]) -> Expr | None:
    total = fmpq(0)
    try:
        for v, count in rows:
            total += count * fraction_at(body, x, fmpq(v.p, v.q))
            if total.height_bits() > 1000:
                return None
    except (ValueError, ArithmeticError):
        return None
    return rational(total)
