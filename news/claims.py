"""What an extractor says about a page."""

from dataclasses import dataclass
from typing import Any, Literal

Field = Literal[
    "title", "lead", "text", "published", "authors", "image", "language", "link", "is_article"
]

# An answer needs a support of FAIR, so a WEAK claim counts only where another bears it out.
WEAK = 0.5
FAIR = 1.0
GOOD = 2.0
STRONG = 3.0


@dataclass(frozen=True, slots=True)
class Claim:
    """A value for one field, as the page gives it, and how far its source can be trusted.

    Values are text, except for `authors` (a list of bylines or names) and `is_article` (a boolean).
    An empty one is ignored, so an extractor need not check.
    """

    field: Field
    value: Any
    weight: float
