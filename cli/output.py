"""What commands print: rows on stdout, and messages on stderr."""

import io
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from uwm.formats import Format, Row, RowWriter, open_writer
from uwm.formats.cells import printable


def say(text: str) -> None:
    """Tell the user something, apart from the data."""
    print(printable(text), file=sys.stderr, flush=True)


def print_rows(columns: Sequence[str], rows: Iterable[Row], format: Format) -> int:
    """Print rows as they are produced, and return how many there were."""
    with _stdout_writer(columns, format) as writer:
        for row in rows:
            writer.write(row)
            # A table waits for enough rows to choose its widths.
            if format != Format.TABLE:
                writer.flush()
        return writer.count


@contextmanager
def row_printer(
    columns: Sequence[str], format: Format
) -> Iterator[Callable[[Iterable[Row]], None]]:
    """Give a function that prints a batch of rows at once, for output that comes over time."""
    # An alert is printed once, and its link is of no use cut.
    with _stdout_writer(columns, format, whole=True) as writer:

        def print_batch(rows: Iterable[Row]) -> None:
            for row in rows:
                writer.write(row)
            writer.flush()

        yield print_batch


def terminal_width() -> int | None:
    """Return None if there is no terminal and no $COLUMNS, and so nothing to fit."""
    return shutil.get_terminal_size(fallback=(0, 0)).columns or None


@contextmanager
def _stdout_writer(
    columns: Sequence[str], format: Format, whole: bool = False
) -> Iterator[RowWriter]:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Data is UTF-8 everywhere; a table is for this terminal, whatever it can show.
        sys.stdout.reconfigure(
            encoding=None if format == Format.TABLE else "utf-8", errors="replace"
        )
    writer = open_writer(sys.stdout, columns, format, terminal_width(), whole)
    try:
        yield writer
    except Exception:
        # Left unfinished, so that a failure's output cannot pass for a whole document.
        writer.flush()
        raise
    except BaseException:
        # Ctrl-C is how an endless stream ends.
        writer.close()
        raise
    writer.close()
