"""Running a page's scripts in Chromium, through scrapy-playwright.

The browser has no network of its own: every name fails to resolve in it, and each request that it
makes is answered from the source's Fetcher. So the guards, limits and proxy hold for it too, also
on redirects, which Playwright does not show to a request filter.
"""

import asyncio
import shutil
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.http import TextResponse

from uwm.config import Settings, Source
from uwm.crawl.addresses import shown
from uwm.crawl.fetching.engine import Engine, open_engine
from uwm.crawl.fetching.failures import FetchError, Trouble
from uwm.crawl.fetching.fetcher import Fetched, Fetcher
from uwm.errors import UwmError
from uwm.page import check_size, decode

try:
    from playwright.async_api import Error as BrowserError
    from playwright.async_api import Page as Tab
    from playwright.async_api import Route
    from scrapy_playwright.page import PageMethod
except ImportError:
    raise UwmError(
        "Rendering needs the extra `browser`. Install UWM again with it: pip install '.[browser]'"
    ) from None

_HANDLER = "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_NEEDED = {"script", "xhr", "fetch"}  # pictures, styles and fonts add nothing to the markup
_OF_THE_CONNECTION = {"host", "connection", "content-length", "transfer-encoding", "set-cookie"}

_STILL = 0.75  # seconds without a request or a new element, after which a page counts as built
_LONGEST_SETTLING = 15.0  # a page with a ticker is never still


@dataclass
class _Load:
    """One page's time in the browser."""

    page: Fetched
    served: bool = False
    requests: int = 0
    open_requests: int = 0
    failure: FetchError | None = None  # the first sign that the page lacks some of its data


@dataclass(frozen=True)
class Rendered:
    """A page once its scripts have run. With a `failure` they lacked something: it may be short."""

    page: Fetched
    failure: FetchError | None


class Browser:
    """Chromium, for one crawl of one source."""

    def __init__(self, fetcher: Fetcher, engine: Engine, source: Source, max_bytes: int) -> None:
        self._fetcher = fetcher
        self._engine = engine
        self._timeout = source.timeout.total_seconds()
        self._max_bytes = max_bytes

    async def render(self, page: Fetched) -> Rendered:
        """Run the scripts of a page that was already fetched."""
        load = _Load(page)
        meta = {
            "playwright": True,
            "playwright_page_init_callback": partial(self._prepare, load),
            "playwright_page_methods": [PageMethod(_settle, load)],
        }
        try:
            # Playwright's own time-outs do not cover a script that never returns.
            async with asyncio.timeout(2 * self._timeout + _LONGEST_SETTLING):
                response = await self._engine.download(Request(page.url, meta=meta))
        except (BrowserError, TimeoutError) as error:
            cause = str(error).partition("\n")[0] or "it took too long"
            message = f"{shown(page.url)} could not be rendered: {cause}"
            raise load.failure or FetchError(Trouble.UNREADABLE, message) from error
        if not self._fetcher.site.holds(response.url) or not isinstance(response, TextResponse):
            message = f"The scripts of {shown(page.url)} lead away from the page."
            raise load.failure or FetchError(Trouble.OFF_SITE, message)
        check_size(len(response.body), self._max_bytes)
        return Rendered(Fetched.of_text(response.url, response.text), load.failure)

    async def _prepare(self, load: _Load, tab: Tab, _request: Request) -> None:
        await tab.route("**", partial(self._answer, load))

    async def _answer(self, load: _Load, route: Route) -> None:
        load.requests += 1
        load.open_requests += 1
        try:
            fetched = await self._fetch(load, route)
        except FetchError as error:
            fetched = None
            # Adverts and counters on other sites fail all the time, and the list does without.
            # What robots.txt forbids is missing every time, so it cannot make a list shrink.
            wanted = error.kind is not Trouble.ROBOTS or route.request.is_navigation_request()
            if wanted and self._fetcher.site.holds(route.request.url):
                load.failure = load.failure or error
        finally:
            load.open_requests -= 1
        with suppress(BrowserError):  # the tab may have closed meanwhile
            if fetched is None:
                await route.abort()
            else:
                headers = _end_to_end(fetched.headers)
                await route.fulfill(status=fetched.status, headers=headers, body=fetched.body)

    async def _fetch(self, load: _Load, route: Route) -> Fetched | None:
        request = route.request
        if request.is_navigation_request() and request.frame.parent_frame is None:
            served, load.served = load.served, True
            page = await self._fetcher.fetch(request.url) if served else load.page
            # In UTF-8, so that the browser reads the same text as UWM would.
            return Fetched.of_text(page.url, decode(page.body, page.encoding))
        if request.resource_type not in _NEEDED:
            return None
        headers = _end_to_end(request.headers)
        for name in ("user-agent", "accept-encoding"):  # ours to say
            headers.pop(name, None)
        return await self._fetcher.fetch_resource(
            request.url, request.method, headers, request.post_data_buffer
        )


def _end_to_end(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name not in _OF_THE_CONNECTION}


async def _settle(tab: Tab, load: _Load) -> None:
    """Wait until the page has no request open and has stopped changing."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_LONGEST_SETTLING):
            before, now = None, (load.requests, await _elements(tab))
            while load.open_requests or now != before:
                await asyncio.sleep(_STILL)
                before, now = now, (load.requests, await _elements(tab))
    if load.open_requests and not load.failure:
        message = f"{shown(load.page.url)} was still loading after {_LONGEST_SETTLING:g} s."
        load.failure = FetchError(Trouble.TIMEOUT, message)


async def _elements(tab: Tab) -> int | None:
    try:
        return int(await tab.evaluate("document.querySelectorAll('*').length"))
    except BrowserError:  # it is on its way to another address
        return None


@asynccontextmanager
async def open_browser(
    fetcher: Fetcher, source: Source, settings: Settings
) -> AsyncIterator[Browser]:
    """Start the system's Chromium, headless."""
    async with open_engine(_scrapy_settings(source, settings)) as engine:
        yield Browser(fetcher, engine, source, settings.limits.page_size)


def _scrapy_settings(source: Source, settings: Settings) -> dict[str, Any]:
    program = settings.crawl.browser or next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if program is None:
        raise UwmError(
            "Rendering needs Chromium, and none is on the PATH. "
            "Install it, or name the program as `browser` under [crawl]."
        )
    return {
        "DOWNLOAD_HANDLERS": {"http": _HANDLER, "https": _HANDLER},
        "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": str(program), "args": list(_NO_NETWORK)},
        "PLAYWRIGHT_DEFAULT_NAVIGATION_TIMEOUT": source.timeout.total_seconds() * 1000,
    }
