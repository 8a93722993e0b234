"""How a running crawl reports its progress."""

from typing import Protocol


class Progress(Protocol):
    """Called with what has been read so far: list pages, records, and detail pages of how many."""

    def __call__(
        self, pages: int, records: int, details: int = 0, details_total: int = 0, /
    ) -> None: ...


def unwatched(pages: int, records: int, details: int = 0, details_total: int = 0) -> None:
    """The progress of a crawl that nobody is watching."""
