"""Making a newly learned wrapper read unchanged records as the stored one did.

A record whose text is as it was cannot have a new value. If a new wrapper gives it one, that is
the wrapper's doing, and a subscriber would be told of a change that did not happen.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from uwm.ontology import Datatype, Rule, Value
from uwm.wrapper.fields import Position, read
from uwm.wrapper.history import SitePage
from uwm.wrapper.wrappers import Wrapper

_Read = Callable[[Position], list[Value]]


def keeping_values(wrapper: Wrapper, site: SitePage) -> Wrapper:
    """Return the wrapper with, for each attribute, the position that changes the fewest values."""
    text = next((rule.name for rule in site.rules if rule.datatype is Datatype.TEXT), None)
    if not (site.stored and text) or wrapper.json or site.stored.json:
        return wrapper
    regions = wrapper.regions(site.page)
    # Other markup puts other spaces between the same words.
    by_text = {str(row.get(text)).replace(" ", ""): row for row in site.known}
    found = (by_text.get(region.text.replace(" ", "")) for region in regions)
    unchanged = {index: row for index, row in enumerate(found) if row}

    def values(rule: Rule, position: Position) -> list[Value]:
        rows = read(regions, (rule,), {rule.name: position}, site.page, site.locale, site.timeout)
        return [row[rule.name] for row in rows]

    positions = dict(wrapper.positions)
    for rule in wrapper.rules if unchanged else ():
        if rule.name in positions and (earlier := site.stored.positions.get(rule.name)):
            before = {index: row.get(rule.name) for index, row in unchanged.items()}
            reading = partial(values, rule)
            positions[rule.name] = _nearest(positions[rule.name], earlier, before, reading)
    return replace(wrapper, positions=positions)


def _nearest(learned: Position, earlier: Position, before: dict[int, Value], of: _Read) -> Position:
    """Return the position that gives the most records the values that they had `before`."""

    def changes(values: Sequence[Value]) -> int:
        return sum(values[index] != value for index, value in before.items())

    best, given = learned, of(learned)
    fewest = changes(given)
    for position in _alternatives(learned, earlier, of) if fewest else ():
        values = of(position)
        # What only a new or changed record shows, such as a reduced price, must not be lost.
        keeps_rest = all(at in before or values[at] == value for at, value in enumerate(given))
        if keeps_rest and changes(values) < fewest:
            best, fewest = position, changes(values)
    return best


def _alternatives(learned: Position, earlier: Position, of: _Read) -> Iterator[Position]:
    """Yield the earlier position if it is still there, and the learned one with fewer selectors."""
    if any(of(Position(earlier.selectors[:1], anywhere=False))):
        yield earlier
    for count in range(len(learned.selectors) - 1, 0, -1):
        kept, dropped = learned.selectors[:count], learned.selectors[count:]
        yield replace(learned, selectors=kept)
        if learned.anywhere:
            yield replace(learned, selectors=kept, excepted=learned.excepted + dropped)
