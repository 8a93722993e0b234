"""Running positions over records. Nothing is weighed here: the choice is in the selectors."""

from collections.abc import Iterator, Mapping, Sequence

from uwm.ontology import Datatype, Rule, Rules, Value
from uwm.ontology.relations import attributes_of
from uwm.page import Element, is_hidden
from uwm.page.joining import joined_text
from uwm.wrapper.fields.amounts import MoneyReader, QuantityReader
from uwm.wrapper.fields.cells import (
    Cell,
    CellReader,
    Context,
    ImageReader,
    LinkReader,
    TextReader,
    TitleReader,
)
from uwm.wrapper.fields.patterns import DateReader, PatternReader
from uwm.wrapper.fields.region import Region
from uwm.wrapper.fields.selectors import Position, compile_selector

_READERS: dict[Datatype, type[CellReader]] = {
    Datatype.TITLE: TitleReader,
    Datatype.LINK: LinkReader,
    Datatype.IMAGE: ImageReader,
    Datatype.COLUMN: TextReader,
    Datatype.DATE: DateReader,
    Datatype.MONEY: MoneyReader,
    Datatype.QUANTITY: QuantityReader,
}


def has_position(rule: Rule) -> bool:
    """Whether a rule's attribute lies in one column. The others look at the whole record."""
    return rule.datatype not in (Datatype.TEXT, Datatype.BOOLEAN)


def reader_for(rule: Rule, context: Context) -> CellReader:
    """Return the reader for the datatype of a rule that has a position."""
    return _READERS.get(rule.datatype, PatternReader)(rule, context)


def read_rows(
    rules: Rules, positions: Mapping[str, Position], context: Context
) -> list[dict[str, Value]]:
    """Return a row for each record. Every rule that can have a position must have one."""
    regions = context.regions
    derived: dict[str, Sequence[Value]] = {}
    columns: dict[str, Sequence[Value]] = {}
    for rule in rules:
        if rule.datatype is Datatype.TEXT:
            columns[rule.name] = [region.text or None for region in regions]
        elif rule.datatype is Datatype.BOOLEAN:
            columns[rule.name] = [cell is not None for cell in find_matches(rule, context)]
        else:
            reader = reader_for(rule, context)
            derived |= reader.values(find_cells(reader, positions[rule.name], regions))
            columns[rule.name] = derived[rule.name]
    names = list(attributes_of(rules))
    in_order = [columns[name] if name in columns else derived[name] for name in names]
    rows = zip(*in_order, strict=True) if names else [()] * len(regions)
    return [dict(zip(names, row, strict=True)) for row in rows]


def find_cells(
    reader: CellReader, position: Position, regions: Sequence[Region]
) -> list[Cell | None]:
    """Return each record's cell at a position."""
    selects = [(compile_selector(each), each.parts) for each in position.selectors]
    excepts = [compile_selector(each) for each in position.excepted]

    def find(region: Region) -> Cell | None:
        doubtful, empty = None, []
        for select, parts in selects:
            for element in select(region):
                cell = reader.read(region, element, parts)
                if cell is None:
                    empty.append(element)
                elif not cell.is_doubtful:
                    return cell
                doubtful = doubtful or cell
        if doubtful:
            return reader.instead_of(doubtful, region) if position.anywhere else doubtful
        if not position.anywhere or any(reader.is_blank(region, each) for each in empty):
            return None
        return reader.search(region, {each for select in excepts for each in select(region)})

    return [find(region) for region in regions]


def find_matches(rule: Rule, context: Context) -> Iterator[Cell | None]:
    """Yield a `boolean` rule's match in each record, unless it is only in what the page hides."""
    for region in context.regions:
        found = rule.find(region.text, timeout=context.timeout)
        if found and (hidden := _hidden_around(region, found[0].text, context)):
            shown = joined_text(region.nodes, hidden.__contains__)
            found = rule.find(shown, timeout=context.timeout)
        yield Cell(found[0].text, None) if found else None


def _hidden_around(region: Region, words: str, context: Context) -> set[Element]:
    """Return the hidden badges in a record that hold some words."""
    holders = [e for e in region.iter() if (text := e.text) and words in text and len(text) < 80]
    around = {outer for holder in holders for outer in region.lineage(holder)[:-1]}
    hidden = filter(context.visibility.hides, around) if context.visibility else ()
    return {each for each in hidden if is_hidden(each) or not _is_one_of_a_row(each)}


def _is_one_of_a_row(element: Element) -> bool:
    """Whether siblings look like it: they are facts, of which a narrow screen has room for some."""
    siblings = (element.getprevious(), element.getnext())
    return any(e is not None and e.get("class") == element.get("class") for e in siblings)
