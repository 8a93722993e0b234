"""The arrays of a page's data that might be its records, ranked by their signals."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from heapq import nlargest
from math import log
from typing import NamedTuple
from urllib.parse import urlsplit

from uwm.ontology import Datatype, Rules
from uwm.page import Page
from uwm.page.data import Data, unpacked
from uwm.page.embedded import Embedded
from uwm.wrapper.json import words
from uwm.wrapper.json.columns import Content, KeyColumn, key_columns
from uwm.wrapper.json.named import named_column
from uwm.wrapper.json.paths import Every, KeyPath, Where, members_at, print_path, select
from uwm.wrapper.json.structure import RecordStructure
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

_MOST_PATHS = 20_000
_DEEPEST = 30
_WALKED = 200  # values at one path
_MEASURED = 14  # arrays
_SAMPLE = 6  # members
_GENERATED = re.compile(r".*(?:\d{3}|[({/?=]|\d.*[a-z].*\d).*|\d+", re.DOTALL)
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
        for path, members in _arrays(values)
    ]
    asked = {*words.key_words(urlsplit(page.url or "").path[-100:])} if page.data else set()
    candidates = nlargest(_MEASURED, found, key=lambda each: _promise(each, asked))
    threshold = _EMBEDDED_THRESHOLD if page.data is None else _DOCUMENT_THRESHOLD
    for candidate in candidates:
        candidate.path = _without_strangers(candidate.path, candidate.members)
        candidate.members = members_at(sources[candidate.source], candidate.path)
        candidate.heads = _heads(sources[candidate.source], candidate)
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


def containers_in(tops: list[Data]) -> Iterator[tuple[KeyPath, list[Data]]]:
    """Yield each path to objects or arrays, with some of them. What a path leads to is pooled."""
    queue: list[tuple[KeyPath, list[Data]]] = [((), tops)]
    for path, values in queue:  # The list grows as it is read.
        yield path, values
        if len(path) < _DEEPEST and len(queue) < _MOST_PATHS:
            objects = [value for value in values if type(value) is dict]
            queue += _steps(path, objects, [value for value in values if type(value) is list])


def _arrays(tops: list[Data]) -> Iterator[tuple[KeyPath, list[Data]]]:
    """Yield each path to objects or rows that repeat."""
    for path, values in containers_in(tops):
        objects = [value for value in values if type(value) is dict]
        is_repeated = isinstance(path[-1], Every | Where) if path else len(tops) > 1
        is_rows = bool(values) and is_repeated and not objects and all(map(_is_row, values[:3]))
        if (objects and (is_repeated or (len(tops) > 1 and len(path) <= 2))) or is_rows:
            yield path, objects or values


def _is_row(value: Data) -> bool:
    return type(value) is list and sum(isinstance(cell, str) for cell in value) > 1


def _steps(
    path: KeyPath, objects: list[dict[str, Data]], arrays: list[list[Data]]
) -> Iterator[tuple[KeyPath, list[Data]]]:
    if members := _containers(member for array in arrays for member in array):
        if groups := _sections(members):
            yield from (((*path, where), group) for where, group in groups.items())
        else:
            yield (*path, Every.MEMBER), members
    by_key: dict[str | Every, list[Data]] = defaultdict(list)
    for each in objects:
        is_map = _is_map(each)
        for key, value in each.items():
            if type(value) in (dict, list) or (
                type(value) is str and value[:2] in ('{"', "[{", "[[")
            ):
                by_key[Every.VALUE if is_map or _GENERATED.fullmatch(key) else key].append(value)
    yield from (((*path, key), _containers(values)) for key, values in by_key.items())


def _containers(values: Iterable[Data]) -> list[Data]:
    found = [each for each in map(unpacked, values) if each and type(each) in (dict, list)]
    return list(spread(found, _WALKED))


def _is_map(value: dict[str, Data]) -> bool:
    """Whether an object holds like things, each under its id or slug."""
    first = next(iter(value.items()), ("", None))
    return (
        type(first[1]) is dict
        and len(value) > 1
        and all(type(each) is dict and key in each.values() for key, each in value.items())
    )


def _sections(members: list[Data]) -> dict[Where, list[Data]]:
    """Tell apart the typed sections of a page's layout, if one of them is a side list."""
    if type(members[0]) is not dict or len(members) > 40:
        return {}
    for key in filter(words.TYPE_KEY.fullmatch, members[0]):
        groups = defaultdict(list)
        for member in members:
            if type(member) is dict and isinstance(member.get(key), str):
                groups[Where(key, member[key])].append(member)
        is_side = [not words.SIDE_LIST.isdisjoint(words.key_words(each.value)) for each in groups]
        if any(is_side) and max(map(len, groups.values())) <= 3:
            return groups
    return {}


def _without_strangers(path: KeyPath, members: list[Data]) -> KeyPath:
    """Narrow a path so that it leaves out members of another type and build, such as adverts."""
    objects = [member for member in members if type(member) is dict]
    for key in filter(words.TYPE_KEY.fullmatch, objects[len(objects) // 2] if objects else ()):
        groups = defaultdict(list)
        for each in objects:
            groups[str(each.get(key))].append(each)
        main = max(groups, key=lambda name: len(groups[name]))
        usual = {name for each in groups[main][:9] for name, value in each.items() if value}
        strangers = [
            name
            for name, group in groups.items()
            if name != main
            and key in group[0]
            and (_is_unlike(group[0], usual) or _is_advert(name, main))
        ]
        if not strangers or not isinstance(groups[main][0].get(key), str):
            continue
        if path[-1:] != (Every.MEMBER,):
            return path if path and isinstance(path[-1], Where) else (*path, Where(key, main))
        return (*path[:-1], *(Where(key, name, is_equal=False) for name in strangers[:5]))
    return path


def _is_unlike(member: dict[str, Data], usual: set[str]) -> bool:
    """One that only wraps a record under another key, as `{type, project}` does, is alike."""
    own = {name for name, value in member.items() if value}
    return len(own & usual) < 0.4 * len(own | usual) and len(own | usual) > 4


def _is_advert(name: str, main: str) -> bool:
    return bool({*words.key_words(name)} - {*words.key_words(main)} & words.ADVERT)


def _heads(sources: list[Data], candidate: ArrayCandidate) -> list[str]:
    row = next(iter(candidate.members), None)
    holders = select(sources, candidate.path[:-2])[:1] if type(row) is list else []
    for beside in (v for holder in holders if type(holder) is dict for v in holder.values()):
        if type(beside) is list and len(beside) == len(row or ()):
            names = [each.get("name") if type(each) is dict else each for each in beside]
            if all(isinstance(name, str) for name in names):
                return list(map(str, names))
    return []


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
        elif side and at == 0 and spoken[-1] not in words.RECORD - {"list"}:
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
    is_richer = b.width >= a.width - 0.3 or (b.rules > 0 and b.link > a.link)
    return b.title > 0.8 and b.side == 0 and b.rules >= a.rules and is_richer
