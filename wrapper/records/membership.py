"""Settling exactly which subtrees are records, once their kind is chosen.

The kind is right as a whole but not in detail: a heading row or an advert may have merged into
it, and a featured card or a second block of results may have stayed out.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from uwm.wrapper.records.cues import Furniture, Marks, own_marks
from uwm.wrapper.records.outline import RUN, Node, Outline, share
from uwm.wrapper.records.profiles import Profile

_NEAR = 3  # levels above the records within which more of the list is looked for


def settle(members: list[Node], outline: Outline, furniture: Furniture) -> list[Node]:
    """Return the records, in page order, given the members of the winning kind."""
    if len(members) == 1:
        return members
    profile = Profile(outline, members)
    settings = Counter(furniture.around(member.parent) for member in members)
    strange = ~settings.most_common(1)[0][0]
    # Records may wait in a hidden tab, but none lies in a carousel unless all do.
    among = [m for m in members if not furniture.around(m.parent) & strange & ~Marks.HIDDEN]
    records = [part for member in among for part in profile.records_in(member)] or members
    if members[0].tag != RUN:
        records = records + [
            node
            for node in _strays(records, profile, outline)
            if not (furniture.around(node.parent) | own_marks(node) & Marks.HIDDEN) & strange
        ]
    return _without_copies(sorted(records, key=lambda node: node.start), outline, furniture)


def _strays(records: list[Node], profile: Profile, outline: Outline) -> Iterator[Node]:
    """Yield the records that lie beside or near the others but are not of their kind."""
    taken = set(records)
    known = {link for record in records for link in outline.links_of(record)}
    parents = {record.parent: None for record in records if record.parent}
    lineages = [list(parent.lineage()) for parent in parents]
    holders = {node for lineage in lineages for node in lineage}
    near = dict.fromkeys(node for lineage in lineages for node in lineage[:_NEAR])
    pending = [child for node in near for child in node.children if child not in holders]
    while pending:
        node = pending.pop()
        if node in taken or outline.size(node) < profile.size / 4:
            continue
        if not profile.admits(node, is_sibling=node.parent in parents):
            pending += node.children
        elif node.parent in parents or not known.issuperset(outline.links_of(node) or [""]):
            yield from profile.records_in(node)


def _without_copies(records: list[Node], outline: Outline, furniture: Furniture) -> list[Node]:
    """Drop a second rendering of the same records, such as the one for phones.

    A copy has the links of another record but is set out differently. Two rows that are set out
    alike are two records, even with one link: a film has several showings.
    """
    layouts = defaultdict(list)
    for record in records:
        layouts[record.tag, record.classes, record.parent and record.parent.classes].append(record)
    large = [nodes for nodes in layouts.values() if len(nodes) > len(records) / 4]
    if len(large) < 2:
        return records
    sizes = [sum(map(outline.size, nodes)) for nodes in large]
    # The one to keep is the first that is shown and is not much the briefer.
    large.sort(
        key=lambda nodes: (
            Marks.HIDDEN in furniture.around(nodes[0]),
            sum(map(outline.size, nodes)) < 0.8 * max(sizes),
        )
    )
    seen: set[frozenset[str]] = set()
    copies: set[Node] = set()
    for nodes in large:
        keys = [frozenset(outline.links_of(node) or outline.texts_of(node)) for node in nodes]
        if len(set(keys)) > len(keys) / 2 and share([key in seen for key in keys]) > 0.9:
            copies.update(nodes)
        seen.update(keys)
    return [record for record in records if record not in copies]
