"""Stage 1: opens files and frames as tables of text."""
