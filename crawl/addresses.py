"""Which addresses belong to a source's site, and which are on a private network."""

import socket
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from tldextract import TLDExtract

from uwm.errors import InputError

NOT_FOR_REMOTE = (
    "which agents and a remote dashboard may not use. "
    "To let them, set `allow_private = true` under [crawl]."
)

# Only the list that ships with tldextract: by default it would download a newer one.
_split_host = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
_LOCAL_ENDINGS = (".localhost", ".local", ".internal", ".lan", ".home.arpa", ".test")
_NAT64 = ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    """Whether an IP address is on the internet, rather than on this machine or its network."""
    parsed = ip_address(address)
    if isinstance(parsed, IPv6Address):
        translated = IPv4Address(parsed.packed[-4:]) if parsed in _NAT64 else None
        parsed = parsed.ipv4_mapped or parsed.sixtofour or translated or parsed
    return parsed.is_global and not parsed.is_multicast


def is_private(addresses: Iterable[str]) -> bool:
    """Whether any of a host's IP addresses is not public."""
    return not all(map(is_public, addresses))


def resolve(host: str) -> list[str]:
    """Return the IP addresses of a host, or raise OSError."""
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def check_public(host: str) -> None:
    """Raise InputError if a host, given alone or in an address, is or resolves to a private one.

    A name that does not resolve passes, so check again before each use.
    """
    try:
        name = (urlsplit(host).hostname or "") if "://" in host else host.strip("[]")
        addresses = resolve(ascii_host(name))
    except (OSError, ValueError):
        return
    if is_private(addresses):
        raise InputError(f"{name} has a private address, {NOT_FOR_REMOTE}")


def is_local(host: str) -> bool:
    """Whether a host says by its very name that it is private, whatever DNS may answer."""
    try:
        return not is_public(host)
    except ValueError:
        return "." not in host or host.endswith(_LOCAL_ENDINGS)


def shown(url: str) -> str:
    """An address as messages give it: without a user name or password."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def ascii_host(host: str) -> str:
    """One spelling for a host name that may be written in another alphabet."""
    return (host if host.isascii() else host.encode("idna").decode()).lower().rstrip(".")


@dataclass(frozen=True)
class Site:
    """A registered domain with its subdomains, on the usual ports or on one other."""

    host: str
    port: int | None

    @classmethod
    def of(cls, url: str) -> "Site":
        """Raise ValueError unless `url` is an http or https address."""
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError(f"{url} is not an http or https address")
        return cls(ascii_host(parts.hostname), None if parts.port in (80, 443) else parts.port)

    def holds(self, url: str) -> bool:
        """Whether a crawl of this site may go to `url`."""
        try:
            other = Site.of(url)
        except ValueError:
            return False
        if other.port != self.port:
            return False
        return other.host == self.host or f".{other.host}".endswith(f".{self._domain()}")

    def _domain(self) -> str:
        return _split_host(self.host).top_domain_under_public_suffix or self.host.removeprefix(
            "www."
        )

    def __str__(self) -> str:
        return self.host if self.port is None else f"{self.host}:{self.port}"
