"""The addresses that wait to be fetched, and the order in which they are: newest first."""

import sqlite3
import time
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from math import inf
from typing import NamedTuple

from uwm.config import Source
from uwm.crawl.articles.entries import Entry, EntryType

# Ranks below any time. A page that is only looked at again must not use up `max_pages` first.
_UNDATED, _AGAIN = -1e18, -2e18

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE entries (
        url TEXT, kind INTEGER, published REAL, modified REAL, reach INTEGER, anywhere INTEGER,
        rank REAL, parent INTEGER, taken INTEGER DEFAULT 0, settled INTEGER DEFAULT 0,
        UNIQUE (url, kind)
    );
    CREATE INDEX waiting ON entries (kind, rank DESC, reach DESC) WHERE NOT taken;
"""
_ADD = """
    INSERT INTO entries (url, kind, published, modified, reach, anywhere, rank, parent)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET
        published = coalesce(published, excluded.published),
        modified = coalesce(max(modified, excluded.modified), modified, excluded.modified),
        reach = max(reach, excluded.reach),
        anywhere = max(anywhere, excluded.anywhere),
        rank = CASE WHEN published IS NULL THEN max(rank, excluded.rank) ELSE rank END
"""
_NEXT = """
    SELECT rowid, rank, url, published, modified, reach, anywhere FROM entries
    WHERE kind = ? AND NOT taken ORDER BY rank DESC, reach DESC, rowid LIMIT 1
"""


class QueuedUrl(NamedTuple):
    id: int
    rank: float
    """The latest time at which it may have been published; for an index, anything in it."""
    entry: Entry


class Frontier:
    """Holds each address once in a crawl, also after it was taken. It is kept on disk."""

    def __init__(self) -> None:
        # With no name, SQLite uses a temporary file that even SIGKILL does not leave behind.
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def add(self, entries: Iterable[Entry], parent: int | None = None, again: bool = False) -> None:
        """`parent` is the job that listed them. `again` puts them after everything new."""
        rows = (
            (e.url, e.kind, *times, e.reach, e.anywhere, _AGAIN if again else _rank(e), parent)
            for e in entries
            for times in [(_seconds(e.published), _seconds(e.modified))]
        )
        self._db.executemany(_ADD, rows)

    def pass_over(self, entries: Iterable[Entry]) -> None:
        """Count pages as met in this crawl, without fetching them."""
        self._db.executemany(
            "INSERT INTO entries (url, kind, reach, rank, taken, settled) "
            "VALUES (?, ?, 0, 0, 1, 1) ON CONFLICT DO UPDATE SET taken = 1, settled = 1",
            ((entry.url, entry.kind) for entry in entries),
        )

    def has_met(self, entry: Entry) -> bool:
        query = "SELECT 1 FROM entries WHERE url = ? AND kind = ?"
        return self._db.execute(query, (entry.url, entry.kind)).fetchone() is not None

    def peek(self, kind: EntryType) -> QueuedUrl | None:
        for row in self._db.execute(_NEXT, (kind,)):
            number, rank, url, published, modified, reach, anywhere = row
            entry = Entry(url, kind, _time(published), _time(modified), reach, bool(anywhere))
            return QueuedUrl(number, rank, entry)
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


_PAGES_AT_ONCE = 4
_INDEXES_AT_ONCE = 2  # each may take 50 MB
_MOST_STALLED = 8
_STALLED_AFTER = 3.0
_LONGEST_HOLD = 60.0
"""Seconds for which pages wait for sitemaps with no date, of which a site may have thousands."""


class StartedJob(NamedTuple):
    job: QueuedUrl
    started: float


class FetchOrder:
    def __init__(self, source: Source, frontier: Frontier) -> None:
        self._frontier = frontier
        self._pages_left = source.max_pages or float("inf")
        # A request first waits its turn behind the others to the same host.
        queueing = source.delay.total_seconds() * (_PAGES_AT_ONCE + _INDEXES_AT_ONCE)
        self._patience = _STALLED_AFTER + queueing
        self._hold_until = time.monotonic() + _LONGEST_HOLD

    @property
    def is_spent(self) -> bool:
        """Whether `max_pages` has been reached."""
        return self._pages_left <= 0

    def next(self, running: Collection[StartedJob]) -> StartedJob | None:
        """Return the job to start now, if any. A stalled feed or sitemap holds up nothing."""
        if self.is_spent:
            return None
        now = time.monotonic()
        indexes = [started for started in running if started.job.entry.kind is EntryType.INDEX]
        active = [started.job for started in indexes if now - started.started < self._patience]
        index, page = self._frontier.peek(EntryType.INDEX), self._frontier.peek(EntryType.PAGE)
        unread = [*active, index] if index else active
        has_room = len(active) < _INDEXES_AT_ONCE and len(indexes) < _MOST_STALLED
        if index and has_room and (page is None or index.rank >= page.rank):
            return self._start(index, now)
        if page is None or len(running) - len(indexes) >= _PAGES_AT_ONCE:
            return None
        if now < self._hold_until and any(job.rank >= page.rank for job in unread):
            return None
        self._pages_left -= 1
        return self._start(page, now)

    def _start(self, job: QueuedUrl, now: float) -> StartedJob:
        self._frontier.take(job)
        return StartedJob(job, now)
