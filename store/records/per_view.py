"""Finds the link parameters that change from view to view, and leaves those that are ids.

No list of names can do it: `?jk=` is an id on one site, and `?ref=` on another. But two crawls
show the same records twice. A parameter that differs between such twins is a suspect, and a
suspect is dropped unless it is needed to tell different records apart.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from uwm.store.records.links import USUALLY_PER_VIEW, SplitUrl


class Sighting(NamedTuple):
    """A record as one crawl showed it."""

    link: SplitUrl
    values: Hashable
    title: Hashable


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

    def suspicion(name: str) -> tuple[float, str]:
        # One change may be a relisting under a new id, so it counts for less than a known name.
        return max(changes[name], 1.5 * (name in known)), name

    dropped: set[str] = set()
    for name in sorted(known | set(changes), key=suspicion, reverse=True):
        proven = changes[name] and (name in known or _is_always_new(name, twins, stored))
        if proven or not any(_tells_apart(name, dropped, crawl) for crawl in (stored, seen)):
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


def _differences(old: SplitUrl, new: SplitUrl) -> set[str]:
    return {name for name, _ in set(old.parameters) ^ set(new.parameters)}


def _is_always_new(name: str, twins: _Twins, stored: Sequence[Sighting]) -> bool:
    """Whether most twins came back with a value that no record had, as a token does."""
    used = {sighting.link.value(name) for sighting in stored}
    fresh = sum(new.value(name) not in used for _, new in twins)
    return fresh > max(1, len(twins) / 2)


def _tells_apart(name: str, dropped: set[str], crawl: Sequence[Sighting]) -> bool:
    """Whether two records with different values would share a link without this parameter."""
    is_dropped = (dropped | {name}).__contains__
    groups = defaultdict(list)
    for sighting in crawl:
        groups[sighting.link.without(is_dropped)].append(sighting)
    return any(
        len({member.values for member in group}) > 1
        and len({member.link.value(name) for member in group}) > 1
        for group in groups.values()
        if len(group) > 1
    )
