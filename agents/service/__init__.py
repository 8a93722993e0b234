"""The UWM agent, and `serve`, which runs it beside the scheduler and the dashboard."""
