"""The dashboard's aiohttp server. It lives in the agent's loop, and its views run in threads."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from uwm.config import Settings
from uwm.errors import InputError, UwmError
from uwm.service.dashboard.access import HEALTH_PATH, Access, restrict
from uwm.service.dashboard.context import Service, View
from uwm.service.dashboard.templating import render
from uwm.service.dashboard.views import (
    alerts,
    console,
    downloads,
    editor,
    feed,
    monitoring,
    pictures,
    relations,
    sources,
    subscriptions,
)
from uwm.service.manage import Manager
from uwm.store import Store
from uwm.store.answers import Answers


class _Route(NamedTuple):
    method: str
    path: str
    view: View
    for_admin: bool


def _read(path: str, view: View, for_admin: bool = False) -> _Route:
    return _Route("GET", path, view, for_admin)


def _change(path: str, view: View) -> _Route:
    return _Route("POST", path, view, for_admin=True)


_SOURCE, _ALERT = "/sources/{name:[^/]+}", "/alerts/{name:[^/]+}"
_RECORD = "/relations/{name}/{record:[0-9a-f]+}"

# Each group has threads of its own, so that a slow query or site holds up no other kind of page.
_GROUPS = [
    [
        _read("/", sources.overview),
        _read(_SOURCE, sources.detail),
        _read(f"{_SOURCE}/page", sources.last_page),
        _read(f"{_SOURCE}/trouble", sources.trouble_page),
        _change(_SOURCE + "/{action:crawl|pause|resume|remove}", sources.act),
        _read("/relations", relations.overview),
        _read(_RECORD, relations.record),
        _read("/alerts", alerts.overview),
        _read("/new-alert", alerts.blank, for_admin=True),
        _read(_ALERT, alerts.filled, for_admin=True),
        _change(_ALERT + "/{action:pause|resume|remove}", alerts.act),
        _read("/subscriptions", subscriptions.overview),
    ],
    [
        _read("/relations/{name}", relations.rows),
        _read("/query", console.console),
        _read("/query/live", console.live),
        _read("/download", downloads.download),
        _read("/feed", feed.feed),
    ],
    [
        _change("/previews", editor.begin),
        _change(f"{_SOURCE}/edit", editor.begin_edit),
        _read("/previews/{id}", editor.show, for_admin=True),
        _read("/previews/{id}/page", editor.page, for_admin=True),
        _change("/previews/{id}", editor.update),
        _change("/new-alert", alerts.submit),
        _change(_ALERT, alerts.submit),
        _change(f"{_ALERT}/test", alerts.test),
    ],
    [_read(_RECORD + "/{attribute}", pictures.picture)],
    [
        _read(HEALTH_PATH, monitoring.health),
        _read("/metrics", monitoring.metrics),
        _read("/version", monitoring.version),
    ],
]
_THREADS_PER_GROUP = 3
_SHUTDOWN_SECONDS = 0.5


@asynccontextmanager
async def serve_dashboard(
    store: Store,
    settings: Settings,
    connected: Callable[[], bool] = lambda: True,
    admin_token: str | None = None,
) -> AsyncIterator[str | None]:
    """Serve the dashboard and give its address, or None if the settings turn it off.

    `connected` says whether the agent is logged in to its XMPP server. Without `admin_token`,
    nothing can be changed.
    """
    if not settings.dashboard.enabled:
        yield None
        return
    host, port = settings.dashboard.host, settings.dashboard.port
    access = Access(settings.dashboard, admin_token)
    app = web.Application(middlewares=[access.check])
    app.on_response_prepare.append(restrict)
    app.router.add_static("/static", Path(__file__).with_name("static"))
    app.router.add_get("/sign-in", access.sign_in)
    app.router.add_post("/sign-in", access.sign_in)
    app.router.add_post("/sign-out", access.admin_only(access.sign_out))
    manager = Manager(store, remote=settings.dashboard.is_remote)
    service = Service(store, Answers(store, settings.limits), manager, connected)
    with ExitStack() as stack:
        for group in _GROUPS:
            threads = ThreadPoolExecutor(_THREADS_PER_GROUP, "dashboard")
            stack.callback(threads.shutdown, wait=False, cancel_futures=True)
            for method, path, view, for_admin in group:
                handler = _in_thread(view, service, threads)
                add = app.router.add_get if method == "GET" else app.router.add_post
                add(path, access.admin_only(handler) if for_admin else handler)
        app.router.add_get("/{path:.*}", _not_found)
        runner = web.AppRunner(
            app,
            access_log=None,
            shutdown_timeout=_SHUTDOWN_SECONDS,
            # A visitor who gives up leaves the queue for a thread.
            handler_cancellation=True,
            # A query travels in the address, at three characters a byte.
            max_line_size=3 * settings.limits.query_size + 8192,
        )
        await runner.setup()
        try:
            await _listen(runner, host, port)
            yield str(URL.build(scheme="http", host=host, port=port, path="/"))
        finally:
            await runner.cleanup()


async def _listen(runner: web.AppRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        raise UwmError(
            f"The dashboard cannot listen on {host}, port {port} ({error.strerror}). "
            "Set another dashboard.port, or dashboard.enabled = false."
        ) from error


def _in_thread(view: View, service: Service, threads: Executor) -> Handler:
    def answer(request: web.Request) -> web.Response:
        try:
            return view(service, request)
        except InputError as error:
            status = HTTPStatus.BAD_REQUEST if request.method == "POST" else HTTPStatus.NOT_FOUND
            return _error_page(request, status, str(error))
        except UwmError as error:
            return _error_page(request, HTTPStatus.SERVICE_UNAVAILABLE, str(error))

    async def handle(request: web.Request) -> web.Response:
        return await asyncio.get_running_loop().run_in_executor(threads, answer, request)

    return handle


async def _not_found(request: web.Request) -> web.Response:
    message = "There is no such page. Choose one from the menu."
    return _error_page(request, HTTPStatus.NOT_FOUND, message)


def _error_page(request: web.Request, status: HTTPStatus, message: str) -> web.Response:
    return render(request, "error.html", status, heading=status.phrase, message=message)
