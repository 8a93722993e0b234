"""The relations as a query sees them, and how an atom's arguments reach their attributes."""

from collections.abc import Mapping, Sequence

from uwm.errors import suggest
from uwm.kif.errors import MistakeError
from uwm.kif.syntax import Expression, Form, Keyword, operator_of
from uwm.ontology import Datatype, Relation, Value

_ATTRIBUTE_COLUMNS = {
    "relation": Datatype.STRING,
    "position": Datatype.NUMBER,
    "name": Datatype.STRING,
    "type": Datatype.STRING,
}
ATTRIBUTE = Relation("attribute", _ATTRIBUTE_COLUMNS, tuple(_ATTRIBUTE_COLUMNS))
"""The built-in relation that describes the others. It has no table and no revisions."""

Facts = tuple[tuple[Value, ...], ...]


def attribute_facts(relations: Mapping[str, Relation]) -> Facts:
    """Return the rows of `attribute`. Positions count from 1, and are missing outside `columns`."""
    return tuple(
        (relation.name, _position(relation, name), name, datatype.value)
        for relation in relations.values()
        for name, datatype in relation.attributes.items()
    )


def _position(relation: Relation, name: str) -> float | None:
    return relation.columns.index(name) + 1.0 if name in relation.columns else None


def match_arguments(relation: Relation, atom: Form) -> dict[str, Expression]:
    """Return an atom's arguments by attribute: first those by position, then those by name."""
    matched: dict[str, Expression] = {}
    arguments = iter(atom.arguments)
    named = False
    for argument in arguments:
        if isinstance(argument, Keyword):
            named = True
            name = _named_attribute(relation, argument, matched)
            matched[name] = _value_after(argument, next(arguments, None))
        elif named:
            cause = "Arguments by position come before those by name. Move this, or name it."
            raise MistakeError("arguments", cause, argument.offset)
        elif len(matched) == len(relation.columns):
            cause = (
                f"{relation.name} has only {len(relation.columns)} positions: "
                f"{' '.join(relation.columns)}. Reach other attributes by name, as in :link ?l."
            )
            raise MistakeError("arguments", cause, argument.offset)
        else:
            matched[relation.columns[len(matched)]] = argument
    return matched


def _named_attribute(relation: Relation, keyword: Keyword, taken: Mapping[str, Expression]) -> str:
    if keyword.name not in relation.attributes:
        hint = suggest(keyword.name, relation.attributes)
        cause = f"{relation.name} has no attribute {keyword.written}. {hint}"
        raise MistakeError("unknown-name", cause, keyword.offset)
    if keyword.name in taken:
        cause = f"{keyword.name} is already given. Remove one of the two."
        raise MistakeError("arguments", cause, keyword.offset)
    return keyword.name


def _value_after(keyword: Keyword, value: Expression | None) -> Expression:
    if value is None or isinstance(value, Keyword):
        cause = f"{keyword} needs a variable or a value after it, as in {keyword} ?{keyword.name}."
        raise MistakeError("arguments", cause, keyword.offset)
    return value


def with_names(expression: Expression, positions: Mapping[str, Sequence[str]]) -> Expression:
    """Return an expression in which arguments by position are given by these names instead."""
    if not isinstance(expression, Form):
        return expression
    names = list(positions.get(operator_of(expression) or "", ()))
    items = [with_names(item, positions) for item in expression.items]
    named = items[:1]
    for item in items[1:]:
        if isinstance(item, Keyword):
            names.clear()
        named += [Keyword(names.pop(0)), item] if names else [item]
    return Form(tuple(named))
