"""Scrapy's engine as a downloader that any event loop can await.

Scrapy's production HTTP client and scrapy-playwright both need Twisted's reactor, which a process
can install only once and never restart. So it gets a thread of its own, for the process's life.
"""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Coroutine, Mapping
from contextlib import asynccontextmanager
from typing import Any, TypeVar, cast

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.internet.asyncioreactor import AsyncioSelectorReactor
from twisted.internet.interfaces import IHostnameResolver
from twisted.internet.main import installReactor

from uwm.crawl.fetching.guards import ApprovedHosts

T = TypeVar("T")

# Naming every part, instead of switching Scrapy's defaults off one by one, keeps out its telnet
# and remote-control ports, its handlers for file:, data:, ftp: and s3:, and whatever it adds next.
_NO_DEFAULT_PARTS: dict[str, Any] = {
    "EXTENSIONS_BASE": {},
    "DOWNLOAD_HANDLERS_BASE": {},
    "DOWNLOADER_MIDDLEWARES_BASE": {},
    "SPIDER_MIDDLEWARES_BASE": {},
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "STATS_DUMP": False,
}

# Whatever they would warn of reaches the user as a FetchError, in our words.
for _library in ("scrapy", "scrapy-playwright"):
    logging.getLogger(_library).addHandler(logging.NullHandler())

_starting = threading.Lock()
_loops: list[asyncio.AbstractEventLoop] = []


async def on_reactor(work: Coroutine[Any, Any, T]) -> T:
    """Run `work` on the reactor's thread, and wait for it on the caller's."""
    return await on_loop(_reactor_loop(), work)


async def on_loop(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    """Run `work` on a loop that may be another thread's, and wait for it on the caller's."""
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


def _reactor_loop() -> asyncio.AbstractEventLoop:
    with _starting:
        if not _loops:
            installed = threading.Event()
            loop = asyncio.SelectorEventLoop()
            threading.Thread(
                target=_run_reactor, args=(loop, installed), name="reactor", daemon=True
            ).start()
            installed.wait()
            _loops.append(loop)
    return _loops[0]


def _run_reactor(loop: asyncio.AbstractEventLoop, installed: threading.Event) -> None:
    try:
        reactor = AsyncioSelectorReactor(loop)
        installReactor(reactor)
        reactor.installNameResolver(cast(IHostnameResolver, ApprovedHosts()))
        reactor.startRunning(installSignalHandlers=False)
    finally:
        installed.set()
    loop.run_forever()


class Engine(Spider):
    """A spider with no plan of its own: it stays open and downloads what it is asked for."""

    name = "uwm"

    def __init__(self, opened: asyncio.Future["Engine"]) -> None:
        super().__init__()
        self._opened = opened

    async def start(self) -> AsyncIterator[Request]:
        self._opened.set_result(self)
        # Scrapy closes a spider that has nothing left to start. Stopping it cancels this wait.
        yield await asyncio.Future[Request]()

    async def download(self, request: Request) -> Response:
        """Send a request through the middlewares, from any event loop."""
        return await on_reactor(self.crawler.engine.download_async(request))


@asynccontextmanager
async def open_engine(scrapy_settings: Mapping[str, Any]) -> AsyncIterator[Engine]:
    """Start a crawler that has only the parts which `scrapy_settings` names."""
    engine, running = await on_reactor(_start({**_NO_DEFAULT_PARTS, **scrapy_settings}))
    try:
        yield engine
    finally:
        await asyncio.shield(on_reactor(_stop(engine, running)))


async def _start(scrapy_settings: dict[str, Any]) -> tuple[Engine, asyncio.Task[None]]:
    opened = asyncio.Future[Engine]()
    crawler = Crawler(Engine)
    for name, value in scrapy_settings.items():
        crawler.settings.set(name, value)
    running = asyncio.create_task(crawler.crawl_async(opened))
    either: list[asyncio.Future[Any]] = [opened, running]
    await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
    if running.done():
        running.result()
    return opened.result(), running


async def _stop(engine: Engine, running: asyncio.Task[None]) -> None:
    await engine.crawler.stop_async()
    await running
