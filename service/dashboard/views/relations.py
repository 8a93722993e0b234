"""Relations: their rows, and the life of one record."""

from datetime import UTC, datetime

from aiohttp import web

from uwm.errors import InputError
from uwm.ontology import Datatype
from uwm.service.dashboard.charts import Chart, Sample, step_chart
from uwm.service.dashboard.service import Service
from uwm.service.dashboard.templating import Pagination, render
from uwm.store import Version

# A row starts with what names it. Long values come last, where they push nothing off the screen.
_PLACES = {Datatype.TITLE: -1, Datatype.LINK: 1, Datatype.IMAGE: 2, Datatype.TEXT: 3}


def overview(service: Service, request: web.Request) -> web.Response:
    """Every relation, with its size and attributes."""
    relations = service.settings.relations
    counts = {name: service.store.history.count(name) for name in relations}
    return render("relations.html", relations=relations.values(), counts=counts)


def rows(service: Service, request: web.Request) -> web.Response:
    """A page of a relation's rows, the newest first unless `sort` names an attribute."""
    relation = service.settings.relation(request.match_info["name"])
    history = service.store.history
    sort = request.query.get("sort", "-first_seen")
    pager = Pagination.asked(request, history.count(relation.name))
    found = history.rows(
        relation.name,
        order_by=sort.removeprefix("-"),
        descending=sort.startswith("-"),
        limit=pager.size,
        offset=pager.start,
    )
    return render(
        "relation.html",
        relation=relation,
        attributes=sorted(relation.attributes.items(), key=lambda item: _PLACES.get(item[1], 0)),
        rows=list(found),
        sort=sort,
        pager=pager,
    )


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
        "record.html",
        relation=relation,
        heading=title or f"A record of {relation.name}",
        versions=versions,
        removed=removed,
        changed=changed,
        charts=charts,
    )


def _chart(versions: list[Version], name: str, until: datetime) -> Chart | None:
    readings = [
        Sample(version.time, value)
        for version in versions
        if version.time and isinstance(value := version.values[name], float)
    ]
    return step_chart(readings, until)
