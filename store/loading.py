"""Loads any number of rows as one revision.

The rows first stream into a temporary table, so a bad one writes nothing, memory stays small, and
other writers wait only for the few statements that merge that table into the relation.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from uwm.config.source import LOAD_SOURCE
from uwm.errors import InputError, suggest
from uwm.kif.layout import BEGAN, column_type, folded_name, storable
from uwm.ontology import Datatype, Relation
from uwm.ontology.relations import SOURCES
from uwm.store import schema
from uwm.store.records.links import USUALLY_PER_VIEW, has_parameters, parse_link
from uwm.store.records.values import Attributes, Record, content_of, digest
from uwm.store.reports import Commit
from uwm.store.revisions import PendingRevision
from uwm.store.tables import RECORD, Catalog, is_current


class Fingerprints:
    """Names rows by their key, else their link, else their values except text and image."""

    def __init__(self, attributes: Attributes, key: Sequence[str]) -> None:
        self._key = sorted(key)
        vague = (Datatype.TEXT, Datatype.IMAGE)
        self._vague = {name for name, datatype in attributes.items() if datatype in vague}

    def of(self, row: Record) -> tuple[str, str]:
        """Return digests of a row's identity and of all of it.

        `row` has its attributes in alphabetical order and lacks those that are missing, so that no
        edit of the rules changes either digest.
        """
        values: dict[str, object] = dict(row)
        if (link := row.get("link")) and has_parameters(str(link)):
            # These digests are stored, and format 1 looked for no session in the path.
            split = parse_link(str(link), path_sessions=False)
            place, parameters = split.without(USUALLY_PER_VIEW.__contains__)
            values["link"] = (place, parameters) if parameters else place
        identity = (
            {name: values[name] for name in self._key if name in values}
            or values.get("link")
            or {name: value for name, value in values.items() if name not in self._vague}
            or values
        )
        return digest(identity), digest("row", values)


_LINE = "_line"
_VARIANT = "_variant"
_ROWS_THAT_SWAY_PLANS = 1000


def load(
    catalog: Catalog, name: str, rows: Iterable[Record], replace: bool, key: Sequence[str]
) -> Commit:
    """Add or update `rows`. With `replace`, also remove the loaded rows that are not among them."""
    relation = catalog.relation(name)
    _check(relation, key)
    database, staged = catalog.database, _staging_table(relation)
    with database.connect_once() as connection:
        database.begin_read(connection)
        staged.create(connection)
        database.insert_many(connection, staged, _staged_rows(relation, rows, key))
        sa.Index("uwm_staged_records", staged.c[RECORD]).create(connection)
        crowded = _drop_repeats(connection, staged)
        database.analyze(connection, staged)
        connection.commit()

        database.begin_write(connection)
        pending = PendingRevision(catalog, connection)
        commit = _Merge(pending, relation, staged, key).run(crowded, replace)
        pending.finish()
        connection.commit()
    return commit


def _check(relation: Relation, key: Sequence[str]) -> None:
    if relation.name == SOURCES.name:
        raise InputError("UWM itself fills the relation sources. Load into another relation.")
    attributes = content_of(relation)
    for name in key:
        if name not in attributes:
            raise InputError(f"{relation.name} has no {name}. {suggest(name, attributes)}")


def _staging_table(relation: Relation) -> sa.Table:
    attributes = content_of(relation)
    return sa.Table(
        "uwm_staged",
        sa.MetaData(),
        sa.Column(_LINE, sa.BigInteger),
        sa.Column(RECORD, schema.TEXT),
        sa.Column(_VARIANT, schema.TEXT),
        sa.Column("first_seen", column_type(Datatype.DATE)),
        *(sa.Column(name, column_type(datatype)) for name, datatype in attributes.items()),
        *(sa.Column(folded_name(name), schema.TEXT) for name in _texts(relation)),
        prefixes=["TEMPORARY"],
    )


def _texts(relation: Relation) -> list[str]:
    return [name for name, datatype in content_of(relation).items() if datatype.is_text]


def _staged_rows(
    relation: Relation, rows: Iterable[Record], key: Sequence[str]
) -> Iterator[list[Any]]:
    attributes = content_of(relation)
    names, alphabetical, texts = list(attributes), sorted(attributes), _texts(relation)
    fingerprints = Fingerprints(attributes, key)
    for line, row in enumerate(rows):
        values: dict[str, Any] = {
            name: storable(value) for name in alphabetical if (value := row.get(name)) is not None
        }
        folded = [values[name].casefold() if name in values else None for name in texts]
        yield [
            line,
            *fingerprints.of(values),
            row.get("first_seen"),
            *map(values.get, names),
            *folded,
        ]


def _drop_repeats(connection: sa.Connection, staged: sa.Table) -> bool:
    """Keep the first of identical rows. Return whether any identity had several rows."""
    if connection.scalar(_crowded(staged).limit(1)) is None:
        return False
    other = staged.alias()
    firsts = sa.select(sa.func.min(other.c[_LINE]).label(_LINE)).group_by(other.c[_VARIANT])
    repeats = sa.select(other.c[_LINE]).except_(firsts)
    connection.execute(staged.delete().where(staged.c[_LINE].in_(repeats)))
    return True


def _crowded(staged: sa.Table) -> Any:
    return sa.select(staged.c[RECORD]).group_by(staged.c[RECORD]).having(sa.func.count() > 1)


class _Merge:
    """The statements that run under the writer's lock. Each goes through the staged rows once."""

    def __init__(
        self, pending: PendingRevision, relation: Relation, staged: sa.Table, key: Sequence[str]
    ) -> None:
        self.pending = pending
        self.relation = relation
        self.staged = staged
        self.table = pending.catalog.table(relation.name)
        self.execute = pending.connection.execute
        self.same_record = self.table.c[RECORD] == staged.c[RECORD]
        # Where the link is the identity, it can differ only in per-view parameters.
        compared = [name for name in content_of(relation) if key or name != "link"]
        self.is_stored = sa.exists().where(
            self.same_record,
            is_current(self.table),
            *(self.table.c[name].is_not_distinct_from(staged.c[name]) for name in compared),
        )

    def run(self, crowded: bool, replace: bool) -> Commit:
        pending, table, staged = self.pending, self.table, self.staged
        self._tell_variants_apart(crowded)
        changed = removed = 0
        if replace:
            absent = ~sa.exists().where(self.same_record)
            removed = pending.end_where(self.relation, (table.c.source == LOAD_SOURCE) & absent)
        if self.execute(sa.select(table.c[RECORD]).limit(1)).first():
            self.execute(staged.delete().where(self.is_stored))
            self._keep_first_seen()
            changed = pending.end_where(
                self.relation, table.c[RECORD].in_(sa.select(staged.c[RECORD]))
            )
        written = self._insert()
        return Commit(pending.revision, written - changed, changed, removed)

    def _tell_variants_apart(self, crowded: bool) -> None:
        """Where one identity has ever covered differing rows, their values join it."""
        shared, staged = schema.shared_identities, self.staged
        remembered = sa.exists().where(
            shared.c.relation == self.relation.name, shared.c.record == staged.c[RECORD]
        )
        if crowded:
            new = _crowded(staged).where(~remembered).add_columns(sa.literal(self.relation.name))
            self.execute(shared.insert().from_select(["record", "relation"], new))
        if self.execute(shared.select().filter_by(relation=self.relation.name).limit(1)).first():
            # The row that was there alone keeps its id, or it would seem to come anew.
            variants = staged.update().where(remembered, ~self.is_stored)
            self.execute(variants.values({RECORD: staged.c[_VARIANT]}))

    def _keep_first_seen(self) -> None:
        earliest = sa.select(sa.func.min(self.table.c.first_seen)).where(self.same_record)
        known = self.staged.update().where(sa.exists().where(self.same_record))
        self.execute(known.values(first_seen=earliest.scalar_subquery()))

    def _insert(self) -> int:
        pending, staged = self.pending, self.staged
        now = sa.literal(pending.time, staged.c.first_seen.type)
        columns = {
            **{column.name: column for column in staged.c if column.name in self.table.c},
            BEGAN: sa.literal(pending.number),
            "source": sa.literal(LOAD_SOURCE),
            folded_name("source"): sa.literal(LOAD_SOURCE),
            "first_seen": sa.func.coalesce(staged.c.first_seen, now),
        }
        insert = self.table.insert().from_select(list(columns), sa.select(*columns.values()))
        if written := self.execute(insert, execution_options={"preserve_rowcount": True}).rowcount:
            pending.touch(self.relation)
        if written >= _ROWS_THAT_SWAY_PLANS:
            pending.catalog.database.analyze(pending.connection, self.table)
        return written
