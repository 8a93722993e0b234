"""`uwm export`: a relation to a file, a folder of JSON files or a search index."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from uwm.cli import options
from uwm.cli.output import print_rows, say
from uwm.errors import InputError, UwmError
from uwm.formats import Format

if TYPE_CHECKING:
    from uwm.store import Store
    from uwm.store.export import Fields, Folder, Index, Report

_SUFFIXES = {
    ".jsonl": Format.JSONL,
    ".ndjson": Format.JSONL,
    ".json": Format.JSON,
    ".csv": Format.CSV,
    ".xml": Format.XML,
    ".txt": Format.TABLE,
}
_REJECTIONS_SHOWN = 20


def export(
    relation: Annotated[str, typer.Argument(metavar="RELATION", help="What to export.")],
    to: Annotated[
        str,
        typer.Option(
            metavar="TARGET",
            help="A file (.csv .jsonl .json .xml, or .xsd for the schema alone), a folder/, "
            "the address of an Elasticsearch or OpenSearch index, or - for stdout.",
        ),
    ],
    format: Annotated[
        Format | None,
        typer.Option("--format", "-f", case_sensitive=False, help="Default: by the file's name."),
    ] = None,
    news_please: Annotated[
        bool, typer.Option("--news-please", help="Give articles the fields of news-please.")
    ] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Send a folder or index all rows, changed or not.")
    ] = False,
    ca_file: Annotated[
        Path | None,
        typer.Option(metavar="FILE", exists=True, help="The authority of the index's certificate."),
    ] = None,
    config: options.Config = options.DEFAULT_CONFIG,
) -> None:
    """Write a relation's rows elsewhere. A folder or index is sent only what has changed.

    Example: uwm export rentals --to rentals.csv

    Example: uwm export articles --to http://localhost:9200/news
    """
    from uwm.config import load_settings
    from uwm.store import open_store
    from uwm.store.export import mirror, news_please_fields, own_fields

    with open_store(load_settings(config)) as store:
        fields = (news_please_fields if news_please else own_fields)(store.relation(relation))
        if target := _mirror_target(to, fields, format, ca_file):
            _tell(mirror(store, fields, target, everything), target.address)
        elif to == "-":
            rows = map(fields.convert, store.history.rows(fields.relation))
            print_rows(list(fields.types), rows, format or Format.JSONL)
        else:
            _write(store, fields, Path(to), format)


def _mirror_target(
    to: str, fields: Fields, format: Format | None, ca_file: Path | None
) -> Folder | Index | None:
    """Return the folder or index that `--to` names, or None for a file."""
    from uwm.store.export import Folder, Index

    target: Folder | Index | None = None
    if to.lower().startswith(("http://", "https://")):
        target = Index(to, fields, ca_file)
    elif "://" in to or not to.strip():
        raise InputError("--to takes a file, a folder/ or an address with http:// or https://.")
    elif _is_folder(to, format):
        target = Folder(Path(to), fields.relation)
    if target and format not in (None, Format.JSON):
        raise InputError(f"A folder or an index takes only JSON. For {format}, name a file.")
    return target


def _is_folder(to: str, format: Format | None) -> bool:
    is_bare_name = to != "-" and not (Path(to).suffix or format or Path(to).exists())
    return is_bare_name or to.endswith(("/", os.sep)) or Path(to).is_dir()


def _write(store: Store, fields: Fields, path: Path, format: Format | None) -> None:
    from uwm.store.export import export_file, export_schema

    suffix = path.suffix.lower()
    if suffix == ".xsd":
        export_schema(fields, path)
        say(f"Wrote the schema of {fields.relation} to {path}.")
        return
    format = format or _SUFFIXES.get(suffix)
    if format is None:
        raise InputError(
            f"The name {path} does not show a format. End it with one of {' '.join(_SUFFIXES)}, "
            "or with / for a folder, or add --format."
        )
    count = export_file(store.history.rows(fields.relation), fields, path, format)
    say(f"Wrote {count:,} {'row' if count == 1 else 'rows'} to {path}.")
    if format == Format.XML and path.is_file():
        _write(store, fields, path.with_suffix(".xsd"), None)


def _tell(report: Report, address: str) -> None:
    say(f"{address}: {report.written:,} written, {report.removed:,} removed.")
    for rejection in report.rejected[:_REJECTIONS_SHOWN]:
        say(f"rejected {rejection.name}: {rejection.reason}")
    if report.rejected:
        raise UwmError(
            f"The index rejected {len(report.rejected):,} of the documents. "
            "Put the cause right and export again: just those will be sent."
        )
