"""What paging is told about a page, and what it finds out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from uwm.page.paging.requests import PageRequest
from uwm.page.parsing import Element, Page


@dataclass(frozen=True)
class ListPage:
    """A page of a list, with what is known of its records. Without that, paging is more wary."""

    page: Page
    request: PageRequest
    number: int = 1
    """Its place among the pages that were read."""
    count: int | None = None
    """How many records it has."""
    before: int = 0
    """How many other records the pages before it had."""
    find_records: Callable[[], Sequence[Element]] = tuple
    """Gives the records' elements in the order of the page. Most pages never need them."""
    in_data: bool = False
    """Whether the records were read from JSON within the HTML."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """Those of the response, by their names in lower case."""
    encoding: str | None = None

    @property
    def is_part(self) -> bool:
        """Whether it is a piece of HTML for a script to add to the page before it."""
        page = self.page
        return self.number > 1 and page.holds_html and page.root.find("head/title") is None

    @cached_property
    def records(self) -> Sequence[Element]:
        return self.find_records()


class Way(Enum):
    """What leads to the next page."""

    LINK = auto()
    CONTROL = auto()  # a button or a form
    CURSOR = auto()  # a cursor or an address in JSON
    COUNTER = auto()  # a page number or an offset, which is raised until nothing more comes
    SCROLL = auto()  # in a browser, more may come at the foot of the page


@dataclass(frozen=True)
class NextStep:
    """How a list goes on."""

    way: Way
    requests: tuple[PageRequest, ...] = ()
    """The likeliest first. There are several if a parameter's name has to be guessed, and none
    if only a script knows what the control does."""
    control: Element | None = None
    is_guess: bool = False
    """Whether nothing has shown yet that the site takes any of the requests."""


class Extent(NamedTuple):
    """What a page says of its list's length."""

    words: str
    has_more: bool
    total: int | None = None
    """The number of records, if that is what it gives."""
