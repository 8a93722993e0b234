"""The paper's regexp dialect, with its braces and quotes, as a `regex` pattern."""

import regex

from uwm.ontology.rules import CAPTURE_GROUP

_TOKEN = regex.compile(
    r"""
      (?P<kept>
          \\[pPN]\{[^}]*\}                                # \p{L}
        | \\.
        | \[ \^? \]? (?: \[:\w+:\] | \\. | [^\]\\] )* \]  # braces and quotes are literal in a set
        | \{ (?: \d+,?\d* | ,\d+ ) \}                     # {3}, {1,2}
      )
    | " (?P<quoted> (?: \\. | [^"\\] )* ) "
    | .
    """,
    regex.VERBOSE | regex.DOTALL,
)


MAX_PATTERN_SIZE = 100_000
"""Characters of a regexp, with each counted repeat written out."""
_CAPTURE = f"(?P<{CAPTURE_GROUP}>"
_LEAST_REPEATS = regex.compile(r"\{(\d+),?\d*\}|\+")


class PatternError(ValueError):
    """A regexp is malformed at `offset`. The caller knows which line and column that is."""

    def __init__(self, cause: str, offset: int) -> None:
        super().__init__(cause)
        self.offset = offset


def compile_pattern(source: str) -> regex.Pattern[str]:
    """Compile a rule's regexp. Each pair of braces becomes a group named CAPTURE_GROUP."""
    # A no-break space pasted from a page would never match, since visible text has none.
    pieces = _translate(regex.sub(r"\s", " ", source))
    _refuse_huge_repeats(pieces)
    try:
        return regex.compile("".join(piece for _, piece in pieces))
    except regex.error as error:
        offsets = [offset for offset, piece in pieces for _ in piece]
        at, cause = getattr(error, "pos", None) or 0, getattr(error, "msg", error)
        offset = offsets[at] if at < len(offsets) else len(source)
        raise PatternError(f"the regexp is malformed: {cause}", offset) from None
    except RecursionError:
        raise PatternError("the regexp is nested too deeply", 0) from None


def literal(text: str) -> str:
    """Return a pattern that matches `text` in any letter case."""
    return f"(?i:{regex.escape(text)})"


def _refuse_huge_repeats(pieces: list[tuple[int, str]]) -> None:
    """The compiler copies a repeat once more than its least count, so nested ones multiply."""
    sizes = [0]  # of each open group
    last = 0
    for offset, piece in pieces:
        if piece in ("(", _CAPTURE):
            sizes.append(0)
        elif repeats := _LEAST_REPEATS.fullmatch(piece):
            count = int((repeats[1] or "1")[:12]) + 1
            sizes[-1] += last * (count - 1)
            last *= count
            if sizes[-1] > MAX_PATTERN_SIZE:
                cause = (
                    f"this repeat makes the regexp over {MAX_PATTERN_SIZE:,} characters long "
                    "when it is written out. Use smaller counts, and fewer repeats within repeats"
                )
                raise PatternError(cause, offset)
        elif not piece.isspace() or not last:
            last = sizes.pop() if piece == ")" and len(sizes) > 1 else _size(piece)
            sizes[-1] += last
        else:
            sizes[-1] += 1  # In verbose mode a space does not part a group from its count.


def _size(piece: str) -> int:
    return len(piece) if piece.startswith("(") else 1


def _translate(source: str) -> list[tuple[int, str]]:
    """Return each token's offset and its translation, so that errors can point back."""
    pieces: list[tuple[int, str]] = []
    opened: int | None = None
    for token in _TOKEN.finditer(source):
        offset, piece = token.start(), token[0]
        if token["quoted"] is not None:
            piece = literal(regex.sub(r'\\(["\\])', r"\1", token["quoted"]))
        elif piece == '"':
            raise PatternError('this quote is never closed. Write \\" for a quote itself', offset)
        elif piece == "{":
            if opened is not None:
                raise PatternError("braces cannot be nested. Group with ( ) inside them", offset)
            opened, piece = offset, _CAPTURE
        elif piece == "}":
            if opened is None:
                raise PatternError("this } closes nothing. Write \\} for a brace itself", offset)
            opened, piece = None, ")"
        pieces.append((offset, piece))
    if opened is not None:
        raise PatternError("this { is never closed. Write \\{ for a brace itself", opened)
    return pieces
