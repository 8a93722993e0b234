"""From the text of `uwm.toml` and the environment to Settings, or to what is wrong with them."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from uwm.config.service import STORE_FILE
from uwm.config.settings import FileStamp, Settings, SettingsFile, assemble
from uwm.config.values import DeclaredIn
from uwm.errors import InputError, PlacedError, suggest
from uwm.errors.files import NoSettingsError, read_text

FILE_NAME = "uwm.toml"

_MAX_BYTES = 10_000_000
_VARIABLE = re.compile(r"\$(\$?)\{(\w+)\}")
_PLACE = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)")
_TYPICAL_MISTAKES = [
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


def load_settings(path: str | os.PathLike[str] = FILE_NAME, *, create: bool = False) -> Settings:
    """Read a settings file. Paths in it are relative to its folder.

    With no `uwm.toml` the defaults apply, if the folder has the default store, if the environment
    names a store, or if the caller is about to `create` one.
    """
    path = Path(path)
    stamps = {path.absolute(): FileStamp.of(path)}
    if not path.exists():
        has_store = path.with_name(STORE_FILE).is_file() or os.environ.get("UWM_STORE_URL")
        if path.name == FILE_NAME and (create or has_store):
            return replace(make_settings({}, path.parent), stamps=stamps)
        raise NoSettingsError(path)
    text = "\n".join(read_text(path, _MAX_BYTES).splitlines())
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _explain_toml_error(error, text, str(path)) from None
    try:
        file = check_tables(_with_store_url(_expand(tables)), path.parent, "file")
        rule_sets = [each for table in file.relation + file.source for each in table.rules]
        stamps |= {each: FileStamp.of(each) for each in rule_sets if isinstance(each, Path)}
        settings = assemble(file, path.parent.resolve())
    except PlacedError:
        raise
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return replace(settings, file=path.absolute(), stamps=stamps)


def make_settings(
    tables: Mapping[str, Any], folder: Path = Path(), declared_in: DeclaredIn = "code"
) -> Settings:
    """Return the settings that a file in `folder` with these tables would give."""
    return assemble(check_tables(_with_store_url(tables), folder, declared_in), folder.resolve())


def check_tables(tables: Mapping[str, Any], folder: Path, declared_in: DeclaredIn) -> SettingsFile:
    """Check each table by itself, and raise InputError with a line for each wrong key."""
    try:
        context = {"folder": folder, "declared_in": declared_in}
        return SettingsFile.model_validate(tables, context=context)
    except ValidationError as error:
        raise _explain_validation_error(error, tables) from None


def _with_store_url(tables: Mapping[str, Any]) -> Mapping[str, Any]:
    store = tables.get("store", {})
    if (url := os.environ.get("UWM_STORE_URL")) and isinstance(store, Mapping):
        return {**tables, "store": {**store, "url": url}}
    return tables


def _expand(value: Any) -> Any:
    """Replace each ${NAME} by that environment variable, so that secrets stay out of the file."""
    if isinstance(value, dict):
        return {key: _expand(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_expand(item) for item in value]
    return _VARIABLE.sub(_variable, value) if isinstance(value, str) else value


def _variable(match: re.Match[str]) -> str:
    escaped, name = match.groups()
    if escaped:
        return match[0][1:]
    if name not in os.environ:
        raise InputError(
            f"the environment variable {name} is not set. "
            f"Set it, or write ${match[0]} for the text {match[0]} itself."
        )
    return os.environ[name]


def _explain_toml_error(error: tomllib.TOMLDecodeError, text: str, origin: str) -> PlacedError:
    """Return the error with its place, and the fix if the mistake is a typical one."""
    lines = text.split("\n")
    place = _PLACE.search(str(error))
    line, column = (int(place[1]), int(place[2])) if place and place[1] else (len(lines), 1)
    fixes = (fix for pattern, fix in _TYPICAL_MISTAKES if re.search(pattern, lines[line - 1]))
    cause = f"{_PLACE.sub('', str(error))}. {next(fixes, 'Settings are written in TOML.')}"
    # No excerpt, since the line may hold a secret.
    return PlacedError(cause, "", line, column, origin)


def _explain_validation_error(error: ValidationError, tables: Mapping[str, Any]) -> InputError:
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
