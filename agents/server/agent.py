"""The SPADE agent: it answers requests, stays connected and keeps subscribers informed."""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

import spade.message
from prometheus_client import Counter
from spade.agent import Agent

from uwm.agents.acl.conversation import SPADE_THREAD, read_request
from uwm.agents.acl.message import REPLIES
from uwm.agents.acl.reasons import RequestError
from uwm.agents.server.behaviours import (
    AgentParts,
    AnsweringBehaviour,
    IncomingMessage,
    NotUnderstoodBehaviour,
    ProtocolTemplate,
    QueryBehaviour,
    SubscribeBehaviour,
)
from uwm.agents.server.management import RequestBehaviour, SourceManager
from uwm.agents.server.publisher import Publisher
from uwm.agents.server.replies import Replies
from uwm.agents.server.request_queue import RequestQueue
from uwm.agents.tasks import BackgroundTasks, first_cause
from uwm.agents.xmpp.account import Account
from uwm.agents.xmpp.connection import Connection, DisconnectedError
from uwm.agents.xmpp.internals import metadata_of, replace_login
from uwm.agents.xmpp.stanza import Stanza
from uwm.errors import UwmError
from uwm.store import Store
from uwm.store.answers import Answers

log = logging.getLogger(__name__)

_DISCONNECTS = Counter("uwm_xmpp_disconnects", "Times that the XMPP server was lost.")

_PAUSE = 1.0
_RESTORE_TIMEOUT = 10.0  # how long a request waits for the subscriptions to be restored


class UwmAgent(Agent):
    """It follows `store.settings`. Behaviours that are added to it get the messages they match."""

    def __init__(
        self, store: Store, account: Account, manager: SourceManager | None = None
    ) -> None:
        # SPADE switches to uvloop's policy, under which the running loop cannot start a process.
        policy = asyncio.get_event_loop_policy()
        super().__init__(account.jid, account.password)
        asyncio.set_event_loop_policy(policy)
        # SPADE's own login takes no host or authority, and cannot be tried twice.
        replace_login(self, self._log_in)
        self._store = store
        self._account = account
        self._manager = manager
        self._answers = Answers(store)
        self._publishing = asyncio.Event()
        self._tasks = BackgroundTasks()
        self._connection: Connection | None = None

    async def _log_in(self) -> None:
        assert self.client
        self.client.ssl_context = self._account.tls()
        self.client["xep_0199"].disable_keepalive()  # the connection has its own
        connection = self._connection = Connection(self.client, self._account)
        self._replies = Replies(connection, self._store)
        # Messages that the server has kept come at once, so the behaviours are added before.
        parts = AgentParts(self._store, self._answers, self._replies, RequestQueue(self._store))
        self._default = NotUnderstoodBehaviour(parts)
        self._answering: list[AnsweringBehaviour] = [
            QueryBehaviour(parts),
            SubscribeBehaviour(parts, self._running_publisher),
            RequestBehaviour(parts, self._manager),
        ]
        for behaviour in [*self._answering, self._default]:
            self.add_behaviour(behaviour, ProtocolTemplate(behaviour))
        connection.on_stanza = self._receive
        connection.register_if_local()
        await connection.reconnect((DisconnectedError,))
        self._tasks.start(connection.keep_up(), essential=True)
        self._tasks.start(self._publish(), essential=True)

    async def stop(self) -> None:
        # A behaviour swallows a cancellation unless it has been killed first.
        for behaviour in self.behaviours:
            behaviour.kill()
        if self._connection:
            self._connection.on_stanza = lambda _: True
        await self._tasks.cancel()
        await super().stop()
        if self._connection:
            await self._connection.close()
        self.container.unregister(str(self.jid))

    def submit(self, coro: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        return self._tasks.start(coro)

    def dispatch(self, msg: spade.message.Message) -> list[asyncio.Task[Any]]:
        """Give a message to each behaviour whose template it matches, as SPADE does.

        A request that matches none is still answered. Unlike SPADE, this keeps and logs no bodies.
        """
        if not isinstance(msg, IncomingMessage):  # from an agent in this process
            metadata = metadata_of(msg) | ({SPADE_THREAD: msg.thread} if msg.thread else {})
            msg = self._incoming(Stanza(str(msg.sender), msg.body or "", metadata))
        takers = [behaviour for behaviour in self.behaviours if behaviour.match(msg)]
        if not takers and (request := msg.request) and request.message.performative not in REPLIES:
            takers = [each for each in self._answering if each.accepts(request)] or [self._default]
        return [self.submit(behaviour.enqueue(msg)) for behaviour in takers]

    def is_connected(self) -> bool:
        return self._connection is not None and self._connection.up.is_set()

    async def ready(self) -> None:
        """Wait until the stored subscriptions have been restored."""
        await self._publishing.wait()

    async def watch(self) -> None:
        """Wait for ever, or raise what ended a task that the agent cannot do without."""
        await self._tasks.watch()

    def _receive(self, stanza: Stanza) -> bool:
        """SPADE's own reader would drop a message with no body, and take a bounce for a message."""
        message = self._incoming(stanza)
        if stanza.type != "error" and (stanza.body or message.request):
            self.dispatch(message)
        return True

    def _incoming(self, stanza: Stanza) -> IncomingMessage:
        request = read_request(stanza, self._store.relations)
        return IncomingMessage(stanza, self._account.jid, request)

    async def _running_publisher(self) -> Publisher:
        with suppress(TimeoutError):
            async with asyncio.timeout(_RESTORE_TIMEOUT):
                await self._publishing.wait()
                return self._publisher
        raise RequestError("unavailable", "Subscriptions are paused. Try again shortly.")

    async def _publish(self) -> None:
        """Run a publisher, and a new one each time that the XMPP server or the store is lost."""
        connection = self._replies.connection
        while True:
            await connection.up.wait()
            self._publisher = Publisher(self._store, self._answers, self._replies)
            try:
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(self._publisher.run(self._publishing.set))
                    await connection.down.wait()
                    raise DisconnectedError
            except* DisconnectedError:
                _DISCONNECTS.inc()
            except* UwmError as errors:
                log.warning("Subscriptions are paused: %s", first_cause(errors))
            except* Exception:
                log.exception("Subscriptions are paused.")
            finally:
                self._publishing.clear()
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError  # a failure at the same moment has hidden it
            if connection.up.is_set():
                await asyncio.sleep(_PAUSE)
