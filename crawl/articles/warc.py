"""Articles out of WARC files, such as those of Common Crawl's news set."""

import asyncio
import threading
import zlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from http.client import HTTPException
from io import BytesIO
from pathlib import Path
from typing import IO
from urllib.request import urlopen

from urllib3 import HTTPResponse
from urllib3.exceptions import DecodeError
from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord

from uwm.config import Settings, Source
from uwm.crawl.addresses import Site, ascii_host
from uwm.crawl.articles.dedupe import Deduplicator
from uwm.crawl.articles.entries import Entry, EntryType
from uwm.crawl.articles.memory import Memory, Verdict
from uwm.crawl.articles.stats import CrawlStats
from uwm.crawl.fetching import Trouble
from uwm.crawl.progress import Progress, unwatched
from uwm.errors import InputError
from uwm.news import extract_article
from uwm.ontology.dates import read_date
from uwm.page import parse_page
from uwm.store import Outcome, State, Store

# warcio knows no zstd, and knows br only through a Brotli library other than Scrapy's.
_UNPACKED_BY_WARCIO = ("", "gzip", "deflate")


async def import_warc(
    location: str,
    source: Source,
    settings: Settings,
    store: Store,
    hosts: Sequence[str] = (),
    progress: Progress = unwatched,
) -> Outcome:
    """Store the articles in one WARC file, given by path or address, under `source`.

    With `hosts`, only pages of those and their subdomains are read. The caller records the outcome.
    """
    importer = _Importer(source, settings, store, hosts)
    try:
        return await asyncio.to_thread(importer.run, location, progress)
    finally:
        importer.stop.set()  # A thread cannot be cancelled.


class _Importer:
    def __init__(
        self, source: Source, settings: Settings, store: Store, hosts: Sequence[str]
    ) -> None:
        self.stop = threading.Event()
        self._source = source
        self._page_size = settings.limits.page_size
        self._endings = tuple(f".{_host(host)}" for host in hosts)
        self._memory = Memory(source, store)
        self._dedupe = Deduplicator(source, self._memory)
        self._stats = CrawlStats()

    def run(self, location: str, progress: Progress) -> Outcome:
        stats = self._stats
        stats.tried.append(location)
        try:
            with _open(location, self._source) as stream:
                for record in ArchiveIterator(stream):
                    if self.stop.is_set():
                        break
                    self._read(record)
                    self._memory.commit_if_due()
                    progress(stats.pages, stats.stored)
        except (ArchiveLoadFailed, OSError, EOFError, HTTPException, zlib.error) as error:
            reason = (
                f"{location} {_cause(error)}. The {stats.stored} articles before that are kept."
            )
            return Outcome(State.FAILED, reason, stats.started, stats.pages)
        finally:
            self._memory.commit()
        return stats.outcome(itemize=True)

    def _read(self, record: ArcWarcRecord) -> None:
        entry = self._entry(record)
        body = _body(record, self._page_size + 1) if entry else None
        # warcio ends quietly where a file is cut off, and half a page would pass for a whole one.
        while record.raw_stream.read(1 << 16):
            pass
        if getattr(record.raw_stream, "limit", 0) > 0:
            raise EOFError
        if entry and entry.modified and body is not None:
            self._store(entry, entry.modified, body, record.http_headers.get_header("Content-Type"))
        elif entry:
            self._stats.read(Trouble.UNREADABLE, entry.url)

    def _entry(self, record: ArcWarcRecord) -> Entry | None:
        """Return the record's page, if it is one that is wanted and not yet known."""
        if record.rec_type != "response" or not record.http_headers:
            return None
        url = self._dedupe.address(record.rec_headers.get_header("WARC-Target-URI", ""))
        entry = Entry(url, modified=read_date(record.rec_headers.get_header("WARC-Date", "")))
        if dropped := self._why_not(entry, record):
            self._stats.count(dropped, url)
            return None
        note = self._memory.recall([url]).get(url)
        if note and self._dedupe.is_settled(entry, note):
            self._stats.recalled(note.verdict, url)
            return None
        return entry

    def _why_not(self, entry: Entry, record: ArcWarcRecord) -> str | None:
        try:
            host = Site.of(entry.url).host
        except ValueError:
            return Trouble.NOT_WEB
        if self._endings and not f".{host}".endswith(self._endings):
            return "on another host"
        if record.http_headers.get_statuscode() != "200":
            return "a redirect or an error page"
        if "html" not in record.http_headers.get_header("Content-Type", "html").lower():
            return "not HTML"
        if record.rec_headers.get_header("WARC-Truncated") is not None:
            return "truncated by its crawler"
        # Like a sitemap, a capture may hold anything older than itself.
        return (
            None
            if replace(entry, kind=EntryType.INDEX).is_wanted(self._source)
            else Verdict.OUT_OF_RANGE
        )

    def _store(self, entry: Entry, captured: datetime, body: bytes, kind: str | None) -> None:
        try:
            page = parse_page(
                body, entry.url, self._source.encoding, self._page_size, content_type=kind
            )
        except InputError:
            page = None
        if page is None or not page.holds_html:
            self._stats.read(Trouble.UNREADABLE, entry.url)
            return
        # The time of capture does not say when an undated article was published.
        note = self._dedupe.offer(extract_article(page), Entry(entry.url), entry.url)
        self._memory.note(entry.url, replace(note, modified=captured.timestamp()))
        self._stats.read(note.verdict, entry.url)


def _body(record: ArcWarcRecord, most: int) -> bytes | None:
    """Return up to `most` bytes of the page, unpacked, or None if that cannot be done."""
    coding = record.http_headers.get_header("Content-Encoding", "").lower()
    if coding in _UNPACKED_BY_WARCIO:
        return bytes(record.content_stream().read(most))
    record.http_headers.remove_header("Content-Encoding")
    packed = BytesIO(record.content_stream().read(most))
    try:
        return HTTPResponse(packed, {"Content-Encoding": coding}, preload_content=False).read(most)
    except DecodeError:
        return None


def _host(written: str) -> str:
    """People give a host as `example.org`, `www.example.org` or a whole address."""
    return ascii_host(written.rpartition("//")[2].partition("/")[0]).removeprefix("www.")


def _open(location: str, source: Source) -> IO[bytes]:
    if location.lower().startswith(("http://", "https://")):
        response: IO[bytes] = urlopen(location, timeout=source.timeout.total_seconds())
        return response
    return Path(location).open("rb")


def _cause(error: Exception) -> str:
    if isinstance(error, ArchiveLoadFailed):
        return "is not a WARC file, is damaged, or is packed whole (`warcio recompress` mends that)"
    if isinstance(error, EOFError):
        return "is cut off. Get the file again"
    return f"cannot be read: {getattr(error, 'strerror', None) or error}"
