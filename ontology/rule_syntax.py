"""The text of a rules file: `datatype name = regexp`, one a line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import regex

from uwm.errors import PlacedError, suggest
from uwm.ontology.datatypes import Datatype
from uwm.ontology.patterns import PatternError, compile_pattern, literal
from uwm.ontology.relations import NAME, NAME_HELP, RECORD_ATTRIBUTES
from uwm.ontology.rules import Rule, Rules, override

_RULE = re.compile(
    r"(?P<extra>(?i:extra)\s+)?(?P<datatype>[^\s=]*)\s*(?P<name>[^\s=]*)"
    r"\s*(?P<equals>=?)\s*(?P<rest>.*)"
)
_EXCEPT = re.compile(r"\s*except\b")
_NAMING_WORD = re.compile(
    r"""\s* (?: "(?P<quoted> (?:\\.|[^"\\])* )"
              | (?P<bare> (?: (?!except[\s"]) [^"|\\(){}\[\]*+?^$,;] )* ) ) \s*""",
    re.VERBOSE,
)
_WORD_PROCESSOR_QUOTES = regex.compile(r"(?<=^|[|(\s])[“„][^“”„]*[”“]")


@dataclass
class _Statement:
    """A rule's lines joined, with the line and column that each character came from."""

    text: str = ""
    places: list[tuple[int, int]] = field(default_factory=list)

    def extend(self, line: str, number: int) -> None:
        indent = len(line) - len(line.lstrip())
        self.text += line.strip()
        self.places += [(number, indent + at + 1) for at in range(len(line.strip()))]

    def place(self, offset: int) -> tuple[int, int]:
        if offset < len(self.places):
            return self.places[offset]
        line, column = self.places[-1]
        return line, column + 1


def parse_rules(text: str, origin: str = "") -> Rules:
    """Read rules from text. A later rule overrides one of the same name and keeps its position."""
    text = "\n".join(text.splitlines())
    rules = []
    for statement in _statements(text):
        try:
            rules.append(_parse_rule(statement.text))
        except PatternError as error:
            raise PlacedError(str(error), text, *statement.place(error.offset), origin) from None
    return override((), rules)


def _statements(text: str) -> Iterator[_Statement]:
    statement = _Statement()
    margin = 0  # A file pasted from a manual is often indented as a whole.
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        indent = len(line) - len(line.lstrip())
        if not statement.text:
            margin = indent
        elif indent <= margin:
            yield statement
            statement = _Statement()
        statement.extend(line, number)
    if statement.text:
        yield statement


def _parse_rule(text: str) -> Rule:
    parts = _RULE.fullmatch(text)
    assert parts is not None, "every part of the pattern is optional"
    datatype = _datatype(parts["datatype"], parts.start("datatype"))
    name = _name(parts["name"], datatype, parts.start("name"))
    rule = Rule(name, datatype, extra=bool(parts["extra"]))
    source, offset = parts["rest"], parts.start("rest")
    if source and not parts["equals"]:
        raise PatternError(f"expected = after the name {name}, which is one word", offset)
    if parts["equals"] and datatype.is_structural:
        raise PatternError(f"a {datatype} takes no regexp. Write: {datatype} {name}", offset)
    if not parts["equals"]:
        has_regexp = not (datatype.is_structural or datatype.is_named)
        return replace(rule, pattern=regex.compile(literal(name))) if has_regexp else rule
    try:
        _refuse_curly_quotes(source)
        if datatype.is_named:
            return _with_words(rule, source)
        if not source:
            raise PatternError("expected a regexp after =", 0)
        return replace(rule, pattern=compile_pattern(source))
    except PatternError as error:
        raise PatternError(str(error), offset + error.offset) from None


def _refuse_curly_quotes(source: str) -> None:
    # Left alone, the rule would silently never match.
    if curly := _WORD_PROCESSOR_QUOTES.search(source):
        cause = 'these quotes are curly. Use " for a literal, or \\ before a real curly quote'
        raise PatternError(cause, curly.start())


def _with_words(rule: Rule, source: str) -> Rule:
    """Read `"cold rent"|Kaltmiete except "bills"`. Quotes are needed only around punctuation."""
    words: list[str] = []
    excepted: list[str] = []
    at, filling = 0, words
    while True:
        if filling is words and (keyword := _EXCEPT.match(source, at)):
            at, filling = keyword.end(), excepted
        found = _NAMING_WORD.match(source, at)
        assert found is not None, "a bare word may be empty"
        word = re.sub(r'\\(["\\])', r"\1", found["quoted"] or found["bare"] or "").strip()
        at, following = found.end(), source[found.end() : found.end() + 1]
        if following == '"' and source.count('"', at) % 2:
            raise PatternError("this quote is never closed", at)
        goes_on = following == "|" or (filling is words and _EXCEPT.match(source, at))
        if not word or (following and not goes_on):
            cause = (
                f'a {rule.datatype} rule lists the words that name it, as in "word"|"two words". '
                f"For a regexp, make it a {rule.datatype.stored} rule"
            )
            raise PatternError(cause, at)
        filling.append(word)
        if not following:
            return replace(rule, words=tuple(words), excepted=tuple(excepted))
        at += following == "|"


def _datatype(word: str, offset: int) -> Datatype:
    try:
        return Datatype(word.lower())
    except ValueError:
        cause = f"a rule starts with a datatype, and {word!r} is none. {suggest(word, Datatype)}"
        raise PatternError(cause, offset) from None


def _name(word: str, datatype: Datatype, offset: int) -> str:
    name = word.lower()
    if not NAME.fullmatch(name):
        raise PatternError(f"expected the attribute's name after {datatype}: {NAME_HELP}", offset)
    if name in RECORD_ATTRIBUTES and (name, datatype) != ("link", Datatype.LINK):
        raise PatternError(f"every record has its own {name}. Choose another name", offset)
    return name
