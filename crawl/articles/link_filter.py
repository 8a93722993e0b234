"""What a page links to, and which of the addresses that a crawl finds enter its frontier."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from urllib.parse import urlsplit

from scrapy.linkextractors import IGNORED_EXTENSIONS

from uwm.config import Source
from uwm.crawl.addresses import Site
from uwm.crawl.articles.dedupe import Deduplicator
from uwm.crawl.articles.entries import Entry, EntryType
from uwm.crawl.articles.frontier import Frontier
from uwm.crawl.articles.memory import Memory, Note, Verdict
from uwm.crawl.articles.stats import CrawlStats
from uwm.crawl.fetching import Trouble
from uwm.page import Page
from uwm.page.paging import next_page

_FEED_TYPE = re.compile(r"application/(?:rss|atom|rdf)\+xml", re.IGNORECASE)
_FEED_ADDRESS = re.compile(r"(?:\.(?:rss|atom)|/(?:feed|rss|atom)(?:\.xml)?/?)$", re.IGNORECASE)
_COMMENTS = re.compile(r"/comments/(?:feed|default)|[?&]feed=comments")
_MOST_FEEDS = 20
_NOT_PAGES = tuple(f".{ending}" for ending in (*IGNORED_EXTENSIONS, "xml", "gz", "atom", "json"))


def feeds_of(page: Page) -> list[str]:
    """Return the feeds that the page declares, or else those that it seems to link to."""
    declared = [e for e in page.root.iter("link", "a") if _FEED_TYPE.match(e.get("type", ""))]
    seeming = (e for e in page.root.iter("a") if _FEED_ADDRESS.search(e.get("href", "")))
    found = dict.fromkeys(page.link(element.get("href")) for element in declared or seeming)
    links = [link for link in found if link and not _COMMENTS.search(link)]
    # Plain links to the feeds of several hosts are a list of other people's sites.
    if not declared and page.url and len({urlsplit(link).netloc for link in links}) > 1:
        links = list(filter(Site.of(page.url).holds, links))
    return links[:_MOST_FEEDS]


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


_ORIGIN = re.compile(r"[^/]*//[^/?#]*")
_LONGEST_ADDRESS = 2048


class LinkFilter:
    def __init__(
        self, source: Source, memory: Memory, frontier: Frontier, stats: CrawlStats
    ) -> None:
        self.memory, self.frontier, self.stats = memory, frontier, stats
        self.dedupe = Deduplicator(source, memory)
        self._source = source
        # A sitemap asks the same of each of its 50,000 addresses.
        self._is_on_site = lru_cache(maxsize=64)(Site.of(source.url).holds)

    def take_listed(self, entries: list[Entry], parent: int) -> None:
        """Queue what a feed or sitemap lists, if it is new or marked as modified."""
        wanted = [self._spelled(entry) for entry in entries if self._is_wanted(entry, listed=True)]
        notes = self.memory.recall(entry.url for entry in wanted if entry.kind is EntryType.PAGE)
        waiting = (entry for entry in wanted if not self._is_settled(entry, notes.get(entry.url)))
        self.frontier.add(waiting, parent)

    def take_links(self, page: Page, reach: int) -> dict[str, int]:
        """Queue the links of a page. Return those that the crawl met here first, with their reach.

        The next page of a list counts as no step, for as long as the list names further pages.
        """
        found = dict.fromkeys(map(self.dedupe.address, pages_of(page)), reach - 1)
        links = {entry.url: entry.reach for entry in self._unmet(found)}
        following = self.dedupe.address(next_page(page) or "")
        items = [url for url in links if _shape(url) != _shape(following)]
        if following in links and items:
            links[following] = reach
        has_news = len(self.memory.recall(items)) < len(items)
        self._follow(links, look_again=set(links) - (set() if has_news else {following}))
        return links

    def _follow(self, links: dict[str, int], look_again: set[str]) -> None:
        """A known page is not fetched for its links: they were noted, so a crawl can resume."""
        while links:
            entries = self._unmet(links)
            notes, links = self.memory.recall(entry.url for entry in entries), {}
            for entry in entries:
                note = notes.get(entry.url)
                if note is None or not self._is_settled(entry, note):
                    self.frontier.add([entry])
                elif note.verdict == Verdict.NO_ARTICLE and entry.reach and entry.url in look_again:
                    self.frontier.add([entry], again=True)
                else:
                    self.frontier.pass_over([entry])
                    links |= {url: min(far, entry.reach) for url, far in note.links.items()}

    def _unmet(self, links: dict[str, int]) -> list[Entry]:
        entries = (Entry(url, reach=reach) for url, reach in links.items())
        return [e for e in entries if not self.frontier.has_met(e) and self._is_wanted(e)]

    def _is_wanted(self, entry: Entry, listed: bool = False) -> bool:
        origin = _ORIGIN.match(entry.url)
        is_allowed = origin and (entry.anywhere or self._is_on_site(origin[0]))
        if not is_allowed or len(entry.url) > _LONGEST_ADDRESS:
            if listed:
                self.stats.count(Trouble.OFF_SITE, entry.url[:200])
            return False
        if not entry.is_wanted(self._source):
            self.stats.count(Verdict.OUT_OF_RANGE, entry.url)
            return False
        return True

    def _spelled(self, entry: Entry) -> Entry:
        address = self.dedupe.address(entry.url)
        return entry if address == entry.url else replace(entry, url=address)

    def _is_settled(self, entry: Entry, note: Note | None) -> bool:
        if note is None or not self.dedupe.is_settled(entry, note):
            return False
        self.stats.recalled(note.verdict, entry.url)
        return True


def _shape(url: str) -> str:
    """Return what the pages of one list have in common: their address but for its numbers."""
    return re.sub(r"\d+", "", url)
