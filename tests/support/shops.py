"""Model-written pages about one product, with the ways in which shops show a price."""

import json
from typing import NamedTuple

TITLE = "Oak desk lamp"
DESCRIPTION = (
    "Turned from one piece of oak, this lamp has a linen shade and a brass switch. "
    "It takes one small bulb, and its two metres of cable are wrapped in cotton."
)
URL = "https://shop.example/p/oak-desk-lamp"
OTHERS = ("Linen cushion cover", "Cast iron kettle", "Wool picnic blanket", "Glass water jug")


class Shop(NamedTuple):
    """A box that stands under the title, and the price that a person reads in it."""

    box: str
    price: float | None
    language: str = "en-US"
    currency: str = "USD"
    before: str = ""


def cards(money="$%s.00", names=OTHERS):
    return "".join(
        f'<li class="card"><a href="/p/other-{at}"><img src="/i/{at}.jpg" alt="">'
        f'<h3>{name}</h3></a><span class="price">{money % (11 + at)}</span></li>'
        for at, name in enumerate(names)
    )


def linked_data(price, currency="USD", title=TITLE, **offer):
    offer |= {"@type": "Offer", "price": price, "priceCurrency": currency}
    product = {"@type": "Product", "name": title, "offers": offer, "brand": {"name": "Lumo"}}
    return f'<script type="application/ld+json">{json.dumps(product)}</script>'


def site_page(main, title, language="en-US", head=""):
    """Return a page with a banner, a cart's total, a menu and a footer that all show sums."""
    return f"""<!doctype html><html lang="{language}"><head><meta charset="utf-8">
    <title>{title} | Lumo Shop</title>{head}</head><body>
    <div class="strip">Free shipping on orders over $50</div>
    <header><a href="/"><img src="/logo.png" alt="Lumo Shop"></a>
      <a href="/cart">Cart <span class="price">$12.40</span></a>
      <nav><a href="/lamps">Lamps</a> <a href="/garden">Garden</a>
      <a href="/sale">Under $20</a></nav>
    </header><main>{main}</main>
    <footer><p>Lumo Shop has sold lamps, rugs and kettles from its old mill by the river since 1987.
    Returns cost $4.95.</p></footer></body></html>"""


def product_page(shop, head="", title=TITLE, description=DESCRIPTION, heading="h1"):
    main = f"""<div class="product"><div class="gallery"><img src="/i/lamp.jpg" alt="{title}"></div>
    <div class="info">{shop.before}<{heading}>{title}</{heading}>{shop.box}
      <form action="/cart/add"><button name="add-to-cart">Add to cart</button></form></div></div>
    <div class="text"><p>{description}</p></div>
    <section><h2>Goes well with</h2><ul>{cards()}</ul></section>"""
    return site_page(main, title, shop.language, head)


def plain(price):
    return Shop(f'<p class="price">${price:.2f}</p>', price)


SHOPS = {
    "no class": Shop("<div><b>$39.50</b></div>", 39.5),
    "above the title": Shop("", 39.5, before='<div class="x1">$39.50</div>'),
    "struck out": Shop('<p class="price"><del>$60.00</del> <ins>$39.50</ins></p>', 39.5),
    "old by class": Shop(
        '<div><span class="old-price">$60.00</span></div><div><span class="a">$39.50</span></div>',
        39.5,
    ),
    "old by a style sheet": Shop(
        '<div><span class="css-1a2b3c">$60.00</span><span class="css-9z8y7x">$39.50</span></div>',
        39.5,
    ),
    "old by label": Shop(
        "<table><tr><td>List Price:</td><td>$60.00</td></tr><tr><td>Price:</td><td>$39.50</td></tr>"
        "<tr><td>You Save:</td><td>$20.50 (34%)</td></tr></table>",
        39.5,
    ),
    "both states of a theme": Shop(
        '<div class="price"><div class="price__regular"><span class="visually-hidden">Regular price'
        '</span><span class="price-item price-item--regular">$39.50</span></div>'
        '<div class="price__sale"><span class="visually-hidden">Regular price</span><s>$60.00</s>'
        '<span class="visually-hidden">Sale price</span><span class="price-item--sale">$39.50'
        "</span></div></div>",
        39.5,
    ),
    "special after regular": Shop(
        '<div class="price-box"><span class="regular-price"><span>Regular Price</span>'
        ' <span class="price">$60.00</span></span><span class="special-price"><span class="label">'
        'Special Price</span> <span class="price">$39.50</span></span></div>',
        39.5,
    ),
    "saving first": Shop('<span class="tag">Save $20.50</span><div class="now">$39.50</div>', 39.5),
    "saving with a minus": Shop(
        '<span class="t">-20,50 €</span><div class="u">39,50 €</div>', 39.5, "fr", "EUR"
    ),
    "saving in two elements": Shop(
        '<p><span>Sie sparen</span> <span>30,00 €</span></p><p class="v">39,50 €</p>',
        39.5,
        "de",
        "EUR",
    ),
    "split cents": Shop('<div class="price"><sup>$</sup><span>39</span><sup>50</sup></div>', 39.5),
    "split, with a spoken copy": Shop(
        '<span class="a-price"><span class="a-offscreen">$1,239.50</span><span aria-hidden="true">'
        '<span>$</span><span class="a-price-whole">1,239<span>.</span></span>'
        '<span class="a-price-fraction">50</span></span></span>',
        1239.5,
    ),
    "sign as the point": Shop('<div class="prix">39<sup>€50</sup></div>', 39.5, "fr", "EUR"),
    "no sign": Shop('<div class="promo-price">39<sup>50</sup></div>', 39.5, "nl", ""),
    "no cents": Shop('<div class="cena">1 299,- Kč</div>', 1299, "cs", "CZK"),
    "unit price": Shop(
        '<p class="a">7,90 € / 100 ml</p><p class="b">39,50 €</p>', 39.5, "de", "EUR"
    ),
    "unit price by label": Shop(
        '<p class="price">39,50 €*</p><p class="price-unit">Inhalt: 2 kg (<span>19,75 €*</span>'
        " / 1 kg)</p>",
        39.5,
        "de",
        "EUR",
    ),
    "unit before its price": Shop(
        '<p class="a">1 kg = 19,75 €</p><p class="b">39,50 €</p>', 39.5, "de", "EUR"
    ),
    "instalments first": Shop(
        '<p>10x de <b>R$ 39,90</b> sem juros</p><p class="v">R$ 399,00</p>', 399, "pt-BR", "BRL"
    ),
    "instalments after": Shop(
        '<div class="p">$120.00</div><div>or 4 interest-free payments of <b>$30.00</b></div>', 120
    ),
    "a month": Shop('<div class="a">$41.62/mo. for 24 mo.</div><div class="b">$999.00</div>', 999),
    "cuotas": Shop(
        '<div class="a">$ 899.900</div><div>en 12 cuotas de <span>$ 74.992</span></div>',
        899900,
        "es-CO",
        "COP",
    ),
    "before tax": Shop(
        '<div><p class="price">£32.92 <small>ex. VAT</small></p>'
        '<p class="price">£39.50 <small>inc. VAT</small></p></div>',
        39.5,
        "en-GB",
        "GBP",
    ),
    "before tax, second": Shop(
        "<ul><li><h2>£39.50</h2></li><li>Ex Tax: £32.92</li></ul>", 39.5, "en-GB", "GBP"
    ),
    "net by class": Shop(
        '<div><span class="price-netto">32,11 zł</span><span class="price-brutto">39,50 zł</span>'
        "</div>",
        39.5,
        "pl",
        "PLN",
    ),
    "tax included, in Japan": Shop(
        '<p class="a">3,600円(税抜)</p><p class="b">3,960円(税込)</p>', 3960, "ja", "JPY"
    ),
    "tax and postage noted": Shop(
        '<p class="price">39,50 €</p><p>inkl. 19% MwSt. zzgl. <a href="/versand">Versand</a> 4,95 €'
        "</p>",
        39.5,
        "de",
        "EUR",
    ),
    "lowest of thirty days": Shop(
        '<p class="a">39,50 zł</p><p>Najniższa cena z 30 dni: '
        '<span class="price">35,00 zł</span></p>',
        39.5,
        "pl",
        "PLN",
    ),
    "members": Shop(
        '<div><p class="price">$39.50</p><p class="price">Members <b>$35.00</b></p></div>', 39.5
    ),
    "members by class": Shop(
        '<div><span class="price">$39.50</span><span class="price club-price">$35.00</span></div>',
        39.5,
    ),
    "by quantity": Shop(
        '<p class="price">$39.50</p><ul><li>Buy 5 for <span class="price">$35.00</span>'
        ' each</li><li>Buy 10 for <span class="price">$30.00</span> each</li></ul>',
        39.5,
    ),
    "a range of variants": Shop(
        '<p class="price"><span>$39.50</span> – <span>$59.50</span></p><select>'
        "<option>Small $39.50</option><option>Large $59.50</option></select>",
        39.5,
    ),
    "a chosen variant": Shop(
        '<div><label><input type="radio" name="v">Small <span>$29.50</span></label>'
        '<label><input type="radio" name="v" checked>Medium <span>$39.50</span></label></div>'
        '<p class="price">$39.50</p>',
        39.5,
    ),
    "only variants": Shop(
        '<div><label><input type="radio" name="v">Small <span>$29.50</span></label>'
        '<label><input type="radio" name="v" checked>Medium <span>$39.50</span></label></div>',
        39.5,
    ),
    "hidden variants": Shop(
        '<div class="price" style="display:none">$29.50</div><div class="price">$39.50</div>', 39.5
    ),
    "an extra": Shop(
        '<label>Gift wrap <span class="price">+ $4.00</span></label><p class="a">$39.50</p>', 39.5
    ),
    "postage first": Shop(
        "<dl><dt>Shipping</dt><dd>$4.95</dd><dt>Price</dt><dd>$39.50</dd></dl>", 39.5
    ),
    "a second currency": Shop(
        '<div><span class="a">39,50 €</span> <span class="b">77,26 лв.</span></div>',
        39.5,
        "bg",
        "EUR",
    ),
    "points": Shop('<p class="a">1,200 points</p><p class="b">￥3,960</p>', 3960, "ja", "JPY"),
    "India": Shop(
        '<div><span class="a">₹1,499</span></div><div>M.R.P.: <span>₹2,999</span></div>'
        "<div>EMI starts at ₹73</div>",
        1499,
        "en-IN",
        "INR",
    ),
    "Indonesia": Shop('<div class="h">Rp1.250.000</div>', 1250000, "id", "IDR"),
    "Vietnam": Shop(
        '<div><span class="a">1.290.000₫</span><span class="b">1.590.000₫</span></div>',
        1290000,
        "vi",
        "VND",
    ),
    "Korea": Shop(
        "<dl><dt>소비자가</dt><dd>59,000원</dd><dt>판매가</dt><dd>39,500원</dd>"
        "<dt>적립금</dt><dd>390원</dd></dl>",
        39500,
        "ko",
        "KRW",
    ),
    "Turkey": Shop(
        '<div class="f">1.299,90 TL</div><p>3 taksit 433,30 TL</p>', 1299.9, "tr", "TRY"
    ),
    "Iran": Shop("<div><span>۱٬۲۵۰٬۰۰۰</span> <span>تومان</span></div>", 1250000, "fa", ""),
    "Saudi Arabia": Shop('<div class="s">١٤٩٫٠٠ ر.س</div>', 149, "ar-SA", "SAR"),
    "Russia": Shop(
        '<div><span class="a">3 950 ₽</span></div><div>от <b>330 ₽</b>/мес</div>', 3950, "ru", "RUB"
    ),
    "on request": Shop('<p class="price">Price on request</p>', None),
    "gone": Shop("<p>This item is no longer available.</p>", None),
    "a placeholder": Shop('<p class="price">$0.00</p><p>Call for price</p>', None),
}

MANY = [f"{kind} {thing}" for kind in ("Red", "Tall", "Tin", "Old") for thing in OTHERS]
INTRODUCTION = f"<p>{'Our lamps are made by hand in a small workshop by the river. ' * 6}</p>"
LISTS = {
    "an introduction": f"<h1>Lamps</h1>{INTRODUCTION}<ul>{cards()}</ul>",
    "a lowest price": f"<h1>Lamps</h1><p>From $11.00</p>{INTRODUCTION}<ul>{cards()}</ul>",
    "two results": f"<h1>Lamps</h1>{INTRODUCTION}<ul>{cards(names=MANY[:2])}</ul>",
    "one result": f"<h1>Search results</h1><ul>{cards(names=MANY[:1])}</ul>",
    "none": f"<h1>Lamps</h1><p>No products found under $5.</p>{INTRODUCTION}",
    "an error": "<h1>Something went wrong</h1><p>Please try again in a few minutes.</p>",
    "buttons": "<h1>Lamps</h1><ul>"
    + cards().replace("</li>", "<button>Add to cart</button></li>")
    + "</ul>",
    "a table with no links": "<h1>Price list</h1><table><tr><th>Name</th><th>Price</th></tr>"
    + "".join(f"<tr><td>{name}</td><td>${at + 5}</td></tr>" for at, name in enumerate(MANY[:5]))
    + "</table>",
    "a long introduction, and a heading over the list": f"<h1>Lamps</h1>{INTRODUCTION * 2}"
    f"<h2>Our range</h2><ul>{cards(names=MANY)}</ul>",
    "a table of meetings": f"<h1>Meetings</h1><p>{DESCRIPTION}</p><table>"
    + "".join(f"<tr><td>May {n}, 2026</td><td>Board meeting {n}</td></tr>" for n in range(1, 13))
    + "</table>",
    "vacancies": f"<h1>Careers</h1>{INTRODUCTION}<h2>Open positions</h2><ul>"
    + "".join(f'<li><a href="/j/{n}">Maker of {MANY[n]}</a> Leeds</li>' for n in range(5))
    + "</ul>",
}
