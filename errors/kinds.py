"""The kinds of error. Each message is written for the user and says what to do next."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

_EXCERPT_RADIUS = 50


class UwmError(Exception):
    """The work failed. The command line prints the message and exits with 1."""


class InputError(UwmError):
    """Something that the user handed over cannot be used. The command line exits with 2."""


class LimitError(InputError):
    """Input is past a limit. The message names the setting that raises it."""


class NotAllowedError(InputError):
    """The request is understood, but this caller may not make it, or not in this way."""


class PlacedError(InputError):
    """A mistake at a line and column of some text, shown with a caret under it."""

    def __init__(self, cause: str, text: str, line: int, column: int, origin: str = "") -> None:
        """`line` and `column` count from 1. `origin` names the file, if there is one."""
        self.cause = cause
        self.text = text
        self.line = line
        self.column = column
        self.origin = origin
        place = f"{origin}, " if origin else ""
        super().__init__(f"{place}line {line}, column {column}: {cause}{self._excerpt()}")

    def __reduce__(self) -> tuple[Any, ...]:
        # Errors cross process boundaries, and the default would call __init__ with the message.
        return type(self), (self.cause, self.text, self.line, self.column, self.origin)

    def _excerpt(self) -> str:
        lines = self.text.split("\n")
        if not 1 <= self.line <= len(lines):
            return ""
        start = max(0, self.column - 1 - _EXCERPT_RADIUS)
        part = lines[self.line - 1][start : self.column + _EXCERPT_RADIUS]
        shown = "".join(char if char.isprintable() else " " for char in part).rstrip()
        return f"\n    {shown}\n    {' ' * (self.column - 1 - start)}^" if shown else ""


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known name, or else lists them all."""
    names = list(known)
    by_folded = {each.lower(): each for each in names}
    if nearest := get_close_matches(name.lower(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]}?"
    return f"Choose from: {', '.join(names)}." if names else "None is defined."
