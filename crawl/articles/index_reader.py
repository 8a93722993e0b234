"""Feeds and sitemaps in a crawl: queueing what is new in them, and skipping finished ones."""

from collections.abc import Iterator
from datetime import UTC, datetime

from uwm.config import Settings, Source
from uwm.crawl.articles.entries import Entry, EntryType
from uwm.crawl.articles.frontier import QueuedUrl
from uwm.crawl.articles.indexes import read_index
from uwm.crawl.articles.link_filter import LinkFilter
from uwm.crawl.articles.memory import Note, Verdict
from uwm.crawl.fetching import Fetched, FetchError, Trouble, Validators
from uwm.errors import InputError

_BATCH = 2000
# Some sites never change the `lastmod` of the sitemap that they are still adding to.
_ALWAYS_READ = 3


class IndexReader:
    def __init__(self, source: Source, settings: Settings, link_filter: LinkFilter) -> None:
        self._source = source
        self._max_bytes = settings.limits.sitemap_size
        self._filter = link_filter
        self._memory, self._stats = link_filter.memory, link_filter.stats
        self._dates = f"{source.since}/{source.until}"
        self._whole: dict[int, tuple[str, Note]] = {}
        self._guessed: set[str] = set()
        self._dated_so_far = 0

    def queue(self, urls: list[str], guessed: bool = False) -> None:
        """It is no problem if a `guessed` address holds nothing."""
        self._guessed.update(urls if guessed else ())
        self._filter.frontier.add(Entry(url, EntryType.INDEX, anywhere=True) for url in urls)

    def prepare(self, job: QueuedUrl) -> Validators | None:
        """Return what to ask the server with, or None if there is no need to ask."""
        entry = job.entry
        note = self._memory.recall([_key(entry.url)]).get(_key(entry.url))
        self._dated_so_far += entry.modified is not None
        if note is None or note.marks[0] != self._dates:
            return Validators()
        unchanged = entry.modified and entry.modified.timestamp() == note.modified
        if unchanged and self._dated_so_far > _ALWAYS_READ:
            self._skip(entry)
            return None
        return Validators(*(mark or None for mark in note.marks[1:]))

    def read(self, job: QueuedUrl, fetched: Fetched) -> None:
        url = job.entry.url
        if fetched.unchanged:
            self._skip(job.entry)
            return
        faults: list[InputError] = []
        listed, is_leaf, newest = 0, True, datetime.min.replace(tzinfo=UTC)
        for batch in self._batches(fetched, faults):
            listed += len(batch)
            is_leaf = is_leaf and all(entry.kind is EntryType.PAGE for entry in batch)
            newest = max([newest, *(entry.modified for entry in batch if entry.modified)])
            self._filter.take_listed(batch, job.id)
        self._stats.tried.append(f"{url} ({listed} addresses)")
        if faults and (listed or url not in self._guessed):
            self._stats.problems.append(str(faults[0]))
        elif listed and is_leaf:
            # A `lastmod` older than the sitemap's own entries is not kept up, so it proves nothing.
            modified = job.entry.modified
            seconds = modified.timestamp() if modified and modified >= newest else 0.0
            marks = [self._dates, *(mark or "" for mark in fetched.validators)]
            self._whole[job.id] = url, Note(Verdict.FINISHED, seconds, marks=marks)

    def failed(self, job: QueuedUrl, error: FetchError) -> None:
        self._stats.tried.append(f"{job.entry.url} ({error.kind})")
        if job.entry.url not in self._guessed or error.kind is Trouble.TIMEOUT:
            self._stats.problems.append(str(error))

    def finish(self) -> None:
        """Remember those that were read whole, and whose pages all have a verdict."""
        unfinished = self._filter.frontier.unfinished_parents()
        for number, (url, note) in self._whole.items():
            if number not in unfinished:
                self._memory.note(_key(url), note)

    def _skip(self, entry: Entry) -> None:
        self._stats.known += 1
        self._stats.tried.append(f"{entry.url} (unchanged)")

    def _batches(self, fetched: Fetched, faults: list[InputError]) -> Iterator[list[Entry]]:
        batch: list[Entry] = []
        try:
            for entry in read_index(fetched.body, fetched.url, self._max_bytes):
                batch.append(entry)
                if len(batch) == _BATCH:
                    yield batch
                    batch = []
        except InputError as fault:
            faults.append(fault)
        yield batch


def _key(url: str) -> str:
    return f"index {url}"
