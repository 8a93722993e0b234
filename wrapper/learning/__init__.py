"""Unsupervised learning: from pages to kinds of subtree, to the records, to a grammar for them."""
