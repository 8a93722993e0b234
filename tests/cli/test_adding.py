"""`uwm add`, `edit`, `remove` and `alert`, in a folder with no settings file."""

import re
import signal
import sys

import pytest
from typer.testing import CliRunner

from tests.support.needs import ROOT
from tests.support.newspaper import Newspaper, rss, xml
from tests.support.processes import Process, uwm, uwm_rows, wait_for
from tests.support.receiver import Receiver
from tests.support.site import Response
from uwm.cli.app import make_app
from uwm.config import load_settings
from uwm.errors import InputError, UwmError
from uwm.store import open_store

RENTALS = (ROOT / "examples" / "files" / "rentals.html").read_text(encoding="utf-8")
PAGE = re.sub(r"<base .*>|<a .*>Next</a>", "", RENTALS)
AGENTS = iter(["Hill & Co", "Dale Homes", "Brook Lets", "Fen & Moor", "Heath Ltd", "Marsh Bros"])
WITH_AGENTS = re.sub("</h[23]>", lambda end: f'{end[0]}<p class="by">{next(AGENTS, "")}</p>', PAGE)


@pytest.fixture
def run(tmp_path, monkeypatch, site):
    """Run a command in this process, and return what it printed."""
    monkeypatch.chdir(tmp_path)
    site.routes["/"] = site.routes["/other"] = WITH_AGENTS

    def run(*arguments):
        done = CliRunner().invoke(make_app(arguments[0]), arguments, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.output

    return run


def settings():
    with open_store(load_settings()) as store:
        return store.settings


def test_add_crawl_and_remove(run, site, tmp_path):
    shown = run("add", site.url(), "--name", "n", "--delay", "0", "-e", "agent=Dale Homes")
    assert "Marsh Bros" in shown
    assert "real-estate fits best" in shown
    uwm("crawl", cwd=tmp_path)
    rows = uwm_rows("query", "rentals where price < 300", cwd=tmp_path)
    assert [(row["price"], row["agent"]) for row in rows] == [(250, "Hill & Co")]
    assert "retired 6 rows" in run("remove", "n")
    assert settings().sources == ()


def test_add_takes_a_feed_for_a_news_source(run, site):
    site.routes["/feed"] = xml(rss(Newspaper(site).publish(1, 2, 3)))
    assert "to articles" in run("add", site.url("/feed"))


def test_add_prefers_the_users_own_relation(run, site, tmp_path):
    (tmp_path / "mine.rules").write_text("number rent = £{[0-9,]+}\ntitle title", encoding="utf-8")
    (tmp_path / "uwm.toml").write_text('[[relation]]\nname = "flats"\nrules = "mine.rules"')
    run("add", site.url())
    run("add", site.url("/other"), "--relation", "homes")
    assert [each.relation for each in settings().sources] == ["flats", "homes"]
    assert "beds" in settings().relation("homes").attributes


def test_add_refuses_what_it_cannot_check(run, site):
    with pytest.raises(InputError, match="Dale Homes"):
        run("add", site.url(), "--example", "agent=Dale Hommes")
    with pytest.raises(UwmError, match=r"(?s)404.*Nothing was added"):
        run("add", site.url("/none"))
    assert settings().sources == ()
    assert "warning" in run("add", site.url("/none"), "--rules", "jobs")


def test_edit_teaches_and_pauses(run, site):
    run("add", site.url(), "--name", "n", "--rules", "real-estate", "--no-preview")
    assert site.requests == []
    assert "Marsh Bros" in run("edit", "n", "--example", "agent=Dale Homes")
    run("edit", "n", "--pause", "--details")
    source = settings().source("n")
    assert (source.examples, source.paused, source.details) == ({"agent": "Dale Homes"}, True, True)


def test_alert_adds_tests_lists_and_removes(run, site):
    run("add", site.url(), "--rules", "real-estate", "--no-preview")
    with Receiver() as receiver:
        run("alert", "rentals where price < 400", "--notify", receiver.url, "--test")
        assert receiver.message(1)[0] == "rentals: a test"
    run("alert", "--name", "rentals", "--pause")
    listed = run("alert", "--format", "csv")
    assert "rentals,paused,rentals where price < 400,json://127.…" in listed
    run("alert", "--name", "rentals", "--remove")
    assert "no alert yet" in run("alert")


def test_init_writes_its_examples(run, site):
    assert "Marsh Bros" in run("init", "--url", site.url(), "--example", "agent=Dale Homes")
    (source,) = load_settings().sources
    assert source.examples == {"agent": "Dale Homes"}
    assert source.full_every > source.every


def test_ctrl_c_prints_no_traceback(site, tmp_path):
    def endless():
        yield b"<html>"
        wait_for(lambda: adding.popen.poll() is not None)

    site.routes["/"] = Response(endless())
    with Process([sys.executable, "-m", "uwm.cli", "add", site.url()], tmp_path) as adding:
        wait_for(lambda: site.requests)
        assert adding.stop(signal.SIGINT) == 130
    assert adding.output == ""
