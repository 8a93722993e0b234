"""The JSON part of a wrapper: which array holds the records, and the key of each attribute."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NoReturn, Self

from uwm.errors import PlacedError
from uwm.ontology import Datatype, Rule, Rules
from uwm.ontology.naming import plain_words
from uwm.ontology.relations import NAME, attributes_of, money_attributes
from uwm.ontology.rules import MATCH_SECONDS
from uwm.page import Page
from uwm.page.data import Data
from uwm.page.data_tree import data_tree
from uwm.page.embedded import data_named
from uwm.wrapper.fields import Region
from uwm.wrapper.json.choosing import KeyChooser
from uwm.wrapper.json.keys import Key, print_key
from uwm.wrapper.json.notation import parse_key, parse_path
from uwm.wrapper.json.paths import KeyPath, members_at, print_path, select
from uwm.wrapper.json.reading import TEXT, KeyReader, Row
from uwm.wrapper.json.trouble import missing_list


@dataclass(frozen=True)
class JsonList:
    """Reads the records of one site's data."""

    source: str
    """The name of the data, as `embedded_data` gives it."""
    path: KeyPath
    keys: Mapping[str, Key] = field(default_factory=dict)
    columns: tuple[str, ...] = field(default=(), compare=False)
    """The attributes that its file declares as `column`s, so that they need no rule."""

    def records(self, page: Page) -> list[Data]:
        """Return the members of the array."""
        return members_at(data_named(page, self.source), self.path)

    def rows(self, page: Page, rules: Rules, locale: str | None, timeout: float) -> list[Row]:
        """Return a row for each record. A rule that has no key gets one on the spot."""
        return self.read(self.records(page), page, rules, locale, timeout)

    def read(
        self, records: Sequence[Data], page: Page, rules: Rules, locale: str | None, timeout: float
    ) -> list[Row]:
        """Return the rows of some of a page's records."""
        if not rules:
            return []
        reader, keys = KeyReader(page, locale, timeout), self.keys
        if records and (unplaced := [rule for rule in rules if _lacks_key(rule, keys)]):
            keys = {**KeyChooser(records, reader, rules).keys(tuple(unplaced)), **keys}
        rows = reader.rows(records, rules, keys)
        # Adverts and headings share the records' array, but not their keys.
        names = _identifying(rules, keys) or [rule.name for rule in rules]
        return [row for row in rows if row[names[0]] or any(row[name] for name in names)]

    def fill(
        self, rows: list[Row], page: Page, rules: Rules, locale: str | None, timeout: float
    ) -> None:
        """Give rows from the visible list the values that only their JSON records have."""
        if rows and self.keys:
            self.fill_from(self.records(page), rows, page, rules, locale, timeout)

    def fill_from(
        self,
        records: Sequence[Data],
        rows: list[Row],
        page: Page,
        rules: Rules,
        locale: str | None,
        timeout: float,
    ) -> None:
        """Do as `fill` does, with records that are decoded already."""
        keyed = tuple(rule for rule in rules if self.keys.get(rule.name))
        names = _identifying(keyed, self.keys)
        others = self.read(records, page, keyed, locale, timeout) if names else []
        with_sum = money_attributes(rules)
        for row, at in zip(rows, pair_rows(rows, others, names), strict=True):
            for rule in keyed if at is not None else ():
                if at is not None and row.get(rule.name) is None:
                    filled = filter(None, (rule.name, *with_sum.get(rule.name, ())))
                    row.update({name: others[at][name] for name in filled})

    def regions(self, page: Page) -> list[Region]:
        """Return the records as parts of a tree, for showing them."""
        items = data_tree(self.records(page)).iterfind("body/ul/li")
        return [Region.of(item) for item in items]

    def view(self, page: Page) -> Page:
        """Return what the wrapper's grammar reads. With no keys, that is the HTML at the path."""
        if self.keys:
            return page
        return Page(data_tree(select(data_named(page, self.source), self.path)), page.base)

    def trouble(self, page: Page) -> str | None:
        """For a page that gave no rows, say why that cannot be taken for an empty list."""
        if self.records(page):
            return f"The members of {self} no longer have the wrapper's keys."
        return missing_list(page, self.source, self.path)

    def other_columns(self, page: Page, rules: Rules) -> dict[str, Key]:
        """Return a name and a key for each column that says something and no attribute has."""
        chooser = KeyChooser(self.records(page), KeyReader(page, None, MATCH_SECONDS), rules)
        taken = [key for name, key in self.keys.items() if name != TEXT]
        return chooser.others(taken, attributes_of(rules))

    def with_keys(self, keys: Mapping[str, Key]) -> Self:
        """Return the same list with further attributes."""
        return replace(self, keys={**self.keys, **keys})

    def lines(self, columns: Container[str] = ()) -> list[str]:
        """Return its lines of a wrapper file. `columns` are the attributes that have no rule."""
        return [f"%json {self}"] + [
            f"%key {'column ' * (name in columns)}{name} = {print_key(key)}"
            for name, key in self.keys.items()
        ]

    def __str__(self) -> str:
        return f"{self.source} {print_path(self.path)}".rstrip()


def _lacks_key(rule: Rule, keys: Mapping[str, Key]) -> bool:
    if rule.datatype in (Datatype.TEXT, Datatype.BOOLEAN):
        return TEXT not in keys
    return rule.name not in keys


def _identifying(rules: Rules, keys: Mapping[str, Key]) -> list[str]:
    kinds = (Datatype.LINK, Datatype.TITLE)
    return [r.name for kind in kinds for r in rules if r.datatype is kind and keys.get(r.name)]


def pair_rows(rows: Sequence[Row], others: Sequence[Row], names: Sequence[str]) -> list[int | None]:
    """Return, for each row, the index of the only other one with its link, or else its title."""
    found: list[int | None] = [None] * len(rows)
    for name in names:
        for form in (str, lambda value: plain_words(str(value).partition("?")[0])):
            index: dict[str, int | None] = {}
            for at, other in enumerate(others):
                if other[name]:
                    index[form(other[name])] = None if form(other[name]) in index else at
            found = [
                index.get(form(row[name])) if at is None and row.get(name) else at
                for row, at in zip(rows, found, strict=True)
            ]
    return found


def parse_json_list(
    directives: Iterable[tuple[str, str, int, int]], refuse: Callable[[str, int, int], NoReturn]
) -> JsonList | None:
    """Read a file's `%json` and `%key` lines, each a name, an argument, a line and a column."""
    found = None
    for name, argument, line, column in sorted(directives, key=lambda each: each[0] != "json"):
        head, separator, rest = argument.partition(" " if name == "json" else "=")
        attribute = head.strip().lower().removeprefix("column ").strip()
        if name == "json" and (found or not head):
            refuse("a wrapper has one %json, as in %json document results[]", line, 1)
        if name == "key" and not (separator and NAME.fullmatch(attribute)):
            refuse(
                "expected an attribute and its key, as in %key price = offer.price", line, column
            )
        try:
            if name == "json":
                found = JsonList(head, parse_path(rest))
            elif found:
                columns = found.columns + (attribute,) * (len(head.split()) > 1)
                found = replace(found, columns=columns).with_keys({attribute: parse_key(rest)})
            else:
                refuse("%key needs a line such as %json document results[]", line, 1)
        except PlacedError as error:
            if error.text != rest:
                raise
            refuse(error.cause, line, column + len(head) + error.column)
    return found
