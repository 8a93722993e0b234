"""Ways to write down what a list holds: by its records' names, child by child, or by levels."""

from collections import Counter
from collections.abc import Iterator

from uwm.page.text import INLINE
from uwm.wrapper.grammar.names import GENERATED, INCIDENTAL
from uwm.wrapper.grammar.symbols import Alternative, Element, Nonterminal, Terminal
from uwm.wrapper.grammar.tag_patterns import LINK, Conditions, Pattern, add_name, cover
from uwm.wrapper.records.outline import RUN, TEXT, Node

Draft = dict[Nonterminal, list[Alternative]]

PAGE, LIST, ITEMS, RECORD = map(Nonterminal, ("Page", "List", "Items", "Record"))
_START, _HEADING, _GROUP, _OTHER = map(Nonterminal, ("Start", "Heading", "Group", "Other"))
_MORE, _PART = Nonterminal("More"), Nonterminal("Part")
_ANY, _NODE = Terminal.ANY, Terminal.NODE


def drafts(
    records: list[Node], anchor: Element, holders: dict[Node, bool], facts: Conditions
) -> Iterator[Draft]:
    """Yield grammars for the records under one anchor, the shorter first."""

    def page(content: Nonterminal) -> Draft:
        return {
            PAGE: [(_ANY, LIST, PAGE), (_ANY,)],
            LIST: [(Element(anchor.tag, anchor.attributes, (content,)),)],
        }

    if records[0].tag != RUN and (draft := _by_name(records, holders, facts)):
        yield page(ITEMS) | draft
    draft = _child_by_child(records, holders, facts)
    yield page(next(iter(draft))) | draft
    if draft := _level_by_level(records, holders, facts):
        yield page(next(iter(draft))) | draft


def _by_name(records: list[Node], holders: dict[Node, bool], facts: Conditions) -> Draft:
    """Describe records whose own lasting names set them apart, at whatever depth they lie."""
    taken = {*records, *holders}
    others = [holder for holder, is_anchor in holders.items() if not is_anchor]
    for holder in holders:
        others += [n for child in holder.children if child not in taken for n in child.subtree()]
    patterns = cover(records, _rivals(records, others), facts, landmarks=False)
    for pattern in patterns:
        add_name(pattern, facts)
        costs = [facts.costs[each] for each in pattern.conditions]
        if pattern.mistaken or not costs or min(costs) >= INCIDENTAL or max(costs) >= GENERATED:
            return {}
    if len(patterns) > len({record.tag for record in records}):
        return {}
    return {ITEMS: [(_ANY, RECORD, ITEMS), (_ANY,)], RECORD: [(_filled(p),) for p in patterns]}


def _child_by_child(records: list[Node], holders: dict[Node, bool], facts: Conditions) -> Draft:
    """Describe each level from the anchor down: its records, its groups of them, and the rest."""
    groups = [holder for holder, is_anchor in holders.items() if not is_anchor]
    heads = [head for record in records if (head := record.items[0]).tag != TEXT]
    taken = {*holders, *(item for record in records for item in record.items)}
    others = [child for holder in holders for child in holder.children if child not in taken]
    others = [node for node in others if node.end > node.start]
    grouping = cover(groups, others + heads, facts, landmarks=False)
    # A group that no record resembles is tried first, and then a record need not differ from it.
    groups_first = all(set(heads).isdisjoint(pattern.mistaken) for pattern in grouping)
    patterns = cover(heads, _rivals(heads, others if groups_first else others + groups), facts)
    mistaken = [node for pattern in patterns for node in pattern.mistaken if node not in holders]
    exceptions = [each for each in cover(mistaken, heads + groups, facts) if not each.mistaken]
    excepted = {node for each in exceptions for node in each.matched}
    has_heading = any(_is_heading(node, heads) for node in mistaken if node not in excepted)
    for pattern in patterns:
        add_name(pattern, facts)
    starts: list[Alternative] = [(_filled(pattern),) for pattern in patterns]
    choices = [_GROUP, RECORD] if groups_first else [RECORD, _GROUP]
    draft: Draft = {
        _GROUP: [(each.element((_START if has_heading else ITEMS,)),) for each in grouping],
        _OTHER: [(each.element(),) for each in exceptions],
        RECORD: starts,
    }
    items: list[Alternative] = [
        (each, ITEMS) for each in (_OTHER, *choices) if draft[each] or each is RECORD
    ]
    draft = {ITEMS: [*items, (_NODE, ITEMS), ()]} | draft
    if has_heading:
        before: list[Alternative] = [(_GROUP, _START)] * bool(groups)
        opening: Draft = {_START: [(_HEADING, ITEMS), *before, (_NODE, _START), ()]}
        draft = opening | {_HEADING: starts} | draft
    return draft | (_runs(records, starts, facts) if records[0].tag == RUN else {})


def _level_by_level(records: list[Node], holders: dict[Node, bool], facts: Conditions) -> Draft:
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
    outer: Draft = {
        name: [*((each.element((content,)), name) for each in patterns), (_NODE, name), ()]
        for name, content, patterns in zip(names, below, levels, strict=True)
    }
    return outer | innermost


def _rivals(wanted: list[Node], others: list[Node]) -> list[Node]:
    """Return those of `others` that asking for a link would not rule out anyway."""
    needs_link = all(node.has_links and node.tag != "a" for node in wanted)
    return [node for node in others if node.end > node.start and (node.has_links or not needs_link)]


def _is_heading(node: Node, heads: list[Node]) -> bool:
    """Whether only its place, just before the first record, tells it from one."""
    return not any(head.parent is node.parent and head.start < node.start for head in heads)


def _filled(pattern: Pattern) -> Element:
    """Ask for a link, or else for two parts, so that a notice in a record's place is not one."""
    if pattern.tag != "a" and all(node.has_links for node in pattern.matched):
        return pattern.element((_ANY, LINK, _ANY))
    has_parts = all(len(node.children) > 1 for node in pattern.matched)
    return pattern.element((_NODE, _NODE, _ANY) if has_parts else (_ANY,))


def _runs(records: list[Node], starts: list[Alternative], facts: Conditions) -> Draft:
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
