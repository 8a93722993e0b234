"""Independent sources of claims about a page.

Each module here is an extractor: it has `claims(page: AnalysedPage) -> Iterable[Claim]` and knows
nothing of the others. To add one, add a file.
"""

import pkgutil
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from types import ModuleType

from uwm.news.analysis import AnalysedPage
from uwm.news.claims import Claim


def all_claims(page: AnalysedPage) -> Iterator[Claim]:
    for extractor in _extractors():
        yield from extractor.claims(page)


@cache
def _extractors() -> list[ModuleType]:
    return [import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
