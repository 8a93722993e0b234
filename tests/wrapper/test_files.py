"""Wrapper files: written by hand, edited, saved in odd ways, damaged, and from older releases."""

from pathlib import Path

import pytest

from tests.support import paper
from tests.support.layouts import RULES, cards, flats, site
from uwm.errors import InputError
from uwm.ontology import parse_rules
from uwm.wrapper import learn, load_wrapper, parse_wrapper

PAGE = site(cards(flats(6)))
TEXT = str(learn([PAGE], RULES))
ROWS = learn([PAGE], RULES).extract(PAGE)


@pytest.mark.parametrize("directive", ["%record C\n", ""], ids=["named", "by the paper's score"])
def test_a_hand_written_grammar_reads_the_papers_page(directive):
    wrapper = parse_wrapper(directive + paper.GRAMMAR, parse_rules(paper.RULES))
    assert wrapper.extract(paper.PAGE) == paper.TABLE


def test_the_file_is_what_runs():
    assert parse_wrapper(TEXT.replace("(card)", "(other)"), RULES).extract(PAGE) == []
    lines = [line for line in TEXT.splitlines() if not line.startswith("%field title")]
    moved = parse_wrapper("\n".join(["%field title = p", *lines]), RULES)
    assert [row["title"] for row in moved.extract(PAGE)] == [flat.note for flat in flats(6)]


@pytest.mark.parametrize("name", ["a_b", "w-[3px]", "x(1)", 'q"t', "any", "ε", "a|b#c", "名前"])
def test_any_class_name_survives_the_file(name):
    escaped = name.replace('"', "&quot;")
    page = PAGE.replace('"card"', f'"{escaped}"').replace('"results"', f'"{escaped}s"')
    wrapper = learn([page], RULES)
    read = parse_wrapper(str(wrapper), RULES)
    assert (str(read), read.extract(page)) == (str(wrapper), ROWS)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_notepad_is_read(tmp_path, encoding):
    path = tmp_path / "flats.wrapper"
    path.write_text(f"# mine\n\n{TEXT}", encoding=encoding, newline="\r\n")
    assert load_wrapper(path, RULES).extract(PAGE) == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no production"),
        ("%uwm 3\nA -> any", r"(?s)line 1.*Upgrade"),
        ("%recrod A\nA -> any", "Did you mean record"),
        ("%record B\nA -> any", "must name a production"),
        ("A -> any Itme\nItem -> any", r"(?s)column 10.*Did you mean Item"),
        ("A -> tr any", "needs its /tr"),
        ("A -> tr td /tr /td", "expected /td"),
        ("A -> <tr>", "this is HTML"),
        ("A -> A tr /tr | ε", "Repeat at the end"),
        ("%field price = td:0\nA -> any", r"(?s)line 1.*counting starts at 1"),
        ("%uwm 2\n%field price = b#rent\nA -> any", r"(?s)column 17.*write \[id=rent\]"),
        (TEXT[: TEXT.index("Record ->")], "Record"),
        ("".join(f"A{n} -> A{n + 1} A{n + 1}\n" for n in range(40)) + "A40 -> node", "too large"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_file_names_the_place_and_the_cause(text, message):
    with pytest.raises(InputError, match=message) as refusal:
        parse_wrapper(text, RULES, "flats.wrapper")
    assert "flats.wrapper" in str(refusal.value)


def test_a_wrapper_of_format_1_opens_whole():
    path = Path(__file__).with_name("format-1.wrapper")
    wrapper = load_wrapper(path, RULES)
    assert wrapper.extract(PAGE) == ROWS
    assert (list(wrapper.positions), wrapper.usual) == (["title", "link", "price"], ("price",))
