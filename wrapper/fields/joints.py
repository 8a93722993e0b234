"""How the texts of neighbouring nodes join: `£` and `295` do, `1` and `650 €` do not."""

import re
from enum import Enum, IntEnum, auto

# No rule for a number reads across this.
FENCE = " | "
CURRENCY = r"(?:[$£€¥￥₹₽₴₺₪₩฿]|\b(?:R\$|zł|Kč|kr|Ft|lei|лв|руб|грн|[A-Z]{3})\b\.?)"

_CURRENCY = re.compile(CURRENCY)
_USUALLY_LEADING = ("$", "£", "¥", "￥", "₹", "R$")
_ENDS_IN_AMOUNT = re.compile(rf"\d ?{CURRENCY}?$")
_STARTS_WITH_AMOUNT = re.compile(rf"{CURRENCY} ?\d")
_DECIMALS = re.compile(r"[.,](?:\d\d(?!\d)|$)")
_AWAITS_DECIMALS = re.compile(r"\d[.,]$")
_CENTS = re.compile(rf"(?P<sign>€?)(?P<rest>\d\d(?: ?{CURRENCY})?\*?)")
_ENDS_IN_CURRENCY = re.compile(rf"{CURRENCY} ?$")
_WHOLE_AMOUNT = re.compile(
    rf"(?<![\d.,])(?P<units>\d+|\d{{1,3}}(?:[., ]\d{{3}})+)(?P<currency> ?{CURRENCY})?$"
)
_POWERS = {"2": "²", "3": "³"}


class Gap(IntEnum):
    """What the markup puts between two texts."""

    NONE = auto()
    ELEMENTS = auto()  # one inline element ends, and the next starts
    SPACE = auto()
    LINE = auto()


class Spacing(Enum):
    """A style sheet may set inline elements apart or not, so their texts read three ways."""

    NATURAL = auto()
    TIGHT = auto()
    LOOSE = auto()


def joint(before: str, after: str, gap: Gap, spacing: Spacing) -> str:
    """Return what to put between two folded texts."""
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
    words = last.isalpha() and first.isalpha()
    if words:
        return "" if gap is Gap.NONE else " "
    if spacing is Spacing.NATURAL:
        return " " if gap >= Gap.SPACE or (last.isalnum() and first.isalnum()) else ""
    return " " if spacing is Spacing.LOOSE else ""


def opens_amount(sign: str, before: Gap, after: Gap) -> bool:
    """Whether a text between two numbers is a currency that belongs to the second."""
    if not _CURRENCY.fullmatch(sign):
        return False
    return after < before or (after == before and sign in _USUALLY_LEADING)


def power(before: str, raised: str) -> str | None:
    """Return `²` for the raised 2 of `m<sup>2</sup>`."""
    return _POWERS.get(raised) if before[-1].isalpha() else None


def with_cents(before: str, after: str) -> tuple[int, str] | None:
    """If `after` could be the cents of the amount that ends `before`, write the two as one.

    Return how many characters to cut off `before`, and what to put in their place.
    """
    cents = _CENTS.fullmatch(after)
    amount = cents and _WHOLE_AMOUNT.search(before)
    if not cents or not amount:
        return None
    units, currency = amount["units"], amount["currency"] or ""
    # The page shows no mark, so take the one that rules for its notation will expect.
    sign_leads = _ENDS_IN_CURRENCY.search(before, 0, amount.start()) is not None
    mark = "." if "," in units or (sign_leads and "." not in units) else ","
    return len(currency), f"{mark}{cents['rest']}{cents['sign']}{currency}"
