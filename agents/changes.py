"""News about a query's result: as it travels, and as a subscriber sees it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self
from uuid import uuid4

from uwm.errors import InputError
from uwm.ontology import Value

Row = tuple[Value, ...]

GENERATED = "uwm-"
_BOOKMARK = re.compile(r"(-?[0-9]{1,19})(?:@(\S+))?")


def new_id() -> str:
    """Return an id for a conversation that its asker has not named."""
    return GENERATED + uuid4().hex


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
    """Where a subscriber has got to. Revisions of one store mean nothing in another.

    `str` gives its text form, such as `42@5f3a9c`, which `parse` reads.
    """

    # Users keep it pickled, so the class and its fields must stay here under these names.
    revision: int
    store: str | None = None

    def __str__(self) -> str:
        return f"{self.revision}@{self.store}" if self.store else str(self.revision)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Return the bookmark that `str` wrote, or raise `InputError`."""
        if not (match := _BOOKMARK.fullmatch(text.removeprefix("\ufeff").strip())):
            raise InputError(f"{text[:80]!r} is not a bookmark. One looks like 42@STORE, or 42.")
        return cls(int(match[1]), match[2])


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
    columns: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """The keys of each row, in order."""

    @classmethod
    def of(cls, update: Update, columns: Sequence[str], store: str | None) -> Self:
        added, removed = (
            [dict(zip(columns, row, strict=True)) for row in rows]
            for rows in (update.added, update.removed)
        )
        return cls(added, removed, update.revision, update.since is None, store, tuple(columns))

    @property
    def bookmark(self) -> Bookmark:
        """Pass it to `subscribe` as `since`, to go on after this change."""
        return Bookmark(self.revision, self.store)
