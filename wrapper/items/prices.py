"""Telling an item's price from the sums around it, by arithmetic that holds in any language."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import permutations

from uwm.ontology.amounts import find_amounts
from uwm.page.hidden import is_struck
from uwm.wrapper.fields.columns import Column
from uwm.wrapper.fields.features import Option
from uwm.wrapper.fields.selectors import Part
from uwm.wrapper.fields.values import DEEPEST_CUT, PHRASE, ValueReader
from uwm.wrapper.items.record import ItemRecord
from uwm.wrapper.items.sums import BY_BUTTON, ShownSum

_WITHHELD = re.compile(
    r"no longer|discontinued|unavailable|not available|(?:on|upon) (?:request|application)|\bPOA\b"
    r"|(?:call|ask|log ?in|sign in) (?:for|to see)|auf anfrage|nicht (?:mehr|verfügbar)|sur demande"
    r"|plus disponible|indispon[ií]|consult[ae]|no disponible|su richiesta|non disponibile"
    r"|op aanvraag|niedostępn|по запросу|снят с|нет в наличии|販売終了|已下架",
    re.IGNORECASE,
)
_LIKE_A_PRICE = re.compile(r"\d[\d ,.'’]*(?:[.,]\d\d|[.,:][-–—]+| \d{3})(?: ?\D)?")
_ABBREVIATION = re.compile(r"\b[^\W\d_]{3,4}\b")
# Rates of sales tax, in per cent. Two prices are often a round share apart for other reasons too.
_ROUND_RATES = (5, 10, 15, 20, 25)
_ODD_RATES = (5.5, 7, 8, 8.1, 9, 12, 16, 17, 18, 19, 21, 22, 23, 24, 25.5, 27)
_CENT = 0.011
_BEST_RATING = 5  # stars, which are written much like a price
_SUMMARY = 1500  # characters from the heading
_BESIDE = 50  # characters between an old price and the new one
_CLEARANCE = 0.2  # the share of its old price that a shop's price may fall to


def add_price_features(
    options: Sequence[Option], reader: ValueReader, record: ItemRecord, template: Container[str]
) -> None:
    """Give each sum the features that only an item's page has."""
    sums = [ShownSum(option, reader, record) for option in options]
    for each in sums:
        each.features |= each.own_features(template)
    for inner, outer in permutations(options, 2):
        if inner.column.outer is outer.column and inner.cells[0].value == outer.cells[0].value:
            is_excluded = outer.features["excluded"] and outer.column.labels
            inner.features["excluded"] = inner.features["excluded"] or bool(is_excluded)
    for one, other in _neighbours(sums):
        if _is_before_tax(one, other) or _is_difference(one, other):
            one.features["conditional"] = True
    plain = [each for each in sums if each.is_plain]
    highest = max((each.value for each in plain if not each.is_former), default=0)
    for each in sums:
        each.features["dwarfed"] = each.value < DEEPEST_CUT * highest
    for high, low in _neighbours(plain):
        if strength := _reduction(high, low, record):
            high.features["undercut"] = max(high.features["undercut"], strength)
            low.features["reduced"] = max(low.features["reduced"], strength)
            low.features["dwarfed"] = 0
    later = [each for each in plain if _stands(each) and each.span[0] >= record.heading_span[0]]
    for each in later:
        each.features["leading"] = each.value == later[0].value


def unmarked_prices(
    columns: Sequence[Column], reader: ValueReader, record: ItemRecord
) -> Iterator[Option]:
    """Yield the sums by the button that buys which are a price only where no other is.

    These are a price per unit, and a number like `39,50` whose currency is drawn or left out.
    """
    for column in columns:
        text, element = column.texts.get(0, ""), column.elements.get(0)
        if element is None or element not in record.spans or not 0 < len(text) < PHRASE / 3:
            continue
        if not any(at - record.spans[element][1] in BY_BUTTON for at in record.button_places):
            continue
        amounts = find_amounts(text, reader.context.locale)
        if len(amounts) != 1 or any(map(is_struck, (*element.iter(), *element.iterancestors()))):
            continue
        is_per_unit = amounts[0].per and amounts[0].sign and amounts[0].start == 0
        if is_per_unit or (_LIKE_A_PRICE.fullmatch(text) and amounts[0].value > _BEST_RATING):
            part = column.with_parts(Part("number", 1, ""))
            cell = reader.read(record.region, element, part.parts)
            if cell and not record.is_in_card(element):
                yield Option(part, cells={0: cell})


def withholds_price(record: ItemRecord) -> bool:
    """Whether a page that shows no price says why, so that no script will fill one in."""
    near = (line for line in record.lines if record.distance(line.block) < _SUMMARY)
    return any(says_no_price(line.text) for line in near)


def says_no_price(text: str) -> bool:
    """Whether a line stands in place of a price, as `Price on request` does."""
    return len(text) < PHRASE and _WITHHELD.search(text) is not None


def _neighbours(sums: Sequence[ShownSum]) -> Iterator[tuple[ShownSum, ShownSum]]:
    """Yield each two plain sums that share a small box, in both orders."""
    for one, other in permutations([each for each in sums if each.is_plain], 2):
        if not one.boxes.isdisjoint(other.boxes) and one.value != other.value:
            yield one, other


def _stands(price: ShownSum) -> bool:
    """Whether nothing says that a sum is an old price, or a small extra under an unknown word."""
    is_extra = price.features["dwarfed"] and price.is_qualified
    return not (price.features["undercut"] or price.is_former or is_extra)


def _is_before_tax(net: ShownSum, gross: ShownSum) -> bool:
    """Whether two sums are a rate of tax apart, and words stand with them that may say so."""
    if gross.is_former or (net.is_bare and gross.is_bare):
        return False
    words = _ABBREVIATION.findall(" ".join([*net.around, *gross.around]))
    is_exact = not (net.value.is_integer() and gross.value.is_integer())
    rates = [*_ROUND_RATES, *_ODD_RATES] if any(map(str.isupper, words)) else _ODD_RATES * is_exact
    return any(abs(net.value * (1 + rate / 100) - gross.value) < _CENT for rate in rates)


def _is_difference(part: ShownSum, price: ShownSum) -> bool:
    """Whether a sum with words before it adds up with a price to a third, as a saving does."""
    totals = (each.value for each in part.neighbours if each.sign)
    is_summed = any(abs(part.value + price.value - total) < _CENT for total in totals)
    return is_summed and part.is_qualified and not price.is_qualified


def _reduction(high: ShownSum, low: ShownSum, record: ItemRecord) -> float:
    """Return how surely one sum is another reduced. Words may say that it is something else."""
    between = range(min(high.span[1], low.span[1]), max(high.span[0], low.span[0]))
    is_beside = between.start <= between.stop <= between.start + _BESIDE
    is_parted = any(at in between for at in (*record.button_places, record.heading_span[0]))
    if low.value >= high.value or not is_beside or is_parted:
        return 0
    if low.features["doubtful"] or low.features["worded"] > 0.5:
        return 0
    if low.has_proviso and not high.is_former:
        return 0
    cut = 100 * (1 - low.value / high.value)
    if any(abs(abs(each.value) - cut) < 1 for each in low.neighbours if each.is_percent):
        return 1
    is_pair = low.is_bare and high.is_bare and len(between) <= 1
    is_shop = record.buttons and (is_pair or low.features["labelled"] or low.features["current"])
    if low.value < (_CLEARANCE if is_shop else DEEPEST_CUT) * high.value:
        return 0
    if high.is_former or is_pair:
        return 1
    return 0.5 * ((low.is_bare or low.is_called_price) and not high.features["stated"])
