"""Stata files, with each column's description as its variable label."""

import math
import re
from pathlib import Path

from pandas.io.stata import StataParser

from balassa.core.database import Database
from balassa.core.engine import quote_identifier
from balassa.core.errors import RefusedError
from balassa.core.formatting import truncate_text
from balassa.core.notices import add_warning
from balassa.export.columns import MAX_EXACT_INTEGER, OutputColumn, ValueLimits, plan_columns
from balassa.export.names import NameRules, make_unique_names
from balassa.export.selection import Selection

# The whole relation has to be in memory.
MAX_ROWS = 10_000_000
MAX_COLUMNS = 32_767
_MAX_LABEL_LENGTH = 80
# Stata pads a str# column to its longest value, but stores each distinct strL value only once.
_MAX_FIXED_TEXT_LENGTH = 200
_VALUE_LIMITS = ValueLimits(
    "Stata",
    max_integer=MAX_EXACT_INTEGER,
    # Doubles from 2**1023 up encode the missing values ".", ".a", ..., ".z".
    max_float=math.nextafter(2.0**1023, 0),
    min_date="0100-01-01",
)
# pandas lists most reserved words, and would rename them itself and lose their labels.
_RESERVED_WORDS = StataParser().RESERVED_WORDS  # type: ignore[attr-defined]
# The remaining reserved words, and any name that starts with a digit.
_RESERVED_PATTERN = re.compile(
    r"str\d+|alias|_weight|_r_(b|ci|cri|crlb|crub|df|lb|p|se|ub|z|z_abs)|\d.*"
)
_VARIABLE_NAME_RULES = NameRules(
    max_length=32,
    is_reserved=lambda name: name in _RESERVED_WORDS or _RESERVED_PATTERN.fullmatch(name),
    forbidden_pattern=re.compile(r"\W", re.ASCII),
)


def write_stata(database: Database, selection: Selection, path: Path) -> int:
    selection.validate_dimensions(
        database,
        (MAX_COLUMNS, "the {:,} variables that a Stata file holds"),
        (MAX_ROWS, "the limit of {:,} rows for a Stata file"),
    )
    names = make_unique_names(selection.column_names, _VARIABLE_NAME_RULES)
    renames = [
        f"{column_name} is {name}"
        for column_name, name in zip(selection.column_names, names, strict=True)
        if name != column_name
    ]
    if renames:
        add_warning(f"Variables of {selection.name} are renamed for Stata: {', '.join(renames)}.")
    columns = dict(zip(names, plan_columns(database, selection, _VALUE_LIMITS), strict=True))
    fields = ", ".join(
        f"{_cast_to_stata_type(column)} as {quote_identifier(name)}"
        for name, column in columns.items()
    )
    frame = database.fetch_frame(f"select {fields} from ({selection.from_clause} order by all)")
    text_names = [name for name, column in columns.items() if column.kind == "text"]
    for name in text_names:
        if frame[name].str.contains("\0", regex=False).any():
            raise RefusedError(
                f"Column {name} of {selection.name} has a text with a NUL character, at which "
                "Stata would truncate it. Export it as CSV or Parquet.",
                code="text_contains_nul",
            )
    frame.to_stata(
        path,
        write_index=False,
        version=118,
        data_label=_truncate_label(f"Balassa: {selection.name}"),
        variable_labels={
            name: _truncate_label(column["comment"] or column["column_name"])
            for name, column in zip(names, selection.columns, strict=True)
        },
        convert_strl=[
            name for name in text_names if frame[name].str.len().max() > _MAX_FIXED_TEXT_LENGTH
        ],
    )
    return len(frame)


def _cast_to_stata_type(column: OutputColumn) -> str:
    """Stata has no booleans and no NULL text, and its integer types end at two billion."""
    if column.kind == "text":
        return f"coalesce({column.expression}, '')"
    sql_type = {"boolean": "tinyint", "date": "timestamp"}.get(column.kind, "double")
    return f"{column.expression}::{sql_type}"


def _truncate_label(text: str) -> str:
    return truncate_text(" ".join(text.split()), _MAX_LABEL_LENGTH)
