"""Tuples read from a file: CSV, JSON Lines, JSON or XML, as people and programs save them."""

from uwm.store.tuples.reading import read_tuples

__all__ = ["read_tuples"]
