"""Queries over a store: their answers, and how these change from one revision to another."""

from uwm.store.answers.answers import Answer, Answers
from uwm.store.answers.prepared import Delta
from uwm.store.answers.watchlist import Watchlist

__all__ = ["Answer", "Answers", "Delta", "Watchlist"]
