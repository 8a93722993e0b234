"""The headline and the story, as the page shows them."""

from collections.abc import Iterator

from uwm.news.claims import STRONG, Claim
from uwm.news.reading import Reading


def claims(page: Reading) -> Iterator[Claim]:
    yield Claim("text", "\n".join(block.text for block in page.story), STRONG)
    if page.headline is not None:
        yield Claim("title", page.layout.text(page.headline), STRONG)
