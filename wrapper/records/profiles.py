"""What most members of a kind are like, and whether one subtree is like enough."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import TypeVar

from uwm.wrapper.records.cues import names_of
from uwm.wrapper.records.description import likeness, spread, template
from uwm.wrapper.records.links import link_form, own_links
from uwm.wrapper.records.notices import says_advert
from uwm.wrapper.records.outline import RUN, Node, Outline, middle, share

_Item = TypeVar("_Item", bound=Hashable)

_NEARLY_ALL = 0.75
_FAR = 2.5  # times more, or fewer, texts than is usual
_AKIN, _ALIKE, _THE_SAME = 0.3, 0.7, 0.85


class Profile:
    """The usual shape, size, names and links of some subtrees."""

    def __init__(self, outline: Outline, members: Sequence[Node]) -> None:
        self._outline = outline
        sample = spread(members, 21)
        self.size = middle([outline.size(member) for member in sample])
        self._tag = members[0].tag
        self._shape = template([member.shape for member in sample])
        self._texts = middle([member.text_count for member in sample])
        self._names = _commonest([set(names_of(member)) for member in sample])
        self._have_digits = share([outline.has_digits(each) for each in sample]) >= _NEARLY_ALL
        self._first = members[0]
        own = own_links(outline, sample)
        self._are_linked = share(own) >= _NEARLY_ALL
        forms = [[link_form(link) for link in links] for links in own]
        # A search engine's results lead anywhere, and then no form is expected of a record.
        self._forms = _commonest([{f.in_any_section() for f in each[:1]} for each in forms]) and (
            _commonest([set(each) for each in forms])
            or _commonest([{form.in_any_section() for form in each} for each in forms])
        )
        self._links = middle([self._record_links(member) for member in sample])

    def records_in(self, node: Node) -> list[Node]:
        """Return the node if it is a record; else the records in a block that passed for one."""
        if self._outline.size(node) > 1.5 * self.size and (inner := self._twins_within(node)):
            return inner
        return [node] if self._is_record(node) else []

    def admits(self, node: Node, is_sibling: bool) -> bool:
        """Whether a subtree of another kind may be a record all the same."""
        if node.text_count < self._texts / _FAR or (node.tag != self._tag and not is_sibling):
            return False
        alike = likeness(node.shape, self._shape)
        is_named = node.tag == self._tag and self._is_named(node)
        if node.tag == self._tag and alike >= (_ALIKE if is_sibling or is_named else _THE_SAME):
            return not self._forms or alike >= _THE_SAME or self._record_links(node) > 0
        if not is_sibling:
            return False
        links = self._record_links(node)
        if is_named:
            return links > 0 or (not self._forms and node.has_links)
        return alike >= _AKIN and 0 < links <= self._links + 1

    def _is_record(self, node: Node) -> bool:
        """Allow a record one oddity, or two if it has a record's link. Real lists are not tidy."""
        if node.tag == "tr" and all(cell.tag == "th" for cell in node.children):
            return False
        alike = likeness(node.shape, self._shape)
        is_nameless = bool(self._names) and not self._is_named(node)
        if is_nameless and any(map(says_advert, self._outline.texts_of(node))):
            return False
        texts = node.text_count
        lacks_digits = self._have_digits and not self._outline.has_digits(node)
        oddities = sum(
            [
                alike < _ALIKE,
                is_nameless,
                texts < self._texts / _FAR or (texts > self._texts * _FAR and is_nameless),
                lacks_digits,
                lacks_digits and node is self._first and not self._are_linked,  # Column headings.
                self._are_linked and not node.has_links,
            ]
        )
        if not oddities:
            return True
        links = self._record_links(node)
        # A bar for sorting or paging has many links of a record's form.
        if links and (oddities < 2 or links <= 2 * self._links + 1):
            return oddities < 3 or (texts <= self._texts and not is_nameless)
        return oddities + (bool(self._forms) and alike < _THE_SAME) < 2

    def _twins_within(self, node: Node) -> list[Node]:
        inner = []
        pending = node.children[::-1] if self._tag != RUN else []
        while pending:
            each = pending.pop()
            is_alike = each.tag == self._tag and likeness(each.shape, self._shape) >= _THE_SAME
            if is_alike and self._is_named(each):
                inner.append(each)
            elif self._outline.size(each) >= self.size / 2:
                pending += each.children[::-1]
        is_block = sum(map(self._outline.size, inner)) > _NEARLY_ALL * self._outline.size(node)
        return inner if len(inner) > 1 and is_block else []

    def _is_named(self, node: Node) -> bool:
        return not self._names.isdisjoint(names_of(node))

    def _record_links(self, node: Node) -> int:
        forms = map(link_form, set(self._outline.links_of(node)))
        return sum(form in self._forms or form.in_any_section() in self._forms for form in forms)


def _commonest(sets: Sequence[set[_Item]]) -> set[_Item]:
    """Return what nearly all of the sets have."""
    counts = Counter(item for each in sets for item in each)
    return {item for item, count in counts.items() if count > 0.6 * len(sets)}
