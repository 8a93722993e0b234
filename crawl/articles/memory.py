"""What earlier crawls learned about addresses, and the batch that this one has yet to commit."""

import json
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from enum import StrEnum

from uwm.config import Source
from uwm.store import Store
from uwm.store.records.values import Record

_FORMAT = 1
_BATCH_SIZE = 100
_BATCH_SECONDS = 1.0


class Verdict(StrEnum):
    """What an address turned out to be. Each is stored, and also shown in a crawl's report."""

    ARTICLE = "article"
    DUPLICATE = "another address of a stored article"
    NO_ARTICLE = "not an article"
    OUT_OF_RANGE = "outside the dates"
    MISSING = "missing"
    """Not found once. A feed is sometimes quicker than its site, so it is tried again."""
    UNUSABLE = "unusable"
    FINISHED = "finished"
    """A feed or sitemap whose every page has a verdict."""


@dataclass(frozen=True)
class Note:
    verdict: str
    modified: float = 0.0
    """The listing's time of the last change when it was fetched, else the time of the fetch."""
    day: str | None = None
    link: str | None = None
    """Under which the article from this address is stored."""
    marks: list[str] = field(default_factory=list)
    """What it can be recognised by: an article's digests; an index's dates and validators."""
    links: dict[str, int] = field(default_factory=dict)
    """The addresses that the crawl first found here, each with its reach."""


class Memory:
    """Notes are committed with the articles that they speak of, so a crash loses neither alone."""

    def __init__(self, source: Source, store: Store) -> None:
        self._source = source
        self._store = store
        self._notes: dict[str, Note] = {}
        self._rows: list[Record] = []
        self._committed_at = time.monotonic()

    def recall(self, addresses: Iterable[str]) -> dict[str, Note]:
        wanted = list(addresses)
        stamps = self._store.sources.seen(self._source.name, wanted)
        notes = {address: note for address, text in stamps.items() if (note := _read(text))}
        return notes | {
            address: self._notes[address] for address in wanted if address in self._notes
        }

    def note(self, address: str, note: Note) -> None:
        self._notes[address] = note

    def keep(self, row: Record) -> None:
        self._rows.append(row)

    def commit_if_due(self) -> None:
        waited = time.monotonic() - self._committed_at
        if len(self._notes) >= _BATCH_SIZE or waited >= _BATCH_SECONDS:
            self.commit()

    def commit(self) -> None:
        if self._notes:
            stamps = {address: _write(note) for address, note in self._notes.items()}
            self._store.commit_articles(self._source, self._rows, stamps)
            self._notes, self._rows = {}, []
            self._committed_at = time.monotonic()


def _write(note: Note) -> str:
    given = {name: value for name, value in asdict(note).items() if value}
    return json.dumps([_FORMAT, given], separators=(",", ":"))


def _read(stamp: str | None) -> Note | None:
    """A note from a later release is as good as none: the page is fetched again."""
    version, members = json.loads(stamp) if stamp else (None, {})
    return Note(**members) if version == _FORMAT else None
