"""Line-by-line working: the first link of a chain of =, ∝ and ≈ that does not follow from the one before."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from sympy import Expr

from symbayes import limits
from symbayes.algebra.facts import Range
from symbayes.document.printer import as_text
from symbayes.errors import OutOfTime
from symbayes.expressions.core import symbols_in
from symbayes.expressions.held import Named
from symbayes.expressions.notation import Word
from symbayes.marking import families, numbers
from symbayes.marking.attempts import attempt
from symbayes.marking.claims import is_name
from symbayes.marking.errors import CHARACTERS, SECONDS_WITH_DIAGNOSIS, Unreadable, too_costly
from symbayes.marking.examiner import Examiner
from symbayes.marking.forms import Density, Quantity
from symbayes.marking.items import Item, Items, at, has, items_of, name, written
from symbayes.marking.mark import Working, WorkingLine
from symbayes.marking.notation import Notation
from symbayes.marking.read_distributions import DensityReader
from symbayes.marking.sentences import Member, members_of
from symbayes.marking.shown import form_as_text
from symbayes.marking.spelling import plain, spellings
from symbayes.marking.vocabulary import bare

Chain = list[Member]
Value = Quantity | Density
_RELATIONS = ("=", "≈", "∝", "~")
_MOST_LINES = 100
_SECONDS = 10.0


def working_of(examiner: Examiner, text: str) -> Working:
    if examiner.key is None:
        return Working("unreadable", None, [], examiner.mark(text).feedback)
    try:
        chains = _chains(examiner, text)
    except Unreadable as fault:
        return Working("unreadable", None, [], str(fault))
    checker = _Checker(examiner)
    try:
        with limits.time_limit(_SECONDS):
            lines = [line for chain in chains for line in checker.lines(chain, is_last=chain is chains[-1])]
    except OutOfTime:
        return Working("unreadable", None, [], f"This takes longer to check than the limit of {_SECONDS:g} seconds.")
    if first := next((line for line in lines if line.status == "does not follow"), None):
        return Working("incorrect", first, lines, f"Line {first.number} does not follow. {first.note}")
    mark = examiner.mark(_conclusion(examiner, chains[-1], text))
    unchecked = sorted({line.number for line in lines if line.status == "unchecked"})
    opening = f"Line {', '.join(map(str, unchecked))} could not be checked." if unchecked else "Each line follows."
    closing = "The answer is right." if mark.verdict == "correct" else mark.feedback
    return Working(mark.verdict, None, lines, f"{opening} {closing}")


def _chains(examiner: Examiner, text: str) -> list[Chain]:
    """A relation at the start of a line, or at the end of the one above, goes on with the same chain."""
    if len(text) > CHARACTERS or text.count("\n") > _MOST_LINES:
        raise too_costly(f"The working is longer than the limit of {_MOST_LINES} lines or {CHARACTERS:,} characters.")
    # The full stop keeps blank lines at the top, and so their numbers. In LaTeX, \\ and a line's end are one break.
    lines = plain(".\n" + text.replace("\\\\\n", "\n")).split("\n")
    chains: list[Chain] = []
    left_over: list[Item] = []
    for number, line in enumerate(lines):
        try:
            items = left_over + items_of(spellings(line)[0], examiner.reader.translator.vocabulary)
        except Unreadable as fault:
            raise Unreadable(f"Line {number}: {fault}", fault.cause) from None
        left_over = items[-1:] if has(items[-1:], *_RELATIONS) else []
        for member in members_of(items, examiner.reader.translator.vocabulary, strictly=False):
            if member.is_condition and chains:
                continue
            if member.link in _RELATIONS and chains and not (member.words and member.link == "="):
                chains[-1].append(replace(member, line=number))
            else:
                chains.append([replace(member, line=number)])
    if not chains:
        raise Unreadable("There is no working here.", "blank")
    return [chain for chain in chains if chain[1:] or chain is chains[-1]]  # a number in a sentence is no chain


def _conclusion(examiner: Examiner, chain: Chain, text: str) -> str:
    """The answer that the working arrives at."""
    expected = examiner.expected
    if expected.shape not in ("number", "distribution") or expected.values:
        return text.strip().splitlines()[-1]
    return "∝ " * any(member.link == "∝" for member in chain) + _as_text(chain[-1].items)


def _as_text(items: Items) -> str:
    return written(items).replace("∂", "d")


class _Checker:
    def __init__(self, examiner: Examiner) -> None:
        self.examiner, self.judge, self.key = examiner, examiner.judge, examiner.key
        self.notation, translator = Notation(examiner.case), examiner.reader.translator
        self.translator = translator.knowing({**translator.vocabulary.constants, **translator.meanings})
        expected, unknown = examiner.expected, examiner.case.unknown
        self.xs = expected.xs if expected.shape == "distribution" or unknown is None else unknown.symbols

    def lines(self, chain: Chain, is_last: bool) -> list[WorkingLine]:
        """The last chain must also start from the quantity that was asked for."""
        before = self.key if is_last and isinstance(self.key, Quantity | Density) else None
        label = chain[0].items if chain[1:] and is_name(chain[0].items) else []
        relations = ["∝"] if not label and chain[1:] and chain[1].link == "∝" else []
        if label and before is None:
            before = self._value(label)
        found: list[WorkingLine] = []
        for member in chain[bool(label) :]:
            relations.append(member.link)
            value = self._value(member.items)
            shown = as_text(value.expr) if isinstance(value, Quantity) and not value.decimal else None
            shown = shown or (form_as_text(value, self.examiner.model) if value else _as_text(member.items))
            text = (
                f"{_as_text(label)} " * bool(label and not found)
                + f"{member.link} " * (member.link in _RELATIONS)
                + shown
            )
            if value is None:
                found.append(WorkingLine(member.line, text, "unchecked", "Something in it has no known value."))
                continue
            line = WorkingLine(member.line, text, "follows", "It starts a chain.")
            found.append(line if before is None else self._judged(line, value, before, relations))
            before, relations = value, []
        if len(label) == 1 and before is not None and not any(member.link == "∝" for member in chain):
            self._define(label[0], before)
        return found

    def _define(self, label: Item, value: Value) -> None:
        """After Z = ..., later lines may use Z."""
        if not self.translator.vocabulary.knows(label.text):
            self.translator = self.translator.knowing({bare(label.text): self._as_density(value).formula})

    def _judged(self, line: WorkingLine, value: Value, before: Value, relations: Sequence[str]) -> WorkingLine:
        follows = attempt(lambda: self._follows(value, before, relations))
        if follows is None:
            return replace(line, status="unchecked", note="It could not be worked out in time.")
        if follows:
            return replace(line, note="")
        if self._is_equation(value, before, relations):
            holds = attempt(lambda: self._holds_at_the_answer(value, before))
            note = "" if holds else "The right answer does not satisfy this equation."
            return replace(line, status="follows" if holds else "does not follow", note=note)
        other = "the quantity asked for" if before is self.key else "what stands before it"
        note = f"It is not {'proportional' if '∝' in relations else 'equal'} to {other}."
        if isinstance(value, Density) and attempt(lambda: self._follows(value, before, ["∝"])):
            note = f"It is proportional to {other}, but not equal to it."
        elif self._is_the_key(before):
            with suppress(OutOfTime), limits.time_limit(SECONDS_WITH_DIAGNOSIS):
                note += "".join(
                    f" {mistake.feedback}" for mistake in self.examiner.diagnosis.of([value], every_mistake=False)[:1]
                )
        return replace(line, status="does not follow", note=note)

    def _is_the_key(self, value: Value) -> bool:
        """Only while the working is still right can a known mistake say where it went wrong."""
        key, relations = self.key, ["∝"] * isinstance(value, Density)
        return isinstance(key, Quantity | Density) and bool(attempt(lambda: self._follows(value, key, relations)))

    def _is_equation(self, value: Value, before: Value, relations: Sequence[str]) -> bool:
        """On the way to a mode, 7/θ - 5/(1 - θ) = 0 is to be solved, and is no identity."""
        is_mode = self.examiner.kind in ("map", "mle") and self.examiner.case.number is not None and len(self.xs) == 1
        sides = [side for side in (value, before) if isinstance(side, Density) and not side.components]
        return is_mode and bool(sides) and before is not self.key and "∝" not in relations

    def _holds_at_the_answer(self, value: Value, before: Value) -> bool:
        answer = {self.xs[0]: self.examiner.case.number}
        left, right = (numbers.at(self._as_density(side).formula, answer) for side in (value, before))
        return self.judge.quantities(Quantity(left), right)

    def _follows(self, value: Value, before: Value, relations: Sequence[str]) -> bool:
        if isinstance(value, Quantity) and isinstance(before, Quantity):
            return "∝" in relations or self._numbers_follow(value, before, roughly="≈" in relations)
        typed, earlier = self._as_density(value), self._as_density(before)
        if typed.components and isinstance(self.key, Density) and self.judge.agrees(typed, self.key):
            return self.judge.relaxed(any_constant=True).agrees(earlier, self.key)  # its parameters may be rounded
        typed = replace(typed, proportional="∝" in relations or bool(typed.components))
        target = earlier if before is self.key else replace(earlier, span=self._span, components=())
        return self.judge.agrees(typed, target) or self.judge.relaxed(rounded=True).agrees(typed, target)

    def _numbers_follow(self, value: Quantity, before: Quantity, roughly: bool) -> bool:
        """A line may round, or go on from a rounded number. Whether that was too early shows in the answer."""
        judge = self.judge.relaxed(digits=1 if roughly else 2)
        if judge.agrees(value, before) or judge.agrees(before, value):
            return True
        points = self.judge.trials.points(value.expr, before.expr)
        digits = 2 if roughly else 3
        return not value.decimal and all(numbers.could_be(value.expr, before.expr, point, digits) for point in points)

    @cached_property
    def _span(self) -> Range | None:
        posterior = self.examiner.case.posterior
        if isinstance(self.key, Density) or len(self.xs) != 1:
            return getattr(self.key, "span", None)
        law = attempt(lambda: posterior.law(self.xs[0]))
        return law.span if law else posterior.facts.range_of(self.xs[0])

    def _as_density(self, value: Value) -> Density:
        return value if isinstance(value, Density) else Density(self.xs, value.expr)

    def _value(self, items: Items) -> Value | None:
        """What a member stands for: a number, or a function of the unknown."""
        meanings: dict[str, Expr] = {}
        items = self._without_notation(items, meanings)
        translator = self.translator.knowing(meanings)
        is_function = at(items, 0).text == "B"  # in working, B(8, 6) is a number
        if not is_function and families.is_family(items, self.xs, translator):
            return attempt(lambda: self._family(items, meanings))
        quantity = attempt(lambda: translator.quantity(items))
        strays = symbols_in(quantity.expr) - self.judge.trials.symbols if quantity else None
        if quantity is None or not strays:
            return quantity
        return Density(self.xs, quantity.expr) if strays <= set(self.xs) else None

    def _family(self, items: Items, meanings: dict[str, Expr]) -> Value:
        expected = replace(self.examiner.expected, xs=self.xs)
        options = DensityReader(self.translator.knowing(meanings), expected).claims(items)[0].options
        found = next((each for each in options if self.key and self.judge.agrees(each, self.key)), options[0])
        assert isinstance(found, Density)
        return found

    def _without_notation(self, items: Items, meanings: dict[str, Expr]) -> list[Item]:
        """With a new name for each p(θ), P(T | D), E[θ² | X] or `prior`, whose meaning is added to `meanings`."""
        found: list[Item] = []
        position = 0
        while position < len(items):
            item, following = items[position], at(items, position + 1)
            is_symbol = self.translator.vocabulary.knows(item.text) and not has(following.inside, "|")
            meaning = self.notation.applied(item.text, following) if following.inside and not is_symbol else None
            length = 1 if meaning is None else 2
            typed, position = written(items[position : position + length]), position + length
            meaning = self.notation.word(item.text) if meaning is None else meaning
            if meaning is None:
                found.append(item._replace(inside=tuple(self._without_notation(item.inside, meanings))))
            else:
                found.append(name(f"quantity{len(meanings)}"))
                meanings[found[-1].text] = Named(Word(typed), meaning)
        return found
