"""The names of the world's towns, regions and countries, which show a column to be of places.

`names.txt.gz` is made by `python -m uwm.wrapper.fields.places.build`. Its towns and regions are
from GeoNames (geonames.org, CC BY 4.0), and its countries from Unicode's CLDR. It has the
well-known names, an empty line, and the names of small towns, each part in order.
"""

import gzip
import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from operator import itemgetter
from pathlib import Path

from uwm.ontology.naming import UNSPACED, plain_words

NAMES_FILE = Path(__file__).with_name("names.txt.gz")

_SEPARATOR = re.compile(r"[,，،()|/·•>:]|\s[-–]\s|(?<=[\u3040-\u9fff\uac00-\ud7af])[ -]")
# Postcodes, house numbers and the codes of states stand beside a town's name.
_CODE = re.compile(r"\S*\d\S*|\b[A-Z]{2,3}\b|^\w\. ")
_POSTCODE = re.compile(r"(?<![\w.,#-])(?:\d{5}|\d\d-\d{3}|\d{4} ?[A-Z]{2})(?![\w.,])")
# A street or a district, told by the word for its kind.
_ADDRESS = re.compile(
    r"\w (?:St|Street|Rd|Road|Ave|Avenue|Blvd|County|District|Mah)\.? ?$"
    r"|(?:stra(?:ße|sse|at)|str\.) \d"
    r"|^ ?(?:\d+ )?(?:Calle|Avenida|Av\.|Rua|[Rr]ue|ul\.|Jl\.|Kab\.|Kota|Quận|Huyện|м\.|г\.) \w"
    r"|\b(?:ул\.|вул\.|(?:улица|проспект|район|р-н|обл)\b)"
    r"|^\w{2,3}[都道府県省]\w+[市区郡町村县]|^\w{1,7}[市区區县縣]$|^ ?(?:حي |เขต|อำเภอ)"
)
_LONGEST = 16  # characters of a name in a script without spaces
_MOST_WORDS = 4
_SURE, _PERHAPS, _PARTLY = 1.0, 0.7, 0.5
_CHANCE = 0.2  # Of any texts, about this share have a place's name.


def place_evidence(texts: Sequence[str]) -> tuple[float, float]:
    """Return how surely different texts each name a place, and the share of their parts that do.

    Both are from 0 to 1. One or two texts may name one by chance, and so count for less.
    """
    marks = [_marks(text) for text in texts]
    # A doubtful name that recurs, as the `Price` of `Price: 5` does, counts once.
    doubtful = {max(e.items(), key=itemgetter(1)) for e in marks if _SURE not in e.values()}
    found = sum(_SURE in each.values() for each in marks) + sum(mark for _, mark in doubtful)
    sureness = max(found / (len(marks) + 0.5) - _CHANCE, 0) / (1 - _CHANCE)
    return sureness, sum(sum(each.values()) / len(each) for each in marks) / len(marks)


@lru_cache(maxsize=4096)
def _marks(text: str) -> dict[str, float]:
    """Return how surely each part of a text names a place: `Soho, London` has two parts."""
    marks: dict[str, float] = {}
    for part in _SEPARATOR.split(text):
        if _ADDRESS.search(part):
            marks[part] = _SURE
        elif words := _CODE.sub("", part).strip():
            name, mark = _place_in(words)
            has_postcode = words[0].isupper() and words[-1] != "." and _POSTCODE.search(part)
            marks[name] = (_SURE if mark else _PERHAPS) if has_postcode else mark
    return marks or {"": 0.0}


def _place_in(text: str) -> tuple[str, float]:
    """Return the name of the place in a part of a text, or else that part, and how sure it is."""
    known, small = _names()
    if UNSPACED.match(text):
        return text, _starts_with_name(text, known)
    name = plain_words(text).removesuffix(" city")
    words = name.split()
    if text[0].islower() or len(words) > _MOST_WORDS:
        return name, 0
    if _has(known, name):
        return name, _SURE
    # Many a surname or brand is also a village, and `Jakarta Selatan` only has a town in it.
    within = [*map(" ".join, pairwise(words)), *words] if len(words) > 1 else []
    if _has(small, name):
        return name, _PERHAPS
    return next(((word, _PARTLY) for word in within if _has(known, word)), (name, 0))


def _starts_with_name(text: str, names: list[str]) -> float:
    """Return how surely a text in a script without spaces starts with a place's name."""
    name = plain_words(text)
    if _has(names, name):
        return _SURE
    # A station or a firm may be named after its town.
    return _PERHAPS * any(_has(names, name[:end]) for end in range(2, min(len(name), _LONGEST)))


def _has(names: list[str], name: str) -> bool:
    at = bisect_left(names, name)
    return at < len(names) and names[at] == name


@cache
def _names() -> list[list[str]]:
    # Sorted lists are ready in a third of the time that sets would take.
    text = gzip.decompress(NAMES_FILE.read_bytes()).decode()
    return [part.split("\n") for part in text.split("\n\n")]
