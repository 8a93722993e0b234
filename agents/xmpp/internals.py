"""Every use of a private name of SPADE, slixmpp or pyjabber. Read it when one of them is upgraded.

`pyproject.toml` keeps to the versions that the tests have run on: SPADE 4.1, slixmpp 1.12 and
pyjabber 0.4.5. The imports are inside functions because the client must not load SPADE or pyjabber.
"""

import asyncio
import logging
import shutil
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

log = logging.getLogger(__name__)


def replace_login(agent: Any, login: Callable[[], Awaitable[None]]) -> None:
    """Have a SPADE agent's `start` call `login`, which must also pass messages to `dispatch`."""
    agent._async_connect = login


def metadata_of(message: Any) -> dict[str, str]:
    """Return all the metadata of a SPADE message, which gives it out only by key."""
    return dict(message._metadata)


def stop_writer(client: Any) -> None:
    """End a slixmpp client's writing task, which would still be running when the loop closes."""
    if writer := client._run_out_filters:
        writer.cancel()


def remove_upload_folder() -> None:
    """Importing pyjabber, as SPADE always does, makes a folder for uploads that we never serve."""
    from pyjabber.plugins.xep_0363.upload_server import TEMP_DIR

    shutil.rmtree(TEMP_DIR, ignore_errors=True)


@dataclass(frozen=True)
class ClientStream:
    """A connection to the embedded server. `jid` is empty until it has logged in."""

    jid: str
    transport: asyncio.Transport
    is_available: bool = True


Router = Callable[[ClientStream, Element], Awaitable[None]]


class Pyjabber:
    """A pyjabber server on one address, with no admin site, other domains or child processes."""

    def __init__(
        self, domain: str, host: str, port: int, certificates: Path, route: Router
    ) -> None:
        """`route` gets every message, and each IQ that is addressed to a client's resource."""
        import loguru
        import pyjabber.server

        loguru.logger.disable("pyjabber")
        module: Any = pyjabber.server
        module.setup_query_local_ip = lambda: None  # or it would listen on the LAN too
        module.setup_ip_by_host = lambda _: host
        module.ProcessPoolExecutor = ThreadPoolExecutor  # forks would outlive us, holding the port
        self._sessions: dict[asyncio.Task[None], Callable[[], None]] = {}
        module.XMLProtocol = _repaired_protocol(self._sessions)
        _replace_routing(route)
        self._server = module.Server(
            module.Parameters(
                host=domain,
                client_port=port,
                server_port=0,
                database_in_memory=True,
                cert_path=str(certificates),
            )
        )
        self._server._host = host

    async def run(self) -> None:
        """`Server.start` would add the admin site, signal handlers and the dialler of domains."""
        await self._server.run_server()

    async def ready(self) -> None:
        await self._server.ready.wait()
        self._server._server_listener.close()  # for other servers, of which there are none

    async def drop_clients(self) -> None:
        """Take no more clients, and end those that there are while the database is still open."""
        if listener := self._server._client_listener:
            listener.close()
        while self._sessions:
            for drop in self._sessions.values():
                drop()
            await asyncio.wait(self._sessions)


def client_streams() -> list[ClientStream]:
    return [
        ClientStream(str(client.jid or ""), client.transport, client.online)
        for client in _clients().values()
    ]


def _clients() -> Any:
    from pyjabber.network.ConnectionManager import ConnectionManager

    return ConnectionManager()._peerList


def _replace_routing(route: Router) -> None:
    from pyjabber.stream.handlers.StanzaHandler import StanzaHandler

    async def handle_message(handler: Any, stanza: Element) -> None:
        await route(ClientStream(str(handler._jid), handler._transport), stanza)

    async def handle_iq(handler: Any, stanza: Element) -> None:
        if "/" in stanza.get("to", ""):
            await handle_message(handler, stanza)
        elif answer := await handler._pluginManager.feed(stanza):
            handler._transport.write(answer)

    handlers: Any = StanzaHandler
    handlers.handle_msg, handlers.handle_iq = handle_message, handle_iq


class _Elements(asyncio.Queue[Element | None]):
    """What a client has sent. Its task ends between two elements, and never within one.

    pyjabber would cancel the task. If that interrupts a query, SQLAlchemy closes the connection,
    and with it goes the database in memory that holds everyone's account.
    """

    def end(self) -> None:
        while not self.empty():
            self.get_nowait()
        self.put_nowait(None)

    async def get(self) -> Element:
        if (element := await super().get()) is None:
            raise asyncio.CancelledError
        return element


def _repaired_protocol(sessions: dict[asyncio.Task[None], Callable[[], None]]) -> type:
    """`sessions` is kept up with each client's task, and the function that drops the client."""
    from pyjabber.network.protocols.XMLProtocol import XMLProtocol
    from pyjabber.queues.QueueManager import QueueName, get_queue

    class RepairedProtocol(XMLProtocol):
        _peer: Any
        _transport: Any
        _xml_parser: Any
        _timeout_monitor: Any

        def connection_made(self, transport: Any) -> None:
            super().connection_made(transport)  # type: ignore[no-untyped-call]
            parser = self._xml_parser.getContentHandler()
            self._socket = transport
            self._elements = parser._stream_negotiator._queue = _Elements()
            sessions[parser._queue_bridge_task] = self._drop
            parser._queue_bridge_task.add_done_callback(self._forget)

        def data_received(self, data: bytes) -> None:
            if self._socket.is_closing() or self._transport.is_closing():
                return
            if self._transport.get_protocol() is not self:
                # It came with the end of the TLS handshake, and pyjabber would lose it.
                asyncio.get_running_loop().call_soon(self.data_received, data)
                return
            try:
                super().data_received(data)  # type: ignore[no-untyped-call]
            except Exception:  # pyjabber raises just that for an element outside the stream.
                log.debug("Dropped a client whose stream is malformed.", exc_info=True)
                self._drop()

        def connection_timeout(self) -> None:
            """pyjabber's `close` would keep all that a silent client has yet to read."""
            self._drop()

        def connection_lost(self, exc: Exception | None) -> None:
            self._drop()

        def _drop(self) -> None:
            """Forget the client, which pyjabber does only if it has closed its stream properly."""
            _clients().pop(self._peer, None)
            self._socket.abort()
            self._timeout_monitor.cancel()
            self._elements.end()

        def _forget(self, task: asyncio.Task[None]) -> None:
            if not task.cancelled() and (error := task.exception()):
                log.debug("Dropped a client whose stanza could not be handled.", exc_info=error)
            self._drop()
            del sessions[task]
            arrivals = get_queue(QueueName.CONNECTIONS)  # for offline storage, which does not run
            while not arrivals.empty():
                arrivals.get_nowait()

    return RepairedProtocol
