"""What any SQL tool sees."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.needs import ROOT
from tests.support.stores import RULES, flat, settings_for
from uwm.config.loading import make_settings
from uwm.store import Cursor, open_store, schema

HISTORY = "SELECT price, valid_from, valid_to FROM flats_history ORDER BY valid_from, price"


def sql(store, statement):
    with store.write() as connection:
        result = connection.exec_driver_sql(statement)
        return result.all() if result.returns_rows else None


def test_history_has_each_version_with_its_times_also_after_pruning(store, crawl, tmp_path):
    store.cursors.set("flats", "out", Cursor(crawl([flat(1, 10), flat(2, 50)]).revision))
    crawl([flat(1, 20), flat(2, 50)])
    crawl([flat(1, 30), flat(2, 50), flat(3, 60)])

    ten, fifty, twenty, thirty, sixty = sql(store, HISTORY)
    assert fifty.valid_from == ten.valid_from < ten.valid_to == twenty.valid_from
    assert twenty.valid_to == thirty.valid_from == sixty.valid_from
    assert fifty.valid_to is thirty.valid_to is None
    forgetful = settings_for(store.settings.store.url, tmp_path, store={"keep_history": "0.001ms"})
    with open_store(forgetful) as pruner:
        pruner.prune()
    assert sql(store, HISTORY) == [fifty, thirty, sixty]
    crawl([flat(1, 30), flat(2, 40), flat(3, 60)])
    rows = sql(store, HISTORY)
    assert rows[0] == (50, fifty.valid_from, rows[-1].valid_from)


@pytest.mark.parametrize(
    "theirs", ["TABLE flats_history (x text)", "VIEW flats_history AS SELECT 1 AS x"]
)
def test_the_user_s_own_table_or_view_keeps_its_name(store, store_url, tmp_path, theirs):
    sql(store, "DROP VIEW flats_history")
    sql(store, f"CREATE {theirs}")

    with open_store(settings_for(store_url, tmp_path, RULES + "boolean lift")) as later:
        assert sql(later, "SELECT x, lift FROM flats_history, flats") == []


def test_a_relation_takes_the_name_of_a_history_view(store, store_url, settings):
    relations = [{"name": name, "rules": ["jobs"]} for name in ["flats_history", "flats"]]
    with open_store(make_settings({"store": {"url": store_url}, "relation": relations})) as later:
        later.load("flats_history", [{"title": "Mine"}])

    with open_store(settings) as without_it:
        assert sql(without_it, "SELECT title FROM flats_history") == [("Mine",)]


def test_the_user_s_views_on_ours_outlast_a_change_of_rules(store, crawl, store_url, tmp_path):
    crawl([flat(1, 10, garden=True)])
    sql(store, "CREATE VIEW mine AS SELECT flats.price FROM flats, flats_history")
    settings = settings_for(store_url, tmp_path, RULES.replace("boolean garden", "boolean lift"))

    with open_store(settings) as later:
        assert sql(later, "SELECT mine.price, lift FROM mine, flats") == [(10, None)]
        with later.write(), open_store(settings) as again:
            assert again.id == later.id


def test_named_datatypes_are_stored_as_the_plain_ones(store_url, tmp_path):
    plain = "number price = {[0-9]+}\nnumber beds = {[0-9]}\nstring town = {.+}\n"
    with open_store(
        settings_for(store_url, tmp_path, plain + "number price_period = {[0-9]}")
    ) as store:
        store.load("flats", [{"price": 1, "beds": 2, "town": "Ely", "price_period": 7}])

    named = settings_for(store_url, tmp_path, "money price\nquantity beds\ncolumn town")
    with open_store(named) as store:
        assert sql(store, "SELECT price, beds, town, price_currency FROM flats") == [
            (1, 2, "Ely", None)
        ]
        assert "price_period" not in store.relations["flats"].attributes


def test_the_manual_s_sql_gives_what_it_promises(store_url):
    def home(number, price, beds):
        return flat(number, price, beds=beds)

    manual = (ROOT / "docs" / "store.md").read_text(encoding="utf-8")
    cheaper, average = re.findall(r"^```sql\n(.*?)^```", manual, re.MULTILINE | re.DOTALL)
    tables = {
        "store": {"url": store_url},
        "relation": [{"name": "rentals", "rules": ["real-estate"]}],
    }
    with open_store(make_settings(tables)) as store:
        store.load("rentals", [home(1, 500, 1), home(2, 600, 1), home(3, 700, 2), home(4, 800, 2)])
        store.load("rentals", [home(1, 400, 1), home(5, 1000, 2)])
        with store.write() as connection:
            long_ago = datetime.now(UTC) - timedelta(days=8)
            connection.execute(schema.revisions.update().values(time=long_ago))
        store.load("rentals", [home(2, 550, 1), home(3, 750, 2), home(4, 700, 2), home(5, 900, 2)])
        store.load("rentals", [home(2, 500, 1), home(5, 1100, 2)])
        if store.dialect == "postgresql":
            ours, theirs = re.search(r"write `(.*?)` in place of `(.*?)`", manual).groups()
            cheaper = cheaper.replace(theirs, ours)

        assert [row[:3] for row in sql(store, cheaper)] == [
            ("Flat 2", 600, 500),
            ("Flat 4", 800, 700),
        ]
        assert sql(store, average) == [(1, 2, 450), (2, 3, 850)]
