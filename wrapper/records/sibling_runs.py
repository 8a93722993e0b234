"""Records with no element of their own: runs of siblings that recur under one parent."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from uwm.page.text import INLINE
from uwm.wrapper.records.clusters import Cluster
from uwm.wrapper.records.outline import TEXT, Node, Outline, join, share, spread

_FLOWING = INLINE | {TEXT, "br", "img"}
_SEPARATORS = (("hr",), ("br", "br"), ("br",))
_MOST = 0.7
_USUAL = 0.4


def led_by(cluster: Cluster) -> list[Node]:
    """Return the runs that each start with a member, if members are regularly followed by more.

    A `dt` leads its `dd`, and a table row the rows of its details.
    """
    pairs = [(one, other) for one, other in pairwise(cluster.members) if one.parent is other.parent]
    if not pairs or sum(one.end < other.start for one, other in pairs) < _MOST * len(pairs):
        return []
    assert cluster.parent is not None, "roots have no siblings"
    clusters = {node: each for each in cluster.parent.children for node in each.members}
    parents = dict.fromkeys(node.parent for node in cluster.members if node.parent)
    series = [_cut_before(parent.contents(), set(cluster.members)) for parent in parents]
    gaps = [run[1:] for runs in series for run in runs[1:-1]]
    counts = Counter(role for gap in gaps for role in {_role(node, clusters) for node in gap})
    usual = {role for role, count in counts.items() if count >= _USUAL * len(gaps)}
    longest = max(map(len, gaps), default=0) + 1
    runs = [_trim(run[:longest], usual, clusters) for each in series for run in each[1:]]
    if _starts_midway(series[0], usual, clusters):
        return []
    return [join(run) for run in runs] if sum(len(run) > 1 for run in runs) > len(runs) / 2 else []


def periodic(cluster: Cluster) -> list[Node]:
    """Return runs of two to four members, if the members take turns at being different things.

    Rows that hold a title and rows that hold its details may be too plain to be two clusters.
    """
    members = cluster.members
    if len(members) < 4 or members[0].parent is not members[-1].parent:
        return []
    builds = [(len(node.children), node.has_links) for node in members]
    counts = Counter(builds)
    leader = next((build for build in builds if counts[build] >= max(len(builds) / 5, 2)), None)
    heads = [at for at, build in enumerate(builds) if build == leader]
    periods = Counter(other - one for one, other in pairwise(heads))
    period, times = max(periods.items(), key=lambda item: item[1], default=(0, 0))
    if not 2 <= period <= 4 or times < 0.8 * (len(heads) - 1):
        return []
    ends = [*heads[1:], len(members)]
    return [join(members[at : min(at + period, end)]) for at, end in zip(heads, ends, strict=True)]


def separated(cluster: Cluster) -> Iterator[list[Node]]:
    """Yield the runs within the members that rules divide, then blank lines, then line breaks."""
    lines = [
        node.contents()
        for node in cluster.members
        if len(node.children) > 1 and sum(child.tag in ("br", "hr") for child in node.children) > 1
    ]
    # Line breaks within each of many like elements set out the fields of a record.
    if not lines or len(lines) > 3:
        return
    for separator in _SEPARATORS:
        runs = [run for nodes in lines for run in _cut_at(nodes, separator)]
        if len(runs) > len(lines):
            yield [join(run) for run in runs]


def are_doubled(runs: Sequence[Node], outline: Outline) -> bool:
    """Whether each run is one record twice over, as when a copy for phones follows it."""

    def is_doubled(run: Node) -> bool:
        first = set(outline.texts_of(run.items[0]))
        rest = outline.texts[run.items[0].end : run.end]
        return len(rest) > 2 and share([text in first for text in rest]) > _MOST

    return share([is_doubled(run) for run in spread(runs, 3)]) > 0.5


def _role(node: Node, clusters: dict[Node, Cluster]) -> Cluster | str | None:
    if node.end == node.start:
        return None
    return TEXT if node.tag in _FLOWING else clusters[node]


def _cut_before(nodes: list[Node], heads: set[Node]) -> list[list[Node]]:
    """Return what precedes the first head, then each head with all up to the next."""
    runs: list[list[Node]] = [[]]
    for node in nodes:
        if node in heads:
            runs.append([])
        runs[-1].append(node)
    return runs


def _trim(
    run: list[Node], usual: set[Cluster | str | None], clusters: dict[Node, Cluster]
) -> list[Node]:
    """End a run before the first thing that runs do not usually hold, such as an advert."""
    end = 1
    for at, node in enumerate(run[1:], start=2):
        role = _role(node, clusters)
        if role is not None and role not in usual:
            break
        end = end if role is None else at
    return run[:end]


def _starts_midway(
    runs: list[list[Node]], usual: set[Cluster | str | None], clusters: dict[Node, Cluster]
) -> bool:
    """Whether what ends the runs also precedes the first and is missing from the last."""
    before, first, last = (
        [r for node in runs[at] if (r := _role(node, clusters))] for at in (0, 1, -1)
    )
    if not before or before[-1] is not first[-1] or before[-1] not in usual:
        return False
    return last.count(before[-1]) < first.count(before[-1])


def _cut_at(nodes: list[Node], separator: Sequence[str]) -> Iterator[list[Node]]:
    tags = tuple(node.tag for node in nodes)
    start = 0
    for at in range(len(nodes) + 1):
        goes_on = at < len(nodes) and tags[at : at + len(separator)] != separator
        if goes_on and (separator[0] == "hr" or tags[at] in _FLOWING):
            continue
        filled = [n for n in range(start, at) if nodes[n].end > nodes[n].start]
        if filled:
            yield nodes[filled[0] : filled[-1] + 1]
        start = at + 1
