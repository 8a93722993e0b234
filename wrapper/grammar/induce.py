"""Writing the shortest grammar that derives the chosen records, and nothing else, from the pages.

Only what tells records from the rest is written down. All else is `any`, so that a changed
banner or a record with one field more does not break the wrapper.
"""

from collections import Counter
from collections.abc import Iterator

from uwm.wrapper.grammar.anchors import anchors, holders
from uwm.wrapper.grammar.automaton import Machine
from uwm.wrapper.grammar.drafts import RECORD, drafts
from uwm.wrapper.grammar.matcher import match
from uwm.wrapper.grammar.names import CHOSEN
from uwm.wrapper.grammar.symbols import Productions, symbols_in
from uwm.wrapper.grammar.tag_patterns import MISTAKE, Conditions
from uwm.wrapper.records.outline import TEXT, Node, Outline


def induce(records: list[Node], outline: Outline) -> Productions:
    """Return the first grammar that makes no mistake, or else the shortest with its mistakes."""
    tried = []
    for grammar in _grammars(records, outline):
        mistakes = _mistakes(grammar, records, outline)
        if not mistakes:
            return grammar
        symbols = sum(len([*symbols_in(each)]) for body in grammar.values() for each in body)
        tried.append((CHOSEN * symbols + MISTAKE * mistakes, grammar))
    return min(tried, key=lambda each: each[0])[1]


def _grammars(records: list[Node], outline: Outline) -> Iterator[Productions]:
    facts = Conditions()
    for anchor in anchors(records, outline):
        if around := holders(records, anchor):
            for draft in drafts(records, anchor, around, facts):
                yield {
                    head.name: tuple(dict.fromkeys(body)) for head, body in draft.items() if body
                }


def _mistakes(grammar: Productions, records: list[Node], outline: Outline) -> int:
    """Run a grammar, and count the records that it misses or makes up, by their first elements."""
    machine = Machine(grammar, [RECORD.name])
    found = Counter(
        next((node for node in occurrence.nodes() if not isinstance(node, str)), None)
        for root in outline.roots
        for occurrence in match(machine, root.element) or ()
    )
    wanted = Counter(
        next((node.element for node in record.items if node.tag != TEXT), None)
        for record in records
    )
    return (found - wanted).total() + (wanted - found).total()
