"""Relations: the named tables of tuples that agents ask about."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from uwm.errors import InputError, suggest
from uwm.ontology.datatypes import Datatype
from uwm.ontology.rules import Rule, Rules

# Names become SQL identifiers, XML elements and KIF words, none of which agree on more than this.
NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
NAME_HELP = "a letter from a to z, then such letters, digits or _, 40 at most"

RECORD_ATTRIBUTES: Mapping[str, Datatype] = {
    "source": Datatype.STRING,
    "link": Datatype.LINK,
    "first_seen": Datatype.DATE,
}
"""What is stored with every record, whatever its rules."""


def attributes_of(rules: Rules) -> dict[str, Datatype]:
    """Return the attributes that `rules` give a row, in printed order and with stored datatypes.

    The positional rules come first, then the extra ones, then each `money` rule's currency and
    period.
    """
    in_order = sorted(rules, key=lambda rule: rule.extra)
    attributes = {rule.name: rule.datatype.stored for rule in in_order}
    for names in money_attributes(rules).values():
        attributes |= dict.fromkeys(filter(None, names), Datatype.STRING)
    return attributes


def money_attributes(rules: Rules) -> dict[str, tuple[str | None, str | None]]:
    """Return the names of each `money` rule's currency and period, or None where a rule has it."""
    taken = {rule.name for rule in rules}

    def if_free(name: str) -> str | None:
        return None if name in taken else name

    return {
        rule.name: (if_free(f"{rule.name}_currency"), if_free(f"{rule.name}_period"))
        for rule in rules
        if rule.datatype is Datatype.MONEY
    }


def attribute_name(text: str) -> str:
    """Return the name of an attribute as a user typed it, in lower case, or raise InputError."""
    name = text.strip().lower()
    if not NAME.fullmatch(name):
        raise InputError(f"{text!r} cannot name an attribute. A name is {NAME_HELP}.")
    if name in RECORD_ATTRIBUTES and name != "link":
        raise InputError(f"Every record has its own {name}. Choose another name.")
    return name


def with_examples(rules: Rules, names: Iterable[str]) -> Rules:
    """Return `rules`, and an extra `column` rule for each example's name that has no rule."""
    known = {rule.name for rule in rules}
    new = [name for name in dict.fromkeys(map(attribute_name, names)) if name not in known]
    return rules + tuple(
        Rule(name, RECORD_ATTRIBUTES.get(name, Datatype.COLUMN), extra=True) for name in new
    )


@dataclass(frozen=True)
class Relation:
    """A table's name and schema."""

    name: str
    attributes: Mapping[str, Datatype]
    """Everything that is stored, in order. A query reaches each by name."""
    columns: tuple[str, ...]
    """The attributes of the positional form."""
    ontology: str | None = None
    rules: Rules = field(default=(), repr=False)
    added: frozenset[str] = field(default=frozenset(), repr=False)
    """The attributes of extra rules, and the currencies and periods. None identifies a record."""

    @classmethod
    def from_rules(
        cls,
        name: str,
        rules: Rules,
        columns: Sequence[str] | None = None,
        ontology: str | None = None,
    ) -> Relation:
        """Return the relation that stores every rule. `columns` defaults to all but the extra."""
        attributes = attributes_of(rules)
        own = [rule.name for rule in rules if not rule.extra]
        positional = tuple(own if columns is None else columns)
        added = frozenset(attributes).difference(own, RECORD_ATTRIBUTES)
        attributes |= RECORD_ATTRIBUTES
        for column in positional:
            if column not in attributes:
                raise InputError(
                    f"The column {column} of {name} has no rule. {suggest(column, attributes)}"
                )
        return cls(name, attributes, positional, ontology, rules, added)

    def without(self, names: Collection[str]) -> Relation:
        """Return the relation without some added attributes, whose names a store has taken."""
        return replace(
            self,
            attributes={name: kind for name, kind in self.attributes.items() if name not in names},
            columns=tuple(name for name in self.columns if name not in names),
            rules=tuple(rule for rule in self.rules if rule.name not in names),
            added=self.added.difference(names),
        )


_ARTICLE_COLUMNS = {
    "link": Datatype.LINK,
    "title": Datatype.TITLE,
    "lead": Datatype.STRING,
    "text": Datatype.TEXT,
    "published": Datatype.DATE,
    "authors": Datatype.STRING,
    "image": Datatype.IMAGE,
}
ARTICLES = Relation(
    "articles",
    {**_ARTICLE_COLUMNS, "language": Datatype.STRING, **RECORD_ATTRIBUTES},
    tuple(_ARTICLE_COLUMNS),
)

_SOURCE_COLUMNS = {
    "source": Datatype.STRING,
    "state": Datatype.STRING,
    "reason": Datatype.STRING,
    "records": Datatype.NUMBER,
    "relation": Datatype.STRING,
    "link": Datatype.LINK,
    "wrapper_version": Datatype.NUMBER,
}
SOURCES = Relation(
    "sources",
    {**_SOURCE_COLUMNS, **RECORD_ATTRIBUTES, "last_success": Datatype.DATE},
    tuple(_SOURCE_COLUMNS),
)

BUILT_IN: Mapping[str, Relation] = {relation.name: relation for relation in (ARTICLES, SOURCES)}
