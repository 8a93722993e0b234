"""Listing sites that change and misbehave, and settings that watch them."""

import json
import time

from tests.support.site import Response
from uwm.config.loading import load_settings, make_settings
from uwm.crawl.runner import crawl_source
from uwm.store import open_store


def source_settings(url, tables=None, declared_in="code", **source):
    """Settings with one source that does not wait between requests."""
    tables = {"relation": [{"name": "flats"}], **(tables or {})}
    tables["crawl"] = {"backoff": "1ms", **tables.get("crawl", {})}
    source = {"name": "lettings", "relation": "flats", "url": url, "delay": "0s", **source}
    return make_settings({**tables, "source": [source]}, declared_in=declared_in)


def redirect(location):
    return Response(status=302, headers={"Location": location})


def trickle(_request):
    """A route whose answer keeps coming, a byte at a time, for longer than any test waits."""

    def drops():
        for _ in range(3000):
            yield b" "
            time.sleep(0.1)

    return Response(drops())


RULES = """\
title title
link link
number price = £{[0-9,.]*[0-9]}
number beds = {[0-9]} bed
"""
_STREETS = ["Mill Lane", "Abbey Road", "Quay Street", "Orchard Close", "Kiln Walk", "Tower Hill"]
_MENU = "".join(f'<li><a href="/{word}">{word}</a></li>' for word in ["buy", "rent", "sell", "us"])


def flat(number, **changes):
    title = f"Flat {number}, {_STREETS[number % len(_STREETS)]}"
    row = {"title": title, "href": f"/flat/{number}", "price": 300 + 7 * number}
    return {**row, "beds": 1 + number % 4, **changes}


def cards(flats):
    card = """<div class="card"><h3><a href="{href}">{title}</a></h3>
<span class="rent">£{price}</span> <span class="size">{beds} bed</span></div>"""
    return f'<div class="results">{"".join(card.format(**each) for each in flats)}</div>'


def framed(content, title="Flats to let"):
    return f"""<html><head><meta charset="utf-8"><title>{title}</title></head><body>
<nav><ul>{_MENU}</ul></nav><main><h1>{title}</h1>{content}</main>
<footer>Lettings Ltd</footer></body></html>"""


class Lettings:
    """A paged list on a Site. Change `flats`, `layout` or `overrides` at any time."""

    def __init__(self, site, count=12, per_page=4, path="/flats"):
        self.flats = [flat(number) for number in range(1, count + 1)]
        self.layout = cards
        self.per_page = per_page
        self.path = path
        self.url = site.url(path)
        self.overrides = {}
        """Routes that answer instead, by page number."""
        site.routes[path] = self._answer

    def _answer(self, request):
        number = int(request.path.partition("page=")[2] or 1)
        route = self.overrides.get(number) or self.page(number)
        return route(request) if callable(route) else route

    def page(self, number, next_href=None):
        start, end = (number - 1) * self.per_page, number * self.per_page
        if next_href is None and end < len(self.flats):
            next_href = f"{self.path}?page={number + 1}"
        pager = f'<p><a rel="next" href="{next_href}">Next</a></p>' if next_href else ""
        return framed(self.layout(self.flats[start:end]) + pager)


def write_settings(folder, sources, store_url=None, more="", rules_text=RULES):
    """Write a uwm.toml. Each source is a dict of its keys, with at least `name` and `url`."""
    (folder / "flats.rules").write_text(rules_text, encoding="utf-8")
    lines = ["[store]", f'url = "{store_url or "sqlite:///uwm.db"}"', more]
    lines += ["[[relation]]", 'name = "flats"', 'rules = ["flats.rules"]']
    for source in sources:
        keys = {"relation": "flats", "delay": "0s", "retries": 0, **source}
        lines += ["[[source]]", *(f"{key} = {_toml(value)}" for key, value in keys.items())]
    (folder / "uwm.toml").write_text("\n".join(lines), encoding="utf-8")
    return load_settings(folder / "uwm.toml")


def _toml(value):
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_toml(each)}' for key, each in value.items())} }}"
    return json.dumps(value)


class Watcher:
    """One source with its store, crawled in this process. Use it in a `with` statement."""

    def __init__(self, folder, url, store_url=None, more="", rules_text=RULES, **source):
        source = {"name": "lettings", "url": url, **source}
        self.settings = write_settings(folder, [source], store_url, more, rules_text)
        self.store = open_store(self.settings)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.store.close()

    async def crawl(self, times=1, relearn=False):
        for _ in range(times):
            entry = await crawl_source(
                self.settings.sources[0], self.settings, self.store, relearn=relearn
            )
        return entry

    @property
    def prices(self):
        """The stored flats, as {title: price}."""
        return prices(self.store)

    @property
    def status(self):
        return self.store.sources.status()[0]

    def changed_since(self, revision):
        return "flats" in self.store.changed_relations(revision, self.store.revision())


def prices(store):
    rows = list(store.history.rows("flats"))
    found = {row["title"]: row["price"] for row in rows}
    assert len(found) == len(rows), "a flat is stored twice"
    return found


def listed(lettings):
    return {each["title"]: float(each["price"]) for each in lettings.flats}
