"""Rows as a table for people, laid out from the first rows so that the rest can stream."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TextIO

from rich.cells import cell_len, chop_cells, set_cell_size

from uwm.formats.cells import as_text, printable
from uwm.formats.writers import RowWriter

_SAMPLE_ROWS = 500
_GAP = "  "
# Text cut shorter than this says too little to be worth a column.
_NARROWEST = 12
# With no terminal to fit nothing is cut, but one long text should not pad every other row.
_WIDEST_PADDING = 80


@dataclass(frozen=True)
class _TableColumn:
    width: int
    narrowest: int
    numeric: bool
    is_text: bool
    cuts: bool = False


class TableWriter(RowWriter):
    """Columns that fit `width`, or a block of lines for each row where they cannot.

    Long text is cut to make the columns fit, unless every value must be shown `whole`.
    """

    def __init__(
        self, stream: TextIO, columns: Sequence[str], width: int | None, whole: bool
    ) -> None:
        super().__init__(stream, columns)
        self._width = width
        self._whole = whole
        self._names = [_one_line(name) for name in columns]
        self._held: list[list[object]] = []
        # Decided at the first flush. Empty if the rows are shown as blocks.
        self._layout: list[_TableColumn] | None = None

    def _write(self, values: list[object]) -> None:
        self._held.append(values)
        if len(self._held) == _SAMPLE_ROWS:
            self.flush()

    def flush(self) -> None:
        if self._held and self._layout is None:
            self._layout = self._lay_out()
            if self._layout:
                self._write_row(self._names, self._layout)
                self._write_row(["-" * column.width for column in self._layout], self._layout)
        for values in self._held:
            self._write_row(values, self._layout or [])
        self._held.clear()
        super().flush()

    def _lay_out(self) -> list[_TableColumn]:
        columns = [
            _measure(name, [values[place] for values in self._held])
            for place, name in enumerate(self._names)
        ]
        if self._width is None:
            return [replace(column, width=min(column.width, _WIDEST_PADDING)) for column in columns]
        room = self._width - len(_GAP) * (len(columns) - 1)
        if sum(column.width for column in columns) <= room:
            return columns
        # A lone row reads better whole, as a block, than cut.
        return [] if self._whole or len(self._held) == 1 else _narrow(columns, room)

    def _write_row(self, values: Sequence[object], layout: list[_TableColumn]) -> None:
        """Write a line if it fits. A later row may hold more than the first ones did."""
        if layout:
            cells = (_cell(value, column) for value, column in zip(values, layout, strict=True))
            line = _GAP.join(cells).rstrip()
            if self._width is None or cell_len(line) <= self._width:
                self._stream.write(line + "\n")
                return
        self._write_block(values)

    def _write_block(self, values: Sequence[object]) -> None:
        indent = max(map(cell_len, self._names), default=0) + len(_GAP)
        room = max(_NARROWEST, (self._width or 0) - indent)
        for name, value in zip(self._names, values, strict=True):
            # textwrap counts characters, and some take two cells.
            wrapped = textwrap.wrap(_one_line(value), room, break_on_hyphens=False)
            lines = [part for line in wrapped for part in chop_cells(line, room)]
            text = set_cell_size(name, indent) + ("\n" + " " * indent).join(lines)
            self._stream.write(text.rstrip() + "\n")
        self._stream.write("\n")


def _one_line(value: object) -> str:
    return printable(" ".join(as_text(value).split()))


def _cell(value: object, column: _TableColumn) -> str:
    text = _one_line(value)
    if column.cuts and cell_len(text) > column.width:
        text = _cut(text, column.width)
    padding = " " * (column.width - cell_len(text))
    return padding + text if column.numeric else text + padding


def _cut(text: str, width: int) -> str:
    # A site's addresses all start alike.
    if text.startswith(("http://", "https://")):
        return "…" + set_cell_size(text[::-1], width - 1)[::-1]
    return set_cell_size(text, width - 1) + "…"


def _measure(name: str, values: list[object]) -> _TableColumn:
    present = [value for value in values if value is not None]
    longest = max((cell_len(_one_line(value)) for value in present), default=0)
    width = max(cell_len(name), longest, 1)
    numeric = bool(present) and all(type(value) in (int, float) for value in present)
    is_text = any(isinstance(value, str | list | tuple) for value in present)
    narrowest = min(width, max(_NARROWEST, cell_len(name))) if is_text else width
    return _TableColumn(width, narrowest, numeric, is_text)


def _narrow(columns: list[_TableColumn], room: int) -> list[_TableColumn]:
    """Cut the widest text first until all fits in `room`. Return nothing if it never does."""
    for cap in range(room, 0, -1):
        widths = [max(column.narrowest, min(column.width, cap)) for column in columns]
        if sum(widths) <= room:
            # Half a number or date would mislead.
            pairs = zip(columns, widths, strict=True)
            return [replace(column, width=width, cuts=column.is_text) for column, width in pairs]
    return []
