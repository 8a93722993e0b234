"""Opening the store in a process that outlasts the database's outages."""

import asyncio
import logging

from uwm.config import Settings
from uwm.store.errors import StoreUnavailableError
from uwm.store.store import Store, open_store

log = logging.getLogger(__name__)

_BETWEEN_TRIES = 0.5


async def wait_for_store(settings: Settings) -> Store:
    """Open the store as soon as its database answers. Each cause of a wait is logged once."""
    reported = ""
    while True:
        try:
            return await asyncio.to_thread(open_store, settings)
        except StoreUnavailableError as error:
            if str(error) != reported:
                log.warning("Waiting for the store. %s", reported := str(error))
            await asyncio.sleep(_BETWEEN_TRIES)
