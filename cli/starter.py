"""The files that `uwm init` writes for a new user."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from uwm.config.loading import check_tables
from uwm.config.source import Source, relation_name_for
from uwm.errors.files import read_text
from uwm.ontology import Datatype, Rules, load_rules, with_examples
from uwm.ontology.rule_sets import MAX_RULES_BYTES, find_rule_set

_PLAIN_RULES = """\
# One rule a line: a datatype, a name, and the words or the regexp that find it, as in
#   money price
#   quantity area = "m²"|"sq ft"
#   column company = "employer"
#   boolean garden = "garden"|"yard"
title title
link link
image image
text text
"""
_EXAMPLE_URL = "https://example.org/flats"
_PAPERS_RULE_SET = "real-estate"
_PAPERS_COLUMNS = 'columns = ["price", "beds", "pcode", "garden", "parking"]'

_SETTINGS = """\
# UWM's settings. A line that starts with # shows a default or an example.
# Paths are relative to this file, and ${{NAME}} stands for an environment variable.

[store]
url = "sqlite:///uwm.db"  # or postgresql://user@host/database

[xmpp]
jid = "uwm@localhost"
port = 5222
# server = "xmpp.example.org"  # without it, `uwm serve` runs its own on loopback
# allow = ["*@example.org"]    # who may ask; without it, the agent's own domain

[dashboard]
port = 10000

# A relation is a table. Its rules say what the attributes look like on any site.
[[relation]]
name = "{relation}"
ontology = {ontology}
rules = {files}
{columns}

# A source is a site's first page of results. Add one such table for each site.
{source}
# A news site needs only its root address:
# [[source]]
# name = "post"
# relation = "articles"
# url = "https://news.example.org/"

# `uwm serve` tells you of new and changed records:
# [[alert]]
# name = "news"
# query = "{relation}"  # or with a condition: "{relation} where ..."
# notify = "ntfy://my-own-topic"
"""
_SOURCE = """\
[[source]]
name = {name}
relation = "{relation}"
url = {url}
every = "15m"  # or "never", to crawl it only with `uwm crawl`
full_every = "6h"  # crawls in between stop at the first page with nothing new
delay = "1s"  # between requests
"""


@dataclass(frozen=True)
class Starter:
    """A first set of files, by name, and the relation that they describe."""

    files: dict[str, str]
    relation: str
    rules: Rules
    source: Source | None

    @property
    def first_query(self) -> str:
        """A query for the attributes that say most about a record."""
        telling = [rule.name for rule in self.rules if rule.datatype in ("title", "link")]
        numbers = [rule.name for rule in self.rules if rule.datatype.stored is Datatype.NUMBER]
        names = [*numbers[:1], *telling] or [self.rules[0].name]
        head = " ".join(f"?{name}" for name in names)
        atom = " ".join(f":{name} ?{name}" for name in names)
        return f"(kappa ({head}) ({self.relation} {atom}))"


def make_starter(
    rule_sets: list[str], url: str | None, render: bool, examples: Mapping[str, str]
) -> Starter:
    """Return settings that watch `url`, if given, with a copy of each rule set to edit."""
    paths = [find_rule_set(name) for name in rule_sets or ([] if url else [_PAPERS_RULE_SET])]
    files: dict[str, str] = {}
    for path in paths:
        name = f"{len(files) + 1}-{path.name}" if path.name in files else path.name
        files[name] = read_text(path, MAX_RULES_BYTES)
    files = files or {"items.rules": _PLAIN_RULES}
    domain = Path(next(iter(files))).stem
    rules = load_rules(*paths)
    is_papers = rule_sets[:1] in ([], [_PAPERS_RULE_SET]) and domain == _PAPERS_RULE_SET
    relation = relation_name_for(domain)
    columns = f"# columns = {_toml([rule.name for rule in rules if not rule.extra])}"
    files["uwm.toml"] = _SETTINGS.format(
        relation=relation,
        ontology=_toml(f"{domain}-ontology"),
        files=_toml(list(files)),
        columns=f"{_PAPERS_COLUMNS if is_papers else columns}  # their order in a query",
        source=_source(relation, url, render, examples),
    )
    keys = {"name": _name(url), "relation": relation, "url": url, "render": render}
    tables = {"source": [{**keys, "examples": examples}] if url else []}
    source = next(iter(check_tables(tables, Path(), "code").source), None)
    return Starter(files, relation, with_examples(rules, examples), source)


def _name(url: str | None) -> str:
    return (urlsplit(url or _EXAMPLE_URL).hostname or "site").removeprefix("www.")


def _source(relation: str, url: str | None, render: bool, examples: Mapping[str, str]) -> str:
    table = _SOURCE.format(
        name=_toml(_name(url)), relation=relation, url=_toml(url or _EXAMPLE_URL)
    )
    table += f"{'' if render else '# '}render = true  # for a list that JavaScript builds\n"
    table += "# details = true  # also read each new record's own page\n"
    taught = ", ".join(f"{name} = {_toml(value)}" for name, value in examples.items())
    table += f"examples = {{ {taught} }}" if taught else '# examples = { agent = "Hill & Co" }'
    table += "  # what one record shows picks a column\n"
    return table if url else re.sub(r"^(?=[^#])", "# ", table, flags=re.MULTILINE)


def _toml(value: str | list[str]) -> str:
    # JSON's strings and arrays are TOML's too. `$$` keeps a `${` from naming a variable.
    return re.sub(r"\$(?=\{\w+\})", "$$", json.dumps(value, ensure_ascii=False))
