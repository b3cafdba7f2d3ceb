"""What a template is given: for each format, a writer that turns the parts of blocks into that format's text."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sympy import Expr

from symbayes.document.blocks import Block, Equations, Picture, Runs, Section, Statements, Tabular
from symbayes.document.figure import Figure, Series, figure_of
from symbayes.document.layout import Chain, Line, laid_out
from symbayes.document.printer import Printer, tidy
from symbayes.document.prose import Prose
from symbayes.document.styles import Box, Latex, Unicode, row
from symbayes.document.text import TypedMath, latex_text, markdown_text, terminal_text


@dataclass(slots=True)
class SetLine:
    left: str
    rest: str
    note: str


class TextWriter:
    """Unicode for a terminal. The other writers change only what differs."""

    suffix = "txt"
    width: float = 100
    folds = False  # whether the format can fold substeps away

    def __init__(self, prose: Prose) -> None:
        self.prose = prose
        self.printer = Printer(self.style())

    def style(self) -> Unicode:
        return Unicode()

    def blocks(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """The blocks in order, with each section's model in force while its own blocks are written."""
        for block in blocks:
            if isinstance(block, Section):
                outer, self.printer = self.printer, Printer(self.printer.style, block.model)
                yield from self.blocks(block.blocks)
                self.printer = outer
            else:
                yield block

    def escape(self, text: str) -> str:
        return terminal_text(text)

    def inline(self, formula: Box) -> str:
        return formula.text

    def typed(self, math: TypedMath) -> str:
        return math.text

    def small(self, expr: Expr) -> Box:
        with self.printer.setting(small=True):
            return self.printer.box(expr)

    def runs(self, runs: Runs) -> str:
        return "".join(
            self.escape(run)
            if isinstance(run, str)
            else self.typed(run)
            if isinstance(run, TypedMath)
            else self.inline(self.small(run))
            for run in runs
        )

    def wrapped(self, runs: Runs) -> str:
        return textwrap.fill(self.runs(runs), int(self.width), break_long_words=False, break_on_hyphens=False)

    def chain(self, block: Equations | Statements) -> Chain:
        if isinstance(block, Equations):
            return laid_out(block, self.printer, self.width)
        lines: list[Line] = []
        apart = self.printer.style.sign("apart")
        for box in map(self.printer.box, block.items):
            if lines and lines[-1].width + apart.width + box.width < 0.85 * self.width:
                lines[-1].boxes += [apart, box]
            else:
                lines.append(Line([box]))
        return Chain(None, lines, self.width)

    def lines(self, block: Equations | Statements) -> list[SetLine]:
        chain = self.chain(block)
        left = chain.left or Box("", 0)
        rests = [("  " if line.continues else "") + row(*line.boxes).text for line in chain.lines]
        column = max([len(rest) for rest, line in zip(rests, chain.lines, strict=True) if line.note], default=0)
        return [
            SetLine(
                " " * int(left.width) if k else left.text,
                rest.ljust(column) if line.note else rest,
                self.runs(line.note),
            )
            for k, (rest, line) in enumerate(zip(rests, chain.lines, strict=True))
        ]

    def cells(self, table: Tabular) -> list[list[str]]:
        """The header, the rows and any totals, padded to the widths of their columns."""
        rows = [
            [self.cell(cell, table) for cell in cells] for cells in (table.header, *table.rows, table.totals) if cells
        ]
        widths = [min(40, max(map(len, column))) for column in zip(*rows, strict=True)]
        return [[cell.ljust(width) for cell, width in zip(cells, widths, strict=True)] for cells in rows]

    def cell(self, runs: Runs, table: Tabular) -> str:
        return self.runs(runs)

    def figure(self, picture: Picture) -> Figure | None:
        return figure_of(picture.plot)

    def legend(self, series: Series) -> str:
        return self.escape(self.prose.word(series.role) + (f" ({self.prose.word('scaled')})" if series.scaled else ""))


class MarkdownWriter(TextWriter):
    suffix, width = "md", 46.0

    def style(self) -> Unicode:
        return Latex(dict(self.prose.tables["notation"]))

    def escape(self, text: str) -> str:
        return markdown_text(text)

    def math(self, latex: str) -> str:
        """LaTeX that KaTeX and MathJax both take, and that no Markdown reader can take for HTML."""
        text = re.sub(r"\\ensuremath\{((?:[^{}]|\{[^{}]*\})*)\}", r"$\1$", tidy(latex))
        return text.replace("<", r"\lt ").replace(">", r"\gt ").replace("  ", " ").strip()

    def inline(self, formula: Box) -> str:
        return f"${self.math(formula.text)}$"

    def typed(self, math: TypedMath) -> str:
        return self.inline(Box(math.latex.replace("|", r"\vert "), 0))

    def fitted(self, line: Line, room: float) -> str:
        return self.math(row(*line.boxes).text)

    def note(self, runs: Runs) -> str:
        style = self.printer.style
        return self.math(
            "".join(style.word(run).text if isinstance(run, str) else self.small(run).text for run in runs)
        )

    def lines(self, block: Equations | Statements) -> list[SetLine]:
        chain = self.chain(block)
        left = self.math(chain.left.text) if chain.left else ""
        indents = [
            r"\qquad " if line.continues else r"\quad " if k and not left and line.boxes[0].width < 1.4 else ""
            for k, line in enumerate(chain.lines)
        ]
        return [
            SetLine("" if k else left, indent + self.fitted(line, chain.room - 2 * bool(indent)), self.note(line.note))
            for k, (line, indent) in enumerate(zip(chain.lines, indents, strict=True))
        ]


class LatexWriter(MarkdownWriter):
    suffix, width = "tex", 42.5  # ems of 11 pt type between margins of an inch
    _SAFE = 0.8  # of the room: an estimate below this cannot be so wrong that the formula sticks out

    def escape(self, text: str) -> str:
        return latex_text(text)

    def math(self, latex: str) -> str:
        return tidy(latex).strip()

    def inline(self, formula: Box) -> str:
        text = self.math(formula.text)
        if formula.width < 0.3 * self.width:
            return f"${text}$"
        # The line before a long formula may end early, as it could not stretch that far.
        return f"\\hfil\\penalty300\\hfilneg$\\fit{{0.95}}{{\\textstyle {text}}}$"

    def _cell_box(self, expr: Expr, table: Tabular) -> Box:
        return self.small(expr) if table.ruled else self.printer.box(expr)

    def cell(self, runs: Runs, table: Tabular) -> str:
        """Formulas are left at their size, since a wide table shrinks as a whole."""
        return "".join(
            f"${self.math(self._cell_box(run, table).text)}$" if isinstance(run, Expr) else self.runs((run,))
            for run in runs
        )

    def typed(self, math: TypedMath) -> str:
        return f"${math.latex}$"

    def fitted(self, line: Line, room: float) -> str:
        text = self.math(row(*line.boxes).text)
        if line.width < self._SAFE * room:
            return text
        # The left side's width is an estimate too, so it is given a fifth more.
        return f"\\fit{{{1 - 1.2 * (self.width - room) / self.width - 0.01:.2f}}}{{{{}}{text}}}"

    def note(self, runs: Runs) -> str:
        return self.runs(runs)

    def tick(self, label: str) -> str:
        number = re.fullmatch(r"(-?[\d.]+)(?:e(-?\d+))?", label)
        return (
            self.escape(label)
            if not number
            else f"${number[1]} \\cdot 10^{{{number[2]}}}$"
            if number[2]
            else f"${label}$"
        )

    def is_wide(self, table: Tabular) -> bool:
        def width(cell: Runs) -> float:
            return sum(
                self._cell_box(run, table).width if isinstance(run, Expr) else 0.55 * len(self.runs((run,)))
                for run in cell
            )

        columns = zip(table.header, *table.rows, *[table.totals] * bool(table.totals), strict=True)
        return sum(1.1 + max(map(width, column)) for column in columns) > self._SAFE * self.width

    def coordinates(self, figure: Figure, points: Iterable[tuple[float, float]]) -> str:
        """In hundredths of the frame, because pgfplots has few digits."""
        written = [f"({x:.1f},{y:.1f})" for x, y in figure.shares(points, 100)]
        return "\n  ".join(" ".join(written[k : k + 8]) for k in range(0, len(written), 8))
