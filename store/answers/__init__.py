"""Queries over a store: their answers, and how these change from one revision to another."""

from uwm.store.answers.answers import Answer, Answers, Change
from uwm.store.answers.watchlist import Watchlist

__all__ = ["Answer", "Answers", "Change", "Watchlist"]
