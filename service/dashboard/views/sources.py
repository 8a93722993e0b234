"""Sources: their health, their crawls, and their wrappers at work."""

import difflib
from collections.abc import Sequence
from datetime import UTC, datetime
from http import HTTPStatus
from itertools import pairwise

from aiohttp import web

from uwm.config import Source
from uwm.errors import InputError
from uwm.formats.cells import printable
from uwm.page import parse_page
from uwm.service.dashboard.access import SCRAPED_PAGE_HEADERS
from uwm.service.dashboard.charts import Chart, Sample, step_chart
from uwm.service.dashboard.context import Service
from uwm.service.dashboard.templating import redirect, render, segment
from uwm.store import CrawlEntry, SavedPage, State, WrapperVersion
from uwm.wrapper import Wrapper, load_wrapper, parse_wrapper
from uwm.wrapper.boxes import box_page

_TROUBLE = (State.FAILED, State.BLOCKED, State.EMPTY)
_WORST_FIRST = (*_TROUBLE, State.OK, State.NEW)
_VERSIONS_SHOWN = 20
_CRAWLS_IN_SPARKLINE = 30
_CRAWLS_IN_CHART = 200


def overview(service: Service, request: web.Request) -> web.Response:
    """Every source, those in trouble first. With none, it asks for an address."""
    store, settings = service.store, service.settings
    every = store.sources.status(removed=True)
    statuses = [status for status in every if status.state is not State.REMOVED]
    statuses.sort(key=lambda status: _WORST_FIRST.index(status.state))
    charts = {
        status.source: _chart(store.sources.crawls(status.source, _CRAWLS_IN_SPARKLINE))
        for status in statuses
    }
    return render(
        request,
        "sources.html",
        statuses=statuses,
        left=[status for status in every if status.state is State.REMOVED and status.records],
        charts=charts,
        crawling=store.sources.progress(),
        paused={source.name for source in settings.sources if source.paused},
        troubled=sum(status.state in _TROUBLE for status in statuses),
        problems=[*filter(None, [store.trouble()]), *store.live.problems],
        alerts=len(settings.alerts),
        subscriptions=len(store.subscriptions.all()),
        jid=settings.xmpp.jid,
        connected=service.connected(),
    )


def detail(service: Service, request: web.Request) -> web.Response:
    """One source, with its last good page beside its grammar."""
    source = service.settings.source(request.match_info["name"])
    sources = service.store.sources
    health = next(status for status in sources.status(True) if status.source == source.name)
    crawls = sources.crawls(source.name, _CRAWLS_IN_CHART)
    versions = sources.wrappers(source.name, _VERSIONS_SHOWN)
    try:
        grammar, mistake = _wrapper(service, source), None
    except InputError as error:
        grammar, mistake = None, str(error)
    trouble = sources.trouble_page(source.name) if health.state in _TROUBLE else None
    # A failure with no page, such as a time-out, must not show an earlier failure's.
    is_current = trouble and trouble.saved and crawls and trouble.saved >= crawls[0].started
    return render(
        request,
        "source.html",
        source=source,
        health=health,
        progress=sources.progress().get(source.name),
        crawls=crawls,
        chart=_chart(crawls),
        page=sources.last_page(source.name),
        trouble=trouble if is_current else None,
        grammar=grammar and str(grammar),
        mistake=mistake,
        versions=versions,
        edits={new.version: _edits(old, new) for new, old in pairwise(versions)},
    )


def act(service: Service, request: web.Request) -> web.Response:
    """Crawl, pause, resume or remove a source."""
    name, action = request.match_info["name"], request.match_info["action"]
    if action == "remove":
        service.manager.remove_source(name)
        return redirect("/")
    if action == "crawl":
        service.manager.crawl_now(name)
    else:
        service.manager.pause_source(name, action == "pause")
    return redirect(f"/sources/{segment(name)}")


def last_page(service: Service, request: web.Request) -> web.Response:
    """The last good page, boxed by the version of the wrapper that read it."""
    source = service.settings.source(request.match_info["name"])
    saved = service.store.sources.last_page(source.name)
    return _scraped(saved, _wrapper(service, source, saved.wrapper_version) if saved else None)


def trouble_page(service: Service, request: web.Request) -> web.Response:
    """The page that last caused trouble, as the crawl got it."""
    source = service.settings.source(request.match_info["name"])
    return _scraped(service.store.sources.trouble_page(source.name), None)


def _scraped(saved: SavedPage | None, wrapper: Wrapper | None) -> web.Response:
    if not saved:
        return web.Response(text="No such page has been kept.\n", status=HTTPStatus.NOT_FOUND)
    try:
        page = parse_page(saved.html, saved.url, max_bytes=4 * len(saved.html))
    except InputError:  # which may be the very trouble, as with JSON that is cut off
        return web.Response(text=printable(saved.html), headers=SCRAPED_PAGE_HEADERS)
    html = box_page(page, wrapper)
    return web.Response(text=html, content_type="text/html", headers=SCRAPED_PAGE_HEADERS)


def _wrapper(service: Service, source: Source, version: int | None = None) -> Wrapper | None:
    """Return the pinned wrapper, else the stored one of this version, else the one in use."""
    rules = service.settings.rules_for(source)
    if source.wrapper:
        return load_wrapper(source.wrapper, rules)
    stored = service.store.sources.wrappers(source.name, _VERSIONS_SHOWN)
    chosen = min(stored, key=lambda each: each.version != version, default=None)
    return parse_wrapper(chosen.text, rules) if chosen else None


def _chart(crawls: Sequence[CrawlEntry]) -> Chart | None:
    samples = [Sample(crawl.finished, crawl.records, crawl.state) for crawl in reversed(crawls)]
    return step_chart(samples, until=datetime.now(UTC), from_zero=True)


def _edits(old: WrapperVersion, new: WrapperVersion) -> list[str]:
    """Return the lines that went and came, marked with - and +."""
    lines = list(difflib.unified_diff(old.text.splitlines(), new.text.splitlines(), n=0))
    return [line for line in lines[2:] if not line.startswith("@@")]
