"""The dashboard's aiohttp server. It lives in the agent's loop, and its views run in threads."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from http import HTTPStatus
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from uwm.config import Settings
from uwm.errors import InputError, UwmError
from uwm.service.dashboard import access
from uwm.service.dashboard.service import Service, View
from uwm.service.dashboard.templating import render
from uwm.service.dashboard.views import console, feed, monitoring, relations, sources, subscriptions
from uwm.store import Store
from uwm.store.answers import Answers

# Each group has threads of its own, so that slow queries hold up no page and no health check.
_VIEWS: list[dict[str, View]] = [
    {
        "/": sources.overview,
        "/sources/{name:[^/]+}": sources.detail,
        "/sources/{name:[^/]+}/page": sources.last_page,
        "/relations": relations.overview,
        "/relations/{name}": relations.rows,
        "/relations/{name}/{record:[0-9a-f]+}": relations.record,
        "/subscriptions": subscriptions.overview,
    },
    {"/query": console.console, "/query/live": console.live, "/feed": feed.feed},
    {access.HEALTH_PATH: monitoring.health, "/metrics": monitoring.metrics},
]
_THREADS_PER_GROUP = 2
_SHUTDOWN_SECONDS = 0.5


@asynccontextmanager
async def serve_dashboard(
    store: Store, settings: Settings, connected: Callable[[], bool] = lambda: True
) -> AsyncIterator[str | None]:
    """Serve the dashboard and give its address, or None if the settings turn it off.

    `connected` says whether the agent is logged in to its XMPP server.
    """
    if not settings.dashboard.enabled:
        yield None
        return
    host, port = settings.dashboard.host, settings.dashboard.port
    app = web.Application(middlewares=[access.guard(settings.dashboard)])
    app.on_response_prepare.append(access.restrict)
    app.router.add_static("/static", Path(__file__).with_name("static"))
    service = Service(store, settings, Answers(store, settings.limits), connected)
    with ExitStack() as stack:
        for group in _VIEWS:
            threads = ThreadPoolExecutor(_THREADS_PER_GROUP, "dashboard")
            stack.callback(threads.shutdown, wait=False, cancel_futures=True)
            for path, view in group.items():
                app.router.add_get(path, _in_thread(view, service, threads))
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
        except UwmError as error:
            is_wrong = isinstance(error, InputError)
            status = HTTPStatus.NOT_FOUND if is_wrong else HTTPStatus.SERVICE_UNAVAILABLE
            return _error_page(status, str(error))

    async def handle(request: web.Request) -> web.Response:
        return await asyncio.get_running_loop().run_in_executor(threads, answer, request)

    return handle


async def _not_found(request: web.Request) -> web.Response:
    return _error_page(HTTPStatus.NOT_FOUND, "There is no such page. Choose one from the menu.")


def _error_page(status: HTTPStatus, message: str) -> web.Response:
    return render("error.html", status, heading=status.phrase, message=message)
