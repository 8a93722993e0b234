"""The text of a wrapper file: reading it, with each mistake placed, and printing productions."""

import json
import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, NoReturn

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from uwm.errors import PlacedError, suggest
from uwm.wrapper.fields import selectors
from uwm.wrapper.fields.selectors import AttributeTest, Part, Position, Selector, Step
from uwm.wrapper.grammar.automaton import GrammarError, Machine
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
_PLAIN_NAME = re.compile(r"[a-z](?:[a-z0-9:.-]*[a-z0-9])?")
_PLAIN_VALUE = re.compile(r'[^()"\\*\s](?:[^()"\\*]*[^()"\\*\s])?')
_WIDTH = 100
_MAX_NESTING = 100
_MAX_STEPS = 100
_QUOTING = r"in quotes, write \" for a quote and \\ for a backslash"

_QUOTED = r'"(?:[^"\\\n]|\\.)*"'
_NAME = rf"(?:{_PLAIN_NAME.pattern}|{_QUOTED})"
_ATTRIBUTE = rf'_({_NAME})(?:\(({_QUOTED}|[^()"\\*\n]*)(\*?)\))?'
_END_OF_SYMBOL = r"(?![^\s|#])"
_NOT_KEYWORD = rf"(?!(?:{'|'.join(selectors.KEYWORDS)})(?![\w-]))"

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

    // What follows the = of a %field or %column directive.
    position: NOWHERE | (selector ",")* (selector | anywhere)
    anywhere: _ANYWHERE (_EXCEPT selector ("," selector)*)?
    selector: (_RECORD | CHILD? step ((CHILD | NEXT | WITHIN) step)*) part*
    step: (TAG | test) test*
    ?test: CLASS | RANK
         | "[" ATTRIBUTE (EQUALS (BARE | STRING))? "]" -> attribute
         | ":has(" step ")" -> has
         | ":contains(" STRING ")" -> contains
    part: PART ("(" (NUMBER | STRING | STRING "," NUMBER) ")")?

    NOWHERE.2: /nowhere(?![\w-])/
    _ANYWHERE.2: /anywhere(?![\w-])/
    _EXCEPT.2: /except(?![\w-])/
    _RECORD.2: /record(?![\w-])/
    WITHIN.2: /\s+(?=[\w*.\[]){_NOT_KEYWORD}/
    CHILD: ">"
    NEXT: "+"
    TAG: "*" | /{selectors.NAME.pattern}/
    CLASS: /\.{selectors.CLASS.pattern}/
    RANK: /:-?[1-9]\d{{0,5}}\b/
    ATTRIBUTE: /{selectors.ATTRIBUTE.pattern}/
    EQUALS: "*=" | "="
    BARE: /{selectors.CLASS.pattern}/
    STRING: /{_QUOTED}/
    PART: /::(?:{"|".join(selectors.PARTS)})\b/
    NUMBER: /-?[1-9]\d{{0,5}}\b/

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

    def position(self, text: str, line: int, column: int) -> Position:
        """Return the position that `text` describes. It stands in the file at that place."""
        try:
            return parse_position(text)
        except PlacedError as error:
            self.refuse(error.cause, line, column + error.column - 1)

    def refuse(self, cause: str, line: int, column: int) -> NoReturn:
        """Raise the error for a mistake at that place."""
        raise PlacedError(cause, self.text, line, column, self.origin) from None

    def _refuse_at(self, token: Token, cause: str) -> NoReturn:
        self.refuse(cause, token.line or 1, token.column or 1)

    def _statements(self) -> list[list[Any]]:
        try:
            tree = _parser().parse(self.text, "start")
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
            self._refuse_at(token, _QUOTING)


def parse_position(text: str) -> Position:
    """Return the position that `text` describes, or raise PlacedError."""
    try:
        tree = _parser().parse(text, "position")
    except UnexpectedInput as error:
        has_ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        at = len(text) if has_ended else error.pos_in_stream or 0
        raise PlacedError(_diagnose_position(text[:at], text[at:]), text, 1, at + 1) from None
    if len(re.findall(r"[\s>+(]+", re.sub(_QUOTED, "", text))) > _MAX_STEPS * (text.count(",") + 1):
        raise PlacedError(f"a selector has over {_MAX_STEPS} steps", text, 1, 1)
    trees = [child for child in tree.children if isinstance(child, Tree)]
    anywhere = trees.pop() if trees and trees[-1].data == "anywhere" else None
    return Position(
        tuple(_selector(each, text) for each in trees),
        anywhere is not None,
        tuple(_selector(each, text) for each in anywhere.children) if anywhere else (),
    )


def _selector(tree: Any, text: str) -> Selector:
    steps, parts, combinator = [], [], ""
    for child in tree.children:
        if isinstance(child, Token):
            combinator = child.strip()
        elif child.data == "step":
            steps.append(_step(child, text)._replace(combinator=combinator))
        else:
            parts.append(_part(child.children, text))
    return Selector(tuple(steps), tuple(parts))


def _step(tree: Any, text: str) -> Step:
    step = Step()
    for test in tree.children:
        match test.type if isinstance(test, Token) else test.data:
            case "TAG":
                step = step._replace(tag=test.lower())
            case "CLASS":
                step = step._replace(classes=(*step.classes, test[1:]))
            case "RANK":
                step = step._replace(rank=int(test[1:]))
            case "has":
                step = step._replace(has=_step(test.children[0], text))
            case "contains":
                step = step._replace(contains=_string(test.children[0], text))
            case _:
                name, *rest = test.children
                value, is_partial = (
                    (_string(rest[1], text), rest[0] == "*=") if rest else ("", False)
                )
                attribute = AttributeTest(name.lower(), value, is_partial)
                step = step._replace(attributes=(*step.attributes, attribute))
    return step


def _part(tokens: list[Token], text: str) -> Part:
    kind, *arguments = tokens
    part = Part(kind[2:])
    for argument in arguments:
        if argument.type == "NUMBER":
            part = part._replace(number=int(argument))
        else:
            part = part._replace(text=_string(argument, text))
    forms = selectors.PARTS[part.kind]
    if ", ".join(["text"] * bool(part.text) + ["number"] * bool(part.number)) not in forms:
        written = " or ".join(f"{kind}({form})" if form else kind for form in forms)
        raise PlacedError(f"expected {written}", text, 1, kind.column or 1)
    return part


def _string(token: Token, text: str) -> str:
    try:
        return str(json.loads(token) if token.type == "STRING" else token)
    except ValueError:
        raise PlacedError(_QUOTING, text, 1, token.column or 1) from None


def _diagnose_position(before: str, rest: str) -> str:
    if rest.startswith("::") or re.search(r"::\w+\([^)]*$", before):
        return (
            f"expected one of {', '.join(f'::{kind}' for kind in selectors.PARTS)}, as in ::line(2)"
        )
    if rest.startswith(":"):
        return 'expected :2, :-1, :has(img) or :contains("text"); counting starts at 1'
    example = "such as h2, span.price, [itemprop=name] or td:2"
    if before.strip() and not before.rstrip().endswith((",", ">", "+", "except")):
        return f"expected the end of the line, or a comma and a selector {example}"
    return f"expected a selector, {example}"


@cache
def _parser() -> Lark:
    return Lark(_NOTATION, parser="lalr", start=["start", "position"])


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
    return " ".join(map(_print_symbol, alternative)) or EMPTY


def print_start_tag(element: Element) -> str:
    """Return a generalised tag, such as `tr_valign(top)`."""
    return _print_tag(element.tag) + "".join(map(_print_attribute, element.attributes))


def _print_symbol(symbol: Symbol) -> str:
    if isinstance(symbol, Nonterminal):
        return symbol.name
    if isinstance(symbol, Terminal):
        return symbol.value
    if symbol.tag in VOID_TAGS:
        return print_start_tag(symbol)
    content = map(_print_symbol, symbol.content)
    return " ".join([print_start_tag(symbol), *content, f"/{_print_tag(symbol.tag)}"])


def _print_tag(tag: str) -> str:
    return selectors.quoted(tag) if tag in tuple(Terminal) else _print_name(tag)


def _print_attribute(attribute: Attribute) -> str:
    name, value = _print_name(attribute.name), attribute.value
    if value is None:
        return f"_{name}"
    is_plain = _PLAIN_VALUE.fullmatch(value) and value.isprintable()
    return f"_{name}({value if is_plain else selectors.quoted(value)}{'*' * attribute.is_prefix})"


def _print_name(name: str) -> str:
    return name if _PLAIN_NAME.fullmatch(name) else selectors.quoted(name)
