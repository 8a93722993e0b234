"""Crawling each source when it is due: in a child of `uwm serve`, or on workers."""
