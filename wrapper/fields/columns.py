"""The columns of a list: each text, link and picture that has one place in the records' layout."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Literal

from uwm.page import Element, visible_text
from uwm.page.classes import markup_names, own_words
from uwm.page.text import INLINE
from uwm.wrapper.fields.addresses import (
    ADDRESS_ATTRIBUTES,
    PICTURE_TAGS,
    link_around,
    link_of,
    picture_of,
)
from uwm.wrapper.fields.alignment import Slot, align, own_names, tag_of
from uwm.wrapper.fields.labels import LONGEST_LABEL, Labels
from uwm.wrapper.fields.parts import COLONS, cut, is_bare_text, lines, text_at
from uwm.wrapper.fields.region import Region
from uwm.wrapper.fields.selectors import Part, Step

CellKind = Literal["text", "link", "image"]

_DIGIT = re.compile(r"\d")
_SEPARATOR = re.compile(r" ?[·•|] ?| [-–] ")
_MOST_SEGMENTS = 4
_LONGEST_PHRASE = 100  # characters
_MOST_PARTS = 12  # lines or bare texts of one element; later ones are running text
_OPENING_LABEL = re.compile(r"([^\W\d][^\d:：|,]{0,30}(?::(?!//)|：))\s*\S")


@dataclass(eq=False)
class Column:
    """The cells that one slot, or one part of it, has in the records."""

    grid: Grid = field(repr=False)
    slot: Slot = field(repr=False)
    kind: CellKind = "text"
    parts: tuple[Part, ...] = ()
    leaves: int = 1
    """How many of the layout's bare texts it takes in."""
    is_bare: bool = True
    """Whether it has text of its own, and is not only a box round other columns."""
    inner: list[Column] = field(default_factory=list, repr=False)
    """The text columns directly within it."""
    outer: Column | None = field(default=None, repr=False)

    @property
    def elements(self) -> Mapping[int, Element | None]:
        """Its element in each record that has one. None stands for the whole record."""
        if self.slot.parent is None:
            return dict.fromkeys(range(len(self.grid.regions)))
        return self.slot.elements

    @cached_property
    def texts(self) -> dict[int, str]:
        """Its text or address in each record that has one."""
        return {i: text for i, each in self.elements.items() if (text := self.text_in(i, each))}

    def text_in(self, index: int, element: Element | None) -> str:
        """Return the text or address of one of its cells."""
        region = self.grid.regions[index]
        if self.kind == "text":
            return text_at(region, element, self.parts)
        if element is None:
            return link_around(region)
        return link_of(element) if self.kind == "link" else picture_of(element)

    def cut(self, text: str) -> str:
        """Return what its parts leave of the text of a whole cell."""
        return cut(text, self.parts)

    @cached_property
    def has_digits(self) -> bool:
        """Whether any of its texts has a digit."""
        if not self.is_bare:
            return any(each.has_digits for each in self.inner)
        return _DIGIT.search(" ".join(self.texts.values())) is not None

    @cached_property
    def is_constant(self) -> bool:
        """Whether several records have it, and all with one text."""
        return len(self.texts) > 1 and len(set(self.texts.values())) == 1

    @cached_property
    def holders(self) -> list[Slot]:
        """Its slot, and those around it that hold no other text, but not the record's own."""
        limit = self.outer.slot if self.outer else None
        found, slot = [], self.slot
        while slot.parent is not None and slot is not limit and not self.grid.is_record(slot):
            found.append(slot)
            slot = slot.parent
        return found or ([self.slot] if self.parts and self.slot.parent is not None else [])

    @cached_property
    def slots(self) -> list[Slot]:
        """Its slot and those around it, innermost first."""
        slots, slot = [], self.slot
        while slot.parent is not None:
            slots.append(slot)
            slot = slot.parent
        return slots

    @cached_property
    def raw_markup(self) -> str:
        """The names that the markup gives its holders."""
        return " ".join([markup_names(slot.first) for slot in self.holders])

    @property
    def markup(self) -> str:
        """What those names say of the holders themselves."""
        return own_words(self.raw_markup)

    @cached_property
    def opening(self) -> str:
        """The label that most of its texts start with, such as `Location:`, or nothing."""
        labels = Counter(m[1] for t in self.texts.values() if (m := _OPENING_LABEL.match(t)))
        label, count = labels.most_common(1)[0] if labels else ("", 0)
        is_usual = count >= min(len(self.grid.regions), 2) and count > 0.6 * len(self.texts)
        return label if is_usual else ""

    @property
    def is_segment(self) -> bool:
        """Whether it is one of another column's `segments`."""
        return any(part.kind == "split" for part in self.parts)

    @cached_property
    def segments(self) -> list[Column]:
        """Its parts, if most of its texts are a few values with one separator between them."""
        texts = self.texts.values()
        first = next(iter(texts), "")
        mark = _SEPARATOR.search(first) if self.is_bare and len(first) < _LONGEST_PHRASE else None
        if mark is None or sum(mark[0] in text for text in texts) < 0.8 * len(texts):
            return []
        counts = {text.count(mark[0]) for text in texts} - {0}
        ranks = range(1, counts.pop() + 2) if len(counts) == 1 else (1, -1)
        found = [self.with_parts(Part("split", rank, mark[0])) for rank in ranks]
        return [each for each in found if each.texts] if len(found) <= _MOST_SEGMENTS else []

    @cached_property
    def is_regular(self) -> bool:
        """Whether its element is part of the template, and not of what an author wrote."""
        if not self.holders or self.outer is None:
            return True
        if any(slot.clue or own_names(slot.first) for slot in self.holders):
            return True
        top = self.holders[-1]
        if top.repeat and top.parent:
            last = next(s for s in reversed(top.parent.children) if s.first.tag == top.first.tag)
            top = last if last.repeat else top
        is_styled = not top.repeat and top.first.get("class") is not None
        return is_styled or len(top.elements) > 0.7 * len(self.outer.elements)

    @cached_property
    def is_prose(self) -> bool:
        """Whether it is one text, whose inner elements differ from record to record."""
        if not self.inner or self.grid.is_record(self.slot) or self.slot.first.tag == "tr":
            return False
        if any(each.is_regular for each in self.inner if not each.parts):
            return False
        if self.is_bare and (
            lined := [e for e in self.inner if e.parts[:1] and e.parts[0].kind == "line"]
        ):
            return min(len(each.texts) for each in lined) < 0.5 * len(self.texts)
        return True

    @property
    def is_in_prose(self) -> bool:
        """Whether it is a piece of running text, such as a highlighted word."""
        return self.outer is not None and (
            self.outer.is_in_prose or (self.outer.is_prose and self.outer.is_bare)
        )

    @cached_property
    def is_list(self) -> bool:
        """Whether it is only like things on one line, such as tags or the parts of an address."""
        tops = [each.holders[-1] for each in self.inner if not each.parts and each.holders]
        is_alike = all(top.repeat and not top.clue and top.first.tag in INLINE for top in tops)
        return len(tops) > 1 and is_alike and not self.grid.is_record(self.slot)

    @cached_property
    def labels(self) -> list[str]:
        """What the page calls it in words, the surest first: a head, a label, a tooltip."""
        found = [self.opening, *(part.text for part in self.parts if part.kind == "after")]
        index, element = next(((i, self.elements[i]) for i in self.texts), (0, None))
        if element is not None:
            region, text = self.grid.regions[index], self.texts[index]
            if self.parts[:1] == (Part("tail"),):
                found.append(text_at(region, element, ()))
            else:
                found += self.grid.labels.words(region, element, text).split(" | ")
        beside = self.outer.inner if self.outer and not self.grid.is_record(self.outer.slot) else []
        # A label stands beside its one value, or before several.
        if len(beside) == 2 or (beside[1:2] == [self] and self.holders and self.holders[-1].repeat):
            found += [
                next(iter(other.texts.values()))
                for other in beside[:2]
                if other is not self and other.is_constant and not self.is_constant
            ]
        return [label for label in found if 0 < len(label) <= LONGEST_LABEL]

    def with_parts(self, *parts: Part) -> Column:
        """Return the column that is a part of this one."""
        whole = self.parts + parts
        return Column(self.grid, self.slot, self.kind, whole, self.leaves, outer=self.outer)

    def moved_to(self, owners: Mapping[int, Column]) -> Column:
        """Return a column like this one, whose cell in each record is that of a like sibling."""
        # If only some wrap their text, the siblings themselves are the cells, all at one depth.
        is_level = all(len(each.slots) == len(self.slots) for each in owners.values())

        def place(column: Column) -> Slot:
            return column.slot if is_level else column.holders[-1]

        elements = {i: place(each).elements[i] for i, each in sorted(owners.items())}
        return replace(self, slot=Slot(place(self).parent, elements), inner=[])

    def by_label(self, label: str) -> Column:
        """Return this column as the one of its like siblings whose text has `label`."""
        slot = next((each for each in self.holders if each.repeat or each.clue), None)
        if slot is None or slot.parent is None or len(self.parts) > 1:
            return self
        siblings = [s for s in slot.parent.children if s.first.tag == slot.first.tag]
        members = (member for sibling in siblings for member in sibling.elements.items())
        found = {i: each for i, each in members if visible_text(each).startswith(label)}
        clue = (Step(tag_of(slot.first), contains=label),)
        labelled = Slot(slot.parent, dict(sorted(found.items())), clue)
        return Column(self.grid, labelled, parts=self.parts, outer=self.outer) if found else self

    def without_label(self) -> Column:
        """Return this column, less the label that its texts start with."""
        return self.after(self.opening) if self.opening else self

    def after(self, label: str) -> Column:
        """Return what follows `label` in this column, or in whichever like sibling has that."""
        return self.with_parts(Part("after", text=label)).by_label(label)


class Grid:
    """Some records of a list, aligned into columns. Each kind of column is listed in page order."""

    def __init__(self, regions: Sequence[Region], labels: Labels) -> None:
        self.regions = regions
        self.labels = labels
        self.texts: list[Column] = []
        self.links: list[Column] = []
        self.pictures: list[Column] = []
        self.notes: list[Column] = []
        """Texts in attributes, such as a picture's description."""
        self._root = align(regions)
        self._visit(self._root)
        self.texts = [column for column in self.texts if column.leaves]
        if regions and not self.links and link_around(regions[0]):
            self.links.append(Column(self, self._root, "link"))

    def is_record(self, slot: Slot) -> bool:
        """Whether a slot is the whole record, or its only element."""
        return slot is self._root or self._root.children == [slot]

    def relatives(self, column: Column) -> list[Column]:
        """Return the same column in records with another layout: its names, never beside it."""
        found, taken = [], set(column.texts)
        if len(taken) < len(self.regions) and (names := _own_names(column)):
            for other in self._namesakes.get(names, ()):
                is_alike = other.kind == column.kind and other.slot is not column.slot
                if is_alike and other.texts and taken.isdisjoint(other.texts):
                    found.append(other.with_parts(*column.parts) if column.parts else other)
                    taken.update(other.texts)
        return found

    @cached_property
    def _namesakes(self) -> dict[frozenset[str], list[Column]]:
        index: dict[frozenset[str], list[Column]] = {}
        for column in (*self.texts, *self.links, *self.pictures):
            if not column.parts and not column.slot.repeat and not column.slot.clue:
                index.setdefault(_own_names(column), []).append(column)
        return index

    def _visit(self, slot: Slot) -> Column | None:
        """List the columns in a slot, and return the one that has all its text."""
        column = Column(self, slot, leaves=0)
        self.texts.append(column)
        if slot.parent is None:
            has_own = any(is_bare_text(node) for region in self.regions for node in region.nodes)
        else:
            self._add_addresses(slot)
            has_own = any(map(_has_bare_text, slot.elements.values()))
        at = len(self.texts)
        inner = [found for child in slot.children if (found := self._visit(child))]
        if not has_own and len(inner) < 2:
            return inner[0] if inner else None
        column.leaves, column.is_bare = has_own + sum(each.leaves for each in inner), has_own
        if has_own and slot.children:
            parts = list(self._parts(column, bool(inner)))
            self.texts[at:at] = parts
            inner = parts + inner
        column.inner = inner
        for each in inner:
            each.outer = column
        return column

    def _add_addresses(self, slot: Slot) -> None:
        element = slot.first
        tag = element.tag
        if tag in PICTURE_TAGS:
            self.pictures.append(Column(self, slot, "image"))
            self.notes.append(Column(self, slot, parts=(Part("alt"),)))
        elif tag == "meta":
            self.notes.append(Column(self, slot, parts=(Part("attr", text="content"),)))
        elif tag == "a" or not ADDRESS_ATTRIBUTES.isdisjoint(element.keys()):
            if tag == "a" or link_of(element):
                self.links.append(Column(self, slot, "link"))
            if picture_of(element):
                self.pictures.append(Column(self, slot, "image"))

    def _parts(self, whole: Column, has_inner: bool) -> Iterator[Column]:
        """Yield the columns of the texts that have no element of their own."""
        slot = whole.slot
        contents = [self.regions[index].content(each) for index, each in whole.elements.items()]
        for child in slot.children:
            element = child.first
            if (element.text or "").rstrip().endswith(COLONS) and is_bare_text(element.tail or ""):
                yield Column(self, child, parts=(Part("tail"),))
        numbers, counts = set(), set()
        if any(child.first.tag not in INLINE for child in slot.children):
            for content in contents:
                if len(found := list(islice(lines(content), _MOST_PARTS))) > 1:
                    counts.add(len(found))
                    numbers |= {
                        n for n, line in enumerate(found, 1) if any(map(is_bare_text, line))
                    }
            yield from (Column(self, slot, parts=(Part("line", n),)) for n in sorted(numbers))
            if len(counts) > 1:
                yield Column(self, slot, parts=(Part("line", -1),))
        if has_inner:
            most = max(sum(map(is_bare_text, content)) for content in contents)
            if not numbers:
                yield Column(self, slot, parts=(Part("text"),))
            for number in range(1, min(most, _MOST_PARTS) + 1) if most > 1 or numbers else ():
                yield Column(self, slot, parts=(Part("text", number),))


def _has_bare_text(element: Element) -> bool:
    if (text := element.text) and not text.isspace():
        return True
    return any((tail := child.tail) and not tail.isspace() for child in element)


def _own_names(column: Column) -> frozenset[str]:
    holders = column.holders if column.kind == "text" else [column.slot]
    named = (own_names(slot.first) for slot in holders if slot.elements)
    return next(filter(None, named), frozenset())
