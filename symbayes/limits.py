"""The stated limits on input, and the clock that ends a question."""

import time
from contextvars import ContextVar

from symbayes.errors import OutOfTime

CHARACTERS = 20_000_000  # in a model or a data file
TOKENS = 50_000  # in one statement; a plain list of numbers counts as one
NESTING = 40  # brackets, powers and signs inside each other
DIGITS = 1_000  # in a typed number, or in the value of a typed power
VARIABLES = 10_000
QUESTIONS = 500
DIMENSION = 6  # of a multivariate normal or a Wishart matrix
SECONDS = 15.0  # for one question, unless the user sets another

_PATIENCE = 4  # times the limit: how long a busy machine may take to give the work its share of the processor

# When the limit is reached on the wall clock, in this thread's processor time, and at the very latest.
_deadlines: ContextVar[tuple[float, ...]] = ContextVar("deadlines", default=(float("inf"),) * 3)


class time_limit:
    """Make check_time raise once the seconds have been spent.

    The engine's loops look at the clock themselves: a signal would not work on Windows or off the main thread, and
    would corrupt SymPy's caches.
    """

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds

    def __enter__(self) -> None:
        now = time.monotonic()
        own = now + self.seconds, time.thread_time() + self.seconds, now + _PATIENCE * self.seconds
        self.token = _deadlines.set(tuple(map(min, own, _deadlines.get())))

    def __exit__(self, *_: object) -> None:
        _deadlines.reset(self.token)


def seconds_left() -> float:
    wall, processor, latest = _deadlines.get()
    now = time.monotonic()
    return max(wall - now, min(processor - time.thread_time(), latest - now))


def check_time() -> None:
    if time.monotonic() > _deadlines.get()[0] and seconds_left() < 0:
        raise OutOfTime
