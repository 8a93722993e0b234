"""Paging by a button or a form: finding the list's own control, and the request that it makes."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from urllib.parse import urlencode, urlsplit

from uwm.page.hidden import Visibility
from uwm.page.paging.addresses import has_counter, page_number, same_page, same_site
from uwm.page.paging.pagers import PAGER_NAME, SLIDER_NAME, is_disabled, is_next_name, names_of
from uwm.page.paging.requests import PageRequest, Parameter
from uwm.page.paging.steps import ListPage, NextStep, Way
from uwm.page.paging.words import Label, read_label
from uwm.page.parsing import Element
from uwm.page.text import UNSEEN, fold, visible_text

_MORE_NAME = re.compile(r"load[-_]?(?:more|next)|infinite[-_]?(?:scroll|load)", re.IGNORECASE)
_ADDRESS_NAME = re.compile(
    r"hx-(?:get|post)$|^data-.*(?:url|href|link|next|endpoint|src|path|load)"
)
_PAGE_NAME = re.compile(r"data-(?:next-?)?(page|offset)")
_ADDRESS_IN_SCRIPT = re.compile(r"""['"]((?:https?://|/|\?)[^'"\s]+|[^'"\s]+\?\w+=[^'"\s]*)['"]""")
_POSTBACK = re.compile(
    r"""__doPostBack\(\s*\\?['"]([^'"\\]+)\\?['"]\s*,\s*\\?['"]([^'"\\]*)"""
    r"""|PostBackOptions\(\s*"([^"]+)"\s*,\s*"([^"]*)"""
)
_BUTTON_TYPES = ("submit", "button", "image")
_APART = ("aside", "header", "dialog")
_NEAR = 4
# The most characters of text between the records and their control. A pager's numbers and a count
# of results may come before Next.
_GAP = {Label.MORE: 150, Label.NEXT: 400}
_LONGEST_LABEL = 60


def next_by_control(listed: ListPage) -> NextStep | None:
    """Return the step by the list's own button, or None if the page has none that works."""
    labelled = {
        element: label
        for element in listed.page.root.iter("a", "button", "input", "div", "span", "li", "tr")
        if (label := _label(element, listed.number))
    }
    if not labelled:
        return None
    # Many that say the same belong to records or to filters. A pager may be above and below.
    repeats = Counter(map(control_text, labelled))
    visibility = Visibility(listed.page.root)
    steps = [
        NextStep(Way.CONTROL, tuple(islice(_requests(element, listed), 1)), element)
        for element, label in labelled.items()
        if _is_usable(element, visibility)
        and _is_the_lists(element, label, listed, repeats[control_text(element)] <= 2)
    ]
    steps = [step for step in steps if step.requests or not _leads_somewhere(step.control)]
    # A wrapper round a button has its label too, but not its address or its script.
    return max(
        reversed(steps),
        key=lambda step: (bool(step.requests), _is_button(step.control)),
        default=None,
    )


def control_text(element: Element) -> str:
    """Return what a control says."""
    text = element.get("value", "") if element.tag == "input" else visible_text(element)
    return fold(text or element.get("aria-label") or element.get("title") or element.get("alt", ""))


def _is_button(element: Element | None) -> bool:
    return element is not None and (
        element.tag in ("a", "button")
        or (element.tag == "input" and element.get("type", "").lower() in _BUTTON_TYPES)
        or element.get("role") == "button"
        or element.get("onclick") is not None
    )


def _label(element: Element, number: int) -> Label | None:
    """Return NEXT or MORE if the element may be a control for paging."""
    is_named_more = _MORE_NAME.search(f"{element.get('class')} {element.get('id')}") is not None
    is_sentinel = "revealed" in (trigger := element.get("hx-trigger", "")) or "intersect" in trigger
    if not (_is_button(element) or is_named_more or is_sentinel) or len(element) > _NEAR:
        return None
    text = control_text(element)
    if len(text) > _LONGEST_LABEL:
        return None
    labels = {read_label(each) for each in (text, element.get("aria-label"), element.get("title"))}
    if Label.ELSEWHERE in labels:
        return None
    if Label.NEXT in labels:
        return Label.NEXT
    if (
        Label.MORE in labels
        or is_sentinel
        or (is_named_more and (_is_button(element) or any(_addresses(element))))
    ):
        return Label.MORE
    if element.tag == "a" and _leads_somewhere(element):
        return None
    is_next = Label.ARROW in labels or (len(text) < 3 and is_next_name(names_of(element)))
    if (is_next or text == str(number + 1)) and _is_in_pager(element):
        return Label.NEXT
    # ASP.NET's grids number their pages, and call the link to the next ten "...".
    postback = _POSTBACK.search(element.get("href", ""))
    return Label.NEXT if postback and postback[2] in ("Page$Next", f"Page${number + 1}") else None


def _leads_somewhere(element: Element | None) -> bool:
    href = "" if element is None else element.get("href", "").strip().lower()
    return bool(href) and not href.startswith(("#", "javascript:"))


def _near(element: Element) -> list[Element]:
    return [element, *islice(element.iterancestors(), _NEAR)]


def _is_in_pager(element: Element) -> bool:
    return any(PAGER_NAME.search(names_of(each)) for each in _near(element) if each.tag != "body")


def _is_usable(element: Element, visibility: Visibility) -> bool:
    near = _near(element)
    if any(map(is_disabled, near[:2])) or any(
        SLIDER_NAME.search(names_of(each)) for each in near[:3]
    ):
        return False
    if element.get("aria-haspopup", "false") != "false" or element.get("aria-expanded"):
        return False  # It unfolds a menu, or text that the page already has.
    above = [element, *element.iterancestors()]
    # Some pages hide their whole body until a script has run.
    return not any(each.tag in UNSEEN for each in above) and not any(
        map(visibility.hides, near[:3])
    )


def _is_the_lists(element: Element, label: Label, listed: ListPage, is_rare: bool) -> bool:
    """Whether a control pages the records, rather than a filter, a text or another list."""
    records = listed.records
    if not records:
        is_named = _is_in_pager(element) or _MORE_NAME.search(names_of(element)) is not None
        return is_rare and (
            listed.is_part or is_named or any(map(has_counter, _addresses(element)))
        )
    above = [element, *element.iterancestors()]
    shared = set(records[-1].iterancestors())
    if not set(records).isdisjoint(above) and not element.get("hx-trigger"):
        return False
    if any(each.tag in _APART and each not in shared for each in above):
        return False
    if element is records[-1] or _is_within_reach(records[-1], element, _GAP[label]):
        return is_rare or label is Label.NEXT or _MORE_NAME.search(names_of(element)) is not None
    return label is Label.NEXT and (
        _is_in_pager(element) or _is_within_reach(element, records[0], _GAP[Label.MORE])
    )


def _is_within_reach(start: Element, goal: Element, most: int) -> bool:
    """Whether `goal` follows `start` with at most that much text between them."""
    holders = {goal, *goal.iterancestors()}
    for level in (start, *start.iterancestors()):
        siblings = level.itersiblings()
        while (sibling := next(siblings, None)) is not None:
            if sibling is goal:
                return True
            if sibling in holders:
                siblings = sibling.iterchildren()
            else:
                most -= len(visible_text(sibling))
                if most < 0:
                    return False
    return False


def _addresses(element: Element) -> Iterator[str]:
    """Yield what may be the address that a control, or the element round it, loads."""
    if _leads_somewhere(element):
        yield element.get("href", "")
    for each in _near(element)[:2]:
        for name, value in each.items():
            if _ADDRESS_NAME.search(str(name)) and re.search(r"[/?]", value) and "{" not in value:
                yield value
    yield from _ADDRESS_IN_SCRIPT.findall(f"{element.get('onclick', '')} {element.get('href', '')}")


def _requests(element: Element, listed: ListPage) -> Iterator[PageRequest]:
    """Yield the requests that the control may make, the surest first."""
    here = listed.page.url or ""
    for request in _any_requests(element, listed):
        is_here = request.method == "GET" and same_page(request.url, here)
        if not is_here and (not here or same_site(request.url, here)):
            yield request


def _any_requests(element: Element, listed: ListPage) -> Iterator[PageRequest]:
    form = _form_of(element)
    postback = _POSTBACK.search(f"{element.get('href', '')} {element.get('onclick', '')}")
    if form is not None and _submits(element):
        yield from _submitted(form, element, _own_fields(element), listed)
    elif form is not None and postback:
        target, argument = (part for part in postback.groups() if part is not None)
        fields = {"__EVENTTARGET": target, "__EVENTARGUMENT": argument}
        yield from _submitted(form, element, fields, listed)
    for address in _addresses(element):
        is_link = address == element.get("href") or "location" in element.get("onclick", "")
        if not (url := listed.page.link(address)):
            continue
        request = PageRequest(url, by_script=not is_link)
        if address == element.get("hx-post"):
            request = PageRequest(url, "POST", "", listed.page.url, by_script=True)
        if not has_counter(url):
            request = _with_counter(request, element, listed.number)
        # "More" also leads to other sections, whose addresses do not continue this one.
        if not is_link or _continues(request.url, listed.page.url or ""):
            yield request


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
            return request.with_parameter(Parameter((found[1],), wanted, in_body=False))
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
        elif kind not in (*_BUTTON_TYPES, "reset", "file"):
            yield name, field.get("value", "")
