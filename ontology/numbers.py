"""Numbers as pages and people write them: 495.000,00 or 1 250 or 1,25,000."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from uwm.ontology.locales import page_locale

# A space or an apostrophe belongs to a number only before a group of three digits.
_NUMBER = re.compile(r"(?P<sign>^-)?(?P<body>(?:^[.,])?\d+(?:[.,]\d+|[\s'’]\d{3}(?!\d))*)")
# Other scripts' digits and marks, and invisible marks. Each stays one character, to keep offsets.
_PLAIN_MARKS = str.maketrans(
    {"٫": ".", "٬": ",", "،": ",", "．": ".", "，": ",", "／": "/", "：": ":", "−": "-"}
    | dict.fromkeys("\xa0\u2007\u2009\u202f\u200b\u200c\u200d\u200e\u200f\u061c\t\n\r", " ")
    | dict.fromkeys("\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff", " ")
    | {
        digit: str(int(digit))
        for digit in map(chr, (*range(0x660, 0x1100), *range(0xFF10, 0xFF1A)))
        if digit.isdecimal()
    }
)
_NOT_DIGIT = re.compile(r"\D")
_SHORT = 300  # digits, which a double cannot overflow on
READS_TWO_WAYS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_OTHER_MARK = {".": ",", ",": "."}


def with_plain_marks(text: str) -> str:
    """Return a text of the same length, with ASCII digits, separators and spaces."""
    return text if text.isascii() else text.translate(_PLAIN_MARKS)


def read_number(text: str, decimal: str | None = None) -> float | None:
    """Return the first number in `text`, never scaled, or None if there is none.

    `decimal` is the mark to assume where the text reads two ways (`1.250`). Without it the
    mark is taken to group thousands, since few amounts have three decimals.
    """
    if text.isdecimal() and len(text) < _SHORT:
        return float(text)
    found = _NUMBER.search(with_plain_marks(text).strip())
    if found is None:
        return None
    mark = own_mark(found["body"]) or decimal
    whole, _, fraction = found["body"].partition(mark) if mark else (found["body"], "", "")
    number = float(f"0{_digits(whole)}.{_digits(fraction)}")
    if not math.isfinite(number):
        return None
    return -number if found["sign"] else number


def read_column(
    texts: Sequence[str | None], locale: str | None = None, language: str | None = None
) -> list[float | None]:
    """Read one attribute's values, which share a notation.

    Where they read two ways, the other values decide, then `locale`, then the `language` that
    their page declares. Pages often declare a wrong one, so a round 12.000 overrules it.
    """
    distinct = {text for text in texts if text}
    doubtful = [found[0] for text in distinct if (found := READS_TWO_WAYS.search(text))]
    mark = None
    if doubtful:
        is_round = any(text.endswith("000") for text in doubtful)
        mark = decimal_mark(filter(None, texts), locale or (None if is_round else language))
    numbers = {text: read_number(text, mark) for text in distinct}
    return [numbers[text] if text else None for text in texts]


def decimal_mark(texts: Iterable[str], locale: str | None = None) -> str | None:
    """Return the decimal mark that a column's values show, else the locale's, else None."""
    bodies = (found["body"] for text in texts if (found := _NUMBER.search(text.strip())))
    votes = Counter(own_mark(body) for body in bodies)
    if votes["."] != votes[","]:
        return "." if votes["."] > votes[","] else ","
    return locale_mark(locale) if locale else None


def locale_mark(locale: str) -> str:
    """Return the decimal mark of a locale such as `de`, `pt-BR` or `en_GB`."""
    return page_locale(locale).decimal_mark


def plain_number(number: float) -> int | float:
    """Return a whole number as an int, so that it prints without `.0`."""
    # Past 2**53 the digits of an int would claim a precision that a double lacks.
    return int(number) if abs(number) < 2**53 and number == int(number) else number


def own_mark(body: str) -> str | None:
    """Return the decimal mark that one number reveals by itself, if it does."""
    at = max(body.rfind("."), body.rfind(","))
    if at < 0 or READS_TWO_WAYS.fullmatch(body):
        return None
    last = body[at]
    return _OTHER_MARK[last] if body.count(last) > 1 else last


def _digits(text: str) -> str:
    return text if text.isdecimal() else _NOT_DIGIT.sub("", text)
