"""Which elements a page keeps off the screen, by their own markup or by its style sheets."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from uwm.page.parsing import Element

_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
_SHOWING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*(?!none)\w|visibility\s*:\s*vis)", re.I)
_HIDING_CLASS = re.compile(
    r"(?<!\S)(?:(?:is-|u-|ng-)?hid(?:e|den)|d(?:isplay)?-none|print-?only|visible-print"
    r"|mobile-only|visible-xs)(?!\S)",
    re.I,
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|table|inline)")
_FOR_SCREEN_READERS = re.compile(r"sr-only|screen-?reader|visually-?hidden|off-?screen", re.I)
_STRIKING_CLASS = re.compile(r"strike|line-?through|crossed", re.I)

_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.DOTALL)
_HIDING_VALUES = re.compile(rb"display\s*:\s*none"), re.compile(rb"visibility\s*:\s*hidden")
_LAST_COMPOUND = re.compile(r"\s*([^\s>]+)")  # in a reversed selector
_RANK = re.compile(r":(?:first|last|only|nth)-[a-z-]*(?:child|type)(?:\([^()]*\))?")
_BRACE = re.compile(r"([{}])")
_COMPOUND = re.compile(r"([a-zA-Z][\w-]*)?((?:[.#][\w-]+)*)")
_CLASS_OR_ID = re.compile(r"[.#][\w-]+")


def is_hidden(element: Element) -> bool:
    """Whether its own start tag keeps it off a wide screen. Its ancestors are not looked at."""
    style = element.get("style")
    return (
        (style is not None and _HIDING_STYLE.search(style) is not None)
        or element.get("hidden") is not None
        or _is_hiding(element.get("class", ""))
    )


def is_for_screen_readers(element: Element) -> bool:
    """Whether it is one of the hidden elements whose text is still read aloud."""
    return _FOR_SCREEN_READERS.search(element.get("class", "")) is not None


def is_struck(element: Element) -> bool:
    """Whether its own start tag strikes it out, as a price that no longer holds is."""
    return (
        element.tag in ("s", "del", "strike")
        or "line-through" in element.get("style", "")
        or _is_striking(element.get("class", ""))
    )


@lru_cache(maxsize=4096)
def _is_striking(classes: str) -> bool:
    return _STRIKING_CLASS.search(classes) is not None


@lru_cache(maxsize=4096)
def _is_hiding(classes: str) -> bool:
    if _FOR_SCREEN_READERS.search(classes):
        return True
    return bool(_HIDING_CLASS.search(classes)) and not _SHOWN_WHEN_WIDE.search(classes)


class _StyleRule(NamedTuple):
    compounds: list[frozenset[str]]
    """The tag, `.class` and `#id` names of each part of the selector, innermost first."""
    hides: bool


class Visibility:
    """What one page hides: `is_hidden`, and what its own `<style>` elements add to that.

    Only selectors made of tags, classes and ids count. A rule that shows an element beats any that
    hides it, since overlooking a hidden element does less harm than losing a visible one.
    """

    def __init__(self, root: Element) -> None:
        self._root = root

    def hides(self, element: Element) -> bool:
        """Whether the element itself is hidden. Its ancestors may still be."""
        if is_hidden(element):
            return True
        if not self._suspects or _SHOWING_STYLE.search(element.get("style", "")):
            return False
        names = _selector_names(element)
        if not any(each <= names for name in names for each in self._suspects.get(name, ())):
            return False
        rules = [rule for name in names for rule in self._rules.get(name, ())]
        if not any(rule.hides for rule in rules):
            return False
        return {rule.hides for rule in rules if _applies(rule, element, names)} == {True}

    @cached_property
    def _suspects(self) -> dict[str, set[frozenset[str]]]:
        """The names of what may be hidden. Finding these costs far less than reading the sheets."""
        suspects = defaultdict(set)
        for sheet in self._root.iter("style"):
            for selectors in _hiding_selectors(sheet.text or ""):
                for found in map(_LAST_COMPOUND.match, selectors[::-1].split(",")):
                    for names in _compounds(found[1][::-1]) if found else ():
                        suspects[min(names)].add(names)
        return suspects

    @cached_property
    def _rules(self) -> dict[str, list[_StyleRule]]:
        """The rules that hide or show, under one name of the element that each selects."""
        rules = defaultdict(list)
        for sheet in self._root.iter("style"):
            css = sheet.text or ""
            # A sheet inside `noscript` is for browsers other than the reader's.
            if _HIDING_STYLE.search(css) and next(sheet.iterancestors("noscript"), None) is None:
                for rule in _style_rules(css, sheet.get("media", "all") in ("all", "screen", "")):
                    rules[min(rule.compounds[0])].append(rule)
        return rules


def _hiding_selectors(css: str) -> Iterator[str]:
    """Yield the selectors of each block that may hide, whatever block is around it."""
    css = _COMMENT.sub("", css) if "/*" in css else css
    lower, done = css.encode("ascii", "replace").lower(), 0
    for at in sorted(found.start() for each in _HIDING_VALUES for found in each.finditer(lower)):
        if (opened := css.rfind("{", done, at)) >= 0:
            start = max(css.rfind(mark, done, opened) for mark in "{};")
            yield css[max(start + 1, done) : opened]
        done = at


def _style_rules(css: str, is_for_all: bool) -> Iterator[_StyleRule]:
    """Yield the rules that show an element, and those that hide it on every screen."""
    opened: list[str] = []
    pieces = _BRACE.split(_COMMENT.sub("", css))
    for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
        if brace == "{":
            opened.append(text)
        elif opened:
            selectors = opened.pop()
            if "display" not in text and "visibility" not in text:
                continue
            hides = _HIDING_STYLE.search(text) is not None
            if (is_for_all and not opened) if hides else _SHOWING_STYLE.search(text):
                for selector in selectors.rpartition(";")[2].split(","):
                    # A rule that shows some of a row, as by `:nth-child(2)`, may show any.
                    if compounds := _compounds(selector if hides else _RANK.sub("", selector)):
                        yield _StyleRule(compounds, hides)


def _compounds(selector: str) -> list[frozenset[str]]:
    """Return the names in each part of a selector, or nothing if it has more than names."""
    compounds = []
    for part in reversed(selector.replace(">", " ").split()):
        if not (match := _COMPOUND.fullmatch(part)):
            return []
        tag = [match[1].lower()] if match[1] else []
        compounds.append(frozenset([*tag, *_CLASS_OR_ID.findall(match[2])]))
    return compounds


def _selector_names(element: Element) -> set[str]:
    classes = [f".{name}" for name in element.get("class", "").split()]
    return {str(element.tag), f"#{element.get('id', '')}", *classes}


def _applies(rule: _StyleRule, element: Element, names: set[str]) -> bool:
    own, *outer = rule.compounds
    ancestors = map(_selector_names, element.iterancestors())
    return own <= names and all(any(part <= above for above in ancestors) for part in outer)
