"""The immutable inputs of the measures, and the functions that read them."""
