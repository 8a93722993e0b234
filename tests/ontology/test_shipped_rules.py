import pytest

from uwm.ontology import Relation, load_rules
from uwm.ontology.locales import NO_LOCALE
from uwm.ontology.money import read_money
from uwm.ontology.numbers import read_number
from uwm.ontology.quantities import read_quantities

CASES = {
    "real-estate": [
        ("2 bed flat, SW6 4QP, £1,250 pcm", {"price": 1250, "beds": 2, "pcode": "SW6"}),
        ("4.950 €/m² 495.000,00 € 3,5 Zimmer 100 m²", {"price": 495000, "beds": 3.5, "area": 100}),
        ("10115 Berlin, mit Garten", {"pcode": "10115", "garden": True, "price": None}),
        ("nahe Kindergarten, Stellplatz", {"garden": False, "parking": True}),
        ("Appartement T3 Lyon (69003) 1 150 €", {"beds": 3, "pcode": "69003", "price": 1150}),
        ("1012 AB Amsterdam € 450.000 k.k.", {"pcode": "1012 AB", "price": 450000}),
        ("3 pokoje 1 250 zł", {"beds": 3, "price": 1250}),
        ("CHF 2'450.– 4 locali", {"price": 2450, "beds": 4}),
        ("3 rum 2 995 000 kr", {"price": 2995000, "beds": 3}),
        (
            "$1.2M 4 bd 3 ba 2,100 sqft Austin, TX 78701",
            {"beds": 4, "area": 2100, "pcode": "78701"},
        ),
        ("3 BHK 1,450 sq.ft. ₹ 85 Lakh", {"price": 8500000, "beds": 3, "area": 1450}),
        ("11.7万円 管理費 8000円 2LDK 54.2m²", {"price": 117000, "beds": 2, "area": 54.2}),
        ("2-комн. кв., 54 м², 80 000 ₽/мес.", {"price": 80000, "beds": 2, "area": 54}),
        ("3 quartos, 80 m², R$ 450 mil", {"price": 450000, "beds": 3, "area": 80}),
    ],
    "jobs": [
        ("£45k - £55k, Remote", {"salary": 45000, "remote": True, "part_time": False}),
        ("50.000 bis 60.000 € Teilzeit", {"salary": 50000, "part_time": True}),
        ("12 000 – 18 000 PLN praca zdalna", {"salary": 12000, "remote": True}),
        ("$2,000 bonus, $28 an hour", {"salary": 28}),
        ("年収400万円～600万円 リモート可", {"salary": 4000000, "remote": True}),
    ],
    "cars": [
        ("199 €/Monat 18.990 € 03/2019", {"price": 18990, "year": 2019}),
        ("5,1 l/100 km 84.500 km Diesel", {"mileage": 84500, "fuel": "Diesel"}),
        ("£2000 2012 Automatic 90,000 miles", {"price": 2000, "year": 2012, "automatic": True}),
        ("12 miles away, 45k miles, 180 km/h", {"mileage": 45000}),
        ("2019年 3.5万公里 ¥8.5万", {"year": 2019, "mileage": 35000, "price": 85000}),
    ],
    "products": [
        ("9,98 €/kg 4,99 € livraison gratuite", {"price": 4.99, "free_shipping": True}),
        ("₹1,25,000 Out of stock", {"price": 125000, "sold_out": True}),
        ("1 299,- Kč", {"price": 1299}),
        ("39,500원 무료배송", {"price": 39500, "free_shipping": True}),
    ],
}
POSITIONS = {
    "real-estate": "price beds pcode garden parking area title link image text",
    "jobs": "title link salary remote part_time text",
    "cars": "title link price year mileage fuel automatic image text",
    "products": "title link price free_shipping sold_out image text",
}


def value(rule, text):
    found = rule.find(text)
    if rule.datatype == "boolean" or not found:
        return bool(found) if rule.datatype == "boolean" else None
    if rule.datatype == "money":
        return read_money([text], NO_LOCALE, rule.vocabulary)[0].value
    if rule.datatype == "quantity":
        return read_quantities([text], NO_LOCALE, rule.vocabulary)[0]
    return read_number(found[0].text) if rule.datatype == "number" else found[0].text


@pytest.mark.parametrize(
    ("name", "text", "expected"), [(name, *case) for name in CASES for case in CASES[name]]
)
def test_adverts_in_several_languages(name, text, expected):
    rules = [rule for rule in load_rules(name) if rule.name in expected]
    assert {rule.name: value(rule, text) for rule in rules} == expected


@pytest.mark.parametrize("name", POSITIONS)
def test_the_released_positions_stand(name):
    relation = Relation.from_rules("r", load_rules(name))
    assert relation.columns == tuple(POSITIONS[name].split())
    assert "location" in relation.added
