"""uwm subscribe"""

from typing import Annotated

import typer

from uwm.cli.asking import AgentJid, OwnJid
from uwm.cli.options import DEFAULT_CONFIG, Config, RowFormat
from uwm.errors import InputError
from uwm.formats import Format


def subscribe(
    query: Annotated[
        str | None, typer.Argument(metavar="QUERY", help="A short query, or KIF.")
    ] = None,
    agent: AgentJid = None,
    jid: OwnJid = None,
    name: Annotated[
        str | None,
        typer.Option("--id", metavar="ID", help="Name it, so that the next run goes on from here."),
    ] = None,
    cancel: Annotated[
        bool, typer.Option("--cancel", help="End the subscription that --id names.")
    ] = False,
    notify: Annotated[
        list[str] | None,
        typer.Option(
            "--notify",
            metavar="URL",
            envvar="UWM_NOTIFY",
            help="Also send changes to this Apprise address (mail, Telegram, ntfy...).",
        ),
    ] = None,
    pace: Annotated[
        float,
        typer.Option("--pace", metavar="SECONDS", min=0, help="The pause between notifications."),
    ] = 10,
    format: RowFormat = Format.TABLE,
    config: Config = DEFAULT_CONFIG,
) -> None:
    """Print a query's result, and then its changes as they come.

    Each row has `_change` (added or removed) and `_revision`.

    Example: uwm subscribe "rentals where price < 400" --id flats

    Example: uwm subscribe "(kappa (?s ?state) (sources ?s ?state))" --notify ntfy://my-topic
    """
    from uwm.cli.stopping import exit_when_stopped, run_until_stopped

    exit_when_stopped()
    from uwm.cli.subscribing import feeds, follow

    feed = feeds.agent_feed(agent, jid, config) if agent else feeds.store_feed(config)
    if cancel and name:
        run_until_stopped(follow.cancel(feed, name))
    elif query and not cancel:
        run_until_stopped(follow.follow(feed, query, name, notify or [], pace, format))
    else:
        raise InputError("Give a query to subscribe to, or --cancel with the --id of one to end.")
