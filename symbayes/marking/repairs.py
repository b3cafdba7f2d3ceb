"""Looser habits of typing. They are allowed for only when an answer cannot be read as it stands."""

from __future__ import annotations

import re

from symbayes.marking.expected import Expected
from symbayes.marking.rewriting import Rewriting

_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?(?:/\d+)?%?"
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_POWERS = {"k": 3, "thousand": 3, "million": 6, "billion": 9}
_ROW = rf"{_NUMBER}(?: {_NUMBER})+"

# By the answers that they are for: any, a `list` of numbers, or those of one shape.
_REPAIRS = {
    "any": Rewriting(
        re.NOFLAG,
        ("", r" ?(?:[:;]-?[)D]|[☺-☻\U0001F300-\U0001FAFF])$", ""),
        ("", r"(?<=[\w)!]) [xX] (?=[\w(√])", " * "),  # 60 x θ^3
        ("", r"(?<=\d)'(?=\d{3}\b)", ""),  # 10'296
        ("", r"(?<=\d)'(?=\d)", "."),  # 3'67
        ("", r"(?<![\w)])\((\d+) (\d+)\)(?=.)", r"binomial(\1, \2)"),  # as it looks on the page
        ("", r"(?<=\d) ?‰", "e-3"),
        ("", r"(?<=\d) ?(k|thousand|million|billion)\.?$", lambda match: f"e{_POWERS[match[1]]}"),
    ),
    "number": Rewriting(
        re.NOFLAG,
        ("", r"(?<![\w.])[dD](\d+)\b", r"\1"),  # the die d6
        ("", r"(\d\.\d+%?) ?± ?\d*\.\d+%?", r"\1"),  # an estimate with its uncertainty
        ("", r"#(?=\d)|^± ?", ""),
        ("", rf"\bthe ({'|'.join(_ORDINALS)})\b", lambda match: str(_ORDINALS.index(match[1]) + 1)),
    ),
    "odds": Rewriting(
        re.NOFLAG,
        ("", r"(?<=\d) ?(?:[x*]$|(?:x|times)(?: (?:more|as) (?:likely|probable)\b[^\d]*|\.?$))", ""),
    ),
    "list": Rewriting(
        re.NOFLAG,
        ("", r"^\[1\] ", ""),  # as R prints a vector
        ("", r"^<(.*)>$", r"(\1)"),
        ("", r"(?<=[)\]])(?:\^ ?\{? ?[Tt] ?\}?|')", ""),  # transposed
        ("", rf"(?:(?<=[\[(=:])|^) ?({_ROW}) ?(?=[\])]|$)", lambda match: match[1].replace(" ", ", ")),  # [0.3 0.7]
        ("", r"(?<=\])\s+(?=\[)", ", "),
    ),
    "interval": Rewriting(
        re.NOFLAG,
        ("", r"\{ ?\w+ ?[:|] ?(.*)\}", r"\1"),  # {θ : a < θ < b}
        ("", rf"[(\[]({_NUMBER}) to ({_NUMBER})[)\]]", r"[\1, \2]"),
    ),
    "distribution": Rewriting(
        re.NOFLAG,
        ("", r"(?:(?<=\) )|(?<=[a-z] )|^)(?:α|alpha|∞)(?= [^=])", "∝"),  # the nearest sign on the keyboard
        ("", r"(?<=[A-Za-z]) ?~ ?(?=\()", ""),  # N~(0, 1)
        ("", r" ?\bd ?(?:[α-ω]|theta|lambda|mu)$", ""),  # the differential
    ),
}


def repaired(text: str, expected: Expected) -> str:
    for answers, repair in _REPAIRS.items():
        if answers in ("any", expected.shape) or (answers == "list" and expected.is_list):
            text = repair(text)
    return text
