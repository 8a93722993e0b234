"""News about a query's result: as it travels, and as a subscriber sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from uwm.ontology import Value

Row = tuple[Value, ...]


@dataclass(frozen=True)
class Update:
    """The change from revision `since`, or without `since` the whole result, in `added`."""

    revision: int
    added: Sequence[Row]
    removed: Sequence[Row] = ()
    since: int | None = None

    @property
    def is_news(self) -> bool:
        return bool(self.since is None or self.added or self.removed)


@dataclass(frozen=True)
class Bookmark:
    """Where a subscriber has got to. Revisions of one store mean nothing in another."""

    revision: int
    store: str | None = None


@dataclass(frozen=True)
class Change:
    """Rows that entered and left a query's result, each a dict by variable name."""

    added: list[dict[str, Value]]
    removed: list[dict[str, Value]]
    revision: int
    reset: bool
    """Whether `added` is the whole result, which replaces all that came before."""
    store: str | None = None
    """The id of the store that `revision` counts in."""

    @classmethod
    def of(cls, update: Update, columns: Sequence[str], store: str | None) -> Self:
        added, removed = (
            [dict(zip(columns, row, strict=True)) for row in rows]
            for rows in (update.added, update.removed)
        )
        return cls(added, removed, update.revision, update.since is None, store)

    @property
    def bookmark(self) -> Bookmark:
        """Pass it to `subscribe` as `since`, to go on after this change."""
        return Bookmark(self.revision, self.store)
