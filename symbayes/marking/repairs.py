"""Looser habits of typing. They are allowed for only when an answer cannot be read as it stands."""

from __future__ import annotations

import re

from symbayes.marking.expected import Expected
from symbayes.marking.rewriting import Rewriting

_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?(?:/\d+)?%?"
_OPENING = "(?:^|(?<=is )|(?<== )|(?<=about ))"
_TEENS = "thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_WHOLE = f"one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|{_TEENS}|twenty"
_PART = f"third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|{_TEENS.replace('|', 'th|')}th|twentieth"
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_POWERS = {"k": 3, "thousand": 3, "million": 6, "billion": 9}
_ROW = rf"{_NUMBER}(?: {_NUMBER})+"


def _whole(match: re.Match[str]) -> str:
    return str(_WHOLE.split("|").index(match[match.lastindex or 0].lower()) + 1)


def _fraction(match: re.Match[str]) -> str:
    top, part = (word.lower() for word in match.groups())
    parts = {"half": 2, "quarter": 4} | {word: k for k, word in enumerate(_PART.split("|"), 3)}
    return f"{1 if top == 'a' else _WHOLE.split('|').index(top) + 1}/{parts[part]}"


# By the answers that they are for: any, a `list` of numbers, or those of one shape.
_REPAIRS = {
    "words": Rewriting(
        re.IGNORECASE,
        ("", rf"{_OPENING}(a|{_WHOLE})[ -](half|quarter|{_PART})s?\.?$", _fraction),  # two thirds
        ("", rf"{_OPENING}({_WHOLE})(?:\.?$|(?= to | thousand| million))|\b({_WHOLE})(?=[- ]sided)", _whole),
        ("", rf"(?<=\d to )({_WHOLE})\b", _whole),
    ),
    "any": Rewriting(
        re.NOFLAG,
        ("", r" ?(?:[:;]-?[)D]|[☺-☻\U0001F300-\U0001FAFF])$", ""),
        ("", r"(?<=[\w)!]) [xX] (?=[\w(√])", " * "),  # 60 x θ^3
        ("", r"(?<=\d)'(?=\d{3}\b)", ""),  # 10'296
        ("", r"(?<=\d)'(?=\d)", "."),  # 3'67
        ("", r"(?<![\w)])\((\d+) (\d+)\)(?=.)", r"binomial(\1, \2)"),  # as it looks on the page
        ("", r'(?<=\d)["″]', ""),  # inches
        ("", r"(?<=\d) ?‰", "e-3"),
        ("", r"(?<=\d) ?(k|thousand|million|billion)\.?$", lambda match: f"e{_POWERS[match[1]]}"),
    ),
    "number": Rewriting(
        re.NOFLAG,
        ("", r"(?<![\w.])[dD](\d+)\b", r"\1"),  # the die d6
        ("", r"(\d\.\d+%?) ?± ?\d*\.\d+%?", r"\1"),  # an estimate with its uncertainty
        ("", r"\b(?:the )?sample (?:mean|average|proportion)\.?$", "samplemean"),
        ("", r"(?<=[\d)]) ?[ghms](?:\^\(?-?[123]\)?)?$", ""),  # 300h
        ("", r"\b(p(?:norm|beta|gamma)\(.*), ?lowertail ?= ?F(?:ALSE)?\)", r"(1 - \1))"),
        ("", r"\b([dp]norm\([^=]*)(?:mean|loc) ?=([^=]*,) ?(?:sd|scale) ?=", r"\1\2"),
        ("", r"\b(pgamma\([^=]*)shape ?=([^=]*,) ?rate ?=", r"\1\2"),
        ("", r"(?<=[\d%]) ?[<>] ?(?:0?\.5|1/2|50 ?%|0?\.05|0?\.95)(?=,? (?:so|hence|thus)\b)", ""),  # a threshold
        ("", r"#(?=\d)|^± ?", ""),
        ("", rf"\bthe ({'|'.join(_ORDINALS)})\b", lambda match: str(_ORDINALS.index(match[1]) + 1)),
    ),
    "odds": Rewriting(
        re.NOFLAG,
        ("", r"(?<=\d) ?[<>] ?(?:1|3|10)(?=,? (?:so|hence|thus)\b)", ""),  # a threshold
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
        ("", rf"^([A-Za-z]+) ({_ROW})$", lambda match: f"{match[1]}({match[2].replace(' ', ', ')})"),  # beta 8 6
        ("", r"(?<=[A-Za-z]) ?~ ?(?=\()", ""),  # N~(0, 1)
        ("", r" ?\bd ?(?:[α-ω]|theta|lambda|mu)$", ""),  # the differential
    ),
}


def repaired(text: str, expected: Expected) -> str:
    for answers, repair in _REPAIRS.items():
        if answers in ("words", "any", expected.shape) or (answers == "list" and expected.is_list):
            text = repair(text)
    return text
