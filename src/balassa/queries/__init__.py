"""Read-only queries for the layers above: look-ups, diff, status, history and summaries."""
