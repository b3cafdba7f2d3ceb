"""Each step, sent to the checker for its kind of claim; and what came of it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from sympy import Expr, Tuple

from symbayes.algebra.facts import Facts
from symbayes.errors import OutOfTime, Unsolved
from symbayes.expressions.core import Indicator, parts
from symbayes.expressions.held import Named, Plus, Times
from symbayes.expressions.notation import ELLIPSIS
from symbayes.inference.outcomes import Solved, entries
from symbayes.limits import time_limit
from symbayes.model.records import Model
from symbayes.steps import Claim, Step, conditions_in, flattened
from symbayes.verify import extremes, identities, samples
from symbayes.verify.forms import Forms
from symbayes.verify.verdicts import Inconclusive

SECONDS_FOR_A_STEP = 5.0
SECONDS_IN_ALL = 30.0


@dataclass(frozen=True, repr=False)
class Report:
    """The steps that passed, those that are false, and those that could not be checked. Remarks claim nothing."""

    verified: list[Step] = field(default_factory=list)
    failed: list[Step] = field(default_factory=list)
    unchecked: list[Step] = field(default_factory=list)

    def __repr__(self) -> str:
        counts = f"{len(self.verified)} steps verified, {len(self.failed)} failed, {len(self.unchecked)} unchecked"
        doubts = [("failed", step) for step in self.failed] + [("unchecked", step) for step in self.unchecked]
        return "\n".join([counts, *[f"  {word}: {_in_brief(step)}" for word, step in doubts[:10]]])


def _in_brief(step: Step) -> str:
    try:
        text = repr(step)
    except ValueError:  # Python refuses to print a very long integer
        text = f"Step({step.claim.value}, {step.reason!r})"
    return text if len(text) <= 200 else text[:197] + "..."


def verify(solved: Solved) -> Report:
    return verify_steps([solved.setup, *[outcome.steps for outcome in solved.outcomes]], solved.model)


def verify_steps(derivations: Iterable[Sequence[Step]], model: Model | None = None) -> Report:
    """Check each step once. A condition that a derivation states anywhere is assumed throughout it."""
    checker, report = _Checker(model), Report()
    with time_limit(SECONDS_IN_ALL):
        for steps in derivations:
            conditions = conditions_in(steps)
            for step in steps:
                checker.judge(step, conditions)
    for step, verdict in checker.verdicts.items():
        (report.unchecked if verdict is None else report.verified if verdict else report.failed).append(step)
    return report


class _Checker:
    def __init__(self, model: Model | None) -> None:
        matrices = [frozenset(v.symbols) for v in model.variables if v.shape == "matrix"] if model else []
        self.model, self.form = model, Forms(matrices)
        self.tries = [self.form, Forms(matrices, is_guided=True)]
        self.verdicts: dict[Step, bool | None] = {}

    def judge(self, step: Step, conditions: Sequence[Expr]) -> None:
        if step in self.verdicts:
            return
        for substep in step.substeps:
            self.judge(substep, conditions)
        if step.claim is not Claim.REMARK:
            for form in self.tries:  # sampling may have missed a narrow peak, so a failure gets a second look
                self.form, self.verdicts[step] = form, None
                with suppress(Inconclusive, Unsolved, OutOfTime, RecursionError), time_limit(SECONDS_FOR_A_STEP):
                    self.verdicts[step] = self._holds(step, step.facts.assuming(*conditions))
                if self.verdicts[step] is not False:
                    break

    def _holds(self, step: Step, facts: Facts) -> bool:
        if step.claim is Claim.TABLE:
            return self._table(step, facts)
        if step.claim in (Claim.EQUAL, Claim.DEFINITION):
            return self._equal(step, facts) and self._sample(step, facts)
        left, xs = self.form(step.left), step.variables
        match step.claim:
            case Claim.PROPORTIONAL:
                return identities.proportional(left, self.form(step.right), facts, xs) and self._sample(step, facts)
            case Claim.DISTRIBUTED:
                return identities.distributed(left, self.form(step.right), facts, xs)
            case Claim.SIGN:
                return identities.has_sign(left, int(_given(step.right)), step.details.get("weak", False), facts)
            case Claim.SOLVES:
                return all(identities.solves(left, xs[0], self.form(root), facts) for root in _given(step.right))
            case Claim.MAXIMISES if isinstance(top := _given(step.right)[0], Tuple):
                simplex = step.details.get("simplex", False)
                return extremes.maximises_jointly(left, xs, list(map(self.form, top)), simplex, facts)
            case Claim.MAXIMISES:
                return extremes.maximises(left, xs[0], list(map(self.form, _given(step.right))), facts)
            case Claim.UNBOUNDED:
                return extremes.unbounded(left, xs[0], self.form(step.right), facts)
            case _:
                return extremes.diverges(left, [self.form(step.details["end"])] if "end" in step.details else [], facts)

    def _equal(self, step: Step, facts: Facts) -> bool:
        """Entry by entry, for an interval, a vector or a matrix; and the answer's other form, if it is a formula."""
        ours, theirs = (list(entries(_unnamed(side))) for side in (step.left, step.right))
        if len(ours) != len(theirs):
            return False
        for a, b in zip(ours, theirs, strict=True):
            if a != b and not identities.equal(self.form(a), self.form(b), facts):
                return False
        if (written := step.details.get("written")) is not None and len(theirs) == 1:
            with suppress(Inconclusive):
                return identities.equal(self.form(written), self.form(theirs[0]), facts)
        return True

    def _sample(self, step: Step, facts: Facts) -> bool:
        """Where the right side is named Π f(xᵢ), it is that product. The f on the page leaves out its support."""
        verdicts = []
        for product in samples.products(step.right, self.model):
            formula = self.form(step.right)
            support = [part for part in parts(formula) if isinstance(part, Indicator) and _is_factor(part, formula)]
            ours = Times(self.form(product), *support)
            if step.claim is Claim.PROPORTIONAL:
                verdicts.append(identities.proportional(ours, formula, facts, step.variables))
            else:
                verdicts.append(identities.equal(ours, formula, facts))
        return any(verdicts) or not verdicts

    def _table(self, step: Step, facts: Facts) -> bool:
        """Its relations hold, and each column that is shown in full adds up to its total."""
        verdicts = [self.verdicts[substep] for substep in flattened(step.substeps) if substep in self.verdicts]
        table = step.details.get("table")
        if table and not step.details.get("more") and not any(ELLIPSIS in row or None in row for row in table.rows):
            for column, total in zip(zip(*table.rows, strict=True), table.totals, strict=False):
                if total is not None:
                    verdicts.append(identities.equal(self.form(Plus(*column)), self.form(total), facts))
        if False not in verdicts and (None in verdicts or not verdicts):
            raise Inconclusive
        return all(verdicts)


def _is_factor(part: Expr, form: Expr) -> bool:
    return part == form or (isinstance(form, Times) and any(_is_factor(part, factor) for factor in form.args))


def _given(side: Expr | None) -> Expr:
    if side is None:
        raise Inconclusive
    return side


def _unnamed(side: Expr | None) -> Expr:
    return _unnamed(side.args[1]) if isinstance(side, Named) else _given(side)
