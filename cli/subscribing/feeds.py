"""Where `uwm subscribe` gets its changes: from an agent, or from the store itself."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from uwm.agents import Bookmark, Change, Client
from uwm.cli.asking import account_for, connect
from uwm.kif import plan, read_question
from uwm.kif.short import is_short

if TYPE_CHECKING:
    from uwm.store import Store

log = logging.getLogger(__name__)

_WAIT = 0.5


class ChangeFeed(Protocol):
    """Something to subscribe to."""

    id: str
    """Tells apart subscriptions of one name at different agents or stores."""

    def columns(self, query: str) -> tuple[str, ...]:
        """Return the names of the query's columns, or none if only its answer will tell."""

    def meaning(self, query: str) -> list[str] | None:
        """Return the attributes that the query reads, if an edit of the rules can swap them."""

    def subscribe(
        self, query: str, name: str | None, since: Bookmark | None
    ) -> AsyncGenerator[Change, None]:
        """Give the result, or the change after `since`, and then every change."""

    async def cancel(self, name: str) -> bool:
        """End a named subscription, and return whether there was one."""


@asynccontextmanager
async def agent_feed(agent: str, jid: str | None, config: Path) -> AsyncIterator[ChangeFeed]:
    """Log in, and give the agent's feed."""
    account = account_for(agent, jid, config)
    async with connect(account, agent) as client:
        yield _AgentFeed(client, f"{account.jid} {agent} {account.place}")


@asynccontextmanager
async def store_feed(config: Path) -> AsyncIterator[ChangeFeed]:
    """Open the store, and give its feed."""
    from uwm.config import load_settings
    from uwm.store import open_store

    with open_store(load_settings(config)) as store:
        yield _StoreFeed(store)


class _AgentFeed:
    def __init__(self, client: Client, id: str) -> None:
        self.id = id
        self._client = client

    def columns(self, query: str) -> tuple[str, ...]:
        return read_question(query).columns

    def meaning(self, query: str) -> None:
        """The agent keeps a stored subscription's meaning itself."""

    def subscribe(
        self, query: str, name: str | None, since: Bookmark | None
    ) -> AsyncGenerator[Change, None]:
        return self._client.subscribe(query, id=name, since=since)

    async def cancel(self, name: str) -> bool:
        await self._client.cancel(name)
        return True


class _StoreFeed:
    def __init__(self, store: Store) -> None:
        from uwm.store.answers import Answers

        self.id = store.id
        self._store = store
        self._answers = Answers(store, store.settings.limits)

    def columns(self, query: str) -> tuple[str, ...]:
        return self._answers.check(query).columns

    def meaning(self, query: str) -> list[str] | None:
        if is_short(query):  # It has no positions.
            return None
        nodes = plan.walk(self._answers.check(query).shape.selection)
        return [node.name for node in nodes if isinstance(node, plan.ScanColumn)]

    async def subscribe(
        self, query: str, name: str | None, since: Bookmark | None
    ) -> AsyncGenerator[Change, None]:
        from uwm.agents.updates import Updates, next_stop
        from uwm.store import StoreUnavailableError

        store, checked = self._store, self._answers.check(query)
        updates = Updates(store, self._answers)
        update = await asyncio.to_thread(updates.first, checked, since)
        yield Change.of(update, checked.columns, store.id)
        while True:
            position = update.revision
            latest = await asyncio.to_thread(store.wait, position, _WAIT)
            if latest == position:
                continue
            try:
                until = next_stop(position, latest)
                update = await asyncio.to_thread(updates.between, checked, position, until)
            except StoreUnavailableError as error:
                log.warning("%s Trying again.", error)
                await asyncio.sleep(_WAIT)
                continue
            if update.is_news:
                yield Change.of(update, checked.columns, store.id)

    async def cancel(self, name: str) -> bool:
        return False
