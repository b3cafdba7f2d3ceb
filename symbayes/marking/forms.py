"""The forms that an answer takes. A student's answer, the key, and what a slip gives are all one of these."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sympy import Expr

from symbayes.algebra.facts import Range
from symbayes.expressions.core import ONE, ZERO
from symbayes.model.families import Form as Parameters

Lack = Literal["does not exist", "is infinite", "is not unique"]


@dataclass(frozen=True)
class Quantity:
    """A number, a formula in the problem's symbols, or a label."""

    expr: Expr
    decimal: tuple[int, int] | None = None  # if it was typed as a decimal: 3.50 is (350, -2)
    reciprocal: bool = False  # it stands for 1 over this, as in odds of 1 : 10.4


@dataclass(frozen=True)
class Numbers:
    kind: Literal["interval", "vector", "set"]  # a union of intervals lists all its ends, and a matrix all its entries
    entries: tuple[Quantity, ...]
    margin: tuple[Quantity, Quantity] | None = None  # m and h, if it was typed as m ± h


@dataclass(frozen=True)
class Table:
    """The probability of each hypothesis. One that is typed as a chain has a cell for each member."""

    cells: tuple[tuple[Expr, Quantity], ...]
    proportional: bool = False


@dataclass(frozen=True, eq=False)
class Component:
    """A named family: a whole distribution, or one term of a mixture."""

    family: str
    parameters: Parameters
    arguments: Mapping[str, tuple[Quantity, ...]]  # a vector or a matrix has several entries
    weight: Quantity = Quantity(ONE)
    shift: Expr = ZERO
    of: Expr | None = None  # its variable, if it is one factor of a joint distribution


@dataclass(frozen=True, eq=False)
class Density:
    xs: tuple[Expr, ...]
    formula: Expr
    span: Range | None = None  # of a key in one variable
    components: tuple[Component, ...] = ()
    truncated: bool = False  # whether a key's components are cut down to its span
    support: Expr | None = None  # the condition that the student stated
    proportional: bool = False


@dataclass(frozen=True)
class Absence:
    """There is no single answer."""

    kind: Lack
    points: tuple[Quantity, ...] = ()  # those that are tied


@dataclass(frozen=True)
class Unevaluated:
    """An integral or a sum, left as it stands."""

    text: str


Form = Quantity | Numbers | Table | Density | Absence | Unevaluated


def formulas_in(form: Form | None) -> list[Expr]:
    match form:
        case Quantity():
            return [form.expr]
        case Numbers():
            return [entry.expr for entry in form.entries]
        case Table():
            return [cell.expr for _, cell in form.cells]
        case Density():
            return [form.formula]
    return []


class Standard(NamedTuple):
    """How strictly an answer is held to a key. The diagnosis relaxes one thing at a time, to see what was wrong."""

    digits: int = 2
    rounded: bool = False  # each decimal in the answer may have been rounded
    near: bool = False  # and the rounding may have been carried through a few steps
    any_constant: bool = False
    any_support: bool = False
