"""The model as it would be had something more been observed: what stands after the bar in a question."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from symbayes.expressions.core import symbols_in
from symbayes.model.domains import Domains
from symbayes.model.observations import Observer
from symbayes.model.records import Model, Observation
from symbayes.syntax.tree import Observe, Statement, Tree


def supposing(
    model: Model, seen: Sequence[Observation], itself: Sequence[Observation], conditions: Sequence[Tree]
) -> Model:
    """The model with the observations `seen`, and then the conditions.

    A condition is about the variables themselves, and so are the observations in `itself`. The model's assumptions are
    only those that the conditions add.
    """
    domains, stage = Domains(model.facts), max((each.stage for each in seen), default=1)
    statement = Statement(Observe(tuple(conditions)), 0, "")
    added, _ = Observer(statement, stage, model.scope, domains, model.owner, Path()).read()
    named = frozenset().union(*[symbols_in(each.notation) for each in (*itself, *added)]) - model.facts.given
    return replace(
        model,
        observations=(*seen, *added),
        original=model,
        facts=domains.facts,
        assumptions=domains.stated_assumptions(),
        depended_on=model.depended_on | named,
    )
