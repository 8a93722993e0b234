"""Rows in JSON Lines, in a JSON array, or in the XML that `uwm export` writes."""

import io
import json
import re
from collections.abc import Iterator
from decimal import Decimal

from lxml import etree

from uwm.formats.reading.entries import FileRow, LineError

_OPENING = re.compile(r"\s*(\[?)\s*")
_BETWEEN_OBJECTS = re.compile(r"[\s,\ufeff]*")
# Pairs keep a repeated key in sight, and Decimal keeps every digit of a number meant as text.
_DECODER = json.JSONDecoder(
    object_pairs_hook=tuple,
    parse_int=Decimal,
    parse_float=Decimal,
    strict=False,
)


def json_entries(text: str) -> Iterator[FileRow]:
    """Yield each object of a text that holds several, inside an array or one after another."""
    opening = _OPENING.match(text)
    assert opening
    start, end = opening.end(), len(text.rstrip())
    if opening[1]:
        if text[end - 1] != "]":
            raise LineError(text.count("\n", 0, end) + 1, "the array does not end here with ].")
        end -= 1
    line = text.count("\n", 0, start) + 1
    while start < end:
        pairs, after = _decode_object(text, start, line)
        yield FileRow(line, [name for name, _ in pairs], [cell for _, cell in pairs])
        gap = _BETWEEN_OBJECTS.match(text, after)
        assert gap
        line += text.count("\n", start, gap.end())
        start = gap.end()


def _decode_object(text: str, start: int, line: int) -> tuple[tuple[tuple[str, object], ...], int]:
    advice = 'Write each row as an object, such as {"price": 250}.'
    if text[start] != "{":
        raise LineError(line, f"this is not a JSON object. {advice}")
    try:
        return _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        place = f"column {error.colno}" if error.lineno == line else f"line {error.lineno}"
        raise LineError(line, f"this is not JSON ({error.msg}: {place}). {advice}") from None
    except (RecursionError, ArithmeticError):
        raise LineError(line, f"this is too deep or too large to be a row. {advice}") from None


def xml_entries(text: str) -> Iterator[FileRow]:
    """Yield each `<row>`, whose children are its values."""
    rows = etree.iterparse(
        io.BytesIO(text.lstrip().encode()), tag="row", encoding="utf-8", remove_comments=True
    )
    advice = "XML is read as `uwm export` writes it: <rows>, each <row>, and its values."
    try:
        for _, row in rows:
            cells = [list(child) or child.text for child in row]
            yield FileRow(row.sourceline or 1, [str(child.tag) for child in row], cells)
            row.clear()
    except etree.XMLSyntaxError as error:
        raise LineError(error.lineno or 1, f"this is not XML ({error.msg}). {advice}") from None
    if rows.root is None or rows.root.tag != "rows":
        raise LineError(1, f"there is no <rows>. {advice}")
