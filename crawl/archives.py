"""Importing WARC files into the store, here or as jobs for workers."""

import asyncio
from datetime import date

from pydantic import BaseModel

from uwm.config import Settings, Source
from uwm.crawl.progress import Progress, unwatched
from uwm.errors import InputError
from uwm.ontology.relations import ARTICLES
from uwm.store import CrawlEntry, Store

_NO_SITE = Source(name="warc", relation=ARTICLES.name, url="https://warc.invalid/")


class Archive(BaseModel, frozen=True):
    """A WARC file and what to take from it. As JSON, it is a worker's job."""

    location: str
    source: str | None = None
    """The source of articles in the settings to store them under. By default it is `warc`."""
    hosts: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None

    def source_in(self, settings: Settings) -> Source:
        """The source with this import's date range. Raise InputError if it cannot take articles."""
        source = settings.source(self.source) if self.source else _NO_SITE
        if not source.is_news:
            raise InputError(
                f"WARC files give articles, but {source.name} is a source of {source.relation}. "
                "Name a source of articles, or none."
            )
        dates = {"since": self.since or source.since, "until": self.until or source.until}
        return source.model_copy(update=dates)


async def import_archive(
    archive: Archive, settings: Settings, store: Store, progress: Progress = unwatched
) -> CrawlEntry:
    """Import one file. It takes no lock, since many files of one source are read side by side."""
    from uwm.crawl.articles import import_warc  # slow to import, and of no use for queueing

    source = archive.source_in(settings)
    outcome = await import_warc(archive.location, source, settings, store, archive.hosts, progress)
    await asyncio.to_thread(store.finish_crawl, source, outcome)
    crawls = await asyncio.to_thread(store.sources.crawls, source.name)
    return next((crawl for crawl in crawls if crawl.started == outcome.started), crawls[0])
