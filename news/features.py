"""What speaks for or against a block being part of the story.

A feature is a name with a value from about 0 to 1. `story.py` weighs them.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, islice
from math import log1p

from uwm.news.blocks import Block, Layout, common_ancestor, outwards
from uwm.news.regions import Regions, Teasers, is_named_as_lead
from uwm.news.text import comparison_key, ends_sentence, first_class, names_of
from uwm.page import Element

Features = dict[str, float]
Markup = tuple[object, ...]

_WORDING = {
    "copyright sign": re.compile("©"),
    "at sign": re.compile("@"),
    "web address": re.compile(r"http|www\."),
    "bar": re.compile(r"\|"),
    "clock time": re.compile(r"\d:\d\d"),
    "cut short": re.compile(r"(?:\.\.\.|…)\W{0,2}$"),
    "in brackets": re.compile(r"^[(\[].*[)\]]$"),
    "quotation marks": re.compile('["“”„«»「]'),
    "appeal": re.compile(
        r"subscri|abonn|suscr|newsletter|sign up|follow (?:us|h[ie]|@)|click|cookie|javascript"
        r"|anmeld|whatsapp|telegram|e-?mail|podcast|\bapp\b|share (?:it|this)|donat",
        re.IGNORECASE,
    ),
    "credit": re.compile(r"\b(?:photo|foto|image|bild|credit|source|quelle)\w{0,5} ?[:/]", re.I),
    "cross-reference": re.compile(
        r"^\W*(?:read|related|also|more|see|watch|lesen|mehr|auch|lire|les|läs|lee|leia|leggi)\b"
        r"[^.:]{0,25}(?::|$)",
        re.IGNORECASE,
    ),
    "advertisement": re.compile(
        r"^\W*(?:advert|anzeige|werbung|publici|annons|reklam)\w*\W*$", re.I
    ),
}
_TEXT_NAMES = frozenset(
    {"articlebody", "articletext", "articlecontent", "entrycontent", "postcontent", "postbody"}
    | {"storybody", "storytext", "storycontent", "bodytext", "richtext", "paragraph", "prose"}
)
_FLOW = ("li", "ul", "ol", "dl", "dd", "dt", "td", "th", "tr", "tbody", "thead", "table")
_DIGITS = re.compile(r"\d+")
_SHORTEST = 40
_SAME_START = 80
_OPENING = 40  # characters by which a block is recognised in the metadata


class Measures:
    """A page's blocks, with the sums from which their features are read."""

    def __init__(
        self, layout: Layout, headline: Element | None, excluded: set[Block], declared: str
    ) -> None:
        """`declared` is what the page's metadata gives of the story, such as its description."""
        self.layout = layout
        self.title = range(0) if headline is None else layout.spans[headline]
        self.blocks = [b for b in layout.blocks if b.index not in self.title and b not in excluded]
        self.regions = Regions(layout, headline)
        self._teasers = Teasers(layout, headline)
        self._declared = comparison_key(declared[:50_000])
        self._around_headline = set(() if headline is None else headline.iterancestors())
        self._prose = [0.0] * len(layout.blocks)
        self._in_parent: Counter[Element | None] = Counter()
        self._in_markup: Counter[Markup] = Counter()
        for block in self.blocks:
            if block.is_prose and "comment" not in self.regions.of(block.element):
                self._prose[block.index] = size = int(block.length * (1 - block.linked))
                self._in_parent[block.element.getparent()] += size
                self._in_markup[markup_of(block.element)] += size
        self._most_in_parent = max(self._in_parent.values(), default=0) + 1
        self._most_in_markup = max(self._in_markup.values(), default=0) + 1
        self._prose_before = [0, *accumulate(self._prose)]
        self._text_before = [0, *accumulate(block.length for block in layout.blocks)]
        self._links_before = [0, *accumulate(block.linked > 0.5 for block in layout.blocks)]
        self._repeats = Counter(block.text for block in layout.blocks)
        prose = sorted((block for block in self.blocks if block.is_prose), key=self._rank_as_copy)
        self._originals = set({block.text[:_SAME_START]: block for block in prose}.values())
        self._own: dict[Block, Features] = {}

    def on_the_page(self) -> Iterator[tuple[Block, Features]]:
        """Yield each block that may be a paragraph, with its features in the whole page."""
        for block in self.blocks:
            if block.linked < 0.5 and block.length >= _SHORTEST:
                in_parent = self._in_parent[block.element.getparent()]
                in_markup = self._in_markup[markup_of(block.element)]
                features = {
                    **self._own_features(block),
                    **self._from_headline(block),
                    **dict.fromkeys(self.regions.of(block.element), 1),
                    "prose in parent": log1p(in_parent) / 5,
                    "parent's share": in_parent / self._most_in_parent,
                    "markup's share": in_markup / self._most_in_markup,
                    "declared": comparison_key(block.text[:_OPENING]) in self._declared,
                }
                yield block, features

    def beside(
        self, core: list[Block], chances: dict[Block, float]
    ) -> Iterator[tuple[Block, Features]]:
        """Yield each block that may belong with the `core` paragraphs, with its features."""
        first, middle, last = core[0], core[len(core) // 2], core[-1]
        frame = self.layout.spans[common_ancestor(first.element, last.element)]
        near = range(min(frame.start, first.index - 3), max(frame.stop, last.index + 4))
        parents = {block.element.getparent() for block in core}
        members, regions = set(core), Regions(self.layout, middle.element)
        closing = core[-min(3, len(core))].index if len(core) > 3 else last.index
        for block in self.blocks:
            chance = chances.get(block)
            if block.index not in near and (chance or 0) < 0.1:
                continue
            own, within = self._own_features(block), regions.of(block.element)
            side = "before" if block.index < first.index else "after"
            side = "among" if first.index <= block.index <= last.index else side
            box = self._box(block, parents)
            features = {
                **({} if "quote" in within else own | box),
                **dict.fromkeys(within, 1),
                **_likeness(block.element, middle.element),
                side: 1,
                f"{side}, same parent": block.element.getparent() in parents,
                f"{side}, list or table": "list or table" in box,
                f"{side}, heading": block.is_heading,
                "core": block in members,
                "lead": side == "before" and is_named_as_lead(block),
                "another run of paragraphs": block not in members
                and _is_alike(block.element, middle.element)
                and self._in_parent[block.element.getparent()] / self._most_in_parent,
                "in the core's frame": block.index in frame,
                "first chance": 0 if chance is None or block in members else chance - 0.5,
                "above the headline": block.index < self.title.start <= middle.index,
                "blocks to the core": log1p(max(first.index - block.index, 0)) / 2,
                "blocks from the core": log1p(max(block.index - last.index, 0)) / 2,
                "links from the core": log1p(self._links(range(last.index, block.index))),
            }
            if block.index >= closing and "quote" not in within:
                features["closing italics"] = block.italic > 0.8 >= middle.italic
                for name in ("appeal", "at sign", "web address", "has a link"):
                    features[f"closing {name}"] = own.get(name, 0)
            yield block, features

    def named_as_text(self) -> list[Block]:
        """Return the plain lines below the headline, in boxes with a name like `article-body`."""
        return [
            block
            for block in self.blocks
            if block.index >= self.title.stop
            and block.linked < 0.5
            and not self.regions.of(block.element)
            and _is_named_as_text(block.element)
            and block.element not in self._teasers
        ]

    def _own_features(self, block: Block) -> Features:
        if block in self._own:
            return self._own[block]
        tag, text = block.element.tag, block.text
        features: Features = {
            "constant": 1,
            "length": log1p(block.length) / 3,
            "prose": block.is_prose,
            "sentence": ends_sentence(text),
            "has a link": block.linked > 0,
            "mostly a link": block.linked > 0.5,
            "all a link": block.linked > 0.9,
            "bold": block.bold > 0.8,
            "italic": block.italic > 0.8,
            "capitals": text.isupper(),
            "repeated": self._repeats[text] > 1,
            "heading" if block.is_heading else f"<{tag}>" if tag in ("p", "li") else "other tag": 1,
            "one of several lines": len(self.layout.spans[block.element]) > 1,
            "teaser": block.element in self._teasers,
            "<figcaption>": any(box.tag == "figcaption" for box in outwards(block.element, 3)),
            "named as text": _is_named_as_text(block.element),
            "copy": block.is_prose and block not in self._originals,
        }
        if len(text) < 300:
            features |= {name: 1 for name, pattern in _WORDING.items() if pattern.search(text)}
        for side, index in (("previous", block.index - 1), ("next", block.index + 1)):
            if 0 <= index < len(self.layout.blocks):
                other = self.layout.blocks[index]
                features[f"{side} is a link"] = other.linked > 0.5
                features[f"{side} is prose"] = other.is_prose
                features[f"{side} is alike"] = markup_of(other.element) == markup_of(block.element)
        if block.is_heading or text.endswith((":", "：")) or block.bold > 0.8:
            features["introduces a link"] = features.get("next is a link", 0)
            features["introduces prose"] = features.get("next is prose", 0)
        for name, box in zip(
            ("parent", "grandparent"), block.element.iterancestors(), strict=False
        ):
            span = self.layout.spans[box]
            size = self._text_before[span.stop] - self._text_before[span.start]
            features[f"links in {name}"] = self._links(span) / len(span)
            features[f"{name} is prose"] = self._prose_in(span) / (size + 1)
        self._own[block] = features
        return features

    def _rank_as_copy(self, block: Block) -> tuple[int, int, int]:
        """Of paragraphs that start the same, the original is in plain sight among most prose."""
        in_parent = self._in_parent[block.element.getparent()]
        return -len(self.regions.of(block.element)), in_parent, -block.index

    def _from_headline(self, block: Block) -> Features:
        if not self.title:
            return {"no headline": 1}
        if block.index < self.title.start:
            return {"above the headline": 1, "far above": log1p(self.title.start - block.index) / 3}
        between = range(self.title.stop, block.index)
        branch = block.element
        while (parent := branch.getparent()) is not None and parent not in self._around_headline:
            branch = parent
        shared = branch if parent is None else parent
        skipped = self._prose_in(range(self.title.stop, self.layout.spans[branch].start))
        return {
            "links from the headline": log1p(self._links(between)) / 3,
            "prose from the headline": self._prose_in(between) / (self._prose_before[-1] + 1),
            "prose in nearer branches": log1p(max(0, skipped - 300) / 200) / 2,
            "size of shared ancestor": len(self.layout.spans[shared]) / len(self.layout.blocks),
            "in the headline's <article>": shared.tag == "article",
        }

    def _box(self, block: Block, parents: set[Element | None]) -> Features:
        """Describe the element that holds a block and stands among the core's paragraphs."""
        path = [block.element]
        for outer in islice(block.element.iterancestors(), 6):
            if outer in parents:
                break
            path.append(outer)
        else:
            return {"far from the core's parents": 1}
        if len(path) > 1 and all(element.tag in _FLOW for element in path[1:]):
            return {"list or table": 1}
        box, span = path[-1], self.layout.spans[path[-1]]
        return {
            "depth in its box": (len(path) - 1) / 3,
            "links in its box": self._links(span) / len(span) if len(path) > 1 else 0,
            "picture in its box": _has(box, "img", "picture", "video") and box.tag != "p",
            "button in its box": _has(box, "button", "input"),
        }

    def _links(self, span: range) -> int:
        return self._links_before[span.stop] - self._links_before[span.start] if span else 0

    def _prose_in(self, span: range) -> float:
        return self._prose_before[span.stop] - self._prose_before[span.start] if span else 0


def markup_of(element: Element) -> Markup:
    """Return what the paragraphs of one story usually share: their classes, or their parent's."""
    own, parent = _classes(element.get("class", "")), element.getparent()
    if own or parent is None:
        return element.tag, own
    return element.tag, parent.tag, _classes(parent.get("class", ""))[:1]


@lru_cache(maxsize=4096)
def _classes(value: str) -> tuple[str, ...]:
    """Numbers are left out, since templates number their paragraphs."""
    return tuple(_DIGITS.sub("", value).split())


def _likeness(element: Element, model: Element) -> Features:
    own, usual = (set(_classes(each.get("class", ""))) for each in (element, model))
    return {
        "core's markup": markup_of(element) == markup_of(model),
        "core's tag": element.tag == model.tag,
        "core's classes": len(own & usual) / len(own | usual) if usual else 0,
        "other classes": bool(own) and not own & usual,
    }


def _is_alike(element: Element, model: Element) -> bool:
    return (element.tag, first_class(element)) == (model.tag, first_class(model))


def _is_named_as_text(element: Element) -> bool:
    return any(names_of(box) & _TEXT_NAMES for box in outwards(element, 3))


def _has(box: Element, *tags: str) -> bool:
    return next(box.iter(*tags), None) is not None
