"""From prior to posterior for one unknown, as a teacher writes it: a product of kernels, or a table of hypotheses."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Expr, Symbol

from symbayes.algebra.facts import Facts, Range
from symbayes.algebra.product import product_of
from symbayes.algebra.rational import statistics
from symbayes.algebra.simplify import complexity, simplify
from symbayes.calculus.integrate import integrate
from symbayes.calculus.kernels import NormalKernel, StudentKernel
from symbayes.calculus.task import binder
from symbayes.expressions.assembly import difference, sum_of
from symbayes.expressions.binders import Binder
from symbayes.expressions.conditions import Cases, Delta, compare
from symbayes.expressions.core import (
    HALF,
    ONE,
    TWO,
    ZERO,
    holds,
    is_undefined,
    power,
    product,
    quotient,
    symbols_in,
    value,
)
from symbayes.expressions.functions import Exp, GammaRatio
from symbayes.expressions.held import Dot, Minus, Named, Over, Plus, Times, dot, minus, plus, times
from symbayes.expressions.notation import ELLIPSIS, Listing, Subscript, SumSign, Word, applied, probability
from symbayes.inference.densities import with_range
from symbayes.inference.factors import Factor, product_at
from symbayes.inference.law import (
    Law,
    Naming,
    impossible,
    law_from,
    named_law,
    naming,
    tabled_law,
    tightened,
    without_null_masses,
)
from symbayes.inference.likelihood import Likelihood
from symbayes.inference.results import Result, constant_first, gain, hypothesis, short_name, worked_out
from symbayes.model import distributions
from symbayes.model.families import FAMILIES
from symbayes.model.records import Variable
from symbayes.numeric import balls
from symbayes.steps import Chain, Claim, Curve, Line, Step, Table, remark

_STAGES_SHOWN = 6
_ROWS = 14
_LONG_EVIDENCE, _LONG_PARAMETER = 40, 8


def abridged_rows(
    rows: Sequence[tuple[Expr | None, ...]], masses: Sequence[Expr]
) -> tuple[tuple[Expr | None, ...], ...]:
    """A long table keeps its first row, its last, and those around the heaviest."""
    if len(rows) <= _ROWS:
        return tuple(rows)
    with balls.precision():
        weights = [balls.ZERO if symbols_in(mass) else balls.ball(mass).mid() for mass in masses]
    top = max(range(len(rows)), key=weights.__getitem__)
    kept = sorted({0, 1, len(rows) - 1, *range(max(0, top - 3), min(len(rows), top + 4))})
    gap = (ELLIPSIS,) * len(rows[0])
    return tuple(row for a, b in itertools.pairwise([-1, *kept]) for row in [gap] * (b - a > 1) + [rows[b]])


@dataclass(eq=False)
class Update:
    """One scalar unknown, its prior, and the likelihoods that bear on it alone."""

    variable: Variable
    prior: Factor
    likelihoods: Sequence[Likelihood]
    values: Sequence[Expr]  # where it is handled as a table
    given: Sequence[Expr]  # the data, as they stand after the bar
    facts: Facts
    constant_name: Expr
    evidence_first: bool = False  # whether the page already has the evidence, so that Bayes' theorem can divide by it

    @property
    def x(self) -> Expr:
        return self.variable.symbol

    @property
    def name(self) -> Expr:
        return probability(self.x, given=self.given, discrete=self.variable.span.discrete)

    def _name(self, given: Sequence[Expr] = ()) -> Expr:
        return probability(*self.given, given=given, discrete=all(each.discrete for each in self.likelihoods))

    @cached_property
    def likelihood(self) -> Expr:
        return Named(self._name([self.x]), product_at([each.factor for each in self.likelihoods], {}))

    @cached_property
    def stages(self) -> list[list[Factor]]:
        groups = itertools.groupby(self.likelihoods, key=lambda each: each.observation.stage)
        return [[each.factor for each in group] for _, group in groups]

    def _pretty(self, formula: Expr) -> Expr:
        return constant_first(formula, [self.x], self.facts)

    def _kernel(self, formula: Expr) -> Expr:
        constant, kernel = product_of(formula, self.facts).split(self.x)
        if constant.number is ZERO:
            raise impossible()
        return kernel.expr()

    @cached_property
    def evidence(self) -> Result:
        """Total probability: the likelihood averaged over the prior."""
        if self.values:
            return self._table[0]
        prior, span = self.prior.label({}), self.variable.span
        worked = integrate(product(value(self.likelihood), value(prior)), self.x, span, self.facts, numerical=True)
        if worked.value is ZERO:
            raise impossible()
        lines = [
            Line(binder(times(self.likelihood, prior), self.x, span), "evidence"),
            Line(binder(dot(self._pretty(value(self.likelihood)), self._pretty(value(prior))), self.x, span)),
        ]
        return worked_out(self._name(), worked.value, [*lines, *worked.lines], self.facts)

    @cached_property
    def law(self) -> Law:
        if self.values:
            return self._table[1]
        x, span, prior = self.x, self.variable.span, self.prior.at({})
        joint = without_null_masses(product(value(self.likelihood), prior), x, span, self.facts)
        kernel, tight = tightened(self._kernel(joint), x, span, self.facts)
        kernel, inside = self._kernel(kernel), self.facts.within(x, tight)
        found = naming(kernel, x, tight, self.facts) if not holds(kernel, Delta, Cases) else None
        if not self.likelihoods and not (found and found.distribution):  # a proper prior is normalised already
            return replace(law_from(prior, x, self.name, span, self.facts, [], Result(ONE, ONE, ())), steps=())
        steps = self._stage_by_stage() if found and found.distribution else []
        if self.evidence_first and not steps and not (found and isinstance(found.standard, NormalKernel)):
            law = self._divided(joint, found, tight)
        else:
            chain = Chain(Named(self.name, kernel), inside, [x])
            reason = "at-once" if steps else "bayes-proportional"
            chain.proportional(times(self.likelihood, self.prior.label({})), reason, x=x)
            chain.proportional(dot(self._kernel(value(self.likelihood)), self._kernel(prior)), "drop-constants")
            if (
                found
                and type(found.standard) is NormalKernel
                and self.likelihoods
                and not product_of(joint, inside).split(x)[1].powers
            ):
                chain.proportional(self._as_a_quadratic(prior, value(self.likelihood)), "collect-terms", x=x)
            else:
                chain.proportional(kernel, "collect-powers")
            if found and isinstance(found.standard, NormalKernel | StudentKernel):
                chain.proportional(found.standard.standard(), "complete-square")
            steps += with_range(chain.steps, x, tight if tight != span else None) if self.likelihoods else []
            law = law_from(kernel, x, self.name, tight, self.facts, steps, None, self.constant_name)
        if self.likelihoods and isinstance(law.standard, NormalKernel) and law.distribution:
            law = replace(law, steps=self._with_short_names(law, law.standard))
        if not self.likelihoods:
            is_as_typed = law.distribution and self.variable.branches[0].distribution.family in FAMILIES
            return replace(law, steps=()) if is_as_typed else law
        before = naming(*self._tight_prior(), self.facts) if not holds(prior, Delta, Cases) else None
        rule = self._update_rule(law, before)
        if isinstance(
            law.standard, NormalKernel
        ):  # the precisions explain the completed square, so they always follow it
            return replace(law, steps=(*law.steps, *rule))
        return replace(law, after=lambda: (*self._check(law), *rule))

    def _as_a_quadratic(self, *factors: Expr) -> Expr:
        """exp(-(A x² - 2 B x)/2), with each factor's share of A and of B kept apart."""
        x, square = self.x, power(self.x, TWO)
        found = [statistics(product_of(factor, self.facts).exponent, x) for factor in factors]
        a = plus(*[simplify(-2 * each.get(square, ZERO), self.facts) for each in found])
        b = plus(*[simplify(each.get(x, ZERO), self.facts) for each in found])
        return Exp(Minus(Times(HALF, minus(times(a, square), ZERO if b is ZERO else times(TWO, b, x)))))

    def _with_short_names(self, law: Law, kernel: NormalKernel) -> tuple[Step, ...]:
        """The steps, with a name for a normal's mean and variance if in symbols they would crowd the exponent."""
        assert law.distribution is not None
        mean, variance = law.distribution.arguments.values()
        at = next((k for k, step in enumerate(law.steps) if step.reason == "complete-square"), None)
        if at is None or not (symbols_in(mean) and symbols_in(variance) and complexity(mean) > _LONG_PARAMETER):
            return law.steps
        m, v = (Subscript(Symbol(letter), Word("post")) for letter in ("mu", "sigma2"))
        square = replace(kernel, mean=Named(m, mean), variance=Named(v, variance)).standard()
        short = distributions.named(
            law.distribution.family,
            self.x,
            dict(zip(law.distribution.arguments, (Named(m, mean), Named(v, variance)), strict=True)),
        )
        claim = next(step for step in law.steps[at:] if step.claim is Claim.DISTRIBUTED)
        return (
            *law.steps[:at],
            replace(law.steps[at], right=square),
            remark("where", shown=Listing(compare(m, "=", mean), compare(v, "=", variance))),
            replace(claim, details={**claim.details, "family": short.notation}),
            *with_range(Chain(law.label, law.inside, [self.x]).equals(short.formula).steps, self.x, law.span),
        )

    def _tight_prior(self) -> tuple[Expr, Expr, Range]:
        formula, span = tightened(self.prior.at({}), self.x, self.variable.span, self.facts)
        return formula, self.x, span

    def _divided(self, joint: Expr, found: Naming | None, span: Range) -> Law:
        """Bayes' theorem with the evidence in the denominator, and then the family's name if it has one."""
        x, evidence, inside = self.x, self.evidence, self.facts.within(self.x, span)
        lines = [Line(Over(times(self.likelihood, self.prior.label({})), evidence.label), "bayes")]
        constant, kernel = product_of(joint, inside).split(x)
        if complexity(evidence.value) < _LONG_EVIDENCE and not holds(evidence.value, Binder):
            left = simplify(quotient(evidence.value, constant.expr()), self.facts) if holds(joint, GammaRatio) else ONE
            if isinstance(left, GammaRatio):
                lines.append(Line(Over(kernel.expr(), left), "cancel"))
            else:
                lines.append(Line(Over(constant_first(joint, [x], inside), evidence.value)))
        if not (found and found.distribution):
            return law_from(joint, x, self.name, span, self.facts, [], evidence, division=lines)
        law = named_law(x, self.name, found, span, self.facts, [])
        chain = Chain(law.label, inside, [x]).through(lines).equals(law.shown)
        claim = next(step for step in law.steps if step.claim is Claim.DISTRIBUTED)
        reason = "probabilities-of" if span.integer else "density-of"
        return replace(law, steps=(*evidence.steps, *with_range(chain.steps, x, span), replace(claim, reason=reason)))

    def _stage_by_stage(self) -> list[Step]:
        """Each posterior is the next prior."""
        if not 1 < len(self.stages) <= _STAGES_SHOWN:
            return []
        steps, kernel = [remark("sequential")], self._kernel(self.prior.at({}))
        for number, stage in enumerate(self.stages, 1):
            factor = self._kernel(product_at(stage, {}))
            previous, kernel = kernel, self._kernel(product(kernel, factor))
            bare, span = tightened(kernel, self.x, self.variable.span, self.facts)
            inside, name = self.facts.within(self.x, span), applied(Subscript(Symbol("p"), number), self.x)
            chain = Chain(Named(name, bare), inside, [self.x])
            seen = [each.observation.notation for each in self.likelihoods if each.factor in stage]
            chain.proportional(dot(factor, previous), "stage", number=number, seen=Listing(*seen[:3]))
            steps += chain.equals(self._kernel(bare)).steps if factor != 1 and previous != 1 else chain.steps
            if (found := naming(bare, self.x, span, self.facts)) and found.distribution:
                details = {"family": found.notation, "x": self.x, "number": number}
                density = Named(found.notation, found.distribution.formula)
                steps.append(
                    Step(Claim.DISTRIBUTED, "stage-family", Named(name, bare), density, details, inside, (self.x,))
                )
        return steps

    def _update_rule(self, law: Law, before: Naming | None) -> list[Step]:
        """Where prior and posterior are of one family, what the data added to each parameter."""
        if not (
            before
            and before.distribution
            and law.distribution
            and before.distribution.family == law.distribution.family
        ):
            return []
        if law.span.integer:  # the posterior is shifted, so its parameters do not continue the prior's
            return []
        old: Mapping[str, Expr] = before.distribution.arguments
        new: Mapping[str, Expr] = law.distribution.arguments
        facts = self.facts
        details = {"prior": before.notation, "posterior": law.notation, "name": law.distribution.family}
        steps = [remark("conjugate", **details)]
        if isinstance(law.standard, NormalKernel):
            centre = "mean" if "mean" in new else "mu"
            prior_precision, precision = (simplify(quotient(ONE, each["var"]), facts) for each in (old, new))
            gained = simplify(difference(precision, prior_precision), facts)
            if gained is ZERO:
                return []
            moved = difference(product(new[centre], precision), product(old[centre], prior_precision))
            estimate = simplify(quotient(moved, gained), facts)
            steps += (
                Chain(Named(Word("precision"), precision), facts)
                .equals(Plus(prior_precision, gained), "precisions-add")
                .equals(precision)
                .steps
            )
            average = Over(
                Plus(dot(prior_precision, old[centre]), dot(gained, estimate)), Plus(prior_precision, gained)
            )
            return (
                steps
                + Chain(Named(Word("mean"), new[centre]), facts)
                .equals(average, "weighted-average")
                .equals(new[centre])
                .steps
            )
        for key, parameter in new.items():
            name = Subscript(Word(key) if key[1:] else Symbol(key), Word("post"))
            steps.append(gain(name, parameter if key == "minimum" else old[key], parameter, facts))
        return steps

    def _check(self, law: Law) -> list[Step]:
        """The posterior integrates to 1."""
        if law.distribution is None or law.span.integer or isinstance(law.standard, StudentKernel):
            return []
        worked = law.integral(ONE)
        return (
            Chain(binder(law.label, self.x, law.span), self.facts)
            .through([Line(worked.lines[0].shown, "check-total"), *worked.lines[1:]])
            .steps
        )

    def curves(self, proper: bool) -> tuple[Curve, Curve, Curve]:
        """Prior, likelihood and posterior. They may still hold given symbols."""
        x, span, law = self.x, self.variable.span, self.law
        if self.values:
            factors = [each.factor for each in self.likelihoods]
            prior = Curve("prior", ZERO, law.span, {v: self.prior.at({x: v}) for v in self.values})
            heights = {v: product_at(factors, {x: v}) for v in self.values}
            return prior, Curve("likelihood", ZERO, law.span, heights, False), law.curve("posterior")
        prior = replace(Law(x, self.prior.name, span, self.prior.at({}), self.facts).curve("prior"), normalised=proper)
        likelihood = Curve("likelihood", self._kernel(value(self.likelihood)), span, normalised=False)
        return prior, likelihood, law.curve("posterior")

    @cached_property
    def _table(self) -> tuple[Result, Law]:
        """Hypothesis, prior, likelihood, product, posterior."""
        x, facts = self.x, self.facts
        stages = self.stages if len(self.stages) <= 3 else [[factor for stage in self.stages for factor in stage]]
        rows = []
        checks: list[Step] = []
        for v in self.values:
            row = [simplify(self.prior.at({x: v}), facts)]
            for stage in stages:
                chance = (
                    simplify(product_at(stage, {x: v}), facts)
                    if row[-1] is not ZERO or not self._undefined(stage, v)
                    else ZERO
                )
                row += [chance, simplify(product(row[-1], chance), facts)]
                checks += (
                    Chain(dot(row[-3], *[factor.at({x: v}) for factor in stage]), facts).equals(row[-1]).steps
                    if len(checks) < 40 and row[-1] is not ZERO
                    else []
                )
            rows.append(row)
        total = simplify(sum_of(*[row[-1] for row in rows]), facts)
        if total is ZERO:
            raise impossible()
        constant = short_name(self._name(), total)
        masses = {v: simplify(row[-1] * power(constant, -ONE), facts) for v, row in zip(self.values, rows, strict=True)}
        law = tabled_law(x, self.name, masses, self.variable.span, facts, [])
        if not self.likelihoods:
            return Result(self._name(), ONE, ()), law
        checks += [
            s
            for (v, mass), row in list(zip(masses.items(), rows, strict=True))[:40]
            for s in Chain(Over(row[-1], total), facts).equals(mass).steps
        ]
        header = ["hypothesis", "prior", *[word for _ in stages for word in ("likelihood", "product")], "posterior"]
        cells = [(hypothesis(self.variable, v), *row, masses[v]) for v, row in zip(self.values, rows, strict=True)]
        sums = [
            simplify(sum_of(*[row[k] for row in rows]), facts) if k % 2 == 0 else None for k in range(len(rows[0]) - 1)
        ]
        table = Table(tuple(header), abridged_rows(cells, list(masses.values())), (None, *sums, total, ONE))
        step = Step(
            Claim.TABLE,
            "bayes-table-stages" if stages[1:] else "bayes-table",
            details={"table": table},
            substeps=tuple(checks),
        )
        lines = [Line(Named(SumSign(times(self._name([x]), self.prior.name), x), total), "evidence-sum")]
        terms = [(v, row) for v, row in zip(self.values, rows, strict=True) if row[0] is not ZERO]
        if len(terms) <= 3:
            named = [times(self._name([h := hypothesis(self.variable, v)]), probability(h)) for v, _ in terms]
            lines = [Line(Named(plus(*named), total), "evidence-sum")]
        if len(terms) <= 6:
            lines.append(Line(plus(*[dot(*row[1::2], row[0]) if set(row) != {ONE} else ONE for _, row in terms])))
        return worked_out(self._name(), total, lines, facts, [step]), replace(law, steps=(step,))

    def _undefined(self, stage: Sequence[Factor], v: Expr) -> bool:
        return is_undefined(product_at(stage, {self.x: v}))

    def bayes_rule(self, v: Expr) -> Result:
        """P(h | data) = P(data | h) P(h) / P(data), for one hypothesis."""
        h, masses = hypothesis(self.variable, v), self.law.masses or {}
        chance, prior = (
            simplify(product_at([e.factor for e in self.likelihoods], {self.x: v}), self.facts),
            self.prior.at({self.x: v}),
        )
        formula = Over(times(Named(self._name([h]), chance), Named(probability(h), prior)), self.evidence.label)
        numbers = Over(Dot(chance, prior), short_name(self._name(), self.evidence.value))
        return worked_out(
            probability(h, given=self.given),
            masses[v],
            [Line(formula, "bayes"), Line(numbers)],
            self.facts,
            self.law.steps,
        )
