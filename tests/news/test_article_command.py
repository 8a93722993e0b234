"""`uwm article`"""

import gzip

import pytest

from tests.support.newspaper import section, story, title_of
from tests.support.processes import uwm, uwm_rows
from uwm.cli.articles import ArticleInput, read_list
from uwm.errors import InputError


def test_files_addresses_and_standard_input(paper, site, tmp_path):
    (tmp_path / "1.html.gz").write_bytes(gzip.compress(story(1).encode()))
    (address,) = paper.publish(2)
    rows = uwm_rows("article", "1.html.gz", address, "-", stdin=section([]), cwd=tmp_path)
    assert [(row["source"], row["is_article"]) for row in rows] == [
        ("1.html.gz", True),
        (address, True),
        ("-", False),
    ]
    assert rows[1]["published"] == "2024-03-02T09:30:00Z"
    assert (rows[1]["authors"], rows[1]["link"]) == (["Ann Lee", "Bo Chan"], address)


def test_every_page_of_a_list_gets_its_row_in_order_even_a_bad_one(tmp_path):
    for number in range(12):
        (tmp_path / f"{number}.html").write_text(story(number))
    (tmp_path / "3.html").write_bytes(b"%PDF-1.7")
    (tmp_path / "5.html").unlink()
    (tmp_path / "list").write_text("".join(f"{n}.html\thttps://c.example/{n}\n" for n in range(12)))
    rows = uwm_rows("article", "--list", "list", cwd=tmp_path)
    assert [row["title"] for row in rows] == [
        None if n in (3, 5) else title_of(n) for n in range(12)
    ]
    assert rows[3]["error"].startswith("3.html: This is a PDF")
    assert rows[11]["link"] == "https://c.example/11"


def test_it_fails_if_no_page_could_be_read(tmp_path):
    assert (
        "absent.html: No such file" in uwm("article", "absent.html", cwd=tmp_path, expect=2).stderr
    )


@pytest.mark.parametrize("separator", ["\t", "  ", ",", "; "])
def test_a_list_may_be_saved_as_people_do(tmp_path, separator):
    lines = ["# saved pages", "", f"my story.html{separator}https://c.example/a,b ", "b.html\t"]
    (tmp_path / "list").write_text("\r\n".join(lines), "utf-8-sig")
    assert read_list(tmp_path / "list") == [
        ArticleInput("my story.html", "https://c.example/a,b"),
        ArticleInput("b.html"),
    ]


def test_a_line_that_is_not_understood_is_named(tmp_path):
    (tmp_path / "list").write_text("a.html\nb.html\tc.example/b\n")
    with pytest.raises(InputError, match="line 2"):
        read_list(tmp_path / "list")
