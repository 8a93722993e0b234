import pytest

from uwm.ontology import load_rules
from uwm.ontology.numbers import read_number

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
    ],
    "jobs": [
        ("£45k - £55k, Remote", {"salary": 45, "remote": True, "part_time": False}),
        ("50.000 bis 60.000 € Teilzeit", {"salary": 50000, "part_time": True}),
        ("12 000 – 18 000 PLN praca zdalna", {"salary": 12000, "remote": True}),
    ],
    "cars": [
        ("199 €/Monat 18.990 € 03/2019", {"price": 18990, "year": 2019}),
        ("5,1 l/100 km 84.500 km Diesel", {"mileage": 84500, "fuel": "Diesel"}),
        ("£2000 2012 Automatic 90,000 miles", {"price": 2000, "year": 2012, "automatic": True}),
    ],
    "products": [
        ("9,98 €/kg 4,99 € livraison gratuite", {"price": 4.99, "free_shipping": True}),
        ("₹1,25,000 Out of stock", {"price": 125000, "sold_out": True}),
        ("1 299,- Kč", {"price": 1299}),
    ],
}


def first_value(rule, text):
    found = rule.find(text)
    if rule.datatype == "boolean" or not found:
        return bool(found) if rule.datatype == "boolean" else None
    return read_number(found[0].text) if rule.datatype == "number" else found[0].text


@pytest.mark.parametrize(
    ("name", "text", "expected"), [(name, *case) for name in CASES for case in CASES[name]]
)
def test_adverts_in_several_languages(name, text, expected):
    rules = [rule for rule in load_rules(name) if rule.name in expected]
    assert {rule.name: first_value(rule, text) for rule in rules} == expected
