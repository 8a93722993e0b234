"""When a record that a crawl did not find is taken to be gone."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

# However long the pauses between crawls are, this many of them must pass before a record expires.
_PAUSES_TO_EXPIRE = 4

# The chance of retiring a record that a list leaves out only by chance.
_RISK = 1e-5
# How much of what earlier crawls showed still counts after another one.
_MEMORY = 0.8
_LATELY = 8  # crawls
# A shuffled list may by chance repeat nothing, so it takes several crawls to show that it stopped.
_CALM = 4
_SAMPLING = 2.4  # as after three crawls in a row with a return
_LEAST_CHANCE = 0.15
# So many records that come back while as many others go are more than a coincidence.
_SWAPS = 3


class CrawlCounts(NamedTuple):
    """How a complete crawl compares with the stored records."""

    records: int
    repeats: int
    absent: int
    departures: int
    """The absent records that this crawl is the first to lack."""
    returns: Collection[int]
    """The misses of each record that is back."""


class Omissions(NamedTuple):
    """How often a list has lately left out records that were there, as a shuffled one does.

    A list that is shuffled between its pages repeats one record for each that it leaves out. One
    that shows a sample of its records repeats none. The sums fade from crawl to crawl.
    """

    records: float = 0
    returns: float = 0
    """The records that a complete crawl lacked and a later one had."""
    prolonged: float = 0
    """The misses of those records, apart from the first of each."""
    sampling: float = 0
    """The evidence that records are left out even by crawls that repeat none."""
    since_return: int = _LATELY
    since_copy: int = _LATELY
    """The crawls since one repeated more records than it lacked, as a list with adverts does."""
    had_repeats: bool = False
    since_shuffle: int = _LATELY
    """The crawls since a record came back that had been left out by chance."""

    def after(self, crawl: CrawlCounts) -> "Omissions":
        """Return the counts after another complete crawl."""
        returns = len(crawl.returns)
        # One record may really be taken down and put up again, so it takes several such crawls.
        sampling = _SAMPLING * 2 if min(returns, crawl.departures) >= _SWAPS else returns > 0
        was_chance = self.had_repeats or self.sampling >= _SAMPLING or self.since_shuffle < _CALM
        return Omissions(
            self.records * _MEMORY + crawl.records,
            self.returns * _MEMORY + returns,
            self.prolonged * _MEMORY + sum(crawl.returns) - returns,
            self.sampling * _MEMORY + (0 if self.had_repeats else sampling),
            0 if returns else min(self.since_return + 1, _LATELY),
            0 if crawl.repeats > crawl.absent else min(self.since_copy + 1, _LATELY),
            crawl.repeats > 0,
            0 if returns and was_chance else min(self.since_shuffle + 1, _LATELY),
        )

    def misses_needed(self, crawl: CrawlCounts) -> int:
        """Return how many misses in a row are no longer down to chance."""
        is_displaced = crawl.repeats and (self.since_copy == _LATELY or self.since_return < _LATELY)
        if not (is_displaced or self.since_shuffle < _CALM or self.sampling >= _SAMPLING):
            return 0
        chance = max(
            crawl.repeats / max(1, crawl.records),
            self.returns / max(1, self.records),
            # Where only ties are shuffled, few records are left out, but each of them often.
            self.prolonged / max(1, self.prolonged + self.returns),
            _LEAST_CHANCE,
        )
        return math.ceil(math.log(_RISK) / math.log(min(0.9, chance)))


class Absence(NamedTuple):
    """What is known of a stored record that the last crawl lacked."""

    since: float
    """For how many seconds its source had been watched when a crawl first lacked it."""
    misses: int = 0
    """The complete crawls that have lacked it."""


@dataclass(frozen=True)
class RetirementPolicy:
    """A source's settings for retirement."""

    retire_after: int
    expire: timedelta | None
    interval: timedelta | None
    """How often the source should be read to its end, if it has a schedule."""

    def watched(self, pause: timedelta) -> float:
        """Return how many seconds of a pause between two crawls count as watching the source.

        Time in which nobody looked is no evidence, so a pause that is out of the ordinary counts
        only in part.
        """
        usual = 2 * (self.interval or timedelta())
        most = max(usual, (self.expire or timedelta()) / _PAUSES_TO_EXPIRE)
        return max(0.0, min(pause, most).total_seconds())

    def retires(self, absence: Absence, watched: float, is_complete: bool) -> bool:
        """Whether a crawl that is already counted in `absence` and `watched` retires the record."""
        if self.expire is not None and watched - absence.since >= self.expire.total_seconds():
            return True
        return is_complete and absence.misses >= self.retire_after
