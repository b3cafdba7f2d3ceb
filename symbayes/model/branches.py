"""The lines of one variable, each for a case of its parents, checked to cover every case once."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence

from sympy import Expr

from symbayes.errors import ProblemError
from symbayes.expressions.assembly import sum_of
from symbayes.expressions.core import by_name, symbols_in, value
from symbayes.model.domains import Domains, in_words
from symbayes.model.records import Branch, Variable
from symbayes.model.statements import is_event

_MOST_VALUES = 5000  # of one parent
_MOST_TESTS = 500_000  # with more, the cases are sampled


def partition(name: str, branches: Sequence[Branch], domains: Domains, owners: Mapping[Expr, Variable]) -> list[Branch]:
    """The branches, once it is clear that exactly one applies for each setting of the parents."""
    distinct = _without_repeats(name, branches)
    cover = sum_of(*distinct)
    parents = by_name(frozenset().union(*map(symbols_in, distinct)))
    choices = [domains.facts.range_of(parent).listed(_MOST_VALUES) for parent in parents]
    if all(choices) and math.prod(map(len, choices)) * len(distinct) <= _MOST_TESTS:
        settings = (dict(zip(parents, values, strict=True)) for values in itertools.product(*choices))
        fault = next((setting for setting in settings if value(cover, setting) != 1), None)
    else:
        fault = domains.witness(cover - 1, among=frozenset(parents))
    if fault is None:
        return list(distinct.values())
    case = ", ".join(_case(parent, fault[parent], owners.get(parent)) for parent in parents)
    if value(cover, fault) == 0:
        raise ProblemError(f"A branch is missing: {name} has no distribution for the case {case}. Add a line for it.")
    raise ProblemError(f"{name} is defined more than once for the case {case}. Make the branches exclusive.")


def _without_repeats(name: str, branches: Sequence[Branch]) -> dict[Expr, Branch]:
    """By their conditions. P(T | D) and P(not T | D) may both be given, if they agree."""
    distinct: dict[Expr, Branch] = {}
    for branch in branches:
        earlier, statement = distinct.setdefault(value(branch.condition), branch), branch.statement
        if earlier is not branch and not (is_event(statement) and _chances(earlier) == _chances(branch)):
            cause = f"{name} is already defined for this case, on line {earlier.statement.line}. Remove one of the two."
            raise ProblemError(cause, statement.line, statement.source)
    return distinct


def _chances(branch: Branch) -> dict[Expr, Expr]:
    return {key: value(weight) for key, weight in (branch.distribution.weights or {}).items()}


def _case(parent: Expr, setting: Expr, owner: Variable | None) -> str:
    if owner and owner.is_event:
        return f"not {parent}" if setting == 0 else str(parent)
    return f"{parent} = {in_words(setting, digits=3)}"
