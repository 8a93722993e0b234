"""Time zones as pages write them. `IST` is one thing in India and another in Ireland."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from uwm.ontology.locales import PageLocale

_OFFSET = re.compile(r"(?:GMT|UTC)? ?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>[0-5]\d)?")
# Hours east of UTC, for a page that is not in a territory with another use for the abbreviation.
_USUAL = {
    "Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "WAT": 1, "CET": 1,
    "MEZ": 1, "CEST": 2, "MESZ": 2, "EET": 2, "SAST": 2, "CAT": 2, "EEST": 3, "EAT": 3, "MSK": 3,
    "МСК": 3, "PKT": 5, "WIB": 7, "ICT": 7, "WITA": 8, "HKT": 8, "SGT": 8, "MYT": 8, "PHT": 8,
    "AWST": 8, "JST": 9, "KST": 9, "WIT": 9, "ACST": 9.5, "AEST": 10, "ACDT": 10.5, "AEDT": 11,
    "NZST": 12, "NZDT": 13, "BRT": -3, "ART": -3, "EDT": -4, "EST": -5, "CDT": -5, "CST": -6,
    "MDT": -6, "MST": -7, "PDT": -7, "PST": -8, "AKDT": -8, "AKST": -9, "HST": -10,
}  # fmt: skip
# Local abbreviations for zones that the tz database only numbers.
_LOCAL = {("BD", "BST"): 6, ("AE", "GST"): 4, ("SA", "AST"): 3, ("QA", "AST"): 3}
_WITH_SUMMER_TIME = {
    "ET": "America/New_York",
    "CT": "America/Chicago",
    "MT": "America/Denver",
    "PT": "America/Los_Angeles",
    "AET": "Australia/Sydney",
}
AMBIGUOUS_ZONES = frozenset({"IST", "AST", "GST"})
"""Abbreviations that mean nothing until the page's territory is known."""


def read_zone(text: str, locale: PageLocale) -> tzinfo | None:
    """Return the zone that an offset or an abbreviation stands for on a page, if it is known."""
    if offset := _OFFSET.fullmatch(text):
        east = timedelta(hours=int(offset["hours"]), minutes=int(offset["minutes"] or 0))
        return timezone(east if offset["sign"] == "+" else -east) if east.days == 0 else None
    if text in _WITH_SUMMER_TIME:
        return ZoneInfo(_WITH_SUMMER_TIME[text])
    territory = locale.territory or ""
    hours = _LOCAL.get((territory, text), _abbreviations(territory).get(text, _USUAL.get(text)))
    return None if hours is None else timezone(timedelta(hours=hours))


@cache
def zones_of(territory: str) -> list[ZoneInfo]:
    """Return a territory's zones in the order of the tz database, or none if it is unknown."""
    table = files("tzdata.zoneinfo").joinpath("zone.tab").read_text(encoding="utf-8")
    rows = (row for row in table.splitlines() if row.startswith(f"{territory}\t"))
    return [ZoneInfo(row.split("\t")[2]) for row in rows]


@cache
def _abbreviations(territory: str) -> dict[str, float]:
    """Return the abbreviations of a territory's zones in the tz database, with their hours."""
    moments = [
        datetime(2025, month, 1, tzinfo=UTC).astimezone(zone)
        for zone in zones_of(territory)
        for month in (1, 7)
    ]
    hour = timedelta(hours=1)
    return {each.tzname() or "": (each.utcoffset() or timedelta()) / hour for each in moments}
