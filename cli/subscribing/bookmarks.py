"""Where a named subscription has got to, kept between runs in the user's state folder.

The agent's cursor will not do: it shows what was sent, not what was printed or notified.
"""

import json
from dataclasses import asdict
from hashlib import sha256

from platformdirs import user_state_path

from uwm.agents.changes import Bookmark
from uwm.errors import InputError

_FORMAT = 1


class BookmarkFile:
    def __init__(self, feed: str, name: str) -> None:
        """`feed` tells apart subscriptions of one name at different agents or stores."""
        digest = sha256(json.dumps([feed, name]).encode()).hexdigest()
        self._path = user_state_path("uwm") / "subscriptions" / f"{digest}.json"

    def read(self, query: str) -> Bookmark | None:
        """None if the name is new, or stood for another query."""
        if not self._path.exists():
            return None
        try:
            saved = json.loads(self._path.read_bytes())
            return Bookmark(**saved["bookmark"]) if saved["query"] == query else None
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"The bookmark {self._path} is damaged or from a newer UWM. "
                "Delete it to start again from the whole result."
            ) from error

    def write(self, query: str, bookmark: Bookmark) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        temporary = self._path.with_suffix(".new")
        saved = {
            "format": _FORMAT,
            "query": query,
            "bookmark": asdict(bookmark),
        }
        temporary.write_text(json.dumps(saved), encoding="ascii")
        temporary.replace(self._path)

    def forget(self) -> bool:
        existed = self._path.exists()
        self._path.unlink(missing_ok=True)
        return existed
