"""The kinds of value that settings take: durations, sizes, paths, names, and the base table."""

import re
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ByteSize,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationInfo,
)

from uwm.ontology.relations import NAME, NAME_HELP

_UNIT_SECONDS = {
    name: seconds
    for names, seconds in [
        ("ms", 0.001),
        ("s sec second seconds", 1),
        ("m min minute minutes", 60),
        ("h hour hours", 3600),
        ("d day days", 86400),
        ("w week weeks", 7 * 86400),
    ]
    for name in names.split()
}
_AMOUNT = re.compile(r"\s*(\d{1,9}(?:\.\d+)?)\s*([a-z]+)\s*")
_LONGEST = timedelta(days=36500)
_Item = TypeVar("_Item")


class Table(BaseModel):
    """One table of `uwm.toml`. An unknown key is an error."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", validate_default=True, hide_input_in_errors=True
    )


DeclaredIn = Literal["file", "store", "remote", "code"]
"""Where a source or an alert comes from: the settings file, the store (put there by a local or
by a remote caller), or the program that is running, as with `uwm crawl --news`."""


class Declared(Table):
    """A table that may live in the store as well as in the file."""

    # It is no key, so that nobody can claim another origin by writing one.
    _declared_in: DeclaredIn = PrivateAttr("code")

    @property
    def declared_in(self) -> DeclaredIn:
        return self._declared_in

    @property
    def is_stored(self) -> bool:
        """Whether it lives in the store, where commands, the dashboard and agents can change it."""
        return self._declared_in in ("store", "remote")

    @property
    def is_remote(self) -> bool:
        """Whether a remote caller gave it, so that its addresses need the address guard."""
        return self._declared_in == "remote"

    def model_post_init(self, context: Any) -> None:
        self._declared_in = (context or {}).get("declared_in", "code")


def _duration(value: object) -> object:
    if isinstance(value, timedelta):
        return value
    if value in (0, "0"):
        return timedelta()
    text = value.lower() if isinstance(value, str) else ""
    amounts = _AMOUNT.findall(text)
    if not amounts or _AMOUNT.sub("", text) or any(u not in _UNIT_SECONDS for _, u in amounts):
        raise ValueError('expected a duration such as "500ms", "30s", "15m", "1h30m" or "7d"')
    seconds = sum(float(count) * _UNIT_SECONDS[unit] for count, unit in amounts)
    return timedelta(seconds=min(seconds, _LONGEST.total_seconds()))


def _above_zero(duration: timedelta) -> timedelta:
    if not duration:
        raise ValueError("expected a duration above zero")
    return duration


def _never(value: object) -> object:
    return None if isinstance(value, str) and value.lower() == "never" else value


def _one_or_many(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _label(name: str) -> str:
    if not name.strip() or not name.isprintable() or len(name) > 200:
        raise ValueError("expected a name of 1 to 200 printable characters")
    return name


def _identifier(name: str) -> str:
    if not NAME.fullmatch(name):
        raise ValueError(f"expected {NAME_HELP}")
    return name


def folder_of(info: ValidationInfo) -> Path:
    """Return the folder of the settings file, to which its paths are relative."""
    return Path((info.context or {}).get("folder", ".")).resolve()


def is_from_store(info: ValidationInfo) -> bool:
    """Return whether the table that is being checked lives in the store."""
    return (info.context or {}).get("declared_in") in ("store", "remote")


def _existing_file(path: Path, info: ValidationInfo) -> Path:
    path = folder_of(info) / path.expanduser()
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    return path


Duration = Annotated[timedelta, BeforeValidator(_duration)]
Timeout = Annotated[Duration, AfterValidator(_above_zero)]
DurationOrNever = Annotated[Timeout | None, BeforeValidator(_never)]
Size = Annotated[ByteSize, Field(gt=0)]
Port = Annotated[int, Field(ge=1, le=65535)]
File = Annotated[Path, AfterValidator(_existing_file)]
Several = Annotated[tuple[_Item, ...], BeforeValidator(_one_or_many)]
Lowercase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Name = Annotated[str, Lowercase]
Identifier = Annotated[Name, AfterValidator(_identifier)]
Label = Annotated[str, AfterValidator(_label)]
