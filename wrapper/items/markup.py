"""What schema.org and Open Graph markup say of a page's item. It may be stale, or of a list."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from uwm.ontology.naming import plain_words
from uwm.page import Element, Page, fold, visible_text
from uwm.page.data_tree import plain_text
from uwm.page.embedded import linked_data

_Thing = Mapping[str, object]

_ITEM_TYPE = re.compile(
    r"(?:Individual)?Product(?:Group|Model)?|Car|Vehicle|Motorcycle|JobPosting|\w*Event|Festival"
    r"|RealEstateListing|\w*Residence|Apartment|House|Accommodation|VacationRental|Hotel|Offer"
    r"|Book|Movie|Recipe|Course|VideoGame|\w+Application"
)
_LIST_TYPE = re.compile(r"ItemList|CollectionPage|SearchResultsPage|OfferCatalog")
_WRAPPERS = ("mainEntity", "about", "itemOffered", "object")
_ADDRESS_PARTS = ("streetAddress", "addressLocality", "addressRegion", "postalCode")
# What describes other things, and what `facts` gets in another way.
_PASSED_OVER = frozenset(
    {"isRelatedTo", "isSimilarTo", "isAccessoryOrSparePartFor", "review", "aggregateRating"}
    | {"offers", "hasVariant", "baseSalary", "estimatedSalary", "potentialAction", "breadcrumb"}
    | {
        "price",
        "priceCurrency",
        "priceSpecification",
        "url",
        "geo",
        "applicantLocationRequirements",
    }
    | {"jobLocationType", *_WRAPPERS}
)
_FORMER_PRICE = re.compile(r"ListPrice|StrikethroughPrice|MSRP|SRP|Installment|Downpayment")
_TITLE_SEPARATOR = re.compile(r"\s+(?:[-–—:·•»@/]|::)\s+|\s*[|｜]\s*|(?<=[^\x00-\x7f])[_-]")
_PLAIN_NUMBER = re.compile(r"\d+\.\d{3,}")
_PROPERTY = "//meta[@itemprop = $name]/@content"
_MOST_OFFERS = 200
_SUMMARY = 160  # characters; a longer description goes on with the running text
_SAME_NAME = 0.6


def likeness(text: str, other: str) -> float:
    """Return the share of a text's runs of three letters that another has too."""
    own, others = _trigrams(text), _trigrams(other)
    return len(own & others) / len(own) if own else 0.0


def _trigrams(text: str) -> set[str]:
    letters = f" {plain_words(text[:300])} "
    return {letters[at : at + 3] for at in range(len(letters) - 2)}


@dataclass
class StatedItem:
    """One schema.org object that is an item."""

    name: str
    facts: dict[str, str] = field(default_factory=dict)
    """Its other properties as text, under their schema.org names."""
    prices: list[str] = field(default_factory=list)
    """Each offer's price or pay, written as a page would: `12.99 EUR`, `25 USD per hour`."""
    is_sold_out: bool = False
    is_aggregate: bool = False
    """Whether it sums up many offers, as the markup of a search's results does."""


class Markup:
    """A page's titles and marked-up items."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self.meta: dict[str, str] = {}
        for tag in page.root.iter("meta"):
            name, content = tag.get("property") or tag.get("name"), tag.get("content")
            if name and content:
                self.meta.setdefault(name.lower(), plain_text(content))

    @cached_property
    def titles(self) -> list[str]:
        """The page's titles for tabs and for sharing. Most end with the site's name."""
        tab = self._page.root.find("head/title")
        own = fold(tab.text or "") if tab is not None else ""
        return list(filter(None, (self.meta.get("og:title"), own, self.meta.get("twitter:title"))))

    @property
    def summaries(self) -> list[str]:
        """The page's titles and descriptions for search engines, which repeat its main facts."""
        described = (self.meta.get(name, "") for name in ("og:description", "description"))
        return [*self.titles, *(text[:_SUMMARY] for text in described if text)]

    @cached_property
    def title_parts(self) -> list[str]:
        """The titles' parts between separators, but for the site's name."""
        parts = (part for title in self.titles for part in _TITLE_SEPARATOR.split(title))
        own = [part for part in dict.fromkeys(parts) if part and not self.is_site_name(part)]
        # A first part such as `Lumo Shop online` is the site's, if a longer one follows.
        start = plain_words(own[0]).replace(" ", "") if len(own) > 1 else ""
        is_sites = start.startswith(tuple(self._site_names)) and len(own[1]) > len(own[0])
        return own[1:] if is_sites else own

    def is_site_name(self, text: str) -> bool:
        """Whether a text is the name of the site rather than of anything on it."""
        letters = plain_words(text).replace(" ", "")
        return letters in self._site_names or f"{letters}com" in self._site_names

    @cached_property
    def _site_names(self) -> set[str]:
        host = (self._page.url or "").partition("//")[2].partition("/")[0].removeprefix("www.")
        names = [self.meta.get("og:site_name", ""), host, *host.split(".")[:-1]]
        return {plain_words(name).replace(" ", "") for name in names} - {""}

    @cached_property
    def items(self) -> list[StatedItem]:
        """The items that the page states at its top level. A list's members are not among them."""
        things = [each for thing in self._things for each in _unwrapped(thing)]
        return [_stated_item(thing) for thing in things if _has_type(thing, _ITEM_TYPE)]

    @cached_property
    def states_list(self) -> bool:
        """Whether the markup calls the page a list."""
        return any(_has_type(thing, _LIST_TYPE) for thing in self._things)

    @cached_property
    def _things(self) -> list[_Thing]:
        scopes = self._page.root.xpath("//*[@itemscope and @itemtype]")
        outermost = [each for each in scopes if each.get("itemprop") in (None, "mainEntity")]
        return [*linked_data(self._page), *map(_microdata, outermost[:_MOST_OFFERS])]

    def item_named(self, title: str) -> StatedItem | None:
        """Return all that the markup says of the item with this title, Open Graph included."""
        names = [title, *self.title_parts[:1]]
        own = [item for item in self.items if any(_is_named(item, name) for name in names)]
        if not own and len({item.name for item in self.items}) == 1:
            own = self.items
        # The closest name first, since `Desk lamp shade` is also much like `Desk lamp`.
        own = sorted(own, key=lambda item: -closeness(item.name, title))
        own = [item for item in own if not item.name or closeness(item.name, own[0].name) > 0.9]
        own += filter(None, [self._open_graph() or self._loose_price()])
        if not own:
            return None
        return StatedItem(
            next(filter(None, (item.name for item in own)), ""),
            {name: text for item in reversed(own) for name, text in item.facts.items()},
            next(filter(None, (item.prices for item in own)), []),
            own[0].is_sold_out,
            own[0].is_aggregate,
        )

    def _open_graph(self) -> StatedItem | None:
        for prefix in ("product:sale_price", "product:price", "og:price"):
            amount, currency = (self.meta.get(f"{prefix}:{key}") for key in ("amount", "currency"))
            if price := _price_text(amount, currency):
                brand = self.meta.get("product:brand") or self.meta.get("og:brand")
                return StatedItem("", {"brand": brand} if brand else {}, [price])
        return None

    def _loose_price(self) -> StatedItem | None:
        """Many themes mark up the price, but leave out the product round it."""
        marked = [self._page.root.xpath(_PROPERTY, name=n) for n in ("price", "priceCurrency")]
        amounts, currencies = ({each.strip() for each in values} for values in marked)
        if len(amounts) != 1 or self.items:
            return None
        price = _price_text(amounts.pop(), min(currencies, default=None))
        return StatedItem("", {}, [price]) if price else None


def _is_named(item: StatedItem, title: str) -> bool:
    return max(likeness(item.name, title), likeness(title, item.name)) >= _SAME_NAME


def closeness(name: str, other: str) -> float:
    """Return the lesser of two texts' likenesses to each other."""
    return min(likeness(name, other), likeness(other, name))


def _has_type(thing: _Thing, pattern: re.Pattern[str]) -> bool:
    types = (str(each).rpartition("/")[2] for each in _as_list(thing.get("@type")))
    return any(pattern.fullmatch(each[:1].upper() + each[1:]) for each in types)


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _things_in(thing: _Thing, key: str) -> list[_Thing]:
    return [each for each in _as_list(thing.get(key))[:_MOST_OFFERS] if isinstance(each, dict)]


def _unwrapped(thing: _Thing) -> Iterator[_Thing]:
    """Yield a thing, and the one that it is a page, a listing or an offer of."""
    yield thing
    for key in _WRAPPERS:
        if len(inner := _things_in(thing, key)) == 1:
            yield inner[0]


def _microdata(scope: Element, depth: int = 0) -> _Thing:
    """Return an `itemscope` as JSON-LD would have it."""
    thing: dict[str, list[object]] = {"@type": list(scope.get("itemtype", "").split())}
    pending = list(reversed(scope))
    while pending:
        element = pending.pop()
        is_scope = element.get("itemscope") is not None
        for name in element.get("itemprop", "").split()[:3]:
            if not is_scope:
                stated = next(filter(None, map(element.get, ("content", "src"))), None)
                stated = stated or (element.get("href") if element.tag == "link" else None)
                thing.setdefault(name, []).append(stated or visible_text(element))
            elif depth < 3 and name not in ("review", "itemListElement"):
                thing.setdefault(name, []).append(_microdata(element, depth + 1))
        if not is_scope:
            pending += reversed(element)
    return thing


def _stated_item(thing: _Thing) -> StatedItem:
    facts = {
        name: text
        for name, value in thing.items()
        if name not in _PASSED_OVER and name.isalnum() and (text := _text(value))
    }
    variants = [thing, *_things_in(thing, "hasVariant")]
    offers = [offer for each in variants for offer in _things_in(each, "offers")]
    offers += [inner for offer in offers for inner in _things_in(offer, "offers")]
    prices = [price for offer in (thing, *offers) for price in _prices(offer)]
    prices += filter(None, map(_pay, _things_in(thing, "baseSalary")))
    if seller := next(filter(None, (_text(offer.get("seller")) for offer in offers)), None):
        facts.setdefault("seller", seller)
    stocks = [_text(offer.get("availability")) for offer in offers]
    counts = [_text(offer.get("offerCount")) for offer in offers]
    return StatedItem(
        facts.pop("name", "") or facts.pop("title", ""),
        facts,
        list(dict.fromkeys(prices)),
        bool(stocks) and all(stock.endswith(("OutOfStock", "SoldOut")) for stock in stocks),
        any(count not in ("", "1") for count in counts)
        or _has_type(thing, _LIST_TYPE)
        or len(_things_in(thing, "hasPart")) > 2,
    )


def _prices(offer: _Thing) -> Iterator[str]:
    for each in (offer, *_things_in(offer, "priceSpecification")):
        is_other = _FORMER_PRICE.search(_text(each.get("priceType"))) or "referenceQuantity" in each
        currency = _text(each.get("priceCurrency") or offer.get("priceCurrency"))
        price = _price_text(_text(each.get("price") or each.get("lowPrice")), currency)
        if price and not is_other:
            yield price


def _pay(salary: _Thing) -> str | None:
    value = next(iter(_things_in(salary, "value")), salary)
    pay = _price_text(
        _text(value.get("minValue") or value.get("value")), _text(salary.get("currency"))
    )
    period = _text(value.get("unitText") or salary.get("unitText")).lower()
    return f"{pay} per {period}" if pay and period else pay


def _price_text(amount: str | None, currency: str | None) -> str | None:
    """Sites state 0 for a price that they do not have."""
    if not amount or not re.search(r"[1-9]", amount):
        return None
    # By the standard the point is decimal, but some write `12.990` for thousands all the same.
    if _PLAIN_NUMBER.fullmatch(amount) and len(amount.partition(".")[2]) > 3:
        amount = f"{float(amount):.2f}"
    return f"{amount} {(currency or '').upper()}".strip()


def _text(value: object, depth: int = 0) -> str:
    """Return a property's value as a page would show it."""
    if isinstance(value, list):
        return _text(value[0], depth + 1) if value and depth < 5 else ""
    if isinstance(value, dict) and depth < 5:
        parts = [_text(value.get(key), depth + 1) for key in _ADDRESS_PARTS]
        if any(parts):
            return ", ".join(dict.fromkeys(filter(None, parts)))
        is_place = _has_type(value, re.compile("Place"))
        keys = ("address",) * is_place + ("value", "name", "@value", "address", "url", "contentUrl")
        return next(filter(None, (_text(value.get(key), depth + 1) for key in keys)), "")
    if isinstance(value, float):
        return f"{value:.2f}".removesuffix(".00")
    return plain_text(str(value)) if isinstance(value, str | int) else ""
