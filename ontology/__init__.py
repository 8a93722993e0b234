"""Domain knowledge: rules, their datatypes, and the relations that they fill."""

from uwm.ontology.datatypes import Datatype, Value
from uwm.ontology.relations import Relation
from uwm.ontology.rule_sets import load_rules
from uwm.ontology.rule_syntax import parse_rules
from uwm.ontology.rules import Rule, Rules

__all__ = ["Datatype", "Relation", "Rule", "Rules", "Value", "load_rules", "parse_rules"]
