"""The reader of trade tables."""
