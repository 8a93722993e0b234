"""`uwm serve` as a process: from an empty folder, through edits, and when a part of it dies."""

import re
import sys
from urllib.request import urlopen

import pytest

from tests.support.needs import ROOT
from tests.support.processes import Process, free_port, is_listening, start_uwm, uwm, wait_for
from uwm.config import load_settings
from uwm.config.service import DashboardSettings
from uwm.service.admin import admin_token
from uwm.service.manage import Manager
from uwm.store import Subscription, open_store

RENTALS = (ROOT / "examples" / "files" / "rentals.html").read_text(encoding="utf-8")
PAGE = re.sub(r"<base .*>|<a .*>Next</a>", "", RENTALS)


@pytest.fixture
def ports(monkeypatch):
    for name in ["XMPP", "DASHBOARD"]:
        monkeypatch.setenv(f"UWM_{name}_PORT", str(free_port()))


def states(store):
    return {row["source"]: row["state"] for row in store.history.rows("sources")}


def test_from_an_empty_folder_to_a_message_and_on_through_edits(ports, tmp_path, site, receiver):
    site.routes["/"] = site.routes["/other"] = PAGE
    config = tmp_path / "uwm.toml"
    with start_uwm("serve", cwd=tmp_path) as serve:
        link = serve.wait_for_line("?token=", timeout=120).split()[-1]
        assert serve.stdout[0].startswith("ready")
        assert uwm("dashboard", cwd=tmp_path).stdout.strip() == link
        with open_store(load_settings(config)) as store:
            manager = Manager(store)
            keys = {"name": "added", "rules": "real-estate", "every": "never", "delay": "0"}
            manager.add_source({"url": site.url(), **keys})
            manager.add_alert({"query": "rentals where price < 400", "notify": receiver.url})
            manager.crawl_now("added")
            wait_for(lambda: states(store) == {"added": "ok"}, "the first crawl")
            site.routes["/"] = PAGE.replace("£340", "£320")
            manager.crawl_now("added")
            title, body = receiver.message(1)
            assert title == "rentals: 1 changed"
            assert "£340 → £320" in body

            source = f'[[source]]\nname = "filed"\nrelation = "articles"\nurl = "{site.url()}"\n'
            config.write_text(f'[xmpp]\nmanage = "me@localhost"\n{source}paused = true')
            serve.wait_for_line("any local program can claim any name")
            assert states(store)["filed"] == "new"
            config.write_text("[xmpp\n")
            serve.wait_for_line("The last good settings stay in use")
            config.write_text(f"[dashboard]\nport = {site.port}")
            serve.wait_for_line("The last good [xmpp] and [dashboard] stay in use")
            assert states(store)["filed"] == "removed"
            config.write_text(f"[dashboard]\nport = {(port := free_port())}")
            serve.wait_for_line(f"dashboard at http://127.0.0.1:{port}")
            with urlopen(f"http://127.0.0.1:{port}/healthz") as health:
                assert health.status == 200
        assert serve.stop() == 0
    assert not is_listening(port)
    logged = "\n".join(serve.stderr)
    assert link.partition("=")[2] not in logged
    assert "s3cret" not in logged
    assert "Traceback" not in logged


def test_serve_ends_with_the_cause_when_a_part_dies(ports, tmp_path):
    program = """
import uwm.store, uwm.cli
uwm.store.Store.prune = lambda _: 1 / 0
uwm.cli.main()
"""
    with Process([sys.executable, "-c", program, "serve"], tmp_path) as serve:
        assert serve.popen.wait(120) == 1
        serve.wait_for_line("error: ZeroDivisionError")
        serve.wait_for_line("The pruning failed")


def test_serve_refuses_a_bad_alert_and_a_store_whose_file_was_left_out(ports, tmp_path, receiver):
    (config := tmp_path / "mine.toml").write_text(
        '[[relation]]\nname = "flats"\n'
        f'[[alert]]\nname = "a"\nquery = "flats where titel = 1"\nnotify = "{receiver.url}"'
    )
    error = uwm("serve", "-c", config, expect=2).stderr
    assert "alert a" in error
    assert "Did you mean title?" in error
    with open_store(load_settings(config)) as store:
        store.subscriptions.save(Subscription("me@localhost", "x", "(kappa (?t) (flats ?t))"))
    assert "has flats from a settings file" in uwm("serve", cwd=tmp_path, expect=2).stderr


def test_a_token_is_made_only_on_loopback_and_once_for_each_store():
    local = DashboardSettings()
    assert admin_token(local, "one") == admin_token(local, "one") != admin_token(local, "two")
    assert admin_token(DashboardSettings(host="0.0.0.0"), "one") is None
    assert admin_token(DashboardSettings(host="0.0.0.0", admin_token="mine"), "one") == "mine"
