"""What makes a record the same record: its key, else its link, else its values."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache, cached_property

from uwm.ontology import Datatype
from uwm.store.records.links import SplitUrl, has_parameters, parse_link
from uwm.store.records.per_view import (
    Noise,
    PerView,
    Sighting,
    find_counters,
    find_noise,
    find_per_view,
    tells_apart,
)
from uwm.store.records.titles import possible_labels, without_counters, without_label, without_times
from uwm.store.records.values import Attributes, Record, digest

_ADDRESSES = (Datatype.LINK, Datatype.IMAGE)
_WORD = re.compile(r"[^\W\d]+")
_NUMBER = re.compile(r"\d+(?:[.,\s]\d{3})*(?:[.,]\d+)?")


@dataclass(frozen=True)
class Habits:
    """What earlier crawls have shown about a source, kept for the next."""

    per_view: frozenset[str] = frozenset()
    """Parameters that were seen to change while their records did not."""
    shared: frozenset[str] = frozenset()
    """Digests of the links that have covered differing records."""
    noise: frozenset[str] = frozenset()
    """Parts of addresses and titles whose change is no change, each as "ATTRIBUTE PART"."""
    suspected: frozenset[str] = frozenset()
    """Notes on the parts that changed in many records in the last crawl, each after ATTRIBUTE."""
    labels: frozenset[str] = frozenset()
    """Words that mark a promoted copy of a record."""


@dataclass(frozen=True)
class Identity:
    """The way in which one source's records are told apart, and their versions compared."""

    attributes: Attributes
    key: Sequence[str] = ()
    ignore_params: Sequence[str] = ()
    """Patterns from the settings. Such parameters are dropped, whatever the links suggest."""
    added: Collection[str] = ()
    """The attributes that a release adds by itself. They never split what one link covers."""
    dropped: frozenset[str] = frozenset()
    """The parts of links that are left out of identities."""
    habits: Habits = Habits()
    look_alikes: frozenset[Hashable] = frozenset()
    """The values of records that have no link of their own, and differ only in text or picture."""
    pages: int = 1
    """How many pages the crawl read. Each may show a record that another has shown."""

    def adapted(self, stored: Collection[Record], seen: Collection[Record]) -> Identity:
        """Return the identity that suits these two views of the source."""
        habits = replace(self.habits, labels=self.habits.labels | self._labels(seen))
        whole = replace(self, dropped=frozenset(), habits=habits, look_alikes=frozenset())
        both = *stored, *seen
        found = PerView(frozenset(), habits.per_view)
        noise = _parts_of("link", habits.noise)
        if noise or any(has_parameters(str(record["link"])) for record in both):
            crawls = whole._sightings(stored), whole._sightings(seen)
            needed = {part for part in noise for each in crawls if tells_apart(part, noise, each)}
            whole = replace(whole, dropped=frozenset(noise - needed))
            if whole.dropped:
                crawls = whole._sightings(stored), whole._sightings(seen)
            found = find_per_view(*crawls, found.learned)
        adapted = replace(whole, dropped=whole.dropped | found.dropped)
        shared = adapted._shared_links(seen)
        if habits.shared:
            live = {digest(*link) for record in both if (link := adapted.link(record))}
            shared |= habits.shared & live
        habits = replace(habits, per_view=found.learned, shared=frozenset(shared))
        adapted = replace(adapted, habits=habits)
        look_alikes = adapted._look_alikes(stored) | adapted._look_alikes(seen)
        return replace(adapted, look_alikes=frozenset(look_alikes)) if look_alikes else adapted

    def taught(self, pairs: Collection[tuple[Record, Record]]) -> Identity:
        """Return this identity once it has compared two versions of some records."""
        if not pairs:
            return self  # An empty crawl neither bears out a suspicion nor dispels it.
        noise, suspected = set(self.habits.noise), set[str]()
        for name, datatype in self.attributes.items():
            has_parts = datatype in (*_ADDRESSES, Datatype.TITLE)
            if has_parts and any(old[name] != new[name] for old, new in pairs):
                found = self._find_noise(name, pairs)
                noise.update(f"{name} {part}" for part in found.proven)
                suspected.update(f"{name} {part}" for part in found.suspected)
        habits = replace(self.habits, noise=frozenset(noise), suspected=frozenset(suspected))
        return self if habits == self.habits else replace(self, habits=habits)

    def of(self, record: Record) -> tuple[Hashable, ...]:
        """Return a kind of identity, then what is equal for copies of this record and no other."""
        if any(record[name] is not None for name in self.key):
            return "key", tuple(self.compared(record, name) for name in self.key)
        link = self.link(record)
        if link and not (self.habits.shared and digest(*link) in self.habits.shared):
            return "link", link
        # Two titles may differ only in what looks like a time, so here that is not left out.
        values = tuple(
            (name, self._unlabelled(record, name))
            for name in self.telling
            if record[name] is not None
        )
        found = "values", link, values or self._everything(record)
        if found in self.look_alikes:
            return *found, self.words(record), self.numbers(record), self.picture_files(record)
        return found

    def is_look_alike(self, record: Record) -> bool:
        """Whether only its appearance tells it from another record."""
        return self.of(record)[:3] in self.look_alikes

    def link(self, record: Record) -> SplitUrl | None:
        """Return the record's link without its per-view parts."""
        return self._reduce(str(record["link"])) if record["link"] else None

    def title(self, record: Record) -> Hashable:
        """Return what to compare of the record's title, or None."""
        return self.compared(record, self._titles[0]) if self._titles else None

    def is_labelled(self, record: Record) -> bool:
        """Whether its title marks it as a promoted copy."""
        return any(self._unlabelled(record, name) != record[name] for name in self._titles)

    def compared(self, record: Record, name: str) -> Hashable:
        """Return a value without what changes from view to view."""
        value, datatype = record[name], self.attributes[name]
        if value is None:
            return None
        if datatype in _ADDRESSES:
            return self._address(record, name)
        if datatype is Datatype.TITLE:
            plain = without_times(without_label(str(value), self.habits.labels))
            return without_counters(plain, self._noise[name]) or value
        return value

    def values(self, record: Record) -> tuple[Hashable, ...]:
        """Return the values that describe a record: all but its text, addresses and added ones."""
        return tuple(
            (name, self.compared(record, name))
            for name in self.telling
            if record[name] is not None and name not in self.added
        )

    def text(self, record: Record) -> str:
        """Return all that a record says, less its relative times."""
        return without_times(" ".join(str(record[name]) for name in self.texts if record[name]))

    def words(self, record: Record) -> tuple[str, ...]:
        """Return its text's words without the numbers, many of which change from view to view."""
        return tuple(_WORD.findall(self.text(record)))

    def numbers(self, record: Record) -> tuple[str, ...]:
        """Return the numbers in its text, as they are written."""
        return tuple(_NUMBER.findall(self.text(record)))

    def picture_files(self, record: Record) -> tuple[str, ...]:
        """Return what names its pictures on any host, in any size and with any signature."""
        addresses = (self._address(record, name) for name in self.pictures)
        return tuple(address.file_id() for address in addresses if address)

    def says_else(self, one: Record, other: Record) -> bool:
        """Whether each text has words that the other lacks, apart from those of its values."""
        if all(one[name] == other[name] for name in self.texts):
            return False
        values = " ".join(str(each[name]) for each in (one, other) for name in self.telling)
        ours, theirs = ({*self.words(each)} - {*_WORD.findall(values)} for each in (one, other))
        return bool(ours - theirs and theirs - ours)

    def shows_else(self, one: Record, other: Record) -> bool:
        """Whether two records say different things, or both have pictures and those differ."""
        files = self.picture_files(one), self.picture_files(other)
        return (all(files) and files[0] != files[1]) or self.says_else(one, other)

    def are_two(self, one: Record, other: Record) -> bool:
        """Whether two records of one view differ. No counter has moved, so numbers count too."""
        ours, theirs = {*self.numbers(one)}, {*self.numbers(other)}
        return bool(ours - theirs and theirs - ours) or self.shows_else(one, other)

    def conflicts(
        self, one: Record, other: Record, names: Iterable[str] | None = None
    ) -> list[str]:
        """Return the attributes that both records have, with different values."""
        return [
            name
            for name in (self.telling if names is None else names)
            if None not in (one[name], other[name]) and not self._is_same(one, other, name)
        ]

    def differ(self, old: Record, new: Record) -> bool:
        """Whether two versions differ in more than their text and what changes with each view."""
        return any(
            old[name] != new[name] and not self._is_same(old, new, name)
            for name, datatype in self.attributes.items()
            if datatype is not Datatype.TEXT
        )

    def updated(self, old: Record, new: Record) -> Record:
        """Return `new` with the values of `old` where they mean the same."""
        return {name: (old if self._is_same(old, new, name) else new)[name] for name in new}

    @cached_property
    def telling(self) -> list[str]:
        """The attributes other than addresses and text, in alphabetical order."""
        vague = (*_ADDRESSES, Datatype.TEXT)
        return sorted(name for name, datatype in self.attributes.items() if datatype not in vague)

    @cached_property
    def pictures(self) -> list[str]:
        """The attributes that are addresses of pictures."""
        return [name for name, kind in self.attributes.items() if kind is Datatype.IMAGE]

    @cached_property
    def texts(self) -> list[str]:
        """The attributes that hold all of a record's text."""
        return [name for name, kind in self.attributes.items() if kind is Datatype.TEXT]

    @cached_property
    def _titles(self) -> list[str]:
        return [name for name, kind in self.attributes.items() if kind is Datatype.TITLE]

    @cached_property
    def _reduce(self) -> Callable[[str], SplitUrl]:
        """Matching asks for each link several times, and many links have the same parameters."""
        dropped, patterns = self.dropped, [pattern.lower() for pattern in self.ignore_params]
        in_place = {part for part in dropped if part.startswith("/")}

        @cache
        def is_dropped(name: str) -> bool:
            return name in dropped or any(fnmatchcase(name, pattern) for pattern in patterns)

        return cache(lambda address: parse_link(address).without(is_dropped).masked(in_place))

    @cached_property
    def _addresses(self) -> dict[Hashable, SplitUrl]:
        return {}

    @cached_property
    def _noise(self) -> dict[str, set[str]]:
        return {name: _parts_of(name, self.habits.noise) for name in self.attributes}

    def _find_noise(self, name: str, pairs: Collection[tuple[Record, Record]]) -> Noise:
        suspected = _parts_of(name, self.habits.suspected)
        if name in self._titles:
            titles = [
                (str(self.compared(old, name)), str(self.compared(new, name)))
                for old, new in pairs
                if self.conflicts(old, new) in ([], [name])
            ]
            return find_counters(titles, suspected)
        addresses = [(self._address(old, name), self._address(new, name)) for old, new in pairs]
        both = [(old, new) for old, new in addresses if old and new]
        return find_noise(both, suspected, is_picture=name in self.pictures)

    def _address(self, record: Record, name: str) -> SplitUrl | None:
        if not (address := record[name]):
            return None
        if (name, address) not in self._addresses:
            link = self._reduce(str(address)) if name == "link" else self._other(str(address))
            link = link.picture() if name in self.pictures else link
            self._addresses[name, address] = link.masked(self._noise[name])
        return self._addresses[name, address]

    def _other(self, address: str) -> SplitUrl:
        """The link's per-view parameters may be in other addresses too, but not its segments."""
        whole = parse_link(address)
        return (
            SplitUrl(whole.place, self._reduce(address).parameters) if whole.parameters else whole
        )

    def _is_same(self, one: Record, other: Record, name: str) -> bool:
        return one[name] == other[name] or self.compared(one, name) == self.compared(other, name)

    def _unlabelled(self, record: Record, name: str) -> Hashable:
        value = record[name]
        is_title = value and self.attributes[name] is Datatype.TITLE
        return without_label(str(value), self.habits.labels) if is_title else value

    def _everything(self, record: Record) -> tuple[Hashable, ...]:
        """Text and image are a last resort: without them, all such records would be one."""
        return tuple(self.compared(record, name) for name in sorted(self.attributes))

    def _sightings(self, records: Iterable[Record]) -> list[Sighting]:
        return [
            Sighting(link, self.values(record), self.title(record), self.picture_files(record))
            for record in records
            if (link := self.link(record))
        ]

    def _labels(self, seen: Collection[Record]) -> set[str]:
        """Return the labels of records that are also there without one, with the same values."""
        found = set[str]()
        for name in self._titles[:1]:
            by_title = {record[name]: record for record in seen}
            others = [each for each in self.telling if each != name]
            copies = [
                (label, self.link(record), self.link(plain))
                for record in seen
                for label, rest, is_set_off in possible_labels(str(record[name] or ""))
                if (plain := by_title.get(rest))
                and not self.conflicts(record, plain, others)
                and (is_set_off or self._has_same_link_or_picture(record, plain))
            ]
            # Under a link that many records share, "Large Garage" is no copy of "Garage".
            titles = {(self.link(record), record[name]) for record in seen} if copies else ()
            covered = Counter(link for link, _ in titles)
            found |= {
                label
                for label, link, original in copies
                if link and original and covered[original] <= 2 and not are_siblings(link, original)
            }
        return found

    def _has_same_link_or_picture(self, one: Record, other: Record) -> bool:
        return self.link(one) == self.link(other) or any(
            one[name] and self._is_same(one, other, name) for name in self.pictures
        )

    def _look_alikes(self, records: Iterable[Record]) -> set[Hashable]:
        groups = defaultdict(list)
        for record in records:
            if not record["link"] or self.habits.shared:
                groups[self.of(record)].append(record)
        return {
            name
            for name, group in groups.items()
            if name[0] == "values" and len(group) > 1
            for plain in [[record for record in group if not self.is_labelled(record)]]
            if any(self.are_two(plain[0], other) for other in plain[1:])
        }

    def _shared_links(self, records: Iterable[Record]) -> set[str]:
        covered = defaultdict(list)
        for record in records:
            if link := self.link(record):
                covered[link].append(record)
        groups = {link: group for link, group in covered.items() if len(group) > 1}
        texts = {link: len({*map(self.text, group)}) for link, group in groups.items()}
        # A promoted copy and a repeat on each page cannot explain so many texts under one link.
        has_showings = sum(count > self.pages + 1 for count in texts.values()) > 1
        return {
            digest(*link)
            for link, group in groups.items()
            if self._vary(group) or (has_showings and texts[link] > 1)
        }

    def _vary(self, records: list[Record]) -> bool:
        """Whether these are several records. A promoted copy may lack values, or have old ones."""
        plain = [record for record in records if not self.is_labelled(record)]
        values = {pair for record in plain for pair in self.values(record)}
        titles = set(map(self.title, records))
        return len(titles - {None}) > 1 or len(values) > len(dict(values))  # type: ignore[arg-type]


def are_siblings(one: SplitUrl, other: SplitUrl) -> bool:
    """Whether two links lead to two pages of one kind, as those of two listings do."""
    return one != other and (one.folder() == other.folder() or one.shape() == other.shape())


def _parts_of(attribute: str, habits: Collection[str]) -> set[str]:
    return {part for each in habits for name, part in [each.split(" ", 1)] if name == attribute}
