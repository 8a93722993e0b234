"""Dates as pages write them, as moments in UTC."""

from datetime import UTC, datetime
from functools import lru_cache
from typing import Any


@lru_cache(maxsize=4096)
def read_date(text: str, locale: str | None = None) -> datetime | None:
    """Return the moment that `text` names, or None. A time with no zone is taken as UTC.

    `locale` gives the order of day and month where both read either way. Dates such as
    "yesterday", and those with no year, are missing: their value would change between crawls.
    """
    try:
        return in_utc(datetime.fromisoformat(text.strip()))
    except (ValueError, OverflowError):
        return _read_written_date(text, locale)


def in_utc(moment: datetime) -> datetime:
    """Return the same moment in UTC. One with no zone is taken to be in UTC already."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def print_date(moment: datetime) -> str:
    """Return ISO 8601 in UTC, such as 2026-05-03T16:19:08Z."""
    return in_utc(moment).isoformat().replace("+00:00", "Z")


def is_month_first(locale: str | None) -> bool:
    """Whether a locale reads 01/02/2026 as the second of January."""
    return (locale or "").lower().replace("_", "-") in ("en", "en-us")


def _read_written_date(text: str, locale: str | None) -> datetime | None:
    import dateparser  # It takes a third of a second to load, and most rules have no date.

    settings: Any = {
        "PARSERS": ["absolute-time"],
        "REQUIRE_PARTS": ["day", "month", "year"],
        "DATE_ORDER": _order(text, locale),
        "TIMEZONE": "UTC",
    }
    try:
        moment = dateparser.parse(text, settings=settings)
        return in_utc(moment) if moment else None
    except (ValueError, OverflowError):
        return None


def _order(text: str, locale: str | None) -> str:
    if text.strip()[:4].isdigit():
        return "YMD"
    # No country writes month.day.year with points.
    return "MDY" if is_month_first(locale) and text.count(".") < 2 else "DMY"
