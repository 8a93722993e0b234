"""The column whose key names a rule, with the scale, currency and period of a sum of money."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from statistics import median

from uwm.ontology import Datatype, Rule
from uwm.ontology.currencies import currency_code, is_currency
from uwm.ontology.locales import PageLocale
from uwm.ontology.money import read_money
from uwm.wrapper.json import words
from uwm.wrapper.json.columns import PLAIN_NUMBER, Content, KeyColumn
from uwm.wrapper.json.keys import Key, Scaled, Term, key_at, paths_of, texts
from uwm.wrapper.json.paths import Every, Where
from uwm.wrapper.json.reading import period_of
from uwm.wrapper.json.structure import RecordStructure, Scored, best_of

_PERIODS = frozenset({"hour", "day", "night", "week", "month", "year", "annum"})
_DECIMALS = (
    {"minor", "unit"},
    {"fraction", "digit"},
    {"exponent"},
    {"precision"},
    {"scale"},
    {"currency", "decimal", "place"},
)
_SHOPIFY = ({"compare", "at", "price"}, {"price", "vary"}, {"public", "title"})
_EXPECTED = words.CURRENT | words.LOWER_END | words.SECOND_BEST | {*words.MINOR_UNITS}
_NO_SUM = frozenset({"quantity", "qty", "step", "equity", "bonus", "point"})
_SUMS = frozenset({"cost", "valor", "importe", "montant", "betrag"})
_WORDS_TOO = frozenset({"all", "top", "try", "cup", "pen", "gel", "mop"})  # and currencies' codes
_LONGEST_NUMBER = 100  # characters of a text that shows one


def named_column(rule: Rule, structure: RecordStructure) -> Scored | None:
    """Return the column that has a rule's name or one of its words, and least else, in its keys."""
    title = structure.title.column if structure.title else None
    named = (c for c in structure.columns if c is not title and _names(rule, c))
    return best_of(named, lambda column: _suitability(rule, column, structure))


@lru_cache(maxsize=256)
def own_words(rule: Rule) -> frozenset[str]:
    """Return the single words of a rule's name and of all that it lists."""
    return frozenset(word for text in (rule.name, *rule.words) for word in words.key_words(text))


def _names(rule: Rule, column: KeyColumn) -> bool:
    return any(_is_name(rule, name) for name in column.names)


def _is_name(rule: Rule, key: str) -> bool:
    """The key is tried as it is too, since the `s` of `Preis` or `prijs` is no plural."""
    return rule.is_named_by(key) or rule.is_named_by(" ".join(words.key_words(key)))


def _suitability(rule: Rule, column: KeyColumn, structure: RecordStructure) -> float:
    is_number = rule.datatype.stored is Datatype.NUMBER
    own = own_words(rule)
    rest = {word for word in structure.qualifiers(column) - own if not rule.is_named_by(word)}
    rest |= column.words & {"list", "lot"} - own
    rest -= {"count"} if is_number else words.NAME
    if rest & _PERIODS:
        rest -= {"per"}
    if _is_something_else(rule, column, rest) or not _may_hold(rule, column, is_exact=not rest):
        return 0
    given = [text for text in column.texts if text != "0" and (not is_number or _has_digit(text))]
    return (
        2.5
        + 0.5 * (set(words.key_words(rule.name)) <= {w.removesuffix("room") for w in column.words})
        - 2.5
        * bool(
            rest & words.SECOND_BEST
            or rule.vocabulary.former.occur_in(" ".join(rest - {"list", "retail"}))
        )
        + 0.5 * ("unit" in rest)
        + 1.5 * any(isinstance(step, Where) and step.is_flag for step in column.path) * is_number
        + 1.5 * bool(rule.pattern and given and rule.find(given[0]))
        - 1.0 * bool(rest & words.MACHINERY)
        - 2.0 * bool(rest & {"discount", "tax", "vat"} and not rest & {"with", "incl", "inc"})
        - 0.9 * len(rest - _EXPECTED)
        - 0.05 * len(column.words)
        + 0.3 * bool(not is_number and column.words & {"full", "display", "formatted"})
        - 0.7 * column.is_one_of_many
        + 2.0 * math.sqrt(len(given) / len(column.values))
        + 1.0 * math.sqrt(column.variety if given else 0)
        + 0.2 * (column.content is Content.NUMBER)
        - 2.0 * (bool(column.texts) and not given)
    )


def _is_something_else(rule: Rule, column: KeyColumn, rest: set[str]) -> bool:
    """`rest` are the words of the column's keys that are not the rule's."""
    spoken = [" ".join(words.key_words(name)) for name in column.names]
    last = max(at for at, name in enumerate(column.names) if _is_name(rule, name))
    about = words.ABOUT_VALUE.intersection(" ".join(spoken[last:]).split())
    # On a shelf a unit price is the price of a kilogram, but in an API it is that of one item.
    is_excluded = rest - {"unit"} and rule.is_excluded_by(" ".join(spoken))
    about |= _NO_SUM if rule.datatype is Datatype.MONEY else frozenset()
    return bool(rest & (words.OTHER_VALUE | about) or is_excluded)


def _may_hold(rule: Rule, column: KeyColumn, is_exact: bool) -> bool:
    """A key that is null in every record here may have a value on the next page."""
    if column.content is Content.NOTHING:
        return is_exact and len(column.path) <= 2
    if rule.datatype is Datatype.BOOLEAN:
        return column.content is Content.FLAG
    if rule.datatype.stored is Datatype.NUMBER:
        is_short = column.length < _LONGEST_NUMBER and any(map(_has_digit, column.texts))
        return is_short and column.content in (Content.NUMBER, Content.WORDS, Content.CODE)
    if rule.datatype is Datatype.COLUMN:
        is_exact = is_exact and {*words.key_words(rule.name)} == {
            *words.key_words(column.names[-1])
        }
        is_odd = is_exact and len(column.path) == 1 and column.content is not Content.FLAG
        return (column.content is Content.WORDS and column.length < 200) or is_odd
    return column.content is not Content.FLAG


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def unnamed_sum(structure: RecordStructure) -> Scored | None:
    """Return a number that only a currency beside it, or a general word, shows to be a sum."""
    holders = {c.path[:-1] for c in structure.columns if c.names and "currency" in c.words}

    def score(column: KeyColumn) -> float:
        own = {*words.key_words(column.names[-1])} if column.names else set()
        is_sum = (
            own and own <= words.LOWER_END | {"amount", "value"} and column.path[:-1] in holders
        )
        is_sum = is_sum or (len(column.words) == 1 and column.words <= _SUMS)
        is_other = column.words & (words.OTHER_VALUE | words.SECOND_BEST)
        return column.filled if is_sum and not is_other and column.content is Content.NUMBER else 0

    return best_of(structure.columns, score)


def money_key(rule: Rule, column: KeyColumn, structure: RecordStructure, locale: PageLocale) -> Key:
    """Return the key that reads a column of sums as a person would see them today."""
    if column.content is not Content.NUMBER:
        return structure.key_of(column)
    divisor = _stated_divisor(column, structure.columns)
    if divisor == 1 and (shown := shown_twin(column, structure.columns, locale)):
        twin, ratio = shown
        if ratio < 1 or _is_rounded_in(twin, column, locale):
            return key_at(twin.path)
        divisor = round(ratio)
    prices = [other for other in structure.columns if other is not column and _names(rule, other)]
    reduced = [other.path for other in prices if _is_reduction(other, column)]
    full = [other.path for other in prices if _is_reduction(column, other) and other.texts]
    paths = [*reduced[:1], *paths_of(structure.key_of(column)), *full[:1]]
    return key_at(*paths) if divisor == 1 else tuple(Term((Scaled(p, divisor),)) for p in paths)


def _stated_divisor(column: KeyColumn, columns: Sequence[KeyColumn]) -> int:
    if any("." in text for text in column.texts):
        return 1
    for word in column.words & words.MINOR_UNITS.keys():
        stated = words.MINOR_UNITS[word]
        break
    else:
        stated = 1
    for other in columns:
        if other.path[:-1] != column.path[:-1] or not other.names:
            continue
        name = set(words.key_words(other.names[-1]))
        number = int(other.texts[0]) if other.texts and other.texts[0].isdecimal() else None
        if name in _SHOPIFY and _may_be_shopify(column, columns):
            stated = 100
        elif number is not None and number < 7 and any(each <= name for each in _DECIMALS):
            return int(10**number)
        elif number and name == {"divisor"}:
            return number
    return 100 if column.words >= {"unit", "amount"} and stated == 1 else stated


def _may_be_shopify(column: KeyColumn, columns: Sequence[KeyColumn]) -> bool:
    """Shopify's storefront counts in cents, though its products.json has sums as strings."""
    sums = [value for value in column.values if value]
    is_large = all(type(value) is int for value in sums) and median(map(float, sums or [0])) >= 500
    return is_large and any(other.words & {"handle", "sku"} for other in columns)


def shown_twin(
    column: KeyColumn, columns: Sequence[KeyColumn], locale: PageLocale
) -> tuple[KeyColumn, float] | None:
    """Return the column that shows the same sums with a currency, and the power of ten between."""
    for other in columns:
        is_shown = other.content in (Content.WORDS, Content.CODE) and other.length < 40
        if not is_shown or not other.texts or not any(map(_has_digit, other.texts[:3])):
            continue
        if not other.words & column.words - words.WRAPPING - words.RECORD:
            continue
        pairs = _beside(column, other, locale)
        powers = Counter(round(math.log10(raw / shown), 2) for raw, shown in pairs)
        for power, count in powers.most_common(1):
            if power.is_integer() and abs(power) != 1 and count > 0.7 * len(column.texts):
                return other, 10.0**power
    return None


def _beside(column: KeyColumn, twin: KeyColumn, locale: PageLocale) -> list[tuple[float, float]]:
    sums = read_money(texts(twin.values), locale)
    pairs = zip(map(_number, texts(column.values)), sums, strict=True)
    return [(raw, shown.value) for raw, shown in pairs if raw > 0 and shown and shown.value > 0]


def _is_rounded_in(twin: KeyColumn, column: KeyColumn, locale: PageLocale) -> bool:
    return any(1e-9 < abs(raw - shown) < 0.01 for raw, shown in _beside(column, twin, locale))


def _number(text: str | None) -> float:
    return float(text) if text and PLAIN_NUMBER.fullmatch(text) else 0.0


def _is_reduction(other: KeyColumn, price: KeyColumn) -> bool:
    """Whether a column holds the sale price of the records that have one."""
    added = other.words - price.words - words.WRAPPING
    dropped = price.words - other.words - words.WRAPPING
    is_full = not dropped or (dropped & words.FULL_PRICE and not dropped & words.OTHER_VALUE)
    if not (added and added <= words.CURRENT | words.REDUCED and is_full):
        return False
    pairs = zip(map(_number, texts(other.values)), map(_number, texts(price.values)), strict=True)
    shares = [reduced / full if full else math.inf for reduced, full in pairs if reduced]
    if other.content not in (Content.NUMBER, Content.NOTHING):
        return False
    # A `discountPrice` that is mostly under half the price is the amount that is taken off.
    is_price = added & words.CURRENT or (shares and median(shares) > 0.5)
    return bool(is_price) and all(0.1 <= share <= 1 for share in shares)


def currency_key(price: KeyColumn, columns: Sequence[KeyColumn], locale: PageLocale) -> Key:
    """Return where the currency of a column of sums is given: by itself, in its key or its twin."""

    def score(column: KeyColumn) -> float:
        is_named = column.words & {"currency", "currencycode", "cur", "ccy", "unit", "symbol"}
        if not (is_named and column.texts and is_currency(column.texts[0], locale)):
            return 0
        return 1 + _nearness(column, price) + 0.5 * column.texts[0].isalpha()

    if found := best_of(columns, score):
        return key_at(found.column.path)
    codes = (word.upper() for word in sorted(price.words - _WORDS_TOO) if len(word) == 3)
    if code := next((each for each in codes if currency_code(each, locale) == each), None):
        return (Term((code,)),)
    shown = shown_twin(price, columns, locale) if price.content is Content.NUMBER else None
    return key_at(shown[0].path) if shown else ()


def period_key(price: KeyColumn, columns: Sequence[KeyColumn], locale: PageLocale) -> Key:
    """Return where the period of a column of sums is given, as by `"interval": "MONTH"`."""

    def score(column: KeyColumn) -> float:
        is_named = column.words & {"period", "interval", "frequency", "unit", "per", "type"}
        is_near = (
            is_named
            and column.words & price.words - words.MACHINERY
            and Every.MEMBER not in column.path
        )
        is_period = is_near and any(period_of(t, locale) for t in column.texts if len(t) > 1)
        return 1 + _nearness(column, price) if is_period else 0

    if found := best_of(columns, score):
        return key_at(found.column.path)
    shown = shown_twin(price, columns, locale) if price.content is Content.NUMBER else None
    has_period = shown and any(period_of(text, locale) for text in shown[0].texts)
    return key_at(shown[0].path) if shown and has_period else ()


def _nearness(column: KeyColumn, price: KeyColumn) -> float:
    return len(column.words & price.words) + 2 * (column.path[:-1] == price.path[:-1])
