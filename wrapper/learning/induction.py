"""Writing the shortest grammar that derives the chosen records, and nothing else, from the pages.

Only what tells records from the rest is written down. All else is `any`, so that a changed
banner or a record with one field more does not break the wrapper.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from math import log2

from uwm.wrapper.grammar.automaton import Machine
from uwm.wrapper.grammar.matcher import match
from uwm.wrapper.grammar.symbols import (
    Alternative,
    Attribute,
    Element,
    Nonterminal,
    Productions,
    Word,
    symbols_in,
)
from uwm.wrapper.learning.names import GENERATED, INCIDENTAL, conditions
from uwm.wrapper.learning.outline import RUN, TEXT, Node, Outline
from uwm.wrapper.learning.patterns import LINK, MISTAKE, Conditions, Pattern, cover, name

RECORD = "Record"

_ANY, _NODE = Word.ANY, Word.NODE
_PAGE, _LIST, _ITEMS, _GROUP, _OTHER, _RECORD, _MORE, _PART = map(
    Nonterminal, ("Page", "List", "Items", "Group", "Other", RECORD, "More", "Part")
)
_TRIES = 5
_SYMBOL = 8.0

_Draft = dict[Nonterminal, list[Alternative]]


def induce(records: list[Node], outline: Outline) -> Productions:
    """Return the first grammar that makes no mistake or, failing that, the shortest in all."""
    best: tuple[float, Productions] | None = None
    for draft in _drafts(records, outline):
        grammar = {head.name: tuple(dict.fromkeys(body)) for head, body in draft.items() if body}
        mistakes = _mistakes(grammar, records, outline)
        if not mistakes:
            return grammar
        symbols = sum(len([*symbols_in(each)]) for body in grammar.values() for each in body)
        bits = _SYMBOL * symbols + MISTAKE * mistakes
        if best is None or bits < best[0]:
            best = bits, grammar
    assert best is not None, "the root is always an anchor"
    return best[1]


def _mistakes(grammar: Productions, records: list[Node], outline: Outline) -> int:
    """Run a grammar, and count the records that it misses or makes up."""
    machine = Machine(grammar, [RECORD])
    found = Counter(
        tuple(node for node in occurrence.nodes() if not isinstance(node, str))
        for root in outline.roots
        for occurrence in match(machine, root.element) or ()
    )
    wanted = Counter(
        tuple(node.element for node in _items(record) if node.tag != TEXT) for record in records
    )
    if records[0].tag == RUN:  # Where exactly a run ends matters less than that it is found.
        found, wanted = (Counter(key[:1] for key in each.elements()) for each in (found, wanted))
    return (found - wanted).total() + (wanted - found).total()


def _items(record: Node) -> list[Node]:
    return record.children if record.tag == RUN else [record]


def _drafts(records: list[Node], outline: Outline) -> Iterator[_Draft]:
    facts = Conditions()
    for anchor in _anchors(records, outline):
        holders = _holders(records, anchor)
        if holders is None:
            continue
        page: _Draft = {
            _PAGE: [(_ANY, _LIST, _PAGE), (_ANY,)],
            _LIST: [(Element(anchor.tag, anchor.attributes, (_ITEMS,)),)],
        }
        if records[0].tag != RUN and (loose := _at_any_depth(records, holders, facts)):
            yield page | loose
        yield page | _level_by_level(records, holders, anchor, facts)


def _anchors(records: list[Node], outline: Outline) -> list[Element]:
    """Return tags that would find the list on a page: near it, well named and rare ones first."""
    root = [*records[0].lineage()][-1]
    last = [record for record in records if record.start < root.end][-1]
    around = [node for node in records[0].lineage() if node.end >= last.end][records[0] is last :]
    labels = Counter((node.tag, node.classes) for node in outline.nodes)
    costs: dict[Element, float] = {}
    for height, node in enumerate(around[:8]):
        peers = [(classes, count) for (tag, classes), count in labels.items() if tag == node.tag]
        options = {Element(node.tag): INCIDENTAL + 3 * log2(sum(count for _, count in peers))}
        for attribute, cost in conditions(node).items():
            if attribute.name == "class":
                cost += 3 * log2(sum(n for classes, n in peers if str(attribute.value) in classes))
            options[Element(node.tag, (attribute,))] = cost + 8 * (attribute.value is None)
        best = min(options, key=options.__getitem__)
        costs.setdefault(best, options[best] + 3 * height)
    return [*sorted(costs, key=costs.__getitem__)[: _TRIES - 1], Element("html")]


def _holders(records: list[Node], anchor: Element) -> dict[Node, bool] | None:
    """Return the records' ancestors up to the anchor, each with whether it is the anchor."""
    holders: dict[Node, bool] = {}
    for parent in dict.fromkeys(record.parent for record in records if record.parent):
        lineage = list(parent.lineage())
        matching = [at for at, node in enumerate(lineage) if anchor.opens(node.element)]
        if not matching:
            return None
        holders |= dict.fromkeys(lineage[: matching[-1]], False) | {lineage[matching[-1]]: True}
    return holders


def _at_any_depth(records: list[Node], holders: dict[Node, bool], facts: Conditions) -> _Draft:
    """Describe records whose own names set them apart, wherever they lie within the list."""
    taken = set(records)
    others = [holder for holder, is_anchor in holders.items() if not is_anchor]
    for holder in holders:
        beside = (child for child in holder.children if child not in taken and child not in holders)
        others += [node for child in beside for node in child.subtree()]
    patterns = cover(
        records, [node for node in others if node.end > node.start], facts, landmarks=False
    )
    for pattern in patterns:
        name(pattern, facts)
        costs = [facts.costs[each] for each in pattern.conditions]
        if pattern.mistaken or not costs or min(costs) >= INCIDENTAL or max(costs) >= GENERATED:
            return {}
    if len(patterns) > len({record.tag for record in records}):
        return {}
    return {
        _ITEMS: [(_ANY, _RECORD, _ITEMS), (_ANY,)],
        _RECORD: [(_filled(each),) for each in patterns],
    }


def _level_by_level(
    records: list[Node], holders: dict[Node, bool], anchor: Element, facts: Conditions
) -> _Draft:
    """Describe the list child by child, with the groups that its records are divided among."""
    groups = [holder for holder, is_anchor in holders.items() if not is_anchor]
    heads = [_items(record)[0] for record in records]
    taken = {item for record in records for item in _items(record)}
    others = [child for holder in holders for child in holder.children if child not in taken]
    tagged = [head for head in heads if head.tag != TEXT]
    linked = all(head.links_end > head.links_start for head in tagged) and "a" not in {
        h.tag for h in tagged
    }
    rivals = [
        node
        for node in others
        if node.end > node.start and (not linked or node.links_end > node.links_start)
    ]
    patterns = cover(tagged, rivals, facts)
    mistaken = list(dict.fromkeys(node for pattern in patterns for node in pattern.mistaken))
    exceptions = [
        each
        for each in cover([m for m in mistaken if m not in holders], tagged + groups, facts)
        if not each.mistaken
    ]
    for pattern in patterns:
        name(pattern, facts)
    beside = [node for node in others if node not in holders and node.end > node.start]
    grouping = cover(groups, beside + tagged, facts, landmarks=False)
    starts: list[Alternative] = [(_filled(each),) for each in patterns]
    starts += [(Word.TEXT,)] * (len(tagged) < len(heads))
    draft: _Draft = {
        _ITEMS: [
            *[(_OTHER, _ITEMS)] * bool(exceptions),
            (_RECORD, _ITEMS),
            *[(_GROUP, _ITEMS)] * bool(groups),
            (_NODE, _ITEMS),
            (),
        ],
        _GROUP: [(each.element((_ITEMS,)),) for each in grouping],
        _OTHER: [(each.element(),) for each in exceptions],
        _RECORD: starts,
    }
    if records[0].tag == RUN:
        draft |= {_RECORD: [(*start, _MORE) for start in starts]} | _rest_of_run(records, facts)
    return draft


def _rest_of_run(records: list[Node], facts: Conditions) -> _Draft:
    """Describe what follows the first node of each record, so that it stops where they stop."""
    parts = [item for record in records for item in record.children[1:]]
    following = {}
    for parent in {record.parent for record in records if record.parent}:
        following |= dict(zip(parent.children, parent.children[1:]))
    stops = [
        after
        for record in records
        if (after := following.get(record.children[-1])) and after.start == record.end
    ]
    stops = [s for s in stops if s.end > s.start] + [
        r.children[0] for r in records if r.children[0].tag != TEXT
    ]
    divided = all(
        a.end < b.start
        or a.children[-1] is None
        or following.get(a.children[-1]) is not b.children[0]
        for a, b in zip(records, records[1:])
    )
    tagged = [part for part in parts if part.tag not in (TEXT, "br")]
    bodies: list[Alternative] = [(each.element(),) for each in cover(tagged, stops, facts)]
    bodies += [(Word.TEXT,)] * any(part.tag == TEXT for part in parts)
    breaks = max(_longest_break(record) for record in records)
    more = [(*[Element("br")] * count, _PART, _MORE) for count in range(breaks + 1)]
    return {_MORE: [*more * bool(bodies), ()], _PART: bodies}


def _longest_break(record: Node) -> int:
    tags = "".join("b" if item.tag == "br" else " " for item in record.children)
    return max(map(len, tags.split()), default=0)


def _filled(pattern: Pattern) -> Element:
    """Ask for a link, or else for two parts, so that a notice in a record's place is not one."""
    nodes = pattern.matched
    if pattern.tag != "a" and all(node.links_end > node.links_start for node in nodes):
        return pattern.element((_ANY, LINK, _ANY))
    return pattern.element(
        (_NODE, _NODE, _ANY) if all(len(n.children) > 1 for n in nodes) else (_ANY,)
    )
