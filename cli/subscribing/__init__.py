"""`uwm subscribe`: following a query from a terminal, with bookmarks and notifications."""
