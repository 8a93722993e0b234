"""Which address is fetched next: the newest, unless an unread sitemap may hold a newer one."""

import time
from collections.abc import Collection
from typing import NamedTuple

from uwm.config import Source
from uwm.crawl.articles.entries import EntryType
from uwm.crawl.articles.frontier import Frontier, QueuedUrl

_PAGES_AT_ONCE = 4
_INDEXES_AT_ONCE = 2  # each may take 50 MB
_MOST_STALLED = 8
_STALLED_AFTER = 3.0
_LONGEST_HOLD = 60.0
"""Seconds for which pages wait for sitemaps with no date, of which a site may have thousands."""


class Turn(NamedTuple):
    job: QueuedUrl
    started: float


class Turns:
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

    def next(self, running: Collection[Turn]) -> Turn | None:
        """Return the job to start now, if any. A stalled feed or sitemap holds up nothing."""
        if self.is_spent:
            return None
        now = time.monotonic()
        indexes = [turn for turn in running if turn.job.entry.kind is EntryType.INDEX]
        lively = [turn.job for turn in indexes if now - turn.started < self._patience]
        index, page = self._frontier.peek(EntryType.INDEX), self._frontier.peek(EntryType.PAGE)
        unread = [*lively, index] if index else lively
        has_room = len(lively) < _INDEXES_AT_ONCE and len(indexes) < _MOST_STALLED
        if index and has_room and (page is None or index.rank >= page.rank):
            return self._start(index, now)
        if page is None or len(running) - len(indexes) >= _PAGES_AT_ONCE:
            return None
        if now < self._hold_until and any(job.rank >= page.rank for job in unread):
            return None
        self._pages_left -= 1
        return self._start(page, now)

    def _start(self, job: QueuedUrl, now: float) -> Turn:
        self._frontier.take(job)
        return Turn(job, now)
