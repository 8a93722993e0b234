"""The constants of many queries of one shape, as a table that one statement can join."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY

from uwm.kif.layout import column_type
from uwm.kif.shapes import Shape
from uwm.ontology import Datatype, Value
from uwm.store.answers.statements import parameter_names

MAX_COLUMNS = 500
"""Well below what either database allows a table. Queries with more constants run one by one."""


class Constants:
    """A table with a `number` and a column for each of a shape's parameters.

    PostgreSQL is sent arrays. SQLite has none, and its JSON would round some doubles, so there it
    is a temporary table.
    """

    def __init__(self, shape: Shape, dialect: str) -> None:
        names = parameter_names(shape)
        datatypes = (parameter.type for parameter in shape.parameters)
        self._datatypes = dict(zip(names, datatypes, strict=True))
        types: dict[str, Any] = {"number": sa.Integer()}
        types |= {name: column_type(datatype) for name, datatype in self._datatypes.items()}
        self.table: sa.FromClause
        if dialect == "sqlite":
            columns = (sa.Column(name, type_) for name, type_ in types.items())
            self.table = sa.Table("uwm_constants", sa.MetaData(), *columns, prefixes=["TEMPORARY"])
        else:
            arrays = [sa.bindparam(name, type_=_array_of(type_)) for name, type_ in types.items()]
            unnested = sa.func.unnest(*arrays).table_valued(*map(sa.column, types, types.values()))
            self.table = unnested.render_derived("uwm_constants")

    def fill(self, connection: sa.Connection, rows: Sequence[Sequence[Value]]) -> dict[str, Any]:
        """Make the table hold `rows` for this transaction. Return what the statement must bind."""
        columns: dict[str, Sequence[Any]] = {"number": range(len(rows))}
        columns |= zip(self._datatypes, zip(*rows, strict=True), strict=True)
        if not isinstance(self.table, sa.Table):
            return {name: list(values) for name, values in columns.items()}
        dialect = connection.dialect
        write_date = column_type(Datatype.DATE).dialect_impl(dialect).bind_processor(dialect)
        for name, datatype in self._datatypes.items():
            if datatype is Datatype.DATE and write_date:
                columns[name] = list(map(write_date, columns[name]))
        self.table.create(connection)
        insert = f"INSERT INTO {self.table.name} VALUES ({', '.join('?' * len(columns))})"
        connection.exec_driver_sql(insert, list(zip(*columns.values(), strict=True)))
        return {}


def _array_of(type_: Any) -> ARRAY[Any]:
    return ARRAY(sa.Text() if isinstance(type_, sa.Text) else type_, dimensions=1)
