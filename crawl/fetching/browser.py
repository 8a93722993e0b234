"""Running a page's scripts in Chromium, through scrapy-playwright.

The browser has no network of its own: every name fails to resolve in it, and each request that it
makes is answered from the source's Fetcher. So the guards, limits and proxy hold for it too, also
on redirects, which Playwright does not show to a request filter.
"""

import asyncio
import shutil
import time
from collections.abc import AsyncIterator, Coroutine, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from scrapy import Request

from uwm.config import Settings, Source
from uwm.crawl.addresses import shown
from uwm.crawl.fetching.engine import Engine, on_loop, open_engine
from uwm.crawl.fetching.failures import REFUSALS, FetchError, Trouble
from uwm.crawl.fetching.fetcher import Fetched, Fetcher
from uwm.errors import UwmError
from uwm.page import Element, check_size
from uwm.page.paging import PageRequest

try:
    from playwright.async_api import Error as BrowserError
    from playwright.async_api import Page as PlaywrightPage
    from playwright.async_api import Request as PlaywrightRequest
    from playwright.async_api import Route
    from scrapy_playwright.page import PageMethod
except ImportError:
    raise UwmError(
        "Rendering needs the extra `browser`. Install UWM again with it: pip install '.[browser]'"
    ) from None

T = TypeVar("T")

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
# A script may wait for a while before it loads anything. Every list is scrolled, so that is brief.
_CLICK_PATIENCE = 3.0
_SCROLL_PATIENCE = 1.0
_POLL = 0.1
_LONGEST_SETTLING = 15.0  # a page with a ticker is never still

# Our tree and the browser's may differ, so a control is found again by what it says.
_CLICK = """([tag, classes, text, skipped]) => {
    const alike = [...document.getElementsByTagName(tag)].filter(each =>
        (each.getAttribute('class') || '') === classes
        && each.textContent.replace(/\\s+/g, '') === text);
    const control = alike[skipped] || alike.pop();
    control?.scrollIntoView();
    control?.click();
}"""
# It goes a screen at a time, from the links that were last added, since a list may watch for its
# last record to come into view. It stops early if links are taken out, as in a list that holds only
# the records in view, and returns whether it reached the foot. Without its style sheets a page may
# be too short to scroll, so the event is also sent by hand.
_SCROLL = """async () => {
    const hasLink = node => node.matches?.('a[href], :has(a[href])');
    if (!window.uwmScroll) {
        window.uwmScroll = {};
        new MutationObserver(changes => changes.forEach(change => {
            uwmScroll.added = [...change.addedNodes].findLast(hasLink) || uwmScroll.added;
            uwmScroll.removed ||= [...change.removedNodes].some(hasLink);
        })).observe(document, {childList: true, subtree: true});
    }
    const frame = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    const inner = [...document.querySelectorAll('body *')].filter(each =>
        each.scrollHeight > each.clientHeight + 1
        && /auto|scroll/.test(getComputedStyle(each).overflowY));
    const panes = [...inner.slice(0, 3), document.scrollingElement]
        .map(pane => [pane, pane.scrollTop]);
    if (!uwmScroll.midway) uwmScroll.added?.scrollIntoView({block: 'end', behavior: 'instant'});
    for (const [pane, before] of panes) {
        const end = pane.scrollHeight, screen = Math.max(pane.clientHeight * 0.9, end / 500);
        for (let top = Math.min(pane.scrollTop, before); top < end; top += screen) {
            uwmScroll.removed = false;
            pane.scrollTo({top, behavior: 'instant'});
            await frame();
            await frame();
            uwmScroll.midway = uwmScroll.removed && pane.scrollTop > before;
            if (uwmScroll.midway) return false;
        }
    }
    document.dispatchEvent(new Event('scroll', {bubbles: true}));
    return true;
}"""


@dataclass(frozen=True)
class Rendered:
    """A page once its scripts have run. With a `failure` they lacked something: it may be short."""

    page: Fetched
    failure: FetchError | None

    def whole(self) -> Fetched:
        """Return the page or raise its failure, lest part of a list pass for a shorter list."""
        if self.failure:
            raise self.failure
        return self.page


class Browser:
    """Chromium, for one crawl of one source."""

    def __init__(self, fetcher: Fetcher, engine: Engine, source: Source, max_bytes: int) -> None:
        self.fetcher = fetcher
        self.engine = engine
        self.timeout = source.timeout.total_seconds()
        self.max_bytes = max_bytes

    async def open(self, page: Fetched) -> "Tab":
        """Run the scripts of a page that was already fetched, and leave it open."""
        tab = Tab(self, page)
        try:
            await tab.load()
        except FetchError:
            await tab.close()
            raise
        return tab

    async def render(self, page: Fetched) -> Rendered:
        """Return what the scripts of a page make of it."""
        tab = await self.open(page)
        try:
            return await tab.read()
        finally:
            await tab.close()


class Tab:
    """One page in the browser. Its public methods raise FetchError, and work from any loop."""

    _tab: PlaywrightPage

    def __init__(self, browser: Browser, page: Fetched) -> None:
        self.refusal: str | None = None
        """Why the site kept back some data that the last click or scroll asked for."""
        self.is_midway = False
        """Whether the last scroll stopped short of the foot."""
        self._browser = browser
        self._fetcher = browser.fetcher
        self._page = page
        self._loop = asyncio.get_running_loop()  # Playwright's, once the tab is open
        self._served = False
        self._requests = 0
        self._open_requests = 0
        self._failure: FetchError | None = None  # the first sign that some of its data is missing

    async def load(self) -> None:
        meta = {
            "playwright": True,
            "playwright_include_page": True,
            "playwright_page_init_callback": self._prepare,
            "playwright_page_methods": [PageMethod(lambda _: self._settle())],
        }
        await self._run(self._browser.engine.download(Request(self._page.url, meta=meta)))

    async def read(self) -> Rendered:
        """Return the page as it now is."""
        html, url = await self._run(self._tab.content()), self._tab.url
        if not self._fetcher.site.holds(url):
            message = f"The scripts of {shown(self._page.url)} lead away from the page."
            raise self._failure or FetchError(Trouble.OFF_SITE, message)
        check_size(len(html), self._browser.max_bytes)
        return Rendered(Fetched.of_text(url, html), self._failure)

    async def click(self, control: Element) -> None:
        """Click an element of the page as it was last read."""
        mark = _mark(control)
        alike = [each for each in control.getroottree().iter(mark[0]) if _mark(each) == mark]
        await self._act(_CLICK, [*mark, alike.index(control)], _CLICK_PATIENCE)

    async def scroll(self) -> None:
        """Scroll to the foot of the page, or as far as no record is lost from it."""
        self.is_midway = not await self._act(_SCROLL, None, _SCROLL_PATIENCE)

    async def close(self) -> None:
        if hasattr(self, "_tab"):
            with suppress(FetchError):
                await self._run(self._tab.close())

    async def _act(self, script: str, argument: object, patience: float) -> object:
        await self._fetcher.wait_for_turn(self._page.url)
        self.refusal = None
        before = await self._run(self._loaded())
        result = await self._run(self._tab.evaluate(script, argument))
        end = time.monotonic() + patience
        while time.monotonic() < end and await self._run(self._loaded()) == before:
            await asyncio.sleep(_POLL)
        await self._run(self._settle())
        return result

    async def _run(self, work: Coroutine[Any, Any, T]) -> T:
        try:
            # Playwright's own time-outs do not cover a script that never returns.
            async with asyncio.timeout(2 * self._browser.timeout + _LONGEST_SETTLING):
                return await on_loop(self._loop, work)
        except (BrowserError, TimeoutError) as error:
            cause = str(error).partition("\n")[0] or "it took too long"
            message = f"{shown(self._page.url)} could not be rendered: {cause}"
            raise self._failure or FetchError(Trouble.UNREADABLE, message) from error

    async def _prepare(self, tab: PlaywrightPage, _request: Request) -> None:
        # On Windows that is not the reactor's loop, which cannot start a browser there.
        self._tab, self._loop = tab, asyncio.get_running_loop()
        await tab.route("**", self._answer)

    async def _answer(self, route: Route) -> None:
        self._requests += 1
        self._open_requests += 1
        request = route.request
        is_own = self._fetcher.site.holds(request.url)
        try:
            fetched = await self._fetch(request)
            if fetched and fetched.status in REFUSALS and is_own:
                self.refusal = f"{shown(request.url)} answered {fetched.status}."
        except FetchError as error:
            fetched = None
            # Adverts and counters on other sites fail all the time, and the list does without.
            # What robots.txt forbids is missing every time, so it cannot make a list shrink.
            if is_own and error.kind is Trouble.ROBOTS and not request.is_navigation_request():
                self.refusal = str(error)
            elif is_own:
                self._failure = self._failure or error
        finally:
            self._open_requests -= 1
        with suppress(BrowserError):  # the tab may have closed meanwhile
            if fetched is None:
                await route.abort()
            else:
                headers = _end_to_end(fetched.headers)
                await route.fulfill(status=fetched.status, headers=headers, body=fetched.body)

    async def _fetch(self, request: PlaywrightRequest) -> Fetched | None:
        if request.is_navigation_request() and request.frame.parent_frame is None:
            return await self._navigate(request)
        if request.resource_type not in _NEEDED:
            return None
        headers = _end_to_end(request.headers)
        for name in ("user-agent", "accept-encoding"):  # ours to say
            headers.pop(name, None)
        return await self._fetcher.fetch_resource(
            request.url, request.method, headers, request.post_data_buffer
        )

    async def _navigate(self, request: PlaywrightRequest) -> Fetched:
        page = self._page
        if self._served:
            if request.url == self._tab.url and request.method == "GET":
                # With this answer, a page that reloads itself stays as it is.
                return Fetched(request.url, 204, {}, b"", None)
            referer = self._tab.url if request.method == "POST" else None
            wanted = PageRequest(request.url, request.method, request.post_data, referer)
            page = await self._fetcher.fetch(wanted)
        self._served = True
        # In UTF-8, so that the browser reads the same text as UWM would.
        return Fetched.of_text(page.url, page.text)

    async def _settle(self) -> None:
        """Wait until the page has no request open and has stopped changing."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_SETTLING):
                before, now = None, await self._activity()
                while self._open_requests or now != before:
                    await asyncio.sleep(_STILL)
                    before, now = now, await self._activity()
        if self._open_requests and not self._failure:
            message = f"{shown(self._page.url)} was still loading after {_LONGEST_SETTLING:g} s."
            self._failure = FetchError(Trouble.TIMEOUT, message)

    async def _activity(self) -> tuple[int, object]:
        return self._requests, await self._value_of("document.querySelectorAll('*').length")

    async def _loaded(self) -> tuple[int, object]:
        """Return what changes when records come, but not when a spinner does."""
        return self._requests, await self._value_of("[...document.links].join()")

    async def _value_of(self, script: str) -> object:
        try:
            return await self._tab.evaluate(script)
        except BrowserError:  # it is on its way to another address
            return None


def _mark(element: Element) -> tuple[str, str, str]:
    return str(element.tag), element.get("class", ""), "".join("".join(element.itertext()).split())


def _end_to_end(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name not in _OF_THE_CONNECTION}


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
