"""A store in PostgreSQL, shared by processes on any number of machines."""

import hashlib
import re
import selectors
import threading
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, cast

import psycopg
import sqlalchemy as sa
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.json import Json
from sqlalchemy.dialects.postgresql import insert

from uwm.errors import InputError
from uwm.kif.dialects import POSTGRES_FUNCTIONS
from uwm.store import schema
from uwm.store.databases.base import FORMS, Database, Lock, overwriting
from uwm.store.errors import StoreError, StoreUnavailableError

_CHANNEL = "uwm_revisions"
_FULL = "disk full "
# Both ends probe an idle link. If a machine vanishes, its side gives up after about 15 seconds,
# and only after about 30 does the server hand its locks to somebody else.
_CLIENT_OPTIONS = {
    "connect_timeout": "10",
    "keepalives_idle": "6",
    "keepalives_interval": "3",
    "keepalives_count": "3",
    "tcp_user_timeout": "15000",
    "application_name": "uwm",
    "client_encoding": "utf8",
}
_SERVER_OPTIONS = """
    SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
    SET timezone = 'UTC'
"""
# Compiling to machine code takes longer than most queries, and cannot be interrupted. A plan made
# without the constants cannot tell a span of one revision from the whole history.
_QUERY_OPTIONS = "SET jit = off; SET plan_cache_mode = force_custom_plan"


class Postgres(Database):
    """Writers queue on an advisory lock, so revisions appear in the order of their numbers."""

    driver_errors = (psycopg.Error,)

    def __init__(self, address: str) -> None:
        self._login, name = _read_address(address)
        super().__init__(_pool(self._login, "READ COMMITTED", _SERVER_OPTIONS), name)
        # Queries have their own pool: its settings last, which saves each three round trips.
        self._queries = _pool(self._login, "AUTOCOMMIT", f"{_SERVER_OPTIONS}; {_QUERY_OPTIONS}")
        self._locks = _LockSession(self)

    @contextmanager
    def ask(self) -> Iterator[sa.Connection]:
        with self.explained(), self._queries.connect() as connection:
            yield connection

    @contextmanager
    def write_aside(self) -> Iterator[sa.Connection]:
        with self.connect() as connection, connection.begin():
            yield connection

    def check(self) -> None:
        with self.connect() as connection:
            self.begin_none(connection)
            # A pooler makes up the process id that it gives a client.
            driver = _driver(connection)
            if driver.info.backend_pid == _process(driver) or self._keeps_sessions(driver):
                return
        raise StoreError(
            f"{self.name} is behind a pooler, such as PgBouncer, in transaction mode. UWM's locks "
            "and notifications need a session of their own: without it, two `uwm serve` could both "
            "be active. Set pool_mode = session for this database, or connect to PostgreSQL itself."
        )

    def _keeps_sessions(self, connection: psycopg.Connection[Any]) -> bool:
        """Whether a connection keeps its server process while another is in a transaction."""
        with closing(psycopg.connect(**self._login)) as other:
            first = _process(connection)
            return _process(other) != first and all(_process(connection) == first for _ in range(5))

    def mark_full(self, name: str) -> None:
        with suppress(StoreError), self.write_aside() as connection:
            self.upsert(connection, schema.state, [{"key": _FULL + name, "value": True}])

    def unmark_full(self, name: str) -> None:
        with self.write_aside() as connection:
            connection.execute(schema.state.delete().filter_by(key=_FULL + name))

    def full_marks(self) -> set[str]:
        keys = sa.select(schema.state.c.key).where(schema.state.c.key.startswith(_FULL))
        with self.read() as connection:
            return {key.removeprefix(_FULL) for key in connection.scalars(keys)}

    def prepare(self) -> None:
        with self.connect() as connection:
            encoding = connection.exec_driver_sql("SHOW server_encoding").scalar_one()
        if encoding != "UTF8":
            raise StoreError(
                f"{self.name} is in the encoding {encoding}, which cannot hold every site's text. "
                "Make a database with: createdb --encoding UTF8 --template template0 NAME"
            )

    def install_functions(self, connection: sa.Connection) -> None:
        for statement in POSTGRES_FUNCTIONS:
            connection.exec_driver_sql(statement)

    def analyze(self, connection: sa.Connection, table: sa.Table) -> None:
        connection.exec_driver_sql(f"ANALYZE {table.name}")

    def begin_none(self, connection: sa.Connection) -> None:
        connection.execution_options(isolation_level="AUTOCOMMIT")

    def begin_read(self, connection: sa.Connection) -> None:
        connection.execution_options(isolation_level="REPEATABLE READ")

    def begin_write(self, connection: sa.Connection) -> None:
        connection.execution_options(isolation_level="READ COMMITTED")
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_key("write"))))

    def insert_many(
        self, connection: sa.Connection, table: sa.Table, rows: Iterable[Sequence[Any]]
    ) -> None:
        names = self.engine.dialect.identifier_preparer
        columns = ", ".join(map(names.format_column, table.columns))
        statement = f"COPY {names.format_table(table)} ({columns}) FROM STDIN"
        if any(is_json := [isinstance(column.type, sa.JSON) for column in table.columns]):
            rows = (
                [Json(cell) if wrap else cell for cell, wrap in zip(row, is_json, strict=True)]
                for row in rows
            )
        with _driver(connection).cursor() as cursor, cursor.copy(statement) as copy:
            for row in rows:
                copy.write_row(row)

    def upsert(
        self, connection: sa.Connection, table: sa.Table, rows: Sequence[dict[str, Any]]
    ) -> None:
        if rows:
            connection.execute(overwriting(insert(table), rows[0]), rows)

    def announce(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql(f"NOTIFY {_CHANNEL}")

    def watch(self, query: sa.Select[Any], seconds: float) -> Generator[Any, None, None]:
        with self.connect() as connection:
            self.begin_none(connection)
            # Listening starts before the first look, so no commit falls between the two.
            connection.exec_driver_sql(f"LISTEN {_CHANNEL}")
            try:
                while True:
                    yield connection.scalar(query)
                    list(_driver(connection).notifies(timeout=seconds, stop_after=1))
            except psycopg.OperationalError:
                connection.invalidate()
                raise
            finally:
                if not connection.invalidated:
                    connection.exec_driver_sql(f"UNLISTEN {_CHANNEL}")

    def lock(self, name: str) -> Lock:
        return _AdvisoryLock(self._locks, _key(name))

    def close(self) -> None:
        self._locks.close()
        self._queries.dispose()
        super().close()

    def _explain(self, error: BaseException) -> StoreError:
        cause = str(error).strip().partition("\n")[0]
        if isinstance(error, psycopg.errors.DiskFull):
            return self._disk_full()
        # SQLSTATE classes: no connection (08), told to retry (40), out of resources (53),
        # shutting down (57P). An error that never reached the server has no state.
        state = getattr(error, "sqlstate", None) or "08"
        passing = state.startswith(("08", "40", "53", "57P"))
        if passing and isinstance(error, (psycopg.OperationalError, psycopg.InterfaceError)):
            return StoreUnavailableError(
                f"The store {self.name} does not answer: {cause}. "
                "Check that PostgreSQL is running and that store.url is right."
            )
        return StoreError(f"The store {self.name} cannot be used: {cause}. Nothing was written.")


def _read_address(address: str) -> tuple[dict[str, Any], str]:
    """Return the arguments with which to connect, and a name that holds no password.

    Only libpq reads several hosts or an escaped one, and only SQLAlchemy an unescaped password.
    """
    hosts = re.split("[/?]", re.sub("^[^?]*@", "", address.partition("://")[2]))[0]
    try:
        if "," in hosts or "%" in hosts:
            login = {"target_session_attrs": "read-write", **conninfo_to_dict(address)}
            name = f"postgresql://{hosts}/{login.get('dbname', '')}"
        else:
            url = sa.make_url(address)
            dialect = url.set(drivername="postgresql+psycopg").get_dialect()()
            login = dict(dialect.create_connect_args(url)[1])
            login.pop("context", None)
            name = url.set(query={}).render_as_string(hide_password=True)
    except (sa.exc.ArgumentError, ValueError, psycopg.ProgrammingError):
        raise InputError(f"The store's address cannot be read. {FORMS}") from None
    return _CLIENT_OPTIONS | login, name


def _process(connection: psycopg.Connection[Any]) -> int:
    [(process,)] = connection.execute("SELECT pg_backend_pid()", prepare=False)
    return int(process)


def _pool(login: dict[str, Any], isolation: str, options: str) -> sa.Engine:
    engine = sa.create_engine(
        "postgresql+psycopg://",
        connect_args=login,
        isolation_level=isolation,
        pool_size=8,
        max_overflow=8,
        pool_timeout=60,
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: psycopg.Connection[Any], _: object) -> None:
        connection.execute(options)
        connection.commit()

    @sa.event.listens_for(engine, "checkout")
    def replace_if_closed(connection: psycopg.Connection[Any], *_: object) -> None:
        # An idle connection hears nothing unless it is being closed. Unlike a ping, looking at
        # the socket costs no round trip, and keepalives make a vanished server show there too.
        with selectors.DefaultSelector() as selector:
            selector.register(connection, selectors.EVENT_READ)
            if selector.select(0):
                raise sa.exc.DisconnectionError

    return engine


def _driver(connection: sa.Connection) -> psycopg.Connection[Any]:
    return cast("psycopg.Connection[Any]", connection.connection.dbapi_connection)


def _key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"uwm {name}".encode()).digest()[:8], signed=True)


class _LockSession:
    """One connection for all of a process's locks, since it may crawl hundreds of sources at once.

    PostgreSQL lets a session take its own lock again, so the holders are told apart here.
    """

    def __init__(self, database: Postgres) -> None:
        self._database = database
        self._mutex = threading.RLock()
        self._connection: sa.Connection | None = None
        self._holders: dict[int, Lock] = {}

    def acquire(self, key: int, holder: Lock) -> bool:
        with self._mutex:
            self._forget_if_broken()
            if key not in self._holders and self._ask(sa.func.pg_try_advisory_lock(key)):
                self._holders[key] = holder
            return self._holders.get(key) is holder

    def holds(self, key: int, holder: Lock) -> bool:
        with self._mutex:
            self._forget_if_broken()
            return self._holders.get(key) is holder

    def release(self, key: int, holder: Lock) -> None:
        with self._mutex, suppress(StoreError):
            if self._holders.get(key) is holder:
                del self._holders[key]
                self._ask(sa.func.pg_advisory_unlock(key))

    def close(self) -> None:
        with self._mutex:
            self._holders.clear()
            if self._connection is not None:
                self._connection.invalidate()
                self._connection.close()
                self._connection = None

    def _forget_if_broken(self) -> None:
        if self._connection is not None:
            with suppress(StoreError):
                self._ask(sa.true())

    def _ask(self, question: sa.ColumnElement[bool]) -> bool:
        try:
            with self._database.explained():
                if self._connection is None:
                    self._connection = self._database.engine.connect()
                    self._connection.execution_options(isolation_level="AUTOCOMMIT")
                return bool(self._connection.scalar(sa.select(question)))
        except StoreError:
            self.close()
            raise


class _AdvisoryLock(Lock):
    def __init__(self, session: _LockSession, key: int) -> None:
        self._session = session
        self._key = key

    def acquire(self) -> bool:
        return self._session.acquire(self._key, self)

    def is_held(self) -> bool:
        return self._session.holds(self._key, self)

    def release(self) -> None:
        self._session.release(self._key, self)
