"""The reader of GDP and population tables."""
