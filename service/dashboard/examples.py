"""Queries for a newcomer to start from, made for the relations at hand."""

from collections.abc import Iterator, Mapping

from uwm.ontology import Datatype, Relation
from uwm.ontology.relations import BUILT_IN

_NEWS = """\
(kappa (?title ?link)
  (and (articles :title ?title :link ?link :text ?text)
       (contains ?text "rent control")))"""
_TROUBLE = """\
(kappa (?source ?state ?reason)
  (and (sources ?source ?state ?reason)
       (member ?state (setof "empty" "blocked" "failed"))))"""


def examples(relations: Mapping[str, Relation]) -> dict[str, str]:
    """Return queries by their labels."""
    own = [relation for name, relation in relations.items() if name not in BUILT_IN]
    found = {label: query for relation in own for label, query in _examples_of(relation)}
    return found | {"News on a topic": _NEWS, "Sources in trouble": _TROUBLE}


def _examples_of(relation: Relation) -> Iterator[tuple[str, str]]:
    name = relation.name
    shown = dict.fromkeys([*relation.columns[:3], "link"])
    head = " ".join(f"?{column}" for column in shown)
    places = " ".join(f":{column} ?{column}" for column in shown)
    yield f"All {name}", f"(kappa ({head})\n  ({name} {places}))"
    if numbers := [column for column in shown if relation.attributes[column] is Datatype.NUMBER]:
        sentence = f"(and ({name} {places})\n       (< ?{numbers[0]} 1000))"
        yield f"Only {name} with a low {numbers[0]}", f"(kappa ({head})\n  {sentence})"
    yield f"Count the links of {name}", f"(cardinality (setofall ?link ({name} :link ?link)))"
