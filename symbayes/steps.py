"""A derivation as data. A step holds expressions and the key of its reason, never LaTeX or prose."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from sympy import Expr

from symbayes.algebra.facts import Facts, Range
from symbayes.expressions.core import symbols_in


class Claim(Enum):
    EQUAL = "equal"  # left = right, wherever the facts allow
    PROPORTIONAL = "proportional"  # left / right is free of the variables
    DEFINITION = "definition"  # left, a name, stands for right
    DISTRIBUTED = "distributed"  # left, a density in the variables, is that of the distribution on the right
    SOLVES = "solves"  # left = 0 where the variable is any of the points on the right
    SIGN = "sign"  # left has the sign on the right, throughout the variable's range
    MAXIMISES = "maximises"  # left is greatest at the points on the right, and nowhere else
    DIVERGES = "diverges"  # left, an integral or a sum, is not finite
    UNBOUNDED = "unbounded"  # left has no greatest value: it keeps rising toward the point on the right
    TABLE = "table"  # each substep is a relation between the table's cells
    REMARK = "remark"  # a sentence or a figure, which claims nothing by itself


@dataclass(frozen=True)
class Table:
    header: tuple[Expr | str, ...]  # a string is a key in the catalogue of prose
    rows: tuple[tuple[Expr | None, ...], ...]
    totals: tuple[Expr | None, ...] = ()


@dataclass(slots=True, eq=False, repr=False)
class Step:
    claim: Claim
    reason: str = ""
    left: Expr | None = None
    right: Expr | None = None
    details: Mapping[str, Any] = field(default_factory=dict)  # what the reason's sentence refers to
    facts: Facts = field(default_factory=Facts)  # where the claim holds
    variables: tuple[Expr, ...] = ()
    conditions: tuple[Expr, ...] = ()  # what it assumes of the given symbols
    substeps: tuple[Step, ...] = ()
    final: bool = False  # the answer itself

    def __repr__(self) -> str:
        return f"Step({self.claim.value}, {self.reason!r}: {self.left}, {self.right})"


def remark(reason: str, **details: Any) -> Step:
    return Step(Claim.REMARK, reason, details=details)


def flattened(steps: Iterable[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from flattened(step.substeps)


def conditions_in(steps: Iterable[Step]) -> tuple[Expr, ...]:
    """What the steps and their substeps assume, each once."""
    return tuple(dict.fromkeys(condition for step in flattened(steps) for condition in step.conditions))


def assumption(conditions: tuple[Expr, ...]) -> list[Step]:
    """A step that only states the conditions, if there are any."""
    return [Step(Claim.REMARK, conditions=tuple(dict.fromkeys(conditions)))] if conditions else []


@dataclass(slots=True)
class Line:
    """The next form of an expression that is being worked out, and why."""

    shown: Expr
    reason: str = ""
    details: Mapping[str, Any] = field(default_factory=dict)
    conditions: tuple[Expr, ...] = ()
    substeps: tuple[Step, ...] = ()


@dataclass(slots=True)
class Worked:
    """A value and the lines that lead to it."""

    value: Expr
    lines: tuple[Line, ...] = ()

    @property
    def conditions(self) -> tuple[Expr, ...]:
        return tuple([condition for line in self.lines for condition in line.conditions])

    def after(self, *lines: Line) -> Worked:
        return Worked(self.value, (*lines, *self.lines))

    def inside(self, frame: Callable[[Expr], Expr]) -> tuple[Line, ...]:
        """The lines, each as part of a larger expression."""
        return tuple(Line(frame(x.shown), x.reason, x.details, x.conditions, x.substeps) for x in self.lines)


class Chain:
    """Builds the steps of a = b = c ∝ d, each starting from where the last one ended."""

    def __init__(self, start: Expr, facts: Facts, variables: Sequence[Expr] = ()) -> None:
        self.last, self.facts, self.variables = start, facts, tuple(variables)
        self.steps: list[Step] = []

    def _add(self, claim: Claim, line: Line, final: bool = False) -> Chain:
        if final or line.conditions or not self.steps or line.shown != self.last:
            self.facts = self.facts.assuming(*line.conditions)
            shared = (self.facts, self.variables, line.conditions, line.substeps, final)
            self.steps.append(Step(claim, line.reason, self.last, line.shown, line.details, *shared))
            self.last = line.shown
        return self

    def equals(self, shown: Expr, reason: str = "", **details: Any) -> Chain:
        return self._add(Claim.EQUAL, Line(shown, reason, details))

    def proportional(self, shown: Expr, reason: str = "", **details: Any) -> Chain:
        return self._add(Claim.PROPORTIONAL, Line(shown, reason, details))

    def defined(self, shown: Expr, reason: str = "", **details: Any) -> Chain:
        return self._add(Claim.DEFINITION, Line(shown, reason, details))

    def through(self, lines: Iterable[Line]) -> Chain:
        for line in lines:
            self._add(Claim.EQUAL, line)
        return self

    def answer(self, shown: Expr, reason: str = "", **details: Any) -> Chain:
        return self._add(Claim.EQUAL, Line(shown, reason, details), final=True)


@dataclass(frozen=True)
class Curve:
    """A function to draw. A likelihood is scaled to the height of the rest, as it has no scale of its own."""

    role: str  # a key in the catalogue of prose
    formula: Expr
    span: Range
    masses: Mapping[Expr, Expr] = field(default_factory=dict)  # point masses, or all of a listed distribution
    normalised: bool = True


def symbols_of(curve: Curve) -> frozenset[Expr]:
    parts = [curve.formula, curve.span.lo, curve.span.hi, *curve.masses, *curve.masses.values()]
    return frozenset().union(*map(symbols_in, parts))


@dataclass(frozen=True)
class Plot:
    x: Expr
    curves: tuple[Curve, ...]  # the last is the one that the picture is about
    marks: Mapping[str, Expr] = field(default_factory=dict)  # points on the axis, each under a key in the prose


class NoAnswer(Exception):
    """There is no single answer. The steps are the argument, and the last of them says why."""

    def __init__(self, *steps: Step) -> None:
        super().__init__(steps[-1].reason)
        self.steps = steps


class Diverges(NoAnswer):
    """An integral or a sum is not finite."""
