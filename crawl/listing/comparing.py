"""Comparing records during a crawl: with those of its other pages, and with the stored ones.

The store decides what is new or changed. These quicker tests only decide what is fetched.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

from uwm.config import Source
from uwm.ontology import Datatype, Rules, Value
from uwm.store import Store
from uwm.store.records.titles import without_label, without_times

Key = TypeVar("Key", bound=Hashable)
_Row = Mapping[str, Value]

_PER_VIEW = (Datatype.TEXT, Datatype.IMAGE, Datatype.LINK)
# If more pages than this share links with later ones, then links on this site usually cover
# several records, as in a cinema's programme.
_MOST_PAGES = 3


def steady_values(row: _Row, rules: Rules) -> tuple[Value, ...]:
    """Those of a record's values that stay the same from view to view."""
    return tuple(row.get(rule.name) for rule in rules if rule.datatype not in _PER_VIEW)


def lasting_values(row: _Row, rules: Rules) -> dict[str, Value]:
    """Those that also stay the same from crawl to crawl, which "3 hours ago" does not."""
    changing = (*_PER_VIEW, Datatype.TITLE, Datatype.DATE)
    return {rule.name: row.get(rule.name) for rule in rules if rule.datatype not in changing}


def plain_title(row: _Row, rules: Rules) -> str | None:
    """A record's title without "Featured:" or "3 hours ago"."""
    title = next((row.get(rule.name) for rule in rules if rule.datatype is Datatype.TITLE), None)
    return without_times(without_label(str(title), ())) if title else None


def record_key(row: _Row, rules: Rules) -> Hashable:
    """The same for a record that a crawl meets twice."""
    return str(row["link"]), steady_values(row, rules), None if row["link"] else row.get("text")


def page_key(rows: Sequence[_Row], rules: Rules) -> int:
    """The same for two pages that hold the same records, in any order."""
    records = {(str(row["link"]), steady_values(row, rules)) for row in rows}
    # A link may differ at each view, so it counts only where nothing else tells rows apart.
    for steady in (
        {values for _, values in records if any(isinstance(value, str) for value in values)},
        {(link.partition("?")[0], values) for link, values in records},
    ):
        if len(steady) == len(records) > 1:
            return hash(frozenset(steady))
    return hash(frozenset(records))


def changed_later(pages: Mapping[Key, Sequence[_Row]], rules: Rules) -> dict[Key, set[Value]]:
    """Return the links that a later page shows with other values, by the earlier page.

    In a list sorted by price, a flat that gets dearer is met twice, with two prices. That looks
    just like one link that covers two records, until the earlier page is read again.
    """
    last = {row["link"]: (page, row) for page, rows in pages.items() for row in rows}
    found = defaultdict(set)
    for page, rows in pages.items():
        for row in rows:
            last_page, last_row = last[row["link"]]
            is_met_again = row["link"] and last_page != page
            if is_met_again and steady_values(last_row, rules) != steady_values(row, rules):
                found[page].add(row["link"])
    return found if len(found) <= _MOST_PAGES else {}


class StoredRecords:
    """A source's current rows. They are read when first needed, which in most crawls is never."""

    def __init__(self, source: Source, store: Store, rules: Rules) -> None:
        self._source = source
        self._store = store
        self._rules = rules

    def __iter__(self) -> Iterator[dict[str, Value]]:
        yield from self._rows

    def mentions(self, link_or_title: Value) -> bool:
        """Whether a stored record has this link or this plain title."""
        return link_or_title in self._by_link_or_title

    def has_unchanged(self, row: _Row) -> bool:
        """Whether the record is stored with these values. Details may have filled missing ones."""
        values = lasting_values(row, self._rules).items()
        marks = self._marks(row)
        alike = [old for mark in marks for old in self._by_link_or_title.get(mark, ())]
        return any(
            all(value is None or value is False or old.get(name) == value for name, value in values)
            for old in (alike if marks else self._rows)
        )

    @cached_property
    def _rows(self) -> list[dict[str, Value]]:
        return list(self._store.history.rows(self._source.relation, source=self._source.name))

    @cached_property
    def _by_link_or_title(self) -> dict[Value, list[dict[str, Value]]]:
        index = defaultdict(list)
        for row in self._rows:
            for mark in self._marks(row):
                index[mark].append(row)
        return index

    def _marks(self, row: _Row) -> list[Value]:
        return [mark for mark in (row.get("link"), plain_title(row, self._rules)) if mark]
