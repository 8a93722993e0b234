"""`uwm status`"""

from dataclasses import asdict

from uwm.cli.options import DEFAULT_CONFIG, Config, RowFormat
from uwm.cli.output import print_rows, say
from uwm.formats import Format

_AT_A_GLANCE = ["source", "state", "records", "last_success", "wrapper_version", "reason"]
_COUNTS = ["pages", "added", "changed", "removed"]
_MORE = ["relation", "url", "last_attempt", "next_crawl", *_COUNTS, "paused", "crawling"]


def status(config: Config = DEFAULT_CONFIG, format: RowFormat = Format.TABLE) -> None:
    """Show how each source is doing, and the reason for any trouble.

    Formats other than the table add the last crawl's counts and the time of the next.

    Example: uwm status --format jsonl
    """
    from uwm.config import load_settings
    from uwm.crawl.schedule.scheduler import next_crawl
    from uwm.store import open_store

    with open_store(load_settings(config)) as store:
        sources = {source.name: source for source in store.settings.sources}
        running = store.sources.progress()
        rows = []
        for health in store.sources.status(removed=True):
            source, last = sources.get(health.source), store.sources.crawls(health.source, limit=1)
            row = (asdict(last[0]) if last else dict.fromkeys(_COUNTS)) | asdict(health)
            due = next_crawl(source, health) if source else None
            # A source that is due at once has no time to show.
            row["next_crawl"] = due if due and due.year > 1 else None
            flags = {"paused": bool(source and source.paused), "crawling": health.source in running}
            words = [name for name in flags if flags[name] and format == Format.TABLE]
            rows.append(row | flags | {"state": ", ".join([health.state.value, *words])})
        problems = [*store.live.problems, store.trouble()]
    print_rows(_AT_A_GLANCE if format == Format.TABLE else _AT_A_GLANCE + _MORE, rows, format)
    for problem in filter(None, problems):
        say(problem)
    if not rows:
        say("There is no source yet. Add one with `uwm add URL`.")
