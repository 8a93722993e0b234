"""Rendering one page outside any crawl, as `uwm extract --render` does."""

import asyncio

from uwm.config.loading import make_settings
from uwm.crawl.fetching import Fetched, open_fetcher
from uwm.crawl.fetching.browser import open_browser
from uwm.page import Page, decode, parse_page

_NO_ADDRESS = "http://saved-page.invalid/"  # a name that can never resolve (RFC 6761)


def render_page(
    html: bytes,
    url: str | None = None,
    encoding: str | None = None,
    content_type: str | None = None,
) -> Page:
    """Run the scripts of a page in Chromium, and return the page that they build."""
    return asyncio.run(_render(decode(html, encoding, content_type), url))


async def _render(html: str, url: str | None) -> Page:
    table = {"name": "page", "relation": "articles", "url": url or _NO_ADDRESS}
    settings = make_settings({"source": [table]})
    source = settings.source("page")
    page = Fetched.of_text(source.url, html)
    async with (
        open_fetcher(source, settings) as fetcher,
        open_browser(fetcher, source, settings) as browser,
    ):
        built = (await browser.render(page)).page
    return parse_page(built.body, url and built.url, built.encoding)
