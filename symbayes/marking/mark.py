"""What marking gives back. These records hold plain text and numbers only, so they pickle and turn into JSON."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

Verdict = Literal["correct", "incorrect", "unreadable"]
Cause = Literal["blank", "malformed", "ambiguous", "too costly", "no key"]


@dataclass(frozen=True)
class Mark:
    """The judgement of one answer."""

    verdict: Verdict
    mistakes: list[str] = field(default_factory=list)  # every known mistake that gives this answer, likeliest first
    read_as: str = ""
    feedback: str = ""
    points: float = 0
    out_of: float = 1
    carried: str | None = None  # the question whose wrong answer this one follows from; the verdict stays "incorrect"
    cause: Cause | None = None  # why it is unreadable

    def copy(self) -> Mark:
        """With a list of mistakes that the caller may change."""
        found = object.__new__(Mark)
        vars(found).update(vars(self), mistakes=list(self.mistakes))
        return found

    def __repr__(self) -> str:
        notes = [*self.mistakes, *([self.cause] if self.cause else [])]
        notes += [f"carried from {self.carried}"] if self.carried else []
        heading = f"{self.verdict} ({', '.join(notes)})" if notes else self.verdict
        reading = f" Read as {self.read_as}." if self.read_as else ""
        return f"{heading}, {self.points:g}/{self.out_of:g}.{reading} {self.feedback}"


@dataclass(frozen=True, eq=False)
class Marks(Mapping[str, Mark]):
    """One student's marks on a whole problem, by question."""

    marks: dict[str, Mark]

    @property
    def total(self) -> float:
        return round(sum(mark.points for mark in self.values()), 10)

    @property
    def out_of(self) -> float:
        return round(sum(mark.out_of for mark in self.values()), 10)

    def __getitem__(self, question: str) -> Mark:
        return self.marks[question]

    def __iter__(self) -> Iterator[str]:
        return iter(self.marks)

    def __len__(self) -> int:
        return len(self.marks)

    def __repr__(self) -> str:
        lines = [f"{question}: {mark!r}" for question, mark in self.items()]
        return "\n".join([*lines, f"Total: {self.total:g}/{self.out_of:g}"])


@dataclass(frozen=True)
class MistakenAnswer:
    """What a known mistake gives for a question."""

    name: str
    text: str  # as a student might type it
    value: float | None  # where the answer is one number
    feedback: str


@dataclass(frozen=True)
class WorkingLine:
    """One link of a chain: a relation, and what stands after it."""

    number: int  # the line of the student's text that it is on, from 1
    text: str
    status: Literal["follows", "does not follow", "unchecked"]
    note: str = ""


@dataclass(frozen=True)
class Working:
    """The judgement of a chain of working."""

    verdict: Verdict
    first_error: WorkingLine | None  # the first link that does not follow from the one before
    lines: list[WorkingLine]
    feedback: str

    def __repr__(self) -> str:
        signs = {"follows": "ok", "does not follow": "WRONG", "unchecked": "?"}
        rows = [f"{line.number:>3}  {signs[line.status]:5}  {line.text}" for line in self.lines]
        return "\n".join([*rows, f"{self.verdict}. {self.feedback}"])
