"""What the attributes that are found within a cell's text share: which text that is."""

import re
from abc import abstractmethod
from collections.abc import Container, Iterator
from functools import cached_property, lru_cache

from uwm.ontology import Rule
from uwm.ontology.amounts import Amount, find_amounts
from uwm.ontology.naming import Vocabulary
from uwm.page import Element, fold, is_hidden, visible_text
from uwm.page.classes import own_words
from uwm.page.hidden import is_struck
from uwm.page.joining import Spacing, joined_text
from uwm.page.text import INLINE
from uwm.wrapper.fields.alignment import own_names
from uwm.wrapper.fields.cells import Cell, CellReader, Context, Parts
from uwm.wrapper.fields.parts import cut, is_bare_text, nodes_at
from uwm.wrapper.fields.region import Region, is_shown
from uwm.wrapper.fields.selectors import nth

PHRASE = 80
"""The most characters in a text that is about one value. A longer one is running text."""
DEEPEST_CUT = 0.35
"""A sum below this share of another is not that one reduced."""

DIGIT = re.compile(r"\d")
_FIGURES = re.compile(r"[\d.,\s]+")
_PLAIN, _DOUBTFUL, _STRUCK = range(3)
_NEAR = 3  # levels of elements around a value that describe it
_LONE = 30  # characters


class ValueReader(CellReader):
    """Finds a value in an element's text, less whatever in that is struck out or hidden."""

    needs_digit = True

    def __init__(self, rule: Rule, context: Context) -> None:
        super().__init__(rule, context)
        self._found: dict[str, list[Cell]] = {}
        self._states: dict[object, int] = {}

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

    def find(self, text: str) -> list[Cell]:
        """Return what `_find` does, once for each text. The records of a list repeat many."""
        found = self._found.get(text)
        if found is None:
            found = self._found[text] = self._find(text)
        return found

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
        key = (element if element is not None else region, parts, spacing, self._leaves_out)
        if not excepted and (known := self.context.texts.get(key)) is not None:
            return known
        nodes, state = nodes_at(region, element, parts), self._state

        def joined(worst: int) -> str:
            return joined_text(
                nodes, lambda e: e is not element and (state(e) > worst or e in excepted), spacing
            )

        text = joined(_PLAIN)
        if self.needs_digit and not DIGIT.search(text) and DIGIT.search(visible_text(*nodes)):
            text = joined(_DOUBTFUL)
        text = cut(text, parts)
        if not excepted:
            self.context.texts[key] = text
        return text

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
        if any(map(is_hidden, region.lineage(doubtful.element, _NEAR))):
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
            if parent is region.parent:
                parent = None
            if self._may_hold(element.text):
                is_new = parent is not None and len(parent) < 5 and parent not in seen
                if parent is not None and is_new and len(visible_text(parent)) <= _LONE:
                    element = parent
            elif parent is not None and self._may_hold(element.tail):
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
        is_doubtful = is_doubtful or (self.is_money and self._is_undercut(cell, element))
        each, top = element, region.parent
        for _ in range(_NEAR):
            if each is None or each is top:
                break
            state, each = self._state(each), each.getparent()
            if state == _STRUCK:
                return None
            is_doubtful = is_doubtful or (state == _DOUBTFUL and each is not top)
        if not is_shown(element):
            return None
        return Cell(cell.value, element, cell.text, cell.span, is_doubtful, cell.digits)

    def _is_undercut(self, cell: Cell, element: Element | None) -> bool:
        """Whether a somewhat lower sum follows at once, and no name tells the two apart."""
        after = None if element is None or len(element) else element.getnext()
        if element is None or after is None or after.tag != element.tag or len(after):
            return False
        text = fold(after.text or "")
        is_alike = _FIGURES.sub("", text) == _FIGURES.sub("", cell.text) and after.tag in INLINE
        if not is_alike or is_bare_text(element.tail or "") or self.wants_former:
            return False
        if own_names(element) or own_names(after) or self._state(after) != _PLAIN:
            return False
        high = float(cell.value)
        return any(DEEPEST_CUT * high <= float(each.value) < high for each in self.find(text))

    def _state(self, element: Element) -> int:
        """Return whether an element's own start tag makes it plain, doubtful or struck out."""
        key = element.tag, element.get("class"), element.get("style"), element.get("hidden")
        state = self._states.get(key)
        if state is None:
            is_former = self.is_money and _names_former(key[1] or "", self.vocabulary)
            state = _DOUBTFUL if is_former or is_hidden(element) else _PLAIN
            state = self._states[key] = _STRUCK if self._is_struck(element) else state
        return state

    @cached_property
    def _leaves_out(self) -> tuple[bool, ...]:
        """What settles the text that it reads, so that readers alike in this can share texts."""
        return self.needs_digit, self.is_money, self.wants_former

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


@lru_cache(maxsize=4096)
def _names_former(classes: str, vocabulary: Vocabulary) -> bool:
    # The `regular` price of a card is today's until it is reduced, and then has another class.
    return vocabulary.former.occur_in(own_words(classes).replace("regular", ""))
