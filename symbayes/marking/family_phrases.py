"""Distributions that are described in words, or in a book's shorthand, as calls of a family."""

from __future__ import annotations

import re
from itertools import pairwise

from symbayes.marking.rewriting import Rewriting
from symbayes.marking.vocabulary import FAMILY_IN_WORDS

_CALL = rf"\b(?:{FAMILY_IN_WORDS}|N) ?\([^()]*\)"
_NUMBER = r"[\d./]+"
_T = r"t_\{?([^{} ()]+)\}?(?!\w| ?[(}])"


def _as_call(match: re.Match[str]) -> str:
    arguments = re.sub(r",? and |; ", ", ", match[2])
    arguments = re.sub(r"(?:^|(?<=, ))(?:(?:an?|the|[Ii]ts|The|posterior) )+(?=[a-z]{2})| parameter\b", "", arguments)
    arguments = re.sub(r"([^ ,]+) (?:degrees of freedom|df|d\.f\.|dof)(?=,|$)", r"df = \1", arguments)
    is_bracketed = re.fullmatch(r"\([^()]*\)", arguments)
    return match[1] + (arguments if is_bracketed else f"({arguments})")


def _as_run(match: re.Match[str]) -> str:
    values = [int(each[:18]) for each in match[1].split(",")]
    is_run = all(b - a == 1 for a, b in pairwise(values))
    return f"Uniform({values[0]}, {values[-1]})" if is_run else match[0]


# `a normal with mean 3 and variance 2` becomes normal(mean 3, variance 2).
with_families_as_calls = Rewriting(
    re.IGNORECASE,
    ("-1", r"(?:Γ|\bgamma) ?\^[({]?-1[)}]?(?= ?\()", "InverseGamma"),
    ("~", r"^1/([^~|]+?)( ?\|[^~]*)? ?~ ?(?:Γ|gamma|ga) ?\(([^=]*?)(?:rate ?= ?)?([^=,]*)\)", r"\1 ~ IG(\3\4)"),
    ("trunc", rf"\btrunc(?:ated)?[- ]?({FAMILY_IN_WORDS}) ?\((.*),([^,]*),([^,]*)\)$", r"\1(\2) on [\3,\4]"),
    (
        "uniform",
        r"\buniform(?:ly)?(?: distribut\w+)? (?:on|over|in) (?:the interval )?(?=[(\[][^()]*[)\]]\.?$)",
        "Uniform",
    ),
    ("uniform", r"\buniform(?:ly)?(?: distribut\w+)? (?:between|from) (\S+) (?:and|to) (\S+?)\.?$", r"Uniform(\1, \2)"),
    ("start", r"\),? (?:starting|that starts) (?:at|from) ([01])\b", r", start = \1)"),
    (
        "uniform",
        r"\buniform(?:ly)?(?: distribut\w+)? (?:on|over|in) \{(\w+),[^{}]*\.\.\.,? ?(\w+)\}",
        r"Uniform(\1, \2)",
    ),
    ("uniform", r"\buniform(?:ly)?(?: distribut\w+)? (?:on|over|in) \{(\d+(?:, ?\d+)+)\}", _as_run),
    ("ln", r"\b(?-i:LN)(?= ?\([^()]*, )", "LogNormal"),
    ("geometric", r"\bbeta[- ]?geometric ?\(", "BetaNegativeBinomial(1, "),
    ("pareto", r"\bpareto(?:,? type|-)? ?(?:ii|2)\b", "Lomax"),
    ("inv", r"\b(?:scaled[- ])?inv(?:erse)?[- ]chi[- ]?squared?\b", "ScaledInvChiSquared"),
    ("inverse‖negative‖beta-‖beta b‖log", r"\b(inverse|negative|beta|log)[- ](gamma|binomial|normal)\b", r"\1\2"),
    ("student‖distribution", r"\bstudent(?: is)?[- ]t\b|\bt(?=[- ]distribution)", "StudentT"),
    ("t_", rf"(-?{_NUMBER}) ?\+ ?({_NUMBER}|sqrt\([^()]*\)|√{_NUMBER}) ?\*? ?{_T}", r"StudentT(\3, \1, scale = \2)"),
    ("t_", rf"^\((\w+) ?- ?({_NUMBER})\) ?/ ?([^~|]+)(?:\|[^~]*)?~ ?{_T}", r"\1 ~ StudentT(\4, \2, scale = \3)"),
    ("t_", rf"(?:^|(?<=~))\s*{_T}$", r"StudentT(\1, 0, 1)"),
    (") +‖), +‖shifted", rf"({_CALL}),? (?:\+|shifted (?:up |right )?by) (\w+)$", r"\2 + \1"),
    ("~", r"^\(?(\w+) ?- ?(\w+)\)?( ?\|[^~]*)? ?~", r"\1 ~ \2 +"),  # n - 4 ~ Poisson(7)
    ("weight", rf"({_CALL}) and (?:an? )?({_CALL}),? with weights ({_NUMBER}) and ({_NUMBER})", r"\3 \1 + \4 \2"),
    ("with", rf"({_CALL}) with (?:probability|weight) ({_NUMBER})(?:,? and |[,;] )(?={_CALL})", r"\2 \1 + "),
    ("with", rf"(?<=\+ )({_CALL}) with (?:probability|weight) ({_NUMBER})", r"\2 \1"),
    (
        "mean‖shape‖α‖alpha‖μ",
        rf"^((?:mean|shape|α|alpha|μ)\b[^()]*), (?:so )?(?:it is )?(?:an? )?({FAMILY_IN_WORDS})(?: distribution)?\.?$",
        r"\2, \1",
    ),
    ("cent", r"\bcent(?:re|ere)d (?:at|on) (\S+?),?(?: with| and)? (?=sd|var)", r"mean \1, "),
    ("=", r"\b(a|α|alpha) ?= ?(b|β|beta) ?= ?([\d./]*\d)", r"\1 = \3, \2 = \3"),
    (")", rf"^((?:mean|shape|α|alpha|a|μ)\b[^()]*) \(({FAMILY_IN_WORDS})(?: distribution)?\)\.?$", r"\2, \1"),
    (". ‖; ", rf"\b({FAMILY_IN_WORDS})((?: distribution)?)[.;] (?=(?:its|the) )", r"\1\2 with "),
    ("distribution", rf"\b({FAMILY_IN_WORDS})[- ]distribution ?(?=\()", r"\1"),
    (
        " ",
        rf"\b(?:an? )?({FAMILY_IN_WORDS})(?:[- ]distribution| density| dist\.?|ly distributed|[- ]distributed)?"
        r"(?:,? with|,|:| -|(?= \d[^ ]*,| (?:mean|shape|rate)\b)) "
        r"(?:(?:the )?(?:updated |new |shape (?=parameters))?(?:parameters?|params):? )?(.*[\d+].*?)\.?$",
        _as_call,
    ),
)
