"""What a page hides, and which of its class names will last."""

import pytest

from uwm.page import Visibility, parse_page
from uwm.page.classes import is_generated, lasting_stem


def hides(css, markup):
    root = parse_page(f"<style>{css}</style>{markup}").root
    return Visibility(root).hides(root.find(".//p"))


@pytest.mark.parametrize(
    ("css", "markup"),
    [
        ("", "<p hidden>x"),
        ("", '<p style="color: red; DISPLAY : none">x'),
        ("", '<p class="price is-hidden">x'),
        ("", '<p class="sr-only">x'),
        (".none{display:none}", '<p class="a none">x'),
        ("/* {{ */ h1, #list > p.empty { display: none }", '<div id="list"><p class="empty">x'),
        ('@charset "utf-8"; .a{display:none} .open .a{display:block}', '<p class="a">x'),
    ],
)
def test_hidden(css, markup):
    assert hides(css, markup)


@pytest.mark.parametrize(
    ("css", "markup"),
    [
        ("", '<p class="hidden md:block">x'),
        ("", '<p class="overflow-hidden">x'),
        ("@media (max-width: 600px) { .a { display: none } }", '<p class="a">x'),
        (".a{display:none} @media (min-width: 600px) { .a { display: flex } }", '<p class="a">x'),
        (".a{display:none}", '<p class="a" style="display: block">x'),
        (".a::before, .a:empty, .b .a {display:none}", '<p class="a">x'),
        (".a{display:none} .a:nth-of-type(1){display:flex}", '<p class="a">x'),
        (".a{display:none} .open .a{display:block}", '<div class="open"><p class="a">x'),
    ],
)
def test_shown(css, markup):
    assert not hides(css, markup)


@pytest.mark.parametrize(
    ("name", "generated", "stem"),
    [
        ("price", False, ""),
        ("listing-card__title", False, ""),
        ("css-1x2y3z", True, ""),
        ("Card_price__a8Fz1", True, "Card_price__"),
        ("post-1234", True, "post-"),
    ],
)
def test_generated_names(name, generated, stem):
    assert (is_generated(name), lasting_stem(name)) == (generated, stem)
