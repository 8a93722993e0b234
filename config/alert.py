"""The settings of an alert: what to watch for, and whom to tell."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import SecretStr, field_validator

from uwm.config.values import Declared, Duration, Label, Lowercase, Name, Several

EventKind = Literal["new", "changed", "gone"]


class Alert(Declared):
    """[[alert]]"""

    name: Label
    query: str
    """A short query, or KIF."""
    notify: Several[SecretStr]
    """Apprise addresses."""
    on: Several[Annotated[EventKind, Lowercase]] = ("new", "changed")
    pace: Duration = timedelta(seconds=10)
    """The least time between two messages to one address."""
    same: Several[Name] | None = None
    """The attributes that make two sources' records one item. None means title and numbers."""
    template: str | None = None
    pictures: bool = True
    paused: bool = False

    @field_validator("notify", "on")
    @classmethod
    def _is_not_empty(cls, values: tuple[object, ...]) -> tuple[object, ...]:
        if not values:
            raise ValueError("expected at least one")
        return tuple(dict.fromkeys(values))
