"""Choosing among a rule's matches: today's price, not the old one, the postage or an instalment."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from statistics import median
from typing import ClassVar

from uwm.ontology import Datatype, Rule
from uwm.ontology.numbers import read_number
from uwm.ontology.rules import Found
from uwm.page import UNSEEN, Element
from uwm.wrapper.fields import hints
from uwm.wrapper.fields.finder import Field, Finder
from uwm.wrapper.fields.joints import CURRENCY
from uwm.wrapper.fields.labels import column_head, labelled_match
from uwm.wrapper.fields.passage import Passage
from uwm.wrapper.fields.position import Part, Place, nth
from uwm.wrapper.fields.region import Region
from uwm.wrapper.fields.voting import Candidate, Weights, weigh

# How sites name, in their markup, an amount that is not the price.
_ASIDE_NAMES = hints.words(
    "old oldprice was original previous prev before former compare rrp msrp uvp retail "
    "shipping ship postage delivery fee fees save saving savings deposit "
    "installment installments instalment monthly finance financing unit"
)
# And how they introduce or follow it, in the text.
_ASIDE_BEFORE = re.compile(
    r"(?:\b(?:was|rrp|msrp|uvp|pvp|statt|vorher|avant|au lieu de|antes|prima|van|list(?: price)?"
    r"|(?:reg|orig|retail|old)\w*\.?(?: price)?|save|saving|spar\w+(?: sie)?|économi\w+|ahorr\w+"
    r"|ex\.? (?:tax|vat)|deposit|over|\d+ ?x(?: de)?)[\s:]*"
    r"|(?:shipping|postage|delivery|versand\w*|livraison|env[ií]o|frete|fee)s? ?: ?|\+ ?|[-−])$",
    re.IGNORECASE,
)
_ASIDE_AFTER = re.compile(
    r" ?(?:off|rabatt|shipping|postage|delivery|p&p|versand\w*|(?:de )?(?:livraison|env[ií]o|frete)"
    r"|deposit|(?:/|per|pro) ?(?:\d+ ?)?(?:k?g|m?l|oz|lb|m²|m2|м²|sq|count|unit|100))\b(?! ?:)",
    re.IGNORECASE,
)
_RANGE = re.compile(r"\d\D{0,4}(?:[-–—~]|\b(?:to|bis|à|a|tot|do)) ?$")
_MONEY = re.compile(CURRENCY)
_PROMINENT = frozenset({"b", "strong", "ins", "big", "h1", "h2", "h3", "h4", "h5", "h6"})
_CONTEXT = 24  # characters either side of a match
_NEAR = 3  # levels of ancestors whose names describe a match
_MOST_MATCHES = 24  # of one rule in one record; later ones are in running text
_DEEPEST_CUT = 0.35  # an amount below this share of another is no reduced price
_MARGIN = 3.0  # by which a record's best match may trail the usual winner and still count


class ValueFinder(Finder):
    """Finds the field of a `string`, `number` or `date` rule."""

    pooled = 0.5
    weights: ClassVar[Weights] = {
        "common": 2.0,
        "varied": 1.0,
        "alone": 2.0,  # the share of its element's text that the match takes
        "named": 1.5,  # the markup around it has the rule's name
        "prominent": 0.5,
        "first": 0.5,
        "struck": -6.0,
        "hidden": -1.5,
        "aside": -3.0,  # named as an old price, postage, a saving or an instalment
        "undercut": -3.0,  # a somewhat lower amount stands beside it
        "dwarfed": -1.0,  # the record has a far higher amount
        "known": 6.0,  # an earlier wrapper read this value
    }

    def __init__(self, rule: Rule, timeout: float) -> None:
        self._rule = rule
        # The records of a list repeat many of their texts.
        self._find = lru_cache(maxsize=256)(partial(rule.find, timeout=timeout))
        self._name = hints.words(rule.name)
        # A rule called `postage` or `old_price` wants just what others avoid.
        self._wants_aside = not self._name.isdisjoint(_ASIDE_NAMES)

    def nominate(self, region: Region) -> list[Candidate]:
        passage = region.passage()
        matches = passage.find(self._find)
        if self._rule.datatype is Datatype.NUMBER:
            matches = [*matches, *self._labelled(region, matches)]
        return self._candidates(region, passage, matches)

    def ballots(self, regions: Sequence[Region]) -> list[list[Candidate]]:
        """A rule that matches in few records may expect other spacing between their nodes."""
        ballots = super().ballots(regions)
        empty = [region for region, ballot in zip(regions, ballots, strict=True) if not ballot]
        if 2 * len(empty) < len(regions) or not any(map(self._respaced, empty[:2])):
            return ballots
        return [b or self._respaced(region) for region, b in zip(regions, ballots, strict=True)]

    def search(self, region: Region) -> list[Candidate]:
        # Most records that get here have no value, and their plain text tells so at less cost.
        if not self._find(region.text):
            return []
        passage = region.passage()
        ballot = self._candidates(region, passage, passage.find(self._find))
        return [c for c in ballot if "struck" not in c.signals and "aside" not in c.signals]

    def at(self, place: Place, region: Region) -> Field | None:
        shown = [
            (element, passage)
            for element in place.select(region)
            if (passage := region.passage(element)).text and not self._is_void(region, element)
        ]
        matched = [
            (element, passage, matches)
            for element, passage in shown
            if (matches := self._matches(passage, place.part))
        ] or list(self._read_otherwise(region, shown, place.part))
        if not matched:
            return Field("", shown[0][0]) if shown else None
        element, passage, matches = matched[0]
        if len(matched) == len(matches) == 1:
            holder = passage.holder(matches[0].value_start, matches[0].value_start + 1)
            void = holder is not element and self._is_void(region, holder)
            return None if void else Field(matches[0].text, element)
        ballot = [c for _, text, found in matched for c in self._candidates(region, text, found)]
        for later in ballot[1:]:
            later.signals.pop("first", None)
        best = max(ballot, key=lambda candidate: weigh(candidate, self.weights), default=None)
        return None if best is None or "struck" in best.signals else Field(best.value, best.element)

    def elect(
        self, regions: Sequence[Region], ballots: Sequence[list[Candidate]]
    ) -> list[Candidate | None]:
        """A record with only a poor match, at a spot that mostly loses, has no value."""
        winners = super().elect(regions, ballots)
        scores = [winner.score for winner in winners if winner]
        floor = median(scores) - _MARGIN if scores else 0
        balance = Counter(c.spot for ballot in ballots for c in ballot)
        for winner in filter(None, winners):
            balance[winner.spot] -= 2
        return [
            None
            if winner is None
            or "struck" in winner.signals
            or (winner.score < floor and balance[winner.spot] >= 0)
            else winner
            for winner in winners
        ]

    def _is_void(self, region: Region, element: Element | None) -> bool:
        """Whether an element is struck out, or inside something that is never shown."""
        if element is None:
            return False
        if next(element.iterancestors(*UNSEEN), None) is not None:
            return True
        return not self._wants_aside and any(map(hints.is_struck, region.lineage(element, _NEAR)))

    def _respaced(self, region: Region) -> list[Candidate]:
        for passage in region.passage().respaced():
            if matches := passage.find(self._find):
                return self._candidates(region, passage, matches)
        return []

    def _labelled(self, region: Region, matches: list[Found]) -> list[Found]:
        """Return the record's lone numbers that the rule matches together with their labels."""
        passage = region.passage()
        found = {}
        for element, (start, end) in passage.spans.items():
            if end - start > _CONTEXT or not passage.text[end - 1].isdigit():
                continue
            if not any(match.start < end and match.end > start for match in matches):
                text = passage.text[start:end]
                if lone := labelled_match(self._find, region, element, text):
                    found[end] = Found(lone.start + start, end, lone.text, lone.start + start)
        return list(found.values())

    def _read_otherwise(
        self, region: Region, shown: list[tuple[Element | None, Passage]], part: Part | None
    ) -> Iterator[tuple[Element | None, Passage, list[Found]]]:
        """Try labels and other spacing, where the rule matches nothing as the texts stand."""
        for element, passage in shown:
            if element is not None and (
                lone := labelled_match(self._find, region, element, passage.text)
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
            if self._rule.datatype is Datatype.NUMBER and not self._wants_aside:
                _compare_amounts(passage, matches, ballot)
        return ballot

    def _candidate(self, region: Region, passage: Passage, found: Found) -> Candidate:
        holder = passage.holder(found.start, found.end)
        line, span = passage.line(found.start), passage.span(holder)
        start, end = max(line[0], span[0]), max(min(line[1], span[1]), found.end)
        signals = {"alone": (found.end - found.start) / (end - min(start, found.start))}
        lineage = region.lineage(passage.holder(found.value_start, found.value_start + 1))
        names = frozenset[str]().union(*map(hints.names, lineage[:-1][:_NEAR]))
        if lineage and lineage[0].tag == "td":
            names |= hints.words(column_head(lineage[0]))
        before = passage.text[max(0, found.start - _CONTEXT) : found.start]
        aside = bool(
            _MONEY.search(passage.text, found.start, found.end)
            and (
                not names.isdisjoint(_ASIDE_NAMES)
                or _ASIDE_BEFORE.search(before)
                or _ASIDE_AFTER.match(passage.text, found.end, line[1])
            )
        )
        struck = any(map(hints.is_struck, lineage[:_NEAR]))
        flags = {
            "named": self._name <= names or (self._wants_aside and (aside or struck)),
            "prominent": any(element.tag in _PROMINENT for element in lineage),
            "hidden": any(map(hints.is_hidden, lineage[:-1])),
            "struck": struck and not self._wants_aside,
            "aside": aside and not self._wants_aside,
        }
        signals.update({name: 1.0 for name, raised in flags.items() if raised})
        return Candidate(found.text, holder, signals, {"varied": found.text})


def _number_matches(passage: Passage, matches: list[Found], ballot: list[Candidate]) -> None:
    """Note each match's rank in its element, where that has several."""
    for found, candidate in zip(matches, ballot, strict=True):
        start, end = passage.span(candidate.element)
        inside = [other for other in matches if start <= other.start < end]
        if len(inside) > 1 and found in inside:
            rank = inside.index(found) + 1
            candidate.part = Part("match", -1 if rank == len(inside) else rank)


def _compare_amounts(passage: Passage, matches: list[Found], ballot: list[Candidate]) -> None:
    """Even with no word or style to say so, a price drops, and postage is small beside it."""
    amounts = [
        (found, candidate, read_number(found.text) or 0)
        for found, candidate in zip(matches, ballot, strict=True)
        if _MONEY.search(passage.text, found.start, found.end)
        and "struck" not in candidate.signals
        and not _RANGE.search(passage.text, max(found.start - _CONTEXT, 0), found.start)
    ]
    for found, candidate, amount in amounts:
        for other_found, other, other_amount in amounts:
            if "aside" in other.signals:
                continue
            if amount < _DEEPEST_CUT * other_amount:
                candidate.signals["dwarfed"] = 1
            between = max(other_found.start - found.end, found.start - other_found.end)
            if (
                _DEEPEST_CUT * amount <= other_amount < amount
                and between <= _CONTEXT
                and (other.element is None or other.element.tag != "td")
            ):
                candidate.signals["undercut"] = other.signals["alone"]
