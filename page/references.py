"""Frameworks that store each value once and refer to it, turned back into plain nested data.

A value that is referred to twice is shared, and a reference that leads in a circle becomes None.
"""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress

from uwm.page.data import DECODER, Data, objects_in

_CACHE_ROOTS = ("ROOT_QUERY", "client:root")
_FLIGHT_ROW = re.compile(rb"([0-9a-f]{0,8}):(?:T([0-9a-f]{1,8}),|([^\n]*)\n?)")
_FLIGHT_REFERENCE = re.compile(r"\$[L@]?([0-9a-f]+(?::[^:]+)*)")
_LONGEST_CHAIN = 60
_SMALL = 100
_MOST_REPEATED = 500_000

VARIABLE = "\ue000"
"""Stands before a variable's name where a JavaScript literal has the variable as a value."""


class _Table:
    """Builds each entry once, on demand.

    Sharing lets a short text stand for data that is too large to walk, so once the large entries
    that are used again add up to _MOST_REPEATED, further uses of those give None.
    """

    def __init__(self, build: Callable[[Data], Data]) -> None:
        self._build = build
        self._built: dict[Hashable, tuple[Data, int]] = {}
        self._sizes = [0]  # of each entry that is being built, counted in references
        self._repeated = 0

    def __getitem__(self, key: Hashable) -> Data:
        if key in self._built:
            value, size = self._built[key]
            if size > _SMALL:
                self._repeated += size
                if self._repeated > _MOST_REPEATED:
                    return None
        elif len(self._sizes) > _LONGEST_CHAIN:
            return None
        else:
            self._built[key] = None, 1
            self._sizes.append(1)
            value, size = self._built[key] = self._build(key), self._sizes.pop()
        self._sizes[-1] += size
        return value


def has_cache(text: str) -> bool:
    """Whether a text may hold an Apollo or Relay cache. Walking its data would cost far more."""
    return any(root in text for root in _CACHE_ROOTS)


def resolved(data: Data, may_have_cache: bool) -> Data:
    """Return `data` without references of the kinds known here."""
    with suppress(RecursionError):
        if _is_flattened(data):
            return from_flattened(data)
        if isinstance(data, dict) and data.get("type") == "data" and "nodes" in data:  # SvelteKit
            nodes = (node["data"] for node in objects_in(data["nodes"]) if "data" in node)
            return [from_flattened(node) for node in nodes if _is_flattened(node)] or data
        if may_have_cache:
            for cache in [each for each in objects_in(data) if each.keys() & _CACHE_ROOTS]:
                _resolve_cache(cache)
    return data


def _resolve_cache(cache: dict[str, Data]) -> None:
    """Leave only the queries of an Apollo or Relay cache, each with its results in place."""

    def plain(value: Data) -> Data:
        if isinstance(value, list):
            return [plain(each) for each in value]
        if not isinstance(value, dict):
            return value
        if isinstance(keys := value.get("__refs"), list):
            return [entries[str(key)] for key in keys]
        if "__ref" in value or (value.get("type") == "id" and "id" in value):
            return entries[str(value.get("__ref") or value.get("id"))]
        fields: dict[str, Data] = {}
        for key, each in value.items():
            # A field is stored under its arguments, which differ from one page to the next.
            name = key.partition("(")[0] if "(" in key else key.partition(":{")[0]
            while name in fields:
                name += "_"
            fields[name] = plain(each)
        return fields

    entries = _Table(lambda key: plain(cache.get(key)))
    roots = {root: entries[root] for root in _CACHE_ROOTS if root in cache}
    cache.clear()
    cache.update(roots)


def _is_flattened(data: Data) -> bool:
    if not isinstance(data, list) or len(data) < 3:
        return False
    if isinstance(data[0], list):
        return data[0][1:] == [1] and "Reactive" in str(data[0][0])
    indexes = list(data[0].values()) if isinstance(data[0], dict) else []
    return (
        bool(indexes)
        and all(type(index) is int and index < len(data) for index in indexes)
        and not all(isinstance(each, dict) for each in data)
    )


def from_flattened(values: list[Data]) -> Data:
    """Rebuild what devalue (Nuxt 3, SvelteKit) or turbo-stream (React Router) wrote.

    Both write one array, whose objects and arrays hold the indexes of their members.
    """

    def member(index: Data) -> Data:
        return entries[index] if type(index) is int and 0 <= index < len(values) else None

    def name(key: str) -> str:
        return str(member(int(key[1:]))) if re.fullmatch(r"_\d{1,9}", key) else key

    def build(index: int) -> Data:
        match values[index]:
            case dict(fields):
                return {name(key): member(each) for key, each in fields.items()}
            case ["Set", *members]:
                return [member(each) for each in members]
            case ["Map" | "null", *pairs]:
                keys = (key if isinstance(key, str) else str(member(key)) for key in pairs[::2])
                return dict(zip(keys, map(member, pairs[1::2]), strict=False))
            case [str(), inner, *_]:  # a date, or a wrapper such as Vue's Ref
                return inner if isinstance(inner, str) else member(inner)
            case list(members):
                return [member(each) for each in members]
        return values[index]

    entries = _Table(build)
    return member(0)


def with_variables(data: Data, values: Mapping[str, Data]) -> Data:
    """Return `data` with each variable's value in its place."""

    def plain(value: Data) -> Data:
        if isinstance(value, dict):
            return {key: plain(each) for key, each in value.items()}
        if isinstance(value, list):
            return [plain(each) for each in value]
        return entries[value[1:]] if isinstance(value, str) and value[:1] == VARIABLE else value

    entries = _Table(lambda name: plain(values.get(name)))
    return plain(data)


def from_astro(data: Data) -> Data:
    """Drop the number that Astro puts before each value of an island's props to tell its type."""
    match data:
        case dict():
            return {key: from_astro(value) for key, value in data.items()}
        case [1, list(members)]:
            return [from_astro(member) for member in members]
        case [int(), value]:
            return from_astro(value)
        case [int()]:
            return None
    return data


def flight_props(stream: str) -> list[dict[str, Data]]:
    """Return the props of each client component in React's flight data, as Next.js sends it."""
    rows = dict(_flight_rows(stream.encode(errors="replace")))
    props: list[dict[str, Data]] = []

    def referred(text: str) -> Data:
        if not (reference := _FLIGHT_REFERENCE.fullmatch(text)):
            return text[1:] if text[1:2] == "$" else text[2:] if text[1:2] in ("D", "n") else None
        return entries[reference[1]]

    def plain(value: Data) -> Data:
        match value:
            case str():
                return referred(value) if value[:1] == "$" else value
            case dict():
                return {key: plain(each) for key, each in value.items()}
            case ["$", tag, _, dict(), *_]:
                given = {key: plain(each) for key, each in value[3].items()}
                given.pop("children", None)
                if given and str(tag).startswith("$"):
                    props.append(given)
                return None
            case list():
                return [plain(each) for each in value]
        return value

    entries = _Table(lambda key: plain(_flight_part(rows, key)))
    with suppress(RecursionError):
        for row in rows:
            entries[row]
    return props


def _flight_part(rows: dict[str, Data], reference: str) -> Data:
    """A reference is a row's id, and then a path within the row, as in `1a:props:items:0`."""
    row, *steps = reference.split(":")
    value = rows.get(row)
    for step in steps:
        if isinstance(value, list):
            index = 3 if step == "props" else int(step) if step.isdecimal() else len(value)
            value = value[index] if index < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def _flight_rows(stream: bytes) -> Iterator[tuple[str, Data]]:
    """A row is `id:JSON` up to the line's end, or `id:Tlength,text` with the length in bytes."""
    at = 0
    while row := _FLIGHT_ROW.search(stream, at):
        at = row.end()
        if row[2]:
            end = at + int(row[2], 16)
            text = stream[at:end].decode(errors="replace")
            yield row[1].decode(), "$" + text if text[:1] == "$" else text
            at = end
        elif row[3][:1] in (b"[", b"{", b'"'):
            with suppress(ValueError, RecursionError):
                yield row[1].decode(), DECODER.decode(row[3].decode(errors="replace"))
