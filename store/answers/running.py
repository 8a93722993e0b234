"""Runs one statement within the time limit, which the database itself enforces."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from uwm.kif.compiler import Statement
from uwm.kif.errors import QueryLimitError, too_complex

# A few milliseconds of work. Each look at the clock has to wait for Python's global lock.
_SQLITE_STEPS = 200_000
# Compiling to machine code takes longer than most queries, and cannot be interrupted.
_POSTGRES_SETTINGS = sa.text(
    "SELECT set_config('statement_timeout', :milliseconds, true), set_config('jit', 'off', true)"
)
_POSTGRES_CANCELLED = "57014"
_POSTGRES_PAST_A_LIMIT = "54"
_SQLITE_PAST_A_LIMIT = ("stack overflow", "too many", "too large", "at most 64", "too deep")


def fetch(
    connection: sa.Connection, statement: Statement, values: Mapping[str, Any], seconds: float
) -> Sequence[sa.Row[*tuple[Any, ...]]]:
    """Return a statement's rows, or raise `QueryLimitError`."""
    try:
        with _time_limit(connection, seconds):
            return connection.execute(statement, values).all()
    except RecursionError:
        raise too_complex("it nests too deeply") from None
    except sa.exc.OperationalError as error:
        cause, state = str(error.orig), getattr(error.orig, "sqlstate", None) or ""
        if cause == "interrupted" or state == _POSTGRES_CANCELLED:
            raise QueryLimitError(
                "timeout",
                f"The query was stopped after {seconds:g} s. "
                "Narrow it, or raise limits.answer_time.",
            ) from None
        if state.startswith(_POSTGRES_PAST_A_LIMIT) or (
            connection.dialect.name == "sqlite"
            and any(sign in cause for sign in _SQLITE_PAST_A_LIMIT)
        ):
            raise too_complex(f'the database says "{cause.splitlines()[0]}"') from None
        raise


@contextmanager
def _time_limit(connection: sa.Connection, seconds: float) -> Iterator[None]:
    if connection.dialect.name != "sqlite":
        connection.execute(_POSTGRES_SETTINGS, {"milliseconds": str(math.ceil(seconds * 1000))})
        yield
        return
    deadline = time.monotonic() + seconds
    driver: Any = connection.connection.driver_connection
    driver.set_progress_handler(lambda: time.monotonic() > deadline, _SQLITE_STEPS)
    try:
        yield
    finally:
        if not connection.invalidated:
            driver.set_progress_handler(None, 0)
