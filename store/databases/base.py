"""What the store asks of a database."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

import sqlalchemy as sa

from uwm.store.errors import DiskFullError, StoreError, StoreUnavailableError

FORMS = "Write it as sqlite:///uwm.db or postgresql://user:password@host/database."


class Lock(ABC):
    """A lock among all the processes that use a store. It ends with the process that holds it."""

    @abstractmethod
    def acquire(self) -> bool:
        """Take the lock if it is free, and return whether it is now held. Never waits."""

    @abstractmethod
    def is_held(self) -> bool:
        """Return whether this object still holds the lock. A database restart takes it away."""

    @abstractmethod
    def release(self) -> None:
        """Give the lock up, if it is held."""


class Database(ABC):
    """A pool of connections that any thread may use."""

    driver_errors: ClassVar[tuple[type[Exception], ...]]

    def __init__(self, engine: sa.Engine, name: str) -> None:
        """`name` stands for the database in messages, so it holds no password."""
        self.engine = engine
        self.name = name
        engine.pool.logger.addFilter(_is_no_interruption)  # type: ignore[union-attr]

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the driver's errors into ours."""
        try:
            yield
        except sa.exc.DBAPIError as error:
            raise self._explain(error.orig or error) from error
        except self.driver_errors as error:
            raise self._explain(error) from error
        except sa.exc.TimeoutError as error:
            raise StoreUnavailableError(f"Every connection to {self.name} is in use.") from error

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        """Lend a connection. Whatever is not committed by the end is rolled back."""
        with self.explained(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def connect_once(self) -> Iterator[sa.Connection]:
        """Lend a connection that goes back to no pool, so that its temporary tables end with it."""
        with self.connect() as connection:
            try:
                yield connection
            finally:
                connection.invalidate()

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """Lend a connection that sees one snapshot and holds up no writer."""
        with self.connect() as connection:
            self.begin_read(connection)
            yield connection

    @contextmanager
    def ask(self) -> Iterator[sa.Connection]:
        """Lend a connection for users' queries. Each names its revision, so needs no snapshot."""
        with self.read() as connection:
            yield connection

    def value(self, query: sa.Select[Any]) -> Any:
        """Return a query's one value. One statement needs no transaction round it."""
        with self.connect() as connection:
            self.begin_none(connection)
            return connection.execute(query).scalar_one()

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """Run a transaction as the only writer of relations, and commit it at the end."""
        with self.connect() as connection:
            self.begin_write(connection)
            yield connection
            connection.commit()

    @abstractmethod
    @contextmanager
    def write_aside(self) -> Iterator[sa.Connection]:
        """Run a transaction that touches no relation, and so need not wait for a long commit."""

    @abstractmethod
    def prepare(self) -> None:
        """Do what has to come before a new store's first transaction."""

    @abstractmethod
    def install_functions(self, connection: sa.Connection) -> None:
        """Store the SQL functions that compiled queries call."""

    @abstractmethod
    def analyze(self, connection: sa.Connection, table: sa.Table) -> None:
        """Tell the planner about a table that has just been filled."""

    @abstractmethod
    def begin_none(self, connection: sa.Connection) -> None:
        """Let each statement be a transaction of its own."""

    @abstractmethod
    def begin_read(self, connection: sa.Connection) -> None:
        """Start a transaction that sees one snapshot."""

    @abstractmethod
    def begin_write(self, connection: sa.Connection) -> None:
        """Start a transaction once every earlier writer has committed."""

    @abstractmethod
    def insert_many(
        self, connection: sa.Connection, table: sa.Table, rows: Iterable[Sequence[Any]]
    ) -> None:
        """Stream rows, which have a value for each column in order, by the quickest way."""

    @abstractmethod
    def upsert(
        self, connection: sa.Connection, table: sa.Table, rows: Sequence[dict[str, Any]]
    ) -> None:
        """Insert rows, or update the columns that they name where their primary key exists."""

    @abstractmethod
    def announce(self, connection: sa.Connection) -> None:
        """Have waiting processes woken when this transaction commits."""

    @abstractmethod
    def watch(self, query: sa.Select[Any], seconds: float) -> Generator[Any, None, None]:
        """Yield the query's one value now, soon after each commit, and at least every `seconds`."""

    @abstractmethod
    def lock(self, name: str) -> Lock:
        """Return the lock of that name, not yet held."""

    @abstractmethod
    def check(self) -> None:
        """Raise StoreError if this is not a database that the store can rely on."""

    @abstractmethod
    def mark_full(self, name: str) -> None:
        """Let other processes know, with as little room as can be, that a write found none."""

    @abstractmethod
    def unmark_full(self, name: str) -> None:
        """Take the mark of that name away, if it is there."""

    @abstractmethod
    def full_marks(self) -> set[str]:
        """Return the names of the marks, unless room has plainly been made since."""

    def reserve_room(self, name: str) -> None:
        """Set aside what `mark_full` gives up, so that the failure itself can be stored.

        Raise DiskFullError if there is a mark of that name and there is still no room.
        """
        return

    def has_room(self) -> bool:
        """Return False if the disk is known to be full."""
        return True

    def close(self) -> None:
        """Close every idle connection."""
        self.engine.dispose()

    @abstractmethod
    def _explain(self, error: BaseException) -> StoreError: ...

    def _disk_full(self) -> StoreError:
        return DiskFullError(
            f"The disk is full, so nothing was written to {self.name}. "
            "The store is whole: free some space and try again."
        )


def _is_no_interruption(record: logging.LogRecord) -> bool:
    """SQLAlchemy drops a connection that Ctrl-C interrupts, and logs that it cannot tidy it up."""
    error = record.exc_info[1] if record.exc_info else None
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is None


def overwriting(insert: Any, columns: Iterable[str]) -> Any:
    """Make either dialect's INSERT update `columns` where the primary key exists."""
    key = insert.table.primary_key.columns
    changes = {name: insert.excluded[name] for name in columns if name not in key}
    return insert.on_conflict_do_update(index_elements=list(key), set_=changes)
