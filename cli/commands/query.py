"""uwm query"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from uwm.cli.asking import AgentJid, OwnJid, account_for, connect
from uwm.cli.options import DEFAULT_CONFIG, Config, RowFormat
from uwm.cli.output import print_rows, say
from uwm.errors import InputError
from uwm.formats import Format, Row
from uwm.formats.cells import printable


def query(
    text: Annotated[str, typer.Argument(metavar="QUERY", help="A short query, or KIF.")],
    agent: AgentJid = None,
    jid: OwnJid = None,
    sql: Annotated[bool, typer.Option("--sql", help="Print the SQL, and do not run it.")] = False,
    kif: Annotated[bool, typer.Option("--kif", help="Print the KIF, and do not run it.")] = False,
    format: RowFormat = Format.TABLE,
    config: Config = DEFAULT_CONFIG,
) -> None:
    """Answer a query from the store, or ask an agent.

    Example: uwm query "rentals where price < 400 and beds >= 2"

    Example: uwm query "(kappa (?price ?pcode) (and (rentals ?price ?beds ?pcode) (< ?price 400)))"

    Example: uwm query "(cardinality (kappa (?l) (rentals :link ?l)))" --agent uwm@localhost
    """
    if not agent:
        _from_store(text, sql, kif, format, config)
    elif sql or kif:
        flag = "--sql" if sql else "--kif"
        raise InputError(f"{flag} reads the store itself. Leave out either {flag} or --agent.")
    else:
        _from_agent(text, agent, jid, format, config)


def _from_store(text: str, sql: bool, kif: bool, format: Format, config: Path) -> None:
    from uwm.config import load_settings
    from uwm.store import open_store
    from uwm.store.answers import Answers

    settings = load_settings(config)
    with open_store(settings) as store:
        answers = Answers(store, settings.limits)
        checked = answers.check(text)
        if kif:
            print(printable(checked.text))
        if sql:
            print(printable(answers.sql(checked)))
        if kif or sql:
            return
        rows = answers.answer(checked).rows
    _print(checked.columns, [dict(zip(checked.columns, row, strict=True)) for row in rows], format)


def _from_agent(text: str, agent: str, jid: str | None, format: Format, config: Path) -> None:
    import asyncio

    from uwm.kif import read_question

    columns, account = read_question(text).columns, account_for(agent, jid, config)

    async def ask() -> None:
        async with connect(account, agent) as client:
            rows = await client.query(text)
        # A short query's columns are known only from its answer.
        _print(columns or list(rows[0] if rows else ()), rows, format)

    asyncio.run(ask())


def _print(columns: Sequence[str], rows: Sequence[Row], format: Format) -> None:
    if not print_rows(columns, rows, format):
        say("No row fits the query.")
