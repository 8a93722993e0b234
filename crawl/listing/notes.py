"""What one crawl of a list leaves in the store for the next, and is committed with its records."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

from uwm.config import Source
from uwm.crawl.listing.completeness import Ending, Stop
from uwm.ontology import Rules
from uwm.store import Store
from uwm.store.records.values import digest

_ENDING = "ending"
_FULL_CRAWL = "full crawl"


class Notes:
    """A source's notes as they were when its crawl began, and the changes to commit."""

    def __init__(self, source: Source, store: Store, rules: Rules) -> None:
        self.kept = store.sources.notes(source.name)
        self.changes: dict[str, Any] = {}
        self.rules_digest = digest([str(rule) for rule in rules], source.locale)
        self._full_every = source.full_every
        # A note no longer holds once the settings that it was made under have been edited.
        self._list = digest(source.url, source.body, source.render)
        self._reading = digest(
            self._list, self.rules_digest, source.examples, source.details, source.max_pages
        )
        last = store.sources.crawls(source.name, 1)
        is_another_list = _ENDING in self.kept and self.ending is None
        self.stored_count = last[0].records if last and not is_another_list else 0

    @property
    def ending(self) -> Ending | None:
        """How the list ended when a crawl last reached its end."""
        note = self._get(_ENDING, self._list)
        return Ending(**note) if note else None

    def is_full_crawl_due(self, now: datetime) -> bool:
        last = self._get(_FULL_CRAWL, self._reading)
        if self._full_every is None or last is None:
            return True
        # A time in the future was written while the clock was wrong.
        return not 0 <= now.timestamp() - last < self._full_every.total_seconds()

    def note_crawl(self, started: datetime, stop: Stop, is_settled: bool) -> None:
        """Unless the crawl `is_settled`, it left out records, and the next one must be full."""
        if stop.ending:
            self.set(_ENDING, [self._list, asdict(stop.ending)])
        if not is_settled or self._full_every is None:
            self.set(_FULL_CRAWL, None)
        elif not stop.partial:
            self.set(_FULL_CRAWL, [self._reading, started.timestamp()])

    def set(self, key: str, value: Any) -> None:
        """Change a note, or delete it with None."""
        if value != self.kept.get(key):
            self.changes[key] = value

    def _get(self, key: str, settings: str) -> Any:
        made_under, value = self.kept.get(key, (None, None))
        return value if made_under == settings else None
