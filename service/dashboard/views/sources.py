"""Sources: their health, their crawls, and their wrappers at work."""

import difflib
from collections.abc import Sequence
from datetime import UTC, datetime
from http import HTTPStatus
from itertools import pairwise

from aiohttp import web

from uwm.config import Source
from uwm.errors import InputError
from uwm.page import parse_page
from uwm.service.dashboard.access import SCRAPED_PAGE_HEADERS
from uwm.service.dashboard.charts import Chart, Sample, step_chart
from uwm.service.dashboard.service import Service
from uwm.service.dashboard.templating import render
from uwm.store import CrawlEntry, State, WrapperVersion
from uwm.wrapper import Wrapper, load_wrapper, parse_wrapper
from uwm.wrapper.boxes import box_page

_WORST_FIRST = [State.FAILED, State.BLOCKED, State.EMPTY, State.OK, State.NEW]
_CRAWLS_IN_SPARKLINE = 30
_CRAWLS_IN_CHART = 200


def overview(service: Service, request: web.Request) -> web.Response:
    """Every source, those in trouble first."""
    store = service.store
    statuses = sorted(store.sources.status(), key=lambda status: _WORST_FIRST.index(status.state))
    charts = {
        status.source: _chart(store.sources.crawls(status.source, _CRAWLS_IN_SPARKLINE))
        for status in statuses
    }
    return render(
        "sources.html",
        statuses=statuses,
        charts=charts,
        troubled=sum(status.state not in (State.OK, State.NEW) for status in statuses),
        subscriptions=len(store.subscriptions.all()),
        revision=store.revision(),
        jid=service.settings.xmpp.jid,
        connected=service.connected(),
    )


def detail(service: Service, request: web.Request) -> web.Response:
    """One source, with its last page beside its grammar."""
    source = service.settings.source(request.match_info["name"])
    sources = service.store.sources
    crawls = sources.crawls(source.name, _CRAWLS_IN_CHART)
    versions = sources.wrappers(source.name)
    try:
        grammar, mistake = _wrapper(service, source), None
    except InputError as error:
        grammar, mistake = None, str(error)
    return render(
        "source.html",
        source=source,
        health=next(status for status in sources.status() if status.source == source.name),
        crawls=crawls,
        chart=_chart(crawls),
        page=sources.last_page(source.name),
        grammar=grammar and str(grammar),
        mistake=mistake,
        versions=versions,
        edits={new.version: _edits(old, new) for new, old in pairwise(versions)},
    )


def last_page(service: Service, request: web.Request) -> web.Response:
    """The page that a source's last crawl kept, with its records and attributes boxed."""
    source = service.settings.source(request.match_info["name"])
    saved, wrapper = service.store.sources.last_page(source.name), _wrapper(service, source)
    if not saved or not wrapper:
        return web.Response(text="No page has been read yet.\n", status=HTTPStatus.NOT_FOUND)
    page = parse_page(saved.html, saved.url, max_bytes=4 * len(saved.html))
    html = box_page(page, wrapper)
    return web.Response(text=html, content_type="text/html", headers=SCRAPED_PAGE_HEADERS)


def _wrapper(service: Service, source: Source) -> Wrapper | None:
    rules = service.settings.rules_for(source)
    if source.wrapper:
        return load_wrapper(source.wrapper, rules)
    stored = service.store.sources.wrapper(source.name)
    return parse_wrapper(stored.text, rules) if stored else None


def _chart(crawls: Sequence[CrawlEntry]) -> Chart | None:
    readings = [Sample(crawl.finished, crawl.records, crawl.state) for crawl in reversed(crawls)]
    return step_chart(readings, until=datetime.now(UTC), from_zero=True)


def _edits(old: WrapperVersion, new: WrapperVersion) -> list[str]:
    """Return the lines that went and came, marked with - and +."""
    lines = list(difflib.unified_diff(old.text.splitlines(), new.text.splitlines(), n=0))
    return [line for line in lines[2:] if not line.startswith("@@")]
