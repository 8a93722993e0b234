"""`Client`: queries and subscriptions over XMPP."""

import asyncio
import os
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from uwm.agents.acl.actions import Action, read_done
from uwm.agents.acl.message import Message
from uwm.agents.changes import Bookmark, Change, new_id
from uwm.agents.client.follower import Follower
from uwm.agents.client.inbox import Assembler, Event, PartMissingError, raise_if_refusal
from uwm.agents.client.session import Session
from uwm.agents.xmpp.account import Account, parse_jid
from uwm.agents.xmpp.connection import Connection, open_connection
from uwm.errors import UwmError
from uwm.kif import Kind, read_question
from uwm.ontology import Value

if TYPE_CHECKING:
    from spade.agent import Agent

_BOUNCES, _BOUNCE_PAUSE = 5, 0.5  # an agent that restarts is away for a moment
_CANCEL_TIMEOUT = 5.0


class Client:
    """A connection to a UWM agent, for use in `async with`. docs/client.md has the options."""

    def __init__(
        self,
        jid: str,
        password: str,
        agent: str = "uwm@localhost",
        *,
        server: str | None = None,
        port: int | None = None,
        ca_file: str | os.PathLike[str] | None = None,
        verify: bool | None = None,
        timeout: float = 30.0,
        silence: float = 120.0,
    ) -> None:
        authority = Path(ca_file) if ca_file else None
        self._account = Account(parse_jid(str(jid)).full, password, server, port, authority, verify)
        self._agent = parse_jid(str(agent)).full
        self._timeout = timeout
        self._silence = silence
        self._host: Agent | None = None
        self._session: Session | None = None
        self._unnamed: dict[str, asyncio.Task[None] | None] = {}
        """The subscriptions without an id, each with the task that cancels it once one does."""

    @classmethod
    def attach(
        cls,
        host: "Agent",
        agent: str = "uwm@localhost",
        *,
        timeout: float = 30.0,
        silence: float = 120.0,
    ) -> Self:
        """A client on the connection of a SPADE agent, whose behaviours see none of its replies."""
        client = cls(str(host.jid), host.password, agent, timeout=timeout, silence=silence)
        client._host = host
        return client

    async def __aenter__(self) -> Self:
        if not self._host:
            self._session = Session(await open_connection(self._account), self._agent, lambda: True)
        return self

    async def __aexit__(self, *_: object) -> None:
        """Cancel the subscriptions that have no id, and let go of the connection."""
        await asyncio.gather(*map(self._cancel_unnamed, list(self._unnamed)))
        session, self._session = self._session, None
        if session:
            await session.close()
            if not self._host:
                await session.link.close()

    async def query(self, kif: str) -> list[dict[str, Value]]:
        """The rows of a set. A value, or the truth of a sentence, comes as one row."""
        question = read_question(kif)
        request = Message("query-if" if question.kind is Kind.TRUTH else "query-ref", kif)
        async with self._deadline() as renew:
            while True:
                assembler = Assembler(question)
                with suppress(PartMissingError):
                    async with aclosing(self._replies(new_id(), request)) as replies:
                        async for reply in replies:
                            renew()
                            if update := assembler.add(reply):
                                return Change.of(update, assembler.question.columns, None).added

    async def subscribe(
        self, kif: str, *, id: str | None = None, since: Bookmark | int | str | None = None
    ) -> AsyncGenerator[Change, None]:
        """The result, or the change after `since`, and then every change.

        Without an `id` the subscription is cancelled when the loop over it is left.
        """
        question, session, name = read_question(kif), self._connected(), id or new_id()
        bookmark = Bookmark.parse(str(since)) if isinstance(since, int | str) else since
        with session.conversation(name) as inbox:
            follower = Follower(kif, question, inbox, partial(session.send, name), self._silence)
            if not id:
                self._unnamed[name] = None
            try:
                async with aclosing(follower.changes(bookmark)) as changes:
                    async with self._deadline() as follower.on_reply:
                        change = await anext(changes, None)
                    follower.on_reply = lambda: None
                    while change:
                        yield change
                        change = await anext(changes, None)
            finally:
                await self._cancel_unnamed(name)

    async def cancel(self, id: str) -> None:
        """End the subscription with this id, and any loop over it."""
        self._connected().end(id)
        request = Message("cancel", "true", {"reply-with": (token := new_id())})
        async with self._deadline(), aclosing(self._replies(id, request)) as replies:
            async for reply in replies:
                if reply.parameters.get("in-reply-to") == token:
                    raise_if_refusal(reply)
                    return

    async def add_source(
        self,
        name: str | None = None,
        relation: str | None = None,
        url: str | None = None,
        **keys: object,
    ) -> str:
        """Have the agent watch `url`, and return the source's name.

        `keys` are those of a source in the settings, such as `rules`, `every` and `details`.
        """
        keys = {"name": name, "relation": relation, "url": url, **keys}
        done = await self._request(Action("add-source", keys), self._timeout)
        return str(done.keys["name"])

    async def remove_source(self, name: str) -> None:
        """Have the agent stop watching a source, and retire its rows."""
        await self._request(Action("remove-source", {"name": name}), self._timeout)

    async def crawl(self, name: str, *, timeout: float = 3600.0) -> None:
        """Have a source crawled now, and wait up to `timeout` seconds for its rows to be stored."""
        await self._request(Action("crawl", {"name": name}), timeout)

    async def _request(self, action: Action, timeout: float) -> Action:
        """Return what the agent says is done. `timeout` counts from its `agree`."""
        request = Message("request", str(action), {"protocol": "fipa-request"})
        async with self._deadline() as renew, aclosing(self._replies(new_id(), request)) as replies:
            while (reply := await anext(replies)).performative != "inform":
                raise_if_refusal(reply)
                renew(timeout)
        return read_done(reply.content)

    async def _cancel_unnamed(self, name: str) -> None:
        """Leaving the loop and closing the client may both ask for this, at the same time."""

        async def cancel() -> None:
            with suppress(UwmError, TimeoutError):
                async with asyncio.timeout(_CANCEL_TIMEOUT):
                    await self.cancel(name)
            del self._unnamed[name]

        if name in self._unnamed:
            task = self._unnamed[name] = self._unnamed[name] or asyncio.create_task(cancel())
            await asyncio.shield(task)

    async def _replies(self, name: str, request: Message) -> AsyncGenerator[Message, None]:
        """Send a request, again if it may have been lost, and give whatever comes back."""
        session, bounces = self._connected(), 0
        with session.conversation(name) as inbox:
            while True:
                session.send(name, request)
                while isinstance(item := await inbox.next(None), Message):
                    yield item
                if item is Event.CLOSED:
                    raise UwmError("The client was closed before the agent answered.")
                if item is Event.BOUNCED:
                    if (bounces := bounces + 1) == _BOUNCES:
                        raise self._absent("cannot be reached")
                    await asyncio.sleep(_BOUNCE_PAUSE)

    @asynccontextmanager
    async def _deadline(self) -> AsyncIterator[Callable[..., None]]:
        """Give a function that starts the time again, since a long answer may come slowly."""
        allowed = self._timeout

        def renew(seconds: float = self._timeout) -> None:
            nonlocal allowed
            allowed = seconds
            if not deadline.expired():
                deadline.reschedule(asyncio.get_running_loop().time() + seconds)

        try:
            async with asyncio.timeout(allowed) as deadline:
                yield renew
        except TimeoutError:
            raise self._absent(f"did not answer in {allowed:g} s") from None

    def _absent(self, how: str) -> UwmError:
        return UwmError(f"{self._agent} {how}. Check the address, and that `uwm serve` runs.")

    def _connected(self) -> Session:
        if not self._session:
            xmpp = self._host.client if self._host else None
            if not (self._host and xmpp):
                advice = "Start its SPADE agent first" if self._host else "Use it in `async with`"
                raise UwmError(f"The client is not connected. {advice}.")
            server, port = xmpp.custom_address or (None, None)
            link = Connection(xmpp, replace(self._account, server=server, port=port))
            self._session = Session(link, self._agent, self._host.is_alive)
        return self._session
