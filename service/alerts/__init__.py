"""Alerts: telling people of new, changed and gone records, through Apprise."""

from uwm.service.alerts.delivery import AlertRunner, AlertStatus, alert_status
from uwm.service.alerts.destination import mask

__all__ = ["AlertRunner", "AlertStatus", "alert_status", "mask"]
