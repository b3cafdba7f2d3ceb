"""The state of knowledge after some observations: its factors, its evidence, and the law of each variable."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from sympy import Expr, Integer, Symbol

from symbayes.algebra.facts import Facts
from symbayes.algebra.product import product_of
from symbayes.algebra.simplify import simplify
from symbayes.calculus.kernels import NormalKernel, StudentKernel
from symbayes.errors import ProblemError, Unsolved, located
from symbayes.expressions.assembly import sum_of
from symbayes.expressions.binders import IntegralOf
from symbayes.expressions.core import ONE, ZERO, Indicator, holds, parts, power, symbols_in
from symbayes.expressions.held import Named, Over, dot, times
from symbayes.expressions.notation import DATA, Flag, Listing, Subscript, abridged, probability
from symbayes.inference.densities import Density, density_of
from symbayes.inference.elimination import Eliminator
from symbayes.inference.enumeration import MOST_ROWS, MOST_VALUES, Enumeration, enumerated
from symbayes.inference.factors import Factor, connected, product_at
from symbayes.inference.gaussian import normal_marginal, normal_prediction
from symbayes.inference.jeffreys import jeffreys
from symbayes.inference.law import Law, impossible, law_from, naming, tabled_law, tightened
from symbayes.inference.likelihood import Likelihood, event_of, likelihood_of, of_condition
from symbayes.inference.results import Result, hypothesis, short_name, worked_out
from symbayes.inference.update import Update, abridged_rows
from symbayes.inference.vectors import Shares, shares_from
from symbayes.model.records import Censored, Condition, Model, Observation, Summary, Values, Variable
from symbayes.numeric import estimates
from symbayes.steps import Chain, Claim, Diverges, Line, NoAnswer, Step, Table, conditions_in, remark

T = TypeVar("T")


class Memo:
    """Named results, each worked out once. That there is no answer is remembered too."""

    def __init__(self) -> None:
        self._known: dict[Hashable, tuple[Any, bool]] = {}  # with whether it rests on an estimated error

    def remembered(self, key: Hashable, work: Callable[[], T]) -> T:
        if key not in self._known:
            with estimates.recorded(wants_proof=False) as record:
                try:
                    self._known[key] = work(), record.estimated
                except (NoAnswer, Unsolved) as error:
                    self._known[key] = error, False
        found, is_estimated = self._known[key]
        if is_estimated:
            estimates.note()
        if isinstance(found, Exception):
            raise found
        return found


class Inference(Memo):
    """What the posteriors of one model share, at whatever stage."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model, self.facts, self.eliminator = model, model.facts, Eliminator(model)

    def __reduce__(self) -> tuple[type, tuple[Model]]:
        return Inference, (self.model,)

    def posterior(self, stage: int | None = None, hidden: frozenset[Observation] = frozenset()) -> Posterior:
        """The state after so many stages. `hidden` are censored observations whose hidden value a question names."""
        stage = self.model.stages if stage is None else stage
        return self.remembered(("posterior", stage, hidden), lambda: Posterior(self, stage, hidden))

    def meet(self, variable: Variable) -> None:
        """Give a fresh draw its range."""
        for symbol in variable.symbols:
            if symbol not in self.facts.ranges:
                self.facts = self.facts.within(symbol, self.facts.range_of(Symbol(symbol.name.removeprefix("next "))))

    def density(self, variable: Variable) -> Density:
        def work() -> Density:
            self.meet(variable)
            [branch, *_] = variable.branches
            if branch.distribution.family == "Jeffreys":
                with located(branch.statement.line, branch.statement.source):
                    density = jeffreys(variable, self._children(variable), self.facts)
            else:
                density = density_of(variable, self.model, self.facts)
            assumed = conditions_in(step for part in density.parts for step in part.steps)
            self.facts = self.facts.assuming(*assumed)
            return density

        return self.remembered(("density", variable.name), work)

    def _children(self, parent: Variable) -> list[tuple[Density, Expr]]:
        """The observed variables that depend on a parent, with their sample sizes; or, before any data, all that do."""
        sizes: dict[Variable, Expr] = {}
        for each in (self.model.original or self.model).observations:
            if isinstance(each, Values | Summary | Censored) and parent.symbol in (variable := each.variable).mentions:
                size = each.known["n"] if isinstance(each, Summary) else Integer(getattr(each, "size", 1))
                sizes[variable] = sizes.get(variable, ZERO) + size
        sizes = sizes or {variable: ONE for variable in self.model.variables if parent.symbol in variable.mentions}
        return [(self.density(variable), size) for variable, size in sizes.items()]

    def _is_possible(self, event: Expr) -> bool:
        """Whether the priors, proper or not, give an event any weight."""
        prior = self.posterior(0)
        factors = [Factor.of(Flag(event), event), *map(prior.prior, prior.ancestors(symbols_in(event)))]
        try:
            weight = product_at(self.eliminator.reduce(factors, [], self.facts, numerical=True).factors, {})
        except Diverges:
            return True
        if holds(weight := simplify(weight, self.facts), Indicator) and not self.facts.positive(weight):
            raise Unsolved("whether the observed value is a point mass depends on the symbols")
        return weight is not ZERO

    def _sampling_density(self, observation: Values | Summary | Censored) -> Density:
        """Data need a proper density. A parameter may be held at a value, after a bar, whatever its prior is."""
        density = self.density(observation.variable)
        if not density.proper and observation in (self.model.original or self.model).observations:
            raise ProblemError(
                f"Only a prior may be improper, and the density of {density.variable.name} has no finite integral."
            )
        return density

    def likelihood(self, observation: Observation, hidden: bool) -> Likelihood:
        def work() -> Likelihood:
            with located(observation.statement.line, observation.statement.source):
                if isinstance(observation, Values | Summary):
                    return likelihood_of(observation, self._sampling_density(observation), self.facts)
                assert isinstance(observation, Condition | Censored)
                seen = of_condition(observation, self.facts, self._is_possible)
                if isinstance(observation, Condition) or hidden:
                    return seen
                return likelihood_of(observation, self._sampling_density(observation), self.facts, seen)

        return self.remembered(("likelihood", observation, hidden), work)


@dataclass(eq=False)
class Posterior(Memo):
    inference: Inference
    stage: int
    hidden: frozenset[Observation] = frozenset()
    overrides: Mapping[Expr, Law] = field(default_factory=dict)  # laws to take as found, for carrying an error forward

    def __post_init__(self) -> None:
        super().__init__()
        self.model, self.eliminator = self.inference.model, self.inference.eliminator
        self.observations = [each for each in self.model.observations if each.stage <= self.stage]
        self.fixed: dict[Expr, Expr] = {}  # the observed variables that others depend on
        for each in self.observations:
            if isinstance(each, Values) and not self.model.depended_on.isdisjoint(each.variable.symbols):
                self.fixed |= dict(zip(each.variable.symbols, next(iter(each.counts)), strict=True))

    def with_law(self, law: Law) -> Posterior:
        """The same state, had the posterior of one unknown been this law."""
        return Posterior(self.inference, self.stage, self.hidden, {**self.overrides, law.x: law})

    @property
    def facts(self) -> Facts:
        return self.inference.facts

    @cached_property
    def given(self) -> list[Expr]:
        """The data, as they are written after the bar."""
        written = self._written(self.observations)
        if written == [DATA] and self.stage < self.model.stages:
            return [Subscript(DATA, Listing(*abridged([Integer(k + 1) for k in range(self.stage)], 3)))]
        return written

    def _written(self, observations: Sequence[Observation]) -> list[Expr]:
        """The observations themselves, where they are few and short, and otherwise the word "data"."""
        events = list(dict.fromkeys(map(event_of, observations[:3])))
        short = len(events) == len(observations) <= 2 and sum(1 for event in events for _ in parts(event)) <= 9
        samples = [
            event for event in events if event.is_Symbol and not getattr(self.model.owner(event), "is_event", False)
        ]
        return events if short and not samples else [DATA]

    @cached_property
    def likelihoods(self) -> list[Likelihood]:
        found = []
        for each in self.observations:
            itself = isinstance(each, Censored) and (
                each in self.hidden or each.variable.symbol in self.model.depended_on
            )
            likelihood = self.inference.likelihood(each, itself)
            found.append(replace(likelihood, factor=likelihood.factor.given(self.fixed)))
        return found

    def prior(self, variable: Variable) -> Factor:
        """A variable's density given its parents."""
        return self.remembered(
            ("prior", variable.name), lambda: self.inference.density(variable).factor().given(self.fixed)
        )

    def ancestors(self, symbols: Iterable[Expr]) -> list[Variable]:
        """The variables of these symbols, and all that they depend on, short of what has been observed."""
        found: set[Expr] = set()
        pending = list(symbols)
        while pending:
            if (
                (symbol := pending.pop()) not in found
                and symbol not in self.fixed
                and (owner := self.model.owner(symbol))
            ):
                found.update(owner.symbols)
                pending.extend(self.prior(owner).symbols)
        return self.model.variables_of(found)

    @cached_property
    def observed(self) -> list[Variable]:
        """The variables that have been seen, exactly or in part."""
        return [variable for each in self.observations if (variable := getattr(each, "variable", None))]

    @cached_property
    def unknowns(self) -> list[Variable]:
        """The variables that the observations bear on."""
        mentioned = [getattr(each.observation, "variable", None) for each in self.likelihoods]
        parents = [symbol for variable in mentioned if variable for symbol in variable.mentions]
        return self.ancestors([*parents, *(symbol for each in self.likelihoods for symbol in each.factor.symbols)])

    @cached_property
    def joint(self) -> list[Factor]:
        """The likelihoods and the priors of the unknowns, whose product is the posterior up to a constant."""
        return [each.factor for each in self.likelihoods] + [self.prior(variable) for variable in self.unknowns]

    def update(self, x: Expr) -> Update | None:
        """The one-unknown problem for x, if no other unknown is tied to it."""

        def work() -> Update | None:
            variable = self.model.owner(x)
            assert variable is not None
            prior = self.prior(variable)
            tied = connected([*self.joint, prior], [x], self.facts.given)
            if variable.shape != "scalar" or any(factor.symbols - self.facts.given - {x} for factor in tied):
                return None
            alone = self.unknowns == [variable]
            mine = [each for each in self.likelihoods if alone or each.factor in tied]
            name = Symbol("Z") if alone else Subscript(Symbol("Z"), x)
            given = self.given if alone else self._written([each.observation for each in mine])
            return Update(variable, prior, mine, self.eliminator.values_of(x), given if mine else [], self.facts, name)

        return self.remembered(("update", x), work)

    def _tied_to(self, variable: Variable) -> list[Factor]:
        return connected(self.joint, variable.symbols, self.facts.given)

    def shares(self, variable: Variable) -> Shares | None:
        """The posterior of a vector of shares, if no other unknown is tied to it and it has a name."""

        def work() -> Shares | None:
            tied = self._tied_to(variable)
            is_alone = all(factor.symbols <= self.facts.given.union(variable.symbols) for factor in tied)
            return shares_from(variable, tied, self.given, self.facts) if is_alone else None

        is_updated = variable.shape == "simplex" and variable in self.unknowns
        return self.remembered(("shares", variable.name), work) if is_updated else None

    @cached_property
    def enumeration(self) -> Enumeration | None:
        """One table for all the unknowns, where they are tied together and their combinations are few."""
        xs = [variable.symbol for variable in self.unknowns]
        choices = [
            self.eliminator.values_of(v.symbol) or v.span.listed(MOST_VALUES)
            for v in self.unknowns
            if v.shape == "scalar"
        ]
        if (
            len(xs) < 2
            or len(choices) < len(xs)
            or self.overrides
            or not 0 < math.prod(map(len, choices)) <= MOST_VALUES**2
        ):
            return None
        settings = [dict(zip(xs, values, strict=True)) for values in itertools.product(*choices)]
        is_whole = len(settings) <= MOST_ROWS
        if not is_whole:  # a condition may leave only a few
            conditions = [each.factor for each in self.likelihoods if isinstance(each.observation, Condition)]
            settings = [each for each in settings if product_at(conditions, each) is not ZERO]
        if len(settings) > MOST_ROWS or any(map(self.update, xs)):
            return None
        priors, likelihoods = list(map(self.prior, self.unknowns)), [each.factor for each in self.likelihoods]
        return enumerated(self.unknowns, settings, priors, likelihoods, self.facts, is_whole)

    def factors_for(self, symbols: Iterable[Expr]) -> tuple[list[Factor], list[Step]]:
        """The factors that a question about these symbols depends on, and the steps that some of them rest on.

        An unknown with a problem of its own enters through its posterior, which is normalised already.
        """
        symbols = list(symbols)
        later = [variable for variable in self.ancestors(symbols) if variable not in self.unknowns]
        for variable in later:
            if not self.inference.density(variable).proper:
                raise NoAnswer(remark("improper-prior", x=variable.symbol))
        factors = connected([*self.joint, *map(self.prior, later)], symbols, self.facts.given)
        steps: list[Step] = []
        for variable in self.unknowns:
            if self.prior(variable) in factors and (
                update := variable.shape == "scalar" and self.update(variable.symbol)
            ):
                law, own = self.law(variable.symbol), [update.prior, *(each.factor for each in update.likelihoods)]
                if law.masses is not None and not update.values:  # only point masses are left, which no table holds
                    continue
                factors = [law.factor, *(factor for factor in factors if factor not in own)]
                steps += law.steps
            elif self.prior(variable) in factors and (shares := self.shares(variable)):
                own = self._tied_to(variable)
                factors = [shares.factor, *(factor for factor in factors if factor not in own)]
                steps += shares.steps
        return factors, steps

    def normaliser(self, factors: Sequence[Factor], numerical: bool = True) -> Result:
        """The total of the product of factors from factors_for: only the parts that hold data differ from 1."""
        raw = [factor for factor in factors if factor in self._joint_set]
        if len(raw) == len(self.joint) and self.has_evidence:
            return self.total(self.joint, self._evidence_name, numerical)
        return self.total(raw, Symbol("Z"), numerical) if raw else Result(ONE, ONE, ())

    @property
    def has_evidence(self) -> bool:
        held = self.model.variables_of(self.fixed)
        proper = all(self.inference.density(variable).proper for variable in (*self.unknowns, *held))
        return bool(self.observations) and proper and all(each.complete for each in self.likelihoods)

    @property
    def _evidence_name(self) -> Expr:
        return probability(*self.given, discrete=all(each.discrete for each in self.likelihoods))

    @cached_property
    def _joint_set(self) -> frozenset[Factor]:
        return frozenset(self.joint)

    def total(self, factors: Sequence[Factor], name: Expr, numerical: bool = True) -> Result:
        def work() -> Result:
            if len(factors) == len(self.joint) and self.enumeration:
                return self.enumeration.evidence(name)
            is_one_group = len(connected(factors, factors[0].symbols, self.facts.given)) == len(factors)
            try:
                reduction = self.eliminator.reduce(factors, [], self.facts, numerical, name if is_one_group else None)
            except Diverges as argument:
                raise NoAnswer(*argument.steps, remark("improper-posterior")) from None
            constants = [factor.at({}) for factor in reduction.factors]
            total = simplify(product_at(reduction.factors, {}), self.facts)
            if total is ZERO:
                raise impossible()
            named = times(*[factor.label({}) for factor in reduction.factors if factor.at({}) is not ONE])
            lines = (
                [Line(named, "what-is-left"), *[Line(dot(*constants))] * (1 < len(constants) <= 6)]
                if len(constants) <= 6 and not is_one_group
                else []
            )
            return worked_out(name, total, lines, self.facts, self.eliminator.steps_of(reduction.eliminations))

        return self.remembered(("total", tuple(factors), name, numerical), work)

    def conditions(self, about: Sequence[Expr]) -> tuple[Expr, ...]:
        """What had to be assumed to write down the likelihoods, and the priors that a question rests on."""
        priors = map(self.inference.density, [*self.unknowns, *(self.ancestors(about) if about else self.parameters())])
        workings = [part.steps for density in priors for part in density.parts] + [e.steps for e in self.likelihoods]
        return conditions_in(step for steps in workings for step in steps)

    def check(self, about: Iterable[Expr] = ()) -> None:
        """Raise unless the posterior is a distribution, looking at the parts that a question about these symbols does
        not.
        """
        seen = set(connected(self.joint, [s for v in self.ancestors(about) for s in v.symbols], self.facts.given))
        for factor in self.joint:
            if factor in seen:
                continue
            group = connected(self.joint, factor.symbols, self.facts.given) or [factor]
            seen.update(group)
            [x, *others] = frozenset().union(*[each.symbols for each in group]) - self.facts.given or [None]
            if x is not None and not others and self.update(x):
                self.law(x)
            elif x is not None or factor.at({}) is ZERO:
                self.normaliser(group)

    def evidence(self) -> Result:
        if improper := [v for v in self.unknowns if not self.inference.density(v).proper]:
            self.check()
            raise NoAnswer(remark("evidence-improper", x=improper[0].symbol))
        if not all(each.complete for each in self.likelihoods):
            raise NoAnswer(remark("evidence-summaries"))
        if not self.observations:
            return Result(probability(DATA), ONE, (remark("no-data"),))
        if len(self.unknowns) == 1 and (
            update := self.unknowns[0].shape == "scalar" and self.update(self.unknowns[0].symbol)
        ):
            update.evidence_first = "law" not in vars(update)
            return update.evidence
        one_at_a_time = len(self.unknowns) > 1 and not self.enumeration
        return self.total(self.joint, self._evidence_name).preceded_by(*[remark("evidence-several")] * one_at_a_time)

    def law(self, x: Expr, numerical: bool = True) -> Law:
        """The marginal posterior of a scalar.

        Without `numerical`, its density must have a closed form up to a constant.
        """
        if x in self.overrides:
            return self.overrides[x]
        try:
            return self.remembered(("law", x), lambda: self._law(x, False))
        except Unsolved:
            if not numerical:
                raise
        return self.remembered(("numerical law", x), lambda: self._law(x, True))

    def _law(self, x: Expr, numerical: bool) -> Law:
        try:
            if update := self.update(x):
                if not update.likelihoods and not self.inference.density(update.variable).proper:
                    raise NoAnswer(remark("improper-prior", x=x))
                return update.law
            if self.enumeration and self.enumeration.covers([x]) and (variable := self.model.owner(x)):
                return self.enumeration.law(variable, probability(x, given=self.given))
            if law := normal_marginal(self, x) or normal_prediction(self, x):
                return law
            factors, steps = self.factors_for([x])
            return self.marginal(x, factors, steps, self.facts, numerical)
        except Diverges as argument:
            raise NoAnswer(*argument.steps, remark("improper-posterior")) from None

    def marginal(
        self, x: Expr, factors: Sequence[Factor], before: Sequence[Step], facts: Facts, numerical: bool
    ) -> Law:
        """The law of x from a product of factors, by eliminating every other variable."""
        span, variable = facts.range_of(x), self.model.owner(x)
        name = probability(x, given=self.given, discrete=span.discrete)
        normalised = self._joint_set.isdisjoint(factors)
        reduction = self.eliminator.reduce(factors, [x], facts, numerical, name if normalised else None)
        predicted = variable is not None and variable not in self.unknowns
        opening = remark("predictive" if predicted else "marginal", x=x)
        steps = [*before, *[opening] * bool(reduction.eliminations), *self.eliminator.steps_of(reduction.eliminations)]
        if variable and (values := self.eliminator.values_of(x)):
            total = self.normaliser(factors) if predicted and facts.given else None
            return self._tabled(variable, values, reduction.factors, name, steps, normalised, total)
        whole = product_at(reduction.factors, {})
        if normalised:
            return law_from(whole, x, name, span, facts, steps, Result(ONE, ONE, ()))
        constant, kernel = product_of(whole, facts).split(x)
        if constant.number is ZERO:
            raise impossible()
        mine = [factor.label({}) for factor in reduction.factors if x in factor.symbols]
        chain = Chain(Named(name, kernel.expr()), facts, [x])
        chain.proportional(times(*mine) if len(mine) <= 4 else kernel.expr(), "marginal-kernel", x=x).proportional(
            kernel.expr()
        )
        bare, tight = tightened(kernel.expr(), x, span, facts)
        nested = any(isinstance(part, IntegralOf) and x in symbols_in(part) for part in parts(bare))
        found, total = naming(bare, x, tight, facts), None
        if found and isinstance(found.standard, NormalKernel | StudentKernel) and bare == kernel.expr():
            chain.proportional(found.standard.standard(), "complete-square")
        if predicted or nested:  # the posterior must be proper, and its total is known by an easier route
            normaliser = self.normaliser(factors)
            if not (found and found.distribution):
                z = simplify(normaliser.value / constant.expr(), facts)
                lines = [Line(Over(normaliser.label, constant.expr()), "same-total")]
                total = worked_out(Subscript(Symbol("Z"), x), z, lines, facts, normaliser.steps)
        return law_from(kernel.expr(), x, name, span, facts, [*steps, *chain.steps], total, Subscript(Symbol("Z"), x))

    def _tabled(
        self,
        variable: Variable,
        values: Sequence[Expr],
        factors: Sequence[Factor],
        name: Expr,
        steps: list[Step],
        normalised: bool,
        known: Result | None,
    ) -> Law:
        """`known` is the total of the factors, where that is simpler than the sum of the table's rows."""
        x, facts = variable.symbol, self.facts
        if any(factor.at({}) is ZERO for factor in factors if x not in factor.symbols):
            raise impossible()
        mine = [factor for factor in factors if x in factor.symbols or normalised or known]
        weights = {v: simplify(product_at(mine, {x: v}), facts) for v in values}
        total = ONE if normalised else known.value if known else simplify(sum_of(*weights.values()), facts)
        if total is ZERO:
            raise impossible()
        constant = short_name(Subscript(Symbol("Z"), x), total)
        masses = {v: simplify(weight * power(constant, -ONE), facts) for v, weight in weights.items()}
        if not normalised or len(mine) > 1:
            columns = mine if len(mine) <= 3 else []
            rows = [(hypothesis(variable, v), *[f.at({x: v}) for f in columns], weights[v], masses[v]) for v in values]
            checks = [
                s
                for v in values[:20]
                for s in Chain(Over(dot(*[f.at({x: v}) for f in mine]), total), facts).equals(masses[v]).steps
            ]
            header = ("hypothesis", *[factor.name for factor in columns], "product", "posterior")
            table = Table(
                header,
                abridged_rows(rows, list(masses.values())),
                (None, *[None] * len(columns), total, ONE),
            )
            steps = [
                *steps,
                Step(Claim.TABLE, "marginal-table", details={"table": table, "x": x}, substeps=tuple(checks)),
            ]
        return tabled_law(x, name, masses, variable.span, facts, steps)

    def parameter(self) -> Variable:
        """The variable that a question means when it names none."""
        candidates = self.parameters()
        if not candidates:
            raise ProblemError(
                "Every variable has been observed, so there is no unknown to ask about. Give a parameter a prior, "
                "or ask about a fresh draw with `next`."
            )
        if len(candidates) > 1:
            names = ", ".join(str(variable.name) for variable in candidates[:5])
            raise ProblemError(
                f"Say which variable the question is about, in brackets after it: the observations bear on {names}."
            )
        return candidates[0]

    def parameters(self) -> list[Variable]:
        final = self.inference.posterior()
        conditioned = frozenset().union(
            *[symbols_in(each.condition) for each in final.observations if isinstance(each, Condition)]
        )
        found = [variable for variable in final.unknowns if conditioned.isdisjoint(variable.symbols)] or final.unknowns
        roots = [variable for variable in self.model.variables if not variable.mentions - self.facts.given]
        return found or [variable for variable in roots if variable not in final.observed]

    def setup(self) -> list[Step]:
        """The densities of the unknowns and the likelihoods, written down.

        Of many like ones, the first few stand for all.
        """
        final = self.unknowns or self.parameters()
        priors = [self.inference.density(variable).written(self.facts) for variable in _one_of_each(final, lambda v: v)]
        shown = _one_of_each(self.likelihoods, lambda each: getattr(each.observation, "variable", None))
        steps = [step for group in priors for step in group] + [step for each in shown for step in each.steps]
        return steps + [remark("others-alike")] * bool(
            steps and len(priors) + len(shown) < len(final) + len(self.likelihoods)
        )


def _one_of_each(items: Sequence[T], variable_of: Callable[[T], Variable | None]) -> list[T]:
    groups: dict[str, list[T]] = {}
    for item in items:
        variable = variable_of(item)
        groups.setdefault(variable.name.partition("[")[0].rstrip("0123456789_") if variable else "", []).append(item)
    kept = {id(item) for group in groups.values() for item in (group if len(group) <= 4 else group[:1])}
    return [item for item in items if id(item) in kept]
