"""Steps to blocks. A step is shown once, however many answers rest on it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field

from sympy import Expr

from symbayes.algebra.facts import is_numerical
from symbayes.document.blocks import Block, Equations, Fold, Paragraph, Row, Runs, Statements, Tabular
from symbayes.document.decimals import DIGITS
from symbayes.document.printer import Rounded, Stated
from symbayes.document.prose import Prose
from symbayes.expressions.binders import IntegralOf, SumOf
from symbayes.expressions.conditions import Comparison, Inequality, Not, compare
from symbayes.expressions.core import Leaf, digits_of, holds, parts_of_kind, product, symbols_in
from symbayes.expressions.functions import Function
from symbayes.expressions.held import Approximate, Dot, Named
from symbayes.expressions.notation import Joined, Listing, Notation
from symbayes.steps import Claim, Step, Table

_LINKS = {Claim.EQUAL: "=", Claim.DEFINITION: "=", Claim.PROPORTIONAL: "propto"}
_MOST_SUBSTEPS = 60


@dataclass
class Narrator:
    prose: Prose
    substeps: bool = False
    blocks: list[Block] = field(default_factory=list)
    shown: set[Step] = field(default_factory=set)
    _worked: set[Hashable] = field(default_factory=set)
    _has_named_a_message: bool = False
    _last: Expr | None = None  # where the open chain ends
    _afterwards: list[Block] = field(default_factory=list)  # what waits for the open chain to end

    def tell(self, steps: Iterable[Step]) -> None:
        for chain in _chains([step for step in dict.fromkeys(steps) if step not in self.shown]):
            working = tuple([(step.left, step.right) for step in chain])
            if chain[1:] and working in self._worked:  # the same working may be found twice
                self.shown.update(chain)
            self._worked.add(working)
            for step in chain:
                if step not in self.shown:
                    self.shown.add(step)
                    self._tell(step)

    def add(self, *blocks: Block) -> None:
        """End the open chain, and go on with these."""
        waiting, self._afterwards, self._last = self._afterwards, [], None
        for block in (*waiting, *blocks):
            if isinstance(block, Paragraph) and self.blocks and isinstance(last := self.blocks[-1], Paragraph):
                self.blocks[-1] = Paragraph((*last.runs, " ", *block.runs))
            else:
                self.blocks.append(block)

    def taken(self) -> tuple[Block, ...]:
        """The blocks so far, which leaves none."""
        self.add()
        blocks, self.blocks = self.blocks, []
        return tuple(
            Equations(block.left, block.rows, block.boxed, ".") if isinstance(block, Equations) else block
            for block in blocks
        )

    def say(self, table: str, step: Step) -> Runs:
        key = self.prose.key_for("collect" if step.reason == "range" and _has_limits(step) else step.reason)
        if not self.prose.has(table, key):
            return ()
        within = {"within": stated(step.details["within"])} if "within" in step.details else {}
        return self.prose.say(table, key, {"left": step.left, "right": step.right, **step.details, **within})

    def provided(self, conditions: Iterable[Expr]) -> None:
        if found := stated(conditions):
            self.add(Paragraph(self.prose.say("before", "provided", {"conditions": found})))

    def _tell(self, step: Step) -> None:
        details = step.details
        if step.final:
            return self._answer(step)
        before, after = self.say("before", step), self.say("after", step)
        if not self._has_named_a_message and "m" in details and not step.reason.endswith("-last"):
            self._has_named_a_message, before = True, (*before, " ", *self.prose.say("before", "message", details))
        if step.claim in _LINKS and step.right is not None and not ("shown" in details or "hidden" in details):
            number = step.right if step.claim is Claim.EQUAL and _wants_a_decimal(step.right, details) else None
            row = Row(_LINKS[step.claim], step.right, self.say("note", step), details.get("range"), number=number)
            if (step.left == self._last or self._is_open(step.left)) and not (before and not row.note):
                self._extend(row)
            else:
                self.add(*[Paragraph(before)] * bool(before), Equations(step.left, (row,)))
            self._last = step.right
        elif "beside" in details:
            self._beside(details["shown"])
        else:
            formulas = [details[key] for key in ("formula", "shown", "statement") if key in details]
            self.add(*[Paragraph(before)] * bool(before), *[Equations(formula) for formula in formulas])
            if "table" in details:
                self.add(self.tabular(details["table"]))
            if details.get("more"):
                self.add(Paragraph(self.prose.say("after", "more-rows", details)))
        if after:
            self._afterwards.append(Paragraph(after))
        if self.substeps:
            inner = Narrator(self.prose, True, shown=self.shown)
            if why := self.say("detail", step):
                inner.add(Paragraph(why))
            inner.tell(step.substeps[:_MOST_SUBSTEPS])
            if blocks := inner.taken():
                earlier = [block for block in self._afterwards if isinstance(block, Fold)]
                self._afterwards = [block for block in self._afterwards if not isinstance(block, Fold)]
                self._afterwards.append(
                    Fold((self.prose.word("in-detail"),), (*[b for f in earlier for b in f.blocks], *blocks))
                )
        return None

    def _is_open(self, label: Expr) -> bool:
        """Whether the open chain is one of equalities that started from this name."""
        chain = self.blocks[-1] if self._last is not None and isinstance(label, Named) else None
        if not (isinstance(chain, Equations) and isinstance(chain.left, Named)):
            return False
        return bool(chain.left.args[0] == label.args[0]) and all(row.relation == "=" for row in chain.rows)

    def _beside(self, statement: Expr) -> None:
        last = self.blocks[-1] if self.blocks and self._last is None and not self._afterwards else None
        if isinstance(last, Statements):
            self.blocks[-1] = Statements((*last.items, statement))
        else:
            self.add(Statements((statement,)))

    def _extend(self, row: Row) -> None:
        chain = self.blocks[-1]
        assert isinstance(chain, Equations)
        self.blocks[-1] = Equations(chain.left, (*chain.rows, row), chain.boxed)

    def _answer(self, step: Step) -> None:
        assert isinstance(step.left, Named)
        written = step.details.get("written", step.right)
        if "table" in step.details:
            if not any(isinstance(block, Tabular) for block in self.blocks) or isinstance(written, Listing):
                self.add(
                    Equations(written, boxed=True)
                    if isinstance(written, Listing)
                    else self.tabular(step.details["table"])
                )
            return
        if isinstance(written, Listing) or (isinstance(written, Joined) and written.args[0].content == "~"):
            said = written.args[0] if isinstance(written, Listing) and len(written.args) == 1 else written
            if self.blocks and self.blocks[-1] == Equations(said):
                self.blocks.pop()
            self.add(Equations(written, boxed=True))
            return
        row = Row(_LINKS[step.claim], written, range=step.details.get("range"), boxed=True, number=step.right)
        if self._is_open(step.left) or (step.claim is Claim.PROPORTIONAL and self._last == written):
            self._extend(row)
        else:
            self.add(Equations(step.left, (row,)))
        self._last = None

    def tabular(self, table: Table) -> Tabular:
        """A column of long fractions is shown in decimals.

        The last column keeps short ones, with the decimals beside.
        """
        columns = []
        for k, cells in enumerate(zip(*table.rows, *[table.totals] * bool(table.totals), strict=True)):
            numbers = [cell for cell in cells if _is_number(cell)]
            long = any(
                (not cell.is_Rational and len(str(cell)) > 24)
                or holds(cell, Approximate)
                or (cell.is_Rational and digits_of(cell) > 6 and 10**9 % cell.q)
                for cell in numbers
            )
            both = k == len(table.header) - 1
            columns.append([self._cell(cell, long and k > 0, both) for cell in cells])
        rows = list(zip(*columns, strict=True))
        totals = ((self.prose.word("total"),), *rows.pop()[1:]) if table.totals else ()
        header = tuple((self.prose.word(cell) if isinstance(cell, str) else cell,) for cell in table.header)
        return Tabular(header, tuple(rows), totals)

    def _cell(self, cell: Expr | str | None, decimal: bool, both: bool) -> Runs:
        if cell is None or isinstance(cell, str):
            return () if cell is None else (self.prose.word(cell),)
        if _is_number(cell) and decimal:
            return (Rounded(cell, DIGITS),)
        if _is_number(cell) and both and not (cell.is_Rational and 10**7 % cell.q == 0):
            return (compare(cell, "=", Rounded(cell, DIGITS)),)
        return (cell,)


def _chains(steps: list[Step]) -> list[list[Step]]:
    """The steps in runs, where each starts from the end of the one before."""
    runs: list[list[Step]] = []
    for step in steps:
        if runs and step.claim in _LINKS and not step.final and step.left == runs[-1][-1].right:
            runs[-1].append(step)
        else:
            runs.append([step])
    return runs


def stated(conditions: Iterable[Expr]) -> list[Expr]:
    """Conditions for a sentence, with 0 < t and t < 1 as one."""
    found: list[Expr] = []
    for condition in dict.fromkeys(conditions):
        pair = (found[-1], condition) if found else ()
        if (
            pair
            and all(isinstance(each, Inequality) for each in pair)
            and any(a.args[1].is_Symbol and a.args[1] == b.args[0] for a, b in (pair, pair[::-1]))
        ):
            found[-1] = product(*pair)
        else:
            found.append(condition)
    return list(map(Stated, found))


def _has_limits(step: Step) -> bool:
    """Whether a step that narrows the range of an integral or a sum starts from the narrow range already."""
    before, after = (
        {each.args[2:4] for each in parts_of_kind(side, IntegralOf, SumOf)} for side in (step.left, step.right)
    )
    return before == after


def _wants_a_decimal(result: Expr, details: Mapping[str, object]) -> bool:
    """Whether a chain that stops here would leave the reader with no idea of its size."""
    if result.is_Rational:
        return bool(result.q > 1000)
    is_formula = result.is_Add or result.is_Mul or result.is_Pow or isinstance(result, Function)
    return bool(details.get("decimal") or (is_formula and not symbols_in(result) and not is_numerical(result)))


def _is_number(cell: object) -> bool:
    return (
        isinstance(cell, Expr)
        and not symbols_in(cell)
        and not isinstance(cell, Leaf | Notation | Comparison | Not | Dot)
    )


def statements(items: Iterable[Expr]) -> list[Block]:
    listed = tuple(items)
    return [Statements(listed)] if listed else []
