"""Addresses that a crawl has found, with what their listing or their path says of their age."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from enum import IntEnum

from uwm.config import Source

_DATE_IN_ADDRESS = re.compile(
    r"(?<![\d.])(?P<year>199\d|20[0-3]\d)(?P<mark>[-/_])(?P<month>0[1-9]|1[0-2])"
    r"(?:(?P=mark)(?P<day>[0-2]\d|3[01])(?!\d)|(?=[/.&]|$))"
)
_INSTANT = timedelta(seconds=1)


class EntryType(IntEnum):
    PAGE = 0
    INDEX = 1
    """A feed or a sitemap."""


@dataclass(frozen=True, slots=True)
class Entry:
    url: str
    kind: EntryType = EntryType.PAGE
    published: datetime | None = None
    modified: datetime | None = None
    reach: int = 0
    """How many links deep the crawl goes on from this page."""
    anywhere: bool = False
    """Whether it may be on another site, as a feed and what it lists may."""

    def period(self) -> tuple[datetime, datetime] | None:
        """Return the first and the last moment at which it may have been published."""
        if self.published:
            return self.published, self.published
        if named := _period_in(self.url):
            start, end = named
            return start, min(end, max(start, self.modified or end))
        return (self.modified, self.modified) if self.modified else None

    def is_wanted(self, source: Source) -> bool:
        """Say whether it may hold something from the source's range of dates."""
        if not (source.since or source.until) or not (period := self.period()):
            return True
        start, end = (moment.date() for moment in period)
        if self.kind is EntryType.INDEX and not _period_in(self.url):
            start = date.min  # A sitemap that changed today may list anything older.
        return (source.since or end) <= end and start <= (source.until or start)


def in_range(day: date, source: Source) -> bool:
    return (source.since or day) <= day <= (source.until or day)


def _period_in(url: str) -> tuple[datetime, datetime] | None:
    """Return the day or month that an address names, as in /2024/05/03/ or sitemap-2024-05.xml."""
    if not (match := _DATE_IN_ADDRESS.search(url)):
        return None
    try:
        start = datetime(
            int(match["year"]), int(match["month"]), int(match["day"] or 1), tzinfo=UTC
        )
    except ValueError:
        return None
    end = start + timedelta(days=1) if match["day"] else (start + timedelta(days=31)).replace(day=1)
    return start, end - _INSTANT
