"""The marker of one solved problem, and the functions that the rest of the package calls."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from symbayes import limits
from symbayes.errors import OutOfTime, ProblemError
from symbayes.inference.outcomes import Outcome, Solved
from symbayes.inference.questions import read_question
from symbayes.marking import carry
from symbayes.marking.attempts import attempt
from symbayes.marking.errors import SECONDS_TO_CARRY
from symbayes.marking.examiner import SEVERAL_ANSWERS, Examiner, Finding
from symbayes.marking.mark import Mark, Marks, MistakenAnswer, Working
from symbayes.marking.reading import as_typed
from symbayes.marking.settings import settings_by_question
from symbayes.marking.vocabulary import Vocabulary
from symbayes.marking.working import working_of

_REMEMBERED = 50_000
_ORDER = {"evidence": 0, "kernel": 1, "posterior": 2, "eap": 3}  # in which a student works, before all the rest


class Marker:
    """What is worth keeping from one student to the next: the keys, the slips, and the answers already seen."""

    def __init__(self, solved: Solved) -> None:
        self.solved, self.vocabulary = solved, Vocabulary(solved.model)
        self.settings = settings_by_question(solved.exercise.marking, partial(as_asked, solved))
        self._by_text: dict[str, Examiner] = {}
        self._by_outcome: dict[Outcome, Examiner] = {}
        self._follows: dict[tuple[Finding, Finding], bool] = {}

    def examiner(self, question: str) -> Examiner:
        if not isinstance(question, str):
            raise ProblemError('A question is given by its text, such as "map".')
        if question not in self._by_text:
            outcome = self.solved.outcome(question)
            if outcome not in self._by_outcome:
                settings = self.settings.get(outcome.question.text, self.settings[None])
                self._by_outcome[outcome] = Examiner(self.solved, outcome, self.vocabulary, settings)
            self._by_text[question] = self._by_outcome[outcome]
        return self._by_text[question]

    def marks(self, answers: Mapping[str, object], every_mistake: bool) -> Marks:
        given: dict[Examiner, str] = {}
        for question in answers:
            if (other := given.setdefault(self.examiner(question), question)) != question:
                raise ProblemError(f"{other} and {question} are the same question. Give one answer for it.")
        asked = {self.examiner(outcome.question.text): outcome.question.text for outcome in self.solved.outcomes}
        questions = asked | given
        typed = {examiner: as_typed(answers.get(question)) for examiner, question in questions.items()}
        findings = {examiner: examiner.finding(text) for examiner, text in typed.items()}
        wrong = [examiner for examiner, finding in findings.items() if finding.mark.verdict == "incorrect"]
        # Only an earlier answer can be the source of an error, so two answers never excuse each other.
        wrong.sort(key=lambda each: (each.case.posterior.stage, _ORDER.get(each.kind, len(_ORDER))))
        marks: dict[Examiner, Mark] = {}
        for position, target in enumerate(wrong):
            try:
                source = self._source(target, wrong[:position], findings)
            except OutOfTime:
                marks[target] = _undecided(findings[target].mark)
                continue
            if source:
                origin = source in marks and marks[source].carried
                marks[target] = _carried(findings[target].mark, origin or questions[source], target)
        marks |= {each: each.mark(text, every_mistake) for each, text in typed.items() if each not in marks}
        return Marks({question: marks[each] for each, question in questions.items()})

    def _source(
        self, target: Examiner, earlier: list[Examiner], findings: Mapping[Examiner, Finding]
    ) -> Examiner | None:
        """The first of some wrong answers from which the target's answer follows."""
        if len(self._follows) > _REMEMBERED:
            self._follows.clear()
        with limits.time_limit(SECONDS_TO_CARRY):
            for source in earlier:
                pair = (findings[source], findings[target])
                if pair not in self._follows:
                    self._follows[pair] = bool(attempt(partial(_follows, source, target, *pair)))
                if self._follows[pair]:
                    return source
        return None


def _follows(source: Examiner, target: Examiner, taken: Finding, typed: Finding) -> bool:
    if SEVERAL_ANSWERS in taken.mark.mistakes:  # a hedge must not give two chances in every later question
        return False
    x = next(iter(source.expected.xs), None)
    for form in taken.claims[-1].options:
        for key in carry.following_from(source.case, form, x, target.case, source.judge):
            if key and all(any(target.judge.agrees(each, key) for each in claim.options) for claim in typed.claims):
                return True
    return False


def _carried(mark: Mark, origin: str, examiner: Examiner) -> Mark:
    share = examiner.settings.carried
    credit = "so no further point is lost here" if share == 1 else f"so it earns {share:.0%} of the points"
    feedback = f"This follows rightly from your answer to {origin}, which is wrong"
    feedback += f", {credit}." if share else "."
    return replace(mark, mistakes=[], feedback=feedback + examiner.revealed, points=mark.out_of * share, carried=origin)


def _undecided(mark: Mark) -> Mark:
    """Points must not be lost for want of time."""
    feedback = "This is not the answer, and it would take too long to check whether it follows from an earlier error."
    return replace(mark, verdict="unreadable", mistakes=[], feedback=feedback, cause="too costly")


def as_asked(solved: Solved, text: str) -> str | None:
    """The problem's own spelling of a question, such as eap for mean; None if it does not ask it."""
    with suppress(ProblemError):
        wanted = read_question(text, solved.model)
        asked = (outcome.question for outcome in solved.outcomes)
        return next((question.text for question in asked if replace(question, text=text) == wanted), None)
    return None


def marker_of(solved: Solved) -> Marker:
    """Kept with the solution's other results, so that it lives as long as they do."""
    return solved.inference.remembered(("marker", solved), lambda: Marker(solved))


def check(solved: Solved, question: str, answer: object) -> Mark:
    """Judge a student's answer to one question."""
    return marker_of(solved).examiner(question).mark(as_typed(answer))


def check_all(solved: Solved, answers: Mapping[str, object], every_mistake: bool = True) -> Marks:
    """Judge a student's answers to a whole problem, carrying errors forward. A question left out is blank.

    Without `every_mistake`, the diagnosis stops at the likeliest, and so solves fewer slips.
    """
    if not isinstance(answers, Mapping):
        raise ProblemError('The answers are given by question, as in {"map": "7/12", "eap": "0.57"}.')
    return marker_of(solved).marks(answers, every_mistake)


def check_working(solved: Solved, question: str, text: str) -> Working:
    """Find the first line of a student's working that does not follow from the one before."""
    return working_of(marker_of(solved).examiner(question), as_typed(text))


def mistaken_answers(solved: Solved, question: str) -> list[MistakenAnswer]:
    """What each known mistake gives, likeliest first, leaving out those that happen to give the right answer."""
    return list(marker_of(solved).examiner(question).mistaken_answers)
