"""Domain knowledge: rules, their datatypes, and the relations that they fill."""

from uwm.ontology.datatypes import Datatype, Value
from uwm.ontology.relations import (
    Relation,
    attribute_name,
    attributes_of,
    money_attributes,
    with_examples,
)
from uwm.ontology.rule_sets import load_rules
from uwm.ontology.rule_syntax import parse_rules
from uwm.ontology.rules import Rule, Rules, override

__all__ = [
    "Datatype",
    "Relation",
    "Rule",
    "Rules",
    "Value",
    "attribute_name",
    "attributes_of",
    "load_rules",
    "money_attributes",
    "override",
    "parse_rules",
    "with_examples",
]
