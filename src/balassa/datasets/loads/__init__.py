"""Stores tidy rows as a load."""
