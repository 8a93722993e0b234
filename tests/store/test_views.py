"""What any SQL tool sees."""

import pytest

from tests.support.stores import RULES, flat, settings_for
from uwm.config.loading import make_settings
from uwm.store import Cursor, open_store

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
