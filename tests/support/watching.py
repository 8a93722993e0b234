"""Listing sites that change and misbehave, and settings that watch them."""

import time

from tests.support.site import Response
from uwm.config.loading import make_settings


def source_settings(url, tables=None, **source):
    """Settings with one source that does not wait between requests."""
    tables = {"relation": [{"name": "flats"}], **(tables or {})}
    tables["crawl"] = {"backoff": "1ms", **tables.get("crawl", {})}
    source = {"name": "lettings", "relation": "flats", "url": url, "delay": "0s", **source}
    return make_settings({**tables, "source": [source]})


def redirect(location):
    return Response(status=302, headers={"Location": location})


def trickle(_request):
    """A route whose answer keeps coming, a byte at a time, for longer than any test waits."""

    def drops():
        for _ in range(3000):
            yield b" "
            time.sleep(0.1)

    return Response(drops())
