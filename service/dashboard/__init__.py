"""The running service in a browser, and for feed readers and monitors."""

from uwm.service.dashboard.server import serve_dashboard

__all__ = ["serve_dashboard"]
