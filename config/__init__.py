"""`uwm.toml` as typed settings."""

from uwm.config.alert import Alert
from uwm.config.loading import load_settings
from uwm.config.settings import Settings
from uwm.config.source import Source

__all__ = ["Alert", "Settings", "Source", "load_settings"]
