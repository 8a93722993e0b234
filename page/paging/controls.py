"""Finding the list's own control for paging: a button, a page's number or a scroll sentinel."""

import re
from collections import Counter
from itertools import islice

from lxml import etree

from uwm.page.hidden import Visibility
from uwm.page.paging.addresses import has_counter, is_page_parameter
from uwm.page.paging.control_requests import (
    BUTTON_TYPES,
    POSTBACK,
    addresses_of,
    guessed_request,
    leads_somewhere,
    request_of,
)
from uwm.page.paging.pagers import (
    PAGER_NAME,
    SLIDER_NAME,
    is_disabled,
    is_marked,
    is_next_name,
    is_within_reach,
    names_of,
)
from uwm.page.paging.steps import ListPage, NextStep, Way
from uwm.page.paging.words import Label, asks_to_load, read_label
from uwm.page.parsing import Element
from uwm.page.text import UNSEEN, fold, visible_text

_TAGS = (
    "a",
    "button",
    "input",
    "option",
    "div",
    "span",
    "p",
    "li",
    "tr",
    "ul",
    "section",
    "turbo-frame",
)
_MORE_NAME = re.compile(r"load[-_ ]?(?:more|next)|infinite[-_]?(?:scroll|load)", re.IGNORECASE)
_SCROLL_NAME = re.compile(r"infinite[-_]?(?:scroll|load)", re.IGNORECASE)
_BUTTON_NAME = re.compile(r"(?:^|\s)(?:btn|button)(?:\s|$)")
_NEXT_ADDRESS = re.compile(r"data-[-\w]*next")
_TEXTS = etree.XPath(".//text()[normalize-space()] | .//input[@type='submit']/@value")
_APART = ("aside", "header", "dialog")
_DOTS = ("...", "…")
_NEAR = 4
# The most characters of text between the records and their control. A pager's numbers and a count
# of results may come before Next.
_GAP = {Label.MORE: 150, Label.NEXT: 400}
_LONGEST_LABEL = 60
_LONGEST_PIECE = 200  # of text, with the white space round it
_LONGEST_PAGER = 40  # pieces of text


def next_by_control(listed: ListPage) -> NextStep | None:
    """Return the step by the list's own control, or None if the page has none that works."""
    labelled = {
        element: label
        for element in listed.page.root.iter(*_TAGS)
        if (label := _label(element, listed))
    }
    if not labelled:
        return None
    # Many that say the same belong to records or to filters. A pager may be above and below.
    repeats = Counter(map(control_text, labelled))
    visibility = Visibility(listed.page.root)
    steps = [
        step
        for element, label in labelled.items()
        if _is_usable(element, visibility)
        and _is_the_lists(element, label, listed, repeats[control_text(element)] <= 2)
        and (step := _step_by(element, listed))
    ]
    # A wrapper round a button has its label too, but not its address or its script.
    return max(
        reversed(steps),
        key=lambda step: (bool(step.requests) and not step.is_guess, _is_button(step.control)),
        default=None,
    )


def control_text(element: Element) -> str:
    """Return what a control says."""
    if element.tag in ("input", "option"):
        text = element.text or element.get("value", "")
    else:
        text = visible_text(element)
    return fold(text or element.get("aria-label") or element.get("title") or element.get("alt", ""))


def _step_by(element: Element, listed: ListPage) -> NextStep | None:
    is_pressed = _is_button(element) or element.tag == "option"
    way, control = (
        (Way.CONTROL, element) if is_pressed or not _is_sentinel(element) else (Way.SCROLL, None)
    )
    if request := request_of(element, listed):
        return NextStep(way, (request,), control)
    if leads_somewhere(element) or (way is Way.SCROLL and _holds_next_address(element)):
        return None
    if request := guessed_request(element, listed):
        return NextStep(Way.CONTROL, (request,), element, is_guess=listed.number == 1)
    return NextStep(way, (), control)


def _is_button(element: Element | None) -> bool:
    return element is not None and (
        element.tag in ("a", "button")
        or (element.tag == "input" and element.get("type", "").lower() in BUTTON_TYPES)
        or element.get("role") == "button"
        or element.get("onclick") is not None
        or _BUTTON_NAME.search(element.get("class", "")) is not None
    )


def _is_sentinel(element: Element) -> bool:
    """Whether more records load when this element comes into view."""
    trigger = element.get("hx-trigger", "")
    return (
        "revealed" in trigger
        or "intersect" in trigger
        or _holds_next_address(element)
        or _SCROLL_NAME.search(f"{element.get('class')} {element.get('id')}") is not None
    )


def _holds_next_address(element: Element) -> bool:
    if element.tag == "turbo-frame":
        return has_counter(element.get("src", ""))
    return any(
        _NEXT_ADDRESS.match(str(name)) and ("?" in value or has_counter(value))
        for name, value in element.items()
    )


def _label(element: Element, listed: ListPage) -> Label | None:
    """Return NEXT or MORE if the element may be a control for paging."""
    if element.tag == "option":
        return Label.NEXT if _is_next_option(element, listed.number) else None
    is_button = _is_button(element)
    if not is_button and _holds_next_address(element):
        return Label.MORE
    is_named_more = _MORE_NAME.search(f"{element.get('class')} {element.get('id')}") is not None
    is_sentinel = (is_named_more or "hx-trigger" in element.attrib) and _is_sentinel(element)
    if not (is_button or is_named_more or is_sentinel):
        return Label.MORE if _is_bare_control(element) else None
    if len(element) > _NEAR:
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
        or (is_named_more and (is_button or any(addresses_of(element))))
    ):
        return Label.MORE
    if element.tag == "a" and leads_somewhere(element):
        return None
    is_arrow = Label.ARROW in labels or (len(text) < 3 and is_next_name(names_of(element)))
    return Label.NEXT if _is_next_in_pager(element, text, is_arrow, listed.number) else None


def _is_bare_control(element: Element) -> bool:
    """A script may listen to any element, and then only its words show that it is a button."""
    text = element.text or ""
    if len(element) > 1 or len(text) > _LONGEST_PIECE or not asks_to_load(text.strip()):
        return False
    return not any(map(_is_button, _near(element)))


def _is_next_in_pager(element: Element, text: str, is_arrow: bool, number: int) -> bool:
    if (is_arrow or text == str(number + 1)) and _is_in_pager(element):
        return True
    postback = POSTBACK.search(element.get("href", ""))
    if postback and postback[2] in ("Page$Next", f"Page${number + 1}"):
        return True
    # ASP.NET's pagers call the link to the next ten pages "...".
    return text in (str(number + 1), *_DOTS) and _follows_current_number(element, number)


def _follows_current_number(element: Element, number: int) -> bool:
    """Whether this page's number comes just before the element, in a row that is a pager.

    A filter may be a row of numbers too, but it has no arrows, and all its numbers are alike.
    """
    for holder in islice(element.iterancestors(), _NEAR - 1):
        texts = [each for each in _TEXTS(holder)[:_LONGEST_PAGER] if each.strip(" \t\r\n\xa0|[]·")]
        owners = [
            each.getparent().getparent() if each.is_tail else each.getparent() for each in texts
        ]
        place = next((n for n, owner in enumerate(owners) if element in _near(owner)), 0)
        if place:
            before = owners[place - 1]
            is_current = is_marked(before) or any(map(is_disabled, _near(before)[:2]))
            is_plain = not any(map(_is_button, _near(before)[:2]))
            has_arrows = any(each.strip() in _DOTS or read_label(each.strip()) for each in texts)
            is_pager = is_current or is_plain or has_arrows
            return re.sub(r"\W", "", texts[place - 1]) == str(number) and is_pager
    return False


def _is_next_option(option: Element, number: int) -> bool:
    """Whether it is the one after this page's in a menu of pages."""
    before, menu = option.getprevious(), option.getparent()
    if (
        before is None
        or menu is None
        or re.findall(r"\d+", option.text or "")[:1] != [str(number + 1)]
    ):
        return False
    is_menu_of_pages = is_page_parameter(menu.get("name", "")) or has_counter(
        option.get("value", "")
    )
    return (is_menu_of_pages or _is_in_pager(menu)) and (
        before.get("selected") is not None or (number == 1 and before.getprevious() is None)
    )


def _near(element: Element) -> list[Element]:
    return [element, *islice(element.iterancestors(), _NEAR)]


def _is_in_pager(element: Element) -> bool:
    return any(PAGER_NAME.search(names_of(each)) for each in _near(element) if each.tag != "body")


def _is_usable(element: Element, visibility: Visibility) -> bool:
    if element.tag == "option":
        element = next(element.iterancestors("select"), element)
    near = _near(element)
    if any(map(is_disabled, near[:2])) or any(
        SLIDER_NAME.search(names_of(each)) for each in near[:3]
    ):
        return False
    unfolds = element.get("aria-haspopup", "false") != "false" or element.get("aria-expanded")
    if unfolds and not _MORE_NAME.search(control_text(element)):
        return False  # It unfolds a menu, or text that the page already has.
    above = element.iterancestors()
    # Some pages hide their whole body until a script has run.
    return not any(each.tag in UNSEEN for each in above) and not any(
        visibility.hides(each) for each in near[:3] if each.tag != "select"
    )


def _is_the_lists(element: Element, label: Label, listed: ListPage, is_rare: bool) -> bool:
    """Whether a control pages the records, rather than a filter, a text or another list."""
    records = listed.records
    if not records:
        is_named = _is_in_pager(element) or _MORE_NAME.search(names_of(element)) is not None
        return is_rare and (
            listed.is_part or is_named or any(map(has_counter, addresses_of(element)))
        )
    above = [element, *element.iterancestors()]
    shared = set(records[-1].iterancestors())
    if element in shared:
        return _holds_next_address(element)
    if not set(records).isdisjoint(above) and not element.get("hx-trigger"):
        return False
    if any(each.tag in _APART and each not in shared for each in above):
        return False
    if element is records[-1] or is_within_reach(records[-1], element, _GAP[label]):
        return is_rare or label is Label.NEXT or _MORE_NAME.search(names_of(element)) is not None
    return label is Label.NEXT and (
        _is_in_pager(element) or is_within_reach(element, records[0], _GAP[Label.MORE])
    )
