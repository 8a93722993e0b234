import json
import shutil
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa
from lxml import etree

from tests.support.flats import flat, write_settings
from tests.support.processes import uwm
from uwm.errors import UwmError
from uwm.formats import Format
from uwm.ontology.relations import ARTICLES
from uwm.store import open_store
from uwm.store.export import (
    Folder,
    export_file,
    export_schema,
    mirror,
    news_please_fields,
    own_fields,
)

MAY = datetime(2026, 5, 3, 9, 30, tzinfo=UTC)
FLATS = [
    flat(1, title='=1+1 <b> & "é"', price=-1.125, garden=True, free=MAY),
    flat(2, price=None, beds=1e20, pcode="SW6", garden=False),
]
ARTICLE = {
    "link": "https://news.example.org/rents",
    "title": "Rents fall",
    "lead": "At last.",
    "text": "They fell.",
    "published": MAY,
    "authors": "Ann Lee; Bo Chen",
}


def values(store):
    return [row | {"_record": None} for row in store.history.rows("flats", order_by="link")]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "json", "xml"])
def test_an_export_loads_into_another_store(store, tmp_path, suffix):
    store.load("flats", FLATS)
    uwm("export", "flats", "--to", f"other/flats.{suffix}", cwd=tmp_path)
    with open_store(write_settings(tmp_path / "other")) as other:
        uwm("load", "flats", f"flats.{suffix}", cwd=tmp_path / "other")
        assert values(other) == values(store)


def test_xml_satisfies_the_schema_beside_it(store, tmp_path):
    store.load("flats", FLATS)
    uwm("export", "flats", "--to", "flats.xml", cwd=tmp_path)
    schema = etree.XMLSchema(etree.parse(tmp_path / "flats.xsd"))
    document = etree.parse(tmp_path / "flats.xml")
    schema.assertValid(document)
    assert len(document.getroot()) == 2
    for name in ["price", "garden", "free"]:
        broken = etree.parse(tmp_path / "flats.xml")
        broken.find(f"row/{name}").text = "soon"
        assert not schema.validate(broken)


def test_articles_in_the_fields_of_news_please(store, tmp_path):
    store.load("articles", [ARTICLE | {"first_seen": MAY}])
    printed = uwm("export", "articles", "--to", "-", "--news-please", cwd=tmp_path).stdout
    assert {name: value for name, value in json.loads(printed).items() if value} == {
        "authors": ["Ann Lee", "Bo Chen"],
        "date_download": "2026-05-03 09:30:00",
        "date_publish": "2026-05-03 09:30:00",
        "description": "At last.",
        "maintext": "They fell.",
        "source_domain": "news.example.org",
        "title": "Rents fall",
        "url": "https://news.example.org/rents",
    }
    fields = news_please_fields(ARTICLES)
    export_file(store.history.rows("articles"), fields, tmp_path / "a.xml", Format.XML)
    export_schema(fields, tmp_path / "a.xsd")
    etree.XMLSchema(etree.parse(tmp_path / "a.xsd")).assertValid(etree.parse(tmp_path / "a.xml"))


def test_a_failed_export_leaves_the_old_file(store, tmp_path):
    def rows():
        yield from store.history.rows("flats")
        raise OSError(28, "No space left on device")

    store.load("flats", FLATS)
    path = tmp_path / "out" / "flats.csv"
    path.parent.mkdir()
    path.write_text("old")
    with pytest.raises(UwmError, match="No space left"):
        export_file(rows(), own_fields(store.relations["flats"]), path, Format.CSV)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--to", "flats.xlsx"], "does not show a format"),
        (["--to", "out/", "--format", "csv"], "takes only JSON"),
        (["--to", "out/", "--news-please"], "describe articles"),
    ],
)
def test_bad_targets(store, tmp_path, arguments, message):
    assert message in uwm("export", "flats", *arguments, cwd=tmp_path, expect=2).stderr


def prices(folder):
    return sorted(json.loads(file.read_text())["price"] for file in folder.glob("flats-*.json"))


def send(store, folder, **options):
    report = mirror(store, own_fields(store.relations["flats"]), Folder(folder, "flats"), **options)
    return report.written, report.removed


def test_a_folder_is_sent_only_what_changed(tmp_path, store_url):
    folder = tmp_path / "out"
    with open_store(write_settings(tmp_path, store_url)) as store:
        store.load("flats", [flat(1, price=1.0), flat(2, price=2.0), flat(3, price=3.0)])
        assert "3 written" in uwm("export", "flats", "--to", "out", cwd=tmp_path).stderr
        (folder / "notes.json").write_text("mine")
        assert send(store, folder) == (0, 0)

        store.load("flats", [flat(1, price=1.0), flat(2, price=20.0), flat(4)], replace=True)
        assert send(store, folder) == (2, 1)
        assert prices(folder) == [1, 20, 250]
        assert (folder / "notes.json").read_text() == "mine"
        assert send(store, folder, everything=True) == (3, 0)


def test_a_folder_that_was_emptied_is_filled_again(store, tmp_path):
    store.load("flats", [flat(1)])
    send(store, tmp_path / "out")
    shutil.rmtree(tmp_path / "out")
    assert send(store, tmp_path / "out") == (1, 0)


def test_other_fields_rewrite_every_file(store, tmp_path):
    store.load("articles", [ARTICLE])
    for fields in [own_fields(ARTICLES), news_please_fields(ARTICLES)]:
        mirror(store, fields, Folder(tmp_path / "out", "articles"))
        [file] = (tmp_path / "out").iterdir()
        assert list(json.loads(file.read_text())) == list(fields.types)


def test_an_interrupted_export_is_put_right_by_the_next(store, tmp_path):
    class Interrupted(Folder):
        def send(self, updates):
            yield next(super().send(updates))
            raise KeyboardInterrupt

    store.load("flats", [flat(1), flat(2)])
    with pytest.raises(KeyboardInterrupt):
        mirror(store, own_fields(store.relations["flats"]), Interrupted(tmp_path / "out", "flats"))
    assert prices(tmp_path / "out") == [250]
    store.load("flats", [flat(3, price=3.0)], replace=True)
    send(store, tmp_path / "out")
    assert prices(tmp_path / "out") == [3]


def test_ctrl_c_inside_the_driver_logs_no_traceback(store, caplog):
    def interrupt(_cursor, row):
        if "Flat 1500" in row:
            raise KeyboardInterrupt
        return row

    store.load("flats", map(flat, range(2000)))
    sa.event.listen(store.engine, "checkout", lambda c, *_: setattr(c, "row_factory", interrupt))

    with pytest.raises(KeyboardInterrupt):
        list(store.history.rows("flats"))
    assert not caplog.text
