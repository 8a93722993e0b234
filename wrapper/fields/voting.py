"""Records share a layout, so they vote on which part of it holds an attribute.

The idea is AMBER's (Furche and others, arXiv 1210.5984). Each record nominates candidates, each with
signals between 0 and 1. Candidates at the same spot of the layout pool their scores.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean

from uwm.page import Element
from uwm.wrapper.fields.position import Part
from uwm.wrapper.fields.region import Region

Weights = Mapping[str, float]

_NO_DIGITS = str.maketrans("", "", "0123456789")


@dataclass(slots=True, eq=False)
class Candidate:
    """Something in a record that could be an attribute's value."""

    value: str
    element: Element | None
    """The smallest element that holds it, or None if only the whole record does."""
    signals: dict[str, float]
    part: Part | None = None
    spot: Hashable = None
    score: float = 0.0


def weigh(candidate: Candidate, weights: Weights) -> float:
    """Return a candidate's score from its own signals alone."""
    return sum([weights[name] * strength for name, strength in candidate.signals.items()])


def vote(
    regions: Sequence[Region], ballots: Sequence[list[Candidate]], weights: Weights, pooled: float
) -> list[Candidate | None]:
    """Score each record's candidates, and return each record's best.

    `pooled` is the share of a score that comes from the average at its spot. Two signals exist
    only across records: `common`, the share of them that have the spot, and `varied`, how far its
    values differ.
    """
    spots: dict[Hashable, list[Candidate]] = defaultdict(list)
    for region, ballot in zip(regions, ballots, strict=True):
        _assign_spots(region, ballot)
        for candidate in ballot:
            spots[candidate.spot].append(candidate)
    for peers in spots.values():
        distinct = len({peer.value for peer in peers})
        # One value is no evidence either way, hence the half.
        shared = {"common": len(peers) / len(ballots), "varied": (distinct - 0.5) / len(peers)}
        for peer in peers:
            peer.signals.update(shared)
            peer.score = weigh(peer, weights)
        average = fmean([peer.score for peer in peers])
        for peer in peers:
            peer.score += pooled * (average - peer.score)
    return [max(ballot, key=lambda c: c.score, default=None) for ballot in ballots]


def _assign_spots(region: Region, ballot: list[Candidate]) -> None:
    """A spot is a path of tags, the classes at its end, and a rank among those alike."""
    seen: Counter[Hashable] = Counter()
    for candidate in ballot:
        # The record's own classes tell its state (odd, featured), not its layout.
        lineage = region.lineage(candidate.element)
        classes = [_steady(element.get("class", "")) for element in lineage[:-1][:2]]
        kind = candidate.part.kind if candidate.part and candidate.part.kind != "match" else ""
        key = (kind, *[element.tag for element in lineage], *classes)
        seen[key] += 1
        candidate.spot = (key, seen[key])


@lru_cache(maxsize=4096)
def _steady(classes: str) -> str:
    return " ".join(classes.translate(_NO_DIGITS).split())
