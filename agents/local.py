"""A subscription that reads the store itself, with no agent between."""

import asyncio
import logging
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from uwm.agents.changes import Bookmark, Change, Update, new_id
from uwm.agents.updates import Updates, next_stop
from uwm.kif import Query
from uwm.store import Store, StoreError, StoreUnavailableError
from uwm.store.answers import Answers
from uwm.store.subscriptions import LOCAL_OWNER, Subscription, is_temporary

log = logging.getLogger(__name__)

_WAIT = 0.5
_HEARTBEAT = timedelta(seconds=5)
_MISSED_HEARTBEATS = 3


async def local_changes(
    store: Store, answers: Answers, query: Query, since: Bookmark | None, name: str | None = None
) -> AsyncGenerator[Change, None]:
    """Give the same changes as `Client.subscribe`, and be listed among the subscriptions."""
    updates = Updates(store, answers)
    update = await asyncio.to_thread(updates.first, query, since)
    entry = _ListEntry(store, Subscription(LOCAL_OWNER, name or new_id(), query.text))
    try:
        entry.advance(update.revision)
        yield Change.of(update, query.columns, store.id)
        while True:
            entry.advance(update.revision)
            update = await _next_update(store, updates, query, update.revision)
            if update.is_news:
                yield Change.of(update, query.columns, store.id)
    finally:
        await entry.close()


async def _next_update(store: Store, updates: Updates, query: Query, position: int) -> Update:
    while True:
        if (latest := await asyncio.to_thread(store.wait, position, _WAIT)) == position:
            continue
        try:
            until = next_stop(position, latest)
            await asyncio.to_thread(updates.check_meaning, query, position, until)
            return await asyncio.to_thread(updates.between, query, position, until)
        except StoreUnavailableError as error:
            log.warning("%s Trying again.", error)
            await asyncio.sleep(_WAIT)


class _ListEntry:
    """The subscription's row, written in the background so that no change waits for a lock."""

    def __init__(self, store: Store, row: Subscription) -> None:
        self._subscriptions = store.subscriptions
        self._row = row
        self._is_open = True
        self._changed = asyncio.Event()
        self._writer = asyncio.create_task(self._keep_current())

    def advance(self, revision: int) -> None:
        if self._writer.done():
            self._writer.result()
        if revision != self._row.revision:
            self._row = replace(self._row, revision=revision)
            self._changed.set()

    async def close(self) -> None:
        self._is_open = False
        self._changed.set()
        await self._writer

    async def _keep_current(self) -> None:
        while self._is_open:
            self._changed.clear()
            await asyncio.to_thread(self._write, _HEARTBEAT * _MISSED_HEARTBEATS)
            with suppress(TimeoutError):
                async with asyncio.timeout(_HEARTBEAT.total_seconds()):
                    await self._changed.wait()
        await asyncio.to_thread(self._write, timedelta())

    def _write(self, online_for: timedelta) -> None:
        row = replace(self._row, online_until=datetime.now(UTC) + online_for)
        try:
            self._subscriptions.remove_abandoned()
            if online_for or not is_temporary(row.id):
                self._subscriptions.save(row)
            else:
                self._subscriptions.remove(row.owner, row.id)
        except StoreError as error:  # the changes come all the same
            log.debug("This subscription is not listed in the store. %s", error)
