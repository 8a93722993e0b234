"""Learning and running an item's wrapper, noticing that its page has gone, and reading details."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from types import MappingProxyType
from typing import Any

from uwm.errors import InputError
from uwm.ontology import Datatype, Rule, Rules, Value, attribute_name, attributes_of, with_examples
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import Page
from uwm.wrapper.fields import Choice, ExampleError, Position, Region, is_added, read, with_columns
from uwm.wrapper.fields.cells import Context
from uwm.wrapper.fields.examples import nearest_text, taught_position
from uwm.wrapper.fields.listing import other_columns
from uwm.wrapper.fields.reading import find_cells, has_position, reader_for
from uwm.wrapper.items.choosing import ItemChooser
from uwm.wrapper.items.kind import item_points
from uwm.wrapper.items.layout import item_layout
from uwm.wrapper.items.markup import closeness, likeness
from uwm.wrapper.items.record import ItemRecord, item_record

Row = dict[str, Value]

_NOTHING: Mapping[str, Any] = MappingProxyType({})
_SAME_TITLE = 0.8
_ENOUGH_PAGES = 3  # Two items may well share a line.


def item_regions(page: Page) -> list[Region]:
    """Return a page's item as the one record that positions are read in."""
    return [item_record(page).region]


def read_item(
    page: Page,
    rules: Rules,
    positions: Mapping[str, Position],
    locale: str | None = None,
    timeout: float = MATCH_SECONDS,
) -> list[Row]:
    """Return the row of a page's item, or none if the page is blank."""
    record = item_record(page)
    if not (record.layout.title or record.lines):
        return []
    lacking = tuple(rule for rule in rules if has_position(rule) and rule.name not in positions)
    if lacking:
        positions = {**choose_item([page], lacking, timeout=timeout).positions, **positions}
    return [_row(record, rules, positions, locale, timeout)]


def choose_item(
    pages: Sequence[Page],
    rules: Rules,
    *,
    examples: Mapping[str, str] = _NOTHING,
    known: Sequence[Mapping[str, Value]] = (),
    earlier: Mapping[str, Position] = _NOTHING,
    all_columns: bool = False,
    timeout: float = MATCH_SECONDS,
) -> Choice:
    """Return the positions of the attributes on pages that are each about one item of a site.

    An `earlier` position stays while it gives today's value. An example is sought on any of the
    pages, and after that a `known` value; ExampleError is raised if a new one is on none.
    """
    examples = {attribute_name(name): value for name, value in examples.items()}
    rules = with_examples(rules, examples)
    records = list(map(item_record, pages))
    template = _template(records)
    choosers = [_chooser(record, rules, timeout, template) for record in records]
    positions = {}
    for rule in rules:
        before = earlier.get(rule.name)
        if rule.name in examples or (is_added(rule) and before):
            positions[rule.name] = _taught(choosers, rule, examples.get(rule.name), known, before)
        elif has_position(rule):
            positions[rule.name] = _shared_position(choosers, rule, before)
    if all_columns:
        positions |= _labelled_columns(choosers[0], rules, positions)
    return Choice(with_columns(rules, positions), positions, ())


def item_trouble(
    page: Page, previous: Page | None, regions: Sequence[Region], score: float
) -> str | None:
    """Return why a page is no longer that of the item which `previous` showed, if it is not.

    `regions` and `score` are those of the likeliest list on `page`.
    """
    now, before = item_layout(page), previous and item_layout(previous)
    if before and now.title and closeness(now.title, before.title) >= _SAME_TITLE:
        return None
    called = f" It is called {now.title[:80]!r}." if now.title else ""
    points = item_points(now, regions, score)
    if points <= (0 if before else -2):
        what = "a list" if len(regions) > 1 and score > 0 else "no item"
        return f"The item's page now shows {what}.{called} Check the address in a browser."
    if before and _address(now.page) != _address(before.page):
        return f"The item's page now shows another item.{called} Check the address in a browser."
    return None


def read_details(
    pages: Sequence[Page],
    rows: Sequence[Mapping[str, Value]],
    rules: Rules,
    locale: str | None = None,
    timeout: float = MATCH_SECONDS,
) -> list[Row]:
    """Return what each of a site's detail pages says of the list's row that leads to it.

    A result has the attributes that were found, and in `text` the item's description. It is empty
    if the page is not about the row. Lines that all the pages have are the site's, and left out.
    """
    records = list(map(item_record, pages))
    own = [each for each, row in zip(records, rows, strict=True) if _is_about(each, row, rules)]
    template = _template(own)
    details: list[Row] = []
    for record in records:
        if record not in own:
            details.append({})
            continue
        chooser = _chooser(record, rules, timeout, template)
        positions = {rule.name: chooser.item_position(rule) for rule in rules if has_position(rule)}
        row = _row(record, rules, positions, locale, timeout, template)
        details.append({name: value for name, value in row.items() if value is not None})
    return details


def _chooser(
    record: ItemRecord, rules: Rules, timeout: float, template: Container[str]
) -> ItemChooser:
    context = Context([record.region], record.layout.page, None, timeout)
    return ItemChooser(record, rules, context, template)


def _row(
    record: ItemRecord,
    rules: Rules,
    positions: Mapping[str, Position],
    locale: str | None,
    timeout: float,
    template: Container[str] = (),
) -> Row:
    placed = tuple(filter(has_position, rules))
    [row] = read([record.region], placed, positions, record.layout.page, locale, timeout)
    shown = record.shown(template)
    for rule in rules:
        if rule.datatype is Datatype.TEXT:
            row[rule.name] = record.description(template) or None
        elif rule.datatype is Datatype.BOOLEAN:
            row[rule.name] = bool(rule.find(shown, timeout=timeout))
    return {name: row[name] for name in attributes_of(rules)}


def _template(records: Sequence[ItemRecord]) -> set[str]:
    """Return the lines that all of several items' pages have, if the pages differ otherwise."""
    distinct = {frozenset(line.text for line in record.lines) for record in records}
    if len(distinct) < _ENOUGH_PAGES:
        return set()
    counts = Counter(text for texts in distinct for text in texts)
    return {text for text, count in counts.items() if count == len(distinct)}


def _value(chooser: ItemChooser, rule: Rule, position: Position) -> object:
    [cell] = find_cells(reader_for(rule, chooser.context), position, chooser.grid.regions)
    return cell and cell.value


def _shared_position(
    choosers: Sequence[ItemChooser], rule: Rule, earlier: Position | None
) -> Position:
    """Return the pages' own selectors, in the order that gives most of them their value."""
    own = [chooser.item_position(rule, earlier) for chooser in choosers]
    wanted = [_value(each, rule, position) for each, position in zip(choosers, own, strict=True)]

    def right(position: Position) -> int:
        given = (_value(chooser, rule, position) for chooser in choosers)
        return sum(value == other for value, other in zip(given, wanted, strict=True))

    best = own[0]
    for position in dict.fromkeys(own[1:]):
        orders = (best.selectors + position.selectors, position.selectors + best.selectors)
        joined = (Position(tuple(dict.fromkeys(each)), anywhere=False) for each in orders)
        best = max(best, position, *joined, key=right)
    return best


def _taught(
    choosers: Sequence[ItemChooser],
    rule: Rule,
    example: str | None,
    known: Sequence[Mapping[str, Value]],
    earlier: Position | None,
) -> Position:
    """Return a taught attribute's position. Its value changes, so where it was counts first."""
    if not has_position(rule):
        raise InputError(f"{rule.name} is read from the whole item, so it takes no example.")
    if example is not None and not example.strip():
        raise InputError(f"The example for {rule.name} is empty. Give a value that the page shows.")
    if earlier is not None and _value(choosers[0], rule, earlier) is not None:
        return earlier
    values = [row[rule.name] for row in known if row.get(rule.name) is not None]
    for text in filter(None, (example, *map(str, values))):
        for chooser in choosers:
            if position := taught_position(chooser, rule, text):
                return Position(position.selectors, anywhere=False)
    if earlier is None and example is not None and not values:
        raise ExampleError(rule.name, example, nearest_text(choosers[0].grid, rule, example))
    return earlier or Position(anywhere=False)


def _labelled_columns(
    chooser: ItemChooser, rules: Rules, positions: Mapping[str, Position]
) -> dict[str, Position]:
    """Return the other columns that have a label, such as the rows of a table of specifications."""
    taken = {
        rule.name: find_cells(
            reader_for(rule, chooser.context), positions[rule.name], chooser.grid.regions
        )
        for rule in filter(has_position, rules)
    }
    others = other_columns(chooser, taken, attributes_of(rules))
    return {name: at for name, column, at in others if column.kind == "text" and column.labels}


def _is_about(record: ItemRecord, row: Mapping[str, Value], rules: Rules) -> bool:
    """Whether a page is the row's own, and not an error page or the list that it came from."""
    layout = record.layout
    titles = [str(row.get(rule.name) or "") for rule in rules if rule.datatype is Datatype.TITLE]
    for title in filter(None, titles):
        is_heading = likeness(title, layout.title) >= _SAME_TITLE
        if is_heading or closeness(title, layout.title) > 0.5:
            return True
    return item_points(layout, (), 0) > -1


def _address(page: Page) -> str | None:
    """Return the address that a page gives as its own."""
    links = (link for link in page.root.iter("link") if link.get("rel") == "canonical")
    return next((page.link(link.get("href")) for link in links), None)
