"""Where `uwm subscribe` gets its changes: from an agent, or from the store itself."""

from __future__ import annotations

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from uwm.agents import Bookmark, Change, Client
from uwm.cli.asking import account_for, connect

if TYPE_CHECKING:
    from uwm.store import Store


class ChangeFeed(Protocol):
    """Something to subscribe to."""

    id: str
    """Tells apart subscriptions of one name at different agents or stores."""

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

    def subscribe(
        self, query: str, name: str | None, since: Bookmark | None
    ) -> AsyncGenerator[Change, None]:
        from uwm.agents.local import local_changes

        return local_changes(self._store, self._answers, self._answers.check(query), since, name)

    async def cancel(self, name: str) -> bool:
        from uwm.store.subscriptions import LOCAL_OWNER

        return self._store.subscriptions.remove(LOCAL_OWNER, name)
