"""The evidence that some subtrees are a page's records, as a few named signals."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Sequence
from functools import cached_property
from itertools import islice, pairwise
from math import log, log1p, sqrt
from typing import NamedTuple

from uwm.ontology import Rules
from uwm.wrapper.records.clusters import Cluster
from uwm.wrapper.records.cues import Furniture, Marks, own_marks
from uwm.wrapper.records.description import folding_gain, likeness, spread
from uwm.wrapper.records.links import own_links
from uwm.wrapper.records.notices import says_nothing_found
from uwm.wrapper.records.outline import RUN, Node, Outline, middle, share
from uwm.wrapper.scores import run_together

_SAMPLE = 9
_RULE_SAMPLE = 4
_RULE_REACH = 500  # characters of a member that the rules see
_HEADINGS = frozenset({"h2", "h3", "h4", "h5"})


class Signals(NamedTuple):
    """What is measured of a candidate. docs/wrappers.md says the same at more length."""

    repetition: float
    """The log of the description length saved by folding the members into one production."""
    coverage: float
    """The root of the share of the page's text that they hold, less what they all repeat."""
    length: float
    """The log of a member's length, up to a line or so."""
    evenness: float
    """The usual length over the greatest."""
    links: float
    """The share that have a link of their own."""
    rules: float
    """The share that some domain rule matches."""
    figures: float
    """The share that have a digit in them."""
    markup: float
    """How far tags and names say "record": `li`, `tr`, `article`, "result", a heading."""
    furniture: float
    """The share that are hidden, or lie in a menu, filter, footer or carousel."""
    menu: float
    """The share that are nothing but links, or the labels of a form."""
    bundle: float
    """How far each is itself a list of records, as a row of a grid is."""
    piece: float
    """1 if each is a fixed part of something larger that repeats."""
    sprawl: float
    """How far each is a whole section: very long, full of links, or holding the page's heading."""
    notice: float
    """1 if the page says that nothing was found."""


class Evidence:
    """Measures candidates on the pages of one outline."""

    def __init__(
        self, outline: Outline, rules: Rules, timeout: float, idle_notices: Container[str] = ()
    ) -> None:
        """`idle_notices` are texts that the site carries even while it has results."""
        self.outline = outline
        self.furniture = Furniture(outline)
        self._rules = [rule for rule in rules if rule.pattern]
        self._timeout = timeout
        self._idle_notices = idle_notices
        self._page_size = sum(map(outline.size, outline.roots))

    def measure(self, members: Sequence[Node], kind: Cluster) -> Signals:
        """Return the signals of `members`, which are of `kind` or are runs found from it."""
        outline = self.outline
        sample = spread(members, _SAMPLE)
        sizes = [outline.size(member) for member in sample]
        size = sum(map(outline.size, members))
        fresh = sum(map(len, {text for each in sample for text in outline.texts_of(each)}))
        typical = members[len(members) // 2]
        tags = {node.tag for node in islice(typical.subtree(), 200)}
        gain = folding_gain([member.shape for member in sample]) * len(members) / len(sample)
        links = middle([len(set(outline.links_of(member))) for member in sample])
        return Signals(
            repetition=log1p(gain),
            coverage=sqrt(size / self._page_size * fresh / sum(sizes)),
            length=log(min(middle(sizes), 100)),
            evenness=middle(sizes) / max(sizes),
            links=share(own_links(outline, sample)),
            rules=share([self._is_matched(member) for member in spread(members, _RULE_SAMPLE)]),
            figures=share([outline.has_digits(member) for member in sample]),
            markup=_markup(typical, tags),
            furniture=share([self._is_furniture(member) for member in spread(members, 3)]),
            menu=1.0 if "label" in tags and not links else share([_is_bare(m) for m in sample]),
            bundle=self._bundle(members, kind, size),
            piece=float(_is_piece(members, kind.parent)),
            sprawl=max(log(middle(sizes) / 600), 0)
            + log1p(max(links - 4, 0))
            + 2 * ("h1" in tags and len(members) == 1),
            notice=float(self._is_denied(members)),
        )

    def _is_furniture(self, member: Node) -> bool:
        if self._constant and self._constant.issuperset(self.outline.texts_of(member)):
            return True
        return bool(self.furniture.around(member))

    @cached_property
    def _constant(self) -> set[str]:
        """The texts that are on every page, if there are pages that differ."""
        if len(self.outline.roots) == 1:
            return set()
        pages = [set(self.outline.texts_of(root)) for root in self.outline.roots]
        shared = set.intersection(*pages)
        return shared if all(len(shared) < 0.95 * len(page) for page in pages) else set()

    def _is_matched(self, member: Node) -> bool:
        text = run_together(self.outline.texts_of(member)[:60])[:_RULE_REACH]
        return any(rule.find(text, timeout=self._timeout) for rule in self._rules)

    def _bundle(self, members: Sequence[Node], kind: Cluster, size: int) -> float:
        pending = list(kind.children)
        if members[0].tag == RUN:
            held = {node for run in members for node in run.children}
            near = [*(kind.parent.children if kind.parent else ()), *kind.children]
            pending = [each for each in near if each.members[len(each.members) // 2] in held]
        most = 0.0
        for inner in pending:
            if inner.size < 0.3 * size:
                continue
            pending += inner.children
            if len(inner.members) >= 1.5 * len(members) and not _is_piece(
                inner.members, inner.parent
            ):
                sample = spread(inner.members, _SAMPLE)
                alike = sum(likeness(a.shape, b.shape) for a, b in pairwise(sample)) / (
                    len(sample) - 1
                )
                whole = share([each.text_count > 1 for each in sample])
                linked = 0.3 + 0.7 * share(own_links(self.outline, sample))
                most = max(most, min(inner.size / size, 1) * alike * whole * linked)
        return most

    def _is_denied(self, members: Sequence[Node]) -> bool:
        """Whether the members' page has a notice, other than as the words of one of many."""
        root = self.outline.root_of(members[0])
        spans = [(member.start, member.end) for member in members if len(members) > 2]
        return any(
            root.start <= at < root.end and not any(start <= at < end for start, end in spans)
            for at in self.notices
        )

    @cached_property
    def notices(self) -> list[int]:
        """The texts that say, in full view, that nothing was found."""
        found = [
            at
            for at, text in enumerate(self.outline.texts)
            if says_nothing_found(text) and text not in self._idle_notices
        ]
        return [at for at in found[:20] if not self.furniture.around(self.outline.holder(at))]


def _markup(member: Node, tags: set[str]) -> float:
    own = [node for node in islice(member.subtree(), 4) if node.text_count == member.text_count]
    around = islice(member.lineage(), 1, 3)
    return share(
        [
            any(Marks.RECORD in own_marks(node) for node in own),
            any(Marks.RECORD in own_marks(node) for node in around),
            any(node.tag in ("li", "tr", "article", "dt") for node in own),
            not tags.isdisjoint(_HEADINGS),
        ]
    )


def _is_bare(member: Node) -> bool:
    return member.text_count <= member.links_end - member.links_start


def _is_piece(members: Sequence[Node], whole: Cluster | None) -> bool:
    """Whether a repeated kind has the same few members in each of its own, and more text too."""
    texts = sum(member.text_count for member in members)
    while whole and len(whole.members) > 1 and len(members) <= 6 * len(whole.members):
        holders = whole.members
        if sum(holder.text_count for holder in holders) - texts >= 2 * len(holders):
            starts = [holder.start for holder in holders]
            held = Counter(bisect_right(starts, member.start) for member in members)
            return max(Counter(held.values()).values()) >= 0.8 * len(holders)
        whole = whole.parent
    return False
