"""How a running crawl reports its progress."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the pages read and the records found so far."""


def unwatched(pages: int, records: int) -> None:
    """The progress of a crawl that nobody is watching."""
