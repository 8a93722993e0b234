"""The names of the world's towns, regions and countries, which show a column to be of places.

`names.txt.gz` is made by `python -m uwm.wrapper.fields.places.build`. Its towns and regions are
from GeoNames (geonames.org, CC BY 4.0), and its countries from Unicode's CLDR. It has the
well-known names, an empty line, and the names of small towns, each part in order.
"""

import gzip
import re
from bisect import bisect_left
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from uwm.ontology.naming import UNSPACED, plain_words

NAMES_FILE = Path(__file__).with_name("names.txt.gz")

_SEPARATOR = re.compile(r"[,，،()|/·•>:]|\s[-–]\s|(?<=[\u3040-\u9fff])[ -]")
# Postcodes, house numbers and the codes of states stand beside a town's name.
_CODE = re.compile(r"\S*\d\S*|\b[A-Z]{2,3}\b|^\w\. ")
_POSTCODE = re.compile(r"(?<![\w.,#-])(?:\d{5}|\d\d-\d{3}|\d{4} ?[A-Z]{2})(?![\w.,])")
_LONGEST_UNSPACED = 4  # characters
_MOST_WORDS = 4
_PERHAPS = 0.5


@lru_cache(maxsize=4096)
def place_marks(text: str) -> tuple[float, ...]:
    """Return how surely each part of a text names a place, from 0 to 1: `Soho, London` has two."""
    marks = []
    for part in _SEPARATOR.split(text):
        if name := _CODE.sub("", part).strip():
            marks.append(min(_mark(name) + _PERHAPS * _has_postcode(part, name), 1))
    return tuple(marks) or (0,)


def _has_postcode(part: str, name: str) -> bool:
    return name[0].isupper() and not name.endswith(".") and _POSTCODE.search(part) is not None


def _mark(name: str) -> float:
    known, small = _names()
    if UNSPACED.match(name):
        return any(_has(known, name[:end]) for end in range(2, _LONGEST_UNSPACED + 1))
    plain = plain_words(name).removesuffix(" city")
    words = plain.split()
    if name[0].islower() or len(words) > _MOST_WORDS:
        return 0
    if _has(known, plain):
        return 1
    # Many a surname or brand is also a village, and `Jakarta Selatan` only has a town in it.
    within = [*words, *map(" ".join, pairwise(words))] if len(words) > 1 else []
    return _PERHAPS * (_has(small, plain) or any(_has(known, each) for each in within))


def _has(names: list[str], name: str) -> bool:
    at = bisect_left(names, name)
    return at < len(names) and names[at] == name


@cache
def _names() -> list[list[str]]:
    # Sorted lists are ready in a third of the time that sets would take.
    text = gzip.decompress(NAMES_FILE.read_bytes()).decode()
    return [part.split("\n") for part in text.split("\n\n")]
