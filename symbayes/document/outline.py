"""The parts of a worked solution, in order: the problem, the prior and likelihood, and each question."""

from __future__ import annotations

from dataclasses import replace
from string import ascii_lowercase
from typing import Literal

from sympy import Expr, Symbol

from symbayes.algebra.facts import without_implied
from symbayes.document.blocks import Block, Document, Equations, Heading, Paragraph, Picture, Runs, Section
from symbayes.document.decimals import DIGITS
from symbayes.document.layout import decimal_of
from symbayes.document.narrator import Narrator, stated, statements
from symbayes.document.printer import Rounded
from symbayes.document.prose import Prose
from symbayes.document.text import paragraphs, user_text
from symbayes.errors import ProblemError
from symbayes.expressions import functions
from symbayes.expressions.conditions import Comparison, compare
from symbayes.expressions.core import ZERO, holds, parts_of_kind, symbols_in
from symbayes.expressions.held import Constant, Decimal
from symbayes.expressions.notation import Applied, Word, abridged
from symbayes.inference.outcomes import Outcome, Solved
from symbayes.inference.questions import asking
from symbayes.steps import Plot, Step, conditions_in

Detail = Literal["answers", "standard", "full"]
DETAILS = ("answers", "standard", "full")
_MOST_STATEMENTS = 30
_A, _B, _S, _Z, _NU = map(Symbol, ("a", "b", "s", "z", "nu"))
_FUNCTIONS: dict[
    type, tuple[Expr, ...]
] = {  # those that a first course may not know, with the arguments of their meaning
    functions.BetaCDF: (_A, _B, _Z),
    functions.GammaCDF: (_A, _Z),
    functions.GammaTail: (_A, _Z),
    functions.UpperGamma: (_A, _Z),
    functions.StudentCDF: (_NU, _Z),
    functions.BesselK: (_NU, _Z),
    functions.Polygamma: (ZERO, _Z),
    functions.Zeta: (_S, _A),
    functions.Polylog: (_S, _Z),
}


def letter(position: int) -> str:
    """a, b, ..., z, aa, ab, ..."""
    return (letter(position // 26 - 1) if position >= 26 else "") + ascii_lowercase[position % 26]


def in_words(table: Literal["heading", "task"], outcome: Outcome, solved: Solved, prose: Prose) -> Runs:
    """The question as a heading, or as an instruction. The teacher's own wording replaces the instruction."""
    question, subjects = outcome.question, list(outcome.subjects)
    if table == "task" and isinstance(own := solved.exercise.wording.get(question.text), str):
        return user_text(own)
    details: dict[str, object] = {"stage": question.stage}
    if table == "task" and question.kind in ("estimate", "decide"):
        details["loss"] = asking(question, solved.inference).shown_loss()
    if question.kind in ("quantile", "interval", "hpd"):
        has_level = subjects and not symbols_in(subjects[-1]) - solved.model.facts.given
        details["level"] = subjects.pop() if has_level else question.USUAL_LEVEL
    if not subjects and table == "task" and question.kind not in ("evidence", "decide"):
        subjects = [variable.symbol for variable in solved.inference.posterior().parameters()]
    details |= {"x": subjects, **dict(zip(("first", "second"), subjects, strict=False))}
    predicted = question.kind == "posterior" and outcome.result and _is_prediction(subjects, solved)
    kind = "predictive" if predicted else question.kind
    keys = [f"{kind}-of-two"] * (len(subjects) == 2) + [f"{kind}-of"] * bool(subjects) + [kind]
    keys = [f"{kind}-of-event"] * (not all(isinstance(each, Comparison) for each in subjects)) + keys
    if question.stage == 0 or not solved.model.observations:
        keys = [each for key in keys for each in (f"prior-{key}", key)]
    key = next(key for key in keys if prose.has(table, key))
    runs = prose.say(table, key, details)
    if question.given and question.kind not in ("P", "eap"):
        supposed = asking(question, solved.inference).conditions(question.given)
        runs = (*runs, *prose.say(table, "supposing", {"condition": supposed}))
    if question.stage is None or key.startswith("prior-"):
        return runs
    when = prose.say(table, "before-the-data" if question.stage == 0 else "after-stage", details)
    return (*runs, *when) if table == "heading" else (*when, *runs)


def _is_prediction(subjects: list[Expr], solved: Solved) -> bool:
    owners = solved.model.variables_of(symbol for subject in subjects for symbol in symbols_in(subject))
    parameters = solved.inference.posterior().parameters()
    return bool(owners) and all(
        owner not in parameters and owner.mentions - solved.model.facts.given for owner in owners
    )


def problem_blocks(solved: Solved, prose: Prose) -> list[Block]:
    """The statement, the model and the data."""
    blocks: list[Block] = [Paragraph(runs) for runs in paragraphs(solved.exercise.statement)]
    lines = solved.model.notation
    data = [line.args[1] for line in lines if isinstance(line, Applied) and line.args[0] == Word("observe")]
    model = [line for line in lines if not (isinstance(line, Applied) and line.args[0] == Word("observe"))]
    blocks.append(Paragraph(prose.say("before", "model")))
    blocks += statements(abridged(model, _MOST_STATEMENTS))
    if data:
        blocks += [Paragraph(prose.say("before", "data")), *statements(abridged(data, _MOST_STATEMENTS))]
    if assumed := stated(without_implied(solved.model.assumptions)):
        blocks.append(Paragraph(prose.say("before", "assume", {"conditions": assumed})))
    return blocks


def _on_its_own(step: Step) -> Step:
    """Without the working that defines its named constants, a number is clearer as a decimal."""
    if not step.final or "written" in step.details or not holds(step.right, Constant):
        return step
    decimal = decimal_of(step.right)
    return step if decimal is None else replace(step, details={**step.details, "written": decimal})


def named_constants(outcome: Outcome, prose: Prose) -> list[Block]:
    """The values of the names that the working gave to long constants, for a page that leaves the working out."""
    answers = [_on_its_own(step).details.get("written", step.right) for step in outcome.steps if step.final]
    constants = [c for answer in answers if not isinstance(answer, Rounded) for c in parts_of_kind(answer, Constant)]
    values = [compare(c.args[0], "=", c.args[1] if symbols_in(c) else Rounded(c, DIGITS)) for c in constants]
    return [Paragraph(prose.say("before", "constants", {"values": values}))] if values else []


def outcome_blocks(outcome: Outcome, narrator: Narrator, detail: Detail) -> tuple[Block, ...]:
    steps = outcome.steps
    if detail == "answers":
        steps = tuple(_on_its_own(s) for s in steps if s.final or s.reason.startswith("numerical")) or steps[-1:]
    end = next((k for k, step in enumerate(steps, 1) if step.final), len(steps))
    if outcome.result is None:
        narrator.shown.discard(steps[-1])  # each question without an answer says why
    narrator.tell(steps[:end])
    narrator.provided(outcome.conditions)
    narrator.tell(steps[end:])
    return narrator.taken()


def _plots(solved: Solved) -> dict[Outcome, Plot]:
    """One for each posterior that is asked for; failing that, one after the first answer that needs it."""
    answered = [each for each in solved.outcomes if each.result]
    plots = {each: plot for each in answered if each.question.kind == "posterior" and (plot := solved.plot(each))}
    if plots or not (answered and solved.model.observations and (plot := solved.plot())):
        return plots
    later = (each for each in answered if each.question.kind not in ("evidence", "mle") and each.question.stage is None)
    return {next(later, answered[-1]): plot}


def _in_decimals(outcome: Outcome, solved: Solved) -> bool:
    """Whether a question brings decimals into a model that has none: P(θ < 0.2) should not speak of 1/5."""
    has_level = outcome.question.kind in ("interval", "hpd") and not outcome.subjects
    return not solved.model.decimals and (has_level or any(holds(subject, Decimal) for subject in outcome.subjects))


def _definitions(working: tuple[Block, ...], undefined: dict[type, tuple[Expr, ...]], prose: Prose) -> list[Block]:
    """What each special function in the working is, the first time that it appears."""
    formulas = [row.right for block in working if isinstance(block, Equations) for row in block.rows]
    special = [formula for formula in formulas if holds(formula, *_FUNCTIONS)]
    used = [kind for kind in undefined if any(holds(formula, kind) for formula in special)]
    return [Paragraph(prose.say("meaning", kind.__name__, {"f": kind(*undefined.pop(kind))})) for kind in used]


def solution_blocks(
    solved: Solved, prose: Prose, detail: Detail = "standard", folds: bool = False, level: int = 2
) -> Section:
    """`folds` includes the substeps at any detail, for a format that can fold them away."""
    if detail not in DETAILS:
        raise ProblemError(f"The detail is one of {', '.join(DETAILS)}, not {detail}.")
    narrator, blocks = (
        Narrator(prose, detail == "full" or (folds and detail != "answers")),
        problem_blocks(solved, prose),
    )
    if detail != "answers" and solved.setup:
        narrator.tell(solved.setup)
        narrator.provided(conditions_in(solved.setup))
        blocks += [
            Heading(prose.say("heading", "setup" if solved.model.observations else "setup-prior"), level),
            *narrator.taken(),
        ]
    plots = {} if detail == "answers" else _plots(solved)
    undefined = dict(_FUNCTIONS)
    for position, outcome in enumerate(solved.outcomes):
        number = (f"({letter(position)}) ",) if solved.outcomes[1:] else ()
        working = outcome_blocks(outcome, narrator, detail)
        own = (
            Heading((*number, *in_words("heading", outcome, solved, prose)), level),
            *([Paragraph(in_words("task", outcome, solved, prose))] if outcome.question.kind == "estimate" else []),
            *working,
            *(named_constants(outcome, prose) if detail == "answers" else _definitions(working, undefined, prose)),
            *([Picture(plots[outcome])] if outcome in plots else []),
        )
        blocks += [Section(replace(solved.model, decimals=True), own)] if _in_decimals(outcome, solved) else own
    return Section(solved.model, tuple(blocks))


def solution_document(solved: Solved, prose: Prose, detail: Detail = "standard", folds: bool = False) -> Document:
    return Document(
        user_text(" ".join(solved.exercise.title.split())), (solution_blocks(solved, prose, detail, folds),)
    )
