"""Relations: the named tables of tuples that agents ask about."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from uwm.errors import InputError, suggest
from uwm.ontology.datatypes import Datatype
from uwm.ontology.rules import Rules

# Names become SQL identifiers, XML elements and KIF words, none of which agree on more than this.
NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
NAME_HELP = "a letter from a to z, then such letters, digits or _, 40 at most"

RECORD_ATTRIBUTES: Mapping[str, Datatype] = {
    "source": Datatype.STRING,
    "link": Datatype.LINK,
    "first_seen": Datatype.DATE,
}
"""What is stored with every record, whatever its rules."""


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

    @classmethod
    def from_rules(
        cls,
        name: str,
        rules: Rules,
        columns: Sequence[str] | None = None,
        ontology: str | None = None,
    ) -> Relation:
        """Return the relation that stores every rule. `columns` defaults to them all, in order."""
        attributes = {rule.name: rule.datatype for rule in rules}
        positional = tuple(attributes if columns is None else columns)
        attributes |= RECORD_ATTRIBUTES
        for column in positional:
            if column not in attributes:
                raise InputError(
                    f"The column {column} of {name} has no rule. {suggest(column, attributes)}"
                )
        return cls(name, attributes, positional, ontology, rules)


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
SOURCES = Relation("sources", {**_SOURCE_COLUMNS, **RECORD_ATTRIBUTES}, tuple(_SOURCE_COLUMNS))

BUILT_IN: Mapping[str, Relation] = {relation.name: relation for relation in (ARTICLES, SOURCES)}
