"""Why a page was not fetched, in a word that can be counted and a sentence that can be acted on."""

from datetime import datetime
from enum import StrEnum

from uwm.errors import UwmError


class Trouble(StrEnum):
    """The kinds of reason."""

    ROBOTS = "forbidden by robots.txt"
    REFUSED = "refused by the site"
    OFF_SITE = "off the site"
    PRIVATE = "private address"
    NOT_WEB = "not a web address"
    GONE = "not found"
    STATUS = "error status"
    TIMEOUT = "timed out"
    TOO_BIG = "too big"
    REDIRECTS = "too many redirects"
    NETWORK = "network error"
    UNREADABLE = "unreadable"


class FetchError(UwmError):
    """A page could not be had. `retry_at` is when the site asked us to come back."""

    def __init__(self, kind: Trouble, message: str, retry_at: datetime | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_at = retry_at

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.kind, str(self), self.retry_at)

    @property
    def blocked(self) -> bool:
        """Whether the site keeps us out on purpose."""
        return self.kind in (Trouble.ROBOTS, Trouble.REFUSED)
