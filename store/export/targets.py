"""What a folder and a search index have in common: one document for each record."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

from uwm.formats import Row


@dataclass(frozen=True)
class DocumentUpdate:
    """A record's document, or None if the record is gone."""

    record: str
    document: Row | None


@dataclass(frozen=True)
class Receipt:
    """What became of an update. `refusal` is the target's reason for not taking it."""

    update: DocumentUpdate
    refusal: str | None = None


class Target(Protocol):
    """A place that is kept equal to a relation."""

    @property
    def address(self) -> str:
        """Its name in messages and in the store, so it holds no secret."""

    def prepare(self) -> None:
        """Create it, or add the fields that it lacks."""

    def stamp(self) -> str:
        """Return something that changes when it is emptied or replaced behind our back."""

    def send(self, updates: Iterable[DocumentUpdate]) -> Iterator[Receipt]:
        """Apply the updates. Repeating one does no harm."""


def document_name(relation: str, record: str) -> str:
    """Return a name that is the record's alone, also where relations share a target."""
    return f"{relation}-{record}"
