"""What a subscriber has to be told, worked out from the store."""

from contextlib import suppress

from uwm.agents.acl.reasons import RequestError
from uwm.agents.changes import Bookmark, Update
from uwm.kif import Query, QueryLimitError, parse
from uwm.kif.schema import with_names
from uwm.store import Store
from uwm.store.answers import Answers, Delta
from uwm.store.answers.positions import Positions, read_positions, record_positions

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


def check_same_meaning(kif: str, then: Positions, now: Positions) -> None:
    """Refuse to go on with a query whose positions stand for other attributes than they did."""
    moved = {
        relation: [*then[relation], *names[len(then[relation]) :]]
        for relation, names in now.items()
        if any(old != new for old, new in zip(then.get(relation, ()), names, strict=False))
    }
    if moved:
        expression = parse(kif, 4 * len(kif), len(kif))
        meant = with_names(expression, moved)
        if meant != with_names(expression, {relation: now[relation] for relation in moved}):
            raise RequestError(
                "changed-meaning",
                "The rules have been edited, so this query's positions now stand for other "
                f"attributes. By name, which no edit can change, it was: {meant}",
            )


class Updates:
    def __init__(self, store: Store, answers: Answers) -> None:
        self._store = store
        self._answers = answers

    def first(self, query: Query, since: Bookmark | None) -> Update:
        """How a subscription opens: the net change since the bookmark, or else the result."""
        self._answers.watch(query)
        history = record_positions(self._store, self._store.relations)
        latest = self._store.revision()
        if since and since.store in (None, self._store.id) and since.revision <= latest:
            check_same_meaning(query.text, history.at(since.revision), history.at(latest))
            if query.kind.is_set:
                return self.between(query, since.revision, latest)
        return self.between(query, None, latest)

    def check_meaning(self, query: Query, since: int, until: int) -> None:
        """Raise `RequestError` if an edit between two revisions has changed what a query asks."""
        history = read_positions(self._store)
        check_same_meaning(query.text, history.at(since), history.at(until))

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
