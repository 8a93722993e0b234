"""The UWM agent: it answers requests and keeps subscribers informed."""
