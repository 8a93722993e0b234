"""`uwm edit`"""

from typing import Annotated, Any

import typer

from uwm.cli.adding import Delay, Details, Every, Preview, RenderPages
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
from uwm.errors import InputError
from uwm.formats import Format


def edit(
    name: Annotated[str, typer.Argument(metavar="NAME", help="As `uwm status` shows it.")],
    url: Annotated[str | None, typer.Option("--url", metavar="U", help="A new address.")] = None,
    rules: RuleSets = None,
    example: Examples = None,
    every: Every = None,
    delay: Delay = None,
    details: Details = None,
    item: Item = None,
    render: RenderPages = None,
    paused: Annotated[
        bool | None, typer.Option("--pause/--resume", help="Stop its crawls, or start them again.")
    ] = None,
    preview: Preview = True,
    format: RowFormat = Format.TABLE,
    config: Config = DEFAULT_CONFIG,
) -> None:
    """Change a source that a command, the dashboard or an agent added.

    A new --example joins its others, once the page has been seen to show it.

    Example: uwm edit example.org --every 5m --example "price=£350"
    """
    from uwm.config import load_settings
    from uwm.service.manage import Manager
    from uwm.store import open_store

    keys: dict[str, Any] = {"url": url, "rules": rules or None, "every": every, "delay": delay}
    keys |= {"details": details, "item": item, "render": render, "paused": paused}
    given = {key: value for key, value in keys.items() if value is not None}
    examples = parse_examples(example)
    if not given and not examples:
        raise InputError("Say what to change, as in --every 5m or --pause.")
    with open_store(load_settings(config)) as store:
        manager = Manager(store)
        if examples:
            given["examples"] = manager.stored_keys("source", name).get("examples", {}) | examples
        source, settings = manager.draft_edit(name, given)
        # Only a crawl sends a POST or a login.
        if preview and examples and not (source.body or source.headers or source.cookies):
            from uwm.cli.listings import open_page
            from uwm.cli.preview import show_records

            page = open_page(source.url, None, source.encoding, source.render)
            # The record that an earlier example came from may have gone by now.
            taught = source.model_copy(update={"examples": examples})
            show_records(page, taught, settings.rules_for(source), format)
        manager.edit_source(name, given)
    say(f"Changed {name}.")
