"""Relations as SQL tables with revisions, on SQLite or PostgreSQL."""

from uwm.store.cursors import Cursor
from uwm.store.databases import Lock
from uwm.store.errors import StoreError, StoreUnavailableError
from uwm.store.history import Version
from uwm.store.reports import CachedPage, Commit, Listing, NewWrapper, Outcome, SavedPage, State
from uwm.store.sources import CrawlEntry, SourceStatus, WrapperVersion
from uwm.store.store import Store, open_store
from uwm.store.subscriptions import Subscription

__all__ = [
    "CachedPage",
    "Commit",
    "CrawlEntry",
    "Cursor",
    "Listing",
    "Lock",
    "NewWrapper",
    "Outcome",
    "SavedPage",
    "SourceStatus",
    "State",
    "Store",
    "StoreError",
    "StoreUnavailableError",
    "Subscription",
    "Version",
    "WrapperVersion",
    "open_store",
]
