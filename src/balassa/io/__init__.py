"""Downloads, URL redaction and atomic file writes."""
