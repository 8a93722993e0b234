"""A client's conversations with one agent, over a link that it keeps up."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from uwm.agents.acl.conversation import read_spade
from uwm.agents.acl.message import LANGUAGE, Message
from uwm.agents.changes import GENERATED
from uwm.agents.client.inbox import Event, Inbox
from uwm.agents.tasks import BackgroundTasks
from uwm.agents.xmpp.connection import Connection, DisconnectedError
from uwm.agents.xmpp.stanza import Stanza, bare
from uwm.errors import InputError, LimitError

_LARGEST_STANZA = 250_000  # Prosody drops a client that sends over 256 KiB


class Session:
    def __init__(self, link: Connection, agent: str, wanted: Callable[[], bool]) -> None:
        self.link = link
        self._agent = agent
        self._inboxes: dict[str, Inbox] = {}
        self._tasks = BackgroundTasks()
        self._tasks.start(link.keep_up(wanted)).add_done_callback(self._connection_ended)
        link.on_stanza = self._deliver
        link.on_session = lambda: self._broadcast(Event.RECONNECTED)

    @contextmanager
    def conversation(self, name: str) -> Iterator[Inbox]:
        if name in self._inboxes:
            raise InputError(f"This client follows {name} already. Choose another id.")
        inbox = self._inboxes[name] = Inbox()
        try:
            yield inbox
        finally:
            if self._inboxes.get(name) is inbox:
                del self._inboxes[name]

    def end(self, name: str) -> None:
        if inbox := self._inboxes.pop(name, None):
            inbox.put_nowait(Event.CLOSED)

    def send(self, name: str, message: Message) -> None:
        """If the link is down the message is dropped: its inbox will hear of the reconnect."""
        metadata = {"performative": message.performative, "language": LANGUAGE}
        metadata |= {"conversation-id": name, **message.parameters}
        stanza = Stanza(self._agent, message.content, metadata, id=name)
        if stanza.size() > _LARGEST_STANZA:
            raise LimitError(f"The query is past {_LARGEST_STANZA:,} bytes. Shorten it.")
        with suppress(DisconnectedError):
            self.link.send(stanza)

    async def close(self) -> None:
        self._broadcast(Event.CLOSED)
        await self._tasks.cancel()
        self.link.detach()

    def _connection_ended(self, reconnecting: asyncio.Task[None]) -> None:
        if not reconnecting.cancelled():
            self._broadcast(Event.FAILED)

    def _deliver(self, stanza: Stanza) -> bool:
        if bare(stanza.peer) != bare(self._agent):
            return False
        item: Message | Event
        if stanza.type == "error":
            name, item = stanza.id, Event.BOUNCED
        elif (message := read_spade(stanza)).performative:
            name, item = message.parameters.get("conversation-id", ""), message
        else:
            return False
        if inbox := self._inboxes.get(name):
            inbox.put_nowait(item)
        return name in self._inboxes or name.startswith(GENERATED)

    def _broadcast(self, event: Event) -> None:
        for inbox in self._inboxes.values():
            inbox.put_nowait(event)
