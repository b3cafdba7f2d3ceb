"""The one catalogue of wording, templates/prose.toml, and the filling of its sentences."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from sympy import Expr

from symbayes.document.blocks import Runs
from symbayes.document.decimals import DIGITS, terminating
from symbayes.document.printer import Rounded
from symbayes.errors import ProblemError, suggestion
from symbayes.exercise import read_toml
from symbayes.expressions.core import value
from symbayes.model.families import formula

_SLOT = re.compile(r"\$([^$]+)\$|\{(\w+)(?::(\w+))?\}")


@dataclass(frozen=True)
class Prose:
    tables: Mapping[str, Mapping[str, str]]

    def has(self, table: str, key: str) -> bool:
        return key in self.tables[table]

    @cached_property
    def _reasons(self) -> set[str]:
        return {"", *[key for table in ("before", "note", "after", "detail") for key in self.tables[table]]}

    def key_for(self, reason: str) -> str:
        """A reason such as beta-each falls back on beta."""
        return reason if reason in self._reasons else self.key_for(reason.rpartition("-")[0])

    def word(self, key: str) -> str:
        return self.tables["words"].get(key, key)

    def say(self, table: str, key: str, details: Mapping[str, Any] | None = None) -> Runs:
        """The entry with its {slots} filled; nothing, if the table has no such entry."""
        slots, runs = details or {}, list[str | Expr]()
        for piece in _pieces(self.tables[table].get(key, "")):
            if isinstance(piece, str):
                runs.append(piece)
                continue
            for wanted in piece.names:
                if wanted not in slots:
                    raise ProblemError(
                        f"The wording of {table}.{key} uses {{{wanted}}}. It has {', '.join(slots) or 'no slots'}."
                    )
            if piece.formula:
                runs.append(formula(piece.formula, {f"slot_{name}": slots[name] for name in piece.names}))
            else:
                runs += [
                    run for run in self._filled(slots[piece.names[0]], piece.form) if not isinstance(run, str) or run
                ]
        return tuple(runs)

    def _filled(self, content: Any, form: str | None) -> list[str | Expr]:
        if isinstance(content, list | tuple):
            return list(self.listed([tuple(self._filled(item, form)) for item in content]))
        if not isinstance(content, Expr):
            return [self.word(content) if isinstance(content, str) else f"{content:,}"]
        if form == "percent" and value(content).is_Rational and (digits := terminating(100 * value(content), 9)):
            return [f"{digits}%"]
        return [Rounded(content, DIGITS) if form else content]

    def listed(self, items: list[Runs]) -> Runs:
        """a, b and c"""
        joints = [*[", "] * (len(items) - 2), f" {self.word('and')} ", ""][-len(items) :] if items else []
        return tuple(run for item, joint in zip(items, joints, strict=True) for run in (*item, joint))


class _Slot(NamedTuple):
    names: list[str]
    formula: str  # mathematics in the model language, whose slots hold expressions; or nothing, for a bare slot
    form: str | None


@lru_cache(maxsize=1024)
def _pieces(text: str) -> list[str | _Slot]:
    pieces: list[str | _Slot] = []
    done = 0
    for match in _SLOT.finditer(text):
        typed = re.sub(r"\{(\w+)\}", r" slot_\1 ", match[1] or "")
        pieces += [text[done : match.start()], _Slot(re.findall(r"\{(\w+)", match[0]), typed, match[3])]
        done = match.end()
    return [piece for piece in [*pieces, text[done:]] if piece]


@cache
def _ours() -> Prose:
    paths = [files("symbayes_templates").joinpath(name) for name in ("prose.toml", "course/prose.toml")]
    return Prose(tomllib.loads("\n".join(path.read_text(encoding="utf-8") for path in paths)))


def prose_in(folder: Path | None = None) -> Prose:
    """Our wording, with whatever the folder's own prose.toml changes."""
    if folder is None or not (path := folder / "prose.toml").exists():
        return _ours()
    ours, theirs = _ours().tables, read_toml(path, _ours().tables)
    for table, entries in theirs.items():
        if not isinstance(entries, dict) or not all(isinstance(text, str) for text in entries.values()):
            raise ProblemError(f"In {path.name}, [{table}] must be a table of text in quotes.")
        known = {key for each in ours.values() for key in each}
        for key in entries.keys() - known if table != "notation" else ():
            raise ProblemError(f"In {path.name}, [{table}] has an unknown key, {key}.{suggestion(key, ours[table])}")
    return Prose({table: {**entries, **theirs.get(table, {})} for table, entries in ours.items()})
