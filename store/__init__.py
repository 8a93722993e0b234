"""Relations as SQL tables with revisions, on SQLite or PostgreSQL."""

from uwm.store.cursors import Cursor
from uwm.store.databases import Lock
from uwm.store.errors import DiskFullError, SourceRemovedError, StoreError, StoreUnavailableError
from uwm.store.history import RecordChange, Version
from uwm.store.reports import (
    CachedPage,
    Commit,
    CrawlEntry,
    CrawlProgress,
    Listing,
    NewWrapper,
    Outcome,
    SavedPage,
    State,
)
from uwm.store.sources import SourceStatus, WrapperVersion
from uwm.store.store import Store, open_store
from uwm.store.subscriptions import Subscription

__all__ = [
    "CachedPage",
    "Commit",
    "CrawlEntry",
    "CrawlProgress",
    "Cursor",
    "DiskFullError",
    "Listing",
    "Lock",
    "NewWrapper",
    "Outcome",
    "RecordChange",
    "SavedPage",
    "SourceRemovedError",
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
