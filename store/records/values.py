"""Records as the database will give them back, and short names for them."""

import hashlib
from collections.abc import Mapping

from uwm.kif.layout import storable
from uwm.ontology import Datatype, Relation, Value

Record = Mapping[str, Value]
Attributes = Mapping[str, Datatype]


def content_of(relation: Relation) -> Attributes:
    """Return the attributes that come from the site or file, not from the store."""
    return {
        name: datatype
        for name, datatype in relation.attributes.items()
        if name not in ("source", "first_seen")
    }


def storable_record(record: Record, attributes: Attributes) -> dict[str, Value]:
    """Return a value for each of `attributes`, in the form in which it will be read back."""
    return {name: storable(record.get(name)) for name in attributes}


def digest(*parts: object) -> str:
    """Return 96 bits that stand for `parts`. They are stored, so this must never change."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).hexdigest()
