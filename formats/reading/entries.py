"""A file's rows before their cells are given types."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class FileRow:
    """One row of a file. A name may repeat, or be no attribute at all."""

    line: int
    names: Sequence[str]
    cells: Sequence[object] | None
    """None for a header, whose names are checked even if no row follows."""


class LineError(ValueError):
    """A mistake on one line. The reader of the file adds the file's name."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


def attribute_name(heading: str) -> str:
    """Return the attribute that a heading such as `First Seen` stands for."""
    return re.sub(r"[\s-]+", "_", heading.strip().casefold())
