"""Reading the cells of a `quantity` column: the number that stands beside one of a rule's words."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from uwm.ontology.amounts import Amount, find_amounts, scaled
from uwm.ontology.labels import LabelledAmount, label_amounts
from uwm.ontology.locales import PageLocale
from uwm.ontology.naming import NamingWords, Vocabulary
from uwm.ontology.numbers import READS_TWO_WAYS, own_mark

# What may stand between a number and its unit: `3-bed`, `2+ beds`, `2-х комнатная`, `2½ Zimmer`.
_BEFORE_UNIT = re.compile(r"[ +½-]*(?:(?:х|ух|ех|x) ?)?")
_ADJECTIVE = re.compile(r"[^\W\d]{4,}(?<!s) ")  # as in `3 double bedrooms`
_LABEL = re.compile(r"[^\W\d]+ ?:")
_WORD_AND_NUMBER = re.compile(r"[^\W\d]{4,} \d")
_UNIT = re.compile(r"[ +½-]*[^\s\d,;|/]*")
# Of `83 / 18 / 9 m²`, the first is the whole and the others are parts of it.
_REST_OF_THREE = re.compile(r"(?: ?/ ?[\d.,-]+){2} ?(?=[^\W\d])")
_START_OF_THREE = re.compile(r"\d ?/ ?[\d.,-]+ ?/ ?$")
_MORE_DIGITS = re.compile(r" ?\+ ?\d[\d.,]")
_PER = re.compile(r"/ ?100$|\b(?:per|pro|por|za|за) 1(?:00)?$")
_LARGEST_COUNT = 20
_WORD = re.compile(r"[^\W\d]{2}")
_REACH = 30  # characters


def read_quantities(
    texts: Sequence[str | None], locale: PageLocale, vocabulary: Vocabulary
) -> list[float | None]:
    """Read a column: in each cell the number beside one of a rule's words, or its only number."""
    cells = [_read_cell(text, locale, vocabulary) if text else None for text in texts]
    numbers = [cell.number for cell in cells if cell and not cell.power]
    doubtful = set(filter(READS_TWO_WAYS.fullmatch, numbers))
    mark = _decimal_mark(numbers, doubtful, locale) if doubtful else None
    if mark is None:
        return [cell and cell.value for cell in cells]
    return [
        cell and (scaled(cell.number, cell.power, mark) if cell.number in doubtful else cell.value)
        for cell in cells
    ]


def find_quantities(text: str, locale: PageLocale, vocabulary: Vocabulary) -> list[Amount]:
    """Return the numbers that one of a rule's words follows or precedes, the likeliest first."""
    labelled = label_amounts(text, find_amounts(text, locale))
    labels_lead = bool(labelled and labelled[0].before.strip() and not labelled[-1].after.strip())
    ranked = [
        (rank, each.amount.start, _with_unit(each.amount, text))
        for each in labelled
        if (rank := _rank(each, text, vocabulary, labels_lead)) is not None
    ]
    return [amount for *_, amount in sorted(ranked)]


@lru_cache(maxsize=16384)
def _read_cell(text: str, locale: PageLocale, vocabulary: Vocabulary) -> Amount | None:
    amounts = find_amounts(text, locale)
    if len(amounts) == 1 and amounts[0].end - amounts[0].start == len(text):
        return None if amounts[0].sign else amounts[0]
    if found := find_quantities(text, locale, vocabulary):
        return found[0]
    # A number with a unit of its own, as in `2 baths`, is some other quantity.
    if len(amounts) == 1 and not amounts[0].sign and not _WORD.search(text, amounts[0].end):
        return None if vocabulary.exclusions.occur_in(text) else amounts[0]
    return None


def _rank(each: LabelledAmount, text: str, vocabulary: Vocabulary, labels_lead: bool) -> int | None:
    """Return how surely a number is the rule's, with 0 for the surest, or None if it is not."""
    names, exclusions, _ = vocabulary
    amount = each.amount
    # The `100 km` of `5 l/100 km` and the `1 m²` of `per 1 m²` are part of a unit.
    is_divisor = amount.number in ("1", "100") and _PER.search(
        text, max(0, amount.start - 8), amount.start + len(amount.number)
    )
    if amount.sign or amount.per or is_divisor:
        return None
    digits_end = amount.number_start + len(amount.number)
    end = amount.end if amount.is_range or (amount.power and not amount.period) else digits_end
    following = text[end : end + _REACH]
    unit = _BEFORE_UNIT.sub("", following, count=1)
    if rest := _REST_OF_THREE.match(following):
        unit = following[rest.end() :]
    elif _START_OF_THREE.search(text, max(0, amount.start - _REACH), amount.start):
        return None
    if exclusions.end(each.before) or exclusions.occur_in(each.after) or exclusions.start(unit):
        return None
    # The `T` in `2013-06-01T19:00` is inside a word.
    is_inside = len(each.before) == 1 and amount.start > 1
    has_label = names.end(each.before) and not is_inside
    # In `Baths 2 Beds 3` and `2 Beds: 3`, the word after a number is the next one's label.
    is_next_label = _LABEL.match(unit) or (labels_lead and _WORD_AND_NUMBER.match(unit))
    has_unit = unit[:1] not in ",;|/(·•" and not is_next_label and names.start(unit)
    has_unit = has_unit or (amount.value < _LARGEST_COUNT and _is_code(following, names))
    if has_label and (has_unit or each.before.rstrip().endswith(":")):
        return 0
    second_word = " ".join(each.after.split()[1:])
    if has_unit:
        return 1 if names.start(second_word) else 2
    is_joined = each.before[-1:].isalpha()  # as in `T3`
    if has_label and (is_joined or not _WORD.match(each.after.strip())):
        return 3
    is_count = amount.value < _LARGEST_COUNT and _ADJECTIVE.match(unit)
    return 4 if is_count and names.start(second_word) else None


def _is_code(following: str, names: NamingWords) -> bool:
    """Whether a symbol is all that is joined to a number, as in `3+1` and not in `3+120`."""
    return names.symbol_starts(following) and not _MORE_DIGITS.match(following)


def _with_unit(amount: Amount, text: str) -> Amount:
    """Return the amount with the word after it, and with the half of `2½`."""
    unit = _UNIT.match(text, amount.end)
    assert unit is not None, "the pattern may match nothing"
    return amount._replace(end=unit.end(), value=amount.value + 0.5 * ("½" in unit[0]))


def _decimal_mark(numbers: Sequence[str], doubtful: set[str], locale: PageLocale) -> str | None:
    """Return the decimal mark of a column in which some numbers read two ways, as `1.250` does."""
    if locale.is_chosen:
        return None  # The amounts have been read by it already.
    # Pages often declare a wrong language, so a round `12.000` is taken to be thousands.
    if any(number.endswith("00") for number in doubtful):
        return None
    votes = Counter(map(own_mark, numbers))
    if votes["."] != votes[","]:
        return "." if votes["."] > votes[","] else ","
    return locale.decimal_mark if locale.language not in (None, "en") else None
