"""Reading an answer that is one of a few named things: an action, a label, or an event and its denial."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache

from sympy import Expr

from symbayes.marking.claims import Claim
from symbayes.marking.errors import WORDS, ambiguous
from symbayes.marking.expected import Expected
from symbayes.marking.forms import Quantity
from symbayes.marking.spelling import plain

HEDGE = re.compile(r"\b(?:not|never|no|either|maybe|unless)\b", re.IGNORECASE)
_AGAINST = re.compile(
    r"\b(?:dont|avoid|worst|worse|wrong|except|reject|unlikely|less likely|least (?:likely|probable)|or|if)\b"
    r"|\b(?:(?:anything|all) but|ruled out|impossible)\b"
    r"|\b(?:lowe|smalle)(?:r|st) (?!(?:posterior |expected |bayes )*(?:loss|risk|cost))"
    r"|\b(?:higher|highest|larger|largest|greater|greatest|bigger|more) (?:posterior |expected )*(?:loss|risk|cost)"
)
_CONCLUDES = re.compile(
    r"\b(?:so|thus|hence|therefore)\b|[⇒→]|(?<=\d)[.;,] (?=(?:we |i )?(?:choose|pick|select|take)\b)"
)
# What follows these is the reason for a choice, or what it is preferred to.
_GOES_ON = re.compile(
    r"\b(?:because|since|as|rather than|instead of|over|vs|versus|compared|preferred to)\b|, ?(?:and )?not\b"
    r"|\b(?:better|more (?:likely|probable)|(?:lower|smaller|less) (?:posterior |expected )*(?:loss|risk|cost)) than\b"
)
_ENDS_CLAUSE = re.compile(r"[(,:;\n]|\.(?!\d)| - ")
_ARTICLE = re.compile(r"(?:^A|\ba)(?= (?!is\b|has\b|or\b|and\b|with\b|because\b|since\b|as\b)[^\W\d])")


def choices_in(text: str, expected: Expected) -> list[Claim]:
    """Nothing if the text names no choice."""
    if not expected.words:
        return []
    words = {_spelling(word): label for word, label in expected.words.items()}
    text = re.sub(r"[ _]+", " ", _ARTICLE.sub("", text)).lower().strip()
    if "true" in words and text.rstrip(".") in ("yes", "no"):
        text = "true" if text[0] == "y" else "false"
    named = re.compile(
        rf"(?<!\w)({'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})(?:\w?ing|(?<=\w\w\w)s)?(?!\w)"
    )
    pieces = named.split(text)
    chosen = _labels(pieces, words)
    if not chosen or (expected.shape != "label" and re.search(r"\d", " ".join(pieces[::2]))):
        return []
    is_list = all(piece.strip(" ,") in ("or", "and", "/", "") for piece in pieces[2:-1:2])
    if chosen[1:] and is_list and not HEDGE.search(pieces[0]):
        return [Claim((Quantity(label),), "or") for label in chosen]
    if len(text.split()) > 2 * WORDS:
        raise ambiguous("Only the choice is asked for, and there is more here.")
    pieces = named.split(_decisive(text, named))
    chosen, rest = _labels(pieces, words), " ".join(pieces[::2])
    if len(chosen) != 1 or HEDGE.search(rest) or _AGAINST.search(rest):
        raise ambiguous("It is not clear which one is chosen. Give its name alone.")
    return [Claim((Quantity(chosen[0]),))]


@lru_cache(maxsize=256)
def _spelling(word: str) -> str:
    return plain(word.replace("_", " ")).lower()


def _labels(pieces: list[str], words: Mapping[str, Expr]) -> list[Expr]:
    return list(dict.fromkeys(words[word] for word in pieces[1::2]))


def _decisive(text: str, named: re.Pattern[str]) -> str:
    """The part that makes the choice, without the working before it or the reason after it."""
    refusal = re.match(r"(?:do not|not) ([^,;.]*)[,;.] ", text)  # do not wait, treat
    if refusal and named.search(text, refusal.end()) and named.search(refusal[1]):
        text = text[refusal.end() :]
    text = next(part for part in _CONCLUDES.split(text)[::-1] if named.search(part))
    first = named.search(text)
    assert first is not None
    if reason := _GOES_ON.search(text, first.end()):
        text = text[: reason.start()]
    clause = _ENDS_CLAUSE.search(text, first.end())
    if clause is None or re.search(r"[\d<>]", text[: clause.start()]):
        return text
    # The other choices may be named beside their figures, as in `treat (loss 6.7, and 33 for wait)`.
    rest = text[clause.end() :]
    is_listing = (re.match(r"\s*[-\d.]", rest) and clause.group() != "(") or re.search(rf"{named.pattern} ?\(", rest)
    has_figures = re.search(r"\d", rest) and not is_listing and not re.search(r"\b(?:or|but|maybe)\b", rest)
    return text[: clause.start()] if has_figures else text
