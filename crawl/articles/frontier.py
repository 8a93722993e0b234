"""The addresses that wait to be fetched, newest first. They are kept on disk, however many."""

import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime
from math import inf
from typing import NamedTuple

from uwm.crawl.articles.entries import Entry, EntryType

# Ranks below any time. A page that is only looked at again must not use up `max_pages` first.
_UNDATED, _AGAIN = -1e18, -2e18

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE entries (
        url TEXT, kind INTEGER, published REAL, modified REAL, reach INTEGER, rank REAL,
        parent INTEGER, taken INTEGER DEFAULT 0, settled INTEGER DEFAULT 0, UNIQUE (url, kind)
    );
    CREATE INDEX turns ON entries (kind, rank DESC, reach DESC) WHERE NOT taken;
"""
_ADD = """
    INSERT INTO entries (url, kind, published, modified, reach, rank, parent)
    VALUES (?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET
        published = coalesce(published, excluded.published),
        modified = coalesce(max(modified, excluded.modified), modified, excluded.modified),
        reach = max(reach, excluded.reach),
        rank = CASE WHEN published IS NULL THEN max(rank, excluded.rank) ELSE rank END
"""
_NEXT = """
    SELECT rowid, rank, url, published, modified, reach FROM entries
    WHERE kind = ? AND NOT taken ORDER BY rank DESC, reach DESC, rowid LIMIT 1
"""


class QueuedUrl(NamedTuple):
    id: int
    rank: float
    """The latest time at which it may have been published; for an index, anything in it."""
    entry: Entry


class Frontier:
    """Holds each address once in a crawl, also after it was taken."""

    def __init__(self) -> None:
        # With no name, SQLite uses a temporary file that even SIGKILL does not leave behind.
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def add(self, entries: Iterable[Entry], parent: int | None = None, again: bool = False) -> None:
        """`parent` is the job that listed them. `again` puts them after everything new."""
        rows = (
            (e.url, e.kind, _seconds(e.published), _seconds(e.modified), e.reach, rank, parent)
            for e in entries
            for rank in [_AGAIN if again else _rank(e)]
        )
        self._db.executemany(_ADD, rows)

    def pass_over(self, entries: Iterable[Entry]) -> None:
        """Count pages as met in this crawl, without a turn."""
        self._db.executemany(
            "INSERT OR IGNORE INTO entries (url, kind, reach, rank, taken, settled) "
            "VALUES (?, ?, 0, 0, 1, 1)",
            ((entry.url, entry.kind) for entry in entries),
        )

    def has_met(self, entry: Entry) -> bool:
        query = "SELECT 1 FROM entries WHERE url = ? AND kind = ?"
        return self._db.execute(query, (entry.url, entry.kind)).fetchone() is not None

    def peek(self, kind: EntryType) -> QueuedUrl | None:
        for number, rank, url, published, modified, reach in self._db.execute(_NEXT, (kind,)):
            return QueuedUrl(
                number, rank, Entry(url, kind, _time(published), _time(modified), reach)
            )
        return None

    def take(self, job: QueuedUrl) -> None:
        self._db.execute("UPDATE entries SET taken = 1 WHERE rowid = ?", (job.id,))

    def settle(self, job: QueuedUrl) -> None:
        """Record that a later crawl need not come back to this job."""
        self._db.execute("UPDATE entries SET settled = 1 WHERE rowid = ?", (job.id,))

    def unfinished_parents(self) -> set[int]:
        query = "SELECT DISTINCT parent FROM entries WHERE NOT settled"
        return {parent for (parent,) in self._db.execute(query)}


def _rank(entry: Entry) -> float:
    if period := entry.period():
        return period[1].timestamp()
    return inf if entry.kind is EntryType.INDEX else _UNDATED


def _seconds(moment: datetime | None) -> float | None:
    return moment.timestamp() if moment else None


def _time(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)
