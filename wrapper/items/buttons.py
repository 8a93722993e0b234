"""The buttons that buy an item or apply for it, told by their words, their names or their form."""

import re
from functools import lru_cache

from uwm.page import Element, visible_text
from uwm.page.classes import markup_names

BUTTON_TAGS = ("button", "input", "a")

_WORDS = re.compile(
    r"add to (?:\w+ )?(?:cart|basket|bag|trolley)|buy (?:it )?now|apply (?:now|for|to)|bewerben"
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
    return _has(_WORDS, text) or _has(_NAMES, f"{names} {element.get('name', '')}"[:200])


@lru_cache(maxsize=8192)
def _has(pattern: re.Pattern[str], text: str) -> bool:
    return pattern.search(text) is not None
