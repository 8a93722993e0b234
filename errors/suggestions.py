"""What the user may have meant by a name that nothing knows."""

from collections.abc import Iterable
from difflib import get_close_matches


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known name, or else lists them all."""
    names = list(known)
    by_folded = {each.lower(): each for each in names}
    if nearest := get_close_matches(name.lower(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]}?"
    return f"Choose from: {', '.join(names)}." if names else "None is defined."
