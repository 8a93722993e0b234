"""Bringing a folder or an index up to date, by sending it only what it lacks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from uwm.formats import Row
from uwm.store import Cursor, Store
from uwm.store.export.fields import Fields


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


@dataclass(frozen=True)
class Rejection:
    """A record that the target would not take. `name` is its link, if it has one."""

    record: str
    name: str
    reason: str


@dataclass
class Report:
    """What one run did. The next run tries the rejected records again."""

    written: int = 0
    removed: int = 0
    rejected: list[Rejection] = field(default_factory=list)


def mirror(store: Store, fields: Fields, target: Target, everything: bool = False) -> Report:
    """Send what changed since the last run, or all if the target is not as that run left it."""
    relation, names = fields.relation, list(fields.types)
    target.prepare()
    until = store.revision()
    cursor = store.cursors.get(relation, target.address) or Cursor(until, {})
    if everything or (cursor.notes.get("fields"), cursor.notes.get("stamp")) != (
        names,
        target.stamp(),
    ):
        # Saved first, so that after an interruption the next run also starts from the beginning,
        # and still removes what has gone in the meantime.
        cursor = Cursor(cursor.revision, {"rejected": cursor.notes.get("rejected", [])})
        store.cursors.set(relation, target.address, cursor)
        everything = True

    report = Report()
    due = _due(store, relation, cursor, until, everything)
    for receipt in target.send(
        DocumentUpdate(record, row and fields.convert(row)) for record, row in due
    ):
        record, document = receipt.update.record, receipt.update.document
        if receipt.refusal is not None:
            link = document and (document.get("link") or document.get("url"))
            report.rejected.append(Rejection(record, str(link or record), receipt.refusal))
        elif document is None:
            report.removed += 1
        else:
            report.written += 1

    rejected = [rejection.record for rejection in report.rejected]
    notes = {"fields": names, "stamp": target.stamp(), "rejected": rejected}
    store.cursors.set(relation, target.address, Cursor(until, notes))
    return report


def _due(
    store: Store, relation: str, cursor: Cursor, until: int, everything: bool
) -> Iterator[tuple[str, Row | None]]:
    """Yield each record that the target may lack, with its row, or None if it is gone."""
    owed = set(cursor.notes["rejected"])
    for record, row in store.history.changes(relation, cursor.revision, until):
        if row is None or not everything:
            owed.discard(record)
            yield record, row
    if everything or owed:
        for row in store.history.rows(relation, until):
            record = str(row["_record"])
            if everything or record in owed:
                owed.discard(record)
                yield record, row
    yield from ((record, None) for record in owed)
