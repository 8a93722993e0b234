"""Makes the relations' tables and views agree with the settings, and never drops a column."""

from collections import defaultdict
from collections.abc import Mapping

import sqlalchemy as sa
from sqlalchemy.schema import CreateColumn

from uwm.errors import InputError
from uwm.kif.layout import BEGAN, ENDED
from uwm.ontology import Datatype, Relation
from uwm.store import schema
from uwm.store.tables import RECORD, is_current, version_table

_Relations = Mapping[str, Relation]

# Only our history views have this alias, which tells them from a user's view of the same name.
_HISTORY_ALIAS = "uwm_history_began"

_DEPENDENT_VIEWS = sa.text("""
    SELECT count(*) FROM pg_depend JOIN pg_rewrite ON pg_rewrite.oid = objid
    WHERE refobjid = to_regclass(quote_ident(:view)) AND ev_class <> refobjid
""")
# pg_get_viewdef would lock the view, and fail or deadlock if another process is replacing it.
_DEFINITION = {
    "postgresql": sa.text(
        "SELECT ev_action::text FROM pg_rewrite WHERE ev_class = to_regclass(quote_ident(:view))"
    ),
    "sqlite": sa.text("SELECT sql FROM sqlite_master WHERE type = 'view' AND name = :view"),
}


def stored_relations(connection: sa.Connection) -> dict[str, Relation]:
    """Return every relation that the store has ever had, with every attribute that it has had."""
    stored: dict[str, dict[str, Datatype]] = defaultdict(dict)
    for relation, name, datatype in connection.execute(schema.attributes.select()):
        stored[relation][name] = Datatype(datatype)
    return {name: Relation(name, attributes, columns=()) for name, attributes in stored.items()}


def fitted(connection: sa.Connection, relations: _Relations) -> _Relations:
    """Return the relations less any attribute of ours that the store holds with another datatype.

    Raise InputError if the user has changed the datatype of one of their own.
    """
    stored, found = stored_relations(connection), dict(relations)
    for name in relations.keys() & stored.keys():
        relation, before = relations[name], stored[name].attributes
        clashes = [
            attribute
            for attribute, datatype in relation.attributes.items()
            if before.get(attribute, datatype) is not datatype
        ]
        for attribute in clashes:
            if attribute not in relation.added:
                raise _changed_datatype(relation, attribute, before[attribute])
        if clashes:
            found[name] = relation.without(clashes)
    return found


def outdated(connection: sa.Connection, relations: _Relations) -> bool:
    """Return whether any table or view has to change."""
    stored = stored_relations(connection)
    return not relations.keys() <= stored.keys() or any(
        _columns_to_show(connection, name, rows)
        for name, rows in _views(connection, relations, stored).items()
    )


def evolve(connection: sa.Connection, relations: _Relations) -> None:
    """Create the relations' tables or add what they lack, and show their attributes in views."""
    stored = stored_relations(connection)
    for name, relation in relations.items():
        if name not in stored:
            _claim_name(connection, name)
        known = stored[name].attributes if name in stored else {}
        rows = [
            {"relation": name, "name": attribute, "datatype": datatype.value}
            for attribute, datatype in relation.attributes.items()
            if attribute not in known
        ]
        if rows:
            _extend(connection, version_table(relation))
            connection.execute(schema.attributes.insert(), rows)
    for name, view in _views(connection, relations, stored).items():
        if columns := _columns_to_show(connection, name, view):
            _show(connection, name, view, columns)


def _extend(connection: sa.Connection, table: sa.Table) -> None:
    table.create(connection, checkfirst=True)
    present = _column_names(connection, table.name)
    for column in table.columns:
        if column.name not in present:
            definition = CreateColumn(column).compile(connection)
            connection.exec_driver_sql(f"ALTER TABLE {table.name} ADD COLUMN {definition}")


def _views(
    connection: sa.Connection, relations: _Relations, stored: _Relations
) -> dict[str, sa.Select[tuple[object, ...]]]:
    """Return what each view selects. A history view gives way to anything else of its name."""
    views = {}
    for name, relation in relations.items():
        table, history = version_table(relation), f"{name}_history"
        views[name] = sa.select(*table.c[tuple(relation.attributes)]).where(is_current(table))
        if not (history in relations or history in stored or _is_taken(connection, history)):
            views[history] = _history(relation, table)
    return views


def _history(relation: Relation, table: sa.Table) -> sa.Select[tuple[object, ...]]:
    began, ended = (schema.revisions.alias(name) for name in (_HISTORY_ALIAS, "uwm_history_ended"))

    def entry(log: sa.FromClause, edge: str) -> sa.ColumnElement[bool]:
        return (log.c.revision == table.c[edge]) & (log.c.relation == relation.name)

    times = [
        log.c.time.label(f"_{name}" if name in relation.attributes else name)
        for name, log in [("valid_from", began), ("valid_to", ended)]
    ]
    # Pruning spares some older versions for exports and alerts, but not the times of their ends.
    oldest = sa.select(schema.head.c.oldest_revision).scalar_subquery()
    return (
        sa.select(*table.c[tuple(relation.attributes)], *times, table.c[RECORD])
        .join_from(table, began, entry(began, BEGAN))
        .outerjoin(ended, entry(ended, ENDED))
        .where(is_current(table) | (table.c[ENDED] > oldest))
    )


def _columns_to_show(
    connection: sa.Connection, name: str, view: sa.Select[tuple[object, ...]]
) -> list[str] | None:
    """Return the columns that a view should have, or None if it has them.

    PostgreSQL cannot drop a view that the user's own views read, so such a one only gains columns.
    """
    shown, wanted = _column_names(connection, name), view.selected_columns.keys()
    if shown != wanted and _has_dependents(connection, name):
        wanted = shown + [column for column in wanted if column not in shown]
    return None if shown == wanted else wanted


def _show(
    connection: sa.Connection, name: str, view: sa.Select[tuple[object, ...]], columns: list[str]
) -> None:
    quote = connection.dialect.identifier_preparer.quote_identifier
    wanted, shown = view.selected_columns, _column_names(connection, name)
    view = view.with_only_columns(
        *(wanted[each] if each in wanted else sa.literal_column(quote(each)) for each in columns),
        maintain_column_froms=True,
    )
    select = view.compile(connection, compile_kwargs={"literal_binds": True})
    if connection.dialect.name == "postgresql" and columns[: len(shown)] == shown:
        connection.exec_driver_sql(f"CREATE OR REPLACE VIEW {quote(name)} AS {select}")
    else:
        connection.exec_driver_sql(f"DROP VIEW IF EXISTS {quote(name)}")
        connection.exec_driver_sql(f"CREATE VIEW {quote(name)} AS {select}")


def _has_dependents(connection: sa.Connection, view: str) -> bool:
    is_postgres = connection.dialect.name == "postgresql"
    return is_postgres and bool(connection.scalar(_DEPENDENT_VIEWS, {"view": view}))


def _column_names(connection: sa.Connection, table: str) -> list[str]:
    try:
        return [column["name"] for column in sa.inspect(connection).get_columns(table)]
    except sa.exc.NoSuchTableError:
        return []


def _is_taken(connection: sa.Connection, name: str) -> bool:
    """Whether the database has a table or view of that name, other than a history view of ours."""
    definition = connection.scalar(_DEFINITION[connection.dialect.name], {"view": name})
    return _HISTORY_ALIAS not in (definition or "") and sa.inspect(connection).has_table(name)


def _claim_name(connection: sa.Connection, name: str) -> None:
    if _is_taken(connection, name):
        raise InputError(
            f"The database already has a table or view named {name}, which is not UWM's. "
            "Give the relation another name, or UWM a database of its own."
        )
    quoted = connection.dialect.identifier_preparer.quote_identifier(name)
    connection.exec_driver_sql(f"DROP VIEW IF EXISTS {quoted}")


def _changed_datatype(relation: Relation, name: str, before: Datatype) -> InputError:
    datatype = relation.attributes[name]
    return InputError(
        f"The store holds {relation.name}.{name} as a {before}, but its rule now says "
        f"{datatype}. Change the rule back to `{before} {name}`, or give it a new name "
        f"such as `{datatype} {name}_2`, which adds a column. No data was touched."
    )
