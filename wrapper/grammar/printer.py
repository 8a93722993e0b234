"""Productions as text in the paper's notation, quoted so that they read back the same."""

import json
import re

from uwm.wrapper.grammar.symbols import (
    VOID_TAGS,
    Alternative,
    Attribute,
    Element,
    Nonterminal,
    Productions,
    Symbol,
    Terminal,
)

EMPTY = "ε"
PLAIN_NAME = re.compile(r"[a-z](?:[a-z0-9:.-]*[a-z0-9])?")
_PLAIN_VALUE = re.compile(r'[^()"\\*\s](?:[^()"\\*]*[^()"\\*\s])?')
_WIDTH = 100


def print_productions(productions: Productions) -> str:
    """Return one production a line, or one alternative a line where that would be too wide."""
    margin = max(map(len, productions))
    lines = []
    for name, alternatives in productions.items():
        head = f"{name:{margin}} -> "
        printed = [print_alternative(alternative) for alternative in alternatives]
        fits = len(head + " | ".join(printed)) <= _WIDTH
        lines.append(head + (" | " if fits else f"\n{'':{margin}}  | ").join(printed))
    return "\n".join(lines)


def print_alternative(alternative: Alternative) -> str:
    """Return a sequence of symbols as it stands in a production."""
    return " ".join(map(_symbol, alternative)) or EMPTY


def print_start_tag(element: Element) -> str:
    """Return a generalised tag, such as `tr_valign(top)`."""
    return _tag(element.tag) + "".join(map(_attribute, element.attributes))


def _symbol(symbol: Symbol) -> str:
    if isinstance(symbol, Nonterminal):
        return symbol.name
    if isinstance(symbol, Terminal):
        return symbol.value
    if symbol.tag in VOID_TAGS:
        return print_start_tag(symbol)
    content = map(_symbol, symbol.content)
    return " ".join([print_start_tag(symbol), *content, f"/{_tag(symbol.tag)}"])


def _tag(tag: str) -> str:
    return _quoted(tag) if tag in tuple(Terminal) else _name(tag)


def _attribute(attribute: Attribute) -> str:
    name, value = _name(attribute.name), attribute.value
    if value is None:
        return f"_{name}"
    is_plain = _PLAIN_VALUE.fullmatch(value) and value.isprintable()
    return f"_{name}({value if is_plain else _quoted(value)}{'*' * attribute.is_prefix})"


def _name(name: str) -> str:
    return name if PLAIN_NAME.fullmatch(name) else _quoted(name)


def _quoted(text: str) -> str:
    # A site chooses its own names, and the file is shown on terminals.
    return json.dumps(text, ensure_ascii=not text.isprintable())
