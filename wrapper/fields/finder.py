"""What the four kinds of attribute that have a position (value, title, link, image) share."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import ClassVar, NamedTuple

from uwm.page import Element
from uwm.wrapper.fields.position import Place, Position
from uwm.wrapper.fields.region import Region
from uwm.wrapper.fields.voting import Candidate, Weights, vote

_LOSSES_PER_WIN = 2  # beyond which a spot is taken to hold something else


class Field(NamedTuple):
    """An attribute as one record shows it. An empty value means that it shows none."""

    value: str
    element: Element | None


class Finder(ABC):
    """Finds one attribute: by its position when that is known, and else by a vote."""

    weights: ClassVar[Weights]
    pooled: ClassVar[float] = 1.0

    @abstractmethod
    def nominate(self, region: Region) -> list[Candidate]:
        """Return all that could be the attribute in one record, in page order."""

    @abstractmethod
    def at(self, place: Place, region: Region) -> Field | None:
        """Return what a place holds, or None if the record lacks the place."""

    def ballots(self, regions: Sequence[Region]) -> list[list[Candidate]]:
        """Return each record's candidates, when learning."""
        return [self.nominate(region) for region in regions]

    def elect(
        self, regions: Sequence[Region], ballots: Sequence[list[Candidate]]
    ) -> list[Candidate | None]:
        """Return each record's winner.

        A record has none if its best stands where the other records keep something else. So the
        postage never fills in for a missing price, nor the seller's link for a missing link.
        """
        winners = vote(regions, ballots, self.weights, self.pooled)
        balance: Counter[Hashable] = Counter()
        for ballot, winner in zip(ballots, winners, strict=True):
            for candidate in ballot:
                if winner and candidate.value == winner.value:
                    balance[candidate.spot] += _LOSSES_PER_WIN
                elif self.is_rival(candidate):
                    balance[candidate.spot] -= 1
        return [w if w and self.is_fit(w) and balance[w.spot] >= 0 else None for w in winners]

    def is_fit(self, candidate: Candidate) -> bool:
        """Whether a candidate would do if the record had no other."""
        return True

    def is_rival(self, loser: Candidate) -> bool:
        """Whether a candidate that lost shows that its spot holds something else."""
        return self.is_fit(loser)

    def field(self, region: Region, winner: Candidate) -> Field:
        """Return what a winner gives."""
        return Field(winner.value, winner.element)

    def search(self, region: Region) -> list[Candidate]:
        """Return the candidates of a record that has none of the attribute's places."""
        return self.nominate(region)

    def at_first(self, places: Sequence[Place], region: Region) -> Field | None:
        """Return the first value at any of the places, or None if the record lacks them all."""
        blank = None
        for place in places:
            if field := self.at(place, region):
                if field.value:
                    return field
                blank = field
        return blank

    def find(self, position: Position, regions: Sequence[Region]) -> list[Field | None]:
        """Return the attribute of each record."""
        fields = [self.at_first(position.places, region) for region in regions]
        lacking = [index for index, field in enumerate(fields) if field is None]
        if position.anywhere and lacking:
            rest = [regions[index] for index in lacking]
            ballots = [_without(self.search(region), position, region) for region in rest]
            for index, winner in zip(lacking, self.elect(rest, ballots), strict=True):
                fields[index] = self.field(regions[index], winner) if winner else None
        return [field if field and field.value else None for field in fields]


def _without(ballot: list[Candidate], position: Position, region: Region) -> list[Candidate]:
    if not ballot or not position.excepted:
        return ballot
    excepted = {element for place in position.excepted for element in place.select(region)}
    return [c for c in ballot if excepted.isdisjoint(region.lineage(c.element))]
