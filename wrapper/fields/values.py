"""Reading the attributes that are found within a cell's text: amounts, and matches of a regexp."""

import re
from abc import abstractmethod
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from uwm.ontology import Datatype, Rule, Value
from uwm.ontology.amounts import Amount, find_amounts
from uwm.ontology.currencies import CURRENCY_SIGNS, currency_code, declared_currency
from uwm.ontology.dates import read_date
from uwm.ontology.money import find_prices, money_vocabulary, read_money
from uwm.ontology.naming import Vocabulary
from uwm.ontology.numbers import read_column, read_number
from uwm.ontology.quantities import find_quantities, read_quantities
from uwm.ontology.rules import Found
from uwm.ontology.units import period_named
from uwm.page import Element, Page, fold, is_hidden, visible_text
from uwm.page.classes import name_words, own_words
from uwm.page.hidden import is_struck
from uwm.page.joining import Spacing, joined_text
from uwm.wrapper.fields.cells import Cell, CellReader, Context, Parts
from uwm.wrapper.fields.parts import cut, is_bare_text, nodes_at
from uwm.wrapper.fields.region import Region, is_shown
from uwm.wrapper.fields.selectors import nth

PHRASE = 80
"""The most characters in a text that is about one value. A longer one is running text."""
DEEPEST_CUT = 0.35
"""A sum below this share of another is not that one reduced."""

DIGIT = re.compile(r"\d")
_LONE_NUMBER = re.compile(r"(?:(?P<label>[^\W\d][^\d:]{1,24}?):? ?)?(?P<number>\d[\d., ]{0,12})")
_LABEL_WORD = re.compile(r"[^\s(),/\[\]]+")
_WORD = re.compile(r"[^\W\d]+")
_NEAR = 3  # levels of elements around a value that describe it
_SHORTEST_UNIT = 3  # letters; shorter class names, such as `bd` and `mi`, are about looks
_LONE = 30  # characters


class ValueReader(CellReader):
    """Finds a value in an element's text, less whatever in that is struck out or hidden."""

    needs_digit = True

    def __init__(self, rule: Rule, context: Context) -> None:
        super().__init__(rule, context)
        # The records of a list repeat many of their texts.
        self.find = lru_cache(maxsize=1024)(self._find)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The words for and against a cell being this rule's."""
        return self.rule.vocabulary

    @property
    def is_money(self) -> bool:
        """Whether its values are sums of money."""
        return False

    @cached_property
    def wants_former(self) -> bool:
        """Whether the rule is named for an old price, and so wants what is struck out."""
        return self.is_money and not self.vocabulary.former.occur_in("was")

    @property
    def is_price(self) -> bool:
        """Whether the rule is for a record's main sum."""
        return self.rule.is_named_by("price") and not self.wants_former

    @abstractmethod
    def _find(self, text: str) -> list[Cell]:
        """Return the values that a text has by itself, the likeliest first."""

    @abstractmethod
    def _lone(self, region: Region, element: Element, text: str) -> Cell | None:
        """Return the number that a text is, if its label or its markup names the rule."""

    def matches(self, text: str) -> list[Cell]:
        """Return the values that `::match(n)` counts, in the order of the text."""
        return sorted(self.find(text), key=lambda cell: cell.span)

    def numbers(self, text: str) -> list[Cell]:
        """Return the values that `::number(n)` counts: any number, whatever its words."""
        return [self._by_itself(text, each) for each in find_amounts(text, self.context.locale)]

    def read(self, region: Region, element: Element | None, parts: Parts) -> Cell | None:
        text = self.text(region, element, parts)
        if not text:
            return None
        kind, number, _ = parts[-1] if parts else ("", 0, "")
        if kind == "number":
            return next(
                (each._replace(element=element) for each in nth(self.numbers(text), number)), None
            )
        found = nth(self.matches(text), number) if kind == "match" else self.find(text)
        cell = found[0] if found else None
        if cell is None and element is not None and kind != "match":
            cell = self._otherwise(region, element, parts, text)
        return cell and self._placed(cell, region, element)

    def read_text(self, text: str) -> Cell | None:
        return Cell(text, None, text)

    def is_same(self, cell: Cell, other: Cell) -> bool:
        """Whether two cells say the same."""
        return cell.value == other.value

    def text(
        self,
        region: Region,
        element: Element | None,
        parts: Parts,
        spacing: Spacing = Spacing.NATURAL,
        excepted: Container[Element | None] = (),
    ) -> str:
        """Return the text in which the value is sought."""
        if not parts and element is not None and not len(element):
            return fold(element.text or "")
        nodes = nodes_at(region, element, parts)

        def is_left_out(each: Element) -> bool:
            return each is not element and (each in excepted or self._is_struck(each))

        def is_doubtful(each: Element) -> bool:
            return is_left_out(each) or (each is not element and self._is_doubtful(each))

        text = joined_text(nodes, is_doubtful, spacing)
        if self.needs_digit and not DIGIT.search(text):
            text = joined_text(nodes, is_left_out, spacing)
        return cut(text, parts)

    def is_blank(self, region: Region, element: Element | None) -> bool:
        if not is_shown(element) or any(map(self._is_struck, region.lineage(element, _NEAR))):
            return False
        return bool(self.text(region, element, ()))

    def search(self, region: Region, excepted: Container[Element | None]) -> Cell | None:
        """Return the first value that is not doubtful, nor a sum in running text."""
        return next(self._all_over(region, excepted), None)

    def instead_of(self, doubtful: Cell, region: Region) -> Cell | None:
        """Where a price has become the old one, return the lower one that stands near it."""
        high = doubtful.value
        if not self.is_money or not isinstance(high, float) or len(doubtful.text) > PHRASE:
            return doubtful
        others = self._all_over(region, [doubtful.element])
        return next((c for c in others if DEEPEST_CUT * high <= float(c.value) < high), doubtful)

    def _all_over(self, region: Region, excepted: Container[Element | None]) -> Iterator[Cell]:
        for element in self._phrases(region):
            text = self.text(region, element, (), excepted=excepted)
            if not (found := self.find(text)) or (self.is_money and len(text) > PHRASE):
                continue
            cell = self._placed(found[0], region, element)
            around = region.lineage(element)
            is_passed_over = any(each in excepted for each in around) or any(
                map(is_hidden, around[:-1])
            )
            if cell and not cell.is_doubtful and not is_passed_over:
                yield cell

    def _phrases(self, region: Region) -> Iterator[Element | None]:
        """Yield the elements that have a text of their own, or the short phrase that one is in."""
        seen = set()
        for element in region.iter():
            parent = element.getparent()
            if self._may_hold(element.text):
                is_inner = parent is not None and parent is not region.parent and len(parent) < 5
                if is_inner and parent not in seen and len(visible_text(parent)) <= _LONE:
                    element = parent
            elif self._may_hold(element.tail) and parent is not region.parent:
                element = parent
            else:
                continue
            if element not in seen and element.tag not in ("script", "style"):
                seen.add(element)
                yield element
        if any(map(is_bare_text, region.nodes)):
            yield None

    def _may_hold(self, text: str | None) -> bool:
        if not text or text.isspace():
            return False
        return not self.needs_digit or DIGIT.search(text) is not None

    def _otherwise(self, region: Region, element: Element, parts: Parts, text: str) -> Cell | None:
        """Return the value of a text that has none by itself."""
        is_lone = len(text) <= _LONE and DIGIT.search(text)
        return self._lone(region, element, text) if is_lone else None

    def _placed(self, cell: Cell, region: Region, element: Element | None) -> Cell | None:
        """Return a value as its element has it: not at all if struck out, doubtful if hidden."""
        is_doubtful = cell.is_doubtful or (self.is_money and len(cell.text) > PHRASE)
        for each in region.lineage(element, _NEAR):
            if self._is_struck(each):
                return None
            if each.getparent() is not region.parent and not is_doubtful:
                is_doubtful = self._is_doubtful(each)
        return (
            Cell(cell.value, element, cell.text, cell.span, is_doubtful, cell.digits)
            if is_shown(element)
            else None
        )

    def _is_doubtful(self, element: Element) -> bool:
        if is_hidden(element):
            return True
        return self.is_money and _names_former(element.get("class", ""), self.vocabulary)

    def _is_struck(self, element: Element) -> bool:
        return is_struck(element) and not self.wants_former

    def _is_named(self, region: Region, element: Element, text: str) -> bool:
        """Whether a lone number's labels name the rule or, failing those, its markup does."""
        names, exclusions, _ = self.vocabulary
        for describe in (self.context.labels.words, self.context.labels.markup):
            words = describe(region, element, text)
            if exclusions.occur_in(words):
                return False
            if names.occur_in(words):
                return True
        return False

    def _by_itself(self, text: str, amount: Amount) -> Cell:
        """Return an amount apart from its text, so that the words around it count for nothing."""
        own = text[amount.start : amount.end] if self.is_money and not amount.per else ""
        if not own:
            number = f"{amount.value:.2f}" if amount.power or self.is_money else amount.number
            own = f"{amount.sign if self.is_money else ''} {number}".strip()
        return Cell(amount.value, None, own, (0, len(own)), digits=amount.number)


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
        return self._label_sign(region, element) or (page and _declared_on(page))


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


class PatternReader(ValueReader):
    """Reads a `string`, a `number` or a `date`: what the rule's regexp matches."""

    def __init__(self, rule: Rule, context: Context) -> None:
        super().__init__(rule, context)
        self.needs_digit = rule.datatype is Datatype.NUMBER

    @cached_property
    def is_money(self) -> bool:
        pattern = self.rule.pattern.pattern if self.needs_digit and self.rule.pattern else ""
        return _CURRENCY_IN_PATTERN.search(pattern) is not None

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return money_vocabulary((self.rule.name,)) if self.is_money else self.rule.vocabulary

    def _search(self, text: str) -> list[Found]:
        return [each for each in self.rule.find(text, timeout=self.context.timeout) if each.text]

    def _cell(self, text: str, found: Found) -> Cell:
        number = read_number(found.text) if self.needs_digit else None
        return Cell(
            found.text if number is None else number, None, text, found[:2], digits=found.text
        )

    def _find(self, text: str) -> list[Cell]:
        matches = self._search(text)
        cells = [self._cell(text, found) for found in matches]
        if not self.is_money or not matches or matches[0][:2] == (0, len(text)):
            return cells
        # The words around each sum tell today's price from the old one and the postage.
        prices = find_prices(text, self.context.locale, self.vocabulary)
        ranks = {each.number_start: rank for rank, each in enumerate(prices)}
        sums = [each for each in find_amounts(text, self.context.locale) if each.sign]
        ranked = []
        for cell, found in zip(cells, matches, strict=True):
            rank = ranks.get(found.value_start)
            is_aside = rank is None and any(
                a.start <= found.start and found.end <= a.end for a in sums
            )
            is_former = self.vocabulary.former.end(text[: found.start])
            ranked.append((is_aside, rank or 0, cell._replace(is_doubtful=is_aside or is_former)))
        return [cell for *_, cell in sorted(ranked, key=lambda each: each[:2])]

    def read(self, region: Region, element: Element | None, parts: Parts) -> Cell | None:
        if self.rule.datatype is not Datatype.DATE:
            return super().read(region, element, parts)
        return self._dated(super().read(region, element, parts), element)

    def search(self, region: Region, excepted: Container[Element | None]) -> Cell | None:
        cell = super().search(region, excepted) if self._search(region.text) else None
        return (
            self._dated(cell, cell.element)
            if cell and self.rule.datatype is Datatype.DATE
            else cell
        )

    def read_text(self, text: str) -> Cell | None:
        if self.rule.datatype is Datatype.DATE and _ISO_DATE.match(text):
            return Cell(text, None)
        if found := self.find(text):
            return found[0]
        is_lone = self.needs_digit and (lone := _LONE_NUMBER.fullmatch(text)) and not lone["label"]
        return self._cell(text, Found(0, len(text), text, 0)) if is_lone else None

    def _dated(self, cell: Cell | None, element: Element | None) -> Cell | None:
        """Return the date that a `time` element states, in place of the one that it shows."""
        near = () if element is None else (*element.iter("time"), *element.iterancestors("time"))
        for time in near:
            stated, shown = time.get("datetime", ""), visible_text(time)
            if cell:
                is_meant = str(cell.value) in shown or (shown and shown in str(cell.value))
            else:
                is_meant = time is element and bool(self._search(stated))
            if is_meant and _ISO_DATE.match(stated) and read_date(stated):
                return Cell(stated, element, stated, (0, len(stated)))
        return cell

    def _otherwise(self, region: Region, element: Element, parts: Parts, text: str) -> Cell | None:
        """Try the number's label, and then the spacing that the rule may expect."""
        if len(text) > PHRASE:
            return None
        if self.needs_digit and (lone := super()._otherwise(region, element, parts, text)):
            return lone
        for spacing in (Spacing.TIGHT, Spacing.LOOSE) if len(element) else ():
            if found := self.find(self.text(region, element, parts, spacing)):
                return found[0]
        return None

    def _lone(self, region: Region, element: Element, text: str) -> Cell | None:
        lone = _LONE_NUMBER.fullmatch(text)
        if lone is None or (lone["label"] and not len(element)):
            return None
        number, labels = lone["number"], self.context.labels
        if lone["label"]:
            units = [lone["label"]]
        else:
            units = labels.words(region, element, text).split(" | ")
            # A style sheet draws the unit of `<i class="icon-bed"></i> 3`.
            drawn = name_words(labels.markup(region, element, text))
            units += [word for word in dict.fromkeys(drawn) if len(word) >= _SHORTEST_UNIT]
            if element.get("itemprop") == "price":
                units += element.xpath("../*[@itemprop='priceCurrency']/@content")
        phrases = " | ".join([f"{number} {unit} | {unit}: {number}" for unit in units if unit])
        if any(found.text == number for found in self._search(phrases)):
            return self._cell(number, Found(0, len(number), number, 0))
        return None

    def values(self, cells: Sequence[Cell | None]) -> dict[str, Sequence[Value]]:
        locale, language = self.context.chosen_locale, self.context.language
        if self.rule.datatype is Datatype.NUMBER:
            # Prices do not have three decimals, whatever the language: 1.250 € is 1250.
            texts = [cell and cell.digits for cell in cells]
            return {self.rule.name: read_column(texts, locale, None if self.is_money else language)}
        if self.rule.datatype is Datatype.DATE:
            dates = [cell and read_date(str(cell.value), self.context.locale) for cell in cells]
            return {self.rule.name: dates}
        return super().values(cells)


_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CURRENCY_IN_PATTERN = re.compile(
    rf"[{re.escape(''.join(sorted(CURRENCY_SIGNS - {'$'})))}]"
    r"|\\\$|\[[^\]]*\$|\b(?:[A-Z]{3}|zł|kr|Kč|руб|грн)\b"
)


@lru_cache(maxsize=4096)
def _names_former(classes: str, vocabulary: Vocabulary) -> bool:
    # The `regular` price of a card is today's until it is reduced, and then has another class.
    return vocabulary.former.occur_in(own_words(classes).replace("regular", ""))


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
