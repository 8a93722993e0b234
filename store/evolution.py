"""Makes the relations' tables and views agree with the settings, and never drops a column."""

from collections import defaultdict
from collections.abc import Iterable

import sqlalchemy as sa
from sqlalchemy.schema import CreateColumn

from uwm.errors import InputError
from uwm.ontology import Datatype, Relation
from uwm.store import schema
from uwm.store.tables import is_current, version_table

_Stored = dict[str, dict[str, Datatype]]


def stored_attributes(connection: sa.Connection) -> _Stored:
    """Return every attribute that each relation has ever had."""
    stored: _Stored = defaultdict(dict)
    for relation, name, datatype in connection.execute(schema.attributes.select()):
        stored[relation][name] = Datatype(datatype)
    return dict(stored)


def outdated(connection: sa.Connection, relations: Iterable[Relation]) -> list[Relation]:
    """Return the relations whose table or view has to change. Refuse a changed datatype."""
    stored = stored_attributes(connection)
    found = []
    for relation in relations:
        _refuse_changed_datatypes(relation, stored.get(relation.name, {}))
        if relation.name not in stored or _shown(connection, relation) != list(relation.attributes):
            found.append(relation)
    return found


def evolve(connection: sa.Connection, relation: Relation) -> None:
    """Create the relation's table or add what it lacks, and show its attributes in the view."""
    known = stored_attributes(connection).get(relation.name, {})
    if not known:
        _refuse_taken_name(connection, relation.name)
    table = version_table(relation)
    table.create(connection, checkfirst=True)
    _add_columns(connection, table)
    for name, datatype in relation.attributes.items():
        if name not in known:
            row = {"relation": relation.name, "name": name, "datatype": datatype.value}
            connection.execute(schema.attributes.insert(), row)
    _show(connection, relation, table)


def _add_columns(connection: sa.Connection, table: sa.Table) -> None:
    present = {column["name"] for column in sa.inspect(connection).get_columns(table.name)}
    for column in table.columns:
        if column.name not in present:
            definition = CreateColumn(column).compile(connection)
            connection.exec_driver_sql(f"ALTER TABLE {table.name} ADD COLUMN {definition}")


def _show(connection: sa.Connection, relation: Relation, table: sa.Table) -> None:
    rows = sa.select(*table.c[tuple(relation.attributes)]).where(is_current(table))
    view = connection.dialect.identifier_preparer.quote_identifier(relation.name)
    connection.exec_driver_sql(f"DROP VIEW IF EXISTS {view}")
    connection.exec_driver_sql(f"CREATE VIEW {view} AS {rows.compile(connection)}")


def _shown(connection: sa.Connection, relation: Relation) -> list[str]:
    try:
        return [column["name"] for column in sa.inspect(connection).get_columns(relation.name)]
    except sa.exc.NoSuchTableError:
        return []


def _refuse_taken_name(connection: sa.Connection, name: str) -> None:
    if sa.inspect(connection).has_table(name):
        raise InputError(
            f"The database already has a table or view named {name}, which is not UWM's. "
            "Give the relation another name, or UWM a database of its own."
        )


def _refuse_changed_datatypes(relation: Relation, stored: dict[str, Datatype]) -> None:
    for name, datatype in relation.attributes.items():
        if (before := stored.get(name, datatype)) is not datatype:
            raise InputError(
                f"The store holds {relation.name}.{name} as a {before}, but its rule now says "
                f"{datatype}. Change the rule back to `{before} {name}`, or give it a new name "
                f"such as `{datatype} {name}_2`, which adds a column. No data was touched."
            )
