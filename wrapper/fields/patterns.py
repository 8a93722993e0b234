"""Reading a `string`, a `number` or a `date`: what a rule's regexp matches in a cell."""

import re
from collections.abc import Container, Sequence
from functools import cached_property

from uwm.ontology import Datatype, Rule, Value
from uwm.ontology.amounts import find_amounts
from uwm.ontology.currencies import CURRENCY_SIGNS
from uwm.ontology.dates import read_date
from uwm.ontology.money import find_prices, money_vocabulary
from uwm.ontology.naming import Vocabulary
from uwm.ontology.numbers import read_column, read_number
from uwm.ontology.rules import Found
from uwm.page import Element, visible_text
from uwm.page.classes import name_words
from uwm.page.joining import Spacing
from uwm.wrapper.fields.cells import Cell, Context, Parts
from uwm.wrapper.fields.region import Region
from uwm.wrapper.fields.values import PHRASE, ValueReader

_LONE_NUMBER = re.compile(r"(?:(?P<label>[^\W\d][^\d:]{1,24}?):? ?)?(?P<number>\d[\d., ]{0,12})")
_SHORTEST_UNIT = 3  # letters; shorter class names, such as `bd` and `mi`, are about looks
_QUALIFIER = re.compile(r"[^\W\d]{2}|-")
_SPACE_BY_FIGURE = re.compile(r"(?<=[^\w|]) (?=\w)|(?<=\d) (?=[^\d|])|(?<=[^\W\d]) (?=\d)")
_FIGURE_EDGE = re.compile(r"(?<=[^\w\s.,])(?=\d)|(?<=\d)(?=[^\d\s.,])")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CURRENCY_IN_PATTERN = re.compile(
    rf"[{re.escape(''.join(sorted(CURRENCY_SIGNS - {'$'})))}]"
    r"|\\\$|\[[^\]]*\$|\b(?:[A-Z]{3}|zł|kr|Kč|руб|грн)\b"
)


class PatternReader(ValueReader):
    """Reads a `string` or a `number`."""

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
        found = self.rule.find(text, timeout=self.context.timeout)
        if self.needs_digit:
            return [each for each in found if read_number(each.text) is not None]
        return [each for each in found if each.text]

    def _cell(self, text: str, found: Found) -> Cell:
        number = read_number(found.text) if self.needs_digit else None
        return Cell(
            found.text if number is None else number, None, text, found[:2], digits=found.text
        )

    def _find(self, text: str) -> list[Cell]:
        matches = self._search(text)
        cells = [self._cell(text, found) for found in matches]
        if not self.is_money or not matches:
            return cells
        if len(matches) == 1 and not _QUALIFIER.search(
            f"{text[: matches[0].start]} {text[matches[0].end :]}"
        ):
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

    def search(self, region: Region, excepted: Container[Element | None]) -> Cell | None:
        return super().search(region, excepted) if self._search(region.text) else None

    def read_text(self, text: str) -> Cell | None:
        if found := self.find(text):
            return found[0]
        is_lone = self.needs_digit and (lone := _LONE_NUMBER.fullmatch(text)) and not lone["label"]
        return self._cell(text, Found(0, len(text), text, 0)) if is_lone else None

    def _otherwise(self, region: Region, element: Element, parts: Parts, text: str) -> Cell | None:
        """Try the number's label, and then the spacing that the rule may expect."""
        if len(text) > PHRASE:
            return None
        if self.needs_digit and (lone := super()._otherwise(region, element, parts, text)):
            return lone
        if not len(element):
            return None
        # Joining is slow, so the text is first respaced roughly, as if every word were an element.
        plain = text.replace("²", "2").replace("³", "3")
        rough = _SPACE_BY_FIGURE.sub("", plain), _FIGURE_EDGE.sub(" ", plain)
        for spacing, guess in zip((Spacing.TIGHT, Spacing.LOOSE), rough, strict=True):
            if guess == text or not self._search(guess):
                continue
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
        return super().values(cells)


class DateReader(PatternReader):
    """Reads a `date`."""

    def read(self, region: Region, element: Element | None, parts: Parts) -> Cell | None:
        return self._dated(super().read(region, element, parts), element)

    def read_text(self, text: str) -> Cell | None:
        return Cell(text, None) if _ISO_DATE.match(text) else super().read_text(text)

    def search(self, region: Region, excepted: Container[Element | None]) -> Cell | None:
        cell = super().search(region, excepted)
        return cell and self._dated(cell, cell.element)

    def values(self, cells: Sequence[Cell | None]) -> dict[str, Sequence[Value]]:
        locale = self.context.locale
        return {self.rule.name: [cell and read_date(str(cell.value), locale) for cell in cells]}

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
