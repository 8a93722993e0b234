"""Queries for a newcomer to start from, made for the relations at hand."""

from collections.abc import Iterator, Mapping

from uwm.ontology import Datatype, Relation
from uwm.ontology.relations import BUILT_IN

_NEWS = 'articles where text contains "rent control"'
_TROUBLE = "sources where state in (empty, blocked, failed)"


def examples(relations: Mapping[str, Relation]) -> dict[str, str]:
    """Return queries by their labels."""
    own = [relation for name, relation in relations.items() if name not in BUILT_IN]
    found = {label: query for relation in own for label, query in _examples_of(relation)}
    return found | {"News on a topic": _NEWS, "Sources in trouble": _TROUBLE}


def own_first(relations: Mapping[str, Relation]) -> list[Relation]:
    """Return the user's relations, and then the built-in ones."""
    return sorted(relations.values(), key=lambda relation: relation.name in BUILT_IN)


def _examples_of(relation: Relation) -> Iterator[tuple[str, str]]:
    name = relation.name
    shown = dict.fromkeys([*relation.columns[:3], "link"])
    head = " ".join(f"?{column}" for column in shown)
    places = " ".join(f":{column} ?{column}" for column in shown)
    yield f"All {name}", name
    if numbers := [column for column in shown if relation.attributes[column] is Datatype.NUMBER]:
        yield f"Only {name} with a low {numbers[0]}", f"{name} where {numbers[0]} < 1000"
    yield f"A few columns of {name}", f"(kappa ({head})\n  ({name} {places}))"
    yield f"Count the links of {name}", f"(cardinality (setofall ?link ({name} :link ?link)))"
