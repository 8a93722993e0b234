"""What makes a record the same record: its key, else its link, else its values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache, cached_property

from uwm.ontology import Datatype
from uwm.store.records.links import SplitUrl, has_parameters, parse_link
from uwm.store.records.per_view import PerView, Sighting, find_per_view
from uwm.store.records.values import Attributes, Record, digest


@dataclass(frozen=True)
class Choices:
    """What one crawl found out about a source's links, kept for the next."""

    per_view: frozenset[str] = frozenset()
    """Parameters that were seen to change while their records did not."""
    shared: frozenset[str] = frozenset()
    """Digests of the links that have covered differing records."""


@dataclass(frozen=True)
class Identity:
    """The way in which one source's records are told apart."""

    attributes: Attributes
    key: Sequence[str] = ()
    ignore_params: Sequence[str] = ()
    """Patterns from the settings. Such parameters are dropped, whatever the links suggest."""
    dropped: frozenset[str] = frozenset()
    choices: Choices = Choices()

    def adapted(self, stored: Collection[Record], seen: Collection[Record]) -> Identity:
        """Return the identity that suits these two views of the source."""
        whole, both = replace(self, dropped=frozenset()), (*stored, *seen)
        found = PerView(frozenset(), self.choices.per_view)
        if any(has_parameters(str(record["link"])) for record in both):
            found = find_per_view(whole._sightings(stored), whole._sightings(seen), found.learned)
        adapted = replace(self, dropped=found.dropped)
        shared = adapted._shared_links(seen)
        if self.choices.shared:
            live = {digest(*link) for record in both if (link := adapted.link(record))}
            shared |= self.choices.shared & live
        return replace(adapted, choices=Choices(found.learned, frozenset(shared)))

    def of(self, record: Record) -> Hashable:
        """Return something that is equal for all versions of this record, and for no other."""
        if any(record[name] is not None for name in self.key):
            return "key", tuple(self._compared(record, name) for name in self.key)
        link = self.link(record)
        if link and not (self.choices.shared and digest(*link) in self.choices.shared):
            return "link", link
        return "values", link, self._values(record) or self._everything(record)

    def link(self, record: Record, name: str = "link") -> SplitUrl | None:
        """Return one of the record's addresses without its per-view parameters."""
        address = record[name]
        return self._reduce(str(address)) if address else None

    def differ(self, old: Record, new: Record) -> bool:
        """Whether two versions differ in more than their text and per-view parameters."""
        return any(
            old[name] != new[name] and self._compared(old, name) != self._compared(new, name)
            for name, datatype in self.attributes.items()
            if datatype is not Datatype.TEXT
        )

    def updated(self, old: Record, new: Record) -> Record:
        """Return `new` with the addresses of `old` where they lead to the same place."""
        return {
            name: old[name] if self._compared(old, name) == self._compared(new, name) else value
            for name, value in new.items()
        }

    @cached_property
    def _reduce(self) -> Callable[[str], SplitUrl]:
        """Matching asks for each link several times, and many links have the same parameters."""
        dropped, patterns = self.dropped, [pattern.lower() for pattern in self.ignore_params]

        @cache
        def is_dropped(name: str) -> bool:
            return name in dropped or any(fnmatchcase(name, pattern) for pattern in patterns)

        return cache(lambda address: parse_link(address).without(is_dropped))

    def _compared(self, record: Record, name: str) -> Hashable:
        is_address = self.attributes[name] in (Datatype.LINK, Datatype.IMAGE)
        return self.link(record, name) if is_address else record[name]

    @cached_property
    def _telling(self) -> list[str]:
        vague = (Datatype.LINK, Datatype.IMAGE, Datatype.TEXT)
        return sorted(name for name, datatype in self.attributes.items() if datatype not in vague)

    def _values(self, record: Record) -> tuple[Hashable, ...]:
        return tuple((name, record[name]) for name in self._telling if record[name] is not None)

    def _everything(self, record: Record) -> tuple[Hashable, ...]:
        """Text and image are a last resort: without them, all such records would be one."""
        return tuple(self._compared(record, name) for name in sorted(self.attributes))

    def _sightings(self, records: Iterable[Record]) -> list[Sighting]:
        titles = [name for name, kind in self.attributes.items() if kind is Datatype.TITLE]
        return [
            Sighting(link, self._values(record), record[titles[0]] if titles else None)
            for record in records
            if (link := self.link(record))
        ]

    def _shared_links(self, records: Iterable[Record]) -> set[str]:
        covered = defaultdict(list)
        for record in records:
            if link := self.link(record):
                covered[link].append(record)
        return {
            digest(*link)
            for link, group in covered.items()
            if len(group) > 1 and len(set(map(self._values, group))) > 1
        }
