"""Invented answers with their labels, for the tests and the benchmark."""

from pathlib import Path
from typing import NamedTuple

VERDICTS = ("correct", "incorrect", "unreadable")


class Labelled(NamedTuple):
    model: str
    question: str
    answer: str
    verdict: str
    mistake: str | None


def labelled_answers(suffix: str = ".txt") -> list[Labelled]:
    found, heading = [], {}
    for line in Path(__file__).with_suffix(suffix).read_text(encoding="utf-8").splitlines():
        label, _, rest = line.partition(": ")
        if label in ("model", "ask"):
            heading[label] = rest
        elif line and not line.startswith("#"):
            verdict, mistake = (label, None) if label in VERDICTS else ("incorrect", label)
            answers = [answer.strip().replace("⏎", "\n") for answer in rest.split("‖")]
            found += [Labelled(heading["model"], heading["ask"], answer, verdict, mistake) for answer in answers]
    return found
