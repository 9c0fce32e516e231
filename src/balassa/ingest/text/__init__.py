"""Parsers of headers, titles, periods, labels and numbers."""
