"""The kinds of box that an element sits in, as the names in the markup tell them."""

from itertools import chain, takewhile

from uwm.news.text import hints
from uwm.page import Element

_HINTS = {
    "caption": "<figure> <figcaption> caption credit credits copyright gallery",
    "margin": "<aside> <nav> <footer> <form> sidebar footer nav menu widget",
    "appeal": "related promo newsletter share social subscribe subscription signup teaser ad ads "
    "advert advertisement banner recommended readmore cta disclaimer tags",
    "credits": "<address> author byline bio meta date timestamp",
    "comment": "comment comments reply",
    "quote": "<blockquote>",
    "hidden": "hidden",
}
_PLACE_OF = {hint: place for place, names in _HINTS.items() for hint in names.split()}


class Places:
    """The boxes around `anchor` do not count: a whole article may sit in `has-sidebar`."""

    def __init__(self, anchor: Element | None) -> None:
        self._known: dict[Element | None, frozenset[str]] = {None: frozenset()}
        self._usual: frozenset[str] = frozenset()
        if anchor is not None:
            self._known.update(dict.fromkeys(anchor.iterancestors(), frozenset()))
            self._usual = hints(anchor)

    def of(self, element: Element) -> frozenset[str]:
        outwards = chain([element], element.iterancestors())
        for box in reversed(list(takewhile(lambda box: box not in self._known, outwards))):
            own = {_PLACE_OF[hint] for hint in hints(box) - self._usual if hint in _PLACE_OF}
            if _is_hidden(box):
                own.add("hidden")
            # A quoted post is part of the story, whatever the box that embeds it is called.
            around = self._known[box.getparent()]
            self._known[box] = (around & {"comment"} if box.tag == "blockquote" else around) | own
        return self._known[element]


def _is_hidden(element: Element) -> bool:
    return (
        element.get("hidden") is not None
        or element.get("aria-hidden") == "true"
        or "display:none" in element.get("style", "").replace(" ", "")
    )
