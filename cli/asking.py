"""What `query` and `subscribe` share: the options that reach an agent, and the client for them."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from uwm.cli.options import DEFAULT_CONFIG
from uwm.errors import InputError

if TYPE_CHECKING:
    from uwm.agents import Client
    from uwm.agents.xmpp.account import Account

AgentJid = Annotated[
    str | None,
    typer.Option("--agent", metavar="JID", help="Ask this agent over XMPP, and not the store."),
]
OwnJid = Annotated[
    str | None,
    typer.Option(
        "--jid",
        metavar="JID",
        help="Log in as this account, with $UWM_CLIENT_PASSWORD. "
        "The server, port and ca_file are those under \\[xmpp], if there are settings.",
    ),
]

# Locally these are bad input, and so they are when an agent says them.
_LIMITS = {"query-too-large", "too-many-rows", "row-too-large", "timeout"}


def account_for(agent: str, jid: str | None, config: Path) -> "Account":
    """The settings say where the server of their own domain is. Others are found by DNS."""
    from uwm.agents.xmpp.account import LOOPBACK, Account, parse_jid
    from uwm.config import load_settings
    from uwm.config.service import XmppSettings

    has_settings = config != DEFAULT_CONFIG or config.exists()
    xmpp = load_settings(config).xmpp if has_settings else XmppSettings()
    jid = jid or f"client@{parse_jid(agent).domain}"
    password = os.environ.get("UWM_CLIENT_PASSWORD")
    is_ours = parse_jid(jid).domain == parse_jid(xmpp.jid).domain
    if is_ours and not xmpp.server:
        # Anyone local may register on the embedded server, so a password guards nothing there.
        return Account(jid, password or jid, LOOPBACK, xmpp.port, verify=False)
    if not password:
        raise InputError(f"Set $UWM_CLIENT_PASSWORD to the password of {jid}, or choose --jid.")
    if is_ours:
        return Account(jid, password, xmpp.server, xmpp.port, xmpp.ca_file, verify=True)
    return Account(jid, password)


@asynccontextmanager
async def connect(account: "Account", agent: str) -> AsyncIterator["Client"]:
    from dataclasses import asdict

    from uwm.agents import Client, RequestError
    from uwm.agents.acl.reasons import PERFORMATIVE_OF

    try:
        async with Client(**asdict(account), agent=agent) as client:
            yield client
    except RequestError as error:
        if error.code in _LIMITS or PERFORMATIVE_OF.get(error.code) == "not-understood":
            raise InputError(error.text) from error
        raise
