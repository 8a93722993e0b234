"""A price beside the headline, and a button to buy, mark a page of a shop."""

import re
from collections.abc import Iterator

import regex

from uwm.news.analysis import AnalysedPage
from uwm.news.blocks import Block
from uwm.news.claims import GOOD, STRONG, Claim

_PRICE = regex.compile(r"\p{Sc}\s?\d|\d\s?\p{Sc}")
_BUY = re.compile(
    r"add.?to.?(?:cart|bag|basket)|cart/add|warenkorb|au panier|al carr", re.IGNORECASE
)
_LONGEST = 40
_A_SHELF = 10  # prices


def claims(page: AnalysedPage) -> Iterator[Claim]:
    head = page.layout.blocks[page.head.start : page.head.stop]
    if any(map(_is_price, head)):
        yield Claim("is_article", False, GOOD)
    if sum(map(_is_price, page.layout.blocks[page.head.start :])) >= _A_SHELF:
        yield Claim("is_article", False, GOOD)
    controls = (
        " ".join([*control.values(), *control.itertext()][:20])
        for control in page.root.iter("button", "input")
    )
    if any(map(_BUY.search, controls)):
        yield Claim("is_article", False, STRONG)


def _is_price(block: Block) -> bool:
    return len(block.text) <= _LONGEST and _PRICE.search(block.text) is not None
