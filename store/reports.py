"""What a crawl hands to the store, and what it gets back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum

from uwm.ontology import Value


class State(StrEnum):
    """How a source's last crawl went."""

    NEW = "new"
    OK = "ok"
    EMPTY = "empty"
    BLOCKED = "blocked"
    FAILED = "failed"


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


@dataclass(frozen=True)
class Commit:
    """How many records a commit touched, and the store's revision after it."""

    revision: int
    added: int = 0
    changed: int = 0
    removed: int = 0
