"""Users' text: it stays text in every format, apart from plain mathematics between dollar signs."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from symbayes.document.letters import for_tex, letters
from symbayes.document.typed_math import TypedMath, typed_math

__all__ = ["TypedMath", "latex_text", "markdown_text", "paragraphs", "terminal_text", "user_text"]

# Pandoc's rule, under which "$5 or $6" is money: no space inside either dollar, and no digit after the second.
_MATH = re.compile(r"(?<!\\)(\$\$[^$]{1,500}\$\$|\$(?=\S)[^$]{1,500}?(?<=[^\s\\])\$(?!\d))")
_LINE = 2_000  # characters; TeX refuses a very long line


def user_text(text: str) -> tuple[str | TypedMath, ...]:
    """The text, with each formula that is safe to typeset set apart. Any other prints as typed."""
    pieces = enumerate(_MATH.split(unicodedata.normalize("NFC", text)))
    return tuple((position % 2 and typed_math(piece.strip("$"))) or piece for position, piece in pieces if piece)


def paragraphs(text: str) -> list[tuple[str | TypedMath, ...]]:
    """An empty line starts a new one."""
    return [user_text(" ".join(each.split())) for each in re.split(r"\n\s*\n", text) if each.strip()]


@lru_cache(maxsize=1024)  # the same words come again and again
def latex_text(text: str) -> str:
    """Text for pdfLaTeX with T1 fonts."""
    found = letters(unicodedata.normalize("NFC", text))
    lines = ["".join(map(for_tex, found[start : start + _LINE])) for start in range(0, len(found), _LINE)]
    # TeX would join a pair of these into a dash or a quotation mark, and skips a space at the start of a line.
    return "%\n{}".join(re.sub(r"([-,'–‘’])(?=\1|-)", r"\1{}", line) for line in lines)


def markdown_text(text: str) -> str:
    without_html = terminal_text(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    escaped = re.sub(r"([\\`*_\[\]|$#~])", r"\\\1", without_html)
    escaped = re.sub(r"(?m)^(\s*)([-+=])(?=[\s=-]|$)", r"\1\\\2", escaped)  # a bullet, a rule or an underline
    return re.sub(r"(?m)^(\s*\d+)([.)])(?=\s|$)", r"\1\\\2", escaped)  # a numbered list


def terminal_text(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)
