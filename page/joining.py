"""Text for reading numbers from: `£` and `295` join, `1` and `650 €` do not, and cents join in.

`visible_text` is what a person would copy from the page. This is the same text with the joints
between its nodes made explicit, since only markup tells `12` `99` in one price from two numbers.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, IntEnum, auto

from uwm.page.parsing import Element
from uwm.page.text import INLINE, UNSEEN

FENCE = " | "
"""Stands between two numbers that are not one. No rule for a number reads across it."""

# Unicode's currency symbols, and anything shaped like an ISO 4217 code.
_SIGN = r"(?:[$¢-¥֏؋৳฿៛\u20a0-\u20c0﷼￠￡￥￦]|\b[A-Z]{3}\b)"
_SIGN_OR_WORD = rf"(?:{_SIGN}|[^\W\d]{{1,3}}[.$]?)"
_LEADING_SIGN = re.compile(r"[A-Z]{0,2}[$£¥￥₹]")
_LONE_SIGN = re.compile(rf"[A-Z]{{0,2}}{_SIGN}")
_ENDS_IN_AMOUNT = re.compile(rf"\d ?{_SIGN}?$")
_ENDS_IN_UNIT = re.compile(r"\d ?[^\W\d]{2,3}$")
_STARTS_WITH_AMOUNT = re.compile(rf"[A-Z]{{0,2}}{_SIGN} ?\d")
_DECIMALS = re.compile(r"[.,](?:\d\d(?!\d)|$)")
_AWAITS_DECIMALS = re.compile(r"\d[.,]$")
_CENTS = re.compile(rf"(?P<sign>€?)(?P<rest>\d\d(?: ?{_SIGN_OR_WORD})?\*?)")
_CENTS_CLASS = re.compile(r"cent(?!er|r)|decimal|fraction|penn|pence|superscript", re.IGNORECASE)
_WHOLE_AMOUNT = re.compile(
    rf"(?P<lead>{_SIGN} ?)?(?<![\d.,])(?P<units>\d+|\d{{1,3}}(?:[., ]\d{{3}})+)"
    rf"(?P<sign> ?{_SIGN})?$"
)
_STATEMENT = re.compile(r"\d.*?[^\W\d]{2}|[^\W\d]{2}.*?\d")
_WHOLE_LINE = re.compile(rf"{_STATEMENT.pattern}|{_SIGN} ?\d|\d ?{_SIGN}|[^\W\d]{{4}} [^\W\d]{{2}}")
_POWERS = {"2": "²", "3": "³"}
_SHORT = 4  # characters, which may be the rest of a word
_CONTEXT = 24  # characters on each side of a joint that can bear on it


class Spacing(Enum):
    """A style sheet may set inline elements apart or not, so their texts read three ways."""

    NATURAL = auto()
    TIGHT = auto()
    LOOSE = auto()


class _Gap(IntEnum):
    """What the markup puts between two texts."""

    NONE = auto()
    ELEMENTS = auto()  # one inline element ends, and the next starts
    SPACE = auto()
    LINE = auto()


_NONE, _ELEMENTS, _SPACE, _LINE = _Gap  # An enum's members are slow to look up.


@dataclass(slots=True)
class _Piece:
    text: str
    gap: _Gap
    """The gap before it."""
    element: Element | None


def joined_text(
    nodes: Iterable[Element | str],
    skip: Callable[[Element], bool] = lambda _: False,
    spacing: Spacing = Spacing.NATURAL,
) -> str:
    """Return the text of some elements and bare strings, without the elements that `skip` names."""
    return _join(nodes, skip, spacing)[0]


def _join(
    nodes: Iterable[Element | str], skip: Callable[[Element], bool], spacing: Spacing
) -> tuple[str, _Gap, _Gap]:
    """Return the text, and the gaps that it has at its start and its end."""
    # This runs for every element that a value is sought in, hence the plain style.
    pieces: list[_Piece] = []
    gap, after_element = _NONE, False
    for node in nodes:
        element = None
        if isinstance(node, str):
            text, before, after = _bare(node)
        elif (tag := node.tag) in UNSEEN or skip(node):
            text, before, after = "", _SPACE, _SPACE
        else:
            element = node
            text, before, after = (
                _join(_content(node), skip, spacing) if len(node) else _bare(node.text)
            )
            if tag not in INLINE:
                before = after = _LINE
            elif after_element and text and before is _NONE:
                before = _ELEMENTS
        if before > gap:
            gap = before
        if text:
            pieces.append(_Piece(text, gap, element))
            gap, after_element = after, element is not None
    if len(pieces) < 2:
        return (pieces[0].text, pieces[0].gap, gap) if pieces else ("", gap, gap)
    return _in_one(pieces, spacing), pieces[0].gap, gap


def _bare(text: str | None) -> tuple[str, _Gap, _Gap]:
    if not text:
        return "", _NONE, _NONE
    before = _SPACE if text[0].isspace() else _NONE
    return " ".join(text.split()), before, _SPACE if text[-1].isspace() else _NONE


def _content(element: Element) -> list[Element | str]:
    nodes: list[Element | str] = [text] if (text := element.text) else []
    for child in element:
        nodes.append(child)
        if tail := child.tail:
            nodes.append(tail)
    return nodes


def _in_one(pieces: list[_Piece], spacing: Spacing) -> str:
    done, text = [], pieces[0].text
    for at, piece in enumerate(pieces[1:], 1):
        done.append(text[:-_CONTEXT])
        text = text[-_CONTEXT:]
        is_raised = piece.element is not None and piece.element.tag == "sup"
        if cents := _with_cents(text, piece, len(pieces) - at == 1 and len(pieces) <= 3):
            text = cents
        elif is_raised and piece.text in _POWERS and text[-1].isalpha():
            text += _POWERS[piece.text] if spacing is Spacing.NATURAL else piece.text
        elif _opens_amount(text, piece, pieces[at + 1 : at + 2]) or _are_apart(
            pieces[at - 1], piece
        ):
            text += FENCE + piece.text
        else:
            text += _joint(text, piece.text, piece.gap, spacing) + piece.text
    return "".join([*done, text])


def _joint(before: str, after: str, gap: _Gap, spacing: Spacing) -> str:
    last, first = before[-1], after[0]
    if first.isdigit():
        if last in ".," and _AWAITS_DECIMALS.search(before) and _CENTS.fullmatch(after):
            return ""
        if _ENDS_IN_AMOUNT.search(before):
            return FENCE
    elif last.isdigit():
        if _DECIMALS.match(after):
            return ""
        if _STARTS_WITH_AMOUNT.match(after):
            return FENCE
    if last.isalpha() and first.isalpha():
        # A note in an element of its own is no part of the `zł` before it.
        is_after_unit = len(after) > _SHORT and _ENDS_IN_UNIT.search(before)
        return "" if gap is _NONE and not is_after_unit else " "
    if spacing is Spacing.NATURAL:
        return " " if gap >= _SPACE or (last.isalnum() and first.isalnum()) else ""
    return " " if spacing is Spacing.LOOSE else ""


def _are_apart(before: _Piece, after: _Piece) -> bool:
    """Whether two elements each say something whole, as `Baths 1` and `Beds 2` do."""
    if before.element is None or after.element is None:
        return False
    ending, opening = before.text[-_CONTEXT:], after.text[:_CONTEXT]
    whole = _WHOLE_LINE if after.gap is _LINE else _STATEMENT
    return bool(whole.search(ending) and whole.search(opening)) and not ending.endswith(":")


def _opens_amount(before: str, piece: _Piece, later: list[_Piece]) -> bool:
    """Whether a currency sign between two numbers belongs to the second."""
    if not (later and before[-1].isdigit() and later[0].text[0].isdigit()):
        return False
    if not _LONE_SIGN.fullmatch(piece.text):
        return False
    is_leading = _LEADING_SIGN.fullmatch(piece.text) is not None
    return later[0].gap < piece.gap or (later[0].gap == piece.gap and is_leading)


def _with_cents(before: str, piece: _Piece, ends_price: bool) -> str | None:
    """If a piece is the cents of the amount that ends `before`, return the two written as one."""
    element = piece.element
    if element is None or not (cents := _CENTS.fullmatch(piece.text)):
        return None
    if not (amount := _WHOLE_AMOUNT.search(before)):
        return None
    is_marked = any(
        each.tag == "sup" or _CENTS_CLASS.search(each.get("class", "")) for each in element.iter()
    )
    has_sign = amount["lead"] or amount["sign"]
    is_beside = ends_price and has_sign and piece.gap < _LINE and piece.text.isdigit()
    if not (is_marked or is_beside):
        return None
    # The page shows no mark, so take the one that rules for its notation will expect.
    units = amount["units"]
    mark = "." if "," in units or (amount["lead"] and "." not in units) else ","
    sign = amount["sign"] or ""
    return f"{before.removesuffix(sign)}{mark}{cents['rest']}{cents['sign']}{sign}"
