"""Stage 4: turns the cells of validated tables into one value for each key."""
