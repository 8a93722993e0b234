"""What two addresses say about each other: the same page, or the same list one page on."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

_NUMBER = re.compile(r"\d{1,9}")
_ORIGIN_OR_FRAGMENT = re.compile(r"^https?://[^/?#]*|#.*")
PAGE_WORDS = r"p|pg|pn|pag|paged?|pagina|seite|strona|strana|stranica|sayfa|sida|side|sivu|oldal"
_PAGE_WORD = rf"pag\w*|\w*page\w*|{PAGE_WORDS}"
_OFFSET_WORD = r"start\w*|offset|from|skip|first"
_COUNTER = re.compile(
    rf"(?<![a-z])(?:(?P<page>{_PAGE_WORD})|{_OFFSET_WORD})[-=/_:]?(?P<number>\d{{1,5}})(?![\w%])",
    re.IGNORECASE,
)
_SIZE = re.compile(r"per|size", re.IGNORECASE)  # as in per_page=20


def same_page(one: str, other: str) -> bool:
    """Whether they differ only by fragment, or by the order and spelling of parameters."""
    return _parts(one) == _parts(other)


def same_site(one: str, other: str) -> bool:
    """Whether one host is the other or lies under it, `www` aside. An absent host is any."""
    hosts = [f".{urlsplit(url).hostname or ''}".removeprefix(".www") for url in (one, other)]
    short, long = sorted(hosts, key=len)
    return short == "." or long.endswith(short)


def stays_in_folder(url: str, link: str) -> bool:
    """Whether `link` lies in the folder of `url`, or deeper, as most later pages do."""
    folder = _NUMBER.split(urlsplit(url).path)[0].rpartition("/")[0]
    return urlsplit(link).path.startswith(folder)


def page_number(url: str) -> int | None:
    """Return the number that follows a word for "page" in the address."""
    counters = [found for found in _COUNTER.finditer(_tail(url)) if found["page"]]
    numbers = [int(found["number"]) for found in counters if not _SIZE.search(found[0])]
    return numbers[-1] if numbers else None


def is_page_parameter(name: str) -> bool:
    """Whether a form's field is named like a page number."""
    return page_number(f"?{name}=1") is not None


def has_counter(url: str) -> bool:
    """Whether the address holds a page number or an offset."""
    return _COUNTER.search(_tail(url)) is not None


def counted_on(url: str, records: int) -> str | None:
    """Return the address with its page number raised by one, or its offset by `records`."""
    start = len(_ORIGIN_OR_FRAGMENT.findall(url)[0]) if "://" in url else 0
    counters = [each for each in _COUNTER.finditer(url, start) if not _SIZE.search(each[0])]
    if not counters:
        return None
    last = counters[-1]
    number = int(last["number"]) + (1 if last["page"] else records)
    return f"{url[: last.start('number')]}{number}{url[last.end() :]}"


def shape(url: str) -> str:
    """Return the address without its numbers, which all the links of one pager share."""
    return _NUMBER.sub("0", _tail(url))


def _tail(url: str) -> str:
    """Return the path and the query. Every link of a page comes here, and urlsplit is slow."""
    return unquote(_ORIGIN_OR_FRAGMENT.sub("", url))


def _parts(url: str) -> tuple[object, ...]:
    parts = urlsplit(url)
    return parts.hostname, unquote(parts.path).rstrip("/"), sorted(parse_qsl(parts.query))
