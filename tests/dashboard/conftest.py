import asyncio
import threading
from contextlib import AsyncExitStack
from urllib.parse import urlencode

import pytest
import urllib3
from lxml import html
from playwright.sync_api import expect, sync_playwright

from tests.support import needs
from tests.support.flats import write_settings
from tests.support.processes import free_port
from uwm.service.dashboard import serve_dashboard
from uwm.store import Listing, NewWrapper, Outcome, SavedPage, State, open_store
from uwm.wrapper import learn

expect.set_options(timeout=60_000)

ADMIN_TOKEN = "let-me-in"
SETTINGS = """
[dashboard]
port = {port}
{dashboard}

[[source]]
name = "north/{{1}} é"
relation = "flats"
url = "https://north.example/"
{source}

[[source]]
name = "paper"
relation = "articles"
url = "https://paper.example/"
"""


class Dashboard:
    """A dashboard over a new store, in a loop of its own as it is in `uwm serve`."""

    def __init__(self, folder, store_url="sqlite:///uwm.db", dashboard="", source=""):
        more = SETTINGS.format(port=free_port(), dashboard=dashboard, source=source)
        self.settings = write_settings(folder, store_url, more)
        self.store = open_store(self.settings)
        self.source = self.settings.sources[0]
        self.connected = True
        self.admin = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
        self._stack = AsyncExitStack()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()

    def start(self):
        served = serve_dashboard(self.store, self.settings, lambda: self.connected, ADMIN_TOKEN)
        self.url = self._run(self._stack.enter_async_context(served))
        return self

    @property
    def admin_link(self):
        return self.address(token=ADMIN_TOKEN)

    def stop(self):
        self._run(self._stack.aclose())

    def close(self):
        self.stop()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self.store.close()

    def address(self, path="", **parameters):
        return self.url + path.lstrip("/") + (f"?{urlencode(parameters)}" if parameters else "")

    def get(self, path="", headers=None, **parameters):
        return urllib3.request("GET", self.address(path, **parameters), headers=headers, timeout=60)

    def post(self, path, headers=None, **fields):
        """Send a form, by default as a program with the admin token."""
        headers = self.admin if headers is None else headers
        options = {"encode_multipart": False, "redirect": False, "timeout": 60}
        pairs = [
            (name, each)
            for name, value in fields.items()
            for each in (value if isinstance(value, list) else [value])
        ]
        with urllib3.PoolManager() as pool:
            return pool.request(
                "POST", self.address(path), fields=pairs, headers=headers, **options
            )

    def follow(self, response):
        """Return the page that a change leads to."""
        assert response.status == 303, response.data.decode()
        return self.page(response.headers["Location"], headers=self.admin)

    def page(self, path="", **parameters):
        response = self.get(path, **parameters)
        assert response.status == 200, response.data
        return html.fromstring(response.data)

    def crawl(self, prices, style="flat", extra="", above=""):
        """Commit what a crawl would, of a page with a flat for each price."""
        cards = "".join(
            f'<li class="{style}"><a href="/{number}">Flat {number}</a> <b>£{price}</b> '
            f"<i>{number + 1} bed</i>{extra}</li>"
            for number, price in enumerate(prices)
        )
        page = f"<html><body><h1>To let</h1>{above}{extra}<ul>{cards}</ul></body></html>"
        wrapper = learn([page], self.settings.rules_for(self.source))
        listing = Listing(
            Outcome(State.OK, pages=1),
            wrapper.extract(page, self.source.url),
            complete=True,
            wrapper=NewWrapper(str(wrapper), f"cards are called {style}"),
            page=SavedPage(self.source.url, page),
        )
        self.store.commit_listing(self.source, listing)

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(60)


@pytest.fixture
def new_dashboard(tmp_path):
    made = []

    def make(**options):
        made.append(Dashboard(tmp_path, **options))
        return made[-1]

    yield make
    for dashboard in made:
        dashboard.close()


@pytest.fixture
def dashboard(new_dashboard):
    return new_dashboard().start()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=needs.program("chromium"))


@pytest.fixture
def tab(browser):
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        yield context.new_page()
