"""Dates in the Thai, Persian, Taiwanese and Japanese calendars, rewritten as Gregorian ones."""

import re
from datetime import date, timedelta

from uwm.ontology.locales import PageLocale

_BUDDHIST_YEAR = re.compile(r"(?:พ\.ศ\. ?)?(?<!\d)(2[45]\d\d)(?!\d)")
_THAI = re.compile("[\u0e00-\u0e7f]")
_BUDDHIST_OFFSET = 543
_YEAR_ZERO = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
_ERA_YEAR = re.compile(rf"({'|'.join(_YEAR_ZERO)}) ?(\d+|元)(?= ?年)")
_MINGUO_YEAR = re.compile(r"(?<![\d:])(1\d\d)(?= ?年|[-/.]\d\d?[-/.]\d)")
_PERSIAN_MONTHS = (
    "فروردین", "اردیبهشت", "خرداد", "تیر", "مرداد", "شهریور",
    "مهر", "آبان", "آذر", "دی", "بهمن", "اسفند",
)  # fmt: skip
_PERSIAN_NAMED = re.compile(
    rf"(?P<day>\d\d?) ?(?P<month>{'|'.join(_PERSIAN_MONTHS)})(?: ?ماه)?[ ,،]*(?P<year>1[34]\d\d)"
)
_PERSIAN_NUMERIC = re.compile(r"(?<!\d)(?P<year>1[34]\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)")
_NOWRUZ_1403 = date(2024, 3, 20)
_LUNAR_YEAR = re.compile(r"(?<![\d:+-])1[34]\d\d(?![\d:])")


def as_gregorian(text: str, locale: PageLocale) -> str | None:
    """Return `text` with its date in the Gregorian calendar, or None if that cannot be done.

    The Islamic calendar follows sightings of the moon, so that arithmetic can miss by a day.
    """
    languages = locale.languages
    if "th" in languages or _THAI.search(text):
        return _BUDDHIST_YEAR.sub(lambda year: str(int(year[1]) - _BUDDHIST_OFFSET), text)
    if era := _ERA_YEAR.search(text):
        return text.replace(era[0], str(_YEAR_ZERO[era[1]] + int(era[2].replace("元", "1"))))
    if locale.territory == "TW":
        return _MINGUO_YEAR.sub(lambda year: str(int(year[1]) + _YEAR_ZERO["民國"]), text)
    spelled = text.replace("ي", "ی")
    persian = _PERSIAN_NAMED.search(spelled)
    if persian := persian or ("fa" in languages and _PERSIAN_NUMERIC.search(spelled)) or None:
        day = _from_persian(persian)
        return f"{text[: persian.start()]}{day}{text[persian.end() :]}" if day else None
    is_lunar = ("ar" in languages or "هـ" in text) and _LUNAR_YEAR.search(text)
    return None if is_lunar and not re.search(r"(?<!\d)(?:19|20)\d\d(?!\d)", text) else text


def _from_persian(found: re.Match[str]) -> date | None:
    year, day, name = int(found["year"]), int(found["day"]), found["month"]
    month = int(name) if name.isdigit() else _PERSIAN_MONTHS.index(name) + 1
    if not (1 <= month <= 12 and 1 <= day <= (31 if month <= 6 else 30)):
        return None
    # The first six months have 31 days, and the rest 30.
    days = 30 * (month - 1) + min(month - 1, 6) + day - 1
    return _NOWRUZ_1403 + timedelta(_days_before(year) - _days_before(1403) + days)


def _days_before(persian_year: int) -> int:
    """Eight years in each 33 are leap years."""
    return 365 * persian_year + (8 * persian_year + 21) // 33
