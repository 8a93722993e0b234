"""`/healthz` and `/metrics`, for the programs that watch UWM."""

from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge

from uwm.service.dashboard.service import Service
from uwm.service.dashboard.views.subscriptions import backlogs
from uwm.store import State, Store, StoreError


def health(service: Service, request: web.Request) -> web.Response:
    """200 if the agent can answer. A source in trouble does not count: no restart would help."""
    try:
        service.store.revision()
        has_store = True
    except StoreError:
        has_store = False
    parts = {"store": has_store, "xmpp": service.connected()}
    is_well = all(parts.values())
    return web.json_response(
        {"status": "ok" if is_well else "unavailable", **parts},
        status=HTTPStatus.OK if is_well else HTTPStatus.SERVICE_UNAVAILABLE,
    )


def metrics(service: Service, request: web.Request) -> web.Response:
    """The store's figures, then the process's own and the agent's counters."""
    body = generate_latest(_Collector(service)) + generate_latest(REGISTRY)
    return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})


@dataclass(frozen=True)
class _Collector:
    service: Service

    def collect(self) -> Iterator[Gauge]:
        try:
            stored = [*_store_gauges(self.service.store), *_source_gauges(self.service.store)]
        except StoreError:
            stored = []
        yield Gauge("uwm_store_up", "Whether the store answers.", bool(stored))
        yield Gauge("uwm_xmpp_up", "Whether the agent is logged in.", self.service.connected())
        yield from stored


def _store_gauges(store: Store) -> Iterator[Gauge]:
    yield Gauge("uwm_revision", "The newest revision.", store.revision())
    rows = Gauge("uwm_relation_rows", "Current rows.", labels=["relation"])
    for name in store.relations:
        rows.add_metric([name], store.history.count(name))
    yield rows
    behind = [revisions or 0 for _, revisions in backlogs(store)]
    yield Gauge("uwm_subscriptions", "Standing subscriptions.", len(behind))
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
