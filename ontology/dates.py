"""Dates as pages write them, in any language, calendar and time zone."""

import re
import unicodedata
from datetime import UTC, date, datetime, time
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import regex

from uwm.ontology.calendars import as_gregorian
from uwm.ontology.locales import PageLocale, page_locale
from uwm.ontology.zones import AMBIGUOUS_ZONES, read_zone

if TYPE_CHECKING:
    from dateparser.date import DateDataParser

_YEAR = r"(?:19|20)\d\d"
_MONTH = r"\p{L}[\p{L}\p{M}]{2,14}\.?"
_DAY = r"[0-3]?\d(?:st|nd|rd|th|er|º|\.)?"
_DATE = rf"""(?<![\d/])(?:
        (?P<year>{_YEAR})\s?(?:[-/.年년])\s?(?P<month>[01]?\d)\s?[-/.月월]\s?(?P<day>[0-3]?\d)[日일]?
      | (?P<first>[0-3]?\d)(?P<mark>[-/.])\ ?(?P<second>[0-3]?\d)(?P=mark)\ ?(?P<year>{_YEAR})
      | (?P<first>[0-3]\d)(?P<mark>[/.])(?P<second>[0-3]\d)(?P=mark)(?P<year>[0-2]\d)(?!\.\d)
      | (?P<written>{_DAY}[\s-]?(?:de\s|of\s)?{_MONTH},?[\s-](?:del?\s)?{_YEAR}
                  | \b{_MONTH}\s{_DAY},?\s{_YEAR})
    )(?!\d)"""
_ZONE = r"(?:GMT|UTC)? ?[+-]\d\d?(?::?\d\d)?\b(?![:.])|(?:[A-Z]{1,4}|МСК)\b"
_TIME = re.compile(
    r"(?P<lead>\D{1,8}?)(?P<hour>[0-2]?\d)[:h](?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]?\d)(?:\.(?P<fraction>\d+))?)?"
    rf"\s?(?i:(?P<half>[ap])\.?m\b\.?)?\s?(?:Uhr )?\(?(?P<zone>{_ZONE})?"
)
_ABBREVIATION = re.compile(r"\(?\b([A-Z]{2,4})\b\)?(?! ?[+-]\d)")
_AFTERNOON = re.compile("下午|晚上|午後|오후")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_DIGIT = re.compile(r"\d")
_LONGEST = 300  # characters that are searched for a date
_COMMON_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl", "ru")


@lru_cache(maxsize=4096)
def read_date(text: str, locale: PageLocale | str | None = None) -> datetime | None:
    """Return the moment in UTC that `text` names, or None. A time with no zone is taken as UTC.

    `locale` gives the calendar, the meaning of a zone's abbreviation, and the order of day and
    month where both read either way. Dates such as "yesterday", and those with no year, are
    missing: their value would change between crawls.
    """
    locale = _as_page_locale(locale)
    try:
        gregorian = _plain(text, locale)
        return None if gregorian is None else _read_gregorian(gregorian, locale)
    except (ValueError, OverflowError):
        return None


def find_date(text: str, locale: PageLocale | str | None = None) -> datetime | date | None:
    """Return the first whole date in running text, exactly as precise as it is written.

    It has a time only if one follows it, and a zone only if that is written and known.
    """
    locale = _as_page_locale(locale)
    try:
        gregorian = _plain(text[:_LONGEST], locale) or ""
        found = _read_standard(gregorian) or _search(gregorian, locale)
    except (ValueError, OverflowError):
        return None
    return found[0] if isinstance(found, tuple) else found


def in_utc(moment: datetime | date) -> datetime:
    """Return the same moment in UTC. With no zone it is in UTC already, with no time midnight."""
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time(), UTC)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def print_date(moment: datetime) -> str:
    """Return ISO 8601 in UTC, such as 2026-05-03T16:19:08Z."""
    return in_utc(moment).isoformat().replace("+00:00", "Z")


def is_month_first(locale: PageLocale | str | None) -> bool:
    """Whether a locale reads 01/02/2026 as the second of January."""
    locale = _as_page_locale(locale)
    return locale.language == "en" and locale.territory in (None, "US")


def _as_page_locale(locale: PageLocale | str | None) -> PageLocale:
    return locale if isinstance(locale, PageLocale) else page_locale(locale)


def _plain(text: str, locale: PageLocale) -> str | None:
    """Return a text with ASCII digits and a Gregorian date."""
    if not text.isascii():
        text = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0])), text)
    return as_gregorian(text.strip(), locale)


def _read_gregorian(text: str, locale: PageLocale) -> datetime | None:
    if standard := _read_standard(text):
        return in_utc(standard)
    zone = None
    for word in _ABBREVIATION.finditer(text):
        if zone := read_zone(word[1], locale):
            text = f"{text[: word.start()]} {text[word.end() :]}".strip()
            break
        if word[1] in AMBIGUOUS_ZONES:
            return None
    try:
        found = _search(text, locale)
    except ValueError:
        found = None
    # Other digits or capitals may be a time or a zone in a form that only dateparser knows.
    is_whole = found and not (_DIGIT.search(found[1]) or _ABBREVIATION.search(found[1]))
    moment = found[0] if found and is_whole else _read_any_form(text, locale)
    if isinstance(moment, datetime) and zone and not moment.tzinfo:
        moment = moment.replace(tzinfo=zone)
    return in_utc(moment) if moment else None


def _read_standard(text: str) -> datetime | date | None:
    for read in (date.fromisoformat, datetime.fromisoformat):
        try:
            return read(text)
        except ValueError:
            continue
    return None


def _search(text: str, locale: PageLocale) -> tuple[datetime | date, str] | None:
    """Return the first date in one of the usual forms, and the rest of the text."""
    for found in _date_pattern().finditer(text):
        if day := _read_day(found, locale):
            clock = _TIME.match(text, found.end())
            moment = clock and _with_time(day, clock, locale)
            if not (clock and moment):
                return day, f"{text[: found.start()]} {text[found.end() :]}"
            end = clock.start("zone") if clock["zone"] and not moment.tzinfo else clock.end()
            return moment, f"{text[: found.start()]} {text[end:]}"
    return None


@cache
def _date_pattern() -> regex.Pattern[str]:
    return regex.compile(_DATE, regex.VERBOSE)


def _read_day(found: regex.Match[str], locale: PageLocale) -> date | None:
    if found["written"]:
        moment = _parser(locale.languages[0]).get_date_data(found["written"]).date_obj
        return moment.date() if moment else None
    year = int(found["year"]) + (2000 if len(found["year"]) == 2 else 0)
    if found["month"]:
        return date(year, int(found["month"]), int(found["day"]))
    day, month = int(found["first"]), int(found["second"])
    # No country writes month.day.year with points.
    if month > 12 or (is_month_first(locale) and found["mark"] != "." and day <= 12):
        day, month = month, day
    return date(year, month, day)


def _with_time(day: date, clock: re.Match[str], locale: PageLocale) -> datetime | None:
    hour = int(clock["hour"])
    if clock["half"] or _AFTERNOON.search(clock["lead"]):
        hour = hour % 12 + (0 if clock["half"] in ("a", "A") else 12)
    if hour > 23:
        return None
    microsecond = int(f"{clock['fraction'] or '':0<6.6}")
    zone = read_zone(clock["zone"].strip(), locale) if clock["zone"] else None
    return datetime.combine(
        day, time(hour, int(clock["minute"]), int(clock["second"] or 0), microsecond), zone
    )


@lru_cache(maxsize=64)
def _parser(language: str) -> "DateDataParser":
    # It takes a third of a second to load, and most pages give their dates in digits.
    from dateparser.data.languages_info import language_order
    from dateparser.date import DateDataParser

    # Trying every language it knows takes seconds. Many a template wrongly claims to be English.
    known = language != "en" and language in language_order
    settings: Any = {"PARSERS": ["absolute-time"], "REQUIRE_PARTS": ["day", "month", "year"]}
    return DateDataParser([language, "en"] if known else _COMMON_LANGUAGES, settings=settings)


def _read_any_form(text: str, locale: PageLocale) -> datetime | None:
    import dateparser

    order = "MDY" if is_month_first(locale) and text.count(".") < 2 else "DMY"
    settings: Any = {
        "PARSERS": ["absolute-time"],
        "REQUIRE_PARTS": ["day", "month", "year"],
        "DATE_ORDER": "YMD" if text[:4].isdigit() else order,
    }
    return dateparser.parse(text, settings=settings)
