"""Finding a record's title: the text that names it."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import ClassVar, NamedTuple
from urllib.parse import unquote

from uwm.page import Element
from uwm.wrapper.fields import hints
from uwm.wrapper.fields.finder import Field, Finder
from uwm.wrapper.fields.labels import caption
from uwm.wrapper.fields.links import addresses, is_side_link
from uwm.wrapper.fields.parts import bare_parts, text_at
from uwm.wrapper.fields.position import Part, Place
from uwm.wrapper.fields.region import Region, is_shown
from uwm.wrapper.fields.voting import Candidate, Weights, vote

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_BOLD = frozenset({"b", "strong", "big"})
_TITLE_NAMES = hints.words("title name headline heading subject topic titre titel titulo")
_OTHER_NAMES = hints.words(
    "subtitle sub company employer seller dealer author authors user username brand category tag "
    "tags price date time location description desc snippet summary meta badge label btn button"
)
_WORD = re.compile(r"[^\W_]{2,}")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_DATE = re.compile(r"(?:\w+,? )?(?:\w+\.? \d\d?\w{0,2}|\d\d?\w{0,2}\.? \w+\.?),? (?:19|20)\d\d")
_USUAL_LENGTH = (20, 90)  # characters
_USUAL_LETTERS = 0.6  # the least share of them in ordinary text
_LONGEST = 400
_MOST_ECHOES = 8
_MOST_CANDIDATES = 40  # a title comes early


class TitleFinder(Finder):
    """Finds the field of a `title` rule."""

    weights: ClassVar[Weights] = {
        "common": 3.0,
        "varied": 3.0,
        "reworded": 1.5,  # it differs between records in more than its digits
        "heading": 2.0,
        "top_heading": 1.0,  # none in the record outranks it or comes before it
        "linked": 1.5,  # to an address that differs between records
        "repeated_link": 0.5,  # the record links to the same address elsewhere
        "first_link": 0.5,  # the first in the record that has words
        "side_link": -1.5,  # to the page of a seller, an author or a category
        "named": 1.5,  # a class such as `title`
        "misnamed": -1.5,  # a class such as `seller`
        "echoed": 1.5,  # its words recur in a link's address or label, or a picture's description
        "bold": 0.5,
        "letters": 2.0,  # not a price or a date
        "dated": -3.0,  # it is a date and little else
        "odd_length": -1.0,
        "late": -1.5,
        "lines": -2.0,  # it has several
        "composite": -1.0,  # it holds a link, a heading or a label, and more
        "fragment": -3.0,  # it is a little of a link or heading, or of a sentence
        "hidden": -2.0,
        "unwritten": -3.5,  # it is only the description of a picture
        "known": 6.0,  # an earlier wrapper read this value
    }

    def nominate(self, region: Region) -> list[Candidate]:
        return _Survey(region).candidates()

    def at(self, place: Place, region: Region) -> Field | None:
        for element in place.select(region):
            if is_shown(element) and (title := text_at(region, element, place.part)):
                return Field(title, element)
        return None

    def elect(
        self, regions: Sequence[Region], ballots: Sequence[list[Candidate]]
    ) -> list[Candidate | None]:
        """Every record that has text has a title."""
        return vote(regions, ballots, self.weights, self.pooled)

    def field(self, region: Region, winner: Candidate) -> Field:
        return Field(text_at(region, winner.element, winner.part), winner.element)


class _Marks(NamedTuple):
    """What an element and those around it say of its text."""

    link: Element | None = None
    heading: Element | None = None
    hidden: bool = False
    bold: bool = False
    named: float = 0
    misnamed: float = 0


class _Survey:
    """The texts of one record that could be its title, with their signals."""

    def __init__(self, region: Region) -> None:
        self._region = region
        self._passage = region.passage()
        self._spans = self._passage.spans
        self._links = addresses(region.iter("a"))
        self._hrefs = Counter(self._links.values())
        worded = [element for element, (start, end) in self._spans.items() if end - start > 3]
        self._first_link = next((element for element in worded if element in self._links), None)
        headings = (element for element in worded if element.tag in _HEADINGS)
        self._top_heading = min(headings, key=lambda heading: str(heading.tag), default=None)
        own = (href for href in islice(self._hrefs, _MOST_ECHOES) if not is_side_link(href))
        self._echoes = [_words(unquote(href)) for href in own]
        images = islice(region.iter("img"), _MOST_ECHOES)
        self._echoes += [_words(image.get("alt", "")) for image in images]
        # A link that is stretched over a card has no text, and says in a label what it opens.
        wordless = (link for link in islice(self._links, _MOST_ECHOES) if link not in self._spans)
        self._echoes += [_words(link.get("aria-label", "")) for link in wordless]
        self._marks: dict[Element | None, _Marks] = {}

    def candidates(self) -> list[Candidate]:
        # Of nested elements with the same text, the innermost stands for them all.
        innermost = {span: element for element, span in self._spans.items()}
        ballot = []
        for (start, end), element in islice(innermost.items(), _MOST_CANDIDATES):
            if 1 < end - start <= _LONGEST and self._passage.count_lines(start, end) <= 3:
                ballot.append(self._candidate(self._passage.text[start:end], element, None))
            if len(element):
                ballot.extend(self._parts(element))
        if len(self._region.elements) < len(self._region.nodes):
            ballot.extend(self._parts(None))
        return [*ballot, *self._described_pictures()]

    def _parts(self, element: Element | None) -> list[Candidate]:
        parts = bare_parts(self._region, element)
        return [self._candidate(text, element, part, label) for part, label, text in parts]

    def _described_pictures(self) -> Iterator[Candidate]:
        for image in islice(self._region.iter("img"), 2):
            if text := text_at(self._region, image, Part("alt")):
                link = next(image.iterancestors("a"), image)
                signals = {"unwritten": 1.0, **_shape(text)}
                facets = _facets(text, self._links.get(link, ""))
                yield Candidate(text, image, signals, facets, Part("alt"))

    def _candidate(
        self, text: str, element: Element | None, part: Part | None, label: str = ""
    ) -> Candidate:
        marks, (start, end) = self._marked(element), self._passage.span(element)
        href = "" if marks.link is None else self._links[marks.link]
        words, names = _words(text), hints.words(label)
        is_whole = part is None and marks.heading is None
        signals = {
            "heading": marks.heading is not None,
            "top_heading": marks.heading is not None and marks.heading is self._top_heading,
            "first_link": marks.link is not None and marks.link is self._first_link,
            "repeated_link": self._hrefs[href] > 1,
            "side_link": bool(href) and is_side_link(href),
            "named": marks.named if names.isdisjoint(_TITLE_NAMES) else 1,
            "misnamed": marks.misnamed if names.isdisjoint(_OTHER_NAMES) else 1,
            "echoed": max([0, *[len(words & echo) for echo in self._echoes]]) / max(len(words), 3),
            "bold": marks.bold,
            "late": start / len(self._passage.text),
            "lines": is_whole and self._passage.count_lines(start, end) > 1,
            "composite": part is None and self._is_composite(element),
            "fragment": self._missing_share(len(text), element, marks),
            "hidden": marks.hidden,
        }
        return Candidate(text, element, signals | _shape(text), _facets(text, href), part)

    def _marked(self, element: Element | None) -> _Marks:
        if element is None or element not in self._spans:
            return _Marks()
        if element not in self._marks:
            parent = element.getparent()
            outer = self._marked(parent)
            # The record's own names are about the record. Others fade as the text narrows.
            inner = parent is not None and parent in self._spans
            names = hints.names(element) if inner else frozenset()
            if element.tag in ("td", "dd"):
                names |= hints.words(caption(element))
            kept = 1 if parent is None or self._spans.get(parent) == self._spans[element] else 0.5
            self._marks[element] = _Marks(
                element if element in self._links else outer.link,
                element if element.tag in _HEADINGS else outer.heading,
                outer.hidden or (inner and hints.is_hidden(element)),
                outer.bold or element.tag in _BOLD,
                outer.named * kept if names.isdisjoint(_TITLE_NAMES) else 1,
                outer.misnamed * kept if names.isdisjoint(_OTHER_NAMES) else 1,
            )
        return self._marks[element]

    def _is_composite(self, element: Element | None) -> bool:
        if element is None or not len(element):
            return False
        if element[0].tag == "span" and (element[0].text or "").rstrip().endswith(":"):
            return True
        if self._is_stack(element):
            return True
        return any(inner in self._spans for inner in element.iterdescendants("a", *_HEADINGS))

    def _is_stack(self, element: Element | None) -> bool:
        """Whether it is only spans with nothing between them, which a style sheet must part."""
        return (
            element is not None
            and not (element.text or "").strip()
            and self._marked(element).heading is None
            and sum(child in self._spans for child in element) > 1
            and all(child.tag == "span" for child in element if child in self._spans)
            and not any(child.tail for child in element[:-1])
        )

    def _missing_share(self, length: int, element: Element | None, marks: _Marks) -> float:
        """Return how much of its heading, or else of its line, a text leaves out."""
        span = self._passage.span(element)
        if element is not None and self._is_stack(element.getparent()):
            return 0
        if marks.link is not None and self._spans[marks.link] == span:
            start, end = span
        elif marks.heading is not None:
            start, end = self._spans[marks.heading]
        elif length == span[1] - span[0]:
            start, end = self._passage.line(span[0])
        else:
            return 0
        return max(1 - length / (end - start), 0)


def _shape(text: str) -> dict[str, float]:
    # A character of Chinese, Japanese or Korean says about as much as its three bytes would.
    length = len(text.encode()) if max(text) > "\u2e80" else len(text)
    shortest, longest = _USUAL_LENGTH
    return {
        "letters": min(len(_NOT_LETTERS.sub("", text)) / (_USUAL_LETTERS * len(text)), 1),
        "dated": _DATE.fullmatch(text) is not None,
        "odd_length": math.log(max(shortest / length, length / longest, 1)),
    }


def _facets(text: str, href: str) -> dict[str, str]:
    return {"varied": text, "reworded": _NOT_LETTERS.sub("", text), "linked": href}


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
