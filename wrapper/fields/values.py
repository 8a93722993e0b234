"""Choosing among a rule's matches: today's price, not the old one, the postage or an instalment."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from typing import ClassVar

from uwm.ontology import Datatype, Rule
from uwm.ontology.rules import Found
from uwm.page import Element
from uwm.wrapper.fields import hints
from uwm.wrapper.fields.amounts import (
    ASIDE_NAMES,
    CONTEXT,
    FORMER_NAMES,
    compare_amounts,
    ends_range,
    is_aside,
)
from uwm.wrapper.fields.finder import Field, Finder
from uwm.wrapper.fields.labels import caption, drawn_match, labelled_match
from uwm.wrapper.fields.passage import Passage, Search
from uwm.wrapper.fields.position import Part, Place, nth
from uwm.wrapper.fields.region import Region, is_shown
from uwm.wrapper.fields.voting import Candidate, Weights, weigh

_PROMINENT = frozenset({"b", "strong", "ins", "big", "h1", "h2", "h3", "h4", "h5", "h6"})
_DASH = 5  # characters between the ends of a range
_NEAR = 3  # levels of elements around a match that describe it
_MOST_MATCHES = 24  # of one rule in one record; later ones are in running text

_Acceptor = Callable[[Search, Region, Element, str], Found | None]


class ValueFinder(Finder):
    """Finds the field of a `string`, `number` or `date` rule."""

    pooled = 0.5
    weights: ClassVar[Weights] = {
        "common": 2.0,
        "varied": 1.0,
        "alone": 2.0,  # the share of its element's text that the match takes
        "named": 2.0,  # the markup or text around it has the rule's name
        "prominent": 0.5,
        "first": 0.5,
        "struck": -6.0,
        "hidden": -3.0,
        "aside": -3.0,  # named as an old price, postage, a saving or an instalment
        "undercut": -2.0,  # a somewhat lower amount stands beside it
        "reduced": 2.0,  # it is that lower amount
        "upper": -3.0,  # it ends a range that the match before it starts
        "dwarfed": -1.0,  # the record has a far higher amount
        "known": 6.0,  # an earlier wrapper read this value
    }

    def __init__(self, rule: Rule, timeout: float) -> None:
        self._rule = rule
        # The records of a list repeat many of their texts.
        self._find = lru_cache(maxsize=256)(partial(rule.find, timeout=timeout))
        self._name = hints.words(rule.name)
        # A rule called `postage` or `old_price` wants just what others avoid.
        self._wants_aside = not self._name.isdisjoint(ASIDE_NAMES)
        self._wants_former = not self._name.isdisjoint(FORMER_NAMES)

    def nominate(self, region: Region) -> list[Candidate]:
        passage = region.passage()
        matches = passage.find(self._find)
        matches = [*matches, *self._lone(region, matches, labelled_match)]
        return self._candidates(region, passage, matches)

    def ballots(self, regions: Sequence[Region]) -> list[list[Candidate]]:
        """A rule that matches in few records may expect other spacing, or a unit that is drawn."""
        ballots = super().ballots(regions)
        empty = [region for region, ballot in zip(regions, ballots, strict=True) if not ballot]
        for resort in (self._respaced, self._drawn) if 2 * len(empty) >= len(regions) else ():
            if any(map(resort, empty[:2])):
                return [b or resort(region) for region, b in zip(regions, ballots, strict=True)]
        return ballots

    def search(self, region: Region) -> list[Candidate]:
        # Most records that get here have no value, and their plain text tells so at less cost.
        if not self._find(region.text):
            return []
        passage = region.passage()
        ballot = self._candidates(region, passage, passage.find(self._find))
        return [c for c in ballot if "aside" not in c.signals]

    def at(self, place: Place, region: Region) -> Field | None:
        shown = [
            (element, passage)
            for element in place.select(region)
            if (passage := region.passage(element)).text and is_shown(element)
        ]
        matched = [
            (element, passage, matches)
            for element, passage in shown
            if (matches := self._matches(passage, place.part))
        ] or list(self._read_otherwise(region, shown, place.part))
        if not matched:
            return Field("", shown[0][0]) if shown else None
        if len(matched) == len(matched[0][2]) == 1:
            return self._sole(region, matched[0][1], matched[0][2][0])
        ballot = [c for _, text, found in matched for c in self._candidates(region, text, found)]
        for later in ballot[1:]:
            later.signals.pop("first", None)
        best = max(ballot, key=lambda candidate: weigh(candidate, self.weights), default=None)
        return self.field(region, best) if best and self.is_fit(best) else None

    def is_fit(self, candidate: Candidate) -> bool:
        return "struck" not in candidate.signals

    def is_rival(self, loser: Candidate) -> bool:
        # A price that lost to its own reduction is still the price in other records.
        return self.is_fit(loser) and "undercut" not in loser.signals

    def _sole(self, region: Region, passage: Passage, found: Found) -> Field | None:
        """Return a place's only match, unless on this record it has become the old price."""
        holder = passage.holder(found.value_start, found.value_start + 1)
        if not self._wants_former:
            for element in region.lineage(holder, _NEAR):
                if hints.is_struck(element):
                    return None
                if _is_former(element.get("class")):
                    for other in self.nominate(region):
                        if "reduced" in other.signals:
                            return Field(other.value, other.element)
        return Field(found.text, holder)

    def _respaced(self, region: Region) -> list[Candidate]:
        for passage in region.passage().respaced():
            if matches := passage.find(self._find):
                return self._candidates(region, passage, matches)
        return []

    def _drawn(self, region: Region) -> list[Candidate]:
        return self._candidates(region, region.passage(), self._lone(region, [], drawn_match))

    def _lone(self, region: Region, matches: list[Found], accept: _Acceptor) -> list[Found]:
        """Return the record's lone numbers that are outside `matches`, but can be accepted."""
        if self._rule.datatype is not Datatype.NUMBER:
            return []
        passage = region.passage()
        found = {}
        for element, (start, end) in passage.spans.items():
            if end - start > CONTEXT or not passage.text[end - 1].isdigit():
                continue
            if not any(match.start < end and match.end > start for match in matches):
                text = passage.text[start:end]
                if lone := accept(self._find, region, element, text):
                    found[end] = Found(lone.start + start, end, lone.text, lone.start + start)
        return list(found.values())

    def _read_otherwise(
        self, region: Region, shown: list[tuple[Element | None, Passage]], part: Part | None
    ) -> Iterator[tuple[Element | None, Passage, list[Found]]]:
        """Try labels and other spacing, where the rule matches nothing as the texts stand."""
        for element, passage in shown:
            if element is not None and (
                lone := labelled_match(self._find, region, element, passage.text)
                or drawn_match(self._find, region, element, passage.text)
            ):
                yield element, passage, [lone]
                continue
            for other in passage.respaced():
                if matches := self._matches(other, part):
                    yield element, other, matches
                    break

    def _matches(self, passage: Passage, part: Part | None) -> list[Found]:
        matches = passage.find(self._find)
        if part is None:
            return matches
        if part.kind == "match":
            return nth(matches, part.number)
        if part.kind == "line":
            line = nth(passage.line_starts, part.number)
            return [m for m in matches if [passage.line(m.start)[0]] == line]
        return [m for m in matches if passage.is_own_text(m.value_start)]

    def _candidates(
        self, region: Region, passage: Passage, matches: list[Found]
    ) -> list[Candidate]:
        matches = [found for found in matches[:_MOST_MATCHES] if found.text]
        ballot = [self._candidate(region, passage, found) for found in matches]
        if ballot:
            ballot[0].signals["first"] = 1
        if len(ballot) > 1:
            _number_matches(passage, matches, ballot)
            for (earlier, found), candidate in zip(pairwise(matches), ballot[1:], strict=True):
                if 0 <= found.start - earlier.end <= _DASH and ends_range(passage, found):
                    candidate.signals["upper"] = 1
            if self._rule.datatype is Datatype.NUMBER and not self._wants_aside:
                compare_amounts(passage, matches, ballot)
        return ballot

    def _candidate(self, region: Region, passage: Passage, found: Found) -> Candidate:
        holder = passage.holder(found.start, found.end)
        line, span = passage.line(found.start), passage.span(holder)
        start, end = max(line[0], span[0]), max(min(line[1], span[1]), found.end)
        signals = {"alone": (found.end - found.start) / (end - min(start, found.start))}
        lineage = region.lineage(passage.holder(found.value_start, found.value_start + 1))
        names = frozenset[str]().union(*map(hints.names, lineage[:-1][:_NEAR]))
        if lineage and lineage[0].tag in ("td", "dd"):
            names |= hints.words(caption(lineage[0]))
        nearby = passage.text[max(start, found.start - CONTEXT) : min(end, found.end + CONTEXT)]
        struck = any(map(hints.is_struck, lineage[:_NEAR]))
        flags = {
            "named": self._name <= names | hints.words(nearby) or (struck and self._wants_former),
            "prominent": any(element.tag in _PROMINENT for element in lineage),
            "hidden": any(map(hints.is_hidden, lineage[:-1])),
            "struck": struck and not self._wants_former,
            "aside": not self._wants_aside and is_aside(passage, found, names),
        }
        signals.update({name: 1.0 for name, raised in flags.items() if raised})
        if flags["named"] and self._wants_aside:
            signals["named"] = 2  # All else about such a sum speaks for the price beside it.
        return Candidate(found.text, holder, signals, {"varied": found.text})


def _number_matches(passage: Passage, matches: list[Found], ballot: list[Candidate]) -> None:
    """Note each match's rank in its element, where that has several."""
    for found, candidate in zip(matches, ballot, strict=True):
        start, end = passage.span(candidate.element)
        inside = [other for other in matches if start <= other.start < end]
        if len(inside) > 1 and found in inside:
            rank = inside.index(found) + 1
            candidate.part = Part("match", -1 if rank == len(inside) else rank)


@lru_cache(maxsize=4096)
def _is_former(classes: str | None) -> bool:
    return not hints.words(classes or "").isdisjoint(FORMER_NAMES)
