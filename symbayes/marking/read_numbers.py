"""Reading an answer that is a number, a formula, odds, an interval or a vector."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from sympy import Expr

from symbayes.expressions.binders import Binder, SampleSum, SumOf
from symbayes.expressions.conditions import Both, Comparison, Either, Not
from symbayes.expressions.core import holds, symbols_in
from symbayes.expressions.held import Constant, Over
from symbayes.marking import numbers
from symbayes.marking.claims import (
    Claim,
    holds_notation,
    introduces,
    is_name,
    stands_apart,
    unknown_names,
)
from symbayes.marking.errors import UnknownName, Unreadable, ambiguous
from symbayes.marking.expected import Expected
from symbayes.marking.forms import Absence, Density, Form, Numbers, Quantity, Unevaluated
from symbayes.marking.formulas import Translator, has_binder
from symbayes.marking.items import Items, has, sign, split, walk, written
from symbayes.marking.read_intervals import IntervalReader, entries_of, gathered, inside_probability
from symbayes.marking.sentences import EQUATING, Member, members_of
from symbayes.marking.vocabulary import INTEGRALS, bare

_DASHED = [True, "-", True]  # odds of 2-1


def is_unevaluated(expr: Expr, kept: Sequence[Expr] = ()) -> bool:
    """A sum over a general sample is a statistic, and is as far as anyone can go. So is one that the key has `kept`."""
    if isinstance(expr, Constant) or not holds(expr, Binder):
        return False
    if isinstance(expr, SumOf) and not symbols_in(expr):
        return not any(
            expr.args[2:] == each.args[2:] and not symbols_in(each) and numbers.equal(expr, each) for each in kept
        )
    is_open = isinstance(expr, Binder) and not isinstance(expr, SampleSum)
    return is_open or any(is_unevaluated(arg, kept) for arg in expr.args)


def is_left_undone(items: Items, fault: Unreadable, translator: Translator) -> bool:
    """Whether what could not be read is surely an integral or a sum, and not a statistic of the sample."""
    may_be_statistic = bool(translator.vocabulary.samples) and not has(list(walk(items)), "∫", *INTEGRALS)
    return has_binder(items) and not may_be_statistic and fault.cause != "too costly"


@dataclass(frozen=True)
class NumberReader:
    translator: Translator
    expected: Expected

    def claims(self, items: Items) -> list[Claim]:
        shape = self.expected.shape
        allowed = {"odds": ("against",), "interval": ("between",)}.get(shape, ())
        if shape == "odds" and [item.text if item.kind == "sign" else item.text.isdigit() for item in items] == _DASHED:
            items = [items[0], sign(":"), items[2]]
        members = [
            piece
            for member in members_of(items, self.translator.vocabulary, allowed)
            for piece in self._restated(member)
        ]
        if self.expected.kind in ("quantile", "median") and len(members) == 2:
            sides = split(inside_probability(members[0].items), "<", "<=")
            if len(sides) == 2 and is_name(sides[0]) and not is_name(sides[1]):  # P(θ < 0.126) = 0.95
                members = [Member("", sides[1])]
        found = self._chain(members)
        if shape == "interval" or shape == "vector":
            return gathered(found, shape)
        is_division = [claim.link for claim in found[1:3]] in ([":", "="], [":", "≈"])  # 22 : 6 = 3.67
        if shape == "odds" or is_division:
            found = _with_ratios(found, against=has(items, "against"))
        if any(claim.link in (":", "to", "∪") and not claim.is_aside for claim in found[1:]):
            raise ambiguous("This could be a ratio or a range, and one number is asked for.")
        return self._tied(found) if self.expected.may_tie else found

    @staticmethod
    def _tied(claims: list[Claim]) -> list[Claim]:
        """Where several values are tied, a list of them is one answer."""
        points = tuple(entry for claim in claims for entry in entries_of(claim.options[0]))
        is_list = len(points) >= max(2, len(claims)) and all(claim.link in ("or", ",") for claim in claims[1:])
        return [Claim((Absence("is not unique", points),))] if is_list else claims

    def _restated(self, member: Member) -> list[Member]:
        """7/12 (0.583) gives one number twice, where 120 (0.5) is a product."""
        *head, last = member.items
        if head and head[-1].kind != "sign" and last.text in ("()", "[]") and not last.tight:
            if member.words and self.translator.vocabulary.knows(member.words[-1]) and head[0].text.isdigit():
                return [replace(member, items=head)] if not head[1:] else [member]  # door 2 (2/3)
            with suppress(Unreadable):
                first, second = map(self.translator.quantity, (head, last.inside))
                for exact, rounded in ((first, second), (second, first)):
                    is_number = not (symbols_in(exact.expr) or is_unevaluated(exact.expr))
                    if is_number and rounded.decimal and numbers.rounds_to(exact.expr, rounded.decimal):
                        return [replace(member, items=head), Member("≈", list(last.inside))]
        return [member]

    def _chain(self, members: Sequence[Member]) -> list[Claim]:
        """Each member that gives a value. Labels, and general formulas that lead to a value, are passed over."""
        found: list[Claim] = []
        opening: list[Member] = []  # the labels since the last value
        for position, member in enumerate(members):
            following = members[position + 1] if members[position + 1 :] else None
            if self._is_passed_over(member, members[position - 1] if position else None, bool(found)):
                continue
            form = self._form(member, following)
            if form is None:
                opening.append(member)
                continue
            if member.link == "∝":  # only a posterior can be given up to a constant
                if following or not isinstance(form, Quantity):
                    raise ambiguous("Only a posterior can be given up to a constant.")
                form = Density((), form.expr, proportional=True)
            first = opening[0] if opening else member
            is_aside = first.link not in ("=", "≈") or bool(set(first.words) - {"approx", "about", "approximately"})
            found.append(Claim((form,), first.link, is_aside and stands_apart(first, bool(opening))))
            opening = []
        return found

    def _is_passed_over(self, member: Member, previous: Member | None, after_value: bool) -> bool:
        """The name in 4/7 = θ_MAP, the proviso in `k/n if n > 0`, and the level in P(a < θ < b) = 0.95."""
        if not after_value or previous is None:
            return False
        names = [item.text for item in walk(member.items) if item.kind == "name"]
        vocabulary = self.translator.vocabulary
        if member.is_condition:
            symbols = symbols_in(self.translator.formula(member.items))
            return bool(symbols) and symbols <= vocabulary.given
        if self.expected.shape == "interval" and member.link in EQUATING and inside_probability(previous.items):
            return True
        is_known = all(bare(text) in vocabulary.symbols or text in ("e", "pi", "oo") for text in names)
        return member.link in ("=", "≈") and is_name(member.items) and not is_known and not member.words

    def _form(self, member: Member, following: Member | None) -> Form | None:
        """What the member gives, or None if it only introduces the next."""
        leads_on = introduces(following)
        try:
            if self.expected.shape == "interval" and (found := self._intervals.interval(member.items)):
                return found
        except UnknownName:  # m ± z s = ...
            if leads_on:
                return None
            raise
        return None if _is_label(member, following) else self._value(member.items, leads_on)

    @property
    def _intervals(self) -> IntervalReader:
        return IntervalReader(self.translator, self.expected)

    def _value(self, items: Items, leads_on: bool) -> Form | None:
        try:
            entries = self.translator.quantities(items)
        except Unreadable as error:
            if leads_on and isinstance(error, UnknownName):
                return None
            if not is_left_undone(items, error, self.translator) or leads_on:
                raise
            return Unevaluated(written(items))
        if not leads_on and any(is_unevaluated(entry.expr, self.expected.sums) for entry in entries):
            return Unevaluated(written(items))
        strays = frozenset().union(*[symbols_in(entry.expr) for entry in entries]) - self.translator.vocabulary.given
        if strays and leads_on:
            return None
        if strays - self.translator.vocabulary.unobserved:  # a formula that still holds θ is simply wrong
            raise unknown_names(strays)
        if any(isinstance(entry.expr, Comparison | Both | Either | Not) for entry in entries):
            raise ambiguous("This is a condition, and a value is asked for.")
        kind: Literal["interval", "vector"] = "interval" if self.expected.shape == "interval" else "vector"
        return Numbers(kind, tuple(entries)) if entries[1:] else entries[0]


def _is_label(member: Member, following: Member | None) -> bool:
    """θ_MAP, P(T | D) P(D) / P(T), θ > 1/2, or the Beta(8, 6) of `the mode of Beta(8, 6)`, before what it equals."""
    if following is None or following.link in ("or", "to"):
        return False
    if is_name(member.items):
        return introduces(following) or not member.link
    return introduces(following) and (
        holds_notation(member.items) or member.is_condition or member.words[-1:] == ["of"]
    )


def _with_ratios(claims: list[Claim], against: bool) -> list[Claim]:
    """19 : 198 as one number. Beside a 1, the other side is a decimal like any other."""
    found: list[Claim] = []
    for claim in claims:
        left, right = found[-1].options[0] if found else None, claim.options[0]
        if claim.link in (":", "to") and isinstance(left, Quantity) and isinstance(right, Quantity):
            left, right = (right, left) if against else (left, right)
            ratio = Quantity(Over(left.expr, right.expr))
            if right.expr == 1:
                ratio = left
            elif left.expr == 1 and right.decimal:
                ratio = replace(right, reciprocal=True)
            found[-1] = replace(found[-1], options=(ratio,))
        else:
            found.append(claim)
    if against and len(found) == len(claims):
        raise ambiguous("Write odds against as a ratio, such as 3 to 1 against.")
    return found
