"""A subscription that reads the store itself, with no agent between."""

import asyncio
import logging
from collections.abc import AsyncGenerator

from uwm.agents.changes import Bookmark, Change
from uwm.agents.updates import Updates, next_stop
from uwm.kif import Query
from uwm.store import Store, StoreUnavailableError
from uwm.store.answers import Answers

log = logging.getLogger(__name__)

_WAIT = 0.5


async def local_changes(
    store: Store, answers: Answers, query: Query, since: Bookmark | None
) -> AsyncGenerator[Change, None]:
    """The same changes as `Client.subscribe` gives."""
    updates = Updates(store, answers)
    update = await asyncio.to_thread(updates.first, query, since)
    yield Change.of(update, query.columns, store.id)
    while True:
        position = update.revision
        latest = await asyncio.to_thread(store.wait, position, _WAIT)
        if latest == position:
            continue
        try:
            until = next_stop(position, latest)
            update = await asyncio.to_thread(updates.between, query, position, until)
        except StoreUnavailableError as error:
            log.warning("%s Trying again.", error)
            await asyncio.sleep(_WAIT)
            continue
        if update.is_news:
            yield Change.of(update, query.columns, store.id)
