"""The way in: choosing the columns for some rules, reading rows, and listing a page's columns."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import filterfalse
from types import MappingProxyType
from typing import Any, NamedTuple

from uwm.errors import InputError
from uwm.ontology import Datatype, Rule, Rules, Value
from uwm.ontology.relations import attribute_name, attributes_of, with_examples
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import Page
from uwm.wrapper.fields.cells import Cell, Context, TextReader
from uwm.wrapper.fields.choosing import Chooser
from uwm.wrapper.fields.columns import Grid
from uwm.wrapper.fields.examples import (
    ExampleError,
    known_position,
    nearest_text,
    shows,
    taught_position,
)
from uwm.wrapper.fields.listing import ListedColumn, other_columns
from uwm.wrapper.fields.reading import find_cells, find_matches, has_position, read_rows, reader_for
from uwm.wrapper.fields.region import Region
from uwm.wrapper.fields.selectors import Position

_NOTHING: Mapping[str, Any] = MappingProxyType({})
# How many records are aligned: for the rules, and where a rare column may be the one that is meant.
_TYPICAL, _UNUSUAL = 6, 5
_MANY = 100
_SERIAL = re.compile(r"\d{4}")


class Choice(NamedTuple):
    """Which columns a list's attributes took."""

    rules: Rules
    """The given rules, and a `column` rule for each column that was taught or added."""
    positions: dict[str, Position]
    usual: tuple[str, ...]
    """The attributes that every record seems to have."""


def choose(
    regions: Sequence[Region],
    rules: Rules,
    page: Page | None = None,
    *,
    examples: Mapping[str, str] = _NOTHING,
    known: Sequence[Mapping[str, Value]] = (),
    earlier: Mapping[str, Position] = _NOTHING,
    all_columns: bool = False,
    timeout: float = MATCH_SECONDS,
) -> Choice:
    """Return a position for each rule that has one: all but `text` and `boolean` rules.

    `examples` map attributes to values that some record shows. `known` rows and `earlier` positions
    are an earlier wrapper's: columns that give those values are preferred, and they find a taught
    column again when its example has left the page. Otherwise that raises ExampleError.
    """
    examples = {attribute_name(name): value for name, value in examples.items()}
    rules = with_examples(rules, examples)
    context = Context(regions, page, None, timeout)
    # A repair has to give every known value again, so it looks at more of the records.
    sample = sample_of(regions, _MANY // 2, _MANY // 4) if known else sample_of(regions)
    chooser = Chooser(Grid(sample, context.labels), rules, context)
    wide = chooser
    if (examples or all_columns or any(map(is_added, rules))) and len(regions) > len(
        chooser.grid.regions
    ):
        wide = _wide_chooser(rules, context, examples.values())
    positions: dict[str, Position] = {}
    usual = []
    for rule in sorted(rules, key=lambda rule: rule.datatype is not Datatype.TITLE):
        values = list(dict.fromkeys(v for row in known if (v := row.get(rule.name)) is not None))
        if rule.name in examples or (is_added(rule) and (values or rule.name in earlier)):
            position = _taught(wide, rule, examples.get(rule.name), values, earlier.get(rule.name))
            chooser.title = chooser.title if wide is chooser else []
        elif has_position(rule):
            position = chooser.position(rule, known)
        else:
            continue
        positions[rule.name] = position
        if len(regions) > 2 and position.selectors and _is_watched(rule, examples):
            cells = find_cells(reader_for(rule, context), position, chooser.grid.regions)
            usual += [rule.name] if all(cells) else []
    if all_columns:
        others = other_columns(wide, _cells(rules, positions, wide), attributes_of(rules))
        positions |= {name: position for name, _, position in others}
        rules = with_columns(rules, positions)
    names = [rule.name for rule in rules if rule.name in positions]
    return Choice(rules, {n: positions[n] for n in names}, tuple(n for n in names if n in usual))


def read(
    regions: Sequence[Region],
    rules: Rules,
    positions: Mapping[str, Position],
    page: Page,
    locale: str | None = None,
    timeout: float = MATCH_SECONDS,
) -> list[dict[str, Value]]:
    """Return a row for each record. For an attribute with no position, one is chosen on the spot.

    `locale` settles numbers and dates that read two ways. `timeout` is for one match of a rule.
    """
    positions = completed(regions, rules, positions, page, timeout)
    return read_rows(rules, positions, Context(regions, page, locale, timeout))


def read_texts(
    rule: Rule,
    texts: Sequence[str | None],
    page: Page,
    locale: str | None = None,
    timeout: float = MATCH_SECONDS,
) -> dict[str, Sequence[Value]]:
    """Return a rule's values in texts that are known to be its cells, and its derived ones."""
    reader = reader_for(rule, Context((), page, locale, timeout))
    return reader.values([reader.read_text(text) if text else None for text in texts])


def completed(
    regions: Sequence[Region],
    rules: Rules,
    positions: Mapping[str, Position],
    page: Page,
    timeout: float,
) -> Mapping[str, Position]:
    """Return the positions, with one for each rule that lacks it."""
    lacking = tuple(rule for rule in rules if has_position(rule) and rule.name not in positions)
    if not lacking:
        return positions
    titles = tuple(r for r in rules if r.datatype is Datatype.TITLE and r not in lacking)
    return {**choose(regions, titles + lacking, page, timeout=timeout).positions, **positions}


def attribute_cells(
    regions: Sequence[Region],
    rules: Rules,
    positions: Mapping[str, Position],
    page: Page,
    timeout: float = MATCH_SECONDS,
) -> dict[str, list[Cell | None]]:
    """Return each record's cell for each attribute but the whole `text`."""
    positions = completed(regions, rules, positions, page, timeout)
    context = Context(regions, page, None, timeout)
    return {
        rule.name: find_cells(reader_for(rule, context), positions[rule.name], regions)
        if has_position(rule)
        else list(find_matches(rule, context))
        for rule in rules
        if rule.datatype is not Datatype.TEXT
    }


def list_columns(
    regions: Sequence[Region],
    rules: Rules,
    positions: Mapping[str, Position],
    page: Page,
    timeout: float = MATCH_SECONDS,
) -> list[ListedColumn]:
    """Return the columns that the attributes took, and then all others that say something."""
    positions = completed(regions, rules, positions, page, timeout)
    context = Context(regions, page, None, timeout)
    wide = _wide_chooser(rules, context, ())
    listed = []
    for rule in filter(has_position, rules):
        cells = find_cells(reader_for(rule, context), positions[rule.name], regions)
        kind = str(rule.datatype) if rule.datatype in (Datatype.LINK, Datatype.IMAGE) else "text"
        if any(cells):
            listed.append(_listed(rule.name, kind, positions[rule.name], cells, context, rule.name))
    for name, column, position in other_columns(
        wide, _cells(rules, positions, wide), attributes_of(rules)
    ):
        cells = find_cells(TextReader(Rule(name, Datatype.COLUMN), context), position, regions)
        listed.append(_listed(name, column.kind, position, cells, context))
    return listed


def with_columns(rules: Rules, names: Iterable[str]) -> Rules:
    """Return `rules`, and a `column` rule for each of the names that has no rule."""
    known = attributes_of(rules)
    return with_examples(rules, [name for name in names if name not in known])


def is_added(rule: Rule) -> bool:
    """Whether a rule stands for a column that was taught or added, and is in no rule file."""
    return rule.extra and not rule.words and rule.datatype in (Datatype.COLUMN, Datatype.LINK)


def _taught(
    chooser: Chooser,
    rule: Rule,
    example: str | None,
    values: Sequence[Value],
    earlier: Position | None,
) -> Position:
    """Return a taught column's position: by its known values, its example, or where it was."""
    if not has_position(rule):
        raise InputError(f"{rule.name} is read from the whole record, so it takes no example.")
    if example is not None and not example.strip():
        raise InputError(f"The example for {rule.name} is empty. Give a value that a record shows.")
    if example is not None and (position := taught_position(chooser, rule, example)):
        return position
    if values and (position := known_position(chooser, rule, values)):
        return position
    if earlier is not None:
        reader = reader_for(rule, chooser.context)
        is_there = any(find_cells(reader, Position(earlier.selectors, False), chooser.grid.regions))
        if is_there or rule.datatype is Datatype.COLUMN:
            named = chooser.position(rule)
            return named if not is_there and named.selectors else earlier
    if example is None or values or earlier is not None or not chooser.grid.regions:
        return chooser.position(rule)
    raise ExampleError(rule.name, example, nearest_text(chooser.grid, rule, example))


def _is_watched(rule: Rule, examples: Mapping[str, str]) -> bool:
    """Whether the loss of an attribute is a sign that the site has changed."""
    is_guessed = rule.datatype is Datatype.COLUMN and rule.extra and not is_added(rule)
    return rule.name in examples or not (is_guessed or rule.datatype is Datatype.IMAGE)


def _wide_chooser(rules: Rules, context: Context, examples: Iterable[str]) -> Chooser:
    regions = context.regions
    kept = set(sample_of(regions, _MANY, _MANY // 4))
    for example in examples if len(kept) < len(regions) else ():
        found = (r for r in regions if shows(r.text, example) or _has_address(r, example))
        kept.add(next(found, regions[0]))
    return Chooser(Grid([r for r in regions if r in kept], context.labels), rules, context)


def _has_address(region: Region, example: str) -> bool:
    addresses = (each.get("href") or each.get("src") for each in region.iter("a", "img"))
    return "/" in example and any(
        len(each) > 1 and example.endswith(each) for each in addresses if each
    )


def sample_of(
    regions: Sequence[Region], typical: int = _TYPICAL, unusual: int = _UNUSUAL
) -> Sequence[Region]:
    """Return a fair sample of the records, and some with classes or a size that the sample lacks.

    Such a record may have another layout, as one with a reduced price or a salary has.
    """
    if len(regions) <= typical:
        return regions
    # The multiples of the golden ratio fall in step with no pattern, such as a grid's columns.
    kept = sorted(range(len(regions)), key=lambda index: index * 0.6180339887 % 1)[:typical]
    layouts = [_layout(region) for region in regions]
    seen = set().union(*(layouts[index] for index in kept))
    for _ in range(unusual):
        index = max(range(len(regions)), key=lambda index: len(layouts[index] - seen))
        if seen >= layouts[index]:
            break
        kept.append(index)
        seen |= layouts[index]
    return [regions[index] for index in sorted(kept)]


def _layout(region: Region) -> set[object]:
    """Return a record's size, and its classes but for those with a serial number."""
    classes = [each.get("class") for each in region.iter()]
    return {len(classes), *filterfalse(_has_serial, set(classes))}


@lru_cache(maxsize=4096)
def _has_serial(classes: str | None) -> bool:
    return _SERIAL.search(classes or "") is not None


def _cells(
    rules: Rules, positions: Mapping[str, Position], chooser: Chooser
) -> dict[str, list[Cell | None]]:
    return {
        rule.name: find_cells(
            reader_for(rule, chooser.context), positions[rule.name], chooser.grid.regions
        )
        for rule in rules
        if rule.name in positions
    }


def _listed(
    name: str,
    kind: Any,
    position: Position,
    cells: Sequence[Cell | None],
    context: Context,
    attribute: str | None = None,
) -> ListedColumn:
    texts = [cell and cell.shown for cell in cells]
    values = texts if kind == "text" else [text and context.link(text) for text in texts]
    return ListedColumn(
        name, kind, position, values, [cell and cell.element for cell in cells], attribute
    )
