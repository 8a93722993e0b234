"""KIF as it is written. `str` of any node is one line that parses back to an equal node."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from datetime import datetime

from uwm.ontology import Value
from uwm.ontology.dates import print_date
from uwm.ontology.numbers import plain_number

DELIMITERS = r"""\s()"';\\"""
"""The inside of a character class: what ends a word, unless a backslash stands before it."""

_DELIMITER = re.compile(f"[{DELIMITERS}]")
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)


def print_value(value: Value) -> str:
    """Return a value as KIF. A date is a string in ISO 8601, and a missing value is `bottom`."""
    match value:
        case str():
            return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
        case None:
            return "bottom"
        case bool():
            return "true" if value else "false"
        case datetime():
            return f'"{print_date(value)}"'
    return repr(plain_number(value))


def unescape(written: str) -> str:
    """Return the characters of a string or symbol. A backslash makes the next one literal."""
    return "".join(_ESCAPED.split(written)) if "\\" in written else written


@dataclass(frozen=True, slots=True)
class _Node:
    offset: int = field(default=0, compare=False, kw_only=True, repr=False)
    """Where the node starts in the text that it was read from."""


@dataclass(frozen=True, slots=True)
class Literal(_Node):
    """A number, or a string in double quotes."""

    value: float | str

    def __str__(self) -> str:
        return print_value(self.value)


@dataclass(frozen=True, slots=True)
class Symbol(_Node):
    """A quoted word, `'sw6`."""

    value: str

    def __str__(self) -> str:
        return "'" + _DELIMITER.sub(r"\\\g<0>", self.value)


@dataclass(frozen=True, slots=True)
class _Name(_Node):
    written: str

    @property
    def name(self) -> str:
        """What it is known by: in KIF the letter case of a word means nothing."""
        return self.written.casefold()


@dataclass(frozen=True, slots=True)
class Word(_Name):
    """An operator, a relation, or one of `true`, `false` and `bottom`."""

    def __str__(self) -> str:
        return self.written


@dataclass(frozen=True, slots=True)
class Variable(_Name):
    """`?price`."""

    def __str__(self) -> str:
        return f"?{self.written}"


@dataclass(frozen=True, slots=True)
class Keyword(_Name):
    """An attribute given by name, `:price`."""

    def __str__(self) -> str:
        return f":{self.written}"


@dataclass(frozen=True, slots=True)
class Form(_Node):
    """Anything in parentheses."""

    items: tuple[Expression, ...]

    @property
    def arguments(self) -> tuple[Expression, ...]:
        """All that follows the operator."""
        return self.items[1:]

    def __str__(self) -> str:
        return f"({' '.join(map(str, self.items))})"


Expression = Literal | Symbol | Word | Variable | Keyword | Form


def operator_of(expression: Expression) -> str | None:
    """Return the word that a form starts with, or None for anything else."""
    if isinstance(expression, Form) and expression.items:
        first = expression.items[0]
        if isinstance(first, Word):
            return first.name
    return None
