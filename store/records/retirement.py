"""When a record that a crawl did not find is taken to be gone."""

from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

# However long the pauses between crawls are, this many of them must pass before a record expires.
_PAUSES_TO_EXPIRE = 4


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
