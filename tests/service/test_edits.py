"""Edits of the settings and rules files, while a process has the store open."""

import os
import pickle

import pytest

from tests.support.processes import wait_for
from uwm.config import load_settings
from uwm.service.manage import Manager
from uwm.store import open_store

SETTINGS = """
[[relation]]
name = "flats"
rules = ["flats.rules"]

[[source]]
name = "north"
relation = "flats"
url = "https://north.example/"
rules = ["north.rules"]
"""


def write(path, text):
    """Write a file as if some time ago, so that it is read at once."""
    path.write_text(text)
    os.utime(path, (0, path.stat().st_mtime - 10))


@pytest.fixture
def config(tmp_path):
    write(tmp_path / "flats.rules", "money price")
    write(tmp_path / "north.rules", "number price = {[0-9]+} guineas")
    write(tmp_path / "uwm.toml", SETTINGS)
    return tmp_path / "uwm.toml"


def test_an_edit_of_the_settings_or_rules_is_taken_up(store, config):
    assert not store.live.refresh()
    write(config.with_name("flats.rules"), "money price\nboolean garden")
    assert store.live.refresh()
    assert "garden" in store.table("flats").c
    write(config, SETTINGS.replace('"north"', '"renamed"') + "paused = true")
    assert store.live.refresh()
    assert store.settings.source("renamed").paused
    write(config, config.read_text() + "\n# only a comment")
    assert not store.live.refresh()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("uwm.toml", SETTINGS + "every = 15m", "line 11"),
        ("uwm.toml", '[store]\nurl = "sqlite:///other.db"', "Restart UWM"),
        ("uwm.toml", None, "is gone"),
        ("flats.rules", "string price = x", "has no `number price`"),
        ("north.rules", "number price = (", "north.rules, line 1"),
    ],
)
def test_a_bad_edit_is_reported_once_and_the_last_good_settings_stay(
    store, config, caplog, name, text, message
):
    good, path = store.settings, config.with_name(name)
    before = path.read_text()
    path.unlink() if text is None else write(path, text)
    wait_for(lambda: store.live.refresh() or store.live.problems)
    assert store.settings is good
    assert good.rules_for(good.source("north"))[0].find("5 guineas")
    store.live.refresh()
    assert caplog.text.count(message) == 1
    write(path, before)
    wait_for(lambda: store.live.refresh() or not store.live.problems)


def test_an_edit_that_the_store_refuses_is_a_bad_one(store, config):
    write(config, SETTINGS.replace('rules = ["north.rules"]', ""))
    write(config.with_name("flats.rules"), "string price = x")
    assert not store.live.refresh()
    assert "as a number" in store.live.problems[0]


def test_a_file_that_is_still_being_written_is_left_alone(store, config, monkeypatch):
    monkeypatch.setattr("uwm.store.live._SETTLING_SECONDS", 3600)
    config.write_text("")
    assert not store.live.refresh()
    assert store.sources.status(removed=True)[0].state == "new"


def test_a_file_that_appears_later_is_taken_up(config):
    config.unlink()
    with open_store(load_settings(config, create=True)) as store:
        Manager(store).add_source({"name": "added", "url": "https://added.example/"})
        write(config, SETTINGS)
        assert store.live.refresh()
        assert [each.name for each in store.settings.sources] == ["north", "added"]


def test_another_process_can_start_from_the_last_good_settings(store, config):
    Manager(store).add_source({"name": "added", "url": "https://added.example/"})
    write(config, "broken")
    with open_store(pickle.loads(pickle.dumps(store.settings))) as child:
        child.live.refresh()
        assert child.settings.sources == store.settings.sources
        assert len(child.live.problems) == 1
