import json
import logging
from datetime import timedelta

import pytest

from uwm.config import load_settings
from uwm.config.logs import start_logging
from uwm.errors import InputError

RELATION = '[[relation]]\nname = "rentals"\nrules = ["real-estate"]\n'
SOURCE = f'{RELATION}[[source]]\nname = "a"\nrelation = "rentals"\nurl = "https://a.example/"\n'


@pytest.fixture
def load(tmp_path):
    def load(text, **how):
        (tmp_path / "uwm.toml").write_text(text, **({"encoding": "utf-8"} | how))
        return load_settings(tmp_path / "uwm.toml")

    return load


def test_an_empty_file_gives_the_defaults_beside_it(load, tmp_path):
    settings = load("")
    assert settings.store.url == f"sqlite:///{tmp_path}/uwm.db"
    assert (settings.xmpp.jid, settings.xmpp.port) == ("uwm@localhost", 5222)
    assert set(settings.relations) == {"articles", "sources"}


@pytest.mark.parametrize(
    ("written", "seconds"), [("15m", 900), ("1h30m", 5400), ("2 Days", 172800), ("500ms", 0.5)]
)
def test_durations(load, written, seconds):
    assert load(f'{SOURCE}every = "{written}"').source("a").every == timedelta(seconds=seconds)


def test_a_source_may_never_be_due(load):
    assert load(f'{SOURCE}every = "never"').source("a").every is None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_notepad(load, encoding):
    assert load(SOURCE, encoding=encoding, newline="\r\n") == load(SOURCE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'{SOURCE}evry = "1h"', "source a, evry: unknown key. Did you mean every?"),
        ("[stor]", "Did you mean store?"),
        ("[xmpp]\nprot = 1", "xmpp.prot: unknown key. Did you mean port?"),
        (f'{SOURCE}every = "soon"', "source a, every: expected a duration"),
        (f"{SOURCE}every = 15m", 'line 8, column 11.*go in "quotes"'),
        ("[xmpp]\njid = “a@b”", "line 2.*straight quotes"),
        ("[xmpp]\nport =\xa01", "line 2.*invisible character"),
        ('[source]\nname = "a"', r"\[\[source\]\]"),
        ('[[source]]\nname = "a"', "source a, relation: this key is required"),
        (SOURCE.replace('n = "rentals"', 'n = "rental"'), "source a: .*Did you mean rentals?"),
        (SOURCE.replace("https", "file"), "source a, url: expected an address"),
        (f'{SOURCE}key = ["prise"]', "Did you mean price?"),
        (f'{SOURCE}rules = ["cars"]', "has no `number year`"),
        (f'{SOURCE}wrapper = "gone.wrapper"', "there is no file"),
        (f'{RELATION}columns = ["bed"]', "Did you mean beds?"),
        (RELATION * 2, "are named rentals"),
        ('[[relation]]\nname = "articles"', "built in"),
        ("[crawl]\nworkers = true", "needs PostgreSQL"),
        ('[limits]\npage_size = "big"', "limits.page_size: expected a size"),
        (f'{SOURCE}proxy = "${{UWM_UNSET}}"', "UWM_UNSET is not set"),
    ],
)
def test_mistakes_name_the_place_and_the_fix(load, text, message):
    with pytest.raises(InputError, match=message.replace("?", r"\?")):
        load(text)


def test_a_sources_rules_override_its_relations(load, tmp_path):
    (tmp_path / "a.rules").write_text(r"number price = {\d+} guineas")
    settings = load(f'{SOURCE}rules = "a.rules"')
    assert settings.rules_for(settings.source("a"))[0].find("5 guineas")[0].text == "5"
    assert settings.relation("rentals").rules[0].find("5 guineas") == []


@pytest.fixture
def log():
    root = logging.getLogger()
    handlers, level = root.handlers[:], root.level
    yield logging.getLogger("uwm.test")
    root.handlers, root.level = handlers, level
    logging.getLogger("uwm").setLevel(logging.NOTSET)
    logging.captureWarnings(False)


def test_secrets_come_from_the_environment_and_stay_out_of_logs(load, log, monkeypatch, capsys):
    monkeypatch.setenv("UWM_STORE_URL", "postgresql://uwm:first-secret@db/uwm")
    monkeypatch.setenv("TOKEN", "second-secret")
    settings = load(f'{SOURCE}headers = {{ Authorization = "${{TOKEN}}" }}')
    assert settings.source("a").headers["Authorization"].get_secret_value() == "second-secret"
    start_logging(settings)
    log.info("%s with second-secret", settings.store.url)
    assert capsys.readouterr().err.endswith("postgresql://***@db/uwm with ***\n")
    assert "-secret" not in repr(settings)


def test_an_event_is_one_line(load, log, capsys):
    start_logging(load(""))
    log.warning("a\nb\x1b[2J")
    assert capsys.readouterr().err.endswith("warning a\\nb\\x1b[2J\n")
    start_logging(load('[log]\nformat = "json"'))
    log.warning("a\nb")
    assert json.loads(capsys.readouterr().err)["message"] == "a\nb"
