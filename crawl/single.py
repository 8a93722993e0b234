"""Fetching one thing outside any crawl, under a crawl's guards: a preview, a picture, a page."""

import asyncio

from uwm.config import Settings, Source
from uwm.config.loading import make_settings
from uwm.config.values import DeclaredIn
from uwm.crawl.addresses import shown
from uwm.crawl.fetching import Fetched, FetchError, Trouble, first_request, open_fetcher
from uwm.page import Page, decode, parse_page

_NO_ADDRESS = "http://saved-page.invalid/"  # a name that can never resolve (RFC 6761)
_PICTURE_BYTES = 5_000_000


async def fetch_page(source: Source, settings: Settings) -> Fetched:
    """Return the first page of a source as a crawl would get it, or raise FetchError.

    The source need not be in the settings, and nothing is stored.
    """
    async with open_fetcher(source, settings) as fetcher:
        page = await fetcher.fetch(first_request(source))
        if not source.render or page.is_json:
            return page
        from uwm.crawl.fetching.browser import open_browser  # an extra

        async with open_browser(fetcher, source, settings) as browser:
            return (await browser.render(page)).page


async def fetch_picture(
    url: str, settings: Settings, source: Source | None = None, max_bytes: int = _PICTURE_BYTES
) -> Fetched:
    """Return a picture that a page of `source` names, from any host, or raise FetchError.

    Without a source, the address is treated as a remote one.
    """
    source = source or _source_at(_NO_ADDRESS, "remote")
    async with open_fetcher(source, settings) as fetcher:
        found = await fetcher.fetch_resource(
            url, headers={"Accept": "image/*"}, max_bytes=max_bytes
        )
    if found.status != 200 or not found.headers.get("content-type", "").lower().startswith(
        "image/"
    ):
        raise FetchError(Trouble.UNREADABLE, f"{shown(url)} is not a picture.")
    return found


def render_page(
    html: bytes,
    url: str | None = None,
    encoding: str | None = None,
    content_type: str | None = None,
) -> Page:
    """Run the scripts of a page in Chromium, and return the page that they build."""
    return asyncio.run(_render(decode(html, encoding, content_type), url))


async def _render(html: str, url: str | None) -> Page:
    from uwm.crawl.fetching.browser import open_browser  # an extra

    source, settings = _source_at(url or _NO_ADDRESS), make_settings({})
    async with (
        open_fetcher(source, settings) as fetcher,
        open_browser(fetcher, source, settings) as browser,
    ):
        built = (await browser.render(Fetched.of_text(source.url, html))).page
    return parse_page(built.body, url and built.url, built.encoding)


def _source_at(url: str, declared_in: DeclaredIn = "code") -> Source:
    table = {"name": "page", "relation": "articles", "url": url}
    return make_settings({"source": [table]}, declared_in=declared_in).source("page")
