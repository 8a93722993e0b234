"""A subscription keeps its meaning when the rules are edited, or ends with a failure."""

import asyncio
import sqlite3
from contextlib import aclosing, closing
from dataclasses import replace

import pytest

from tests.support.needs import ROOT
from tests.support.processes import wait_for
from tests.support.service import RULES, Service
from tests.support.stores import settings_for
from uwm.agents import Bookmark, RequestError
from uwm.agents.local import local_changes
from uwm.config import load_settings
from uwm.store import open_store
from uwm.store.answers import Answers

BY_POSITION = "(setofall ?p (rentals ?p))"
BY_NAME = "(setofall ?p (rentals :price ?p))"
NEW_RULE = "number floor = floor {[0-9]+}\n"


def edit(service, rules):
    (service.folder / "rentals.rules").write_text(rules, encoding="utf-8")


def first_change(store, kif, since=None):
    async def first():
        answers = Answers(store)
        async with aclosing(local_changes(store, answers, answers.check(kif), since)) as changes:
            return await anext(changes)

    return asyncio.run(first())


async def test_a_new_first_rule_while_serve_runs(tmp_path):
    with Service(tmp_path) as service:
        service.start()
        service.put({"name": "a", "price": 10})
        async with service.client() as uwm:
            streams = [uwm.subscribe(kif) for kif in (BY_POSITION, BY_NAME, "rentals")]
            by_position, by_name, short = streams
            before, _, first_rows = [await anext(stream) for stream in streams]
            edit(service, NEW_RULE + RULES)
            with pytest.raises(RequestError, match="changed-meaning") as failure:
                await anext(by_position)
            assert BY_NAME in failure.value.text

            # No row has changed since, so only the edit's own revision tells these two apart.
            with pytest.raises(RequestError, match="changed-meaning"):
                await anext(uwm.subscribe(BY_POSITION, since=before.revision))
            after = await anext(uwm.subscribe(BY_POSITION))
            assert after.added == [{"p": None}]

            with open_store(load_settings(service.config)) as store:
                store.load("rentals", [{"name": "b", "price": 20.0, "floor": 3.0}], key=["name"])
            assert (await anext(by_name)).added == [{"p": 20}]
            assert (await anext(short)).columns == first_rows.columns
            assert (await anext(uwm.subscribe(BY_POSITION, since=after.bookmark))).added == [
                {"p": 3}
            ]
            assert (await anext(uwm.subscribe(BY_NAME, since=before.bookmark))).added == [{"p": 20}]


async def test_a_new_first_rule_while_serve_is_down(tmp_path, prosody):
    with Service(tmp_path, prosody) as service:
        service.start()
        async with service.outsider() as asker:
            for name, kif in [("position", BY_POSITION), ("name", BY_NAME)]:
                await asker.ask(kif, "subscribe", conversation_id=name)
                await asker.hear()
            rows = service.store.subscriptions.all
            await asyncio.to_thread(
                wait_for, lambda: all(row.revision is not None for row in rows())
            )
            service.process.kill()
            edit(service, NEW_RULE + RULES)
            with open_store(load_settings(service.config)) as store:
                store.load("rentals", [{"price": 20.0, "floor": 3.0}])
            await asyncio.to_thread(service.start)
            failure, change = await asker.hear(), await asker.hear()
            assert (failure["conversation-id"], failure["performative"]) == ("position", "failure")
            assert "changed-meaning" in failure.body
            assert (change["conversation-id"], change.body) == (
                "name",
                f"(subset (setof 20) {BY_NAME})",
            )


@pytest.mark.parametrize(
    ("edits", "kif", "goes_on"),
    [
        ([RULES + NEW_RULE], BY_POSITION, True),
        ([RULES.replace("number beds", NEW_RULE + "number beds")], BY_POSITION, True),
        ([NEW_RULE + RULES, RULES], BY_POSITION, True),
        ([NEW_RULE + RULES], BY_POSITION, False),
        ([NEW_RULE + RULES], "(cardinality (setofall ?n (rentals 10 :name ?n)))", False),
        ([RULES.replace("string note", "string tip")], "(rentals ?a ?b ?c ?d ?e ?f 'x)", False),
    ],
)
def test_a_bookmark_goes_on_only_with_the_same_meaning(tmp_path, store_url, edits, kif, goes_on):
    with Service(tmp_path, store={"url": store_url}) as service:
        bookmark = first_change(service.store, kif).bookmark
    for rules in edits:
        edit(service, rules)
        with open_store(load_settings(service.config)) as store:
            first_change(store, BY_NAME)
    with open_store(load_settings(service.config)) as store:
        if goes_on:
            assert not first_change(store, kif, bookmark).reset
        else:
            with pytest.raises(RequestError, match="changed-meaning"):
                first_change(store, kif, bookmark)


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_bookmark_of_the_first_release_when_the_rules_change_with_the_upgrade(
    tmp_path, is_edited
):
    with closing(sqlite3.connect(tmp_path / "uwm.db")) as database:
        database.executescript((ROOT / "tests" / "store" / "format-1.sql").read_text("utf-8"))
    settings = settings_for("sqlite:///uwm.db", tmp_path)
    if is_edited:
        flats = settings.relations["flats"]
        first, second, *rest = flats.rules
        swapped = flats.from_rules("flats", (second, first, *rest))
        settings = replace(settings, relations={**settings.relations, "flats": swapped})
    with open_store(settings) as store:
        revision, kif = store.revision(), "(setofall ?x (flats ?x))"
        if is_edited:
            with pytest.raises(RequestError, match="changed-meaning"):
                first_change(store, kif, Bookmark(revision))
        else:
            change = first_change(store, kif, Bookmark(revision))
            assert (change.reset, change.revision) == (False, revision)
