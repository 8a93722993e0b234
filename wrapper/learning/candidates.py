"""The sets of subtrees that might be a page's records, each scored by its signals."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nlargest

from uwm.wrapper.learning import runs
from uwm.wrapper.learning.kinds import Kind, find_kinds
from uwm.wrapper.learning.outline import Node, Outline
from uwm.wrapper.learning.signals import Evidence

_LISTS = 12
_SINGLES = 40
WEIGHTS = {"repetition": 1, "coverage": 4, "links": 2, "fields": 1, "frame": -3, "bundle": -5}
BIAS = -7.0


@dataclass(frozen=True, eq=False)
class Candidate:
    members: list[Node]
    signals: dict[str, float]

    @property
    def score(self) -> float:
        return BIAS + sum(w * self.signals[name] for name, w in WEIGHTS.items())


def rank(evidence: Evidence) -> list[Candidate]:
    outline = evidence.outline
    kinds = find_kinds(outline)
    found = [*_lists(kinds, outline), *_singles(kinds, outline)]
    return sorted((Candidate(m, evidence.measure(m, k)) for m, k in found), key=lambda c: -c.score)


def _lists(kinds: list[Kind], outline: Outline) -> list[tuple[list[Node], Kind]]:
    def promise(found: tuple[list[Node], Kind]) -> float:
        members = found[0]
        size = sum(min(outline.size(member), 300) for member in members)
        return size * min(sum(m.end - m.start for m in members) / len(members), 5) ** 2

    return nlargest(_LISTS, _repeats(kinds), key=promise)


def _repeats(kinds: list[Kind]) -> Iterator[tuple[list[Node], Kind]]:
    for kind in kinds:
        for each in runs.separated(kind):
            yield each, kind
        if len(kind.members) < 2 or kind.parent is None:
            continue
        if (
            len({member.parent for member in kind.members})
            == len(kind.members)
            == len(kind.parent.members)
        ):
            continue
        yield kind.members, kind
        if led := runs.led_by(kind):
            yield led, kind


def _singles(kinds: list[Kind], outline: Outline) -> list[tuple[list[Node], Kind]]:
    return [
        (kind.members, kind)
        for kind in kinds
        if len(kind.members) == 1
        and kind.parent
        and 20 <= kind.size <= 3000
        and (kind.size < kind.parent.size)
        and kind.members[0].end - kind.members[0].start > 1
    ]
