"""The types that an attribute can have, and the Python values that stand for them."""

from datetime import datetime
from enum import StrEnum

Value = str | float | bool | datetime | None
"""One cell. A number is a float, a date is in UTC, and None is a missing value."""


class Datatype(StrEnum):
    """What a rule describes: a value by a regexp, a part of the markup, or a column by name."""

    STRING = "string"
    NUMBER = "number"
    BOOLEAN = "boolean"
    DATE = "date"
    TITLE = "title"
    LINK = "link"
    IMAGE = "image"
    TEXT = "text"
    MONEY = "money"
    QUANTITY = "quantity"
    COLUMN = "column"

    @property
    def stored(self) -> "Datatype":
        """The datatype that its values have in the store and in queries."""
        return _STORED_AS.get(self, self)

    @property
    def is_text(self) -> bool:
        """Whether its values are strings."""
        return self.stored not in (Datatype.NUMBER, Datatype.BOOLEAN, Datatype.DATE)

    @property
    def is_structural(self) -> bool:
        """Whether its value is found from the record's markup, with no regexp."""
        return self in (Datatype.TITLE, Datatype.LINK, Datatype.IMAGE, Datatype.TEXT)

    @property
    def is_named(self) -> bool:
        """Whether its rule lists words that name a column, in place of a regexp."""
        return self in _STORED_AS


_STORED_AS = {
    Datatype.MONEY: Datatype.NUMBER,
    Datatype.QUANTITY: Datatype.NUMBER,
    Datatype.COLUMN: Datatype.STRING,
}
