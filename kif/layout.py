"""A relation's SQL table: the contract between the store that writes and the queries that read.

A row is one version of a record. It is part of the relation from revision `_began` until just
before revision `_ended`, which is NULL while the version is current.
"""

import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.types import TypeEngine

from uwm.ontology import Datatype, Relation, Value

BEGAN = "_began"
ENDED = "_ended"

# PostgreSQL cannot hold NUL, and UTF-8 cannot hold half of a surrogate pair.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class UtcDateTime(sa.TypeDecorator[datetime]):
    """A moment that goes in and comes out in UTC, on SQLite too, which keeps no zone."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return None if value is None else value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


# The collation "C" orders UTF-8 by code point, as SQLite does, whatever the server's locale.
_TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
_TYPES: Mapping[Datatype, TypeEngine[Any]] = {
    Datatype.NUMBER: sa.Double(),
    Datatype.BOOLEAN: sa.Boolean(),
    Datatype.DATE: UtcDateTime(),
}


def table_name(relation: str) -> str:
    """Return the name of the table of versions. The relation's own name belongs to its view."""
    return f"uwm_rows_{relation}"


def folded_name(attribute: str) -> str:
    """Return the column with a text attribute's `casefold`, which neither database can compute."""
    return f"_folded_{attribute}"


def column_type(datatype: Datatype) -> TypeEngine[Any]:
    """Return the SQL type that holds a datatype's values."""
    return _TYPES.get(datatype, _TEXT)


def columns(relation: Relation) -> list[sa.Column[Any]]:
    """Return new columns for all that a query reads. The store may add its own."""
    attributes = relation.attributes.items()
    return [
        sa.Column(BEGAN, sa.BigInteger, nullable=False),
        sa.Column(ENDED, sa.BigInteger),
        *(sa.Column(name, column_type(datatype)) for name, datatype in attributes),
        *(sa.Column(folded_name(name), _TEXT) for name, datatype in attributes if datatype.is_text),
    ]


def storable(value: Value) -> Value:
    """Return a value as both databases hold it.

    A character that one of them refuses becomes U+FFFD, and a number that is not finite is missing.
    """
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value + 0.0 if math.isfinite(value) else None  # the sum turns -0.0 into 0.0
    return value


def cells(relation: Relation, values: Mapping[str, Value]) -> dict[str, Value]:
    """Return what to write in the columns of a relation's attributes and their folded twins."""
    row: dict[str, Value] = {}
    for name, datatype in relation.attributes.items():
        row[name] = value = storable(values.get(name))
        if datatype.is_text:
            row[folded_name(name)] = value.casefold() if isinstance(value, str) else None
    return row
