"""When a record that a crawl did not find is taken to be gone."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from uwm.store.reports import Listing, State


class Absence(NamedTuple):
    """What is known of a stored record that the last crawl lacked."""

    last_seen: datetime
    misses: int = 0
    """The complete crawls that have lacked it since."""

    def after(self, listing: Listing) -> "Absence":
        """Return this absence once another crawl has lacked the record."""
        return Absence(self.last_seen, self.misses + _is_complete(listing))


@dataclass(frozen=True)
class RetirementPolicy:
    """A source's settings for retirement."""

    retire_after: int
    expire: timedelta | None

    def retires(self, absence: Absence, listing: Listing) -> bool:
        """Whether this crawl, already counted in `absence`, retires the record."""
        outcome = listing.outcome
        if outcome.state not in (State.OK, State.EMPTY):
            return False
        if self.expire is not None and outcome.started - absence.last_seen >= self.expire:
            return True
        return _is_complete(listing) and absence.misses >= self.retire_after


def _is_complete(listing: Listing) -> bool:
    return listing.complete and listing.outcome.state is State.OK
