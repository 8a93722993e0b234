"""The demo's steps, in the order in which it tells them."""

import asyncio
import secrets
import textwrap
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from rich.console import Console

from uwm.agents.acl.message import Message
from uwm.agents.client.inbox import Assembler, Inbox
from uwm.agents.client.session import Session
from uwm.agents.xmpp.account import LOOPBACK, Account
from uwm.agents.xmpp.connection import open_connection
from uwm.cli.demo import service, sites
from uwm.cli.output import print_rows
from uwm.config import Settings, load_settings
from uwm.errors import UwmError
from uwm.formats import Format, Row
from uwm.kif import read_question
from uwm.store import State, open_store

# Both are from Hong and Clark, "Towards a Universal Web Wrapper" (2004).
QUERY = """\
(kappa (?price ?beds ?pcode)
       (and (rentals ?price ?beds ?pcode ?garden ?parking)
            (< ?price 400)
            (or (= ?pcode 'sw6) (= ?pcode 'sw7))))"""
SUBSCRIPTION = """\
(kappa (?price ?beds ?pcode)
       (and (rentals ?price ?beds ?pcode ?garden ?parking)
            (> ?beds 5)))"""

_WIDTH = 88
_console = Console(highlight=False, markup=False, soft_wrap=True)


async def tell(folder: Path) -> None:
    """Run the whole story, keeping its settings and store in `folder`."""
    cards = list(sites.CARD_HOMES)
    async with AsyncExitStack() as running:
        enter = running.enter_async_context
        addresses = {
            "old-town": await enter(sites.serve_site(sites.table_page, list(sites.TABLE_HOMES))),
            "brightmove": await enter(sites.serve_site(sites.card_page, cards)),
        }
        _step(
            "1. Two sites, one set of rules",
            "Two made-up sites now run on this machine: old-town lists its homes in a table, and "
            "brightmove in cards. UWM is given their addresses and these rules:",
        )
        _quote(service.RULES)
        _say("The column agent has no rule. It is taught, by one value from each site:")
        _quote("\n".join(f'{site}: agent = "{value}"' for site, value in service.EXAMPLES.items()))
        phone = asyncio.Queue[str]()
        config = service.write_settings(folder, addresses, await enter(sites.serve_phone(phone)))
        await enter(service.running_service(config))
        settings = load_settings(config)
        await _show_what_was_learned(settings)
        session = await enter(_logged_in(settings))
        await _ask(session)
        await _subscribe(session, cards)
        await _alert(phone, cards)
    _step("Next", "Try a site of your own. Run this, and open the link that it prints:")
    _quote("uwm serve")


async def _show_what_was_learned(settings: Settings) -> None:
    with open_store(settings) as store:
        while any(status.state is State.NEW for status in store.sources.status()):
            await asyncio.sleep(0.05)
        _step(
            "2. UWM learns each site's grammar",
            "A grammar says how a page is built and which part is one record. `any` skips what "
            "does not matter, and %field says where in a record an attribute lies.",
        )
        for status in store.sources.status():
            if not (wrapper := store.sources.wrapper(status.source)):
                raise UwmError(f"Nothing was learned from {status.source}: {status.reason}")
            _console.print(f"\n{status.source}:")
            _quote(wrapper.text)
        _step("3. Both sites become one SQL table", "It is called rentals, and is kept current.")
        columns = ["source", *settings.relation("rentals").columns, "agent"]
        _table(columns, store.history.rows("rentals", order_by="price"))


async def _ask(session: Session) -> None:
    _step(
        "4. Another program asks a question",
        "Agents talk over XMPP, the chat protocol, in messages that the FIPA standard names: a "
        "query-ref asks, and an inform tells. This one asks for homes under £400 in SW6 or SW7. "
        "(kappa ...) is the set of all tuples that meet the conditions.",
    )
    with session.conversation("question") as inbox:
        _send(session, "question", Message("query-ref", QUERY))
        await _show_next_inform(inbox, QUERY)


async def _subscribe(session: Session, cards: list[sites.Home]) -> None:
    _step(
        "5. It subscribes, to hear of changes",
        "It wants homes with more than five bedrooms. First comes today's result.",
    )
    with session.conversation("subscription") as inbox:
        _send(session, "subscription", Message("subscribe", SUBSCRIPTION))
        await _show_next_inform(inbox, SUBSCRIPTION)
        _step(
            "6. A new home is listed",
            f"brightmove adds “{sites.NEW_HOME.title}” to its page. Nobody tells UWM, which "
            "visits every second here, and sends what is new without being asked.",
        )
        cards.insert(0, sites.NEW_HOME)
        listed = time.monotonic()
        await _show_next_inform(inbox, SUBSCRIPTION)
        _console.print(f"\nThat took {time.monotonic() - listed:.1f} s from the page's change.")


async def _alert(phone: asyncio.Queue[str], cards: list[sites.Home]) -> None:
    _step("7. A rent drops, and a person is told", "People need no KIF. UWM also has this alert:")
    _quote(service.ALERT)
    home = cards.pop(1)
    cards.insert(1, home._replace(price=home.price - 20))
    _say(
        f"brightmove takes £20 off “{home.title}”. This message is sent, as it would be to a phone:"
    )
    _quote(await phone.get())


@asynccontextmanager
async def _logged_in(settings: Settings) -> AsyncIterator[Session]:
    """Client would hide the messages, which are what the demo is there to show."""
    account = Account("user1@localhost", secrets.token_hex(), LOOPBACK, settings.xmpp.port)
    session = Session(await open_connection(account), settings.xmpp.jid, lambda: True)
    try:
        yield session
    finally:
        await session.close()
        await session.link.close()


def _send(session: Session, conversation: str, message: Message) -> None:
    _console.print(f"\nuser1 -> uwm: {message.performative}", style="cyan")
    _quote(message.content)
    session.send(conversation, message)


async def _show_next_inform(inbox: Inbox, kif: str) -> None:
    question = read_question(kif)
    assembler, update = Assembler(question), None
    while update is None:
        if isinstance(reply := await inbox.get(), Message):
            _console.print(f"\nuwm -> user1: {reply.performative}", style="green")
            _quote(" ".join(reply.content.split()).replace(" ".join(kif.split()), "(kappa ...)"))
            update = assembler.add(reply)
    rows = (dict(zip(question.columns, row, strict=True)) for row in update.added)
    _table(question.columns, rows)


def _step(title: str, words: str) -> None:
    _console.print(f"\n{title}", style="bold")
    _say(words)


def _say(words: str) -> None:
    _console.print(textwrap.fill(words, min(_WIDTH, _console.width)))


def _quote(text: str) -> None:
    _console.print(textwrap.indent(text.rstrip(), "    "))


def _table(columns: Sequence[str], rows: Iterable[Row]) -> None:
    _console.print()
    print_rows(columns, rows, Format.TABLE)
