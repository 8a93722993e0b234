"""Description length: what it costs to write subtrees down, apart or under one production."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

_Item = TypeVar("_Item")

OPTIONAL = 1.5
"""The cost of a symbol that only some occurrences have: the symbol, and saying which have it."""


def merging_gain(one: int, other: int) -> float:
    """Return the symbols saved by one production for two shapes. If negative, two are shorter."""
    shared, different = (one & other).bit_count(), (one ^ other).bit_count()
    return (2 * shared + different) - (shared + OPTIONAL * different)


def likeness(one: int, other: int) -> float:
    """Return the share of two shapes' symbols that both have."""
    return 2 * (one & other).bit_count() / (one.bit_count() + other.bit_count() or 1)


def folding_gain(shapes: Sequence[int]) -> float:
    """Return the symbols saved by folding a series of shapes into a repeat of one production."""
    return sum(max(merging_gain(one, other), 0) for one, other in pairwise(shapes))


def template(shapes: Sequence[int]) -> int:
    """Return the symbols that most shapes have, which is the shape nearest to them all."""
    chosen = spread(shapes, 15)
    at_least = [-1] + [0] * (len(chosen) // 2 + 1)  # at_least[n]: the symbols seen n times so far
    for shape in chosen:
        for times in range(len(at_least) - 1, 0, -1):
            at_least[times] |= at_least[times - 1] & shape
    return at_least[-1]


def spread(items: Sequence[_Item], most: int) -> Sequence[_Item]:
    """Return at most `most` of the items, evenly spaced."""
    if len(items) <= most:
        return items
    return [items[at * len(items) // most] for at in range(most)]
