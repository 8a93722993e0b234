"""What tells an item's price from the other sums around it, in shops of many countries."""

import re
from collections.abc import Container, Sequence
from functools import cached_property
from itertools import permutations

from uwm.ontology.amounts import Amount, find_amounts
from uwm.ontology.money import is_before_tax
from uwm.ontology.naming import plain_words
from uwm.page import Element, visible_text
from uwm.page.classes import markup_names
from uwm.page.text import INLINE
from uwm.wrapper.fields.features import Option
from uwm.wrapper.fields.values import DEEPEST_CUT, PHRASE, ValueReader
from uwm.wrapper.items.record import ItemRecord

# An instalment, an extra, a price for members or for several, a used one's, or last month's.
_CONDITION = re.compile(
    r"\b\d+ ?[x×] ?(?:de |of )?\D{0,4}\d|\+ ?\D{0,4}\d|\b\d+ ?(?:k?g|m?l) ?=|\bbuy \d"
    r"|\b(?:members?|club|subscri\w+|with (?:code|card|coupon)|klarna|afterpay|affirm|clearpay|pix"
    r"|trade-in|refurbished|used (?:for|from)|b-stock|lowest|total|worth|value|approx\w*"
    r"|wholesale|опт\w*|boleto|havale)\b|会員|会员|會員|회원"
    r"|30 (?:days|dni|tage|jours|días|giorni)",
    re.IGNORECASE,
)
# Sites name their markup in English nearly everywhere.
_CONDITIONAL_NAME = re.compile(
    r"\b(?:members?|club|loyalty|tier prices?|bulk|subscription|unit|base|per|omnibus|lowest"
    r"|monthly|financ\w+|net|netto|exc?l?(?:uding)? (?:vat|tax)|without tax|secondary|converted)\b"
)
_CURRENT_NAME = re.compile(r"\b(?:special|sale|final|current|now|actual|new|our|selling|main)\b")
_SUPERSEDED_NAME = re.compile(
    r"\b(?:regular|old|was|original|list price|compare|before|previous|former)\b"
)
_CHOSEN_NAME = re.compile(r"(?<!un)(?<!in)(?:selected|active|checked)")
_WITHHELD = re.compile(
    r"no longer|discontinued|unavailable|not available|(?:on|upon) (?:request|application)|\bPOA\b"
    r"|(?:call|ask|log ?in|sign in) (?:for|to see)|auf anfrage|nicht (?:mehr|verfügbar)|sur demande"
    r"|plus disponible|indispon[ií]|consult[ae]|no disponible|su richiesta|non disponibile"
    r"|op aanvraag|niedostępn|по запросу|снят с|нет в наличии|販売終了|已下架",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d]{2,}")
_WITHIN_A_LINE = INLINE | {"td", "th", "img"}
_BY_BUTTON = range(-50, 300)  # characters from a price to the button that buys
_SUMMARY = 1500  # characters from the heading
_BESIDE = 50  # characters between an old price and the new one
_UNFIT = ("conditional", "counted", "periodic", "excluded", "hidden", "prose", "linked", "unchosen")


def add_price_features(
    options: Sequence[Option], reader: ValueReader, record: ItemRecord, template: Container[str]
) -> None:
    """Give each sum the features that only an item's page has."""
    sums = [_Sum(option, reader, record) for option in options]
    for each in sums:
        each.features |= each.own_features(template)
    plain = [each for each in sums if each.is_plain]
    for high, low in permutations(plain, 2):
        if strength := _reduction(high, low, record.button_places):
            high.features["undercut"] = max(high.features["undercut"], strength)
            low.features["reduced"] = max(low.features["reduced"], strength)
            low.features["dwarfed"] = 0
    standing = (each for each in plain if not (each.features["undercut"] or each.is_former))
    later = [each for each in standing if each.span[0] >= record.heading_span[0]]
    for each in later:
        each.features["leading"] = each.value == later[0].value


def withholds_price(record: ItemRecord) -> bool:
    """Whether a page that shows no price says why, so that no script will fill one in."""
    near = (line for line in record.lines if record.distance(line.block) < _SUMMARY)
    return any(says_no_price(line.text) for line in near)


def says_no_price(text: str) -> bool:
    """Whether a line stands in place of a price, as `Price on request` does."""
    return len(text) < PHRASE and _WITHHELD.search(text) is not None


class _Sum:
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
        return {
            "undercut": 0,
            "reduced": 0,
            "by_button": any(at - self.span[1] in _BY_BUTTON for at in record.button_places),
            "current": _CURRENT_NAME.search(names) is not None,
            "superseded": bool(_SUPERSEDED_NAME.search(names) and not _CURRENT_NAME.search(names)),
            "conditional": is_before_tax(words)
            or any(not naming.occur_in(each[0]) for each in conditions),
            "counted": self._is_counted,
            "worded": self._wording,
            "periodic": any(each.period for each in own[:1]),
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
        return not _WORD.search(" ".join(self._around)) and not self._labels

    @property
    def is_called_price(self) -> bool:
        """Whether its label or its markup has one of the rule's words."""
        features, naming = self.features, self._reader.vocabulary.names
        is_said = naming.occur_in(" | ".join(self._around))
        return bool(features["labelled"] or features["named"] or is_said)

    @property
    def is_former(self) -> bool:
        """Whether its label or its markup says that it was the price before."""
        return any(self.features[name] for name in ("former", "doubtful", "superseded"))

    @cached_property
    def percentages(self) -> list[float]:
        """The percentages that stand near it."""
        around = (self._box, *self._box.iterancestors())
        boxes = [each for each in around if self._record.size(each) <= PHRASE]
        texts = map(visible_text, boxes[-1:])
        return [
            abs(each.value) for text in texts for each in self._amounts(text) if each.is_percent
        ]

    @cached_property
    def _around(self) -> tuple[str, str]:
        """The words of its line before and after it, as far as the next sum on either side."""
        line = self.element
        for outer in self.element.iterancestors():
            is_part = line.tag in INLINE or (line.tag == "td" and len(outer) <= 3)
            if not is_part or self._record.heading in outer.iter():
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
        counts = self._amounts(self._around[0][-_BESIDE // 2 :])
        is_variant = any(map(_is_chosen, (self._box, *self._box.iterancestors("label", "li"))))
        return not is_variant and any(each.value > 1 and not each.is_percent for each in counts)

    @property
    def _wording(self) -> float:
        """From 0 to 1, how far the words before it are a sentence and not a price's label."""
        before = self._around[0]
        label = 2 * self._reader.vocabulary.names.occur_in(before)
        return min(max(len(_WORD.findall(before)) - 1 - label, 0), 3) / 3

    def _amounts(self, text: str) -> Sequence[Amount]:
        return find_amounts(text, self._reader.context.locale)

    def _is_own_phrase(self, text: str) -> bool:
        has_title = self._record.heading is not None and self._record.layout.title in text
        return 0 < len(text) <= PHRASE and len(self._sums(text)) == 1 and not has_title

    def _sums(self, text: str) -> list[Amount]:
        return [each for each in self._amounts(text) if each.sign]


def _reduction(high: _Sum, low: _Sum, buttons: Sequence[int]) -> float:
    """Return how surely one sum is another reduced. Words may say that it is something else."""
    between = range(min(high.span[1], low.span[1]), max(high.span[0], low.span[0]))
    is_beside = between.start <= between.stop <= between.start + _BESIDE
    if low.value >= high.value or not is_beside or any(at in between for at in buttons):
        return 0
    if low.features["doubtful"] or low.features["worded"] > 0.5:
        return 0
    cut = 100 * (1 - low.value / high.value)
    if any(abs(each - cut) < 1 for each in low.percentages):
        return 1
    if low.value < DEEPEST_CUT * high.value:
        return 0
    if high.is_former or (low.is_bare and high.is_bare and len(between) <= 1):
        return 1
    return 0.5 * ((low.is_bare or low.is_called_price) and not high.features["stated"])


def _is_unchosen(element: Element) -> bool:
    """Whether a sum is that of a variant or an extra which is not ticked, or beside one that is."""
    for each in [element, *element.iterancestors()][:4]:
        ticks = [box for box in each.iter("input") if box.get("type") in ("radio", "checkbox")]
        if each.tag == "label" or (ticks and ticks[0].getparent() is each):
            return not _is_chosen(each)
        siblings = [*each.itersiblings(each.tag), *each.itersiblings(each.tag, preceding=True)]
        if any(_is_chosen(other) and len(other) == len(each) for other in siblings[:12]):
            return not _is_chosen(each)
    return False


def _is_chosen(element: Element) -> bool:
    inputs = [*element.iter("input"), element.getprevious() if element.tag == "label" else None]
    is_ticked = any(each is not None and each.get("checked") is not None for each in inputs)
    return is_ticked or _CHOSEN_NAME.search(markup_names(element)) is not None
