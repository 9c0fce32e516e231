"""Prevents formula injection when a spreadsheet opens a CSV file."""

import re
from typing import Any

# Has the same meaning in Python's and DuckDB's regular expression syntax.
FORMULA_PATTERN = r"^[=+\-@\t\r]"
_FORMULA = re.compile(FORMULA_PATTERN)


def escape_formula(value: Any) -> Any:
    """Prefix an apostrophe to a string that a spreadsheet would evaluate."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
