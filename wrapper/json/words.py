"""The words that programmers use in keys. What a domain's values are called is in its rules."""

import re
from functools import lru_cache

from uwm.ontology.naming import plain_words


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# All are singular, as `key_words` gives them.
TITLE = _set(
    "title headline heading subject titel titre intitule titulo titolo tytul baslik rubrik otsikko"
    " naslov judul"
)
NAME = _set("name nombre nome naam nom nazwa nazev navn namn nimi bezeichnung nm")
PROSE = _set(
    "text label position role designation summary description caption address body content"
)
LINK = _set("url link href permalink uri canonical path")
IMAGE = _set("image img photo picture pic thumbnail thumb cover poster media gallery foto imagen")

WRAPPING = _set(
    "value val text rendered raw content plain simple run default string str formatted display"
    " localized translated label amount number num of data node attribute attr field property"
    " source info detail snippet main primary full base param parameter spec summary card tile"
    " view model element is for en de fr es it nl pt"
)
"""Words that say how a value is packed or shown, and not what it is."""
RECORD = _set(
    "result hit item record entry row doc edge list listing search product job posting vacancy"
    " position opening offer ad advert classified event post article story vehicle car inventory"
    " estate home house course book topic track good lot project"
)
"""Words for a record or the list of them."""
OTHER_THING = _set(
    "company employer organization organisation org brand manufacturer make vendor seller shop"
    " store dealer agent agency broker advertiser owner author user channel contact category cat"
    " department team type status state city country region location district area venue file"
    " logo icon badge tag color colour size unit currency parent group button cta action alt"
    " variant option promotion delivery shipping domain class slug sub subtitle host"
    " artist album collection account person individual profile creator comment reply"
    " office branch builder school"
)
"""Words for something that a record refers to, whose name or link is not the record's."""
MACHINERY = _set(
    "id uuid guid key token hash etag cursor tracking analytic gtm ga seo meta debug score"
    " rank typename css class style highlight slug handle srcset cart context impression beacon"
    " template layout logo icon timezone locale"
)
"""Words for values that are meant for programs."""
SIDE_LIST = _set(
    "facet filter aggregation agg bucket refinement sort sorting option menu nav navigation header"
    " footer breadcrumb crumb category city country region locale language currency translation"
    " suggestion suggested recommend recommended recommendation similar related recent recently"
    " viewed popular trending upsell crosssell nearby past previous expired banner promo promotion"
    " i18 i18n lookup taxonomy sponsored carousel slider seo faq config setting experiment"
    " tag brand department team image photo media attachment variant variation review cart"
    " user archive archived accessory other more also wishlist link error included pagination"
    " extension trace debug metric tracking"
)
"""Words for lists that stand beside the records."""
PIECE = _set("document file attachment agenda price size color colour sku session location")
"""Words for lists that are a record's own, if they lie within one."""
ADVERT = _set("banner advertisement adsense dfp placeholder divider separator newsletter")
GROUPING = _set(
    "category city country region locale language tag brand department team media link user"
)
"""Those of them that may also say whose records a list holds, as in `category.products`."""
CURRENT = _set("now current sale selling final special discounted promo actual offer")
"""Words for the price that is paid today."""
REDUCED = _set("discount after with reduced deal")
"""Words for that price too, or else for the amount that is taken off."""
CHOSEN = _set("final current default selected primary main best")
"""Words for a flag on the one member of an array that counts."""
LOWER_END = _set("min minimum low lowest from start starting")
SECOND_BEST = _set(
    "was old original regular compare msrp rrp mrp previous prev before strike strikethrough"
    " crossed max maximum high highest to unit net without excl ex member converted total warm"
    " last sold bulk reference comparison"
)
"""Words for a number that is the one wanted only if the record has no other."""
FULL_PRICE = _set("regular list base original normal standard retail before")
ABOUT_VALUE = _set(
    "id uuid code type kind key slug url currency symbol date time percent percentage rating rank"
    " score index sort lat latitude lon lng longitude decimal precision digit divisor period"
    " frequency interval logo created updated modified posted published expire"
)
"""Words for something about a value, as in `priceCurrency` or `location.id`."""
OTHER_VALUE = _set(
    "per square sqm cup fee shipping delivery saving deposit change drop reduction diff difference"
    " history estimate plot lot land credit loan installment instalment"
)
"""Words for another value of the same kind, as in `pricePerKilo` or `shipping.price`."""
MINOR_UNITS = {"cent": 100, "pence": 100, "minor": 100, "paise": 100, "micro": 1_000_000}
TYPE_KEY = re.compile(r"(?i)[_@]*(?:\w*type(?:name)?|kind|component|widget|template|layout)")

BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_RUN_TOGETHER = re.compile(r"(?<=[a-z]{3})(?<!sub)(?<!type)(?=(?:title|name|url|price|salary)$)")
_ENGLISH = {
    word: english
    for english, others in {
        "price": "pricing",
        "year": "baujahr jahr annee ano anno bouwjaar",
        "make": "marke marque",
        "model": "modell modele modelo modello",
        "version": "variante versao versione",
        "description": "descricao descripcion descrizione beschreibung omschrijving",
    }.items()
    for word in others.split()
}


@lru_cache(maxsize=16384)
def key_words(key: str) -> tuple[str, ...]:
    """Return the words of a key in the singular, as `("image", "url")` for `imageURLs`."""
    if re.fullmatch("[a-z]{2}[-_][A-Z]{2}", key):  # a locale, under which a text is translated
        return ()
    words = plain_words(BOUNDARY.sub(" ", key[:100])).split()
    return tuple(_singular(part) for word in words for part in _RUN_TOGETHER.split(word))


def _singular(word: str) -> str:
    if word in _ENGLISH:
        return _ENGLISH[word]
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    is_plural = len(word) > 2 and word.endswith("s") and not word.endswith(("ss", "us"))
    return word[:-1] if is_plural else word
