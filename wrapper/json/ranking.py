"""The arrays of a page's data that might be its records, ranked by their signals."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from heapq import nlargest
from math import log
from typing import NamedTuple
from urllib.parse import urlsplit

from uwm.ontology import Datatype, Rules
from uwm.page import Page
from uwm.page.data import Data
from uwm.page.embedded import Embedded
from uwm.wrapper.json import words
from uwm.wrapper.json.arrays import arrays_in, heads_of, without_strangers
from uwm.wrapper.json.columns import Content, KeyColumn, key_columns
from uwm.wrapper.json.named import named_column
from uwm.wrapper.json.paths import Every, KeyPath, Where, members_at, print_path
from uwm.wrapper.json.structure import RecordStructure
from uwm.wrapper.json.trouble import says_empty
from uwm.wrapper.records.outline import spread


class ArraySignals(NamedTuple):
    """What is measured of an array. docs/json.md says the same at more length."""

    title: float
    """How surely each member has a title of its own."""
    link: float
    picture: float
    rules: float
    """How many of the domain's numbers each has, up to two."""
    width: float
    """The log of the number of columns whose values differ."""
    members: float
    """The log of the number of members."""
    name: float
    """1 if its key is a word for records, such as `results`."""
    side: float
    """How far its path says that it stands beside the records: facets, a menu, suggestions."""
    facet: float
    """1 if each member is little more than a label and a count."""
    piece: float
    """1 if it lies within something that is itself a record."""


ARRAY_WEIGHTS = ArraySignals(
    title=6.0,
    link=2.5,
    picture=1.0,
    rules=4.0,
    width=1.8,
    members=1.2,
    name=2.0,
    side=-8.0,
    facet=-6.0,
    piece=-7.0,
)
# A document was asked for its list. A page's scripts hold many lists, and often not the records.
_DOCUMENT_THRESHOLD = 6.0
_EMBEDDED_THRESHOLD = 13.5

_FEW = 5.0  # what it costs such a list to have only one or two members

_MEASURED = 14  # arrays
_SAMPLE = 6  # members
_MAY_BE_ASKED = words.GROUPING | {"review", "promotion", "faq", "photo", "image", "currency"}
_COLLECTION = frozenset({"collection", "by", "id", "entity", "map", "summary", "element", "array"})
_COUNT = frozenset({"count", "total", "hit", "selected", "checked", "cnt"})


@dataclass(eq=False)
class ArrayCandidate:
    """The members that one path leads to."""

    source: str
    path: KeyPath
    members: list[Data]
    page: Page
    signals: ArraySignals = field(init=False)
    score: float = 0.0
    heads: Sequence[str] = ()
    """The names of the cells, if the members are arrays and an array beside them has those."""

    @property
    def points(self) -> dict[str, float]:
        """What each signal adds to the score."""
        products = zip(ArraySignals._fields, ARRAY_WEIGHTS, self.signals, strict=True)
        return {name: round(weight * signal, 2) + 0.0 for name, weight, signal in products}

    @property
    def sample(self) -> str:
        """Some text of a typical member."""
        columns = key_columns(self.members[len(self.members) // 2 :][:1])
        return " ".join(column.texts[0] for column in columns if column.is_for_people)[:120]

    def __str__(self) -> str:
        return f"{self.source} {print_path(self.path)}".rstrip()

    @cached_property
    def names(self) -> list[str]:
        """The keys that lead to it."""
        steps = (s.value if isinstance(s, Where) and s.is_equal else s for s in self.path)
        return [step for step in steps if isinstance(step, str)]

    @property
    def name(self) -> str:
        """Its own key."""
        return "".join(self.names[-1:])

    def structure_of(self, records: Sequence[Data]) -> RecordStructure:
        """Return the columns of some of its members."""
        return RecordStructure(key_columns(records, self.heads), self.page, self.name)


def rank_arrays(data: Iterable[Embedded], page: Page, rules: Rules) -> list[ArrayCandidate]:
    """Return the candidates, best first. Those with a score above 0 would do."""
    sources = defaultdict(list)
    for name, value in data:
        sources[name].append(value)
    found = [
        ArrayCandidate(name, path, members, page)
        for name, values in sources.items()
        for path, members in arrays_in(values)
    ]
    asked = {*words.key_words(urlsplit(page.url or "").path[-100:])} if page.data else set()
    if page.data and not says_empty(page.data):
        # An answer with a single list is about that, even if it is one of cities or reviews.
        tops = [each for each in found if len(each.names) == len(found[0].names)]
        asked |= _MAY_BE_ASKED.intersection(words.key_words(tops[0].name) if len(tops) == 1 else ())
    candidates = nlargest(_MEASURED, found, key=lambda each: _promise(each, asked))
    threshold = _EMBEDDED_THRESHOLD if page.data is None else _DOCUMENT_THRESHOLD
    for candidate in candidates:
        candidate.path = without_strangers(candidate.path, candidate.members)
        candidate.members = members_at(sources[candidate.source], candidate.path)
        candidate.heads = heads_of(sources[candidate.source], candidate.path, candidate.members)
        candidate.signals = _measure(candidate, rules, asked)
    for candidate in candidates:
        piece = any(_is_piece(candidate, other) for other in candidates)
        signals = candidate.signals._replace(piece=float(piece))
        candidate.score = (
            sum(w * s for w, s in zip(ARRAY_WEIGHTS, signals, strict=True)) - threshold
        )
        candidate.signals = signals
        if page.data is None and len(candidate.members) < 3:
            candidate.score -= _FEW if Every.MEMBER in candidate.path[-1:] else 2 * _FEW
    return sorted(candidates, key=lambda candidate: -candidate.score)


def _promise(candidate: ArrayCandidate, asked: set[str]) -> float:
    """A rough score that costs little."""
    sample = spread(candidate.members, 3)
    size = max(_size(member, 3) for member in sample)
    lists = sum(isinstance(step, Every) for step in candidate.path)
    side = _side(candidate, asked)
    return 2 * log(min(size + 1, 30)) + log(min(len(candidate.members), 30)) - 3 * side - lists / 2


def _size(value: Data, depth: int) -> int:
    if not isinstance(value, dict | list):
        return bool(value)
    inner = value.values() if isinstance(value, dict) else value[: 20 if depth == 3 else 1]
    return sum(_size(each, depth - 1) for each in inner) if depth else 1


def _side(candidate: ArrayCandidate, asked: set[str]) -> float:
    """A side list's own key counts in full. `category.products` are records all the same."""
    shares = [0.0]
    for at, name in enumerate(reversed([candidate.source, *candidate.names])):
        spoken = words.key_words(name)
        side = words.SIDE_LIST.intersection(spoken) - asked
        if len(spoken) > 1 or name == candidate.source:
            side -= {"variant", "config", "setting"}
        if side - words.GROUPING:
            shares.append(1.0 if at < 2 else 0.6)
        elif side and at == 0 and spoken[-1] not in (words.RECORD | {"detail"}) - {"list"}:
            shares.append(0.7)
    return max(shares)


def _measure(candidate: ArrayCandidate, rules: Rules, asked: set[str]) -> ArraySignals:
    structure = candidate.structure_of(spread(candidate.members, _SAMPLE))
    own = [column for column in structure.columns if not column.is_one_of_many]
    width = sum(column.filled > 0.5 and column.variety > 0 for column in own[:80])
    numeric = (rule for rule in rules if rule.datatype.stored is Datatype.NUMBER)
    named = [found.column for rule in numeric if (found := named_column(rule, structure))]
    title = min(structure.title.score / 7, 1) if structure.title else 0
    if structure.title and structure.title.column.is_one_of_many:
        title /= 4  # It is the title of the first in a list that the member holds.
    if title < 0.8 and named and structure.vehicle_parts:
        title = 0.8
    said = [word for name in candidate.names[-2:] for word in words.key_words(name)]
    last = [word for word in said if word not in _COLLECTION] or ["data"] * bool(
        candidate.page.data
    )
    return ArraySignals(
        title=title,
        link=float(structure.link is not None),
        picture=float(structure.image is not None),
        rules=min(sum(_weight(column) / n for n, column in enumerate(named, start=1)), 1.5),
        width=log(min(width + 1, 20)),
        members=log(min(len(candidate.members), 30) or 1),
        name=float(bool(last) and last[-1] in words.RECORD | {"data", "node", "content"}),
        side=_side(candidate, asked),
        facet=float(len(own) < 12 and not named and any(map(_is_count, own))),
        piece=0.0,
    )


def _weight(column: KeyColumn) -> float:
    is_borrowed = column.is_one_of_many and any(
        words.RECORD.intersection(words.key_words(name)) - {"offer", "item"}
        for name in column.names[:-1]
    )
    return 0 if is_borrowed or not column.texts else 1


def _is_count(column: KeyColumn) -> bool:
    is_figure = len(column.path) == 1 and column.content in (Content.NUMBER, Content.FLAG)
    return is_figure and bool(column.words & _COUNT)


def _is_piece(inner: ArrayCandidate, outer: ArrayCandidate) -> bool:
    is_within = inner.names[: len(outer.names)] == outer.names and inner.names != outer.names
    if not (is_within and inner.source == outer.source and len(outer.members) > 1):
        return False
    if len(inner.members) == len(outer.members) and not any(
        words.key_words(name)[-1:] == ("variant",) for name in inner.names
    ):
        return False
    a, b = inner.signals, outer.signals
    if not words.PIECE.isdisjoint(words.key_words(inner.name)[-1:]) and b.title and not b.side:
        return b.link > a.link or b.width >= a.width or a.title < 0.9
    is_richer = b.width >= a.width - 0.3 or (b.rules > 0 and b.link > a.link)
    return b.title > 0.8 and b.side == 0 and b.rules >= a.rules and is_richer
