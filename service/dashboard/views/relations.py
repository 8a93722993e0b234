"""Relations: their rows, and the life of one record."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from aiohttp import web

from uwm.errors import InputError, PlacedError, suggest
from uwm.kif import check, parse
from uwm.kif.syntax import Form
from uwm.ontology import Datatype
from uwm.service.dashboard.charts import Chart, Sample, step_chart
from uwm.service.dashboard.context import Service
from uwm.service.dashboard.examples import own_first
from uwm.service.dashboard.filters import Filter
from uwm.service.dashboard.templating import Pagination, render
from uwm.store import Version
from uwm.store.tables import RECORD

# A row starts with what names it. Long values come last, where they push nothing off the screen.
_COLUMN_ORDER = {Datatype.IMAGE: -2, Datatype.TITLE: -1, Datatype.LINK: 1, Datatype.TEXT: 2}


def overview(service: Service, request: web.Request) -> web.Response:
    """Every relation, with its size and attributes."""
    relations = service.settings.relations
    counts = {name: service.store.history.count(name) for name in relations}
    return render(request, "relations.html", relations=own_first(relations), counts=counts)


def rows(service: Service, request: web.Request) -> web.Response:
    """A page of the rows that pass the filter, the newest first unless `sort` says otherwise."""
    relation = service.settings.relation(request.match_info["name"])
    sort, chosen = request.query.get("sort", "-first_seen"), Filter.asked(relation, request.query)
    order, descending = sort.removeprefix("-"), sort.startswith("-")
    if order not in relation.attributes:
        raise InputError(f"{relation.name} has no {order}. {suggest(order, relation.attributes)}")
    history, mistake = service.store.history, None
    if chosen.values:
        try:
            records = _passing(service, chosen, order, descending)
        except InputError as error:
            records, mistake = [], error.cause if isinstance(error, PlacedError) else str(error)
        pager = Pagination.asked(request, len(records))
        found = [
            {**version.values, RECORD: record}
            for record in records[pager.start : pager.end]
            for version in history.versions(relation.name, record)[-1:]
        ]
    else:
        pager = Pagination.asked(request, history.count(relation.name))
        found = list(history.rows(relation.name, None, order, descending, pager.size, pager.start))
    return render(
        request,
        "relation.html",
        relation=relation,
        attributes=shown_attributes(relation.attributes, found, keep=order),
        filter=chosen,
        mistake=mistake,
        rows=found,
        sort=sort,
        pager=pager,
    )


def shown_attributes(
    attributes: Mapping[str, Datatype], rows: Sequence[Mapping[str, object]], keep: str = ""
) -> list[tuple[str, Datatype]]:
    """Return a table's columns in order, without those that are missing in all of its rows."""
    filled = [
        (name, datatype)
        for name, datatype in attributes.items()
        if name == keep or any(row.get(name) is not None for row in rows)
    ]
    return sorted(filled, key=lambda item: _COLUMN_ORDER.get(item[1], 0))


def _passing(service: Service, chosen: Filter, order: str, descending: bool) -> list[str]:
    """Return the ids of the records that the filter's own query gives, with missing values last."""
    relation, limits = chosen.relation, service.settings.limits
    # No query can name the id, which a row's history needs, so here it is one more attribute.
    with_id = replace(relation, attributes={**relation.attributes, RECORD: Datatype.STRING})
    whole = parse(check(chosen.query, {relation.name: with_id}, limits.query_size).text)
    assert isinstance(whole, Form)
    narrow = check(f"(kappa (?{order} ?{RECORD}) {whole.items[-1]})", {relation.name: with_id})
    pairs = service.answers.answer(narrow).rows
    if descending:
        filled = [pair for pair in pairs if pair[0] is not None]
        pairs = filled[::-1] + pairs[len(filled) :]
    return [str(record) for _, record in pairs]


def record(service: Service, request: web.Request) -> web.Response:
    """One record's versions, with a chart of each number that has changed."""
    relation = service.settings.relation(request.match_info["name"])
    history = service.store.history
    versions = history.versions(relation.name, request.match_info["record"])
    if not versions:
        raise InputError(f"{relation.name} has no such record, or its history has been pruned.")
    last = versions[-1]
    removed = history.time_of(last.ended) if last.ended else None
    changed = [
        name
        for name in relation.attributes
        if len({version.values[name] for version in versions}) > 1
    ]
    charts = {
        name: _chart(versions, name, removed or datetime.now(UTC))
        for name in changed
        if relation.attributes[name] is Datatype.NUMBER
    }
    titles = (name for name, kind in relation.attributes.items() if kind is Datatype.TITLE)
    title = next((last.values[name] for name in titles), None)
    return render(
        request,
        "record.html",
        relation=relation,
        heading=title or f"A record of {relation.name}",
        versions=versions,
        removed=removed,
        changed=changed,
        charts=charts,
    )


def _chart(versions: list[Version], name: str, until: datetime) -> Chart | None:
    samples = [
        Sample(version.time, value)
        for version in versions
        if version.time and isinstance(value := version.values[name], float)
    ]
    return step_chart(samples, until)
