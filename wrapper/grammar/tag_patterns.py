"""Generalised tags that match some nodes and not others, at the least cost in bits.

A name that a person chose is cheap. One that a build tool made up is dear, as any random string
is, and it will change with the site's next release; so a grammar avoids it where it can.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from uwm.page.classes import is_generated, is_styling, lasting_stem
from uwm.wrapper.grammar.symbols import Alternative, Attribute, Element, Terminal
from uwm.wrapper.records.cues import Cue, cues_of_names
from uwm.wrapper.records.outline import Node

CHOSEN = 8.0
INCIDENTAL = 20.0
GENERATED = 48.0

_NAMING_ATTRIBUTE = re.compile(r"id|role|item(?:type|prop)|data-(?:test|qa|cy|auto|name|comp).*")
_UNINFORMATIVE = frozenset({"class", "style", "href", "src", "title", "alt", "onclick"})
_LONGEST = 60


MISTAKE = 100.0
"""The bits that it takes to list one node as an exception to a grammar."""

Condition = Attribute | Element
"""An attribute of the start tag, or a landmark: an element somewhere inside."""

LINK = Element("a", (Attribute("href"),))
_LANDMARK = 16.0
_MOST_PATTERNS = 8  # for one tag; more would only list this page's nodes one by one


def conditions(node: Node) -> dict[Attribute, float]:
    """Return each condition that a node's start tag meets, with its cost."""
    found = dict(_class_conditions(node.classes))
    for name, value in node.element.items():
        found.update(_attribute_conditions(name, value if len(value) <= _LONGEST else ""))
    return found


@lru_cache(maxsize=4096)
def _class_conditions(classes: str) -> tuple[tuple[Attribute, float], ...]:
    # People write an element's own name first, and its looks and state after it.
    return tuple(
        (attribute, cost + min(at, 4) / 2)
        for at, word in enumerate(classes.split())
        for attribute, cost in _named("class", word)
    )


@lru_cache(maxsize=4096)
def _attribute_conditions(name: str, value: str) -> tuple[tuple[Attribute, float], ...]:
    if name == "style" and value.replace(" ", "").startswith("display:none"):
        return ((Attribute(name, value.strip()), INCIDENTAL + 4),)
    if name in _UNINFORMATIVE:
        return () if name != "href" else ((Attribute(name), CHOSEN),)
    if is_generated(name):
        return ((Attribute(name), GENERATED),)
    is_naming = _NAMING_ATTRIBUTE.fullmatch(name)
    is_key = name.startswith("data-") and name.endswith("id") and not is_naming
    found = [(Attribute(name), CHOSEN + 4 if is_key or name == "itemscope" else INCIDENTAL + 2)]
    if value := value.strip():
        extra = 1 if is_naming else INCIDENTAL - CHOSEN + 4
        found += [(attribute, cost + extra) for attribute, cost in _named(name, value)]
    return tuple(found)


def _named(name: str, value: str) -> Iterator[tuple[Attribute, float]]:
    """Yield the name itself and, if it ends in a hash or a number, the stem that will last."""
    if not is_generated(value):
        yield Attribute(name, value), _cost(value)
        return
    yield Attribute(name, value), GENERATED
    if stem := lasting_stem(value):
        yield Attribute(name, stem, is_prefix=True), _cost(stem) + 4


def _cost(word: str) -> float:
    return INCIDENTAL if is_styling(word) else CHOSEN - 3 * (Cue.RECORD in cues_of_names(word))


@dataclass
class Conditions:
    """What is true of each node, worked out once."""

    costs: dict[Condition, float] = field(default_factory=dict)
    _own: dict[Node, set[Condition]] = field(default_factory=dict)
    _all: dict[Node, set[Condition]] = field(default_factory=dict)

    def own(self, node: Node) -> set[Condition]:
        """Return the conditions that its start tag meets."""
        if node not in self._own:
            found = conditions(node)
            self.costs.update(found.items())
            self._own[node] = set(found)
        return self._own[node]

    def with_landmarks(self, node: Node) -> set[Condition]:
        """Return those, and every landmark within it."""
        if node not in self._all:
            found = self._all[node] = set(self.own(node))
            inner = {(each.tag, each.classes): each for each in node.subtree() if each is not node}
            for each in inner.values():
                marks = {Element(each.tag): _LANDMARK + CHOSEN}
                for attribute, cost in conditions(each).items():
                    marks[Element(each.tag, (attribute,))] = _LANDMARK + cost
                found.update(marks)
                self.costs.update(marks.items())
        return self._all[node]


@dataclass(eq=False)
class TagPattern:
    """A tag with conditions, the nodes that it was made for, and those that it matches wrongly."""

    tag: str
    matched: list[Node]
    mistaken: list[Node]
    conditions: list[Condition] = field(default_factory=list)

    def element(self, content: Alternative = (Terminal.ANY,)) -> Element:
        """Return it as a symbol of a grammar. A landmark takes the place of `content`."""
        attributes = tuple(each for each in self.conditions if isinstance(each, Attribute))
        landmarks = [each for each in self.conditions if isinstance(each, Element)]
        if landmarks:
            content = (Terminal.ANY, landmarks[0], Terminal.ANY)
        return Element(self.tag, attributes, content)

    def includes(self, other: TagPattern) -> bool:
        """Whether it matches whatever `other` does."""
        return self.tag == other.tag and {*self.conditions} <= {*other.conditions}

    @property
    def has_landmark(self) -> bool:
        """Whether it says anything about its content."""
        return any(isinstance(each, Element) for each in self.conditions)


def cover(
    wanted: Sequence[Node], unwanted: Sequence[Node], facts: Conditions, landmarks: bool = True
) -> list[TagPattern]:
    """Return patterns that between them match all of `wanted`, and few of `unwanted`."""
    by_tag: dict[str, list[Node]] = defaultdict(list)
    for node in wanted:
        by_tag[node.tag].append(node)
    patterns: list[TagPattern] = []
    for tag, left in by_tag.items():
        rivals = [node for node in unwanted if node.tag == tag]
        most = len(patterns) + _MOST_PATTERNS
        while left:
            pattern = TagPattern(tag, left, rivals)
            # Start tags are quicker to check than landmarks and vary less, so they come first.
            _narrow(pattern, facts, lossless=True, landmarks=False)
            if len(patterns) < most:
                _narrow(pattern, facts, lossless=False, landmarks=landmarks)
            # One with fewer conditions takes in all that an earlier one did.
            for earlier in [each for each in patterns if pattern.includes(each)]:
                patterns.remove(earlier)
                pattern.matched = pattern.matched + earlier.matched
                most -= 1
            patterns.append(pattern)
            done = set(pattern.matched)
            left = [node for node in left if node not in done]
    return patterns


def add_name(pattern: TagPattern, facts: Conditions) -> None:
    """Add the name that the site gives to all these nodes: other pages may need it."""
    if any(facts.costs[each] < INCIDENTAL for each in pattern.conditions):
        return
    shared = set.intersection(*map(facts.own, pattern.matched)) - {
        *pattern.conditions,
        Attribute("href"),
    }
    best = min(shared, key=lambda each: (facts.costs[each], repr(each)), default=None)
    if best is not None and facts.costs[best] < INCIDENTAL + 2:
        pattern.conditions.insert(0, best)


def _narrow(pattern: TagPattern, facts: Conditions, lossless: bool, landmarks: bool) -> None:
    """Add conditions for as long as each saves more bits in mistakes than it costs."""
    while pattern.mistaken:
        known = facts.with_landmarks if landmarks and not pattern.has_landmark else facts.own
        kept = Counter(each for node in pattern.matched for each in known(node))
        wrong = Counter(each for node in pattern.mistaken for each in known(node) if each in kept)
        gains = {
            each: MISTAKE * (len(pattern.mistaken) - wrong[each] - (len(pattern.matched) - count))
            - facts.costs[each]
            for each, count in kept.items()
            if count == len(pattern.matched) or not lossless
        }
        if (most := max(gains.values(), default=0)) <= 0:
            return
        best = min((each for each, gain in gains.items() if gain == most), key=repr)
        pattern.conditions.append(best)
        pattern.matched = [node for node in pattern.matched if best in known(node)]
        pattern.mistaken = [node for node in pattern.mistaken if best in known(node)]
