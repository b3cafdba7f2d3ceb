"""Which known mistakes give a wrong answer. Each slip is solved once for a question, and only when one is needed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from symbayes.errors import OutOfTime
from symbayes.inference.posterior import Posterior
from symbayes.marking.attempts import attempt, quietly
from symbayes.marking.forms import Absence, Density, Form, Numbers, Standard, Unevaluated
from symbayes.marking.judge import Judge
from symbayes.marking.mistakes import MISTAKES, Leniency, Mistake
from symbayes.marking.slips import Case

Slip = Form | Posterior | Leniency | type[Unevaluated]


@dataclass(eq=False)
class Diagnosis:
    case: Case
    judge: Judge
    _slips: dict[str, list[Slip]] = field(default_factory=dict)
    _answers: dict[Posterior, Form | None] = field(default_factory=dict)

    @cached_property
    def _mistakes(self) -> list[Mistake]:
        return [each for each in MISTAKES if self.case.key and (not each.kinds or self.case.kind in each.kinds)]

    def _slips_of(self, mistake: Mistake) -> list[Slip]:
        if mistake.name not in self._slips:
            found: list[Slip] = []
            try:
                found.extend(filter(None, mistake.slips(self.case)))
            except OutOfTime:
                raise
            except Exception:  # as in `attempt`: what the slip has given so far still stands
                pass
            self._slips[mistake.name] = found
        return self._slips[mistake.name]

    def _wrong_answer(self, slip: Form | Posterior) -> Form | None:
        form = self.case.answer(slip) if isinstance(slip, Posterior) else slip
        return form if form and self._is_wrong(form) else None

    def _is_wrong(self, slip: Form) -> bool:
        """A slip that happens to give the right answer is never reported."""
        key = self.case.key
        if key is None or slip is key or isinstance(slip, Absence):
            return False
        is_named = isinstance(slip, Density) and bool(slip.components) and not slip.truncated
        bare = replace(slip, components=()) if isinstance(slip, Density) and not is_named else slip
        is_same = attempt(lambda: self.judge.agrees(bare, key))
        return is_same is False or getattr(slip, "span", None) != getattr(key, "span", None)

    def wrong_answers(self) -> Iterator[tuple[Mistake, Form]]:
        for mistake in self._mistakes:
            forms = (self._wrong_answer(s) for s in self._slips_of(mistake) if not isinstance(s, dict | type))
            yield from ((mistake, form) for form in forms if form)

    def of(self, wrong: Sequence[Form], every_mistake: bool = True) -> list[Mistake]:
        """The mistakes that give any of these readings, as far as there is time to look; or only the likeliest."""
        usual, found = Judge(self.judge.trials, Standard()), set[Mistake]()
        # Those that need no solving are looked for first, in case the time runs out.
        order = sorted(self._mistakes, key=lambda each: every_mistake and each.needs_solving)
        if all(isinstance(form, Absence | Unevaluated) for form in wrong):  # no slip in the solving gives these
            order = [each for each in order if not each.needs_solving]
        with suppress(OutOfTime):
            for mistake in order:
                if self._gives(mistake, wrong, usual):
                    found.add(mistake)
                if found and not every_mistake:
                    break
            if not found and any(isinstance(form, Density) and not form.components for form in wrong):
                found = self._with_no_constant(wrong, usual.relaxed(any_constant=True))
        return [mistake for mistake in MISTAKES if mistake in found]

    def _with_no_constant(self, wrong: Sequence[Form], lenient: Judge) -> set[Mistake]:
        """Two slips at once: a wrong kernel, which is also not normalised."""
        found = {mistake for mistake in self._mistakes if self._gives(mistake, wrong, lenient, exactly=True)}
        return found and found | {mistake for mistake in MISTAKES if mistake.name == "unnormalised"}

    def _gives(self, mistake: Mistake, wrong: Sequence[Form], judge: Judge, exactly: bool = False) -> bool:
        for slip in self._slips_of(mistake):
            if isinstance(slip, type):
                gives: bool | None = any(isinstance(form, slip) for form in wrong)
            elif isinstance(slip, dict):
                # A formula has no decimal to be judged by its digits.
                forms = [form for form in wrong if slip.keys() != {"digits"} or getattr(form, "components", True)]
                gives = not exactly and _agrees(judge.relaxed(**slip), forms, self.case.key)
            else:
                given = self._answer(slip, wrong) if isinstance(slip, Posterior) else slip
                # In m ± h, the two are rounded apart.
                has_margin = any(isinstance(form, Numbers) and form.margin for form in wrong)
                fitting = judge.relaxed(rounded=True) if has_margin else judge
                gives = given is not None and _agrees(fitting, wrong, given) and self._is_wrong(given)
            if gives:
                return True
        return False

    def _answer(self, posterior: Posterior, wrong: Sequence[Form]) -> Form | None:
        """None, without solving, if the prior times the likelihood already has another shape than each reading."""
        key = self.case.key
        if posterior is self.case.posterior or posterior in self._answers:
            return self._answers.get(posterior)
        if isinstance(key, Density) and not self.case.is_recognised(posterior):
            kernel = self.case.kernel(posterior)
            if kernel is not None and quietly(lambda: all(self.judge.is_unlike(form, kernel, key) for form in wrong)):
                return None
        self._answers[posterior] = self.case.answer(posterior)
        return self._answers[posterior]


def _agrees(judge: Judge, wrong: Sequence[Form], given: Form | None) -> bool:
    return given is not None and any(quietly(partial(judge.agrees, form, given)) for form in wrong)
