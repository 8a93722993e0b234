"""The SPADE agent: it answers requests, stays connected and keeps subscribers informed."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any

from spade.agent import Agent
from spade.behaviour import CyclicBehaviour

from uwm.agents.acl.informs import Composer
from uwm.agents.acl.reasons import RequestError
from uwm.agents.server import counters
from uwm.agents.server.publisher import Publisher
from uwm.agents.server.replies import Replies
from uwm.agents.server.request_queue import RequestQueue
from uwm.agents.server.requests import RequestHandler
from uwm.agents.xmpp.account import Account
from uwm.agents.xmpp.connection import Connection, DisconnectedError
from uwm.agents.xmpp.stanza import bare
from uwm.config import Settings
from uwm.errors import UwmError
from uwm.store import Store
from uwm.store.answers import Answers

log = logging.getLogger(__name__)

_PAUSE = 1.0
_PATIENCE = 10.0  # how long a request waits for the subscriptions to be restored


class UwmAgent(Agent):
    """Requests go straight to the mailroom, past SPADE's mailboxes.

    Those are unbounded and shared by all senders, and miss messages without a body.
    """

    def __init__(self, settings: Settings, store: Store, account: Account) -> None:
        # SPADE switches to uvloop's policy, under which the running loop cannot start a process.
        policy = asyncio.get_event_loop_policy()
        super().__init__(account.jid, account.password)
        asyncio.set_event_loop_policy(policy)
        self._settings = settings
        self._store = store
        self._account = account
        self._answers = Answers(store, settings.limits)
        self._publishing = asyncio.Event()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._link: Connection | None = None

    async def _async_connect(self) -> None:
        """Replaces SPADE's, which takes no host or authority and cannot be tried twice."""
        assert self.client
        self.client.ssl_context = self._account.tls()
        self.client["xep_0199"].disable_keepalive()  # the link has its own
        link = self._link = Connection(self.client, self._account)
        composer = Composer(
            bare(self._account.jid), self._store.id, self._settings.limits.stanza_size
        )
        self._replies = Replies(link, composer)
        desk = RequestHandler(self._store, self._answers, self.publisher, self._replies)
        link.on_stanza = RequestQueue(self._settings, desk, self._replies, self.submit).take
        link.register_if_local()
        await link.reconnect((DisconnectedError,))

    async def setup(self) -> None:
        self.add_behaviour(_Repeat(self._replies.link.keep_up))
        self.add_behaviour(_Repeat(self._publish))

    async def stop(self) -> None:
        # A behaviour swallows a cancellation unless it has been killed first.
        for behaviour in self.behaviours:
            behaviour.kill()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        if self._link:
            await self._link.close()
        self._alive.clear()
        self.container.unregister(str(self.jid))

    def submit(self, coro: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(coro)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def is_connected(self) -> bool:
        return self._link is not None and self._link.up.is_set()

    async def ready(self) -> None:
        await self._publishing.wait()

    async def publisher(self) -> Publisher:
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE):
                await self._publishing.wait()
                return self._publisher
        raise RequestError("unavailable", "Subscriptions are paused. Try again shortly.")

    async def _publish(self) -> None:
        """Run one publisher, until the XMPP server or the store is lost."""
        link = self._replies.link
        await link.up.wait()
        self._publisher = Publisher(self._settings, self._store, self._answers, self._replies)
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._publisher.run(self._publishing.set))
                await link.down.wait()
                raise DisconnectedError
        except* DisconnectedError:
            counters.DISCONNECTS.inc()
        except* UwmError as errors:
            log.warning("Subscriptions are paused: %s", first_cause(errors))
        except* Exception:
            log.exception("Subscriptions are paused.")
        finally:
            self._publishing.clear()
        if link.up.is_set():
            await asyncio.sleep(_PAUSE)


class _Repeat(CyclicBehaviour):
    def __init__(self, work: Callable[[], Awaitable[None]]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._work = work

    async def run(self) -> None:
        await self._work()


def first_cause(error: BaseException) -> BaseException:
    return first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
