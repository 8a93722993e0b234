"""What a view is given."""

from collections.abc import Callable
from dataclasses import dataclass

from aiohttp import web

from uwm.config import Settings
from uwm.store import Store
from uwm.store.answers import Answers


@dataclass(frozen=True)
class Service:
    """The running UWM, as far as the dashboard may look into it."""

    store: Store
    settings: Settings
    answers: Answers
    connected: Callable[[], bool]


View = Callable[[Service, web.Request], web.Response]
"""A view runs in a thread, so it may wait for the store."""
