"""The many ways to type one thing, made into one; and the few things that can be read in two ways."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from typing import Literal

from symbayes.marking.latex import without_latex
from symbayes.marking.phrases import in_plain_phrases
from symbayes.marking.vocabulary import takes_several_arguments
from symbayes.syntax.tokens import GREEK

_RAISED = re.compile(r"[⁰¹²³⁴-⁹⁺⁻⁽⁾ⁿⁱᵃᵇᶜᵈᵏᵐᵖʳˢᵗˣʸᵅᵝᶿ]+")
_LOWERED = re.compile(r"[₀-₉₊₋₌ᵢⱼₐₑₒₓₖₘₙₚₛₜ]+")
_SIGNS = {"-": "−–—‐‑‒", "*": "×·⋅∗•∙✕", "/": "÷⁄∕", "~": "∼˜", "|": "∣│", "≈": "≃≅≒", "'": "’′‘", "": "\ufeff\u200b"}
_SIGNS |= {"<=": "≤⩽≦", ">=": "≥⩾≧", "=": "≡", "⇒": "⟹∴", "...": "⋯"}
_SIGNS |= {"-": _SIGNS["-"] + "─", "±": "∓"}
_ONE_SIGN = str.maketrans({typed: sign for sign, spellings in _SIGNS.items() for typed in spellings})

_DIFFERENTIAL = re.compile(rf"(?<![A-Za-z])d ?(?=(?:{'|'.join(GREEK)}|[A-Za-z])(?![A-Za-z])|[α-ω])")
_SPACES = re.compile(r"[^\S\n]+")
_GREEK_ONLY = re.compile(r"[\x00-\x7fα-ω∝≈±∈∞∫√]*")  # which needs no change
_RAISED_POINT = re.compile(r"[^\d]*\d+·\d+ ?%?")
_SLASHED = re.compile(r"(?:\d*\.\d+%?|\d+%)(?: ?/ ?(?:\d*\.\d+%?|\d+%))+")  # 54% / 31% / 15%
_COMMAS = re.compile(r"(?<![\w.])\d+(?:,\d+)+(?:\.\d+)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")


def plain(text: str) -> str:
    """The text without LaTeX, raised or lowered letters, or second spellings of a sign."""
    text = without_latex(text).replace("`", "")
    if not (text.isascii() or _GREEK_ONLY.fullmatch(text)):
        text = _without_unicode(text)
    text = (text if text.isprintable() and "  " not in text else _SPACES.sub(" ", text)).strip()
    if "∫" in text:  # before the phrases, since dp may also be decimal places
        text = _with_differentials(text)
    text = in_plain_phrases(text)
    return _with_differentials(text) if "∫" in text else text


def _with_differentials(text: str) -> str:
    missing = text.count("∫") - text.count("∂")
    return _DIFFERENTIAL.sub(" ∂", text, count=missing) if missing > 0 else text


def _without_unicode(text: str) -> str:
    def flat(match: re.Match[str]) -> str:
        return unicodedata.normalize("NFKC", match.group())

    text = re.sub(
        r"([⁰¹²³⁴-⁹]+)[⁄/]([₀-₉]+)|[¼-¾⅐-⅞]", lambda m: "(({})/({}))".format(*re.split("[⁄/]", flat(m))), text
    )
    text = _RAISED.sub(lambda match: f"^({flat(match)})", text)
    text = _LOWERED.sub(lambda match: f"_{{{flat(match)}}}", text)
    text = unicodedata.normalize("NFD", text.replace("𝟙", " I").replace("≠", "!="))
    text = re.sub("[\u0304\u0305]", "_bar ", text).replace("\u0302", "_hat").replace("\u0303", "_tilde")
    signs = _ONE_SIGN | {ord("·"): "·"} if _RAISED_POINT.fullmatch(text) else _ONE_SIGN
    return unicodedata.normalize("NFKC", text.translate(signs)).translate(signs)


def spellings(text: str, is_list: bool = False) -> list[str]:
    """Each way to read a plain text. 2,286 may be 2286, 2.286 or two numbers, and 2½ a sum or a product."""
    if is_list and _SLASHED.fullmatch(text):
        text = text.replace("/", ", ")
    found = [text]
    if "," in text and _COMMAS.search(text):
        found = [_commas_as(text, role) for role in ("thousands", "decimal", "separator")] + [text] * is_list
    for cue, pattern, likelier in _TWO_WAYS:
        if cue in text and pattern.search(text):
            found = [*[pattern.sub(likelier, each) for each in found], *found]
    return list(dict.fromkeys(each.replace("·", "*") for each in found))


def _mixed_number(match: re.Match[str]) -> str:
    whole, top, bottom = match.groups()
    return f"({whole} + {top}/{bottom})" if int(top) < int(bottom) else match.group()


# Each has the reading that the grammar gives it, and a likelier one. First comes a cue that is quick to look for.
_TWO_WAYS: list[tuple[str, re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (")/(", re.compile(r"(?<![\w.^_/])(\d{1,9}) ?\(\((\d{1,9})\)/\((\d{1,9})\)\)(?!\^)"), _mixed_number),
    (
        "(",
        re.compile(r"(?:^|(?<=[=≈]))( ?-?\d+\.\d*)\((\d{1,9})\)$"),
        lambda match: match[1] + match[2] * 12,
    ),  # 0.58(3)
    ("10-", re.compile(r"(?<=\d\*10)-(?=\d+$)"), "^-"),  # 3.5 x 10-2, whose power was flattened when it was pasted
    (
        ":",
        re.compile(r"(?<![\w.*])\(?([\d.]+):([\d.]+)\)?(?= \* )|(?<= \* )\(?([\d.]+):([\d.]+)\)?"),
        r"(\1\3/\2\4)",
    ),  # odds
    ("·", re.compile("·"), "."),  # a raised decimal point
    ("e^", re.compile(r"\be\^(?:\(-([\d.]+)\)|-([\d.]+))([α-ω]|[a-z]+\b)(?![\^(_])"), r"e^(-\1\2\3)"),  # e^-7λ
]


def _commas_as(text: str, role: Literal["thousands", "decimal", "separator"]) -> str:
    """The text with each comma between digits in this role, or else in the nearest role that it can have."""

    def respelt(match: re.Match[str]) -> str:
        digits = match.group()
        opener, others = _surroundings(text, match.start(), match.end())
        is_parted_otherwise = ";" in others or ", " in others
        reasons = [role == "separator", takes_several_arguments(opener)]
        is_list = bool(opener) and (all(reasons) if is_parted_otherwise else any(reasons))
        is_list |= text[max(0, match.start() - 1)] == ","  # as in (k,1,10)
        may_be_decimal = digits.count(",") == 1 and "." not in digits
        if is_list or (role == "separator" and not may_be_decimal):
            return digits
        if _THOUSANDS.fullmatch(digits) and not (role == "decimal" and may_be_decimal):
            return digits.replace(",", "")
        return digits.replace(",", ".") if may_be_decimal else digits

    return _COMMAS.sub(respelt, text)


def _surroundings(text: str, start: int, end: int) -> tuple[str, str]:
    """The text up to the bracket that holds a stretch, and whatever else is directly inside that bracket."""
    others, opener = [], ""
    for positions, inward, outward in ((range(start - 1, -1, -1), ")]}", "([{"), (range(end, len(text)), "([{", ")]}")):
        depth = 0
        for position in positions[:300]:
            depth += (text[position] in inward) - (text[position] in outward)
            if depth < 0:
                opener = opener or text[max(0, position - 30) : position + 1] * (position < start)
                break
            if depth == 0:
                others.append(position)
    return opener, "".join(text[position] for position in sorted(others))
