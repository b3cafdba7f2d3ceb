"""Solving a problem again with one thing changed: a prior, a likelihood, a parameter, or the posterior itself."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, TypeVar

from sympy import Add, Expr

from symbayes.algebra.facts import Range
from symbayes.algebra.product import Product, product_of
from symbayes.expressions.core import ONE, ZERO, Label, product, symbols_in, value
from symbayes.expressions.held import plus
from symbayes.expressions.notation import probability
from symbayes.inference import questions
from symbayes.inference.factors import Factor, product_at
from symbayes.inference.law import Law, law_from, tabled_law
from symbayes.inference.likelihood import Likelihood
from symbayes.inference.outcomes import Solved
from symbayes.inference.posterior import Inference, Posterior
from symbayes.inference.questions import Asking, Question, estimands
from symbayes.marking import families
from symbayes.marking.attempts import attempt, once, quietly
from symbayes.marking.copies import with_formulas
from symbayes.marking.forms import Component, Density, Form, Numbers, Quantity, Table, formulas_in
from symbayes.marking.keys import absence_from, key_of, key_of_law
from symbayes.marking.misreadings import Misread, Version, as_substitution, free_parameters, versions_of
from symbayes.marking.recognition import Recognition, recognised
from symbayes.model.build import build_model
from symbayes.model.records import Observation, Variable
from symbayes.model.scope import flat
from symbayes.steps import NoAnswer
from symbayes.syntax import tree
from symbayes.syntax.tree import Statement

T = TypeVar("T")
F = TypeVar("F", bound=Form)
_MOST_REWRITTEN = 4  # statements in which a slip is tried one at a time


@dataclass(eq=False)
class Altered(Posterior):
    """A posterior from other priors or other likelihoods than the model's."""

    priors: Mapping[str, Factor] = field(default_factory=dict)
    evidence_from: Sequence[Likelihood] | None = None

    def prior(self, variable: Variable) -> Factor:
        return self.priors.get(variable.name) or super().prior(variable)

    @cached_property
    def likelihoods(self) -> list[Likelihood]:
        given = self.inference.posterior(self.stage, self.hidden).likelihoods
        return list(given if self.evidence_from is None else self.evidence_from)


@dataclass(eq=False)
class Substituted(Posterior):
    """The posterior with formulas in place of some of the problem's symbols. The general solution holds for them."""

    formulas: Mapping[Expr, Expr] = field(default_factory=dict)


@dataclass(eq=False)
class Case:
    """One question of a solved problem, and the means to answer it as a student who slipped would."""

    solved: Solved
    asked: Asking
    key: Form | None
    derives: bool = False  # whether every answer is the engine's, in its simplest form

    @property
    def question(self) -> Question:
        return self.asked.question

    @property
    def kind(self) -> str:
        return self.question.kind

    @property
    def posterior(self) -> Posterior:
        return self.asked.posterior

    @property
    def number(self) -> Expr | None:
        """The right answer, if it is one number or formula."""
        return self.key.expr if isinstance(self.key, Quantity) and not isinstance(self.key.expr, Label) else None

    @cached_property
    def level(self) -> Expr:
        """Of a quantile or an interval."""
        return self.asked.scalar_and_level(self.question.USUAL_LEVEL)[1]

    @cached_property
    def unknowns(self) -> list[Variable]:
        """The variables that the data bear on; or, before any data, those that the subjects depend on."""

        def work() -> list[Variable]:  # an unsolved problem may have no likelihood
            parents = [symbol for subject in self.subjects for symbol in subject.mentions]
            return self.posterior.unknowns or self.posterior.ancestors(parents)

        return attempt(work) or []

    @property
    def unknown(self) -> Variable | None:
        return self.unknowns[0] if len(self.unknowns) == 1 else None

    @cached_property
    def subjects(self) -> list[Variable]:
        """The variables that the question names; or those that it means, if it names none."""
        nodes = [part for node in (*self.question.arguments, *self.question.given) for part in node.walk()]
        named = [part for part in nodes if isinstance(part, tree.Name | tree.Next)]
        meanings = [quietly(partial(self.asked.scope.translate, part)) for part in named]  # an action has none
        symbols = [
            x for meaning in meanings if meaning is not None for entry in flat(meaning) for x in symbols_in(entry)
        ]
        return self.posterior.model.variables_of(symbols) or attempt(self.posterior.parameters) or []

    @cached_property
    def fixed_estimands(self) -> tuple[Expr, ...]:
        """The given symbols that an `mle` is of. They have no posterior."""
        found = attempt(partial(estimands, self.asked)) if self.kind == "mle" else None
        return tuple(x for each in found or () for x in flat(each) if x in self.posterior.facts.given)

    @cached_property
    def is_prediction(self) -> bool:
        return bool(self.unknowns) and not any(each in self.unknowns for each in self.subjects)

    def _once(self, name: Hashable, work: Callable[[], T]) -> T | None:
        return once(self.posterior, name, work)

    def _is_of_the_unknown(self, question: Question) -> bool:
        """Whether it asks for the posterior of the one unknown."""
        if self.unknown is None or question.kind != "posterior":
            return False
        means_it = not question.arguments and self.subjects == [self.unknown]
        return means_it or question.arguments == (tree.Name(self.unknown.name),)

    def _recognised(self, posterior: Posterior) -> Recognition:
        unknown = self.unknown and posterior.model.owner(self.unknown.symbol)  # a slip may have changed its range
        is_plain = not (self.derives or posterior.overrides or posterior.fixed)
        if not (unknown and is_plain and unknown.shape == "scalar") or unknown.span.discrete:
            return Recognition(None)

        def work() -> Recognition:
            joint = product_at([*(each.factor for each in posterior.likelihoods), posterior.prior(unknown)], {})
            # Several slips may lead to the same product.
            return self.posterior.remembered((joint, unknown), lambda: recognised(joint, unknown, posterior.facts))

        return once(posterior, unknown, work) or Recognition(None)

    # Answers.

    def answer(self, posterior: Posterior | None, **changes: Any) -> Form | None:
        """The answer in another state of knowledge. `changes` are to the question, such as kind="map"."""
        if posterior is None:
            return None
        if posterior is self.posterior and not changes:
            return self.key
        if isinstance(posterior, Substituted):
            return self._substituted(self.answer(self.posterior, **changes), posterior)
        if not changes and self._is_beyond(posterior):
            return self.key
        question = replace(self.question, **changes) if changes else self.question

        def work() -> Form:
            if self._is_of_the_unknown(question) and (found := self._recognised(posterior).named):
                return found
            own = posterior.model is self.posterior.model
            scope = self.asked.scope if own else questions.asking(question, posterior.inference).scope
            try:
                result = questions.answer(Asking(question, posterior, scope, self.asked.is_supposed))
            except NoAnswer as argument:
                return absence_from(argument.steps)
            return key_of(result, question.kind, posterior.facts.given)

        return once(posterior, (question.kind, question.arguments, question.given, self.derives), work)

    @cached_property
    def _apart_from_the_data(self) -> list[Variable]:
        """The subjects and all that they depend on, if the data bear on none of these."""
        found = attempt(lambda: self.posterior.ancestors(x for each in self.subjects for x in each.symbols)) or []
        is_apart = self.is_prediction and not self.posterior.fixed and set(found).isdisjoint(self.unknowns)
        return found if is_apart else []

    def _is_beyond(self, posterior: Posterior) -> bool:
        """Whether the slip is in a part of the model that the question does not touch."""
        apart, density = self._apart_from_the_data, self.posterior.inference.density
        if not apart or posterior.model is not self.posterior.model:
            return False
        return all(v.symbol not in posterior.overrides and posterior.inference.density(v) is density(v) for v in apart)

    def is_recognised(self, posterior: Posterior) -> bool:
        """Whether the question asks for a posterior that needs no solving."""
        is_asked = self._is_of_the_unknown(self.question)
        return is_asked and (isinstance(posterior, Substituted) or bool(self._recognised(posterior).named))

    def _substituted(self, form: F | None, posterior: Substituted) -> F | None:
        work = partial(with_formulas, form, posterior.formulas, worked=self.derives)
        return form and posterior.remembered((form, self.derives), work)

    def kernel(self, posterior: Posterior) -> Expr | None:
        """A multiple of the density that the question asks for, where that needs no solving."""

        def work() -> Expr | None:
            if not isinstance(self.key, Density) or posterior.overrides or isinstance(posterior, Substituted):
                return None
            unknowns = posterior.model.variables_of(x for each in self.unknowns for x in each.symbols)
            factors = [*[each.factor for each in posterior.likelihoods], *map(posterior.prior, unknowns)]
            xs = frozenset().union(*[factor.symbols for factor in factors]) - posterior.facts.given
            is_whole = xs == set(self.key.xs) and not any(factor.axes for factor in factors)
            return product_at(factors, {}) if is_whole else None

        return once(posterior, (self, "kernel"), work)

    def instead(self, **changes: Any) -> Form | None:
        """The right answer to another question."""
        return self.answer(self.posterior, **changes)

    def number_from(self, posterior: Posterior | None, **changes: Any) -> Expr | None:
        found = self.answer(posterior, **changes)
        return found.expr if isinstance(found, Quantity) else None

    @property
    def evidence(self) -> Expr | None:
        return self.number_from(self.posterior, kind="evidence", arguments=(), given=())

    def at_stage(self, stage: int) -> Posterior:
        return self.posterior.inference.posterior(stage)

    # Other priors and likelihoods.

    def _altered(self, priors: Mapping[str, Factor], likelihoods: Sequence[Likelihood] | None) -> Posterior:
        return Altered(self.posterior.inference, self.posterior.stage, self.posterior.hidden, {}, priors, likelihoods)

    def with_flat_priors(self, normalised: bool = False) -> Posterior | None:
        """With 1 in place of each prior that has no parents; or, for a table, equal weights that add up to 1."""

        def flat_prior(variable: Variable) -> Factor:
            prior, values = self.posterior.prior(variable), variable.span.values
            if values:
                return Factor(prior.name, {(v,): ONE / len(values) if normalised else ONE for v in values}, prior.axes)
            return Factor.of(prior.name, value(variable.branches[0].distribution.region), variable.symbols)

        roots = [v for v in self.posterior.unknowns if v.mentions <= self.posterior.facts.given]
        return self._once(("flat", normalised), lambda: self._altered({v.name: flat_prior(v) for v in roots}, None))

    def with_likelihoods(self, name: str, change: Callable[[Expr], Expr]) -> Posterior | None:
        """With each likelihood's formula changed; None if that changes nothing."""

        def work() -> Posterior | None:
            given = self.posterior.likelihoods
            formulas = [change(each.factor.at({})) for each in given]
            if formulas == [each.factor.at({}) for each in given]:
                return None
            factors = [Factor.of(e.factor.name, f, e.factor.symbols) for e, f in zip(given, formulas, strict=True)]
            return self._altered({}, [replace(e, factor=factor) for e, factor in zip(given, factors, strict=True)])

        return self._once(name, work)

    def with_observations(self, name: str, change: Callable[[Observation], Observation | None]) -> Posterior | None:
        """With each observation changed, or left out; None if that changes nothing."""

        def work() -> Posterior | None:
            given = self.posterior.likelihoods
            changed = [(each, change(each.observation)) for each in given]
            if all(observation is each.observation for each, observation in changed):
                return None
            likelihood = self.posterior.inference.likelihood
            return self._altered({}, [e if o is e.observation else likelihood(o, False) for e, o in changed if o])

        return self._once(name, work)

    def with_unknown_at(self, estimate: str) -> Posterior | None:
        """With the unknown taken as known, at an estimate of it."""

        def work() -> Posterior | None:
            point = self.instead(kind=estimate, arguments=(), given=()) if self.unknown else None
            if self.unknown is None or not isinstance(point, Quantity | Numbers):
                return None
            certain = Posterior(self.posterior.inference, 0)
            certain.fixed |= zip(self.unknown.symbols, formulas_in(point), strict=True)
            return certain

        return self._once(("at", estimate, self.unknown, self.derives), work)

    def with_draws(self, name: str, change: Callable[[tree.Draw], tree.Draw]) -> list[Posterior]:
        """From the model read again, with a change made to one statement at a time, and then to all."""

        def work() -> list[Posterior]:
            given = list(self.solved.model.statements)
            changed = [replace(s, body=change(s.body)) if isinstance(s.body, tree.Draw) else s for s in given]
            places = [k for k, statement in enumerate(given) if changed[k].body is not statement.body]
            versions = [[*given[:k], changed[k], *given[k + 1 :]] for k in places if len(places) <= _MOST_REWRITTEN]
            versions += [changed] * (len(places) > 1)
            return [found for version in versions if (found := attempt(partial(self._rebuilt, version)))]

        return self._once(name, work) or []

    def _rebuilt(self, statements: Sequence[Statement]) -> Posterior:
        exercise = self.solved.exercise
        inference = Inference(build_model(statements, exercise.folder, exercise.values))
        return questions.asking(self.question, inference).posterior

    @cached_property
    def _free_parameters(self) -> frozenset[Expr]:
        return free_parameters(self.solved.model, self.question)

    def misreading(self, **changes: Callable[[Expr], Expr]) -> list[Posterior]:
        """From the model with some parameters changed where they are named, as when a rate is used as a scale."""
        inference, stage, hidden = self.posterior.inference, self.posterior.stage, self.posterior.hidden

        def posterior_in(version: Version) -> Posterior:
            if formulas := as_substitution(version, self._free_parameters):
                return Substituted(inference, stage, hidden, {}, formulas)
            return Misread(inference, version).posterior(stage, hidden)

        def work() -> list[Posterior]:
            return list(map(posterior_in, versions_of(self.solved.model, changes)))

        return self._once((tuple(changes.items()), self._free_parameters), work) or []

    @cached_property
    def likelihood(self) -> Product | None:
        """The whole likelihood, as a product of powers."""
        factors = [each.factor for each in self.posterior.likelihoods]
        return self._once("likelihood", lambda: self.factored(product_at(factors, {})))

    def factored(self, formula: Expr) -> Product:
        return product_of(formula, self.posterior.facts)

    # Another posterior.

    def named_posterior(self, posterior: Posterior | None = None, truncated: bool = False) -> Density | None:
        """The posterior that the answer is read from, if it is of one family."""
        if self.kind in ("evidence", "mle"):
            return None
        if isinstance(posterior, Substituted):
            return self._substituted(self.named_posterior(truncated=truncated), posterior)
        posterior = posterior or self.posterior
        variable = self.subjects[0] if len(self.subjects) == 1 and not self.is_prediction else self.unknown
        is_a_slip = posterior is not self.posterior and self._is_of_the_unknown(self.question)
        if not truncated and (is_a_slip if self.kind == "posterior" else variable is self.unknown):
            named, may_be_named = self._recognised(posterior)
            if named or not may_be_named:
                return named
        if self.kind == "posterior":
            found = self.answer(posterior) if self._may_be_named(posterior) else None
        elif variable and variable.shape == "scalar":
            found = posterior.remembered(
                ("named", variable.name), lambda: attempt(lambda: key_of_law(posterior.law(variable.symbol)))
            )
        else:
            found = self.answer(posterior, kind="posterior", arguments=(), given=()) if self.unknown else None
        if isinstance(found, Density) and len(found.components) == 1 and found.truncated == truncated:
            return found
        return None

    def _may_be_named(self, posterior: Posterior) -> bool:
        """A slip seldom makes one family of a joint posterior that is not of one, and that is slow to find."""
        is_joint = isinstance(self.key, Density) and bool(self.key.xs[1:])
        return posterior is self.posterior or not is_joint or len(getattr(self.key, "components", ())) == 1

    def with_parameters(self, named: Density | None, **changes: Callable[[Expr], Expr]) -> Form | None:
        """The answer if these parameters of the posterior are changed."""
        if named is None or not changes.keys() & named.components[0].arguments.keys():
            return None
        [component] = named.components
        arguments = {
            name: tuple(Quantity(changes[name](entry.expr)) for entry in entries) if name in changes else entries
            for name, entries in component.arguments.items()
        }
        component = self.posterior.remembered(
            (named, *arguments.items()), partial(replace, component, arguments=arguments)
        )
        changed = self._once((component, self.kind == "posterior"), lambda: self._density(named, component))
        return changed if self.kind == "posterior" or changed is None else self.following(changed)

    def _density(self, named: Density, component: Component) -> Density | None:
        variable = named.xs[0] if named.span else self.posterior.model.variables_of(named.xs)[0].value
        # A student may write Beta(0, 29), but can get nothing from it.
        requirements = () if self.kind == "posterior" else families.distribution_of(component, variable).requirements
        if any(value(each.condition) is ZERO for each in requirements):
            return None
        if named.span is None:
            return Density(named.xs, families.distribution_of(component, variable).formula, None, (component,))
        formula, *ends = families.scalar_density(component, named.xs[0])
        span = named.span.between(*[value(plus(end, component.shift)) for end in ends])
        return Density(named.xs, formula, span, (component,))

    def following(self, taken: Density | Table, x: Expr | None = None, stage: int | None = None) -> Form | None:
        """The answer if the posterior, now or after an earlier stage, is taken to be this. A table is of `x`."""
        stage = self.posterior.stage if stage is None else stage
        return self.answer(self._once(("taken", taken, stage), lambda: self._taking(taken, x, stage)))

    def _taking(self, taken: Density | Table, x: Expr | None, stage: int) -> Posterior | None:
        [variable] = self.posterior.model.variables_of(taken.xs if isinstance(taken, Density) else [x])
        later = [each for each in self.posterior.likelihoods if each.observation.stage > stage]
        if variable.shape == "scalar" and not later:
            return self.posterior.with_law(self._law(taken, variable))
        if variable is not self.unknown:
            return None
        if variable.shape == "scalar":
            return self._altered({variable.name: self._law(taken, variable).factor}, later)
        assert isinstance(taken, Density)
        density = value(taken.formula) * value(variable.branches[0].distribution.region)
        return self._altered(
            {variable.name: Factor.of(self.posterior.prior(variable).name, density, variable.symbols)}, later
        )

    def _law(self, taken: Density | Table, variable: Variable) -> Law:
        x, facts = variable.symbol, self.posterior.facts
        name = probability(x, discrete=variable.span.discrete)
        if isinstance(taken, Table):
            weights = {v: value(cell.expr) for v, cell in taken.cells}
            total, values = Add(*weights.values()), variable.span.values or ()
            rest = 1 - total if len(values) == 2 and not taken.proportional else ZERO  # one of two gives the other
            masses = dict.fromkeys(values, rest) | {
                v: w / total if taken.proportional else w for v, w in weights.items()
            }
            return tabled_law(x, name, masses, variable.span, facts, [])
        formula, span = taken.formula, taken.span or variable.span
        if len(taken.components) == 1:
            distribution, shift = families.distribution_of(taken.components[0], x), taken.components[0].shift
            formula = distribution.formula
            span = Range(value(distribution.lo + shift), value(distribution.hi + shift), distribution.discrete)
        elif taken.support is None and not taken.span:
            span = self.posterior.law(x).span
        return law_from(product(value(formula), value(taken.support or ONE)), x, name, span, facts, [])
