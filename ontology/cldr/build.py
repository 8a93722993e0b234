"""Writes `table.json` from the CLDR data in Babel."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import Any

from babel import Locale, localedata
from babel.core import get_cldr_version, get_global
from babel.numbers import get_currency_precision, get_decimal_symbol, get_territory_currencies

from uwm.ontology.cldr import TABLE_FILE, CldrTable
from uwm.ontology.naming import plain_words

_PERIODS = ("hour", "day", "week", "month", "year")
_TIME_UNITS = ("second", "minute", *_PERIODS)
# Times are looked for in all of these at once, since pages often declare a wrong language or none.
_WIDELY_WRITTEN = (
    "ar cs da de el en es fi fr he hi hu id it ja ko nl no pl pt ro ru sv th tr uk vi zh"
)
_WORLD_CURRENCIES = ("USD", "EUR", "GBP")
_DIRECTION_MARKS = re.compile("[\u200b\u200e\u200f\u061c]")
_LARGEST_POWER = 12
_IN_USE_ON = date(2026, 1, 31)
# These stand where the noun of a currency's name does, but mostly mean something else.
_NOT_CURRENCIES = {"aruba", "british", "font", "gold", "sterling", "us"}


def build_table() -> CldrTable:
    """Return the table, for the languages that are official in some territory."""
    currency_of = {
        territory: codes[0]
        for territory in sorted(get_global("territory_currencies"))
        if (codes := get_territory_currencies(territory, _IN_USE_ON)[::-1]) and territory != "ZZ"
    }
    locales = {territory: list(_official_locales(territory)) for territory in currency_of}
    by_language: dict[str, list[Locale]] = defaultdict(list)
    for locale in (locale for official in locales.values() for locale in official):
        by_language[locale.language].append(locale)
    likely = get_global("likely_subtags")
    widely_written = [Locale(name) for name in _WIDELY_WRITTEN.split()]
    return {
        "credit": f"From Unicode CLDR {get_cldr_version()} (Unicode License v3)",
        "currency_of_territory": currency_of,
        "territory_of_language": {
            language: likely[language].rpartition("_")[2]
            for language in by_language
            if language in likely
        },
        "language_of_territory": {
            territory: official[0].language for territory, official in locales.items() if official
        },
        "decimal_commas": _decimal_commas(by_language),
        "three_decimals": sorted(
            {code for code in currency_of.values() if get_currency_precision(code) == 3}
        ),
        "currency_signs": _grouped(_signs(locales, currency_of)),
        "currency_words": _grouped(_currency_words(locales, currency_of)),
        "multipliers": {
            name: dict(sorted(_multipliers(each), reverse=True))
            for name, each in by_language.items()
        },
        "periods": {name: dict(_period_words(each)) for name, each in by_language.items()},
        "per_words": sorted({word for each in by_language.values() for word in _per_words(each)}),
        "relative_times": _relative_times(widely_written),
        "recent_times": sorted({word for each in widely_written for word in _recent_times(each)}),
    }


def _official_locales(territory: str) -> Iterator[Locale]:
    """Yield a territory's locales, that of its most spoken language first."""
    spoken = get_global("territory_languages").get(territory, {})
    for language in sorted(spoken, key=lambda name: -spoken[name]["population_percent"]):
        if spoken[language]["official_status"] in ("official", "de_facto_official"):
            names = (f"{language}_{territory}", language)
            if name := next(filter(localedata.exists, names), None):
                yield Locale.parse(name)


def _decimal_commas(by_language: Mapping[str, list[Locale]]) -> dict[str, bool]:
    commas = {}
    for language, locales in by_language.items():
        commas[language] = usual = get_decimal_symbol(language) == ","
        for locale in locales:
            differs = (get_decimal_symbol(locale) == ",") != usual
            if differs and locale.territory and not locale.script:
                commas[f"{language}-{locale.territory}"] = not usual
    return commas


def _signs(
    locales: Mapping[str, list[Locale]], currency_of: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    """Yield each currency's signs at home and in English, with its code."""
    for territory, code in currency_of.items():
        for locale in (Locale("en"), *locales[territory]):
            sign = _DIRECTION_MARKS.sub("", locale.currency_symbols.get(code, ""))
            yield " ".join(sign.split()).rstrip("."), code


def _currency_words(
    locales: Mapping[str, list[Locale]], currency_of: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    """Yield the noun of each currency's name, such as the `рублей` of `российских рублей`."""
    for territory, home in currency_of.items():
        for locale in (Locale("en"), *locales[territory]):
            names = locale._data["currency_names_plural"]  # Babel has no public way to list these.
            at = _place_of_noun(locale)
            for code in (home, *_WORLD_CURRENCIES):
                for name in (*names.get(code, {}).values(), locale.currencies.get(code, "")):
                    words = re.sub(r"\(.*?\)|[\w.]*\.", "", name).lower().split()
                    if words and not name.isupper() and words[at] not in _NOT_CURRENCIES:
                        yield words[at].rpartition("-")[2], code


def _place_of_noun(locale: Locale) -> int:
    """Return 0 if a language says `dollar canadien`, and -1 if it says `Canadian dollar`."""
    first, second = (locale.currencies.get(code, code).split() for code in ("CAD", "AUD"))
    return 0 if first[0] == second[0] else -1


def _multipliers(locales: list[Locale]) -> Iterator[tuple[str, int]]:
    """Yield each word with its power of ten. Of a word's several powers, the least is meant."""
    for locale in locales:
        for by_plural in locale.compact_decimal_formats.values():
            for size, pattern in (each for forms in by_plural.values() for each in forms.items()):
                parts = re.fullmatch(r"(0+)\s?([^\s0;]+)", pattern.pattern.replace("'", ""))
                if parts and (power := len(size) - len(parts[1])) <= _LARGEST_POWER:
                    yield _DIRECTION_MARKS.sub("", parts[2]).rstrip(".").lower(), power


def _per_phrases(locale: Locale) -> Iterator[tuple[str, str]]:
    """Yield phrases such as `pro Monat` and `/мес`, with their periods."""
    for period in _PERIODS:
        for forms in locale._data["unit_patterns"].get(f"duration-{period}", {}).values():
            if (phrase := forms.get("per", "")).startswith("{0}"):
                yield phrase[3:].strip(), period


def _period_words(locales: list[Locale]) -> Iterator[tuple[str, str]]:
    for locale in locales:
        for period in _PERIODS:
            for forms in locale._data["unit_patterns"].get(f"duration-{period}", {}).values():
                if len(words := plain_words(forms.get("one", "").replace("{0}", "")).split()) == 1:
                    yield words[0], period
        for phrase, period in _per_phrases(locale):
            words = plain_words(phrase).split()
            if len(words) == (1 if phrase.startswith("/") else 2):
                yield words[-1], period


def _per_words(locales: list[Locale]) -> Iterator[str]:
    for phrase, _ in (each for locale in locales for each in _per_phrases(locale)):
        if len(words := plain_words(phrase).split()) == 2 and not phrase.startswith("/"):
            yield words[0]


def _relative_times(locales: list[Locale]) -> dict[str, list[str]]:
    starts = defaultdict(set)
    for field in (field for locale in locales for field in _date_fields(locale, _TIME_UNITS)):
        for pattern in (*field.get("past", {}).values(), *field.get("future", {}).values()):
            start, number, end = " ".join(pattern.lower().split()).partition("{0}")
            if number and end and start not in ("+", "-", "−"):
                starts[end.strip()].add(start.strip())
    return {
        end: sorted(each, key=lambda start: (-len(start), start)) for end, each in starts.items()
    }


def _recent_times(locale: Locale) -> Iterator[str]:
    for unit in ("second", "day"):
        words = locale._data["date_fields"][unit].get("relative", {})
        yield from (word for offset, word in words.items() if offset <= 0)


def _date_fields(locale: Locale, units: tuple[str, ...]) -> list[Mapping[str, Any]]:
    fields = locale._data["date_fields"]
    return [fields[name] for name in fields if name.startswith(units)]


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    groups = defaultdict(set)
    for word, code in pairs:
        groups[word].add(code)
    return {word: sorted(codes) for word, codes in groups.items() if word and word not in codes}


def print_table(table: Mapping[str, Any]) -> str:
    """Return the table as JSON with one section a line."""
    lines = (
        f'"{name}": {json.dumps(section, ensure_ascii=False, sort_keys=True)}'
        for name, section in table.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


if __name__ == "__main__":
    TABLE_FILE.write_text(print_table(build_table()), encoding="utf-8")
