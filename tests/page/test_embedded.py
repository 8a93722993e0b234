import base64
import html
import json
from urllib.parse import quote

import pytest

from uwm.page import parse_page
from uwm.page.data import objects_in
from uwm.page.embedded import data_named, embedded_data, linked_data

HOMES = [{"name": "Café's", "price": 250}, {"name": "Loft", "price": 250}]
DATA = {"homes": HOMES}
TEXT = json.dumps(DATA)


def script(code, attributes=""):
    return f"<script {attributes}>{code}</script>"


def flight(*rows):
    """Next.js cuts its stream anywhere, even within a string."""
    stream = "".join(rows)
    parts = (stream[:40], stream[40:])
    return "".join(script(f"self.__next_f.push([1,{json.dumps(part)}])") for part in parts)


APOLLO = {
    "ROOT_QUERY": {'homes({"page":1})': [{"__ref": "Home:1"}, {"type": "id", "id": "Home:2"}]},
    "Home:1": HOMES[0],
    "Home:2": HOMES[1],
}
FLATTENED = [{"name": 4, "price": 5}, "Café's", 250, {"name": 7, "price": 5}, "Loft"]
ROUTER = [{"_1": 2}, "homes", [3, 8], {"_4": 5, "_6": 7}, "name", "Café's", "price", 250]
ROUTER += [{"_4": 9, "_6": 7}, "Loft"]
ASTRO = {"homes": [1, [[0, {key: [0, value] for key, value in home.items()}] for home in HOMES]]}

FORMS = {
    "Next.js": ("__NEXT_DATA__", script(TEXT, 'id="__NEXT_DATA__" type="application/json"')),
    "in a comment": ("script", script(f"<!--{TEXT}-->", 'type="application/json"')),
    "assignment": ("__STATE__", script(f"var a = 1; window.__STATE__ = {TEXT}; run();")),
    "subscript": ("app-state", script(f'window["app-state"]={TEXT}')),
    "argument": ("start", script(f"app.start({TEXT})")),
    "JSON.parse": ("state", script(f"window.state = JSON.parse({json.dumps(TEXT)});")),
    "single quotes": (
        "s",
        script("s = JSON.parse('" + TEXT.replace("\\", "\\\\").replace("'", "\\'") + "')"),
    ),
    "percent-encoded": ("s", script(f's = JSON.parse(decodeURIComponent("{quote(TEXT)}"))')),
    "base64": ("s", script(f's = JSON.parse(atob("{base64.b64encode(TEXT.encode()).decode()}"))')),
    "JavaScript": (
        "s",
        script(
            "const s = {homes: [ // it's sorted\n {name: 'Caf\\xe9\\'s', price: 250,},"
            '{"name": `Loft`, price: 250}], a: undefined, b: !0, c: void 0, d: new Date(1)};'
        ),
    ),
    "attribute": ("@data-page", f'<div data-page="{html.escape(TEXT)}"></div>'),
    "textarea": ("init", f'<textarea id="init">{html.escape(TEXT)}</textarea>'),
    "Angular": ("app-state", script(TEXT.replace('"', "&q;"), 'id="app-state" type="text/json"')),
    "Apollo": ("__APOLLO_STATE__", script(f"window.__APOLLO_STATE__={json.dumps(APOLLO)}")),
    "Nuxt 2": (
        "__NUXT__",
        script(
            'window.__NUXT__=(function(a,b,c,d){b.name="Loft";b.price=a;'
            'return {a:"a;",data:[{homes:[{name:c,price:a},b]}],e:d}}(250,{},"Café\'s",void 0));'
        ),
    ),
    "Nuxt 3": (
        "__NUXT_DATA__",
        script(json.dumps([["Reactive", 1], {"homes": 2}, [3, 6], *FLATTENED]), "id=__NUXT_DATA__"),
    ),
    "React Router": (
        "__reactRouterContext",
        script(
            f"window.__reactRouterContext.streamController.enqueue({json.dumps(json.dumps(ROUTER))})"
        ),
    ),
    "Astro": ("@props", f'<astro-island props="{html.escape(json.dumps(ASTRO))}"></astro-island>'),
    "flight": (
        "__next_f",
        flight(
            '1:I[57,[],"Grid"]\n',
            "a:T7,Café's",
            'b:{"all":[{"name":"Loft","price":250}]}\n',
            '0:["$","main",null,{"children":["$","$L1",null,',
            '{"homes":[{"name":"$a","price":250},"$b:all:0"],"sort":"$undefined"}]}]\n',
        ),
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_embedded_data_is_found_and_found_again_by_its_name(form):
    name, markup = FORMS[form]
    page = parse_page(f"<html><body><p>Loading</p>{markup}</body></html>")
    [found] = embedded_data(page)
    assert found.name == name
    assert [each["homes"] for each in objects_in(found.data) if "homes" in each] == [HOMES]
    assert data_named(page, name) == [found.data]


@pytest.mark.parametrize("form", FORMS)
def test_cut_off_data_is_passed_over(form):
    markup = FORMS[form][1]
    for end in range(len(markup)):
        page = parse_page(f"<p>Loading</p>{markup[:end]}")
        assert all(isinstance(each.data, dict | list) for each in embedded_data(page))


THING = {"@type": "Product", "name": "Tea & cake"}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(THING),
        json.dumps([THING]),
        json.dumps({"@context": "https://schema.org", "@graph": [THING]}),
        html.escape(json.dumps(THING)),
        f"//<![CDATA[\n{json.dumps(THING)};\n//]]>",
        '{"@type": "Product", // a note\n "name": "Tea & cake",}',
    ],
)
def test_linked_data_is_read_as_sites_write_it(text):
    broken = script("{oops", 'type="application/ld+json"')
    assert linked_data(parse_page(broken + script(text, 'type="application/LD+json"'))) == [THING]


def test_references_that_lead_in_a_circle_end():
    cache = {"ROOT_QUERY": {"home": {"__ref": "A"}}, "A": {"name": "Loft", "self": {"__ref": "A"}}}
    assert parse_page(json.dumps(cache)).data == {
        "ROOT_QUERY": {"home": {"name": "Loft", "self": None}}
    }


def test_references_cannot_make_a_short_text_into_endless_data():
    doubling = [["Reactive", 1], *([at + 2, at + 2] for at in range(50)), "x"]
    assert len(json.dumps(parse_page(json.dumps(doubling)).data)) < 10_000_000


def test_code_is_not_taken_for_data():
    code = "var a = {b: function () { return alert('x') }}; if (a) { c: while (1) {} }" * 200
    found = [each.data for each in embedded_data(parse_page(script(code)))]
    assert not any("alert" in key for data in found for each in objects_in(data) for key in each)
