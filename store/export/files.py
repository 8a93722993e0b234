"""A relation as one file, which a reader finds either as it was or complete."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from lxml import etree
from lxml.builder import ElementMaker

from uwm.errors import UwmError
from uwm.formats import Format, Row, open_writer
from uwm.ontology import Datatype
from uwm.store.export.fields import Fields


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
        partial = final.with_name(f".{final.name}.{os.getpid()}.part")
        try:
            with partial.open("w", encoding="utf-8", newline="") as file:
                if final.exists():
                    shutil.copymode(final, partial)
                yield file
            partial.replace(final)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error


def cannot_write(path: Path, error: OSError) -> UwmError:
    """Return the error to show for a file that could not be written or removed."""
    return UwmError(f"Cannot write {path}: {error.strerror}. Check the path and the free space.")


_NAMESPACE = "http://www.w3.org/2001/XMLSchema"
_XS = ElementMaker(namespace=_NAMESPACE, nsmap={"xs": _NAMESPACE})
# Links are plain strings: sites write addresses that a strict reader of xs:anyURI refuses.
_TYPES = {
    Datatype.NUMBER: "xs:double",
    Datatype.BOOLEAN: "xs:boolean",
    Datatype.DATE: "xs:dateTime",
}


def xml_schema(fields: Fields) -> str:
    """Return the schema: any number of rows, each with its typed values in order, or missing."""
    types = _TYPES | {Datatype.DATE: "xs:string"} if fields.date_pattern else _TYPES
    values = (
        _XS.element(name=name, type=types.get(datatype, "xs:string"), minOccurs="0")
        for name, datatype in fields.types.items()
    )
    row = _XS.element(name="row", type=fields.relation, minOccurs="0", maxOccurs="unbounded")
    schema = _XS.schema(
        _XS.element(_XS.complexType(_XS.sequence(row)), name="rows"),
        _XS.complexType(_XS.sequence(*values), name=fields.relation),
    )
    return etree.tostring(
        schema, xml_declaration=True, encoding="UTF-8", pretty_print=True
    ).decode()
