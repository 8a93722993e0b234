"""How a list goes on from one of its pages, by whichever way that page offers."""

import re
from collections.abc import Iterator
from dataclasses import replace

from uwm.page.embedded import embedded_data
from uwm.page.paging.addresses import counted_on, page_number
from uwm.page.paging.api import ApiPaging
from uwm.page.paging.controls import next_by_control
from uwm.page.paging.extent import stated_extent, stated_total
from uwm.page.paging.next_link import next_link
from uwm.page.paging.requests import PageRequest
from uwm.page.paging.steps import Extent, ListPage, NextStep, Way
from uwm.page.parsing import Page

_NEXT_IN_HEADER = re.compile(r"""<([^<>]*)>[^<]*?;\s*rel="?(?:[^"<;,]*\s)?next\b""", re.IGNORECASE)


def next_page(page: Page) -> str | None:
    """Return the address of the list's next page, or None if it has none that a GET can fetch."""
    step = find_next(ListPage(page, PageRequest(page.url or "")))
    requests = step.requests if step else ()
    return next((request.url for request in requests if request.method == "GET"), None)


def find_next(listed: ListPage) -> NextStep | None:
    """Return how the list goes on, or None if the page offers no way."""
    page = listed.page
    if page.holds_html and (step := _by_link(next_link(page)) or next_by_control(listed)):
        return step if step.requests else _by_data(listed) or _by_page_number(listed, step) or step
    header = _NEXT_IN_HEADER.search(listed.headers.get("link", ""))
    step = _by_link(header and page.link(header[1])) or _by_data(listed) or _by_counting(listed)
    return step or _by_page_number(listed, None)


def find_extent(listed: ListPage) -> Extent | None:
    """Return what the page says of its list's length."""
    is_html = listed.page.holds_html
    stated = stated_extent(listed) if is_html else None
    stated = stated or next(filter(None, (api.extent() for api in _apis(listed))), None)
    return stated or (stated_total(listed) if is_html else None)


def _by_link(url: str | None) -> NextStep | None:
    return NextStep(Way.LINK, (PageRequest(url),)) if url else None


def _by_data(listed: ListPage) -> NextStep | None:
    for api in _apis(listed):
        if listed.page.data is not None:
            return api.next_step()
        # The cursors in a page's scripts are for an API whose address we do not know.
        if step := api.by_address() or api.by_counter():
            return step
    return None


def _by_counting(listed: ListPage) -> NextStep | None:
    """A part of a page that a button loaded may have no button: its script counts on by itself."""
    request = listed.request
    if not request.by_script or not listed.is_part or listed.page.data is not None:
        return None
    url = counted_on(request.url, listed.count or 0)
    return NextStep(Way.COUNTER, (PageRequest(url, by_script=True),)) if url else None


def _by_page_number(listed: ListPage, by_script: NextStep | None) -> NextStep | None:
    """Raise the page number in the address of a list that goes on, though it does not show how."""
    request = listed.request
    is_numbered = page_number(request.url) in (listed.number - 1, listed.number)
    if not is_numbered or request.method != "GET" or listed.page.data is not None:
        return None
    if by_script is None and not ((extent := find_extent(listed)) and extent.has_more):
        return None
    following = replace(request, url=counted_on(request.url, listed.count or 0) or request.url)
    step = by_script or NextStep(Way.SCROLL)
    return replace(step, requests=(following,), is_guess=listed.number == 1)


def _apis(listed: ListPage) -> Iterator[ApiPaging]:
    if listed.page.data is not None:
        yield ApiPaging(listed.page.data, listed)
    elif listed.in_data:
        pieces = (ApiPaging(each.data, listed) for each in embedded_data(listed.page))
        yield from (piece for piece in pieces if piece.has_list)
