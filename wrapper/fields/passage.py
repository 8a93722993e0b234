"""Text as rules see it, with the way back from a match to the markup."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cached_property

from uwm.ontology.rules import Found
from uwm.page import UNSEEN, Element, visible_text
from uwm.page.text import INLINE
from uwm.wrapper.fields.joints import (
    CURRENCY,
    FENCE,
    Gap,
    Spacing,
    joint,
    opens_amount,
    power,
    with_cents,
)

Span = tuple[int, int]
Search = Callable[[str], list[Found]]
"""Gives a rule's matches in a text."""

_CONTEXT = 20  # characters before a joint that can bear on it
_SHORT = 8  # characters: cents or a power have fewer
_CENTS_CLASS = re.compile(r"cent(?!er|r)|decimal|fraction|penn|pence|superscript", re.IGNORECASE)
_PRICE_ALONE = re.compile(rf"\D{{0,5}}{CURRENCY} ?[\d., ]+\*?|[\d., ]+{CURRENCY} ?\d\d")


class Passage:
    """The visible text of some nodes. It is made of pieces, one for each text node."""

    def __init__(
        self, nodes: tuple[Element | str, ...], spacing: Spacing = Spacing.NATURAL
    ) -> None:
        self.text = ""
        self.line_starts = [0]
        self._nodes = nodes
        self._spacing = spacing
        self._starts: list[int] = []
        self._ends: list[int] = []
        self._owners: list[Element | None] = []
        self._gap = self._last_gap = Gap.NONE
        self._after_element = False
        for node in nodes:
            if isinstance(node, str):
                self._add(node, None)
            else:
                self._walk(node)

    def find(self, search: Search) -> list[Found]:
        """Return the rule's matches. One within an element beats one that reaches into it."""
        matches = search(self.text)
        if not matches or len(self._starts) < 2:
            return matches
        smallest = (self._smallest(found, search) for found in matches)
        return list(dict.fromkeys(filter(None, smallest)))

    def respaced(self) -> Iterable["Passage"]:
        """Yield the other ways to read it, for a rule that expects more or fewer spaces."""
        if len(self._starts) > 1:
            yield Passage(self._nodes, Spacing.TIGHT)
            yield Passage(self._nodes, Spacing.LOOSE)

    def holder(self, start: int, end: int) -> Element | None:
        """Return the smallest element that holds this part of the text, if one does."""
        first, last = self._piece(start), self._piece(end - 1)
        owner = self._owners[first]
        while first != last and owner is not None:
            span = self.spans.get(owner)
            if span is None:
                return None
            if span[1] >= self._ends[last]:
                break
            owner = owner.getparent()
        return owner

    def is_own_text(self, offset: int) -> bool:
        """Whether `offset` lies directly in the passage's element, or in its bare text."""
        owner = self._owners[self._piece(offset)]
        return owner is None or self._nodes == (owner,)

    def span(self, element: Element | None) -> Span:
        """Return where an element's text lies. None stands for all the nodes."""
        return (0, len(self.text)) if element is None else self.spans[element]

    def line(self, offset: int) -> Span:
        """Return where the line that has `offset` lies."""
        after = bisect_right(self.line_starts, offset)
        end = self.line_starts[after] if after < len(self.line_starts) else len(self.text)
        return self.line_starts[after - 1], end

    def count_lines(self, start: int, end: int) -> int:
        """Return how many lines a part of the text touches."""
        return bisect_right(self.line_starts, end - 1) - bisect_right(self.line_starts, start) + 1

    @cached_property
    def spans(self) -> dict[Element, Span]:
        """Where the text of each element that has any lies, outer elements before inner ones."""
        spans: dict[Element, Span] = {}
        tops = {node for node in self._nodes if not isinstance(node, str)}
        for owner, start, end in zip(self._owners, self._starts, self._ends, strict=True):
            lineage = []
            while owner is not None:
                lineage.append(owner)
                owner = None if owner in tops else owner.getparent()
            for element in reversed(lineage):
                spans[element] = (spans[element][0] if element in spans else start, end)
        return spans

    def _piece(self, offset: int) -> int:
        return max(bisect_right(self._starts, offset) - 1, 0)

    def _smallest(self, found: Found, search: Search) -> Found | None:
        """In `<i>Baths 1</i><i>Beds 2</i>`, turn the match `1 Beds` into `Beds 2`, or drop it."""
        first, last = self._piece(found.start), self._piece(found.end - 1)
        if first == last:
            return found
        holder = self.holder(found.start, found.end)
        opening, closing = self._branch(first, holder), self._branch(last, holder)
        for start, end in (opening, closing):
            if start >= found.start and end <= found.end:
                continue
            for inner in search(self.text[start:end]):
                left, right = inner.start + start, inner.end + start
                overlaps = left < found.end and right > found.start
                if overlaps and (left < found.start or right > found.end):
                    return Found(left, right, inner.text, inner.value_start + start)
        # The unit of a number that ends one phrase does not open another, which has its own.
        ends_phrase = opening[0] < found.start <= found.value_start < opening[1]
        has_own = self.text[found.end : closing[1]].lstrip("s: ")[:1].isdigit()
        is_apart = self._owners[last] is not holder or self.count_lines(found.start, found.end) > 1
        return None if ends_phrase and has_own and is_apart else found

    def _branch(self, piece: int, holder: Element | None) -> Span:
        """Return where the child of `holder` that has this piece lies."""
        span = self._starts[piece], self._ends[piece]
        owner = self._owners[piece]
        while owner is not None and owner is not holder and owner in self.spans:
            span = self.spans[owner]
            owner = owner.getparent()
        return span

    def _walk(self, element: Element) -> None:
        tag = element.tag
        if tag in UNSEEN:
            self._gap = max(self._gap, Gap.SPACE)
            return
        block = tag not in INLINE
        if block:
            self._gap = Gap.LINE
        elif self._after_element and self._gap is Gap.NONE:
            self._gap = Gap.ELEMENTS
        if text := element.text:
            self._add(text, element)
        for child in element:
            self._walk(child)
            if tail := child.tail:
                self._add(tail, element)
        if block:
            self._gap = Gap.LINE
        self._after_element = tag != "wbr"

    def _add(self, raw: str, owner: Element | None) -> None:
        if self._gap < Gap.SPACE and raw[:1].isspace():
            self._gap = Gap.SPACE
        if raw.isspace() or not raw:
            return
        piece = " ".join(raw.split())
        start = self._join(piece, owner) if self.text else 0
        if not start:
            self.text = piece
        self._starts.append(start)
        self._ends.append(len(self.text))
        self._owners.append(owner)
        self._last_gap = self._gap
        self._gap = Gap.SPACE if raw[-1].isspace() else Gap.NONE
        self._after_element = False

    def _join(self, piece: str, owner: Element | None) -> int:
        """Append a piece to the text, and return where it starts."""
        if piece[0].isdigit() and self._is_sign_of_next():
            self._fence_off_last()
        before = self.text[-_CONTEXT:]
        if len(piece) < _SHORT and owner is not None:
            if (cents := with_cents(before, piece)) and self._holds_cents(owner, piece):
                self.text = self.text[: len(self.text) - cents[0]] + cents[1]
                return len(self.text) - len(piece)
            natural = self._spacing is Spacing.NATURAL
            if natural and owner.tag == "sup" and (raised := power(before, piece)):
                self.text += raised
                return len(self.text) - 1
        self.text += joint(before, piece, self._gap, self._spacing) + piece
        start = len(self.text) - len(piece)
        if self._gap is Gap.LINE:
            self.line_starts.append(start)
        return start

    def _is_sign_of_next(self) -> bool:
        """Whether the last piece is the second `$` of `<s>$12</s> $<b>9</b>`."""
        return (
            len(self._ends) > 1
            and self.text[self._ends[-2] - 1].isdigit()
            and opens_amount(self.text[self._starts[-1] :], self._last_gap, self._gap)
        )

    def _fence_off_last(self) -> None:
        start = self._ends[-2] + len(FENCE)
        if self.line_starts[-1] == self._starts[-1]:
            self.line_starts[-1] = start
        self.text = self.text[: self._ends[-2]] + FENCE + self.text[self._starts[-1] :]
        self._starts[-1], self._ends[-1] = start, len(self.text)

    def _holds_cents(self, owner: Element, piece: str) -> bool:
        """Whether two digits are set as cents, or make a price with all that is beside them."""
        parent = owner.getparent()
        if parent is None or owner is self._owners[-1]:
            return False
        if "sup" in (owner.tag, parent.tag) or _CENTS_CLASS.search(owner.get("class", "")):
            return True
        beside = self._gap < Gap.LINE and piece.isdigit() and len(parent) <= 4
        return beside and _PRICE_ALONE.fullmatch(visible_text(parent)) is not None
