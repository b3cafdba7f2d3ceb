"""Text changed by a list of patterns, in order."""

from __future__ import annotations

import re
from collections.abc import Callable

Replacement = str | Callable[[re.Match[str]], str]


class Rewriting:
    """Each rule is its cues, a pattern and a replacement.

    A pattern is tried only if the text holds one of its cues, since few apply to any one answer and a cue is much
    quicker to look for. Cues are in lower case, with ‖ between them. With none, the pattern is always tried.
    """

    def __init__(self, flags: re.RegexFlag, *rules: tuple[str, str, Replacement]) -> None:
        self.rules = [(cues.split("‖"), re.compile(pattern, flags), to) for cues, pattern, to in rules]

    def __call__(self, text: str) -> str:
        lowered = text.lower()
        for cues, pattern, replacement in self.rules:
            for cue in cues:
                if cue in lowered:
                    text = pattern.sub(replacement, text)
                    lowered = text.lower()
                    break
        return text
