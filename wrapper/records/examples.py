"""Finding the list that holds given values: a user's examples, or the rows that a site had."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from heapq import nlargest
from itertools import accumulate, islice

from uwm.ontology import Value
from uwm.ontology.amounts import find_amounts
from uwm.wrapper.records.membership import settle
from uwm.wrapper.records.outline import RUN, Node, Outline, share
from uwm.wrapper.records.ranking import Candidate, Evidence, rank_around

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_NUMBER = re.compile(r"\d[\d.,]*")
_SHOWN_ATTRIBUTES = ("title", "alt", "aria-label", "datetime", "content")
_MOST_PLACES = 12  # of one value on the pages
_QUOTED = 80  # characters
_DOUBTFUL = -4.0  # the lowest score of a list that known rows can vouch for


def lists_with(
    values: Sequence[str], evidence: Evidence, likeliest: Candidate | None
) -> Iterator[tuple[Candidate, list[Node]]]:
    """Yield the lists in which all the values stand, best first, each with its records.

    The `likeliest` list was found to lack one. It may only have left out the record that has it.
    """
    outline = evidence.outline
    places = [places_of(value, outline) for value in values]
    if not all(places):
        return
    everywhere = [at for each in places for at in each]
    tried = settle(likeliest.members, outline, evidence.cues) if likeliest else []
    if likeliest and (widened := _widened(tried, places)):
        yield likeliest, widened
    for candidate in rank_around(evidence, everywhere):
        records = settle(candidate.members, outline, evidence.cues)
        records = records if _hold(records, places) else candidate.members
        if records != tried and _hold(records, places):
            yield candidate, records


def with_known_first(
    ranked: list[Candidate], known: Sequence[Mapping[str, Value]], evidence: Evidence, taught: bool
) -> tuple[list[Candidate], bool]:
    """Put first the best list that holds most of the known rows, and say whether there is one.

    A list that a user `taught` need not look like results.
    """
    if not known:
        return ranked, False
    outline = evidence.outline

    def holds_most(candidate: Candidate) -> bool:
        signals = candidate.signals
        is_fair = candidate.score > _DOUBTFUL and not signals.furniture and signals.notice < 1
        if not (taught or candidate.score > 0 or (is_fair and len(candidate.members) > 2)):
            return False
        texts = {text for member in candidate.members for text in outline.texts_of(member)}
        return share([not texts.isdisjoint(row.values()) for row in known]) > 0.5

    found = next(filter(holds_most, ranked), None)
    if found is None and taught:
        values = {value for row in known for value in row.values()}
        places = [at for at, text in enumerate(outline.texts) if text in values]
        found = next(filter(holds_most, rank_around(evidence, places[:_MOST_PLACES])), None)
    if found is None:
        return ranked, False
    return [found, *(each for each in ranked if each is not found)], True


def places_of(value: str, outline: Outline) -> list[int]:
    """Return the texts at which a value stands: written out, as a number, or in a start tag."""
    wanted = _squeezed(value)
    texts = [_squeezed(text) for text in outline.texts]
    ends = list(accumulate(map(len, texts)))
    matches = re.finditer(re.escape(wanted), "".join(texts)) if wanted else ()
    found = [bisect_right(ends, match.start()) for match in islice(matches, 50 * _MOST_PLACES)]
    found.sort(key=lambda at: len(texts[at]) != len(wanted))
    if _NUMBER.fullmatch(value):
        numbers = {amount.value for amount in find_amounts(value)}
        found += [
            at
            for at, text in enumerate(outline.texts)
            if any(amount.value in numbers for amount in find_amounts(text[:_QUOTED]))
        ]
    tagged = (node for node in outline.nodes if _is_in_tag(value, wanted, node))
    found += [_first_text(node) for node in islice(tagged, _MOST_PLACES)]
    return list(dict.fromkeys(found))[:_MOST_PLACES]


def nearest_text(value: str, texts: Iterable[str]) -> str:
    """Return the text that is most like a value which none equals, or nothing."""
    wanted = value[:_QUOTED].casefold()
    pairs = {wanted[at : at + 2] for at in range(len(wanted))}
    folded = {text[:_QUOTED].casefold(): text[:_QUOTED] for text in reversed([*texts])}
    likely = nlargest(
        100, folded, key=lambda text: sum(p in text for p in pairs) / (len(text) + len(wanted))
    )
    return next((folded[text] for text in get_close_matches(wanted, likely, 1, 0.1)), "")


def _widened(records: list[Node], places: Sequence[Sequence[int]]) -> list[Node]:
    """Return the records with those of their siblings that hold the values, if any do."""
    if not records or records[0].tag == RUN:
        return []
    parents = dict.fromkeys(record.parent for record in records if record.parent)
    siblings = [child for parent in parents for child in parent.children]
    added = [
        next(
            (node for node in siblings if node.tag == records[0].tag and _hold([node], [each])),
            None,
        )
        for each in places
        if not _hold(records, [each])
    ]
    holders = {node for parent in parents for node in parent.lineage()}
    if not added or any(node is None or node in holders for node in added):
        return []
    return sorted({*records, *filter(None, added)}, key=lambda node: node.start)


def _hold(records: Sequence[Node], places: Sequence[Sequence[int]]) -> bool:
    return all(
        any(record.start <= at < record.end for at in each for record in records) for each in places
    )


def _is_in_tag(value: str, wanted: str, node: Node) -> bool:
    element = node.element
    if "/" in value and node.tag in ("a", "img"):
        address = (element.get("href") or element.get("src") or "").partition("?")[0].lstrip(".")
        if len(address) > 1 and value.partition("?")[0].endswith(address):
            return True
    shown = filter(None, map(element.get, _SHOWN_ATTRIBUTES))
    return bool(wanted) and any(_squeezed(text) == wanted for text in shown)


def _first_text(node: Node) -> int:
    """Return the first text of the nearest element that has one. A picture has none itself."""
    return next((each.start for each in node.lineage() if each.text_count), node.start)


def _squeezed(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKC", text).casefold())
