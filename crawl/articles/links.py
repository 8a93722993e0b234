"""What a page links to: feeds, sitemaps and other pages."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from scrapy.linkextractors import IGNORED_EXTENSIONS

from uwm.page import Page

_FEED_TYPE = re.compile(r"application/(?:rss|atom|rdf)\+xml", re.IGNORECASE)
_FEED_ADDRESS = re.compile(r"(?:\.(?:rss|atom)|/(?:feed|rss|atom)(?:\.xml)?/?)$", re.IGNORECASE)
_COMMENTS = re.compile(r"/comments/(?:feed|default)|[?&]feed=comments")
_MOST_FEEDS = 20
_NOT_PAGES = tuple(f".{ending}" for ending in (*IGNORED_EXTENSIONS, "xml", "gz", "atom", "json"))


def feeds_of(page: Page) -> list[str]:
    """Return the feeds that the page declares, or else those that it seems to link to."""
    declared = [e for e in page.root.iter("link", "a") if _FEED_TYPE.match(e.get("type", ""))]
    seeming = (e for e in page.root.iter("a") if _FEED_ADDRESS.search(e.get("href", "")))
    links = dict.fromkeys(page.link(element.get("href")) for element in declared or seeming)
    return [link for link in links if link and not _COMMENTS.search(link)][:_MOST_FEEDS]


def sitemaps_of(page: Page) -> list[str]:
    declared = (e for e in page.root.iter("link") if e.get("rel", "").lower() == "sitemap")
    return list(filter(None, (page.link(element.get("href")) for element in declared)))


def pages_of(page: Page) -> Iterator[str]:
    """Yield the links that may lead to web pages."""
    for anchor in page.root.iter("a"):
        link = page.link(anchor.get("href"))
        if link and "nofollow" not in anchor.get("rel", "").lower() and may_be_page(link):
            yield link


def may_be_page(link: str) -> bool:
    try:
        return not urlsplit(link).path.lower().endswith(_NOT_PAGES)
    except ValueError:
        return False
