"""Stage 2: infers a `TableSpec` and the meaning of the values."""
