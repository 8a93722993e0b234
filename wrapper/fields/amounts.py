"""Reading `money` and `quantity`: a number that its words, its label or its markup names."""

import re
from collections.abc import Sequence
from dataclasses import replace

from uwm.ontology import Value
from uwm.ontology.amounts import find_amounts
from uwm.ontology.currencies import currency_code, declared_currency, mentioned_currency
from uwm.ontology.money import find_prices, read_money
from uwm.ontology.quantities import find_quantities, read_quantities
from uwm.ontology.units import period_named
from uwm.page import Element, Page, visible_text
from uwm.wrapper.fields.cells import Cell, Context, Parts
from uwm.wrapper.fields.region import Region
from uwm.wrapper.fields.values import DIGIT, PHRASE, ValueReader

_LABEL_WORD = re.compile(r"[^\s(),/\[\]]+")
_WORD = re.compile(r"[^\W\d]+")


class MoneyReader(ValueReader):
    """Reads `money`, with its currency and period."""

    @property
    def is_money(self) -> bool:
        return True

    def _find(self, text: str) -> list[Cell]:
        former = self.vocabulary.former
        return [
            Cell(each.value, None, text, (each.start, each.end), former.end(text[: each.start]))
            for each in find_prices(text, self.context.locale, self.vocabulary)
        ]

    def matches(self, text: str) -> list[Cell]:
        amounts = find_amounts(text, self.context.locale)
        return [self._by_itself(text, each) for each in amounts if each.sign]

    def _otherwise(self, region: Region, element: Element, parts: Parts, text: str) -> Cell | None:
        if len(text) > PHRASE or any(each.sign for each in find_amounts(text, self.context.locale)):
            return None
        return self._lone(region, element, text)

    def _lone(self, region: Region, element: Element, text: str) -> Cell | None:
        [money] = read_money([text], self.context.locale, self.vocabulary)
        if money is None or not (money.period or _is_lone(text, self.context)):
            return None
        is_price = not DIGIT.search(text) or self.vocabulary.names.occur_in(text)
        # `3-7 Lacs PA` can only be money.
        is_price = is_price or any(
            each.power and each.period and each.end - each.start == len(text)
            for each in find_amounts(text, self.context.locale)
        )
        if is_price or self._is_named(region, element, text) or self._label_sign(region, element):
            return Cell(money.value, None, text, (0, len(text)))
        return None

    def is_same(self, cell: Cell, other: Cell) -> bool:
        if cell.value != other.value:
            return False
        return self._terms(cell) == self._terms(other)

    def _terms(self, cell: Cell) -> list[tuple[bool, str | None]]:
        """Return whether a sum has its currency, and its period."""
        amounts = find_amounts(cell.text, self.context.locale)
        return [(bool(each.sign), each.period) for each in amounts if each.value == cell.value][:1]

    def _label_sign(self, region: Region, element: Element) -> str | None:
        """Return the currency in a cell's label, as in the head `Rent (€)`."""
        label = self.context.labels.words(region, element, visible_text(element))
        words = (
            word for word in _LABEL_WORD.findall(label) if word.isupper() or not word.isalpha()
        )
        return next(
            filter(None, (currency_code(word, self.context.locale) for word in words)), None
        )

    def values(self, cells: Sequence[Cell | None]) -> dict[str, Sequence[Value]]:
        texts, locale = [cell and cell.text for cell in cells], self.context.locale
        sums = read_money(texts, locale, self.vocabulary)
        at = next((at for at, each in enumerate(sums) if each), None)
        cell = None if at is None else cells[at]
        if (
            at is not None
            and cell
            and cell.element is not None
            and len(cells) == len(self.context.regions)
        ):
            region = self.context.regions[at]
            if stated := self._stated_currency(region, cell.element, cell.text):
                sums = read_money(texts, replace(locale, stated_currency=stated), self.vocabulary)
            label = self.context.labels.words(region, cell.element, cell.text)
            if not any(each and each.period for each in sums) and (
                period := period_named(label, locale)
            ):
                sums = [each and each._replace(period=period) for each in sums]
        return {
            f"{self.rule.name}{suffix}": [each and each[at] for each in sums]
            for at, suffix in enumerate(("", "_currency", "_period"))
        }

    def _stated_currency(self, region: Region, element: Element, text: str) -> str | None:
        """Return the currency that the markup gives a price whose own text leaves it open."""
        amounts = [each for each in find_amounts(text, self.context.locale) if each.sign]
        for each in region.iter("meta", "span"):
            if each.get("itemprop") == "priceCurrency":
                return currency_code(each.get("content") or each.text or "", self.context.locale)
        if amounts and amounts[0].currency:
            return None
        page = self.context.page
        stated = self._label_sign(region, element) or (_declared_on(page) if page else None)
        if page and amounts and not stated:
            return mentioned_currency(amounts[0].sign, str(page.root.xpath("string()")))
        return stated


class QuantityReader(ValueReader):
    """Reads a `quantity`."""

    def _find(self, text: str) -> list[Cell]:
        found = find_quantities(text, self.context.locale, self.vocabulary)
        return [Cell(each.value, None, text, (each.start, each.end)) for each in found]

    def matches(self, text: str) -> list[Cell]:
        found = find_quantities(text, self.context.locale, self.vocabulary)
        return [self._by_itself(text, each) for each in sorted(found, key=lambda each: each.start)]

    def _lone(self, region: Region, element: Element, text: str) -> Cell | None:
        [number] = read_quantities([text], self.context.locale, self.vocabulary)
        if number is None or not _is_lone(text, self.context):
            return None
        if not self._is_named(region, element, text):
            return None
        return Cell(number, None, text, (0, len(text)))

    def values(self, cells: Sequence[Cell | None]) -> dict[str, Sequence[Value]]:
        texts = [cell and cell.text for cell in cells]
        return {self.rule.name: read_quantities(texts, self.context.locale, self.vocabulary)}


def _is_lone(text: str, context: Context) -> bool:
    """Whether a text's number is most of what follows its label, unlike that of `Flat 14Q`."""
    amounts = find_amounts(text, context.locale)
    if not amounts:
        return True
    start, end = amounts[0].start, amounts[-1].end
    is_glued = any(
        each.isascii() and each.isalpha() for each in text[start - 1 : start] + text[end : end + 1]
    )
    return (
        not is_glued
        and len(_WORD.findall(text[end:])) <= 1
        and len(_WORD.findall(text[:start])) <= 2
    )


def _declared_on(page: Page) -> str | None:
    texts = (
        each.text or f"{each.get('property')}:{each.get('content')}"
        for each in page.root.iter("meta", "script")
    )
    return next(
        filter(None, (declared_currency(text) for text in texts if "urrency" in text)), None
    )
