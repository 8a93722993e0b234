"""Telling the price from the other sums of money in a record, by their words and their sizes."""

import re
from collections.abc import Sequence
from itertools import permutations

from uwm.ontology.numbers import read_number
from uwm.ontology.rules import Found
from uwm.wrapper.fields import hints
from uwm.wrapper.fields.joints import CURRENCY
from uwm.wrapper.fields.passage import Passage
from uwm.wrapper.fields.voting import Candidate

CONTEXT = 24  # characters either side of a match that can describe it

# How sites name other sums in their markup, which is English nearly everywhere.
FORMER_NAMES = hints.words(
    "old oldprice was original previous prev before former compare rrp msrp uvp retail"
)
ASIDE_NAMES = FORMER_NAMES | hints.words(
    "shipping ship postage delivery fee fees save saving savings deposit "
    "installment installments instalment monthly finance financing unit"
)

_POSTAGE = r"(?:shipping|postage|delivery|p&p|versand\w*|livraison|env[ií]o|frete|spedizione|fees?)"
_ASIDE_BEFORE = re.compile(
    rf"""(?: \b (?: was | rrp | msrp | uvp | pvp | statt | vorher | avant | au\ lieu\ de | antes
                  | prima | list (?:\ price)? | (?:reg|orig|retail|old) \w* \.? (?:\ price)?
                  | save | saving | spar\w+ (?:\ sie)? | économi\w+ | ahorr\w+
                  | ex\.?\ (?:tax|vat): | deposit | kaution | over | \d+\ ?[x×] (?:\ de)? ) [\s:]*
           | {_POSTAGE} \ ?:\ ? | \+\ ? | (?<!\d)[-−] ) $""",
    re.IGNORECASE | re.VERBOSE,
)
_ASIDE_AFTER = re.compile(
    rf"""\ ? (?: off | rabatt | deposit | (?:de\ )? {_POSTAGE}
               | \(? (?: ex(?:cl?)?\.?\ (?:tax|vat) | netto )
               | (?:/|per|pro) \ ? (?:\d+\ ?)? (?:k?g|m?l|oz|lb|m²|m2|м²|sq|count|unit|100) )
         \b (?!\ ?:)""",
    re.IGNORECASE | re.VERBOSE,
)
_RANGE = re.compile(r"\d\D{0,4}(?:[-–—~]|\b(?:to|bis|à|a|tot|do)) ?$")
_MONEY = re.compile(CURRENCY)
_WORD = re.compile(r"[^\W\d]{4}")
_DEEPEST_CUT = 0.35  # a sum below this share of another is no reduced price
_UNFIT = frozenset({"struck", "hidden"})


def is_aside(passage: Passage, found: Found, names: frozenset[str]) -> bool:
    """Whether a match is called an old price, postage, a saving, an instalment or the like."""
    return _is_money(passage, found) and bool(
        not names.isdisjoint(ASIDE_NAMES)
        or _ASIDE_BEFORE.search(_before(passage, found))
        or _ASIDE_AFTER.match(passage.text, found.end, passage.line(found.start)[1])
    )


def ends_range(passage: Passage, found: Found) -> bool:
    """Whether a match is the second of two, as in 7:30 - 9:00."""
    return _RANGE.search(_before(passage, found)) is not None


def compare_amounts(
    passage: Passage, matches: Sequence[Found], ballot: Sequence[Candidate]
) -> None:
    """Add the signals that need no words: a price drops, and postage is small beside it."""
    amounts = [
        (found, candidate, read_number(found.text) or 0)
        for found, candidate in zip(matches, ballot, strict=True)
        if _is_money(passage, found)
        and _UNFIT.isdisjoint(candidate.signals)
        and not ends_range(passage, found)
    ]
    for (found, higher, high), (other, lower, low) in permutations(amounts, 2):
        if low < _DEEPEST_CUT * high:
            if "aside" not in higher.signals:
                lower.signals["dwarfed"] = 1
        elif low < high and _stands_alone(lower):
            between = passage.text[min(found.end, other.end) : max(found.start, other.start)]
            if len(between) <= CONTEXT:
                # Words between the two may as well say that the lower sum is something else.
                strength = 0.5 if _WORD.search(between) else 1
                higher.signals["undercut"] = lower.signals["reduced"] = strength


def _stands_alone(candidate: Candidate) -> bool:
    # A table's cell is explained by its column.
    in_cell = candidate.element is not None and candidate.element.tag == "td"
    return candidate.signals["alone"] > 0.7 and "aside" not in candidate.signals and not in_cell


def _is_money(passage: Passage, found: Found) -> bool:
    return _MONEY.search(passage.text[found.start : found.end].lstrip("0123456789")) is not None


def _before(passage: Passage, found: Found) -> str:
    return passage.text[max(0, found.start - CONTEXT) : found.start]
