"""Grammars over generalised tags: their symbols, their notation, and running them on a tree."""
