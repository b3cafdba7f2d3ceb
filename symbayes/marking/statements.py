"""Which statements of an answer are the answer. In `z = 1.1, so P = 0.14 (the prior gave 0.5)`, it is the second."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from symbayes.marking.claims import is_name
from symbayes.marking.errors import CHARACTERS, ambiguous, too_costly
from symbayes.marking.expected import Expected
from symbayes.marking.items import INEQUALITIES, Item, Items, at, group, has, sign, split, unwrapped, walk, written
from symbayes.marking.sentences import MEANINGFUL, OPENS, Role, is_one_formula, with_asides
from symbayes.marking.vocabulary import Vocabulary, bare, family_named, words

_RELATIONS = ("=", "≈", "∝", "~", ":", "is", "are", "was", "be")
# What a label may call each kind of answer. The earlier rows come first: a `prior mean` is not a mean.
_TOPICS = {
    "prior": "prior",
    "evidence": "evidence marginal normalising normalizing",
    "bayes_factor": "bf factor lr ratio",
    "mle": "mle ml maximum-likelihood",
    "data": "sample likelihood data",
    "odds": "odds",
    "interval": "interval ci cri hpd hdi hdr",
    "variance": "variance var",
    "sd": "sd std",
    "precision": "precision",
    "map": "map mode",
    "eap": "mean eap expectation expected average",
    "median": "median",
    "quantile": "quantile percentile",
    "P": "probability prob chance pr",
    "posterior": "posterior predictive distribution density",
    "": "answer ans result estimate",  # whatever is asked
}
_TOPIC_WORDS = {topic: words(text) for topic, text in _TOPICS.items()}
_NOTATION = {"P": "P", "p": "P", "f": "posterior", "E": "eap", "V": "variance", "L": "data", "O": "odds"}
_ALSO = {
    "interval": ("P", "quantile"),
    "hpd": ("interval", "P"),
    "posterior": ("P",),
    "kernel": ("posterior", "P"),
    "evidence": ("P",),
    "density": ("posterior", "P"),
    "estimate": ("eap", "map", "median", "quantile"),
}
_ENDS = (words("lower low lo l left min"), words("upper high hi u right max"))
_COMPARING = words("than between")


@dataclass(eq=False)
class _Statement:
    opening: list[Item]  # the signs and words that part it from the one before
    role: Role
    items: list[Item]

    @cached_property
    def _relation(self) -> int | None:
        """Where its label ends: at a relation, or after the words of `variance 0.3`."""
        found = next((k for k, item in enumerate(self.items) if item.text in _RELATIONS), None)
        end = next((k for k, item in enumerate(self.items) if item.kind != "word"), 0)
        return end if found is None and at(self.items, end).kind == "number" else found

    @property
    def head(self) -> Items:
        return self.items[: self._relation or 0]

    @property
    def body(self) -> Items:
        return self.items[self._relation or 0 :]

    @property
    def has_value(self) -> bool:
        return any(item.kind in ("number", "name") for item in walk(self.body))

    @property
    def is_family(self) -> bool:
        *_, called, last = [sign("")] * 2 + [item for item in self.items if item.kind != "word"]
        is_call = has(last.inside, ",") or (bool(last.inside) and has(self.items, "~"))
        return is_call and called.kind == "name" and called.text != "B" and bool(family_named(called.text))

    @property
    def concludes_with_a_family(self) -> bool:
        """As in `Beta(1, 3) → Beta(8, 6)`, or after `so the posterior is`."""
        is_posterior = self.role == "conclusion" and (has(self.opening, "→") or "posterior" in self.names)
        return is_posterior and self.is_family

    @cached_property
    def names(self) -> list[str]:
        """The words and names of its label, each part of θ_MAP on its own; or, with no label, its words."""
        named = [i for i in self.head if i.kind in ("word", "name")] or [i for i in self.items if i.kind == "word"]
        return [part.lower() for item in named for part in item.text.split("_")]


def the_answer(items: Items, expected: Expected, vocabulary: Vocabulary) -> Items:
    """Without the working that leads up to the answer and the remarks that follow it. In doubt, a statement stays."""
    if is_one_formula(items):
        return items
    statements = _statements(with_asides(items, vocabulary))
    if len(statements) < 2:
        return items
    chooser = _Chooser(expected, vocabulary)
    kept = chooser.in_order(chooser.kept(statements))
    if kept == statements:
        return items
    defined = [each for each in statements if each not in kept and is_name(each.head) and has(each.body[:1], "=", "≈")]
    if len({written(each.head) for each in defined}) < len({written(each.items) for each in defined}):
        raise ambiguous("A name is given two values here.")
    found: list[Item] = []
    for each in kept:
        found += (each.opening or [sign(",")]) * bool(found) + _filled_in(each.items, defined, vocabulary)
    return found


def _statements(items: Items) -> list[_Statement]:
    found, is_in_range = [_Statement([], "plain", [])], False
    for position, item in enumerate(items):
        last = found[-1]
        if item.text == "gives" and has(items[position:], "="):
            item = item._replace(text="giving")
        if item.text not in OPENS or (item.text == "and" and is_in_range) or _is_in_label(last.items, items, position):
            last.items.append(item)
            is_in_range = item.text == "between" or (is_in_range and item.text != "and")
            continue
        if last.items:
            goes_on = last.role in ("remark", "reason") and found[1:] and item.text in (",", "and")
            found.append(last := _Statement([], last.role if goes_on else "plain", []))
        last.opening.append(item)
        last.role = OPENS[item.text] or last.role
    return found if found[-1].items or not has(found[-1].opening, "and") else []


def _is_in_label(before: Items, items: Items, position: int) -> bool:
    """Whether this is the comma of μ | v, x ~ N(0, v)."""
    is_open = items[position].text == "," and has(before, "|") and not has(before, "~", "∝", "is")
    return is_open and has(items[position:], "~")


@dataclass(frozen=True)
class _Chooser:
    expected: Expected
    vocabulary: Vocabulary

    def kept(self, statements: list[_Statement]) -> list[_Statement]:
        statements = [each for each in statements if each.items]
        valued = [each for each in statements if each.has_value]
        if not valued or any(has(each.items, "or") for each in valued):
            return statements
        ranks = {each: self._rank(each) for each in valued}
        if max(ranks.values()) > 0 or not valued[0].head:
            ranks |= {each: -1 for each in valued[1:] if not ranks[each] and self._is_comment(each)}
        main = self._main(valued, ranks)
        if main is None:
            return statements
        place = statements.index(main)
        return [
            each
            for k, each in enumerate(statements)
            if each is main or not self._is_beside(each, ranks.get(each), ranks[main], k < place, main)
        ]

    def _main(self, valued: Sequence[_Statement], ranks: dict[_Statement, int]) -> _Statement | None:
        """The one that is best labelled as what was asked; or else the conclusion; or else the first."""
        stated = [each for each in valued if each.role not in ("remark", "reason") and ranks[each] >= 0]
        if labelled := [each for each in stated if ranks[each] > 0]:
            return max(labelled, key=lambda each: (ranks[each], each.concludes_with_a_family))
        concluded = [each for each in stated if each.role == "conclusion"]
        return concluded[-1] if concluded else valued[0] if valued[0] in stated else None

    def _is_beside(self, statement: _Statement, rank: int | None, best: int, is_before: bool, main: _Statement) -> bool:
        """Whether it is a reason, a comparison, a definition or a step on the way. Words alone have no rank."""
        is_reason = statement.role == "reason"
        is_reason |= rank == 0 and not is_before and statement.items[0].text == "not"  # 0.91, not 0.9999
        is_comparison = has(statement.items, *_COMPARING) and not is_before
        is_wordy = len(statement.names) > 1 or sum(item.kind == "word" for item in statement.items) > 4
        is_comparison &= is_wordy and not has(statement.items[-1:], "that", "this", "it")
        if rank is None:  # words alone are passed over later, unless one of them may change the answer
            return is_reason or is_comparison
        if is_before and statement.is_family and main.concludes_with_a_family:
            return True
        if rank < 0 or is_reason or (0 < rank < best and self.expected.shape not in ("interval", "vector")):
            return True
        is_used = not is_before and any(_is_spelt_like([item], statement.head[:1]) for item in walk(main.body))
        if (statement.role == "remark" or (is_used and not rank)) and self._is_definition(statement):
            return not (self.expected.shape == "vector" and rank)
        if rank > 0:
            return False
        is_count = statement.items[0].kind == "number" and at(statement.items, 1).kind == "word"
        if statement.role == "remark" and is_count:  # with 7 heads
            return not has(statement.items, *_RELATIONS, "to", "and", "otherwise", "elsewhere", *MEANINGFUL)
        is_list = self.expected.is_list
        if self._is_definition(statement):
            return is_before or (best > 0 and not is_list)
        leads_up = is_before and (main.role == "conclusion" or (best > 0 and not is_list))
        if leads_up and has(statement.body[:1], "=", "≈", "~") and statement.head:
            return any(item.kind != "number" for item in walk(statement.head) if item.kind not in ("sign", "group"))
        is_prose = not has(statement.items, "∝") and bool(statement.names) and statement.body[0].kind != "sign"
        return (is_comparison and has(statement.items, "than")) or (is_before and best > 0 and is_prose)

    def _is_comment(self, statement: _Statement) -> bool:
        """`so it is likely that θ < 0.5`, or `so 1 in 9 of those who test positive are ill`."""
        is_wordy = sum(item.kind == "word" for item in statement.items) > 2 and statement.role == "conclusion"
        ends_in_value = statement.items[-1].kind != "word" and not has(statement.items, *INEQUALITIES)
        return is_wordy and not ends_in_value and self.expected.shape in ("number", "odds")

    @staticmethod
    def _is_definition(statement: _Statement) -> bool:
        head = [item for item in statement.head if item.text not in ("∑", "the", "let")]
        is_named = is_name(head) or (len(head) == 1 and head[0].kind == "word")
        return is_named and has(statement.body[:1], "=", "≈")

    def _rank(self, statement: _Statement) -> int:
        """How surely it is labelled as the answer: -1 if it is labelled as something else, and 0 if it is not clear."""
        expected, head = self.expected, statement.head
        first, inside = at(head, 0), at(head, 1).inside
        names = set(statement.names) - ({"data"} if has(head, "|") else set())
        if expected.is_prior:
            names = {"prior"} if "posterior" in names else names - {"prior"}
        topic = next((topic for topic, known in _TOPIC_WORDS.items() if not known.isdisjoint(names)), None)
        variable = self.vocabulary.variables.get(bare(first.text).removesuffix("hat"))
        if topic is None and first.text in _NOTATION and (inside or (first.text in "Pp" and variable is None)):
            topic = _NOTATION[first.text]
        elif topic is None and (statement.is_family or has(statement.body[:1], "∝")):
            topic = "posterior"
            if variable is not None and variable not in expected.xs and not inside:
                return -1
        elif topic is None and first.text.partition("_")[0] == "sigma" and expected.kind in ("variance", "sd"):
            topic = "variance" if has(head, "^") else "sd"
        if topic is None:
            return int(variable in expected.xs and is_name(head) and expected.kind in ("map", "mle", "eap", "median"))
        if topic not in ("", expected.kind, *_ALSO.get(expected.kind, ())):
            return -1
        if expected.shape == "distribution":  # each row of a table, and each factor of a joint density, is a part
            return -1 if [item.text for item in inside] in (["data"], ["evidence"]) else 1
        if not head or has(head, "/", "+", "-", "*"):
            return 0
        subject, *given = split(inside, "|")
        if expected.kind == "evidence":
            return 1 + (not given)
        is_subject = bool(subject) and "".join(bare(item.text) for item in walk(subject)) == expected.subject
        return 1 + is_subject * (1 + (bool(given) != expected.is_prior))

    def in_order(self, statements: list[_Statement]) -> list[_Statement]:
        """Parts that are given by name, as in `b = 2, a = 1` or `upper 0.8, lower 0.3`, in the order asked for."""
        if self.expected.shape == "interval":
            places = [[k for k, end in enumerate(_ENDS) if not end.isdisjoint(each.names)] for each in statements]
        elif self.expected.shape == "vector":
            said = [{bare(item.text).removesuffix("hat") for item in walk(each.head)} for each in statements]
            places = [[k for k, x in enumerate(self.expected.xs) if bare(x.name) in names] for names in said]
        else:
            return statements
        if sorted(places) != [[k] for k in range(len(places))]:
            return statements
        ordered = [statements[places.index([k])] for k in range(len(places))]
        return [
            _Statement([sign(",")], "plain", list(each.body[each.body[0].text in _RELATIONS :])) for each in ordered
        ]


def _filled_in(items: list[Item], defined: Sequence[_Statement], vocabulary: Vocabulary) -> list[Item]:
    """With the values of `where a = 3, b = 4` in the last member. An earlier one is only the general formula."""
    start = max((k + 1 for k, item in enumerate(items) if item.text in _RELATIONS), default=0)
    last = items[start:]
    for each in [*defined, *defined[-2::-1]]:  # one may use another, whichever comes first
        value = [item for item in split(each.body, "=", "≈")[-1] if item.kind != "word"]
        if sum(1 for _ in walk(last)) * sum(1 for _ in walk(value)) > 10 * CHARACTERS:
            raise too_costly()
        label = [item._replace(kind="name") if item.kind == "word" else item for item in each.head]
        last = _replaced(last, label, value, anywhere=not vocabulary.knows(label[0].text))
    return items[:start] + last


def _replaced(items: Items, label: Items, value: Items, anywhere: bool) -> list[Item]:
    """A parameter of a family keeps its name, which may say what it is: N(μ, σ²) becomes N(μ = 3, σ² = 2)."""
    found: list[Item] = []
    position = 0
    while position < len(items):
        item, end = items[position], position + len(label)
        if anywhere and _is_spelt_like(items[position:end], label) and at(items, end).text != "=":
            found.append(group(*value))
            position = end
            continue
        if item.kind == "group" and family_named(at(items, position - 1).text) and has(item.inside, ","):
            arguments = [
                [*label, sign("="), *value] if _is_spelt_like(each, label) else _replaced(each, label, value, anywhere)
                for each in split(item.inside, ",")
            ]
            item = item._replace(inside=tuple(part for each in arguments for part in (sign(","), *each))[1:])
        elif item.kind == "group":
            item = item._replace(inside=tuple(_replaced(item.inside, label, value, anywhere)))
        found.append(item)
        position += 1
    return found


def _is_spelt_like(items: Items, label: Items) -> bool:
    return len(items) == len(label) and all(
        [each.text for each in unwrapped([a])] == [each.text for each in unwrapped([b])]
        for a, b in zip(items, label, strict=True)
    )
