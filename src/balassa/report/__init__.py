"""Charts and HTML pages, computed from the public relations only."""
