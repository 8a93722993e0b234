"""The nonterminals of a site: subtrees merged into kinds while the description gets shorter.

Merging works down from the roots. Once subtrees are of one kind their children are pooled, so a
list that is split among rows, days or pages comes together by itself.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from uwm.wrapper.records.description import merging_gain
from uwm.wrapper.records.outline import Node, Outline

_SMALLEST = 12  # characters; a kind with less text in all is not looked into
_RIVALS = 12  # kinds that a subtree is compared with, which keeps merging linear


@dataclass(slots=True, eq=False)
class Cluster:
    """Subtrees that one production describes, in page order."""

    members: list[Node]
    parent: Cluster | None = None
    children: list[Cluster] = field(default_factory=list)
    size: int = 0
    """The characters of text in all its members."""

    def subtree(self) -> Iterator[Cluster]:
        """Yield this kind and all those within it."""
        pending = [self]
        while pending:
            kind = pending.pop()
            yield kind
            pending += kind.children


def find_kinds(outline: Outline) -> list[Cluster]:
    """Return every kind of the pages, each before those within it."""
    kinds = [Cluster(outline.roots, size=sum(map(outline.size, outline.roots)))]
    for kind in kinds:
        children = [child for node in kind.members for child in node.children]
        for members in _merge([child for child in children if child.end > child.start]):
            size = sum(map(outline.size, members))
            kind.children.append(Cluster(members, kind, size=size))
        kinds += [child for child in kind.children if child.size >= _SMALLEST]
    return kinds


def _merge(nodes: list[Node]) -> list[list[Node]]:
    if len(nodes) == 1:
        return [nodes]
    groups: dict[str, list[list[Node]]] = defaultdict(list)
    known: dict[tuple[str, int], list[Node]] = {}
    for node in nodes:
        key = node.tag, node.shape
        if (group := known.get(key)) is None:
            group = known[key] = _best_group(node, groups[node.tag])
        group.append(node)
    return [group for alike in groups.values() for group in alike]


def _best_group(node: Node, groups: list[list[Node]]) -> list[Node]:
    """Return the group that it pays most to merge `node` into, or a new one if none pays."""
    best, most = None, 0.0
    for group in groups[-_RIVALS:]:
        gain = max(merging_gain(node.shape, group[at].shape) for at in (0, len(group) // 2, -1))
        if gain > most:
            best, most = group, gain
    if best is None:
        groups.append(best := [])
    return best
