"""Runs statements within the time limit, which the database itself enforces."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from uwm.kif.compiler import Statement
from uwm.kif.errors import QueryLimitError, too_complex

# A few milliseconds of work. Each check of the clock has to wait for Python's global lock.
_SQLITE_STEPS = 200_000
_SQLITE_LIMITS = ("stack overflow", "too many", "too large", "at most 64", "too deep")

_POSTGRES_CANCELLED = "57014"
_POSTGRES_LIMITS = "54"


class StatementRunner:
    """Runs the few statements of one shape."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        # Their compiled forms go when the shape does, and push nothing out of the engine's cache.
        self._options: dict[str, Any] = {"compiled_cache": {}}

    def fetch(
        self, connection: sa.Connection, statement: Statement, values: Mapping[str, Any]
    ) -> Sequence[Sequence[Any]]:
        """Return a statement's rows, or raise `QueryLimitError`."""
        is_sqlite = connection.dialect.name == "sqlite"
        try:
            with (_sqlite_deadline if is_sqlite else _postgres_deadline)(connection, self._seconds):
                return connection.execute(statement, values, execution_options=self._options).all()
        except sa.exc.OperationalError as error:
            cause = str(error.orig).partition("\n")[0]
            state = getattr(error.orig, "sqlstate", None) or ""
            if cause == "interrupted" or state == _POSTGRES_CANCELLED:
                raise QueryLimitError(
                    "timeout",
                    f"The query was stopped after {self._seconds:g} s. "
                    "Narrow it, or raise limits.answer_time.",
                ) from None
            if state.startswith(_POSTGRES_LIMITS) or (
                is_sqlite and any(limit in cause for limit in _SQLITE_LIMITS)
            ):
                raise too_complex(f'the database says "{cause}"') from None
            raise


@contextmanager
def _postgres_deadline(connection: sa.Connection, seconds: float) -> Iterator[None]:
    """The connection serves queries alone, so it keeps the limit from one to the next."""
    if connection.info.get("seconds") != seconds:
        connection.exec_driver_sql(f"SET statement_timeout = {math.ceil(seconds * 1000)}")
        connection.info["seconds"] = seconds
    yield


@contextmanager
def _sqlite_deadline(connection: sa.Connection, seconds: float) -> Iterator[None]:
    deadline = time.monotonic() + seconds
    driver: Any = connection.connection.driver_connection
    driver.set_progress_handler(lambda: time.monotonic() > deadline, _SQLITE_STEPS)
    try:
        yield
    finally:
        if not connection.invalidated:
            driver.set_progress_handler(None, 0)
