"""The text of a wrapper file, as productions and directives. Each mistake names its place."""

import json
import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, NoReturn

from lark import Lark, Token, UnexpectedInput

from uwm.errors import PlacedError, suggest
from uwm.wrapper.grammar.automaton import GrammarError, Machine
from uwm.wrapper.grammar.printer import PLAIN_NAME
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

_MAX_NESTING = 100

_QUOTED = r'"(?:[^"\\\n]|\\.)*"'
_NAME = rf"(?:{PLAIN_NAME.pattern}|{_QUOTED})"
_ATTRIBUTE = rf'_({_NAME})(?:\(({_QUOTED}|[^()"\\*\n]*)(\*?)\))?'
_END_OF_SYMBOL = r"(?![^\s|#])"

# A production runs until the next one starts, so that it may take several lines.
_NOTATION = rf"""
    start: (DIRECTIVE | production)*
    production: HEAD _ARROW alternative ("|" alternative)*
    alternative: (NONTERMINAL | START_TAG | END_TAG | _EMPTY)*

    DIRECTIVE: /%[^\n]*/
    HEAD.2: /[A-Z]\w*(?=\s*(->|→))/
    NONTERMINAL: /[A-Z]\w*{_END_OF_SYMBOL}/
    START_TAG: /{_NAME}(?:{_ATTRIBUTE})*{_END_OF_SYMBOL}/
    END_TAG: /\/{_NAME}{_END_OF_SYMBOL}/
    _ARROW: "->" | "→"
    _EMPTY: "ε" | "ϵ"
    %ignore /\s+/
    %ignore /#[^\n]*/
"""


class Directive(NamedTuple):
    """A line such as `%record C`."""

    name: str
    argument: str
    line: int
    column: int
    """Where the argument starts."""


@dataclass
class _OpenTag:
    token: Token
    element: Element
    before: list[Symbol]


@dataclass
class Reader:
    """Reads one file. `origin` names it in messages."""

    text: str
    origin: str = ""
    _heads: dict[str, Token] = field(default_factory=dict)
    _uses: list[Token] = field(default_factory=list)

    def directives(self) -> list[Directive]:
        """Return the directives alone: the version must be known before the rest is read."""
        lines = enumerate(self.text.split("\n"), start=1)
        found = ((number, re.match(r"\s*%(\S*)\s*(.*)", line)) for number, line in lines)
        return [
            Directive(match[1].lower(), match[2].strip(), number, match.start(2) + 1)
            for number, match in found
            if match
        ]

    def productions(self) -> Productions:
        """Return the grammar, once it is known to be complete and able to run."""
        productions: dict[str, tuple[Alternative, ...]] = {}
        for head, *alternatives in self._statements():
            self._heads.setdefault(str(head), head)
            read = tuple(self._alternative(each.children) for each in alternatives)
            productions[str(head)] = productions.get(head, ()) + read
        if not productions:
            self.refuse("there is no production here. `uwm learn` writes a wrapper", 1, 1)
        for use in self._uses:
            if use not in productions:
                self._refuse_at(use, f"{use} has no production. {suggest(use, productions)}")
        try:
            Machine(productions)
        except GrammarError as error:
            self._refuse_at(self._heads[error.nonterminal], str(error))
        return productions

    def refuse(self, cause: str, line: int, column: int) -> NoReturn:
        """Raise the error for a mistake at that place."""
        raise PlacedError(cause, self.text, line, column, self.origin) from None

    def _refuse_at(self, token: Token, cause: str) -> NoReturn:
        self.refuse(cause, token.line or 1, token.column or 1)

    def _statements(self) -> list[list[Any]]:
        try:
            tree = _parser().parse(self.text)
        except UnexpectedInput as error:
            rest = self.text[error.pos_in_stream or 0 :]
            self.refuse(_diagnose(rest), error.line, error.column)
        return [child.children for child in tree.children if not isinstance(child, Token)]

    def _alternative(self, tokens: list[Token]) -> Alternative:
        """Pair start tags with end tags."""
        symbols: list[Symbol] = []
        opened: list[_OpenTag] = []
        for token in tokens:
            if token.type == "END_TAG":
                symbols = self._close(token, opened, symbols)
                continue
            symbol = self._symbol(token)
            if isinstance(symbol, Element) and symbol.tag not in VOID_TAGS:
                opened.append(_OpenTag(token, symbol, symbols))
                symbols = []
            else:
                symbols.append(symbol)
            if len(opened) > _MAX_NESTING:
                self._refuse_at(token, f"tags nest over {_MAX_NESTING} deep. Skip some with any")
        if opened:
            tag = opened[-1].element.tag
            self._refuse_at(opened[-1].token, f"{tag} needs its /{tag} in the same alternative")
        return tuple(symbols)

    def _close(self, token: Token, opened: list[_OpenTag], content: list[Symbol]) -> list[Symbol]:
        tag = self._unquote(token[1:], token)
        if tag in VOID_TAGS:
            return content
        if not opened:
            self._refuse_at(token, f"{token} closes nothing. Tags balance within an alternative")
        start = opened.pop()
        if start.element.tag != tag:
            self._refuse_at(token, f"expected /{start.element.tag} before {token}")
        return [*start.before, Element(tag, start.element.attributes, tuple(content))]

    def _symbol(self, token: Token) -> Symbol:
        if token.type == "NONTERMINAL":
            self._uses.append(token)
            return Nonterminal(str(token))
        if token in tuple(Terminal):
            return Terminal(token)
        tag = re.match(_NAME, token)
        assert tag is not None, "the lexer matched the same pattern"
        parts = re.finditer(_ATTRIBUTE, token[tag.end() :])
        attributes = tuple(self._attribute(part, token) for part in parts)
        return Element(self._unquote(tag[0], token), attributes)

    def _attribute(self, part: re.Match[str], token: Token) -> Attribute:
        value = None if part[2] is None else self._unquote(part[2].strip(), token)
        return Attribute(self._unquote(part[1], token), value, bool(part[3]))

    def _unquote(self, text: str, token: Token) -> str:
        try:
            return str(json.loads(text)) if text.startswith('"') else text
        except ValueError:
            self._refuse_at(token, r"in quotes, write \" for a quote and \\ for a backslash")


@cache
def _parser() -> Lark:
    return Lark(_NOTATION, parser="lalr")


def _diagnose(rest: str) -> str:
    """Return what is probably wrong with the symbol that `rest` starts with."""
    if rest.startswith(("->", "→")):
        return "a production starts with one name that has a capital first letter, as in Row ->"
    if rest.startswith("<"):
        return "this is HTML. A grammar writes <tr valign=top> as tr_valign(top), and </tr> as /tr"
    if re.match(r"[a-z\"]\S*_", rest):
        return (
            "cannot read this tag. Write tag_attribute(value), and put quotes around a name or "
            'value with brackets or * in it, as in div_class("w-(4)")'
        )
    return "expected a production such as Row -> tr any /tr, or a directive such as %record Row"
