"""Paths into JSON, such as `results[].offers.price`, and following them."""

import json
import re
from collections.abc import Sequence
from enum import Enum
from itertools import repeat
from typing import NamedTuple

from uwm.page.data import Data, unpacked

PLAIN_KEY = re.compile(r"(?:[^\W\d]|[@$])[\w@$-]*")


class Every(Enum):
    """The steps that lead to several values."""

    MEMBER = "[]"
    """Each member of an array."""
    VALUE = ".*"
    """Each value of an object, whatever its key."""


class Where(NamedTuple):
    """A step to the members of an array that have, or do not have, a value under a key."""

    key: str
    value: str
    is_equal: bool = True

    def among(self, members: Sequence[Data]) -> list[Data]:
        """Return the members that pass."""
        key, value, is_equal = self
        values = (value, True) if self.is_flag else (value,)
        return [m for m in members if type(m) is dict and (m.get(key) in values) is is_equal]

    @property
    def is_flag(self) -> bool:
        """Whether its key says what the members are, and not its value."""
        return self.value == "true"


KeyPath = tuple[str | int | Every | Where, ...]
"""A key applied to an array takes its first member, so one path reads one offer or several."""


def print_path(path: KeyPath) -> str:
    """Return a path as a wrapper file has it."""
    parts = []
    for step in path:
        if isinstance(step, str):
            is_plain = PLAIN_KEY.fullmatch(step) and path not in (("nowhere",), ("anywhere",))
            parts.append(f".{step}" if is_plain else f"[{quoted(step)}]")
        elif isinstance(step, Where):
            key, value = (each if PLAIN_KEY.fullmatch(each) else quoted(each) for each in step[:2])
            parts.append(f"[{key}{'=' if step.is_equal else '!='}{value}]")
        else:
            parts.append(step.value if isinstance(step, Every) else f"[{step}]")
    return "".join(parts).removeprefix(".")


def quoted(text: str) -> str:
    """Return a text in double quotes, with escapes for whatever does not print."""
    return json.dumps(text, ensure_ascii=not text.isprintable())


def select(values: Sequence[Data], path: KeyPath) -> list[Data]:
    """Return all that a path leads to from any of `values`, in order."""
    found = list(values)
    for step in path:
        if step is Every.MEMBER:
            found = [member for value in found for member in members_of(value)]
        elif step is Every.VALUE:
            found = [each for value in found if type(value) is dict for each in value.values()]
        elif isinstance(step, Where):
            found = [member for value in found for member in step.among(members_of(value))]
        else:
            found = [each for value in found if (each := _under(value, step)) is not None]
    return found


def members_at(sources: Sequence[Data], path: KeyPath) -> list[Data]:
    """Return the objects and arrays that a path leads to, which may be records."""
    members = [member for member in select(sources, path) if type(member) in (dict, list)]
    # A page may hand the same data to several of its components.
    return list({repr(each): each for each in members}.values()) if len(sources) > 1 else members


def follow(records: Sequence[Data], path: KeyPath) -> Sequence[Data]:
    """Return what a path leads to in each record: None if nothing, and a list after `[]` or `*`."""
    values = records
    for at, step in enumerate(path):
        if isinstance(step, Every):
            return [select([value], path[at:]) for value in values]
        if isinstance(step, Where):
            values = [step.among(members_of(value)) for value in values]
        elif set(map(type, values)) == {dict}:
            values = list(map(dict.get, values, repeat(step)))
        else:
            values = [v.get(step) if type(v) is dict else _under(v, step) for v in values]
    return values


def members_of(value: Data) -> list[Data]:
    """Return an array's members. JSON made from XML writes an array of one as that one alone."""
    value = unpacked(value)
    return value if type(value) is list else [value] if type(value) is dict else []


def _under(value: Data, step: str | int) -> Data:
    if type(value) is str:
        value = unpacked(value)
    if type(value) is list:
        if isinstance(step, int):
            return value[step] if step < len(value) else None
        value = value[0] if value else None
    return value.get(step) if type(value) is dict else None
