"""trafilatura's own reading of the metadata."""

from collections.abc import Iterator

from uwm.news.claims import WEAK, Claim
from uwm.news.reading import Reading


def claims(page: Reading) -> Iterator[Claim]:
    found = page.trafilatura.metadata
    yield Claim("title", found.title, WEAK)
    # Where a page names no author or date, it offers a commenter, or a date in the text.
    yield Claim("authors", [found.author or ""], WEAK)
    yield Claim("published", found.date, WEAK)
