"""Small cards, each with one thing that could be taken for the price, title, link or picture."""

from tests.support.records import PRICE, listing
from uwm.ontology import parse_rules

PRICES = [24, 130, 57, 89, 312, 45]
PRODUCTS = ["Oak stool", "Wool blanket", "Desk lamp", "Garden bench", "Linen sofa", "Wall clock"]


def priced(template, other=None, where=()):
    """Fill a template for each product; `other` is the template of those numbered in `where`."""
    return [
        f"<h3>{name}</h3>"
        + (other if number in where else template).format(
            now=price, old=price + 15 + number, small=3 + number, part=price // 10
        )
        for number, (name, price) in enumerate(zip(PRODUCTS, PRICES, strict=True))
    ]


RIVALS = {
    "del": "<p><del>£{old}</del> <ins>£{now}</ins></p>",
    "struck by style": '<i style="text-decoration: line-through">£{old}</i><i>£{now}</i>',
    "struck by class": '<i class="line-through">£{old}</i><i>£{now}</i>',
    "named old": "<p class=oldPrice><i class=price>£{old}</i></p><p><i class=price>£{now}</i></p>",
    "said to be old": "<p>Was £{old}, now £{now}</p>",
    "list price after": "<p>£{now}</p><p>RRP: <b>£{old}</b></p>",
    "old with no hint": '<span class="a1">£{old}</span><span class="b2">£{now}</span>',
    "postage first": "<p>£{small} postage</p><p>£{now}</p>",
    "postage labelled": "<p>Delivery: <b>£{small}</b></p><p>£{now}</p>",
    "postage named": '<p class="shipping">£{small}</p><p class="amount">£{now}</p>',
    "postage with no hint": '<p class="a1">£{small}</p><p class="b2">£{now}</p>',
    "saving": "<b>Save £{small}</b><p>£{now}</p>",
    "discount": "<b>-£{small}</b><p>£{now}</p>",
    "instalment": "<p>10x <b>£{part}</b></p><p>£{now}</p>",
    "monthly": "<p>from £{part}/month</p><p>£{now}</p>",
    "unit price": "<p>£{old}/kg</p><p>£{now}</p>",
    "hidden copy": '<p style="display:none">£{part}0</p><p>£{now}</p>',
    "hidden copy beside": "<span hidden>£{part}0</span><span>£{now}</span>",
    "hidden pennies": '<span class="d-none">£{now}00</span><span>£{now}</span>',
    "template": '<template><p class="price">£1</p></template><p class="price">£{now}</p>',
    "same offer in all": "<p>£50</p><p>£{now}</p>",
    "in running text": "<p>Comes with a £{small} voucher for you</p><p>£{now}</p>",
    "range": "<p><i>£{now}</i> – <i>£{old}0</i></p>",
    "without tax first": "<p><i>£{part}0 ex. VAT</i> <i>£{now} inc. VAT</i></p>",
    "sign apart, after the old": "<p><s>£{old}</s></p><p>£<b>{now}</b></p>",
    "sign apart, beside the old": "<s>£{old}</s><i>£</i><b>{now}</b>",
    "before tax": '<p class="price">£{now} <span class="tax">Ex Tax: £{part}</span></p>',
}


SALES = {
    "inside": ('<p class="price">£{now}</p>', '<p class="price"><s>£{old}</s> £{now}</p>'),
    "beside": (
        '<b class="price">£{now}</b>',
        '<s><b class="price">£{old}</b></s><b class="sale">£{now}</b>',
    ),
    "elsewhere": (
        '<p class="price">£{now}</p>',
        '<p class="was">£{old}</p><p class="n">£{now}</p>',
    ),
    "same class twice": (
        '<p class="regular"><i class="price">£{now}</i></p>',
        '<p class="old"><i class="price">£{old}</i></p><p><i class="price">£{now}</i></p>',
    ),
    "marked as old": (
        '<i class="price">£{now}</i>',
        '<i class="price price--old">£{old}</i><i class="reduced">£{now}</i>',
    ),
    "no hint": ('<i class="x">£{now}</i>', '<i class="y">£{old}</i> <i class="z">£{now}</i>'),
}


NAMES = ["Solid oak bar stool", "Merino wool blanket", "Brass desk lamp", "Teak garden bench"]
SELLERS = ["Northern Timber Co", "Highland Weavers", "Northern Timber Co", "Outdoor Living Ltd"]
LINKS = [f"https://shop.example/item/{number}" for number in range(4)]
PICTURES = [f"https://shop.example/img/{number}.jpg" for number in range(4)]
TITLE, LINK, IMAGE = "title title", "title title\nlink link", "image image"
BLURB = "Well made and built to last for many years, and sent from our workshop within a few days"


def titled(template):
    """Fill a template for each of four products, and add a long description."""
    return [
        template.format(n=n, name=name, seller=seller, s=SELLERS.index(seller), cut=name[:9])
        + f"<p>{BLURB}, says buyer {'ABCD'[n]}. {BLURB}.</p>"
        for n, (name, seller) in enumerate(zip(NAMES, SELLERS, strict=True))
    ]


LAYOUTS = {
    "heading": '<a href="/item/{n}"><img src=x.png></a><h3>{name}</h3>',
    "no heading": '<div><a href="/item/{n}">{name}</a></div><div>£1{n}</div>',
    "vote arrow first": '<a href="/vote?id={n}">▲</a> <a href="/item/{n}">{name}</a>',
    "seller first": '<a href="/seller/{s}">{seller}</a><br><a href="/item/{n}">{name}</a>',
    "brand is the heading": "<h2 class=brand>{seller}</h2><a class=name href=/item/{n} >{name}</a>",
    "price is the heading": '<h2>£1,2{n}0</h2><a href="/item/{n}">{name}</a>',
    "favourites first": '<a href="/wishlist/add/{n}">♡</a><h3>{name}</h3><a href="/item/{n}">→</a>',
    "script link first": '<a href="javascript:save({n})">Save</a><a href="/item/{n}">{name}</a>',
    "card is a link": '<a href="/item/{n}"><div>New</div><div>{name}</div><div>£1{n}</div></a>',
    "card is clickable": '<div data-href="/item/{n}"><b>{name}</b></div>',
    "badge in the heading": '<h3><span>New</span> <a href="/item/{n}">{name}</a></h3>',
    "twice": '<a href="/item/{n}"><h3><span class="x">{name}</span><span>{name}</span></h3></a>',
    "hidden suffix": '<h3><a href="/item/{n}">{name}<i class="sr-only"> opens a tab</i></a></h3>',
    "cut short": '<h3><a href="/item/{n}" title="{name}">{cut}...</a></h3>',
    "labelled": '<a href="/item/{n}">[{n}]</a><div class="title"><span>Title:</span> {name}</div>',
    "labelled lines": "<b>Seller:</b> {seller}<br><b>Name:</b> {name}<br><a href=/item/{n} >Go</a>",
    "stretched link": '<a href="/item/{n}" aria-label="{name}"></a><p>By {seller}</p><p>{name}</p>',
    "bare text": '<div>{name}<br><small>Ref 10{n}</small><br><a href="/item/{n}">See</a></div>',
    "spans with no gaps": '<a href="/item/{n}"><span>1{n}:30</span><span>{name}</span></a>',
    "date is the heading": '<h3>May 1{n}, 2024</h3><p><b>{name}</b></p><a href="/item/{n}">See</a>',
    "badge in the link": '<a href="/item/{n}"><h3>{name} <i class="badge">Sold</i></h3></a>',
    "card has a script": "<div onclick=\"location='/item/{n}'\"><b>{name}</b></div>",
    "tracked": '<a href="/item/{n}?utm_source=list&amp;gclid=x">{name}</a>',
}


IMAGES = {
    "plain": '<img src="/img/{n}.jpg">',
    "data-src": '<img src="data:image/gif;base64,R0lGOD" data-src="/img/{n}.jpg">',
    "blurred first": '<img src="/blur/{n}.jpg" data-original="/img/{n}.jpg">',
    "lazy srcset": '<img src="/blank.gif" data-srcset="/s/{n}.jpg 90w, /img/{n}.jpg 600w">',
    "srcset only": '<img srcset="/w_90,h_90/{n}.jpg 1x,/img/{n}.jpg 2x">',
    "picture": '<picture><source srcset="/img/{n}.jpg"><img src="/placeholder.png"></picture>',
    "noscript": '<img src="/x/wait.gif"><noscript><img src="/img/{n}.jpg"></noscript>',
    "background": """<div style="background-image: url('/img/{n}.jpg')"></div>""",
    "logo first": '<img class="logo" src="/seller/{s}.png"><img src="/img/{n}.jpg">',
    "icon first": '<img width=16 height=16 src="/new.png"><img src="/img/{n}.jpg">',
    "badge first": '<img src="/bestseller.png"><img src="/img/{n}.jpg">',
    "hover picture": '<img src="/img/{n}.jpg" data-hover-src="/c/{n}.jpg"><img src="/b/{n}.jpg">',
    "link in data-url": '<img src="/img/{n}.jpg" data-url="/item/{n}">',
}


TOWNS = ["Little Snoring", "Upper Slaughter", "Great Tew", "Little Snoring"]
NAMED = {
    "class": '<p class="card__location">{town}</p><p>{seller}</p>',
    "itemprop": '<p>{seller}</p><p itemprop="addressLocality">{town}</p>',
    "test id": '<p>{seller}</p><p data-testid="job-location"><b>{town}</b></p>',
    "label": "<p>Kind: {seller}</p><p>Location: {town}</p>",
    "label in bold": "<p><b>Kind:</b> {seller}<br><b>Town:</b> {town}</p>",
    "label beside": "<p><b>Kind</b><i>{seller}</i></p><p><b>City</b><i>{town}</i></p>",
    "term": "<dl><dt>Kind<dd>{seller}<dt>Location<dd>{town}</dl>",
    "tooltip": '<p title="Kind">{seller}</p><p title="Location">{town}</p>',
    "icon": '<p><i class="fa-tag"></i> {seller}</p><p><i class="fa-map-marker"></i> {town}</p>',
    "sprite": '<p>{seller}</p><p><svg><use href="/s.svg#pin"/></svg>{town}</p>',
    "address element": "<p>{seller}</p><address>{town}</address>",
    "words before": "<p>Made by {seller}</p><p>Located in {town}</p>",
}
LOCATION = 'title title\ncolumn location = "address"|"town"|"city"|"pin"|"marker"|"located"'


def located(template):
    """Fill a template for each of four products, whose towns no list of places has."""
    return [
        f"<h3>{name}</h3>{template.format(town=town, seller=seller)}"
        for name, town, seller in zip(NAMES, TOWNS, SELLERS, strict=True)
    ]


def traps():
    """Yield each trap's name, page, records, rules and right rows."""
    prices = [{"price": float(price)} for price in PRICES]
    sales = {name: priced(*pair, {0, 1, 2, 3, 5}) for name, pair in SALES.items()}
    for name, cards in ({name: priced(each) for name, each in RIVALS.items()} | sales).items():
        for rule in (PRICE, "money price"):
            yield name, *listing(cards), parse_rules(rule), prices
    named = [{"title": name, "link": link} for name, link in zip(NAMES, LINKS, strict=True)]
    for name, template in LAYOUTS.items():
        yield name, *listing(titled(template)), parse_rules(LINK), named
    towns = [{"title": name, "location": town} for name, town in zip(NAMES, TOWNS, strict=True)]
    for name, template in NAMED.items():
        yield name, *listing(located(template)), parse_rules(LOCATION), towns
    for name, template in IMAGES.items():
        yield name, *listing(titled(template)), parse_rules(IMAGE), [{"image": p} for p in PICTURES]
