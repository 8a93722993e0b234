"""Fit the weights by which `uwm.news` finds a story, on the pages in ../shared/articles.

    python -m benchmarks.story_weights [--write]

The held-out sites are never read. It prints the body score by five-fold cross-validation over
sites, and with --write it replaces news/story_weights.json.
"""

import argparse
import gzip
import json
import re
import zlib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.support.articles import is_held_out, labels, path_of, score, site_of
from uwm.news.analysis import AnalysedPage
from uwm.news.article import parse_article_page
from uwm.news.features import Measures
from uwm.news.story import features_by_core, find_story
from uwm.page.saved import Document

FILE = Path(__file__).parent.parent / "news" / "story_weights.json"
FOLDS = 5
PENALTY = 15.0
# Weights are drawn towards these and not towards zero: 200 pages show too few of the rarer cases.
_EITHER_PASS = {
    "caption": -2.5, "margin": -2, "promotion": -2, "byline": -2, "comment": -4, "dialog": -2,
    "inset": -1, "media": -0.5, "hidden": -1, "teaser": -2, "above the headline": -2,
    "copyright sign": -2, "appeal": -0.5, "credit": -2, "cross-reference": -2, "advertisement": -6,
    "sentence": 1, "repeated": -0.5, "copy": -4, "<figcaption>": -4,
}  # fmt: skip
PRIORS = {
    "page": {**_EITHER_PASS, "declared": 1, "named as text": 1, "markup's share": 1},
    "core": {
        **_EITHER_PASS, "core": 1, "core's markup": 2, "core's classes": 1, "first chance": 3,
        "lead": -1, "another run of paragraphs": 2,
        "quote": 3, "mostly a link": -3, "all a link": -2, "closing italics": -3,
        "closing appeal": -1.5, "closing at sign": -1.5, "introduces a link": -1.5,
        "among, same parent": 1, "list or table": 2, "picture in its box": -1,
        "button in its box": -1, "links in its box": -1,
    },
}  # fmt: skip


class Example(NamedTuple):
    label: dict
    measures: Measures
    wanted: list
    """For each block True, False, or None if it is optional."""


def shingles(words):
    return list(zip(words, words[1:], words[2:], words[3:], strict=False))


def tokens(text):
    return re.findall(r"[^\W\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+|\w", text)


def example(label):
    html = gzip.decompress(path_of(label).read_bytes())
    page = AnalysedPage(parse_article_page(Document(html, label["url"])))
    short = set(shingles(tokens(label["body"])))
    long = set(shingles(tokens(label.get("body_long", label["body"]))))
    blocks = [tokens(block.text) for block in page.layout.blocks]
    words = [word for block in blocks for word in block]
    required, allowed = np.zeros((2, len(words)))
    for at, shingle in enumerate(shingles(words)):
        if shingle in short and shingle in long:
            required[at : at + 4] = 1
        if shingle in short or shingle in long:
            allowed[at : at + 4] = 1
    on_page, in_label = Counter(shingles(words)), Counter(shingles(tokens(label["body"])))
    wanted, at = [], 0
    for block in blocks:
        shares = [
            each[at : at + len(block)].sum() / (len(block) or 1) for each in (required, allowed)
        ]
        # The label cannot say which of two copies of a paragraph it means.
        own = shingles(block)
        is_copied = 2 * sum(on_page[each] > in_label[each] for each in own) > len(own)
        is_required = shares[0] > 0.6 and not is_copied
        wanted.append(True if is_required else None if shares[1] > 0.6 else False)
        at += len(block)
    return Example(label, page.measures, wanted)


def regress(examples, describe, priors):
    """Fit a logistic regression by Newton's method. A block counts by its share of its story."""
    pages = Counter(site_of(each.label) for each in examples)
    rows, answers, counts = [], [], []
    for each in examples:
        for block, features in describe(each.measures):
            if each.wanted[block.index] is not None:
                rows.append(features)
                answers.append(each.wanted[block.index])
                share = min(len(block.text) / (len(each.label["body"]) + 300), 0.05) + 0.002
                counts.append(share / pages[site_of(each.label)] ** 0.5)
    names = sorted({name for row in rows for name in row} | set(priors))
    x = np.array([[row.get(name, 0) for name in names] for row in rows], float)
    y, counts = np.array(answers, float), np.array(counts) / np.mean(counts)
    prior = np.array([priors.get(name, 0) for name in names], float)
    weights = np.zeros(len(names))
    for _ in range(12):
        chance = 1 / (1 + np.exp(-x @ weights))
        slope = x.T @ (counts * (chance - y)) + PENALTY * (weights - prior)
        curve = (x.T * (counts * chance * (1 - chance))) @ x + PENALTY * np.eye(len(names))
        weights -= np.linalg.solve(curve, slope)
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def fit(examples):
    page = regress(examples, Measures.on_the_page, PRIORS["page"])
    core = regress(examples, lambda measures: features_by_core(measures, page), PRIORS["core"])
    return {"page": page, "core": core}


def cross_validate(examples):
    """Yield each example with the story found by weights that never saw its site."""
    folds = [zlib.crc32(site_of(each.label).encode()) % FOLDS for each in examples]
    for fold in range(FOLDS):
        weights = fit([each for each, own in zip(examples, folds, strict=True) if own != fold])
        for each, own in zip(examples, folds, strict=True):
            if own == fold:
                yield each, find_story(each.measures, weights)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help=f"replace {FILE.name}")
    write = parser.parse_args().write
    pages = [label for label in labels() if "body" in label and not is_held_out(label)]
    examples = list(map(example, pages))
    results = [
        {"source": each.label["id"], "text": "\n".join(block.text for block in story)}
        for each, story in cross_validate(examples)
    ]
    print(f"body, cross-validated on {len(pages)} pages: {score(pages, results)['body']:.3f}")
    if write:
        FILE.write_text(json.dumps(fit(examples), indent=1) + "\n")


if __name__ == "__main__":
    main()
