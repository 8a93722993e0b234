"""trafilatura's own reading of the metadata."""

from collections.abc import Iterator

from uwm.news.claims import FAIR, WEAK, Claim
from uwm.news.names import is_personal, read_names
from uwm.news.reading import AnalysedPage
from uwm.news.story import is_prose


def claims(page: AnalysedPage) -> Iterator[Claim]:
    found = page.trafilatura.metadata
    yield Claim("title", found.title, WEAK)
    # Where a page names no author or date, it offers a commenter, or a date in the text.
    names = read_names([found.author or ""])
    shown = " ".join(block.text for block in page.surroundings if not is_prose(block))
    confirmed = all(is_personal(name) and name in shown for name in names)
    yield Claim("authors", names, FAIR if confirmed else WEAK)
    yield Claim("published", found.date, WEAK)
