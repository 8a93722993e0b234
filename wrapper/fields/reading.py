"""Running positions over records, to give rows."""

from collections.abc import Mapping, Sequence

from uwm.ontology import Datatype, Rule, Rules, Value
from uwm.ontology.dates import read_date
from uwm.ontology.numbers import decimal_mark, read_number
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import Element, Page
from uwm.wrapper.fields.finder import Field, Finder
from uwm.wrapper.fields.images import ImageFinder
from uwm.wrapper.fields.links import LinkFinder
from uwm.wrapper.fields.position import Position
from uwm.wrapper.fields.region import Region
from uwm.wrapper.fields.titles import TitleFinder
from uwm.wrapper.fields.values import ValueFinder


def read(
    regions: Sequence[Region],
    rules: Rules,
    positions: Mapping[str, Position],
    page: Page,
    locale: str | None = None,
    timeout: float = MATCH_SECONDS,
) -> list[dict[str, Value]]:
    """Return a row for each record. An attribute with no position is looked for anywhere.

    `locale` settles numbers and dates that read two ways. `timeout` is for one match of a rule.
    """
    fields = find_fields(regions, rules, positions, timeout)
    rows: list[dict[str, Value]] = [{} for _ in regions]
    for rule in rules:
        column: Sequence[Value]
        if rule.datatype is Datatype.TEXT:
            column = [region.text or None for region in regions]
        elif rule.datatype is Datatype.BOOLEAN:
            column = [bool(rule.find(region.text, timeout=timeout)) for region in regions]
        else:
            texts = [field and field.value for field in fields[rule.name]]
            column = _typed(texts, rule.datatype, page, locale)
        for row, value in zip(rows, column, strict=True):
            row[rule.name] = value
    return rows


def find_fields(
    regions: Sequence[Region], rules: Rules, positions: Mapping[str, Position], timeout: float
) -> dict[str, list[Field | None]]:
    """Return, for each rule that has a position, its field in each record."""
    fields = {}
    titles: dict[Region, Element | None] = {}
    for rule in positioned(rules):
        position = positions.get(rule.name, Position())
        fields[rule.name] = column = finder_for(rule, titles, timeout).find(position, regions)
        if rule.datatype is Datatype.TITLE:
            titles.update({r: f.element for r, f in zip(regions, column, strict=True) if f})
    return fields


def positioned(rules: Rules) -> list[Rule]:
    """Return the rules that have a position. Titles come first, since they help to find links."""
    kept = [rule for rule in rules if rule.datatype not in (Datatype.TEXT, Datatype.BOOLEAN)]
    return sorted(kept, key=lambda rule: rule.datatype is not Datatype.TITLE)


def finder_for(rule: Rule, titles: Mapping[Region, Element | None], timeout: float) -> Finder:
    """Return the finder for a rule's datatype."""
    match rule.datatype:
        case Datatype.TITLE:
            return TitleFinder()
        case Datatype.LINK:
            return LinkFinder(titles)
        case Datatype.IMAGE:
            return ImageFinder()
        case _:
            return ValueFinder(rule, timeout)


def _typed(
    texts: Sequence[str | None], datatype: Datatype, page: Page, locale: str | None
) -> Sequence[Value]:
    match datatype:
        case Datatype.NUMBER:
            mark = decimal_mark(filter(None, texts), locale)
            return [read_number(text, mark) if text else None for text in texts]
        case Datatype.DATE:
            return [read_date(text, locale or page.language) if text else None for text in texts]
        case Datatype.LINK | Datatype.IMAGE:
            return [page.link(text) for text in texts]
        case _:
            return texts
