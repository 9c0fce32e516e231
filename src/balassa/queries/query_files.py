"""Reads the files that a user's query names, because the sandbox denies file access.

DuckDB has no read-only setting for external files. Each file is therefore read on a separate
connection and registered as a table. The sandbox rejects any file reference not matched here.
"""

import re

from balassa.core.engine import ResourceLimits, open_connection, quote_identifier

_STRING = r"(?<!\w)'[^']*'"
# Literals only: excluding parentheses rules out calls and subqueries, and excluding -- comments.
_ARGUMENTS = rf"(?:{_STRING}|[\w\s,=:.\[\]{{}}>]|-(?!-))*"
_READER = r"(?:read_(?:csv|json|ndjson)(?:_auto)?|read_parquet|parquet_scan)"
_SUFFIX = r"\.(?:csv|tsv|parquet|json|jsonl|ndjson)(?:\.gz|\.zst)?"
# Matches a file reference, or else a string, quoted identifier or comment, so as to skip it.
_TOKEN_PATTERN = re.compile(
    rf"""(?P<prefix>\b(?:(?<!distinct\s)from|join|describe|summarize)\s+|,\s*(?={_READER}))
        (?P<file>{_READER}\s*\({_ARGUMENTS}\) | '(?:[^']|'')*?{_SUFFIX}'(?!') | "[^"]*{_SUFFIX}")
    | '[^']*' | "[^"]*" | --[^\n]* | /\*.*?\*/""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)


def read_named_files(sql: str, resources: ResourceLimits) -> tuple[str, dict[str, object]]:
    """Return `sql` with a table name for each file reference, and the Arrow tables by name."""
    tables: dict[str, object] = {}

    def replace_reference(match: re.Match[str]) -> str:
        if not match["file"]:
            return match[0]
        name = f"file {len(tables) + 1}"
        with open_connection(resources) as connection:
            relation = connection.sql("from query($sql)", params={"sql": f"from {match['file']}"})
            tables[name] = relation.to_arrow_table()
        return match["prefix"] + quote_identifier(name)

    return _TOKEN_PATTERN.sub(replace_reference, sql), tables
