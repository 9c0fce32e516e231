"""Nested labels and subtotals."""
