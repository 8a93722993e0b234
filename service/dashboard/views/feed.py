"""Any query as an Atom feed (RFC 4287), with an entry for each tuple of its answer."""

import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from itertools import islice

from aiohttp import web

from uwm.errors import InputError
from uwm.formats.cells import as_text, json_line
from uwm.kif import Query
from uwm.kif.replies import Row
from uwm.service.dashboard.service import Service
from uwm.service.dashboard.templating import render, short_address
from uwm.store.answers import Answer

_ENTRIES = 500
_SECONDS_FOR_DATING = 2


@dataclass(frozen=True)
class _Entry:
    id: str
    title: str
    link: object
    values: dict[str, object]
    updated: datetime


def feed(service: Service, request: web.Request) -> web.Response:
    """The tuples that entered the answer to `q` most recently."""
    try:
        query = service.answers.check(request.query.get("q", ""))
        answer = service.answers.answer(query)
        arrivals = list(islice(_newest_first(service, query, answer), _ENTRIES))
    except InputError as error:
        return web.Response(text=f"{error}\n", status=400)

    @cache
    def time_of(revision: int) -> datetime:
        return service.store.history.time_of(revision) or datetime.now(UTC)

    identity = uuid.uuid5(uuid.NAMESPACE_URL, f"{service.store.id} {query.text}")
    entries = [_entry(identity, query, row, time_of(revision)) for revision, row in arrivals]
    return render(
        "feed.xml",
        content_type="application/atom+xml",
        id=identity.urn,
        query=query,
        origin=request.url.origin(),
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


def _entry(feed_id: uuid.UUID, query: Query, row: Row, updated: datetime) -> _Entry:
    values: dict[str, object] = dict(zip(query.columns, row, strict=True))
    link = next((value for value in row if short_address(value)), None)
    words = [
        value if isinstance(value, str) else f"{name} {as_text(value)}"
        for name, value in values.items()
        if value is not None and not short_address(value)
    ]
    title = " · ".join(words) or short_address(link) or query.text
    return _Entry(uuid.uuid5(feed_id, json_line(row)).urn, title, link, values, updated)
