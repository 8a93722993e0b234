"""Records' pictures. UWM fetches them, so that the browser calls no other host."""

import asyncio
from datetime import timedelta
from http import HTTPStatus

from aiohttp import web

from uwm.errors import UwmError
from uwm.ontology import Datatype
from uwm.service.dashboard.context import Service

# No SVG, which is a document that can hold scripts.
_RASTER = {f"image/{kind}" for kind in ("avif", "gif", "jpeg", "jpg", "png", "webp")}
_CACHED = {"Cache-Control": "private, max-age=86400"}


def picture(service: Service, request: web.Request) -> web.Response:
    """The picture that a stored record names, fetched under its source's guards."""
    from uwm.crawl.single import fetch_picture  # Scrapy takes a second to import

    settings, attribute = service.settings, request.match_info["attribute"]
    relation = settings.relation(request.match_info["name"])
    versions = service.store.history.versions(relation.name, request.match_info["record"])
    row = versions[-1].values if versions else {}
    address = row.get(attribute) if relation.attributes.get(attribute) is Datatype.IMAGE else None
    source = next((each for each in settings.sources if each.name == row.get("source")), None)
    # The source's delay is for its pages. A browser would ask for all the pictures at once.
    source = source and source.model_copy(update={"delay": timedelta(0), "retries": 0})
    try:
        found = asyncio.run(fetch_picture(str(address), settings, source)) if address else None
    except UwmError:
        found = None
    kind = found.headers["content-type"].partition(";")[0].strip().lower() if found else ""
    if found and kind in _RASTER:
        return web.Response(body=found.body, content_type=kind, headers=_CACHED)
    stand_in = {"Location": "/static/no-picture.svg", "Cache-Control": "private, max-age=600"}
    return web.Response(status=HTTPStatus.FOUND, headers=stand_in)
