"""The work of `uwm crawl`. Each kind returns whether everything could be read."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from uwm.cli.output import say
from uwm.cli.pages import is_address
from uwm.cli.progress import CrawlDisplay
from uwm.config import Settings, Source
from uwm.config.loading import make_settings
from uwm.crawl.archives import Archive, import_archive
from uwm.crawl.progress import Progress
from uwm.crawl.runner import crawl_source, describe
from uwm.errors import InputError
from uwm.store import CrawlEntry, State, Store, StoreError, open_store

Job = Callable[[Settings, Store, Progress], Awaitable[CrawlEntry]]


def crawl_sources(
    settings: Settings,
    names: Sequence[str],
    keys: Mapping[str, Any],
    relearn: bool = False,
    full: bool = False,
) -> bool:
    """Crawl the named sources, or else all that are not paused.

    `keys` replace those of each source for this once.
    """
    with open_store(settings) as store:
        settings = store.settings
        if not settings.sources and not names:
            raise InputError("There is no source yet. Add one with `uwm add URL`, or try --news.")
        sources = [settings.source(name) for name in names]
        for source in () if names else settings.sources:
            if source.paused:
                say(f"{source.name}: paused. Name it to crawl it all the same.")
            else:
                sources.append(source)
        jobs: dict[str, Job] = {
            source.name: partial(crawl_source, _with_keys(source, keys), relearn=relearn, full=full)
            for source in sources
        }
        return asyncio.run(_run(jobs, store, settings.crawl.concurrency))


def crawl_site(settings: Settings, url: str, keys: Mapping[str, Any]) -> bool:
    """Crawl a news site, whether the settings name it or not."""
    from uwm.crawl.news import add_news_source

    source, settings = add_news_source(url, settings, **keys)
    return crawl_sources(settings, [source.name], {})


def import_warcs(
    settings: Settings,
    locations: Sequence[str],
    names: Sequence[str],
    hosts: Sequence[str],
    since: date | None,
    until: date | None,
) -> bool:
    """Import WARC files, or queue them if the settings say that there are workers."""
    if len(names) > 1:
        raise InputError("Name one source at most with --warc, and repeat --warc for each file.")
    name = names[0] if names else None
    archives = [
        Archive(location=_found(each), source=name, hosts=tuple(hosts), since=since, until=until)
        for each in dict.fromkeys(locations)
    ]
    with open_store(settings) as store:
        archives[0].source_in(store.settings)
        if settings.crawl.workers:
            from uwm.crawl.schedule.queue import queue_archives

            asyncio.run(queue_archives(settings, archives))
            say(f"Queued for the workers: {len(archives)}. Their logs tell how each file went.")
            return True
        jobs: dict[str, Job] = {each.location: partial(import_archive, each) for each in archives}
        return asyncio.run(_run(jobs, store, at_a_time=1))


def _with_keys(source: Source, keys: Mapping[str, Any]) -> Source:
    if not keys:
        return source
    table = {"name": source.name, "relation": "articles", "url": source.url, **keys}
    (checked,) = make_settings({"source": [table]}).sources
    return source.model_copy(update={key: getattr(checked, key) for key in keys})


def _found(location: str) -> str:
    if is_address(location):
        return location
    if not Path(location).is_file():
        raise InputError(f"There is no file {location}. Give a WARC file or its address.")
    return str(Path(location).resolve())  # a worker has another working folder


async def _run(jobs: Mapping[str, Job], store: Store, at_a_time: int) -> bool:
    slots = asyncio.Semaphore(at_a_time)
    may_stop_early = {s.name for s in store.settings.sources if s.full_every and not s.is_news}

    async def run_one(name: str) -> bool:
        try:
            async with slots:
                with display.watch(name) as progress:
                    crawl = await jobs[name](store.settings, store, progress)
        except StoreError as error:
            say(f"{name}: {error}")
            return False
        line = describe(name, crawl)
        if name in may_stop_early and not (crawl.complete or crawl.reason):
            line += " It stopped at a page with nothing new; --full reads them all."
        say(line)
        return crawl.state in (State.OK, State.EMPTY)

    with CrawlDisplay() as display:
        return all(await asyncio.gather(*map(run_one, jobs)))
