"""A module for each part of the dashboard: it reads the store and fills a template."""
