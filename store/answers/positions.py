"""Which attribute each position of a relation has stood for, at each revision.

`(rentals ?x)` means the first rule, so editing the rules can change what a query asks. Such an edit
takes a revision of its own here, so that a subscriber's revision tells what its query meant.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from uwm.ontology import Relation
from uwm.ontology.relations import RECORD_ATTRIBUTES
from uwm.store import schema
from uwm.store.store import Store

Positions = Mapping[str, Sequence[str]]
"""The attributes of the positional form, by relation."""

# Format 1 kept no positions. Its migration leaves the order of the attributes under this revision.
_FROM_FORMAT_1 = -1


def positions_of(relations: Mapping[str, Relation]) -> Positions:
    return {name: relation.columns for name, relation in relations.items()}


class PositionHistory:
    """What the store had recorded when this was read."""

    def __init__(self, connection: sa.Connection) -> None:
        self._entries: dict[str, list[tuple[int, list[str]]]] = defaultdict(list)
        rows = connection.execute(schema.positions.select().order_by(schema.positions.c.revision))
        for row in rows:
            self._entries[row.relation].append((row.revision, row.names))

    def at(self, revision: int) -> Positions:
        return {
            relation: entries[max(bisect_right(entries, revision, key=_revision) - 1, 0)][1]
            for relation, entries in self._entries.items()
        }

    def newest(self, relation: str) -> tuple[int, list[str]] | None:
        """Return a relation's last entry: its revision, and its names."""
        return self._entries[relation][-1] if relation in self._entries else None

    def lacks(self, relation: Relation) -> bool:
        revision, names = self.newest(relation.name) or (_FROM_FORMAT_1, [])
        return revision == _FROM_FORMAT_1 or not _begins_with(names, relation.columns)


def read_positions(store: Store) -> PositionHistory:
    with store.read() as connection:
        return PositionHistory(connection)


def record_positions(store: Store, relations: Mapping[str, Relation]) -> PositionHistory:
    """Note the positions that answers have from now on. Call it before telling a subscriber."""
    history = read_positions(store)
    if not any(map(history.lacks, relations.values())):
        return history
    with store.write() as connection:
        history = PositionHistory(connection)
        for relation in filter(history.lacks, relations.values()):
            _record(connection, relation, history.newest(relation.name))
        return PositionHistory(connection)


def _record(
    connection: sa.Connection, relation: Relation, newest: tuple[int, list[str]] | None
) -> None:
    table, head = schema.positions, schema.head
    revision, names = newest or (0, [])
    connection.execute(table.delete().filter_by(relation=relation.name, revision=revision))
    if revision == _FROM_FORMAT_1:
        revision, names = 0, _positions_in_format_1(names, relation)
    entries = {revision: names}
    if _begins_with(relation.columns, names):  # a new last position had no meaning before
        entries[revision] = list(relation.columns)
    elif not _begins_with(names, relation.columns):
        connection.execute(head.update().values(revision=head.c.revision + 1))
        entries[connection.execute(sa.select(head.c.revision)).scalar_one()] = [*relation.columns]
    rows = [{"revision": at, "names": names} for at, names in entries.items()]
    connection.execute(table.insert().values(relation=relation.name), rows)


def _positions_in_format_1(attributes: list[str], relation: Relation) -> list[str]:
    """They were in the order of the rules, unless `columns` chose them, which it still does."""
    if not _begins_with(list(relation.attributes), relation.columns):
        return []
    while attributes and attributes[-1] in RECORD_ATTRIBUTES:
        attributes = attributes[:-1]
    return attributes


def _begins_with(names: Sequence[str], start: Sequence[str]) -> bool:
    return list(names[: len(start)]) == list(start)


def _revision(entry: tuple[int, list[str]]) -> int:
    return entry[0]
