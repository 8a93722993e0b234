"""The names of the world's towns and countries, which show a column to be of places.

`names.txt.gz` is made by `python -m uwm.wrapper.fields.places.build`. Its towns are those of over
15,000 people in GeoNames (geonames.org, CC BY 4.0), and its countries are from Unicode's CLDR.
"""

import gzip
import re
from functools import cache, lru_cache
from pathlib import Path

from uwm.ontology.naming import UNSPACED, plain_words

NAMES_FILE = Path(__file__).with_name("names.txt.gz")

_SEPARATOR = re.compile(r"[,，،()|/·•>:]|\s[-–]\s|(?<=[\u3040-\u9fff])-")
# Postcodes, house numbers and the codes of states stand beside a town's name.
_CODE = re.compile(r"\S*\d\S*|\b[A-Z]{2,3}\b|^\w\. ")
_LONGEST_UNSPACED = 4


@lru_cache(maxsize=4096)
def place_share(text: str) -> float:
    """Return the share of a text's parts that name a place, as two do in `Soho, London, UK`."""
    parts = [part for each in _SEPARATOR.split(text) if (part := _CODE.sub("", each).strip())]
    return sum(map(_is_place, parts)) / len(parts) if parts else 0


def _is_place(part: str) -> bool:
    if UNSPACED.match(part):
        return any(part[:length] in _names() for length in range(2, _LONGEST_UNSPACED + 1))
    return not part[0].islower() and plain_words(part).removesuffix(" city") in _names()


@cache
def _names() -> frozenset[str]:
    return frozenset(gzip.decompress(NAMES_FILE.read_bytes()).decode().split("\n"))
