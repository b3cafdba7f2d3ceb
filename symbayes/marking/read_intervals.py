"""Reading an interval, and gathering numbers that are given one by one into an interval or a vector."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from symbayes.expressions.core import INFINITY, symbols_in
from symbayes.expressions.held import Plus, minus
from symbayes.marking import numbers
from symbayes.marking.claims import Claim, is_name, unknown_names
from symbayes.marking.errors import Unreadable, ambiguous
from symbayes.marking.expected import Expected
from symbayes.marking.forms import Form, Numbers, Quantity
from symbayes.marking.formulas import Translator
from symbayes.marking.items import INEQUALITIES, Item, Items, has, split, unwrapped
from symbayes.marking.points import ball_of


@dataclass(frozen=True)
class IntervalReader:
    translator: Translator
    expected: Expected

    def interval(self, items: Items) -> Numbers | None:
        """a < θ < b, θ > a, θ ∈ [a, b], m ± h, a - b or [a, b] U [c, d]; None for anything else, such as a label."""
        items = inside_probability(items) or split(items, "∈")[-1]
        inside = unwrapped(items)
        if has(inside, "±"):
            return self._with_margin(split(inside, "±"))
        if has(inside, *INEQUALITIES):
            return self._between_bounds(inside)
        if all(item.kind == "number" or item.text == "-" for item in inside):
            return self._with_dash(inside)
        pieces = split(items, "U", "u")
        if not all(len(piece) == 1 and has(piece[0].inside, ",", ";") for piece in pieces):
            return None
        entries = [entry for piece in pieces for entry in self.translator.quantities(piece)]
        if any(symbols_in(entry.expr) - self.translator.vocabulary.given for entry in entries):
            return None
        return Numbers("interval", _as_runs(entries) if items[0].text == "{}" else tuple(entries))

    def _end(self, items: Items) -> Quantity:
        quantity = self.translator.quantity(items)
        if strays := symbols_in(quantity.expr) - self.translator.vocabulary.given:
            raise unknown_names(strays)
        return quantity

    def _with_dash(self, items: Items) -> Numbers | None:
        dashes = [k for k in range(1, len(items)) if items[k].text == "-" and items[k - 1].kind == "number"]
        if len(dashes) != 1:
            return None
        return Numbers("interval", (self._end(items[: dashes[0]]), self._end(items[dashes[0] + 1 :])))

    def _between_bounds(self, items: Items) -> Numbers | None:
        sides = split(items, *INEQUALITIES)
        directions = {item.text[0] for item in items if item.text in INEQUALITIES}
        if len(directions) > 1 or len(sides) > 3:
            return None
        first, *_, last = sides if directions == {"<"} else sides[::-1]
        lo, hi = map(Quantity, self.expected.ends or (-INFINITY, INFINITY))
        if len(sides) == 2:  # the other end is that of the support
            return Numbers("interval", (lo, self._end(last)) if is_name(first) else (self._end(first), hi))
        return Numbers("interval", (self._end(first), self._end(last)))

    def _with_margin(self, sides: list[list[Item]]) -> Numbers | None:
        if len(sides) != 2:
            raise Unreadable("An interval has one ± sign.")
        centre, margin = map(self.translator.quantity, sides)
        ends = [minus(centre.expr, margin.expr), Plus(centre.expr, margin.expr)]
        if symbols_in(ends[1]) - self.translator.vocabulary.given:
            raise unknown_names(symbols_in(ends[1]) - self.translator.vocabulary.given)
        places = [each.decimal[1] for each in (centre, margin) if each.decimal]
        if not places or symbols_in(ends[1]):
            return Numbers("interval", tuple(map(Quantity, ends)), (centre, margin))
        # The ends have the digits of the finer of the two, as when they are added by hand. A formula has all its own,
        # of which three are kept: in 100 ± 1.96/√10 the centre alone would round the margin away.
        if not margin.decimal and (size := abs(ball_of(margin.expr))).is_finite() and size > 0:
            places.append(math.floor(float(size.log()) / math.log(10)) - 2)
        decimals = [numbers.decimal_of(ball_of(end), min(places)) for end in ends]
        return Numbers("interval", tuple(Quantity(numbers.exactly(each), each) for each in decimals), (centre, margin))


def inside_probability(items: Items) -> Items:
    """The a < θ < b of P(a < θ < b | data)."""
    is_probability = len(items) == 2 and items[0].text in ("P", "Pr", "p") and has(items[1].inside, *INEQUALITIES)
    return split(items[1].inside, "|")[0] if is_probability else []


def _as_runs(entries: list[Quantity]) -> tuple[Quantity, ...]:
    """The set {3, 4, 5} as the interval [3, 5]."""
    whole = [entry.expr for entry in entries]
    if len(whole) == 2 or not all(each.is_Integer for each in whole):
        return tuple(entries)
    return tuple(Quantity(k) for k in sorted(whole) for side in (-1, 1) if k + side not in whole)


def gathered(claims: list[Claim], kind: Literal["interval", "vector"]) -> list[Claim]:
    """Numbers given one by one, as in `lower = 1/3 ≈ 0.33, upper = 0.81`, and intervals joined in a union."""
    chains: list[list[Claim]] = []
    for claim in claims:
        if chains and claim.link in ("=", "≈") and not claim.is_aside:
            chains[-1].append(claim)
        else:
            chains.append([claim])
    are_numbers = all(isinstance(claim.options[0], Quantity) and claim.link != "or" for claim in claims)
    if len(chains) < 2 or not (are_numbers or _is_union(chains)):
        return claims
    if kind == "interval" and are_numbers and chains[2:] and any(claim.is_aside for claim in claims[1:]):
        raise ambiguous("It is not clear which of these numbers are the ends of the interval.")
    found = []
    for k in range(max(map(len, chains))):  # the first members together, then the second, and so on
        forms = [chain[min(k, len(chain) - 1)].options[0] for chain in chains]
        entries = tuple(entry for form in forms for entry in entries_of(form))
        found.append(Claim((Numbers(kind, entries),), "=" if k else "", is_vague=any(c.is_aside for c in claims[1:])))
    return found


def entries_of(form: Form) -> tuple[Quantity, ...]:
    return form.entries if isinstance(form, Numbers) else (form,) if isinstance(form, Quantity) else ()


def _is_union(chains: list[list[Claim]]) -> bool:
    """Whether intervals are the pieces of one set, and not rival answers."""
    links = {chain[0].link for chain in chains[1:]}
    if not all(isinstance(claim.options[0], Numbers) for chain in chains for claim in chain):
        return False
    ends = [entry.expr for chain in chains for entry in entries_of(chain[-1].options[0])]
    if any(map(symbols_in, ends)):
        return links == {"∪"}
    return links <= {"∪", ",", "or"} and not any(a > b for a, b in pairwise(map(ball_of, ends)))
