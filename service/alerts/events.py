"""What happened to the records of an alert's query between two revisions."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import sqlalchemy as sa

from uwm.config.alert import EventKind
from uwm.config.source import LOAD_SOURCE
from uwm.kif import Query, plan
from uwm.kif.layout import BEGAN
from uwm.kif.shapes import shape_of
from uwm.ontology import Datatype, Relation, Value
from uwm.ontology.relations import RECORD_ATTRIBUTES, SOURCES
from uwm.store.answers import Answers
from uwm.store.answers.prepared import Delta
from uwm.store.tables import RECORD, batches, is_visible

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
    """A query, rewritten to give the records that its rows come from."""

    def __init__(self, answers: Answers, query: Query, relation: Relation) -> None:
        """Use `of`."""
        self.relation = relation
        self._answers = answers
        self._store = answers.store
        self._query = query
        self._versions = self._selecting([BEGAN, "source"])
        self._watched = _watched_attributes(relation, query)

    @classmethod
    def of(cls, answers: Answers, query: Query) -> "RecordQuery | None":
        """Return None if the rows are no one relation's records, as with a count."""
        scans = [_main_scan(branch) for branch in query.shape.selection.branches]
        names = {scan and scan.relation for scan in scans}
        if not query.kind.is_set or len(names) != 1 or not (name := names.pop()):
            return None
        return cls(answers, query, answers.store.relations[name])

    def events(self, since: int, until: int) -> list[RecordEvent]:
        """Return the net change of each record, apart from what a source had on its first crawl."""
        delta = change_between(self._answers, self._versions, since, until)
        if self.relation.name == SOURCES.name:
            return list(self._events(delta, since, until))
        if not delta:
            return []
        firsts = {**self._store.sources.first_revisions(), LOAD_SOURCE: 0}
        newest: dict[Value, Any] = defaultdict(int)
        for _, began, source in [*delta.added, *delta.removed]:
            newest[source] = max(newest[source], began)
        # A source whose first crawl lies in the span is followed from that crawl on.
        by_start = defaultdict(set)
        for source, first in firsts.items():
            if source in newest and (first <= since or first < newest[source]):
                by_start[max(since, first)].add(source)
        events: list[RecordEvent] = []
        for start, sources in by_start.items():
            if start == since:
                events += self._events(_of_sources(delta, sources), since, until)
            else:
                later = change_between(self._answers, self._versions, start, until)
                events += self._events(_of_sources(later, sources), start, until)
        return events

    def result(self, names: Sequence[str], revision: int) -> dict[str, Values]:
        """Return these attributes of each record in the result, by record."""
        rows = self._answers.answer(self._selecting(names), revision).rows
        return {str(record): dict(zip(names, rest, strict=True)) for record, *rest in rows}

    def values(self, records: Iterable[str], revision: int) -> dict[str, Values]:
        """Return all attributes of those of the records that existed then, by record."""
        table, names = self._store.table(self.relation.name), tuple(self.relation.attributes)
        query = sa.select(table.c[RECORD], *table.c[names]).where(is_visible(table, revision))
        with self._store.read() as connection:
            return {
                record: dict(zip(names, rest, strict=True))
                for batch in batches(records)
                for record, *rest in connection.execute(query.where(table.c[RECORD].in_(batch)))
            }

    def _events(self, delta: Delta, since: int, until: int) -> Iterator[RecordEvent]:
        entered, left = ({str(row[0]) for row in rows} for rows in (delta.added, delta.removed))
        old, new = self.values(entered | left, since), self.values(entered | left, until)
        is_filled: dict[tuple[Value, str], bool] = {}

        def was_known(values: Values, name: str) -> bool:
            if (key := (values["source"], name)) not in is_filled:
                is_filled[key] = self._had_column(*key, since)
            return is_filled[key]

        for record in entered | left:
            was, now = old.get(record, {}), new.get(record, {})
            before = {
                name: was[name]
                for name in (self._watched if was and now else ())
                if was[name] != now[name] and (was[name] is not None or was_known(was, name))
            }
            if record not in left:
                yield RecordEvent("new", record, now, before)
            elif record not in entered:
                yield RecordEvent("gone", record, now or was, before)
            elif before:
                yield RecordEvent("changed", record, now, before)

    def _had_column(self, source: Value, name: str, revision: int) -> bool:
        """Whether a first value is news. It is not when a new rule fills a source's whole list."""
        table = self._store.table(self.relation.name)
        counts = sa.select(sa.func.count(), sa.func.count(table.c[name]))
        query = counts.where(table.c.source == source, is_visible(table, revision))
        with self._store.read() as connection:
            records, filled = connection.execute(query).one()
        return bool(filled or (records == 1 and name not in self.relation.added))

    def _selecting(self, names: Sequence[str]) -> Query:
        """Return the query with the record's id and these columns as its head."""
        types = {**self.relation.attributes, RECORD: Datatype.STRING, BEGAN: Datatype.NUMBER}
        head = {name: _plan_type(types[name]) for name in (RECORD, *names)}
        branches = []
        for branch in self._query.shape.selection.branches:
            scan = _main_scan(branch)
            assert scan is not None
            terms = tuple(plan.ScanColumn(scan.number, *column) for column in head.items())
            branches.append(replace(branch, head=terms))
        shape = shape_of(plan.Selection(tuple(branches), tuple(head.values())))
        constants = dict(zip(self._query.shape.parameters, self._query.constants, strict=True))
        used = tuple(constants[parameter] for parameter in shape.parameters)
        return replace(self._query, columns=tuple(head), shape=shape, constants=used)


def change_between(answers: Answers, query: Query, since: int, until: int) -> Delta:
    """Return a result's net change, even since a revision that only an alert's cursor has kept."""
    if since >= answers.store.oldest_revision():
        return answers.change(query, since, until)
    old, new = (dict.fromkeys(answers.answer(query, at).rows) for at in (since, until))
    return Delta([row for row in new if row not in old], [row for row in old if row not in new])


def _of_sources(delta: Delta, sources: Collection[str]) -> Delta:
    """Keep these sources' records. A renamed source's records go by its new name."""
    source_of = {record: source for record, _, source in [*delta.removed, *delta.added]}
    added, removed = (
        [row for row in rows if source_of[row[0]] in sources]
        for rows in (delta.added, delta.removed)
    )
    return Delta(added, removed)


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


def _plan_type(datatype: Datatype) -> Datatype:
    return Datatype.STRING if datatype.is_text else datatype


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
