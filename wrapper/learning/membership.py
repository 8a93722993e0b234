"""Settling exactly which subtrees are records, once their kind is chosen.

The kind is right as a whole but not in detail: a heading row or an advert may have merged into
it, and a featured card or a second block of results may have stayed out.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean, median

from uwm.wrapper.learning.description import likeness, spread, template
from uwm.wrapper.learning.furniture import Furniture, Marks
from uwm.wrapper.learning.outline import RUN, Node, Outline

_ADDRESS = re.compile(r"(?:\w+:)?(?://([^/?#]*))?([^?#]*)\??([^=#]*)")
_DIGIT = re.compile(r"\d")
_NEARLY_ALL = 0.75


def link_form(href: str) -> tuple[str, int, str]:
    """Return what the links of one site's records have in common, such as /item/…"""
    parts = _ADDRESS.match(href.strip())
    assert parts is not None, "every part of the pattern is optional"
    steps = parts[2].strip("/").split("/")
    section = steps[0] if len(steps) > 1 or parts[3] else ""
    return (
        parts[1] or "",
        len(steps),
        section if len(section) < 16 and not _DIGIT.search(section) else "",
    )


class Profile:
    """What most members of a kind are like."""

    def __init__(self, outline: Outline, members: Sequence[Node]) -> None:
        self._outline = outline
        sample = spread(members, 40)
        self.shape = template([member.shape for member in sample])
        self.size = median(map(outline.size, sample))
        self.pieces = median(member.end - member.start for member in sample)
        self.tag = members[0].tag
        classes = Counter(word for member in sample for word in set(member.classes.split()))
        self.classes = {word for word, count in classes.items() if count > len(sample) / 2}
        links = [set(outline.links_of(member)) for member in sample]
        counts = Counter(link for each in links for link in each)
        own = [{link_form(link) for link in each if counts[link] == 1} for each in links]
        forms = Counter(form for each in own for form in each)
        self.linked = fmean(map(bool, own)) >= _NEARLY_ALL
        self.forms = {form for form, count in forms.items() if count > len(sample) / 2}
        self.links = median(map(self.record_links, sample))
        self.digits = fmean(map(self._has_digits, sample)) >= _NEARLY_ALL

    def record_links(self, node: Node) -> int:
        return sum(link_form(link) in self.forms for link in set(self._outline.links_of(node)))

    def _has_digits(self, node: Node) -> bool:
        return any(map(_DIGIT.search, self._outline.texts_of(node)))

    def keeps(self, node: Node) -> bool:
        """Whether a member of the kind is a record."""
        if node.tag == "tr" and all(cell.tag == "th" for cell in node.children):
            return False
        alike = likeness(node.shape, self.shape)
        lacks = (
            (self.linked and node.links_end == node.links_start)
            + (self.digits and not self._has_digits(node))
            + (node.end - node.start < self.pieces / 2.5)
            + (alike < 0.7)
        )
        if lacks == 0:
            return True
        lacks += bool(self.forms) and not self.record_links(node)
        return lacks < 2

    def admits(self, node: Node, beside: bool) -> bool:
        """Whether a subtree of another kind is a record. `beside` says that it is a sibling of one."""
        if self._outline.size(node) < self.size / 4 or node.end - node.start < self.pieces / 3:
            return False
        alike = likeness(node.shape, self.shape)
        named = (
            node.tag == self.tag
            and bool(self.classes)
            and self.classes <= set(node.classes.split())
        )
        if node.tag == self.tag and alike >= 0.7 and (named or beside or not self.classes):
            return self.keeps(node)
        if not beside or not self.forms:
            return False
        return 0 < self.record_links(node) <= self.links + 1 and (named or alike >= 0.3)


def settle(members: list[Node], outline: Outline, furniture: Furniture) -> list[Node]:
    """Return the records, in page order, given the members of the winning kind."""
    profile = Profile(outline, members)
    records = [member for member in members if profile.keeps(member)] or members
    if profile.tag != RUN:
        records += _strays(records, profile, furniture, outline)
    records.sort(key=lambda record: record.start)
    return _without_copies(records, outline, furniture)


def _strays(
    records: list[Node], profile: Profile, furniture: Furniture, outline: Outline
) -> Iterator[Node]:
    taken = set(records)
    parents = {record.parent for record in records}
    holders = {node for parent in parents if parent for node in parent.lineage()}
    usual = furniture.around(records[len(records) // 2])
    pending = list(outline.roots)
    while pending:
        node = pending.pop()
        if node in taken or outline.size(node) < profile.size / 4:
            continue
        if node not in holders and profile.admits(node, node.parent in parents):
            if not furniture.around(node) & ~usual:
                yield node
        else:
            pending += node.children


def _without_copies(records: list[Node], outline: Outline, furniture: Furniture) -> list[Node]:
    return records
