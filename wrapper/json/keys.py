"""What a `%key` line says, and reading its value from each record."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from uwm.page.data import Data
from uwm.page.data_tree import is_plain, plain_text
from uwm.wrapper.json.paths import KeyPath, follow, print_path, quoted

Scalar = str | float | bool | None

_MOST_MEMBERS = 100  # of an array in one cell
_TEXT = frozenset({str, type(None)})

NUMBER_FORM = re.compile(r"1(\D?)234(?:([.,])(0{1,6}))?")


@dataclass(frozen=True)
class Scaled:
    """A path to a number that is divided, and perhaps written as a page would write it."""

    path: KeyPath
    divisor: int = 1
    form: str = ""
    """How 1234 is written, as in `1,234.00`. If empty, the value stays a number."""

    def __str__(self) -> str:
        division = f" / {self.divisor}" if self.divisor != 1 else ""
        return print_path(self.path) + division + (f" as {quoted(self.form)}" if self.form else "")

    def read(self, records: Sequence[Data]) -> list[Scalar]:
        """Return its value in each record."""
        numbers = [_divided(value, self.divisor) for value in scalars(follow(records, self.path))]
        if not (form := NUMBER_FORM.fullmatch(self.form)):
            return list(numbers)
        marks = str.maketrans({",": form[1], ".": form[2]})
        places = len(form[3] or "")
        return [None if n is None else f"{n:,.{places}f}".translate(marks) for n in numbers]


TermPart = KeyPath | Scaled | str


class Term(NamedTuple):
    """Paths and fixed texts whose values are joined."""

    parts: tuple[TermPart, ...]

    def __str__(self) -> str:
        return " + ".join(map(_print_part, self.parts)) or "anywhere"

    def read(self, records: Sequence[Data]) -> list[Scalar]:
        """Return its value in each record."""
        columns = [_read_part(part, records) for part in self.parts]
        if len(columns) == 1:
            return columns[0]
        rows = zip(*map(texts, columns), strict=True)
        if any(isinstance(part, str) for part in self.parts):  # a pattern, which needs every part
            return [None if None in row else "".join(filter(None, row)) for row in rows]
        return [" ".join(filter(None, row)) or None for row in rows]


def _print_part(part: TermPart) -> str:
    if isinstance(part, str):
        return quoted(part)
    return str(part) if isinstance(part, Scaled) else print_path(part)


def _read_part(part: TermPart, records: Sequence[Data]) -> list[Scalar]:
    if isinstance(part, str):
        return [part] * len(records)
    return part.read(records) if isinstance(part, Scaled) else scalars(follow(records, part))


ANYWHERE = Term(())
"""Stands for the record's whole text, which a rule's regexp then searches."""

Key = tuple[Term, ...]
"""Where in a JSON record an attribute lies. The first term that gives a value wins."""


def key_at(*paths: KeyPath) -> Key:
    """Return the key that tries each of `paths` in turn."""
    return tuple(Term((path,)) for path in paths)


def paths_of(key: Key) -> list[KeyPath]:
    """Return all the paths in a key."""
    parts = (part for term in key for part in term.parts if not isinstance(part, str))
    return [part.path if isinstance(part, Scaled) else part for part in parts]


def print_key(key: Key) -> str:
    """Return a key as a wrapper file has it."""
    return ", ".join(map(str, key)) or "nowhere"


def scalars(values: Sequence[Data]) -> list[Scalar]:
    """Return JSON values as cells: strings as a reader sees them, and arrays joined."""
    # Most columns are strings that need no cleaning, and one look at them all tells so.
    types = set(map(type, values))
    if list in types:
        values = [_joined(value) if type(value) is list else value for value in values]
    if types <= _TEXT and is_plain("".join(filter(None, values))):
        return [(value and value.strip()) or None for value in values]
    clean = str.strip if is_plain("".join([v for v in values if type(v) is str])) else plain_text
    return [(clean(v) or None) if type(v) is str else _scalar(v) for v in values]


def texts(values: Sequence[Scalar]) -> list[str | None]:
    """Return cells as text."""
    if _TEXT.issuperset(map(type, values)):
        return cast("list[str | None]", list(values))
    return [v if v is None or isinstance(v, str) else _number_text(v) for v in values]


def _joined(array: list[Data]) -> Data:
    try:
        return ", ".join(filter(None, array[:_MOST_MEMBERS]))
    except TypeError:
        members = [_scalar(m) if type(m) is not str else m for m in array[:_MOST_MEMBERS]]
        present = [member for member in members if member is not None]
        return present[0] if len(present) == 1 else ", ".join(map(str, texts(present)))


def _scalar(value: Data) -> Scalar:
    if type(value) is float:
        # 206.99999999999997 is what arithmetic on the server made of 207.
        if not math.isfinite(value):
            return None
        return value if value.is_integer() else float(f"{value:.13g}")
    return value if isinstance(value, int) and abs(value) < 1e300 else None


def _number_text(number: float) -> str:
    return str(number).lower().removesuffix(".0")


def _divided(value: Scalar, divisor: int) -> float | None:
    try:
        number = float(value or 0) / divisor
    except ValueError:
        return None
    return number if value is not None and math.isfinite(number) else None
