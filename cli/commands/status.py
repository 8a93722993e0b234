"""`uwm status`"""

from dataclasses import asdict

from uwm.cli.options import DEFAULT_CONFIG, Config, RowFormat
from uwm.cli.output import print_rows, say
from uwm.formats import Format

_AT_A_GLANCE = ["source", "state", "records", "last_success", "wrapper_version", "reason"]
_COUNTS = ["pages", "added", "changed", "removed"]
_MORE = ["relation", "url", "last_attempt", "next_crawl", *_COUNTS]


def status(config: Config = DEFAULT_CONFIG, format: RowFormat = Format.TABLE) -> None:
    """Show how each source is doing, and the reason for any trouble.

    Formats other than the table add the last crawl's counts and the time of the next.

    Example: uwm status --format jsonl
    """
    from uwm.config import load_settings
    from uwm.crawl.schedule.scheduler import next_crawl
    from uwm.store import open_store

    settings = load_settings(config)
    with open_store(settings) as store:
        rows = []
        for source, health in zip(settings.sources, store.sources.status(), strict=True):
            last = store.sources.crawls(source.name, limit=1)
            counts = asdict(last[0]) if last else dict.fromkeys(_COUNTS)
            due = next_crawl(source, health) if health.last_attempt else None
            rows.append(counts | asdict(health) | {"state": health.state.value, "next_crawl": due})
    print_rows(_AT_A_GLANCE if format == Format.TABLE else _AT_A_GLANCE + _MORE, rows, format)
    if not rows:
        say(f"{config} has no [[source]] yet.")
