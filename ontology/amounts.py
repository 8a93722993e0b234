"""Finding the amounts in a text: each number with its currency, multiplier, range and period."""

import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from uwm.ontology.cldr import cldr
from uwm.ontology.currencies import CURRENCY_SIGNS, currency_code, is_currency
from uwm.ontology.locales import NO_LOCALE, PageLocale
from uwm.ontology.naming import UNSPACED
from uwm.ontology.numbers import READS_TWO_WAYS, read_number, with_plain_marks
from uwm.ontology.units import multiplier, period_after, period_named, unit_after

_SIGNS = re.escape("".join(sorted(CURRENCY_SIGNS)))
_NUMBER = re.compile(
    rf"""(?<![mм](?=[23]\b)) (?<!ft(?=2\b))                        # not the 2 of m2
    (?: (?<!\d\+)                                                  # nor the 1 of 3+1
        \d{{1,3}} (?: [\ '’]\d{{3}}(?!\d) )+ (?: [.,]\d+ )?
      | \d+ (?: [.,]\d+ )*
      | (?<=[{_SIGNS}]) \.\d\d?(?![\d.,]) | ^\.\d\d?(?![\d.,]) )""",
    re.VERBOSE,
)
_WORD = rf"[^\s\d{_SIGNS}!-/:-@\[-`{{-~\u2010-\u2027\u3001\u3002\uff01-\uff0f\uff5e〜²³·«»]"
_NO_CENTS = re.compile(r"[.,] ?[-–—]{1,2}(?![-–—]? ?\d)|/-")
_NEXT_WORD = re.compile(rf" *({_WORD}+)(\.(?= ?[^\s\d]| ?$))?")
_SIGN_AFTER = re.compile(
    rf" *((?:[A-Z]{{1,3}})?[{_SIGNS}](?: ?[A-Z]{{2,3}}\b)?"
    rf"|{_WORD}+(?:[.\"']{_WORD}+)?|:-)(\.(?!\d))?"
)
_SIGN_BEFORE = re.compile(
    rf"((?:\b[A-Za-z]{{1,3}} ?)?[{_SIGNS}](?:[A-Z]{{1,2}})?|\bS/|{_WORD}+(?:\.{_WORD}+)?)\.? *$"
)
_RANGE = re.compile(
    r" *(?:[-–—~〜～]+|to|bis|à|a|al|até|tot|do|až|till?|до|đến|至|到) *", re.IGNORECASE
)
_SPACED_CENTS = re.compile(r"(?: [.,] ?|[.,] )")
_AFTER_CENTS = re.compile(r"[ *]*$|\*| ?/ ?\D")
_PENNY = "p"
_CONTEXT = 40  # characters on either side of a number that can qualify it
_LONGEST_NUMBER = 30
_WIDEST_RANGE = 10  # times its lower end


class Amount(NamedTuple):
    """A number as a person reads it. A range is one amount."""

    value: float
    """Multiplied out, and the lower end of a range."""
    start: int
    end: int
    """From `start` to here are its sign, multiplier, range, period and unit."""
    number: str
    """The digits and separators of the value."""
    number_start: int
    power: int = 0
    """The power of ten of its multiplier."""
    sign: str = ""
    """The currency as it is written, if it is."""
    currency: str | None = None
    period: str | None = None
    per: str = ""
    """The unit of a price per unit, such as `kg` or `m²`."""
    is_range: bool = False
    is_percent: bool = False


@dataclass(slots=True)
class _Figure:
    """A number while the words around it are being taken up."""

    number: str
    number_start: int
    start: int
    end: int
    power: int = 0
    sign: str = ""
    rest: float = 0
    """What later figures add, as the `2000万` of `1億2000万` does."""
    is_range: bool = False

    @property
    def size(self) -> float:
        return float((read_number(self.number, "." if self.power else None) or 0) * 10**self.power)


@lru_cache(maxsize=16384)
def find_amounts(text: str, locale: PageLocale = NO_LOCALE) -> tuple[Amount, ...]:
    """Return every number in a text, with or without a currency."""
    text = with_plain_marks(text)
    figures = [
        _Figure(found[0], found.start(), found.start(), found.end())
        for found in _NUMBER.finditer(text)
        if len(found[0]) <= _LONGEST_NUMBER
    ]
    if len(figures) > 1:
        figures = _join_cents(figures, text, locale)
    end = 0
    for at, figure in enumerate(figures):
        following = figures[at + 1] if at + 1 < len(figures) else None
        _take_sign_before(figure, text, end, locale)
        _take_words_after(figure, following, text, locale)
        end = figure.end
    if len(figures) > 1:
        figures = _join_figures(figures, text)
    amounts: list[Amount] = []
    for figure in figures:
        amounts.append(_amount(figure, text, amounts[-1].end if amounts else 0, locale))
    return tuple(amount for amount in amounts if math.isfinite(amount.value))


def scaled(number: str, power: int, decimal: str | None) -> float:
    """Return a number times its multiplier, without the error of multiplying doubles."""
    value = read_number(number, decimal) or 0.0
    return float(f"{value:f}e{power}") if power else value


def _join_cents(figures: list[_Figure], text: str, locale: PageLocale) -> list[_Figure]:
    """Join cents that stand apart from their amount, as in `19€99` and `64, 90 zł`."""
    joined = figures[:1]
    for figure in figures[1:]:
        last = joined[-1]
        gap = text[last.end : figure.start]
        if len(figure.number) == 2 and len(gap) <= 3 and _is_whole(last.number) and not last.sign:
            before = _sign_before(text[max(0, last.start - 8) : last.start], locale)[0]
            after = text[figure.end : figure.end + _CONTEXT]
            ends_there = _AFTER_CENTS.match(after) is not None
            is_alone = last.start == 0 and not after.strip(" *")
            is_point = gap == "€" and (ends_there or after[0] == " ")
            if not before and (is_point or (is_alone and gap.strip() == "€")):
                last.sign = "€"
            is_apart = _SPACED_CENTS.fullmatch(gap) and (
                _sign_after(after, locale)[0] or (ends_there and (before or last.start == 0))
            )
            if last.sign or is_apart:
                last.number = f"{re.sub(r'[^0-9]', '', last.number)}.{figure.number}"
                last.end = figure.end
                continue
        joined.append(figure)
    return joined


def _is_whole(number: str) -> bool:
    return number.isdigit() or number[-4:-3] in tuple(" .,'’")


@lru_cache(maxsize=8192)
def _sign_before(text: str, locale: PageLocale) -> tuple[str, int]:
    """Return the currency that a text ends with, and how many characters before its end it is."""
    if found := _SIGN_BEFORE.search(text):
        word = found[1]
        # Of `for $`, only the end is the sign. Words such as `円` only ever follow.
        for skip in range(len(word)):
            is_start = word[skip] in CURRENCY_SIGNS or not (skip or UNSPACED.match(word))
            if is_start and is_currency(word[skip:], locale):
                return word[skip:], len(text) - found.start() - skip
    return "", 0


@lru_cache(maxsize=8192)
def _sign_after(text: str, locale: PageLocale) -> tuple[str, int]:
    """Return the currency that a text starts with, and where it ends."""
    found = _SIGN_AFTER.match(text)
    if found is None:
        return "", 0
    word = found[1]
    if word == _PENNY and found.start(1) == 0 and locale.currency == "GBP":
        return word, found.end(1)
    if is_currency(word, locale) and not (len(word) == 1 and word.isascii() and word.isalpha()):
        return word, found.end()
    # Of `€ TTC`, `zł.brutto` and `円から`, only the start is the sign.
    for length in range(min(len(word) - 1, 4), 0, -1):
        start = word[:length]
        is_apart = start[-1] in CURRENCY_SIGNS or word[length] == "." or UNSPACED.match(start)
        if is_apart and is_currency(start, locale):
            return start, found.start(1) + length
    return "", 0


@lru_cache(maxsize=8192)
def _multiplier_after(text: str, sign: str, locale: PageLocale) -> tuple[int, int]:
    """Return the power of ten that a text starts with, and where its word ends."""
    found = _NEXT_WORD.match(text)
    if found is None:
        return 0, 0
    word, end = found[1], found.end()
    if sign and (code := currency_code(sign, locale)) and locale.territory in (None, "US"):
        # A currency's code starts with its country's, whose words are then expected.
        locale = replace(locale, territory=code[:2])
    if UNSPACED.match(word):
        starts = (word[:length] for length in range(min(len(word), 8), 0, -1))
        word = next((start for start in starts if multiplier(start, locale)), "")
        end = found.start(1) + len(word)
    elif len(word) <= 2 and word.isascii():
        # `85 m` is a length and `3 K` a size, unless they are money.
        is_glued = found.start(1) == 0
        is_money = _sign_after(text[end:], locale)[0] or (
            sign and (is_glued or not text[end:].strip(" +") or len(word) == 2)
        )
        is_plain = len(word) == 2 or (is_glued and word in "kK")
        if not (is_money or is_plain) or text[end : end + 1] in tuple("²³23."):
            return 0, 0
    power = multiplier(word, locale) if word else None
    return (power, end) if power else (0, 0)


def _take_sign_before(figure: _Figure, text: str, free_from: int, locale: PageLocale) -> None:
    if figure.start > free_from and not figure.sign:
        before = text[max(free_from, figure.start - 12) : figure.start]
        figure.sign, length = _sign_before(before, locale)
        figure.start -= length


def _take_words_after(
    figure: _Figure, following: _Figure | None, text: str, locale: PageLocale
) -> None:
    """Take up the multiplier and the currency that follow a number."""
    if figure.end == len(text):
        return
    if no_cents := _NO_CENTS.match(text, figure.end):
        figure.end = no_cents.end()
    limit = following.start if following else len(text)
    after = text[figure.end : min(limit + 1, figure.end + _CONTEXT)]
    figure.power, length = _multiplier_after(after, figure.sign, locale)
    if figure.power:
        figure.end += length
        more, length = _multiplier_after(after[length:], "", locale)
        if more > figure.power:  # `mil millones`
            figure.power, figure.end = figure.power + more, figure.end + length
    sign, length = _sign_after(text[figure.end : min(limit, figure.end + _CONTEXT)], locale)
    # Pence stay under 100, unlike the `1080p` of a screen.
    if not sign or (sign == _PENNY and (figure.sign or figure.size >= 100)):
        return
    end = figure.end + length
    if following and not text[end:limit].strip() and _belongs_to_next(figure, following, end, text):
        return
    if not figure.sign or not CURRENCY_SIGNS.issuperset(sign):
        # The code in `$5 MXN` says more than the sign.
        figure.sign, figure.end = sign, end


def _belongs_to_next(figure: _Figure, following: _Figure, sign_end: int, text: str) -> bool:
    """Whether a sign between two numbers is the second's, as in `3 £450` and not in `450 € 3`."""
    if figure.sign:
        return True
    touches_first, touches_second = text[figure.end] != " ", sign_end == following.start
    if touches_first != touches_second:
        return touches_second
    sign = text[figure.end : sign_end].strip()
    if text[following.end : following.end + 8].lstrip(" ,-").startswith(sign):
        return False
    has_cents = following.number[-3:-2] in (".", ",") and figure.number.isdigit()
    return sign[-1] in CURRENCY_SIGNS and (has_cents or following.size > figure.size)


def _join_figures(figures: list[_Figure], text: str) -> list[_Figure]:
    """Join the parts of `1億2000万円`, and then the ends of ranges."""
    wholes = figures[:1]
    for figure in figures[1:]:
        last = wholes[-1]
        gap = text[last.end : figure.start]
        is_part = last.power > figure.power and figure.size < 10**last.power and gap in ("", " ")
        if is_part and (figure.power or (not gap and UNSPACED.match(text, last.end - 1))):
            last.rest += figure.size
            last.end, last.sign = figure.end, last.sign or figure.sign
        else:
            wholes.append(figure)
    joined = wholes[:1]
    for figure in wholes[1:]:
        if not _extend_range(joined[-1], figure, text):
            joined.append(figure)
    return joined


def _extend_range(low: _Figure, high: _Figure, text: str) -> bool:
    """Make `low` the whole range if `high` is its upper end, and return whether it is."""
    if low.is_range or not _RANGE.fullmatch(text, low.end, high.start):
        return False
    sign_is_before = high.start < high.number_start
    if text[high.end : high.end + 2].lstrip().startswith("%") or (sign_is_before and not low.sign):
        return False
    power = low.power
    if not power and high.power and low.size <= high.size / 10**high.power:
        power = high.power
    size, top = low.size * 10 ** (power - low.power) + low.rest, high.size + high.rest
    # In `Flat 2 - 450 €` and `2019 - 8.500 €` the first number is something else.
    is_sure = low.sign or low.start == 0
    is_year = re.fullmatch(r"(?:19|20)\d\d", low.number) and not high.number.isdigit()
    if top < size or (not low.sign and is_year) or (not is_sure and top > _WIDEST_RANGE * size):
        return False
    low.power, low.end, low.is_range = power, high.end, True
    if len(high.sign) > len(low.sign):
        low.sign = high.sign
    return True


def _amount(figure: _Figure, text: str, free_from: int, locale: PageLocale) -> Amount:
    sign = "£" if figure.sign == _PENNY else figure.sign
    currency = currency_code(sign, locale) if sign else None
    value = scaled(figure.number, figure.power, _decimal_mark(figure, currency, locale))
    value += figure.rest
    start, end = figure.start, figure.end
    if text[start - 1 : start] == "-" and text[max(0, start - 2) : start - 1] in (
        "",
        " ",
        "(",
        ":",
    ):
        value, start = -value, start - 1
    if figure.sign in ("¢", _PENNY):
        value /= 100
    after = text[end : end + _CONTEXT]
    per, period, length = "", None, 0
    if after:
        per, length = unit_after(after)
        period, more = period_after(after[length:], locale)
        length += more
    if period is None and start > free_from:
        period = period_named(text[max(free_from, start - _CONTEXT) : start], locale)
    if period is None and text[end - 3 : end].upper() == "LPA":
        period = "year"
    return Amount(
        value,
        start,
        end + length,
        figure.number,
        figure.number_start,
        figure.power,
        figure.sign,
        currency,
        period,
        per,
        figure.is_range,
        after.lstrip().startswith(("%", "٪", "％")),
    )


def _decimal_mark(figure: _Figure, currency: str | None, locale: PageLocale) -> str | None:
    """Return the mark that is decimal in `1.250`. It is none as a rule: prices end in cents."""
    if not READS_TWO_WAYS.fullmatch(figure.number):
        return None
    if locale.is_chosen or figure.power:
        return locale.decimal_mark
    if currency in cldr()["three_decimals"]:
        return "," if currency in ("TND", "LYD") else "."
    return None
