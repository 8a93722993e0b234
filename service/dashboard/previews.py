"""Sources that are being added or edited. They are kept in memory until they are saved."""

import secrets
import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any

from uwm.config import Source
from uwm.errors import InputError
from uwm.page import Page
from uwm.wrapper import Wrapper
from uwm.wrapper.fields import ListedColumn
from uwm.wrapper.wrappers import Row

_KEPT = 8  # each holds a parsed page


@dataclass(frozen=True)
class PageTable:
    """What a page gives under the settings so far."""

    wrapper: Wrapper
    rows: list[Row]
    columns: list[ListedColumn]

    def example_from(self, column: ListedColumn, record: int) -> str:
        """Return the value that teaches a column: that record's, unless another column has it."""
        others = {value for each in self.columns if each is not column for value in each.values}
        values = [value for value in (*column.values[record : record + 1], *column.values) if value]
        return next((value for value in values if value not in others), values[0])


@dataclass(frozen=True)
class Preview:
    """A source's keys as they stand in the editor, with its page and what that gives."""

    keys: dict[str, Any]
    editing: str | None = None
    """The name of the stored source that it will replace."""
    source: Source | None = None
    """The keys with their defaults, if they are valid."""
    page: Page | None = None
    table: PageTable | None = None
    suggested: str | None = None
    """The shipped rule set that fits the page best."""
    problem: str | None = None
    is_blocked: bool = False
    """Whether the problem is that the site turns UWM away."""
    id: str = field(default_factory=secrets.token_hex)


class Previews:
    """The most recent previews. Threads may share it."""

    def __init__(self) -> None:
        self._kept: OrderedDict[str, Preview] = OrderedDict()
        self._lock = threading.Lock()

    def keep(self, preview: Preview) -> None:
        with self._lock:
            self._kept[preview.id] = preview
            self._kept.move_to_end(preview.id)
            while len(self._kept) > _KEPT:
                self._kept.popitem(last=False)

    def get(self, id: str) -> Preview:
        with self._lock:
            if id not in self._kept:
                raise InputError("This preview is over. Begin again from Sources.")
            return self._kept[id]

    def drop(self, id: str) -> None:
        with self._lock:
            self._kept.pop(id, None)
