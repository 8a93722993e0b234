"""A relation as one file, which a reader finds either as it was or complete."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from uwm.errors import UwmError
from uwm.formats import Format, Row, open_writer
from uwm.store.export.fields import Fields
from uwm.store.export.schema import xml_schema


def export_file(rows: Iterable[Row], fields: Fields, path: Path, format: Format) -> int:
    """Write stored rows to a file, and return how many."""
    with replacing(path) as file:
        writer = open_writer(file, list(fields.types), format)
        for row in rows:
            writer.write(fields.convert(row))
        writer.close()
    return writer.count


def export_schema(fields: Fields, path: Path) -> None:
    """Write the XML Schema that a file of these fields in XML satisfies."""
    with replacing(path) as file:
        file.write(xml_schema(fields))


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Open a file that takes the place of `path` once it has been written without an error."""
    try:
        if path.exists() and not path.is_file():  # A pipe or a device must stay what it is.
            with path.open("w", encoding="utf-8", newline="") as file:
                yield file
            return
        final = path.resolve()
        final.parent.mkdir(parents=True, exist_ok=True)
        draft = final.with_name(f".{final.name}.{os.getpid()}.part")
        try:
            with draft.open("w", encoding="utf-8", newline="") as file:
                if final.exists():
                    shutil.copymode(final, draft)
                yield file
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error


def cannot_write(path: Path, error: OSError) -> UwmError:
    """Return the error to show for a file that could not be written or removed."""
    return UwmError(f"Cannot write {path}: {error.strerror}. Check the path and the free space.")
