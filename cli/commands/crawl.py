"""`uwm crawl`"""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from uwm.cli.options import DEFAULT_CONFIG, Config
from uwm.cli.output import say
from uwm.errors import InputError

if TYPE_CHECKING:
    from uwm.config import Settings, Source


def crawl(
    sources: Annotated[
        list[str] | None, typer.Argument(metavar="[SOURCE]...", help="Default: every source.")
    ] = None,
    config: Config = DEFAULT_CONFIG,
) -> None:
    """Crawl sources once into the store, also while `uwm serve` runs.

    It exits with 1 if a source was blocked or failed. The others are stored all the same.

    Example: uwm crawl lettings
    """
    from uwm.config import load_settings

    settings = load_settings(config)
    chosen = [settings.source(name) for name in dict.fromkeys(sources or ())] or settings.sources
    if not chosen:
        raise InputError(f"{config} has no [[source]]. Add one, or give an address with --news.")
    if not asyncio.run(_crawl_all(chosen, settings)):
        raise typer.Exit(1)


async def _crawl_all(sources: Sequence["Source"], settings: "Settings") -> bool:
    """Crawl side by side, and return whether every source could be read."""
    from uwm.cli.progress import CrawlDisplay
    from uwm.crawl.runner import crawl_source, describe
    from uwm.store import State, open_store

    slots = asyncio.Semaphore(settings.crawl.concurrency)

    async def crawl_one(source: "Source") -> bool:
        async with slots:
            with display.watch(source.name) as progress:
                crawl = await crawl_source(source, settings, store, progress)
        say(describe(source, crawl))
        return crawl.state in (State.OK, State.EMPTY)

    with open_store(settings) as store, CrawlDisplay() as display:
        return all(await asyncio.gather(*map(crawl_one, sources)))
