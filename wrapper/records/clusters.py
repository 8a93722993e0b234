"""The nonterminals of a site: subtrees merged into clusters while the description gets shorter.

Merging works down from the roots. Once subtrees are in one cluster their children are pooled, so a
list that is split among rows, days or pages comes together by itself.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from uwm.wrapper.records.outline import Node, Outline, spread

_SMALLEST = 12  # characters; a cluster with less text in all is not looked into
_MANY = 5
_COMPARED = 12  # clusters that a subtree is compared with, which keeps merging linear


OPTIONAL = 1.5
"""The cost of a symbol that only some occurrences have: the symbol, and saying which have it."""


@dataclass(slots=True, eq=False)
class Cluster:
    """Subtrees that one production describes, in page order."""

    members: list[Node]
    parent: Cluster | None = None
    children: list[Cluster] = field(default_factory=list)
    size: int = 0
    """The characters of text in all its members."""

    def subtree(self) -> Iterator[Cluster]:
        """Yield this cluster and all those within it."""
        pending = [self]
        while pending:
            cluster = pending.pop()
            yield cluster
            pending += cluster.children


def find_clusters(outline: Outline) -> list[Cluster]:
    """Return every cluster of the pages, each before those within it."""
    clusters = [Cluster(outline.roots, size=sum(map(outline.size, outline.roots)))]
    for cluster in clusters:
        children = [child for node in cluster.members for child in node.children]
        for members in _merge([child for child in children if child.end > child.start], outline):
            size = sum(map(outline.size, members))
            cluster.children.append(Cluster(members, cluster, size=size))
        clusters += [child for child in cluster.children if child.size >= _SMALLEST]
    return clusters


def _merge(nodes: list[Node], outline: Outline) -> list[list[Node]]:
    if len(nodes) == 1:
        return [nodes]
    groups: dict[str, list[list[Node]]] = defaultdict(list)
    known: dict[tuple[str, int], list[Node]] = {}
    for node in nodes:
        key = node.tag, node.shape
        if (group := known.get(key)) is None:
            group = known[key] = _best_group(node, groups[node.tag])
        group.append(node)
    return [group for alike in groups.values() for group in _merge_lone(alike, outline)]


def _merge_lone(groups: list[list[Node]], outline: Outline) -> list[list[Node]]:
    """Merge subtrees that differ in their classes alone. Page builders name each one apart."""
    if len(groups) < _MANY:
        return groups
    by_nesting = defaultdict(list)
    for group in groups:
        is_lone = len(group) == 1 and group[0].text_count > 1
        by_nesting[group[0].shape & outline.nesting if is_lone else None].append(group)
    merged = by_nesting.pop(None, [])
    for alike in by_nesting.values():
        merged += [[node for [node] in alike]] if len(alike) >= _MANY else alike
    return merged


def _best_group(node: Node, groups: list[list[Node]]) -> list[Node]:
    """Return the group that it pays most to merge `node` into, or a new one if none pays."""
    best, most = None, 0.0
    for group in groups[-_COMPARED:]:
        gain = max(merging_gain(node.shape, group[at].shape) for at in (0, len(group) // 2, -1))
        if gain > most:
            best, most = group, gain
    if best is None:
        groups.append(best := [])
    return best


def merging_gain(one: int, other: int) -> float:
    """Return the symbols saved by one production for two shapes. If negative, two are shorter."""
    shared, different = (one & other).bit_count(), (one ^ other).bit_count()
    return (2 * shared + different) - (shared + OPTIONAL * different)


def likeness(one: int, other: int) -> float:
    """Return the share of two shapes' symbols that both have."""
    return 2 * (one & other).bit_count() / (one.bit_count() + other.bit_count() or 1)


def folding_gain(shapes: Sequence[int]) -> float:
    """Return the symbols saved by folding a series of shapes into a repeat of one production."""
    return sum(max(merging_gain(one, other), 0) for one, other in pairwise(shapes))


def template(shapes: Sequence[int]) -> int:
    """Return the symbols that most shapes have, which is the shape nearest to them all."""
    chosen = spread(shapes, 15)
    at_least = [-1] + [0] * (len(chosen) // 2 + 1)  # at_least[n]: the symbols seen n times so far
    for shape in chosen:
        for times in range(len(at_least) - 1, 0, -1):
            at_least[times] |= at_least[times - 1] & shape
    return at_least[-1]
