"""A checked query as scans of tables and conditions on their columns.

A plan holds no constants, only numbered slots for them. So queries that differ in nothing else
have equal plans, and share their SQL.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from uwm.kif.schema import Facts
from uwm.ontology import Datatype


@dataclass(frozen=True, slots=True)
class Scan:
    """One pass over a relation. Its number is unique within the plan."""

    number: int
    relation: str
    facts: Facts | None = None
    """The rows themselves, for a relation that has no table."""


@dataclass(frozen=True, slots=True)
class ScanColumn:
    """A column of a scan's row."""

    scan: int
    name: str
    type: Datatype


@dataclass(frozen=True, slots=True)
class Parameter:
    """One of the query's constants. It is never missing."""

    slot: int
    type: Datatype
    is_symbol: bool = False


@dataclass(frozen=True, slots=True)
class Missing:
    """`bottom`, which fits any type until it is given one."""

    type: Datatype | None = None


@dataclass(frozen=True, slots=True)
class Calculation:
    """One step of arithmetic."""

    operator: str
    left: Term
    right: Term
    type: ClassVar[Datatype] = Datatype.NUMBER


@dataclass(frozen=True, slots=True)
class Count:
    """How many rows a selection has."""

    rows: Selection
    type: ClassVar[Datatype] = Datatype.NUMBER


@dataclass(frozen=True, slots=True)
class Only:
    """A value of a selection's only row. It is missing unless there is exactly one."""

    rows: Selection
    position: int
    type: Datatype


@dataclass(frozen=True, slots=True)
class Truth:
    """Whether a condition holds, as a value."""

    condition: Condition
    type: ClassVar[Datatype] = Datatype.BOOLEAN


Term = ScanColumn | Parameter | Missing | Calculation | Count | Only | Truth


@dataclass(frozen=True, slots=True)
class Compare:
    """`=`, `<`, `=<` or `contains`, between terms of one type. In `=` a constant stands right."""

    operator: str
    left: Term
    right: Term


@dataclass(frozen=True, slots=True)
class Among:
    """A term equals one of several constants."""

    term: Term
    constants: tuple[Parameter, ...]


@dataclass(frozen=True, slots=True)
class Connective:
    """`and`, `or` or `<=>` over any number of conditions, or `not` or `filter` over one.

    A `filter` means the same as its operand, but keeps the database from using an index for it.
    """

    operator: str
    operands: tuple[Condition, ...]


@dataclass(frozen=True, slots=True)
class Branch:
    """The rows of some scans that meet all conditions. As a condition: that there is one."""

    scans: tuple[Scan, ...]
    conditions: tuple[Condition, ...]
    head: tuple[Term, ...] = ()

    @property
    def stored_scans(self) -> list[Scan]:
        """The scans that read a table."""
        return [scan for scan in self.scans if scan.facts is None]


Condition = Compare | Among | Connective | Branch

TRUE = Connective("and", ())
FALSE = Connective("or", ())


@dataclass(frozen=True, slots=True)
class Selection:
    """The set of the heads of all rows of all branches."""

    branches: tuple[Branch, ...]
    types: tuple[Datatype, ...]


Node = Term | Condition | Selection


def walk(root: Node) -> Iterator[Node]:
    """Yield a node and everything in it."""
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending.extend(_parts(node))


def _parts(node: Node) -> tuple[Node, ...]:
    match node:
        case Calculation() | Compare():
            return node.left, node.right
        case Count() | Only():
            return (node.rows,)
        case Truth():
            return (node.condition,)
        case Among():
            return node.term, *node.constants
        case Connective():
            return node.operands
        case Branch():
            return *node.conditions, *node.head
        case Selection():
            return node.branches
    return ()
