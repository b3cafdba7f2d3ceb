"""A solution as JSON."""

from __future__ import annotations

import json
from typing import Any

from sympy import Expr

from symbayes.document.layout import decimal_of
from symbayes.document.narrator import Narrator, stated
from symbayes.document.printer import Printer, Stated, tidy
from symbayes.document.prose import Prose
from symbayes.document.styles import Latex, Unicode
from symbayes.document.writers import TextWriter
from symbayes.expressions.core import is_infinite
from symbayes.inference.outcomes import Outcome, Solved, entries
from symbayes.model.records import Model
from symbayes.numeric import balls
from symbayes.steps import Claim, Step

VERSION = 1


class Exporter:
    def __init__(self, model: Model, prose: Prose) -> None:
        self.narrator, self.writer, self.latex = Narrator(prose), TextWriter(prose), Printer(Latex(), model)
        self.writer.printer = Printer(Unicode(), model)

    def formula(self, expr: Expr | None) -> dict[str, str] | None:
        return (
            None
            if expr is None
            else {"text": self.writer.printer.box(expr).text, "latex": tidy(self.latex.box(expr).text)}
        )

    def answer(self, final: Step) -> dict[str, str] | None:
        """A number whose exact form is too long to print whole is given as its decimal."""
        written = self.formula(final.details.get("written", final.right))
        is_cut = written and self.writer.printer.style.sign("cdots").text in written["text"]
        return self.formula(decimal) if is_cut and (decimal := decimal_of(final.right)) is not None else written

    def words(self, step: Step) -> str:
        sentences = [self.narrator.say(table, step) for table in ("before", "after")]
        return " ".join(self.writer.runs(runs) for runs in sentences if runs) or self.writer.runs(
            self.narrator.say("note", step)
        )

    def reason(self, outcome: Outcome) -> str:
        """Why there is no answer: the last step, after the divergence that it rests on."""
        diverging = [step for step in outcome.steps[-2:-1] if step.claim is Claim.DIVERGES]
        sentences = list(map(self.words, [*diverging, outcome.steps[-1]]))
        if outcome.status == "none" and (conditions := stated(outcome.conditions)):
            sentences.append(
                self.writer.runs(self.narrator.prose.say("before", "provided", {"conditions": conditions}))
            )
        return " ".join(sentences)

    def step(self, step: Step, substeps: bool) -> dict[str, Any]:
        found: dict[str, Any] = {"claim": step.claim.value, "reason": step.reason, "words": self.words(step)}
        found |= {"left": self.formula(step.left), "right": self.formula(step.right)}
        if "table" in step.details:
            found["table"] = [
                list(map(str.strip, row)) for row in self.writer.cells(self.narrator.tabular(step.details["table"]))
            ]
        if substeps and (why := self.narrator.say("detail", step)):
            found["detail"] = self.writer.runs(why)
        if substeps and step.substeps:
            found["substeps"] = [self.step(each, True) for each in step.substeps]
        return found

    def outcome(self, outcome: Outcome, detail: str) -> dict[str, Any]:
        final = next((step for step in outcome.steps if step.final), None)
        found: dict[str, Any] = {"question": outcome.question.text, "status": outcome.status}
        found["answer"] = final and self.answer(final)
        found["value"] = final and _decimals(final.right) if outcome.question.kind != "posterior" else None
        found["conditions"] = [self.formula(Stated(condition)) for condition in outcome.conditions]
        found["reason"] = None if final else self.reason(outcome)
        if outcome.result and outcome.result.table:
            cells = outcome.result.table.items()
            found["table"] = [
                {"of": self.formula(key), "answer": self.formula(cell), "value": _decimals(cell)} for key, cell in cells
            ]
        return found | {"steps": [self.step(step, detail == "full") for step in outcome.steps if detail != "answers"]}


def _decimals(expr: Expr) -> str | list[str] | None:
    """Digits as text, since a probability may be far smaller than any JSON number."""
    if decimal_of(expr) is None:
        return None
    written = []
    for number in entries(expr):
        ball = balls.enclose(number)
        digits = "0" if ball.contains(0) else ball.mid().str(max(1, min(16, balls.certain_digits(ball))), radius=False)
        written.append(str(float(number)) if is_infinite(number) else digits)
    return written[0] if len(written) == 1 else written


def as_json(solved: Solved, outcomes: tuple[Outcome, ...], prose: Prose, detail: str) -> str:
    exporter, exercise = Exporter(solved.model, prose), solved.exercise
    contents = {
        "version": VERSION,
        "title": exercise.title,
        "statement": exercise.statement,
        "model": exercise.model,
        "setup": [exporter.step(step, detail == "full") for step in solved.setup if detail != "answers"],
        "answers": [exporter.outcome(outcome, detail) for outcome in outcomes],
    }
    return json.dumps(contents, ensure_ascii=False, indent=1) + "\n"
