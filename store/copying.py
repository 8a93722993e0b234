"""Copies a whole store into an empty database, of the same kind or the other."""

from contextlib import closing
from typing import NamedTuple

import sqlalchemy as sa

from uwm.errors import InputError
from uwm.store import schema
from uwm.store.databases import Database, open_database
from uwm.store.evolution import evolve, stored_relations
from uwm.store.opening import make_fixed_tables
from uwm.store.store import Store
from uwm.store.tables import version_table

_ROWS_AT_ONCE = 1000


class Copied(NamedTuple):
    """The revision at which a copy was made, and what it holds."""

    revision: int
    versions: int
    wrappers: int
    subscriptions: int


def copy_store(store: Store, url: str) -> Copied:
    """Copy one snapshot of `store` to the database at `url`, all of it or nothing.

    The copy has the same id and revisions, so subscribers and exports go on where they were.
    Relations and columns that have left the settings come too.
    """
    with closing(open_database(url)) as database:
        database.check()
        database.prepare()
        with store.read() as origin, database.write() as target:
            _refuse_unless_empty(database, target)
            make_fixed_tables(database, target)
            relations = stored_relations(origin)
            evolve(target, relations)
            fixed = {
                table: _copy(table, origin, database, target)
                for table in schema.metadata.tables.values()
            }
            versions = sum(
                _copy(version_table(each), origin, database, target) for each in relations.values()
            )
            revision = target.execute(sa.select(schema.head.c.revision)).scalar_one()
    return Copied(revision, versions, fixed[schema.wrappers], fixed[schema.subscriptions])


def _refuse_unless_empty(database: Database, target: sa.Connection) -> None:
    if sa.inspect(target).has_table(schema.head.name):
        raise InputError(
            f"{database.name} already holds a store, which a copy would overwrite. "
            "Copy into a new, empty database, before any other uwm command has opened it."
        )


def _copy(table: sa.Table, origin: sa.Connection, database: Database, target: sa.Connection) -> int:
    target.execute(table.delete())
    with origin.execute(table.select(), execution_options={"yield_per": _ROWS_AT_ONCE}) as rows:
        database.insert_many(target, table, rows)
    database.analyze(target, table)
    return target.execute(sa.select(sa.func.count()).select_from(table)).scalar_one()
