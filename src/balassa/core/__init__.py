"""Errors, formatting, DuckDB connections, SQL loading and progress."""
