"""JSON documents: telling one from HTML, decoding it, and refusing one that is no answer."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from uwm.errors import InputError, LimitError

Data: TypeAlias = Any
"""What `json.loads` gives: dicts, lists, strings, numbers, booleans and None."""

# Far deeper than real pages go, and shallow enough for code that recurses over the tree.
MAX_DEPTH = 400

_START = re.compile(
    r"""(?:\s*(?:```|//|\#)[^\n]*\n)*+  # a comment, or the fence of Markdown
        \s*(?:\)\]\}'?,?|(?:while|for)\s*\([\w;]*\);|\{\}\s*&&)?  # a guard against hijacking
        \s*(?:/\*\*/)?\s*(?:typeof\s[^&(]*&&\s*)?(?P<callback>[\w$.]+\s*\(\s*)?  # JSONP
        (?=\{\s*(?:["}]|'[^']*'\s*:|\w+\s*:|$)
          |\[\s*(?:[\[\]{"]|$|(?:-?[\d.]+|null|true|false)\s*(?:,|\]\s*$))
          |"(?:\{\s*\\"|\[\s*\{|<|\\u003[cC])
          |(?:null|true|false)\s*$)""",
    re.VERBOSE,
)
_BETWEEN_VALUES = re.compile(r"[\s\x1e]*")
_END = re.compile(r"(?:```\s*)?$")
_CALLBACK_END = re.compile(r"\)\s*;?\s*$")
_TRAILING_COMMA = re.compile(r'("[^"\\]*+(?:\\.[^"\\]*+)*+")|,(?=\s*[\]}])', re.DOTALL)
_NESTED = re.compile(r'\s*(?:\{\s*"|\[\s*[\[{])')
_ONLY_BRACKETS = bytes.maketrans(b"{}", b"[]"), bytes(set(range(256)) - set(b"[]{}"))

_ERROR_KEYS = frozenset({"error", "errors", "exception", "fault", "errorcode", "errcode", "errno"})
_SUCCESS_KEYS = frozenset({"success", "ok", "issuccess", "succeeded"})
_STATUS_KEYS = frozenset({"status", "statuscode", "code", "result", "stat", "httpstatus"})
_FAILED = re.compile(r"error|fail(?:ed|ure)?|[45]\d\d|-\d+", re.IGNORECASE)
_NO_ERROR = frozenset({"0", "200", "false", "none", "null", "ok", "success"})
_MESSAGE_KEY = re.compile(r"message|msg|detail|description|reason|^errors?$", re.IGNORECASE)

# Control characters inside strings are against the standard, but servers send them.
DECODER = json.JSONDecoder(strict=False)


def decode_json(text: str) -> Data | None:
    """Return the value of a JSON, JSONP or JSON Lines document, or None if `text` is not one.

    Raise InputError if it is broken, cut off or an API's report of an error.
    """
    start = _START.match(text[:1024])
    if not start:
        return None
    try:
        values = list(_values(text, start.end(), bool(start["callback"])))
    except json.JSONDecodeError as error:
        raise InputError(_describe_damage(error)) from None
    except ValueError:
        raise InputError("The JSON has a number of thousands of digits. Remove it.") from None
    except RecursionError:
        raise _too_deep() from None
    data = values[0] if len(values) == 1 else values
    if _may_be_too_deep(text) and _is_too_deep(data):
        raise _too_deep()
    if data is None:
        raise InputError("The JSON is just null. Check the address and its parameters.")
    if _reports_error(data):
        raise InputError(
            f"The JSON reports an error{quoted_message(data)}. "
            "Check the address, and the headers and body that the API wants."
        )
    return unpacked(data)


def unpacked(value: Data) -> Data:
    """Return the value that a string holds as JSON. Anything else comes back as it is."""
    if isinstance(value, str) and _NESTED.match(value):
        try:
            return DECODER.decode(value)
        except (ValueError, RecursionError):
            return value
    return value


def objects_in(data: Data) -> Iterator[dict[str, Data]]:
    """Yield every object in `data` once, each before those within it."""
    seen = set()
    pending = [data]
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list) and id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, dict):
                yield value
            pending += reversed(value.values() if isinstance(value, dict) else value)


def quoted_message(data: Data) -> str:
    """Return what an API's answer says in words, in brackets and after a space, or else ""."""
    for each, _ in zip(objects_in(data), range(20), strict=False):
        for key, value in each.items():
            said = value[0] if isinstance(value, list) and value else value
            if isinstance(said, str) and said.strip() and _MESSAGE_KEY.search(key):
                return f" ({said.strip()[:200]!r})"
    return ""


def _values(text: str, at: int, in_callback: bool) -> Iterator[Data]:
    while not (_CALLBACK_END if in_callback else _END).match(text, at):
        try:
            value, at = DECODER.raw_decode(text, at)
        except json.JSONDecodeError:
            # A file that was edited by hand. Spaces keep the columns of any further mistake.
            text = _TRAILING_COMMA.sub(lambda found: found[1] or " ", text)
            value, at = DECODER.raw_decode(text, at)
        yield value
        between = _BETWEEN_VALUES.match(text, at)
        at = between.end() if between else at


def _describe_damage(error: json.JSONDecodeError) -> str:
    place = f"line {error.lineno}, column {error.colno}"
    rest = error.doc[error.pos :].strip()
    if error.msg.startswith("Unterminated") or re.fullmatch(r"[\w.\\+-]{0,6}", rest):
        return f"The JSON is cut off at {place}. Save or fetch it again."
    return (
        f"The JSON is broken at {place}, before {rest[:20]!r}: "
        f"{error.msg[0].lower()}{error.msg[1:]}. Correct it, or fetch it again."
    )


def _too_deep() -> LimitError:
    return LimitError(f"The JSON nests its values more than {MAX_DEPTH} deep, which is the limit.")


def _may_be_too_deep(text: str) -> bool:
    """A test that costs far less than walking the data. Each round removes the innermost level."""
    brackets = text.encode(errors="replace").translate(*_ONLY_BRACKETS)
    for _ in range(MAX_DEPTH // 2):
        if len(brackets) < MAX_DEPTH:
            return False
        brackets = brackets.replace(b"[]", b"")
    return True


def _is_too_deep(data: Data) -> bool:
    level = [data]
    for _ in range(MAX_DEPTH):
        level = [
            inner
            for value in level
            if isinstance(value, dict | list)
            for inner in (value.values() if isinstance(value, dict) else value)
            if isinstance(inner, dict | list)
        ]
    return bool(level)


def _reports_error(data: Data) -> bool:
    """Whether the top level says that the request failed, and no list was sent in spite of that."""
    if not isinstance(data, dict) or not any(map(_is_failure, data, data.values())):
        return False
    rest = {key: value for key, value in data.items() if not re.search("(?i)err|detail", key)}
    lists = (value for each in objects_in(rest) for value in each.values())
    return not any(isinstance(v, list) and v and isinstance(v[0], dict) for v in lists)


def _is_failure(key: str, value: Data) -> bool:
    name = key.lower().replace("_", "")
    if name in _ERROR_KEYS:
        if isinstance(value, dict) and "code" in value:
            return _is_failure("error", value["code"])
        return bool(value) and not (
            isinstance(value, str | int) and f"{value}".lower() in _NO_ERROR
        )
    if name in _SUCCESS_KEYS:
        return value is False or value == "false"
    return (
        name in _STATUS_KEYS
        and isinstance(value, str | int)
        and bool(_FAILED.fullmatch(f"{value}"))
    )
