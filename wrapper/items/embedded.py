"""The price that a page holds for its item but does not show as text: in scripts, or in a form."""

import re
from collections.abc import Sequence
from itertools import islice

from uwm.ontology import parse_rules
from uwm.ontology.amounts import find_amounts
from uwm.ontology.locales import PageLocale
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import Element, Page, fold
from uwm.page.data import Data, objects_in
from uwm.page.data_tree import plain_text
from uwm.page.embedded import LINKED_DATA, embedded_data
from uwm.wrapper.json import words
from uwm.wrapper.json.choosing import KeyChooser
from uwm.wrapper.json.reading import KeyReader

_RULES = parse_rules("money price")
_WITH_CENTS = re.compile(r"(?!0+\.00)\d+\.\d\d")
_PRICE_FIELDS = (("price",), ("product", "price"), ("item", "price"), ("amount",))
_MOST_COPIES = 6  # Analytics, the cart and the page's state may each have one.
_MAY_BE_CENTS = 500


def form_price(buttons: Sequence[Element], locale: PageLocale) -> str:
    """Return the price of the chosen variant in the form that buys, or that of its price field."""
    for form in (form for button in buttons[:1] for form in button.iterancestors("form")):
        for menu in form.iter("select"):
            options = sorted(menu.iter("option"), key=lambda each: each.get("selected") is None)
            for text in (fold(option.text or "") for option in options):
                sums = [each for each in find_amounts(text, locale) if each.sign]
                if sums and sums[0].value > 0 and "+" not in text:
                    return text[sums[0].start : sums[0].end]
        for field in form.iter("input"):
            is_price = words.key_words(field.get("name", "")) in _PRICE_FIELDS
            if is_price and _WITH_CENTS.fullmatch(value := field.get("value", "")):
                return value
    return ""


def embedded_price(page: Page, title: str) -> str:
    """Return the price of the objects that have this title, as in `12.99 EUR`, or else nothing.

    There is none if the objects disagree, or if the number may as well be one of cents.
    """
    mark = max(re.findall(r"[A-Za-z0-9]+", title), key=len, default="")
    data = (each.data for each in embedded_data(page, mark) if each.name != LINKED_DATA)
    own = (each for value in data for each in objects_in(value) if _is_called(each, title))
    reader = KeyReader(page, None, MATCH_SECONDS)
    prices: dict[float, str] = {}
    for record in islice(own, _MOST_COPIES) if title else ():
        chooser = KeyChooser([record], reader, _RULES)
        keys = chooser.keys(_RULES)
        [row], column = reader.rows([record], _RULES, keys), chooser.column_of(keys["price"])
        if isinstance(price := row["price"], float) and column:
            is_as_written = column.values[0] in (price, f"{price:.0f}")
            if not (is_as_written and price.is_integer() and price >= _MAY_BE_CENTS):
                prices[price] = prices.get(price) or str(row["price_currency"] or "")
    if len(prices) != 1:
        return ""
    [(price, currency)] = prices.items()
    return f"{price:.2f} {currency}".strip()


def _is_called(record: dict[str, Data], title: str) -> bool:
    return any(
        isinstance(value, str)
        and len(title) <= len(value) <= 2 * len(title)
        and not (words.TITLE | words.NAME).isdisjoint(words.key_words(key))
        and plain_text(value).casefold() == title.casefold()
        for key, value in record.items()
    )
