"""What a view is given: the running service, and one request to it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from aiohttp import web
from multidict import MultiDict

from uwm.config import Settings
from uwm.service.dashboard.previews import Previews
from uwm.service.manage import Manager
from uwm.store import Store
from uwm.store.answers import Answers

ADMIN = web.RequestKey("admin", bool)
"""Whether the request came from a holder of the admin token."""
CSRF_TOKEN = web.RequestKey("csrf_token", str)
"""What the admin's forms must send back. It is empty for anybody else."""
FORM = web.RequestKey("form", MultiDict[str])
"""The fields of a POST."""


@dataclass(frozen=True)
class Service:
    """The running UWM, as far as the dashboard may look into it and change it."""

    store: Store
    answers: Answers
    manager: Manager
    connected: Callable[[], bool]
    previews: Previews = field(default_factory=Previews)

    @property
    def settings(self) -> Settings:
        return self.store.settings


View = Callable[[Service, web.Request], web.Response]
"""A view runs in a thread, so it may wait for the store."""


def field_of(request: web.Request, name: str) -> str:
    """Return a field of the posted form, or "" if it has none."""
    return request[FORM].get(name, "").strip()


def number_in(request: web.Request, name: str, least: int, most: int) -> int:
    """Return a parameter of the address as a whole number within bounds, by default the least."""
    try:
        return max(least, min(int(request.query.get(name, least)), most))
    except ValueError:
        return least
