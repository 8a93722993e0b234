"""Subscriptions: who asked what, and how far behind each is."""

from aiohttp import web

from uwm.service.dashboard.service import Service
from uwm.service.dashboard.templating import Pagination, render
from uwm.store import Store, Subscription


def overview(service: Service, request: web.Request) -> web.Response:
    """A page of subscriptions, those furthest behind first."""
    backlog = backlogs(service.store)
    backlog.sort(key=lambda pair: (pair[1] is not None, -(pair[1] or 0)))
    pager = Pagination.asked(request, len(backlog))
    shown = backlog[pager.start : pager.end]
    return render("subscriptions.html", backlog=shown, pager=pager, jid=service.settings.xmpp.jid)


def backlogs(store: Store) -> list[tuple[Subscription, int | None]]:
    """Return each subscription with the number of revisions that it has yet to be told about.

    That is None while its first result has not been sent.
    """
    subscriptions, through = store.subscriptions.all(), store.subscriptions.through()
    newest = store.revision()
    return [
        (each, None if each.revision is None else newest - max(each.revision, through))
        for each in subscriptions
    ]
