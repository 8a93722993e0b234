"""The buttons that buy an item or apply for it, told by their words, their names or their form."""

import re
from functools import lru_cache
from itertools import islice

from uwm.page import Element, visible_text
from uwm.page.classes import markup_names

BUTTON_TAGS = ("button", "input", "a")

_WORDS = re.compile(
    r"add to (?:\w+ )?(?:cart|basket|bag|trolley)|buy (?:it )?now|apply (?:now|for|to)|bewerben"
    r"|submit application|^sold out$|^out of stock$|notify me|pre-?order now|add to quote"
    r"|postuler|in den (?:warenkorb|einkaufswagen)|jetzt kaufen|ajouter au panier|\bacheter\b"
    r"|a(?:ñad|greg)\w+ al? |adicionar [aà]|\bcomprar\b|aggiungi al|\bacquista|\bin (?:\w+ )?winkel"
    r"|do ko(?:szyk|šík)|\b(?:koupit|kúpiť|kup teraz|köp|kjøp|køb)\b|ostoskoriin|kosárba|in co[sș]"
    r"|i (?:varukorg|kurv|handle)|în coș|u ko(?:šaric|rp)|sepete ekle|στο καλάθι|в корзину|купи"
    r"|до кошика|в количка|カートに|かごに|购物车|購物車|购买|購買|장바구니|구매|أضف|به سبد|לסל"
    r"|ตะกร้า|mua ngay|vào giỏ|beli sekarang|keranjang",
    re.IGNORECASE,
)
# Sites name their markup in English nearly everywhere.
_NAMES = re.compile(
    r"(?:add|to|in|btn|button)[\W_]*(?:to[\W_]*)?(?:cart|basket|bag\b)|(?:cart|basket)[\W_]*add"
    r"|buy[\W_]*(?:now|btn|button)|(?:btn|button)[\W_]*buy",
    re.IGNORECASE,
)
_LOOKS_LIKE_ONE = re.compile(r"btn|button|cart|basket|buy|apply|cta", re.IGNORECASE)
_TO_THE_CART = re.compile(r"(?:cart|basket|checkout)\w*(?:\.\w+)?/?(?:index/?)?$", re.IGNORECASE)
_QUANTITY = re.compile("qty|quantity", re.IGNORECASE)
_MOST_FIELDS = 20
_LONGEST = 70  # characters


def is_action_button(element: Element) -> bool:
    """Whether a button, an input or a link that looks like a button buys or applies."""
    if element.tag == "input" and element.get("type") not in ("submit", "image", "button"):
        return False
    names, href = markup_names(element), element.get("href")
    if element.tag == "a":
        is_scripted = href is not None and href.startswith(("#", "javascript:"))
        if not (is_scripted or _has(_LOOKS_LIKE_ONE, names)) or _TO_THE_CART.search(href or ""):
            return False
    text = visible_text(element) or element.get("value") or element.get("alt", "")
    if len(text) >= _LONGEST:
        return False
    if _has(_WORDS, text) or _has(_NAMES, f"{names} {element.get('name', '')}"[:200]):
        return True
    if element.tag == "a":
        return _has(_NAMES, (href or "")[-60:]) or text.lower() == "apply"
    return element.get("type", "submit") != "button" and _is_in_order_form(element)


def _is_in_order_form(button: Element) -> bool:
    """Whether it sends a quantity. Some sites have one form round the whole page."""
    form = next(button.iterancestors("form"), None)
    fields = [] if form is None else list(islice(form.iter("input", "select"), _MOST_FIELDS))
    return len(fields) < _MOST_FIELDS and any(_has(_QUANTITY, e.get("name", "")) for e in fields)


@lru_cache(maxsize=8192)
def _has(pattern: re.Pattern[str], text: str) -> bool:
    return pattern.search(text) is not None
