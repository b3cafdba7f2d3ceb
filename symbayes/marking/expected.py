"""The kind of answer that a question takes, which the reader needs in order to tell an interval from a vector."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from sympy import Expr

from symbayes.expressions.binders import IntegralOf, SumOf
from symbayes.expressions.core import ONE, ZERO, Label, holds, parts_of_kind
from symbayes.inference.results import Result
from symbayes.marking.attempts import attempt
from symbayes.marking.forms import Absence, Density, Numbers, Table, formulas_in
from symbayes.marking.slips import Case
from symbayes.marking.vocabulary import bare
from symbayes.syntax.tokens import spelt

_MOST_ROWS = 300


@dataclass(frozen=True)
class Expected:
    shape: Literal["number", "odds", "interval", "vector", "label", "distribution"]
    xs: tuple[Expr, ...] = ()  # the variables of a distribution, or what each entry of a vector estimates
    values: tuple[Expr, ...] = ()  # the hypotheses of a table
    words: Mapping[str, Expr] = field(default_factory=dict)  # the actions or labels to choose from
    ends: tuple[Expr, Expr] | None = None  # of the support, for an interval with one end left out
    admits_integrals: bool = False  # whether the density itself has no closed form
    sums: tuple[Expr, ...] = ()  # those that the exact answer itself keeps
    formulas: tuple[Expr, ...] = ()  # of the key
    may_tie: bool = False
    # To tell the answer's label from that of other statements:
    kind: str = ""
    subject: str = ""  # what the question has between its brackets, before any bar
    is_prior: bool = False

    @property
    def is_list(self) -> bool:
        return self.shape in ("interval", "vector") or bool(self.values)


def expected_for(case: Case, result: Result | None) -> Expected:
    inside = case.question.text.partition("(")[2].removesuffix(")").partition("|")[0]
    subject = bare(spelt(inside.replace("next ", ""))) or "".join(bare(variable.name) for variable in case.subjects)
    formulas, is_prior = tuple(formulas_in(case.key)), case.posterior.stage == 0
    sums = tuple(part for formula in formulas for part in parts_of_kind(formula, SumOf))
    shaped = _of_shape(case, result)
    return replace(shaped, sums=sums, formulas=formulas, kind=case.kind, subject=subject, is_prior=is_prior)


def _of_shape(case: Case, result: Result | None) -> Expected:
    xs = case.fixed_estimands or tuple(x for variable in case.subjects for x in variable.symbols)
    if case.kind in ("posterior", "kernel"):
        return _distribution(case, (result.law.x,) if result and result.law else xs)
    if case.kind in ("interval", "hpd"):
        law = attempt(lambda: case.posterior.law(xs[0])) if len(xs) == 1 else None
        return Expected("interval", xs, ends=(law.span.lo, law.span.hi) if law else None)
    if case.kind in ("odds", "bayes_factor"):
        return Expected("odds", xs)
    if isinstance(case.key, Numbers):
        return Expected("vector", xs)
    table = result.table if result else {}
    words = _choices(case, list(table)) if case.kind in ("decide", "map", "mle", "estimate") else {}
    is_label = any(isinstance(choice, Label) for choice in words.values())
    may_tie = isinstance(case.key, Absence) and bool(case.key.points)
    return Expected("label" if is_label else "number", xs, words=words, may_tie=may_tie)


def _distribution(case: Case, xs: tuple[Expr, ...]) -> Expected:
    key = case.key
    if isinstance(key, Table):
        return Expected("distribution", xs, tuple(v for v, _ in key.cells))
    if not isinstance(key, Density):
        return Expected("distribution", xs)
    values, is_open = key.span.listed(_MOST_ROWS) if key.span else (), holds(key.formula, IntegralOf, SumOf)
    return Expected("distribution", key.xs, values, admits_integrals=is_open)


def _choices(case: Case, actions: list[Expr]) -> dict[str, Expr]:
    """The words for each action, each label, or an event and its denial."""
    subject = case.subjects[0] if len(case.subjects) == 1 else None
    if not actions and isinstance(case.key, Absence):
        actions = [point.expr for point in case.key.points] if case.kind == "decide" else []
    if actions or subject is None:
        return {action.content: action for action in actions if isinstance(action, Label)}
    if subject.is_event:
        denials = {prefix + subject.name: ZERO for prefix in ("not ", "no ", "¬", "~")}
        return {subject.name: ONE, "true": ONE, "false": ZERO, **denials}
    return {label.content: label for label in subject.span.values or () if isinstance(label, Label)}
