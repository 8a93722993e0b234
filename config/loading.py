"""From the text of `uwm.toml` and the environment to Settings."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from uwm.config.mistakes import explain_toml_error, explain_validation_error
from uwm.config.service import STORE_FILE
from uwm.config.settings import Settings, SettingsFile, assemble
from uwm.config.values import DeclaredIn
from uwm.errors import InputError, PlacedError
from uwm.errors.files import NoSettingsError, read_text

FILE_NAME = "uwm.toml"

_MAX_BYTES = 10_000_000
_VARIABLE = re.compile(r"\$(\$?)\{(\w+)\}")


def load_settings(path: str | os.PathLike[str] = FILE_NAME) -> Settings:
    """Read a settings file. Paths in it are relative to its folder.

    A folder with the default store and no `uwm.toml` has the default settings.
    """
    path = Path(path)
    if not path.exists():
        if path.name == FILE_NAME and path.with_name(STORE_FILE).is_file():
            return make_settings({}, path.parent)
        raise NoSettingsError(path)
    text = "\n".join(read_text(path, _MAX_BYTES).splitlines())
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise explain_toml_error(error, text, str(path)) from None
    try:
        settings = make_settings(_expand(tables), path.parent, "file")
        return replace(settings, file=path.absolute())
    except PlacedError:
        raise
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def make_settings(
    tables: Mapping[str, Any], folder: Path = Path(), declared_in: DeclaredIn = "code"
) -> Settings:
    """Return the settings that a file in `folder` with these tables would give."""
    store = tables.get("store", {})
    if (url := os.environ.get("UWM_STORE_URL")) and isinstance(store, Mapping):
        tables = {**tables, "store": {**store, "url": url}}
    try:
        file = SettingsFile.model_validate(
            tables, context={"folder": folder, "declared_in": declared_in}
        )
    except ValidationError as error:
        raise explain_validation_error(error, tables) from None
    return assemble(file, folder.resolve())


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
            f"the environment variable {name} is not set. Set it, or remove {match[0]}."
        )
    return os.environ[name]
