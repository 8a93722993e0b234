"""Which of many texts a rule's regexp can match, told by plain search for its quoted words.

A regexp with twenty words in any letter case costs several times the decoding of a record.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from uwm.ontology import Rule

_TOKEN = re.compile(
    r"""\(\?i:(?P<word>(?:\\\W|[^\\()\[\]{}|?*+.^$])+)\)(?![?*{])
      | \\. | \[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\] | .""",
    re.VERBOSE | re.DOTALL,
)
_CHANGES_SYNTAX = re.compile(r"\(\?[#\w]*[x#V]|\{[^{}]*[eids]")  # verbose, comments, fuzzy matching


def worth_searching(rule: Rule, texts: Sequence[str | None]) -> list[int]:
    """Return the indexes of the texts that the rule may match. It matches none of the others."""
    words = _required_words(rule.pattern.pattern) if rule.pattern else None
    if words is None:
        return [at for at, text in enumerate(texts) if text]
    whole = _folded("\0".join([text or "" for text in texts]))
    present = [word for word in words if word in whole]
    ends = list(accumulate(len(text) + 1 for text in whole.split("\0"))) if present else []
    found = set()
    for word in present:
        at = whole.find(word)
        while at >= 0:
            found.add(index := bisect_right(ends, at))
            at = whole.find(word, ends[index])
    return sorted(found)


@lru_cache(maxsize=256)
def _required_words(pattern: str) -> tuple[str, ...] | None:
    """Return a word that each alternative must hold, or None if one of them has no such word."""
    words, depth = [""], 0
    for token in _TOKEN.finditer(pattern):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0 and token[0] == "|":
            words.append("")
        elif depth == 0 and token["word"]:
            word = _folded(re.sub(r"\\(.)", r"\1", token["word"]))
            words[-1] = max(words[-1], word, key=len)
    return tuple(words) if all(words) and not _CHANGES_SYNTAX.search(pattern) else None


def _folded(text: str) -> str:
    """A regexp in any case takes the Turkish dotted and dotless i for the plain one.

    `_` counts as a space, since a caller may search for `part time` in `PART_TIME`.
    """
    folded = text.casefold().replace("_", " ")
    return folded if folded.isascii() else folded.replace("i\u0307", "i").replace("\u0131", "i")
