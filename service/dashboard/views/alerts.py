"""Alerts: their list, and the form that makes, tests and edits one."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from aiohttp import web

from uwm.config import Alert
from uwm.errors import InputError, UwmError
from uwm.service.alerts import alert_status, mask
from uwm.service.dashboard.context import FORM, Service, field_of
from uwm.service.dashboard.templating import redirect, render

_TEST_SENT = "The test message was sent."


def overview(service: Service, request: web.Request, notice: str | None = None) -> web.Response:
    """Every alert, with how its deliveries go."""
    statuses = {status.name: status for status in alert_status(service.store)}
    alerts = [
        (alert, statuses.get(alert.name), _masked(alert)) for alert in service.settings.alerts
    ]
    return render(request, "alerts.html", alerts=alerts, notice=notice)


def blank(service: Service, request: web.Request) -> web.Response:
    """The form for a new alert on the query `q`."""
    return _form(request, None, {"query": request.query.get("q", "")})


def filled(service: Service, request: web.Request) -> web.Response:
    """The form for an alert that exists."""
    alert = service.settings.alert(request.match_info["name"])
    return _form(request, alert, service.manager.stored_keys("alert", alert.name))


def submit(service: Service, request: web.Request) -> web.Response:
    """Save the form, or send a test to its addresses and leave it as it is."""
    alert = (
        service.settings.alert(request.match_info["name"]) if "name" in request.match_info else None
    )
    keys: dict[str, Any] = {
        name: field_of(request, name) or None for name in ("name", "query", "pace", "template")
    }
    keys["on"] = request[FORM].getall("on", [])
    addresses = field_of(request, "notify").split()
    try:
        if not addresses and not alert:
            raise InputError("Give an address to notify, such as `ntfy://my-topic`.")
        if field_of(request, "action") == "test":
            if addresses or not alert:
                service.manager.test_addresses(addresses)
            else:
                service.manager.test_alert(alert.name)
            return _form(request, alert, keys, notice=_TEST_SENT)
        if not keys["on"]:
            raise InputError("Choose at least one of new, changed and gone.")
        given = keys | ({"notify": addresses} if addresses else {})
        if alert:
            service.manager.edit_alert(alert.name, given | {"name": keys["name"] or alert.name})
        else:
            service.manager.add_alert(given)
    except UwmError as error:
        return _form(request, alert, keys, mistake=str(error))
    return redirect("/alerts")


def test(service: Service, request: web.Request) -> web.Response:
    """Send a test to an alert's addresses."""
    service.manager.test_alert(request.match_info["name"])
    return overview(service, request, _TEST_SENT)


def act(service: Service, request: web.Request) -> web.Response:
    """Pause, resume or remove an alert."""
    name, action = request.match_info["name"], request.match_info["action"]
    if action == "remove":
        service.manager.remove_alert(name)
    else:
        service.manager.pause_alert(name, action == "pause")
    return redirect("/alerts")


def _masked(alert: Alert) -> list[str]:
    return [mask(address.get_secret_value()) for address in alert.notify]


def _form(
    request: web.Request,
    alert: Alert | None,
    keys: Mapping[str, object],
    notice: str | None = None,
    mistake: str | None = None,
) -> web.Response:
    return render(
        request,
        "alert.html",
        HTTPStatus.BAD_REQUEST if mistake else HTTPStatus.OK,
        alert=alert,
        keys=keys,
        addresses=_masked(alert) if alert else [],
        notice=notice,
        mistake=mistake,
    )
