"""Reference data and look-ups: countries, product classifications and concordances."""
