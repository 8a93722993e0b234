"""What `uwm demo` shows: two made-up sites, a real `uwm serve`, and a real client."""
