"""A wrapper: a site's grammar, its record nonterminal and its attributes' positions. Its file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path

from uwm.errors import suggest
from uwm.errors.files import read_text
from uwm.ontology import Rules, Value, load_rules
from uwm.ontology.relations import NAME
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import Page, parse_page
from uwm.wrapper.fields import (
    ListedColumn,
    Position,
    Region,
    is_added,
    list_columns,
    read,
    with_columns,
)
from uwm.wrapper.grammar.automaton import Machine
from uwm.wrapper.grammar.matcher import match
from uwm.wrapper.grammar.notation import Directive, Reader, print_productions
from uwm.wrapper.grammar.places import parent_of
from uwm.wrapper.grammar.symbols import Productions
from uwm.wrapper.scores import paper_scores

FORMAT_VERSION = 2
NO_RECORD = "none"
"""What `%record` says in the wrapper of a page that had no records."""

_MAX_BYTES = 200_000
_DIRECTIVES = ("uwm", "record", "field", "column", "usual")

Row = dict[str, Value]
Html = str | bytes | Page


@dataclass(frozen=True)
class Wrapper:
    """Reads the records of one site's pages. `str()` of it is the text of its file."""

    productions: Productions
    record: str | None
    """The record nonterminal. If None, each page's is the one with the best paper's score."""
    rules: Rules = field(repr=False)
    positions: Mapping[str, Position] = field(default_factory=dict)
    usual: tuple[str, ...] = ()
    """The attributes that nearly every record had. If they go missing, the site has changed."""

    def extract(
        self,
        html: Html,
        url: str | None = None,
        *,
        locale: str | None = None,
        timeout: float = MATCH_SECONDS,
    ) -> list[Row]:
        """Return a page's records, each a mapping from attribute to value.

        `url` is the page's address, for absolute links. `locale` settles numbers and dates that
        read two ways. `timeout` is the limit in seconds on one match of a rule.
        """
        page = as_page(html, url)
        return read(self.regions(page), self.rules, self.positions, page, locale, timeout)

    def columns(self, html: Html, url: str | None = None) -> list[ListedColumn]:
        """Return the columns that a page's records have, and the attribute that took each."""
        page = as_page(html, url)
        return list_columns(self.regions(page), self.rules, self.positions, page)

    def regions(self, page: Page) -> list[Region]:
        """Return the parts of a page that the record nonterminal derives, if they hold anything."""
        machine = (
            self._machine if self.record else Machine(self.productions, [self.record_on(page)])
        )
        return [
            Region(parent_of(occurrence.start), tuple(nodes))
            for occurrence in match(machine, page.root) or ()
            if (nodes := occurrence.nodes())
        ]

    def record_on(self, page: Page) -> str:
        """Return the record nonterminal for a page."""
        if self.record:
            return self.record
        scores = paper_scores(self.productions, page, self.rules) or {}
        return max(
            (name for name in scores if scores[name]), key=scores.__getitem__, default=NO_RECORD
        )

    @cached_property
    def _machine(self) -> Machine:
        return Machine(self.productions, [self.record or NO_RECORD])

    def __str__(self) -> str:
        # Productions come last, so that a file cut short is refused for the one that it lacks.
        lines = [f"%uwm {FORMAT_VERSION}"]
        lines += [f"%record {self.record}"] if self.record else []
        columns = {rule.name for rule in self.rules if is_added(rule)}
        lines += [
            f"%{'column' if name in columns else 'field'} {name} = {position}"
            for name, position in self.positions.items()
        ]
        lines += [f"%usual {' '.join(self.usual)}"] if self.usual else []
        return "\n".join([*lines, "", print_productions(self.productions), ""])


def as_page(html: Html, url: str | None = None) -> Page:
    """Parse `html` unless it is parsed already."""
    if not isinstance(html, Page):
        return parse_page(html, url)
    return Page(html.root, url) if url else html


def load_wrapper(path: str | PathLike[str], rules: Rules | None = None) -> Wrapper:
    """Read a wrapper from a file, to run with `rules`."""
    return parse_wrapper(read_text(Path(path), _MAX_BYTES), rules, origin=str(path))


def parse_wrapper(text: str, rules: Rules | None = None, origin: str = "") -> Wrapper:
    """Read a wrapper from text. A mistake raises PlacedError, which names `origin`."""
    reader = Reader("\n".join(text.removeprefix("\ufeff").splitlines()), origin)
    directives = reader.directives()
    _check_directives(directives, reader)
    productions = reader.productions()
    record = None
    positions: dict[str, Position] = {}
    columns: list[str] = []
    usual: list[str] = []
    for directive in directives:
        words = directive.argument.partition("#")[0].split()
        if directive.name == "record":
            if record:
                reader.refuse("a wrapper has one %record. Remove the other", directive.line, 1)
            record = " ".join(words)
            if record not in (*productions, NO_RECORD):
                cause = f"%record must name a production. {suggest(record, productions)}"
                reader.refuse(cause, directive.line, directive.column)
        elif directive.name in ("field", "column"):
            name, position = _field(directive, reader)
            positions[name] = position
            columns += [name] if directive.name == "column" else []
        elif directive.name == "usual":
            usual += words
    rules = with_columns(rules or load_rules(), columns)
    return Wrapper(productions, record, rules, positions, tuple(usual))


def _check_directives(directives: list[Directive], reader: Reader) -> None:
    formats = [str(version) for version in range(1, FORMAT_VERSION + 1)]
    for name, argument, line, column in directives:
        if name == "uwm" and argument.partition("#")[0].strip() not in formats:
            cause = (
                f"this version of UWM reads wrappers up to format {FORMAT_VERSION}. "
                "Upgrade it, or run `uwm learn` again"
            )
            reader.refuse(cause, line, column)
        if name not in _DIRECTIVES:
            reader.refuse(f"%{name} is not a directive. {suggest(name, _DIRECTIVES)}", line, 1)


def _field(directive: Directive, reader: Reader) -> tuple[str, Position]:
    before, equals, position = directive.argument.partition("=")
    name = before.strip().lower()
    if not equals or not NAME.fullmatch(name):
        cause = "expected an attribute and its position, as in %field price = span.price"
        reader.refuse(cause, directive.line, directive.column)
    return name, reader.position(position, directive.line, directive.column + len(before) + 1)
