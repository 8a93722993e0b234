"""The query console, and what its live mode asks for."""

from dataclasses import dataclass
from http import HTTPStatus
from itertools import chain, islice

from aiohttp import web

from uwm.errors import InputError, PlacedError
from uwm.kif import Query, is_short
from uwm.kif.replies import Row
from uwm.service.dashboard.context import Service, number_in
from uwm.service.dashboard.examples import examples, own_first
from uwm.service.dashboard.templating import Pagination, render
from uwm.store.answers import Answer, Delta

_ROWS_A_PAGE = 200


@dataclass(frozen=True)
class _Result:
    """A page of the rows of an answer, each marked as `added`, `removed` or neither."""

    query: Query
    answer: Answer
    change: Delta
    pager: Pagination

    @property
    def rows(self) -> list[tuple[str, Row]]:
        added = set(self.change.added)
        marked = chain(
            (("added", row) for row in self.change.added),
            (("removed", row) for row in self.change.removed),
            (("", row) for row in self.answer.rows if row not in added),
        )
        return list(islice(marked, self.pager.start, self.pager.end))


def console(service: Service, request: web.Request) -> web.Response:
    """The console, with the answer to `q` and its SQL, or the mistake in it."""
    text = _query_text(request)
    result = sql = error = None
    if text.strip():
        try:
            query = service.answers.check(text)
            sql = service.answers.sql(query)
            result = _result(request, query, service.answers.answer(query), Delta([], []))
        except InputError as mistake:
            error = mistake
    return render(
        request,
        "console.html",
        text=text,
        result=result,
        sql=sql,
        error=error,
        is_short=is_short(text),
        placed=isinstance(error, PlacedError),
        live="live" in request.query,
        relations=own_first(service.settings.relations),
        examples=examples(service.settings.relations),
    )


def live(service: Service, request: web.Request) -> web.Response:
    """The answer with its changes `since` a revision marked, unless the one `seen` still holds."""
    store, answers = service.store, service.answers
    query = answers.check(_query_text(request))
    now = store.revision()
    if query.relations.isdisjoint(store.changed_relations(number_in(request, "seen", 0, now), now)):
        return web.Response(status=HTTPStatus.NO_CONTENT)
    change = answers.change(query, number_in(request, "since", store.oldest_revision(), now), now)
    result = _result(request, query, answers.answer(query, now), change)
    return render(request, "result.html", result=result, text=_query_text(request), live=True)


def _result(request: web.Request, query: Query, answer: Answer, change: Delta) -> _Result:
    pager = Pagination.asked(request, len(answer.rows) + len(change.removed), _ROWS_A_PAGE)
    return _Result(query, answer, change, pager)


def _query_text(request: web.Request) -> str:
    # A form sends CR LF, but the editor counts each line break as one character.
    return request.query.get("q", "").replace("\r\n", "\n")
