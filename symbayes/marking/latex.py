"""LaTeX as plain text: \\frac{a}{b} becomes ((a)/(b)), and \\theta becomes θ."""

from __future__ import annotations

import re

from symbayes import limits
from symbayes.marking.errors import Unreadable, too_costly
from symbayes.syntax.tokens import GREEK

_TOKEN = re.compile(r"\\(?:[A-Za-z]+|.)|.", re.DOTALL)
# In a Python string that is not raw, "\frac" arrives as a form feed and "rac".
_ESCAPED = re.compile(
    r"\f(?=rac)|\t(?=heta|imes|ext|au\b|frac)|\x08(?=eta|inom|ar|oxed|egin)|\a(?=lpha|pprox)|\r(?=ight)"
)
_ESCAPES = {"\f": r"\f", "\t": r"\t", "\b": r"\b", "\a": r"\a", "\r": r"\r"}

_SPELLINGS = {
    "": "left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr displaystyle textstyle limits "
    "nolimits nonumber notag rm bf it ! ( ) [ ] $ hline toprule midrule bottomrule hfil hfill hfilneg "
    "allowbreak checkmark square qed",
    " ": ", ; : > thinspace enspace space",
    " ; ": "quad qquad",
    "\n": "\\ newline cr",
    "*": "cdot times ast *",
    "/": "div slash",
    "≈": "approx simeq approxeq cong doteq",
    "=": "equiv coloneqq",
    "∝": "propto varpropto",
    "~": "sim",
    "±": "pm mp",
    "<=": "le leq leqslant",
    ">=": "ge geq geqslant",
    "<": "lt",
    ">": "gt",
    "≠": "ne neq",
    "|": "mid vert lvert rvert |",
    "∈": "in",
    "∪": "cup",
    "∞": "infty",
    "∫": "int",
    "∑": "sum",
    "∏": "prod",
    "→": "to rightarrow mapsto longrightarrow",
    "⇒": "Rightarrow implies therefore Longrightarrow",
    "¬": "neg lnot",
    " and ": "land wedge cap",
    " or ": "lor vee",
    "...": "dots ldots cdots dotsc",
    "%": "%",
    "_": "_",
    ":": "colon",
    "'": "prime",
    "{": "{ lbrace",
    "}": "} rbrace",
    " E[": "langle",
    "]": "rangle rbrack",
    "[": "lbrack",
    "⌈": "lceil",
    "⌉": "rceil",
    "⌊": "lfloor",
    "⌋": "rfloor",
    " T ": "top",
}
_SIGNS = {command: sign for sign, commands in _SPELLINGS.items() for command in commands.split()}
_SIGNS |= {" ": " ", "\n": " ", **GREEK, **{f"var{name}": letter for name, letter in GREEK.items()}}
_SIGNS |= {name: f" {name} " for name in ("exp", "ln", "log", "sin", "cos", "tan", "arctan")}
_SIGNS |= {name: f" {name}" for name in ("min", "max", "Pr", "arg", "det", "Beta")}
_FONTS = {"text", "mbox", "operatorname", "boxed", "fbox", "underline", "boldsymbol", "bm", "emph", "ensuremath"}
_FACES = ("rm", "bf", "it", "sf", "tt", "cal", "bb", "scr", "normal")
_FONTS |= {kind + face for kind in ("text", "math") for face in _FACES}
_ACCENTS = {
    "hat": "_hat",
    "widehat": "_hat",
    "tilde": "_tilde",
    "widetilde": "_tilde",
    "bar": "_bar",
    "overline": "_bar",
    "dot": "_bar",
    "vec": "",
}


def without_latex(text: str) -> str:
    if not text.isprintable():
        text = _ESCAPED.sub(lambda match: _ESCAPES[match.group()], text)
    text = text.replace("{,}", ",").replace("{.}", ".")
    if "\\" not in text:
        return text.replace("$", "")
    if not re.search(r"(?<!\\)\\[A-Za-z]", text):  # every backslash is doubled, as in JSON
        text = re.sub(r"\\\\(?=[A-Za-z])", r"\\", text)
    text = re.sub(r"\\penalty-?\d+|\\renewcommand\{\\arraystretch\}\{[\d.]+\}", "", text)
    text = re.sub(r"\\(?:left|right)\.|(?<=\\\\)\[\d+(?:pt|ex|em|mm)\]", "", text)
    text = re.sub(r"(?<=[\d})])~(?=\\(?!math|oper|text\{[A-Z])|\()", " ", text)  # a tie, and not `is distributed as`
    return _Reader(_TOKEN.findall(text)).until(None)


class _Reader:
    def __init__(self, tokens: list[str]) -> None:
        self.pending = tokens[::-1]
        self.depth = 0
        self.tabular = 0  # how many environments are open in which & parts the cells

    def until(self, closer: str | None) -> str:
        """The text up to a closing token, or to the end."""
        parts: list[str] = []
        while self.pending:
            token = self.pending.pop()
            if token == closer:
                return "".join(parts)
            if token in (r"\over", r"\choose"):
                before, after = "".join(parts), self.until(closer)
                return f"({before})/({after})" if token == r"\over" else f" binomial({before}, {after})"
            parts.append(self._converted(token))
        if closer:
            raise Unreadable("A brace or an environment is opened and never closed.")
        return "".join(parts)

    def _next(self) -> str:
        while self.pending and self.pending[-1].isspace():
            self.pending.pop()
        return self.pending[-1] if self.pending else ""

    def _argument(self, command: str, may_be_empty: bool = False) -> str:
        token = self._next()
        if token:
            self.pending.pop()
        text = self.until("}") if token == "{" else self._converted(token)
        if not (text.strip() or may_be_empty):
            raise Unreadable(f"Something is missing after \\{command}.")
        return text

    def _converted(self, token: str) -> str:
        if token in ("$", "&"):
            return "&" if token == "&" and self.tabular else " " * (token == "&")
        if token != "{" and not token.startswith("\\"):
            return token
        self.depth += 1
        if self.depth > limits.NESTING:
            raise too_costly(f"This is nested deeper than the limit of {limits.NESTING}.")
        text = self._group() if token == "{" else self._command(token[1:])
        self.depth -= 1
        return text

    def _group(self) -> str:
        inside = self.until("}")
        return f"{{{inside}}}" if inside.strip() else ""

    def _command(self, name: str) -> str:
        if name in _SIGNS:
            return _SIGNS[name]
        if name in ("frac", "dfrac", "tfrac", "cfrac", "nicefrac", "sfrac"):
            return f"(({self._argument(name)})/({self._argument(name)}))"
        if name in ("binom", "dbinom", "tbinom"):
            return f" binomial({self._argument(name)}, {self._argument(name)})"
        if name == "sqrt":
            return self._root()
        if name in _ACCENTS:
            return f" {self._argument(name).strip()}{_ACCENTS[name]}"
        if name in _FONTS:
            inside = self._argument(name, may_be_empty=True)
            if inside.strip() == "1" and name in ("mathbb", "mathbf"):
                return " I"
            return f" {inside}" if inside[:1].isalpha() else inside
        if name in ("fit", "textcolor", "color", "hspace", "tag", "label"):  # the first argument is only about layout
            self._argument(name, may_be_empty=True)
            return self._argument(name) if name in ("fit", "textcolor") else " "
        if name == "begin":
            return self._environment(self._argument(name).rstrip("*"))
        raise Unreadable(f"The command \\{name[:20]} is not one that can be read here.")

    def _root(self) -> str:
        if self._next() == "[":
            self.pending.pop()
            order = self.until("]")
            return f"(({self._argument('sqrt')})^(1/({order})))"
        return f" sqrt({self._argument('sqrt')})" if self._next() == "{" else "√"

    def _environment(self, kind: str) -> str:
        is_tabular = kind.endswith(("matrix", "cases")) or kind in ("array", "tabular")
        if kind in ("array", "tabular"):
            self._argument(kind)
        self.tabular += is_tabular
        body = self.until(r"\end")
        self.tabular -= is_tabular
        self._argument("end")
        if not is_tabular:
            return body.replace("\n", " ") if kind in ("split", "multline") else body
        rows = [[cell.strip(" ,.;") for cell in row.split("&")] for row in body.split("\n") if row.strip()]
        if kind.endswith("cases"):
            return _piecewise(rows)
        return "(" + ", ".join(f"({', '.join(row)})" for row in rows) + ")"


def _piecewise(rows: list[list[str]]) -> str:
    pairs = []
    for formula, *rest in rows:
        condition = re.sub(r"^\s*(?:if|for|when)\b", "", " ".join(rest))
        is_last = re.fullmatch(r"\s*(?:otherwise|else|elsewhere|o\.?w\.?)?\s*", condition)
        pairs.append(f"({formula}, {'otherwise' if is_last else condition})")
    return f" Piecewise({', '.join(pairs)})"
