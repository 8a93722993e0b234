"""Reading a position from its line in a wrapper file.

position = choice ("," choice)* | "nowhere"
choice   = place | "anywhere" ["except" place ("," place)*]
place    = ("record" | step+) ["::text" | "::alt" | "::line(" n ")" | "::match(" n ")"]
step     = [">"] [tag] ("." class | "[" name ["=" value] "]")* [":" n]
"""

import re
from typing import NoReturn

from uwm.errors import PlacedError
from uwm.wrapper.fields.position import Part, Place, Position, Step

NAME = re.compile(r"[^\W\d][\w-]*")
KEYWORDS = ("anywhere", "except", "nowhere", "record")

_NUMBER = r"-?[1-9]\d{0,5}"
_TEST = re.compile(
    rf"""\.(?P<class>[\w-]+)
      | \[(?P<name>{NAME.pattern})(?:=(?:(?P<bare>[\w-]+)|"(?P<quoted>[^"]+)"))?\]""",
    re.VERBOSE,
)
_EXAMPLE = "such as h2, span.price, [itemprop=name] or td:2"


def parse_position(text: str) -> Position:
    """Return the position that `text` describes, or raise PlacedError."""
    return _Reader(text).position()


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0

    def position(self) -> Position:
        if self._word("nowhere"):
            position = Position(anywhere=False)
        else:
            places = self._places()
            anywhere = self._word("anywhere")
            if not places and not anywhere:
                self._fail(f"expected a place, {_EXAMPLE}")
            excepted = self._places() if anywhere and self._word("except") else None
            if excepted == ():
                self._fail(f"expected a place to leave out, {_EXAMPLE}")
            position = Position(places, anywhere, excepted or ())
        if not self._take(r"\s*$"):
            self._take(r"\s*")
            self._fail(f"expected the end of the line, or a comma and a place {_EXAMPLE}")
        return position

    def _places(self) -> tuple[Place, ...]:
        places = []
        while place := self._place():
            places.append(place)
            if not self._take(r"\s*,"):
                break
        return tuple(places)

    def _place(self) -> Place | None:
        if self._word("record"):
            return Place((), self._part())
        steps = tuple(iter(self._step, None))
        return Place(steps, self._part()) if steps else None

    def _step(self) -> Step | None:
        start = self._at
        lead = self._take(r"\s*>\s*|\s+|(?<![\w\]*])")
        if lead is None:
            return None
        tag = self._take(rf"\*|{NAME.pattern}")
        tests = list(iter(lambda: self._take(_TEST), None))
        if (tag and tag[0] in KEYWORDS) or not (tag or tests):
            if ">" in lead[0]:
                self._fail(f"expected an element after >, {_EXAMPLE}")
            self._at = start
            return None
        number = self._take(rf":({_NUMBER})\b")
        return Step(
            tag[0].lower() if tag else "*",
            tuple(test["class"] for test in tests if test["class"]),
            tuple((t["name"].lower(), t["bare"] or t["quoted"]) for t in tests if t["name"]),
            int(number[1]) if number else 0,
            is_child=">" in lead[0],
        )

    def _part(self) -> Part | None:
        if part := self._take(r"::(text|alt)\b"):
            return Part("text" if part[1] == "text" else "alt")
        if part := self._take(rf"::(line|match)\(({_NUMBER})\)"):
            return Part("line" if part[1] == "line" else "match", int(part[2]))
        if self._text.startswith(":", self._at):
            self._fail(
                "expected :2, :-1, ::text, ::alt, ::line(2) or ::match(2); counting starts at 1"
            )
        return None

    def _word(self, word: str) -> bool:
        return self._take(rf"\s*{word}(?![\w-])") is not None

    def _take(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        if found := re.compile(pattern).match(self._text, self._at):
            self._at = found.end()
        return found

    def _fail(self, cause: str) -> NoReturn:
        raise PlacedError(cause, self._text, 1, self._at + 1)
