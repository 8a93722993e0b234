"""The data that a script spells out, read without running anything."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

import chompjs

from uwm.page.data import DECODER, Data, unpacked
from uwm.page.references import VARIABLE, with_variables

_STRING = r""""[^"\\]*+(?:\\.[^"\\]*+)*+"|'[^'\\]*+(?:\\.[^'\\]*+)*+'|`[^`\\]*+(?:\\.[^`\\]*+)*+`"""
_STRING_AT = re.compile(_STRING, re.DOTALL)
_ESCAPE = re.compile(
    r"\\(?:x([0-9a-fA-F]{2})|u\{?([0-9a-fA-F]{4}|[0-9a-fA-F]+(?=\}))\}?|(.))", re.S
)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "\n": ""}
# A string that never ends takes the rest, or else each quote within it would be tried again.
_BRACKET = re.compile(rf"{_STRING}|[\"'`].*|//[^\n]*|([\[{{])|([\]}}])", re.DOTALL)
_LITERAL = re.compile(
    r"""[=(:,\[]\s*(?:
        (?P<strict>(?=[\[\s]{0,200}+\{\s*"))
      | (?P<loose>(?=[\[\s]{0,200}+\{\s*(?:'|[\w$]+\s*:)))
      | (?P<string>(?=["'`](?:(?:\[?\{|\[\[)\\*(?:"|x22|u0022)|(?:%5B)?%7B%22|eyJ|W3si))))""",
    re.VERBOSE,
)
_WRAPPERS = re.compile(r"JSON\.parse|decodeURI(?:Component)?|unescape|atob|Object\.freeze|window\.")
_WORD = re.compile(r"[^\W\d][\w$-]*")
_TOKEN = re.compile(
    rf"({_STRING})|(//[^\n]*)|(void 0|![01]|(?:new )?Array\(\d*\)|new Date\([^()]*\))"
    r"|(?<![\w$.])([A-Za-z_$][\w$]*+)(?!\s*[:(.])",
    re.DOTALL,
)
_CONSTANTS = {"!0": "true", "!1": "false", "true": "true", "false": "false"}
_NUXT = re.compile(r"__NUXT__\s*=\s*\(?function\s*\(([\w$,\s]*)\)\s*(?=\{)")
_STATEMENT = re.compile(rf"""((?:{_STRING}|[^;"'`])++)""", re.DOTALL)
_ASSIGNMENT = re.compile(r"""\s*([\w$]+)(?:\.([\w$]+)|\[(\d+)\]|\["([^"]*)"\])\s*=""")

# Starts that turn out to be code cost time, and a script with this many is a program.
_MOST_FAILURES = 30


def literals(script: str) -> Iterator[tuple[str, Data]]:
    """Yield each object or array of objects in a script, with the name that it is given there."""
    if "__NUXT__" in script and (state := _nuxt_state(script)) is not None:
        yield "__NUXT__", state
        return
    at, failures = 0, dict.fromkeys(("strict", "loose", "string"), 0)
    while start := _LITERAL.search(script, at):
        at, form = start.end(), str(start.lastgroup)
        if failures[form] > _MOST_FAILURES:
            continue
        try:
            data, end = _literal(script, at, form)
        except (ValueError, RecursionError):
            failures[form] += 1
            continue
        if isinstance(data, dict | list):
            yield _name_before(script, at), data
        at = end


def loose_value(text: str) -> Data:
    """Read JSON, or else a JavaScript literal. Raise ValueError if `text` starts with neither."""
    return _literal(text.strip(), 0, "strict")[0]


def string_at(script: str, at: int) -> tuple[str, int]:
    """Return the value of the string literal that starts at `at`, and where it ends."""
    if script.startswith('"', at):
        with suppress(ValueError):
            return DECODER.raw_decode(script, at)
    if not (found := _STRING_AT.match(script, at)):
        raise ValueError("the string does not end")
    text = _ESCAPE.sub(_unescaped, found[0][1:-1])
    # Escapes spell a rare character as two halves, which this joins.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), found.end()


def _literal(script: str, at: int, form: str) -> tuple[Data, int]:
    if form == "string":
        text, end = string_at(script, at)
        if text.startswith("%"):
            text = unquote(text)
        elif text.startswith(("eyJ", "W3si")):
            text = base64.b64decode(text).decode()
        return unpacked(text), end
    if form == "strict":
        with suppress(ValueError):
            return DECODER.raw_decode(script, at)
    end = _end_of_brackets(script, at)
    return _parse(script[at:end]), end


def _parse(literal: str, variables: frozenset[str] = frozenset()) -> Data:
    """chompjs would give `void 0` or a variable as a string, so those are rewritten for it."""

    def rewritten(token: re.Match[str]) -> str:
        string, comment, expression, name = token.groups()
        if string:
            is_plain = string[0] == '"' and "\\x" not in string and "\\'" not in string
            return string if is_plain else _quoted(string_at(string, 0)[0])
        if name in variables:
            return _quoted(VARIABLE + name)
        if expression and "Array" in expression:
            return "[]"
        return "" if comment else _CONSTANTS.get(expression or name, "null")

    return chompjs.parse_js_object(_TOKEN.sub(rewritten, literal), loader=DECODER.decode)


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2]
    return chr(min(int(code, 16), 0x10FFFF)) if code else _CONTROLS.get(escape[3], escape[3])


def _end_of_brackets(script: str, at: int) -> int:
    depth = 0
    for token in _BRACKET.finditer(script, at):
        depth += bool(token[1]) - bool(token[2])
        if depth <= 0:
            return token.end()
    raise ValueError("the brackets do not close")


def _name_before(script: str, at: int) -> str:
    words = _WORD.findall(_WRAPPERS.sub("", script[max(0, at - 120) : at]))
    return str(words[-1]) if words else "script"


def _nuxt_state(script: str) -> Data | None:
    """Nuxt 2 writes `(function(a,b){a.x=b;return {y:a}}({},1))`, naming each repeated value."""
    if not (head := _NUXT.search(script)):
        return None
    names = [name.strip() for name in head[1].split(",")]
    variables = frozenset(names)
    try:
        end = _end_of_brackets(script, head.end())
        arguments = script[end : script.rindex(")")].strip().removeprefix(")").strip()
        given, _ = _literal(f"[{arguments.removeprefix('(').removesuffix(')')}]", 0, "loose")
        values = dict(zip(names, given, strict=False))
        for statement in _STATEMENT.findall(script, head.end() + 1, end - 1):
            if target := _ASSIGNMENT.match(statement):
                [value] = _parse(f"[{statement[target.end() :]}]", variables)
                _assign(values.get(target[1]), target, value)
            elif statement.lstrip().startswith("return"):
                return with_variables(_parse(statement.lstrip()[6:], variables), values)
    except (ValueError, RecursionError):
        pass
    return None


def _assign(holder: Data, target: re.Match[str], value: Data) -> None:
    if isinstance(holder, list):
        holder.append(value)
    elif isinstance(holder, dict):
        holder[target[2] or target[3] or target[4]] = value
