"""A folder with a JSON file for each record."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from uwm.formats.cells import json_line
from uwm.store.export.files import cannot_write, replacing
from uwm.store.export.mirroring import DocumentUpdate, Receipt, document_name


class Folder:
    """Files that we did not write are left alone."""

    def __init__(self, path: Path, relation: str) -> None:
        self._path = path.resolve()
        self._relation = relation
        self.address = str(self._path)

    def prepare(self) -> None:
        try:
            self._path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise cannot_write(self._path, error) from error

    def stamp(self) -> str:
        return str(sum(1 for _ in self._path.glob(self._file("*").name)))

    def send(self, updates: Iterable[DocumentUpdate]) -> Iterator[Receipt]:
        for update in updates:
            path = self._file(update.record)
            if update.document is None:
                try:
                    path.unlink(missing_ok=True)
                except OSError as error:
                    raise cannot_write(path, error) from error
            else:
                with replacing(path) as file:
                    file.write(json_line(update.document) + "\n")
            yield Receipt(update)

    def _file(self, record: str) -> Path:
        return self._path / f"{document_name(self._relation, record)}.json"
