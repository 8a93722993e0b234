"""Lining up the elements of a list's records, so that those with one role share a slot.

The records are merged from the top down, as in the partial tree alignment of Zhai and Liu's DEPTA.
Children line up by tag, then by their names, then by a label or an icon, and last by their order.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from uwm.page import UNSEEN, Element, fold
from uwm.page.classes import NAMING_ATTRIBUTE, is_generated, is_styling, lasting_stem
from uwm.wrapper.fields.region import Region
from uwm.wrapper.fields.selectors import ATTRIBUTE, CLASS, KEYWORDS, NAME, AttributeTest, Step

_Member = tuple[int, Element]
Clue = tuple[Step, ...]
"""Steps that tell an element from siblings with the same names, by its label or its icon."""

_SERIAL_NUMBER = re.compile(r"[-_]?\d{3,}")
_LABEL = re.compile(r"[^\d:：]{2,30}[:：]")
_UNIT = re.compile(r"\d[\s+-]*([^\W\d]{1,12}?)s?\b")
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"([^\W\d]{3,}?)s?\b")
_TOOLTIPS = ("title", "aria-label", "data-label")
_ICONS = ("svg", "use", "path", "i", "img", "span")
_ICON_NAMES = re.compile(
    rf"(?:class|alt|src|d|.*href|aria-label|data-icon)$|{NAMING_ATTRIBUTE.pattern}"
)
_WEAK_CLUES = ("word", "inner 0", "inner 1")
_MOST_CLASSES = 4
_MOST_VARIANTS = 16  # of one tag, beyond which they are not compared with each other
_MOST_ALIKE = 24  # siblings, beyond which they are a list of their own and need no clues
_LONGEST_CLUE = 40


@dataclass(eq=False, slots=True)
class Slot:
    """One element of the layout that records share."""

    parent: Slot | None
    elements: dict[int, Element]
    """The element in each record that has one, by the record's index. The root slot has none."""
    clue: Clue = ()
    repeat: int = 0
    """Its rank from 1 among siblings that nothing else tells apart, or 0 if there are none."""
    children: list[Slot] = field(default_factory=list)
    """In page order, as far as the records agree on one."""

    @property
    def first(self) -> Element:
        """Its element in the first record that has one."""
        return next(iter(self.elements.values()))


def align(regions: Sequence[Region]) -> Slot:
    """Return the slot that stands for the whole record, with all others below it."""
    root = Slot(None, {})
    tops = [(index, top) for index, region in enumerate(regions) for top in region.elements]
    if tops and all(len(region.elements) == 1 for region in regions):
        # A record's own classes tell its state (odd, featured), not its layout.
        root.children = [Slot(root, dict(tops))]
    else:
        _add_children(root, tops)
    waiting = list(root.children)
    while waiting:
        slot = waiting.pop()
        members = [(index, child) for index, parent in slot.elements.items() for child in parent]
        if members:
            _add_children(slot, members)
            waiting += slot.children
    return root


def own_names(element: Element) -> frozenset[str]:
    """Return those of an element's classes and naming attributes that say what it holds."""
    return _meaningful(_signature(element))


def tag_of(element: Element) -> str:
    """Return the element's tag if a selector can have it, or else `*`."""
    tag = str(element.tag)
    return tag if NAME.fullmatch(tag) and tag not in KEYWORDS else "*"


def _add_children(slot: Slot, members: list[_Member]) -> None:
    by_tag: dict[object, list[_Member]] = defaultdict(list)
    for member in members:
        by_tag[member[1].tag].append(member)
    for tag, alike in by_tag.items():
        if tag in UNSEEN:
            continue
        elements = dict(alike)
        if tag in ("td", "th", "br"):
            slot.children += [Slot(slot, each) for each in _by_rank(alike)]
        elif len(elements) == len(alike) and len({each.get("class") for _, each in alike}) == 1:
            slot.children.append(Slot(slot, elements))
        else:
            for group in _by_names(alike):
                slot.children += _slots(slot, group)
    if len(slot.children) > 1:
        order = {element: at for at, (_, element) in enumerate(members)}
        starts = {index: order[element] for index, element in reversed(members)}
        slot.children.sort(
            key=lambda child: max([order[each] - starts[i] for i, each in child.elements.items()])
        )


def _by_names(members: list[_Member]) -> list[list[_Member]]:
    """Group by names. Groups that never meet in a record and have like names are one."""
    groups: dict[frozenset[str], list[_Member]] = defaultdict(list)
    for member in members:
        groups[_signature(member[1])].append(member)
    if len(groups) > max(0.8 * len(members), 2) and len(dict(members)) > 2:
        groups = _without_own_names(groups)
    # A name that siblings share does not show two elements to have one role.
    uses = Counter(
        (index, name) for names, group in groups.items() for index, _ in group for name in names
    )
    shared = frozenset(name for (_, name), count in uses.items() if count > 1)
    merged: list[tuple[frozenset[str], set[int], list[_Member]]] = []
    for names, group in sorted(groups.items(), key=lambda entry: -len(entry[1])):
        records = {index for index, _ in group}
        apart = [each for each in merged[:_MOST_VARIANTS] if records.isdisjoint(each[1])]
        nearest = max(apart, key=lambda each: _likeness(names, each[0], shared), default=None)
        if nearest and _likeness(names, nearest[0], shared):
            nearest[1].update(records)
            nearest[2].extend(group)
        else:
            merged.append((names, records, group))
    return [sorted(group, key=lambda member: member[0]) for _, _, group in merged]


def _without_own_names(
    groups: dict[frozenset[str], list[_Member]],
) -> dict[frozenset[str], list[_Member]]:
    """Regroup without the names that only one record has, as page builders give every element."""
    uses = Counter(name for names, group in groups.items() for name in [*names] * len(group))
    regrouped: dict[frozenset[str], list[_Member]] = defaultdict(list)
    for names, group in groups.items():
        regrouped[frozenset(name for name in names if uses[name] > 1)] += group
    return regrouped


def _likeness(names: frozenset[str], others: frozenset[str], shared: frozenset[str]) -> float:
    """Return 0 if two elements are named for different things, and more the more they share."""
    own, their = _meaningful(names - shared), _meaningful(others - shared)
    is_related = 3 * len((names & others) - shared) >= len(names | others)
    if own.isdisjoint(their) and (own or their) and not is_related:
        return 0
    return (len(names & others) + 0.5) / (len(names | others) + 1)


def _signature(element: Element) -> frozenset[str]:
    classes = _classes(element.get("class", ""))
    naming = _naming_attributes(tuple(element.keys()))
    if not naming:
        return classes
    return classes.union([_SERIAL_NUMBER.sub("", element.get(name, "")) for name in naming])


@lru_cache(maxsize=4096)
def _classes(attribute: str) -> frozenset[str]:
    return frozenset(_SERIAL_NUMBER.sub("", attribute).split())


@lru_cache(maxsize=1024)
def _naming_attributes(names: tuple[str, ...]) -> list[str]:
    return [name for name in names if NAMING_ATTRIBUTE.match(name)]


@lru_cache(maxsize=4096)
def _meaningful(names: frozenset[str]) -> frozenset[str]:
    lasting = (lasting_stem(name) if is_generated(name) else name for name in names)
    return frozenset(name for name in lasting if name and not is_styling(name))


def _slots(parent: Slot, members: list[_Member]) -> Iterator[Slot]:
    """Part the siblings that have the same names."""
    elements = dict(members)
    if len(elements) == len(members):
        yield Slot(parent, elements)
        return
    for clue, group in _by_clue(members).items():
        ranked = _by_rank(group)
        for rank, each in enumerate(ranked, 1):
            yield Slot(parent, each, clue, rank if len(ranked) > 1 else 0)


def _by_rank(members: list[_Member]) -> list[dict[int, Element]]:
    ranked: list[dict[int, Element]] = []
    seen: dict[int, int] = {}
    for index, element in members:
        rank = seen[index] = seen.get(index, -1) + 1
        if rank == len(ranked):
            ranked.append({})
        ranked[rank][index] = element
    return ranked


def _by_clue(members: list[_Member]) -> dict[Clue, list[_Member]]:
    """Group by the kind of clue that tells the most elements apart, in several records."""
    counts = Counter(index for index, _ in members)
    most = max(counts.values())
    if most > _MOST_ALIKE or not any(text.strip() for text in members[0][1].itertext()):
        return {(): members}
    kinds: dict[str, dict[Clue, list[_Member]]] = defaultdict(lambda: defaultdict(list))
    for member in members:
        for kind, clue in _clues(member[1]):
            kinds[kind][clue].append(member)
    best: dict[Clue, list[_Member]] = {}
    ranked = _by_rank(members)
    ranks = {element: rank for rank, each in enumerate(ranked) for element in each.values()}
    for kind, groups in kinds.items():
        # A text that differs from record to record is a value, not a label.
        if len(groups) <= 2 * most:
            telling = {
                clue: group
                for clue, group in groups.items()
                if min(len(counts), 2) <= len(group) == len(dict(group))
            }
            # A weak clue is only worth having where the order alone would mislead.
            is_moved = any(
                len({ranks[each] for _, each in group}) > 1 for group in telling.values()
            )
            if not is_moved and kind in _WEAK_CLUES:
                continue
            best = max(best, telling, key=lambda each: sum(map(len, each.values())))
    told = {element for group in best.values() for _, element in group}
    rest = [member for member in members if member[1] not in told]
    return {**best, (): rest} if rest else best


def _clues(element: Element) -> Iterator[tuple[str, Clue]]:
    """Yield what might tell an element from its siblings, each with the kind that it is."""
    tag = tag_of(element)
    for name in _TOOLTIPS:
        if (value := element.get(name)) and len(value) < _LONGEST_CLUE:
            # The tooltips `1 bedroom` and `3 bedrooms` are one clue.
            word = _WORD.search(value) if _DIGIT.search(value) else None
            test = AttributeTest(name, word[1] if word else value, is_partial=bool(word))
            yield name, (Step(tag, attributes=(test,)),)
    if (before := element.getprevious()) is not None:
        after = Step(tag, combinator="+")
        text = fold("".join(map(str, before.itertext())))
        if before.tag in ("dt", "th") or _LABEL.fullmatch(text):
            yield "term", (Step(tag_of(before), contains=text[:_LONGEST_CLUE]), after)
        elif not text and before.tag in _ICONS:
            yield from ((f"after {kind}", (icon, after)) for kind, icon in _icon_tests(before))
    for inner in islice(element.iterdescendants(*_ICONS), 4):
        if not (inner.text or "").strip():
            yield from ((kind, (Step(tag, has=icon),)) for kind, icon in _icon_tests(inner))
    texts = [text for raw in islice(element.itertext(), 12) if (text := fold(str(raw)))]
    if texts and (label := _LABEL.match(texts[0])):
        yield "label", (Step(tag, contains=label[0]),)
    elif unit := _UNIT.search(" ".join(texts)[:_LONGEST_CLUE]):
        yield "word", (Step(tag, contains=unit[1]),)
    elif len(texts) > 1 and len(texts[0]) < _LONGEST_CLUE:
        yield "word", (Step(tag, contains=texts[0]),)
    for depth, inner in enumerate(islice(element.iterdescendants(), len(_WEAK_CLUES) - 1)):
        names = [(n, inner.get(n, "")) for n in _naming_attributes(tuple(inner.keys()))]
        tests = tuple(AttributeTest(*each) for each in names[:1] if ATTRIBUTE.fullmatch(each[0]))
        classes = () if tests else tuple(filter(CLASS.fullmatch, inner.get("class", "").split()))
        yield (
            f"inner {depth}",
            (Step(tag, has=Step(tag_of(inner), classes[:_MOST_CLASSES], tests)),),
        )


def _icon_tests(icon: Element) -> Iterator[tuple[str, Step]]:
    for name, value in icon.items():
        if value and _ICON_NAMES.match(name) and ATTRIBUTE.fullmatch(name):
            # An outline differs from others at its start, and an address at its end.
            part = value[:_LONGEST_CLUE] if name == "d" else value[-_LONGEST_CLUE:]
            test = AttributeTest(name, part, is_partial=part != value)
            yield f"{icon.tag!s} {name}", Step(tag_of(icon), attributes=(test,))
