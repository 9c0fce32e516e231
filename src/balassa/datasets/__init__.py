"""Datasets and series: their loads, their settings, and the tables derived from both."""
