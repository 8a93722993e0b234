"""Paging in JSON: a next address, a cursor, a page number or an offset, and the list's length.

Only the fields beside the list count, since facets and the records themselves have totals and
cursors too. Names are compared in lower case, and without punctuation or a vocabulary's prefix.
"""

import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from uwm.page.paging.addresses import PAGE_WORDS, counted_on
from uwm.page.paging.requests import PageRequest, RequestParameter
from uwm.page.paging.steps import Extent, ListPage, NextStep, Way

_GROUP = re.compile(r".*(?:meta|pag(?:e|in)|info|links|cursor|next|total|summary|stats|view).*")
_HAS_MORE = re.compile(r"(?:has|is)(?:more|next)\w*|more(?:results|items|pages|available)?")
_IS_LAST = re.compile(r"islast(?:page)?|last(?:page)?|done")
_NEXT = re.compile(r"(?:odata)?next(?:page|records|results)?(?:url|uri|link|href|path)?")
_CURSOR_STEMS = r"cursor(?:mark)?|(?:page|pagination|continuation|next)token|continuation|scrollid"
_CURSOR = re.compile(
    rf"(?:next|end|start)?(?:page)?(?:{_CURSOR_STEMS})|(?:search|starting)?after|next(?:key|id)?"
)
_PAGE = re.compile(
    rf"(?:curr?|current)?(?:{PAGE_WORDS}|page)(?:number|num|no|nr|index|idx)?|(?:page)?current"
)
_OFFSET = re.compile(
    r"(?:page|results?|row)?(?:offset|skip|start(?:index|at|row|record|position)?)"
    r"|from|firstresult|index"
)
_END = re.compile(r"to|end(?:index|row)?")
_NEXT_COUNTER = re.compile(r"next(?:offset|start|pagenumber)")
_LIMIT = re.compile(r"limit|\w*perpage|pagesize|maxresults")
_SIZE = re.compile(rf"{_LIMIT.pattern}|size|rows|top|take")
_PAGE_COUNT = re.compile(
    r"(?:total|nb|num|numberof|max|maxnum)?pages|(?:total)?pages?count|(?:last|max|total)page"
)
_THINGS = (
    r"(?:count|(?:result|item|hit|element|record|row|job|product)s?|found|entries|size|matches)"
)
_TOTAL = re.compile(
    rf"(?:estimated)?total{_THINGS}{{0,2}}|(?:nb|num|numberof|noof){_THINGS}|{_THINGS}(?:total|found)"
)
_FILTERED = re.compile(rf"{_THINGS}filtered|filtered{_THINGS}")
_LOOSE_TOTAL = re.compile(rf"{_THINGS}?count|odatacount|found|hits")  # or the count on this page
_HEADER = re.compile(r"(?:x-)?(?:wp-|pagination-)?(link|(?:total|next|page)[-\w]*)")
_USUAL_CURSORS = ("cursor", "after", "start_cursor")
_OFFSET_BESIDE = {"size": "from", "rows": "start", "$top": "$skip", "take": "skip"}
_MOST_TRIES = 4
_GRAPHQL_CURSOR = re.compile(r"\b(?:after|cursor)\s*:\s*\$(\w+)")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_MOST_OBJECTS = 2000
_FEW = 3  # An array this short may be a batch of answers, with the list inside one.
_LARGEST_OFFSET = 100_000  # `start` may also be a time.


class _Field(NamedTuple):
    name: str
    key: str
    """The name as it is written."""
    value: Any


def paging_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """Return the headers that speak of paging, without prefixes: X-WP-Total becomes `total`."""
    found = ((_HEADER.fullmatch(name), value) for name, value in headers.items())
    return {name[1]: value for name, value in found if name}


class ApiPaging:
    """The paging of one page's JSON."""

    def __init__(self, data: Any, listed: ListPage) -> None:
        self._listed = listed
        self._request = listed.request
        # A filter may have a `from` too, but it lies deeper than the one that pages.
        self._parameters = sorted(listed.request.parameters(), key=lambda each: len(each.path))
        self._array, holders = _find_list(data, listed.count) or ([], [data])
        self.has_list = bool(self._array)
        self._length = len(self._array) or listed.count or 0  # The array may hold adverts too.
        holders = [paging_headers(listed.headers), *holders]
        self._fields = [
            field for each in reversed(holders) if isinstance(each, dict) for field in _fields(each)
        ]

    def next_step(self) -> NextStep | None:
        """Return how to get the next page, or None if there is none or no way to tell."""
        return self.by_address() or self._by_cursor() or self.by_counter()

    def extent(self) -> Extent | None:
        """Return what the data says of the list's length."""
        flag, pages, total = self._flag(), self._number(_PAGE_COUNT), self._total()
        if flag is not None:
            return Extent("that there is more", flag)
        if pages and ((page := self._page_from_one()) is not None or total is None):
            has_more = (page or self._listed.number) < pages
            return Extent(f"that there are {pages:,} pages", has_more, total)
        if total is None:
            return None
        offset = next(self._counters(_OFFSET), None)
        # The records are fewer than the array's members if some of those are adverts.
        before = self._listed.before * self._length / (self._listed.count or self._length or 1)
        reached = max(int(offset.value) if offset else 0, round(before)) + self._length
        return Extent(f"that there are {total:,} records", reached < total, total)

    def by_address(self) -> NextStep | None:
        """Return the step to the next address, if the data holds one."""
        for field in self._named(_NEXT) if self._flag() is not False else ():
            is_address = isinstance(field.value, str) and _is_address(field.value)
            if is_address and (url := self._listed.page.link(field.value)):
                # A search that is posted needs its body again, unless the address replaces it.
                is_same = urlsplit(url).path == urlsplit(self._request.url).path
                request = replace(self._request, url=url) if is_same else PageRequest(url)
                return NextStep(Way.CURSOR, (request,))
        return None

    def _by_cursor(self) -> NextStep | None:
        if self._flag() is False:
            return None
        sent = self._sent(_CURSOR)
        # A bare `cursor` may be this page's own, so one that says that it is the next comes first.
        fields = [field for field in self._named(_CURSOR) if field.name != "startcursor"]
        fields.sort(key=lambda field: field.name == "cursor")
        fields += [field for field in self._named(_OFFSET) if _is_token(field.value)]
        fields += [field for field in self._named(_NEXT) if _is_token(field.value)]
        if not fields and sent and (last_id := self._last_id()):
            fields = [_Field("id", "id", last_id)]
        if not fields or not fields[0].value or isinstance(fields[0].value, bool):
            return None
        name, key, cursor = fields[0]
        if name == "next" and not sent and _whole(cursor) is not None:
            return None  # It is a page number or an offset.
        sent = sent or next((each for each in self._parameters if _name(each.name) == name), None)
        if sent:
            return self._step(Way.CURSOR, [sent._replace(value=cursor)])
        names = (_cursor_name(key), *_USUAL_CURSORS)
        return self._step(Way.CURSOR, [], [self._new(each, cursor) for each in names])

    def by_counter(self) -> NextStep | None:
        """Return the step that raises a page number or an offset, unless the list has ended."""
        extent = self.extent()
        given = self._number(_NEXT) or self._number(_NEXT_COUNTER)
        # A bare `total` may count pages, so the number of the next page outweighs it.
        has_ended = not extent.has_more if extent else self._has_empty_next()
        if self._flag() is False or (has_ended and not given):
            return None
        raised = [
            sent._replace(value=type(sent.value)(given or int(sent.value) + step))
            for names, step in ((_PAGE, 1), (_OFFSET, self._length))
            for sent in self._counters(names)
        ]
        parts = urlsplit(self._request.url)
        if not raised and (path := counted_on(parts.path, self._length)):
            url = parts._replace(path=path).geturl()
            return NextStep(Way.COUNTER, (replace(self._request, url=url),))
        is_promised = bool(extent or given)
        if raised and not (is_promised and self._listed.number == 1):
            return self._step(Way.COUNTER, raised)
        if not (is_promised or self._is_full()):
            return None
        return self._step(Way.COUNTER, raised, [self._new(*each) for each in self._guesses(given)])

    def _step(
        self, way: Way, sent: Sequence[RequestParameter], guessed: Sequence[RequestParameter] = ()
    ) -> NextStep:
        requests = dict.fromkeys(map(self._with, [*sent, *guessed]))
        requests = {each: None for each in requests if each != self._request} or requests
        return NextStep(way, tuple(requests)[:_MOST_TRIES], is_guess=not sent)

    def _with(self, parameter: RequestParameter) -> PageRequest:
        """Return the request with a new value. The end of a range moves on with its start."""
        request = self._request.with_parameter(parameter)
        start, end = next(self._counters(_OFFSET), None), next(self._counters(_END), None)
        if not (start and end and start.path == parameter.path):
            return request
        is_range = int(end.value) - int(start.value) in (self._length - 1, self._length)
        moved = end._replace(value=type(end.value)(int(end.value) + self._length))
        return request.with_parameter(moved) if is_range else request

    def _guesses(self, given: int | None) -> list[tuple[str, Any]]:
        """Most APIs give a parameter back under its own name."""
        guesses: list[tuple[str, Any]] = []
        for field in self._named(_PAGE):
            if (page := _whole(field.value)) is not None:
                keys = (field.key, "page", field.key.lower())
                guesses = [(key, page + 1) for key in (keys[1::-1] if "_" in keys[0] else keys)]
                break
        for field in self._named(_OFFSET):
            if (offset := _whole(field.value)) is not None:
                keys = (field.key, "offset", "start")
                offsets = [(key, offset + self._length) for key in keys]
                return offsets[:1] + guesses + offsets[1:]
        size = self._sent(_SIZE)
        by_offset = (
            _OFFSET_BESIDE.get(size.name if size else "", "offset"),
            self._listed.before + self._length,
        )
        if guesses or given:
            return guesses or [by_offset if given == by_offset[1] else ("page", given)]
        # Pages may be counted from 0, and then 2 would skip one.
        guesses = [by_offset, ("page", 1), ("page", 2)]
        last_id = self._last_id() if self._flag() else None
        return [*guesses, ("starting_after", last_id)] if last_id else guesses

    def _new(self, name: str, value: Any = None) -> RequestParameter:
        """Return a parameter that the request lacks, in the place where its others are."""
        sent = [each for each in self._parameters if each.in_body]
        for query in (each for each in sent if each.name == "query"):
            if variable := _GRAPHQL_CURSOR.search(str(query.value)):
                return RequestParameter(
                    (*query.path[:-1], "variables", variable[1]), value, in_body=True
                )
        if size := self._sent(_SIZE):
            if "[" in size.name:
                name = f"{size.name.rpartition('[')[0]}[{name}]"
            return RequestParameter((*size.path[:-1], name), value, size.in_body)
        if any(each.path[0] == "variables" for each in sent):
            return RequestParameter(("variables", name), value, in_body=True)
        return RequestParameter(
            (name,), value, in_body=bool(sent) and isinstance(sent[0].path[0], str)
        )

    def _is_full(self) -> bool:
        """Whether the page has just as many records as it may have."""
        size = self._sent(_SIZE)
        return self._length > 1 and self._length == _whole(
            size.value if size else self._number(_LIMIT)
        )

    def _last_id(self) -> Any:
        """Some APIs take the last record's id for their cursor."""
        last = self._array[-1] if self._array else None
        return last.get("id") if isinstance(last, dict) else None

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
        total, loose = self._number(_FILTERED) or self._number(_TOTAL), self._number(_LOOSE_TOTAL)
        # A smaller total counts pages, or is the 0 of an API that counts for the first page alone.
        if total is not None and total >= min(self._length, self._listed.count or self._length):
            return total
        return loose if loose is not None and loose > self._length else None

    def _page_from_one(self) -> int | None:
        sent = next(self._counters(_PAGE), None)
        page = int(sent.value) if sent else self._number(_PAGE)
        return page and max(page, self._listed.number) if page != 0 else self._listed.number

    def _sent(self, names: re.Pattern[str]) -> RequestParameter | None:
        return next((each for each in self._parameters if _is_named(each, names)), None)

    def _counters(self, names: re.Pattern[str]) -> Iterator[RequestParameter]:
        for each in self._parameters:
            number = _whole(each.value)
            # As an offset, `from` is about as large as the number of records that came before.
            most = 2 * self._listed.before + 1 if each.name == "from" else _LARGEST_OFFSET
            if number is not None and number <= most and _is_named(each, names):
                yield each

    def _number(self, names: re.Pattern[str]) -> int | None:
        numbers = (_whole(field.value) for field in self._named(names))
        return next((number for number in numbers if number is not None), None)

    def _named(self, names: re.Pattern[str]) -> list[_Field]:
        return [field for field in self._fields if names.fullmatch(field.name)]


def _find_list(data: Any, count: int | None) -> tuple[list[Any], list[dict[str, Any]]] | None:
    """Return the array that best fits `count`, and the objects that it lies in."""
    arrays: list[tuple[list[Any], list[dict[str, Any]]]] = []
    pending: deque[tuple[Any, list[dict[str, Any]]]] = deque([(data, [])])
    for _ in range(_MOST_OBJECTS):
        if not pending:
            break
        value, holders = pending.popleft()
        if isinstance(value, dict):
            inner = [*holders, value]
            pending += [(each, inner) for each in value.values() if isinstance(each, dict | list)]
        elif value and isinstance(value[0], dict | list):
            arrays.append((value, holders))
            pending += [
                (each, holders)
                for each in value[:_FEW]
                if len(value) <= _FEW and isinstance(each, dict | list)
            ]
    fitting = [array for array in arrays if count and count <= len(array[0]) <= 2 * count + _FEW]
    if fitting:
        return min(fitting, key=lambda array: len(array[0]))
    if arrays and count is None:
        return max(arrays, key=lambda array: len(array[0]))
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
    return _NOT_ALPHANUMERIC.sub("", key.rpartition(":")[2]).lower()


def _is_named(parameter: RequestParameter, names: re.Pattern[str]) -> bool:
    """JSON may say {"page": {"number": 2}}, as a query says page[number]=2."""
    keys = "[".join(map(str, parameter.path)).split("[")
    return any(names.fullmatch(_name("".join(keys[-last:]))) for last in (1, 2))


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
