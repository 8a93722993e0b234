"""A database together with the relations that the settings put in it."""

from collections.abc import Mapping

import sqlalchemy as sa

from uwm.errors import InputError, suggest
from uwm.ontology import Relation
from uwm.store.databases import Database
from uwm.store.tables import version_table


class Catalog:
    """What each part of the store needs in order to find its rows."""

    def __init__(self, database: Database, relations: Mapping[str, Relation]) -> None:
        self.database = database
        self.relations = relations
        self._tables = {name: version_table(relation) for name, relation in relations.items()}

    def relation(self, name: str) -> Relation:
        """Return the relation of that name, or raise InputError."""
        if name not in self.relations:
            raise InputError(f"There is no relation {name}. {suggest(name, self.relations)}")
        return self.relations[name]

    def table(self, name: str) -> sa.Table:
        """Return the table with every version of the relation's rows."""
        return self._tables[self.relation(name).name]
