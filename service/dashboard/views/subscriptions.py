"""Subscriptions: who asked what, and how far behind each is."""

from aiohttp import web

from uwm.service.dashboard.context import Service
from uwm.service.dashboard.templating import Pagination, render


def overview(service: Service, request: web.Request) -> web.Response:
    """A page of subscriptions, those furthest behind first."""
    statuses = sorted(
        service.store.subscriptions.statuses(),
        key=lambda status: (status.behind is not None, -(status.behind or 0)),
    )
    pager = Pagination.asked(request, len(statuses))
    shown = statuses[pager.start : pager.end]
    return render(request, "subscriptions.html", statuses=shown, pager=pager)
