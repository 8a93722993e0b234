"""What a crawl hands to the store, and what it gets back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from uwm.ontology import Value


class State(StrEnum):
    """How a source's last crawl went, or that it is no longer crawled."""

    NEW = "new"
    OK = "ok"
    EMPTY = "empty"
    BLOCKED = "blocked"
    FAILED = "failed"
    REMOVED = "removed"


@dataclass(frozen=True)
class Outcome:
    """How a crawl ended. `reason` says in a sentence what the trouble was, if any."""

    state: State
    reason: str | None = None
    started: datetime = field(default_factory=lambda: datetime.now(UTC))
    pages: int = 0
    not_before: datetime | None = None
    """When the site said that it may be visited again."""


@dataclass(frozen=True)
class NewWrapper:
    """The text of a wrapper that a crawl learned, and why it had to."""

    text: str
    reason: str


@dataclass(frozen=True)
class SavedPage:
    """A page that is kept to show what a source's wrapper finds in it."""

    url: str
    html: str
    records: int | None = None
    """How many records the crawl found on it."""
    saved: datetime | None = field(default=None, compare=False)
    wrapper_version: int | None = field(default=None, compare=False)
    """The wrapper that was in use after its crawl. The store sets this and `saved`."""


@dataclass(frozen=True)
class CachedPage:
    """A response, kept for when the site answers a conditional request with "not modified"."""

    etag: str | None
    last_modified: str | None
    encoding: str | None
    body: bytes
    """Stored as it is given, so compress it first."""


@dataclass(frozen=True)
class Listing:
    """Everything that one crawl of a listing site found."""

    outcome: Outcome
    records: Sequence[Mapping[str, Value]] = ()
    complete: bool = False
    """Whether every page was read and the paging ended by itself."""
    wrapper: NewWrapper | None = None
    page: SavedPage | None = None
    cache: Mapping[str, CachedPage | None] = field(default_factory=dict)
    """By address; None keeps what is cached. An `ok` crawl drops the addresses left out."""
    partial: bool = False
    """Whether it stopped early on purpose, and so says nothing of the records that it lacks."""
    trouble_page: SavedPage | None = None
    notes: Mapping[str, Any] = field(default_factory=dict)
    """JSON for `Sources.notes`. None deletes a key, and keys that are left out stay."""


@dataclass(frozen=True)
class CrawlProgress:
    """How far a running crawl has got."""

    started: datetime
    pages: int = 0
    records: int = 0
    details: int = 0
    details_total: int = 0


@dataclass(frozen=True)
class CrawlEntry:
    """One finished crawl. `records` is how many the source had afterwards."""

    started: datetime
    finished: datetime
    state: str
    reason: str | None
    pages: int
    records: int
    added: int
    changed: int
    removed: int
    wrapper_version: int | None = None
    repaired: bool = False
    """Whether another wrapper took the place of the one in use."""
    complete: bool = False


@dataclass(frozen=True)
class Commit:
    """How many records a commit touched, and the store's revision after it."""

    revision: int
    added: int = 0
    changed: int = 0
    removed: int = 0
    crawl: CrawlEntry | None = field(default=None, compare=False, repr=False)
    """The entry that it wrote in the log of crawls, if any."""
