"""A wrapper: a site's grammar, its record nonterminal and its attributes' positions. Its file."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Literal, Self

from uwm.errors import suggest
from uwm.errors.files import read_text
from uwm.ontology import Datatype, Rules, Value, load_rules
from uwm.ontology.relations import NAME
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import Element, Page, parse_page
from uwm.wrapper.fields import (
    ListedColumn,
    Position,
    Region,
    is_added,
    list_columns,
    read,
    with_columns,
)
from uwm.wrapper.fields.columns import CellKind
from uwm.wrapper.grammar.notation import Directive, Reader, print_productions
from uwm.wrapper.grammar.scanner import record_finder
from uwm.wrapper.grammar.symbols import Productions, Terminal
from uwm.wrapper.items import item_regions, read_item
from uwm.wrapper.json.keys import print_key
from uwm.wrapper.json.lists import JsonList, parse_json_list
from uwm.wrapper.scores import paper_scores

FORMAT_VERSION = 2
NO_RECORD = "none"
"""What `%record` says in the wrapper of a page that had no records."""
NO_GRAMMAR: Productions = {"Page": ((Terminal.ANY,),)}

_MAX_BYTES = 200_000
_DIRECTIVES = ("uwm", "record", "field", "column", "usual", "example", "kind", "json", "key")
_ID_SELECTOR = re.compile(r'[^#"]*[^\s#"]#([\w-]+)')
_CELL_KINDS: dict[Datatype, CellKind] = {Datatype.LINK: "link", Datatype.IMAGE: "image"}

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
    json: JsonList | None = None
    """The data that holds the records, or that fills in what the visible ones lack."""
    kind: Literal["list", "item"] = "list"
    examples: Mapping[str, str] = field(default_factory=dict)
    """What it was taught. Running ignores them; repair tells by them which examples are new."""

    @property
    def is_json(self) -> bool:
        """Whether its records are members of an array, and so it has no grammar."""
        return self.json is not None and self.record == NO_RECORD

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
        is_visible = self.kind == "list" and not self.is_json
        return self.read(self.regions(page) if is_visible else [], page, locale, timeout)

    def read(
        self, regions: Sequence[Region], page: Page, locale: str | None, timeout: float
    ) -> list[Row]:
        """Do as `extract` does, given a visible list's regions. Other wrappers ignore them."""
        if self.kind == "item":
            return read_item(page, self.rules, self.positions, locale, timeout)
        if self.json and self.is_json:
            return self.json.rows(page, self.rules, locale, timeout)
        rows = read(regions, self.rules, self.positions, page, locale, timeout) if regions else []
        if self.json and self.json.keys:
            self.json.fill(rows, page, self.rules, locale, timeout)
        return rows

    def columns(self, html: Html, url: str | None = None) -> list[ListedColumn]:
        """Return the columns that a page's records have, and the attribute that took each."""
        page = as_page(html, url)
        regions = [] if self.is_json else self.regions(page)
        listed = list_columns(regions, self.rules, self.positions, page) if regions else []
        if not (self.json and self.json.keys):
            return listed
        wide = self.with_all_columns(page) if self.is_json else self
        rows, keys = wide.extract(page), wide.json.keys if wide.json else {}
        shown = {column.attribute for column in listed}
        for rule in wide.rules:
            values = [_as_text(row[rule.name]) for row in rows]
            if (
                rule.name in keys.keys() - shown
                and rule.datatype is not Datatype.TEXT
                and any(values)
            ):
                key, taker = print_key(keys[rule.name]), rule.name if rule in self.rules else None
                kind = _CELL_KINDS.get(rule.datatype, "text")
                listed.append(ListedColumn(rule.name, kind, key, values, [None] * len(rows), taker))
        return listed

    def with_all_columns(self, page: Page) -> Self:
        """Return the wrapper with an attribute for each column of a page that none has taken."""
        if self.json and self.is_json:
            keys = self.json.other_columns(page, self.rules)
            return replace(
                self, rules=with_columns(self.rules, keys), json=self.json.with_keys(keys)
            )
        others = {
            column.name: column.position
            for column in self.columns(page)
            if column.attribute is None and isinstance(column.position, Position)
        }
        positions = {**self.positions, **others}
        return replace(self, rules=with_columns(self.rules, others), positions=positions)

    def regions(self, page: Page) -> list[Region]:
        """Return the parts of a page that are its records, if they hold anything."""
        if self.json and self.is_json:
            return self.json.regions(page)
        if not page.holds_html:
            return []
        if self.kind == "item":
            return item_regions(page)
        page = self.json.view(page) if self.json else page
        if self.record:
            return self._find_records(page.root)
        return record_finder(self.productions, self.record_on(page))(page.root)

    def record_on(self, page: Page) -> str:
        """Return the record nonterminal for a page."""
        if self.record:
            return self.record
        scores = paper_scores(self.productions, page, self.rules) or {}
        return max(
            (name for name in scores if scores[name]), key=scores.__getitem__, default=NO_RECORD
        )

    @cached_property
    def _find_records(self) -> Callable[[Element], list[Region]]:
        return record_finder(self.productions, self.record or NO_RECORD)

    def __getstate__(self) -> dict[str, object]:
        # The compiled grammar consists of closures, which cannot be pickled.
        return {name: value for name, value in vars(self).items() if name != "_find_records"}

    def __str__(self) -> str:
        # Productions come last, so that a file cut short is refused for the one that it lacks.
        lines = [f"%uwm {FORMAT_VERSION}"]
        has_grammar = self.kind == "list" and not self.is_json
        lines += ["%kind item"] if self.kind == "item" else []
        lines += [f"%record {self.record}"] if self.record and has_grammar else []
        columns = {rule.name for rule in self.rules if is_added(rule)}
        lines += [
            f"%{'column' if name in columns else 'field'} {name} = {position}"
            for name, position in self.positions.items()
        ]
        lines += self.json.lines(columns) if self.json else []
        lines += [f"%example {name} = {_quoted(value)}" for name, value in self.examples.items()]
        lines += [f"%usual {' '.join(self.usual)}"] if self.usual else []
        lines += ["", print_productions(self.productions)] if has_grammar else []
        return "\n".join([*lines, ""])


def _as_text(value: Value) -> str | None:
    if isinstance(value, float):
        return f"{value:.15g}"
    return None if value is None else str(value)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def as_page(html: Html, url: str | None = None) -> Page:
    """Parse `html` unless it is parsed already."""
    if not isinstance(html, Page):
        return parse_page(html, url)
    return html.at(url) if url else html


def load_wrapper(path: str | PathLike[str], rules: Rules | None = None) -> Wrapper:
    """Read a wrapper from a file, to run with `rules`."""
    return parse_wrapper(read_text(Path(path), _MAX_BYTES), rules, origin=str(path))


def parse_wrapper(text: str, rules: Rules | None = None, origin: str = "") -> Wrapper:
    """Read a wrapper from text. A mistake raises PlacedError, which names `origin`."""
    reader = Reader("\n".join(text.removeprefix("\ufeff").splitlines()), origin)
    directives = reader.directives()
    _check_directives(directives, reader)
    data = parse_json_list([d for d in directives if d.name in ("json", "key")], reader.refuse)
    kind = _kind(directives, reader)
    has_grammar = kind == "list" and (data is None or any(d.name == "record" for d in directives))
    productions = reader.productions() if has_grammar else NO_GRAMMAR
    record = None if has_grammar else NO_RECORD
    positions: dict[str, Position] = {}
    columns: list[str] = []
    usual: list[str] = []
    is_format_1 = all(each.argument.startswith("1") for each in directives if each.name == "uwm")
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
            if not is_format_1 and (found := _ID_SELECTOR.match(directive.argument)):
                cause = f"# starts a comment. For an element's id, write [id={found[1]}]"
                reader.refuse(cause, directive.line, directive.column + found.start(1) - 1)
            positions[name] = position
            columns += [name] if directive.name == "column" else []
        elif directive.name == "usual":
            usual += words
    examples = dict(_example(each, reader) for each in directives if each.name == "example")
    rules = with_columns(rules or load_rules(), [*columns, *(data.columns if data else ())])
    return Wrapper(productions, record, rules, positions, tuple(usual), data, kind, examples)


def _kind(directives: list[Directive], reader: Reader) -> Literal["list", "item"]:
    kinds = [(d, d.argument.partition("#")[0].strip()) for d in directives if d.name == "kind"]
    for directive, kind in kinds:
        if kind not in ("list", "item"):
            reader.refuse("%kind is list or item", directive.line, directive.column)
    return "item" if kinds and kinds[-1][1] == "item" else "list"


def _example(directive: Directive, reader: Reader) -> tuple[str, str]:
    before, _, rest = directive.argument.partition("=")
    try:
        value, _ = json.JSONDecoder().raw_decode(rest.strip())
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, str) or not NAME.fullmatch(name := before.strip().lower()):
        cause = 'expected an attribute and a quoted value, as in %example town = "Leeds"'
        reader.refuse(cause, directive.line, directive.column)
    return name, value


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
