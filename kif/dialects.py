"""The operations that SQLite and PostgreSQL must be asked for differently to answer alike."""

from typing import Any, ClassVar

import sqlalchemy as sa
from sqlalchemy.sql import ColumnElement
from sqlalchemy.sql.operators import custom_op

from uwm.kif.layout import column_type
from uwm.ontology import Datatype

Sql = ColumnElement[Any]

# PostgreSQL fails the whole statement where a double overflows or underflows, so arithmetic goes
# through functions that catch this. Each has a quick path that needs no subtransaction.
_FUNCTIONS = {"+": "uwm_add", "-": "uwm_subtract", "*": "uwm_multiply", "/": "uwm_divide"}
_UNDERFLOW = {"+": "false", "-": "false", "*": "abs(a) < 1", "/": "abs(b) > 1"}
POSTGRES_FUNCTIONS = tuple(
    f"""
    CREATE OR REPLACE FUNCTION {name}(a float8, b float8) RETURNS float8
    LANGUAGE plpgsql IMMUTABLE STRICT AS $$
    BEGIN
        IF abs(a) < 1e100 AND (a = 0 OR abs(a) > 1e-100) AND abs(b) BETWEEN 1e-100 AND 1e100 THEN
            RETURN a {operator} b;
        END IF;
        BEGIN
            RETURN a {operator} b;
        EXCEPTION
            WHEN division_by_zero THEN RETURN NULL;
            WHEN numeric_value_out_of_range THEN RETURN CASE WHEN {_UNDERFLOW[operator]} THEN 0 END;
        END;
    END $$
    """
    for operator, name in _FUNCTIONS.items()
)
"""Statements that a PostgreSQL store must run once."""

# Not Python's operators: SQLAlchemy would regroup a + (b + c), which then rounds differently.
_INFIX: dict[str, custom_op[Any]] = {
    operator: custom_op(
        operator, precedence=7 if operator in "+-" else 8, natural_self_precedent=True
    )
    for operator in _FUNCTIONS
}
_MAX_KEYS = 500  # writing a key for each of more strings takes longer than reading the table


class Dialect:
    """SQLite's way."""

    def key(self, value: Sql, datatype: Datatype) -> Sql:
        """Return what an index holds for a column, and so what a search must compare."""
        return value

    def unindexed(self, column: Sql) -> Sql:
        """Return a column such that it does not attract the planner to its index.

        Without statistics SQLite takes `_ended IS NULL`, which holds for most rows, to be rare.
        """
        return sa.UnaryExpression(column, operator=_INFIX["+"], type_=column.type)

    def same(self, left: Sql, right: Sql, datatype: Datatype) -> Sql:
        """Return equality under which NULL equals NULL."""
        return left.is_not_distinct_from(right)

    def same_key(self, left: Sql, right: Sql, datatype: Datatype) -> Sql:
        """Return a test that an index serves, and that all equal values pass, NULL included."""
        return left.is_not_distinct_from(right)

    def equal(self, value: Sql, constant: Sql, datatype: Datatype) -> Sql:
        """Return equality with something that is never NULL."""
        return value == constant

    def among(self, value: Sql, constants: list[Sql], datatype: Datatype) -> Sql:
        """Return equality with one of several things that are never NULL."""
        return value.in_(constants)

    def less(self, left: Sql, right: Sql, datatype: Datatype, *, strict: bool) -> Sql:
        """Return `<`, or `<=` unless strict."""
        return left < right if strict else left <= right

    def position(self, text: Sql, part: Sql) -> Sql:
        """Return where `part` starts in `text`, or 0."""
        return sa.func.instr(text, part)

    def calculate(self, operator: str, left: Sql, right: Sql) -> Sql:
        """Return one step of arithmetic. The result must go through `finite` in the end."""
        return sa.BinaryExpression(
            left, right.self_group(sa.sql.operators.neg), _INFIX[operator], sa.Double()
        )

    def finite(self, number: Sql) -> Sql:
        """Return NULL for the infinity that an overflow gives."""
        infinity = sa.literal_column("9e999", sa.Double)
        return sa.func.nullif(sa.func.nullif(number, infinity), -infinity, type_=sa.Double)

    def any_value(self, value: Sql, datatype: Datatype) -> Sql:
        """Return an aggregate that gives the value of a single row."""
        return sa.func.min(value)

    def probe(self, rows: sa.Select[Any]) -> sa.Select[Any]:
        """Return a subquery that is looked up for each outer row, never hashed as a whole."""
        return rows


class PostgresDialect(Dialect):
    """PostgreSQL's way.

    It can neither hash nor look up `IS NOT DISTINCT FROM`, and an index on whole strings would
    make it refuse long ones. So indexes hold keys that are short and never NULL, and comparisons
    go by these keys first.
    """

    _MISSING: ClassVar = {
        Datatype.NUMBER: "'Infinity'",
        Datatype.DATE: "'infinity'",
        Datatype.BOOLEAN: "false",
    }

    def key(self, value: Sql, datatype: Datatype) -> Sql:
        if datatype.is_text:
            value = sa.func.hashtext(value)
            return sa.func.coalesce(value, sa.literal_column("0"), type_=sa.Integer)
        missing: Sql = sa.literal_column(self._MISSING[datatype])
        return sa.func.coalesce(value, missing, type_=column_type(datatype))

    def unindexed(self, column: Sql) -> Sql:
        return column

    def same_key(self, left: Sql, right: Sql, datatype: Datatype) -> Sql:
        return self.key(left, datatype) == self.key(right, datatype)

    def same(self, left: Sql, right: Sql, datatype: Datatype) -> Sql:
        keys = self.same_key(left, right, datatype)
        if _is_exact(datatype):
            return keys
        values = super().same(left, right, datatype)
        return keys & values if _is_column(left) and _is_column(right) else values

    def equal(self, value: Sql, constant: Sql, datatype: Datatype) -> Sql:
        if not _is_column(value):
            return value == constant
        if _is_exact(datatype):
            return self.key(value, datatype) == constant
        return (self.key(value, datatype) == self.key(constant, datatype)) & (value == constant)

    def among(self, value: Sql, constants: list[Sql], datatype: Datatype) -> Sql:
        if not _is_column(value) or (datatype.is_text and len(constants) > _MAX_KEYS):
            return value.in_(constants)
        if _is_exact(datatype):
            return self.key(value, datatype).in_(constants)
        keys = [self.key(constant, datatype) for constant in constants]
        return self.key(value, datatype).in_(keys) & value.in_(constants)

    def less(self, left: Sql, right: Sql, datatype: Datatype, *, strict: bool) -> Sql:
        if datatype.is_text:
            return super().less(left.collate("C"), right, datatype, strict=strict)
        if _is_column(left):
            left = self.key(left, datatype)  # a missing value's key is less than no value
        if not _is_column(right):
            return super().less(left, right, datatype, strict=strict)
        keys = super().less(left, self.key(right, datatype), datatype, strict=strict)
        return keys & right.is_not(None)

    def position(self, text: Sql, part: Sql) -> Sql:
        return sa.func.strpos(text, part)

    def calculate(self, operator: str, left: Sql, right: Sql) -> Sql:
        return sa.Function(_FUNCTIONS[operator], left, right, type_=sa.Double())

    def finite(self, number: Sql) -> Sql:
        return number

    def any_value(self, value: Sql, datatype: Datatype) -> Sql:
        if datatype is Datatype.BOOLEAN:
            return sa.func.bool_and(value, type_=sa.Boolean)
        return sa.func.min(value)

    def probe(self, rows: sa.Select[Any]) -> sa.Select[Any]:
        return rows.offset(sa.literal_column("0"))


def _is_column(value: Sql) -> bool:
    """Return whether an index can serve it. Anything else may also be too long to write twice."""
    return isinstance(value, sa.ColumnClause)


def _is_exact(datatype: Datatype) -> bool:
    """Return whether different values always have different keys."""
    return datatype in (Datatype.NUMBER, Datatype.DATE)


DIALECTS = {"sqlite": Dialect(), "postgresql": PostgresDialect()}
"""By SQLAlchemy's name for each."""
