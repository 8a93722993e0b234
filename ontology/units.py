"""The words that qualify a number: a multiplier (`k`, `万`), a period (`pcm`) or a unit (`/kg`)."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import TypeVar

from uwm.ontology.cldr import cldr
from uwm.ontology.locales import PageLocale
from uwm.ontology.naming import UNSPACED, plain_words

_Meaning = TypeVar("_Meaning")

# Forms in common use that CLDR lacks, as powers of ten.
_INFORMAL_MULTIPLIERS = {
    3: "tsd tkr 千 nghìn ngàn هزار",
    5: "lac lacs lakhs lpa",
    6: "mn mill mio mln mkr msek mnok mdp triệu 百万 百萬",
    7: "crores 千万 千萬 천만",
    9: "tỉ tỷ",
}
# Adverbs and abbreviations, which CLDR lacks too. They need no `per` before them.
_PERIOD_ADVERBS = {
    "hour": "hourly ph p/h phr stündlich stundenlohn horaire uurloon 時給 時薪 时薪 시급",
    "day": "daily nightly p/d täglich diario diária dziennie посуточно 日給 日薪 일급",
    "week": "weekly pw p/w pppw wöchentlich semanal hebdomadaire 週給 周薪 주급",
    "month": "monthly pcm pm p/m p.m mtl monatlich monatsmiete mensuel mensuels mensuelle mensual"
    " mensuales mensal mensais mensile mensili maandelijks miesięcznie měsíčně mesačne havi lunar"
    " aylık ежемесячно شهريا شهري 月給 月収 月額 月薪 月租 每月 월급 월세 ต่อเดือน",
    "year": "yearly annual annually annum pa p/a p.a lpa jährlich jahresgehalt annuel annuels"
    " anual anuales annui annuo jaarlijks rocznie ročně yıllık سنويا سنوي 年収 年俸 年薪 연봉",
}
_INFORMAL_PERIODS = {"annum": "year", "night": "day", "mc": "month", "md": "month"}
_INFORMAL_PERIODS |= {"mdr": "month", "сутки": "day", "uur": "hour", "ora": "hour"}
_ARTICLES = ("an", "each", "every", "im", "la", "le", "i", "p")
_UNIT = (
    r"(?:(?:10{0,3}|\d+(?= ?(?:k?g|m?l)\b)) ?)?(?:[mм] ?[²³23]|㎡|平米?|坪|평|qm|kvm|mq|кв\.? ?м"
    r"|sq\.? ?(?:f\w*|m\w*|y\w*)"
    r"|(?:square|metro|mètre|vierkante) \w+|quadratmeter|ft ?[²2]|sf|kilo\w*|k?gr?|кг|г|мл|л|[mc]?l"
    r"|lit(?:er|re|ro)|ltr?|(?:fl\.? ?)?oz|ounce|lbs?|count|ct|wash|sheets?|kwh)"
)
_PER_UNIT = re.compile(
    rf" ?(?:\*? ?/|(?:per|pro|je|par|por|le|al|el|za|за|pr\.?) ) ?(?P<unit>{_UNIT})(?![^\W\d])"
    r"| ?(?P<short>ps[fm])\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"/|[pP][./][a-zA-Z]\b|[^\s\d/.,:;()\[\]|*+–—-]+|[\d|;]")
_WORDS_TO_A_PERIOD = 5
_SHORTEST_WORLD_WORD = 3


@lru_cache(maxsize=8192)
def multiplier(word: str, locale: PageLocale) -> int | None:
    """Return the power of ten that a word stands for after a number, if it is a multiplier."""
    lower = word.lower()
    if len(lower) == 1 and lower.isascii():
        return _letter_multiplier(word, locale)
    if (power := _look_up(lower, locale, cldr()["multipliers"])) is not None:
        return power
    return _informal_multipliers().get(lower) or _world_multipliers().get(lower)


def _letter_multiplier(letter: str, locale: PageLocale) -> int | None:
    """Most letters after a number are sizes or units, so few of CLDR's are taken."""
    match letter:
        case "k" | "K":
            return 3
        case "M" if "id" in locale.languages:
            return 9
        case "m" | "M":
            return 6
        case "B" if "tr" not in locale.languages:
            return 9
        case "L" if locale.currency == "INR":
            return 5
        case "w" | "W" if "zh" in locale.languages:
            return 4
    return None


def unit_after(text: str) -> tuple[str, int]:
    """Return the unit of a price per unit, such as the `kg` of `/ kg`, and where it ends."""
    found = _PER_UNIT.match(text)
    return (found["unit"] or found["short"], found.end()) if found else ("", 0)


@lru_cache(maxsize=8192)
def period_after(text: str, locale: PageLocale) -> tuple[str | None, int]:
    """Return the period that the words after an amount give it, and where they end."""
    follows_per = False
    for count, found in enumerate(_WORD.finditer(text)):
        word = found[0].lower()
        if count == _WORDS_TO_A_PERIOD or word.isdigit() or word in "|;":
            break
        period = _adverbs().get(word) if count < 2 or len(word) > 2 else None
        if period := period or (_period_noun(word, locale) if follows_per else None):
            return period, found.end()
        follows_per = word in _per_words() or (follows_per and word == "calendar")
    return None, 0


@lru_cache(maxsize=8192)
def period_named(label: str, locale: PageLocale) -> str | None:
    """Return the period in an amount's label, such as `Monthly rent`, `Pay per hour` or `月給`."""
    words = [word.lower() for word in _WORD.findall(label)][-_WORDS_TO_A_PERIOD:]
    for before, word in zip(["", *words], words, strict=False):
        if len(word) > 2 and word in _adverbs():
            return _adverbs()[word]
        if before in _per_words() and (period := _period_noun(word, locale)):
            return period
    if UNSPACED.search(label):
        return next((_adverbs()[word] for word in _unspaced_adverbs() if word in label), None)
    return None


def _period_noun(word: str, locale: PageLocale) -> str | None:
    word = plain_words(word)
    if word == "m":  # a metre as often as a month
        return None
    found = _INFORMAL_PERIODS.get(word) or _look_up(word, locale, cldr()["periods"])
    return found or _world_periods().get(word)


def _look_up(
    word: str, locale: PageLocale, by_language: Mapping[str, Mapping[str, _Meaning]]
) -> _Meaning | None:
    meanings = (by_language.get(language, {}).get(word) for language in locale.languages)
    return next(filter(None, meanings), None)


def _worldwide(by_language: Mapping[str, Mapping[str, _Meaning]]) -> dict[str, _Meaning]:
    """Return the words that are long enough to trust on any page, and mean one thing everywhere."""
    meanings: dict[str, Counter[_Meaning]] = defaultdict(Counter)
    for words in by_language.values():
        for word, meaning in words.items():
            if len(word) >= _SHORTEST_WORLD_WORD or UNSPACED.match(word):
                meanings[word][meaning] += 1
    return {word: next(iter(each)) for word, each in meanings.items() if len(each) == 1}


@cache
def _world_multipliers() -> dict[str, int]:
    # Short Latin words, such as Turkish `bin` and Indonesian `ribu`, are other things elsewhere.
    found = _worldwide(cldr()["multipliers"])
    return {word: found[word] for word in found if len(word) > 5 or not word.isascii()}


@cache
def _world_periods() -> dict[str, str]:
    return _worldwide(cldr()["periods"])


@cache
def _informal_multipliers() -> dict[str, int]:
    return {word: power for power, words in _INFORMAL_MULTIPLIERS.items() for word in words.split()}


@cache
def _adverbs() -> dict[str, str]:
    return {word: period for period, words in _PERIOD_ADVERBS.items() for word in words.split()}


@cache
def _unspaced_adverbs() -> list[str]:
    return list(filter(UNSPACED.match, _adverbs()))


@cache
def _per_words() -> frozenset[str]:
    return frozenset(("/", *_ARTICLES, *cldr()["per_words"]))
