"""An answer cut into its members, with the signs and words between them: `The MAP is 7/12 ≈ 0.583` has two."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from symbayes.marking.errors import MEMBERS, WORDS, Unreadable, ambiguous, too_costly
from symbayes.marking.items import ARITHMETIC, INEQUALITIES, Item, Items, at, has, split, walk, with_words
from symbayes.marking.vocabulary import Vocabulary, family_named, words
from symbayes.syntax.tokens import GREEK

Role = Literal["plain", "conclusion", "remark", "reason"]

# What each sign or word between two members says of them, the strongest first. "" is any other word.
_LINKS = {
    "or": "or",
    "∝": "∝",
    "~": "~",
    "=": "= is are be gives",
    "≈": "≈ approx approximately about roughly around rounded rounds",
    ":": ":",
    "∪": "∪",
    "to": "to .. ...",
    "so": "⇒ → so thus hence therefore then",
    ",": ", ; and",
}
_LINK_OF = {text: link for link, texts in _LINKS.items() for text in texts.split()} | {"\n": ","}
_SEPARATORS = {*_LINK_OF, ".", "?"}
EQUATING = ("=", "≈", "∝", "~", ":")
_OPENS_CONDITION = words("for if on where when over with support provided whenever given assuming")
_OTHERWISE = ("otherwise", "elsewhere", "else")
# The signs and words that open a statement, each with the role that it gives it, if any.
OPENS: dict[str, Role | None] = dict.fromkeys((",", ";", "\n", ".", "and", "but", "while", "whereas"))
OPENS |= dict.fromkeys(("so", "thus", "hence", "therefore", "then", "giving", "yields", "⇒", "→"), "conclusion")
OPENS |= dict.fromkeys(("where", "with", "assuming", "using", "compared", "versus", "vs"), "remark")
OPENS |= dict.fromkeys(("because", "since"), "reason")
_NOT_IN_A_FORMULA = {*_SEPARATORS, *_OTHERWISE, *OPENS, "in"}
_NOT_PROSE = {*GREEK, "oo", "xbar", "ybar", "log", "ln", "exp", "sqrt"}
# Words that would change the answer, or that belong to a program, and so cannot be passed over.
MEANINGFUL = words(
    """not no never except unless wrong incorrect false less more greater smaller larger bigger higher than least most
    above below under exceeds minus plus negative times twice double triple half halved third thirds quarter quarters
    squared cubed square root power divided multiplied over reciprocal inverse opposite complement factorial
    hundred thousand million billion trillion one two three four five six seven eight nine ten permille ppm
    subtracted added reversed swapped outside against between import exec eval print return while def del drop select"""
)


@dataclass
class Member:
    link: str  # how it is joined to what came before: a key of _LINKS, or ""
    items: list[Item]
    words: list[str] = field(default_factory=list)  # those just before it
    otherwise: bool = False  # it is followed by `otherwise`
    line: int = 1

    @property
    def is_condition(self) -> bool:
        """Whether it says where something holds, as do 0 < θ < 1, θ ∈ [0, 1] and `on [0, 1]`."""
        is_aside = len(self.items) == 1 and self.items[0].text == "()"
        inside = self.items[0].inside if is_aside else self.items
        is_range = has(inside, ",", ";") if is_aside else len(inside) == 1 and has(inside[0].inside, ",", ";")
        return has(inside, *INEQUALITIES, "∈") or (is_range and any(word in _OPENS_CONDITION for word in self.words))


def is_one_formula(items: Items) -> bool:
    """Whether there is no word, no link and no aside, as in most answers."""
    for position, item in enumerate(items):
        is_apart = position and item.kind == "group" and not item.tight
        if is_apart or item.kind == "word" or item.text in _NOT_IN_A_FORMULA:
            return False
    return bool(items)


def members_of(
    items: Items, vocabulary: Vocabulary, allowed: tuple[str, ...] = (), strictly: bool = True
) -> list[Member]:
    """`allowed` are words that the caller gives a meaning to. Working is not read `strictly`: its prose is its own."""
    if is_one_formula(items):
        return [Member("", list(items))]
    if strictly and sum(item.kind == "word" for item in items) > WORDS:
        raise ambiguous(f"There are more than {WORDS} words here. Give the answer alone.")
    members: list[Member] = []
    between: list[Item] = []
    is_open = False
    items = _with_labels(_without_subject(with_asides(items, vocabulary)))
    for position, item in enumerate(items):
        if strictly and item.kind == "word" and item.text not in allowed and _matters(item, at(items, position + 1)):
            raise ambiguous(f"The word `{item.text}` may change the answer. Write it in figures and signs alone.")
        if item.text in _OTHERWISE and members and (is_open or not has(between, ",", ";")):
            members[-1].otherwise = True
        is_gap = item.text == "..." and at(items, position - 1).text in ARITHMETIC  # 1 + 2 + ... + 9
        if item.kind == "word" or (item.text in _SEPARATORS and not is_gap):
            between.append(item)
            is_open = False
        elif is_open:
            members[-1].items.append(item)
        else:
            members.append(Member(_link(between), [item], [i.text for i in between if i.kind == "word"]))
            between, is_open = [], True
    if len(members) > MEMBERS:
        raise too_costly(f"There are more than the limit of {MEMBERS} numbers or formulas here.")
    if strictly and _is_cut_short(between):
        raise Unreadable("Something is missing at the end.")
    return members


def _matters(word: Item, after: Item) -> bool:
    """`under 0.5` is not 0.5, and `under squared loss` changes nothing."""
    if word.text in ("under", "over", "most") and after.kind == "word":
        return after.text in _LINK_OF
    return word.text in MEANINGFUL and not (word.text == "squared" and after.text in ("error", "loss"))


def _is_cut_short(ending: Items) -> bool:
    """Whether the signs and words after the last member promise another. `7/12 = MAP` does not."""
    ending = [item for item in ending if item.text not in (".", "?", ";", "\n")]
    is_open = has(ending[-1:], "=", "≈", ":", "to", "and", "is", "or")
    return is_open or has(ending, "∝", "~", "∪") or has(ending[:2], "or")


def _link(between: Items) -> str:
    found = {_LINK_OF.get(item.text) for item in between}
    return next((link for link in _LINKS if link in found), "")


def with_asides(items: Items, vocabulary: Vocabulary) -> list[Item]:
    """With `(approx)` and `(≈ 0.58)` out of their brackets, `θ in [0, 1]` as θ ∈ [0, 1], and `(θ > 0)` set apart."""
    found: list[Item] = []
    for position, item in enumerate(items):
        before, after = at(items, position - 1), at(items, position + 1)
        if item.text == "in" and before.kind == "name" and after.kind == "group":
            found.append(Item("sign", "∈"))
        elif item.text in ("()", "[]") and not item.tight and position and _is_aside(before, item.inside, vocabulary):
            opening = [Item("word", "with")] * (_defines(item.inside) or _counts(item.inside))
            found += [Item("sign", ","), *opening, *with_words(list(item.inside), vocabulary), Item("sign", ",")]
        else:
            found.append(item)
    return found


def _with_labels(items: list[Item]) -> list[Item]:
    """With the word in `mode = 7/12` as a name, and without the data in `θ | k = 7 ~ Beta(8, 6)`."""
    found: list[Item] = []
    for position, item in enumerate(items):
        before = at(items, position - 1)
        is_unit = before.kind in ("number", "group", "name")
        if item.kind == "word" and at(items, position + 1).text in ("=", "≈", "|") and not is_unit:
            found.append(item if item.text in _LINK_OF or item.text in MEANINGFUL else item._replace(kind="name"))
            continue
        bars = [k for k, each in enumerate(found) if each.text == "|"] if item.text in ("~", "is") else []
        if bars and not has(found[bars[-1] :], "~", "is", "∝") and (item.text == "~" or len(bars) == 1):
            found[bars[-1] + 1 :] = [Item("name", "data")]
        found.append(item)
    return found


def _is_prose(item: Item) -> bool:
    return item.kind == "name" and item.text.replace("-", "").isalpha() and item.text.lower() not in _NOT_PROSE


def _defines(inside: Items) -> bool:
    return at(inside, 0).kind == "name" and has(inside, "=") and not has(inside, "|", "if")


def _counts(inside: Items) -> bool:
    """(10000 simulations)"""
    return at(inside, 0).text.isdigit() and _is_prose(at(inside, 1)) and len(inside[1].text) > 2


def _is_aside(before: Item, inside: Items, vocabulary: Vocabulary) -> bool:
    if (before.kind == "sign" and before.text not in (",", ".")) or family_named(before.text) or before.text == "P":
        return False
    first = at(inside, 0)
    if first.text in ("=", "≈", "~", "or", "about", "approx", "approximately", "roughly", *_OPENS_CONDITION):
        return True
    is_words = all(_is_prose(item) or item.text in (",", ".") for item in inside) and len(first.text) > 1
    if is_words or (has(inside, *INEQUALITIES, "∈") and not has(inside, "if")):
        return True
    is_after_value = before.kind in ("number", "group") or before.text in (",", ".")
    has_words = any(item.kind == "word" for item in with_words(list(inside), vocabulary))
    return is_after_value and (_defines(inside) or (has_words and not has(inside, "if")))


def _without_subject(items: list[Item]) -> list[Item]:
    """Without an opening such as `The probability of 7 heads in 10 tosses is`, whose numbers are not answers."""
    if at(items, 0).kind != "word" or at(items, 1).text == "=":
        return items
    end = 0
    for position, item in enumerate(items):
        before = at(items, position - 1)
        if item.text in ("or", "and", "either", "which", "but", ",", ";", "\n", "∝", "~", "≈", "⇒", "so"):
            break
        if item.text in ("is", "are", ":") or (item.text == "=" and before.kind == "word"):
            is_second_verb = end and any(each.kind == "number" for each in walk(items[end : end + 2]))
            if is_second_verb or (item.text == ":" and before.kind == "number" and at(items, position + 1).tight):
                break
            end = position
    if has(split(items[:end], "probability", "chance", "odds")[0], "not", "never", "no"):
        raise ambiguous("The word `not` may change the answer. Give the answer alone.")
    return [items[0]._replace(text="the"), *items[end:]] if end else items
