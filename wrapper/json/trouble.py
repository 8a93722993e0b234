"""Telling a JSON answer that lists nothing from one that has lost its list."""

from itertools import islice

from uwm.page import Page
from uwm.page.data import Data, objects_in, quoted_message
from uwm.page.embedded import DOCUMENT, FLIGHT, LINKED_DATA, data_named
from uwm.wrapper.json import words
from uwm.wrapper.json.paths import Every, KeyPath, Where, print_path, select

_COUNT = frozenset({"total", "count", "nb", "num", "found", "size"})
_OF_RECORDS = words.RECORD | _COUNT | {"data", "node", "content", "element", "value", "of", "match"}
_NEAR_THE_TOP = 30  # objects


def json_trouble(page: Page) -> str | None:
    """Say why a JSON document in which no list was found is not an empty list, if it is not."""
    data = page.data
    if data is None or data == [] or page.holds_html or says_empty(data):
        return None
    keys = ", ".join(map(repr, islice(data, 6))) if isinstance(data, dict) else ""
    return (
        f"The JSON holds no list of records{quoted_message(data)}. "
        + (f"Its keys are {keys[:200]}. " if keys else "")
        + "Check the address, and the headers and body that the API wants."
    )


def missing_list(page: Page, source: str, path: KeyPath) -> str | None:
    """Say why a path that leads to no record does not lead to an empty list, if it does not."""
    if not (sources := data_named(page, source)):
        # Pages write these only when there is something to list.
        if page.data is None and (source in (LINKED_DATA, FLIGHT) or source[0] == "@"):
            return None
        if source == DOCUMENT:
            return "The answer is a web page, and no longer JSON."
        return f"The page no longer has the data {source}."
    totals = [total for data in sources for total in _totals(data)]
    arrays = (at for at, step in enumerate(path) if isinstance(step, Every | Where))
    if any(holder in ([], {}) for at in arrays for holder in select(sources, path[:at])):
        return None
    # Some APIs leave an empty array out, or write null for it.
    if (totals and not any(totals)) or source in (LINKED_DATA, FLIGHT):
        return None
    return f"The JSON no longer has {print_path(path)}{quoted_message(page.data)}."


def is_empty_result(holder: Data) -> bool:
    """Whether an object has an empty array of records, or a total of 0, under a key of its own."""
    return isinstance(holder, dict) and any(
        (value == [] or (type(value) is int and value == 0))
        and _OF_RECORDS.issuperset(words.key_words(key))
        for key, value in holder.items()
    )


def says_empty(data: Data) -> bool:
    """Whether an answer has a total of 0, or an empty array that may be its list."""
    if (totals := _totals(data)) and not any(totals):
        return True
    side = words.SIDE_LIST | {"warning", "message"}
    return any(
        (value == [] and side.isdisjoint(words.key_words(key)[-1:]) and _is_main(key, each))
        or (value == "" and "html" in words.key_words(key) and len(each) < 6)
        for each in islice(objects_in(data), _NEAR_THE_TOP)
        for key, value in each.items()
    )


def _is_main(key: str, holder: dict[str, Data]) -> bool:
    """Whether an empty array is the answer's list, and not a field of a lone record."""
    naming = {word for name in holder for word in words.key_words(name)} & (
        words.TITLE | words.NAME
    )
    return not naming or not _OF_RECORDS.isdisjoint(words.key_words(key))


def _totals(data: Data) -> list[int]:
    """Return what the top of an answer gives as the number of its results."""
    return [
        int(value)
        for each in islice(objects_in(data), _NEAR_THE_TOP)
        for key, value in each.items()
        if type(value) is int or value == "0"
        if _COUNT.intersection(spoken := words.key_words(key)) and _OF_RECORDS.issuperset(spoken)
        if spoken != ("size",)
    ]
