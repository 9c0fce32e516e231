"""Proximity of products, and the measures built on it."""
