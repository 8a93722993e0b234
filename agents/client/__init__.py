"""Asking a UWM agent from Python."""
