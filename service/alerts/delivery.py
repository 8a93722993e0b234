"""Runs the alerts inside `serve`. Each address of each alert has its own cursor and outbox.

A digest is stored together with the cursor that it moves, and each part is struck off once a
service has taken it. So a restart loses nothing, and repeats at most the part that was in flight.
"""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import import_module
from typing import Any, Literal

from uwm.config import Alert, Settings
from uwm.errors import InputError, UwmError
from uwm.kif import QueryLimitError
from uwm.ontology.relations import SOURCES
from uwm.service.alerts.destination import DeliveryError, Destination, Picture
from uwm.service.alerts.digests import AlertQuery, Digest
from uwm.store import Store, StoreError
from uwm.store.alert_cursors import AlertCursor
from uwm.store.answers import Answers
from uwm.store.records.values import digest

log = logging.getLogger(__name__)

_POLL = 0.25
_GATHERING = 1.0  # A burst takes a moment to arrive.
_FIRST_RETRY, _LONGEST_RETRY = 1.0, 60.0
_PICTURE_SECONDS = 10.0
_MOST_SENDERS = 256  # A thread waits for each service that does not answer.


@dataclass(frozen=True)
class AlertStatus:
    """How an alert is doing. A failing one has an address that does not take its messages."""

    name: str
    state: Literal["ok", "paused", "failing", "broken"]
    problem: str | None
    waiting: int
    """How many messages are still to be sent."""
    last_sent: datetime | None


def alert_status(store: Store) -> list[AlertStatus]:
    """Return the status of each alert of the settings."""
    settings = store.settings
    answers = Answers(store, settings.limits)
    notes = {(each.alert, each.address): each.notes for each in store.alert_cursors.all()}
    statuses = []
    for alert in settings.alerts:
        own = [notes.get((alert.name, key), {}) for key in addresses_of(alert)]
        problem = " ".join(each["problem"] for each in own if each.get("problem")) or None
        state: Any = "paused" if alert.paused else "failing" if problem else "ok"
        try:
            check_alert(alert, answers, settings)
        except InputError as error:
            state, problem = "broken", str(error)
        sent = (datetime.fromtimestamp(each["sent"], UTC) for each in own if "sent" in each)
        waiting = sum(len(each.get("outbox", ())) for each in own)
        statuses.append(AlertStatus(alert.name, state, problem, waiting, max(sent, default=None)))
    return statuses


def addresses_of(alert: Alert) -> dict[str, str]:
    """Return an alert's addresses by the digests that name their cursors."""
    return {digest(each.get_secret_value()): each.get_secret_value() for each in alert.notify}


def check_alert(
    alert: Alert, answers: Answers, settings: Settings
) -> tuple[AlertQuery, dict[str, Destination]]:
    """Return an alert's query and its destinations, or raise InputError."""
    guarded = alert.is_remote and not settings.crawl.allow_private
    destinations = {key: Destination(each, guarded) for key, each in addresses_of(alert).items()}
    return AlertQuery(alert, answers), destinations


class AlertRunner:
    """Keeps one task for each address of each alert that the settings have at the moment."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._settings: Settings | None = None
        self._good: dict[str, Alert] = {}
        self._problems: dict[str, str] = {}
        self._senders: dict[tuple[str, str], _Sender] = {}

    def update(self) -> None:
        """Follow the store's settings. A new alert starts from the present revision. It blocks."""
        if (settings := self._store.settings) is self._settings:
            return
        answers = Answers(self._store, settings.limits)
        stored = {(each.alert, each.address): each for each in self._store.alert_cursors.all()}
        alerts = [alert for alert in settings.alerts if not alert.paused]
        senders, broken = {}, set()
        for alert in alerts:
            if (checked := self._check(alert, answers, settings)) is None:
                broken.add(alert.name)
                continue
            for address, destination in checked[1].items():
                key = alert.name, address
                if key not in stored:
                    stored[key] = AlertCursor(*key, self._store.revision())
                    self._store.alert_cursors.save(stored[key])
                senders[key] = self._senders.get(key) or _Sender(self._store, stored[key])
                senders[key].query, senders[key].destination = checked[0], destination
        for key in self._senders.keys() - senders.keys():
            self._senders[key].close()
        for key in stored.keys() - senders.keys():
            # A cursor that is new to us may be one of an alert that is just being added.
            if key[0] not in broken and (key in self._senders or self._settings is None):
                self._store.alert_cursors.remove(*key)
        self._senders, self._settings = senders, settings

    async def start(self) -> None:
        """Give each new alert its cursors, unless the store is away."""
        await asyncio.to_thread(self._look)

    async def run(self) -> None:
        """Send until cancelled."""
        pool = ThreadPoolExecutor(_MOST_SENDERS, thread_name_prefix="alert")
        running: dict[_Sender, asyncio.Task[None]] = {}
        try:
            async with asyncio.TaskGroup() as tasks:
                while True:
                    revision = await asyncio.to_thread(self._look)
                    for sender in running.keys() - self._senders.values():
                        running.pop(sender).cancel()
                    for sender in self._senders.values():
                        if sender not in running:
                            running[sender] = tasks.create_task(sender.run(pool))
                        sender.notice(revision)
                    await asyncio.sleep(_POLL)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            # A message in flight is struck off, so that the next start does not repeat it.
            await asyncio.to_thread(pool.shutdown)

    def _look(self) -> int:
        try:
            self.update()
            return self._store.revision() if self._senders else 0
        except StoreError as error:
            log.debug("%s", error)  # The agent warns of an outage.
            return 0

    def _check(
        self, alert: Alert, answers: Answers, settings: Settings
    ) -> tuple[AlertQuery, dict[str, Destination]] | None:
        """After a bad edit of an alert, its last good version stays."""
        for version in filter(None, [alert, self._good.get(alert.name)]):
            try:
                checked = check_alert(version, answers, settings)
            except InputError as error:
                if version is alert and self._problems.get(alert.name) != str(error):
                    self._problems[alert.name] = str(error)
                    log.error("The alert %s cannot be used as it is now. %s", alert.name, error)
                continue
            if version is alert:
                self._problems.pop(alert.name, None)
            self._good[alert.name] = version
            return checked
        return None


class _Sender:
    """One address of one alert."""

    query: AlertQuery
    destination: Destination

    def __init__(self, store: Store, cursor: AlertCursor) -> None:
        self._store = store
        self._saved = cursor
        self._revision = cursor.revision
        self._notes: dict[str, Any] = {"outbox": [], "troubled": [], **cursor.notes}
        self._has_looked = False
        self._behind = asyncio.Event()
        self._saving = threading.Lock()
        self._closed = False

    def notice(self, revision: int) -> None:
        if revision > self._revision or not self._has_looked:
            self._behind.set()

    def close(self) -> None:
        """Keep a message in flight from bringing back a cursor that is being removed."""
        with self._saving:
            self._closed = True

    async def run(self, pool: Executor) -> None:
        async def in_pool(work: Callable[..., None], *arguments: object) -> None:
            await asyncio.get_running_loop().run_in_executor(pool, work, *arguments)

        retry = _FIRST_RETRY
        while True:
            try:
                if not self._notes["outbox"]:
                    await self._wait_for_news()
                    await asyncio.to_thread(self._compose)
                while outbox := self._notes["outbox"]:
                    await in_pool(self._send_first, await self._picture(outbox[0]))
                retry = _FIRST_RETRY
            except Exception as error:  # One alert's failure must not end the others, or `serve`.
                if retry == _FIRST_RETRY:
                    is_bug = not isinstance(error, UwmError)
                    name = self.query.alert.name
                    log.warning("Alert %s: %s Trying again.", name, error, exc_info=is_bug)
                await asyncio.sleep(retry)
                retry = min(retry * 2, _LONGEST_RETRY)

    async def _wait_for_news(self) -> None:
        await self._behind.wait()
        await asyncio.sleep(min(_GATHERING, self.query.alert.pace.total_seconds()))
        # An edit may shorten the pace meanwhile, and a clock that was set back must not stall it.
        while 0 <= time.time() - self._notes.get("sent", 0) < self.query.alert.pace.total_seconds():
            await asyncio.sleep(_POLL)
        self._behind.clear()

    def _compose(self) -> None:
        """Move the cursor, and put what there is to tell in the outbox."""
        query, since, until = self.query, self._revision, self._store.revision()
        changed = self._store.changed_relations(since, until)
        is_pruned = since < self._store.oldest_revision()
        news = trouble = None
        troubled = self._notes["troubled"]
        try:
            if is_pruned or changed & query.relations:
                news = query.news(since, until)
        except QueryLimitError as error:
            self._save(since, {**self._notes, "problem": str(error)})
            raise
        if SOURCES.name in changed or not self._has_looked:
            trouble, troubled = query.trouble(troubled)
        outbox = [part for each in (trouble, news) if each for part in self._parts(each)]
        self._save(until, {**self._notes, "outbox": outbox, "troubled": troubled, "problem": None})
        self._has_looked = True

    def _parts(self, digest: Digest) -> list[dict[str, Any]]:
        bodies = self.destination.digest(digest.title, digest.entries, digest.total, "\n\n")
        picture = digest.picture if self.destination.takes_pictures else {}
        return [{"title": digest.title, "body": body, "picture": picture} for body in bodies]

    def _send_first(self, picture: Picture | None) -> None:
        part, *rest = self._notes["outbox"]
        try:
            self.destination.send(part["title"], part["body"], picture)
        except DeliveryError as error:
            # The picture may be what the service refused.
            outbox = [{**part, "picture": {}}, *rest]
            self._save(self._revision, {**self._notes, "outbox": outbox, "problem": str(error)})
            raise
        if self._notes.get("problem"):
            log.info("Alert %s: %s takes messages again.", self._saved.alert, self.destination.name)
        # Even if the store is away just now, this process will not send the part again.
        self._notes = {**self._notes, "outbox": rest, "problem": None, "sent": time.time()}
        self._save(self._revision, self._notes)

    def _save(self, revision: int, notes: dict[str, Any]) -> None:
        cursor = AlertCursor(self._saved.alert, self._saved.address, revision, notes)
        with self._saving:
            if cursor != self._saved and not self._closed:
                self._store.alert_cursors.save(cursor)
            self._saved, self._revision, self._notes = cursor, revision, notes

    async def _picture(self, part: dict[str, Any]) -> Picture | None:
        """Apprise would fetch any address that a page names, so the crawler fetches it."""
        if not (named := part["picture"]):
            return None
        single = await asyncio.to_thread(import_module, "uwm.crawl.single")  # Scrapy loads slowly.
        settings = self._store.settings
        source = next((each for each in settings.sources if each.name == named["source"]), None)
        try:
            async with asyncio.timeout(_PICTURE_SECONDS):
                found = await single.fetch_picture(named["url"], settings, source)
        except (UwmError, TimeoutError, ValueError) as error:
            log.debug("A picture is left out. %s", error)
            return None
        return Picture(found.body, found.headers["content-type"].partition(";")[0].strip().lower())
