"""Answers that fail by the letter of the policy, and that a teacher might well pass. They go to the instructor."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from symbayes.expressions.core import holds, symbols_in
from symbayes.expressions.held import Decimal, Over
from symbayes.marking.claims import Claim
from symbayes.marking.forms import Absence, Density, Form, Numbers, Quantity, Table, formulas_in
from symbayes.marking.judge import Judge
from symbayes.marking.numbers import is_near

_ROUGHLY = 0.1
_ROUNDED = "This is right only as far as the rounded numbers in it go."


def has_rounded_formula(form: Form, key: Form) -> bool:
    """A family's parameters are judged as decimals. The coefficients of a formula cannot be."""
    if isinstance(form, Table):
        has_working = len(dict(form.cells)) < len(form.cells)
        return (form.proportional or has_working) and any(holds(cell.expr, Decimal) for _, cell in form.cells)
    if isinstance(form, Numbers):
        has_working = any(not end.decimal and holds(end.expr, Decimal) for end in form.entries)  # x̄ - 1.96 s/√n
        return form.margin is not None or (form.kind == "interval" and has_working)
    if isinstance(form, Quantity):  # 1 in 8.6
        return isinstance(form.expr, Over) and form.expr.args[0] == 1 and isinstance(form.expr.args[1], Decimal)
    if not isinstance(form, Density):
        return False
    families = [{(each.family, each.shift) for each in getattr(side, "components", ())} for side in (form, key)]
    if form.components and families[0] == families[1]:  # N(55.8, 1/0.26)
        entries = [entry for each in form.components for typed in each.arguments.values() for entry in typed]
        return any(not entry.decimal and holds(entry.expr, Decimal) for entry in entries)
    return holds(form.formula, Decimal)


def doubt_about(claims: Sequence[Claim], right: Sequence[Form | None], key: Form, judge: Judge) -> str | None:
    """Why a person should look. `right` has the right reading of each member that has one."""
    wrong = [claim for claim, form in zip(claims, right, strict=True) if not form]
    # In `∝ θ⁷(1 - θ)⁵, so Beta(7, 5)` the conclusion is the answer, and it is wrong.
    last = claims[-1].options[0]
    is_family = isinstance(last, Density) and bool(last.components)
    concludes_wrongly = is_family and claims[-1].link in ("so", "~") and not right[-1]
    if not concludes_wrongly and any(claim.is_aside and (any(right) or not claim.link) for claim in claims[1:]):
        return "There are several statements here, and it is not clear which is the answer."
    if (
        not right[0]
        and not getattr(claims[0].options[0], "proportional", True)
        and claims[1:2]
        and claims[1].link == "~"
    ):
        return "This gives the distribution of something other than the variable itself."
    if any(right) and all(
        form or _is_right_but_for_rounding(claims, right, k, key, judge) for k, form in enumerate(right)
    ):
        return "One member of the chain is right, and another only as far as the rounded numbers in it go."
    is_chain = all(claim.link in ("=", "≈") for claim in claims[1:])
    if right[0] and is_chain and all(_is_rough_fraction(claim, key, judge) for claim in wrong):
        return "The first member is right, and a fraction after it is only near."
    doubts = [next(filter(None, (_doubt(claim, form, key, judge) for form in claim.options)), None) for claim in wrong]
    return doubts[0] if all(doubts) else None


def links_beside(claims: Sequence[Claim], k: int) -> set[str]:
    """The signs on either side of a member of a chain."""
    return {each.link for each in claims[max(k, 1) : k + 2] if not each.is_aside}


def _is_right_but_for_rounding(
    claims: Sequence[Claim], right: Sequence[Form | None], k: int, key: Form, judge: Judge
) -> bool:
    """Working such as the 1 - 0.2403 of `1 - 0.2403 = 0.7597`, or the coarse decimal of `4/7 ≈ 0.6`."""
    links, is_working = links_beside(claims, k), any(right[k + 1 :])
    for form in claims[k].options:
        has_decimals = getattr(form, "margin", None) or any(holds(each, Decimal) for each in formulas_in(form))
        if is_working and links & {"=", "≈"} and has_decimals and judge.relaxed(rounded=True).agrees(form, key):
            return True
    return "≈" in links and any(judge.relaxed(digits=1).agrees(form, key) for form in claims[k].options)


def _is_rough_fraction(claim: Claim, key: Form, judge: Judge) -> bool:
    """The 1/21 of `0.047, about 1 in 21`."""
    form = claim.options[0]
    if claim.link != "≈" or not (isinstance(form, Quantity) and isinstance(key, Quantity)):
        return False
    return isinstance(form.expr, Over) and is_near(form.expr, key.expr, judge.trials.points()[0], _ROUGHLY)


def _doubt(claim: Claim, form: Form, key: Form, judge: Judge) -> str | None:
    if has_rounded_formula(form, key) and judge.relaxed(rounded=True).agrees(form, key):
        return _ROUNDED
    if claim.link == "~" and isinstance(form, Density) and judge.relaxed(any_constant=True).agrees(form, key):
        return "It is not clear whether ~ means `is proportional to`."
    if (
        isinstance(form, Numbers)
        and form.kind == "interval"
        and judge.agrees(Numbers(form.kind, form.entries[::-1]), key)
    ):
        return "The ends of the interval are in the wrong order."
    is_one_number = isinstance(form, Density) and not form.components and symbols_in(form.formula).isdisjoint(form.xs)
    if is_one_number and isinstance(key, Table) and len(key.cells) == 2:
        return "This is one number, and each hypothesis has a probability. Say which is whose."
    if claim.is_vague and isinstance(form, Density) and judge.relaxed(any_support=True).agrees(form, key):
        return "It is not clear on which range this holds. Give the range in figures."
    if claim.is_vague and isinstance(key, Numbers) and judge.agrees(form, replace(key, kind="set")):
        return "It is not clear which number is which. Name them as the problem does."
    if isinstance(key, Absence) and isinstance(form, Absence) and not form.points:
        return "It is not clear that this gives the reason why there is no single answer."
    if isinstance(form, Absence) and not isinstance(key, Absence) and claim.is_vague:
        return "It is not clear that this says there is no answer."
    if isinstance(key, Absence) and any(judge.agrees(form, point) for point in key.points):
        return "This is one of several answers that are tied."
    return None
