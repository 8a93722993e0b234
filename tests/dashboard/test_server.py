import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
import urllib3
from prometheus_client.parser import text_string_to_metric_families

from tests.support.processes import is_listening, wait_for
from uwm.errors import InputError, UwmError
from uwm.store import Subscription


def metrics(dashboard):
    families = text_string_to_metric_families(dashboard.get("metrics").data.decode())
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:10000", 200),
        ("[::1]:10000", 200),
        ("127.0.0.1", 200),
        ("evil.example", 403),
        ("localhost.evil.example", 403),
        ("127.0.0.1.evil.example:10000", 403),
    ],
)
def test_only_a_local_host_name_is_answered(dashboard, host, status):
    for path in ["", "healthz", "static/console.js"]:
        assert dashboard.get(path, headers={"Host": host}).status == status


def test_another_interface_needs_a_token(new_dashboard):
    dashboard = new_dashboard(dashboard='host = "0.0.0.0"')
    with pytest.raises(InputError, match="UWM_DASHBOARD_TOKEN"):
        dashboard.start()
    assert not is_listening(dashboard.settings.dashboard.port)


def test_a_token_guards_everything_but_the_health_check(new_dashboard):
    dashboard = new_dashboard(dashboard='token = "open:sesame"').start()
    right = [
        {"Authorization": "Bearer open:sesame"},
        urllib3.make_headers(basic_auth="anyone:open:sesame"),
    ]
    wrong = [{}, *({"Authorization": text} for text in ["Bearer open", "Bearer é", "Basic é"])]
    for path in ["", "metrics", "relations/flats", "feed?q=(exists (?t) (flats ?t))"]:
        assert [dashboard.get(path, headers).status for headers in right] == [200, 200]
        assert {dashboard.get(path, headers).status for headers in wrong} == {401}
    assert dashboard.get("healthz").status == 200


def test_a_page_that_only_shows_takes_no_post(dashboard):
    assert urllib3.request("POST", dashboard.address("query")).status == 405


def test_it_can_be_turned_off(new_dashboard):
    dashboard = new_dashboard(dashboard="enabled = false").start()
    assert dashboard.url is None
    assert not is_listening(dashboard.settings.dashboard.port)


def test_a_port_that_is_taken_names_the_setting(new_dashboard):
    dashboard = new_dashboard()
    with socket.create_server(("127.0.0.1", dashboard.settings.dashboard.port)):  # noqa: SIM117
        with pytest.raises(UwmError, match=r"dashboard\.port"):
            dashboard.start()


def test_metrics(dashboard):
    dashboard.store.subscriptions.save(Subscription("ann@x", "1", "q", dashboard.store.revision()))
    dashboard.crawl([250, 300, 350])
    found, name = metrics(dashboard), dashboard.source.name
    assert found["uwm_relation_rows", "flats"] == found["uwm_source_records", name] == 3
    assert (found["uwm_source_state", name, "ok"], found["uwm_source_state", name, "new"]) == (1, 0)
    assert found["uwm_subscriptions",] == found["uwm_subscription_lag_revisions",] == 1
    assert found["uwm_revision",] == dashboard.store.revision()
    assert any(name == "python_info" for name, *_ in found)


def test_health_follows_the_xmpp_server_and_the_database(new_dashboard, postgres):
    dashboard = new_dashboard(store_url=postgres.new_database()).start()
    assert dashboard.get("healthz").json() == {"status": "ok", "store": True, "xmpp": True}
    dashboard.connected = False
    assert dashboard.get("healthz").status == 503
    dashboard.connected = True
    postgres.stop()
    try:
        assert dashboard.get("healthz").json()["store"] is False
        assert dashboard.get().status == 503
        assert metrics(dashboard)["uwm_store_up",] == 0
    finally:
        postgres.start()
    wait_for(lambda: dashboard.get("healthz").status == 200)


def test_slow_queries_hold_up_nothing_else(dashboard):
    stalled, released = threading.Semaphore(0), threading.Event()

    @sa.event.listens_for(dashboard.store.engine, "before_cursor_execute")
    def stall(connection, cursor, statement, *_):
        if "uwm_rows_articles" in statement:
            stalled.release()
            released.wait(100)

    with ThreadPoolExecutor(4) as visitors:
        asked = [
            visitors.submit(dashboard.get, "query", q="(kappa (?l) (articles ?l))")
            for _ in range(4)
        ]
        try:
            assert all(stalled.acquire(timeout=60) for _ in range(2))
            assert dashboard.get("healthz").status == dashboard.get().status == 200
            assert not any(each.done() for each in asked)
        finally:
            released.set()
    assert {each.result().status for each in asked} == {200}
