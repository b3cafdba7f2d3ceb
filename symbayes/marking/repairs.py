"""Looser habits of typing. They are allowed for only when an answer cannot be read as it stands."""

from __future__ import annotations

import re
from collections.abc import Callable

from symbayes.marking.expected import Expected

_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?(?:/\d+)?%?"
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_POWERS = {"k": 3, "thousand": 3, "million": 6, "billion": 9}
_ROW = rf"{_NUMBER}(?: {_NUMBER})+"

# Each with the answers that it is for: any, a `list` of numbers, or those of one shape.
_REPAIRS: list[tuple[str, str, str | Callable[[re.Match[str]], str]]] = [
    ("any", r" ?(?:[:;]-?[)D]|[☺-☻\U0001F300-\U0001FAFF])$", ""),
    ("any", r"(?<=[\w)!]) [xX] (?=[\w(√])", " * "),  # 60 x θ^3
    ("any", r"(?<=\d)'(?=\d{3}\b)", ""),  # 10'296
    ("any", r"(?<=\d)'(?=\d)", "."),  # 3'67
    ("number", r"(?<![\w.])[dD](\d+)\b", r"\1"),  # the die d6
    ("number", r"(\d\.\d+%?) ?± ?\d*\.\d+%?", r"\1"),  # an estimate with its uncertainty
    ("any", r"(?<![\w)])\((\d+) (\d+)\)(?=.)", r"binomial(\1, \2)"),  # as it looks on the page
    ("any", r"(?<=\d) ?‰", "e-3"),
    ("any", r"(?<=\d) ?(k|thousand|million|billion)\.?$", lambda match: f"e{_POWERS[match[1]]}"),
    ("number", r"#(?=\d)|^± ?", ""),
    ("number", rf"\bthe ({'|'.join(_ORDINALS)})\b", lambda match: str(_ORDINALS.index(match[1]) + 1)),
    ("odds", r"(?<=\d) ?(?:[x*]$|(?:x|times)(?: (?:more|as) (?:likely|probable)\b[^\d]*|\.?$))", ""),
    ("list", r"^\[1\] ", ""),  # as R prints a vector
    ("list", r"^<(.*)>$", r"(\1)"),
    ("list", r"(?<=[)\]])(?:\^ ?\{? ?[Tt] ?\}?|')", ""),  # transposed
    ("list", rf"(?:(?<=[\[(=:])|^) ?({_ROW}) ?(?=[\])]|$)", lambda match: match[1].replace(" ", ", ")),  # [0.3 0.7]
    ("list", r"(?<=\])\s+(?=\[)", ", "),
    ("interval", r"\{ ?\w+ ?[:|] ?(.*)\}", r"\1"),  # {θ : a < θ < b}
    ("interval", rf"[(\[]({_NUMBER}) to ({_NUMBER})[)\]]", r"[\1, \2]"),
    ("distribution", r"(?:(?<=\) )|(?<=[a-z] )|^)(?:α|alpha|∞)(?= [^=])", "∝"),  # the nearest sign on the keyboard
    ("distribution", r"(?<=[A-Za-z]) ?~ ?(?=\()", ""),  # N~(0, 1)
    ("distribution", r" ?\bd ?(?:[α-ω]|theta|lambda|mu)$", ""),  # the differential
]


def repaired(text: str, expected: Expected) -> str:
    shapes = {"any", expected.shape, "list" if expected.is_list else ""}
    for shape, pattern, replacement in _REPAIRS:
        if shape in shapes:
            text = re.sub(pattern, replacement, text)
    return text
