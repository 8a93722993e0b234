"""The text of a rules file: `datatype name = regexp`, one a line."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import regex

from uwm.errors import PlacedError, suggest
from uwm.ontology.datatypes import Datatype
from uwm.ontology.patterns import PatternError, compile_pattern, literal
from uwm.ontology.relations import NAME, NAME_HELP, RECORD_ATTRIBUTES
from uwm.ontology.rules import Rule, Rules

_RULE = regex.compile(r"(?P<datatype>[^\s=]*)\s*(?P<name>[^\s=]*)\s*(?P<equals>=?)\s*(?P<rest>.*)")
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
    rules: dict[str, Rule] = {}
    for statement in _statements(text):
        try:
            rule = _parse_rule(statement.text)
        except PatternError as error:
            raise PlacedError(str(error), text, *statement.place(error.offset), origin) from None
        rules[rule.name] = rule
    return tuple(rules.values())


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
    datatype = _datatype(parts["datatype"])
    name = _name(parts["name"], datatype, parts.start("name"))
    source, offset = parts["rest"], parts.start("rest")
    if source and not parts["equals"]:
        raise PatternError(f"expected = after the name {name}, which is one word", offset)
    if parts["equals"] and datatype.is_structural:
        raise PatternError(f"a {datatype} takes no regexp. Write: {datatype} {name}", offset)
    if datatype.is_structural:
        return Rule(name, datatype)
    if not parts["equals"]:
        return Rule(name, datatype, regex.compile(literal(name)))
    try:
        return Rule(name, datatype, _pattern(source))
    except PatternError as error:
        raise PatternError(str(error), offset + error.offset) from None


def _pattern(source: str) -> regex.Pattern[str]:
    if not source:
        raise PatternError("expected a regexp after =", 0)
    if curly := _WORD_PROCESSOR_QUOTES.search(source):
        # Left alone, the rule would silently never match.
        cause = 'these quotes are curly. Use " for a literal, or \\ before a real curly quote'
        raise PatternError(cause, curly.start())
    return compile_pattern(source)


def _datatype(word: str) -> Datatype:
    try:
        return Datatype(word.lower())
    except ValueError:
        cause = f"a rule starts with a datatype, and {word!r} is none. {suggest(word, Datatype)}"
        raise PatternError(cause, 0) from None


def _name(word: str, datatype: Datatype, offset: int) -> str:
    name = word.lower()
    if not NAME.fullmatch(name):
        raise PatternError(f"expected the attribute's name after {datatype}: {NAME_HELP}", offset)
    if name in RECORD_ATTRIBUTES and (name, datatype) != ("link", Datatype.LINK):
        raise PatternError(f"every record has its own {name}. Choose another name", offset)
    return name
