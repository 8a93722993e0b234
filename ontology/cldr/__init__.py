"""What the world's locales call currencies, multipliers, periods and times such as "yesterday".

`table.json` is derived from Unicode's CLDR by `python -m uwm.ontology.cldr.build`. It ships ready
made because a page may be in any language, and Babel takes seconds to load them all.
"""

import json
from functools import cache
from pathlib import Path
from typing import TypedDict

TABLE_FILE = Path(__file__).with_name("table.json")


class CldrTable(TypedDict):
    """The sections of `table.json`. Words are in lower case unless they are signs."""

    credit: str
    currency_of_territory: dict[str, str]
    territory_of_language: dict[str, str]
    language_of_territory: dict[str, str]
    decimal_commas: dict[str, bool]
    """By language, and by language and territory where that differs."""
    three_decimals: list[str]
    """The currencies that divide into thousandths."""
    currency_signs: dict[str, list[str]]
    currency_words: dict[str, list[str]]
    multipliers: dict[str, dict[str, int]]
    """By language, the power of ten that each word stands for."""
    periods: dict[str, dict[str, str]]
    """By language, the words for an hour, a day, a week, a month and a year."""
    per_words: list[str]
    relative_times: dict[str, list[str]]
    """By the words after the number, those before it, as in "vor 3 Stunden"."""
    recent_times: list[str]
    """The words for now, today, yesterday and the day before."""


@cache
def cldr() -> CldrTable:
    """Return the table."""
    table: CldrTable = json.loads(TABLE_FILE.read_bytes())
    return table
