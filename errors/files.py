"""Reading a file that a person wrote, with errors that name the file and the cause."""

from pathlib import Path

from w3lib.encoding import read_bom

from uwm.errors.kinds import InputError, LimitError


class EncodingError(InputError):
    """A file's bytes are not text in the encoding that it was read in."""


class NoSettingsError(InputError):
    """A command needs a settings file, and there is none."""

    def __str__(self) -> str:
        return (
            f"There is no {self.args[0]}. Write one with `uwm init`, or name yours with -c. "
            "`uwm add URL` and `uwm serve` start without one."
        )


def read_text(path: Path, max_bytes: int, encoding: str | None = None) -> str:
    """Return a file's text: as its byte order mark says, else in `encoding`, else in UTF-8."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > max_bytes:
        raise LimitError(f"{path} is over {max_bytes:,} bytes. Is it the right file?")
    marked, mark = read_bom(data)
    encoding = marked or encoding or "UTF-8"
    try:
        return data.removeprefix(mark or b"").decode(encoding)
    except LookupError:
        raise InputError(f"There is no encoding {encoding}. Try one such as cp1252.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise EncodingError(
            f"{path}, line {line}: this is not {encoding} text. Save the file again as UTF-8."
        ) from None
