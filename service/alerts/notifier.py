"""Changes as notifications, through Apprise: paced, gathered into digests, and never dropped."""

import asyncio
import logging
from collections.abc import Callable, Iterator, Sequence

from uwm.agents.acl.chat import describe_row
from uwm.agents.changes import Bookmark, Change
from uwm.errors import InputError

log = logging.getLogger(__name__)

_GATHERING = 1.0  # a burst takes a moment to arrive
_FIRST_RETRY, _LONGEST_RETRY = 1.0, 60.0


class Notifier:
    """One destination. Each has its own backlog, so one that is down repeats nothing elsewhere."""

    def __init__(self, url: str, pace: float) -> None:
        try:
            import apprise
        except ImportError as error:
            raise InputError(
                "--notify needs Apprise. In UWM's folder, run: pip install '.[notify]'"
            ) from error
        # The address is not quoted in any message, since it usually holds a token.
        if (service := apprise.Apprise.instantiate(url)) is None:
            raise InputError(
                "Apprise cannot use the --notify address. "
                "Write it like ntfy://TOPIC, tgram://TOKEN/CHAT or mailto://USER:PASSWORD@HOST."
            )
        service.overflow_mode = apprise.OverflowMode.SPLIT  # rather than let a service cut it
        self.delivered: Bookmark | None = None
        self._name = str(service.service_name)
        self._apprise = apprise.Apprise(service)
        self._pace = pace
        self._backlog: list[Change] = []
        self._pending = asyncio.Event()

    def add(self, change: Change) -> None:
        if change.added or change.removed or change.reset or self._backlog:
            self._backlog.append(change)
            self._pending.set()
        else:
            self.delivered = change.bookmark

    async def run(self, on_delivery: Callable[[], None]) -> None:
        retry = _FIRST_RETRY
        while True:
            await self._pending.wait()
            await asyncio.sleep(min(_GATHERING, self._pace))
            if await self.flush():
                on_delivery()
                retry = _FIRST_RETRY
                await asyncio.sleep(self._pace)
            else:
                log.warning("%s did not take the notification. Trying again.", self._name)
                await asyncio.sleep(retry)
                retry = min(retry * 2, _LONGEST_RETRY)

    async def flush(self) -> bool:
        """Send the backlog as one digest, and return whether it went."""
        if not (batch := list(self._backlog)):
            return True
        added = sum(len(change.added) for change in batch)
        removed = sum(len(change.removed) for change in batch)
        title, body = f"UWM: {added:,} new, {removed:,} gone", "\n".join(_lines(batch))
        # Declared as text, a site's markup is escaped for the services that show HTML.
        if not await asyncio.to_thread(self._apprise.notify, body, title, body_format="text"):
            return False
        del self._backlog[: len(batch)]
        self.delivered = batch[-1].bookmark
        if not self._backlog:
            self._pending.clear()
        return True


def _lines(changes: Sequence[Change]) -> Iterator[str]:
    for change in changes:
        if change.reset:
            yield "What changed since the last run is not known. This is the whole result now:"
        yield from (f"+ {describe_row(row)}" for row in change.added)
        yield from (f"- {describe_row(row)}" for row in change.removed)
