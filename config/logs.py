"""Logs as the [log] table asks for them: one line an event, as text or JSON, with no secrets."""

import json
import logging
import re
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from urllib.parse import unquote

from uwm.config.settings import Settings

_LOGIN_IN_ADDRESS = re.compile(r"(?<=://)[^/\s@]+@")
_SHORTEST_SECRET = 6  # Hiding a header's value such as "en" would garble every line.
_HIDDEN = "***"


def start_logging(settings: Settings) -> None:
    """Send UWM's events, and the libraries' errors, to standard error."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_EventFormatter(settings))
    # Below that level SPADE and slixmpp log whole stanzas, logins included.
    handler.addFilter(lambda event: event.name.startswith("uwm") or event.levelno >= logging.ERROR)
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    logging.getLogger("uwm").setLevel(settings.log.level.upper())
    logging.captureWarnings(True)


def update_logging(settings: Settings) -> None:
    """If logging has been started, follow the new settings and hide their secrets too."""
    for handler in logging.getLogger().handlers:
        if isinstance(handler.formatter, _EventFormatter):
            handler.setFormatter(_EventFormatter(settings))
            logging.getLogger("uwm").setLevel(settings.log.level.upper())


class _EventFormatter(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._json = settings.log.format == "json"
        long_enough = {text for text in _secrets(settings) if len(text) >= _SHORTEST_SECRET}
        self._secrets = sorted(long_enough, key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        message = _LOGIN_IN_ADDRESS.sub(f"{_HIDDEN}@", super().format(record))
        for secret in self._secrets:
            message = message.replace(secret, _HIDDEN)
        event = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": message,
        }
        if self._json:
            return json.dumps(event)
        # A site's text must neither forge a line nor reach the terminal as an escape code.
        escaped = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in message)
        return f"{event['time']} {event['level']:<7} {escaped}"


def _secrets(settings: Settings) -> Iterator[str]:
    secrets = [settings.xmpp.password, settings.dashboard.token, settings.dashboard.admin_token]
    secrets += [address for alert in settings.alerts for address in alert.notify]
    for source in settings.sources:
        secrets += [source.proxy, *source.headers.values(), *source.cookies.values()]
    yield from (secret.get_secret_value() for secret in secrets if secret)
    # urlsplit would refuse some of libpq's addresses with several hosts.
    if login := _LOGIN_IN_ADDRESS.search(settings.store.url):
        yield unquote(login[0].removesuffix("@").partition(":")[2])
