"""Telling people of changes, through Apprise."""
