"""Checking: from a query's text to its shape and constants."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches

from uwm.kif import logic, plan
from uwm.kif.errors import MistakeError, mistakes_in, refusing_depth
from uwm.kif.forms import COMPREHENSIONS, read_binder
from uwm.kif.parser import MAX_BYTES, MAX_DEPTH, parse, refuse_longer
from uwm.kif.planner import Planner
from uwm.kif.questions import Kind, Question, question_of
from uwm.kif.resolver import Resolver
from uwm.kif.shapes import Shape, shape_of
from uwm.kif.short import is_short, translate
from uwm.kif.syntax import Expression, Form, Variable, operator_of
from uwm.ontology import Datatype, Relation, Value

# A plan may have a node for each character of the query, and this many more.
_SPARE_NODES = 10_000


@dataclass(frozen=True, eq=False, slots=True)
class Query(Question):
    """A question that fits the relations, ready to run."""

    shape: Shape
    constants: tuple[Value, ...]
    """A value for each of the shape's parameters."""

    @property
    def types(self) -> tuple[Datatype, ...]:
        """Each column's type: string, number, boolean or date."""
        return self.shape.selection.types

    @property
    def relations(self) -> frozenset[str]:
        """The stored relations that it reads."""
        return self.shape.relations

    @property
    def is_incremental(self) -> bool:
        """Whether its changes always follow from the changed rows, with no run of the whole."""
        return self.shape.is_incremental(self.shape.relations)

    @property
    def has_join(self) -> bool:
        """Whether it pairs stored rows, so that one changed row can mean any amount of work."""
        return any(len(branch.stored_scans) > 1 for branch in self.shape.branches)


def check(
    text: str,
    relations: Mapping[str, Relation],
    max_bytes: int = MAX_BYTES,
    max_depth: int = MAX_DEPTH,
) -> Query:
    """Return `text` as a query over `relations`, or raise `QueryError` or `QueryLimitError`.

    `text` is KIF or a short query. The result's own `text` is always KIF.
    """
    if is_short(text):
        refuse_longer(max_bytes, text)
        with mistakes_in(text), refusing_depth():
            expression = translate(text, relations, max_depth)
    else:
        expression = parse(text, max_bytes, max_depth)
    planner = Planner(relations, budget=len(text) + _SPARE_NODES)
    with mistakes_in(text), refusing_depth():
        try:
            question = question_of(expression)
            resolver = Resolver(expression, relations)
            shape = shape_of(_selection(expression, question.kind, resolver, planner))
        except logic.UnboundError as error:
            raise _explain_unbound(error.var, expression) from None
    constants = planner.comparisons.constants
    used = tuple(constants[parameter.slot] for parameter in shape.parameters)
    return Query(question.text, question.kind, question.columns, shape, used)


def _selection(
    expression: Expression, kind: Kind, resolver: Resolver, planner: Planner
) -> plan.Selection:
    """Return the plan of any kind of question. One that is not a set becomes a set of one row."""
    head: tuple[plan.Term, ...]
    if kind is Kind.TRUTH:
        head = (plan.Truth(planner.condition(resolver.sentence(expression), {})),)
    elif operator_of(expression) in COMPREHENSIONS:
        rows = planner.selection(resolver.comprehension(expression), {})
        if kind.is_set:
            return rows
        head = tuple(plan.Only(rows, at, datatype) for at, datatype in enumerate(rows.types))
    else:
        head = (planner.term(resolver.term(expression), {}),)
    types = tuple(term.type or Datatype.STRING for term in head)
    return plan.Selection((plan.Branch((), (), head),), types)


def _explain_unbound(var: logic.Var, expression: Expression) -> MistakeError:
    nodes = list(_walk(expression))
    others = {node.name for node in nodes if isinstance(node, Variable)} - {var.written.casefold()}
    universals = (
        variable.offset
        for node in nodes
        if isinstance(node, Form) and operator_of(node) == "forall"
        for variable in read_binder(node).variables.values()
    )
    if var.offset in universals:
        hint = (
            "Write (forall (?x ?y) (=> (relation ?x ?y) consequence)), "
            "and list every variable that the two sides share."
        )
    elif nearest := get_close_matches(var.written.casefold(), sorted(others), n=1, cutoff=0.7):
        hint = f"Did you mean ?{nearest[0]}?"
    else:
        hint = "Put it in a relation that is not negated, in every case of an or."
    cause = f"Nothing gives ?{var.written} its values. {hint}"
    return MistakeError("unbound-variable", cause, var.offset)


def _walk(expression: Expression) -> Iterator[Expression]:
    yield expression
    if isinstance(expression, Form):
        for item in expression.items:
            yield from _walk(item)
