"""`/healthz`, `/metrics` and `/version`, for the programs and pages that watch UWM."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge

from uwm.service.alerts import alert_status
from uwm.service.dashboard.context import Service
from uwm.store import State, Store, StoreError


def health(service: Service, request: web.Request) -> web.Response:
    """200 if the agent can answer. A source in trouble does not count: no restart would help."""
    parts = {"store": _is_up(service.store), "xmpp": service.connected()}
    is_well = all(parts.values())
    return web.json_response(
        {"status": "ok" if is_well else "unavailable", **parts},
        status=HTTPStatus.OK if is_well else HTTPStatus.SERVICE_UNAVAILABLE,
    )


def metrics(service: Service, request: web.Request) -> web.Response:
    """The store's figures, then the process's own and the agent's counters."""
    body = generate_latest(_Collector(service)) + generate_latest(REGISTRY)
    return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})


def version(service: Service, request: web.Request) -> web.Response:
    """A text that changes whenever a page might. An open page asks for it, and then for itself."""
    store = service.store
    state = (
        (store.revision(), id(service.settings), store.live.problems, service.connected()),
        (store.sources.status(), store.sources.progress(), alert_status(store)),
    )
    return web.Response(text=f"{zlib.crc32(repr(state).encode(errors='replace')):x}")


def _is_up(store: Store) -> bool:
    try:
        return store.trouble() is None
    except StoreError:
        return False


@dataclass(frozen=True)
class _Collector:
    service: Service

    def collect(self) -> Iterator[Gauge]:
        try:
            stored = [*_store_gauges(self.service.store), *_source_gauges(self.service.store)]
        except StoreError:
            stored = []
        yield Gauge("uwm_store_up", "Whether the store works.", _is_up(self.service.store))
        yield Gauge("uwm_xmpp_up", "Whether the agent is logged in.", self.service.connected())
        yield from stored


def _store_gauges(store: Store) -> Iterator[Gauge]:
    yield Gauge("uwm_revision", "The newest revision.", store.revision())
    rows = Gauge("uwm_relation_rows", "Current rows.", labels=["relation"])
    for name in store.relations:
        rows.add_metric([name], store.history.count(name))
    yield rows
    statuses = store.subscriptions.statuses()
    behind = [status.behind or 0 for status in statuses]
    yield Gauge("uwm_subscriptions", "Standing subscriptions.", len(behind))
    offline = sum(status.offline_since is not None for status in statuses)
    yield Gauge("uwm_subscriptions_offline", "Subscriptions whose owner is away.", offline)
    waiting = Gauge("uwm_alert_waiting_messages", "Messages not yet delivered.", labels=["alert"])
    for alert in alert_status(store):
        waiting.add_metric([alert.name], alert.waiting)
    yield waiting
    yield Gauge(
        "uwm_subscription_lag_revisions",
        "How far behind the slowest subscription is.",
        max(behind, default=0),
    )


def _source_gauges(store: Store) -> list[Gauge]:
    states = Gauge("uwm_source_state", "1 for a source's state.", labels=["source", "state"])
    records = Gauge("uwm_source_records", "A source's current records.", labels=["source"])
    successes = Gauge(
        "uwm_source_last_success_timestamp_seconds", "The last good crawl.", labels=["source"]
    )
    for status in store.sources.status():
        for state in State:
            states.add_metric([status.source, state], state == status.state)
        records.add_metric([status.source], status.records)
        if status.last_success:
            successes.add_metric([status.source], status.last_success.timestamp())
    return [states, records, successes]
