"""The evidence that some subtrees are a page's records."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from math import log1p, log, sqrt
from statistics import fmean, median

from uwm.ontology import Rules
from uwm.wrapper.learning.description import folding_gain, spread, likeness
from uwm.wrapper.learning.furniture import Furniture, Marks, own_marks
from uwm.wrapper.learning.kinds import Kind
from uwm.wrapper.learning.outline import Node, Outline

_SAMPLE = 12


class Evidence:
    def __init__(self, outline: Outline, rules: Rules, timeout: float) -> None:
        self.outline = outline
        self.furniture = Furniture(outline)
        self._rules = [rule for rule in rules if rule.pattern]
        self._timeout = timeout
        self._page_size = sum(map(outline.size, outline.roots))

    def measure(self, members: Sequence[Node], kind: Kind) -> dict[str, float]:
        o = self.outline
        sample = spread(members, _SAMPLE)
        n = len(members)
        size = sum(map(o.size, members))
        texts = [t for m in sample for t in o.texts_of(m)]
        variety = sum(map(len, set(texts))) / sum(map(len, texts))
        around = [self.furniture.around(m) for m in spread(members, 4)]
        length = median(map(o.size, sample))
        pieces = median(m.end - m.start for m in sample)
        hits = [
            [len(r.find(" ".join(o.texts_of(m))[:600], timeout=self._timeout)) for r in self._rules]
            for m in spread(members, 5)
        ]
        first = members[n // 2]
        tags = {x.tag for x in first.subtree()}
        chain = [x for x in first.subtree() if x.start == first.start and x.end == first.end]
        sizes = [o.size(m) for m in sample]
        return {
            "repetition": log1p(folding_gain([m.shape for m in sample]) * n / len(sample)),
            "count": log(min(n, 30)),
            "coverage": sqrt(size * variety / self._page_size),
            "variety": variety,
            "links": own_links(o, sample),
            "fields": log(min(pieces, 6)),
            "length": log(min(length, 100)),
            "huge": max(0, log(length / 600)),
            "rules": fmean(any(h) for h in hits),
            "paper": fmean(sum(x == 1 for x in h) for h in hits),
            "frame": fmean(bool(m & Marks.FRAME) for m in around),
            "extra": fmean(bool(m & Marks.EXTRA) for m in around),
            "hidden": fmean(bool(m & Marks.HIDDEN) for m in around),
            "named": float(any(own_marks(x) & Marks.RECORD for x in chain[:4])),
            "pnamed": float(any(own_marks(x) & Marks.RECORD for x in list(first.lineage())[1:3])),
            "heading": float(bool(tags & {"h2", "h3", "h4", "h5"})),
            "h1": float(bool(tags & {"h1"})),
            "image": float("img" in tags),
            "form": float(bool(tags & {"input", "label", "form"})),
            "digits": fmean(
                any(c.isdigit() for t in o.texts_of(m)[:30] for c in t[:80]) for m in sample
            ),
            "bundle": self._bundle(members, kind, size),
            "even": median(sizes) / max(sizes),
            "alike": fmean(likeness(a.shape, b.shape) for a, b in zip(sample, sample[1:]))
            if n > 1
            else 1,
            "single": float(n == 1),
            "run": float(first.tag == "#run"),
            "row": float(first.tag in ("tr", "li", "article")),
            "manylinks": log1p(max(0, median(len(set(o.links_of(m))) for m in sample) - 4)),
            "part": float(
                n > 1
                and len({m.parent for m in members}) > n / 2.5
                and kind.parent is not None
                and len(kind.parent.members) > 2
            ),
        }

    def _bundle(self, members: Sequence[Node], kind: Kind, size: int) -> float:
        best = 0.0
        pending = list(kind.children)
        while pending:
            inner = pending.pop()
            if inner.size < 0.3 * size:
                continue
            pending += inner.children
            if len(inner.members) >= 1.5 * len(members):
                sample = spread(inner.members, _SAMPLE)
                whole = fmean(m.end - m.start > 1 for m in sample)
                same = fmean(likeness(a.shape, b.shape) for a, b in zip(sample, sample[1:]))
                best = max(
                    best,
                    min(1, inner.size / size)
                    * same
                    * whole
                    * (0.3 + 0.7 * own_links(self.outline, sample)),
                )
        return best


def own_links(outline: Outline, members: Sequence[Node]) -> float:
    links = [set(outline.links_of(member)) for member in members]
    counts = Counter(link for each in links for link in each)
    return fmean(any(counts[link] == 1 for link in each) for each in links)
