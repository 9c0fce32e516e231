"""The command-line interface: parses arguments, calls `Warehouse`, and prints the result."""
