"""Text to syntax tree. The grammar knows only words and parentheses.

What each operator takes is checked later, where a mistake can be explained in its own terms.
"""

import math
from functools import cache

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken

from uwm.kif import syntax
from uwm.kif.errors import MistakeError, QueryLimitError, mistakes_in
from uwm.kif.syntax import DELIMITERS, Expression, unescape

MAX_BYTES = 32_000
MAX_DEPTH = 100

_GRAMMAR = rf"""
    ?start: expression
    ?expression: OPEN expression* CLOSE -> form
               | (NUMBER | STRING | SYMBOL | VARIABLE | KEYWORD | WORD) -> atom

    OPEN: "("
    CLOSE: ")"
    NUMBER.2: /[+-]?([0-9]++(\.[0-9]*+)?|\.[0-9]++)([eE][+-]?[0-9]++)?(?![^{DELIMITERS}])/
    STRING: /"([^"\\]|\\.)*"/s
    SYMBOL: /'([^{DELIMITERS}]|\\.)+/s
    VARIABLE: /\?[^{DELIMITERS}]+/
    KEYWORD: /:[^{DELIMITERS}]+/
    WORD: /[^{DELIMITERS}?:][^{DELIMITERS}]*/

    BLANK.3: /[\s\ufeff]+/
    COMMENT: /;[^\r\n]*/
    %ignore BLANK
    %ignore COMMENT
"""

_STRAY = {
    '"': 'This string never ends. Close it with ", and write \\" for a quote inside it.',
    "'": "A ' must stand right before a word, as in 'sw6. Strings take double quotes.",
    "?": "A ? must stand right before a variable's name, as in ?price.",
    ":": "A : must stand right before an attribute's name, as in :price.",
    "\\": "A backslash belongs inside a string or a symbol.",
}


def parse(text: str, max_bytes: int = MAX_BYTES, max_depth: int = MAX_DEPTH) -> Expression:
    """Return the one expression in `text`. Raise `QueryError` or `QueryLimitError` if it can't."""
    refuse_longer(max_bytes, text)
    with mistakes_in(text):
        return _read(text, max_depth)


def refuse_longer(max_bytes: int, text: str) -> None:
    """Refuse a query of more than `max_bytes` in UTF-8."""
    if len(text) > max_bytes or len(text.encode(errors="replace")) > max_bytes:
        raise QueryLimitError(
            "query-too-large",
            f"The query is longer than {max_bytes:,} bytes. "
            "Shorten it, or raise limits.query_size.",
        )


def _read(text: str, max_depth: int) -> Expression:
    parser = _lark().parse_interactive(text)
    unclosed: list[int] = []
    try:
        for token in parser.iter_parse():
            if token.type == "OPEN":
                unclosed.append(token.start_pos or 0)
                refuse_past(max_depth, len(unclosed))
            elif token.type == "CLOSE" and unclosed:
                unclosed.pop()
        expression: Expression = parser.feed_token(Token("$END", ""))
    except UnexpectedCharacters as error:
        raise MistakeError("syntax", _STRAY[error.char], error.pos_in_stream or 0) from None
    except UnexpectedToken as error:
        raise _explain(error.token, unclosed) from None
    return expression


def refuse_past(max_depth: int, depth: int) -> None:
    """Refuse a query that nests deeper than `max_depth`."""
    if depth > max_depth:
        raise QueryLimitError(
            "query-too-large",
            f"The query nests deeper than {max_depth} levels. "
            "Flatten it, or raise limits.query_depth.",
        )


def _explain(token: Token, unclosed: list[int]) -> MistakeError:
    offset = token.start_pos or 0
    if token.type == "CLOSE":
        return MistakeError("syntax", "This ) closes nothing. Remove it.", offset)
    if token.type != "$END":
        cause = "The query has ended before this. Join sentences with (and ...), or remove a )."
        return MistakeError("syntax", cause, offset)
    if unclosed:
        cause = f"This ( is never closed. Add {len(unclosed)} more )."
        return MistakeError("syntax", cause, unclosed[-1])
    return MistakeError("syntax", "The query is empty. Try (kappa (?r) (attribute ?r)).", 0)


class _Builder(Transformer[Token, Expression]):
    def form(self, children: list[Token]) -> Expression:
        items: list[Expression] = children[1:-1]  # type: ignore[assignment]
        return syntax.Form(tuple(items), offset=children[0].start_pos or 0)

    def atom(self, children: list[Token]) -> Expression:
        (token,) = children
        written, offset = token.value, token.start_pos or 0
        match token.type:
            case "NUMBER" if math.isinf(float(written)):
                raise MistakeError("syntax", "A number may be at most about 1.8e308.", offset)
            case "NUMBER":
                return syntax.Literal(float(written), offset=offset)
            case "STRING":
                return syntax.Literal(unescape(written[1:-1]), offset=offset)
            case "SYMBOL":
                return syntax.Symbol(unescape(written[1:]), offset=offset)
            case "VARIABLE":
                return syntax.Variable(written[1:], offset=offset)
            case "KEYWORD":
                return syntax.Keyword(written[1:], offset=offset)
        return syntax.Word(written, offset=offset)


@cache
def _lark() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", transformer=_Builder())
