"""The content of a `request`, such as `(add-source :name "n" :url "...")`, read and written."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import zip_longest

from uwm.errors import UwmError, suggest
from uwm.kif.errors import MistakeError, mistakes_in
from uwm.kif.parser import parse
from uwm.kif.syntax import (
    Expression,
    Form,
    Keyword,
    Literal,
    Symbol,
    Word,
    operator_of,
    print_value,
)
from uwm.ontology.numbers import plain_number

REQUIRED_KEYS = {"add-source": "url", "remove-source": "name", "crawl": "name"}
"""The actions, each with the key that it cannot do without. Only `add-source` takes others."""

_MENTION = re.compile(rf"\(\s*(?:{'|'.join(REQUIRED_KEYS)})(?![^\s()])", re.IGNORECASE)


@dataclass(frozen=True)
class Action:
    name: str
    keys: Mapping[str, object]
    """Named and typed as in the settings file."""

    def __str__(self) -> str:
        return f"({self.name} {_print_keys(self.keys)})"


def names_an_action(content: str) -> bool:
    """Whether the content is meant as one of our actions, even if it has mistakes."""
    return _MENTION.search(content) is not None


def read_action(content: str) -> Action:
    """Return the action, or raise `QueryError` with the place of the mistake."""
    form = _unwrapped(parse(content))
    with mistakes_in(content):
        if not isinstance(form, Form) or (name := operator_of(form)) not in REQUIRED_KEYS:
            cause = f"This is no action. {suggest(operator_of(form) or '', REQUIRED_KEYS)}"
            raise MistakeError("unknown-name", cause, form.offset)
        keys, required = _read_keys(form.arguments), REQUIRED_KEYS[name]
        if not isinstance(keys.get(required), str):
            raise MistakeError("arguments", f'{name} needs :{required} "...".', form.offset)
        if name != "add-source" and len(keys) > 1:
            raise MistakeError("arguments", f"{name} takes only :{required}.", form.offset)
    return Action(name, keys)


def done_sentence(action: Action) -> str:
    """Return the sentence by which FIPA says that an action has been carried out."""
    return f"(done {action})"


def read_done(sentence: str) -> Action:
    """Return the action in a sentence of `done_sentence`."""
    match parse(sentence):
        case Form(items=[Word(name="done"), Form(items=[Word(name=name), *keys])]):
            return Action(name, _read_keys(tuple(keys)))
    raise UwmError("The reply is not (done ACTION). Check that the agent is a UWM.")


def _unwrapped(expression: Expression) -> Expression:
    """Drop the `((action AGENT ...))` in which JADE writes a request."""
    match expression:
        case Form(items=[Form() as inner]):
            return _unwrapped(inner)
        case Form(items=[Word(name="action"), _, inner]):
            return inner
    return expression


def _read_keys(items: tuple[Expression, ...]) -> dict[str, object]:
    keys: dict[str, object] = {}
    for key, value in zip_longest(items[::2], items[1::2]):
        if not isinstance(key, Keyword) or value is None:
            cause = 'A :key and its value belong here, as in :name "flats".'
            raise MistakeError("arguments", cause, key.offset)
        if (name := key.name.replace("-", "_")) in keys:
            raise MistakeError("arguments", f"{key} is already given.", key.offset)
        keys[name] = _read_value(value)
    return keys


def _read_value(value: Expression) -> object:
    match value:
        case Literal(value=float(number)):
            return plain_number(number)
        case Literal() | Symbol():
            return value.value
        case Word():
            return {"true": True, "false": False}.get(value.name, value.written)
        case Form(items=[Word(name="listof" | "setof" | "sequence" | "set"), *elements]):
            return list(map(_read_value, elements))
        case Form(items=[] | [Keyword(), *_]):
            return _read_keys(value.items)
    cause = 'A value belongs here: "text", a number, true, (listof ...) or (:key value ...).'
    raise MistakeError("arguments", cause, value.offset)


def _print_keys(keys: Mapping[str, object]) -> str:
    return " ".join(f":{key} {_print(value)}" for key, value in keys.items() if value is not None)


def _print(value: object) -> str:
    match value:
        case Mapping():
            return f"({_print_keys(value)})"
        case list() | tuple():
            return f"(listof {' '.join(map(_print, value))})"
        case bool():
            return print_value(value)
        case int() | float():
            return print_value(float(value))
    return print_value(str(value))
