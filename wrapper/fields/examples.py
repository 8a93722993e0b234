"""Teaching by example: one record's value picks the column."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice

from uwm.errors import InputError
from uwm.ontology import Datatype, Rule, Value
from uwm.ontology.amounts import find_amounts
from uwm.ontology.dates import read_date
from uwm.wrapper.fields.cells import IMAGE, LINK, Cell, CellReader
from uwm.wrapper.fields.choosing import Chooser, best_known
from uwm.wrapper.fields.columns import Column, Grid
from uwm.wrapper.fields.features import Option, is_unseen, mean
from uwm.wrapper.fields.reading import reader_for
from uwm.wrapper.fields.selectors import Part, Position
from uwm.wrapper.fields.values import ValueReader

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_MOST_PLACES = 8  # of a value within its cell
_MOST_COMPARED = 300
_QUOTED = 80  # characters of the page's text in a message


class ExampleError(InputError):
    """No record shows an example's value."""

    def __init__(self, name: str, value: str, nearest: str = "") -> None:
        hint = f"The nearest text is {nearest!r}." if nearest else "Copy one from the page."
        super().__init__(f"No record shows {value!r}, the example for {name}. {hint}")
        self.name = name
        self.value = value
        self.nearest = nearest

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.name, self.value, self.nearest)


def shows(text: str, value: str) -> bool:
    """Whether a text holds an example as it would be typed: spaces, case and notation aside."""
    if (wanted := _squeezed(value)) and wanted in _squeezed(text):
        return True
    number = _number(value)
    return number is not None and any(each.value == number for each in find_amounts(text))


def taught_position(chooser: Chooser, rule: Rule, example: str) -> Position | None:
    """Return the position of the column that has `example`, or None if none has."""
    reader = reader_for(rule, chooser.context)
    options = chooser.options(reader) if rule.datatype is not Datatype.COLUMN else []
    if isinstance(reader, ValueReader):
        found = _with_value(chooser.grid, reader, options, example)
    elif rule.datatype in (Datatype.LINK, Datatype.IMAGE):
        found = [o for o in options if _has_address(o.column, reader, example)]
        found = found or [
            Option(c) for c in _addresses(chooser.grid, rule) if _has_address(c, reader, example)
        ]
    else:
        found = [Option(column) for column in _with_text(chooser.grid, reader, example)]
    return _position(chooser, reader, found[0], options) if found else None


def known_position(chooser: Chooser, rule: Rule, values: Sequence[Value]) -> Position | None:
    """Return the position of the column that gives most of the values that were read before."""
    reader, grid = reader_for(rule, chooser.context), chooser.grid
    options = chooser.options(reader) if rule.datatype is not Datatype.COLUMN else []
    found = list(options)
    shown = " ".join(region.text for region in grid.regions)
    examples = [
        f"{v:f}".rstrip("0").rstrip(".") if isinstance(v, float) else str(v) for v in values
    ]
    likely = sorted(examples[:_MOST_COMPARED], key=lambda example: example not in shown)
    for example in likely[:3]:
        if isinstance(reader, ValueReader):
            found += _with_value(grid, reader, [], example)
        elif rule.datatype in (Datatype.COLUMN, Datatype.TITLE):
            found += map(Option, islice(_with_text(grid, reader, example), _MOST_PLACES))
    best = best_known(chooser, reader, found, values)
    return _position(chooser, reader, best, options) if best else None


def nearest_text(grid: Grid, rule: Rule, example: str) -> str:
    """Return the cell that is most like an example which none equals."""
    columns = _addresses(grid, rule) or [each for each in grid.texts if each.is_bare]
    texts = dict.fromkeys(text[: 4 * _QUOTED] for each in columns for text in each.texts.values())
    matcher = SequenceMatcher(b=example.casefold()[: 4 * _QUOTED], autojunk=False)

    def likeness(text: str, is_quick: bool = False) -> float:
        matcher.set_seq1(text.casefold())
        return matcher.quick_ratio() if is_quick else matcher.ratio()

    likely = sorted(texts, key=lambda text: -likeness(text, is_quick=True))[: _MOST_PLACES * 4]
    return max(likely, key=likeness, default="")[:_QUOTED]


def _position(
    chooser: Chooser, reader: CellReader, best: Option, options: Sequence[Option]
) -> Position:
    """Return the position of a taught column, which no guess may overrule."""
    if options and best is options[0]:
        return chooser.written(reader, options, options)
    relatives = [Option(column) for column in chooser.grid.relatives(best.column)]
    position = chooser.written(reader, [best, *relatives], ())
    return Position(position.selectors, anywhere=reader.rule.datatype is Datatype.TITLE)


def _with_value(
    grid: Grid, reader: ValueReader, options: Sequence[Option], example: str
) -> list[Option]:
    """Return the columns in which a rule can be made to find the example, the likeliest first."""
    number = _number(example) if reader.needs_digit else None
    date = read_date(example) if reader.rule.datatype is Datatype.DATE else None

    def is_it(cell: Cell) -> bool:
        if number is not None:
            return number in (cell.value, *reader.values([cell])[reader.rule.name])
        if date is not None and date in reader.values([cell])[reader.rule.name]:
            return True
        return _squeezed(example) in (_squeezed(str(cell.value)), _squeezed(cell.text))

    if found := [option for option in options if any(map(is_it, option.cells.values()))]:
        first = min(min(i for i, cell in each.cells.items() if is_it(cell)) for each in found)
        return sorted(
            found, key=lambda each: not (first in each.cells and is_it(each.cells[first]))
        )
    columns = []
    for column in (each for each in grid.texts if each.is_bare or each.leaves <= _MOST_PLACES):
        for index in column.texts:
            text = reader.text(grid.regions[index], column.elements[index], column.parts)
            ways = [
                ("match", reader.matches(text)),
                ("number", reader.numbers(text) if number is not None else []),
            ]
            places = [
                (k, n, len(cells)) for k, cells in ways for n, c in enumerate(cells, 1) if is_it(c)
            ]
            if places:
                kind, rank, count = places[0]
                # A value that the rule's own words pass over is taken by its rank as a number.
                if kind == "match" and not reader.read(
                    grid.regions[index], column.elements[index], (*column.parts, Part(kind, rank))
                ):
                    kind, rank, count = places[-1]
                part = Part(kind, -1 if rank == count > 1 else rank)
                columns.append((index, len(text), column.with_parts(part)))
                break
    return [Option(column) for *_, column in sorted(columns, key=lambda each: each[:2])]


def _addresses(grid: Grid, rule: Rule) -> list[Column]:
    return {Datatype.LINK: grid.links, Datatype.IMAGE: grid.pictures}.get(rule.datatype, [])


def _has_address(column: Column, reader: CellReader, example: str) -> bool:
    wanted = reader.context.link(example)
    return any(
        example == href or wanted == reader.context.link(href) for href in column.texts.values()
    )


def _with_text(grid: Grid, reader: CellReader, example: str) -> Iterator[Column]:
    """Yield the columns that have the example as a cell, and then those that have it in one."""
    wanted = _squeezed(example)
    holding = [i for i, region in enumerate(grid.regions) if wanted in _squeezed(region.text)]
    whole, partial = [], []
    for column in (*grid.texts, *grid.notes):
        for index in column.texts if column in grid.notes else holding:
            text = column.text_in(index, column.elements[index]) if index in column.elements else ""
            if wanted not in (squeezed := _squeezed(text)) or not text:
                continue
            if squeezed == wanted:
                whole.append((_preference(column, index, text, example), column))
                break
            partial.append((len(text), index, column, text))
    yield from (column for _, column in sorted(whole, key=lambda each: each[0]))
    for _, _, column, text in sorted(partial, key=lambda each: each[:2])[:_MOST_PLACES]:
        if (part := _part_with(column, text, example)) is not None:
            yield part
    if reader.rule.datatype is Datatype.COLUMN and "/" in example:
        for columns, kind in ((grid.links, LINK), (grid.pictures, IMAGE)):
            yield from (c.with_parts(kind) for c in columns if _has_address(c, reader, example))
    # A title that is cut short or has a badge reads otherwise than it stands.
    for column in grid.texts if reader.rule.datatype is Datatype.TITLE else ():
        cells = (
            reader.read(grid.regions[i], column.elements[i], column.parts) for i in column.texts
        )
        if column.is_bare and any(cell and _squeezed(str(cell.value)) == wanted for cell in cells):
            yield column


def _preference(column: Column, index: int, text: str, example: str) -> tuple[float, ...]:
    """Return what sorts columns with one example: shown ones first, early, full and narrow."""
    is_one_of_many = any(slot.repeat for slot in column.holders) and column.outer is not None
    return (
        column in column.grid.notes,
        index,
        is_unseen(column),
        -round(len(column.texts) / len(column.grid.regions) * (0.6 if column.parts else 1), 1),
        "".join(text.split()) != "".join(example.split()),
        is_one_of_many,
        column.leaves,
    )


def _part_with(column: Column, text: str, example: str) -> Column | None:
    """Return the part of a column that leaves the example of one cell's text."""
    pattern = r"\s*".join(map(re.escape, "".join(example.split())[: 4 * _QUOTED]))
    found = re.search(rf"(?<![a-z\d]){pattern}(?![a-z\d])", text, re.IGNORECASE)
    if found is None:
        return None
    before, after, texts = text[: found.start()], text[found.end() :], column.texts.values()
    opening, closing = before.strip(), after.strip()
    parts: list[Part] = []
    if opening:
        if (
            mean(each.startswith(opening) for each in texts) > 0.5
            or opening.endswith((":", "："))
            or _is_phrase(opening, texts)
        ):
            parts.append(Part("after", text=opening))
        else:
            mark = _mark(before, at_end=True)
            is_last = not closing and mark not in found[0]
            if mark in found[0]:
                parts += [Part("after", text=mark)] * min(before.count(mark), _MOST_PLACES)
            else:
                parts.append(Part("split", -1 if is_last else before.count(mark) + 1, mark))
    if closing and _squeezed(rest := column.with_parts(*parts).cut(text)) != _squeezed(example):
        mark = _mark(after, at_end=False)
        if mean(each.endswith(closing) for each in texts) > 0.5 and len(texts) > 1:
            parts.append(Part("before", text=closing))
        elif mark in found[0]:
            parts += [Part("before", text=mark)] * min(
                rest.count(mark) - found[0].count(mark), _MOST_PLACES
            )
        else:
            parts.append(Part("split", 1, mark))
    part = column.with_parts(*parts)
    if _squeezed(part.cut(text)) != _squeezed(example):
        return None
    return part.by_label(opening) if parts[0] == Part("after", text=opening) else part


def _is_phrase(opening: str, texts: Iterable[str]) -> bool:
    return (
        " " in opening
        and opening[-1].isalpha()
        and sum(each.startswith(opening) for each in texts) > 1
    )


def _mark(text: str, at_end: bool) -> str:
    """Return the punctuation at one end of a text, with its spaces, or else a space."""
    edge = re.search(r"\s?[^\w\s]+\s?$" if at_end else r"^\s?[^\w\s]+\s?", text)
    mark = edge[0] if edge else " "
    # A dash parts two texts only with its spaces, since names have hyphens too.
    return mark if "-" in mark or "." in mark else mark.strip() or " "


def _squeezed(text: str) -> str:
    """Return a text as examples are compared: its letters and digits, if it has any."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return _NOT_ALPHANUMERIC.sub("", folded) or "".join(folded.split())


def _number(example: str) -> float | None:
    amounts = find_amounts(example.strip())
    return amounts[0].value if amounts and amounts[0].start < _MOST_PLACES * 2 else None
