"""`uwm add`"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

import typer

from uwm.cli.adding import Delay, Details, Every, Preview, RenderPages, suggest_relation
from uwm.cli.options import (
    DEFAULT_CONFIG,
    Config,
    Examples,
    Item,
    RowFormat,
    RuleSets,
    parse_examples,
)
from uwm.cli.output import say
from uwm.errors import InputError, UwmError
from uwm.formats import Format

if TYPE_CHECKING:
    from uwm.config import Settings
    from uwm.service.manage import Manager


def add(
    url: Annotated[str, typer.Argument(metavar="URL", help="A page of results, or of one item.")],
    name: Annotated[
        str | None, typer.Option("--name", metavar="N", help="By default, the site's host.")
    ] = None,
    relation: Annotated[
        str | None,
        typer.Option(
            "--relation", metavar="R", help="Its table, new or not. articles is for news."
        ),
    ] = None,
    rules: RuleSets = None,
    example: Examples = None,
    every: Every = None,
    delay: Delay = None,
    details: Details = None,
    item: Item = None,
    render: RenderPages = None,
    allow_private: Annotated[
        bool, typer.Option("--allow-private", help="Its host name is on your own network.")
    ] = False,
    preview: Preview = True,
    format: RowFormat = Format.TABLE,
    config: Config = DEFAULT_CONFIG,
) -> None:
    """Show what a page lists, and add it as a source. It needs no settings file.

    Without --rules or --relation, it takes the rules that fit the page.

    Example: uwm add https://example.org/flats --every 15m --example "agent=Hill & Co"
    """
    from uwm.config import load_settings
    from uwm.service.manage import Manager
    from uwm.store import open_store

    keys = {"url": url, "name": name, "relation": relation, "rules": rules or None, "item": item}
    keys |= {"every": every, "delay": delay, "details": details, "render": render}
    given = {
        **keys,
        "examples": parse_examples(example) or None,
        "allow_private": allow_private or None,
    }
    with open_store(load_settings(config, create=True)) as store:
        manager = Manager(store)
        if preview:
            given |= _preview(manager, store.settings, given, format)
        source = manager.add_source(given)
    say(f"Added {source.name} to {source.relation}. `uwm serve` or `uwm crawl` crawls it.")


def _preview(
    manager: "Manager", settings: "Settings", keys: Mapping[str, Any], format: Format
) -> dict[str, str]:
    """Show the page's records, and return the keys that the page suggests."""
    from uwm.cli.listings import open_page
    from uwm.cli.preview import show_records
    from uwm.ontology.relations import ARTICLES
    from uwm.wrapper.suggesting import is_feed

    source, _ = manager.draft_source(keys)
    if source.is_news:
        return {}
    is_decided = keys["rules"] or (keys["relation"] and source.relation in settings.relations)
    try:
        page = open_page(source.url, None, None, source.render)
    except InputError:
        raise
    except UwmError as error:
        if source.examples or not (keys["rules"] or keys["relation"]):
            advice = "Nothing was added. To add it unseen, give --rules and --no-preview."
            raise UwmError(f"{error}\n{advice}") from error
        say(f"warning: {error}")
        return {}
    if is_feed(page) and not (keys["rules"] or keys["relation"]):
        say("This is a feed or a sitemap. Crawls will store the articles that it leads to.")
        return {"relation": ARTICLES.name}
    suggested = {}
    if not is_decided:
        suggested = suggest_relation(page, {} if keys["relation"] else settings.relations)
    source, settings = manager.draft_source({**keys, **suggested})
    show_records(page, source, settings.rules_for(source), format)
    if "rules" in suggested:
        say(f"The rule set {suggested['rules']} fits best. --rules chooses another.")
    return suggested
