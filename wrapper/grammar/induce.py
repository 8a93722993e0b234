"""Writing a short grammar that derives the chosen records, and nothing else, from the pages.

Only what tells records from the rest is written down. All else is `any`, so that a changed
banner or a record with one field more does not break the wrapper.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from math import log2

from uwm.page.text import INLINE
from uwm.wrapper.fields import Region
from uwm.wrapper.grammar.scanner import record_finder
from uwm.wrapper.grammar.symbols import (
    Alternative,
    Element,
    Nonterminal,
    Productions,
    Terminal,
    symbols_in,
)
from uwm.wrapper.grammar.tag_patterns import (
    CHOSEN,
    GENERATED,
    INCIDENTAL,
    LINK,
    MISTAKE,
    Conditions,
    TagPattern,
    add_name,
    conditions,
    cover,
)
from uwm.wrapper.records.outline import RUN, TEXT, Node, Outline

_HEIGHT = 8
_TRIES = 4
_BITS_A_LEVEL = 3
_BITS_A_DOUBLING = 3  # of the number of elements on the page that the tag would also match


_Grammar = dict[Nonterminal, list[Alternative]]

PAGE, LIST, ITEMS, RECORD = map(Nonterminal, ("Page", "List", "Items", "Record"))
_START, _HEADING, _GROUP, _OTHER = map(Nonterminal, ("Start", "Heading", "Group", "Other"))
_MORE, _PART = Nonterminal("More"), Nonterminal("Part")
_ANY, _NODE = Terminal.ANY, Terminal.NODE


def induce(records: list[Node], outline: Outline) -> tuple[Productions, list[Region]]:
    """Return a grammar for the records, and what it derives from their pages.

    It is the first that makes no mistake, or else the cheapest, mistakes included.
    """
    tried = []
    for grammar in _grammars(records, outline):
        regions = _derived(grammar, outline)
        if not (mistakes := _mistakes(regions, records)):
            return grammar, regions
        symbols = sum(len([*symbols_in(each)]) for body in grammar.values() for each in body)
        tried.append((CHOSEN * symbols + MISTAKE * mistakes, grammar, regions))
    return min(tried, key=lambda each: each[0])[1:]


def _grammars(records: list[Node], outline: Outline) -> Iterator[Productions]:
    facts = Conditions()
    for anchor in _anchors(records, outline):
        if around := _holders(records, anchor):
            for grammar in _list_grammars(records, anchor, around, facts):
                yield {
                    head.name: tuple(dict.fromkeys(body)) for head, body in grammar.items() if body
                }


def _derived(grammar: Productions, outline: Outline) -> list[Region]:
    find = record_finder(grammar, RECORD.name)
    return [region for root in outline.roots for region in find(root.element)]


def _mistakes(regions: list[Region], records: list[Node]) -> int:
    """Count the records that a grammar missed or made up, by their first elements."""
    found = Counter(next(iter(region.elements), None) for region in regions)
    wanted = Counter(
        next((node.element for node in record.items if node.tag != TEXT), None)
        for record in records
    )
    return (found - wanted).total() + (wanted - found).total()


def _anchors(records: list[Node], outline: Outline) -> list[Element]:
    """Return tags for the elements around the records: near, well named and rare ones first."""
    *lineage, root = records[0].lineage()
    last = [record for record in records if record.start < root.end][-1]
    around = [node for node in lineage[1:] if node.end >= last.end]
    class_counts = cache(outline.class_counts)
    costs: dict[Element, float] = {}
    for height, node in enumerate(around[:_HEIGHT]):
        options = _options(node, class_counts(node.tag))
        # The search would stop at an outer element that looks the same.
        outer = [each.element for each in around[height + 1 :] if each.tag == node.tag]
        usable = [tag for tag in options if not any(map(tag.opens, outer))]
        if usable:
            best = min(usable, key=options.__getitem__)
            costs.setdefault(best, options[best] + _BITS_A_LEVEL * height)
    return [*sorted(costs, key=costs.__getitem__)[:_TRIES], Element("html")]


def _holders(records: list[Node], anchor: Element) -> dict[Node, bool]:
    """Return the records' ancestors up to the anchor, each with whether it is the anchor.

    Return none if some record has no such ancestor.
    """
    found: dict[Node, bool] = {}
    for parent in dict.fromkeys(record.parent for record in records if record.parent):
        lineage = list(parent.lineage())
        matching = [at for at, node in enumerate(lineage) if anchor.opens(node.element)]
        if not matching:
            return {}
        found |= dict.fromkeys(lineage[: matching[-1]], False) | {lineage[matching[-1]]: True}
    return found


def _options(node: Node, peers: Counter[str]) -> dict[Element, float]:
    vagueness = _BITS_A_DOUBLING * log2(sum(peers.values()))
    options = {Element(node.tag): INCIDENTAL + vagueness}
    for attribute, cost in conditions(node).items():
        if attribute.name == "class":
            namesakes = sum(n for classes, n in peers.items() if str(attribute.value) in classes)
            cost += _BITS_A_DOUBLING * log2(namesakes)
        elif attribute.value is None or cost >= INCIDENTAL:
            cost += vagueness / 2
        options[Element(node.tag, (attribute,))] = cost
    return options


def _list_grammars(
    records: list[Node], anchor: Element, holders: dict[Node, bool], facts: Conditions
) -> Iterator[_Grammar]:
    """Yield grammars for the records under one anchor, the shorter first."""

    def page(content: Nonterminal) -> _Grammar:
        return {
            PAGE: [(_ANY, LIST, PAGE), (_ANY,)],
            LIST: [(Element(anchor.tag, anchor.attributes, (content,)),)],
        }

    if records[0].tag != RUN and (grammar := _by_name(records, holders, facts)):
        yield page(ITEMS) | grammar
    grammar = _child_by_child(records, holders, facts)
    yield page(next(iter(grammar))) | grammar
    if grammar := _level_by_level(records, holders, facts):
        yield page(next(iter(grammar))) | grammar


def _by_name(records: list[Node], holders: dict[Node, bool], facts: Conditions) -> _Grammar:
    """Describe records whose own lasting names set them apart, at whatever depth they lie."""
    taken = {*records, *holders}
    others = [holder for holder, is_anchor in holders.items() if not is_anchor]
    for holder in holders:
        others += [n for child in holder.children if child not in taken for n in child.subtree()]
    patterns = cover(records, _confusable(records, others), facts, landmarks=False)
    for pattern in patterns:
        add_name(pattern, facts)
        costs = [facts.costs[each] for each in pattern.conditions]
        if pattern.mistaken or not costs or min(costs) >= INCIDENTAL or max(costs) >= GENERATED:
            return {}
    if len(patterns) > len({record.tag for record in records}):
        return {}
    return {ITEMS: [(_ANY, RECORD, ITEMS), (_ANY,)], RECORD: [(_filled(p),) for p in patterns]}


def _child_by_child(records: list[Node], holders: dict[Node, bool], facts: Conditions) -> _Grammar:
    """Describe each level from the anchor down: its records, its groups of them, and the rest."""
    groups = [holder for holder, is_anchor in holders.items() if not is_anchor]
    heads = [head for record in records if (head := record.items[0]).tag != TEXT]
    taken = {*holders, *(item for record in records for item in record.items)}
    others = [child for holder in holders for child in holder.children if child not in taken]
    others = [node for node in others if node.text_count or node.has_links]
    grouping = cover(groups, others + heads, facts, landmarks=False)
    # A group that no record resembles is tried first, and then a record need not differ from it.
    groups_first = all(set(heads).isdisjoint(pattern.mistaken) for pattern in grouping)
    patterns = cover(heads, _confusable(heads, others if groups_first else others + groups), facts)
    mistaken = [node for pattern in patterns for node in pattern.mistaken if node not in holders]
    exceptions = [each for each in cover(mistaken, heads + groups, facts) if not each.mistaken]
    excepted = {node for each in exceptions for node in each.matched}
    has_heading = any(_is_heading(node, heads) for node in mistaken if node not in excepted)
    for pattern in patterns:
        add_name(pattern, facts)
    starts: list[Alternative] = [(_filled(pattern),) for pattern in patterns]
    choices = [_GROUP, RECORD] if groups_first else [RECORD, _GROUP]
    grammar: _Grammar = {
        _GROUP: [(each.element((_START if has_heading else ITEMS,)),) for each in grouping],
        _OTHER: [(each.element(),) for each in exceptions],
        RECORD: starts,
    }
    items: list[Alternative] = [
        (each, ITEMS) for each in (_OTHER, *choices) if grammar[each] or each is RECORD
    ]
    grammar = {ITEMS: [*items, (_NODE, ITEMS), ()]} | grammar
    if has_heading:
        before: list[Alternative] = [(_GROUP, _START)] * bool(groups)
        opening: _Grammar = {_START: [(_HEADING, ITEMS), *before, (_NODE, _START), ()]}
        grammar = opening | {_HEADING: starts} | grammar
    return grammar | (_runs(records, starts, facts) if records[0].tag == RUN else {})


def _level_by_level(records: list[Node], holders: dict[Node, bool], facts: Conditions) -> _Grammar:
    """Spell out the way down to records that only their depth sets apart, as in nested tables."""
    parents = {record.parent for record in records}
    reached = [holder for holder, is_anchor in holders.items() if is_anchor]
    levels = []
    while parents.isdisjoint(reached):
        children = [child for node in reached for child in node.children]
        inner = [child for child in children if child in holders]
        others = [child for child in children if child not in holders and child.text_count]
        levels.append(cover(inner, others, facts, landmarks=False))
        reached = [*inner, *(node for pattern in levels[-1] for node in pattern.mistaken)]
    if not levels or not parents.issubset(reached):
        return {}
    innermost = _child_by_child(records, dict.fromkeys(reached, True), facts)
    names = [Nonterminal(f"Level{number + 1}") for number in range(len(levels))]
    below = [*names[1:], next(iter(innermost))]
    outer: _Grammar = {
        name: [*((each.element((content,)), name) for each in patterns), (_NODE, name), ()]
        for name, content, patterns in zip(names, below, levels, strict=True)
    }
    return outer | innermost


def _confusable(wanted: list[Node], others: list[Node]) -> list[Node]:
    """Return those of `others` that asking for a link would not rule out anyway."""
    needs_link = all(node.has_links and node.tag != "a" for node in wanted)
    return [node for node in others if node.has_links or (node.text_count and not needs_link)]


def _is_heading(node: Node, heads: list[Node]) -> bool:
    """Whether only its place, just before the first record, tells it from one."""
    return not any(head.parent is node.parent and head.start < node.start for head in heads)


def _filled(pattern: TagPattern) -> Element:
    """Ask for a link, or else for two parts, so that a notice in a record's place is not one."""
    if pattern.tag != "a" and all(node.has_links for node in pattern.matched):
        return pattern.element((_ANY, LINK, _ANY))
    has_parts = all(len(node.children) > 1 for node in pattern.matched)
    return pattern.element((_NODE, _NODE, _ANY) if has_parts else (_ANY,))


def _runs(records: list[Node], starts: list[Alternative], facts: Conditions) -> _Grammar:
    """Describe what follows the first node of each record, so that it stops where they stop."""
    if any(record.items[0].tag == TEXT for record in records):
        starts = [*starts, (Terminal.TEXT,)]
    parts = [item for record in records for item in record.items[1:] if item.tag != "br"]
    breaks = max(map(_longest_break, records))
    heads = [record.items[0] for record in records if record.items[0].tag not in INLINE]
    stops = [*_followers(records, breaks), *heads]
    patterns = cover([part for part in parts if part.tag != TEXT], stops, facts)
    bodies: list[Alternative] = [(pattern.element(),) for pattern in patterns]
    bodies += [(Terminal.TEXT,)] * any(part.tag == TEXT for part in parts)
    if not bodies:
        return {RECORD: starts}
    more: list[Alternative] = [(*[Element("br")] * n, _PART, _MORE) for n in range(breaks + 1)]
    if not set(heads).isdisjoint(node for pattern in patterns for node in pattern.mistaken):
        # Nothing tells a part from the start of the next record, so they have to be counted.
        [(usual, _)] = Counter(len(record.items) - 1 for record in records).most_common(1)
        more = [(_PART,) * usual]
    return {RECORD: [(*start, _MORE) for start in starts], _MORE: [*more, ()], _PART: bodies}


def _followers(records: list[Node], breaks: int) -> Iterator[Node]:
    """Yield the element that a record would take next if it did not stop."""
    ends = {(record.parent, record.end) for record in records}
    for parent in dict.fromkeys(record.parent for record in records if record.parent):
        passed = None
        for node in parent.contents():
            if passed is not None and node.tag == "br" and passed < breaks:
                passed += 1
                continue
            if passed is not None:
                yield node
            passed = 0 if node.end > node.start and (parent, node.end) in ends else None


def _longest_break(record: Node) -> int:
    marks = "".join("b" if item.tag == "br" else " " for item in record.items)
    return max(map(len, marks.split()), default=0)
