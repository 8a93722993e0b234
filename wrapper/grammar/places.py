"""Moved to `matcher`."""

from uwm.wrapper.grammar.matcher import parent_of

__all__ = ["parent_of"]
