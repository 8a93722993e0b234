"""Tuples read from a file: CSV, JSON Lines, JSON or XML, as people and programs save them."""

from uwm.formats.reading.tuples import read_tuples

__all__ = ["read_tuples"]
