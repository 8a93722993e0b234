"""Reading a PAGE argument: a file, a gzipped file, an address, or `-` for standard input."""

import gzip
import io
import sys
import time
import zlib
from pathlib import Path

from uwm.errors import InputError, UwmError
from uwm.page import MAX_PAGE_BYTES, Page, check_size, parse_page
from uwm.page.saved import Document

_FETCH_SECONDS = 60
_CHUNK = 1 << 16
_GZIP_MAGIC = b"\x1f\x8b"


def read_page(
    argument: str,
    url: str | None = None,
    encoding: str | None = None,
    max_bytes: int = MAX_PAGE_BYTES,
) -> Page:
    """Read and parse a page. `url` is the address of a saved one. Errors name the argument."""
    document = read_document(argument, url, max_bytes)
    try:
        return parse_page(
            document.html, document.url, encoding, max_bytes, content_type=document.content_type
        )
    except InputError as error:
        raise _named(argument, error) from error


def read_document(
    argument: str, url: str | None = None, max_bytes: int = MAX_PAGE_BYTES
) -> Document:
    """Read a page's bytes, unpacked, and never more of them than the limit."""
    try:
        if url and not is_address(url):
            raise InputError(f"--url must start with http:// or https://, unlike {url!r}.")
        if is_address(argument):
            document = _fetch(argument, max_bytes)
        else:
            document = Document(_read_file(argument, max_bytes))
        html = _unpack(document.html, max_bytes)
    except UwmError as error:
        raise _named(argument, error) from error
    return Document(html, url or document.url, document.content_type)


def is_address(argument: str) -> bool:
    """Whether a PAGE argument is to be fetched."""
    return argument.lower().startswith(("http://", "https://"))


def _named(argument: str, error: UwmError) -> UwmError:
    return type(error)(f"{'standard input' if argument == '-' else argument}: {error}")


def _read_file(name: str, max_bytes: int) -> bytes:
    try:
        if name == "-":
            data = sys.stdin.buffer.read(max_bytes + 1)
        else:
            with Path(name).open("rb") as file:
                data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(
            f"{error.strerror}. Give a page's file, an address that starts with https://, or -."
        ) from error
    check_size(len(data), max_bytes)
    return data


def _unpack(data: bytes, max_bytes: int) -> bytes:
    if not data.startswith(_GZIP_MAGIC):
        return data
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(max_bytes + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"The gzip data is damaged ({error}). Get the file again.") from error
    check_size(len(data), max_bytes)
    return data


def _fetch(address: str, max_bytes: int) -> Document:
    # Imported here because most runs read files, and start-up time counts.
    from http.client import HTTPException
    from importlib.metadata import version
    from urllib.error import HTTPError
    from urllib.request import Request, urlopen

    from w3lib.url import safe_url_string

    headers = {"User-Agent": f"uwm/{version('uwm')}", "Accept-Encoding": "gzip"}
    deadline = time.monotonic() + _FETCH_SECONDS
    data = bytearray()
    try:
        request = Request(safe_url_string(address), headers=headers)
        with urlopen(request, timeout=_FETCH_SECONDS) as response:
            while chunk := response.read1(_CHUNK):
                data += chunk
                check_size(len(data), max_bytes)
                if time.monotonic() > deadline:
                    raise TimeoutError(f"still not complete after {_FETCH_SECONDS} s")
            if response.length:
                raise ConnectionError("the connection closed before the end of the page")
            return Document(bytes(data), response.url, response.headers["Content-Type"])
    except HTTPError as error:
        error.close()
        raise UwmError(
            f"The server answered {error.code} {error.reason}. "
            "If a browser can open the page, save it there and give the file."
        ) from error
    except ValueError as error:
        raise InputError(f"This is not a valid address ({error}).") from error
    except (OSError, HTTPException) as error:
        reason = getattr(error, "reason", error)
        raise UwmError(f"Could not fetch it ({reason}). Check the address.") from error
