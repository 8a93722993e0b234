"""What a subscriber has to be told, worked out from the store."""

from contextlib import suppress

from uwm.agents.changes import Bookmark, Update
from uwm.kif import Query, QueryLimitError
from uwm.store import Store
from uwm.store.answers import Answers, Delta

# Revisions are told one by one, so that a price that goes 10, 20, 10 is two changes.
# Only a backlog longer than this is told as one net change.
_LONGEST_BACKLOG = 32


def next_stop(position: int, latest: int) -> int:
    """The revision to bring a subscriber to, who is at `position`."""
    return position + 1 if latest - position <= _LONGEST_BACKLOG else latest


def as_update(query: Query, change: Delta, since: int, until: int) -> Update:
    """A value or a truth has no rows to add and remove, so it is told whole."""
    if query.kind.is_set or not change:
        return Update(until, change.added, change.removed, since)
    return Update(until, change.added)


class Updates:
    def __init__(self, store: Store, answers: Answers) -> None:
        self._store = store
        self._answers = answers

    def first(self, query: Query, since: Bookmark | None) -> Update:
        """How a subscription opens: the net change since the bookmark, or else the result."""
        self._answers.watch(query)
        latest = self._store.revision()
        if since and since.store in (None, self._store.id) and query.kind.is_set:
            return self.between(query, since.revision if since.revision <= latest else None, latest)
        return self.between(query, None, latest)

    def between(self, query: Query, since: int | None, until: int) -> Update:
        """The change from `since`. The whole result if that is gone, or is past a limit."""
        if since is not None and self.is_kept(since):
            with suppress(QueryLimitError):
                change = self._answers.change(query, since, until)
                if self.is_kept(since):  # history may have been pruned meanwhile
                    return as_update(query, change, since, until)
        return Update(until, self._answers.answer(query, until).rows)

    def is_kept(self, revision: int) -> bool:
        return revision >= self._store.oldest_revision()
