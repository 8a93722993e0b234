"""What tells an item's price from the other sums around it, in shops of many countries."""

import re
from collections.abc import Container

from uwm.ontology.amounts import Amount, find_amounts
from uwm.ontology.money import is_before_tax
from uwm.ontology.naming import plain_words
from uwm.page import Element
from uwm.page.classes import markup_names
from uwm.wrapper.fields.features import Option
from uwm.wrapper.fields.values import PHRASE, ValueReader
from uwm.wrapper.items.record import ItemRecord

# An instalment, an extra, a price for members or for several, a used one's, or last month's.
_CONDITION = re.compile(
    r"\b\d+ ?[x×] ?(?:de |of )?\D{0,4}\d|\+ ?\D{0,4}\d|\b\d+ ?(?:k?g|m?l) ?=|\bbuy \d"
    r"|\b(?:members?|club|subscri\w+|with (?:code|card|coupon)|klarna|afterpay|affirm|clearpay|pix"
    r"|trade-in|refurbished|used (?:for|from)|b-stock|lowest|total|worth|value)\b"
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
    r"\b(?:regular|old|was|original|list price|compare|before|previous)\b"
)
_WITHHELD = re.compile(
    r"no longer|discontinued|unavailable|not available|(?:on|upon) (?:request|application)|\bPOA\b"
    r"|(?:call|ask|log ?in|sign in) (?:for|to see)|auf anfrage|nicht (?:mehr|verfügbar)|sur demande"
    r"|plus disponible|indispon[ií]|consult[ae]|no disponible|su richiesta|non disponibile"
    r"|op aanvraag|niedostępn|по запросу|снят с|нет в наличии|販売終了|已下架",
    re.IGNORECASE,
)
_BY_BUTTON = range(-50, 300)  # characters from a price to the button that buys
_SUMMARY = 1500  # characters from the heading


def price_features(
    option: Option,
    element: Element,
    reader: ValueReader,
    record: ItemRecord,
    template: Container[str],
) -> dict[str, float]:
    """Return the features of a sum that only an item's page has. `element` shows it."""
    column, locale = option.column, reader.context.locale

    def sums(text: str) -> list[Amount]:
        return [each for each in find_amounts(text, locale) if each.sign]

    # The words and names of a box belong to its sum, if it has but one.
    phrase, names, outer = option.cells[0].text, column.markup, column.outer
    while outer and len(text := outer.texts.get(0, "")) <= PHRASE and len(sums(text)) == 1:
        if record.heading is not None and record.layout.title in text:
            break
        phrase, names, outer = text, f"{names} {outer.markup}", outer.outer
    own = sums(phrase)
    labels = [label for label in column.labels[:1] if not sums(label)]
    words = " | ".join([phrase if len(own) < 2 else "", *labels])
    # `base-price` and `old` are about the sum, but `text-base` and `list-item` are not.
    classes = map(plain_words, names.split())
    names = " ".join(e for e in classes if " " not in e or reader.vocabulary.names.occur_in(e))
    conditions = [
        found[0] for found in (_CONDITION.search(words), _CONDITIONAL_NAME.search(names)) if found
    ]
    end = record.spans[element][1]
    buttons = [record.spans[each][0] for each in record.buttons if each in record.spans]
    return {
        "by_button": any(start - end in _BY_BUTTON for start in buttons),
        "current": _CURRENT_NAME.search(names) is not None,
        "superseded": bool(_SUPERSEDED_NAME.search(names) and not _CURRENT_NAME.search(names)),
        "conditional": is_before_tax(words)
        or any(not reader.vocabulary.names.occur_in(each) for each in conditions),
        "periodic": any(each.period for each in own[:1]),
        "unchosen": _is_unchosen(element),
        "template": phrase in template and len(phrase.split()) > 2,
    }


def withholds_price(record: ItemRecord) -> bool:
    """Whether a page that shows no price says why, so that no script will fill one in."""
    near = (line for line in record.lines if record.distance(line.block) < _SUMMARY)
    return any(says_no_price(line.text) for line in near)


def says_no_price(text: str) -> bool:
    """Whether a line stands in place of a price, as `Price on request` does."""
    return len(text) < PHRASE and _WITHHELD.search(text) is not None


def _is_unchosen(element: Element) -> bool:
    """Whether a sum is that of a variant or an extra which is not ticked."""
    label = next((e for e in (element, *element.iterancestors()) if e.tag == "label"), None)
    if label is None:
        return False
    inputs = [*label.iter("input"), label.getprevious()]
    is_ticked = any(each is not None and each.get("checked") is not None for each in inputs)
    return not (is_ticked or re.search("selected|active|checked", markup_names(label)))
