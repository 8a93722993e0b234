"""Settling exactly which subtrees are records, once their cluster is chosen.

The cluster is right as a whole but not in detail: a heading row or an advert may have merged into
it, and a featured card or a second block of results may have stayed out.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

from uwm.wrapper.records.clusters import likeness, template
from uwm.wrapper.records.cues import (
    Cue,
    PageCues,
    is_hidden_node,
    names_of,
    own_links,
    url_pattern,
)
from uwm.wrapper.records.notices import says_advert, says_suggestions
from uwm.wrapper.records.outline import (
    HEADINGS,
    RUN,
    Node,
    Outline,
    has_picture,
    middle,
    share,
    spread,
)
from uwm.wrapper.records.tables import data_rows, is_header

_HEADING = 40  # characters
_PLACEHOLDER = re.compile(r"\{\{|\$\{|<%|%7B%7B")
_TABLES = 10
_MANY = 5  # records; fewer may each be alone in a group by chance
_NEAR = 4  # levels above the records within which more of the list is looked for


_Item = TypeVar("_Item", bound=Hashable)

_NEARLY_ALL = 0.75
_FAR = 2.5  # times more, or fewer, texts than is usual
_AKIN, _ALIKE, _THE_SAME = 0.3, 0.7, 0.85


def settle(members: list[Node], outline: Outline, cues: PageCues) -> list[Node]:
    """Return the records, in page order, given the members of the winning cluster."""
    if len(members) == 1:
        return members
    profile = Profile(outline, members)
    contexts = Counter(cues.around(member.parent) for member in members)
    unusual = ~contexts.most_common(1)[0][0]
    # Records may wait in a hidden tab, but none lies in a carousel unless all do.
    among = [m for m in members if not cues.around(m.parent) & unusual & ~Cue.HIDDEN]
    records = [part for member in among for part in profile.records_in(member)] or members
    if members[0].tag != RUN:
        records = records + [
            node
            for node in _others_nearby(records, profile, outline)
            if not cues.around(node.parent) & unusual
            and not (Cue.HIDDEN in unusual and is_hidden_node(node))
        ]
    if records[0].tag == "tr":
        tables = {record.parent: record for record in records if len(record.children) > 1}
        rows = (row for record in spread([*tables.values()], _TABLES) for row in data_rows(record))
        records = [*dict.fromkeys([*records, *(row for row in rows if not is_hidden_node(row))])]
    records = _without_templates(records, outline)
    records = _without_copies(sorted(records, key=lambda node: node.start), outline, cues)
    return _whole(records, outline)


def _whole(records: list[Node], outline: Outline) -> list[Node]:
    """Return the cards of which the records are only the bodies, with a link or picture beside."""
    if len(records) < _MANY or records[0].tag == RUN:
        return records
    whole = level = records
    while True:
        parents = [node.parent for node in level if node.parent]
        is_one_each = len({*parents}) == len(records) and len({p.tag for p in parents}) == 1
        if not is_one_each or any(one.end > other.start for one, other in pairwise(parents)):
            return whole
        if any(
            outline.size(p) > 2 * outline.size(r) for p, r in zip(parents, records, strict=True)
        ):
            return whole
        pairs = spread([*zip(parents, whole, strict=True)], 5)
        if share([_has_more(outer, inner) for outer, inner in pairs]) >= _NEARLY_ALL:
            whole = parents
        level = parents


def _has_more(outer: Node, inner: Node) -> bool:
    """Whether an element has a link or a picture that one within it lacks."""
    if outer.links_end - outer.links_start > inner.links_end - inner.links_start:
        return True
    return has_picture(outer) and not has_picture(inner)


def _others_nearby(records: list[Node], profile: Profile, outline: Outline) -> Iterator[Node]:
    """Yield the records that lie beside or near the others but are not of their cluster."""
    taken = set(records)
    known = {link for record in records for link in outline.links_of(record)}
    parents = {record.parent: None for record in records if record.parent}
    lineages = [list(parent.lineage()) for parent in parents]
    holders = {node for lineage in lineages for node in lineage}
    near = dict.fromkeys(node for lineage in lineages for node in lineage[:_NEAR])
    pending = [child for node in near for child in node.children if child not in holders]
    while pending:
        node = pending.pop()
        if node in taken or outline.size(node) < profile.size / 4:
            continue
        opening = outline.texts[max(node.start - 1, 0) : node.start + 1]
        if node.parent not in parents and any(
            len(t) < _HEADING and says_suggestions(t) for t in opening
        ):
            continue
        if not profile.admits(node, is_sibling=node.parent in parents):
            pending += node.children
        elif node.parent in parents or not known.issuperset(outline.links_of(node) or [""]):
            yield from profile.records_in(node)


def _without_templates(records: list[Node], outline: Outline) -> list[Node]:
    """Drop the blank card that a script copies: it has placeholders, or alone is hidden."""
    hidden = [record for record in records if is_hidden_node(record)]
    blank = {*hidden} if len(hidden) == 1 and len(records) > 3 else set()
    if _PLACEHOLDER.search(" ".join(outline.links)):
        blank |= {r for r in records if any(map(_PLACEHOLDER.search, outline.links_of(r)[:1]))}
    return [record for record in records if record not in blank] or records


def _without_copies(records: list[Node], outline: Outline, cues: PageCues) -> list[Node]:
    """Drop a second rendering of the same records, such as the one for phones.

    A copy has the links of another record but is set out differently. Two rows that are set out
    alike are two records, even with one link: a film has several showings.
    """
    layouts = defaultdict(list)
    for record in records:
        layouts[record.tag, record.classes, record.parent and record.parent.classes].append(record)
    large = [nodes for nodes in layouts.values() if len(nodes) > len(records) / 4]
    if len(large) < 2:
        return records
    sizes = [sum(map(outline.size, nodes)) for nodes in large]
    # The one to keep is the first that is shown and is not much the briefer.
    large.sort(
        key=lambda nodes: (
            Cue.HIDDEN in cues.around(nodes[0]),
            sum(map(outline.size, nodes)) < 0.8 * max(sizes),
        )
    )
    seen: set[frozenset[str]] = set()
    copies: set[Node] = set()
    for nodes in large:
        keys = [frozenset(outline.links_of(node) or outline.texts_of(node)) for node in nodes]
        if len(set(keys)) > len(keys) / 2 and share([key in seen for key in keys]) > 0.9:
            copies.update(nodes)
        seen.update(keys)
    return [record for record in records if record not in copies]


class Profile:
    """The usual shape, size, names and links of some subtrees."""

    def __init__(self, outline: Outline, members: Sequence[Node]) -> None:
        self._outline = outline
        self._sample = sample = spread(members, 21)
        self.size = middle([outline.size(member) for member in sample])
        self._tag = members[0].tag
        self._shape = template([member.shape for member in sample])
        self._texts = middle([member.text_count for member in sample])
        self._names = _commonest([set(names_of(member)) for member in sample])
        self._have_digits = share([outline.has_digits(each) for each in sample]) >= _NEARLY_ALL
        self._first = members[0]
        own = own_links(outline, sample)
        self._are_linked = share(own) >= _NEARLY_ALL
        forms = [[url_pattern(link) for link in links] for links in own]
        # A search engine's results lead anywhere, and then no form is expected of a record.
        self._forms = _commonest([{f.in_any_section() for f in each[:1]} for each in forms]) and (
            _commonest([set(each) for each in forms])
            or _commonest([{form.in_any_section() for form in each} for each in forms])
        )
        self._links = middle([self._record_links(member) for member in sample])

    def records_in(self, node: Node) -> list[Node]:
        """Return the node if it is a record; or, if it is a block of records, those."""
        if self._outline.size(node) > 1.5 * self.size and (inner := self._records_within(node)):
            return inner
        return [node] if self._is_record(node) else []

    def admits(self, node: Node, is_sibling: bool) -> bool:
        """Whether a subtree of another cluster may be a record all the same."""
        if is_sibling and node.tag == self._tag and self._is_named(node) and self._is_headed(node):
            return True
        if node.text_count < self._texts / _FAR or (node.tag != self._tag and not is_sibling):
            return False
        alike = likeness(node.shape, self._shape)
        is_named = node.tag == self._tag and self._is_named(node)
        if node.tag == self._tag and alike >= (_ALIKE if is_sibling or is_named else _THE_SAME):
            return not self._forms or alike >= _THE_SAME or self._record_links(node) > 0
        if not is_sibling:
            return False
        links = self._record_links(node)
        if is_named:
            return links > 0 or (not self._forms and node.has_links)
        return alike >= _AKIN and 0 < links <= self._links + 1

    def _is_record(self, node: Node) -> bool:
        """Whether a node differs from the usual in one way at most, or two with a record's link."""
        if node.tag == "tr" and is_header(node):
            return False
        if node.tag == RUN and node.text_count == 1 and self._texts > _FAR:
            return False  # A link to more, in the markup with which records start.
        alike = likeness(node.shape, self._shape)
        is_nameless = bool(self._names) and not self._is_named(node)
        if is_nameless and any(map(says_advert, self._outline.texts_of(node))):
            return False
        texts = node.text_count
        lacks_digits = self._have_digits and not self._outline.has_digits(node)
        differences = sum(
            [
                alike < _ALIKE,
                is_nameless,
                texts < self._texts / _FAR or (texts > self._texts * _FAR and is_nameless),
                lacks_digits,
                lacks_digits and node is self._first and not self._are_linked,  # Column headings.
                self._are_linked and not node.has_links,
            ]
        )
        if not differences:
            return True
        links = self._record_links(node) or int(self._is_headed(node))
        # A bar for sorting or paging has many links of a record's form.
        if links and (differences < 2 or links <= 2 * self._links + 1):
            return differences < 3 or (texts <= self._texts and not is_nameless)
        return differences + (bool(self._forms) and alike < _THE_SAME) < 2

    def _records_within(self, node: Node) -> list[Node]:
        inner = []
        pending = node.children[::-1] if self._tag != RUN else []
        while pending:
            each = pending.pop()
            is_alike = each.tag == self._tag and likeness(each.shape, self._shape) >= _THE_SAME
            if is_alike and self._is_named(each):
                inner.append(each)
            elif self._outline.size(each) >= self.size / 2:
                pending += each.children[::-1]
        is_block = sum(map(self._outline.size, inner)) > _NEARLY_ALL * self._outline.size(node)
        return inner if len(inner) > 1 and is_block else []

    def _is_named(self, node: Node) -> bool:
        return not self._names.isdisjoint(names_of(node))

    def _is_headed(self, node: Node) -> bool:
        """Whether a node has one linked heading, set as those of the records are.

        That shows a record whose link has another form, as a story from another section has.
        """
        headings = _linked_headings(node)
        return 1 in (headings.count(each) for each in self._headings)

    @cached_property
    def _headings(self) -> set[tuple[str, ...]]:
        return _commonest([set(_linked_headings(member)) for member in self._sample])

    def _record_links(self, node: Node) -> int:
        forms = map(url_pattern, set(self._outline.links_of(node)))
        return sum(form in self._forms or form.in_any_section() in self._forms for form in forms)


def _linked_headings(node: Node) -> list[tuple[str, ...]]:
    """Return the tag and first class of each heading in a node that has a link in or around it."""
    headings = (each for each in node.subtree() if each.tag in HEADINGS)
    return [
        (each.tag, *each.classes.split()[:1])
        for each in headings
        if each.has_links or any(outer.tag == "a" for outer in each.lineage())
    ]


def _commonest(sets: Sequence[set[_Item]]) -> set[_Item]:
    """Return what nearly all of the sets have."""
    counts = Counter(item for each in sets for item in each)
    return {item for item, count in counts.items() if count > 0.6 * len(sets)}
