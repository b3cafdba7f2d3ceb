"""Text changed by a list of patterns, in order."""

from __future__ import annotations

import re
from collections.abc import Callable

Replacement = str | Callable[[re.Match[str]], str]
_COMMONEST_LAST = "qzjwvkyfudgchlsopximrbnate_^*+-=,/210.)( "  # in answers


class Rewriting:
    """Each rule is its cues, a pattern and a replacement.

    A pattern is tried only if the text holds one of its cues, since few apply to any one answer and a cue is much
    quicker to look for. Cues are in lower case, with ‖ between them. With none, the pattern is always tried.
    """

    def __init__(self, flags: re.RegexFlag, *rules: tuple[str, str, Replacement]) -> None:
        self.rules = [(re.compile(pattern, flags), to) for _, pattern, to in rules]
        self.always = {place for place, (cues, _, _) in enumerate(rules) if not cues}
        self.cues: dict[str, list[tuple[str, int]]] = {}  # each under its rarest character
        for place, (cues, _, _) in enumerate(rules):
            for cue in filter(None, cues.split("‖")):
                self.cues.setdefault(min(cue, key=_COMMONEST_LAST.find), []).append((cue, place))

    def _cued(self, text: str, start: int) -> list[int]:
        """The places of the rules to try, last first."""
        lowered, cues = text.lower(), self.cues
        cued = {place for letter in cues.keys() & set(lowered) for cue, place in cues[letter] if cue in lowered}
        return sorted([place for place in cued | self.always if place >= start], reverse=True)

    def __call__(self, text: str) -> str:
        pending = self._cued(text, 0)
        while pending:
            pattern, replacement = self.rules[place := pending.pop()]
            if pattern.search(text):
                text = pattern.sub(replacement, text)
                pending = self._cued(text, place + 1)
        return text
