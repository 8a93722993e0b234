"""Every way in which one cell can be read as a number, a date or a truth value.

A page's value is picked out of running text and may be missed. A file's cell is held to more:
all of it must be the value, and where it reads two ways both readings are returned.
"""

import math
import re
import unicodedata
from collections.abc import Mapping
from datetime import datetime
from typing import TypeVar

from uwm.ontology.dates import read_date

T = TypeVar("T")
Readings = Mapping[str, T]
"""A cell's value under each convention that can read it."""

POINT, COMMA = ".", ","
DAY_FIRST, MONTH_FIRST = "day first", "month first"


def _number_pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    # Groups of two are India's: 1,25,000.
    whole = rf"\d*|[1-9]\d{{0,2}}(?:[{grouping} '’]\d{{2,3}})*[{grouping} '’]\d{{3}}"
    return re.compile(rf"([-+]?)({whole})(?:[{decimal}](\d*))?(e[-+]?\d+)?", re.ASCII | re.I)


_NUMBERS = {POINT: _number_pattern(POINT, COMMA), COMMA: _number_pattern(COMMA, POINT)}
_ACCOUNTANTS_MINUS = re.compile(r"\((.+)\)|(.+)-")
_NUMERIC_DATE = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?:,?( .+))?")
_YEAR_FIRST_DATE = re.compile(r"(\d{4})([./-])(\d\d?)\2(\d\d?)(?:,?([ T].+))?")

# Excel writes its truth values in the language of its user.
_TRUE = re.compile("true|t|yes|y|1|wahr|vrai|verdadero|verdadeiro|vero|waar|prawda")
_FALSE = re.compile("false|f|no|n|0|falsch|faux|falso|onwaar|fałsz")


def truth_readings(cell: str) -> Readings[bool]:
    """Read `true`, `No`, `1` and the like."""
    if _TRUE.fullmatch(cell.casefold()):
        return {"": True}
    return {"": False} if _FALSE.fullmatch(cell.casefold()) else {}


def number_readings(cell: str) -> Readings[float]:
    """Read a number with a decimal point and with a decimal comma. A currency sign is ignored."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-")
    text = "".join(char for char in text if unicodedata.category(char) != "Sc").strip()
    if negative := _ACCOUNTANTS_MINUS.fullmatch(text):
        text = "-" + (negative[1] or negative[2]).strip()
    readings = {}
    for mark, pattern in _NUMBERS.items():
        found = pattern.fullmatch(text)
        if found and (found[2] or found[3]):
            sign, whole, fraction, exponent = found.groups("")
            number = float(f"{sign}{''.join(filter(str.isdigit, whole))}.{fraction}{exponent}")
            if math.isfinite(number):
                readings[mark] = number
    return readings


def date_readings(cell: str) -> Readings[datetime]:
    """Read a date with the day first and with the month first. Most dates read the same."""
    text = " ".join(unicodedata.normalize("NFKC", cell).split())
    if found := _NUMERIC_DATE.fullmatch(text):
        first, separator, second, year, time = found.groups("")
        day_first = _moment(year, second, first, time)
        # No country writes month.day.year with points.
        month_first = None if separator == "." else _moment(year, first, second, time)
    elif found := _YEAR_FIRST_DATE.fullmatch(text):
        year, _, month, day, time = found.groups("")
        day_first = month_first = _moment(year, month, day, time)
    else:
        # A bare number may be a spreadsheet's day count or Unix time, in one of several units.
        is_written = any(map(str.isalpha, text))
        day_first = month_first = read_date(text) if is_written else None
    moments = {DAY_FIRST: day_first, MONTH_FIRST: month_first}
    return {order: moment for order, moment in moments.items() if moment}


def _moment(year: str, month: str, day: str, time: str) -> datetime | None:
    pattern = "%Y %m %d" if len(year) == 4 else "%y %m %d"
    try:
        date = datetime.strptime(f"{year} {month} {day}", pattern).date()  # noqa: DTZ007
    except ValueError:
        return None
    return read_date(f"{date}{time}")
