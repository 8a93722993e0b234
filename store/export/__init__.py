"""A relation's rows sent elsewhere: to a file, a folder of JSON files or a search index."""

from uwm.store.export.fields import Fields, news_please_fields, own_fields
from uwm.store.export.files import export_file, export_schema
from uwm.store.export.folder import Folder
from uwm.store.export.index import Index
from uwm.store.export.mirroring import Report, mirror

__all__ = [
    "Fields",
    "Folder",
    "Index",
    "Report",
    "export_file",
    "export_schema",
    "mirror",
    "news_please_fields",
    "own_fields",
]
