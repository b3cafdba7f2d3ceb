"""Plain text as nested items: numbers, names, words of prose, signs, and groups in brackets."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from symbayes import limits
from symbayes.marking.errors import Unreadable, too_costly
from symbayes.marking.vocabulary import CALLED, NEED_NO_BRACKETS, SUBSCRIPTED, Vocabulary, bare, family_named, words
from symbayes.syntax.tokens import GREEK, spelt


class Item(NamedTuple):
    kind: Literal["number", "name", "word", "sign", "group"]
    text: str  # of a group, its two brackets
    inside: tuple[Item, ...] = ()
    tight: bool = False  # no space stands before it


Items = Sequence[Item]
NOTHING = Item("sign", "")
ARITHMETIC = ("+", "-", "*", "/", "^", "!", "_", "√")
INEQUALITIES = ("<", "<=", ">", ">=")

_TOKEN = re.compile(
    r"""(?P<space>[ ]*)(?:
        (?P<number>(?:[0-9]+(?:\.[0-9]+|\.(?=[eE][-+0-9]|[ ]*[-+*/,)\]]))?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?:[ ]?%)?)
      | (?P<name>(?:[A-Za-zÀ-ÖØ-öø-ž]+(?:[0-9]+(?![0-9.]))?|[Α-ω](?:[0-9](?![0-9.]))?|∞)'*)
      | (?P<sign><=|>=|(?<![0-9)])!=|\.\.\.?|[-+*/^!_√<>=≈∝~±|,;:.?\n∈∪∫∑∏∂→⇒¬&%])
      | (?P<opener>[(\[{⌈⌊])
      | (?P<closer>[)\]}⌉⌋])
      | (?P<other>[^ ]))""",
    re.VERBOSE,
)
_LETTER = re.compile(r"[^\W\d_]|∞")
_BIG_SIGNS = {"Sigma": "∑", "Pi": "∏"}
_PAIRS = ("()", "[]", "{}", "⌈⌉", "⌊⌋")
# Short words that are never a product of a problem's symbols, as `an` might be of a and n.
_PROSE = words("an and are as at be by for if in is it its me mean my no not of on or so the to we ans map sd var")
_UNITS = words("cm mm km kg mg ms ml mL mins sec hr hrs ish ths lb lbs oz ft mph mmHg")
_PER = words("s sec second min minute h hr hour day week wk month year yr page km mile unit person")
_SUFFIXES = words("sided side faced fold ish")
_MENTIONING = words("of for from in using with under by hypothesis model")
_FAMILY_PARTS = words("inv inverse scaled negative neg beta log student multivariate chi discrete")


def sign(text: str) -> Item:
    return Item("sign", text)


def name(text: str) -> Item:
    return Item("name", text)


def group(*items: Item) -> Item:
    return Item("group", "()", items, tight=True)


def at(items: Items, position: int) -> Item:
    return items[position] if 0 <= position < len(items) else NOTHING


def has(items: Items, *texts: str) -> bool:
    """Whether one of the signs or words is among the items, outside any brackets."""
    return not {item.text for item in items}.isdisjoint(texts)


def walk(items: Items) -> Iterator[Item]:
    for item in items:
        yield item
        yield from walk(item.inside)


def split(items: Items, *separators: str) -> list[list[Item]]:
    pieces: list[list[Item]] = [[]]
    for item in items:
        if item.text in separators:
            pieces.append([])
        else:
            pieces[-1].append(item)
    return pieces


def unwrapped(items: Items) -> Items:
    """The items without brackets that go around them all."""
    while len(items) == 1 and items[0].kind == "group" and items[0].text[0] in "([{":
        items = items[0].inside
    return items


def written(items: Items) -> str:
    """The items as text again, for a message."""
    parts = []
    for item in items:
        text = (
            item.text[0] + written(item.inside) + item.text[1]
            if item.kind == "group"
            else GREEK.get(item.text, item.text)
        )
        parts.append(text if item.tight else f" {text}")
    return "".join(parts).strip()


def items_of(text: str, vocabulary: Vocabulary) -> list[Item]:
    """All of the text, or Unreadable."""
    items = _nested(text)
    return _parted(with_words(_joined(items, vocabulary), vocabulary), vocabulary) if _LETTER.search(text) else items


def _nested(text: str) -> list[Item]:
    opened: list[tuple[str, bool, list[Item]]] = [("", False, [])]
    for space, number, word, mark, opener, closer, other in _TOKEN.findall(text):
        tight = not space
        if opener:
            opened.append((opener, tight, []))
            if len(opened) > limits.NESTING:
                raise too_costly(f"Brackets are nested deeper than the limit of {limits.NESTING}.")
        elif closer:
            opener, tight, inside = opened.pop()
            if not (opener + closer in _PAIRS or (opener + closer in ("(]", "[)") and has(inside, ",", ";"))):
                raise Unreadable(f"The bracket {closer} closes nothing of its own kind.")
            opened[-1][2].append(Item("group", opener + closer, tuple(inside), tight))
        elif other:
            raise Unreadable(f"The character {other!r} has no meaning here.")
        else:
            opened[-1][2].append(_item(number, word, mark, tight))
    if opened[1:]:
        raise Unreadable("A bracket is opened and never closed.")
    return opened[0][2]


@lru_cache(maxsize=1024)
def _item(number: str, word: str, mark: str, tight: bool) -> Item:
    if number:
        return Item("number", number.replace(" ", "").lower(), (), tight)
    return Item("sign", mark, (), tight) if mark else Item("name", "oo" if word == "∞" else spelt(word), (), tight)


def _joined(items: Items, vocabulary: Vocabulary) -> list[Item]:
    """Names with their subscripts, Inverse-Gamma as one name, and nk as n k."""
    found: list[Item] = []
    position = 0
    while position < len(items):
        item = items[position]
        position += 1
        if item.text == "{}" and at(items, position).text == "_" and at(item.inside, 0).kind == "name":
            inside = _joined(item.inside, vocabulary)  # {v_2}_{MAP}, whose braces are only LaTeX's
            item = inside[0]._replace(tight=item.tight) if len(inside) == 1 else item
        if item.kind == "group":
            found.append(Item("group", item.text, tuple(_joined(item.inside, vocabulary)), item.tight))
        elif item.kind != "name" and item.text not in ("/", "-"):
            found.append(item)
        elif found and found[-1].kind in ("number", "group") and (end := _end_of_unit(items, position - 1, vocabulary)):
            position = end
        elif item.text in _BIG_SIGNS and not vocabulary.knows(item.text):
            found.append(item._replace(kind="sign", text=_BIG_SIGNS[item.text]))
        elif item.kind != "name":
            found.append(item)
        else:
            while longer := _longer_name(item.text, items[position : position + 6], vocabulary):
                item = item._replace(text=longer[0])
                position += longer[1]
            found += _as_product(item, vocabulary)
    return found


def _end_of_unit(items: Items, start: int, vocabulary: Vocabulary) -> int:
    """Where a unit such as kg, cm², calls/hour or /day ends, which would be read as a formula; 0 if there is none."""

    def is_free(item: Item) -> bool:
        is_word = item.kind == "name" and item.text.isalpha() and item.text not in GREEK and item.text not in CALLED
        return is_word and not vocabulary.may_use(item.text) and len(_as_product(item, vocabulary)) == 1

    first, after_number = items[start], items[start - 1].kind == "number"
    if first.text == "-" and first.tight and after_number and at(items, start + 1).text in _SUFFIXES:
        return start + 2
    end = start + (first.text != "/")
    if first.text == "/" and at(items, end + 1).text not in _PER:
        return 0
    if first.text != "/" and not (first.text == "min" or is_free(first)):
        return 0
    while True:
        operator, operand = at(items, end).text, at(items, end + 1)
        is_power = operator == "^" and end > start and written(unwrapped([operand])) in ("2", "3", "-1", "-2")
        if is_power or (operator == "/" and (operand.text in _PER or (end > start and is_free(operand)))):
            if vocabulary.may_use(operand.text):
                return 0
            end += 2
        elif operator == "^" and operand.text == "-" and end > start and at(items, end + 2).text in ("1", "2"):
            end += 3
        elif operator in _PER and end > start and at(items, end + 1).text == "^" and is_free(items[end]):  # m s^-2
            end += 1
        else:
            break
    following = at(items, end)
    if following.kind == "group" and following.tight:
        return 0
    if first.text in _UNITS and after_number and following.text not in ("_", "^"):
        return end
    is_last = following is NOTHING or following.text in (".", ",", ";", "=", "≈", "to", "and", "±")
    if first.text in (
        "m",
        "s",
        "g",
        "h",
        "L",
        "in",
    ):  # unless it is the student's letter for the variable, as in (1 - s)^3 s
        is_after_value = after_number and at(items, start - 2).text not in ("^", "+", "-", "*")
        return end if is_last and is_after_value and not first.tight else 0
    is_apart = first.text == "/" or (not first.tight and len(first.text) > 2)
    return end if end > start + 1 and is_last and is_apart else 0


def _longer_name(text: str, rest: Items, vocabulary: Vocabulary) -> tuple[str, int] | None:
    """The name together with what follows it, if that is part of it, and how many items it took."""
    if not rest or (rest[0].kind != "name" and rest[0].text not in ("_", "[]", "^", "-")):
        return None
    first, second = at(rest, 0), at(rest, 1)
    if first.text == "_":
        subscript = _subscript(second)
        is_function = text in SUBSCRIPTED and at(rest, 2).kind == "group" and not vocabulary.knows(text)
        is_function |= text == "C" and at(rest, 2).text == "^"
        return (f"{text}_{subscript}", 2) if subscript and not is_function else None
    if first.text == "[]" and first.tight and (index := _subscript(first)):
        is_member = index in ("i", "j") and text in vocabulary.samples
        return (f"{text}_{index}", 1) if is_member or vocabulary.knows(text + index) else None
    if text.lower().endswith("chi") and first.text == "^" and _subscript(second) == "2":
        return f"{text}2", 2
    hyphen = int(first.text == "-" and first.tight and second.tight)
    following = at(rest, hyphen)
    if following.kind != "name" or vocabulary.knows(text) or vocabulary.knows(following.text):
        return None
    whole = f"{text}-{following.text}"
    starts_family = text.lower().split("-")[-1] in _FAMILY_PARTS and (family_named(whole) or "inv" in whole.lower())
    starts_family = starts_family or whole.lower() == "scaled-inv"
    is_compound = hyphen and min(len(text), len(following.text)) > 2 and not {text, following.text} & {*GREEK, *CALLED}
    return (whole, hyphen + 1) if starts_family or is_compound else None


def _subscript(item: Item) -> str:
    parts = list(unwrapped([item]))
    if all(part.kind in ("name", "number") or part.text in (",", "_", "|") for part in parts):
        return "".join(part.text for part in parts if part.kind != "sign")
    return ""


def _as_product(item: Item, vocabulary: Vocabulary) -> list[Item]:
    text = item.text
    if len(text) == 1 or vocabulary.knows(text) or text in GREEK or text in CALLED or text.lower() in _PROSE:
        return [item]
    known = sorted([*vocabulary.symbols, *vocabulary.variables, "pi", "e"][:200], key=len, reverse=True)
    factors, rest = [], text
    while rest and not vocabulary.knows(rest) and rest not in NEED_NO_BRACKETS:
        start = next((each for each in known if rest.startswith(each)), None)
        if start is None or rest[len(start) :].startswith("_"):  # α_n is a name of its own
            return [item]
        factors.append(start)
        rest = rest[len(start) :]
    first, *others = [*factors, rest] if rest else factors
    return [item._replace(text=first), *[Item("name", other, (), True) for other in others]]


def with_words(items: list[Item], vocabulary: Vocabulary) -> list[Item]:
    """Tell prose from mathematics, outside brackets."""
    found: list[Item] = []
    for position, item in enumerate(items):
        if item.kind == "name" and (
            _is_word(items, position, vocabulary) or _is_mentioned(found, item, at(items, position + 1), vocabulary)
        ):
            item = item._replace(kind="word", text=item.text.lower())
        found.append(item)
    return found


def _is_mentioned(before: Items, item: Item, after: Item, vocabulary: Vocabulary) -> bool:
    """The R of `from R` and the H1 of `in favour of H1`, which are spoken of and not used."""
    is_last = after is NOTHING or after.text in (".", ",")
    follows_word = bool(before) and before[-1].kind == "word" and before[-1].text in _MENTIONING
    return is_last and follows_word and bare(item.text) not in vocabulary.symbols and item.text not in ("e", "pi", "oo")


def _parted(items: list[Item], vocabulary: Vocabulary) -> list[Item]:
    """With commas in `P(4) = 0 P(6) = 1` and `a = 1 b = 2`, which would be read as products."""
    labels = [k for k, item in enumerate(items) if item.text in ("=", ":")]
    for position in labels[:0:-1]:
        is_call = at(items, position - 1).kind == "group"
        start = position - 1 - is_call
        label, like = at(items, start), at(items, labels[0] - 1 - is_call)
        is_label = label.kind in ("name", "word") and like.kind in ("name", "word")
        is_factor = bare(label.text) in vocabulary.symbols or label.text in ("e", "pi")
        is_alike = label.text == like.text if is_call else not is_factor and at(items, position + 1).kind == "number"
        if is_label and is_alike and not label.tight and at(items, start - 1).kind == "number":
            items = [*items[:start], sign(","), *items[start:]]
    return items


def _is_word(items: Items, position: int, vocabulary: Vocabulary) -> bool:
    before, item, after = at(items, position - 1), items[position], at(items, position + 1)
    text = item.text
    if item.kind != "name" or not text.replace("-", "").isalpha() or text in vocabulary.symbols or text == "oo":
        return False
    if len(text) == 1:
        opens_phrase = after.kind in ("name", "number") and not after.tight and len(after.text) > 1
        is_article = text in "aAI" and opens_phrase and after.text not in GREEK
        is_article &= before.kind != "number" or (text == "I" and after.kind == "name")
        is_article |= text == "a" and before.kind == "name" and before.text.lower() in (*_PROSE, "has", "get", "gives")
        return is_article and before.text not in ARITHMETIC
    if after.kind == "group" and (text in CALLED or family_named(text)):
        return False
    if text.lower() in ("and", "or", "to", "is", "for", "if", "on", "in", "else"):
        return True
    if text in GREEK or text in NEED_NO_BRACKETS or (after.kind == "group" and after.tight):
        return False
    if item.tight and before.kind in ("number", "group"):
        return text in ("th", "st", "nd", "rd", "min") and before.kind == "number" and after.text not in ARITHMETIC
    is_negative_next = after.text == "-" and not after.tight and at(items, position + 2).tight
    is_operand = before.text in ARITHMETIC or (after.text in ARITHMETIC[:-1] and not is_negative_next)
    is_variable = text in vocabulary.variables and (
        after.text in (*INEQUALITIES, "|", "∈") or before.text in INEQUALITIES
    )
    return not (is_operand or is_variable or before.text in ("∂", "∫"))
