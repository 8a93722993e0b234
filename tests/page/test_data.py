import html
import json

import pytest

from uwm.errors import InputError, LimitError
from uwm.page import parse_page, visible_text

ROWS = [{"name": "Café <b>", "price": 2.5}, {"name": "Tea", "price": None}]
TEXT = json.dumps(ROWS, ensure_ascii=False)
ESCAPED = html.escape(TEXT, quote=False)
LINES = "\r\n".join(map(json.dumps, ROWS))

FORMS = {
    "plain": TEXT.encode(),
    "indented": json.dumps(ROWS, indent=2).replace("\n", "\r\n").encode(),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "UTF-16": TEXT.encode("utf-16"),
    "JSON Lines": f"\n{LINES}\r\n\r\n".encode(),
    "JSONP": f"/**/jQuery1_2({TEXT});\n".encode(),
    "guarded JSONP": f"typeof cb === 'function' && cb( {TEXT} )".encode(),
    "Angular's guard": f")]}}',\n{TEXT}".encode(),
    "an endless loop": f"for (;;);{TEXT}".encode(),
    "another": f"while(1);{TEXT}".encode(),
    "a trailing comma": TEXT.replace("null}", "null,},").encode(),
    "a comment": f"// saved on Monday\n{TEXT}".encode(),
    "fenced": f"```json\n{TEXT}\n```\n".encode(),
    "encoded twice": json.dumps(TEXT).encode(),
    "saved from Chrome": (
        f'<html><head><meta charset="utf-8"></head><body><pre>{ESCAPED}</pre>'
        '<div class="json-formatter-container"></div></body></html>'
    ).encode(),
    "saved from Edge": f'<body><div hidden="true">{ESCAPED}</div><div>1 [</div></body>'.encode(),
    "saved from Firefox": f'<body><div id="content"><div id="json">{ESCAPED}</div></div>'.encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_json_is_read_however_it_was_sent_or_saved(form):
    assert parse_page(FORMS[form]).data == ROWS


@pytest.mark.parametrize(
    "text",
    [
        "<p>{}</p>",
        "[1] A footnote <b>first</b>",
        f"<h1>Example</h1><pre>{ESCAPED}</pre>",
        "<pre>{ not JSON at all }</pre>",
    ],
)
def test_html_that_resembles_json_stays_html(text):
    assert parse_page(text).data is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT[:-12], "cut off at line 1"),
        ('{"results": [{"name": "Te', "cut off"),
        ('{"results": [', "cut off"),
        ("{", "cut off"),
        (f"callback({TEXT}", "cut off"),
        (f"{LINES}\n" + '{"name": ', "cut off at line 3"),
        ('{"results": [\n{"a": 1} {"a": 2}]}', "broken at line 2, column 10"),
        ("{'results': [1, 2, 3]}", "broken at line 1, column 2"),
        (TEXT + "<br>Warning: out of memory", "broken .* before '<br>Warning"),
        ("null", "just null"),
        ('{"error": "Rate limit exceeded"}', "reports an error .'Rate limit exceeded'"),
        ('{"error": {"code": 403, "message": "No key"}, "items": []}', "an error .'No key'"),
        ('{"errors": [{"message": "Bad field"}], "data": null}', "an error .'Bad field'"),
        ('{"success": false, "results": []}', "reports an error"),
        ('{"status": "FAILED", "msg": "busy", "data": {"list": []}}', "an error .'busy'"),
        ('{"statusCode": 503, "hits": []}', "reports an error"),
        ('{"n": ' + "9" * 5000 + "}", "thousands of digits"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_json_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_page(text)


@pytest.mark.parametrize(
    "answer",
    [
        {"error": None, "errors": [], "results": []},
        {"error": {"code": 0, "message": "ok"}, "status": 200, "results": []},
        {"errorCode": "0", "success": True, "results": []},
        {"errors": [{"message": "One picture is missing"}], "data": {"results": ROWS}},
    ],
)
def test_an_answer_that_only_mentions_errors_is_read(answer):
    assert parse_page(json.dumps(answer)).data == answer


@pytest.mark.parametrize("depth", [401, 900, 200_000])
@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}")])
def test_nesting_past_the_limit_is_refused(depth, opening, closing):
    with pytest.raises(LimitError, match="400 deep"):
        parse_page(opening * depth + "1" + closing * depth)


def test_nesting_up_to_the_limit_is_read():
    page = parse_page("[" * 400 + json.dumps("[" * 900) + "]" * 400)
    assert isinstance(page.data, list)
    assert page.root.tag == "html"


def test_the_tree_has_keys_as_classes_and_html_in_place():
    answer = {"hits": [{"a b": "x &amp; y\0\ud800", "n": 2}], "more": "<a href='/2'>Next</a>"}
    page = parse_page(json.dumps(answer), "https://shop.example/api")
    assert page.root.xpath("//ul[@class='hits']/li/*[@class='a-b']/text()") == ["x & y"]
    assert page.link(page.root.find(".//a").get("href")) == "https://shop.example/2"
    assert page.at("https://other.example/").data == answer


def test_content_is_not_left_in_the_head_of_a_page_with_no_body_tag():
    page = parse_page("<!doctype html><meta charset=utf-8><title>x</title><main><p>Flat</p></main>")
    assert visible_text(page.root.find("body")) == "Flat"
