"""Plain explanations of what is wrong with a settings file."""

import re
import tomllib
from collections.abc import Mapping
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from uwm.config.settings import SettingsFile
from uwm.errors import InputError, PlacedError, suggest

_PLACE = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)")
_TYPICAL = [
    (
        r"[^\S \t]|[\u200b\ufeff]",
        "The line has an invisible character, as pasted text may. Retype it.",
    ),
    (r"[“”„‘’]", 'Use straight quotes ("), not curly ones.'),
    (r'"[^"]*\\[^"]*"', "Put a path with backslashes in 'single quotes'."),
    (r"=\s*(True|False|TRUE|FALSE|yes|no)\b", "Write true or false."),
    (r"^\s*\[(source|relation|alert)\]", "Write this heading in double brackets."),
    (r"=\s*[^\s\"'\[{]", 'Text, durations and sizes go in "quotes".'),
]


def explain_toml_error(error: tomllib.TOMLDecodeError, text: str, origin: str) -> PlacedError:
    """Return the error with its place, and the fix if the mistake is a typical one."""
    lines = text.split("\n")
    place = _PLACE.search(str(error))
    line, column = (int(place[1]), int(place[2])) if place and place[1] else (len(lines), 1)
    fixes = (fix for pattern, fix in _TYPICAL if re.search(pattern, lines[line - 1]))
    cause = f"{_PLACE.sub('', str(error))}. {next(fixes, 'Settings are written in TOML.')}"
    # No excerpt, since the line may hold a secret.
    return PlacedError(cause, "", line, column, origin)


def explain_validation_error(error: ValidationError, tables: Mapping[str, Any]) -> InputError:
    """Return one line for each wrong key. Values are left out, since some are secrets."""
    # A misspelt key also shows up as a missing one, and is the more useful of the two.
    problems = sorted(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    return InputError("\n".join(f"{_where(each, tables)}: {_why(each)}" for each in problems))


def _where(problem: ErrorDetails, tables: Mapping[str, Any]) -> str:
    table, *keys = problem["loc"]
    if not keys or not isinstance(keys[0], int):
        return ".".join(map(str, [table, *keys[:1]]))
    entry = tables[str(table)][keys[0]]
    name = entry.get("name") if isinstance(entry, Mapping) else None
    return ", ".join(map(str, [f"{table} {name or keys[0] + 1}", *keys[1:2]]))


def _why(problem: ErrorDetails) -> str:
    place = problem["loc"]
    match problem["type"]:
        case "extra_forbidden":
            return f"unknown key. {suggest(str(place[-1]), _keys_beside(place))}"
        case "missing":
            return "this key is required. Add it."
        case "tuple_type" if len(place) == 1:
            return f"write the heading in double brackets: [[{place[0]}]]."
        case "byte_size" | "byte_size_unit":
            return 'expected a size such as "200kB" or "20MB".'
        case "model_type":
            return f"expected a table of keys under a heading such as [{place[0]}]."
    message = problem["msg"].removeprefix("Value error, ").replace("Input should be", "expected")
    return message if message.endswith((".", "?")) else f"{message}."


def _keys_beside(place: tuple[int | str, ...]) -> list[str]:
    if len(place) == 1:
        return list(SettingsFile.model_fields)
    table: Any = SettingsFile.model_fields[str(place[0])].annotation
    return list((get_args(table) or [table])[0].model_fields)
