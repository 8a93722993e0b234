"""Why a query is refused. Each error has a code, which replies carry for programs to act on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from uwm.errors import LimitError, PlacedError

MistakeCode = Literal["syntax", "unknown-name", "arguments", "type-mismatch", "unbound-variable"]
LimitCode = Literal["query-too-large", "too-many-rows", "timeout"]


class QueryError(PlacedError):
    """A query cannot be read, or does not fit the relations."""

    def __init__(self, code: MistakeCode, cause: str, text: str, offset: int) -> None:
        self.code = code
        self.offset = offset
        line_start = text.rfind("\n", 0, offset) + 1
        super().__init__(cause, text, text.count("\n", 0, offset) + 1, offset - line_start + 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.code, self.cause, self.text, self.offset)


class QueryLimitError(LimitError):
    """A query or its answer is past a limit."""

    def __init__(self, code: LimitCode, message: str) -> None:
        super().__init__(message)
        self.code = code

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.code, str(self))


class MistakeError(Exception):
    """A `QueryError` on its way out of a stage that knows offsets but not the text."""

    def __init__(self, code: MistakeCode, cause: str, offset: int) -> None:
        super().__init__(cause)
        self.code = code
        self.offset = offset


@contextmanager
def mistakes_in(text: str) -> Iterator[None]:
    """Show any mistake that the block finds at its place in `text`."""
    try:
        yield
    except MistakeError as mistake:
        raise QueryError(mistake.code, str(mistake), text, mistake.offset) from None


@contextmanager
def refusing_depth() -> Iterator[None]:
    """Refuse a query whose plan or SQL nests deeper than Python can follow."""
    try:
        yield
    except RecursionError:
        raise too_complex("it nests too deeply") from None


def too_complex(detail: str) -> QueryLimitError:
    """Return the refusal of a query that no setting would let through."""
    return QueryLimitError(
        "query-too-large",
        f"The query is too complex for one SQL statement: {detail}. Ask it in smaller parts.",
    )
