"""A record of whether a result rests on an error that was only estimated, so that the answer can say so."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_records: ContextVar[tuple[recorded, ...]] = ContextVar("records", default=())
_under_way = ContextVar("under way", default=False)


class recorded:
    """Whether anything inside a `with` was only estimated."""

    def __init__(self, wants_proof: bool = True) -> None:
        self.wants_proof, self.estimated = wants_proof, False

    def __enter__(self) -> recorded:
        self.token = _records.set((*_records.get(), self))
        return self

    def __exit__(self, *_: object) -> None:
        _records.reset(self.token)


def note() -> None:
    for record in _records.get():
        record.estimated = True


@contextmanager
def estimating() -> Iterator[None]:
    """Around any method that samples a function where it could not bound it."""
    note()
    token = _under_way.set(True)
    try:
        yield
    finally:
        _under_way.reset(token)


def proof_is_wanted() -> bool:
    """Not for a plot, nor inside a result that will be an estimate whatever is done now."""
    return any(record.wants_proof for record in _records.get()) and not _under_way.get()
