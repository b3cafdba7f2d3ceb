"""Work that may fail, as solving a slip may, without that stopping the marking."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TypeVar

from symbayes import limits
from symbayes.errors import OutOfTime
from symbayes.inference.posterior import Memo
from symbayes.marking.errors import SECONDS_FOR_A_SLIP

T = TypeVar("T")


def quietly(work: Callable[[], T]) -> T | None:
    """A slip may leave a model that is invalid or improper. It then explains no answer, and that is all."""
    try:
        return work()
    except OutOfTime:
        raise
    except Exception:  # the engine is being given models that it would never accept from an author
        return None


def attempt(work: Callable[[], T]) -> T | None:
    """The same, for work that may also be too hard."""
    try:
        with limits.time_limit(SECONDS_FOR_A_SLIP):
            return quietly(work)
    except OutOfTime:
        limits.check_time()  # if the whole answer's time is up, the slip is left for the next answer
    return None


def once(memo: Memo, name: Hashable, work: Callable[[], T]) -> T | None:
    """An attempt that all the questions of the problem share."""
    return memo.remembered(("slip", name), lambda: attempt(work))
