"""The operators of the language, and the parts of the forms that introduce variables."""

from typing import NamedTuple

from uwm.kif.errors import MistakeError
from uwm.kif.syntax import Expression, Form, Variable, operator_of

COMPARISONS = ("=", "/=", "<", ">", "=<", ">=")
ARITHMETIC = ("+", "-", "*", "/")
QUANTIFIERS = ("exists", "forall")
COMPREHENSIONS = ("kappa", "setofall", "the")
SENTENCE_OPERATORS = (
    *("and", "or", "not", "=>", "<=", "<=>", "member", "contains"),
    *QUANTIFIERS,
    *COMPARISONS,
)
TERM_OPERATORS = ("cardinality", "setof", "listof", "quote", *COMPREHENSIONS, *ARITHMETIC)


class _Usage(NamedTuple):
    least: int
    most: float
    example: str


_ANY = float("inf")
_USAGES = {
    "kappa": _Usage(2, 2, "(kappa (?x ?y) sentence)"),
    "setofall": _Usage(2, 2, "(setofall ?x sentence)"),
    "the": _Usage(2, 2, "(the ?x sentence)"),
    "cardinality": _Usage(1, 1, "(cardinality (setofall ?x sentence))"),
    "not": _Usage(1, 1, "(not sentence)"),
    "=>": _Usage(2, _ANY, "(=> condition consequence)"),
    "<=": _Usage(2, _ANY, "(<= consequence condition)"),
    "<=>": _Usage(2, 2, "(<=> sentence sentence)"),
    "member": _Usage(2, 2, "(member ?x (setof 1 2))"),
    "contains": _Usage(2, 2, '(contains ?x "text")'),
    "quote": _Usage(1, 1, "(quote word)"),
    "listof": _Usage(1, _ANY, "(listof ?x ?y)"),
    **{name: _Usage(2, 2, f"({name} (?x ?y) sentence)") for name in QUANTIFIERS},
    **{name: _Usage(2, 2, f"({name} ?x ?y)") for name in ("=", "/=")},
    **{name: _Usage(2, _ANY, f"({name} ?x ?y)") for name in ("<", ">", "=<", ">=")},
    **{name: _Usage(1, _ANY, f"({name} ?x ?y)") for name in ARITHMETIC},
}


def arguments_of(form: Form) -> tuple[Expression, ...]:
    """Return an operator's arguments, if they are as many as it takes."""
    operator, arguments = operator_of(form) or "", form.arguments
    usage = _USAGES.get(operator)
    if usage is None or usage.least <= len(arguments) <= usage.most:
        return arguments
    if len(arguments) < usage.least:
        cause = f"{operator} has too few arguments. Write {usage.example}."
        raise MistakeError("arguments", cause, form.offset)
    cause = f"{operator} has too many arguments. Write {usage.example}."
    if "sentence" in usage.example:
        cause += " Join sentences with (and ...)."
    raise MistakeError("arguments", cause, arguments[int(usage.most)].offset)


class Binder(NamedTuple):
    """The parts of a quantifier or comprehension."""

    head: tuple[Expression, ...]
    """The terms that it collects. For a quantifier, its variables."""
    variables: dict[str, Variable]
    body: Expression
    listed: bool
    """Whether it collects lists, as against bare values."""


def read_binder(form: Form) -> Binder:
    """Return the parts of a form whose operator is in `QUANTIFIERS` or `COMPREHENSIONS`."""
    head, body = arguments_of(form)
    if operator_of(form) in ("setofall", "the"):
        if isinstance(head, Form) and head.items and isinstance(head.items[0], Variable):
            names = " ".join(map(str, head.items))
            meant = names if len(head.items) == 1 else f"(listof {names})"
            cause = f"{form.items[0]} takes one term, not a list of variables. Write {meant}."
            raise MistakeError("syntax", cause, head.offset)
        terms, listed = elements_of(head), operator_of(head) == "listof"
    else:
        terms, listed = _variable_list(head), True
    variables: dict[str, Variable] = {}
    for term in terms:
        _collect_variables(term, variables)
    return Binder(terms, variables, body, listed)


def elements_of(term: Expression) -> tuple[Expression, ...]:
    """Return the terms of a `listof`, or else the one term."""
    if isinstance(term, Form) and operator_of(term) == "listof":
        return arguments_of(term)
    return (term,)


def _variable_list(head: Expression) -> tuple[Expression, ...]:
    items = head.items if isinstance(head, Form) else (head,)
    for item in items or (head,):
        if not isinstance(item, Variable):
            cause = "A list of variables belongs here, such as (?price ?beds)."
            raise MistakeError("syntax", cause, item.offset)
    return items


def _collect_variables(term: Expression, variables: dict[str, Variable]) -> None:
    if isinstance(term, Variable):
        variables.setdefault(term.name, term)
    elif isinstance(term, Form) and operator_of(term) not in COMPREHENSIONS:
        for item in term.items:
            _collect_variables(item, variables)
