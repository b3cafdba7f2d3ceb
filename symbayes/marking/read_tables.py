"""Reading an answer that is a table: a probability for each hypothesis."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sympy import Expr

from symbayes.expressions.core import ONE, ZERO, Label, symbols_in
from symbayes.expressions.notation import Enclosed
from symbayes.marking import numbers
from symbayes.marking.claims import Claim
from symbayes.marking.errors import Unreadable, ambiguous
from symbayes.marking.expected import Expected
from symbayes.marking.forms import Quantity, Table
from symbayes.marking.formulas import Translator
from symbayes.marking.items import Items, at, group, has, sign, split, unwrapped, walk
from symbayes.marking.rewriting import Rewriting
from symbayes.marking.vocabulary import bare, family_named

_NUMBER = r"\d*\.?\d+(?:e[-+]?\d+)?(?:/\d+)?%?"
_CELL = rf"-?{_NUMBER}|[^\W\d]\w*"
# A table that is laid out in columns or as a list gets a colon in each row.
as_rows = Rewriting(
    re.MULTILINE,
    ("\n", r"\A.*\n(?=[-:| ]{3,}$)", ""),  # a heading above a rule
    ("10^", r"(?<=\d) ?\* ?10\^[({](-\d+)[)}]", r"e\1"),
    (
        "\n‖|‖- ‖* ",
        r"^\|?[-:| ]{3,}$|^ ?(?:[-*] (?=\S+.* \S)|\| ?)|^ | ?\|$|\n\|? ?(?i:total|sum)\b.*",
        "",
    ),  # rules, bullets and totals
    ("|", r"^([^|()\n]+?) ?\|(?:[^()\n]*\|)? ?([^|()\n]+)$", r"\1: \2"),
    # Columns, of which the last is the posterior.
    ("\n", rf"^({_CELL})\.?(?: {_NUMBER})* ({_NUMBER}(?: ≈ {_NUMBER})?)$(?=\n)", r"\1: \2"),
    ("\n", rf"(?<=\n)({_CELL})\.?(?: {_NUMBER})* ({_NUMBER}(?: ≈ {_NUMBER})?)$", r"\1: \2"),
    (" - ", rf"(?:^|(?<=, )|(?<=; ))([^\W\d][\w ]*|\d+) - (?={_NUMBER}(?:$|[,;]))", r"\1: "),  # sick - 0.09
    ("impossible‖ruled", r"\b(?:is )?(?:impossible|ruled out)\b", "has 0"),
    (" / ", r"(?<=[\d%]) / (?=[^\W\d][\w ]*[:=]|[^\W\d]{2,} \.?\d)", "; "),
    ("\n", r"\A[^\d\n]*\n+(?=.*\d.*\n)", ""),  # a heading
)
_DENIALS = ("not", "no", "non", "¬", "~", "!")


@dataclass(frozen=True)
class TableReader:
    translator: Translator
    expected: Expected

    def claims(self, items: Items) -> list[Claim]:
        """Nothing if this is no table, since it may yet be a formula."""
        items = [item for item in items if item.text != "."]
        for start in self._starts(items):
            before, body = items[:start], items[start:]
            if any(item.kind == "number" for item in before):
                break
            if table := self._table(body, proportional=has(before, "∝")):
                return [Claim((table,))]
        return []

    @staticmethod
    def _starts(items: Items) -> list[int]:
        """Where the table may begin: at once, or after a label."""
        return [0, *[k + 1 for k, item in enumerate(items) if item.text in ("=", ":", "∝", "~", "is", "are", "≈")][:3]]

    def _table(self, items: Items, proportional: bool) -> Table | None:
        values, inside = self.expected.values, unwrapped(items)
        rows = [row for row in split(inside, ",", ";", "\n", "and") if row]
        for layout in _layouts(rows):
            with suppress(Unreadable):
                cells = [self._row(row) for row in layout if not _is_the_rest(row)]
                if cells and all(cells):
                    return Table(tuple(cell for row in cells for cell in row), proportional)
        if len(ratio := split(items, ":")) == len(values) > 1 and all(len(each) == 1 for each in ratio):
            with suppress(Unreadable):
                return Table(tuple(zip(values, [self._cells(each)[0] for each in ratio], strict=True)), True)
        is_event = set(values) == {ZERO, ONE} and len(rows) == 1 and not family_named(at(rows[0], 0).text)
        if is_event:
            with suppress(Unreadable):
                return Table(tuple((ONE, cell) for cell in self._cells(rows[0])))
        try:
            items = [sign(",") if item.text == "and" else item for item in items]
            listed = self.translator.quantities([group(*items)] if len(rows) > 1 and len(items) > 1 else items)
        except Unreadable:
            return None
        if not listed[1:] or not all(map(self._is_known, listed)):
            return None
        if len(listed) != len(values):
            raise ambiguous(f"There are {len(values)} hypotheses and {len(listed)} numbers. Say which is whose.")
        return Table(tuple(zip(values, listed, strict=True)), proportional)

    def _is_known(self, cell: Quantity) -> bool:
        return not isinstance(cell.expr, Label) and symbols_in(cell.expr) <= self.translator.vocabulary.given

    def _cells(self, items: Items) -> list[Quantity]:
        cells = [self.translator.quantity(member) for member in split(items, "=", "≈")]
        if not all(map(self._is_known, cells)):
            raise Unreadable("A probability in a table is a number.")
        return cells

    def _row(self, row: Items) -> list[tuple[Expr, Quantity]]:
        """`6: 0.39`, `P(sides = 6 | data) = 20/51 ≈ 0.39`, `(6, 0.39)`, `0.39 for sides = 6` or `sick 0.09`."""
        row = [item for item in row if item.text not in ("probability", "prob", "of", "posterior")]
        parts = split(unwrapped(row), ",") if len(row) == 1 else []
        for separators in ((":", "→", "with", "has"), ("for", "if", "at", "when"), ("=", "≈", "is")):
            position = next((k for k, item in enumerate(row) if item.text in separators), None)
            if position is not None and not parts:
                parts = [row[:position], row[position + 1 :]][:: -1 if separators[0] == "for" else 1]
        if not parts and at(row, 0).kind in ("word", "name"):
            length = next((k for k, item in enumerate(row) if item.kind not in ("word", "name")), 1)
            parts = [list(row[:length]), list(row[length:])] if not at(row, length).tight else []
        if not parts and at(row, 0).kind == "number" and row[1:] and not row[1].tight and row[1].kind != "sign":
            parts = [list(unwrapped(row[1:])), list(row[:1])]  # 68% fair
        hypothesis = self._hypothesis(parts[0]) if len(parts) == 2 else None
        if hypothesis is None and len(row) == 2 and row[1].text == "()" and not row[1].tight:  # 20 (62.5%)
            parts = [list(row[:1]), list(row[1].inside)]
            hypothesis = self._hypothesis(parts[0])
        if hypothesis is None:
            return []
        if at(parts[1], 0).text == at(parts[0], 0).text == "P" and (others := self._row(parts[1])):  # P(3) = P(4) = 3/8
            return [*others, (hypothesis, others[-1][1])]
        return [(hypothesis, cell) for cell in self._cells(parts[1])]

    def _hypothesis(self, items: Items) -> Expr | None:
        if len(items) == 2 and items[0].text in ("P", "p", "Pr", "f", "pi") and items[1].kind == "group":
            items = split(items[1].inside, "|")[0]
        if isinstance(self.expected.values[0], Enclosed):
            parts = split(unwrapped(items), ",")
            fitting = [v for v in self.expected.values if self._fit_all(parts, v.args[1].args)]
        else:
            fitting = [v for v in self.expected.values if self._fits(items, v, self.expected.xs[0])]
        if not fitting and len(items) == 1 and items[0].kind == "name":  # R for red
            labels = [v for v in self.expected.values if isinstance(v, Label)]
            fitting = [v for v in labels if v.content.lower().startswith(items[0].text.lower())]
        return fitting[0] if len(fitting) == 1 else None

    def _fit_all(self, parts: Sequence[Items], values: Sequence[Expr]) -> bool:
        xs = self.expected.xs
        return len(parts) == len(values) == len(xs) and all(map(self._fits, parts, values, xs))

    def _fits(self, items: Items, hypothesis: Expr, x: Expr) -> bool:
        items = split(items, "=")[-1]
        spelt = "".join(bare(item.text) for item in walk(items) if item.kind != "group").lower()
        said = [part.lower() for item in items for part in re.split("[-_]", item.text) if item.kind != "sign"]
        if isinstance(hypothesis, Label):  # fair, `the fair coin` or p_fair
            label = hypothesis.content.lower()
            return spelt == bare(label) or (label in said and not any(denial in said for denial in _DENIALS))
        spellings: Mapping[Expr, list[str]] = _event_spellings(bare(x.name).lower())
        if spelt in spellings.get(hypothesis, ()):
            return True
        if len(items) == 1 and (numbered := re.fullmatch(r"[^\W\d_]+_?(\d+)", items[0].text)):  # d6 or H_6
            return hypothesis == int(numbered[1])
        items = [item for item in items if item.kind != "word" and item.text != x.name]
        if not items or any(denial in said for denial in _DENIALS):
            return False
        try:
            typed = self.translator.quantity(items)
        except Unreadable:
            return False
        if symbols_in(typed.expr) or symbols_in(hypothesis):
            return typed.expr == hypothesis
        is_rounded = typed.decimal and typed.decimal[1] < -1 and numbers.rounds_to(hypothesis, typed.decimal)
        return bool(is_rounded or numbers.equal(typed.expr, hypothesis))


def _is_the_rest(row: Items) -> bool:
    """`0 otherwise`, which is what a row that is left out means anyway."""
    return [item.text for item in row if item.kind != "word"] == ["0"] and has(
        row, "otherwise", "else", "elsewhere", "others", "other", "rest"
    )


def _layouts(rows: Sequence[Items]) -> Iterator[Sequence[Items]]:
    """The rows as they are; and if they make an array, its rows and its columns, with and without a heading."""
    yield rows
    grid = [split(unwrapped(row), ",") for row in rows]
    if len({len(cells) for cells in grid}) == 1 and grid[0][1:]:
        for lines in (grid, list(zip(*grid, strict=True))):
            paired = [[*cells[0], sign(":"), *cells[-1]] for cells in lines]
            yield from (paired, paired[1:])


def _event_spellings(event: str) -> dict[Expr, list[str]]:
    denials = [f"{prefix}{event}" for prefix in (*_DENIALS, "-")]
    return {ONE: [event, "true"], ZERO: [*denials, f"{event}^c", f"{event}'", f"{event}bar", "false"]}
