"""An Elasticsearch or OpenSearch index, filled through the REST calls that the two share."""

import base64
import json
import os
from collections.abc import Iterable, Iterator
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from uuid import uuid4

import urllib3

from uwm.errors import InputError, UwmError
from uwm.formats.cells import json_line
from uwm.ontology import Datatype
from uwm.store.export.fields import Fields
from uwm.store.export.mirroring import DocumentUpdate, Receipt, document_name

_STAMP = "uwm_uuid"
_BULK_DOCUMENTS = 1000
_BULK_BYTES = 5_000_000
_TIMEOUT = urllib3.Timeout(connect=10, read=120)
# Every request of ours can be repeated, POST included, since each document names its own id.
_RETRY = urllib3.Retry(
    total=4,
    connect=1,
    other=0,
    backoff_factor=0.5,
    status_forcelist=(429, 502, 503, 504),
    allowed_methods=None,
    raise_on_status=False,
)

# Left to guess, the server would take 250 for a whole-number field and then index 250.5 as 250.
_SEARCHABLE = {"type": "text", "fields": {"keyword": {"type": "keyword", "ignore_above": 256}}}
_ADDRESS = {"type": "keyword", "ignore_above": 8000}
_MAPPINGS: dict[Datatype, dict[str, Any]] = {
    Datatype.STRING: _SEARCHABLE,
    Datatype.TITLE: _SEARCHABLE,
    Datatype.TEXT: {"type": "text"},
    Datatype.LINK: _ADDRESS,
    Datatype.IMAGE: _ADDRESS,
    Datatype.NUMBER: {"type": "double"},
    Datatype.BOOLEAN: {"type": "boolean"},
    Datatype.DATE: {"type": "date"},
}


class Index:
    """The index at an address such as https://user@host:9200/name.

    Without a name it is called after the relation. The password comes from the address or
    $UWM_INDEX_PASSWORD; an Elasticsearch API key from $UWM_INDEX_API_KEY.
    """

    def __init__(self, address: str, fields: Fields, ca_file: Path | None = None) -> None:
        try:
            url = urllib3.util.parse_url(address)
        except ValueError:
            url = urllib3.util.Url()
        if not url.host:
            # The address is not repeated, because it may hold a password.
            raise InputError("That is no address of an index. Write http://HOST:9200/INDEX.")
        path = (url.path or "").rstrip("/") or f"/{fields.relation}"
        self.address = url._replace(auth=None, path=path, query=None, fragment=None).url
        self._fields = fields
        self._headers = _login(url.auth)
        self._http = urllib3.PoolManager(ca_certs=ca_file and str(ca_file))

    def prepare(self) -> None:
        wanted = {name: self._mapping(datatype) for name, datatype in self._fields.types.items()}
        if not self._describe():
            self._request("PUT", "", json.dumps({"mappings": {"properties": wanted}}).encode())
        indexes = self._describe()
        if len(indexes) == 1 and not _stamp_of(indexes[0]):
            # A new `_meta` replaces the old one whole.
            meta = indexes[0]["mappings"].get("_meta", {}) | {_STAMP: uuid4().hex}
            self._request("PUT", "/_mapping", json.dumps({"_meta": meta}).encode())
        # A field that the index has already is its owner's choice.
        mapped = {name for index in indexes for name in index["mappings"].get("properties", ())}
        if lacking := {name: mapping for name, mapping in wanted.items() if name not in mapped}:
            self._request("PUT", "/_mapping", json.dumps({"properties": lacking}).encode())

    def stamp(self) -> str:
        return " ".join(sorted(map(_stamp_of, self._describe())))

    def send(self, updates: Iterable[DocumentUpdate]) -> Iterator[Receipt]:
        batch: list[DocumentUpdate] = []
        body = bytearray()
        for update in updates:
            batch.append(update)
            body += self._action(update).encode()
            if len(batch) == _BULK_DOCUMENTS or len(body) >= _BULK_BYTES:
                yield from self._bulk(batch, bytes(body))
                batch, body = [], bytearray()
        if batch:
            yield from self._bulk(batch, bytes(body))

    def _mapping(self, datatype: Datatype) -> dict[str, Any]:
        if datatype is Datatype.DATE and self._fields.date_pattern:
            return _MAPPINGS[datatype] | {"format": self._fields.date_pattern}
        return _MAPPINGS[datatype]

    def _describe(self) -> list[dict[str, Any]]:
        """Return the index, or those behind an alias, or nothing if there is none."""
        indexes = list(self._request("GET", "", absent={}).values())
        if not all(isinstance(index, dict) and "mappings" in index for index in indexes):
            raise self._not_an_index()
        return indexes

    def _action(self, update: DocumentUpdate) -> str:
        name = {"_id": document_name(self._fields.relation, update.record)}
        if update.document is None:
            return f"{json_line({'delete': name})}\n"
        return f"{json_line({'index': name})}\n{json_line(update.document)}\n"

    def _bulk(self, batch: list[DocumentUpdate], body: bytes) -> Iterator[Receipt]:
        items = self._request("POST", "/_bulk", body, "application/x-ndjson").get("items", [])
        if len(items) != len(batch):
            raise self._not_an_index()
        for update, item in zip(batch, items, strict=True):
            [outcome] = item.values()
            yield Receipt(update, _reason(outcome["error"]) if "error" in outcome else None)

    def _request(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        content_type: str = "application/json",
        absent: dict[str, Any] | None = None,
    ) -> dict[str, Any]:
        """Return the server's answer. `absent`, if given, stands for "not found"."""
        try:
            response = self._http.request(
                method,
                self.address + path,
                body=body,
                headers=self._headers | {"Content-Type": content_type},
                timeout=_TIMEOUT,
                retries=_RETRY,
                redirect=False,
            )
        except urllib3.exceptions.HTTPError as error:
            raise self._unreachable(getattr(error, "reason", error)) from error
        if response.status == HTTPStatus.NOT_FOUND and absent is not None:
            return absent
        try:
            answer = response.json()
        except ValueError:
            answer = None
        if response.status >= HTTPStatus.MULTIPLE_CHOICES:
            raise self._refused(response.status, answer)
        if not isinstance(answer, dict):
            raise self._not_an_index()
        return answer

    def _unreachable(self, cause: object) -> UwmError:
        advice = "Check the address, and that the server is running."
        if isinstance(cause, urllib3.exceptions.SSLError):
            advice = "If its certificate is from an authority of your own, add --ca-file."
        return UwmError(f"Cannot reach {self.address} ({cause}). {advice}")

    def _refused(self, status: int, answer: object) -> UwmError:
        detail = f" ({_reason(answer.get('error'))})" if isinstance(answer, dict) else ""
        advice = "Once that is put right, export again: nothing is lost."
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            advice = "Put USER@ before the host and set $UWM_INDEX_PASSWORD, or $UWM_INDEX_API_KEY."
        return UwmError(f"{self.address} answered {status}{detail}. {advice}")

    def _not_an_index(self) -> UwmError:
        return UwmError(
            f"{self.address} does not answer as an Elasticsearch or OpenSearch index does. "
            "Check the port and the index's name."
        )


def _stamp_of(index: dict[str, Any]) -> str:
    """Elasticsearch Serverless shows no uuid, so there the index gets one from `prepare`."""
    own = index.get("settings", {}).get("index", {}).get("uuid")
    return str(own or index["mappings"].get("_meta", {}).get(_STAMP, ""))


def _login(userinfo: str | None) -> dict[str, str]:
    if userinfo:
        user, _, password = map(unquote, userinfo.partition(":"))
        pair = f"{user}:{password or os.environ.get('UWM_INDEX_PASSWORD', '')}"
        return {"Authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}
    if key := os.environ.get("UWM_INDEX_API_KEY"):
        return {"Authorization": f"ApiKey {key.strip()}"}
    return {}


def _reason(error: object) -> str:
    if isinstance(error, dict):
        return str(error.get("reason") or error.get("type"))
    return str(error)
