"""Reading a small file that a person wrote, with errors that name the file and the cause."""

from pathlib import Path

from w3lib.encoding import read_bom

from uwm.errors.kinds import InputError, LimitError


def read_text(path: Path, max_bytes: int) -> str:
    """Return the text of a file in UTF-8, or in the encoding that its byte order mark names."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > max_bytes:
        raise LimitError(f"{path} is over {max_bytes:,} bytes. Is it the right file?")
    encoding, mark = read_bom(data)
    try:
        return data.removeprefix(mark or b"").decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: this is not UTF-8 text. Save the file again as UTF-8."
        ) from None
