"""A record of whether a result rests on an error that was only estimated, so that the answer can say so."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass
class Record:
    wants_proof: bool
    estimated: bool = False


_records: ContextVar[tuple[Record, ...]] = ContextVar("records", default=())
_under_way = ContextVar("under way", default=False)


@contextmanager
def recorded(wants_proof: bool = True) -> Iterator[Record]:
    token = _records.set((*_records.get(), record := Record(wants_proof)))
    try:
        yield record
    finally:
        _records.reset(token)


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
