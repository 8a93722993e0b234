"""Sources that come, go, and come back under another name."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import sqlalchemy as sa

from uwm.config import Settings, Source
from uwm.errors import InputError, suggest
from uwm.kif.layout import BEGAN, ENDED, folded_name
from uwm.ontology.relations import SOURCES
from uwm.store import schema
from uwm.store.errors import SourceRemovedError
from uwm.store.evolution import stored_relations
from uwm.store.health import health_of, update_health, visit_of, write_health
from uwm.store.records.values import digest
from uwm.store.reports import Commit, State
from uwm.store.revisions import PendingRevision
from uwm.store.tables import Catalog, is_current, version_table

# In place of a file's name: format 1 did not keep it, and a stored definition has none.
_ANY_FILE, _STORE = "*", "/"


@dataclass(frozen=True)
class SourceEdits:
    """How the relation `sources` differs from the settings. It is false if they agree."""

    departed: list[str]
    """The sources that this settings file declared, and no longer does."""
    arrived: list[Source]
    """The sources that are new, are back, or have another relation or address."""
    files: dict[str, str | None]
    """The file that now declares a source, where that has changed."""

    @classmethod
    def find(cls, catalog: Catalog, connection: sa.Connection, settings: Settings) -> SourceEdits:
        """Compare the store with the settings."""
        rows = _listed(catalog, connection)
        arrived = [
            source
            for source in settings.sources
            if not (row := rows.get(source.name))
            or (row.relation, row.link) != (source.relation, source.url)
            or row.state == State.REMOVED
        ]
        # Several files may share a store, and each answers only for its own sources.
        file = settings.file.name if settings.file else None
        ours = (_STORE, file, _ANY_FILE) if file else (_STORE,)
        wanted = _defined(connection).union(source.name for source in settings.sources)
        departed = [
            name
            for name, row in rows.items()
            if row.file in ours and row.state != State.REMOVED and name not in wanted
        ]
        files = {
            source.name: _STORE
            if source.is_stored
            else file
            if source.declared_in == "file"
            else None
            for source in settings.sources
            if file or source.is_stored
        }
        known = {name: row.file for name, row in rows.items()}
        return cls(departed, arrived, {n: f for n, f in files.items() if f != known.get(n)})

    def __bool__(self) -> bool:
        return bool(self.departed or self.arrived or self.files)

    def apply(self, pending: PendingRevision) -> None:
        """Make the store agree with the settings."""
        for name in self.departed:
            reason = "It has left the settings. Its rows stay until `uwm remove` retires them."
            _mark_removed(pending, name, reason=reason)
        rows = _listed(pending.catalog, pending.connection) if self.arrived else {}
        returning = {source.name for source in self.arrived}
        orphans = {
            (row.relation, row.link): name
            for name, row in rows.items()
            if row.state == State.REMOVED and name not in returning and _has_past(row)
        }
        for source in self.arrived:
            is_new = source.name not in rows or not _has_past(rows[source.name])
            if is_new and (orphan := orphans.pop((source.relation, source.url), None)):
                _take_over(pending, source, orphan)
            elif source.name not in rows:
                _keep_ids_apart(pending, source.name)
            _enlist(pending, source)
        pending.upsert(schema.visits, [{"source": n, "file": f} for n, f in self.files.items()])


def remove_source(pending: PendingRevision, name: str, keep_rows: bool) -> Commit:
    """Mark a source as removed and delete its definition. Unless `keep_rows`, retire its rows."""
    connection, row = pending.connection, health_of(pending, name)
    if not row:
        names = _listed(pending.catalog, connection)
        raise InputError(f"There is no source {name}. {suggest(name, names)}")
    connection.execute(schema.definitions.delete().filter_by(kind="source", name=name))
    if keep_rows:
        _mark_removed(pending, name, reason=None)
        return Commit(pending.revision)
    retired = 0
    # It may have rows in a relation that it had earlier, or that has left the settings.
    for relation in stored_relations(connection).values():
        table = version_table(relation)
        rows = table.update().where(is_current(table), table.c.source == name)
        if relation.name != SOURCES.name and (
            count := connection.execute(rows.values({ENDED: pending.number})).rowcount
        ):
            pending.touch(relation)
            retired += count
    # With the same ids, a source that is added again goes on with its records' history.
    seed = visit_of(connection, name).get("id_seed")
    _forget(connection, name)
    pending.upsert(schema.visits, [{"source": name, "id_seed": seed}])
    _mark_removed(pending, name, reason=None, records=0, wrapper_version=None, last_success=None)
    return Commit(pending.revision, removed=retired)


def refuse_if_removed(connection: sa.Connection, source: Source) -> None:
    """Raise SourceRemovedError if a source that the store defined is gone."""
    if source.is_stored and source.name not in _defined(connection):
        raise SourceRemovedError(f"{source.name} was removed during its crawl. Nothing was stored.")


def _listed(catalog: Catalog, connection: sa.Connection) -> dict[str, Any]:
    table, visits = catalog.table(SOURCES.name), schema.visits
    health = table.c["source", "relation", "link", "state", "records"]
    query = sa.select(*health, visits.c.file, visits.c.last_attempt).where(is_current(table))
    query = query.outerjoin_from(table, visits, visits.c.source == table.c.source)
    return {row.source: row for row in connection.execute(query.order_by(table.c[BEGAN]))}


def _has_past(row: Any) -> bool:
    return bool(row.records or row.last_attempt)


def _defined(connection: sa.Connection) -> set[str]:
    return set(connection.scalars(sa.select(schema.definitions.c.name).filter_by(kind="source")))


def _mark_removed(pending: PendingRevision, name: str, **changes: Any) -> None:
    old = health_of(pending, name)
    write_health(pending, name, old, {**old, "state": State.REMOVED.value, **changes})


def _enlist(pending: PendingRevision, source: Source) -> None:
    """Give a source its row. One that had been removed has the state of its last crawl again."""
    health: dict[str, Any] = {}
    if health_of(pending, source.name).get("state") == State.REMOVED:
        log = schema.crawls.c
        crawls = sa.select(log.state, log.reason).filter_by(source=source.name)
        newest = crawls.order_by(log.number.desc(), log.finished.desc()).limit(1)
        last = pending.connection.execute(newest).first()
        health = last._asdict() if last else {"state": State.NEW.value, "reason": None}
    update_health(pending, source, **health)


def _forget(connection: sa.Connection, name: str) -> None:
    for table in schema.OF_SOURCES:
        connection.execute(table.delete().filter_by(source=name))


def _take_over(pending: PendingRevision, source: Source, old_name: str) -> None:
    """Give a source the rows, wrappers and log of a removed one. The records keep their ids."""
    connection, name = pending.connection, source.name
    seed = visit_of(connection, old_name).get("id_seed") or old_name
    _forget(connection, name)
    for fixed in schema.OF_SOURCES:
        connection.execute(fixed.update().filter_by(source=old_name).values(source=name))
    pending.upsert(schema.visits, [{"source": name, "id_seed": seed, "file": None}])

    relation = stored_relations(connection)[source.relation]
    table = version_table(relation)
    theirs = is_current(table) & (table.c.source == old_name)
    changes = {BEGAN: pending.number, "source": name, folded_name("source"): name.casefold()}
    columns = {**table.c, **{key: sa.literal(value) for key, value in changes.items()}}
    copies = sa.select(*columns.values()).where(theirs)
    connection.execute(table.insert().from_select(list(columns), copies))
    if connection.execute(table.update().where(theirs).values({ENDED: pending.number})).rowcount:
        pending.touch(relation)

    write_health(pending, name, health_of(pending, name), health_of(pending, old_name))
    pending.end(SOURCES, [digest(old_name)])


def _keep_ids_apart(pending: PendingRevision, name: str) -> None:
    """A renamed source still makes its ids from its first name, which this one now has."""
    heirs = sa.select(schema.visits.c.source).filter_by(id_seed=name)
    if pending.connection.execute(heirs).first():
        pending.upsert(schema.visits, [{"source": name, "id_seed": uuid4().hex}])
