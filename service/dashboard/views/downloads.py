"""Any answer as a CSV or JSON file."""

import io
from tempfile import TemporaryFile

from aiohttp import web

from uwm.errors import InputError
from uwm.formats import Format, open_writer
from uwm.service.dashboard.context import Service

_CONTENT_TYPES = {"csv": "text/csv", "json": "application/json"}


def download(service: Service, request: web.Request) -> web.Response:
    """The answer to `q` in the format `as`. A whole relation is past no limit on rows."""
    text, kind = request.query.get("q", "").strip(), request.query.get("as", "csv")
    if kind not in _CONTENT_TYPES:
        raise InputError(f"There is no format {kind}. Choose csv or json.")
    query = service.answers.check(text)
    if text in service.settings.relations:
        rows = service.store.history.rows(text)
    else:
        tuples = service.answers.answer(query).rows
        rows = (dict(zip(query.columns, row, strict=True)) for row in tuples)
    # Excel reads a CSV file as UTF-8 only if it has a byte order mark. aiohttp closes the file.
    encoding = "utf-8-sig" if kind == "csv" else "utf-8"
    stream = io.TextIOWrapper(TemporaryFile(), encoding, newline="")  # noqa: SIM115
    writer = open_writer(stream, query.columns, Format(kind))
    for row in rows:
        writer.write(row)
    writer.close()
    file = stream.detach()
    file.seek(0)
    name = "-".join(sorted(query.relations)) or "answer"
    headers = {
        "Content-Type": f"{_CONTENT_TYPES[kind]}; charset=utf-8",
        "Content-Disposition": f'attachment; filename="{name}.{kind}"',
    }
    return web.Response(body=file, headers=headers)
