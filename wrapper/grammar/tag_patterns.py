"""The shortest generalised tags that match some nodes and not others."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from uwm.wrapper.grammar.names import CHOSEN, INCIDENTAL, conditions
from uwm.wrapper.grammar.symbols import Alternative, Attribute, Element, Terminal
from uwm.wrapper.records.outline import Node

MISTAKE = 100.0
"""The bits that it takes to list one node as an exception to a grammar."""

Condition = Attribute | Element
"""An attribute of the start tag, or a landmark: an element somewhere inside."""

LINK = Element("a", (Attribute("href"),))
_LANDMARK = 16.0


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


@dataclass
class Pattern:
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

    @property
    def has_landmark(self) -> bool:
        """Whether it says anything about its content."""
        return any(isinstance(each, Element) for each in self.conditions)


def cover(
    wanted: Sequence[Node], unwanted: Sequence[Node], facts: Conditions, landmarks: bool = True
) -> list[Pattern]:
    """Return patterns that between them match all of `wanted`, and few of `unwanted`."""
    by_tag: dict[str, list[Node]] = defaultdict(list)
    for node in wanted:
        by_tag[node.tag].append(node)
    patterns = []
    for tag, left in by_tag.items():
        rivals = [node for node in unwanted if node.tag == tag]
        while left:
            pattern = Pattern(tag, left, rivals)
            # Start tags are quicker to check than landmarks and vary less, so they come first.
            _narrow(pattern, facts, lossless=True, landmarks=False)
            _narrow(pattern, facts, lossless=False, landmarks=landmarks)
            patterns.append(pattern)
            done = set(pattern.matched)
            left = [node for node in left if node not in done]
    return patterns


def add_name(pattern: Pattern, facts: Conditions) -> None:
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


def _narrow(pattern: Pattern, facts: Conditions, lossless: bool, landmarks: bool) -> None:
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
