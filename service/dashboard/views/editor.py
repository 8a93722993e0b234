"""Adding or editing a source: its page beside the table that it gives, until it is saved."""

import asyncio
import re
from dataclasses import replace
from http import HTTPStatus
from typing import Any

from aiohttp import web

from uwm.config import Settings, Source
from uwm.errors import InputError, UwmError
from uwm.ontology import Datatype, attributes_of
from uwm.ontology.relations import ARTICLES, BUILT_IN
from uwm.ontology.rule_sets import shipped_rule_sets
from uwm.page import Page, needs_browser
from uwm.service.dashboard.access import SCRAPED_PAGE_HEADERS
from uwm.service.dashboard.context import Service, field_of, number_in
from uwm.service.dashboard.previews import PageTable, Preview
from uwm.service.dashboard.templating import redirect, render, segment
from uwm.service.dashboard.views.relations import shown_attributes
from uwm.wrapper import learn
from uwm.wrapper.boxes import box_page
from uwm.wrapper.fields import ListedColumn
from uwm.wrapper.suggesting import is_feed, suggest_rule_set

_NEWS = "news"
_ITEM = {"item": True, "list": False}
_FETCHED_BY = ("url", "render", "body")
_ROWS_SHOWN = 50


def begin(service: Service, request: web.Request) -> web.Response:
    """Fetch an address, and read it with the rule set that fits it."""
    preview = _fetched(service, Preview({"url": _address(request)}))
    return _kept(service, _read(service, _with_suggested_rules(preview)))


def begin_edit(service: Service, request: web.Request) -> web.Response:
    """Fetch a stored source's page afresh."""
    name = request.match_info["name"]
    preview = _fetched(service, Preview(service.manager.stored_keys("source", name), editing=name))
    return _kept(service, _read(service, preview))


def show(service: Service, request: web.Request) -> web.Response:
    """The editor. `column` and `record` name a value that was clicked."""
    return _editor(service, request, service.previews.get(request.match_info["id"]))


def page(service: Service, request: web.Request) -> web.Response:
    """The fetched page with its records boxed, and each value a link back to the editor."""
    preview = service.previews.get(request.match_info["id"])
    if not preview.page or not preview.table:
        raise InputError("No page has been read.")
    wrapper, columns = preview.table.wrapper, preview.table.columns

    def link(column: ListedColumn, record: int) -> str:
        return f"/previews/{preview.id}?column={column.name}&record={record}"

    html = box_page(preview.page, wrapper, columns=columns, link=link)
    return web.Response(text=html, content_type="text/html", headers=SCRAPED_PAGE_HEADERS)


def update(service: Service, request: web.Request) -> web.Response:
    """Take a form of the editor. Only `save` stores anything."""
    old = service.previews.get(request.match_info["id"])
    action = field_of(request, "action")
    if action in ("teach", "forget"):
        new = _read(service, replace(old, keys=old.keys | {"examples": _examples(old, request)}))
        if new.problem and action == "teach":
            return _editor(service, request, old, new.problem)
        return _kept(service, new)
    new = replace(old, keys=_keys(old, request))
    if action == "save":
        try:
            source = _save(service, new)
        except InputError as error:
            return _editor(service, request, new, str(error))
        service.previews.drop(new.id)
        return redirect(f"/sources/{segment(source.name)}")
    if not old.page or any(old.keys.get(key) != new.keys.get(key) for key in _FETCHED_BY):
        new = _fetched(service, new)
        if not (new.editing or new.keys.get("rules") or new.keys.get("relation")):
            new = _with_suggested_rules(new)
    return _kept(service, _read(service, new))


def _address(request: web.Request) -> str:
    typed = field_of(request, "url")
    return typed if "://" in typed or " " in typed else f"https://{typed}"


def _keys(preview: Preview, request: web.Request) -> dict[str, Any]:
    """Return the preview's keys with the form's laid over them. None stands for the default."""
    keys = preview.keys | {
        "url": _address(request),
        "item": _ITEM.get(field_of(request, "item")),
        **{key: field_of(request, key) or None for key in ("name", "relation", "every")},
        **{key: bool(field_of(request, key)) or None for key in ("details", "render")},
    }
    if preview.editing:
        keys |= {key: preview.keys[key] for key in ("name", "relation")}
    rules = field_of(request, "rules")
    if rules == _NEWS:
        only_for_listings = dict.fromkeys(("rules", "examples", "item", "details"))
        return keys | only_for_listings | {"relation": ARTICLES.name}
    if keys["relation"] == ARTICLES.name and not preview.editing:
        keys["relation"] = None
    # A source's own rule files have no entry in the menu, and stay unless a set is chosen.
    return keys if rules == "kept" else keys | {"rules": [rules] if rules else None}


def _examples(preview: Preview, request: web.Request) -> dict[str, str]:
    examples = dict(preview.keys.get("examples") or {})
    typed = field_of(request, "new_name") or field_of(request, "attribute")
    name = re.sub(r"[\s-]+", "_", typed.lower())
    if field_of(request, "action") == "forget":
        return {key: value for key, value in examples.items() if key != name}
    value = field_of(request, "value")
    return {key: it for key, it in examples.items() if it != value} | {name: value}


def _draft(service: Service, preview: Preview) -> tuple[Source, Settings]:
    if preview.editing:
        return service.manager.draft_edit(preview.editing, preview.keys)
    return service.manager.draft_source(preview.keys)


def _save(service: Service, preview: Preview) -> Source:
    if preview.editing:
        return service.manager.edit_source(preview.editing, preview.keys)
    return service.manager.add_source(preview.keys)


def _fetched(service: Service, preview: Preview) -> Preview:
    from uwm.crawl.fetching import FetchError  # Scrapy takes a second to import
    from uwm.crawl.single import fetch_page

    try:
        source, settings = _draft(service, preview)
        # Somebody is waiting, and can ask again.
        fetched = asyncio.run(fetch_page(source.model_copy(update={"retries": 0}), settings))
        return replace(preview, page=fetched.page(), problem=None)
    except UwmError as error:
        is_blocked = isinstance(error, FetchError) and error.blocked
        return replace(preview, page=None, table=None, problem=str(error), is_blocked=is_blocked)


def _with_suggested_rules(preview: Preview) -> Preview:
    if preview.page and is_feed(preview.page):
        return replace(preview, keys=preview.keys | {"relation": ARTICLES.name})
    if not preview.page or not (name := suggest_rule_set(preview.page)):
        return preview
    return replace(preview, keys=preview.keys | {"rules": [name]}, suggested=name)


def _read(service: Service, preview: Preview) -> Preview:
    try:
        source, settings = _draft(service, preview)
        if not preview.page:
            return replace(preview, source=source)
        table = None if source.is_news else _table(preview.page, source, settings)
    except UwmError as error:
        return replace(preview, table=None, problem=str(error))
    return replace(preview, source=source, table=table, problem=None)


def _table(page: Page, source: Source, settings: Settings) -> PageTable:
    rules, timeout = settings.rules_for(source), settings.limits.rule_time.total_seconds()
    wrapper = learn([page], rules, examples=source.examples, item=source.item, timeout=timeout)
    rows = wrapper.extract(page, locale=source.locale, timeout=timeout)
    return PageTable(wrapper, rows, wrapper.columns(page))


def _kept(service: Service, preview: Preview) -> web.Response:
    service.previews.keep(preview)
    return redirect(f"/previews/{preview.id}")


def _editor(
    service: Service, request: web.Request, preview: Preview, mistake: str | None = None
) -> web.Response:
    table = preview.table
    rows = table.rows[:_ROWS_SHOWN] if table else []
    attributes = attributes_of(table.wrapper.rules) if table else {}
    rules = table.wrapper.rules if table else ()
    teachable = [r.name for r in rules if r.datatype not in (Datatype.BOOLEAN, Datatype.TEXT)]
    columns = {column.name: column for column in table.columns} if table else {}
    picked, record = columns.get(request.query.get("column", "")), 0
    if picked:
        record = number_in(request, "record", 0, len(picked.values) - 1)
    return render(
        request,
        "editor.html",
        HTTPStatus.BAD_REQUEST if mistake else HTTPStatus.OK,
        preview=preview,
        keys=preview.keys,
        mistake=mistake,
        rows=rows,
        attributes=[
            (name, datatype)
            for name, datatype in shown_attributes(attributes, rows)
            if datatype is not Datatype.BOOLEAN or any(row[name] for row in rows)
        ],
        teachable=teachable,
        unfound=[name for name in teachable if all(row.get(name) is None for row in rows)],
        picked=picked,
        record=record,
        needs_browser=preview.page is not None and not rows and needs_browser(preview.page),
        rule_sets=shipped_rule_sets(),
        relations=[name for name in service.settings.relations if name not in BUILT_IN],
    )
