"""`uwm alert`"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from uwm.cli.options import DEFAULT_CONFIG, Config, RowFormat
from uwm.cli.output import print_rows, say
from uwm.errors import InputError
from uwm.formats import Format

if TYPE_CHECKING:
    from uwm.store import Store

_AT_A_GLANCE = ["name", "state", "query", "notify", "problem"]

Query = Annotated[str | None, typer.Argument(metavar="[QUERY]", help="A short query, or KIF.")]
Name = Annotated[
    str | None, typer.Option("--name", metavar="N", help="A new alert's name, or one to change.")
]
Notify = Annotated[
    list[str] | None,
    typer.Option("--notify", metavar="URL", help="An Apprise address. Repeat it for more."),
]
On = Annotated[
    list[str] | None,
    typer.Option("--on", metavar="EVENT", help="new, changed or gone. By default the first two."),
]
Pace = Annotated[
    str | None, typer.Option("--pace", metavar="TIME", help="The least time between messages.")
]
Same = Annotated[
    list[str] | None,
    typer.Option("--same", metavar="NAME", help="An attribute that two sources' copies share."),
]
Template = Annotated[
    str | None, typer.Option("--template", metavar="TEXT", help='Such as "{title} for {price}".')
]
Paused = Annotated[
    bool | None, typer.Option("--pause/--resume", help="Stop it for now, or start it again.")
]


def alert(
    query: Query = None,
    name: Name = None,
    notify: Notify = None,
    on: On = None,
    pace: Pace = None,
    same: Same = None,
    template: Template = None,
    paused: Paused = None,
    test: Annotated[bool, typer.Option("--test", help="Send a test message.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Remove it.")] = False,
    format: RowFormat = Format.TABLE,
    config: Config = DEFAULT_CONFIG,
) -> None:
    """Add, change, test or remove an alert, which `uwm serve` sends. Alone, it lists them.

    Example: uwm alert "rentals where price < 400" --notify ntfy://my-topic --name cheap --test

    Example: uwm alert --name cheap --pause
    """
    from uwm.config import load_settings
    from uwm.service.manage import Manager
    from uwm.store import open_store

    keys = {"query": query, "notify": notify, "on": on, "pace": pace, "same": same}
    keys |= {"template": template}
    given = {key: value for key, value in {**keys, "paused": paused}.items() if value is not None}
    if name is None and query is None and (given or test or remove):
        raise InputError("Give a query for a new alert, or the --name of one that exists.")
    if remove and (given or test):
        raise InputError("Give --remove with --name alone.")
    with open_store(load_settings(config)) as store:
        manager = Manager(store)
        if query and name not in [each.name for each in store.settings.alerts]:
            name = manager.add_alert({"name": name, **given}).name
            say(f"Added the alert {name}. `uwm serve` sends it.")
        elif name and given:
            manager.edit_alert(name, given)
            say(f"Changed the alert {name}.")
        elif name and remove:
            manager.remove_alert(name)
            say(f"Removed the alert {name}.")
        elif not test:
            _list(store, name, format)
        if name and test:
            manager.test_alert(name)
            say("Sent a test.")


def _list(store: "Store", name: str | None, format: Format) -> None:
    from uwm.service.alerts import alert_status, mask

    wanted = [store.settings.alert(name)] if name else store.settings.alerts
    statuses = {status.name: asdict(status) for status in alert_status(store)}
    rows = [
        statuses[each.name]
        | {"query": each.query, "notify": " ".join(mask(a.get_secret_value()) for a in each.notify)}
        for each in wanted
    ]
    more = [] if format == Format.TABLE else ["waiting", "last_sent"]
    if not print_rows(_AT_A_GLANCE + more, rows, format):
        say("There is no alert yet. `uwm alert --help` shows how to add one.")
