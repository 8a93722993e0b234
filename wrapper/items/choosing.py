"""Choosing an item's columns. One record casts no votes, so nearness and the markup decide."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import islice
from math import log1p

from uwm.ontology import Datatype, Rule, Rules
from uwm.ontology.amounts import find_amounts
from uwm.page import Element, visible_text
from uwm.wrapper.fields.addresses import is_decoration, is_tiny
from uwm.wrapper.fields.cells import Cell, CellReader, Context
from uwm.wrapper.fields.choosing import Chooser
from uwm.wrapper.fields.columns import Column, Grid
from uwm.wrapper.fields.describing import descriptions
from uwm.wrapper.fields.features import Option
from uwm.wrapper.fields.reading import find_cells, reader_for
from uwm.wrapper.fields.selectors import Position, Selector, Step, compile_selector
from uwm.wrapper.fields.value_features import value_options
from uwm.wrapper.fields.values import PHRASE, ValueReader
from uwm.wrapper.items.layout import HEADINGS
from uwm.wrapper.items.markup import likeness
from uwm.wrapper.items.prices import add_price_features, unmarked_prices, withholds_price
from uwm.wrapper.items.record import EMBEDDED_PRICE, STATED, ItemRecord

_WEIGHTS = {
    # These are measured as in a list.
    "named": 1.5,
    "labelled": 1.0,
    "named_around": 0.5,
    "alone": 1.5,
    "prominent": 0.5,
    "reduced": 0.5,
    "undercut": -3.0,
    "former": -4.0,
    "doubtful": -2.0,
    "hidden": -2.0,
    "misnamed": -2.0,
    "upper": -3.0,
    "repeat": -0.5,
    "prose": -1.0,
    "dwarfed": -0.7,
    # These are an item's own.
    "stated": 3.0,  # the markup has the same value
    "echoed": 1.5,  # so has the page's title, or its summary for search engines
    "distance": -1.2,  # the log of how far it is from the heading
    "separate": -1.5,  # how much of the page lies in the smallest box with it and the heading
    "above": -1.0,  # it comes before the heading
    "linked": -4.0,  # it is in a link to another page, or in a card with one
    "dated": -1.5,  # it is part of a day's date, such as that of the advert
    "earlier": 1.5,  # the stored wrapper reads it
    # And these are a price's: see `add_price_features`.
    "by_button": 1.0,
    "leading": 1.5,
    "counted": -1.5,
    "worded": -2.5,
    "current": 1.0,
    "superseded": -2.5,
    "conditional": -3.5,
    "periodic": -1.0,
    "unchosen": -2.0,
    "template": -2.0,
}
_DATE = re.compile(r"\b\d\d?[ ./]\w+[ ./]+\d{4}\b|[a-z]{2} \d\d?, \d{4}|\d{4}-\d\d-\d\d")
_HOPELESS = -3.0  # a price's score
_HOPELESS_NUMBER = -5.0
_MILLIONS = 6  # a power of ten
_NEAR = 150  # characters
_FAR = 1500
_WHOLE_PAGE = 0.9  # of its text
_PRICE = 20
_LONGEST_NAME = 100
_MOST_NAMESAKES = 4  # A page often has a second copy of its price, for phones.


class ItemChooser(Chooser):
    """Chooses among the columns of one item. `template` has lines that other pages have too."""

    def __init__(
        self, record: ItemRecord, rules: Rules, context: Context, template: Container[str] = ()
    ) -> None:
        super().__init__(Grid([record.region], context.labels), rules, context)
        self._record = record
        self._template = template
        self._earlier: Cell | None = None

    def item_position(self, rule: Rule, earlier: Position | None = None) -> Position:
        """Return a rule's position. That of an `earlier` wrapper stays while it gives the value."""
        reader = reader_for(rule, self.context)
        self._earlier = self._cell(reader, earlier) if earlier else None
        best = next(iter(self.options(reader)), None)
        stated = self._stated_position(reader)
        # Where a shown value has gone, the markup's may be yesterday's.
        was_shown = earlier is not None and any(map(_is_shown, earlier.selectors))
        if stated and not (was_shown and best is None) and not self._beats_markup(best, reader):
            position = stated
        elif best is not None:
            position = Position((self._selector(best, reader),), anywhere=False)
        else:
            position = Position(anywhere=False)
        now = self._cell(reader, position)
        is_same = (now and now.value) == (self._earlier and self._earlier.value)
        self._earlier = None
        return earlier if earlier is not None and is_same else position

    def options(self, reader: CellReader) -> list[Option]:
        """Return the columns that a rule could take, the likeliest first."""
        match reader.rule.datatype:
            case Datatype.TITLE:
                options = self._title_options()
            case Datatype.LINK:
                options = []
            case Datatype.IMAGE:
                options = self._image_options()
            case _ if isinstance(reader, ValueReader):
                options = self._value_options(reader)
            case _:
                options = self._named_options(reader.rule)
        options = [each for each in options if self.filled(each, reader).cells]
        return sorted(options, key=lambda option: -option.score)

    def _cell(self, reader: CellReader, position: Position) -> Cell | None:
        return find_cells(reader, position, self.grid.regions)[0]

    def _selector(self, option: Option, reader: CellReader) -> Selector:
        """Return the most readable selector that leads to nothing else, on any day or item."""
        column, region = option.column, self._record.region

        def faults(selector: Selector) -> tuple[bool, bool, bool]:
            found = list(islice(compile_selector(selector)(region), _MOST_NAMESAKES + 1))
            cells = [reader.read(region, each, selector.parts) for each in found]
            values = [cell.value for cell in cells if cell]
            is_wrong = values[:1] != [option.cells[0].value] or column.elements[0] not in found
            is_loose = len(found) > _MOST_NAMESAKES or len(set(values)) > 1
            return is_wrong, is_loose, any(map(_is_particular, selector.steps))

        best, least = Selector((), column.parts), (True, True, True)
        for selector in descriptions(column, reader.rule.name):
            if (found := faults(selector)) < least:
                best, least = selector, found
            if not any(least):
                break
        return best

    def _own(self, columns: Sequence[Column]) -> Iterator[tuple[Column, Element]]:
        """Yield the columns that the page shows, each with its element."""
        for column in columns:
            if (element := column.elements.get(0)) in self._record.spans and element is not None:
                yield column, element

    def _title_options(self) -> list[Option]:
        heading = self._record.heading
        if heading is None:
            return []
        inner = set(heading.iter())
        columns = [column for column, element in self._own(self.grid.texts) if element in inner]
        # A heading may have the price in an element of its own, after the title.
        has_price = self._record.layout.has_price
        if len(heading) and has_price(last := heading[-1]) and self._record.size(last) < _PRICE:
            price = visible_text(last)
            columns = [e for e in columns if price not in e.texts.get(0, price)] or columns
        if heading.tag not in HEADINGS:
            stated = self._record.layout.markup.title_parts[:1]
            columns.sort(key=lambda column: column.texts.get(0) not in stated)
        return [Option(column) for column in columns[:1]]

    def _image_options(self) -> list[Option]:
        options = []
        for column, picture in self._own(self.grid.pictures):
            source = column.texts.get(0)
            if source and not is_tiny(picture) and not is_decoration(picture, source):
                named = likeness(self._record.layout.title, picture.get("alt", ""))
                score = 2 * named - log1p(self._record.distance(picture) / _NEAR)
                options.append(Option(column, {"named": named}, score=score))
        return options

    def _named_options(self, rule: Rule) -> list[Option]:
        options = []
        for column, element in self._own(self.grid.texts):
            text = column.texts.get(0, "")
            if not (column.is_bare and 1 < len(text) <= _LONGEST_NAME) or text.endswith(":"):
                continue
            if next(element.iterancestors("form", "label", "button"), None) is not None:
                continue
            # `Manufacturer part number` and `agent-location` are named by their last words.
            names, label = rule.vocabulary.names, next(iter(column.labels), "")
            is_labelled = len(label.split()) < 4 and names.end(label)
            is_named = any(map(names.end, column.markup.split())) and not names.occur_in(text)
            distance = self._record.distance(element)
            if (
                is_labelled or (is_named and distance < _FAR)
            ) and element is not self._record.heading:
                score = 2 * is_labelled - log1p(distance / _NEAR)
                options.append(
                    Option(column.without_label(), {"labelled": is_labelled}, score=score)
                )
        return options

    def _value_options(self, reader: ValueReader) -> list[Option]:
        record, stated = self._record, self._stated_values(reader)
        echoed = {
            cell.value for text in record.layout.markup.summaries for cell in reader.find(text)[:1]
        }
        options = []
        for option in value_options(self.grid, reader):
            value, element = option.cells[0].value, option.column.elements[0]
            if element is None or element not in record.spans or element.tag == "meta":
                continue
            option.features |= {
                "stated": value in stated,
                "echoed": value in echoed,
                "distance": log1p(record.distance(element) / _NEAR),
                "separate": record.separation(element),
                "above": record.spans[element][1] <= record.heading_span[0],
                "dated": _DATE.search(option.cells[0].text[:PHRASE]) is not None,
                "linked": record.is_in_card(element),
                "earlier": bool(self._earlier and self._earlier.value == value),
            }
            options.append(option)
        if reader.is_money:
            add_price_features(options, reader, record, self._template)
        for option in options:
            option.score = sum(_WEIGHTS.get(name, 0) * x for name, x in option.features.items())
        fit = [option for option in options if self._is_fit(option, reader)]
        if fit or not (reader.is_money and reader.is_price) or withholds_price(record):
            return fit
        return list(islice(unmarked_prices(self.grid.texts, reader, record), 1))

    def _is_fit(self, option: Option, reader: ValueReader) -> bool:
        """Whether a column would do if there were no other."""
        features, cell = option.features, option.cells[0]
        if features.get("excluded") or features.get("contradicted", 0) > 0.5:
            return False
        if features["stated"]:
            return True
        if not reader.is_money:
            return option.score > _HOPELESS_NUMBER
        if cell.value == 0 and any(map(str.isdigit, cell.text)):
            return False
        is_named = any(features.get(name) for name in ("named", "labelled", "named_around"))
        if reader.rule.is_named_by("salary") and self._is_like_pay(option, reader):
            return True
        if len(cell.text) > PHRASE:
            return is_named or self._is_named_prose(option, reader)
        if not reader.is_price:
            return is_named or bool(features["in_named_phrase"] and features["bare"])
        if features["linked"] or (features["above"] and features["separate"] > _WHOLE_PAGE):
            return False
        if features.get("labelled"):
            return True
        distance = self._record.distance(option.column.elements[0])
        is_plain = features["worded"] <= 0.5 * (distance < _NEAR) and not features["counted"]
        is_placed = is_named or (is_plain and distance < _FAR)
        is_offered = features["by_button"] and features["worded"] < 0.5
        return bool(is_placed or is_offered) and option.score > _HOPELESS

    def _is_like_pay(self, option: Option, reader: ValueReader) -> bool:
        """Whether a sum is pay though no word says so: a range, a rate, or one under the title."""
        cell, features = option.cells[0], option.features
        amounts = find_amounts(cell.text, reader.context.locale)
        amount = next((each for each in amounts if each.value == cell.value), None)
        if amount is None or features["linked"] or amount.power >= _MILLIONS:
            return False
        is_by_title = self._record.distance(option.column.elements[0]) < _NEAR
        # Some languages join words, as in `Mindestgehalt`.
        is_said = any(w.lower() in cell.text.lower() for w in reader.rule.words if len(w) > 3)
        is_rate = amount.period == "hour" or (amount.period and (features["bare"] or is_said))
        return bool(amount.is_range or is_rate or (features["bare"] and is_by_title))

    def _is_named_prose(self, option: Option, reader: ValueReader) -> bool:
        """Whether the sentence with a sum, or the line before it, has one of the rule's words."""
        cell, element = option.cells[0], option.column.elements[0]
        before = None if element is None else element.getprevious()
        heading = "" if before is None else visible_text(before)[:PHRASE]
        start, end = cell.span
        words = f"{heading} | {cell.text[max(0, start - 2 * PHRASE) : end + PHRASE]}"
        return reader.vocabulary.names.occur_in(words)

    def _stated_names(self, reader: CellReader) -> list[str]:
        """Return the names of the markup's facts that may be a rule's attribute."""
        rule, stated = reader.rule, self._record.stated
        if rule.datatype is Datatype.IMAGE:
            return [name for name in ("image", "shared_image") if name in stated]
        if rule.datatype.is_structural:
            return [name for name in (rule.datatype.value,) if name in stated]
        if isinstance(reader, ValueReader) and reader.is_money:
            return [
                name for name in ("price", EMBEDDED_PRICE) if reader.is_price and name in stated
            ]
        return [name for name in stated if rule.is_named_by(name) and not rule.is_excluded_by(name)]

    def _stated_position(self, reader: CellReader) -> Position | None:
        for name in self._stated_names(reader):
            position = Position((Selector((Step(STATED, (name,)),)),), anywhere=False)
            if self._cell(reader, position):
                return position
        return None

    def _stated_values(self, reader: ValueReader) -> set[object]:
        item, position = self._record.layout.stated, self._stated_position(reader)
        cell = position and self._cell(reader, position)
        if not cell:
            return set()
        prices = item.prices if item and reader.is_money else []
        return {cell.value, *(each.value for text in prices for each in find_amounts(text)[:1])}

    def _beats_markup(self, option: Option | None, reader: CellReader) -> bool:
        """Whether what the page shows is sure enough to be taken where the markup differs."""
        if option is None:
            return (
                isinstance(reader, ValueReader)
                and reader.is_money
                and withholds_price(self._record)
            )
        features = option.features
        match reader.rule.datatype:
            case Datatype.IMAGE:
                return "image" not in self._record.stated and features["named"] > 0.5
            case Datatype.COLUMN:
                return bool(features["labelled"])
            case Datatype.TITLE:
                return True
        if not (isinstance(reader, ValueReader) and reader.is_money):
            return not features["prose"]
        return option.score > 1 or (bool(features) and EMBEDDED_PRICE in self._record.stated)


def _is_particular(step: Step) -> bool:
    """Whether a step tests this item's picture or words, which another item's page will lack."""
    is_pictured = step.has is not None and step.has.tag == "img"
    return is_pictured or (step.contains != "" and len(step.contains) < 3)


def _is_shown(selector: Selector) -> bool:
    return not any(step.tag == STATED for step in selector.steps)
