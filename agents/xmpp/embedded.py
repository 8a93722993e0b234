"""The embedded XMPP server: pyjabber, confined to loopback and to this process.

It is pinned to one version, since confining it takes its private names.
"""

import asyncio
import shutil
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree import ElementTree

import loguru
import pyjabber.server
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from pyjabber.network.ConnectionManager import ConnectionManager
from pyjabber.network.protocols.XMLProtocol import XMLProtocol
from pyjabber.plugins.xep_0363.upload_server import TEMP_DIR
from pyjabber.queues.QueueManager import QueueName, get_queue
from pyjabber.stream.handlers.StanzaHandler import StanzaHandler

from uwm.agents.xmpp.account import LOOPBACK
from uwm.agents.xmpp.stanza import bare
from uwm.errors import UwmError

# Importing pyjabber, as SPADE always does, makes a folder for uploads, which we never serve.
shutil.rmtree(TEMP_DIR, ignore_errors=True)


@asynccontextmanager
async def embedded_server(domain: str, port: int) -> AsyncIterator[None]:
    """Serve `domain` on loopback. Anyone local may register; accounts last until the exit."""
    await _check_free(port)
    server = _confined(domain, port)
    # `Server.start` would add the admin site, signal handlers and the dialler of other domains.
    running = asyncio.create_task(server.run_server())
    ready = asyncio.create_task(server.ready.wait())
    try:
        await asyncio.wait([running, ready], return_when=asyncio.FIRST_COMPLETED)
        if running.done():
            running.result()
        server._server_listener.close()  # for other servers, of which there are none
        yield
    finally:
        ready.cancel()
        for client in list(ConnectionManager()._peerList.values()):
            client.transport.abort()
        running.cancel()
        await asyncio.wait([running])


async def _check_free(port: int) -> None:
    """pyjabber's answer to a port in use is to exit without a word."""
    try:
        (await asyncio.get_running_loop().create_server(asyncio.Protocol, LOOPBACK, port)).close()
    except OSError as error:
        raise UwmError(
            f"The embedded XMPP server cannot listen on {LOOPBACK}:{port}: the port is in use or "
            "not allowed. Set another `port` under [xmpp], or `server` to use one that runs there."
        ) from error


def _confined(domain: str, port: int) -> Any:
    loguru.logger.disable("pyjabber")
    module: Any = pyjabber.server
    module.setup_query_local_ip = lambda: None  # or it would listen on the LAN too
    module.setup_ip_by_host = lambda _: LOOPBACK
    module.ProcessPoolExecutor = ThreadPoolExecutor  # forks would outlive us, holding the port
    module.XMLProtocol = _Connection
    StanzaHandler.handle_msg = _route  # type: ignore[method-assign,assignment]
    with TemporaryDirectory() as folder:
        _write_certificate(domain, Path(folder))
        server = module.Server(
            module.Parameters(
                host=domain,
                client_port=port,
                server_port=0,
                database_in_memory=True,
                cert_path=folder,
            )
        )
    server._host = LOOPBACK
    return server


class _Connection(XMLProtocol):
    _peer: Any
    _transport: Any
    _xml_parser: Any
    _timeout_monitor: Any

    def data_received(self, data: bytes) -> None:
        """Hold what comes with the end of the TLS handshake: pyjabber would lose it, and hang."""
        if self._transport.is_closing():
            return
        if self._transport.get_protocol() is self:
            super().data_received(data)  # type: ignore[no-untyped-call]
        else:
            asyncio.get_running_loop().call_soon(self.data_received, data)

    def connection_lost(self, exc: Exception | None) -> None:
        """Forget the client, as pyjabber does only after a polite goodbye."""
        ConnectionManager()._peerList.pop(self._peer, None)
        self._xml_parser.getContentHandler().cancel_queue_bridge()
        self._timeout_monitor.cancel()
        arrivals = get_queue(QueueName.CONNECTIONS)  # for offline storage, which does not run
        while not arrivals.empty():
            arrivals.get_nowait()


async def _route(sender: Any, message: ElementTree.Element) -> None:
    """Deliver to local clients or bounce. pyjabber would believe `from`, and dial other domains."""
    to = message.get("to", "")
    message.set("from", str(sender._jid))
    sessions = [
        client
        for client in ConnectionManager()._peerList.values()
        if client.jid and bare(str(client.jid)) == bare(to) and not client.transport.is_closing()
    ]
    addressed = [client for client in sessions if "/" in to and str(client.jid) == to]
    recipients = addressed or [client for client in sessions if client.online]
    for client in recipients:
        client.transport.write(_serialize(message))
    if not recipients and message.get("type") != "error":
        sender._transport.write(_serialize(_bounce(message)))


def _bounce(message: ElementTree.Element) -> ElementTree.Element:
    addresses = {"from": message.get("to", ""), "to": message.get("from", "")}
    bounce = ElementTree.Element(message.tag, addresses, type="error", id=message.get("id", ""))
    error = ElementTree.SubElement(bounce, "{jabber:client}error", type="cancel")
    ElementTree.SubElement(error, "{urn:ietf:params:xml:ns:xmpp-stanzas}service-unavailable")
    return bounce


def _serialize(element: ElementTree.Element) -> bytes:
    return ElementTree.tostring(element, encoding="unicode").encode()


def _write_certificate(domain: str, folder: Path) -> None:
    """pyjabber's own would be signed by a key that ships in its wheel."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "UWM embedded server")])
    now = datetime.now(UTC)
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now,
        not_valid_after=now + timedelta(days=3650),
    ).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    (folder / f"{domain}_cert.pem").write_bytes(certificate.public_bytes(pem))
    (folder / f"{domain}_key.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
