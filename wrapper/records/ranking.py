"""The sets of subtrees that might be a page's records, ranked by a few weighted signals."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property
from heapq import nlargest
from itertools import islice, pairwise
from math import inf, log, log1p, pow, sqrt
from typing import NamedTuple

from uwm.ontology import Rules
from uwm.wrapper.records import sibling_runs
from uwm.wrapper.records.clusters import Cluster, find_clusters, folding_gain, likeness
from uwm.wrapper.records.cues import CERTAIN, Cue, PageCues, own_cues, own_links, search_words
from uwm.wrapper.records.notices import Notices
from uwm.wrapper.records.outline import (
    HEADINGS,
    RUN,
    Node,
    Outline,
    has_picture,
    middle,
    share,
    spread,
)
from uwm.wrapper.records.position import fills_page, follows_title
from uwm.wrapper.records.tables import is_table
from uwm.wrapper.scores import run_together

_SAMPLE = 9
_RULE_SAMPLE = 4
_RULE_REACH = 500  # characters of a member that the rules see
_CLEAR = 4.0  # the score of a list that needs no rival
_CERTAIN, _LONG = 9.5, 20  # the score and size of a list that no item has beside it
_PHRASE, _LINE = 25, 100  # characters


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
    query: float
    """The share that have most of the words which the page's address searches for."""
    figures: float
    """The share that have a digit in them."""
    markup: float
    """How far tags and names say "record": `li`, `tr`, `article`, "result", a heading."""
    pictures: float
    """The share that have a picture."""
    furniture: float
    """The share that lie in a menu, filter or footer, or among suggestions."""
    container: float
    """The share that look like results, but are hidden or in something named like furniture."""
    menu: float
    """The share that are nothing but links, or the labels of a form. A picture halves it."""
    bundle: float
    """How far each is itself a list of records, as a row of a grid is."""
    piece: float
    """1 if each is a fixed part of something larger that repeats."""
    sprawl: float
    """How far each is a whole section: very long, full of links, or holding the page's heading."""
    notice: float
    """How surely the page says that nothing was found. A style sheet may be hiding the words."""


class Evidence:
    """Measures candidates on the pages of one outline."""

    def __init__(
        self, outline: Outline, rules: Rules, timeout: float, idle_notices: Container[str] = ()
    ) -> None:
        """`idle_notices` are texts that the site carries even while it has results."""
        self.outline = outline
        self.cues = PageCues(outline)
        self.notices = Notices(outline, self.cues, idle_notices)
        self._rules = [rule for rule in rules if rule.is_searchable]
        self._timeout = timeout
        self._search_words = search_words(outline.urls)
        self._page_size = sum(map(outline.size, outline.roots))

    @cached_property
    def clusters(self) -> list[Cluster]:
        """Every cluster of the pages."""
        return find_clusters(self.outline)

    def release(self) -> None:
        """Cut the links to parents, after which it is of no use.

        The nodes are then freed as their counts fall, in half the time that the collector takes.
        """
        for node in self.outline.nodes:
            node.parent = None
        for cluster in self.clusters:
            for child in cluster.children:
                child.parent = None

    def measure(self, members: Sequence[Node], cluster: Cluster) -> Iterator[tuple[str, float]]:
        """Yield the signals of `members`, which are of `cluster` or are runs found from it.

        The cheap ones come first, so that a caller can stop once a candidate has lost. After the
        first two, none that counts in favour is above 1.
        """
        outline = self.outline
        sample, few = spread(members, _SAMPLE), spread(members, 3)
        gain = folding_gain([member.shape for member in sample]) * len(members) / len(sample)
        yield "repetition", log1p(gain)
        sizes = [outline.size(member) for member in sample]
        usual = middle(sizes)
        yield "length", log(min(usual, _LINE))
        yield "evenness", usual / max(sizes)
        size = sum(map(outline.size, members))
        fresh = sum(map(len, {text for each in sample for text in outline.texts_of(each)}))
        yield "coverage", sqrt(size / self._page_size * fresh / sum(sizes))
        yield "query", share([self._has_search_words(member) for member in few])
        yield "figures", share([outline.has_digits(member) for member in sample])
        typical = members[len(members) // 2]
        tags = {node.tag for node in islice(typical.subtree(), 200)}
        yield "markup", _markup(typical, tags)
        links = middle([len(set(outline.links_of(member))) for member in sample])
        holds_title = "h1" in tags and len(members) == 1
        length = max(log(usual / 600), 0)
        yield "sprawl", length + log1p(max(links - 4, 0)) + 2 * holds_title
        yield "piece", float(_is_piece(members, cluster.parent))
        yield "links", (linked := share(own_links(outline, sample)))
        yield "pictures", (pictures := share([has_picture(member) for member in few]))
        bare = share([_is_bare(member, outline) for member in sample])
        yield "menu", bare * (1 - pictures / 2) if links else float("label" in tags)
        yield "bundle", self._bundle(members, cluster, size)
        parts = middle([member.text_count for member in sample]) + pictures
        is_rich = len(members) > 2 and linked > 0.5 and parts > 1.5
        yield from zip(
            ("furniture", "container"), self._surroundings(members, is_rich), strict=True
        )
        matched = share([self._is_matched(each) for each in spread(members, _RULE_SAMPLE)])
        yield "rules", matched
        # A page with no results keeps its filters, each a short link with a count.
        is_filter = usual <= _PHRASE and not pictures and matched < 0.5
        is_likely = (is_rich and not is_filter) or is_table(members)
        yield "notice", self.notices.against(members, is_likely)

    def _surroundings(self, members: Sequence[Node], is_rich: bool) -> tuple[float, float]:
        """Return the signals `furniture` and `container`."""
        if self.notices.are_suggested(members[0]):
            return 1, 0
        is_led_to = is_rich and follows_title(members, self.outline)
        furniture, container = [], []
        for member in spread(members, 3):
            cues = self.cues.around(member)
            texts = self.outline.texts_of(member)
            is_constant = bool(self._constant) and self._constant.issuperset(texts)
            is_content = is_rich and not cues & CERTAIN and self.cues.is_in_content(member)
            is_doubtful = cues and (is_led_to or is_content)
            furniture.append(is_constant or (cues and not is_doubtful))
            container.append(is_doubtful and not is_constant)
        return share(furniture), share(container)

    @cached_property
    def _constant(self) -> set[str]:
        """The texts that are on every page, if there are pages that differ."""
        if len(self.outline.roots) == 1:
            return set()
        pages = [set(self.outline.texts_of(root)) for root in self.outline.roots]
        shared = set.intersection(*pages)
        return shared if all(len(shared) < 0.95 * len(page) for page in pages) else set()

    def _has_search_words(self, member: Node) -> bool:
        if not self._search_words or not member.has_links:
            return False
        text = " ".join(self.outline.texts_of(member)[:60]).lower()
        return share([word in text for word in self._search_words]) > 0.5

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


def _markup(member: Node, tags: set[str]) -> float:
    first = member.items[0]
    own = [node for node in islice(first.subtree(), 4) if node.text_count == first.text_count]
    around = islice(member.lineage(), 1, 3)
    return share(
        [
            any(Cue.RECORD in own_cues(node) for node in own),
            any(Cue.RECORD in own_cues(node) for node in around),
            any(node.tag in ("li", "tr", "article", "dt") for node in own),
            not tags.isdisjoint(HEADINGS),
        ]
    )


def _is_bare(member: Node, outline: Outline) -> bool:
    return member.text_count <= len(set(outline.links_of(member)))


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
    query=1.3,
    figures=2.7,
    markup=4.6,
    pictures=0.5,
    furniture=-6.1,
    container=-2.0,
    menu=-2.7,
    bundle=-1.6,
    piece=-2.4,
    sprawl=-1.3,
    notice=-6.6,
)
THRESHOLD = 16.0
"""What the weighted signals must add up to. A page where none do has no records."""

# A table of data, or a full list straight after the page's title, is a list however little it
# holds. But size charts and rows of categories are such too, so a convincing list must beat it.
_LEAST = 3.0  # points, if it is all of the page
_LISTS = 10
_LEADERS = 12
_SINGLES = 25

_Found = tuple[list[Node], Cluster]


class Candidate(NamedTuple):
    """Subtrees that might be the records, with a score that is above 0 if they would do."""

    members: list[Node]
    signals: Signals
    score: float
    is_raised: bool = False
    """Whether it has its score for being a table or following the title, and not by its signals."""


def rules_out_item(candidate: Candidate, outline: Outline) -> bool:
    """Whether a list is plainly what its page is for. An item's description would precede it."""
    members, signals = candidate.members, candidate.signals
    if signals.furniture:
        return False
    is_long = len(members) >= _LONG and signals.coverage > 0.4 and not signals.container
    if is_long and candidate.score > _CERTAIN:
        return True
    if signals.links < 0.7:
        return False
    is_clear = candidate.score >= _CLEAR and not signals.container
    return follows_title(members, outline) or (is_clear and fills_page(members, outline))


def rank(evidence: Evidence, thorough: bool = False, only_best: bool = False) -> list[Candidate]:
    """Return the candidates, best first. Lone subtrees count only if no list is a clear winner.

    `thorough` has them count anyway. `only_best` may leave out those that a clear winner beats.
    """
    clusters = evidence.clusters
    candidates: list[Candidate] = []
    floor = -inf
    for found in _lists(clusters, evidence):
        if signals := _signals_above(floor, evidence.measure(*found)):
            candidates.append(candidate := _candidate(found[0], signals, evidence))
            if only_best and candidate.score >= _CLEAR:
                floor = max(floor, candidate.score)
    if thorough or all(candidate.score < _CLEAR for candidate in candidates):
        lists = [each.members for each in candidates if each.score > 0 and len(each.members) > 2]
        candidates += [
            _score(found, evidence)
            for found in _singles(clusters, evidence)
            if not any(_consists_of(found[0][0], members, evidence.outline) for members in lists)
        ]
    return sorted(candidates, key=lambda candidate: -candidate.score)


def rank_around(evidence: Evidence, texts: Sequence[int]) -> list[Candidate]:
    """Return the candidates that hold any of some texts, however little they look like records."""

    def holds(found: _Found) -> bool:
        return any(node.start <= at < node.end for node in found[0] for at in texts)

    lists = filter(holds, _repeats(evidence.clusters, evidence.outline))
    lone = filter(holds, _singles(evidence.clusters, evidence))
    candidates = [_score(found, evidence) for found in [*islice(lists, 6 * _LISTS), *lone]]
    return sorted(candidates, key=lambda candidate: -candidate.score)


def _signals_above(floor: float, measured: Iterable[tuple[str, float]]) -> Signals | None:
    """Return the signals, or None as soon as they cannot add up to a score of `floor`."""
    signals = {}
    most = sum(weight for weight in WEIGHTS if weight > 0) - THRESHOLD
    for name, signal in measured:
        signals[name], weight = signal, getattr(WEIGHTS, name)
        most += weight * (signal - 1 if weight > 0 else signal)
        if most < floor and len(signals) > 1:
            return None
    return Signals(**signals)


def _score(found: _Found, evidence: Evidence) -> Candidate:
    return _candidate(found[0], Signals(**dict(evidence.measure(*found))), evidence)


def _candidate(members: list[Node], signals: Signals, evidence: Evidence) -> Candidate:
    total = sum(weight * signal for weight, signal in zip(WEIGHTS, signals, strict=True))
    score, least = total - THRESHOLD, _LEAST * signals.coverage
    is_doubted = signals.furniture or signals.notice >= 1 or (signals.notice and signals.container)
    may_rise = score < least and not is_doubted
    if may_rise and (
        is_table(members) or (_are_entries(signals) and follows_title(members, evidence.outline))
    ):
        return Candidate(members, signals, least, is_raised=True)
    return Candidate(members, signals, score)


def _are_entries(signals: Signals) -> bool:
    """Whether members are more than a row of tags or the paragraphs of a text."""
    if signals.bundle > 0.5 or signals.piece:
        return False
    if signals.links > 0.7:
        return signals.menu < 0.7 or signals.length > log(_PHRASE)
    return signals.markup > 0 and signals.evenness > 0.7 and signals.length < log(_LINE)


def _lists(clusters: list[Cluster], evidence: Evidence) -> list[_Found]:
    """Return the repeats that have enough text, in enough parts, to be worth measuring."""

    outline = evidence.outline

    def substance(found: _Found) -> float:
        members = found[0]
        texts = size = 0
        for member in members:
            texts += member.end - member.start
            size += min(outline.size(member), 300)
        return size * pow(min(texts / len(members), 4), 1.5)

    largest = nlargest(3 * _LISTS, _repeats(clusters, outline), key=substance)
    # A large menu has many levels, and they must not crowd out a short list of results.
    plain = [each for each in largest[_LISTS:] if not evidence.cues.around(each[0][0])]
    framed = sum(bool(evidence.cues.around(each[0][0])) for each in largest[:_LISTS])
    return largest[:_LISTS] + plain[: framed // 2]


def _repeats(clusters: list[Cluster], outline: Outline) -> Iterator[_Found]:
    # Finding the runs that a cluster leads takes a pass over all of its siblings.
    leaders: set[Cluster] = set()
    for cluster in clusters:
        inner = cluster.children
        if len(inner) > _LEADERS:
            inner = nlargest(_LEADERS, inner, key=lambda each: len(each.members))
        leaders.update(inner)
        if not outline.broken.isdisjoint(cluster.members):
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
        if cluster not in leaders:
            continue
        yield from (
            (each, cluster)
            for each in (sibling_runs.led_by(cluster), sibling_runs.periodic(cluster))
            if each and not sibling_runs.are_doubled(each, outline)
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


def _consists_of(node: Node, members: Sequence[Node], outline: Outline) -> bool:
    """Whether a node is little more than the element round a list."""
    inner = (each for each in members if node.start <= each.start < node.end and each is not node)
    return sum(map(outline.size, inner)) > 0.7 * outline.size(node)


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
