"""What a page is made of, whatever its format."""

from __future__ import annotations

from dataclasses import dataclass

from sympy import Expr

from symbayes.document.text import TypedMath
from symbayes.model.records import Model
from symbayes.steps import Plot

Runs = tuple[str | Expr | TypedMath, ...]  # text, with mathematics in it


@dataclass(frozen=True)
class Heading:
    runs: Runs
    level: int = 2
    kind = "heading"


@dataclass(slots=True)
class Paragraph:
    runs: Runs
    kind = "paragraph"


@dataclass(slots=True)
class Row:
    """One link of a chain, such as "= 360 B(8, 6)"."""

    relation: str  # "=" or "propto"
    right: Expr
    note: Runs = ()
    range: Expr | None = None  # where it holds
    boxed: bool = False
    number: Expr | None = None  # to give as a decimal after it


@dataclass(slots=True)
class Equations:
    """A chain that starts from `left`; or, with no rows, one formula on its own."""

    left: Expr
    rows: tuple[Row, ...] = ()
    boxed: bool = False
    stop: str = ""  # the punctuation after it
    kind = "equations"


@dataclass(frozen=True)
class Statements:
    """Short formulas, side by side."""

    items: tuple[Expr, ...]
    kind = "statements"


@dataclass(frozen=True)
class Tabular:
    header: tuple[Runs, ...]
    rows: tuple[tuple[Runs, ...], ...]
    totals: tuple[Runs, ...] = ()
    ruled: bool = True  # False for a list of labelled lines, whose first is no header
    kind = "table"


@dataclass(frozen=True)
class Picture:
    plot: Plot
    kind = "figure"


@dataclass(frozen=True)
class Fold:
    """Substeps: in full on paper, and folded away on a screen."""

    summary: Runs
    blocks: tuple[Block, ...]
    kind = "fold"


@dataclass(frozen=True)
class Section:
    """Blocks whose formulas belong to one model, which settles the order of terms and the use of decimals."""

    model: Model
    blocks: tuple[Block, ...]
    kind = "section"


Block = Heading | Paragraph | Equations | Statements | Tabular | Picture | Fold | Section


@dataclass(frozen=True)
class Document:
    title: Runs
    blocks: tuple[Block, ...]
