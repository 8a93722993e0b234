"""Crawling a news site that no settings file names."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

from uwm.config import Settings, Source
from uwm.config.loading import make_settings
from uwm.crawl.articles import crawl_articles, import_warc
from uwm.crawl.runner import crawl_source
from uwm.ontology.relations import ARTICLES
from uwm.store import open_store

__all__ = ["NewsCrawl", "crawl_articles", "crawl_news", "import_warc"]

_LONGEST_NAME = 200


@dataclass(frozen=True)
class NewsCrawl:
    """How a crawl went. `state` is `ok`, `empty`, `blocked` or `failed`, as `reason` explains."""

    source: str
    state: str
    reason: str | None
    added: int
    changed: int
    _settings: Settings = field(repr=False)

    def articles(self) -> Iterator[dict[str, Any]]:
        """Stream the site's stored articles, newest first, those of earlier crawls included."""
        with open_store(self._settings) as store:
            yield from store.history.rows(
                ARTICLES.name, order_by="published", descending=True, source=self.source
            )


def crawl_news(url: str, *, store: str | None = None, **options: Any) -> NewsCrawl:
    """Store the articles of the site, feed or sitemap at `url`. A later call adds what is new.

    `store` is a database address, by default `sqlite:///uwm.db`. `options` are the keys of a
    `[[source]]`, such as `discover`, `since`, `until`, `max_pages` and `delay`.
    """
    settings = make_settings({"store": {"url": store}} if store else {})
    source, settings = add_news_source(url, settings, **options)
    with open_store(settings) as opened, ThreadPoolExecutor(1) as thread:
        work = crawl_source(source, settings, opened)
        # A notebook already runs an event loop in this thread.
        crawl = thread.submit(asyncio.run, work).result() if _has_loop() else asyncio.run(work)
    return NewsCrawl(source.name, crawl.state, crawl.reason, crawl.added, crawl.changed, settings)


def add_news_source(url: str, settings: Settings, **options: Any) -> tuple[Source, Settings]:
    """Return a source of articles for `url`, and settings that have it.

    If the settings already name that address, it is their source with `options` laid over it, so
    that its articles are not stored twice. An option that is None is not given.
    """
    url = url.strip() if "://" in url else f"https://{url.strip()}"
    name = url.partition("://")[2].rstrip("/")[:_LONGEST_NAME]
    table: dict[str, Any] = {"name": name, "relation": ARTICLES.name, "url": url}
    for known in settings.sources:
        if known.is_news and known.url.rstrip("/") == url.rstrip("/"):
            table["name"] = known.name
    given = {key: value for key, value in options.items() if value is not None}
    (source,) = make_settings({"source": [table | given]}, settings.folder).sources
    others = []
    for known in settings.sources:
        if known.name == source.name and known.is_news:
            source = known.model_copy(update={key: getattr(source, key) for key in given})
        else:
            others.append(known)
    return source, replace(settings, sources=(*others, source))


def _has_loop() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False
