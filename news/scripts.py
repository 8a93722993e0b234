"""What a page's scripts carry of its story, on sites that build their pages in the browser."""

import re
from collections.abc import Iterator
from functools import cached_property

from uwm.news.text import as_paragraphs, comparison_key
from uwm.page import Page
from uwm.page.data import Data, objects_in
from uwm.page.embedded import LINKED_DATA, embedded_data

Record = dict[str, Data]

_PUBLISHED = re.compile(r"pub(?:lish(?:ed)?|lication)?[-_]?(?:date|time|at|on)?$", re.IGNORECASE)
_BODY = re.compile(r"body|content|text|html", re.IGNORECASE)
_DATE_MEMBER = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_TITLES = ("title", "headline", "name")


class ScriptData:
    """Decoding scripts can take longer than all the rest, so nothing is decoded until asked for."""

    def __init__(self, page: Page, titles: list[str]) -> None:
        self._page = page
        self._titles = list(map(comparison_key, titles))

    def own_text(self) -> str:
        """Return the longest text in the records that have the page's title."""
        texts = (
            value
            for record in filter(self._is_own, self._records)
            for key, value in record.items()
            if isinstance(value, str) and _BODY.search(key)
        )
        return as_paragraphs(max(texts, key=len, default=""))

    def own_date(self) -> str | None:
        """Return the time of publication in a record that has the page's title."""
        dated = ((record, text) for record in self._records for text in _dates(record))
        return next((text for record, text in dated if self._is_own(record)), None)

    def dates(self) -> set[str]:
        """Return every time of publication, also from JSON-LD that is too broken to decode."""
        found = {text for record in self._records for text in _dates(record)}
        for script in self._page.root.iter("script"):
            if LINKED_DATA in script.get("type", ""):
                found.update(_DATE_MEMBER.findall(script.text or ""))
        return found

    @cached_property
    def _records(self) -> list[Record]:
        return [record for each in embedded_data(self._page) for record in objects_in(each.data)]

    def _is_own(self, record: Record) -> bool:
        texts = (text for text in map(record.get, _TITLES) if isinstance(text, str))
        return any(
            title.startswith(key) and 3 * len(key) > 2 * len(title)
            for key in map(comparison_key, texts)
            for title in self._titles
        )


def _dates(record: Record) -> Iterator[str]:
    for key, value in record.items():
        text = str(value) if isinstance(value, str | int) else ""
        if len(text) >= len("20240503") and text[0].isdigit() and _PUBLISHED.search(key):
            yield text
