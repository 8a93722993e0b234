"""Finding a record's title: the text that names it."""

import math
import re
from collections.abc import Iterator
from typing import ClassVar
from urllib.parse import unquote

from uwm.page import UNSEEN, Element, fold, visible_text
from uwm.page.text import INLINE
from uwm.wrapper.fields import hints
from uwm.wrapper.fields.finder import Field, Finder
from uwm.wrapper.fields.position import Part, Place, nth
from uwm.wrapper.fields.region import Region
from uwm.wrapper.fields.voting import Candidate, Weights

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_BOLD = frozenset({"b", "strong", "big"})
_TITLE_NAMES = hints.words("title name headline heading subject titre titel titulo")
_OTHER_NAMES = hints.words(
    "subtitle sub company employer seller dealer author authors user username brand category tag "
    "tags price date time location description desc snippet summary meta badge label btn button"
)
_WORD = re.compile(r"[^\W_]{2,}")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_USUAL_LENGTH = (20, 90)  # characters
_LONGEST = 400
_MOST_CANDIDATES = 40  # a title comes early


class TitleFinder(Finder):
    """Finds the field of a `title` rule."""

    weights: ClassVar[Weights] = {
        "common": 3.0,
        "varied": 2.5,
        "heading": 2.5,
        "linked": 1.5,
        "repeated_link": 0.5,  # the record links to the same address elsewhere
        "named": 1.5,  # a class such as `title`
        "misnamed": -1.5,  # a class such as `seller`
        "echoed": 1.5,  # its words recur in a link's address, or a picture's description
        "bold": 0.5,
        "letters": 2.0,  # not a price or a date
        "odd_length": -1.0,
        "late": -1.0,
        "lines": -2.0,  # it has several
        "composite": -1.0,  # it holds a link or heading, and more
        "fragment": -3.0,  # it is a little of a link or heading, or of a sentence
        "hidden": -2.0,
        "known": 6.0,  # an earlier wrapper read this value
    }

    def nominate(self, region: Region) -> list[Candidate]:
        return _Survey(region).candidates()

    def at(self, place: Place, region: Region) -> Field | None:
        for element in place.select(region):
            if element is not None and next(element.iterancestors(*UNSEEN), None) is not None:
                continue
            if title := _title(region, element, place.part):
                return Field(title, element)
        return None


class _Survey:
    """The texts of one record that could be its title, with their signals."""

    def __init__(self, region: Region) -> None:
        self._region = region
        self._passage = region.passage()
        self._hrefs = [link.get("href", "") for link in region.iter("a")]
        self._echoes = [_words(unquote(href)) for href in set(self._hrefs)]
        self._echoes += [_words(image.get("alt", "")) for image in region.iter("img")]

    def candidates(self) -> list[Candidate]:
        # Of nested elements with the same text, the innermost stands for them all.
        innermost = {span: element for element, span in self._passage.spans.items()}
        ballot = []
        for (start, end), element in list(innermost.items())[:_MOST_CANDIDATES]:
            if end - start <= _LONGEST:
                text = self._passage.text[start:end]
                ballot.append(self._candidate(text, element, None, start))
            if len(element):
                ballot.extend(self._parts(element, start))
        if len(self._region.elements) < len(self._region.nodes):
            ballot.extend(self._parts(None, 0))
        return ballot

    def _parts(self, element: Element | None, start: int) -> Iterator[Candidate]:
        """Yield the bare texts of an element that has other content too."""
        nodes = _content(self._region, element)
        if not any(isinstance(node, str) and not node.isspace() for node in nodes):
            return
        lines = _lines(nodes)
        if len(lines) > 1:
            for number, line in enumerate(lines[:3], 1):
                if any(isinstance(node, str) and not node.isspace() for node in line):
                    text = visible_text(*line)
                    yield self._candidate(text, element, Part("line", number), start)
        elif _has_affix(nodes):
            text = _title(self._region, element, Part("text"))
            yield self._candidate(text, element, Part("text"), start)

    def _candidate(
        self, text: str, element: Element | None, part: Part | None, start: int
    ) -> Candidate:
        passage, lineage = self._passage, self._region.lineage(element)
        span = passage.span(element)
        same = [outer for outer in lineage if passage.spans[outer] == span]
        link = next((outer for outer in lineage if outer.tag == "a"), None)
        heading = next((outer for outer in lineage if outer.tag in _HEADINGS), None)
        names = frozenset[str]().union(*map(hints.names, lineage[:-1][: len(same) + 1]))
        words = _words(text)
        shortest, longest = _USUAL_LENGTH
        length = len(text.encode()) if text > "\u2e80" else len(text) or 1
        several_lines = part is None and passage.line(span[0])[1] < span[1]
        signals = {
            "heading": heading is not None,
            "linked": link is not None and (self._share(text, link) if link in same else 0.7),
            "repeated_link": link is not None and self._hrefs.count(link.get("href", "")) > 1,
            "named": not names.isdisjoint(_TITLE_NAMES),
            "misnamed": not names.isdisjoint(_OTHER_NAMES),
            "echoed": max([len(words & echo) for echo in self._echoes], default=0)
            / max(len(words), 3),
            "bold": any(outer.tag in _BOLD for outer in same),
            "letters": min(len(_NOT_LETTERS.sub("", text)) / (0.6 * len(text) or 1), 1),
            "odd_length": math.log(max(shortest / length, length / longest, 1)),
            "late": start / len(passage.text),
            "lines": several_lines,
            "composite": part is None and heading is None and self._is_composite(element),
            "fragment": part is None and self._is_fragment(text, same, link, heading),
            "hidden": any(map(hints.is_hidden, lineage[:-1])),
        }
        return Candidate(text, element, signals, part)

    def _share(self, text: str, element: Element) -> float:
        start, end = self._passage.spans[element]
        return min(len(text) / (end - start), 1)

    def _is_composite(self, element: Element | None) -> bool:
        inner = () if element is None else element.iterdescendants("a", *_HEADINGS)
        return any(child in self._passage.spans for child in inner)

    def _is_fragment(
        self, text: str, same: list[Element], link: Element | None, heading: Element | None
    ) -> float:
        if not same or link in same or heading in same:
            return 0
        if heading is not None:
            return 1 - self._share(text, heading)
        outer = same[-1]
        if outer.tag not in INLINE:
            return 0
        start, end = self._passage.line(self._passage.spans[outer][0])
        return max(1 - len(text) / (end - start), 0)


def _title(region: Region, element: Element | None, part: Part | None) -> str:
    if part is None or part.kind == "match":
        text = region.text if element is None else visible_text(element)
        return text if element is None else _uncut(text, region, element)
    nodes = _content(region, element)
    if part.kind == "text":
        return fold(" ".join(node for node in nodes if isinstance(node, str)))
    return "".join(visible_text(*line) for line in nth(_lines(nodes), part.number))


def _uncut(text: str, region: Region, element: Element) -> str:
    """Sites that cut a long title short often give the whole of it as a tooltip."""
    if text.endswith(("...", "…")) and (stem := text.rstrip(".… ")):
        for holder in (*region.lineage(element), *element.iter("a")):
            if (whole := fold(holder.get("title", ""))).startswith(stem):
                return whole
    return text


def _content(region: Region, element: Element | None) -> list[Element | str]:
    if element is None:
        return list(region.nodes)
    nodes: list[Element | str] = [element.text] if element.text else []
    for child in element:
        nodes += (child, child.tail) if child.tail else (child,)
    return nodes


def _lines(nodes: list[Element | str]) -> list[list[Element | str]]:
    """Split at line breaks and around blocks, and keep the lines that have text."""
    lines: list[list[Element | str]] = [[]]
    for node in nodes:
        if isinstance(node, str) or node.tag in INLINE or node.tag == "img":
            lines[-1].append(node)
        else:
            lines += ([node], [])
    return [line for line in lines if visible_text(*line)]


def _has_affix(nodes: list[Element | str]) -> bool:
    """Whether one bare text has a label or a badge beside it, rather than highlights in it."""
    texts = [node for node in nodes if isinstance(node, str) and not node.isspace()]
    others = [node for node in nodes if not isinstance(node, str) and visible_text(node)]
    return len(texts) == 1 and bool(others) and all(n.tag in ("span", "small", "a") for n in others)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
