"""Finds the records that a list shows more than once: as repeats, or as promoted copies."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping
from functools import cached_property
from typing import NamedTuple

from uwm.store.records.identity import Identity, are_siblings
from uwm.store.records.links import SplitUrl, has_digit, looks_random
from uwm.store.records.pairing import MOST_NAMESAKES, usual_shape
from uwm.store.records.values import Record

Copies = dict[Hashable, list[Record]]
"""A crawl's records, by identity."""


def group_copies(seen: Collection[Record], identity: Identity) -> Copies:
    """Group a crawl's records by identity."""
    copies: Copies = defaultdict(list)
    firsts: dict[Hashable, Record] = {}
    for record in seen:
        name = identity.of(record)
        # Two pages may give one record two ages, and then only its picture shows that it is one.
        if name[0] == "values" and (pictures := identity.picture_files(record)):
            values = (identity.compared(record, each) for each in identity.telling)
            first = firsts.setdefault((identity.link(record), pictures, *values), record)
            name = (
                name if first is record or identity.are_two(first, record) else identity.of(first)
            )
        copies[name].append(record)
    return copies


def find_promoted(
    seen: Mapping[Hashable, Record],
    stored: Mapping[str, Record],
    identity: Identity,
    matched: Mapping[Hashable, str],
) -> dict[Hashable, Hashable | None]:
    """Return the original of each record that repeats another's values under an unusual link.

    The original is in this crawl, or else it is stored. `matched` has the ids of the seen records
    that are stored. The original is None where it may be one that is out of sight, and has a new
    picture or text. A crawl that meets that record, or retires it, will tell.
    """
    promotions = _Promotions(seen, stored, identity, matched)
    return dict(pair for name in promotions.odd for pair in promotions.original_of(name))


class _Candidate(NamedTuple):
    name: Hashable
    record: Record
    link: SplitUrl


class _Promotions:
    def __init__(
        self,
        seen: Mapping[Hashable, Record],
        stored: Mapping[str, Record],
        identity: Identity,
        matched: Mapping[Hashable, str],
    ) -> None:
        self._seen, self._stored, self._identity, self._matched = seen, stored, identity, matched
        self._links = {name: identity.link(record) for name, record in seen.items()}
        self._usual = usual_shape(self._links.values())
        self._folders = Counter(link.folder() for link in self._links.values() if link)
        self.odd = [name for name in seen if self._usual and self._is_odd(name)]
        """The records whose links are unlike most."""

    def original_of(self, name: Hashable) -> list[tuple[Hashable, Hashable | None]]:
        """Return the record with its original, or nothing if it is no copy."""
        copy, link = self._seen[name], self._links[name]
        namesakes = self._by_title.get(self._identity.title(copy), [])[:MOST_NAMESAKES]
        possible = [each for each in namesakes if self._may_lead_to(link, each.link)]
        for original in possible:
            if self._agree(copy, original.record):
                return [(name, original.name)]
        is_undecided = name not in self._matched and any(
            each.name in self._out_of_sight and not self._identity.conflicts(copy, each.record)
            for each in possible
        )
        return [(name, None)] if is_undecided else []

    def _is_odd(self, name: Hashable) -> bool:
        link = self._links[name]
        is_common = link and self._folders[link.folder()] > len(self._seen) / 2
        is_keyed = self._identity.of(self._seen[name])[0] == "key"
        return not (is_keyed or (is_common and self._is_usual(link)))

    def _is_usual(self, link: SplitUrl | None) -> bool:
        return bool(link and link.shape() == self._usual)

    def _may_lead_to(self, link: SplitUrl | None, original: SplitUrl) -> bool:
        if link is None or not (self._is_usual(link) or are_siblings(link, original)):
            return True
        if not self._is_usual(link) and _is_token(link) and _is_token(original):
            return True
        # As /featured/12 does to /flats/12.
        ids = [{*filter(has_digit, each.tokens())} for each in (link, original)]
        is_rarer = self._folders[link.folder()] < self._folders[original.folder()]
        return bool(ids[0]) and ids[0] == ids[1] and is_rarer

    def _agree(self, copy: Record, original: Record) -> bool:
        """With a picture that is the original's alone, a copy may be out of step with it."""
        identity, own = self._identity, self._pictures(original)
        is_pictured = bool(own) and own == self._pictures(copy) and self._picture_uses[own] == 1
        is_other = not identity.is_labelled(copy) and identity.shows_else(copy, original)
        return is_pictured or not (is_other or identity.conflicts(copy, original))

    def _pictures(self, record: Record) -> Hashable:
        identity = self._identity
        return tuple(identity.compared(record, name) for name in identity.pictures if record[name])

    @cached_property
    def _out_of_sight(self) -> set[str]:
        return self._stored.keys() - self._matched.values()

    @cached_property
    def _adverts(self) -> list[_Candidate]:
        """The stored records that are out of sight, and that only an advert has ever shown."""
        return [
            _Candidate(name, record, link)
            for name, record in self._stored.items()
            if name in self._out_of_sight and (link := self._identity.link(record))
            if not self._is_usual(link) and _is_token(link)
        ]

    @cached_property
    def _picture_uses(self) -> Counter[Hashable]:
        adverts = {each.name for each in self._adverts}
        return Counter(
            self._pictures(each) for key, each in self._stored.items() if key not in adverts
        )

    @cached_property
    def _by_title(self) -> dict[Hashable, list[_Candidate]]:
        identity = self._identity
        # After a move of all links, a record that no crawl has met since still has its old one.
        former = {link.shape() for each in self._stored.values() if (link := identity.link(each))}
        former -= {link.shape() for link in self._links.values() if link}
        if len(self.odd) > len(self._seen) / 5:
            former.clear()  # So many are no adverts, but have moved to a second kind of link.
        listed = [
            _Candidate(name, record, link)
            for name, record in [*self._seen.items(), *self._stored.items()]
            if (link := identity.link(record))
            if self._is_usual(link) or (name in self._stored and link.shape() in former)
        ]
        by_title = defaultdict(list)
        for candidate in [*listed, *self._adverts]:
            if title := identity.title(candidate.record):
                by_title[title].append(candidate)
        return by_title


def _is_token(link: SplitUrl) -> bool:
    """Whether a link is like `/click?ad=TOKEN`, which says nothing of where it leads."""
    has_id = any(map(has_digit, SplitUrl(link.place).tokens()))
    return not has_id and any(looks_random(value) for _, value in link.parameters)
