"""Tags by which a grammar can find the list on any page of its site."""

from collections import Counter
from math import log2

from uwm.wrapper.grammar.names import INCIDENTAL, conditions
from uwm.wrapper.grammar.symbols import Element
from uwm.wrapper.records.outline import Node, Outline

_HEIGHT = 8
_TRIES = 4
_BITS_A_LEVEL = 3
_BITS_A_DOUBLING = 3  # of the number of elements on the page that the tag would also match


def anchors(records: list[Node], outline: Outline) -> list[Element]:
    """Return tags for the elements around the records: near, well named and rare ones first."""
    *lineage, root = records[0].lineage()
    last = [record for record in records if record.start < root.end][-1]
    around = [node for node in lineage[1:] if node.end >= last.end]
    labels = Counter((node.tag, node.classes) for node in outline.nodes)
    costs: dict[Element, float] = {}
    for height, node in enumerate(around[:_HEIGHT]):
        options = _options(node, labels)
        # The search would stop at an outer element that looks the same.
        outer = [each.element for each in around[height + 1 :] if each.tag == node.tag]
        usable = [tag for tag in options if not any(map(tag.opens, outer))]
        if usable:
            best = min(usable, key=options.__getitem__)
            costs.setdefault(best, options[best] + _BITS_A_LEVEL * height)
    return [*sorted(costs, key=costs.__getitem__)[:_TRIES], Element("html")]


def holders(records: list[Node], anchor: Element) -> dict[Node, bool]:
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


def _options(node: Node, labels: Counter[tuple[str, str]]) -> dict[Element, float]:
    peers = {classes: count for (tag, classes), count in labels.items() if tag == node.tag}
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
