"""`uwm load`: tuples from a file into the store."""

from pathlib import Path
from typing import Annotated

import typer

from uwm.cli import options
from uwm.cli.output import say
from uwm.errors import InputError, LimitError

_MAX_BYTES = 1_000_000_000
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


def load(
    relation: Annotated[str, typer.Argument(metavar="RELATION", help="Where the tuples go.")],
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="CSV, JSON Lines, JSON or XML; - for stdin.")
    ],
    replace: Annotated[
        bool, typer.Option("--replace", help="Remove the loaded rows that this file lacks.")
    ] = False,
    key: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="An attribute that identifies a row. Default: link."),
    ] = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A column to leave out.")
    ] = None,
    locale: options.Locale = None,
    encoding: options.Encoding = None,
    config: options.Config = options.DEFAULT_CONFIG,
) -> None:
    """Add or update tuples from a file, as one revision. One bad value and nothing is written.

    Example: uwm load rentals rentals.csv
    """
    from uwm.config import load_settings
    from uwm.formats.reading import read_tuples
    from uwm.store import open_store

    origin = "standard input" if str(file) == "-" else str(file)
    with open_store(load_settings(config)) as store:
        target = store.relation(relation)
        rows = read_tuples(_read(file, encoding), target, origin, locale, skip or ())
        commit = store.load(target.name, rows, replace=replace, key=key or ())
    say(
        f"{target.name}: {commit.added:,} added, {commit.changed:,} changed, "
        f"{commit.removed:,} removed (revision {commit.revision})."
    )


def _read(file: Path, encoding: str | None) -> str:
    from uwm.errors.files import EncodingError, read_text

    if file.suffix.lower() in _WORKBOOKS:
        raise InputError(f"{file} is a workbook. Save its sheet as CSV (UTF-8), and load that.")
    path = Path("/dev/stdin") if str(file) == "-" else file
    if path.is_file() and path.stat().st_size > _MAX_BYTES:
        raise LimitError(f"{path} is over {_MAX_BYTES:,} bytes. Split it, and load each part.")
    try:
        return read_text(path, _MAX_BYTES, encoding)
    except EncodingError as error:
        raise InputError(
            f"{error} Or name its encoding: Excel's plain CSV is often --encoding cp1252."
        ) from None
