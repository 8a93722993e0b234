"""The types that an attribute can have, and the Python values that stand for them."""

from datetime import datetime
from enum import StrEnum

Value = str | float | bool | datetime | None
"""One cell. A number is a float, a date is in UTC, and None is a missing value."""


class Datatype(StrEnum):
    """The paper's three datatypes, `date`, and four that no regexp can describe."""

    STRING = "string"
    NUMBER = "number"
    BOOLEAN = "boolean"
    DATE = "date"
    TITLE = "title"
    LINK = "link"
    IMAGE = "image"
    TEXT = "text"

    @property
    def is_text(self) -> bool:
        """Whether its values are strings."""
        return self not in (Datatype.NUMBER, Datatype.BOOLEAN, Datatype.DATE)

    @property
    def is_structural(self) -> bool:
        """Whether its value is found from the record's markup, with no regexp."""
        return self in (Datatype.TITLE, Datatype.LINK, Datatype.IMAGE, Datatype.TEXT)
