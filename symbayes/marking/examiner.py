"""The marking of one question: read, judge, diagnose, and say why."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from sympy import Expr

from symbayes import limits
from symbayes.errors import OutOfTime, Unsolved
from symbayes.expressions.core import Label, symbols_in
from symbayes.inference import questions
from symbayes.inference.outcomes import Outcome, Solved
from symbayes.marking import numbers
from symbayes.marking.attempts import attempt
from symbayes.marking.claims import Claim, signature
from symbayes.marking.diagnosis import Diagnosis
from symbayes.marking.doubts import doubt_about, has_rounded_formula, links_beside
from symbayes.marking.errors import SECONDS_TO_JUDGE, SECONDS_WITH_DIAGNOSIS, Unreadable, ambiguous, too_costly
from symbayes.marking.expected import expected_for
from symbayes.marking.forms import Density, Form, Quantity, Standard, Table, Unevaluated, formulas_in
from symbayes.marking.formulas import Translator
from symbayes.marking.judge import Judge
from symbayes.marking.keys import absence_from, key_of
from symbayes.marking.mark import Mark, MistakenAnswer
from symbayes.marking.mistakes import Mistake
from symbayes.marking.points import ball_of
from symbayes.marking.reading import Reader, Reading
from symbayes.marking.settings import Settings
from symbayes.marking.shorthand import constants_in, long_numbers_in
from symbayes.marking.shown import form_as_text, reading_as_text, worked_out
from symbayes.marking.slips import Case
from symbayes.marking.trials import Trials
from symbayes.marking.vocabulary import Vocabulary

_MAY_BE_MEANT_LOOSELY = [
    (
        re.compile(r"(?:[βτλ]|beta|tau|lambda)\S* ?=.*\)"),
        "Books use this letter for different parameters. Name it in words, such as rate or scale.",
    ),
    (
        re.compile(r"[/^√][-−]?[\w.√]*(?:[^\W\d]|\\)|[/^][-−]?[\d.]+[(!]"),
        "It is not clear how far a fraction or a power reaches. Put in brackets.",
    ),
]
_REMEMBERED = 20_000
_LONGEST_READING = 1000
SEVERAL_ANSWERS = "several-answers"


@dataclass(eq=False)
class Finding:
    """A verdict, with what the diagnosis and the carrying of errors need to know. Only a wrong answer needs either."""

    mark: Mark
    claims: tuple[Claim, ...] = ()
    wrong: tuple[Form, ...] = ()  # the readings of its wrong members
    seconds: float = 0  # that the verdict took
    diagnosed: dict[bool, Mark] = field(default_factory=dict)  # the mark with every mistake named, or with one


class Examiner:
    def __init__(self, solved: Solved, outcome: Outcome, vocabulary: Vocabulary, settings: Settings) -> None:
        self.settings, self.model, self.kind = settings, solved.model, outcome.question.kind
        asked = questions.asking(outcome.question, solved.inference)
        facts = asked.posterior.facts.assuming(*outcome.conditions)
        self.key: Form | None = None
        if outcome.result is not None:
            self.key = key_of(outcome.result, self.kind, facts.given)
        elif outcome.status == "none":
            self.key = absence_from(outcome.steps)
        self.case = Case(solved, asked, self.key)
        trials = solved.inference.remembered((vocabulary, id(facts)), lambda: Trials(vocabulary, facts))
        self.judge = Judge(trials, Standard(settings.digits))
        self.expected = expected_for(self.case, outcome.result)
        constants = constants_in(self.key)
        meanings, long_numbers = vocabulary.labels | constants, long_numbers_in(self.key)
        translator = Translator(vocabulary=vocabulary, meanings=meanings, long_numbers=long_numbers)
        self.reader = Reader(translator, self.expected)
        self.diagnosis = Diagnosis(self.case, self.judge)
        self._findings: dict[str, Finding] = {}
        self._by_reading: dict[Hashable, Finding] = {}  # one answer is spelt in many ways
        for number in (*constants.values(), *_numbers_in(self.key)):
            if not symbols_in(number):  # a long sum or a quadrature is done now, and not in a student's time
                ball_of(number)

    def finding(self, text: str) -> Finding:
        """In a class, most answers have been seen before."""
        if text not in self._findings:
            if len(self._findings) >= _REMEMBERED:
                self._findings.clear()
                self._by_reading.clear()
            self._findings[text] = self._guarded(text)
        return self._findings[text]

    def mark(self, text: str, every_mistake: bool = True) -> Mark:
        finding = self.finding(text)
        mark = finding.diagnosed.get(every_mistake) if finding.wrong else finding.mark
        if mark is None:
            with limits.time_limit(SECONDS_WITH_DIAGNOSIS - finding.seconds):
                mark = self._diagnosed(finding, every_mistake)
                if limits.seconds_left() > 0:  # or else the next student with this answer gets a further look
                    finding.diagnosed[every_mistake] = mark
        return mark.copy()

    def _diagnosed(self, finding: Finding, every_mistake: bool) -> Mark:
        mark, mistakes = finding.mark, self.diagnosis.of(finding.wrong, every_mistake)
        advice = mistakes[0].feedback if mistakes and SEVERAL_ANSWERS not in mark.mistakes else ""
        feedback = f"{mark.feedback} {advice}".strip()
        feedback = feedback or "This is not right, and no known slip gives it. Check each step of your working."
        return replace(
            mark, mistakes=mark.mistakes + [each.name for each in mistakes], feedback=feedback + self.revealed
        )

    def _guarded(self, text: str) -> Finding:
        try:
            with limits.time_limit(SECONDS_TO_JUDGE):
                finding = self.examine(text)
                if finding.wrong:
                    finding.seconds = SECONDS_TO_JUDGE - limits.seconds_left()
                return finding
        except Unreadable as fault:
            return self._unreadable(fault)
        except (OutOfTime, Unsolved, RecursionError, MemoryError, OverflowError):
            return self._unreadable(too_costly("This would take too long to check."))
        except Exception:  # one odd answer must not stop the marking of a class
            return self._unreadable(Unreadable("This could not be made into a formula."))

    def _unreadable(self, fault: Unreadable, read_as: str = "") -> Finding:
        return Finding(Mark("unreadable", [], read_as, str(fault), 0, self.settings.points, cause=fault.cause))

    def examine(self, text: str) -> Finding:
        if not text.strip():
            raise Unreadable("There is no answer here.", "blank")
        if self.key is None:
            raise Unreadable("The question could not be solved, so there is no key to check this against.", "no key")
        text, constants = self.reader.constants_apart(text)
        if not all(self.judge.quantities(given, constant) for constant, given in constants):
            raise ambiguous("A constant is given another value here than it has in the solution.")
        readings = self.reader.readings(text)
        if (finding := self._by_reading.get(said := signature(readings))) is None:
            finding = self._by_reading[said] = self._judged(readings, self.key)
        if finding.wrong:
            unclear = next((message for pattern, message in _MAY_BE_MEANT_LOOSELY if pattern.search(text)), None)
            if unclear and self._is_right_if_read_loosely(text):
                return self._unreadable(ambiguous(unclear), finding.mark.read_as)
        return finding

    def _judged(self, readings: list[Reading], key: Form) -> Finding:
        points, judged = self.settings.points, []
        for reading in readings:
            right = [self._right_reading(claim) for claim in reading]
            if any(right) and not all(right):
                right = [form or self._approximation(reading, right, k) for k, form in enumerate(right)]
            if all(right):
                return Finding(Mark("correct", [], self._read_as(reading, right), "Correct.", points, points))
            judged.append((reading, right))
        reading, right = min(judged, key=lambda pair: self._distance(pair[0])) if judged[1:] else judged[0]
        read_as = self._read_as(reading, right)
        if doubt := doubt_about(reading, right, key, self.judge):
            return self._unreadable(ambiguous(doubt), read_as)
        mistakes, feedback = [], "The members of this chain are not all equal." * any(right)
        if any(claim.link in ("or", ",") for claim in reading[1:]):
            mistakes, feedback = [SEVERAL_ANSWERS], "There is more than one answer here. Give just one."
        wrong = [form for claim, found in zip(reading, right, strict=True) if not found for form in claim.options]
        return Finding(Mark("incorrect", mistakes, read_as, feedback, 0, points), tuple(reading), tuple(wrong))

    def _read_as(self, reading: Reading, right: list[Form | None]) -> str:
        forms = [form or claim.options[0] for form, claim in zip(right, reading, strict=True)]
        text = reading_as_text(reading, forms, self.model)
        return text if len(text) <= _LONGEST_READING else text[: _LONGEST_READING - 3] + "..."

    def _right_reading(self, claim: Claim) -> Form | None:
        """The reading of one member that agrees with the key, if any does."""
        assert self.key is not None
        for form in claim.options:
            if self.kind == "kernel" and isinstance(form, Density):
                form = replace(form, proportional=True)
            if self.judge.agrees(form, self.key):
                return form
            # A constant that has no closed form can only be given as a decimal.
            may_round = self.expected.admits_integrals and has_rounded_formula(form, self.key)
            if may_round and self.judge.relaxed(rounded=True).agrees(form, self.key):
                return form
        return None

    def _approximation(self, reading: Reading, right: list[Form | None], k: int) -> Form | None:
        """The Φ(1.433) in Φ(1.433) ≈ 0.924. Beside ≈, a member before a right one claims no more than its digits."""
        form, key, trials = reading[k].options[0], self.key, self.judge.trials
        if "≈" not in links_beside(reading, k) or not any(right[k + 1 :]):
            return None
        if not (isinstance(form, Quantity) and isinstance(key, Quantity)) or form.decimal:
            return None
        points = trials.points(form.expr, key.expr)
        is_known = symbols_in(form.expr) <= trials.symbols and ball_of(form.expr, points[0]).is_finite()
        return form if is_known and all(numbers.could_be(form.expr, key.expr, p, 2, False) for p in points) else None

    def _is_right_if_read_loosely(self, text: str) -> bool:
        try:
            return any(all(map(self._right_reading, reading)) for reading in self.reader.loosely().readings(text))
        except Unreadable:
            return False

    def _distance(self, reading: Reading) -> tuple[int, float]:
        """Of the readings of 2,286, the one nearer the key is taken."""
        typed, key = _numbers_in(reading[-1].options[0]), _numbers_in(self.key)
        if len(typed) != len(key):
            return len(reading), float("inf")
        point = self.judge.trials.points()[0]
        gaps = [attempt(partial(numbers.gap, *pair, point)) for pair in zip(typed, key, strict=True)]
        return len(reading), sum(gap or 0 for gap in gaps)

    @cached_property
    def revealed(self) -> str:
        """The sentence that gives the answer away, if the instructor asks for that."""
        return (
            f" The right answer: {form_as_text(worked_out(self.key), self.model)}."
            if self.settings.reveal and self.key
            else ""
        )

    @cached_property
    def mistaken_answers(self) -> list[MistakenAnswer]:
        derived = Diagnosis(replace(self.case, derives=True), self.judge)
        found = (attempt(partial(self._mistaken_answer, *pair)) for pair in derived.wrong_answers())
        return list(dict.fromkeys(answer for answer in found if answer and self._is_wrong(answer.text)))

    def _is_wrong(self, text: str) -> bool:
        """A slip may give 105 where the key is 104.8, or an integral that no student would hand in."""
        return any(not isinstance(form, Unevaluated) for form in self.finding(text).wrong)

    def _mistaken_answer(self, mistake: Mistake, form: Form) -> MistakenAnswer | None:
        number = None
        if isinstance(form, Quantity) and not (symbols_in(form.expr) or isinstance(form.expr, Label)):
            ball = ball_of(form.expr)
            if not ball.is_finite():
                return None
            number = float(ball.mid()) if ball.is_zero() or 1e-300 < abs(ball) < 1e300 else None
        return MistakenAnswer(mistake.name, form_as_text(worked_out(form), self.model), number, mistake.feedback)


def _numbers_in(form: Form | None) -> list[Expr]:
    if isinstance(form, Density):
        return [entry.expr for each in form.components for entries in each.arguments.values() for entry in entries]
    return [] if isinstance(form, Table) else formulas_in(form)
