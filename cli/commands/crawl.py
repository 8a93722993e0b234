"""`uwm crawl`"""

from datetime import datetime
from typing import Annotated

import typer

from uwm.cli.options import DEFAULT_CONFIG, Config
from uwm.errors import InputError

_NEWS = "News"
_DAY = ["%Y-%m-%d"]

Sources = Annotated[
    list[str] | None, typer.Argument(metavar="[SOURCE]...", help="By default, all but the paused.")
]
News = Annotated[
    str | None,
    typer.Option(
        "--news",
        metavar="URL",
        help="Store the articles of this site, feed or sitemap. Needs no settings file.",
        rich_help_panel=_NEWS,
    ),
]
Discover = Annotated[
    list[str] | None,
    typer.Option(
        "--discover",
        metavar="WAY",
        help="How to find articles: auto, rss, sitemap or recursive. Repeat it to combine them.",
        rich_help_panel=_NEWS,
    ),
]
Warc = Annotated[
    list[str] | None,
    typer.Option(
        "--warc",
        metavar="FILE",
        help="Store the articles in this WARC file or address, under SOURCE if one is named. "
        "Repeat it for more.",
        rich_help_panel=_NEWS,
    ),
]
Host = Annotated[
    list[str] | None,
    typer.Option(
        "--host", metavar="NAME", help="With --warc: only this host's pages.", rich_help_panel=_NEWS
    ),
]
Since = Annotated[
    datetime | None,
    typer.Option(formats=_DAY, metavar="DAY", help="The earliest day.", rich_help_panel=_NEWS),
]
Until = Annotated[
    datetime | None,
    typer.Option(formats=_DAY, metavar="DAY", help="The latest day.", rich_help_panel=_NEWS),
]
MaxPages = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Stop each source after this many pages.")
]
Delay = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="Between requests to one host, such as 500ms or 2s."),
]
Relearn = Annotated[
    bool,
    typer.Option("--relearn", help="Learn each wrapper afresh, and keep the old as a version."),
]
Full = Annotated[
    bool, typer.Option("--full", help="Read every page, even if `full_every` has not passed.")
]


def crawl(
    sources: Sources = None,
    config: Config = DEFAULT_CONFIG,
    max_pages: MaxPages = None,
    delay: Delay = None,
    relearn: Relearn = False,
    full: Full = False,
    news: News = None,
    discover: Discover = None,
    warc: Warc = None,
    host: Host = None,
    since: Since = None,
    until: Until = None,
) -> None:
    """Crawl sources once into the store, also while `uwm serve` runs.

    It exits with 1 if a source was blocked or failed. The others are stored all the same.

    Example: uwm crawl lettings

    Example: uwm crawl --news https://example.org --since 2026-01-01
    """
    from uwm.cli import crawling
    from uwm.config import load_settings
    from uwm.config.loading import make_settings

    if news and (sources or warc):
        raise InputError("--news names its own source. Give it without SOURCE and --warc.")
    if host and not warc:
        raise InputError("--host picks pages out of WARC files. Give it with --warc.")
    if since and until and since > until:
        raise InputError("--since is later than --until. Swap them.")
    needs_no_file = (news or warc) and config == DEFAULT_CONFIG and not config.exists()
    settings = make_settings({}) if needs_no_file else load_settings(config)
    dates = {"since": since and since.date(), "until": until and until.date()}
    if warc:
        if discover or delay or max_pages:
            raise InputError("--discover, --delay and --max-pages do not apply to WARC files.")
        succeeded = crawling.import_warcs(settings, warc, sources or [], host or [], **dates)
    else:
        keys = {"max_pages": max_pages, "delay": delay, "discover": discover, **dates}
        given = {key: value for key, value in keys.items() if value is not None}
        if news:
            succeeded = crawling.crawl_site(settings, news, given)
        else:
            succeeded = crawling.crawl_sources(settings, sources or [], given, relearn, full)
    if not succeeded:
        raise typer.Exit(1)
