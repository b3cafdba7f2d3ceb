"""A model whose named parameters are misread: a rate used as a scale, or a standard deviation as a variance."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from sympy import Expr

from symbayes.algebra.facts import ABOVE_ZERO
from symbayes.expressions.core import ZERO, value
from symbayes.inference.densities import Density
from symbayes.inference.likelihood import Likelihood
from symbayes.inference.posterior import Inference
from symbayes.inference.questions import Question
from symbayes.marking.copies import trees_in
from symbayes.model import distributions
from symbayes.model.families import FAMILIES
from symbayes.model.records import Branch, Distribution, Model, Observation, Variable
from symbayes.syntax import tree

Changes = Mapping[str, Callable[[Expr], Expr]]  # to parameters, by name
Version = Mapping[Distribution, Distribution]  # what stands in place of some of the model's distributions
_MOST_MISREAD = 4  # statements in which a slip is tried one at a time


class Misread(Inference):
    """The same model with other distributions for some variables. All that is unchanged is shared with the original."""

    def __init__(self, original: Inference, version: Version) -> None:
        super().__init__(original.model)
        self.original, self.version, self.facts, self.eliminator = (
            original,
            version,
            original.facts,
            original.eliminator,
        )

    def _misread_in(self, variable: Variable | None) -> tuple[Distribution | None, ...]:
        """What stands in each branch of the variable, or of the one that it is a fresh draw of."""
        if variable is None:
            return ()
        if variable.branches[0].distribution.family == "Jeffreys":  # which comes from the other distributions
            return (None, *self.version.values())
        return tuple(self.version.get(branch.distribution) for branch in self._declared(variable).branches)

    def _declared(self, variable: Variable) -> Variable:
        name = variable.name.removeprefix("next ")
        return variable if name == variable.name else next(each for each in self.model.variables if each.name == name)

    def density(self, variable: Variable) -> Density:
        self.meet(variable)
        if not any(misread := self._misread_in(variable)):
            return self.original.density(variable)

        def work() -> Density:
            declared = self._declared(variable)
            pairs = zip(declared.branches, misread, strict=False)
            changed = replace(declared, branches=tuple(replace(b, distribution=d) if d else b for b, d in pairs))
            return Inference.density(self, changed if declared is variable else changed.fresh())

        return self.original.remembered((variable.name, misread), work)

    def likelihood(self, observation: Observation, hidden: bool) -> Likelihood:
        if not any(misread := self._misread_in(getattr(observation, "variable", None))):
            return self.original.likelihood(observation, hidden)
        return self.original.remembered(
            (observation, hidden, misread), lambda: Inference.likelihood(self, observation, hidden)
        )


def versions_of(model: Model, changes: Changes) -> list[Version]:
    """The changes made in one statement at a time, and then in all. Those that leave an invalid model are dropped."""
    by_statement: dict[int, dict[Distribution, Distribution]] = {}
    for variable in model.variables:
        for branch in variable.branches:
            misread = _misread(branch.distribution, variable.symbol, branch, changes)
            if misread is not branch.distribution:
                by_statement.setdefault(id(branch.statement), {})[branch.distribution] = misread
    singly = list(by_statement.values())
    together = [{given: misread for version in singly for given, misread in version.items()}] * (len(singly) > 1)
    return [each for each in singly * (len(singly) <= _MOST_MISREAD) + together if all(map(_is_valid, each.values()))]


def _misread(given: Distribution, x: Expr, branch: Branch, changes: Changes) -> Distribution:
    """The same object, where nothing changes. No such parameter bears on the support, so that stays."""
    if given.components:
        components = tuple((weight, _misread(each, x, branch, changes)) for weight, each in given.components)
        return given if components == given.components else replace(given, components=components)
    if given.family not in FAMILIES:
        return given
    family = FAMILIES[given.family]
    form = next(form for form in family.forms if set(form.names) == given.arguments.keys())
    arguments = dict(given.arguments)
    for word, change in changes.items():
        name = family.aliases.get(word, word)
        if name in arguments and (name not in form.unnamed or name in _keywords(branch, family.aliases)):
            changed = change(arguments[name])
            arguments[name] = arguments[name] if value(changed) == value(arguments[name]) else changed
    if arguments == given.arguments:
        return given
    new = distributions.named(given.family, x, arguments, form)
    return replace(given, formula=new.formula, arguments=arguments, conversions={}, requirements=new.requirements)


def _keywords(branch: Branch, aliases: Mapping[str, str]) -> set[str]:
    return {aliases.get(pair[0], pair[0]) for pair in map(tree.keyword, trees_in(branch.statement)) if pair}


def _is_valid(misread: Distribution) -> bool:
    parts = [misread, *[component for _, component in misread.components]]
    return not any(value(requirement.condition) is ZERO for part in parts for requirement in part.requirements)


def free_parameters(model: Model, question: Question) -> frozenset[Expr]:
    """The symbols that may be any positive number, and that the model uses once and the question never."""
    positive = {tree.Name(x.name): x for x in model.facts.given if model.facts.range_of(x) == ABOVE_ZERO}
    if not positive:
        return frozenset()
    givens = [each.body for each in model.statements if isinstance(each.body, tree.Given)]
    unconditioned = positive.keys() & {node for given in givens for node, _ in given.declarations}
    uses = Counter(n for each in (*model.statements, question) for n in trees_in(each) if isinstance(n, tree.Name))
    return frozenset(positive[node] for node in unconditioned if uses[node] == 2)


def as_substitution(version: Version, free: frozenset[Expr]) -> dict[Expr, Expr]:
    """The formula for each free symbol, if nothing else has changed: 1/tau2, where var = tau2 is misread."""
    pairs: Sequence[tuple[Expr, Expr]] = [
        (old, new)
        for given, misread in version.items()
        for old, new in zip(given.arguments.values(), misread.arguments.values(), strict=True)
        if old != new
    ]
    is_plain = not any(misread.components for misread in version.values())
    return dict(pairs) if is_plain and all(old in free for old, _ in pairs) else {}
