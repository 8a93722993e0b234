"""What happened to the records of an alert's query between two revisions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

import sqlalchemy as sa

from uwm.config.alert import EventKind
from uwm.config.source import LOAD_SOURCE
from uwm.kif import Query, plan
from uwm.kif.compiler import Compiler, union
from uwm.kif.dialects import DIALECTS, Sql
from uwm.kif.errors import refusing_depth
from uwm.kif.layout import BEGAN, ENDED, column_type
from uwm.ontology import Datatype, Relation, Value
from uwm.ontology.relations import RECORD_ATTRIBUTES, SOURCES
from uwm.store import Store
from uwm.store.answers.running import StatementRunner
from uwm.store.tables import RECORD, batches

Values = Mapping[str, Value]


@dataclass(frozen=True)
class RecordEvent:
    """A record entered the result ("new"), changed within it, or left it ("gone")."""

    kind: EventKind
    record: str
    values: Values
    """The newest that the record has or had."""
    before: Values = field(default_factory=dict)
    """The earlier value of each attribute that changed, as when a price fell into the result."""

    @property
    def source(self) -> str:
        return str(self.values["source"])

    @property
    def kinds(self) -> set[EventKind]:
        """A record that changed its way into the result is both new and changed."""
        return {"new", "changed"} if self.kind == "new" and self.before else {self.kind}


class RecordQuery:
    """A query, run so that it gives the records that its rows come from. Calls block."""

    def __init__(self, store: Store, query: Query, scans: Sequence[plan.Scan]) -> None:
        """Use `of`."""
        self.relation = store.relations[scans[0].relation]
        self._store = store
        self._query = query
        self._branches = list(zip(query.shape.selection.branches, scans, strict=True))
        self._tables = {name: store.table(name) for name in query.relations}
        self._table = self._tables[self.relation.name]
        self._watched = _watched_attributes(self.relation, query)
        scans_in_all = sum(len(branch.stored_scans) for branch in query.shape.branches)
        self._reads_other_records = scans_in_all > len(scans)

    @classmethod
    def of(cls, store: Store, query: Query) -> "RecordQuery | None":
        """Return None if the rows are not one relation's records, as with a count."""
        found = [_main_scan(branch) for branch in query.shape.selection.branches]
        scans = [scan for scan in found if scan]
        is_one_relation = scans == found and len({scan.relation for scan in scans}) == 1
        return cls(store, query, scans) if query.kind.is_set and is_one_relation else None

    def events(self, since: int, until: int) -> list[RecordEvent]:
        """Return the net change of each record, apart from what a source had on its first crawl."""
        if self.relation.name == SOURCES.name:
            return list(self._events(sa.true(), since, until))
        by_start = defaultdict(list)
        for source, first in self._first_revisions().items():
            if first < until:
                by_start[max(since, first)].append(source)
        return [
            event
            for start, sources in by_start.items()
            for event in self._events(self._table.c.source.in_(sources), start, until)
        ]

    def result(
        self, revision: int, names: Sequence[str] = (), among: Iterable[str] | None = None
    ) -> dict[str, Values]:
        """Return these attributes of each record in the result, or of those `among` some."""
        if among is None:
            return self._select(revision, names, sa.true())
        found: dict[str, Values] = {}
        for batch in batches(among):
            found |= self._select(revision, names, self._table.c[RECORD].in_(batch))
        return found

    def values(self, records: Iterable[str], revision: int) -> dict[str, Values]:
        """Return all attributes of those of the records that existed then, by record."""
        table, names = self._table, tuple(self.relation.attributes)
        query = sa.select(table.c[RECORD], *table.c[names]).where(self._is_visible(revision))
        with self._store.read() as connection:
            return {
                record: dict(zip(names, rest, strict=True))
                for batch in batches(records)
                for record, *rest in connection.execute(query.where(table.c[RECORD].in_(batch)))
            }

    def _first_revisions(self) -> dict[str, int]:
        """Return the revision after which each source's changes are news."""
        firsts = {**self._store.sources.first_revisions(), LOAD_SOURCE: 0}
        # A list that is always cut short by trouble still brings news on its first pages.
        never_whole = [
            source.name
            for source in self._store.settings.sources
            if source.relation == self.relation.name
            and source.name not in firsts
            and not source.is_news  # Its first crawl is committed in many batches.
        ]
        if never_whole:
            source, began = self._table.c["source", BEGAN]
            query = sa.select(source, sa.func.min(began)).where(source.in_(never_whole))
            with self._store.read() as connection:
                firsts |= dict(connection.execute(query.group_by(source)).all())
        return firsts

    def _events(self, scope: Sql, since: int, until: int) -> Iterator[RecordEvent]:
        changed = self._changed(scope, since, until)
        if self._reads_other_records:
            # A record may enter or leave the result because another one changed.
            before, after = (self._select(at, (), scope).keys() for at in (since, until))
            changed |= before ^ after
        before, after = (self.result(at, among=changed).keys() for at in (since, until))
        old, new = (self.values(before | after, at) for at in (since, until))
        had_column = cache(partial(self._had_column, revision=since))
        for record in before | after:
            was, now = old.get(record, {}), new.get(record, {})
            changes = {
                name: was[name]
                for name in (self._watched if was and now else ())
                if was[name] != now[name]
                and (was[name] is not None or had_column(was["source"], name))
            }
            if record not in before:
                yield RecordEvent("new", record, now, changes)
            elif record not in after:
                yield RecordEvent("gone", record, now or was, changes)
            elif changes:
                yield RecordEvent("changed", record, now, changes)

    def _changed(self, scope: Sql, since: int, until: int) -> set[str]:
        table = self._table
        with self._store.read() as connection:
            return {
                record
                for edge in table.c[BEGAN, ENDED]
                for record in connection.scalars(
                    sa.select(table.c[RECORD]).where(edge.between(since + 1, until), scope)
                )
            }

    def _had_column(self, source: Value, name: str, revision: int) -> bool:
        """Whether a first value is news. It is not when a new rule fills a source's whole list."""
        table = self._table
        counts = sa.select(sa.func.count(), sa.func.count(table.c[name]))
        query = counts.where(table.c.source == source, self._is_visible(revision))
        with self._store.read() as connection:
            records, filled = connection.execute(query).one()
        return bool(filled or (records == 1 and name not in self.relation.added))

    def _select(self, revision: int, names: Sequence[str], scope: Sql) -> dict[str, Values]:
        """Run the query on the records in `scope`, with the record and `names` as its head."""
        query, limits = self._query, self._store.settings.limits
        parameters: dict[int, Sql] = {
            parameter.slot: sa.literal(value, column_type(parameter.type))
            for parameter, value in zip(query.shape.parameters, query.constants, strict=True)
        }
        at = sa.literal(revision, sa.BigInteger)
        compiler = Compiler(DIALECTS[self._store.dialect], self._tables, parameters, at)
        selects = []
        for branch, scan in self._branches:
            rows = sa.select(self._table).where(scope, self._is_visible(revision)).subquery()
            select = compiler.branch(replace(branch, head=()), given={scan.number: rows})
            selects.append(select.with_only_columns(*rows.c[(RECORD, *names)]))
        runner = StatementRunner(limits.answer_time.total_seconds())
        with refusing_depth(), self._store.ask() as connection:
            found = runner.fetch(connection, union(selects), {})
        return {record: dict(zip(names, rest, strict=True)) for record, *rest in found}

    def _is_visible(self, revision: int) -> Sql:
        """The index on these columns would be a far worse way to a record than its id."""
        began, ended = map(DIALECTS[self._store.dialect].unindexed, self._table.c[BEGAN, ENDED])
        return (began <= revision) & (ended.is_(None) | (ended > revision))


def _head_columns(branch: plan.Branch) -> list[plan.ScanColumn]:
    nodes = (node for term in branch.head for node in plan.walk(term))
    return [node for node in nodes if isinstance(node, plan.ScanColumn)]


def _main_scan(branch: plan.Branch) -> plan.Scan | None:
    """Of the scans of a join, return the one that gives the link, or else most of the head."""
    weights: Counter[int] = Counter()
    for column in _head_columns(branch):
        weights[column.scan] += len(branch.head) if column.name == "link" else 1
    scans = [scan for scan in branch.stored_scans if weights[scan.number]]
    return max(scans, key=lambda scan: weights[scan.number], default=None)


def _watched_attributes(relation: Relation, query: Query) -> list[str]:
    """Return the attributes whose change is worth a message."""
    if relation.name == SOURCES.name:
        return ["state"]
    branches = query.shape.selection.branches
    asked = {column.name for branch in branches for column in _head_columns(branch)}
    picked = asked if len(asked) < len(relation.attributes) else set()
    # A record's whole text changes with every view counter, so it counts only if there is no
    # number to watch or if the query picks it out.
    has_numbers = Datatype.NUMBER in relation.attributes.values()
    minor = {Datatype.LINK, Datatype.IMAGE, *([Datatype.TEXT] if has_numbers else [])}
    return [
        name
        for name, datatype in relation.attributes.items()
        if name not in RECORD_ATTRIBUTES and (datatype not in minor or name in picked)
    ]
