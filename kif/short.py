"""Short queries, such as `rentals where price < 400 and garden`, translated to KIF.

No word is reserved: a word is an operator or an attribute by where it stands. That needs a look
at the relation and a few tokens ahead, so this parser is written out and has no Lark grammar.
"""

import math
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from uwm.errors import suggest
from uwm.kif.errors import MistakeError
from uwm.kif.parser import refuse_past
from uwm.kif.schema import ATTRIBUTE
from uwm.kif.syntax import Expression, Form, Keyword, Literal, Symbol, Variable, Word, unescape
from uwm.ontology import Datatype, Relation
from uwm.ontology.relations import SOURCES

# `true`, `false` and `bottom` are KIF, and no relation can have one of them as its name.
_START = re.compile(r"[\s\ufeff]*(?!(?:true|false|bottom)\b)[a-z]", re.IGNORECASE)
# A phone's keyboard turns straight quotes into curly ones.
_TOKEN = re.compile(
    r"""[\s\ufeff]*+(?:
        (?P<string>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[“„”][^“”]*+[“”]|[‘’][^‘’]*+[‘’])
      | (?P<sign>[<>=!/]=|=<|<>|[<>=≤≥≠(),])
      | (?P<word>[^\s"'“„”‘’<>=!≤≥≠(),](?:(?!/=)[^\s"<>=!≤≥≠(),])*+)
      | (?P<stray>.)
      | (?P<end>\Z))""",
    re.VERBOSE | re.DOTALL,
)
_NUMBER = re.compile(r"[+-]?([0-9]++(\.[0-9]*+)?|\.[0-9]++)([eE][+-]?[0-9]++)?")
_COMPARISONS = {"=": "=", "==": "=", "!=": "/=", "<>": "/=", "/=": "/=", "≠": "/=", "<": "<"}
_COMPARISONS |= {">": ">", "<=": "=<", "=<": "=<", "≤": "=<", ">=": ">=", "≥": ">="}
_TRUTH = {"true": "true", "yes": "true", "false": "false", "no": "false"}
_TESTS = "Write one of < <= = != >= >, in (...), contains or is missing."


class _Token(NamedTuple):
    kind: str
    written: str
    offset: int

    @property
    def key(self) -> str:
        """What a word or sign is compared by. A string never equals an operator."""
        return self.written.casefold()


def is_short(text: str) -> bool:
    """Whether `text` is meant as a short query, which starts with a name, rather than as KIF."""
    return _START.match(text) is not None


def translate(text: str, relations: Mapping[str, Relation], max_depth: int) -> Expression:
    """Return the kappa expression for the rows that a short query asks for.

    Its nodes keep their offsets in `text`, so that later stages point at what the user wrote.
    """
    tokens, known = _tokens(text), {**relations, ATTRIBUTE.name: ATTRIBUTE}
    first = tokens[0]
    if first.key not in known:
        cause = f"There is no relation {first.written}. {suggest(first.key, known)}"
        raise MistakeError("unknown-name", cause, first.offset)
    return _Translator(tokens, known[first.key], max_depth).query()


def _tokens(text: str) -> list[_Token]:
    tokens = []
    for match in _TOKEN.finditer(text):
        kind = str(match.lastgroup)
        if kind == "stray":
            cause = "Write != or not." if match[kind] == "!" else "This text has no closing quote."
            raise MistakeError("syntax", cause, match.start(kind))
        tokens.append(_Token(kind, match[kind], match.start(kind)))
    return tokens


def _form(operator: str, offset: int, *arguments: Expression) -> Form:
    return Form((Word(operator, offset=offset), *arguments), offset=offset)


class _Translator:
    """Recursive descent, with a method for each level of precedence."""

    def __init__(self, tokens: list[_Token], relation: Relation, max_depth: int) -> None:
        self._tokens, self._relation, self._max_depth = tokens, relation, max_depth
        self._at = 1
        self._used: set[str] = set()

    def query(self) -> Expression:
        tests: tuple[Expression, ...] = ()
        if self._peek().kind != "end":
            self._expect("where", f"Write {self._relation.name} where, and then a condition.")
            condition = self._disjunction(1)
            is_and = isinstance(condition, Form) and condition.items[0] == Word("and")
            tests = condition.arguments if isinstance(condition, Form) and is_and else (condition,)
        if (rest := self._peek()).kind != "end":
            hints = {")": "This ) closes nothing. Remove it.", ",": "Write 1200, not 1,200."}
            hint = hints.get(rest.key, "Join conditions with and or or, and put text in quotes.")
            raise MistakeError("syntax", hint, rest.offset)
        names = [name for name in self._relation.attributes if self._is_given(name)]
        pairs = (part for name in names for part in (Keyword(name), Variable(name)))
        atom = _form(self._relation.name, 0, *pairs)
        head = Form(tuple(map(Variable, names)))
        return _form("kappa", 0, head, _form("and", 0, atom, *tests) if tests else atom)

    def _is_given(self, name: str) -> bool:
        # It changes with every crawl, which a subscriber to a source's state would be told of.
        return name in self._used or (self._relation.name, name) != (SOURCES.name, "last_success")

    def _disjunction(self, depth: int) -> Expression:
        return self._joined("or", lambda: self._joined("and", lambda: self._factor(depth)))

    def _joined(self, connective: str, read: Callable[[], Expression]) -> Expression:
        parts = [read()]
        while self._accept(connective):
            parts.append(read())
        return parts[0] if len(parts) == 1 else _form(connective, parts[0].offset, *parts)

    def _factor(self, depth: int) -> Expression:
        refuse_past(self._max_depth, depth + 2)
        token = self._peek()
        if self._accept("("):
            inner = self._disjunction(depth + 1)
            self._expect(")", "A ) is missing here.")
            return inner
        if token.key == "not" and not self._starts_a_test():
            self._at += 1
            return _form("not", token.offset, self._factor(depth + 1))
        return self._test(self._attribute())

    def _starts_a_test(self) -> bool:
        """Whether the next word is an attribute, going by the two tokens after it."""
        second, third = self._peek(1), self._peek(2)
        return self._peek().key in self._relation.attributes and (
            second.key in (*_COMPARISONS, ")", "")
            or (second.key, third.key) in (("is", "missing"), ("is", "not"), ("in", "("))
            or (second.key == "contains" and third.kind == "string")
            or (second.key in ("and", "or") and second.key not in self._relation.attributes)
        )

    def _attribute(self) -> Variable:
        token, relation = self._take(), self._relation
        if token.kind != "word" or _NUMBER.fullmatch(token.written):
            cause = f"An attribute belongs here, such as {next(iter(relation.attributes))}."
            raise MistakeError("syntax", cause, token.offset)
        if token.key not in relation.attributes:
            hint = suggest(token.key, relation.attributes)
            cause = f"{relation.name} has no attribute {token.written}. {hint}"
            raise MistakeError("unknown-name", cause, token.offset)
        self._used.add(token.key)
        return Variable(token.key, offset=token.offset)

    def _test(self, subject: Variable) -> Expression:
        offset, datatype = subject.offset, self._relation.attributes[subject.name]
        if self._peek().key in _COMPARISONS:
            return _form(_COMPARISONS[self._take().key], offset, subject, self._value(datatype))
        if self._accept("is"):
            operator = "/=" if self._accept("not") else "="
            self._expect("missing", "Write is missing or is not missing, or compare with =.")
            return _form(operator, offset, subject, Word("bottom", offset=offset))
        negated = self._accept("not")
        if self._accept("contains"):
            test = _form("contains", offset, subject, self._value(Datatype.STRING))
        elif self._accept("in"):
            test = _form("member", offset, subject, self._values(datatype))
        elif datatype is Datatype.BOOLEAN and not negated:
            return subject
        else:
            cause = f"{subject.name} needs a test after it. {_TESTS}"
            raise MistakeError("syntax", cause, self._peek().offset)
        return _form("not", offset, test) if negated else test

    def _values(self, datatype: Datatype) -> Form:
        offset = self._peek().offset
        self._expect("(", "A list belongs here, as in (1, 2).")
        values = [self._value(datatype)]
        while self._accept(","):
            values.append(self._value(datatype))
        self._expect(")", "Part the values with commas, and end the list with ).")
        return _form("setof", offset, *values)

    def _value(self, datatype: Datatype) -> Expression:
        """Read a value. One without quotes is taken as the type that it is compared with."""
        kind, written, offset = token = self._take()
        if kind == "string":
            return Literal(unescape(written[1:-1]), offset=offset)
        if kind != "word":
            raise MistakeError("syntax", 'A value belongs here, such as 400 or "garden".', offset)
        if token.key in self._relation.attributes:
            self._used.add(token.key)
            return Variable(token.key, offset=offset)
        if datatype.is_text:
            return Symbol(written, offset=offset)
        if datatype is Datatype.DATE:
            return Literal(written, offset=offset)
        if datatype is Datatype.BOOLEAN:
            if token.key not in _TRUTH:
                raise MistakeError("type-mismatch", "Write true or false here.", offset)
            return Word(_TRUTH[token.key], offset=offset)
        if not _NUMBER.fullmatch(written) or math.isinf(float(written)):
            cause = f"{written} is no number and no attribute. Write a number plainly, as 1250.5."
            raise MistakeError("type-mismatch", cause, offset)
        return Literal(float(written), offset=offset)

    def _peek(self, ahead: int = 0) -> _Token:
        return self._tokens[min(self._at + ahead, len(self._tokens) - 1)]

    def _take(self) -> _Token:
        self._at += 1
        return self._peek(-1)

    def _accept(self, key: str) -> bool:
        found = self._peek().key == key
        self._at += found
        return found

    def _expect(self, key: str, cause: str) -> None:
        if not self._accept(key):
            raise MistakeError("syntax", cause, self._peek().offset)
