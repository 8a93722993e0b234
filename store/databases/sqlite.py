"""A store in one SQLite file, shared by the processes of one machine."""

import errno
import hashlib
import logging
import os
import re
import shutil
import sqlite3
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote

import sqlalchemy as sa
from filelock import FileLock, Timeout
from sqlalchemy.dialects.sqlite import insert

from uwm.store.databases.base import Database, Lock, overwriting
from uwm.store.errors import DiskFullError, StoreError, StoreUnavailableError

log = logging.getLogger(__name__)

_OLDEST_SQLITE = (3, 35)  # for MATERIALIZED, with which subscriptions' changes are worked out
_RESERVE_BYTES, _ENOUGH_BYTES = 256_000, 16_000_000
_OPTIONS = re.compile(r"\?(\w+=[^/]*)$")
_BUSY_SECONDS = 300
_POLL_SECONDS = 0.005
_CACHE_KIB = 32_000
_LOG_BYTES = 64_000_000


class SQLite(Database):
    """The file is in WAL mode, so readers and the one writer never wait for each other."""

    driver_errors = (sqlite3.Error,)

    def __init__(self, address: str) -> None:
        """`address` is what follows `sqlite:///`."""
        url = _url(address)
        # The driver's own BEGIN comes too late for a writer and never for a reader.
        options = {"isolation_level": None, "timeout": _BUSY_SECONDS}
        engine = sa.create_engine(url, connect_args=options, max_overflow=-1)
        sa.event.listen(engine, "connect", _configure)
        super().__init__(engine, str(url.database))
        self._path = Path(self.name).resolve()
        self._locks = self._path.with_name(f"{self._path.name}-locks")
        self._reserve = self._locks / "reserve"

    def check(self) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise StoreError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and UWM needs "
                f"{'.'.join(map(str, _OLDEST_SQLITE))} or later. Use a newer Python, such as one "
                "from `uv python install`, or keep the store in PostgreSQL."
            )

    def mark_full(self, name: str) -> None:
        # An empty file takes no room, so what it has to say is in its name.
        self.unmark_full(name)
        with suppress(OSError):
            self._reserve.unlink(missing_ok=True)
            self._locks.mkdir(exist_ok=True)
            (self._locks / f"full {name} {self._free_bytes()}").touch()

    def unmark_full(self, name: str) -> None:
        for mark in self._locks.glob(f"full {name} *"):
            mark.unlink(missing_ok=True)

    def full_marks(self) -> set[str]:
        marks = (mark.name.split() for mark in self._locks.glob("full * *"))
        return {
            name
            for _, name, free in marks
            if not int(free) < _ENOUGH_BYTES <= self._free_bytes() - int(free)
        }

    def reserve_room(self, name: str) -> None:
        if self._reserve.exists():
            return
        try:
            self._locks.mkdir(exist_ok=True)
            self._reserve.write_bytes(os.urandom(_RESERVE_BYTES))  # Zeros may be compressed.
        except OSError as error:
            with suppress(OSError):
                self._reserve.unlink()
            # Or else the crawl would use up the reserve, and the source would be left `ok`.
            if name in self.full_marks():
                raise self._disk_full() from error

    def has_room(self) -> bool:
        return self._free_bytes() >= _RESERVE_BYTES

    def _free_bytes(self) -> int:
        try:
            return shutil.disk_usage(self._path.parent).free
        except OSError as error:
            raise StoreError(f"The folder of {self.name} cannot be read: {error}.") from error

    @contextmanager
    def write_aside(self) -> Iterator[sa.Connection]:
        with self.write() as connection:
            yield connection

    def prepare(self) -> None:
        # Changing the journal mode fails at once if another process is doing so too.
        with self.connect() as connection, _lock_errors(self), self._lock_file("setup"):
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    def install_functions(self, connection: sa.Connection) -> None:
        """SQLite stores no functions."""

    def analyze(self, connection: sa.Connection, table: sa.Table) -> None:
        """SQLite finds our indexes without statistics, and so keeps to the same plans."""

    def begin_none(self, connection: sa.Connection) -> None:
        """That is how the driver is set up."""

    def begin_read(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql("BEGIN")

    def begin_write(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    def insert_many(
        self, connection: sa.Connection, table: sa.Table, rows: Iterable[Sequence[Any]]
    ) -> None:
        dialect = self.engine.dialect
        writers = [
            (place, column.type.dialect_impl(dialect).bind_processor(dialect))
            for place, column in enumerate(table.columns)
            if not isinstance(column.type, (sa.String, sa.Float, sa.Integer, sa.Boolean))
        ]

        def written(row: Sequence[Any]) -> list[Any]:
            cells = list(row)
            for place, write in writers:
                if write and cells[place] is not None:
                    cells[place] = write(cells[place])
            return cells

        statement = str(table.insert().compile(dialect=dialect))
        with closing(connection.connection.cursor()) as cursor:
            cursor.executemany(statement, map(written, rows))  # type: ignore[arg-type]

    def upsert(
        self, connection: sa.Connection, table: sa.Table, rows: Sequence[dict[str, Any]]
    ) -> None:
        if rows:
            connection.execute(overwriting(insert(table), rows[0]), rows)

    def announce(self, connection: sa.Connection) -> None:
        """Nothing can be sent: those who wait look for themselves."""

    def watch(self, query: sa.Select[Any], seconds: float) -> Generator[Any, None, None]:
        statement = str(query.compile(self.engine))
        # A look through the bare driver costs microseconds, so an idle agent stays idle.
        with self.connect() as connection, closing(connection.connection.cursor()) as cursor:
            while True:
                cursor.execute(statement)
                yield cursor.fetchall()[0][0]
                time.sleep(min(seconds, _POLL_SECONDS))

    def lock(self, name: str) -> Lock:
        return _FileLock(self, self._lock_file(name))

    def _lock_file(self, name: str) -> FileLock:
        file = self._locks / hashlib.sha256(name.encode()).hexdigest()[:16]
        return FileLock(file, thread_local=False)

    def _explain(self, error: BaseException) -> StoreError:
        # An extended result code has the primary one in its low byte.
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_FULL:
                return self._disk_full()
            case sqlite3.SQLITE_BUSY:
                return StoreUnavailableError(
                    f"Another process has kept {self.name} locked. Try again when it has finished."
                )
            case sqlite3.SQLITE_IOERR:
                return DiskFullError(
                    f"The store {self.name} cannot be used: {error}. "
                    "The disk may be full or failing; nothing was written."
                )
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY:
                advice = "Check that its folder exists and that you may write there."
            case sqlite3.SQLITE_NOTADB | sqlite3.SQLITE_CORRUPT:
                advice = "Restore it from a backup, or name another file in store.url."
            case _:
                advice = "Nothing was written."
        return StoreError(f"The store {self.name} cannot be used: {error}. {advice}")


def _url(address: str) -> sa.URL:
    """Take the folders as they are written, since the settings put the current one in front.

    Only the file's own name has a URL's escapes and options, and folders that do not exist as
    they are written.
    """
    options = _OPTIONS.search(address)
    written = Path(address[: options.start()] if options else address)
    folder = written.parent if written.parent.is_dir() else Path(unquote(str(written.parent)))
    path = folder / unquote(written.name)
    # The first release cut the path at a question mark, and made its store there.
    misplaced = Path(str(path).partition("?")[0])
    if not path.exists() and Path(f"{misplaced}-locks").is_dir() and misplaced.is_file():
        log.warning("The store is at %s. Stop UWM and move it to %s.", misplaced, path)
        path = misplaced
    return sa.URL.create(
        "sqlite", database=str(path), query=dict(parse_qsl(options and options[1]))
    )


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
    connection.execute(f"PRAGMA journal_size_limit = {_LOG_BYTES}")
    # A revision that subscribers have heard of must outlast a power cut, or it would be used twice.
    connection.execute("PRAGMA synchronous = FULL")


@contextmanager
def _lock_errors(database: SQLite) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise database._disk_full() from error
        raise StoreError(f"No lock can be made beside {database.name}: {error}.") from error


class _FileLock(Lock):
    def __init__(self, database: SQLite, file: FileLock) -> None:
        self._database = database
        self._file = file

    def acquire(self) -> bool:
        with _lock_errors(self._database):
            try:
                self._file.acquire(blocking=False)
            except Timeout:
                return False
        return True

    def is_held(self) -> bool:
        return self._file.is_locked

    def release(self) -> None:
        self._file.release(force=True)
