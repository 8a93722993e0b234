"""A connection to an XMPP server that notices when it is lost and restores itself."""

import asyncio
import logging
import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from slixmpp import JID, ClientXMPP
from slixmpp.exceptions import IqError, IqTimeout

from uwm.agents.xmpp.account import Account
from uwm.agents.xmpp.internals import stop_writer
from uwm.agents.xmpp.stanza import MESSAGE, Stanza, read_stanza
from uwm.errors import UwmError

log = logging.getLogger(__name__)

_TIMEOUT = 30.0  # for a login or a ping
_SLOWEST_RATE = 1000  # a ping may also wait for what went before it, at this many bytes a second
_PING_BYTES = 150
_KEEPALIVE = 20.0  # the embedded server drops a client that is silent for a minute
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 2.0

# What a server says in place of a client that is not there. A client that does not know pings may
# say feature-not-implemented, which shows that it is there as well as a pong does.
_ABSENT = {"service-unavailable", "recipient-unavailable", "item-not-found", "gone"}
_UNREACHABLE = {"remote-server-not-found", "remote-server-timeout"}


class DisconnectedError(UwmError):
    """The server cannot be reached at the moment."""


class LoginError(UwmError):
    """The server was reached, but trying again will not help until something is put right."""


class Connection:
    """Drives a slixmpp client, which by itself does not reconnect."""

    def __init__(self, xmpp: ClientXMPP, account: Account) -> None:
        self.xmpp = xmpp
        self.account = account
        self.up = asyncio.Event()
        self.down = asyncio.Event()
        self.on_stanza: Callable[[Stanza], bool] = lambda _: False
        """Returns whether it took the stanza, which then reaches no handler of the client's."""
        self.on_session: Callable[[], None] = lambda: None
        self._failure: UwmError | None = None
        self._settled = asyncio.Event()
        self.sessions = 0
        """How many times it has logged in."""
        self._sent = self._confirmed = 0
        self._handlers: dict[str, Callable[[Any], None]] = {
            "session_start": self._session_started,
            "disconnected": self._disconnected,
            "connection_failed": self._unreachable,
            "failed_all_auth": self._refused,
            "ssl_invalid_chain": self._untrusted,
        }
        for event, handler in self._handlers.items():
            xmpp.add_event_handler(event, handler)
        xmpp.add_filter("in", self._filter)
        (self.up if xmpp.is_connected() else self.down).set()

    @property
    def unconfirmed(self) -> int:
        """How many bytes the server may not have read yet."""
        return self._sent - self._confirmed

    def register_if_local(self) -> None:
        """On loopback, create the account before each login if the server offers that."""
        if self.account.is_local:
            self.xmpp.register_plugin("xep_0077", {"force_registration": False})
            self.xmpp.add_event_handler("register", self._register)

    async def connect(self) -> None:
        """Try once to log in."""
        self._failure = None
        self._settled.clear()
        self.xmpp.connect(*self.account.address)
        with suppress(TimeoutError):
            async with asyncio.timeout(_TIMEOUT):
                await self._settled.wait()
        if not self.up.is_set():
            failure = self._failure or self._lost("the login was not completed")
            await self._drop()
            raise failure

    async def reconnect(
        self, again: tuple[type[UwmError], ...], wanted: Callable[[], bool] = lambda: True
    ) -> None:
        """Try to log in until it works, for as long as it fails in one of the ways `again`."""
        pause, reported = _FIRST_PAUSE, ""
        while wanted() and not self.up.is_set():
            try:
                await self.connect()
            except again as error:
                if str(error) != reported:
                    log.warning("%s Trying again.", reported := str(error))
                await asyncio.sleep(pause)
                pause = min(pause * 2, _LONGEST_PAUSE)

    async def keep_up(self, wanted: Callable[[], bool] = lambda: True) -> None:
        """Log in again whenever the connection is lost or falls silent."""
        while True:
            await self._wait_until_lost()
            await asyncio.sleep(_FIRST_PAUSE)
            # The owner of a borrowed client may be reconnecting it already.
            if wanted() and not (self.xmpp.is_connecting() or self.xmpp.is_connected()):
                log.warning("Lost the XMPP server at %s. Reconnecting.", self.account.place)
                # A server that is starting may refuse a good password, so nothing is final here.
                await self.reconnect((DisconnectedError, LoginError), wanted)
            await self.up.wait()
            log.info("Connected to the XMPP server at %s again.", self.account.place)

    def send(self, stanza: Stanza) -> None:
        if not (self.up.is_set() and self.xmpp.is_connected()):
            raise self._lost("the connection is down")
        xml = stanza.xml().encode()
        self._sent += len(xml)
        self.xmpp.send_raw(xml)

    async def confirm(self, padding: int = 0) -> None:
        """Return once the server has all that was sent: it handles a stream in order.

        `padding` adds that many bytes of white space to the ping, for measuring the server's speed.
        """
        sent, timeout = self._sent, _TIMEOUT + (self.unconfirmed + padding) / _SLOWEST_RATE
        # An error in answer proves as much as a pong does.
        if isinstance(await self._ping(self.xmpp.boundjid.domain, timeout, padding), IqTimeout):
            self.xmpp.abort()
            raise self._lost("it did not answer a ping")
        self._confirmed = max(self._confirmed, sent)

    async def is_online(self, jid: str, timeout: float) -> bool | None:
        """Whether the client at a full JID answers a ping. None if nobody says either way."""
        self._sent += _PING_BYTES
        match await self._ping(jid, timeout):
            case IqError(condition=condition):
                return None if condition in _UNREACHABLE else condition not in _ABSENT
            case IqTimeout():
                return None
        return True

    async def _ping(self, jid: str, timeout: float, padding: int = 0) -> BaseException | None:
        """Return the error that came instead of a pong, if any."""
        if not self.up.is_set():
            raise self._lost("the connection is down")
        ping = self.xmpp.make_iq_get(ito=JID(jid))
        ping.xml.text = " " * padding
        ping.xml.append(ping.xml.makeelement("{urn:xmpp:ping}ping", {}))
        answer: asyncio.Future[Any] = ping.send(timeout=timeout)
        lost = asyncio.ensure_future(self.down.wait())
        try:
            await asyncio.wait([answer, lost], return_when=asyncio.FIRST_COMPLETED)
        finally:
            lost.cancel()
            answer.cancel()
        if answer.cancelled():
            raise self._lost("it closed the connection")
        return answer.exception()

    def detach(self) -> None:
        """Leave the client as it was found."""
        for event, handler in self._handlers.items():
            self.xmpp.del_event_handler(event, handler)
        self.xmpp.del_filter("in", self._filter)

    async def close(self) -> None:
        if self.xmpp.is_connected() and not self._settled.is_set():
            # slixmpp cannot give up a login: it would go on writing after the stream's end.
            with suppress(TimeoutError, DisconnectedError):
                async with asyncio.timeout(_LONGEST_PAUSE):
                    await self._settled.wait()
                    await self.confirm()
        await (self.xmpp.disconnect() if self.up.is_set() else self._drop())
        stop_writer(self.xmpp)

    async def _wait_until_lost(self) -> None:
        while not self.down.is_set():
            try:
                async with asyncio.timeout(_KEEPALIVE):
                    await self.down.wait()
            except TimeoutError:
                with suppress(DisconnectedError):
                    await self.confirm()

    async def _drop(self) -> None:
        """End a failed attempt, so that none of its events is taken for the next one's."""
        self.xmpp.cancel_connection_attempt()
        if self.xmpp.is_connected():
            closed = self.xmpp.disconnected
            self.xmpp.abort()
            await asyncio.wait([closed], timeout=_LONGEST_PAUSE)

    async def _register(self, _form: object) -> None:
        request = self.xmpp.make_iq_set()
        request["register"]["username"] = self.xmpp.requested_jid.user
        request["register"]["password"] = self.account.password
        with suppress(IqError, IqTimeout):  # usually it exists already; the login decides
            await request.send()

    def _filter(self, stanza: Any) -> Any:
        taken = stanza.xml.tag == MESSAGE and self.on_stanza(read_stanza(stanza.xml))
        return None if taken else stanza

    def _session_started(self, _: object) -> None:
        # Sent raw, like our stanzas. In slixmpp's queue it would go after them, and the server
        # would not yet deliver their replies.
        self.xmpp.send_raw("<presence/>")
        self._confirmed = self._sent
        self.sessions += 1
        self.down.clear()
        self.up.set()
        self._settled.set()
        self.on_session()

    def _disconnected(self, _: object) -> None:
        self.up.clear()
        self.down.set()
        self._fail(self._lost("it closed the connection"))

    def _unreachable(self, cause: object) -> None:
        refused = isinstance(cause, ConnectionRefusedError)
        self._fail(self._lost("nothing listens there" if refused else str(cause)))

    def _refused(self, _: object) -> None:
        self._fail(
            LoginError(
                f"The XMPP server at {self.account.place} refused the login of "
                f"{self.account.jid}. Check the password, and that the account exists."
            )
        )

    def _untrusted(self, error: ssl.SSLError) -> None:
        cause = getattr(error, "verify_message", error.reason)
        self._fail(
            LoginError(
                f"The certificate of the XMPP server at {self.account.place} cannot be verified "
                f"({cause}). Set ca_file to its certificate or to its authority's."
            )
        )

    def _fail(self, failure: UwmError) -> None:
        self._failure = self._failure if isinstance(self._failure, LoginError) else failure
        self._settled.set()

    def _lost(self, cause: str) -> DisconnectedError:
        return DisconnectedError(f"Cannot reach the XMPP server at {self.account.place}: {cause}.")


async def open_connection(account: Account) -> Connection:
    """Log in with a plain client."""
    xmpp = ClientXMPP(account.jid, account.password, ssl_context=account.tls())
    xmpp.enable_direct_tls = False
    connection = Connection(xmpp, account)
    connection.register_if_local()
    try:
        await connection.connect()
    except BaseException:
        await connection.close()
        raise
    return connection
