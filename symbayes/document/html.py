"""The writer of a web page that needs no script and no network: MathML for formulas, and SVG for figures."""

from __future__ import annotations

import html
from collections.abc import Iterable
from dataclasses import replace

from symbayes.document.blocks import Equations, Picture, Runs, Statements, Tabular
from symbayes.document.figure import SAMPLES, Figure, figure_of
from symbayes.document.frame import Point
from symbayes.document.mathml import hidden, mathml
from symbayes.document.styles import Box, Latex, Unicode, row
from symbayes.document.text import TypedMath, terminal_text
from symbayes.document.writers import SetLine, TextWriter


class _LatexForMathml(Latex):
    """Words arrive in the page as they were typed, and not as TeX would spell them."""

    def word(self, text: str) -> Box:
        return replace(super().word(text), text=f"\\text{{{hidden(terminal_text(text))}}}")

    def name(self, name: str) -> Box:
        box = super().name(name)
        is_word = name not in self.notation and box.text.startswith("\\textit")
        return replace(box, text=f"\\textit{{{hidden(name)}}}") if is_word else box


class HtmlWriter(TextWriter):
    suffix, width, folds = "html", 40, True

    def style(self) -> Unicode:
        return _LatexForMathml(dict(self.prose.tables["notation"]))

    def escape(self, text: str) -> str:
        return html.escape(terminal_text(text))

    def plain(self, runs: Runs) -> str:
        """For the title bar and for attributes, which cannot hold mathematics."""
        return self.escape(TextWriter(self.prose).runs(runs))

    def inline(self, formula: Box) -> str:
        return mathml(formula.text)

    def typed(self, math: TypedMath) -> str:
        try:
            return mathml(math.latex)
        except Exception:  # latex2mathml's errors share no base class; what it cannot read prints as typed
            return self.escape(f"${math.latex}$")

    def lines(self, block: Equations | Statements) -> list[SetLine]:
        chain = self.chain(block)
        left = mathml(chain.left.text, True) if chain.left else ""
        # An empty \text stands for the line before, so that a sign at the start of this one is spaced as a binary one.
        starts = [r"\qquad\text{}" if line.continues else "" for line in chain.lines]
        return [
            SetLine("" if k else left, mathml(start + row(*line.boxes).text, True), self.runs(line.note))
            for k, (line, start) in enumerate(zip(chain.lines, starts, strict=True))
        ]

    def cells(self, table: Tabular) -> list[list[str]]:
        return [[self.runs(cell) for cell in cells] for cells in (table.header, *table.rows, table.totals) if cells]

    def figure(self, picture: Picture) -> Figure | None:
        return figure_of(picture.plot, 2 * SAMPLES)  # a screen shows corners that paper does not

    def place(self, figure: Figure, point: Point) -> tuple[str, str]:
        """In hundredths of the frame, from its top left corner."""
        across, up = figure.share(point)
        return f"{round(100 * across, 2):g}", f"{round(100 - 100 * up, 2):g}"

    def coordinates(self, figure: Figure, points: Iterable[Point]) -> str:
        return " ".join(",".join(self.place(figure, point)) for point in points)
