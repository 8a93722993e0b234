"""How a page of a list is asked for, and the parameters that paging changes."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self
from urllib.parse import parse_qsl, quote, unquote_plus, urlsplit

_FORM = "application/x-www-form-urlencoded"
# One field alone could be base64.
_QUERY = re.compile(r"[\w.%-]+=[^&\s]*(?:&[\w.%-]+=[^&\s]*)+")

_Path = tuple[str | int, ...]


class RequestParameter(NamedTuple):
    """A value that a request sends. Its `path` has several keys if it is nested."""

    path: _Path
    value: Any
    in_body: bool

    @property
    def name(self) -> str:
        return str(self.path[-1])


@dataclass(frozen=True)
class PageRequest:
    """A GET, or a POST with its `body`, which is JSON or a form's fields."""

    url: str
    method: str = "GET"
    body: str | None = field(default=None, repr=False)  # It may hold a key.
    referer: str | None = field(default=None, compare=False)
    """The page of a form. Some servers refuse a POST without it."""
    by_script: bool = field(default=False, compare=False)
    """Whether the site's own script would ask, and so may get just a part of a page."""

    @property
    def has_json(self) -> bool:
        return (self.body or "").lstrip().startswith(("{", "["))

    @property
    def headers(self) -> dict[str, str]:
        """What a browser would send with it."""
        headers = {}
        if self.has_json:
            headers = {"Content-Type": "application/json", "Accept": "application/json, */*;q=0.8"}
        elif self.body is not None:
            headers = {"Content-Type": _FORM}
        if self.referer:
            headers["Referer"] = self.referer
        if self.by_script:
            headers["X-Requested-With"] = "XMLHttpRequest"
        return headers

    def parameters(self) -> list[RequestParameter]:
        """Those of the body and then those of the address, with nested ones taken apart."""
        body, query = self.body or "", urlsplit(self.url).query
        in_body = _leaves(_json(body) or {} if self.has_json else _fields(body), ())
        return [
            *(RequestParameter(path, value, in_body=True) for path, value in in_body),
            *(
                RequestParameter(path, value, in_body=False)
                for path, value in _leaves(_fields(query), ())
            ),
        ]

    def with_parameter(self, parameter: RequestParameter) -> Self:
        """Return this request with one parameter changed or added, and the rest as it is."""
        if parameter.in_body:
            return replace(self, body=_with(self.body or "", parameter.path, parameter.value))
        parts = urlsplit(self.url)
        query = _with_field(parts.query, parameter.path, parameter.value)
        return replace(self, url=parts._replace(query=query).geturl())


def _json(text: str) -> Any:
    try:
        return json.loads(text) if text.lstrip().startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None


def _fields(query: str) -> dict[str, str]:
    return dict(parse_qsl(query, keep_blank_values=True))


def _leaves(value: Any, path: _Path) -> Iterator[tuple[_Path, Any]]:
    if isinstance(value, str):
        value = _json(value) or (_fields(value) if _QUERY.fullmatch(value) else value)
    if isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(member, (*path, key))
    else:
        yield path, value


def _with(holder: Any, path: _Path, value: Any) -> Any:
    """Return `holder` with the value at `path` set. Text holds JSON, or else a query."""
    if not path:
        return value
    if isinstance(holder, str):
        if (data := _json(holder)) is None:
            return _with_field(holder, path, value)
        return json.dumps(_with(data, path, value), separators=(",", ":"))
    key, holder = path[0], holder or {}
    holder[key] = _with(holder[key] if isinstance(key, int) else holder.get(key), path[1:], value)
    return holder


def _with_field(query: str, path: _Path, value: Any) -> str:
    """The other fields keep their spelling, since some servers sign or compare it."""
    pairs = [pair.partition("=") for pair in query.split("&") if pair]
    names, name = [unquote_plus(name) for name, _, _ in pairs], str(path[0])
    if name not in names:
        pairs.append((quote(name, safe="$"), "=", ""))
        names.append(name)
    place = names.index(name)
    text = str(_with(unquote_plus(pairs[place][2]), path[1:], value))
    pairs[place] = pairs[place][0], "=", quote(text, safe="", errors="replace")
    return "&".join(map("".join, pairs))
