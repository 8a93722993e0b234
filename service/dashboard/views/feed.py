"""Any query as an Atom feed (RFC 4287), with an entry for each tuple of its answer."""

import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from itertools import groupby, islice

from aiohttp import web

from uwm.errors import InputError
from uwm.formats.cells import as_text, json_line
from uwm.kif import Query, is_short
from uwm.kif.plan import ScanColumn
from uwm.kif.replies import Row
from uwm.ontology import Datatype, Relation, Value
from uwm.service.dashboard.access import public_origin
from uwm.service.dashboard.context import Service
from uwm.service.dashboard.templating import render, short_address
from uwm.store.answers import Answer

_ENTRIES = 500
_SECONDS_FOR_DATING = 2


@dataclass(frozen=True)
class _FeedEntry:
    id: str
    title: str
    link: object
    values: dict[str, object]
    updated: datetime


def feed(service: Service, request: web.Request) -> web.Response:
    """The tuples that entered the answer to `q` most recently."""
    text = request.query.get("q", "")
    try:
        query = service.answers.check(text)
        answer = service.answers.answer(query)
        arrivals = list(islice(_newest_first(service, query, answer), _ENTRIES))
    except InputError as error:
        return web.Response(text=f"{error}\n", status=400)

    @cache
    def time_of(revision: int) -> datetime:
        return service.store.history.time_of(revision) or datetime.now(UTC)

    identity = uuid.uuid5(uuid.NAMESPACE_URL, f"{service.store.id} {query.text}")
    subject = _subject(service, query)
    earlier = _earlier_values(service, subject, arrivals) if subject else {}
    entries = [
        _entry(identity, query, subject, row, earlier.get(row, {}), time_of(revision))
        for revision, row in arrivals
    ]
    prefix = request.headers.get("X-Forwarded-Prefix", "").strip("/")
    return render(
        request,
        "feed.xml",
        content_type="application/atom+xml",
        id=identity.urn,
        text=text.strip() if is_short(text) else query.text,
        origin=f"{public_origin(request)}/{prefix}".rstrip("/"),
        entries=entries,
        updated=entries[0].updated if entries else time_of(answer.revision),
    )


def _newest_first(service: Service, query: Query, answer: Answer) -> Iterator[tuple[int, Row]]:
    """Yield each tuple with the revision in which it entered the answer.

    A tuple of a join has no time of its own, so the history is halved until it is found. Once time
    runs out, a tuple gets the last revision in which it can have entered.
    """
    deadline = time.monotonic() + _SECONDS_FOR_DATING
    spans = [(service.store.oldest_revision(), answer.revision, answer.rows)]
    while spans:
        first, last, rows = spans.pop()
        if rows and first < last and time.monotonic() < deadline:
            middle = (first + last) // 2
            later = set(service.answers.change(query, middle, last).added)
            spans.append((first, middle, [row for row in rows if row not in later]))
            spans.append((middle + 1, last, [row for row in rows if row in later]))
        else:
            yield from ((last, row) for row in rows)


@dataclass(frozen=True)
class _Subject:
    """The relation whose records a query's tuples are about."""

    relation: Relation
    attributes: dict[int, str]
    """The attribute that each of the query's columns is, for those that are one."""

    def position(self, datatype: Datatype) -> int | None:
        """Return the first column of a datatype, with the record's own link before any other."""
        fitting = [at for at in self.attributes if self.datatype(at) is datatype]
        return min(fitting, key=lambda at: self.attributes[at] != "link", default=None)

    def datatype(self, position: int) -> Datatype | None:
        return self.relation.attributes.get(self.attributes.get(position, ""))


def _subject(service: Service, query: Query) -> _Subject | None:
    """Take the relation that gives the link or, failing that, the first column."""
    subjects: dict[int, _Subject] = {}
    for branch in query.shape.selection.branches[:1]:
        relations = {scan.number: scan.relation for scan in branch.stored_scans}
        for at, term in enumerate(branch.head):
            if isinstance(term, ScanColumn) and term.scan in relations:
                relation = service.store.relations[relations[term.scan]]
                subjects.setdefault(term.scan, _Subject(relation, {})).attributes[at] = term.name
    return min(
        subjects.values(), key=lambda each: each.position(Datatype.LINK) is None, default=None
    )


def _earlier_values(
    service: Service, subject: _Subject, arrivals: Sequence[tuple[int, Row]]
) -> dict[Row, dict[int, Value]]:
    """Return what the tuples that came from a changed record held before, by column."""
    deadline, history = time.monotonic() + _SECONDS_FOR_DATING, service.store.history
    columns, oldest = subject.attributes, service.store.oldest_revision()
    earlier: dict[Row, dict[int, Value]] = {}
    for revision, arrived in groupby(arrivals, key=lambda arrival: arrival[0]):
        if revision <= oldest:
            break
        rows = {tuple(row[at] for at in columns): row for _, row in arrived}
        for change in history.record_changes(subject.relation.name, revision - 1, revision):
            if time.monotonic() > deadline:
                return earlier
            old, new = change.old, change.new
            if old and new and (row := rows.get(tuple(new[name] for name in columns.values()))):
                earlier[row] = {at: old[name] for at, name in columns.items()}
    return earlier


def _title(query: Query, subject: _Subject | None, row: Row, before: Mapping[int, Value]) -> str:
    """Say what a tuple holds in a line. A record with a title needs only its numbers beside it."""
    title = subject.position(Datatype.TITLE) if subject else None
    words = [as_text(row[title])] if title is not None and row[title] else []
    for at, (name, value) in enumerate(zip(query.columns, row, strict=True)):
        is_text = subject is not None and subject.datatype(at) is Datatype.TEXT
        if at == title or value is None or short_address(value) or (is_text and len(row) > 1):
            continue
        if before.get(at) not in (None, value):
            words.append(f"{name} {as_text(before[at])} → {as_text(value)}")
        elif title is None or isinstance(value, float):
            words.append(value if isinstance(value, str) else f"{name} {as_text(value)}")
    return " · ".join(words)


def _entry(
    feed_id: uuid.UUID,
    query: Query,
    subject: _Subject | None,
    row: Row,
    before: Mapping[int, Value],
    updated: datetime,
) -> _FeedEntry:
    at = subject.position(Datatype.LINK) if subject else None
    link = row[at] if at is not None and short_address(row[at]) else None
    title = _title(query, subject, row, before) or short_address(link) or query.text
    values: dict[str, object] = dict(zip(query.columns, row, strict=True))
    entry_id = uuid.uuid5(feed_id, json_line(row)).urn
    return _FeedEntry(entry_id, f"Changed: {title}" if before else title, link, values, updated)
