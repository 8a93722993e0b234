"""Plan to SQLAlchemy Core.

A condition may come out as NULL where KIF says false. That is harmless under AND, OR and WHERE,
and keeps comparisons usable by indexes. Everywhere else it is made two-valued with IS TRUE.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import sqlalchemy as sa

from uwm.kif import plan
from uwm.kif.dialects import Dialect, Sql
from uwm.kif.layout import BEGAN, ENDED, column_type, folded_name
from uwm.kif.schema import ATTRIBUTE, Facts
from uwm.ontology import Datatype

# SQLite refuses an expression more than 1,000 deep, and to it `a OR b OR c` is 2 deep.
_WIDEST = 100

Select = sa.Select[*tuple[Any, ...]]
Statement = Select | sa.CompoundSelect[*tuple[Any, ...]]


@dataclass(frozen=True)
class Compiler:
    """Writes parts of a plan as of one revision."""

    dialect: Dialect
    tables: Mapping[str, sa.FromClause]
    parameters: Mapping[int, Sql]
    revision: Sql
    rows: Mapping[int, sa.FromClause] = field(default_factory=dict)
    """The scans of the enclosing SELECTs, by number."""

    def selection(self, selection: plan.Selection) -> Statement:
        """Return the SELECT of a set. Its columns are v0, v1 and so on."""
        return union([self.branch(branch) for branch in selection.branches])

    def branch(
        self,
        branch: plan.Branch,
        leading: Sequence[sa.FromClause] = (),
        given: Mapping[int, sa.FromClause] | None = None,
    ) -> Select:
        """Return the SELECT of a branch.

        The tables in `leading` join it. A scan in `given` reads those rows, whatever the revision.
        """
        given = given or {}
        own = {scan.number: given.get(scan.number, self._alias(scan)) for scan in branch.scans}
        inner = replace(self, rows={**self.rows, **own})
        stored = [scan.number for scan in branch.stored_scans]
        conditions = [
            *map(inner.condition, branch.conditions),
            *(self._is_visible(own[number]) for number in stored if number not in given),
        ]
        head: list[Sql] = [inner.term(term).label(f"v{at}") for at, term in enumerate(branch.head)]
        select: Select = sa.select(*head or [sa.literal_column("1")])
        if conditions:
            select = select.where(_connect("and", conditions))
        sources = [*leading, *own.values()]
        if sources:
            joined = reduce(lambda left, right: left.join(right, sa.true()), sources)
            select = select.select_from(joined)
        return select.correlate_except(*sources) if sources else select.correlate_except(None)

    def term(self, term: plan.Term) -> Sql:
        """Return a value. It is NULL if it is missing."""
        match term:
            case plan.ScanColumn():
                return self.rows[term.scan].c[term.name]
            case plan.Parameter():
                return self.parameters[term.slot]
            case plan.Missing():
                return sa.cast(sa.null(), column_type(term.type or Datatype.STRING))
            case plan.Calculation():
                return self.dialect.finite(self._calculation(term))
            case plan.Truth():
                return _two_valued(self.condition(term.condition))
        return self._summary(term)

    def condition(self, condition: plan.Condition) -> Sql:
        """Return a condition. It is NULL or false if it does not hold."""
        match condition:
            case plan.Compare():
                return self._comparison(condition)
            case plan.Among(term=term, constants=constants):
                values = list(map(self.term, constants))
                return self.dialect.among(self.term(term), values, constants[0].type)
            case plan.Branch(scans=()):
                return _connect("and", list(map(self.condition, condition.conditions)))
            case plan.Branch():
                return self.branch(condition).exists()
            case plan.Connective(operator="not", operands=[operand]):
                negated = self.condition(operand)
                return ~negated if isinstance(negated, sa.Exists) else negated.is_not(sa.true())
            case plan.Connective(operator="filter", operands=[operand]):
                return _two_valued(self.condition(operand))
            case plan.Connective(operator="<=>"):
                return _equivalence(list(map(self.condition, _chained(condition))))
        return _connect(condition.operator, list(map(self.condition, condition.operands)))

    def _alias(self, scan: plan.Scan) -> sa.FromClause:
        name = f"{scan.relation}_{scan.number}"
        if scan.facts is None:
            return self.tables[scan.relation].alias(name)
        return _attribute_rows(scan.facts).cte()

    def _is_visible(self, versions: sa.FromClause) -> Sql:
        began = self.dialect.unindexed(versions.c[BEGAN])
        ended = self.dialect.unindexed(versions.c[ENDED])
        return (began <= self.revision) & (ended.is_(None) | (ended > self.revision))

    def _comparison(self, compare: plan.Compare) -> Sql:
        left, datatype = self.term(compare.left), compare.left.type
        if datatype is None or isinstance(compare.right, plan.Missing):
            return left.is_(None)
        right = self.term(compare.right)
        match compare.operator:
            case "contains":
                return self.dialect.position(left, right) > sa.literal_column("0")
            case "=" if isinstance(compare.right, plan.Parameter):
                return self.dialect.equal(left, right, datatype)
            case "=":
                return self.dialect.same(left, right, datatype)
        return self.dialect.less(left, right, datatype, strict=compare.operator == "<")

    def _calculation(self, term: plan.Term) -> Sql:
        """An infinity lasts through all later steps, to be caught at the end, unless it divides."""
        if not isinstance(term, plan.Calculation):
            return self.term(term)
        right = self.term(term.right) if term.operator == "/" else self._calculation(term.right)
        return self.dialect.calculate(term.operator, self._calculation(term.left), right)

    def _summary(self, term: plan.Count | plan.Only) -> Sql:
        selection = self.selection(term.rows)
        if isinstance(term, plan.Count):
            size = sa.cast(sa.func.count(), sa.Double)
            return sa.select(size).select_from(selection.subquery()).scalar_subquery()
        rows = selection.limit(sa.literal_column("2")).subquery()
        value = self.dialect.any_value(rows.c[term.position], term.type)
        only = sa.case((sa.func.count() == sa.literal_column("1"), value))
        typed = sa.type_coerce(only, column_type(term.type))
        return sa.select(typed).select_from(rows).scalar_subquery()


def union(selects: Sequence[Select]) -> Statement:
    """Return the distinct rows of one or more SELECTs."""
    return selects[0].distinct() if len(selects) == 1 else sa.union(*selects)


def _connect(operator: str, operands: list[Sql]) -> Sql:
    if len(operands) > _WIDEST:
        starts = range(0, len(operands), _WIDEST)
        groups = [_two_valued(_connect(operator, operands[at : at + _WIDEST])) for at in starts]
        return _connect(operator, groups)
    if len(operands) == 1:
        return operands[0]
    return sa.and_(sa.true(), *operands) if operator == "and" else sa.or_(sa.false(), *operands)


def _two_valued(condition: Sql) -> Sql:
    return condition.is_(sa.true())


def _chained(condition: plan.Condition) -> Iterator[plan.Condition]:
    """Yield the operands of nested `<=>`, whose grouping and order make no difference."""
    if isinstance(condition, plan.Connective) and condition.operator == "<=>":
        for operand in condition.operands:
            yield from _chained(operand)
    else:
        yield condition


def _equivalence(operands: list[Sql]) -> Sql:
    if len(operands) == 1:
        return _two_valued(operands[0])
    half = len(operands) // 2
    return _equivalence(operands[:half]) == _equivalence(operands[half:])


def _attribute_rows(facts: Facts) -> sa.Values:
    types = ATTRIBUTE.attributes
    twins = {folded_name(name): datatype for name, datatype in types.items() if datatype.is_text}
    columns: Iterable[sa.ColumnClause[Any]] = (
        sa.column(name, column_type(datatype)) for name, datatype in {**types, **twins}.items()
    )
    rows = [(*row, *(cell.casefold() for cell in row if isinstance(cell, str))) for row in facts]
    return sa.values(*columns).data(rows)
