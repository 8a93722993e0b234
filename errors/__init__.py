"""The root of every UWM error, and messages that point at the cause."""

from uwm.errors.kinds import InputError, LimitError, NotAllowedError, PlacedError, UwmError, suggest

__all__ = ["InputError", "LimitError", "NotAllowedError", "PlacedError", "UwmError", "suggest"]
