"""`uwm serve`: hold the store's lock, and meanwhile run the agent, crawls, alerts and dashboard."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager

from uwm.agents.server.agent import UwmAgent
from uwm.agents.tasks import first_cause
from uwm.agents.xmpp.account import LOOPBACK, Account, parse_jid
from uwm.agents.xmpp.embedded import embedded_server
from uwm.config import Settings
from uwm.config.loading import FILE_NAME
from uwm.config.service import XmppSettings
from uwm.crawl import run_scheduler
from uwm.errors import InputError, UwmError
from uwm.service.admin import admin_link, admin_token
from uwm.service.alerts import AlertRunner, alert_status
from uwm.service.manage import Manager
from uwm.store import Lock, Store, StoreError, StoreUnavailableError
from uwm.store.evolution import stored_relations
from uwm.store.waiting import wait_for_store

log = logging.getLogger(__name__)

Announce = Callable[[str], None]

_POLL = 0.25
_GRACE = 1.5
_THREADS = 24  # Slow queries wait on the database, so there may be many more than cores.
_LONGEST_PRUNE_INTERVAL, _SHORTEST_PRUNE_INTERVAL = 3600.0, 1.0


async def serve(settings: Settings, announce: Announce) -> None:
    """Run until cancelled. `announce` gets text for the terminal each time that the agent starts.

    That text may hold the admin token, so it must not be logged.
    """
    _account(settings.xmpp)
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
    with await wait_for_store(settings) as store:
        await asyncio.to_thread(_check_start, store)
        lock = store.serve_lock()
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(_follow_edits(store))
                while True:
                    await _stand_by(lock)
                    active = tasks.create_task(_be_active(store, announce))
                    await _until_superseded(lock)
                    active.cancel()
                    await asyncio.wait([active])
        except ExceptionGroup as errors:
            raise first_cause(errors) from None
        finally:
            lock.release()


def _check_start(store: Store) -> None:
    """Refuse a settings file with an unusable alert, and a store whose file has been left out."""
    settings = store.settings
    for status in alert_status(store):
        if status.state == "broken" and not settings.alert(status.name).is_stored:
            raise InputError(f"{settings.file}: alert {status.name}: {status.problem}")
    if settings.file:
        return
    with store.read() as connection:
        unknown = ", ".join(sorted(stored_relations(connection).keys() - settings.relations.keys()))
    if not unknown:
        return
    text = f"There is no {FILE_NAME}, yet this store has {unknown} from a settings file."
    if store.subscriptions.all() or store.alert_cursors.all():
        raise InputError(
            f"{text} Name that file with -c, or its subscriptions and alerts would end."
        )
    log.warning("%s To serve that too, name the file with -c.", text)


def _account(xmpp: XmppSettings) -> Account:
    jid = parse_jid(xmpp.jid).full
    password = xmpp.password.get_secret_value() if xmpp.password else ""
    if not xmpp.server:
        return Account(jid, password or secrets.token_hex(), LOOPBACK, xmpp.port, verify=False)
    if not password:
        raise InputError(f"Set $UWM_XMPP_PASSWORD to the password of {jid} on {xmpp.server}.")
    return Account(jid, password, xmpp.server, xmpp.port, xmpp.ca_file, verify=True)


async def _try_lock(lock: Lock) -> bool | None:
    """Whether we hold the lock now, or None while the database cannot say."""
    try:
        return await asyncio.to_thread(lock.acquire)
    except StoreUnavailableError:
        return None


async def _stand_by(lock: Lock) -> None:
    if await _try_lock(lock):
        return
    log.info("Another `uwm serve` has this store. Waiting as its standby.")
    while not await _try_lock(lock) or not await _stays_free(lock):
        await asyncio.sleep(_POLL)
    log.info("Taking over.")


async def _stays_free(lock: Lock) -> bool:
    """A database restart also frees the lock of a running `serve`, so give that one time."""
    await asyncio.to_thread(lock.release)
    await asyncio.sleep(_GRACE)
    return bool(await _try_lock(lock))


async def _until_superseded(lock: Lock) -> None:
    """Take the lock again whenever it is lost, until another `serve` has it for good."""
    refusals = 0
    while refusals < 2:  # A standby that looks whether the lock is free holds it for a moment.
        await asyncio.sleep(_POLL)
        refusals = refusals + 1 if await _try_lock(lock) is False else 0


async def _follow_edits(store: Store) -> None:
    reported = ""
    while True:
        try:
            await asyncio.to_thread(store.live.refresh)
            reported = ""
        except StoreUnavailableError:
            pass  # The agent warns of an outage.
        except StoreError as error:
            if str(error) != reported:
                log.error(
                    "The settings could not be brought up to date. %s", reported := str(error)
                )
        await asyncio.sleep(_POLL)


async def _be_active(store: Store, announce: Announce) -> None:
    """Run every part. If one of them fails or ends, `serve` ends with the cause."""
    alerts = AlertRunner(store)
    await alerts.start()  # What is committed after the ready line is news to a new alert.
    async with asyncio.TaskGroup() as tasks:
        for name, part in {
            "check of xmpp.manage": _warn_if_anyone_can_manage(store),
            "agent": _run_listeners(store, announce),
            "scheduler": run_scheduler(store),
            "alerts": alerts.run(),
            "pruning": _prune_now_and_then(store),
        }.items():
            tasks.create_task(_for_ever(name, part))


async def _for_ever(name: str, part: Awaitable[object]) -> None:
    try:
        await part
    except* UwmError:
        raise
    except* Exception:
        log.exception("The %s failed.", name)
        raise
    raise UwmError(f"The {name} ended unexpectedly.")


async def _run_listeners(store: Store, announce: Announce) -> None:
    """Run the agent and the dashboard, and start them again when their addresses are edited."""
    working: Settings | None = None

    async def listen(settings: Settings) -> None:
        nonlocal working
        agent = UwmAgent(store, _account(settings.xmpp), Manager(store, remote=True))
        async with _listeners(agent, settings, store) as text:
            working = settings
            announce(text)
            await agent.watch()

    async def listen_or_go_back(settings: Settings) -> None:
        try:
            await listen(settings)
        except UwmError as error:
            if working is None or working is settings:
                raise
            log.error("The last good [xmpp] and [dashboard] stay in use. %s", error)
            await listen(working)

    while True:
        settings = store.settings
        async with asyncio.TaskGroup() as tasks:
            listening = tasks.create_task(listen_or_go_back(settings))
            while _read_at_start(store.settings) == _read_at_start(settings):
                await asyncio.sleep(_POLL)
            listening.cancel()


def _read_at_start(settings: Settings) -> object:
    """Return the keys that the agent and the dashboard do not read again while they run."""
    return settings.xmpp.model_dump(exclude={"allow", "manage"}), settings.dashboard


@asynccontextmanager
async def _listeners(agent: UwmAgent, settings: Settings, store: Store) -> AsyncIterator[str]:
    """Start the agent and the dashboard, and give the lines that say where they are."""
    account = _account(settings.xmpp)
    server = "" if settings.xmpp.server else "the embedded server at "
    text = f"ready: {account.jid} on {server}{account.place}"
    async with AsyncExitStack() as parts:
        if not settings.xmpp.server:
            domain = parse_jid(account.jid).domain
            await parts.enter_async_context(embedded_server(domain, settings.xmpp.port))
        if settings.dashboard.enabled:
            from uwm.service.dashboard import serve_dashboard

            token = admin_token(settings.dashboard, store.id)
            dashboard = serve_dashboard(store, settings, agent.is_connected, token)
            text += f", dashboard at {await parts.enter_async_context(dashboard)}"
            # A token of the user's own is not printed, since a server's output is often kept.
            if token and not settings.dashboard.admin_token:
                text += (
                    f"\n\nTo add sites and alerts, open {admin_link(settings.dashboard, token)}\n"
                )
        parts.push_async_callback(agent.stop)
        await agent.start(auto_register=False)
        await agent.ready()
        yield text


async def _warn_if_anyone_can_manage(store: Store) -> None:
    """Warn now, and after each edit that makes it so."""
    was_open = False
    while True:
        xmpp = store.settings.xmpp
        if (is_open := bool(xmpp.manage and not xmpp.server)) and not was_open:
            log.warning(
                "xmpp.manage is set, but on the embedded server any local program can claim any "
                "name, and so add and remove sources. Use a server with accounts to prevent that."
            )
        was_open = is_open
        await asyncio.sleep(_POLL)


async def _prune_now_and_then(store: Store) -> None:
    while True:
        try:
            if pruned := await asyncio.to_thread(store.prune):
                log.info("Pruned %d old row versions.", pruned)
        except StoreError as error:
            log.warning("History was not pruned. %s", error)
        keep = store.settings.store.keep_history
        interval = keep.total_seconds() if keep else _LONGEST_PRUNE_INTERVAL
        await asyncio.sleep(min(max(interval, _SHORTEST_PRUNE_INTERVAL), _LONGEST_PRUNE_INTERVAL))
