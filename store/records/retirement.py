"""When a record that a crawl did not find is taken to be gone."""

import math
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

# However long the pauses between crawls are, this many of them must pass before a record expires.
_PAUSES_TO_EXPIRE = 4

# The chance of retiring a record that a list leaves out only by chance.
_RISK = 1e-5
# How much of what earlier crawls showed still counts after another one.
_MEMORY = 0.8


class Omissions(NamedTuple):
    """How often a list has lately left out records that were there, as a shuffled one does.

    Each count fades from crawl to crawl.
    """

    records: float = 0
    returns: float = 0
    """The records that a complete crawl lacked and a later one had."""
    crawls: float = 0
    """The crawls that had such records."""

    def after(self, records: int, returns: int) -> "Omissions":
        """Return the counts after another complete crawl."""
        counts = records, returns, returns > 0
        return Omissions(*(old * _MEMORY + new for old, new in zip(self, counts, strict=True)))

    def misses_needed(self, repeated: float) -> int:
        """Return how many misses in a row are no longer down to chance.

        `repeated` is the share of this crawl's records that it met before. A list that is shuffled
        between its pages leaves out as many. Without repeats, it takes several crawls with returns
        to show a habit, since a record may really be taken down and put up again.
        """
        if not (self.crawls >= 2.4 or (repeated and self.crawls >= 0.5)):
            return 0
        chance = min(0.9, max(repeated, self.returns / max(1, self.records)))
        return math.ceil(math.log(_RISK) / math.log(chance))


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
