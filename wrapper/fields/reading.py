"""Running positions over records, to give rows."""

import re
from collections.abc import Mapping, Sequence

from uwm.ontology import Datatype, Rule, Rules, Value
from uwm.ontology.dates import read_date
from uwm.ontology.numbers import read_column
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import Element, Page
from uwm.wrapper.fields.finder import Field
from uwm.wrapper.fields.joints import CURRENCY
from uwm.wrapper.fields.kinds import finder_for, positioned
from uwm.wrapper.fields.locating import locate
from uwm.wrapper.fields.position import Position
from uwm.wrapper.fields.region import Region


def read(
    regions: Sequence[Region],
    rules: Rules,
    positions: Mapping[str, Position],
    page: Page,
    locale: str | None = None,
    timeout: float = MATCH_SECONDS,
) -> list[dict[str, Value]]:
    """Return a row for each record. An attribute with no position is located on the spot.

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
            column = _typed(texts, rule, page, locale)
        for row, value in zip(rows, column, strict=True):
            row[rule.name] = value
    return rows


def find_fields(
    regions: Sequence[Region], rules: Rules, positions: Mapping[str, Position], timeout: float
) -> dict[str, list[Field | None]]:
    """Return, for each rule that has a position, its field in each record."""
    if unplaced := tuple(rule for rule in positioned(rules) if rule.name not in positions):
        positions = {**locate(regions, unplaced, timeout=timeout), **positions}
    fields = {}
    titles: dict[Region, Element | None] = {}
    for rule in positioned(rules):
        column = finder_for(rule, titles, timeout).find(positions[rule.name], regions)
        fields[rule.name] = column
        if rule.datatype is Datatype.TITLE:
            titles.update({r: f.element for r, f in zip(regions, column, strict=True) if f})
    return fields


def _typed(
    texts: Sequence[str | None], rule: Rule, page: Page, locale: str | None
) -> Sequence[Value]:
    match rule.datatype:
        case Datatype.NUMBER:
            return read_column(texts, locale, None if _is_money(rule) else page.language)
        case Datatype.DATE:
            return [read_date(text, locale or page.language) if text else None for text in texts]
        case Datatype.LINK | Datatype.IMAGE:
            return [page.link(text) for text in texts]
        case _:
            return texts


def _is_money(rule: Rule) -> bool:
    """Prices do not have three decimals, whatever the language: 1.250 € is 1250."""
    return rule.pattern is not None and re.search(CURRENCY, rule.pattern.pattern) is not None
