"""Stage 3: checks a `TableSpec` against the contents, and raises where they are ambiguous."""
