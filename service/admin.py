"""The token that lets its holder change things from the dashboard, and the link that carries it."""

import logging
import os
import secrets
from urllib.parse import urlencode

from platformdirs import user_state_path

from uwm.config.service import DashboardSettings

log = logging.getLogger(__name__)


def admin_token(dashboard: DashboardSettings, store_id: str) -> str | None:
    """Return the token of the settings, or on loopback one that is made once for each store."""
    if dashboard.admin_token:
        return dashboard.admin_token.get_secret_value()
    if not dashboard.is_loopback:
        return None
    # It is not in the store, which others may be allowed to read.
    path = user_state_path("uwm") / "admin" / store_id
    token = secrets.token_urlsafe(24)
    try:
        if path.exists() and (kept := path.read_text(encoding="ascii", errors="ignore").strip()):
            return kept
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(token)
    except OSError as error:
        log.warning("The admin link lasts only for this run: %s: %s.", path, error.strerror)
    return token


def admin_link(dashboard: DashboardSettings, token: str) -> str:
    """Return the dashboard's address with the token."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(dashboard.host, dashboard.host)
    host = f"[{host}]" if ":" in host else host
    return f"http://{host}:{dashboard.port}/?{urlencode({'token': token})}"
