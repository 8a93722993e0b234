"""Who logs in, where, and how far that server is trusted."""

import ssl
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path

from slixmpp.jid import JID, InvalidJID

from uwm.errors import InputError

DEFAULT_PORT = 5222
LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Account:
    """With neither `server` nor `port`, the server is looked up in the DNS of the JID's domain."""

    jid: str
    password: str = field(repr=False)
    server: str | None = None
    port: int | None = None
    ca_file: Path | None = None
    verify: bool | None = None
    """By default only a server on loopback, with no `ca_file` given, goes unverified."""

    @property
    def host(self) -> str:
        return self.server or parse_jid(self.jid).domain

    @property
    def address(self) -> tuple[str, int] | tuple[()]:
        """What to dial: nothing, if DNS decides."""
        if self.server or self.port or self.is_local:
            return self.host, self.port or DEFAULT_PORT
        return ()

    @property
    def place(self) -> str:
        """The server, as messages name it."""
        return ":".join(map(str, self.address)) or self.host

    @property
    def is_local(self) -> bool:
        try:
            return ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def tls(self) -> ssl.SSLContext:
        verify = bool(self.ca_file or not self.is_local) if self.verify is None else self.verify
        if not verify:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
            return context
        try:
            return ssl.create_default_context(cafile=self.ca_file)
        except OSError as error:
            raise InputError(
                f"ca_file {self.ca_file} cannot be used ({error.strerror}). "
                "Name a PEM file that holds the server's certificate or its authority's."
            ) from error


def parse_jid(text: str) -> JID:
    """The address of an account, or an `InputError`."""
    try:
        if (jid := JID(text)).user:
            return jid
    except InvalidJID:
        pass
    raise InputError(f"{text!r} is not an XMPP address. Write it as name@domain.")
