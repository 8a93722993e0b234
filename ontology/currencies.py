"""Currencies as pages write them: a sign, a code or a word, and the ISO 4217 code that it means."""

import re
import unicodedata
from collections import Counter
from functools import cache, lru_cache

from uwm.ontology.cldr import cldr
from uwm.ontology.locales import NO_LOCALE, PageLocale

CURRENCY_SIGNS = frozenset(
    sign
    for block in (
        range(0x24, 0xA6),
        range(0x580, 0x1800),
        range(0x20A0, 0x20C2),
        range(0xFDFC, 0xFFE7),
    )
    for sign in map(chr, block)
    if unicodedata.category(sign) == "Sc"
)
"""The characters that are currency signs by themselves."""

# What shops write, where CLDR has only the official sign or none.
_INFORMAL = {
    "AED": "Dh Dhs درهم", "AMD": "դրամ", "AZN": "ман", "BDT": "Tk টাকা", "BGN": "лв лева BGN",
    "BHD": "BD", "BYN": "р руб", "CAD": "C$ CDN$ Can$ CDN", "CHF": "Fr SFr", "CNY": "元 块 RMB ￥",
    "CZK": "Kc", "DKK": "Dkr", "EGP": "LE E£ جنيه ج.م", "EUR": "Eur", "GHS": "₵", "HKD": "元",
    "HRK": "kn HRK", "ILS": 'NIS ש"ח ש״ח', "INR": "Rs रु रुपये", "IRR": "﷼", "JOD": "JD",
    "JPY": "円", "KES": "KSh KShs", "KRW": "원 ￦", "KWD": "KD", "KZT": "〒 тг тңг",
    "MXN": "MN", "NGN": "N", "NOK": "Nkr", "NPR": "Rs", "OMR": "RO", "PEN": "S/.", "PHP": "P",
    "PKR": "₨", "PLN": "zl", "QAR": "QR", "RON": "lei Lei LEI", "RSD": "din дин", "RUB": "р Р руб",
    "SAR": "SR", "SEK": "Skr :-", "SGD": "S$", "THB": "บาท", "TRY": "TL", "TWD": "元 NT",
    "UAH": "грн", "USD": "US$ U$S U$D U$ ＄", "UYU": "$U", "UZS": "сум so'm", "VND": "đ vnđ",
    "CLF": "UF", "GBP": "￡", "LKR": "Rs", "MAD": "DH Dhs", "DZD": "دج", "GEL": "ლ",
    # The toman is ten rials, and has no code. The cent belongs to no one currency.
    "": "تومان ¢",
}  # fmt: skip
# Away from their home, these are more often a word, a unit or a brand than a currency.
_ONLY_AT_HOME = re.compile(
    r"[A-Za-z]|ALL|AMD|BAM|BOB|BSD|CUP|ERN|GEL|MAD|MOP|PEN|PHP|SOS|TOP|TRY|:-"
    r"|(?!Rs|Rp|RM|kr|Kr|Ft|TL|UF)[A-Za-z]{2}|[Dd]in|man|Lek|leu"
)
# What a sign means to a page whose own currency has another sign.
_ABROAD = {"$": "USD", "£": "GBP", "¥": "JPY", "₩": "KRW", "원": "KRW", "₱": "PHP", "C$": "CAD"}
_ABROAD |= {"元": "CNY"}
_WORLD_WORD = re.compile(r"euros?|d[oó]ll?ar(?:e?s)?")
_DOLLAR = re.compile(r"([A-Z]{2,3}) ?\$|\$ ?([A-Z]{2,3})")
_DECLARED = re.compile(
    r"""urrency(?:_?[cC]ode|_?[iI]so)?\\?["']?\s?(?:[:=]|content=)\s?\\?["']([A-Z]{3})\b"""
)
_SHORTEST_WORD = 5


def is_currency(word: str, locale: PageLocale = NO_LOCALE) -> bool:
    """Whether a word is a currency's sign, code or name, such as `€`, `zł`, `USD` or `euros`."""
    return _meanings(word, locale) is not None


@lru_cache(maxsize=4096)
def currency_code(word: str, locale: PageLocale = NO_LOCALE) -> str | None:
    """Return the ISO 4217 code that a sign, code or name has on a page, if that is settled."""
    word = word.strip().rstrip(".")
    if word.upper() in _codes():
        return word.upper()
    codes = _meanings(word, locale) or _signs().get(word, ())
    if locale.currency in codes:
        return locale.currency
    if len(codes) == 1:
        return codes[0] or None
    if word == "$" or _WORLD_WORD.fullmatch(word.lower()):
        # Where dollars or pesos are not the local money, a dollar is the American one.
        return "USD" if locale.currency else None
    if word == "¥" and locale.language == "zh":
        return "CNY"
    return "RUB" if "RUB" in codes else _ABROAD.get(word)


def declared_currency(markup: str) -> str | None:
    """Return the one currency that a page's scripts or attributes give a key such as `currency`."""
    codes = Counter(code for code in _DECLARED.findall(markup) if code in _codes())
    # A menu of currencies names each about once.
    return next((code for code, count in codes.items() if count > codes.total() / 2), None)


def mentioned_currency(sign: str, text: str) -> str | None:
    """Return the one meaning of a shared sign, such as `Rs`, whose code or own sign a text has."""
    codes = [c for c in _signs().get(sign.rstrip("."), ()) if not _ONLY_AT_HOME.fullmatch(c)]
    found = {code for code in codes if code in text and re.search(rf"\b{code}\b", text)}
    meanings = (_signs().get(each, ()) for each in CURRENCY_SIGNS if each in text)
    found |= {each[0] for each in meanings if len(each) == 1 and each[0] in codes}
    return found.pop() or None if len(found) == 1 else None


@lru_cache(maxsize=16384)
def _meanings(word: str, locale: PageLocale) -> tuple[str, ...] | None:
    """Return the codes that a word may stand for on a page, or None if it is no currency there."""
    word = word.strip().rstrip(".")
    lower = word.lower()
    codes = (word,) if word in _codes() else _signs().get(word.replace(" $", "$"))
    if codes:
        return codes if locale.currency in codes or not _ONLY_AT_HOME.fullmatch(word) else None
    if dollar := _DOLLAR.fullmatch(word):
        letters = dollar[1] or dollar[2]
        code = letters if letters in _codes() else cldr()["currency_of_territory"].get(letters)
        # `UP TO $5` is not in Tongan money.
        is_dollar = code in _signs()["$"] and (
            len(letters) == 3 or " " not in word or code == "USD"
        )
        return (code,) if code and is_dollar else None
    if codes := _signs_in_any_case().get(lower):
        is_plain = not word.isascii() or codes[0] in ("EUR", "USD", "GBP", "CHF")
        # `km` is no Bosnian mark, nor `ft` a forint.
        is_local = locale.currency in codes and len(word) > 1 and lower not in ("km", "ft")
        return codes if is_local or (is_plain and len(word) > 2) else None
    if names := cldr()["currency_words"].get(lower):
        is_foreign = locale.currency is None and len(word) >= _SHORTEST_WORD and "GBP" not in names
        is_known = locale.currency in names or not word.isascii() or _WORLD_WORD.fullmatch(lower)
        return tuple(names) if is_known or is_foreign else None
    return ("",) if word in CURRENCY_SIGNS else None


@cache
def _codes() -> frozenset[str]:
    return frozenset(cldr()["currency_of_territory"].values())


@cache
def _signs() -> dict[str, tuple[str, ...]]:
    signs = {sign: tuple(codes) for sign, codes in cldr()["currency_signs"].items()}
    for code, informal in _INFORMAL.items():
        for sign in informal.split():
            sign = sign.rstrip(".")
            signs[sign] = tuple(dict.fromkeys((*signs.get(sign, ()), code)))
    signs["Kr"] = signs["kr"]
    return signs


@cache
def _signs_in_any_case() -> dict[str, tuple[str, ...]]:
    folded = {sign.lower(): codes for sign, codes in _signs().items()}
    return folded | {code.lower(): (code,) for code in _codes()}
