"""CSV and Parquet files, written by DuckDB itself."""

import re
from pathlib import Path

from balassa.core.database import Database, Row
from balassa.core.engine import quote_identifier, quote_literal
from balassa.core.formula_guard import FORMULA_PATTERN, escape_formula
from balassa.core.notices import add_warning
from balassa.export.columns import MAX_EXACT_INTEGER, build_integer_check
from balassa.export.selection import Selection

MAX_UNPARTITIONED_ROWS = 1_000_000


def write_csv(database: Database, selection: Selection, path: Path) -> int:
    fields = ", ".join(map(_build_csv_field, selection.columns))
    return _copy_query(
        database, f"select {fields} {selection.from_clause} order by all", path, "csv, header"
    )


def write_parquet(database: Database, selection: Selection, path: Path, *, partition: bool) -> int:
    """With `partition`, write a large relation as a directory with a part for each year."""
    fields = ", ".join(
        _build_parquet_field(database, selection, column) for column in selection.columns
    )
    if (
        partition
        and "year" in selection.column_names
        and selection.exceeds_row_count(database, MAX_UNPARTITIONED_ROWS)
    ):
        query = f"select {fields} {selection.from_clause}"
        return _copy_query(database, query, path, "parquet, partition_by (year)")
    query = f"select {fields} from ({selection.from_clause} order by all)"
    return _copy_query(database, query, path, "parquet")


def _build_parquet_field(database: Database, selection: Selection, column: Row) -> str:
    """Cast `column` to text if DuckDB's Parquet writer would round any of its values."""
    name, data_type = quote_identifier(column["column_name"]), column["data_type"]
    if data_type in ("HUGEINT", "UHUGEINT"):  # Written as a double.
        condition = build_integer_check(name, MAX_EXACT_INTEGER)
    elif data_type == "INTERVAL":  # Written in milliseconds.
        condition = f"microsecond({name}) % 1000 != 0"
    elif re.search(r"\b(U?HUGEINT|INTERVAL)\b", data_type):  # The same, inside a list or a struct.
        condition = rf"regexp_matches({name}::varchar, '\d{{16}}|:\d\d\.\d{{4}}')"
    else:
        return name
    if not database.fetch_value(f"select bool_or({condition}) {selection.from_clause}"):
        return name
    add_warning(
        f"Column {column['column_name']} of {selection.name}: Written as text, because Parquet "
        f"would round its {data_type} values."
    )
    return f"{name}::varchar as {name}"


def _build_csv_field(column: Row) -> str:
    field = quote_identifier(column["column_name"])
    if column["data_type"].startswith(("VARCHAR", "ENUM")):
        field = rf"regexp_replace({field}::varchar, {quote_literal(FORMULA_PATTERN)}, '''\0')"
    return f"{field} as {quote_identifier(escape_formula(column['column_name']))}"


def _copy_query(database: Database, select: str, path: Path, options: str) -> int:
    return int(
        database.fetch_value(
            f"copy ({select}) to {quote_literal(path.absolute())} (format {options})"
        )
    )
