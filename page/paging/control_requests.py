"""The request that a button, a form or an ASP.NET postback makes, as far as its markup tells."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from urllib.parse import urlencode, urlsplit

from uwm.page.paging.addresses import (
    has_counter,
    is_page_parameter,
    page_number,
    same_page,
    same_site,
)
from uwm.page.paging.requests import PageRequest, RequestParameter
from uwm.page.paging.steps import ListPage
from uwm.page.parsing import Element
from uwm.page.text import fold

BUTTON_TYPES = ("submit", "button", "image")
POSTBACK = re.compile(
    r"""__doPostBack\(\s*\\?['"]([^'"\\]+)\\?['"]\s*,\s*\\?['"]([^'"\\]*)"""
    r"""|PostBackOptions\(\s*"([^"]+)"\s*,\s*"([^"]*)"""
)
_ADDRESS_NAME = re.compile(
    r"hx-(?:get|post)$|^data-.*(?:url|href|link|next|endpoint|src|path|load)"
)
_OTHER_ADDRESSES = (("option", "value"), ("turbo-frame", "src"))
_PAGE_NAME = re.compile(r"data-(?:next-?)?(page|offset)")
_ADDRESS_IN_SCRIPT = re.compile(r"""['"]((?:https?://|/|\?)[^'"\s]+|[^'"\s]+\?\w+=[^'"\s]*)['"]""")


def leads_somewhere(element: Element | None) -> bool:
    """Whether it is a link to a page, rather than a hook for a script."""
    href = "" if element is None else element.get("href", "").strip().lower()
    return bool(href) and not href.startswith(("#", "javascript:"))


def request_of(element: Element, listed: ListPage) -> PageRequest | None:
    """Return the request that the control's markup spells out."""
    return _first_onward(_stated_requests(element, listed), listed)


def guessed_request(element: Element, listed: ListPage) -> PageRequest | None:
    """Return what the script of a control most likely asks for, if it holds a page's number."""
    return _first_onward(_guessed_requests(element, listed), listed)


def addresses_of(element: Element) -> Iterator[str]:
    """Yield what may be the address that a control, or the element round it, loads."""
    if leads_somewhere(element):
        yield element.get("href", "")
    for each in (element, *islice(element.iterancestors(), 1)):
        for name, value in each.items():
            is_named = _ADDRESS_NAME.search(str(name)) or (str(each.tag), name) in _OTHER_ADDRESSES
            if is_named and re.search(r"[/?]", value) and "{" not in value:
                yield value
    yield from _ADDRESS_IN_SCRIPT.findall(f"{element.get('onclick', '')} {element.get('href', '')}")


def _first_onward(requests: Iterator[PageRequest], listed: ListPage) -> PageRequest | None:
    here = listed.page.url or ""
    for request in requests:
        is_here = request.method == "GET" and same_page(request.url, here)
        if not is_here and (not here or same_site(request.url, here)):
            return request
    return None


def _stated_requests(element: Element, listed: ListPage) -> Iterator[PageRequest]:
    form = _form_of(element)
    postback = POSTBACK.search(_script_of(element))
    if form is not None and _submits(element):
        yield from _submitted(form, element, _own_fields(element), listed)
    elif form is not None and (postback or element.tag == "option"):
        fields = _chosen(element)
        if postback:
            target, argument = (part for part in postback.groups() if part is not None)
            fields |= {"__EVENTTARGET": target, "__EVENTARGUMENT": argument}
        if fields:
            yield from _submitted(form, element, fields, listed)
    for address in addresses_of(element):
        is_link = address in (element.get("href"), element.get("value"))
        is_link = is_link or "location" in element.get("onclick", "")
        if not (url := listed.page.link(address)):
            continue
        request = PageRequest(url, by_script=not is_link)
        if address == element.get("hx-post"):
            request = PageRequest(url, "POST", "", listed.page.url, by_script=True)
        if values := _htmx_values(element):
            for name, value in values.items():
                request = request.with_parameter(
                    RequestParameter((name,), value, request.body is not None)
                )
        elif not has_counter(url):
            request = _with_counter(request, element, listed.number)
        # "More" also leads to other sections, whose addresses do not continue this one.
        if not is_link or _continues(request.url, listed.page.url or ""):
            yield request


def _guessed_requests(element: Element, listed: ListPage) -> Iterator[PageRequest]:
    following = listed.number + 1
    # Such a script writes the number into a form's hidden field, and submits that form.
    if re.search(rf"\b{following}\b", _script_of(element) + element.get("data-page", "")):
        for field in listed.page.root.xpath("//form//input[@type='hidden'][@name]"):
            if is_page_parameter(field.get("name")) and (form := _form_of(field)) is not None:
                yield from _submitted(form, element, {field.get("name"): str(following)}, listed)
    if listed.request.method == "GET" and listed.page.url:
        yield _with_counter(PageRequest(listed.page.url), element, listed.number)


def _script_of(element: Element) -> str:
    menu = next(element.iterancestors("select"), element)
    return f"{element.get('href', '')} {element.get('onclick', '')} {menu.get('onchange', '')}"


def _chosen(element: Element) -> dict[str, str]:
    """Return the field that choosing an option sets, unless the option holds an address."""
    menu = next(element.iterancestors("select"), None)
    if menu is None or not (name := menu.get("name")) or any(addresses_of(element)):
        return {}
    return {name: element.get("value", fold(element.text or ""))}


def _htmx_values(element: Element) -> dict[str, object]:
    with suppress(ValueError, RecursionError):  # They may be JavaScript.
        if isinstance(values := json.loads(element.get("hx-vals", "{}")), dict):
            return values
    return {}


def _continues(url: str, here: str) -> bool:
    number = page_number(url)
    if number is not None and (current := page_number(here)) is not None:
        return number == current + 1
    is_same_list = urlsplit(url).path == urlsplit(here).path and bool(urlsplit(url).query)
    return has_counter(url) or is_same_list


def _with_counter(request: PageRequest, element: Element, number: int) -> PageRequest:
    """Add the page or the offset that a button keeps apart from its address."""
    for name, value in element.items():
        if (found := _PAGE_NAME.fullmatch(str(name))) and value.isdecimal() and len(value) < 9:
            # Some hold the page that is shown, and others the one to load.
            wanted = max(int(value), number + 1) if found[1] == "page" else value
            return request.with_parameter(RequestParameter((found[1],), wanted, in_body=False))
    return request


def _form_of(element: Element) -> Element | None:
    forms = element.getroottree().iter("form")
    if name := element.get("form"):
        return next((form for form in forms if form.get("id") == name), None)
    return next(element.iterancestors("form"), None)


def _submits(element: Element) -> bool:
    kind = element.get("type", "submit" if element.tag == "button" else "").lower()
    return element.tag in ("button", "input") and kind in ("submit", "image")


def _own_fields(button: Element) -> dict[str, str]:
    name = button.get("name")
    if name and button.get("type", "").lower() == "image":
        return {f"{name}.x": "1", f"{name}.y": "1"}
    return {name: button.get("value", "")} if name else {}


def _submitted(
    form: Element, button: Element, own: dict[str, str], listed: ListPage
) -> Iterator[PageRequest]:
    """Yield the request of a form, unless it asks the user for something, as a sign-up does."""
    page = listed.page
    url = page.link(button.get("formaction") or form.get("action") or page.url or "?")
    is_aspnet = bool(form.xpath(".//input[@name='__VIEWSTATE']"))
    asks = form.xpath(".//textarea | .//input[@type='password' or @type='email' or @type='file']")
    if url is None or (asks and not is_aspnet):
        return
    fields = [pair for pair in _form_fields(form) if pair[0] not in own] + list(own.items())
    query = urlencode(fields, encoding=listed.encoding or "utf-8", errors="xmlcharrefreplace")
    if (button.get("formmethod") or form.get("method", "")).lower() == "post":
        yield PageRequest(url, "POST", query, referer=page.url)
    else:
        yield PageRequest(urlsplit(url)._replace(query=query, fragment="").geturl())


def _form_fields(form: Element) -> Iterator[tuple[str, str]]:
    """Yield what a browser sends of a form that nobody has touched."""
    for field in form.iter("input", "select", "textarea"):
        name, kind = field.get("name"), field.get("type", "").lower()
        if not name or field.get("disabled") is not None:
            continue
        if field.tag == "select":
            options = list(field.iter("option"))
            chosen = [option for option in options if option.get("selected") is not None]
            for option in chosen or options[: field.get("multiple") is None]:
                yield name, option.get("value", fold(option.text or ""))
        elif field.tag == "textarea":
            yield name, field.text or ""
        elif kind in ("checkbox", "radio"):
            if field.get("checked") is not None:
                yield name, field.get("value", "on")
        elif kind not in (*BUTTON_TYPES, "reset", "file"):
            yield name, field.get("value", "")
