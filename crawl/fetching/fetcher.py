"""One source's way to the web. Whatever is fetched through it has passed every guard."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from scrapy import Request
from scrapy.http import Response
from scrapy.settings.default_settings import RETRY_EXCEPTIONS
from w3lib.encoding import http_content_type_encoding

from uwm.config import Settings, Source
from uwm.crawl.addresses import Site
from uwm.crawl.fetching.engine import Engine, on_reactor, open_engine
from uwm.crawl.fetching.failures import (
    FetchError,
    Trouble,
    check_available,
    check_status,
    explained,
    header,
)
from uwm.crawl.fetching.guards import AddressGuard, Credentials, SiteGuard
from uwm.crawl.fetching.http import HttpHandler, MetaRefresh
from uwm.crawl.fetching.robots import Robots
from uwm.crawl.fetching.session import FetchSession, Purpose
from uwm.crawl.fetching.throttle import BackoffRetry, Throttle
from uwm.page import Page, decode, parse_page
from uwm.page.paging import PageRequest

_SCRAPY = "scrapy.downloadermiddlewares"
# Requests pass through these from first to last, and responses from last to first.
_MIDDLEWARES = (
    SiteGuard,
    Robots,
    f"{_SCRAPY}.defaultheaders.DefaultHeadersMiddleware",
    BackoffRetry,
    MetaRefresh,
    f"{_SCRAPY}.httpcompression.HttpCompressionMiddleware",
    f"{_SCRAPY}.redirect.RedirectMiddleware",
    Credentials,
    f"{_SCRAPY}.httpproxy.HttpProxyMiddleware",
    Throttle,
    AddressGuard,
)


class Validators(NamedTuple):
    """What lets a server answer that a page has not changed."""

    etag: str | None = None
    modified: str | None = None


@dataclass(frozen=True)
class Fetched:
    """A response, unpacked. `url` is where the redirects ended; header names are in lower case."""

    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    encoding: str | None  # the source's setting, else the server's word

    @classmethod
    def of_text(cls, url: str, html: str) -> "Fetched":
        """A page that is at hand as text."""
        headers = {"content-type": "text/html; charset=utf-8"}
        return cls(url, 200, headers, html.encode(errors="replace"), "utf-8")

    @cached_property
    def text(self) -> str:
        return decode(self.body, self.encoding)

    @property
    def is_json(self) -> bool:
        return self.body[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"["))

    def page(self) -> Page:
        """Parse it, or raise InputError. Its size was checked while it was fetched."""
        return parse_page(self.text, self.url, max_bytes=len(self.text))

    @property
    def validators(self) -> Validators:
        modified = self.headers.get("last-modified")
        # A page that changed in the second of its sending may change again in that second.
        settled = modified != self.headers.get("date")
        return Validators(self.headers.get("etag"), modified if settled else None)

    @property
    def unchanged(self) -> bool:
        """Whether the server said that the validators still hold. There is no body then."""
        return self.status == 304


class Fetcher:
    """Fetches for one crawl of one source. Calls may overlap, and may come from any event loop."""

    def __init__(self, session: FetchSession, engine: Engine) -> None:
        self.site = session.site
        self._session = session
        self._engine = engine

    async def fetch(
        self,
        page: str | PageRequest,
        max_bytes: int | None = None,
        validators: Validators | None = None,
        *,
        any_site: bool = False,
    ) -> Fetched:
        """Fetch a page of the site, or raise FetchError. The size limit defaults to a page's.

        With `any_site` the page may be on another site, whose own robots.txt then holds.
        """
        page = PageRequest(page) if isinstance(page, str) else page
        purpose = Purpose.PAGE_ANYWHERE if any_site else Purpose.PAGE
        request = self._request(page.url, purpose, max_bytes).replace(
            method=page.method,
            headers=page.headers,
            body=(page.body or "").encode(errors="replace"),
        )
        for name, value in zip(
            ("If-None-Match", "If-Modified-Since"), validators or Validators(), strict=True
        ):
            if value:
                request.headers[name] = value.encode("latin-1")
        response = await self._download(request)
        check_status(response)
        return self._fetched(response)

    async def fetch_resource(
        self,
        url: str,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        max_bytes: int | None = None,
    ) -> Fetched:
        """Fetch what a page asks the browser for, from any site. A 4xx is for its scripts."""
        request = self._request(url, Purpose.RESOURCE, max_bytes)
        response = await self._download(
            request.replace(method=method, headers=dict(headers or {}), body=body)
        )
        check_available(response)
        return self._fetched(response)

    async def wait_for_turn(self, url: str) -> None:
        """Leave the source's delay, as before a request for a page."""
        await on_reactor(Throttle().process_request(self._request(url, Purpose.PAGE)))

    async def sitemaps(self, url: str | None = None) -> list[str]:
        """The sitemaps that robots.txt names, on the host of `url` or else of the source."""
        request = self._request(url or self._session.source.url, Purpose.PAGE)
        SiteGuard().process_request(request)
        robots = self._engine.crawler.get_downloader_middleware(Robots)
        assert robots is not None
        return (await on_reactor(robots.rules(request))).sitemaps

    def _request(self, url: str, purpose: Purpose, max_bytes: int | None = None) -> Request:
        try:
            Site.of(url)
            return self._session.request(url, purpose, max_bytes)
        except ValueError:
            raise FetchError(Trouble.NOT_WEB, f"{url} is not an http or https address.") from None

    async def _download(self, request: Request) -> Response:
        with explained(request):
            return await self._engine.download(request)

    def _fetched(self, response: Response) -> Fetched:
        names = (name.decode("latin-1") for name in response.headers)
        headers = {name.lower(): header(response, name) or "" for name in names}
        declared = http_content_type_encoding(headers.get("content-type"))
        encoding = self._session.source.encoding or declared
        return Fetched(response.url, response.status, headers, response.body, encoding)


def first_request(source: Source) -> PageRequest:
    """How a source's first page is asked for."""
    return PageRequest(source.url, source.method, source.body)


@asynccontextmanager
async def open_fetcher(source: Source, settings: Settings) -> AsyncIterator[Fetcher]:
    """Start fetching for `source`. Cookies and robots.txt last until the block ends."""
    session = FetchSession(source, settings, Site.of(source.url))
    async with open_engine(_scrapy_settings(source)) as engine:
        yield Fetcher(session, engine)


def _scrapy_settings(source: Source) -> dict[str, Any]:
    language = source.locale.replace("_", "-") if source.locale else None
    return {
        "DOWNLOAD_HANDLERS": {"http": HttpHandler, "https": HttpHandler},
        "DOWNLOADER_MIDDLEWARES": {part: place for place, part in enumerate(_MIDDLEWARES)},
        # Scrapy's default asks for English, which would turn a German site's prices into pounds.
        "DEFAULT_REQUEST_HEADERS": {
            "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
            "Accept-Language": language,
        },
        "DOWNLOAD_VERIFY_CERTIFICATES": True,
        "DOWNLOAD_WARNSIZE": 0,
        "METAREFRESH_MAXDELAY": 5,  # a later one is a page that reloads itself, not a redirect
        "REDIRECT_MAX_TIMES": 10,
        # The redirect middlewares log a warning unless this one is there for them to ask.
        "SPIDER_MIDDLEWARES": {"scrapy.spidermiddlewares.referer.RefererMiddleware": 0},
        "REFERRER_POLICY": "no-referrer",
        "RETRY_GIVE_UP_LOG_LEVEL": "DEBUG",
        "RETRY_TIMES": source.retries,
        # A response that used up its whole time would most likely do so again.
        "RETRY_EXCEPTIONS": [kind for kind in RETRY_EXCEPTIONS if "Timeout" not in str(kind)],
    }
