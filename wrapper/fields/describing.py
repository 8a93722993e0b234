"""Writing columns down as selectors, the most lasting and readable ones that give their cells."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice

from uwm.page import Element
from uwm.page.classes import NAMING_ATTRIBUTE, is_generated, is_styling, lasting_stem, name_words
from uwm.wrapper.fields.alignment import Slot, tag_of
from uwm.wrapper.fields.cells import CellReader
from uwm.wrapper.fields.columns import Column
from uwm.wrapper.fields.region import Region
from uwm.wrapper.fields.selectors import (
    ATTRIBUTE,
    CLASS,
    AttributeTest,
    Part,
    Selector,
    Step,
    compile_selector,
)

Steps = tuple[Step, ...]

_TELLING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "address", "time", "ins"})
_PLAIN_VALUE = re.compile(r"[A-Za-z][A-Za-z_ -]{1,40}")
_ANCESTORS = 4  # levels up at which a landmark is looked for
_CROWD = 8  # elements of one record
_CLASSES = 3  # tried for each element
# What a selector is charged for each record: a wrong value, a missing one, and a right one that
# only its order sets before a wrong one.
_WRONG, _MISSING, _LUCKY = 4, 3, 1


def describe(
    column: Column, reader: CellReader, wanted: Mapping[int, object], settled: Container[int] = ()
) -> Selector:
    """Return the selector that best gives a column's cells.

    `wanted` has the attribute's value in each record that has one. A selector may give those of
    other columns too, but should give nothing where nothing is wanted. What it gives in the
    `settled` records does not matter.
    """
    regions, name = column.grid.regions, reader.rule.name
    own = [index for index in column.elements if index in wanted and index not in settled]
    order = dict.fromkeys([*own[:1], *range(len(regions))])
    values: dict[Element | None, object] = {}

    def read(region: Region, element: Element | None) -> object:
        if element is None or element not in values:
            cell = reader.read(region, element, column.parts)
            values[element] = cell and cell.value
        return values[element]

    best, least = Selector((), column.parts), float("inf")
    selectors = descriptions(column, name, own[0] if own else None)
    for selector in _narrow_first(selectors, column, own[0]) if own else selectors:
        select, cost = compile_selector(selector), 0
        for index in order:
            if index in settled:
                continue
            region, value = regions[index], wanted.get(index)
            cells = [read(region, element) for element in select(region)]
            given = [cell for cell in cells if cell is not None]
            if not given:
                cost += _MISSING * (value is not None and index in column.elements)
            elif given[0] != value:
                cost += _WRONG
            elif given.count(value) < len(given):
                cost += _LUCKY
            if cost >= least:
                break
        else:
            best, least = selector, cost
            if not cost:
                break
    return best


def _narrow_first(selectors: Iterable[Selector], column: Column, index: int) -> Iterator[Selector]:
    """Put last those whose `:has()` is also true of a box round the cell, and so tells nothing."""
    region, wide = column.grid.regions[index], []
    boxes = set(region.lineage(column.elements[index])[1:])
    for selector in selectors:
        is_clued = any(step.has for step in selector.steps)
        selected = list(islice(compile_selector(selector)(region), _CROWD)) if is_clued else []
        if len(selected) < _CROWD and boxes.isdisjoint(selected):
            yield selector
        else:
            wide.append(selector)
    yield from wide


def descriptions(column: Column, name: str, index: int | None = None) -> Iterator[Selector]:
    """Yield selectors that lead to a column's cell in one record, though perhaps to others too."""
    slots = column.slots
    if not slots:
        yield Selector((), column.parts)
        return
    index = next(iter(column.elements)) if index is None else index
    region = column.grid.regions[index]
    lineage = _Lineage(region, region.lineage(column.elements[index]), slots, name)
    seen = set()
    for paths in (lineage.named, lineage.plain, lineage.counted):
        for steps in paths():
            if steps not in seen:
                seen.add(steps)
                yield Selector(steps, column.parts)
    repeat = next((slot.repeat for slot in slots if slot.repeat), 0)
    for steps in list(lineage.named())[:_CLASSES] if repeat else ():
        yield Selector(steps, (Part("nth", repeat), *column.parts))


class _Lineage:
    """A cell's element and its ancestors in the record, innermost first, with their slots."""

    def __init__(
        self, region: Region, elements: Sequence[Element], slots: Sequence[Slot], name: str
    ) -> None:
        self._region, self._elements, self._slots, self._name = region, elements, slots, name

    def named(self) -> Iterator[Steps]:
        """Yield paths by meaningful tags, attributes, classes and labels."""
        own = self._landmarks(0)
        # Among siblings that look alike, only a label tells which this is on another page.
        if not any(slot.clue for slot in self._slots[1:_ANCESTORS]):
            yield from own
        last = own[0] if own and len(own[0]) == 1 else (Step(tag_of(self._elements[0])),)
        levels = range(1, min(len(self._elements) - 1, _ANCESTORS + 1))
        for level in sorted(levels, key=lambda level: not self._slots[level].clue):
            for landmark in self._landmarks(level):
                yield *landmark, *last
                if level == 1:
                    yield *landmark, last[0]._replace(combinator=">")
                    yield *landmark, last[0]._replace(rank=self._region.ranks(self._elements[0])[0])
        yield from own

    def plain(self) -> Iterator[Steps]:
        """Yield paths by tags alone, then by classes that are made up or about looks."""
        path = tuple(Step(tag_of(each), combinator=">") for each in reversed(self._elements))
        for start in range(len(path) - 1, -1, -1)[:3]:
            if start < len(path) - 1 or path[start].tag not in ("div", "span"):
                yield path[start]._replace(combinator=""), *path[start + 1 :]
        for level, element in enumerate(self._elements[:3]):
            others = _classes(element.get("class", ""), self._name)[1]
            singles = [(each,) for each in others[: 2 * _CLASSES]]
            for classes in [*singles, tuple(others)] if others else ():
                yield Step(tag_of(element), classes), *path[len(path) - level :]

    def counted(self) -> Iterator[Steps]:
        """Yield paths that count siblings: from the nearest landmark, and from the record."""
        for end in (0, 1):
            steps: Steps = ()
            for level, element in enumerate(self._elements):
                if steps:
                    yield from ((*mark, *steps) for mark in self._landmarks(level)[:1])
                ranks = self._region.ranks(element)
                rank = 0 if steps and ranks == (1, -1) else ranks[end]
                steps = (Step(tag_of(element), rank=rank, combinator=">"), *steps)
                if len(steps) <= 3:
                    yield steps[0]._replace(combinator=""), *steps[1:]
                    for mark in self._landmarks(level)[:1]:
                        yield *mark[:-1], mark[-1]._replace(rank=rank), *steps[1:]
            yield steps

    def _landmarks(self, level: int) -> list[Steps]:
        """Return tests of one element that mean something to a person."""
        element = self._elements[level]
        tag = tag_of(element)
        steps = [Step(tag)] if tag in _TELLING_TAGS else []
        steps += [
            Step(tag, attributes=(AttributeTest(attribute, value),))
            for attribute, value in element.items()
            if NAMING_ATTRIBUTE.match(attribute)
            and ATTRIBUTE.fullmatch(attribute)
            and _PLAIN_VALUE.fullmatch(value)
        ]
        steps += [
            step._replace(tag=tag) for step in _classes(element.get("class", ""), self._name)[0]
        ]
        if tag in ("td", "th"):
            steps.append(Step(tag, rank=self._region.ranks(element)[0]))
        if not (clue := self._slots[level].clue):
            return [(step,) for step in steps]
        classes = next((step.classes for step in steps if step.classes), ())
        return [(*clue[:-1], clue[-1]._replace(classes=classes)), *((step,) for step in steps)]


@lru_cache(maxsize=2048)
def _classes(attribute: str, name: str) -> tuple[list[Step], list[str]]:
    """Return tests of the best of the meaningful classes, and the other classes."""
    meaningful: list[Step] = []
    others: list[str] = []
    wanted = set(name_words(name))
    classes = filter(CLASS.fullmatch, attribute.split())
    for each in sorted(classes, key=lambda each: wanted.isdisjoint(name_words(each))):
        if not is_generated(each) and not is_styling(each):
            meaningful.append(Step(classes=(each,)))
            continue
        others.append(each)
        if (stem := lasting_stem(each)) and not is_styling(stem):
            meaningful.append(Step(attributes=(AttributeTest("class", stem, is_partial=True),)))
    return meaningful[:_CLASSES], others
