"""`uwm article`"""

from pathlib import Path
from typing import Annotated

import typer

from uwm.cli.options import Encoding, RowFormat, Url
from uwm.cli.output import print_rows, say
from uwm.errors import InputError
from uwm.formats import Format


def article(
    pages: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PAGE]...", help="A file (also .gz), an address, or - for stdin."),
    ] = None,
    url: Url = None,
    list_file: Annotated[
        Path | None,
        typer.Option("--list", metavar="FILE", help="A file with lines of PAGE or PAGE<TAB>URL."),
    ] = None,
    format: RowFormat = Format.TABLE,
    encoding: Encoding = None,
) -> None:
    """Print each page's title, lead, text, time, authors and image, and whether it is an article.

    Many pages are read on all cores. One that cannot be read gets a row with an `error`, and
    does not stop the rest.

    Example: uwm article story.html --format jsonl
    """
    from collections.abc import Iterator

    from uwm.cli.articles import COLUMNS, SUMMARY, ArticleInput, read_all, read_list
    from uwm.formats import Row

    if url and len(pages or ()) != 1:
        raise InputError("--url is the address of one PAGE. For several, use --list.")
    jobs = [ArticleInput(page, url) for page in pages or ()] + (
        read_list(list_file) if list_file else []
    )
    if not jobs:
        raise InputError("There is no page to read. Name one, or a file of them with --list.")
    failures = []

    def rows() -> Iterator[Row]:
        for row, failure in read_all(jobs, encoding):
            if failure:
                failures.append(failure)
                say(f"error: {failure}")
            yield row

    print_rows(SUMMARY if format == Format.TABLE else COLUMNS, rows(), format)
    if len(failures) == len(jobs):
        raise typer.Exit(2 if isinstance(failures[0], InputError) else 1)
