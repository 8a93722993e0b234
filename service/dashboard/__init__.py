"""A read-only view of the running service for people, feed readers and monitors."""

from uwm.service.dashboard.server import serve_dashboard

__all__ = ["serve_dashboard"]
