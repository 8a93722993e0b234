"""What a list's place on its page says. The page's title is its `h1`."""

from collections.abc import Sequence

from uwm.wrapper.records.outline import Node, Outline

_FULL = 8  # records
_PROSE, _LARGE = 120, 3500  # characters


def follows_title(members: Sequence[Node], outline: Outline) -> bool:
    """Whether a full list comes straight after the title, with only a few controls between."""
    lead = _lead(members[0], outline) if len(members) >= _FULL else None
    if lead is None or (lead and outline.is_heading(members[0].start - 1)):
        return False
    return max(lead, default=0) < _PROSE and 3 * sum(lead) < sum(map(outline.size, members))


def fills_page(members: Sequence[Node], outline: Outline) -> bool:
    """Whether a list has much of its page's text, and far more than what leads up to it."""
    size = sum(map(outline.size, members))
    is_large = size > min(0.4 * sum(map(outline.size, outline.roots)), _LARGE)
    return len(members) > _FULL and is_large and size > 3 * sum(_lead(members[0], outline) or ())


def _lead(first: Node, outline: Outline) -> list[int] | None:
    """Return the lengths of the texts between the title and a node, or None if none precedes it."""
    ends = [title.end for title in outline.titles if title.start < title.end <= first.start]
    return [len(text) for text in outline.texts[ends[-1] : first.start]] if ends else None
