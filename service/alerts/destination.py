"""One Apprise address: whether it may be used, how much fits in a message, and sending to it."""

import logging
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.parse import unquote

from uwm.crawl.addresses import NOT_FOR_REMOTE, check_public
from uwm.errors import InputError, NotAllowedError, UwmError

# They act on this machine itself, or connect from a thread that the address guard cannot follow.
_LOCAL_PLUGINS = {
    "blink1",
    "dbus",
    "deltachat",
    "glib",
    "gnome",
    "macosx",
    "syslog",
    "windows",
    "xmpp",
}
_FILE_OPTION = re.compile(r"[?&;][\s+]*(template|keyfile|subfile|pgp[a-z]+)[\s+]*=", re.IGNORECASE)
# Discord would call everyone in the channel on a site's say-so.
_MENTION = re.compile(r"@(?=everyone|here)|(?<=<)[@!]")
_MOST_PARTS = 10
# What a service with no title of its own puts between the title and the body, at most.
_TITLE_MARKUP = 16


class DeliveryError(UwmError):
    """A service did not take a message. The text never holds the address."""


@dataclass(frozen=True)
class Picture:
    """An image to attach."""

    data: bytes = field(repr=False)
    media_type: str


def mask(address: str) -> str:
    """Return enough of an address to tell it from another, and too little to use it."""
    parts = re.fullmatch(r"\s*([A-Za-z][\w+.-]{0,20})://(?:[^/?]*@)?(.*)", address, re.DOTALL)
    if parts is None:
        return "…"
    # A colon may come before a password that holds a slash, so nothing after one is shown.
    start = re.split(r"[:?]", parts[2])[0]
    return f"{parts[1]}://{start[: min(4, len(parts[2]) // 4)]}…"


class Destination:
    """Calls block. With `guarded`, it reaches no private address."""

    def __init__(self, address: str, guarded: bool = False) -> None:
        import apprise  # It takes a third of a second, and most commands never need it.

        _capture_apprise_logs()
        self.name = mask(address)
        self._guarded = guarded
        service: Any = apprise.Apprise.instantiate(address.strip())
        if service is None:
            raise InputError(
                f"Apprise cannot use the address {self.name} "
                "Write it like ntfy://TOPIC, tgram://TOKEN/CHAT or mailto://USER:PASSWORD@HOST."
            )
        # Messages are split here, since Apprise would not say which of its parts had failed.
        service.overflow_mode = apprise.OverflowMode.TRUNCATE
        self._service = service

    @classmethod
    def from_remote(cls, address: str, guarded: bool) -> "Destination":
        """Raise NotAllowedError for an address that a remote caller may not give."""
        local = NotAllowedError(
            f"The address {mask(address)} uses a file or a program of the machine that UWM runs "
            "on, so it can be given only there."
        )
        if _FILE_OPTION.search(unquote(address)):
            raise local
        destination = cls(address, guarded)
        if _LOCAL_PLUGINS.intersection(type(destination._service).__module__.split(".")):
            raise local
        destination._check_host()
        return destination

    @property
    def takes_pictures(self) -> bool:
        return bool(self._service.attachment_support)

    def _check_host(self) -> None:
        """Raise NotAllowedError if it is guarded and its host is private."""
        service = self._service
        # Where a service has no host, Apprise keeps a token there, which must not reach DNS.
        host = getattr(service, "smtp_host", None) or (
            service.host if "host" in service.template_tokens else None
        )
        try:
            if self._guarded and host:
                check_public(host)
        except InputError:
            raise NotAllowedError(f"{self.name} is a private address, {NOT_FOR_REMOTE}") from None

    def digest(self, title: str, entries: Sequence[str], total: int, separator: str) -> list[str]:
        """Return the bodies of a few messages with the first entries, and a count of the rest.

        `total` is how many entries there are in all. Each body fits the service, and no entry is
        split.
        """
        entries = [self._cut(title, _MENTION.sub("\\g<0>\u200b", entry)) for entry in entries]
        shown = len(entries)
        while True:
            rest = [f"… and {total - shown:,} more"] if total > shown else []
            bodies = self._pack(title, [*entries[:shown], *rest], separator)
            if len(bodies) <= _MOST_PARTS:
                return bodies
            shown -= 1

    def send(self, title: str, body: str, picture: Picture | None = None) -> None:
        """Send one message, or raise DeliveryError."""
        from apprise.attachment.memory import AttachMemory

        attach = picture and AttachMemory(  # type: ignore[no-untyped-call]
            content=picture.data,
            name=f"picture.{picture.media_type.partition('/')[2]}",
            mimetype=picture.media_type,
        )
        with _attempting(self._guarded) as attempt:
            try:
                # The service is called in this thread, where the guard holds. Declared as text,
                # a site's markup is escaped for the services that show HTML or Markdown.
                if self._service.notify(body, title, body_format="text", attach=attach):
                    return
            except Exception as error:  # noqa: BLE001 (each plugin fails in its own ways)
                attempt.cause = attempt.cause or type(error).__name__
        cause = attempt.cause or "it gave no reason"
        raise DeliveryError(f"{self.name} did not take the message: {cause.removesuffix('.')}.")

    def _pack(self, title: str, entries: Sequence[str], separator: str) -> list[str]:
        bodies: list[str] = []
        for entry in entries:
            if bodies and self._fits(title, longer := bodies[-1] + separator + entry):
                bodies[-1] = longer
            else:
                bodies.append(entry)
        return bodies

    def _cut(self, title: str, entry: str) -> str:
        """Shorten the longest line until the entry fits. A link is cut last, since that ends it."""
        lines = entry.split("\n")
        if 0 < self._service.body_max_line_count <= len(lines):
            lines = [" ".join(lines)]
        while not self._fits(title, "\n".join(lines)):
            longest = max(lines, key=lambda line: len(line) * (1 if "://" in line else 100))
            if len(lines) == 1 and len(longest) < 2:
                break
            shorter = longest[: len(longest) * 4 // 5 - 1].rstrip()
            at = lines.index(longest)
            lines[at : at + 1] = [f"{shorter}…"] if len(longest) > 10 or len(lines) == 1 else []
        return "\n".join(lines)

    def _fits(self, title: str, body: str) -> bool:
        service, room = self._service, self._service.body_maxlen
        if service.title_maxlen <= 0 or service.overflow_amalgamate_title:
            room -= min(self._length(title) + _TITLE_MARKUP, room // 2)
        too_many_lines = 0 < service.body_max_line_count <= body.count("\n")
        return not too_many_lines and self._length(body) <= room

    def _length(self, text: str) -> int:
        """Return a text's length once it is escaped for the service."""
        from apprise.conversion import convert_between

        format = self._service.resolve_format("text")
        return len(convert_between("text", format, text))  # type: ignore[no-untyped-call]


@dataclass
class _Attempt:
    guarded: bool
    cause: str | None = None


_attempt: ContextVar[_Attempt | None] = ContextVar("attempt", default=None)


@contextmanager
def _attempting(guarded: bool) -> Iterator[_Attempt]:
    if guarded:
        _guard_sockets()
    token = _attempt.set(attempt := _Attempt(guarded))
    try:
        yield attempt
    finally:
        _attempt.reset(token)


@cache
def _guard_sockets() -> None:
    """Apprise connects in many ways and follows redirects, so each connection is checked.

    By then the name has been resolved, so a name server cannot answer the check differently.
    """

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        is_dialling = event in ("socket.connect", "socket.sendto")
        if is_dialling and (attempt := _attempt.get()) and attempt.guarded:
            address = arguments[1]
            try:
                check_public(address[0] if isinstance(address, tuple) else "localhost")
            except InputError:
                attempt.cause = f"it leads to a private address, {NOT_FOR_REMOTE}"
                raise PermissionError(attempt.cause) from None

    sys.addaudithook(audit)


class _CauseRecorder(logging.Handler):
    """Apprise logs why it failed, often with the address. Only the kind of failure is kept."""

    def emit(self, record: logging.LogRecord) -> None:
        if (attempt := _attempt.get()) and not attempt.cause:
            message = record.getMessage()
            if status := re.search(r"error=(\d{3})\b", message):
                attempt.cause = f"it answered with HTTP status {status[1]}"
            elif re.search("connection|socket", message, re.IGNORECASE):
                attempt.cause = "it could not be reached"


@cache
def _capture_apprise_logs() -> None:
    logger = logging.getLogger("apprise")
    logger.addHandler(_CauseRecorder())
    logger.setLevel(logging.WARNING)
    logger.propagate = False
