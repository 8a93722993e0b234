"""Telling that a page leaves its content to JavaScript."""

import re

from uwm.page.parsing import Element, Page
from uwm.page.text import visible_text

_BARE_SHELL = 200  # characters of text: a logo, a menu and "Loading…"
_MOUNT_POINT = re.compile(
    r"(?:^|[\s_-])(?:root|app|next|nuxt|main|results?|list|listings?|items|products)(?:$|\s)",
    re.IGNORECASE,
)
_PLACEHOLDER = 30  # characters that a mount point may hold while it waits


def needs_browser(page: Page) -> bool:
    """Whether scripts seem to build the content. It is a hint, for a page that gave no records."""
    if not any(map(_runs, page.root.iter("script"))):
        return False
    body = next(page.root.iterchildren("body"), None)
    if body is None or len(visible_text(body)) < _BARE_SHELL:
        return True
    notices = ("".join(notice.itertext()).lower() for notice in body.iter("noscript"))
    return any("javascript" in notice for notice in notices) or any(
        map(_awaits_content, body.iter("div", "main", "section", "ul", "ol", "table", "tbody"))
    )


def _runs(script: Element) -> bool:
    return "json" not in script.get("type", "")


def _awaits_content(element: Element) -> bool:
    names = f"{element.get('id', '')} {element.get('class', '')}"
    return (
        len(element) <= 1
        and _MOUNT_POINT.search(names) is not None
        and len(visible_text(element)) <= _PLACEHOLDER
    )
