"""The two ways of setting a formula: LaTeX, and one line of Unicode. Each knows signs and shapes, and no algebra."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from symbayes.document.text import latex_text, terminal_text
from symbayes.syntax.tokens import GREEK


class Level:
    """How tightly a formula holds together. It needs brackets inside one that holds tighter."""

    LIST = 0
    RELATION = 1
    SUM = 2
    OPEN = 3  # reaches to the right, as log θ does, so only the last factor may be one
    PRODUCT = 4
    FRACTION = 5
    POWER = 6
    ATOM = 7


@dataclass(slots=True)
class Box:
    text: str
    width: float  # in ems for LaTeX, an estimate; in characters for Unicode
    level: int = Level.ATOM
    tall: bool = False
    numeral: bool = False  # whether it starts with a number, so that a factor before it needs a dot


# name: LaTeX, its width, Unicode
_SIGNS = {
    "+": (" + ", 1.25, " + "), "-": (" - ", 1.25, " − "), "negative": ("-", 0.8, "−"), "dot": (r" \cdot ", 0.75, " · "),
    "times": (r" \times ", 1.25, " × "), "thin": (r"\,", 0.17, " "), "tight": ("", 0, ""), "/": ("/", 0.5, "/"),
    "divided": (r" \div ", 1.25, " ÷ "),
    "=": (" = ", 1.35, " = "), "!=": (r" \ne ", 1.35, " ≠ "), "<": (" < ", 1.35, " < "), ">": (" > ", 1.35, " > "),
    "<=": (r" \le ", 1.35, " ≤ "), ">=": (r" \ge ", 1.35, " ≥ "), "approx": (r" \approx ", 1.35, " ≈ "),
    "propto": (r" \propto ", 1.35, " ∝ "), "~": (r" \sim ", 1.35, " ~ "), "|": (r" \mid ", 0.85, " | "),
    ":": (r"\colon ", 0.7, ": "), "in": (r" \in ", 1.25, " ∈ "), "union": (r" \cup ", 1.1, " ∪ "),
    "iff": (r" \iff ", 3.0, "  ⇔  "), ",": (", ", 0.45, ", "), "apart": (r", \qquad ", 2.45, ",    "),
    "and": (r" \text{ and } ", 2.3, " and "), "or": (r" \text{ or } ", 1.6, " or "), "!": ("!", 0.3, "!"),
    "on": (r" \text{ on } ", 1.8, " on "), "not": (r"\text{not }", 1.8, "not "),
    "...": (r"\ldots ", 1.3, "…"), "oo": (r"\infty ", 1, "∞"),
    "cdots": (r"\cdots ", 1.3, "⋯"), "integers": (r"\mathbb{Z}", 0.7, "ℤ"), "E": (r"\mathbb{E}", 0.7, "E"),
    "indicator": (r"\mathbf{1}", 0.6, "𝟙"), "transpose": (r"\top ", 0.8, "ᵀ"), "d": ("d", 0.5, "d"),
    "integral": (r"\int", 1.2, "∫"), "sum": (r"\sum", 1.6, "Σ"), "product": (r"\prod", 1.5, "Π"),
}  # fmt: skip
_LATEX_SIGNS = {name: Box(text, width) for name, (text, width, _) in _SIGNS.items()}
_FENCES: dict[str, Sequence[str]] = {
    "{}": (r"\{", r"\}"),
    "⌈⌉": (r"\lceil ", r"\rceil "),
    "⌊⌋": (r"\lfloor ", r"\rfloor "),
    "||": (r"\lvert ", r"\rvert "),  # a bare bar would end a Markdown cell
}
_RAISED = dict(zip("0123456789+−()nkixaᵀ", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿᵏⁱˣᵃᵀ", strict=True))
_LOWERED = dict(zip("0123456789+−=()nkijx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₙₖᵢⱼₓ", strict=True))
_ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}


def row(*boxes: Box, level: int = Level.ATOM) -> Box:
    """The boxes side by side."""
    text, width, tall = "", 0.0, False
    for box in boxes:
        text, width, tall = text + box.text, width + box.width, tall or box.tall
    return Box(text, width, level, tall, boxes[0].numeral)


class Unicode:
    stacks = False  # whether a fraction has two storeys

    def _plain(self, text: str, level: int = Level.ATOM, numeral: bool = False) -> Box:
        return Box(text, len(text), level, False, numeral)

    def sign(self, name: str) -> Box:
        return self._plain(_SIGNS[name][2])

    def join(self, sign: str, boxes: Sequence[Box], level: int) -> Box:
        if len(boxes) == 1:
            return boxes[0]
        spaced = [self.sign(sign)] * (2 * len(boxes) - 1)
        spaced[::2] = boxes
        return row(*spaced, level=level)

    def digits(self, digits: str) -> Box:
        return self._plain(digits, numeral=True)

    def name(self, name: str) -> Box:
        return self._plain(GREEK.get(name, name))

    def word(self, text: str) -> Box:
        return self._plain(terminal_text(text))

    operator = word

    def bracket(self, inner: Box, brackets: str = "()") -> Box:
        return self._plain(brackets[0] + inner.text + brackets[1])

    def _script(self, script: Box, letters: dict[str, str], mark: str) -> str:
        bare = script.text.replace(" ", "") if script.level != Level.PRODUCT else script.text
        if all(letter in letters for letter in bare) and (mark == "_" or re.fullmatch("−?[0-9]+|.", bare)):
            return "".join([letters[letter] for letter in bare])
        return mark + (script.text if re.fullmatch(r"\d+|[^\W\d]\w*|∞", script.text) else f"({script.text})")

    def scripts(self, base: Box, below: Box | None = None, above: Box | None = None) -> Box:
        lower = self._script(below, _LOWERED, "_") if below else ""
        upper = self._script(above, _RAISED, "^") if above else ""
        return self._plain(base.text + lower + upper, Level.POWER if above else Level.ATOM, base.numeral)

    def fraction(self, top: Box, bottom: Box) -> Box:
        top = top if top.level >= Level.PRODUCT else self.bracket(top)
        bottom = bottom if bottom.level >= Level.POWER else self.bracket(bottom)
        return row(top, self.sign("/"), bottom, level=Level.OPEN)

    def root(self, inner: Box) -> Box:
        return self._plain(
            "√" + (inner.text if re.fullmatch(r"[\d.]+|\w", inner.text) else f"({inner.text})"), Level.POWER
        )

    def accent(self, name: str, inner: Box) -> Box:
        if all(letter in _LOWERED.values() or letter in "²\u0303" for letter in inner.text[1:]):
            return replace(inner, text=inner.text[0] + _ACCENTS[name] + inner.text[1:])
        return self._plain(f"{name}({inner.text})")

    def choose(self, n: Box, k: Box) -> Box:
        return self._plain(f"C({n.text}, {k.text})")

    def cases(self, branches: Sequence[tuple[Box, Box | None]]) -> Box:
        written = [f"{then.text} if {when.text}" if when else f"{then.text} otherwise" for then, when in branches]
        return self._plain("{" + "; ".join(written) + "}")

    def matrix(self, rows: Sequence[Sequence[Box]]) -> Box:
        written = [", ".join(entry.text for entry in entries) for entries in rows]
        return self._plain("[" + ", ".join(f"[{each}]" if rows[0][1:] else each for each in written) + "]")

    def boxed(self, inner: Box) -> Box:
        return inner


class Latex(Unicode):
    stacks = True

    def __init__(self, notation: dict[str, str] | None = None) -> None:
        self.notation = notation or {}  # a teacher's own LaTeX for a sign, a name or an operator
        self._signs = _LATEX_SIGNS | {name: Box(text, 1) for name, text in self.notation.items()}

    def sign(self, name: str) -> Box:
        return self._signs[name]

    def digits(self, digits: str) -> Box:
        return Box(digits, 0.5 * len(digits), numeral=True)

    def name(self, name: str) -> Box:
        if name in self.notation or (name in GREEK and name != "omicron"):
            return Box(self.notation.get(name) or f"\\{name} ", 0.65)
        return (
            Box(name, 0.65)
            if len(name) == 1 and name.isascii()
            else Box(f"\\textit{{{latex_text(name)}}}", 0.5 * len(name))
        )

    def word(self, text: str) -> Box:
        return Box(f"\\text{{{latex_text(text)}}}", 0.52 * len(text))

    def operator(self, text: str) -> Box:
        written = (
            f"\\{text} "
            if text in ("exp", "log", "sin", "cos", "tan", "arctan", "max", "min")
            else f"\\operatorname{{{text}}}"
        )
        written = f"\\mathrm{{{text}}}" if len(text) == 1 else written
        return Box(self.notation.get(text, written), 0.55 * len(text) + 0.1)

    def bracket(self, inner: Box, brackets: str = "()") -> Box:
        left, right = _FENCES.get(brackets, brackets)
        if inner.tall:
            return Box(f"\\left{left}{inner.text}\\right{right}", inner.width + 1.7, tall=True)
        return Box(left + inner.text + right, inner.width + 0.8)

    def scripts(self, base: Box, below: Box | None = None, above: Box | None = None) -> Box:
        text = f"{{{base.text}}}" if below and "_" in base.text and base.text.endswith("}") else base.text.rstrip()
        text += (f"_{{{below.text}}}" if below else "") + (f"^{{{above.text}}}" if above else "")
        width = base.width + 0.72 * max(below.width if below else 0, above.width if above else 0) + 0.05
        return Box(text, width, Level.POWER if above else base.level, base.tall, base.numeral)

    def fraction(self, top: Box, bottom: Box) -> Box:
        width = max(top.width, bottom.width) + 0.3
        return Box(
            f"\\frac{{{top.text}}}{{{bottom.text}}}", width, Level.FRACTION, True, top.numeral and bottom.numeral
        )

    def root(self, inner: Box) -> Box:
        return Box(f"\\sqrt{{{inner.text}}}", inner.width + 1, Level.POWER, inner.tall)

    def accent(self, name: str, inner: Box) -> Box:
        wide = {"bar": "overline"}.get(name, f"wide{name}") if inner.width > 1 else name
        return Box(f"\\{wide}{{{inner.text.strip()}}}", inner.width, tall=inner.tall)

    def choose(self, n: Box, k: Box) -> Box:
        return Box(f"\\binom{{{n.text}}}{{{k.text}}}", max(n.width, k.width) + 1.5, tall=True)

    def cases(self, branches: Sequence[tuple[Box, Box | None]]) -> Box:
        pairs = [(then, when or self.word("otherwise")) for then, when in branches]
        body = r" \\ ".join(f"{{{then.text}}} & {when.text}" for then, when in pairs)
        width = max(then.width for then, _ in pairs) + max(when.width for _, when in pairs) + 2.2
        return Box(f"\\begin{{cases}} {body} \\end{{cases}}", width, Level.OPEN, True)

    def matrix(self, rows: Sequence[Sequence[Box]]) -> Box:
        body = r" \\ ".join(" & ".join(entry.text for entry in entries) for entries in rows)
        width = sum(max(entry.width for entry in column) + 1 for column in zip(*rows, strict=True)) + 1
        return Box(f"\\begin{{pmatrix}} {body} \\end{{pmatrix}}", width, tall=True)

    def boxed(self, inner: Box) -> Box:
        return Box(f"\\boxed{{{inner.text}}}", inner.width + 0.7, tall=inner.tall)
