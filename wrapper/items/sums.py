"""One sum on an item's page: what its words, its markup and its place say of it."""

import re
from collections.abc import Container, Sequence
from functools import cached_property

from uwm.ontology.amounts import Amount, find_amounts
from uwm.ontology.money import is_before_tax
from uwm.ontology.naming import plain_words
from uwm.page import Element, visible_text
from uwm.page.classes import markup_names
from uwm.page.text import INLINE
from uwm.wrapper.fields.features import Option
from uwm.wrapper.fields.values import PHRASE, ValueReader
from uwm.wrapper.items.record import ItemRecord

BY_BUTTON = range(-50, 300)
"""Characters from a price to the button that buys."""

# An instalment, an extra, a price for members or for several, a used one's, or last month's.
_CONDITION = re.compile(
    r"\b\d+ ?[x×] ?(?:de |of )?\D{0,4}\d|\+ ?\D{0,4}\d|\b\d+ ?(?:k?g|m?l) ?=|\bbuy \d"
    r"|\b(?:members?|club|subscri\w+|with (?:\w+ )?(?:code|card|coupon)|klarna|afterpay|affirm"
    r"|clearpay|pix|trade-in|refurbished|used (?:for|from)|b-stock|lowest|total|worth|value"
    r"|approx\w*|wholesale|опт\w*|boleto|havale|con tarjeta|no cart[aã]o|по карте|z kodem)\b"
    r"|会員|会员|會員|회원"
    r"|30 (?:days|dni|tage|jours|días|giorni)",
    re.IGNORECASE,
)
# Sites name their markup in English nearly everywhere.
_CONDITIONAL_NAME = re.compile(
    r"\b(?:members?|club|loyalty|tier prices?|bulk|subscription|unit|base|per|omnibus|lowest"
    r"|monthly|financ\w+|net|netto|exc?l?(?:uding)? (?:vat|tax)|without tax|secondary|converted)\b"
)
_CURRENT_NAME = re.compile(r"\b(?:special|sales?|final|current|now|actual|new|our|selling|main)\b")
_SUPERSEDED_NAME = re.compile(
    r"\b(?:regular|standard|old|was|original|list price|market|compare|before|previous|former)\b"
)
_CHOSEN_NAME = re.compile(r"(?<!un)(?<!in)(?:selected|active|checked)")
_WORD = re.compile(r"[^\W\d]{2,}")
_WITHIN_A_LINE = INLINE | {"td", "th", "img"}
_COUNT_BEFORE = 25  # characters
_UNFIT = ("conditional", "counted", "periodic", "excluded", "hidden", "prose", "linked", "unchosen")


class ShownSum:
    """A sum that the page shows, with the words and names of the largest box that has no other."""

    def __init__(self, option: Option, reader: ValueReader, record: ItemRecord) -> None:
        self._reader, self._record = reader, record
        self.features, self.value = option.features, float(option.cells[0].value)
        column = box = option.column
        self._phrase, self._names = option.cells[0].text, column.markup
        while (outer := box.outer) and self._is_own_phrase(outer.texts.get(0, "")):
            box, self._phrase = outer, outer.texts[0]
            self._names += f" {outer.markup}"
        self._labels = [label for label in column.labels[:1] if not self._sums(label)]
        self.element, self._box = (record.element_of(each.elements[0]) for each in (column, box))
        self.span = record.spans[self._box]

    def own_features(self, template: Container[str]) -> dict[str, float]:
        """Return the features that do not depend on the other sums."""
        record, naming = self._record, self._reader.vocabulary.names
        own = self._sums(self._phrase)
        words = " | ".join([self._phrase if len(own) < 2 else "", *self._labels])
        # `base-price` and `old` are about the sum, but `text-base` and `list-item` are not.
        classes = map(plain_words, self._names.split())
        names = " ".join(each for each in classes if " " not in each or naming.occur_in(each))
        conditions = filter(None, (_CONDITION.search(words), _CONDITIONAL_NAME.search(names)))
        is_current = _CURRENT_NAME.search(names) is not None
        is_whole = is_current and not self.value.is_integer()
        return {
            # The words of a badge beside it count for less than its own name.
            "contradicted": 0 if is_whole else self.features["contradicted"],
            "undercut": 0,
            "reduced": 0,
            "by_button": any(at - self.span[1] in BY_BUTTON for at in record.button_places),
            "current": is_current,
            "superseded": bool(_SUPERSEDED_NAME.search(names) and not is_current),
            "conditional": is_before_tax(words)
            or any(not naming.occur_in(each[0]) for each in conditions),
            "counted": self._is_counted,
            "worded": self._wording,
            "periodic": any(each.period for each in own[:1]),
            "in_named_phrase": naming.occur_in(self._phrase),
            "bare": self.is_bare,
            "unchosen": _is_unchosen(self.element),
            "template": self._phrase in template and len(self._phrase.split()) > 2,
        }

    @property
    def is_plain(self) -> bool:
        """Whether it may be a price that anybody pays for one, now or before."""
        features = self.features
        is_unfit = any(features[name] for name in _UNFIT) or features["contradicted"] > 0.5
        return self.value > 0 and not is_unfit and features["worded"] < 1

    @property
    def is_bare(self) -> bool:
        """Whether no words stand with it."""
        return not _WORD.search(" ".join(self.around)) and not self._labels

    @property
    def is_called_price(self) -> bool:
        """Whether its label or its markup has one of the rule's words."""
        features, naming = self.features, self._reader.vocabulary.names
        is_said = naming.occur_in(" | ".join(self.around))
        return bool(features["labelled"] or features["named"] or is_said)

    @property
    def is_former(self) -> bool:
        """Whether its label or its markup says that it was the price before."""
        return any(self.features[name] for name in ("former", "doubtful", "superseded"))

    @property
    def is_qualified(self) -> bool:
        """Whether words stand before it that do not call it a price."""
        return bool(_WORD.search(self.around[0]) or self._labels) and not self.is_called_price

    @property
    def has_proviso(self) -> bool:
        """Whether a phrase follows it, as in `$9 when you pay at once`."""
        return len(_WORD.findall(self.around[1])) > 2

    @cached_property
    def neighbours(self) -> Sequence[Amount]:
        """The sums and percentages in the small boxes round it, even those struck out."""
        small = [each for each in self.boxes if self._record.size(each) <= 2 * PHRASE]
        return self._amounts(visible_text(max(small, key=self._record.size, default=self._box)))

    @cached_property
    def boxes(self) -> set[Element]:
        """The small boxes round it. The one that it lies in directly counts, however large."""
        outer = [self._box, *self._box.iterancestors()]
        return {*outer[:2], *(each for each in outer if self._record.size(each) <= 2 * PHRASE)}

    @cached_property
    def around(self) -> tuple[str, str]:
        """The words of its line before and after it, as far as the next sum on either side."""
        line = self.element
        for outer in self.element.iterancestors():
            is_part = line.tag in INLINE or (line.tag == "td" and len(outer) <= 3)
            if not is_part or any(each is self._record.heading for each in outer.iter()):
                break
            if not all(each.tag in _WITHIN_A_LINE for each in outer.iterdescendants()):
                break
            line = outer
        # A button's words say nothing of the price on it.
        if any(each in self._record.buttons for each in (line, *self.element.iterancestors())):
            return "", ""
        text = visible_text(line)
        sums = self._sums(text)
        at = next((at for at, each in enumerate(sums) if each.value == self.value), None)
        if at is None:
            return "", ""
        start = sums[at - 1].end if at else 0
        end = sums[at + 1].start if at + 1 < len(sums) else len(text)
        return text[start : sums[at].start], text[sums[at].end : end]

    @property
    def _is_counted(self) -> bool:
        """Whether a count comes before it, as in `10 or more $8` and `Case of 12: $45`."""
        counts = self._amounts(self.around[0][-_COUNT_BEFORE:])
        is_variant = any(map(_is_chosen, (self._box, *self._box.iterancestors("label", "li"))))
        return not is_variant and any(each.value > 1 and not each.is_percent for each in counts)

    @property
    def _wording(self) -> float:
        """From 0 to 1, how far the words before it are a sentence and not a price's label."""
        before = self.around[0]
        label = 2 * self._reader.vocabulary.names.occur_in(before)
        return min(max(len(_WORD.findall(before)) - 1 - label, 0), 3) / 3

    def _amounts(self, text: str) -> Sequence[Amount]:
        return find_amounts(text, self._reader.context.locale)

    def _is_own_phrase(self, text: str) -> bool:
        has_title = self._record.heading is not None and self._record.layout.title in text
        return 0 < len(text) <= PHRASE and len(self._sums(text)) == 1 and not has_title

    def _sums(self, text: str) -> list[Amount]:
        return [each for each in self._amounts(text) if each.sign]


def _is_unchosen(element: Element) -> bool:
    """Whether a sum is that of a variant or an extra which is not ticked, or beside one that is."""
    for each in [element, *element.iterancestors()][:4]:
        ticks = [box for box in each.iter("input") if box.get("type") in ("radio", "checkbox")]
        if each.tag == "label" or (ticks and ticks[0].getparent() is each):
            return not _is_chosen(each)
        tag = str(each.tag)
        siblings = [*each.itersiblings(tag), *each.itersiblings(tag, preceding=True)]
        if any(_is_chosen(other) and len(other) == len(each) for other in siblings[:12]):
            return not _is_chosen(each)
    return False


def _is_chosen(element: Element) -> bool:
    inputs = [*element.iter("input"), element.getprevious() if element.tag == "label" else None]
    is_ticked = any(each is not None and each.get("checked") is not None for each in inputs)
    return is_ticked or _CHOSEN_NAME.search(markup_names(element)) is not None
