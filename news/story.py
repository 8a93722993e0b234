"""Which blocks of a page tell its story.

There are two passes, each a logistic regression. The first gives each paragraph its chance from
where it stands in the page. A story's paragraphs are marked up alike, so the markup with the most
likely text marks the core. The second pass judges every block by how it stands to the core: that
brings in subheadings, lists and quotations, and leaves out captions and appeals.

`python -m benchmarks.story_weights` fits the weights.
"""

import json
from collections import defaultdict
from functools import cache
from importlib.resources import files
from math import tanh

from uwm.news.blocks import Block, common_ancestor
from uwm.news.features import Features, Markup, Measures, markup_of

Weights = dict[str, dict[str, float]]
"""For `page` and for `core`, the two passes, the weight of each feature."""


def find_story(measures: Measures, weights: Weights | None = None) -> list[Block]:
    """Return the story's blocks, in order."""
    weights = weights or _fitted()
    described = features_by_core(measures, weights["page"])
    story = [block for block, features in described if _chance(features, weights["core"]) > 0.5]
    if sum(block.is_prose for block in story) > 1:
        return story
    # A poem, a table of results or a list of winners has no paragraphs to go by.
    named = measures.named_as_text()
    return named if _size(named) > 2 * _size(story) else story


def _size(blocks: list[Block]) -> int:
    return sum(block.length for block in blocks)


def features_by_core(measures: Measures, weights: dict[str, float]) -> list[tuple[Block, Features]]:
    """Run the first pass with these weights, and return what the second pass is to weigh."""
    chances = {block: _chance(features, weights) for block, features in measures.on_the_page()}
    return list(measures.beside(_find_core(measures, chances), chances)) if chances else []


def _find_core(measures: Measures, chances: dict[Block, float]) -> list[Block]:
    groups: dict[Markup, list[Block]] = defaultdict(list)
    for block in chances:
        groups[markup_of(block.element)].append(block)
    group = max(groups.values(), key=lambda group: sum(b.length * chances[b] ** 2 for b in group))
    best = max(chances[block] for block in group)
    likely = [block for block in group if chances[block] >= best / 2]
    # The first pass doubts the end of a long story, which is far from the headline.
    frame = measures.layout.spans[common_ancestor(likely[0].element, likely[-1].element)]
    parents = {block.element.getparent() for block in likely}
    usual = measures.regions.of(likely[0].element)
    return [
        block
        for block in group
        if block.element.getparent() in parents
        or (
            likely[0].index <= block.index < frame.stop
            and measures.regions.of(block.element) <= usual
        )
    ]


def _chance(features: Features, weights: dict[str, float]) -> float:
    logit = sum(weights.get(name, 0) * value for name, value in features.items() if value)
    return (1 + tanh(logit / 2)) / 2


@cache
def _fitted() -> Weights:
    weights: Weights = json.loads(files("uwm.news").joinpath("story_weights.json").read_bytes())
    return weights
