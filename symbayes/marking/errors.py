"""Why an answer goes to the instructor, and the limits on one answer."""

from symbayes.marking.mark import Cause

CHARACTERS = 4_000
CHARACTERS_PER_PART, MOST_CHARACTERS = 12, 20_000  # where the key itself is longer than that
MEMBERS = 60  # of one chain or list
WORDS = 25  # of prose around one answer
SECONDS_TO_JUDGE = 0.8
SECONDS_WITH_DIAGNOSIS = 1.3  # for the two together
SECONDS_TO_CARRY = 0.6  # on top of those, when a whole problem is marked
SECONDS_FOR_A_SLIP = 0.6


class Unreadable(Exception):
    """No verdict can be given. The message says why, to the student."""

    def __init__(self, message: str, cause: Cause = "malformed") -> None:
        super().__init__(message)
        self.cause = cause


class UnknownName(Unreadable):
    """A formula in names that the problem does not have. On the way to a value, it is only a general rule."""


def ambiguous(message: str) -> Unreadable:
    return Unreadable(message, "ambiguous")


def too_costly(message: str = "This is too large to check.") -> Unreadable:
    return Unreadable(message, "too costly")
