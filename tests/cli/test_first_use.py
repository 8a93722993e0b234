"""What a new user does first: the demo, `--help`, `init`, and two more commands to an alert."""

import json
import re
import shlex
import subprocess
import sys

import pytest

from tests.support.needs import ROOT
from tests.support.newspaper import Newspaper, title_of, urlset, xml
from tests.support.processes import free_port, start_uwm, uwm, uwm_rows
from uwm.config import load_settings

RENTALS = ROOT / "examples" / "files" / "rentals.html"
EXPORT = ("export", "articles", "--to", "-")


def test_the_demo_tells_the_whole_story_and_leaves_the_users_store_alone(tmp_path):
    told = uwm("demo", cwd=tmp_path, env={"UWM_STORE_URL": f"sqlite:///{tmp_path}/mine.db"})
    assert told.stdout.count("%record") == 2
    assert '(listof 250 1 "SW7") (listof 340 2 "SW6") (listof 390 3 "SW6")' in told.stdout
    assert '(subset (setof (listof 1450 7 "SW6"))' in told.stdout
    assert told.stderr == ""
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("arguments", [["--help"], ["extract", RENTALS]])
def test_start_up_loads_nothing_heavy(arguments):
    timings = uwm(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = set(re.findall(r"\| +(\w+)$", timings, re.MULTILINE))
    assert "typer" in loaded
    assert not loaded & {"spade", "scrapy", "sqlalchemy", "dateparser"}


def test_the_shell_completes_commands_and_options():
    def complete(words):
        asked = {"_UWM_COMPLETE": "complete_bash", "COMP_WORDS": words}
        return uwm(env=asked | {"COMP_CWORD": str(words.count(" "))}).stdout.split()

    assert complete("uwm ex") == ["extract", "explain", "export"]
    assert complete("uwm extract --ru") == ["--rules"]


def test_a_traceback_comes_only_with_debug(tmp_path):
    plain = uwm("status", cwd=tmp_path, expect=2).stderr
    assert "uwm init" in plain
    assert "Traceback" not in plain
    assert "Traceback" in uwm("status", "--debug", cwd=tmp_path, expect=1).stderr


def test_a_reader_that_has_seen_enough_is_no_error():
    pages = shlex.join([str(RENTALS)] * 200)
    command = f"{sys.executable} -m uwm.cli extract {pages} -f jsonl | head -n 1"
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert json.loads(done.stdout)["title"] == "Studio off Queen's Gate"
    assert done.stderr == ""


def test_init_writes_the_papers_relation_and_overwrites_nothing(tmp_path):
    uwm("init", tmp_path / "new")
    settings = load_settings(tmp_path / "new" / "uwm.toml")
    assert settings.relation("rentals").columns == ("price", "beds", "pcode", "garden", "parking")
    assert (tmp_path / "new" / "real-estate.rules").exists()
    assert "exists already" in uwm("init", tmp_path / "new", expect=2).stderr


@pytest.mark.parametrize(("rules", "relation"), [([], "items"), (["--rules", "jobs"], "jobs")])
def test_init_names_the_relation_after_the_rules(site, tmp_path, rules, relation):
    site.routes["/list"] = RENTALS.read_text(encoding="utf-8")
    url = site.url('/list?q="${x}"')
    uwm("init", "--url", url, *rules, cwd=tmp_path)
    (source,) = load_settings(tmp_path / "uwm.toml").sources
    assert (source.relation, source.url) == (relation, url)


def test_init_writes_nothing_for_an_address_that_fails(site, tmp_path):
    assert "404" in uwm("init", "--url", site.url(), cwd=tmp_path, expect=1).stderr
    assert list(tmp_path.iterdir()) == []


def test_init_says_what_a_crawl_will_not_find(site, tmp_path):
    site.routes["/list"] = RENTALS.read_text(encoding="utf-8")
    site.routes["/robots.txt"] = "User-agent: uwm\nDisallow: /list"
    arguments = ["init", "--url", site.url("/list"), "--rules", "real-estate"]
    done = uwm(*arguments, cwd=tmp_path, env={"COLUMNS": "80"})
    assert done.stdout.splitlines()[2].split()[:3] == ["250", "1", "SW7"]
    assert "No record has a value for area" in done.stderr
    assert "robots.txt forbids" in done.stderr


def test_crawled_news_is_read_without_settings(site, tmp_path):
    site.routes["/sitemap.xml"] = xml(urlset(Newspaper(site).publish(1)))
    uwm("crawl", "--news", site.url(), "--delay", "0", cwd=tmp_path)
    for command in [("query", "(kappa (?title) (articles ?l ?title))"), EXPORT]:
        assert [row["title"] for row in uwm_rows(*command, cwd=tmp_path)] == [title_of(1)]


def test_from_init_to_an_alert_is_the_two_commands_that_it_prints(site, tmp_path):
    page = re.sub(r"<base .*>|<a .*>Next</a>", "", RENTALS.read_text(encoding="utf-8"))
    site.routes["/"] = page
    done = uwm("init", "--url", site.url(), "--rules", "real-estate", cwd=tmp_path)
    assert "Loft on Mare Street" in done.stdout
    serve, subscribe = (shlex.split(line) for line in re.findall(r"  uwm (.*)", done.stderr))

    config = tmp_path / "uwm.toml"
    text = config.read_text().replace('"15m"', '"1s"')
    config.write_text(re.sub(r"port = \d+", lambda _: f"port = {free_port()}", text))
    with start_uwm(*serve, cwd=tmp_path), start_uwm(*subscribe, cwd=tmp_path) as subscriber:
        subscriber.wait_for_line("Loft on Mare Street")
        site.routes["/"] = page.replace("/flats/106", "/flats/107").replace("Loft", "Barn")
        subscriber.wait_for_line("Barn on Mare Street")
    assert re.findall("added|removed", subscriber.output.split("Barn")[0])[-1] == "added"
