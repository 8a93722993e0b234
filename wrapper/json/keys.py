"""What a `%key` line says, its notation, and reading its value from each record.

key   = term ("," term)* | "nowhere"
term  = part ("+" part)* ["/" number] | "anywhere"
part  = path | string
path  = (name | "*" | test) ("." (name | "*") | test)*
test  = "[" [number | string | word ("=" | "!=") word] "]"
"""

import json
import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, cast

from lark import Lark, Token, Tree, UnexpectedInput

from uwm.errors import PlacedError
from uwm.page.data import Data
from uwm.page.data_tree import is_plain, plain_text
from uwm.wrapper.json.paths import PLAIN_KEY, Every, KeyPath, Where, follow, print_path, quoted

Scalar = str | float | bool | None

_MOST_MEMBERS = 100  # of an array in one cell
_TEXT = frozenset({str, type(None)})

_NOTATION = rf"""
    key: term ("," term)*
    term: (path | STRING) ("+" (path | STRING))* ("/" NUMBER)?
    path: (NAME | STAR | _test) ("." (NAME | STAR) | _test)*
    _test: every | index | where
    every: "[" "]"
    index: "[" (NUMBER | STRING) "]"
    where: "[" (NAME | STRING) EQUALITY (NAME | STRING) "]"

    NAME: /{PLAIN_KEY.pattern}/
    STRING: /"(?:[^"\\]|\\["\\\/bfnrt]|\\u[0-9a-fA-F]{{4}})*"/
    NUMBER: /[0-9]{{1,9}}/
    STAR: "*"
    EQUALITY: "=" | "!="
    %ignore /\s+/
    %ignore /#.*/
"""


class Term(NamedTuple):
    """Paths and fixed texts whose values are joined, or a number that is divided."""

    parts: tuple[KeyPath | str, ...]
    divisor: int = 1

    def __str__(self) -> str:
        parts = (quoted(part) if isinstance(part, str) else print_path(part) for part in self.parts)
        return (" + ".join(parts) or "anywhere") + (f" / {self.divisor}" * (self.divisor != 1))

    def read(self, records: Sequence[Data]) -> list[Scalar]:
        """Return its value in each record."""
        columns = [
            [part] * len(records) if isinstance(part, str) else scalars(follow(records, part))
            for part in self.parts
        ]
        if self.divisor != 1:
            return [_divided(value, self.divisor) for value in columns[0]]
        if len(columns) == 1:
            return list(columns[0])
        rows = zip(*map(texts, columns), strict=True)
        if any(isinstance(part, str) for part in self.parts):  # a pattern, which needs every part
            return [None if None in row else "".join(filter(None, row)) for row in rows]
        return [" ".join(filter(None, row)) or None for row in rows]


ANYWHERE = Term(())
"""Stands for the record's whole text, which a rule's regexp then searches."""

Key = tuple[Term, ...]
"""Where in a JSON record an attribute lies. The first term that gives a value wins."""


def key_at(*paths: KeyPath) -> Key:
    """Return the key that tries each of `paths` in turn."""
    return tuple(Term((path,)) for path in paths)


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


def parse_key(text: str) -> Key:
    """Return the key that `text` describes, or raise PlacedError."""
    if text.partition("#")[0].strip() == "nowhere":
        return ()
    return tuple(_term(term, text) for term in _parse(text, "key").children)


def parse_path(text: str) -> KeyPath:
    """Return the path that `text` describes, which may be empty, or raise PlacedError."""
    return _path(_parse(text, "path")) if text.partition("#")[0].strip() else ()


@cache
def _parser() -> Lark:
    return Lark(_NOTATION, parser="lalr", start=["key", "path"])


def _parse(text: str, start: str) -> Tree[Token]:
    try:
        return _parser().parse(text, start=start)
    except UnexpectedInput as error:
        cause = (
            'expected a path such as offers.price, items[], ["odd key"] or tags[name=size].value'
        )
        raise PlacedError(cause, text, 1, max(error.column, 1)) from None


def _term(term: Data, text: str) -> Term:
    *parts, last = term.children
    if not parts and isinstance(last, Tree) and last.children == ["anywhere"]:
        return ANYWHERE
    if not (isinstance(last, Token) and last.type == "NUMBER"):
        return Term(tuple(_word(p) if isinstance(p, Token) else _path(p) for p in term.children))
    if len(parts) > 1 or isinstance(parts[0], Token) or not int(last):
        cause = "only one path can be divided, and not by 0, as in price / 100"
        raise PlacedError(cause, text, 1, last.column or 1)
    return Term((_path(parts[0]),), int(last))


def _path(path: Tree[Token]) -> KeyPath:
    return tuple(map(_step, path.children))


def _step(step: Data) -> str | int | Every | Where:
    if isinstance(step, Token):
        return Every.VALUE if step == "*" else str(step)
    match step.children:
        case [key, equality, value]:
            return Where(_word(key), _word(value), equality == "=")
        case [index]:
            return int(index) if index.type == "NUMBER" else _word(index)
    return Every.MEMBER


def _word(token: Token) -> str:
    return str(json.loads(token, strict=False) if token.type == "STRING" else token)
