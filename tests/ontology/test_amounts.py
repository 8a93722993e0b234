from dataclasses import replace

import pytest
from babel.core import get_cldr_version
from babel.numbers import format_compact_currency, format_currency

from uwm.ontology import parse_rules
from uwm.ontology.amounts import find_amounts
from uwm.ontology.cldr import cldr
from uwm.ontology.cldr.build import build_table
from uwm.ontology.currencies import currency_code, declared_currency
from uwm.ontology.locales import NO_LOCALE, page_locale
from uwm.ontology.money import read_money
from uwm.ontology.quantities import read_quantities


def money(text, language=None, url=None, rule="money price"):
    vocabulary = parse_rules(rule)[0].vocabulary
    return read_money([text], page_locale(None, language, url), vocabulary)[0]


def quantities(texts, words, language=None):
    (rule,) = parse_rules(f"quantity q = {words}")
    return read_quantities(texts, page_locale(None, language), rule.vocabulary)


@pytest.mark.parametrize(
    ("text", "language", "value"),
    [
        ("£1,250.50", "en", 1250.5),
        ("1.250 €", "en", 1250),
        ("1.299,- Kč", "cs", 1299),
        ("CHF 2'450.–", "de-CH", 2450),
        ("₹1,25,000/-", "en-IN", 125000),
        ("$.75", "en", 0.75),
        ("75¢", "en", 0.75),
        ("19€99", "fr", 19.99),
        ("1.249, 50 zł", "pl", 1249.5),
        ("$ 19 99", "en", 19.99),
        ("۲٬۴۵۰٫۷۵ تومان", "fa", 2450.75),
        ("\u200f1,450.00\xa0\u200f₪", "he", 1450),
        ("１２，８００円", "ja", 12800),
        ("12.500 KD", "en", 12.5),
        ("709,000 DT", "fr", 709),
        ("349,95", "nl", 349.95),
        ("Price: 1200", "en", 1200),
        ("Free", "en", 0),
        ("$1.2M", "en", 1200000),
        ("$1.275M", "en", 1275000),
        ("£1.1m", "en", 1100000),
        ("$2.35 million", "en", 2350000),
        ("1,2 Mio. €", "de", 1200000),
        ("45 k€", "fr", 45000),
        ("₹ 85 Lakh", "en", 8500000),
        ("₹1.2 Cr", "en", 12000000),
        ("11.7万円", "ja", 117000),
        ("1,200万円", "ja", 12000000),
        ("1億2000万円", "ja", 120000000),
        ("3억 5,000만원", "ko", 350000000),
        ("2 tỷ 500 triệu", "vi", 2500000000),
        ("Rp 1,5 M", "id", 1500000000),
        ("R$ 350 mil", "pt-BR", 350000),
        ("4,5 mil. Kč", "cs", 4500000),
        ("7,7 млн ₸", None, 7700000),
        ("$20 M size", "en", 20),
        ("$110-140k", "en", 110000),
        ("$50,000 - 60k", "en", 50000),
        ("50.000 bis 60.000 €", "de", 50000),
        ("20 - 35 €", "en", 20),
        ("Flat 2 - 450 €", "en", 450),
        ("2019 - 8.500 €", "de", 8500),
        ("2 £450", "en", 450),
        ("450 € 3 Zimmer", "de", 450),
        ("Was $80.00 Now $45.00", "en", 45),
        ("$45.00 was $80.00", "en", 45),
        ("£300 £250", "en", 250),
        ("£300 | £250", "en", 250),
        ("De R$ 99,90 por R$ 59,90", "pt-BR", 59.9),
        ("De: R$ 99,90 Por apenas: R$ 59,90", "pt-BR", 59.9),
        ("van € 99 voor € 59", "nl", 59),
        ("Reduced from £300 to £250", "en", 250),
        ("from £250 to £300", "en", 250),
        ("£300 plus £250", "en", 300),
        ("$ 12 .99", "en", 12.99),
        ("12, 99 €", "de", 12.99),
        ("£20 ex. VAT £24 inc. VAT", "en", 24),
        ("£24 Ex Tax: £20", "en", 24),
        ("20,00 € HT 24,00 € TTC", "fr", 24),
        ("Save $10 $35", "en", 35),
        ("$20 + $5 shipping", "en", 20),
        ("Free delivery £20", "en", 20),
        ("9,98 €/kg 4,99 €", "fr", 4.99),
        ("120 € Nebenkosten 590 € Kaltmiete", "de", 590),
        ("$124900 / 500ft²", "en", 124900),
        ("-20% 16,00 €", "fr", 16),
    ],
)
def test_a_price_is_what_a_person_reads(text, language, value):
    assert money(text, language).value == value


@pytest.mark.parametrize(
    "text",
    [
        "Price on request",
        "€ 14,50 pro m²",
        "Call 0800 123 456",
        "15.08.2017",
        "50% off",
        "3 seasons",
        "+ £3.99 postage",
        "Free shipping on orders over $49",
        "9" * 400,
    ],
)
def test_what_is_no_price_is_missing(text):
    assert money(text, "en") is None


@pytest.mark.parametrize(
    ("text", "language", "url", "currency"),
    [
        ("$5", "en", "https://shop.com.au/", "AUD"),
        ("$5", "en-US", "https://shop.ca/", "CAD"),
        ("$5", "en", "https://shop.com/en-nz/a", "NZD"),
        ("$5", "en", "https://au.shop.com/", "AUD"),
        ("$5", None, "https://shop.com/", "USD"),
        ("$5", "de", None, "USD"),
        ("$5", "es", "https://shop.com/", None),
        ("$5", "en", "https://shop.example/", None),
        ("$5", None, None, None),
        ("$ 5 MXN", "es", None, "MXN"),
        ("US $5", "en-CA", None, "USD"),
        ("UP TO $5", "en-AU", None, "AUD"),
        ("5 kr", "sv", None, "SEK"),
        ("kr. 5", "da", None, "DKK"),
        ("5 kr", "en", None, None),
        ("¥5", "zh-CN", None, "CNY"),
        ("¥5", "ja", None, "JPY"),
        ("5元", "zh-Hant", None, "TWD"),
        ("Rs. 5", "en", "https://shop.pk/", "PKR"),
        ("R 139 900", "en", "https://cars.co.za/", "ZAR"),
        ("5 рублей", None, None, "RUB"),
        ("5 р.", "ru", "https://shop.by/", "BYN"),
        ("5 złotych", "pl", None, "PLN"),
        ("5 euros", "en", None, "EUR"),
        ("5 ر.س", "ar", None, "SAR"),
        ("5-15 Lacs", "en", None, "INR"),
        ("349,95", "nl", "https://shop.nl/", "EUR"),
        ("349,95", "nl", "https://shop.com/", None),
        ("5000 تومان", "fa", "https://shop.ir/", None),
    ],
)
def test_the_locale_settles_the_currency(text, language, url, currency):
    assert money(text, language, url).currency == currency


def test_the_user_and_the_markup_overrule_the_address():
    assert page_locale("en-CA", "en", "https://shop.com.au/").currency == "CAD"
    stated = declared_currency('<meta itemprop="priceCurrency" content="SGD">')
    assert currency_code("$", replace(NO_LOCALE, stated_currency=stated)) == "SGD"
    assert declared_currency('[{"currency":"USD"},{"currency":"EUR"}]') is None


def test_a_bare_number_has_the_currency_of_its_column():
    assert [each.currency for each in read_money(["5 zł", "7"])] == ["PLN", "PLN"]


@pytest.mark.parametrize("text", ["84 500 km", "ALL 5", "16 ft", "925 Sterling", "Model R 5"])
def test_units_and_words_are_not_currencies(text):
    assert [amount.sign for amount in find_amounts(text, page_locale("en-GB"))] == [""]


@pytest.mark.parametrize(
    ("text", "language", "period"),
    [
        ("£350 pw", "en", "week"),
        ("£1,250 pcm", "en", "month"),
        ("£900 per calendar month", "en", "month"),
        ("$57 - $67 an hour", "en", "hour"),
        ("£30k p.a.", "en", "year"),
        ("£450 per day", "en", "day"),
        ("Monthly rent: $900", "en", "month"),
        ("3 000 € brut/mois", "fr", "month"),
        ("€ 1.550 /mnd", "nl", "month"),
        ("15 € pro Stunde", None, "hour"),
        ("80 000 ₽ в месяц", "ru", "month"),
        ("月給25万円", "ja", "month"),
        ("220 TWD / 小時", "zh", "hour"),
        ("$20 next day delivery", "en", None),
        ("$20 | 3 per week", "en", None),
    ],
)
def test_periods(text, language, period):
    assert money(text, language).period == period


def test_a_rule_named_after_another_sum_seeks_it():
    text = "Was $80 Now $45, shipping $5"
    rules = ["money price", "money old_price", "money shipping"]
    assert [money(text, rule=rule).value for rule in rules] == [45, 80, 5]
    assert money("$3 $1.50/kg", rule='money per_kilo = "kg"').value == 1.5


def test_what_cldr_writes_in_each_territory_is_read_back():
    wrong = []
    tags = "en_US de_DE fr_FR fr_CH pt_BR es_MX es_CO pl_PL ru_RU uk_UA tr_TR sv_SE nb_NO cs_CZ"
    tags += " hu_HU ro_RO he_IL ar_EG ar_SA hi_IN bn_BD th_TH vi_VN id_ID ja_JP ko_KR zh_CN en_ZA"
    for tag in tags.split():
        locale = page_locale(None, tag)
        texts = {
            format_currency(
                1234567, locale.currency, locale=tag, numbering_system="default"
            ): 1234567,
            format_compact_currency(
                25_000_000, locale.currency, locale=tag, fraction_digits=1
            ): 25e6,
        }
        for text, value in texts.items():
            if read_money([text], locale) != [(value, locale.currency, None)]:
                wrong.append((tag, text, read_money([text], locale)))
    assert wrong == []


def test_the_table_is_what_its_script_builds():
    if f"CLDR {get_cldr_version()} " not in cldr()["credit"]:
        pytest.skip("this Babel has another version of CLDR than the table")
    assert build_table() == cldr()


@pytest.mark.parametrize(
    ("text", "words", "value"),
    [
        ("3", "bed", 3),
        ("2 baths", "bed", None),
        ("£300", "bed", None),
        ("2 baths 3 beds", "bed", 3),
        ("Baths 2 Beds 3", "bed", 3),
        ("Baths: 2 Beds: 3", "bed", 3),
        ("3 double bedrooms", "bedroom", 3),
        ("2-3 beds", "bed", 2),
        ("590 € Kaltmiete, 2,0 Zimmer", "Zimmer", 2),
        ("3½ Zimmer", "Zimmer", 3.5),
        ("2-комнатная, 54 м²", "комнат", 2),
        ("Appartement T3 65 m2", "T", 3),
        ("Appartement T3 65 m2", "m²", 65),
        ("2013-06-01T19:00", "T", None),
        ("2F 54 m²", "F", None),
        ("2 kg 1.5 L", "l", 1.5),
        ("3室2厅 89㎡", "m²", 89),
        ("1,250 sq. ft.", "sq ft", 1250),
        ("60 - 85 m²", "m²", 60),
        ("4.950 €/m² 100 m²", "m²", 100),
        ("Grundstück 540 m², Wohnfläche 120 m²", 'm² except "Grundstück"', 120),
        ("540 m² Grundstück 120 m² Wohnfläche", 'm² except "Grundstück"', 120),
        ("Grundstück 540 m²", 'm² except "Grundstück"', None),
        ("5,1 l/100 km 84.500 km", "km", 84500),
        ("45k miles", "mile", 45000),
        ("85 тыс. км", "км", 85000),
        ("3.5万km", "km", 35000),
        ("-5 °C", "°C", -5),
    ],
)
def test_a_quantity_is_the_number_beside_its_word(text, words, value):
    assert quantities([text], words) == [value]


def test_a_column_settles_three_digits_after_a_mark():
    assert quantities(["1.125 kg", "2.5 kg"], "kg") == [1.125, 2.5]
    assert quantities(["84.532 km", "950 km"], "km", "en") == [84532, 950]
    assert quantities(["1,125 kg"], "kg", "de") == [1.125]
