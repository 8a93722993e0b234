"""Finds the parts of addresses and titles that change from view to view, and leaves the ids.

No list of names can do it: `?jk=` is an id on one site, and `?ref=` on another. But two crawls
show the same records twice. A parameter that differs between such twins is a suspect, and a
suspect is dropped unless it is needed to tell different records apart.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import NamedTuple

from uwm.store.records.links import (
    HOST,
    USUALLY_PER_VIEW,
    SplitUrl,
    has_digit,
    looks_like_words,
    looks_random,
)
from uwm.store.records.titles import numbers_in, without_counters
from uwm.store.records.values import digest

_WITNESSES = 8  # how many of a suspected part's values are kept


class Sighting(NamedTuple):
    """A record as one crawl showed it."""

    link: SplitUrl
    values: Hashable
    title: Hashable = None
    picture: Hashable = None


class PerView(NamedTuple):
    """The parameters to leave out now, and those of them to suspect in later crawls too."""

    dropped: frozenset[str]
    learned: frozenset[str]


_Twins = list[tuple[SplitUrl, SplitUrl]]


def find_per_view(
    stored: Sequence[Sighting], seen: Sequence[Sighting], learned: Iterable[str]
) -> PerView:
    """Compare a crawl with what is stored. `learned` comes from the last call."""
    names = {name for sighting in (*stored, *seen) for name, _ in sighting.link.parameters}
    twins = _twins(stored, seen, lambda sighting: sighting.values)
    if not twins and len(seen) > 1:
        # Where every record has a counter or a clock, only titles stay the same.
        twins = _twins(stored, seen, lambda sighting: sighting.title)
    changes = Counter(name for old, new in twins for name in _differences(old, new))
    known = names & USUALLY_PER_VIEW.union(learned)
    in_repeats = {name for one, other in _repeats(seen) for name in _differences(one, other)}

    def suspicion(name: str) -> tuple[float, str]:
        # One change may be a relisting under a new id, so it counts for less than a known name.
        return max(changes[name], 1.5 * (name in known)), name

    dropped: set[str] = set()
    for name in sorted(known | set(changes) | in_repeats, key=suspicion, reverse=True):
        proven = changes[name] and (name in known or _is_token(name, twins, stored))
        if proven or not any(tells_apart(name, dropped, crawl) for crawl in (stored, seen)):
            dropped.add(name)
    repeated = {name for name in dropped if changes[name] > 1}
    return PerView(frozenset(dropped), frozenset(repeated.union(learned)))


def _twins(
    stored: Sequence[Sighting], seen: Sequence[Sighting], mark: Callable[[Sighting], Hashable]
) -> _Twins:
    """Pair the links of records that have one place and one mark, and no look-alike."""

    def unique(crawl: Sequence[Sighting]) -> dict[Hashable, SplitUrl]:
        links = defaultdict(set)
        for sighting in crawl:
            if marked := mark(sighting):
                links[sighting.link.place, marked].add(sighting.link)
        return {key: found.pop() for key, found in links.items() if len(found) == 1}

    before, after = unique(stored), unique(seen)
    return [(link, after[key]) for key, link in before.items() if key in after]


def _repeats(crawl: Sequence[Sighting]) -> _Twins:
    """Pair the links of records that one crawl shows twice, if most have their own place."""
    links, values = defaultdict(list), defaultdict(set)
    for sighting in crawl:
        links[sighting.link.place, sighting.values, sighting.picture].append(sighting.link)
        values[sighting.link.place].add(sighting.values)
    own = {place for place, found in values.items() if len(found) == 1}
    if len(values) == 1 or sum(each.link.place in own for each in crawl) <= len(crawl) / 2:
        return []
    repeats = ((first, other) for first, *others in links.values() for other in others)
    return [pair for pair in repeats if pair[0].place in own]


def _differences(old: SplitUrl, new: SplitUrl) -> set[str]:
    return {name for name, _ in set(old.parameters) ^ set(new.parameters)}


def _is_token(name: str, twins: _Twins, stored: Sequence[Sighting]) -> bool:
    """Whether most twins that have this parameter came back with a value that no record had.

    Where that value is a plain number, the site may have given its records new ids.
    """
    used = {sighting.link.value(name) for sighting in stored}
    values = [new.value(name) for old, new in twins if old.value(name) and new.value(name)]
    fresh = sum(value not in used and not value[0].isdigit() for value in values)
    return fresh > max(1, len(values) / 2)


def tells_apart(name: str, dropped: Collection[str], crawl: Iterable[Sighting]) -> bool:
    """Whether two records with different values would share a link without this part."""
    names = {*dropped, name}
    groups = defaultdict(list)
    for sighting in crawl:
        groups[sighting.link.masked(names)].append(sighting)
    return any(
        len({member.values for member in group}) > 1
        and len({member.link.parts().get(name) for member in group}) > 1
        for group in groups.values()
        if len(group) > 1
    )


class Noise(NamedTuple):
    """What the changes in one attribute's values show, from one crawl to the next."""

    proven: set[str]
    """The parts that mean nothing."""
    suspected: set[str]
    """What to remember of the parts that changed in many records, in case they do so again."""


def find_noise(pairs: _Twins, suspected: Collection[str], is_picture: bool) -> Noise:
    """Compare the old and new addresses of records that are known to be the same.

    A redesign also changes every address, but only once, and it leaves words and numbers where a
    session or a signature leaves random text. It may be taken back at once, so a part that holds
    words must change a third time.
    """
    noise = Noise(set(), set())
    changes: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for old, new in pairs:
        if old != new:
            before, after = old.parts(), new.parts()
            # A picture's address may gain a signature, but a link that gains a part has moved.
            gained = {name for name, _ in old.parameters + new.parameters} if is_picture else set()
            for name in (before.keys() & after.keys()) | gained:
                if before.get(name) != after.get(name):
                    changes[name].append((before.get(name, ""), after.get(name, "")))
    now = [Sighting(new, at) for at, (_, new) in enumerate(pairs)] if changes else []
    having = Counter(name for sighting in now for name in sighting.link.parts())
    for name, values in changes.items():
        is_common = len(values) >= max(2, min(3, len(pairs)), len(pairs) / 2)
        if is_picture and name == HOST and _are_mirrors(pairs):
            noise.proven.add(name)
        if not (is_common or len(values) == having[name]):
            continue
        texts = [text for pair in values for text in pair if text]
        is_random = sum(map(looks_random, texts)) >= len(texts) * 3 / 4
        if len(pairs) == 1 or tells_apart(name, (), now):
            is_token = is_random and not is_picture
        else:
            is_token = is_random or (is_common and all(map(has_digit, texts)))
        times = _times_changed(name, values, suspected) if is_common else 0
        if is_token or times >= (3 if all(map(looks_like_words, texts)) else 2):
            noise.proven.add(name)
        elif is_common:
            witnesses = sorted({digest(new) for _, new in values})[:_WITNESSES]
            noise.suspected.update(f"{name} {times} {witness}" for witness in witnesses)
    return noise


def _times_changed(name: str, values: list[tuple[str, str]], suspected: Collection[str]) -> int:
    """Return in how many crawls running a part has changed, counting this one.

    A crawl that is cut short meets a redesign in some records and the next in the others. So a
    change counts again only if it starts from a value that the last one brought.
    """
    olds = {digest(old) for old, _ in values} if suspected else ()
    return 1 + max(
        (n for n in (1, 2) for old in olds if f"{name} {n} {old}" in suspected), default=0
    )


def find_counters(titles: Sequence[tuple[str, str]], suspected: Collection[str]) -> Noise:
    """Compare the old and new titles of records in which nothing else has changed.

    A number that changes in most of them, and then does so again, counts views or hours.
    """
    changes = Counter[str]()
    for old, new in titles:
        if old != new:
            names = {name for name, _ in numbers_in(old) ^ numbers_in(new)}
            if without_counters(old, names) == without_counters(new, names):
                changes.update(names)
    common = {name for name, count in changes.items() if count >= max(3, len(titles) / 2)}
    return Noise(common.intersection(suspected), common.difference(suspected))


def _are_mirrors(pairs: _Twins) -> bool:
    """Whether several pictures have only changed hosts, and several hosts are still in use."""
    moved = sum(old != new and old.masked([HOST]) == new.masked([HOST]) for old, new in pairs)
    return moved > 1 and len({new.parts()[HOST] for _, new in pairs}) > 1
