"""`uwm serve`: hold the store's lock, and while it is held run the agent, crawls and dashboard."""

import asyncio
import logging
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack

from uwm.agents.server.agent import UwmAgent, first_cause
from uwm.agents.xmpp.account import LOOPBACK, Account, parse_jid
from uwm.agents.xmpp.embedded import embedded_server
from uwm.config import Settings
from uwm.config.service import XmppSettings
from uwm.crawl import scheduled_crawls
from uwm.errors import InputError
from uwm.store import Lock, Store, StoreError, StoreUnavailableError, open_store

log = logging.getLogger(__name__)

_POLL = 0.25
_GRACE = 1.5
_THREADS = 24  # slow queries wait on the database, so there may be many more than cores
_LONGEST_PRUNE_INTERVAL, _SHORTEST_PRUNE_INTERVAL = 3600.0, 1.0


async def serve(settings: Settings, announce: Callable[[str], None]) -> None:
    """Run until cancelled. `announce` gets a line each time that the agent starts to answer."""
    account = _account(settings.xmpp)
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
    with await _wait_for_store(settings) as store:
        lock = store.serve_lock()
        try:
            while True:
                await _stand_by(lock)
                try:
                    async with asyncio.TaskGroup() as tasks:
                        active = tasks.create_task(_be_active(settings, store, account, announce))
                        await _until_superseded(lock)
                        active.cancel()
                except ExceptionGroup as errors:
                    raise first_cause(errors) from None
        finally:
            lock.release()


def _account(xmpp: XmppSettings) -> Account:
    jid = parse_jid(xmpp.jid).full
    password = xmpp.password.get_secret_value() if xmpp.password else ""
    if not xmpp.server:
        return Account(jid, password or secrets.token_hex(), LOOPBACK, xmpp.port, verify=False)
    if not password:
        raise InputError(f"Set $UWM_XMPP_PASSWORD to the password of {jid} on {xmpp.server}.")
    return Account(jid, password, xmpp.server, xmpp.port, xmpp.ca_file, verify=True)


async def _wait_for_store(settings: Settings) -> Store:
    reported = ""
    while True:
        try:
            return await asyncio.to_thread(open_store, settings)
        except StoreUnavailableError as error:
            if str(error) != reported:
                log.warning("Waiting for the store. %s", reported := str(error))
            await asyncio.sleep(_POLL)


async def _try(lock: Lock) -> bool | None:
    """Whether we hold the lock now, or None while the database cannot say."""
    try:
        return await asyncio.to_thread(lock.acquire)
    except StoreUnavailableError:
        return None


async def _stand_by(lock: Lock) -> None:
    if await _try(lock):
        return
    log.info("Another `uwm serve` has this store. Waiting as its standby.")
    while not await _try(lock) or not await _is_left_to_us(lock):
        await asyncio.sleep(_POLL)
    log.info("Taking over.")


async def _is_left_to_us(lock: Lock) -> bool:
    """A database restart frees the lock of a `serve` that lives, which soon takes it again."""
    await asyncio.to_thread(lock.release)
    await asyncio.sleep(_GRACE)
    return bool(await _try(lock))


async def _until_superseded(lock: Lock) -> None:
    """Take the lock again whenever it is lost, until another `serve` has it for good."""
    refusals = 0
    while refusals < 2:  # a standby that looks whether the lock is free holds it for a moment
        await asyncio.sleep(_POLL)
        refusals = refusals + 1 if await _try(lock) is False else 0


async def _be_active(
    settings: Settings, store: Store, account: Account, announce: Callable[[str], None]
) -> None:
    agent = UwmAgent(settings, store, account)
    server = "" if settings.xmpp.server else "the embedded server at "
    line = f"ready: {account.jid} on {server}{account.place}"
    async with AsyncExitStack() as parts:
        if not settings.xmpp.server:
            domain = parse_jid(account.jid).domain
            await parts.enter_async_context(embedded_server(domain, settings.xmpp.port))
        if settings.dashboard.enabled:
            from uwm.service.dashboard import serve_dashboard

            dashboard = serve_dashboard(store, settings, connected=agent.is_connected)
            line += f", dashboard at {await parts.enter_async_context(dashboard)}"
        parts.push_async_callback(agent.stop)
        await agent.start(auto_register=False)
        await parts.enter_async_context(scheduled_crawls(settings))
        await agent.ready()
        announce(line)
        await _prune_now_and_then(settings, store)


async def _prune_now_and_then(settings: Settings, store: Store) -> None:
    keep = settings.store.keep_history
    interval = (
        min(keep.total_seconds(), _LONGEST_PRUNE_INTERVAL) if keep else _LONGEST_PRUNE_INTERVAL
    )
    while True:
        try:
            if pruned := await asyncio.to_thread(store.prune):
                log.info("Pruned %d old row versions.", pruned)
        except StoreError as error:
            log.warning("History was not pruned. %s", error)
        await asyncio.sleep(max(interval, _SHORTEST_PRUNE_INTERVAL))
