"""What a release stored opens whole in this one, and a program written for it still runs."""

import asyncio
import inspect
import pickle
import pkgutil
import shutil
import sqlite3
from contextlib import aclosing, closing
from datetime import UTC, datetime
from pathlib import Path

import psycopg
import pytest

from tests.support.processes import free_port, start_uwm
from tests.support.stores import column, counts, flat, listing, settings_for
from uwm.agents import Client
from uwm.agents.acl.conversation import Conversation
from uwm.config import load_settings
from uwm.crawl.runner import crawl_source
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


FIRST_RELEASE = Path(__file__).with_name("first_release")
QUERY = "(kappa (?t ?p ?b ?s) (homes ?p ?b :title ?t :seller ?s))"


@pytest.fixture
def upgraded(store_url, site, tmp_path, monkeypatch):
    """The settings of a folder and a store as commit cc22381 left them: see `write.py` there."""
    shutil.copytree(FIRST_RELEASE, tmp_path, dirs_exist_ok=True)
    site.routes = {f"/{page.name}": page.read_text("utf-8") for page in tmp_path.glob("*.html")}
    for name, value in {"STORE": store_url, "SITE": site.url(""), "XMPP_PORT": free_port()}.items():
        monkeypatch.setenv(name, str(value))
    kind, _, place = store_url.partition(":")
    dump = (
        (tmp_path / f"{kind}.sql").read_text("utf-8").replace("http://site.invalid", site.url(""))
    )
    if kind == "sqlite":
        with closing(sqlite3.connect(place.removeprefix("///"))) as database:
            database.executescript(dump)
    else:
        with psycopg.connect(store_url) as database:
            database.execute(dump)
            database.execute("CREATE VIEW public.mine AS SELECT title FROM public.homes")
    return load_settings(tmp_path / "uwm.toml")


def told(change):
    return [sorted(tuple(row.values()) for row in rows) for rows in (change.added, change.removed)]


async def test_a_subscriber_of_the_first_release_hears_only_of_changes_and_corrections(upgraded):
    bookmark = pickle.loads((FIRST_RELEASE / "bookmark.pickle").read_bytes())
    client = Client("ann@localhost", "secret", agent="uwm@localhost", port=upgraded.xmpp.port)

    with start_uwm("serve", cwd=upgraded.folder) as serve:
        serve.wait_for_line("ready", timeout=120)
        with open_store(upgraded) as store:
            assert [each.query for each in store.subscriptions.all()] == [QUERY]
            records = {row["title"]: row["_record"] for row in store.history.rows("homes")}
            async with (
                client,
                aclosing(client.subscribe(QUERY, id="homes", since=bookmark)) as changes,
            ):
                flat = "Mill Lane flat"
                assert told(await anext(changes)) == [
                    [(flat, 350_000, 2, 71)],
                    [(flat, 375_000, 2, 71)],
                ]
                for name in "pinned", "agent", "board":
                    crawl = await crawl_source(upgraded.source(name), upgraded, store)
                    assert (crawl.state, crawl.added, crawl.records) == ("ok", 0, 6)
                for house in "Abbey Road house", "Abbey North Road house":
                    assert told(await asyncio.wait_for(anext(changes), 60)) == [
                        [(house, 1_200_000, 5, 72)],
                        [(house, 1.2, 5, 72)],
                    ]
            rows = list(store.history.rows("homes"))

    assert {row["title"]: row["_record"] for row in rows} == records
    assert {row["price_currency"] for row in rows if row["source"] != "pinned"} == {"GBP"}


def test_a_store_of_the_first_release_gains_what_later_ones_keep(upgraded):
    with open_store(upgraded) as store, store.read() as connection:
        history = "SELECT price, valid_from, _valid_from, valid_to FROM homes_history"
        old, new = connection.exec_driver_sql(
            f"{history} WHERE title = 'Mill Lane flat' ORDER BY 3"
        )
        assert (old.price, new.price, bool(new.valid_from)) == (375_000, 350_000, False)
        assert (old.valid_to, new.valid_to) == (new._valid_from, None)
        assert connection.exec_driver_sql("SELECT count(last_success) FROM sources").scalar() == 3
        assert store.sources.first_revisions() == {"agent": 0, "board": 0, "pinned": 0}
        assert [crawl.changed for crawl in store.sources.crawls("agent")] == [1, 0]
        assert store.sources.wrapper("agent").version == 1
        assert "Mill Lane" in store.sources.last_page("agent").html

    text = upgraded.file.read_text("utf-8")
    upgraded.file.write_text(text[: text.rindex("[[source]]")], encoding="utf-8")
    with open_store(load_settings(upgraded.file)) as store:
        assert column(store, "state", "sources") == ["ok", "ok", "removed"]


def test_the_first_release_s_public_names_take_the_same_arguments():
    for line in (FIRST_RELEASE / "names.txt").read_text("utf-8").splitlines()[1:]:
        name, *written = line.split()
        module, _, path = name.partition(":")
        assert path.partition(".")[0] in pkgutil.resolve_name(module).__all__, name
        found = pkgutil.resolve_name(name)
        if not written:
            continue
        signature, names = inspect.signature(found), [each.rstrip("=") for each in written]
        positional = names[: names.index("*")] if "*" in names else names
        assert list(signature.bind_partial(*positional).arguments) == positional, name
        signature.bind_partial(**dict.fromkeys(set(names) - {"*"}))
        signature.bind(**dict.fromkeys(each for each in written if each[-1] not in "=*"))
