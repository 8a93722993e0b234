"""What a release stored opens whole in this one."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from tests.support.stores import column, counts, flat, listing, settings_for
from uwm.agents.acl.conversation import Conversation
from uwm.store import open_store
from uwm.store.answers import Answers
from uwm.wrapper import parse_wrapper


def test_a_store_of_format_1(tmp_path):
    with closing(sqlite3.connect(tmp_path / "uwm.db")) as database:
        database.executescript(Path(__file__).with_name("format-1.sql").read_text("utf-8"))
    settings = settings_for("sqlite:///uwm.db", tmp_path)
    with open_store(settings) as store:
        assert column(store, "price") == [20, 102, 103, 109]
        assert column(store, "title", "articles") == ["Rents"]
        assert list(store.sources.seen("paper", ["https://p.example/a"])) == ["https://p.example/a"]

        wrapper = parse_wrapper(store.sources.wrapper("north").text)
        assert len(wrapper.extract(store.sources.last_page("north").html)) == 4

        [subscription] = store.subscriptions.all()
        assert Conversation.restore(subscription.reply).peer == "ann@localhost/desk"
        answers = Answers(store, settings.limits)
        query = answers.check(subscription.query)
        change = answers.change(query, subscription.revision, store.revision())
        assert (change.added, change.removed) == ([(20,), (109,)], [(10,)])

        # Records keep their identity, and the third has been missed once already.
        first = flat(1, 20, garden=True, listed=datetime(2026, 5, 1, tzinfo=UTC))
        same = listing([first, flat(2, query="?id=Ö")])
        assert counts(store.commit_listing(settings.source("north"), same)) == (0, 0, 1)
        assert counts(store.load("flats", [flat(9)])) == (0, 0, 0)
