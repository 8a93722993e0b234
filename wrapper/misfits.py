"""Quick signs that a stored wrapper no longer fits a page. They cost a fraction of running it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from uwm.page import Element, Page, visible_text
from uwm.wrapper.fields import Region, read
from uwm.wrapper.records.description import spread
from uwm.wrapper.records.links import UrlPattern, link_form
from uwm.wrapper.wrappers import Row, Wrapper

_SAMPLE = 3


def emptied(wrapper: Wrapper, rows: Sequence[Row]) -> list[str]:
    """Return the usual attributes that no row has."""
    names = [rule.name for rule in wrapper.rules if rule.name in wrapper.usual]
    return [name for name in names if all(row[name] is None for row in rows)]


def moved(wrapper: Wrapper, regions: Sequence[Region], page: Page, timeout: float) -> list[str]:
    """Return the usual attributes that are no longer where the wrapper has them.

    They may still be found elsewhere in a record, but then it may be the old price that is read.
    """
    exact = {
        name: replace(position, anywhere=False)
        for name, position in wrapper.positions.items()
        if name in wrapper.usual and position.places
    }
    lost = tuple(rule for rule in wrapper.rules if rule.name in exact)
    for region in spread(regions, _SAMPLE):
        if lost:
            [row] = read([region], lost, exact, page, timeout=timeout)
            lost = tuple(rule for rule in lost if row[rule.name] is None)
    return [rule.name for rule in lost]


def has_lookalikes(regions: Sequence[Region]) -> bool:
    """Whether something among the records looks like one more, yet was not parsed as one."""
    sample = spread(regions, _SAMPLE)
    forms = set.intersection(*(_forms(region.elements) for region in sample))
    builds = {(element.tag, len(element)) for region in sample for element in region.elements[:1]}
    shortest = min(len(region.text) for region in sample)
    for element in _neighbours(regions):
        is_akin = forms & _forms([element]) if forms else (element.tag, len(element)) in builds
        if is_akin and not _is_heading(element) and len(visible_text(element)) > shortest / 2:
            return True
    return False


def _forms(elements: Sequence[Element]) -> set[UrlPattern]:
    hrefs = (link.get("href", "#") for element in elements for link in element.iter("a"))
    return {link_form(href) for href in hrefs if not href.startswith(("#", "javascript:"))}


def _is_heading(element: Element) -> bool:
    return len(element) > 0 and all(cell.tag == "th" for cell in element)


def _neighbours(regions: Sequence[Region]) -> Iterator[Element]:
    """Yield what else lies within the smallest element that holds all the records."""
    taken = {element for region in regions for element in region.elements}
    level = {region.parent for region in regions if region.parent is not None}
    holders = set(level)
    while len(level) > 1 or (len(level) == 1 and len(regions) == len(next(iter(level))) == 1):
        level = {parent for each in level if (parent := each.getparent()) is not None} - holders
        holders |= level
    for holder in holders:
        yield from (child for child in holder if child not in taken and child not in holders)
