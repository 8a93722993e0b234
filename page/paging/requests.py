"""How a page of a list is asked for, and the parameters that paging changes."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self
from urllib.parse import parse_qsl, quote, unquote_plus, urlsplit

_FORM = "application/x-www-form-urlencoded"


class Parameter(NamedTuple):
    """A value that a request sends. Only JSON has a `path` of several keys."""

    path: tuple[str | int, ...]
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

    def parameters(self) -> list[Parameter]:
        """Those of the body and then those of the address, with any JSON in them taken apart."""
        in_body = _leaves(_json(self.body or ""), ()) if self.has_json else _fields(self.body or "")
        in_address = _fields(urlsplit(self.url).query)
        return [
            *(Parameter(path, value, in_body=True) for path, value in in_body),
            *(Parameter(path, value, in_body=False) for path, value in in_address),
        ]

    def with_parameter(self, parameter: Parameter) -> Self:
        """Return this request with one parameter changed or added, and the rest as it is."""
        if not parameter.in_body:
            parts = urlsplit(self.url)
            return replace(
                self, url=parts._replace(query=_with_field(parts.query, parameter)).geturl()
            )
        if self.has_json:
            return replace(self, body=_with_leaf(self.body or "", parameter))
        return replace(self, body=_with_field(self.body or "", parameter))


_Leaf = tuple[tuple[str | int, ...], Any]


def _json(text: str) -> Any:
    try:
        return json.loads(text) if text.lstrip().startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None


def _fields(query: str) -> Iterator[_Leaf]:
    for name, value in parse_qsl(query, keep_blank_values=True):
        data = _json(value)
        yield from [((name,), value)] if data is None else _leaves(data, (name,))


def _leaves(data: Any, path: tuple[str | int, ...]) -> Iterator[_Leaf]:
    if isinstance(data, dict | list):
        for key, member in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _leaves(member, (*path, key))
    elif path:
        yield path, data


def _with_field(query: str, parameter: Parameter) -> str:
    pairs = [pair.partition("=") for pair in query.split("&") if pair]
    names = [unquote_plus(name) for name, _, _ in pairs]
    name, value = str(parameter.path[0]), str(parameter.value)
    if name not in names:
        pairs.append((quote(name, safe="$"), "=", ""))
        names.append(name)
    place = names.index(name)
    if inner := parameter.path[1:]:
        value = _with_leaf(unquote_plus(pairs[place][2]), parameter._replace(path=inner))
    pairs[place] = pairs[place][0], "=", quote(value, safe="", errors="replace")
    return "&".join(map("".join, pairs))


def _with_leaf(text: str, parameter: Parameter) -> str:
    data = holder = _json(text)
    for key in parameter.path[:-1]:
        holder = holder[key] if isinstance(key, int) or holder.get(key) else _added(holder, key)
    holder[parameter.path[-1]] = parameter.value
    return json.dumps(data, separators=(",", ":"))


def _added(holder: dict[str, Any], key: str) -> dict[str, Any]:
    added: dict[str, Any] = {}
    holder[key] = added
    return added
