"""What the notation in a student's working stands for: p(θ), p(X | θ), P(T | D), E[θ² | X] and the like."""

from __future__ import annotations

from dataclasses import dataclass

from sympy import Expr

from symbayes.expressions.core import product
from symbayes.inference.questions import read_question
from symbayes.marking.attempts import attempt
from symbayes.marking.forms import Density, Quantity
from symbayes.marking.items import Item, Items, has, split, walk, written
from symbayes.marking.slips import Case
from symbayes.marking.vocabulary import bare

_DENSITIES = ("p", "P", "Pr", "f", "pi", "g")
_MOMENTS = {"E": "E", "Var": "Var", "var": "Var", "V": "Var"}


@dataclass(frozen=True)
class Notation:
    case: Case

    def word(self, text: str) -> Expr | None:
        """The prior, the likelihood, the posterior or the evidence, of the one unknown."""
        case, unknown = self.case, self.case.unknown
        if text == "evidence":
            return case.evidence
        if unknown is None or unknown.span.values:
            return None
        if text == "prior":
            return case.posterior.prior(unknown).at({})
        if text == "likelihood":
            return product(*[each.factor.at({}) for each in case.posterior.likelihoods])
        found = case.instead(kind="posterior", arguments=(), given=()) if text == "posterior" else None
        return found.formula if isinstance(found, Density) else None

    def applied(self, head: str, arguments: Item) -> Expr | None:
        subject, *given = split(arguments.inside, "|", ";")
        if head == "L":
            return self.word("likelihood")
        if head in _MOMENTS and all(map(self._is_data, given)):
            return self._asked(f"{_MOMENTS[head]}({written(subject)})", self.case.posterior.stage)
        if head not in _DENSITIES or given[1:]:
            return None
        is_continuous = self.case.unknown is not None and not self.case.unknown.span.values
        if is_continuous and self._is_unknown(subject):
            return self.word("posterior" if given else "prior")
        if is_continuous and given and self._is_unknown(given[0]):
            return self.word("likelihood") if self._is_data(subject) else None
        if self._is_data(subject) and not given:
            return self.word("evidence")
        if given and self._is_data(given[0]):
            return self._asked(f"P({written(subject)})", self.case.posterior.stage)
        return self._asked(f"P({written(arguments.inside)})", 0)

    def _is_unknown(self, items: Items) -> bool:
        unknown = self.case.unknown
        return unknown is not None and [bare(item.text) for item in items] == [bare(unknown.name)]

    def _is_data(self, items: Items) -> bool:
        """Whether the items stand for all that was observed: X, data, or k = 7 where that is the one observation."""
        posterior = self.case.posterior
        names = {item.text.partition("_")[0] for item in walk(items) if item.kind == "name"}
        if (
            not has(items, "=", "<", ">", "<=", ">=", "not", "¬")
            and names
            and names.isdisjoint(posterior.model.scope.declared())
        ):
            return names <= {"X", "x", "Y", "y", "D", "data", "Data", "k", "obs"}
        statements = ["".join(each.statement.source.split()).removeprefix("observe") for each in posterior.observations]
        observed = {
            each.variable.name
            for each in posterior.observations
            if hasattr(each, "variable") and not each.variable.is_event
        }
        return statements == ["".join(written(items).split())] or (len(items) == 1 and names == observed)

    def _asked(self, text: str, stage: int) -> Expr | None:
        question = attempt(lambda: read_question(text, self.case.solved.model))
        if question is None:
            return None
        posterior = self.case.at_stage(stage)
        found = self.case.answer(posterior, kind=question.kind, arguments=question.arguments, given=question.given)
        return found.expr if isinstance(found, Quantity) else None
