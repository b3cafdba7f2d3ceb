"""From what a student typed to what it claims. All of the text is read, or none of it."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from sympy import Expr

from symbayes.expressions.core import INFINITY, Label, parts
from symbayes.expressions.held import Constant
from symbayes.marking.claims import Claim
from symbayes.marking.errors import (
    CHARACTERS,
    CHARACTERS_PER_PART,
    MOST_CHARACTERS,
    WORDS,
    Unreadable,
    ambiguous,
    too_costly,
)
from symbayes.marking.expected import Expected
from symbayes.marking.family_phrases import with_families_as_calls
from symbayes.marking.forms import Absence, Lack, Quantity
from symbayes.marking.formulas import Translator
from symbayes.marking.items import Items, items_of, split, unwrapped
from symbayes.marking.phrases import without_levels
from symbayes.marking.read_choices import HEDGE, choices_in
from symbayes.marking.read_distributions import DensityReader
from symbayes.marking.read_numbers import NumberReader
from symbayes.marking.read_tables import TableReader, as_rows
from symbayes.marking.repairs import repaired
from symbayes.marking.spelling import plain, spellings
from symbayes.marking.statements import the_answer

Reading = list[Claim]

_ABSENCES: dict[Lack, list[str]] = {
    "is not unique": [
        r"(?:not|non)[- ]?unique",
        "no (?:unique|single)",
        r"\btied?\b",
        "(?:bi|multi)-?modal",
        "two modes",
    ],
    "does not exist": [
        *(
            "do(?:es)? ?not exist",
            "doesnt exist",
            r"\bdne\b",
            "non-?existent",
            r"^none\b",
            r"there (?:is|are) no(?:ne)?\b",
        ),
        *("undefined", "(?:not|ill)[- ](?:well[- ])?defined", r"\bdiverge(?:s|nt)\b", "not finite", "not converge"),
        *(r"(?:^|so )no (?:finite )?(?:mean|mode|map|mle|eap|variance|maximum|posterior|evidence)\b", r"\bunbounded\b"),
        *("(?:posterior|it) is improper", "^improper", "cannot be normali[sz]ed", "not normali[sz]able"),
        r"\bnot (?:integrate|sum) to (?:a finite|1\b|one\b)",
        "^(?:it is )?not an? (?:valid|proper) (?:distrib|densit|post)",
        "^the (?:condition|hypothesis|event) is impossible",
        r"\b(?:can ?not|ca not) be (?:computed|calculated|found|determined)\b.*\b(?:improper|infinite|diverg)",
    ],
    "is infinite": [r"\binfinite\b"],
}
_ABSENCE = {kind: re.compile("|".join(ways), re.IGNORECASE) for kind, ways in _ABSENCES.items()}
_MAY_BE_PROSE = re.compile(r"[A-Za-z]{3}(?![A-Za-z]*[(^_])")
_GIVES_REASON = re.compile(r"\b(?:because|since|as|so)\b|[:(]")
_FIGURE = r"-?√?\d(?:[\d./√^]*\d)?%?"


def as_typed(answer: object) -> str:
    """Any Python value as a student might have typed it. An empty cell of a spreadsheet is None or nan."""
    if isinstance(answer, str):
        return answer
    if answer is None or (isinstance(answer, float) and math.isnan(answer)):
        return ""
    answer = answer.tolist() if hasattr(answer, "tolist") else answer
    if isinstance(answer, list | tuple):
        return f"({', '.join(map(as_typed, answer[:CHARACTERS]))})"
    if isinstance(answer, Mapping):
        return "; ".join(f"{as_typed(key)}: {as_typed(entry)}" for key, entry in answer.items())
    try:
        return str(answer)
    except ValueError:  # Python will not write an integer of more than 4,300 digits
        return "9" * (MOST_CHARACTERS + 1)


def _is_infinity(claim: Claim) -> bool:
    return isinstance(form := claim.options[0], Quantity) and form.expr is INFINITY


@dataclass(frozen=True)
class Reader:
    translator: Translator
    expected: Expected

    def loosely(self) -> Reader:
        return replace(self, translator=replace(self.translator, loosely=True))

    def readings(self, text: str) -> list[Reading]:
        """Each way to read the text: there are several only where a comma or a mixed number leaves a choice."""
        if len(text) > CHARACTERS and len(text) > (longest := self._longest()):
            raise too_costly(f"The answer is longer than the limit of {longest:,} characters.")
        text = plain(text)
        if not text:
            raise Unreadable("There is no answer here.", "blank")
        if found := choices_in(text, self.expected) or self._absence(text):
            return [found]
        if self.expected.shape in ("interval", "number"):
            text = without_levels(text, is_interval=self.expected.shape == "interval")
        try:
            return self._as_spelt(text)
        except Unreadable as fault:
            if fault.cause != "too costly" and (looser := repaired(text, self.expected)) != text:
                with suppress(Unreadable):
                    return self._as_spelt(looser)
            raise

    def constants_apart(self, text: str) -> tuple[str, list[tuple[Expr, Quantity]]]:
        """Without a last line such as `Here Z ≈ 0.054.`; and each constant of the key in it, with its value."""
        answer, _, last = text.rpartition("\nHere ")
        if not answer.strip() or len(last) > self._longest():
            return text, []
        found = []
        with suppress(Unreadable):
            items = items_of(plain(" ".join(last.split()).removesuffix(".")), self.translator.vocabulary)
            for definition in filter(None, split(items, ",", "and")):
                name, *values = split(unwrapped(definition), "=", "≈")
                found += [(self.translator.formula(name), self.translator.quantity(each)) for each in values or [[]]]
            if found and all(isinstance(constant, Constant) for constant, _ in found):
                return answer, found
        return text, []

    def _longest(self) -> int:
        """A long key makes room for an answer as long as itself."""
        size = sum(1 for formula in self.expected.formulas for _ in islice(parts(formula), MOST_CHARACTERS))
        return min(max(CHARACTERS, CHARACTERS_PER_PART * size), MOST_CHARACTERS)

    def _as_spelt(self, text: str) -> list[Reading]:
        if self.expected.shape == "distribution" and not any(isinstance(v, Label) for v in self.expected.values):
            text = with_families_as_calls(text)
        if self.expected.values:
            text = as_rows(text)
        readings, faults = [], []
        for spelling in spellings(text, self.expected.is_list):
            try:
                readings.append(self._claims(items_of(spelling, self.translator.vocabulary)))
            except Unreadable as fault:
                faults.append(fault)
        if not readings:
            raise faults[0]
        return readings

    def _claims(self, items: Items) -> Reading:
        found = self._tables.claims(items) if self.expected.values else []
        if not found:
            answer = the_answer(items, self.expected, self.translator.vocabulary)
            found = self._tables.claims(answer) if self.expected.values and answer is not items else []
            found = found or self._formulas.claims(answer)
        if not found:
            raise Unreadable("There is no number or formula here.")
        return [replace(c, options=(Absence("is infinite"),)) if _is_infinity(c) else c for c in found]

    @cached_property
    def _tables(self) -> TableReader:
        return TableReader(self.translator, self.expected)

    @cached_property
    def _formulas(self) -> DensityReader | NumberReader:
        reader = DensityReader if self.expected.shape == "distribution" else NumberReader
        return reader(self.translator, self.expected)

    def _absence(self, text: str) -> Reading:
        """`does not exist`, and the like. A reason may follow; an answer in figures beside it may not."""
        patterns = _ABSENCE.items() if _MAY_BE_PROSE.search(text) else ()
        found = [(kind, match) for kind, pattern in patterns if (match := pattern.search(text))]
        if not found:
            return []
        kind, match = found[0]
        before, after = text[: match.start()], text[match.end() :]
        is_one_of_two = before.endswith(" or ") or after.startswith(" or ")
        if (
            HEDGE.search(re.split(r",? so ", before)[-1])
            or (is_one_of_two and not _GIVES_REASON.search(before))
            or len(text.split()) > 2 * WORDS
        ):
            raise ambiguous("It is not clear whether this says that there is an answer.")
        if kind == "is not unique" and self.expected.may_tie and re.search(r"\d", before + after):
            points = tuple(map(self._number, re.findall(_FIGURE, f"{before} {after}")))
            return [Claim((Absence("is not unique", points),))]
        # Figures may stand in the reason: in brackets, after `because`, or in an argument that leads up to the finding.
        outside = re.sub(r"[(\[].*[)\]]", "", before)
        is_argued = (
            _GIVES_REASON.search(text) and len(before.split()) > 6 and not re.search(r"(?:is|=|≈) -?\d", outside)
        )
        if re.search(r"\d", _GIVES_REASON.split(after)[0] + outside) and not is_argued:
            raise ambiguous("This gives a number, and also says that there is no answer.")
        is_vague = text.lower() == "none" or bool(re.search(r"\d", text))
        return [Claim((Absence(kind),), is_vague=is_vague)]

    def _number(self, text: str) -> Quantity:
        return self.translator.quantity(items_of(text, self.translator.vocabulary))
