"""A line on the terminal for each crawl that is running."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from rich import progress
from rich.console import Console

from uwm.crawl.progress import Progress
from uwm.formats.cells import printable


class CrawlDisplay:
    """Use it in a `with` statement. Where standard error is no terminal, it shows nothing."""

    def __init__(self) -> None:
        console = Console(stderr=True)
        self._lines = progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.TimeElapsedColumn(),
            console=console,
            transient=True,
            refresh_per_second=5,
            disable=not console.is_terminal,
        )

    def __enter__(self) -> Self:
        self._lines.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._lines.stop()

    @contextmanager
    def watch(self, name: str) -> Iterator[Progress]:
        """Show a line for one crawl, and give the function that keeps it up to date."""
        name = printable(name)
        line = self._lines.add_task(name, total=None)

        def show(pages: int, records: int, details: int = 0, details_total: int = 0) -> None:
            text = f"{name}: {pages:,} pages, {records:,} records"
            if details_total:
                text += f", {details:,} of {details_total:,} detail pages"
            self._lines.update(line, description=text)

        try:
            yield show
        finally:
            self._lines.remove_task(line)
