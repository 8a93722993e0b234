"""What `uwm serve` runs round the agent: its start-up, the dashboard and alerts."""
