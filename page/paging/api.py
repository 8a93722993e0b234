"""Paging in JSON: a next address, a cursor, a page number or an offset, and the list's length.

Only the fields beside the list count, since facets and the records themselves have totals and
cursors too. Names are compared in lower case and without punctuation.
"""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from uwm.page.paging.addresses import PAGE_WORDS
from uwm.page.paging.requests import PageRequest, Parameter
from uwm.page.paging.steps import Extent, ListPage, NextStep, Way

_GROUP = re.compile(r".*(?:meta|pag(?:e|in)|info|links|cursor|next|total|summary|stats).*")
_HAS_MORE = re.compile(r"(?:has|is)(?:more|next)\w*|more(?:results|items|pages|available)?")
_IS_LAST = re.compile(r"islast(?:page)?|last(?:page)?|done")
_NEXT = re.compile(r"(?:odata)?next(?:page|records|results)?(?:url|uri|link|href|path)?")
_CURSOR_STEMS = r"cursor(?:mark)?|(?:page|pagination|continuation|next)token|continuation|scrollid"
_CURSOR = re.compile(
    rf"(?:next|end)?(?:page)?(?:{_CURSOR_STEMS})|(?:search|starting)?after|next(?:key|id)?"
)
_PAGE = re.compile(
    rf"(?:cur|current)?(?:{PAGE_WORDS}|page)(?:number|num|no|nr|index|idx)?|pagecurrent"
)
_OFFSET = re.compile(
    r"(?:page|results?|row)?(?:offset|skip|start(?:index|at|row|record|position)?)|from|firstresult"
)
_PAGE_COUNT = re.compile(
    r"(?:total|nb|num|numberof|max)?pages|(?:total)?pages?count|(?:last|max|total)page"
)
_THINGS = (
    r"(?:count|(?:result|item|hit|element|record|row|job|product)s?|found|entries|size|matches)"
)
_TOTAL = re.compile(
    rf"(?:estimated)?total{_THINGS}{{0,2}}|(?:nb|num|numberof|noof){_THINGS}|{_THINGS}(?:total|found)"
)
_LOOSE_TOTAL = re.compile(rf"{_THINGS}?count|odatacount|found|hits")  # or the count on this page
_GRAPHQL_CURSOR = re.compile(r"\b(?:after|cursor)\s*:\s*\$(\w+)")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_MOST_OBJECTS = 2000
_FEW = 3  # An array this short may be a batch of answers, with the list inside one.
_LARGEST_OFFSET = 100_000  # `from` and `start` may also be times.


class _Field(NamedTuple):
    name: str
    key: str
    """The name as it is written."""
    value: Any


class ApiPaging:
    """The paging of one page's JSON."""

    def __init__(self, data: Any, listed: ListPage) -> None:
        self._listed = listed
        self._request = listed.request
        self._parameters = listed.request.parameters()
        found = _find_list(data, listed.count)
        self.has_list = found is not None
        self.length, holders = found or (
            listed.count or 0,
            [data] if isinstance(data, dict) else [],
        )
        """That of the list's array, which may hold adverts too."""
        self._fields = [found for holder in reversed(holders) for found in _fields(holder)]

    def next_step(self) -> NextStep | None:
        """Return how to get the next page, or None if there is none or no way to tell."""
        if self._flag() is False:
            return None
        if request := self.next_address() or self._by_cursor():
            return NextStep(Way.CURSOR, (request,))
        extent = self.extent()
        is_end = not extent.has_more if extent else self._has_empty_next()
        requests = [] if is_end else self._by_counter(is_promised=extent is not None)
        return NextStep(Way.COUNTER, tuple(dict.fromkeys(requests))) if requests else None

    def extent(self) -> Extent | None:
        """Return what the data says of the list's length."""
        flag, pages, total = self._flag(), self._number(_PAGE_COUNT), self._total()
        if flag is not None:
            return Extent("that there is more", flag)
        if pages and (page := self._page_from_one()) is not None:
            return Extent(f"that there are {pages:,} pages", page < pages, total)
        if total is None:
            return None
        offset = self._sent(_OFFSET)
        # The records are fewer than the array's members if some of those are adverts.
        before = self._listed.before * self.length / (self._listed.count or self.length or 1)
        reached = (int(offset.value) if offset else round(before)) + self.length
        return Extent(f"that there are {total:,} records", reached < total, total)

    def next_address(self) -> PageRequest | None:
        for field in self._named(_NEXT):
            is_address = isinstance(field.value, str) and _is_address(field.value)
            if is_address and (url := self._listed.page.link(field.value)):
                # A search that is posted needs its body again, unless the address replaces it.
                if urlsplit(url).path == urlsplit(self._request.url).path:
                    return replace(self._request, url=url)
                return PageRequest(url)
        return None

    def _by_cursor(self) -> PageRequest | None:
        sent = next(
            (each for each in self._parameters if _CURSOR.fullmatch(_name(each.name))), None
        )
        # A bare `cursor` may be this page's own, so one that says that it is the next comes first.
        fields = sorted(self._named(_CURSOR), key=lambda field: field.name == "cursor")
        fields += [field for field in self._named(_OFFSET) if _is_token(field.value)]
        fields += [field for field in self._named(_NEXT) if _is_token(field.value)]
        if not fields or not fields[0].value or isinstance(fields[0].value, bool):
            return None
        name, key, cursor = fields[0]
        if name == "next" and not sent and _whole(cursor) is not None:
            return None  # It is a page number or an offset.
        same = next((each for each in self._parameters if _name(each.name) == name), None)
        return self._request.with_parameter(
            (sent or same or self._new(_cursor_name(key)))._replace(value=cursor)
        )

    def _by_counter(self, is_promised: bool) -> list[PageRequest]:
        given = self._number(_NEXT) or self._number(re.compile("next(?:offset|start|pagenumber)"))
        if sent := self._sent(_PAGE) or self._sent(_OFFSET):
            step = 1 if _PAGE.fullmatch(_name(sent.name)) else self.length
            number = given or int(sent.value) + step
            value = str(number) if isinstance(sent.value, str) else number
            return [self._request.with_parameter(sent._replace(value=value))]
        if not (is_promised or given):
            return []
        return [self._request.with_parameter(self._new(*each)) for each in self._guesses(given)]

    def _guesses(self, given: int | None) -> Iterator[tuple[str, int]]:
        """Most APIs give a parameter back under its own name."""
        for field in self._named(_OFFSET):
            if (offset := _whole(field.value)) is not None:
                yield from ((key, offset + self.length) for key in (field.key, "offset", "start"))
                return
        for field in self._named(_PAGE):
            if (page := _whole(field.value)) is not None:
                keys = (field.key, "page", field.key.lower())
                yield from (
                    (key, page + 1) for key in (keys if "_" not in keys[0] else keys[1::-1])
                )
                return
        counters = [
            ("page", self._listed.number + 1),
            ("offset", self._listed.before + self.length),
        ]
        yield from sorted(counters, key=lambda counter: counter[1] != given)

    def _new(self, name: str, value: Any = None) -> Parameter:
        """Return a parameter that the request lacks, in the place where its others are."""
        sent = [each for each in self._parameters if each.in_body]
        for query in (each for each in sent if each.name == "query"):
            if variable := _GRAPHQL_CURSOR.search(str(query.value)):
                return Parameter((*query.path[:-1], "variables", variable[1]), value, in_body=True)
        if any(each.path[0] == "variables" for each in sent):
            return Parameter(("variables", name), value, in_body=True)
        return Parameter((name,), value, in_body=bool(sent) and isinstance(sent[0].path[0], str))

    def _flag(self) -> bool | None:
        flags = [field.value for field in self._named(_HAS_MORE) if isinstance(field.value, bool)]
        flags += [
            not field.value for field in self._named(_IS_LAST) if isinstance(field.value, bool)
        ]
        return flags[0] if flags else None

    def _has_empty_next(self) -> bool:
        fields = self._named(_NEXT)
        return bool(fields) and not any(field.value for field in fields)

    def _total(self) -> int | None:
        total, loose = self._number(_TOTAL), self._number(_LOOSE_TOTAL)
        if total is None and loose is not None and loose > self.length:
            return loose
        return total

    def _page_from_one(self) -> int | None:
        sent = self._sent(_PAGE)
        page = int(sent.value) if sent else self._number(_PAGE)
        return page and max(page, self._listed.number) if page != 0 else self._listed.number

    def _sent(self, names: re.Pattern[str]) -> Parameter | None:
        for each in self._parameters:
            number = _whole(each.value)
            # JSON may say {"page": {"number": 2}}, as a query says page[number]=2.
            named = (_name(each.name), _name("".join(map(str, each.path[-2:]))))
            if number is not None and number < _LARGEST_OFFSET and any(map(names.fullmatch, named)):
                return each
        return None

    def _number(self, names: re.Pattern[str]) -> int | None:
        numbers = (_whole(field.value) for field in self._named(names))
        return next((number for number in numbers if number is not None), None)

    def _named(self, names: re.Pattern[str]) -> list[_Field]:
        return [field for field in self._fields if names.fullmatch(field.name)]


def _find_list(data: Any, count: int | None) -> tuple[int, list[dict[str, Any]]] | None:
    """Return the length of the array that best fits `count`, and the objects that it lies in."""
    arrays: list[tuple[int, list[dict[str, Any]]]] = []
    pending: deque[tuple[Any, list[dict[str, Any]]]] = deque([(data, [])])
    for _ in range(_MOST_OBJECTS):
        if not pending:
            break
        value, holders = pending.popleft()
        if isinstance(value, dict):
            inner = [*holders, value]
            pending += [(each, inner) for each in value.values() if isinstance(each, dict | list)]
        elif value and isinstance(value[0], dict | list):
            arrays.append((len(value), holders))
            pending += [
                (each, holders)
                for each in value[:_FEW]
                if len(value) <= _FEW and isinstance(each, dict | list)
            ]
    fitting = [array for array in arrays if count and count <= array[0] <= 2 * count + _FEW]
    if fitting:
        return min(fitting, key=lambda array: array[0])
    if arrays and count is None:
        return max(arrays, key=lambda array: array[0])
    return None


def _fields(holder: dict[str, Any], group: str = "", depth: int = 0) -> Iterator[_Field]:
    """Yield an object's plain values, and then those of its groups such as `meta` and `paging`."""
    groups = []
    for key, value in holder.items():
        name = _name(key)
        if isinstance(value, dict):
            groups += [(name, value)] if depth < 3 and _GROUP.fullmatch(name) else []
        elif isinstance(value, list):
            links = [each for each in value if name == "links" and isinstance(each, dict)]
            groups += [("next", each) for each in links if each.get("rel") == "next"]
        else:
            # Keys such as `href`, `value` and `number` mean something only with their group's.
            if group in ("next", "nextpage", "total", "page") and name != "size":
                yield _Field(
                    group + name.removeprefix("value"), key if group != "page" else group, value
                )
            yield _Field(name, key, value)
    for name, inner in groups:
        yield from _fields(inner, name, depth + 1)


def _name(key: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", key).lower()


def _cursor_name(key: str) -> str:
    """Return the usual parameter for a cursor: `nextPageToken` goes back as `pageToken`."""
    usual = {"endcursor": "after", "next": "cursor", "nexttoken": key}
    rest = re.sub(r"(?i)^next[-_]?", "", key)
    return usual.get(_name(key)) or (rest[0].lower() + rest[1:] if rest != key else key)


def _is_address(text: str) -> bool:
    return (
        text.startswith(("http://", "https://", "?"))
        or (text.startswith("/") and not text.endswith("="))
        or "?" in text
    )


def _is_token(value: Any) -> bool:
    return isinstance(value, str) and _whole(value) is None


def _whole(value: Any) -> int | None:
    is_whole = type(value) is int or (
        isinstance(value, str) and value.isdecimal() and len(value) < 18
    )
    return int(value) if is_whole and int(value) >= 0 else None
