"""The columns that could be a title, a link, a picture or a named text, and their features.

A feature is a number from 0 to about 1. What each is worth is fitted, and stands in `weights.py`.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from urllib.parse import unquote

from uwm.ontology import Rule
from uwm.ontology.currencies import CURRENCY_SIGNS
from uwm.page import is_hidden
from uwm.page.classes import name_words
from uwm.page.hidden import is_for_screen_readers
from uwm.page.text import INLINE
from uwm.wrapper.fields.addresses import is_action, is_decoration, is_side_link, is_tiny, link_of
from uwm.wrapper.fields.alignment import Slot
from uwm.wrapper.fields.cells import HEADINGS, Cell
from uwm.wrapper.fields.columns import Column, Grid

_LEGAL_FORM = re.compile(
    r"\b(?:Ltda?|LTDA?|Limited|LL[CP]|Inc|Corp|plc|Pty|Pvt|GmbH|AG|KG|AB|Oy|SAS|SARL|SpA|Srl|Kft"
    r"|[BN]\.V|S\.[AL]|s\.r\.[ol]|z o\.o|A\.Ş|ООО|ТОВ|АО|ИП|ТОО|ФОП|SRL|AS|A/S|ApS|a\.s|Şti|Bhd"
    r"|TNHH|Group|& Co|& Sons)\b|^(?:PT|CV)\b|จำกัด"
    r"|公司|[式限同]会社|[(（][株주][)）]|㈜|주식회사"
)
_BYLINE = re.compile(r"(?:\w+ )?[Bb]y ")
_TITLE_NAMES = frozenset(name_words("title tit headline heading subject topic titre titel titulo"))
_NAME = frozenset({"name"})  # as often a firm's or a person's
_OTHER_NAMES = frozenset(
    name_words(
        "subtitle sub company employer seller dealer author authors user username brand category "
        "tag tags price date time location description desc snippet summary meta badge label btn "
        "button"
    )
)
_WORD = re.compile(r"[^\W_]{2,}")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_DATE = re.compile(r"(?:\w+,? )?(?:\w+\.? \d\d?\w{0,2}|\d\d?\w{0,2}\.? \w+\.?),? (?:19|20)\d\d")
_PEOPLE = re.compile(r"[A-Z][\w'-]+,? [A-Z]{1,2}[.,]|(?:[A-Z]{1,2}\.? ){1,2}[A-Z][\w'-]+,")
_TITLE_LENGTH = (20, 90)  # characters
_LONGEST = 400
_MOST_OPTIONS = 60  # a title comes early
_MOST_LEAVES = 3
_CELLS = 3  # of a column, from which the features of its texts are taken
_MOST_ECHOES = 8


@dataclass(eq=False)
class Option:
    """A column that an attribute could take, with the attribute's cell in each record."""

    column: Column
    features: dict[str, float] = field(default_factory=dict)
    cells: dict[int, Cell] = field(default_factory=dict)
    """Empty until needed, for the attributes that take a cell's whole text or address."""
    borrowed: set[int] = field(default_factory=set)
    """The records in which its cell only repeats that of a column within it."""
    score: float = 0.0


def variety(values: Iterable[object]) -> float:
    """Near 1 if all differ, and near 0 if none does. Some repeats are normal, and cost little."""
    found = list(values)
    distinct = len(set(found) - {""})
    return math.log(distinct + 0.5, len(found) + 1) if distinct else 0


def mean(values: Iterable[float]) -> float:
    """Return the mean, or 0 of nothing."""
    found = list(values)
    return sum(found) / len(found) if found else 0


def firm_share(texts: Iterable[str]) -> float:
    """Return 1 if half of some texts have a legal form, as firms' names do, or else less."""
    return min(2 * mean(_LEGAL_FORM.search(text) is not None for text in texts), 1)


def is_unseen(column: Column) -> bool:
    """Whether a column is hidden from all readers, within a record that is not."""
    elements = (slot.first for slot in column.slots if not column.grid.is_record(slot))
    return any(is_hidden(each) and not is_for_screen_readers(each) for each in elements)


def title_options(grid: Grid, others: Sequence[Rule] = ()) -> Iterator[Option]:
    """Yield the columns that could name their records. `others` are the `column` rules."""
    links = {column.slot: column for column in grid.links}
    echoes = _Echoes(grid)
    columns = [c for c in grid.texts if c.is_bare or c.leaves <= _MOST_LEAVES][:_MOST_OPTIONS]
    columns = [c for c in columns if any(len(text) > 1 for text in c.texts.values())]
    columns = [c for c in columns if not _is_cut_by_highlights(c)]
    # A label or a figure is a title only where there is nothing else.
    worded = [c for c in columns if not c.is_constant and letter_share(_first(c)) > 0.3]
    is_enough = any(
        len(c.texts) == len(grid.regions) and len(_first(c)) > _TITLE_LENGTH[0] for c in worded
    )
    columns = worded if is_enough else columns
    marks = {c: (slot_among(c, HEADINGS), link_on(c, links)) for c in columns}
    worded = [c for c in columns if len(_first(c)) > 3]
    headings = [heading for c in worded if (heading := marks[c][0])]
    top_heading = min((str(slot.first.tag) for slot in headings), default=None)
    first_link = next((link for c in worded if (link := marks[c][1])), None)
    for column in columns:
        heading, link = marks[column]
        cells = list(islice(column.texts.items(), _CELLS))
        if min(len(text) for _, text in cells) > _LONGEST:
            continue
        features = _text_features(column, cells, echoes) | _link_features(link, grid)
        features |= {
            "heading": heading is not None,
            "top_heading": heading is not None and heading.first.tag == top_heading,
            "first_link": link is not None and link is first_link,
            "named": _naming(column, _TITLE_NAMES),
            "called_name": _naming(column, _NAME),
            "misnamed": _naming(column, _OTHER_NAMES),
            "other_rule": any(rule.is_named_by(column.markup) for rule in others),
            "bold": slot_among(column, ("b", "strong", "big")) is not None,
            "late": mean(_lateness(grid.regions[i].text, text) for i, text in cells[:2]),
            "lines": not column.parts and heading is None and _has_lines(column),
            "composite": _is_composite(column, marks, heading, link),
            "fragment": _missing_share(column, cells, heading, link),
            "hidden": any(is_hidden(s.first) for s in column.slots if not grid.is_record(s)),
        }
        yield Option(column, features)
    for column in grid.notes:
        if column.parts[0].kind == "alt" and (cells := list(islice(column.texts.items(), _CELLS))):
            features = _text_features(column, cells, None)
            yield Option(column, features | {"unwritten": 1})


def link_options(grid: Grid, title: Sequence[Column]) -> Iterator[Option]:
    """Yield the columns of links. `title` has the columns that the title is in."""
    links = {column.slot: column for column in grid.links}
    on_title = [link for column in title if (link := link_on(column, links, or_inside=True))]
    titled = {index: href for link in reversed(on_title) for index, href in link.texts.items()}
    for at, column in enumerate(each for each in grid.links if each.texts):
        index, href = next(iter(column.texts.items()))
        element = column.elements[index]
        shown = "" if element is None else element.get("class", "")
        features = _link_features(column, grid) | {
            "common": len(column.texts) / len(grid.regions),
            "titled": mean(titled.get(i) == each for i, each in column.texts.items()),
            "on_title": column in on_title,
            "pictured": element is not None and next(element.iter("img"), None) is not None,
            "first": at == 0,
            "action": is_action(f"{href} {shown}"),
            "in_page": href.startswith("#"),
            "scripted": element is not None and element.tag != "a",
        }
        yield Option(column, features)


def image_options(grid: Grid) -> Iterator[Option]:
    """Yield the columns of pictures that are more than icons."""
    columns = [each for each in grid.pictures if each.texts and not is_tiny(each.slot.first)]
    for at, column in enumerate(columns):
        index, source = next(iter(column.texts.items()))
        features = {
            "common": len(column.texts) / len(grid.regions),
            "varied": variety(column.texts.values()),
            "linked": slot_among(column, ("a",)) is not None,
            "first": at == 0,
            "decoration": is_decoration(column.slot.elements[index], source),
        }
        yield Option(column, features)


class _Echoes:
    """The words in each record's own addresses and its pictures' descriptions."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._found: dict[int, list[set[str]]] = {}

    def share(self, index: int, text: str) -> float:
        """Return the greatest share of a text's words that one of those has."""
        if index not in self._found:
            grid = self._grid
            links = [c.slot.elements[index] for c in grid.links if index in c.slot.elements]
            texts = [unquote(h) for h in map(link_of, links[:_MOST_ECHOES]) if not is_side_link(h)]
            texts += [
                link.get("aria-label", "") for link in links if not link.text and not len(link)
            ]
            texts += [c.texts.get(index, "") for c in grid.notes[:_MOST_ECHOES]]
            self._found[index] = [_words(each) for each in set(texts) if each]
        words = _words(text)
        return max([0, *[len(words & echo) for echo in self._found[index]]]) / max(len(words), 3)


def _text_features(
    column: Column, cells: list[tuple[int, str]], echoes: _Echoes | None
) -> dict[str, float]:
    texts = [text for _, text in cells]
    letters = [_NOT_LETTERS.sub("", text) for text in texts]
    return {
        "common": len(column.texts) / len(column.grid.regions),
        "varied": variety(column.texts.values()),
        "reworded": variety(letters),
        "letters": mean(map(letter_share, texts)),
        "dated": mean(_DATE.fullmatch(text) is not None for text in texts),
        "odd_length": mean(odd_length(text, _TITLE_LENGTH) for text in texts),
        "echoed": mean(echoes.share(*cell) for cell in cells[:2]) if echoes else 0,
        "priced": mean(_has_price(text) for text in texts),
        "labelled": bool(column.opening or (len(texts) > 1 and all(map(_BYLINE.match, texts)))),
        "firm": firm_share(column.texts.values()),
        "people": mean(_PEOPLE.match(text) is not None for text in texts),
    }


def _has_price(text: str) -> bool:
    return not CURRENCY_SIGNS.isdisjoint(text)


def _link_features(link: Column | None, grid: Grid) -> dict[str, float]:
    if link is None or not link.texts:
        return {}
    index, href = next(iter(link.texts.items()))
    return {
        "linked": variety(link.texts.values()),
        "repeated_link": any(
            o is not link and o.texts.get(index) == href for o in grid.links[:_MOST_OPTIONS]
        ),
        "side_link": is_side_link(href),
    }


def slot_among(column: Column, tags: Sequence[str]) -> Slot | None:
    """Return the nearest slot at or around a column that has one of the tags."""
    return next((slot for slot in column.slots if slot.first.tag in tags), None)


def link_on(column: Column, links: dict[Slot, Column], or_inside: bool = False) -> Column | None:
    """Return the column of the link that a column's text is in."""
    slots = list(column.slots)
    if or_inside:
        slots += [slot for inner in column.inner for slot in inner.holders]
    return next(
        (links[s] for s in slots if s in links and s.first.tag == "a" and links[s].texts), None
    )


def _naming(column: Column, words: frozenset[str]) -> float:
    """Return 1 if a column has one of the names, and half as much for each box out that has."""
    strength = 1.0
    is_headed = (
        column.parts
        or column.opening
        or (column.holders and column.holders[-1].first.tag in ("td", "dd"))
    )
    if is_headed and not words.isdisjoint(name_words(" ".join(column.labels[:1]))):
        return 1
    if column.parts and column.parts[0].kind == "line":
        first = next(iter(column.texts.values()))
        if not words.isdisjoint(name_words(first.partition(":")[0])) and ":" in first:
            return 1
    current: Column | None = column
    while current is not None and strength > 0.2:
        if not words.isdisjoint(name_words(current.raw_markup)):
            return strength
        current, strength = current.outer, strength / 2
    return 0


def _is_cut_by_highlights(column: Column) -> bool:
    """Whether a column is only the words around, or within, what a search has marked."""
    outer = column.outer
    if outer is None or not outer.is_bare:
        return False
    return any(each.slot.first.tag == "mark" for each in outer.inner if not each.parts) or (
        column.is_in_prose and not _has_lines(outer) and any(part.number for part in column.parts)
    )


def _has_lines(column: Column) -> bool:
    blocks = (each for each in column.inner if not each.parts and each.holders)
    return any(each.parts and each.parts[0].kind == "line" for each in column.inner) or (
        len(column.inner) > 1 and any(each.holders[-1].first.tag not in INLINE for each in blocks)
    )


def _is_composite(
    column: Column,
    marks: dict[Column, tuple[Slot | None, Column | None]],
    heading: Slot | None,
    link: Column | None,
) -> bool:
    """Whether it holds a link or a heading and more, or is only a stack of spans."""
    if any(marks.get(each, (heading, link)) != (heading, link) for each in column.inner):
        return True
    return heading is None and _is_stack(column)


def _is_stack(column: Column) -> bool:
    """Whether it is only elements with nothing between them, which a style sheet must part."""
    return not column.is_bare and not any(
        each.holders[-1].first.tail for each in column.inner[:-1] if each.holders
    )


def _missing_share(
    column: Column, cells: list[tuple[int, str]], heading: Slot | None, link: Column | None
) -> float:
    """Return how much of its heading, or else of its line, a text leaves out."""
    outer = column.outer
    if (
        outer is None
        or _is_stack(outer)
        or (link and not column.parts and link.slot in column.holders)
    ):
        return 0
    if not (heading and heading in outer.slots) and _has_lines(outer):
        is_inline = column.holders and column.holders[-1].first.tag in INLINE and not column.parts
        if not (is_inline and column.slot.repeat) and not (
            column.parts and column.parts[0].kind == "text"
        ):
            return 0
    wholes = [(len(text), len(outer.text_in(i, outer.elements[i]))) for i, text in cells[:2]]
    return mean(max(1 - part / whole, 0) for part, whole in wholes if whole)


def _first(column: Column) -> str:
    return next(iter(column.texts.values()))


def _lateness(record: str, text: str) -> float:
    return max(record.find(text[:20]), 0) / max(len(record), 1)


def letter_share(text: str) -> float:
    """Return 1 for ordinary text, and less the more of it is digits and signs."""
    return min(len(_NOT_LETTERS.sub("", text)) / (0.6 * len(text)), 1)


def odd_length(text: str, usual: tuple[int, int]) -> float:
    """Return 0 for a text of the usual length, and more the further it is from that."""
    # A character of Chinese, Japanese or Korean says about as much as its three bytes would.
    length = len(text) if text.isascii() or max(text) <= "\u2e80" else len(text.encode())
    return math.log(max(usual[0] / length, length / usual[1], 1))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
