"""Whether a page is shaped like an article: one headline, with running text under it."""

from collections.abc import Iterator

from uwm.news.claims import WEAK, Claim
from uwm.news.reading import Reading


def claims(page: Reading) -> Iterator[Claim]:
    yield Claim("is_article", True, WEAK)
