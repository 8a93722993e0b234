"""Which words of a text describe which of its amounts."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from uwm.ontology.amounts import Amount

_SEPARATOR = re.compile(r"[,;|·•+()\n]|\s[-–—/]\s|(?<=\w{5})\.\s")
_WORD = re.compile(r"[\s+-]*[^\W\d]")
_REACH = 40  # characters


class LabelledAmount(NamedTuple):
    """An amount, the label before it, and the words after it that are its own."""

    amount: Amount
    before: str
    after: str


def label_amounts(text: str, amounts: Sequence[Amount]) -> list[LabelledAmount]:
    """Share out the words between amounts, as in `Was $80 Now $45` or `590 € rent 120 € bills`.

    Punctuation divides them. Without it they all go one way: to the next amount if no word
    follows the final one or they end with a colon, and otherwise to the one before.
    """
    if not amounts:
        return []
    labels_lead = not _WORD.match(text, amounts[-1].end)
    labelled = []
    before = _SEPARATOR.split(text[max(0, amounts[0].start - _REACH) : amounts[0].start])[-1]
    for amount, following in zip(amounts, [*amounts[1:], None], strict=True):
        gap = text[amount.end : following.start if following else amount.end + _REACH]
        parts = _SEPARATOR.split(gap)
        if following is None or len(parts) > 1:
            after, next_before = parts[0], parts[-1]
        elif labels_lead or gap.rstrip().endswith((":", "：")) or len(gap) > _REACH:
            after, next_before = "", gap
        elif before.strip() and len(gap.split()) > 1:
            # `Living area 120 m² plot 540 m²`: a unit, and then a label.
            after, _, next_before = gap.strip().partition(" ")
        else:
            after, next_before = gap, ""
        labelled.append(LabelledAmount(amount, before[-_REACH:], after[:_REACH]))
        before = next_before
    return labelled
