"""The score of Hong and Clark (2004): a point for each rule that matches an entry exactly once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from uwm.ontology import Rules
from uwm.ontology.currencies import CURRENCY_SIGNS
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import Page, visible_text
from uwm.wrapper.grammar.automaton import Machine
from uwm.wrapper.grammar.matcher import Occurrence, Place, match, onward, text_at
from uwm.wrapper.grammar.symbols import Productions


def points(texts: Sequence[str], rules: Rules, timeout: float = MATCH_SECONDS) -> int:
    """Return how many rules match once, and only once, in an entry's texts."""
    entry = run_together(texts)
    return sum(len(rule.find(entry, timeout=timeout)) == 1 for rule in rules)


def run_together(texts: Sequence[str]) -> str:
    """Join texts so that numbers stay apart, but a currency sign stays with its amount."""
    return "".join(text if text[-1:] in CURRENCY_SIGNS else f"{text} " for text in texts)


def paper_scores(productions: Productions, page: Page, rules: Rules) -> dict[str, float] | None:
    """Return each nonterminal's mean points, or None if the grammar does not derive the page."""
    occurrences = match(Machine(productions, productions), page.root)
    if occurrences is None:
        return None
    by_name = defaultdict(list)
    for occurrence in occurrences:
        by_name[occurrence.nonterminal].append(occurrence)
    return {
        name: fmean([points(entry, rules) for entry in _entries(by_name[name])] or [0])
        for name in productions
    }


def _entries(occurrences: list[Occurrence]) -> Iterator[list[str]]:
    """Yield the texts of each occurrence that has any, less those of its own kind within it."""
    ends: dict[Place, Place] = {
        each.start: each.end for each in occurrences if each.start != each.end
    }
    for start, end in ends.items():
        texts = []
        place = start
        while place != end:
            if place != start and place in ends:
                place = ends[place]
                continue
            if place[0] in ("text", "tail"):
                texts.append(visible_text(text_at(place)))
            place = onward(place)
        if texts:
            yield texts
