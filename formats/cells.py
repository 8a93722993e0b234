"""One value as text, and the escapes that keep a site's text harmless wherever it is shown."""

import json
import math
import re
from collections.abc import Mapping
from datetime import date

from uwm.ontology.numbers import plain_number

# A terminal obeys control codes; the direction overrides make text read as something else.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# json.dumps leaves these as they are, yet they steer terminals or end lines for some readers.
_RAW_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ILLEGAL_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Leading apostrophes count, so that the one we add can always be told from the text's own.
_FORMULA = re.compile(r"'*(?:\t|\s*[=+\-@＝＋－＠])")


def as_json(value: object) -> object:
    """Return `value` in the types that JSON has: 250 for 250.0, ISO 8601 for a date."""
    match value:
        case str() | None:
            return value
        case float():
            return plain_number(value) if math.isfinite(value) else None
        case date():
            return value.isoformat().replace("+00:00", "Z")
        case Mapping():
            return {key: as_json(item) for key, item in value.items()}
        case list() | tuple():
            return [as_json(item) for item in value]
    return value


def as_text(value: object) -> str:
    """Return `value` as a person would write it. A missing value is empty."""
    match plain := as_json(value):
        case str():
            return plain
        case None:
            return ""
        case bool():
            return "true" if plain else "false"
        case list():
            return "; ".join(map(as_text, plain))
        case dict():
            return json_line(plain)
    return str(plain)


def json_line(value: object) -> str:
    """Return `value` as one line of JSON, with letters of every alphabet left readable."""
    line = json.dumps(as_json(value), ensure_ascii=False)
    return _RAW_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", line)


def printable(text: str) -> str:
    """Replace whatever a terminal would obey rather than show. Tabs and line breaks stay."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n").replace("\r", "\n"))


def xml_safe(text: str) -> str:
    """Replace the characters that XML 1.0 cannot hold, not even escaped."""
    return _ILLEGAL_IN_XML.sub("\ufffd", text)


def guard_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard_formula(cell: str) -> str:
    """Undo `guard_formula`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
