"""One news crawl's bookkeeping. It fetches nothing, and is used by one thread at a time."""

import time
from dataclasses import replace
from urllib.parse import urljoin

from uwm.config import Settings, Source
from uwm.crawl.articles.entries import Entry, EntryType
from uwm.crawl.articles.frontier import Frontier, QueuedUrl
from uwm.crawl.articles.index_reader import IndexReader
from uwm.crawl.articles.indexes import is_index
from uwm.crawl.articles.link_filter import LinkFilter, feeds_of, sitemaps_of
from uwm.crawl.articles.memory import Memory, Note, Verdict
from uwm.crawl.articles.stats import PASSING, CrawlStats
from uwm.crawl.articles.stories import Story
from uwm.crawl.fetching import Fetched, FetchError, Trouble
from uwm.crawl.fetching.failures import check_challenge
from uwm.errors import InputError
from uwm.page import Page, parse_page
from uwm.store import Store

_USUAL_SITEMAPS = ("/sitemap.xml", "/sitemap_index.xml")
_USUAL_FEEDS = ("/feed", "/rss.xml", "/feed.xml", "/atom.xml")
_LASTING = (Trouble.OFF_SITE, Trouble.NOT_WEB, Trouble.REDIRECTS, Trouble.UNREADABLE)


class CrawlState:
    def __init__(self, source: Source, settings: Settings, store: Store) -> None:
        self.stats = CrawlStats()
        self.frontier = Frontier()
        self.memory = Memory(source, store)
        self._filter = LinkFilter(source, self.memory, self.frontier, self.stats)
        self.indexes = IndexReader(source, settings, self._filter)
        self._source = source
        self._page_size = settings.limits.page_size
        self._home: Page | None = None
        self._follows_links = False

    def uses(self, method: str) -> bool:
        """Say whether the source's pages are to be found by `rss` or by `sitemap`."""
        return not {method, "auto"}.isdisjoint(self._source.discover)

    def start_at_index(self, home: Fetched) -> None:
        """The source's address is itself a feed or a sitemap, so nothing else is looked for."""
        self.indexes.queue([self._source.url])
        job = self.frontier.peek(EntryType.INDEX)
        assert job is not None
        self.frontier.take(job)
        self.indexes.read(job, home)

    def start_at_page(self, home: Fetched | None, sitemaps: list[str]) -> None:
        """Queue what the home page and robots.txt name, or else the usual addresses."""
        self._home = self.parse(home) if home else None
        feeds = feeds_of(self._home) if self._home else []
        sitemaps = sitemaps + (sitemaps_of(self._home) if self._home else [])
        if self.uses("rss"):
            is_only_way = "rss" in self._source.discover or not sitemaps
            self._queue(feeds, _USUAL_FEEDS if is_only_way else ())
        if self.uses("sitemap"):
            self._queue(sitemaps, _USUAL_SITEMAPS)
        if "recursive" in self._source.discover:
            self._follow_links()

    def fall_back_to_links(self) -> bool:
        """In `auto`, follow links if feeds and sitemaps led to no article. Say whether it does."""
        has_led = self.stats.has_articles or self.stats.verdicts[Verdict.OUT_OF_RANGE]
        if has_led or self._follows_links or "auto" not in self._source.discover:
            return False
        self._follow_links()
        return True

    def read_story(self, job: QueuedUrl, story: Story) -> None:
        try:
            self._store(job.entry, story)
        except FetchError as error:
            self.page_failed(job, error)
        else:
            self.frontier.settle(job)

    def page_failed(self, job: QueuedUrl, error: FetchError) -> None:
        """Remember a failure that will last. Any other page is tried again by the next crawl."""
        entry = job.entry
        self.stats.failed(error)
        earlier = self.memory.recall([entry.url]).get(entry.url)
        if error.kind is Trouble.GONE and earlier is None:
            self.memory.note(entry.url, Note(Verdict.MISSING))
        elif error.kind in (Trouble.GONE, *_LASTING):
            was_stored = earlier and earlier.link
            self._note(entry, earlier if earlier and was_stored else Note(Verdict.UNUSABLE))
            self.frontier.settle(job)

    def later_page_failed(self, job: QueuedUrl, story: Story, error: FetchError) -> None:
        """A story waits one crawl for a page that may come back, and is then kept without it."""
        url = job.entry.url
        earlier = self.memory.recall([url]).get(url)
        if error.kind in PASSING and (earlier is None or earlier.link or error.retry_at):
            self.stats.failed(error)
            self.memory.note(url, earlier or Note(Verdict.MISSING))
        else:
            self.stats.problems.append(f"The story at {url} lacks a page. {error}")
            self.read_story(job, story)

    def close(self) -> None:
        """Commit what is left, also when the crawl was cut short."""
        try:
            # An index that led nowhere must be read again, so that `auto` falls back again.
            if self.stats.has_articles and not self._follows_links:
                self.indexes.finish()
            self.memory.commit()
        finally:
            self.frontier.close()

    def _queue(self, named: list[str], usual: tuple[str, ...]) -> None:
        home = (self._home.url if self._home else None) or self._source.url
        guesses = [urljoin(home, path) for path in usual]
        self.indexes.queue(named or guesses, guessed=not named)

    def _follow_links(self) -> None:
        self._follows_links = True
        if self._home is not None:
            self.stats.tried.append(f"links from {self._source.url}, {self._source.depth} deep")
            entry = Entry(self._filter.dedupe.address(self._source.url), reach=self._source.depth)
            self.frontier.pass_over([entry])
            self._store(entry, Story(self._home))

    def _store(self, entry: Entry, story: Story) -> None:
        article, first, dedupe = story.article, story.pages[0], self._filter.dedupe
        if not article.is_article:
            check_challenge(first)
        note = dedupe.offer(article, entry, first.url or entry.url)
        for later in story.pages[1:]:
            part = replace(entry, url=dedupe.address(later.url or entry.url))
            self.frontier.pass_over([part])
            self._note(part, Note(Verdict.DUPLICATE))
        links: dict[str, int] = {}
        for page in story.pages if entry.reach else ():
            links |= self._filter.take_links(page, entry.reach)
        self._note(entry, replace(note, links=links))
        self.stats.read(note.verdict, entry.url)

    def _note(self, entry: Entry, note: Note) -> None:
        modified = entry.modified.timestamp() if entry.modified else time.time()
        self.memory.note(entry.url, replace(note, modified=modified))

    def parse(self, fetched: Fetched) -> Page:
        kind = fetched.headers.get("content-type", "html").partition(";")[0]
        try:
            if "html" not in kind.lower() or is_index(fetched.body):
                raise InputError(f"It is {kind}, not a web page.")
            page = parse_page(fetched.body, fetched.url, fetched.encoding, self._page_size)
            if not page.holds_html:
                raise InputError("It is JSON, not a web page.")
            return page
        except InputError as error:
            raise FetchError(Trouble.UNREADABLE, f"{fetched.url}: {error}") from None
