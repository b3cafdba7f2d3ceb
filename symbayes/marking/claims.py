"""What an answer claims, once it has been read; and how its labels are told from its values."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sympy import Expr

from symbayes.marking.errors import UnknownName
from symbayes.marking.forms import Density, Form
from symbayes.marking.items import INEQUALITIES, Items, at, has, unwrapped, walk
from symbayes.marking.sentences import EQUATING, Member
from symbayes.marking.vocabulary import NEED_NO_BRACKETS
from symbayes.syntax.tokens import GREEK

_NAMING = ("p", "P", "Pr", "f", "g", "h", "q", "m", "pi", "L", "E", "V", "Var", "var", "sd", "SD", "BF", "odds", "O")
_LISTING = {"and", "maybe", "perhaps", "possibly"}


@dataclass(frozen=True)
class Claim:
    """One member of a chain."""

    options: tuple[Form, ...]  # several, where conventions differ
    link: str = ""
    is_aside: bool = False  # it stands apart from what came before, and so may be about something else
    is_vague: bool = False  # words were passed over that may cut a range, order a list, or be about something else


def signature(readings: Sequence[Sequence[Claim]]) -> Hashable:
    """Equal for two answers that claim the same, however they were spelt."""
    claims = [(k, claim) for k, reading in enumerate(readings) for claim in reading]
    return tuple([(k, c.link, c.is_aside, c.is_vague, *map(_content, c.options)) for k, c in claims])


def _content(form: Form) -> Hashable:
    if not isinstance(form, Density):
        return form
    named = [(c.family, c.parameters.signature, c.weight, c.shift, c.of, *c.arguments.items()) for c in form.components]
    return form.xs, form.formula, form.support, form.proportional, *named


def is_name(items: Items) -> bool:
    """Whether the items only name a quantity: θ_MAP, σ², θ*, θ | X, P(k = 7) or p(θ | X)."""
    first, rest = at(items, 0), items[1:]
    if first.kind != "name":
        return first.kind == "group" and _names_several(first.inside, rest)
    if first.text in NEED_NO_BRACKETS:  # as in `log of 2`
        return False
    if at(rest, 0).text == "_":
        rest = rest[2:]
    if at(rest, 0).text == "^" and [item.text for item in unwrapped(rest[1:2])] in (["2"], ["*"], ["MAP"]):
        rest = rest[2:]
        rest = rest[2:] if at(rest, 0).text == "_" else rest
    if len(rest) == 1 and rest[0].kind == "group" and first.text.split("_")[0] in _NAMING:
        inside = rest[0].inside
        return has(inside, "|", "=", *INEQUALITIES, ";") or not has(inside[:-1], "+", "-", "*", "/", "^")
    return not rest or [item.text for item in rest] in (["*"], ["+"]) or sum(item.text == "|" for item in rest) == 1


def _names_several(inside: Items, rest: Items) -> bool:
    """(θ | X), (a, b), or (a, b) | X."""
    is_listing = all(item.kind in ("name", "group") or item.text == "," for item in walk(inside))
    if rest:
        return is_listing and rest[0].text == "|"
    return has(inside, "|") or (is_listing and has(inside, ","))


def holds_notation(items: Items) -> bool:
    """Whether there is a probability among the items, as in P(T | D) P(D) / P(T) or P(T and D) / P(T)."""
    if any(sum(each.text == "|" for each in item.inside) == 1 for item in walk(items)):
        return True
    return any(a.text in ("P", "Pr") and any(i.kind == "name" for i in b.inside) for a, b in pairwise(walk(items)))


def introduces(following: Member | None) -> bool:
    """Whether what stands before this member may be its label."""
    return following is not None and following.link in (*EQUATING, "")


def stands_apart(member: Member, labelled: bool) -> bool:
    return member.link != "or" and (labelled or member.link in ("so", "") or bool(set(member.words) - _LISTING))


def unknown_names(strays: frozenset[Expr]) -> UnknownName:
    names = sorted(symbol.name[:30] for symbol in strays)
    is_word = any(len(name) > 2 and name not in GREEK for name in names)
    message = f"The problem does not say what {' or '.join(names[:3])} stands for."
    return UnknownName(message, "malformed" if is_word else "ambiguous")
