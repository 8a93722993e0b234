"""The sets of subtrees that might be a page's records, ranked by a few weighted signals."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from heapq import nlargest
from itertools import islice, pairwise
from math import log, log1p, pow, sqrt
from typing import NamedTuple

from uwm.ontology import Rules
from uwm.wrapper.records import sibling_runs
from uwm.wrapper.records.clusters import Cluster, find_clusters, folding_gain, likeness
from uwm.wrapper.records.cues import Cue, PageCues, own_cues, own_links, says_nothing_found
from uwm.wrapper.records.outline import RUN, Node, Outline, middle, share, spread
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
        self.cues = PageCues(outline)
        self._rules = [rule for rule in rules if rule.pattern]
        self._timeout = timeout
        self._idle_notices = idle_notices
        self._page_size = sum(map(outline.size, outline.roots))

    def measure(self, members: Sequence[Node], cluster: Cluster) -> Signals:
        """Return the signals of `members`, which are of `cluster` or are runs found from it."""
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
            furniture=share([self._is_boilerplate(member) for member in spread(members, 3)]),
            menu=1.0 if "label" in tags and not links else share([_is_bare(m) for m in sample]),
            bundle=self._bundle(members, cluster, size),
            piece=float(_is_piece(members, cluster.parent)),
            sprawl=max(log(middle(sizes) / 600), 0)
            + log1p(max(links - 4, 0))
            + 2 * ("h1" in tags and len(members) == 1),
            notice=float(self._has_notice(members)),
        )

    def _is_boilerplate(self, member: Node) -> bool:
        if self._constant and self._constant.issuperset(self.outline.texts_of(member)):
            return True
        return bool(self.cues.around(member))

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

    def _bundle(self, members: Sequence[Node], cluster: Cluster, size: int) -> float:
        pending = list(cluster.children)
        if members[0].tag == RUN:
            held = {node for run in members for node in run.children}
            near = [*(cluster.parent.children if cluster.parent else ()), *cluster.children]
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

    def _has_notice(self, members: Sequence[Node]) -> bool:
        """Whether the members' page has a notice that is not one record's own text."""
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
        return [at for at in found[:20] if not self.cues.around(self.outline.holder(at))]


def _markup(member: Node, tags: set[str]) -> float:
    own = [node for node in islice(member.subtree(), 4) if node.text_count == member.text_count]
    around = islice(member.lineage(), 1, 3)
    return share(
        [
            any(Cue.RECORD in own_cues(node) for node in own),
            any(Cue.RECORD in own_cues(node) for node in around),
            any(node.tag in ("li", "tr", "article", "dt") for node in own),
            not tags.isdisjoint(_HEADINGS),
        ]
    )


def _is_bare(member: Node) -> bool:
    return member.text_count <= member.links_end - member.links_start


def _is_piece(members: Sequence[Node], whole: Cluster | None) -> bool:
    """Whether a repeated cluster has the same few members in each of its own, and more text too."""
    texts = sum(member.text_count for member in members)
    while whole and len(whole.members) > 1 and len(members) <= 6 * len(whole.members):
        holders = whole.members
        if sum(holder.text_count for holder in holders) - texts >= 2 * len(holders):
            starts = [holder.start for holder in holders]
            held = Counter(bisect_right(starts, member.start) for member in members)
            return max(Counter(held.values()).values()) >= 0.8 * len(holders)
        whole = whole.parent
    return False


# `python -m benchmarks.unseen` fits these, and cross-validates them over sites.
WEIGHTS = Signals(
    repetition=1.0,
    coverage=2.8,
    length=1.5,
    evenness=1.7,
    links=2.1,
    rules=3.0,
    figures=2.7,
    markup=4.6,
    furniture=-6.1,
    menu=-2.7,
    bundle=-1.6,
    piece=-2.4,
    sprawl=-1.3,
    notice=-6.6,
)
THRESHOLD = 16.0
"""What the weighted signals must add up to. A page where none do has no records."""

_LISTS = 10
_SINGLES = 25

_Found = tuple[list[Node], Cluster]


class Candidate(NamedTuple):
    """Subtrees that might be the records, with a score that is above 0 if they would do."""

    members: list[Node]
    signals: Signals
    score: float


def rank(evidence: Evidence, thorough: bool = False) -> list[Candidate]:
    """Return the candidates, best first. Lone subtrees count only if no list is a clear winner."""
    clusters = find_clusters(evidence.outline)
    candidates = [_score(found, evidence) for found in _lists(clusters, evidence.outline)]
    if thorough or all(candidate.score < 4 for candidate in candidates):
        candidates += [_score(found, evidence) for found in _singles(clusters, evidence)]
    return sorted(candidates, key=lambda candidate: -candidate.score)


def _score(found: _Found, evidence: Evidence) -> Candidate:
    signals = evidence.measure(*found)
    total = sum(weight * signal for weight, signal in zip(WEIGHTS, signals, strict=True))
    return Candidate(found[0], signals, total - THRESHOLD)


def _lists(clusters: list[Cluster], outline: Outline) -> list[_Found]:
    """Return the repeats that have enough text, in enough parts, to be worth measuring."""

    def substance(found: _Found) -> float:
        members = found[0]
        texts = sum(member.text_count for member in members) / len(members)
        return sum(min(outline.size(member), 300) for member in members) * pow(min(texts, 4), 1.5)

    return nlargest(_LISTS, _repeats(clusters), key=substance)


def _repeats(clusters: list[Cluster]) -> Iterator[_Found]:
    for cluster in clusters:
        yield from ((each, cluster) for each in sibling_runs.separated(cluster))
        count = len(cluster.members)
        if count < 2 or cluster.parent is None:
            continue
        # With one in each member of the cluster above, it is the same list with less of its text.
        if (
            count
            == len(cluster.parent.members)
            == len({member.parent for member in cluster.members})
        ):
            continue
        yield cluster.members, cluster
        yield from (
            (each, cluster)
            for each in (sibling_runs.led_by(cluster), sibling_runs.periodic(cluster))
            if each
        )


def _singles(clusters: list[Cluster], evidence: Evidence) -> list[_Found]:
    lone = {
        _innermost(node): cluster
        for cluster in clusters[1:]
        for node in cluster.members[:1]
        if len(cluster.members) == 1 and 20 <= cluster.size <= 3000 and node.text_count > 1
    }
    shown = [node for node in lone if not evidence.cues.around(node)]
    shown.sort(key=lambda node: (not node.has_links, abs(evidence.outline.size(node) - 250)))
    return [([node], lone[node]) for node in shown[:_SINGLES]]


def _innermost(node: Node) -> Node:
    """Return the lone record inside a list element, since that is what other pages repeat."""
    while node.tag not in ("a", "li", "article"):
        filled = [
            child
            for child in node.children
            if child.end > child.start or any(each.tag in ("img", "a") for each in child.subtree())
        ]
        if len(filled) != 1 or filled[0].text_count < node.text_count:
            break
        node = filled[0]
    return node
