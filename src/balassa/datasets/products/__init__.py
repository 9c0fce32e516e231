"""The product table, and filters and classifications of products."""
