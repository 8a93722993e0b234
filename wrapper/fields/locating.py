"""Learning positions: the records vote, and the winners are described in a few places."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from uwm.ontology import Datatype, Rule, Rules, Value
from uwm.ontology.numbers import read_number
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import Element
from uwm.wrapper.fields.describing import descriptions
from uwm.wrapper.fields.finder import Finder
from uwm.wrapper.fields.kinds import finder_for, positioned
from uwm.wrapper.fields.position import Place, Position
from uwm.wrapper.fields.region import Region
from uwm.wrapper.fields.voting import Candidate

_VOTERS = 12
_UNUSUAL_VOTERS = 12
_MOST_PLACES = 4
_LONG = 3  # steps


def locate(
    regions: Sequence[Region],
    rules: Rules,
    known: Sequence[Mapping[str, Value]] = (),
    timeout: float = MATCH_SECONDS,
) -> dict[str, Position]:
    """Return a position for each rule that has one: all but `text` and `boolean` rules.

    `known` are rows that an earlier wrapper read from the same site. Places that give their values
    are preferred, so that a repaired wrapper reads what the old one did.
    """
    typical, unusual = _voters(regions)
    positions = {}
    titles: dict[Region, Element | None] = {}
    for rule in positioned(rules):
        finder = finder_for(rule, titles, timeout)
        voters = typical if rule.datatype.is_structural else typical + unusual
        ballots = finder.ballots(voters)
        if known and "known" in finder.weights:
            _recognise(ballots, rule, known)
        winners = finder.elect(voters, ballots)
        if rule.datatype is Datatype.TITLE:
            titles.update({r: w.element for r, w in zip(voters, winners, strict=True) if w})
        positions[rule.name] = _Election(rule, finder, voters, ballots, winners).position()
    return {rule.name: positions[rule.name] for rule in rules if rule.name in positions}


def _voters(regions: Sequence[Region]) -> tuple[list[Region], list[Region]]:
    """Return a fair sample of the records, and one of each size that the sample lacks.

    A record of another size may have another layout, as one with a reduced price has.
    """
    # The multiples of the golden ratio fall in step with no pattern, such as a grid's columns.
    shuffled = sorted(range(len(regions)), key=lambda index: index * 0.6180339887 % 1)
    typical = [regions[index] for index in sorted(shuffled[:_VOTERS])]
    sizes = {len(list(region.iter())): region for region in reversed(regions)}
    for region in typical:
        sizes.pop(len(list(region.iter())), None)
    return typical, list(sizes.values())[:_UNUSUAL_VOTERS]


def _recognise(
    ballots: Iterable[list[Candidate]], rule: Rule, known: Sequence[Mapping[str, Value]]
) -> None:
    values = {row.get(rule.name) for row in known}
    for ballot in ballots:
        for candidate in ballot:
            is_number = rule.datatype is Datatype.NUMBER
            value = read_number(candidate.value) if is_number else candidate.value
            candidate.signals["known"] = value in values


@dataclass
class _Election:
    """The outcome of a vote, to be turned into a position that reproduces it."""

    rule: Rule
    finder: Finder
    regions: Sequence[Region]
    ballots: Sequence[list[Candidate]]
    winners: Sequence[Candidate | None]

    def position(self) -> Position:
        places: tuple[Place, ...] = ()
        wrong = self._misread(places, len(self.regions))
        for spot, _ in Counter(w.spot for w in self.winners if w).most_common(2 * _MOST_PLACES):
            if len(places) < _MOST_PLACES and (example := self._example(spot, wrong)):
                places, wrong = self._improved(places, wrong, *example)
        return Position(places, excepted=self._rivals())

    def _example(self, spot: Hashable, among: Iterable[int]) -> tuple[Region, Candidate] | None:
        """Return a record that `spot` won, against as many rivals as can be had."""
        won = [(i, w) for i in among if (w := self.winners[i]) and w.spot == spot]
        if not won:
            return None
        index, winner = max(won, key=lambda entry: len(self.ballots[entry[0]]))
        return self.regions[index], winner

    def _improved(
        self, places: tuple[Place, ...], wrong: list[int], region: Region, winner: Candidate
    ) -> tuple[tuple[Place, ...], list[int]]:
        """Add the description of `winner` that leaves the fewest records misread."""
        best = places, wrong
        # One description cannot be expected to mend the records that have another layout.
        enough = sum((w := self.winners[i]) is None or w.spot != winner.spot for i in wrong)
        for place in self._descriptions(region, winner):
            for trial in dict.fromkeys([(*places, place), (place, *places)]):
                misread = self._misread(trial, len(best[1]))
                if len(misread) < len(best[1]):
                    best = trial, misread
            if len(best[1]) <= enough:
                break
        return best

    def _descriptions(self, region: Region, winner: Candidate) -> Iterator[Place]:
        """Yield places that give `winner`. Long ones, and those that take in rivals, come last."""
        rivals = {
            element
            for loser in self.ballots[self.regions.index(region)]
            if loser.value != winner.value and self.finder.is_rival(loser)
            for element in region.lineage(loser.element)
        } - {winner.element}
        risky = []
        for place in descriptions(region, winner.element, winner.part, self.rule.name):
            # A match needs its rank only if it is not the likeliest in its element.
            ranked = place.part is not None and place.part.kind == "match"
            for form in (place._replace(part=None), place) if ranked else (place,):
                if len(form.steps) > _LONG or not rivals.isdisjoint(form.select(region)):
                    risky.append(form)
                elif self._gives(form, region, winner):
                    yield form
        yield from (place for place in risky if self._gives(place, region, winner))

    def _gives(self, place: Place, region: Region, winner: Candidate) -> bool:
        field = self.finder.at(place, region)
        return field is not None and self._agrees(field.value, field.element, winner)

    def _misread(self, places: Sequence[Place], most: int) -> list[int]:
        """Return the records in which the places miss the winner, but no more than `most`."""
        wrong = []
        for index, (region, winner) in enumerate(zip(self.regions, self.winners, strict=True)):
            value, element = self.finder.at_first(places, region) or ("", None)
            if not (self._agrees(value, element, winner) if winner else not value):
                wrong.append(index)
                if len(wrong) >= most:
                    break
        return wrong

    def _agrees(self, value: str, element: Element | None, winner: Candidate) -> bool:
        if self.rule.datatype is Datatype.TITLE:
            return bool(value) and element is winner.element
        return value == winner.value

    def _rivals(self) -> tuple[Place, ...]:
        """Describe the spots, such as the postage's, that hold matches but never the value."""
        won = {winner.spot for winner in self.winners if winner}
        lost: dict[Hashable, list[tuple[Region, Candidate]]] = {}
        for region, ballot, winner in zip(self.regions, self.ballots, self.winners, strict=True):
            # A record has many other texts, links and pictures: name only those known to mislead.
            if winner and self.rule.datatype.is_structural:
                continue
            for loser in ballot:
                differs = winner is None or loser.value != winner.value
                if differs and loser.spot not in won and self.finder.is_rival(loser):
                    lost.setdefault(loser.spot, []).append((region, loser))
        rivals = []
        for losers in sorted(lost.values(), key=len, reverse=True)[: _MOST_PLACES - 1]:
            region, loser = losers[0]
            places = descriptions(region, loser.element, None, self.rule.name)
            rivals.append(next((p for p in places if p.steps and self._spares_winners(p)), None))
        return tuple(dict.fromkeys(filter(None, rivals)))

    def _spares_winners(self, place: Place) -> bool:
        return not any(
            element in region.lineage(winner.element)
            for region, winner in zip(self.regions, self.winners, strict=True)
            if winner
            for element in place.select(region)
        )
