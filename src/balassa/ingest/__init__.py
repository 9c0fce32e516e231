"""Readers that convert files and data frames to tidy rows, without access to the warehouse."""
