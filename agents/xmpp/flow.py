"""Flow control: sending no faster than the server reads, so that short replies never wait long.

Prosody and ejabberd, as they are packaged, read only a few kilobytes a second from each client.
A stream is in order, so one large stanza would then hold up every reply for minutes.
"""

import asyncio
import logging
import time

from uwm.agents.xmpp.connection import Connection
from uwm.agents.xmpp.stanza import bare

log = logging.getLogger(__name__)

SMALL = 16_000
"""This many bytes may be sent without knowing how fast the server reads."""

_WINDOW = 256 * 1024  # bytes that may be on their way to a server with no limit
_PART_SECONDS, _SMALLEST_PART = 0.8, 4000

# Prosody reads 8 KiB at a time. ejabberd lets 20 kB through before it slows down.
_PROBE_BYTES, _PROBES = 8192, 6
_SLOW_PROBE_SECONDS, _SLOW_WINDOW_SECONDS = 0.25, 2.0
_MEASURE_AGAIN_SECONDS = 120.0


class FlowControl:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._rate: float | None = None
        """The bytes a second that the server reads, if it has been found to be slow."""
        self._measured_session = 0
        self._measured_at = 0.0
        self._measuring = asyncio.Lock()
        self._short_turn = asyncio.Lock()
        self._long_turn = asyncio.Lock()

    @property
    def is_slow(self) -> bool:
        return self._rate is not None

    async def part_size(self) -> int | None:
        """Return the size to which a long reply should be cut, if the server is slow."""
        async with self._measuring:
            is_old = self.is_slow and time.monotonic() > self._measured_at + _MEASURE_AGAIN_SECONDS
            if is_old or self._measured_session != self._connection.sessions:
                self._note(await self._measure())
        return self._part_size

    async def room(self, is_long: bool = False) -> None:
        """Wait until little is on its way. Long replies take turns, and leave room for short."""
        connection = self._connection
        async with self._long_turn if is_long else self._short_turn:
            if connection.unconfirmed > SMALL and self._measured_session != connection.sessions:
                await self.part_size()
            part = self._part_size
            window = _WINDOW if part is None else part // 2 if is_long else part * 2
            if connection.unconfirmed > window:
                seconds = await self._time_ping(0)
                if seconds > _SLOW_WINDOW_SECONDS and not self.is_slow:
                    self._measured_session = 0  # a limit may allow a burst that is only now spent

    @property
    def _part_size(self) -> int | None:
        return max(int(self._rate * _PART_SECONDS), _SMALLEST_PART) if self._rate else None

    async def _measure(self) -> float | None:
        """Time padded pings against a bare one, which a busy or distant server delays as much."""
        await self._connection.confirm()
        before = 0.0
        for _ in range(_PROBES):
            seconds = await self._time_ping(_PROBE_BYTES)
            if min(before, seconds) > _SLOW_PROBE_SECONDS:
                reading = min(before, seconds) - await self._time_ping(0)
                return _PROBE_BYTES / reading if reading > _SLOW_PROBE_SECONDS else None
            before = seconds
        return None

    async def _time_ping(self, padding: int) -> float:
        start = time.monotonic()
        await self._connection.confirm(padding)
        return time.monotonic() - start

    def _note(self, rate: float | None) -> None:
        account = self._connection.account
        if rate and not self.is_slow:
            log.warning(
                "The XMPP server at %s reads only about %.0f kB/s from this agent, so long answers "
                "go slowly and in small parts. That is usually its rate limit. To lift it, put %s "
                "in Prosody's unlimited_jids, or give it no c2s_shaper in ejabberd.",
                account.place,
                rate / 1000,
                bare(account.jid),
            )
        elif self.is_slow and not rate:
            log.info("The XMPP server at %s reads at full speed again.", account.place)
        self._rate, self._measured_at = rate, time.monotonic()
        self._measured_session = self._connection.sessions
