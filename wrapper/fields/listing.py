"""The columns that say something, each once and with a name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from uwm.ontology import Datatype, Rule
from uwm.ontology.relations import RECORD_ATTRIBUTES
from uwm.page import Element
from uwm.page.classes import is_generated, is_styling, lasting_stem, markup_names, name_words
from uwm.wrapper.fields.addresses import is_action, is_decoration, is_tiny
from uwm.wrapper.fields.cells import IMAGE, LINK, Cell, Context, TextReader
from uwm.wrapper.fields.choosing import Chooser
from uwm.wrapper.fields.columns import CellKind, Column, Grid
from uwm.wrapper.fields.features import Option, is_unseen, mean
from uwm.wrapper.fields.selectors import Position

MAX_COLUMNS = 1000
"""Of one list. PostgreSQL allows a table 1,600, and SQLite 2,000."""

_FEW = 4  # texts in a table's cell, for it to be one value
_SENTENCE = 45  # characters
_MANY_RECORDS = 8
_LONGEST_NAME = 36
# Latin letters that Unicode does not take apart into a plain letter and an accent.
_UNACCENTED = str.maketrans(dict(zip("łøđðıħ", "loddih", strict=True)) | {"æ": "ae", "œ": "oe"})
_NOT_NAME = re.compile(r"[^a-z0-9]+")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_FIGURE = re.compile(r"\d[\d.,]*")
_YEAR = re.compile(r"\b\d{4}\b")
_LOOKS = re.compile(
    r"(?:opacity|align|truncate|whitespace|cursor|font|leading|overflow|line|inline|absolute|rounded"
    r"|pull|float|hidden|hover|gap|self|shrink|grow|break|min|max|capitalize|uppercase|bold)(?:-|$)"
)
_WORD = re.compile(r"[^\W\d]{2}")
_TAG_NAMES = {"time": "time", "address": "address", "cite": "source"} | {
    f"h{level}": "heading" for level in range(1, 7)
}


@dataclass(frozen=True)
class ListedColumn:
    """One column of a page's records."""

    name: str
    """No other column of the page has it, and it can be an attribute's."""
    kind: CellKind
    position: Position | str
    """For a column of JSON, its key."""
    values: list[str | None]
    """The text or the address in each record. Any of them serves as an example."""
    elements: list[Element | None]
    attribute: str | None = None
    """The rule that took the column, if one did."""


def other_columns(
    chooser: Chooser, taken: Mapping[str, Sequence[Cell | None]], reserved: Iterable[str]
) -> Iterator[tuple[str, Column, Position]]:
    """Yield the columns that no attribute has, each with a new name and its position.

    `taken` has the attributes' cells in the grid's records. No name will be among `reserved`.
    """
    grid, names = chooser.grid, {*reserved, *RECORD_ATTRIBUTES}
    said = _Said()
    for cells in taken.values():
        said.add({i: _shown(cell, chooser.context) for i, cell in enumerate(cells) if cell})
    for column in _telling(grid):
        texts = dict(column.texts)
        for relative in grid.relatives(column):
            texts |= relative.texts
        if column.kind != "text":
            texts = {i: link for i, href in texts.items() if (link := chooser.context.link(href))}
        if len(names) < MAX_COLUMNS and texts and not said.has(texts):
            said.add(texts)
            name = _unique(_name(column), names)
            reader = TextReader(Rule(name, Datatype.COLUMN), chooser.context)
            yield name, column, chooser.written(reader, [Option(column)], ())


class _Said:
    """The texts that each record's columns have given so far."""

    def __init__(self) -> None:
        self._columns: dict[tuple[int, str], list[Mapping[int, str]]] = {}

    def add(self, texts: Mapping[int, str]) -> None:
        for cell in texts.items():
            self._columns.setdefault(cell, []).append(texts)

    def has(self, texts: Mapping[int, str]) -> bool:
        """Whether one earlier column has nearly all of these."""
        others = {
            id(o): o for cell in list(texts.items())[:2] for o in self._columns.get(cell, ())[:20]
        }
        return any(
            mean(o.get(i) == text for i, text in texts.items()) > 0.9 for o in others.values()
        )


def _shown(cell: Cell, context: Context) -> str:
    """Return the text that an attribute accounts for: all of its cell's, if that is little more."""
    if not cell.text:
        is_address = (
            cell.element is not None and " " not in str(cell.value) and "/" in str(cell.value)
        )
        return (is_address and context.link(str(cell.value))) or str(cell.value)
    rest = cell.text[: cell.span[0]] + cell.text[cell.span[1] :]
    is_more = len(_ALPHANUMERIC.findall(rest)) > (12 if isinstance(cell.value, float) else 0)
    return str(cell.value) if is_more else cell.text


def _telling(grid: Grid) -> Iterator[Column]:
    """Yield the columns that are a value, and neither a label, a control nor part of a sentence."""
    if grid.texts:
        yield from _values_in(grid.texts[0])
    for column in grid.links:
        hrefs = list(column.texts.values())
        is_varied = (
            len({urlsplit(href)[:4] for href in hrefs if "[" not in href}) > 1
            or len(grid.regions) == 1
        )
        if hrefs and is_varied and not is_action(hrefs[0]) and not _is_later(column):
            yield column.with_parts(LINK)
    for column in grid.pictures:
        if column.texts and not column.is_constant and not _is_later(column):
            index, source = next(iter(column.texts.items()))
            picture = column.slot.elements[index]
            if not is_tiny(picture) and not is_decoration(picture, source):
                yield column.with_parts(IMAGE)


def _values_in(column: Column) -> Iterator[Column]:
    """Yield the columns that a reader would call values, of one column and those within it."""
    inner = [each for each in column.inner if not each.parts and each.texts]
    kinds = {each.parts[0].kind for each in column.inner if each.parts}
    is_one_line = column.is_bare and "line" not in kinds and not column.grid.is_record(column.slot)
    is_cell = any(slot.first.tag == "td" for slot in column.holders) and column.leaves <= _FEW
    if _is_running_text(column):
        yield from filter(_says_something, [column.without_label()])
        return
    if not column.inner or column.is_prose or is_one_line or is_cell or _is_uneven_list(column):
        segments = [] if column.inner else column.segments
        # The label of `Ref: A1 · Shelf 3` is its first segment's, and no name for the whole.
        wholes = [] if segments and column.opening else [column]
        yield from filter(_says_something, (each.without_label() for each in wholes + segments))
        if column.is_prose or _is_uneven_list(column):
            yield from filter(_says_something, inner[:1] if _is_uneven_list(column) else ())
            return
        if column.opening and len(inner) == 1:
            return
    elif column.is_list and not column.has_digits:
        yield from filter(_says_something, [column])
    for each in column.inner:
        if not each.parts:
            yield from _values_in(each) if each.is_regular or not column.is_bare else ()
        elif _is_own_value(each, kinds) and _says_something(each):
            yield each.without_label()


def _is_running_text(column: Column) -> bool:
    """Whether a column is one description, which only its lines or its bullet points divide."""
    lined = [each for each in column.inner if each.parts[:1] and each.parts[0].kind == "line"]
    pieces = [each for each in lined or column.inner if each.texts]
    if len(pieces) < 2 or column.grid.is_record(column.slot):
        return False
    if lined:
        is_plain = all(
            each.parts or each.is_in_prose or not each.is_regular for each in column.inner
        )
    else:
        is_plain = all(e.holders and e.holders[-1].repeat and not e.inner for e in pieces)
    texts = (text for each in pieces for text in each.texts.values())
    return is_plain and not any(e.opening for e in pieces) and mean(map(len, texts)) > _SENTENCE


def _is_own_value(part: Column, kinds: set[str]) -> bool:
    """Whether a part is the one way to list a bare text: as its line, or else by itself."""
    kind, number, _ = part.parts[0]
    if "line" in kinds:
        return kind == "line" and number > 0
    return kind == "text" and not number and not part.is_constant and "tail" not in kinds


def _is_uneven_list(column: Column) -> bool:
    """Whether a column is a list of like things, such as tags, whose number varies."""
    inner = [each for each in column.inner if not each.parts and each.holders]
    if not all(each.holders[-1].repeat and not each.holders[-1].clue for each in inner):
        return False
    if len(inner) < 3 or column.grid.is_record(column.slot):
        return False
    is_uneven = len(inner[-1].texts) < 0.5 * len(inner[0].texts)
    return is_uneven and all(not each.inner or each.is_bare for each in inner)


def _says_something(column: Column) -> bool:
    texts = column.texts
    if not any(map(_ALPHANUMERIC.search, texts.values())) or _is_later(column):
        return False
    if any(slot.first.tag in ("button", "label") for slot in column.slots) and column.is_constant:
        return False
    if not column.is_constant:
        return not is_unseen(column) or len(texts) > 0.5 * len(column.grid.regions)
    # A text that never changes is a label or a control, unless the page names it as a value.
    outer = column.outer
    is_label = outer is not None and len(outer.inner) == 2 and not outer.grid.is_record(outer.slot)
    is_label = is_label and outer is not None and not all(each.is_constant for each in outer.inner)
    is_control = any(slot.first.tag == "a" for slot in column.holders)
    is_everywhere = len(texts) == len(column.grid.regions)
    if next(iter(texts.values())).endswith((":", "：")) or is_unseen(column) or is_control:
        return False
    return not is_everywhere or bool(column.labels) or (not is_label and bool(_markup_name(column)))


def _is_later(column: Column) -> bool:
    """Whether a column is a later one of a kind, or what only one of many records has."""
    records, count = len(column.grid.regions), len(column.texts)
    if count == 1 and records >= _MANY_RECORDS and not column.opening:
        return column.kind != "text" or not column.labels
    if column.kind != "text":
        # A second link may lead to the seller, but a second picture is only another view.
        most = 2 if column.kind == "link" else 1
        return count < 0.3 * records or any(slot.repeat > most for slot in column.slots)
    return count < 0.5 * records and any(slot.repeat > 3 for slot in column.slots)


def _name(column: Column) -> str:
    """Return a column's name: from its head or label, else from its markup, else from its kind."""
    name = (
        next(filter(None, map(_identifier, _steady_labels(column))), "")
        if column.kind == "text"
        else ""
    )
    name = name or _markup_name(column) or _shared_word(column)
    if column.kind != "text":
        return name if name.endswith(column.kind) else f"{name}_{column.kind}".strip("_")
    tags = (_TAG_NAMES.get(str(slot.first.tag)) for slot in column.holders)
    return name or next(filter(None, tags), "column")


def _steady_labels(column: Column) -> list[str]:
    """Return the labels that are no values themselves, as the date in a tooltip is."""
    index, text = next(reversed(column.texts.items()))
    element, labels = column.elements[index], column.labels
    if element is None or not labels:
        return labels
    grid = column.grid
    first, first_text = next(iter(column.texts.items()))
    own = grid.labels.words(grid.regions[first], column.slot.elements[first], first_text).split(
        " | "
    )
    last = grid.labels.words(grid.regions[index], element, text).split(" | ")
    steady = (each for each in labels if each in last or (each not in own and len(each) > 2))
    return [each for each in steady if not _YEAR.search(each) or column.slot.first.tag == "td"]


def _shared_word(column: Column) -> str:
    """Return the one word that most cells have beside their number, as in `3 Bathrooms`."""
    words = Counter(
        _identifier(_FIGURE.sub("", t)) for t in column.texts.values() if _FIGURE.search(t)
    )
    word, count = words.most_common(1)[0] if words and column.kind == "text" else ("", 0)
    return word if 2 * count > len(column.texts) and word.count("_") < 2 else ""


def _markup_name(column: Column) -> str:
    slots = column.holders if column.kind == "text" else column.slots[:-1][:2]
    for slot in slots:
        element = slot.first
        for name in (element.get("itemprop", ""), *markup_names(element).split()):
            stem = lasting_stem(name) if is_generated(name) else name
            if stem and not is_styling(stem) and not _LOOKS.match(stem):
                # Of `card__seller-name--big`, the part that is the element's own is `seller-name`.
                own = stem.partition("--")[0].rstrip("_").rpartition("__")[2]
                if found := _identifier(" ".join(name_words(own)[-3:])):
                    return found
    return ""


def _identifier(label: str) -> str:
    """Return `home_town` for `Home town`, or nothing if a label has no Latin words."""
    latin = label.casefold().translate(_UNACCENTED)
    plain = unicodedata.normalize("NFKD", latin).encode("ascii", "ignore").decode()
    name = _NOT_NAME.sub("_", plain).strip("_")[:_LONGEST_NAME].rstrip("_")
    if not _WORD.search(name) and not (name and label.isascii()):
        return ""
    return name if name[0].isalpha() else f"n{name}"[:_LONGEST_NAME]


def _unique(name: str, names: set[str]) -> str:
    """Return the name, with a number if it is taken, and add that to `names`."""
    number = 1 if name not in names else 2
    # Doubling first keeps the search short in a table whose columns all have one name.
    while number > 1 and f"{name}_{2 * number}" in names:
        number *= 2
    while number > 1 and f"{name}_{number}" in names:
        number += 1
    names.add(unique := name if number == 1 else f"{name}_{number}")
    return unique
