"""Records share a layout, so they vote on which part of it holds an attribute.

The idea is AMBER's (arXiv 1210.5984). Each record nominates candidates, each with some named
signals. Candidates at the same spot of the layout pool their scores.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean

from uwm.page import Element
from uwm.wrapper.fields.position import Part
from uwm.wrapper.fields.region import Region

Weights = Mapping[str, float]

_SERIAL_NUMBER = re.compile(r"[-_]\d+|\d{3,}")


@dataclass(slots=True, eq=False)
class Candidate:
    """Something in a record that could be an attribute's value."""

    value: str
    element: Element | None
    """The smallest element that holds it, or None if only the whole record does."""
    signals: dict[str, float]
    facets: dict[str, str]
    """Texts that are a signal if they differ from record to record."""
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

    `pooled` is the share of a score that comes from the average at its spot. The vote adds the
    signals that only a comparison can give: `common`, the share of the records that have the spot,
    and for each facet how much it differs among them.
    """
    spots: dict[Hashable, list[Candidate]] = defaultdict(list)
    for region, ballot in zip(regions, ballots, strict=True):
        _assign_spots(region, ballot)
        for candidate in ballot:
            spots[candidate.spot].append(candidate)
    for peers in spots.values():
        shared = {name: _variety(peers, name) for name in peers[0].facets}
        shared["common"] = len(peers) / len(ballots)
        for peer in peers:
            peer.signals.update(shared)
            peer.score = weigh(peer, weights)
        average = fmean([peer.score for peer in peers])
        for peer in peers:
            peer.score += pooled * (average - peer.score)
    return [max(ballot, key=lambda c: c.score, default=None) for ballot in ballots]


def _variety(peers: list[Candidate], facet: str) -> float:
    """Near 1 if all differ, and near 0 if none does. Some repeats are normal, and cost little."""
    distinct = len({peer.facets[facet] for peer in peers} - {""})
    return math.log(distinct + 0.5, len(peers) + 1) if distinct else 0


def _assign_spots(region: Region, ballot: list[Candidate]) -> None:
    """A spot is a path of tags, the classes or column at its end, and a rank among those alike."""
    seen: Counter[Hashable] = Counter()
    for candidate in ballot:
        # The record's own classes tell its state (odd, featured), not its layout.
        lineage = region.lineage(candidate.element)
        classes = [_steady(element.get("class", "")) for element in lineage[:-1][:2]]
        kind = candidate.part.kind if candidate.part and candidate.part.kind != "match" else ""
        cell = next((element for element in lineage[:2] if element.tag == "td"), None)
        column = None if cell is None else region.namesakes(cell).index(cell)
        key = (kind, column, *[str(element.tag) for element in lineage], *classes)
        seen[key] += 1
        candidate.spot = (key, seen[key])


@lru_cache(maxsize=4096)
def _steady(classes: str) -> str:
    return " ".join(_SERIAL_NUMBER.sub("", classes).split())
