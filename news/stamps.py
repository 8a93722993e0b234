"""Publication times, exactly as precise as the page gives them."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import regex

if TYPE_CHECKING:
    from dateparser.date import DateDataParser

Stamp = datetime | date

_FIRST_YEAR = 1971  # Earlier ones are what a site prints for a time that is not set.
_LONGEST = 300
_YEAR = r"(?:19|20)\d\d"
_MONTH = r"\p{L}[\p{L}\p{M}]{2,14}\.?"
_DAY = r"[0-3]?\d(?:st|nd|rd|th|er|º|\.)?"
_DATE = regex.compile(
    rf"""(?<![\d/])(?:
        (?P<year>{_YEAR})\s?(?:[-/.年년])\s?(?P<month>[01]?\d)\s?[-/.月월]\s?(?P<day>[0-3]?\d)[日일]?
      | (?P<first>[0-3]?\d)(?P<mark>[-/.])\ ?(?P<second>[0-3]?\d)(?P=mark)\ ?(?P<year>{_YEAR})
      | (?P<first>[0-3]\d)(?P<mark>[/.])(?P<second>[0-3]\d)(?P=mark)(?P<year>[0-2]\d)(?!\.\d)
      | (?P<written>{_DAY}[\s-]?(?:de\s|of\s)?{_MONTH},?[\s-](?:del?\s)?{_YEAR}
                  | \b{_MONTH}\s{_DAY},?\s{_YEAR})
    )(?!\d)""",
    regex.VERBOSE,
)
_TIME = re.compile(
    r"\D{1,8}?(?P<hour>[0-2]?\d)[:h](?P<minute>[0-5]\d)(?::(?P<second>[0-5]?\d)(?:\.\d+)?)?"
    r"\s?(?i:(?P<half>[ap])\.?m\b\.?)?\s?\(?(?P<zone>(?:GMT|UTC)?\s?[+-]\d\d?(?::?\d\d)?\b|[A-Z]{1,4}\b)?"
)
# Abbreviations that name one offset. IST, CST and others name several, so they say nothing.
_ZONES = {"Z": 0, "GMT": 0, "UTC": 0, "BST": 1, "CET": 1, "MEZ": 1, "CEST": 2, "MESZ": 2, "EET": 2}
_ZONES |= {"EEST": 3, "MSK": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11}
_ZONES |= {"EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
_COMMON_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl", "ru")


def read_stamp(text: str, locale: str | None = None) -> Stamp | None:
    """Return the first whole date in `text`, with the time and zone that follow it, if any.

    `locale` names the language of months, and the order of 03/04/2024.
    """
    try:
        stamp = _read_standard(text.strip()) or _read_written(text, (locale or "").lower())
    except (ValueError, OverflowError):
        return None
    latest = datetime.now(UTC).date() + timedelta(days=2)
    return stamp if stamp and stamp.year >= _FIRST_YEAR and day_of(stamp) <= latest else None


def day_of(stamp: Stamp) -> date:
    """Return the day where the publisher is."""
    return stamp.date() if isinstance(stamp, datetime) else stamp


def instant_of(stamp: Stamp) -> datetime:
    """Return a moment that can be compared. With no zone it is UTC, with no time midnight."""
    if not isinstance(stamp, datetime):
        return datetime(stamp.year, stamp.month, stamp.day, tzinfo=UTC)
    return stamp.astimezone(UTC) if stamp.tzinfo else stamp.replace(tzinfo=UTC)


def _read_standard(text: str) -> Stamp | None:
    if re.fullmatch(r"1\d{9}(?:\d{3})?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    for read in (date.fromisoformat, datetime.fromisoformat):
        try:
            return read(text)
        except ValueError:
            continue
    return None


def _read_written(text: str, locale: str) -> Stamp | None:
    for match in _DATE.finditer(text[:_LONGEST]):
        if day := _read_day(match, locale):
            clock = _TIME.match(text, match.end())
            return _with_time(day, clock) if clock else day
    return None


def _read_day(match: regex.Match[str], locale: str) -> date | None:
    if match["written"]:
        found = _parser(locale[:2]).get_date_data(match["written"]).date_obj
        return found.date() if found else None
    year = int(match["year"]) + (2000 if len(match["year"]) == 2 else 0)
    if match["month"]:
        return date(year, int(match["month"]), int(match["day"]))
    day, month = int(match["first"]), int(match["second"])
    american = locale in ("en", "en-us", "en_us") and match["mark"] != "."
    return (
        date(year, day, month) if month > 12 or (american and day <= 12) else date(year, month, day)
    )


def _with_time(day: date, clock: re.Match[str]) -> Stamp:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] in "pP" else 0)
    if hour > 23:
        return day
    time = f"{hour:02}:{clock['minute']}:{clock['second'] or '':0>2}"
    return datetime.fromisoformat(f"{day}T{time}{_offset(clock['zone'] or '')}")


def _offset(zone: str) -> str:
    if written := re.search(r"([+-])(\d\d?):?(\d\d)?$", zone):
        return f"{written[1]}{written[2]:0>2}:{written[3] or '00'}"
    return f"{_ZONES[zone]:+03}:00" if zone in _ZONES else ""


@lru_cache(maxsize=64)
def _parser(language: str) -> "DateDataParser":
    # It takes a third of a second to load, and most pages give their date in digits.
    from dateparser.data.languages_info import language_order
    from dateparser.date import DateDataParser

    # Trying every language it knows takes seconds. Many a template wrongly claims to be English.
    known = language != "en" and language in language_order
    settings: Any = {"PARSERS": ["absolute-time"], "REQUIRE_PARTS": ["day", "month", "year"]}
    return DateDataParser([language, "en"] if known else _COMMON_LANGUAGES, settings=settings)
