"""One module for each stored result. Each declares its measure as `MEASURE`."""
