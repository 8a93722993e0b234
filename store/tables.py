"""The tables of row versions, one for each relation, and conditions that pick versions."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, TypeVar

import sqlalchemy as sa

from uwm.errors import InputError, suggest
from uwm.kif import layout
from uwm.kif.layout import BEGAN, ENDED
from uwm.ontology import Relation
from uwm.store.databases import Database
from uwm.store.records.values import digest
from uwm.store.schema import TEXT

RECORD = "_record"
"""The column with the id that all versions of one record share."""

_BATCH = 500
_Item = TypeVar("_Item")


def version_table(relation: Relation) -> sa.Table:
    """Return the table as these settings see it. The database may have older columns too."""
    name = layout.table_name(relation.name)
    record = sa.Column(RECORD, TEXT, nullable=False)
    table = sa.Table(name, sa.MetaData(), record, *layout.columns(relation))
    # Each keeps some cost in proportion to a commit, whatever the size of the table.
    for column, where in [
        (RECORD, None),
        (BEGAN, None),
        (ENDED, ~is_current(table)),
        ("source", is_current(table)),
    ]:
        index = f"uwm_index_{digest(name)[:8]}_{column.lstrip('_')}"
        sa.Index(index, table.c[column], sqlite_where=where, postgresql_where=where)
    return table


def is_current(table: sa.FromClause) -> sa.ColumnElement[bool]:
    """The version has not ended."""
    return table.c[ENDED].is_(None)


def is_visible(
    table: sa.FromClause, revision: int | sa.ColumnElement[Any]
) -> sa.ColumnElement[bool]:
    """The version was current at `revision`."""
    return (table.c[BEGAN] <= revision) & (is_current(table) | (table.c[ENDED] > revision))


def batches(items: Iterable[_Item], size: int = _BATCH) -> Iterator[list[_Item]]:
    """Split `items` into lists that are short enough to be the parameters of one statement."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


class Catalog:
    """A database together with the relations that the settings put in it."""

    def __init__(self, database: Database, relations: Mapping[str, Relation]) -> None:
        self.database = database
        self.relations = relations
        self._tables = {name: version_table(relation) for name, relation in relations.items()}

    def relation(self, name: str) -> Relation:
        """Return the relation of that name, or raise InputError."""
        if name not in self.relations:
            raise InputError(f"There is no relation {name}. {suggest(name, self.relations)}")
        return self.relations[name]

    def table(self, name: str) -> sa.Table:
        """Return the table with every version of the relation's rows."""
        return self._tables[self.relation(name).name]
