"""Answers built as well-known kinds of API build theirs, all about the same six things.

Each shape is a function from one thing to its record. `@shape` gives the rule set, the envelope
round the records, and the attributes that have to come out right or missing.
"""

import json
from types import SimpleNamespace
from typing import NamedTuple

URL = "https://site.example/search"
_TITLES = [
    "Oak desk lamp",
    "Linen cushion cover",
    "Cast iron kettle",
    "Wool picnic blanket",
    "Glass water jug",
    "Copper watering can",
]
THINGS = [
    SimpleNamespace(
        id=4100 + 7 * at,
        title=title,
        slug=title.lower().replace(" ", "-"),
        path=f"/p/{4100 + 7 * at}",
        link=f"https://site.example/p/{4100 + 7 * at}",
        image=f"https://cdn.example/{4100 + 7 * at}.jpg",
        price=[1250, 940, 3100, 780, 1525, 2260][at],
        salary=[52000, 61000, 48000, 90000, 75500, 39000][at],
        beds=[2, 1, 4, 1, 3, 2][at],
        area=[54, 38, 120, 41, 88, 67][at],
        year=2015 + at,
        mileage=[81200, 64000, 52750, 40100, 23456, 9800][at],
        location=["Leeds", "York", "Hull", "Bath", "Ely", "Derby"][at],
        company=["Acme Ltd", "Birch & Co", "Cobalt", "Dune Works", "Elm", "Fjord AS"][at],
        prose=f"A fine example of its kind, number {at + 1} of six, and ready to go today.",
    )
    for at, title in enumerate(_TITLES)
]
FACETS = [
    {"name": f"Option {chr(65 + at)}", "count": 90 - at, "url": f"/search?f={at}"}
    for at in range(25)
]


class Shape(NamedTuple):
    name: str
    rules: str | None
    document: str
    expected: list[dict]


SHAPES = []


def shape(rules, envelope, right, missing="", **special):
    def add(record):
        expected = [
            {name: getattr(thing, name) for name in right.split()}
            | dict.fromkeys(missing.split())
            | {name: value(thing) if callable(value) else value for name, value in special.items()}
            for thing in THINGS
        ]
        document = json.dumps(envelope([record(thing) for thing in THINGS]))
        SHAPES.append(Shape(record.__name__, rules, document, expected))

    return add


def under(*keys, **beside):
    def envelope(records):
        for key in reversed(keys):
            records = {key: records}
        return {**beside, **records} if keys else records

    return envelope


@shape("jobs", under(), "title link location salary", salary_currency="USD", salary_period="year")
def title_under_text(t):
    return {
        "additionalPlain": t.prose,
        "categories": {"commitment": "Full-time", "location": t.location, "team": "Sales"},
        "descriptionPlain": t.prose * 4,
        "id": f"5ac21346-8e0c-4494-8e7a-{t.id}ff77902",
        "lists": [{"text": f"What you do {n}", "content": f"<li>{t.prose}</li>"} for n in "ABC"],
        "text": t.title,
        "salaryRange": {
            "max": t.salary + 9000,
            "min": t.salary,
            "currency": "USD",
            "interval": "per-year-salary",
        },
        "applyUrl": f"{t.link}/apply",
        "hostedUrl": t.link,
    }


@shape("jobs", lambda r: [{"last_updated": 17, "legal": "Link back to us"}, *r], "title company")
def notice_before_the_records(t):
    return {"slug": t.slug, "company": t.company, "position": t.title, "description": t.prose}


@shape("jobs", under("items", clusters=FACETS), "title link salary company")
def address_of_the_api_and_of_the_page(t):
    return {
        "name": t.title,
        "area": {"id": "1", "name": t.location, "url": "https://api.site.example/areas/1"},
        "salary": {"from": t.salary, "to": None, "currency": "EUR", "gross": True},
        "apply_alternate_url": f"https://site.example/respond?id={t.id}",
        "url": f"https://api.site.example/vacancies/{t.id}",
        "alternate_url": t.link,
        "employer": {"name": t.company, "alternate_url": f"https://site.example/e/{t.id}"},
    }


@shape("jobs", under("SearchResult", "SearchResultItems"), "title link salary company location")
def long_capitalised_keys(t):
    pay = {"MinimumRange": f"{t.salary}.0", "MaximumRange": "99000.0", "RateIntervalCode": "PA"}
    return {
        "MatchedObjectId": str(t.id),
        "MatchedObjectDescriptor": {
            "PositionTitle": t.title,
            "PositionURI": t.link,
            "ApplyURI": [f"{t.link}?apply=1"],
            "PositionLocationDisplay": t.location,
            "PositionLocation": [{"LocationName": f"{t.location}, UK", "CityName": t.location}],
            "OrganizationName": t.company,
            "JobCategory": [{"Name": f"Group {t.location}", "Code": "2210"}],
            "PositionRemuneration": [pay],
        },
    }


@shape(
    "jobs",
    lambda r: {"items": [{"Keyword": None, "locationsFacet": FACETS, "requisitionList": r}]},
    "title location",
    "link salary",
)
def list_within_a_lone_search(t):
    return {"Id": str(t.id), "Title": t.title, "PrimaryLocation": t.location, "Relevancy": 0.5}


@shape("jobs", under("stellenangebote"), "title company location", "link")
def german_keys(t):
    return {
        "beruf": "Koch/Köchin",
        "titel": t.title,
        "refnr": f"10000-{t.id}-S",
        "arbeitsort": {"plz": "10115", "ort": t.location, "land": "Deutschland"},
        "arbeitgeber": t.company,
    }


@shape(
    "jobs",
    lambda r: {"departments": [{"name": f"Team {n}", "jobs": r[n : n + 2]} for n in (0, 2, 4)]},
    "title link",
    remote=lambda t: t.beds == 1,
    part_time=lambda t: t.beds == 2,
)
def flags_and_constants(t):
    kind = "PART_TIME" if t.beds == 2 else "FULL_TIME"
    return {"jobOpeningName": t.title, "jobUrl": t.link, "isRemote": t.beds == 1, "type": kind}


@shape("products", under("hits", "hits", aggregations={"b": {"buckets": FACETS}}), "title price")
def search_engine(t):
    return {"_id": str(t.id), "_score": 1.5, "_source": {"name": t.title, "price": t.price}}


@shape("products", under("data", "products", "edges"), "title link price image")
def graphql_edges(t):
    def money(amount):
        return {"amount": f"{amount}.0", "currencyCode": "GBP"}

    return {
        "cursor": f"eyJsYXN0X2lkIjo{t.id}",
        "node": {
            "title": t.title,
            "onlineStoreUrl": t.link,
            "compareAtPriceRange": {"minVariantPrice": money(t.price + 100)},
            "priceRange": {
                "maxVariantPrice": money(t.price + 5),
                "minVariantPrice": money(t.price),
            },
            "images": {"edges": [{"node": {"url": t.image, "altText": t.prose}}] * 3},
        },
    }


@shape("products", under("products"), "title link price")
def storefront_cents(t):
    variants = [{"title": size, "name": f"{t.title} - {size}", "price": 1} for size in "SML"]
    return {
        "title": t.title,
        "handle": t.slug,
        "price": t.price * 100,
        "price_min": t.price * 100,
        "price_varies": False,
        "compare_at_price": None,
        "url": t.path,
        "variants": [each | {"price": t.price * 100} for each in variants],
    }


@shape("products", under("data", "products", "items"), "title price", "link", price_currency="EUR")
def final_and_regular_price(t):
    lowest = {
        "regular_price": {"value": t.price + 50 * (t.beds == 1), "currency": "EUR"},
        "final_price": {"value": t.price, "currency": "EUR"},
        "discount": {"amount_off": 50 * (t.beds == 1), "percent_off": 4},
    }
    return {"name": t.title, "url_key": t.slug, "price_range": {"minimum_price": lowest}}


@shape("products", under(), "title link price")
def price_on_a_seller_of_a_variant(t):
    offer = {"ListPrice": t.price + 90, "Price": t.price, "PriceWithoutDiscount": t.price + 90}
    offer["Installments"] = [{"Value": t.price / n, "Name": f"Visa {n} times"} for n in range(1, 9)]
    sellers = [{"sellerName": "Main", "addToCartLink": f"{t.link}/add", "commertialOffer": offer}]
    items = [{"itemId": f"{t.id}{n}", "name": f"{t.title} {n}", "sellers": sellers} for n in "12"]
    return {"productName": t.title, "brand": t.company, "link": t.link, "items": items}


@shape("products", under("results"), "title price", "link", price_currency="EUR")
def translated_names_and_cent_amounts(t):
    value = {"currencyCode": "EUR", "centAmount": t.price * 100, "fractionDigits": 2}
    return {
        "name": {"en-GB": t.title, "de-DE": f"Ding {t.id}"},
        "slug": {"en-GB": t.slug},
        "masterVariant": {"sku": f"A{t.id}", "prices": [{"value": value}]},
    }


@shape("products", under("results"), "title link price")
def amount_and_divisor(t):
    price = {"amount": t.price * 100, "divisor": 100, "currency_code": "USD"}
    return {"listing_id": t.id, "title": t.title, "url": t.link, "price": price}


@shape("products", under("items"), "title price", price_currency="GBP")
def cents_told_by_the_display_string(t):
    return {"name": t.title, "price": t.price * 100, "formattedPrice": f"£{t.price:,}.00"}


@shape("products", under("products"), "title price")
def sale_price_on_some(t):
    sale = t.price if t.beds == 1 else 0
    return {"name": t.title, "regularPrice": t.price + 40 * bool(sale), "salePrice": sale}


@shape("products", under("products"), "title price")
def special_price_on_some(t):
    sale = t.price if t.beds == 1 else None
    return {"name": t.title, "price": t.price + 40 * bool(sale), "special_price": sale}


@shape(
    "products",
    lambda r: {
        "itemStacks": [
            {"title": "Results", "items": [*r[:2], {"__typename": "AdPlaceholder"}, *r[2:]]}
        ]
    },
    "title link price",
)
def price_per_unit_and_adverts(t):
    prices = {
        "unitPrice": {"price": t.price / 8, "priceString": f"${t.price / 8}/oz"},
        "wasPrice": {"price": t.price + 9},
        "currentPrice": {"price": t.price, "priceString": f"${t.price}"},
    }
    return {"__typename": "Product", "name": t.title, "canonicalUrl": t.path, "priceInfo": prices}


@shape("products", under("data", "search", "products"), "title link price image")
def everything_in_sections(t):
    return {
        "item": {
            "enrichment": {"buy_url": t.link, "images": {"primary_image_url": t.image}},
            "primary_brand": {"name": t.company, "canonical_url": f"/b/{t.id}"},
            "product_description": {"title": t.title},
        },
        "price": {"reg_retail": t.price + 20, "current_retail": t.price},
    }


@shape("products", under("results", available_filters=FACETS), "title link price", brand="Acme")
def attributes_with_ids(t):
    return {
        "title": t.title,
        "original_price": t.price + 30,
        "price": t.price,
        "permalink": t.link,
        "installments": {"quantity": 12, "amount": t.price / 12},
        "attributes": [
            {"id": "BRAND", "name": "Marca", "value_id": "95", "value_name": "Acme"},
            {"id": "MODEL", "name": "Modelo", "value_id": None, "value_name": f"M{t.id}"},
        ],
    }


@shape("products", lambda r: {"d": json.dumps(r)}, "title price")
def json_within_a_string(t):
    return {"ItemName": t.title, "UnitPrice": t.price, "ShippingPrice": 4.5}


@shape("products", lambda r: {f"-Nx{at}{at}{at}k": v for at, v in enumerate(r)}, "title price")
def object_keyed_by_ids(t):
    return {"title": t.title, "price": t.price}


@shape("products", lambda r: {"stock": {v["slug"]: v for v in r}}, "title price")
def object_keyed_by_slugs(t):
    return {"slug": t.slug, "title": t.title, "cost": f"£{t.price}"}


@shape(
    "products",
    lambda r: {
        "sections": [
            {"type": "recommendations", "items": [v | {"title": "Other"} for v in r * 2]},
            {"type": "grid", "items": r},
        ]
    },
    "title price",
)
def sections_of_a_layout(t):
    return {"title": t.title, "price": t.price}


@shape("products", under("results"), "title link price")
def names_of_several_things(t):
    return {
        "artistName": t.company,
        "collectionName": f"Best of {t.location}",
        "trackName": t.title,
        "artistViewUrl": f"https://site.example/artist/{t.id}",
        "trackViewUrl": t.link,
        "trackPrice": t.price,
    }


@shape("real-estate", under("properties"), "link price beds", price_period="week")
def address_as_the_title(t):
    return {
        "bedrooms": t.beds,
        "bathrooms": 1,
        "summary": t.prose * 3,
        "displayAddress": f"{t.id} High Street, {t.location}",
        "price": {"amount": t.price, "frequency": "weekly", "currencyCode": "GBP"},
        "contactUrl": f"/contact?id={t.id}",
        "propertyUrl": t.path,
    }


@shape("real-estate", under("data", "home_search", "results"), "link price beds area")
def list_price_and_lot(t):
    return {
        "href": t.link,
        "last_sold_price": t.price - 300,
        "list_price": t.price,
        "price_reduced_amount": 50,
        "description": {"baths": 1, "beds": t.beds, "lot_sqft": t.area * 9, "sqft": t.area},
        "location": {"address": {"line": f"{t.id} Elm St", "city": t.location}},
    }


@shape("real-estate", under("payload", "homes"), "link price beds area")
def values_in_wrappers(t):
    return {
        "price": {"value": t.price, "level": 1},
        "pricePerSqFt": {"value": t.price // t.area, "level": 1},
        "lotSize": {"value": t.area * 7, "level": 1},
        "sqFt": {"value": t.area, "level": 1},
        "beds": t.beds,
        "streetLine": {"value": f"{t.id} Elm St", "level": 1},
        "url": t.path,
    }


@shape("real-estate", under("ads"), "title link price beds area location")
def name_and_value_pairs(t):
    pairs = [
        {"key": "rooms", "key_label": "Pièces", "value": str(t.beds), "value_label": str(t.beds)},
        {"key": "square", "key_label": "Surface", "value": "", "value_label": f"{t.area} m²"},
        {"key": "land_plot_surface", "value": "900", "value_label": "900 m²"},
    ]
    return {
        "subject": t.title,
        "body": t.prose,
        "url": t.link,
        "price": [t.price],
        "attributes": pairs[:: 1 if t.beds > 1 else -1],
        "location": {"region_id": "12", "city": t.location, "lat": 48.1},
        "owner": {"name": t.company},
    }


@shape("real-estate", under("resultListItems"), "title price beds area", "link")
def display_strings_with_no_names(t):
    shown = [f"{t.price:,} €".replace(",", "."), f"{t.area} m²", f"{t.beds} Zi."]
    return {"item": {"title": t.title, "facts": [{"label": "", "value": each} for each in shown]}}


@shape("real-estate", under("elementList"), "title link price beds area")
def title_among_suggested_texts(t):
    return {
        "price": t.price,
        "priceByArea": t.price // t.area,
        "size": t.area,
        "rooms": t.beds,
        "url": t.link,
        "description": t.prose * 3,
        "suggestedTexts": {"subtitle": t.location, "title": t.title},
    }


@shape("real-estate", under("listings"), "title price beds", price_currency="EUR")
def display_strings_with_names(t):
    shown = {"price": f"€{t.price:,} per month", "numBedrooms": f"{t.beds} Bed"}
    return {"listing": {"title": t.title, "seoTitle": f"{t.title}, to let", **shown}}


@shape("real-estate", under("results"), "title price beds area")
def nested_and_prefixed_keys(t):
    estate = {
        "title": t.title,
        "price": {"value": t.price, "currency": "EUR", "marketingType": "RENT"},
        "calculatedTotalRent": {"totalRent": {"value": t.price + 200}},
        "livingArea": t.area,
        "numberOfRooms": t.beds,
    }
    return {"@id": str(t.id), "resultlist.realEstate": estate}


@shape("cars", under("inventory"), "link price year mileage", title=lambda t: f"Used {t.title}")
def title_in_parts(t):
    return {
        "title": ["Used", t.title],
        "year": t.year,
        "link": t.path,
        "pricing": {"msrp": f"${t.price + 900:,}", "internetPrice": f"${t.price:,}"},
        "attributes": [
            {"name": "odometer", "label": "Mileage", "value": f"{t.mileage:,} miles"},
            {"name": "fuelEconomy", "label": "Economy", "value": "21/28 MPG"},
        ],
    }


@shape("cars", under("results"), "price year mileage", title=lambda t: f"{t.year} Ford Ka {t.id}X")
def no_title_but_make_and_model(t):
    return {
        "ModelYear": t.year,
        "Make": {"name": "Ford"},
        "Model": {"name": "Ka"},
        "TrimName": f"{t.id}X",
        "DealerName": t.company,
        "MonthlyPrice": 99,
        "InventoryPrice": t.price,
        "Odometer": t.mileage,
        "OdometerType": "Miles",
    }


@shape("cars", under("listings"), "title link price mileage year")
def cents_by_name(t):
    return {
        "title": t.title,
        "vipUrl": t.path,
        "priceInfo": {"priceCents": t.price * 100, "priceType": "FIXED"},
        "attributes": [
            {"key": "constructionYear", "value": str(t.year)},
            {"key": "mileage", "value": str(t.mileage)},
        ],
    }


@shape(None, under(), "title link")
def rendered_titles(t):
    return {
        "guid": {"rendered": f"https://site.example/?p={t.id}"},
        "slug": t.slug,
        "link": t.link,
        "title": {"rendered": t.title.replace(" ", "&nbsp;")},
        "excerpt": {"rendered": f"<p>{t.prose}</p>"},
        "_links": {"self": [{"href": f"https://site.example/wp-json/wp/v2/posts/{t.id}"}]},
    }


@shape(None, under("items", summary="Council calendar"), "title link")
def title_under_summary(t):
    return {
        "htmlLink": t.link,
        "description": t.prose,
        "summary": t.title,
        "location": f"Town Hall, {t.location}",
        "organizer": {"displayName": "Council calendar"},
        "start": {"dateTime": "2026-05-01T10:00:00Z"},
    }


@shape(None, under(), "title link")
def prefixed_keys(t):
    return {
        "EventId": t.id,
        "EventBodyName": t.title,
        "EventAgendaStatusName": "Final",
        "EventLocation": t.location,
        "EventAgendaFile": f"https://files.example/{t.id}.pdf",
        "EventInSiteURL": t.link,
    }


@shape(None, lambda r: {"past": [v | {"name": "Over"} for v in r * 5], "upcoming": r}, "title link")
def past_events_outnumber_the_coming(t):
    return {"name": t.title, "url": t.link, "start": "2026-05-01", "venue": {"name": t.location}}


@shape(None, under("_embedded", "events"), "title link")
def embedded_resources(t):
    venues = [{"name": f"{t.location} {n}", "url": f"{t.link}/v{n}", "id": n} for n in "123"]
    return {"name": t.title, "url": t.link, "_embedded": {"venues": venues}}


@shape(None, under("hits"), "title link")
def highlighted_copies(t):
    marked = {"title": {"value": f"<em>{t.title}</em> !"}, "url": {"value": f"{t.link}!"}}
    return {"_highlightResult": marked, "author": t.company, "title": t.title, "url": t.link}


@shape(None, lambda r: {"data": r, "included": [{"attributes": v} for v in FACETS]}, "title")
def json_api(t):
    return {"type": "node--article", "id": str(t.id), "attributes": {"title": t.title}}


@shape(None, under("features", fields=FACETS), "title", "link")
def upper_case_keys(t):
    return {"attributes": {"OBJECTID": t.id, "PROJ_NAME": t.title, "CITY": t.location}}


@shape(None, under("data", recordsTotal=6), "title")
def rows_as_arrays(t):
    return [str(t.id), t.title, t.location, "2026-05-01"]


@shape(
    "products",
    lambda r: {"columns": ["sku", "note", "name", "stock", "price"], "rows": r},
    "title price",
)
def rows_under_a_head(t):
    return [f"A{t.id}", t.prose, t.title, t.beds, t.price]


@shape(None, under("contents"), "title")
def text_in_runs(t):
    title = {"runs": [{"text": t.title}], "accessibility": {"label": f"{t.title} by someone"}}
    return {"videoRenderer": {"title": title, "ownerText": {"runs": [{"text": t.company}]}}}


@shape(None, under("message", "items"), "title link")
def title_in_an_array(t):
    return {
        "publisher": t.company,
        "container-title": ["Annals"],
        "title": [t.title],
        "URL": t.link,
    }


@shape(None, lambda r: {"monday": r[:3], "tuesday": [], "friday": r[3:]}, "title link")
def groups_under_plain_keys(t):
    return {"title": t.title, "url": t.link}


@shape(None, under("cities", page=1), "title")
def an_answer_about_what_is_usually_a_side_list(t):
    return {"name": t.title, "founded": t.year}


@shape("products", under("products"), "title price")
def a_compare_at_price_in_whole_units(t):
    return {"title": t.title, "price": t.price, "compareAtPrice": t.price + 100}
