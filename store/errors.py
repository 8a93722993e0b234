"""What can go wrong with the database itself."""

from uwm.errors import UwmError

DISK_FULL = "The store's disk is full or failing, so crawls cannot be stored. Free some space."


class StoreError(UwmError):
    """The database could not do what was asked. A commit that raises this has written nothing."""


class StoreUnavailableError(StoreError):
    """The database is down, restarting or busy, so the same call may work later.

    If the connection broke just as a commit ended, that commit may have been kept. Every kind of
    commit can be repeated without harm.
    """


class DiskFullError(StoreError):
    """The database's disk has no room for what was to be written."""


class SourceRemovedError(StoreError):
    """A source was removed while it was being crawled, so what the crawl found is not stored."""
