"""Reading the paths and keys of a wrapper file. docs/json.md says what they mean."""

import json
from functools import cache

from lark import Lark, Token, Tree, UnexpectedInput

from uwm.errors import PlacedError
from uwm.page.data import Data
from uwm.wrapper.json.keys import ANYWHERE, NUMBER_FORM, Key, Scaled, Term, TermPart
from uwm.wrapper.json.paths import PLAIN_KEY, Every, KeyPath, Where

_NOTATION = rf"""
    key: term ("," term)*
    term: (part | STRING) ("+" (part | STRING))*
    part: path ["/" NUMBER] ["as" STRING]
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
    parts = tuple(_part(part, text) for part in term.children)
    return ANYWHERE if parts == (("anywhere",),) and '"anywhere"' not in text else Term(parts)


def _part(part: Data, text: str) -> TermPart:
    if isinstance(part, Token):
        return _word(part)
    path, divisor, form = part.children
    if divisor and not int(divisor):
        raise PlacedError("divide by a number such as 100, and not by 0", text, 1, divisor.column)
    if form and not NUMBER_FORM.fullmatch(_word(form)):
        cause = 'write 1234 in the form that is wanted, such as "1,234" or "1.234,00"'
        raise PlacedError(cause, text, 1, form.column)
    if not (divisor or form):
        return _path(path)
    return Scaled(_path(path), int(divisor or 1), _word(form) if form else "")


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
