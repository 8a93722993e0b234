"""The sets of subtrees that might be a page's records, ranked by their signals."""

from collections.abc import Iterator
from heapq import nlargest
from math import pow
from typing import NamedTuple

from uwm.wrapper.records import sibling_runs
from uwm.wrapper.records.clusters import Cluster, find_kinds
from uwm.wrapper.records.outline import Node, Outline
from uwm.wrapper.records.signals import Evidence, Signals

# `python -m benchmarks.unseen` fits these, and cross-validates them over sites.
WEIGHTS = Signals(
    repetition=1.0,
    coverage=2.8,
    length=1.5,
    evenness=1.7,
    links=2.1,
    rules=3.0,
    figures=2.7,
    markup=4.6,
    furniture=-6.1,
    menu=-2.7,
    bundle=-1.6,
    piece=-2.4,
    sprawl=-1.3,
    notice=-6.6,
)
THRESHOLD = 16.0
"""What the weighted signals must add up to. A page where none do has no records."""

_LISTS = 10
_SINGLES = 25

_Found = tuple[list[Node], Cluster]


class Candidate(NamedTuple):
    """Subtrees that might be the records, with a score that is above 0 if they would do."""

    members: list[Node]
    signals: Signals
    score: float


def rank(evidence: Evidence, thorough: bool = False) -> list[Candidate]:
    """Return the candidates, best first. Lone subtrees count only if no list is a clear winner."""
    kinds = find_kinds(evidence.outline)
    candidates = [_score(found, evidence) for found in _lists(kinds, evidence.outline)]
    if thorough or all(candidate.score < 4 for candidate in candidates):
        candidates += [_score(found, evidence) for found in _singles(kinds, evidence)]
    return sorted(candidates, key=lambda candidate: -candidate.score)


def _score(found: _Found, evidence: Evidence) -> Candidate:
    signals = evidence.measure(*found)
    total = sum(weight * signal for weight, signal in zip(WEIGHTS, signals, strict=True))
    return Candidate(found[0], signals, total - THRESHOLD)


def _lists(kinds: list[Cluster], outline: Outline) -> list[_Found]:
    """Return the repeats that have enough text, in enough parts, to be worth measuring."""

    def promise(found: _Found) -> float:
        members = found[0]
        texts = sum(member.text_count for member in members) / len(members)
        return sum(min(outline.size(member), 300) for member in members) * pow(min(texts, 4), 1.5)

    return nlargest(_LISTS, _repeats(kinds), key=promise)


def _repeats(kinds: list[Cluster]) -> Iterator[_Found]:
    for kind in kinds:
        yield from ((each, kind) for each in sibling_runs.separated(kind))
        count = len(kind.members)
        if count < 2 or kind.parent is None:
            continue
        # With one in each member of the kind above, it is the same list with less of its text.
        if count == len(kind.parent.members) == len({member.parent for member in kind.members}):
            continue
        yield kind.members, kind
        yield from (
            (each, kind)
            for each in (sibling_runs.led_by(kind), sibling_runs.periodic(kind))
            if each
        )


def _singles(kinds: list[Cluster], evidence: Evidence) -> list[_Found]:
    lone = {
        _innermost(node): kind
        for kind in kinds[1:]
        for node in kind.members[:1]
        if len(kind.members) == 1 and 20 <= kind.size <= 3000 and node.text_count > 1
    }
    shown = [node for node in lone if not evidence.furniture.around(node)]
    shown.sort(key=lambda node: (not node.has_links, abs(evidence.outline.size(node) - 250)))
    return [([node], lone[node]) for node in shown[:_SINGLES]]


def _innermost(node: Node) -> Node:
    """Go from the list around a lone record to the record, which is what other pages repeat."""
    while node.tag not in ("a", "li", "article"):
        filled = [
            child
            for child in node.children
            if child.end > child.start or any(each.tag in ("img", "a") for each in child.subtree())
        ]
        if len(filled) != 1 or filled[0].text_count < node.text_count:
            break
        node = filled[0]
    return node
