"""Reading the cells of a `money` column: today's price, with its currency and period."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from uwm.ontology.amounts import Amount, find_amounts
from uwm.ontology.currencies import currency_code
from uwm.ontology.labels import LabelledAmount, label_amounts
from uwm.ontology.locales import NO_LOCALE, PageLocale
from uwm.ontology.naming import NamingWords, Vocabulary, plain_words
from uwm.ontology.numbers import with_plain_marks

_FREE = re.compile(
    "free|gratis|gratuit[eo]?|kostenlos|zu verschenken|za darmo|zdarma|ucretsiz|бесплатно"
    "|безкоштовно|免费|免費|無料|무료|مجاني"
)
_FORMER = (
    "was|rrp|msrp|srp|mrp|list price|original|regular|reg|retail|old|previous|previously|before"
    "|compare|uvp|statt|vorher|bisher|avant|au lieu de|ancien|antes|pvp|pvpr|anterior|listino"
    "|adviesprijs|ord|tidigare|før|było|najniższa|původně|было|старая|原价|原價|定価|参考価格|정가"
    "|precedente|former|katalogowa|běžná|αρχική|thị trường|niêm yết|市售價|通常価格|소비자가"
    "|希望小売価格|市场价|typical|ursprünglich|prp|z 30 dni"
)
# Sums that stand beside a price. A group is left out for a rule that is named after it.
_OTHER_SUMS = (
    "shipping|postage|delivery|p&p|versand|versandkosten|lieferung|livraison|frais de port|envío"
    "|frete|portes|spedizione|verzendkosten|frakt|dostawa|doprava|kargo|доставка|送料|运费|運費|배송비",
    "save|saving|off|discount|coupon|cashback|sparen|ersparnis|rabatt|économisez|économie|remise"
    "|ahorra|ahorro|descuento|desconto|economize|risparmi|sconto|korting|bespaar|скидка|экономия"
    "|割引|优惠|할인",
    "deposit|bond|kaution|pfand|caution|fianza|borg|kaucja|залог|敷金|礼金|押金|보증금",
    "fee|service charge|nebenkosten|hausgeld|condomínio|iptu|expensas|servicekosten|avgift|管理費"
    "|관리비",
    "installment|instalment|payments of|cuotas|parcelas|sem juros|рассрочка|taksit",
    "orders|orders over|orders above|spend|subtotal|cart total",
)
_BEFORE_TAX = re.compile(
    r"\b(?:ex(?:cl?|kl|cluding)? ?(?:vat|tax|gst|btw|mwst|moms|mva)|net(?:to)?|ht|sin iva"
    r"|zzgl \d* ?(?:mwst|ust)|ohne mwst|iva esclusa|bez (?:dph|vat|pdv)"
    r"|без (?:ндс|пдв)|kdv haric)\b|税抜|税別|未税|未稅"
)
_PLUS_TAX = re.compile(r"\+ ?(?:vat|tax|gst|iva|tva|btw|mwst|moms|kdv|[aá]fa|dph|ндс|税)", re.I)
_WITH_TAX = re.compile(r"税込|含税|含稅|\bin[ck]l?\b|\bttc\b|\bbrutto\b", re.IGNORECASE)
_DOWN_TO = re.compile(r"(?:por|para|voor|auf|to|a|à|→)(?: \w+)?:?", re.IGNORECASE)
_WITHOUT_OF = re.compile(r"^\s*(?:de|di|for|für|in)\s")
_SPLIT_CENTS = re.compile(r"(\D{0,5}\d{1,3}(?:[ .,]?\d{3})*)(?: [.,]?|[.,] )(\d\d(?: ?\D{1,5})?)")
_CODE_OR_DATE = re.compile(r"0\d[\d ]{4,}|\d+\.\d\d?\.\d+")
_INCLUDED = re.compile(
    r"free \w+ ?$|^\W*\w+ (?:free|gr[aá]t|offert|in[ck]l|kostenl|darmow|бесплат)|無料|込",
    re.IGNORECASE,
)
_OWN_PERCENTAGE = re.compile(r"\D{1,24}\d\d? ?%")  # as in `$39.50 Save 20%`
_LONG_WORD = re.compile(r" ?[^\W\d]{6}")  # A shorter one may be a currency that is not known.
_MEASURE = re.compile(r" ?(?:ft|[ckm]?m|kg|ml|GB|sq ?ft)[²2]?\b")
_UP_TO_DIGIT = re.compile(r"\D{1,16}")
_LETTERS = re.compile(r"[^\W\d]+")
_MOST_WORDS = 3  # beside a number with no currency, for it still to be a price
_DEEPEST_CUT = 0.1  # A sum below this share of the one beside it is no reduced price.


class Money(NamedTuple):
    """A sum, its ISO 4217 currency, and `hour`, `day`, `week`, `month` or `year`."""

    value: float
    currency: str | None = None
    period: str | None = None


@cache
def money_vocabulary(
    words: tuple[str, ...] = ("price",), excepted: tuple[str, ...] = ()
) -> Vocabulary:
    """Return a `money` rule's vocabulary. One named `postage` or `old_price` seeks just that."""

    def unless_named(group: str) -> list[str]:
        others = group.split("|")
        # Only the rule's own name counts here, since `regular price` is also a word for a price.
        return [] if NamingWords(others).occur_in(words[0]) else others

    former = unless_named(_FORMER)
    excluded = [word for group in _OTHER_SUMS for word in unless_named(group)]
    own = set(map(plain_words, words))
    excluded = [word for word in excluded if plain_words(word) not in own]
    names = words if former else (*words, *_FORMER.split("|"))
    return Vocabulary(NamingWords(names), NamingWords((*excluded, *excepted)), NamingWords(former))


def read_money(
    texts: Sequence[str | None],
    locale: PageLocale = NO_LOCALE,
    vocabulary: Vocabulary | None = None,
) -> list[Money | None]:
    """Read a column of prices. A number with no currency has the one that the others share.

    A rule's `vocabulary` chooses among the amounts of a cell.
    """
    vocabulary = vocabulary or money_vocabulary()
    read = [_read_cell(text, locale, vocabulary) if text else None for text in texts]
    if all(cell is None or cell[1] for cell in read):
        return [cell and cell[0] for cell in read]
    written = {cell[0].currency for cell in read if cell and cell[1]}
    if written:
        usual = written.pop() if len(written) == 1 else None
    else:
        usual = locale.currency if locale.is_local_site or locale.stated_currency else None
    return [
        cell and (cell[0] if cell[1] or cell[0].currency else cell[0]._replace(currency=usual))
        for cell in read
    ]


def find_prices(
    text: str, locale: PageLocale = NO_LOCALE, vocabulary: Vocabulary | None = None
) -> list[Amount]:
    """Return the amounts with a currency that can be a rule's value, the likeliest first."""
    vocabulary = vocabulary or money_vocabulary()
    return _ranked(
        text, [amount for amount in find_amounts(text, locale) if amount.sign], vocabulary
    )


def is_before_tax(words: str) -> bool:
    """Whether some words say that a price is without sales tax, as `ex. VAT` and `HT` do."""
    return bool(_PLUS_TAX.search(words) or _BEFORE_TAX.search(plain_words(words)))


@lru_cache(maxsize=16384)
def _read_cell(text: str, locale: PageLocale, vocabulary: Vocabulary) -> tuple[Money, bool] | None:
    """Return a cell's price, and whether its currency is written."""
    amounts = find_amounts(text, locale)
    if len(amounts) == 2 and (split := _SPLIT_CENTS.fullmatch(with_plain_marks(text).strip())):
        whole = re.sub(r"(?<=\d)[ .,](?=\d)", "", split[1])
        if len(joined := find_amounts(f"{whole}.{split[2]}", locale)) == 1:
            text, amounts = f"{whole}.{split[2]}", joined
    if not amounts:
        return (Money(0.0), False) if _FREE.fullmatch(plain_words(text)) else None
    if len(amounts) == 1 and not amounts[0].sign:
        # Alone with a number in a price's cell, `KD` or `R` is a currency on any page.
        word = text[: amounts[0].start] + text[amounts[0].end :]
        if not word.islower() and (code := currency_code(word, locale)):
            amounts = find_amounts(text, replace(locale, stated_currency=code))
    wanted = [amount for amount in amounts if amount.sign] or _bare(text, amounts, vocabulary.names)
    if not (ranked := _ranked(text, wanted, vocabulary)):
        return None
    best = ranked[0]
    # Only the rupee is counted in lakhs and crores.
    in_lakhs = not best.sign and best.power in (5, 7) and text.isascii()
    currency = "INR" if in_lakhs and locale.currency not in ("PKR", "BDT", "NPR") else best.currency
    return Money(best.value, currency, best.period), bool(best.sign)


def _bare(text: str, amounts: Sequence[Amount], naming: NamingWords) -> list[Amount]:
    """Return the numbers with no currency that are prices, unlike those of `Call 0800 123`."""
    numbers = [amount for amount in amounts if not amount.is_percent]
    named = [each.amount for each in label_amounts(text, numbers) if naming.end(each.before)]
    if named or not numbers:
        return named
    first, last = numbers[0], numbers[-1]
    words = _LETTERS.findall(f"{text[: first.start]} {text[first.end :]}")
    is_code = _CODE_OR_DATE.fullmatch(first.number)
    if first.start == 0 and first.power and first.is_range:
        return [first]
    if first is not last:
        return numbers if not words and len(numbers) == 2 and not is_code else []
    has_cents = first.number[-3:-2] in (".", ",")
    # In `3 seasons` and `3100ft²` the number counts something.
    counts = first.value < 100 and _LONG_WORD.match(text, first.end)
    is_sum = has_cents or first.period or (len(words) <= _MOST_WORDS and not counts)
    return numbers if is_sum and not is_code and not _MEASURE.match(text, first.end) else []


def _ranked(
    text: str,
    amounts: Sequence[Amount],
    vocabulary: Vocabulary,
) -> list[Amount]:
    naming, exclusions, former = vocabulary
    if len(amounts) == 1 and amounts[0].start == 0 and amounts[0].end == len(text):
        only = amounts[0]
        is_plain = not only.per and only.period is None and only.value >= 0
        if is_plain:
            return [only]
    fit = [each for each in label_amounts(text, amounts) if _is_fit(each, text, naming, exclusions)]
    undercut = _undercut([each.amount for each in fit], text)

    def rank(each: LabelledAmount) -> tuple[bool, ...]:
        is_named = naming.end(each.before) or naming.start(each.after)
        is_former = former.occur_in(_last_words(each.before))
        # A tax note follows its price, unless it is a label with a colon.
        note = each.before if each.before.rstrip().endswith(":") else _note_after(each, text)
        has_tax = _WITH_TAX.fullmatch(each.before.strip(" :（")) is not None
        return is_former or is_before_tax(note), each.amount in undercut, not (is_named or has_tax)

    return [each.amount for each in (sorted(fit, key=rank) if len(fit) > 1 else fit)]


def _is_fit(each: LabelledAmount, text: str, naming: NamingWords, exclusions: NamingWords) -> bool:
    amount = each.amount
    if amount.value < 0:
        return False
    own = text[amount.number_start + len(amount.number) : amount.end]
    if amount.per:
        return naming.occur_in(own)
    # `Free delivery £20` and `£20 delivery included` are prices.
    before, after = _last_words(each.before), _WITHOUT_OF.sub("", each.after)
    is_excluded = (exclusions.end(before) and not _INCLUDED.search(before)) or (
        exclusions.start(after)
        and not _INCLUDED.search(after)
        and not _OWN_PERCENTAGE.match(text, amount.end)
    )
    return not (is_excluded or (amount.period and exclusions.occur_in(f"per {amount.period}")))


def _undercut(amounts: Sequence[Amount], text: str) -> set[Amount]:
    """Return the amounts with a somewhat lower price right beside them, as in `£300 £250`.

    A range rises, so `from £300 to £250` is a reduction too.
    """
    undercut = set()
    for first, second in pairwise(amounts):
        low, high = sorted((first, second), key=lambda amount: amount.value)
        is_alike = (low.sign, low.period) == (high.sign, high.period)
        is_cut = _DEEPEST_CUT * high.value <= low.value < high.value
        between = text[first.end : second.start].strip(" |")
        if is_alike and is_cut and (not between or (high is first and _DOWN_TO.fullmatch(between))):
            undercut.add(high)
    return undercut


def _note_after(each: LabelledAmount, text: str) -> str:
    note = _UP_TO_DIGIT.match(text, each.amount.end)
    return "" if note is None or ":" in note[0] else note[0]


def _last_words(label: str) -> str:
    return " ".join(label.split()[-3:])
