"""The rule sets that a relation or a source names: files, shipped sets, or text in the store."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from pydantic import PlainValidator, ValidationInfo

from uwm.config.values import folder_of, is_from_store
from uwm.errors import InputError, suggest
from uwm.errors.files import read_text
from uwm.ontology import Rules, load_rules, override, parse_rules
from uwm.ontology.rule_sets import MAX_RULES_BYTES, find_rule_set, shipped_rule_sets


@dataclass(frozen=True)
class RulesText:
    """Rules as the store keeps them, so that a worker on another machine needs no file."""

    text: str


def _rule_set(value: object, info: ValidationInfo) -> Path | RulesText:
    if isinstance(value, Mapping) and set(value) == {"text"} and isinstance(value["text"], str):
        if len(value["text"]) > MAX_RULES_BYTES:
            raise ValueError(f"expected at most {MAX_RULES_BYTES:,} characters of rules")
        return RulesText(value["text"])
    if not isinstance(value, str | Path):
        raise ValueError("expected the name of a rules file or of a shipped rule set")
    if is_from_store(info):
        return _shipped(str(value))
    try:
        return find_rule_set(value, folder_of(info))
    except InputError as error:
        raise ValueError(str(error)) from None


def _shipped(name: str) -> Path:
    if name not in shipped_rule_sets():
        raise ValueError(f"no rule set {name} is shipped. {suggest(name, shipped_rule_sets())}")
    # No user keeps files in this folder, so the name cannot be taken for one of theirs.
    return find_rule_set(name, Path(__file__).parent)


RuleSet = Annotated[Path | RulesText, PlainValidator(_rule_set)]


def read_rule_sets(rule_sets: Iterable[Path | RulesText]) -> Rules:
    """Return the rules, later ones overriding. With no sets, they are the default rules."""
    rules: Rules = ()
    for each in rule_sets:
        if isinstance(each, RulesText):
            rules = override(rules, _parse(each.text, "the rules"))
        else:
            rules = override(rules, _parse(read_text(each, MAX_RULES_BYTES), str(each)))
    return rules or load_rules()


@lru_cache(maxsize=256)  # Each change of the settings reads every rule set again.
def _parse(text: str, origin: str) -> Rules:
    if not (rules := parse_rules(text, origin)):
        raise InputError(f"{origin} holds no rules. Write one a line, such as: boolean garden")
    return rules
