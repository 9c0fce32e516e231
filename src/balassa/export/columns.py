"""Chooses, for each column, a representation in which the output format loses no value.

A column with any value outside the format's limits is cast to text as a whole. Converting single
cells instead would let a spreadsheet's SUM skip them and return a plausible total.
"""

import re
from dataclasses import dataclass
from typing import Literal

from balassa.core.database import Database
from balassa.core.engine import quote_identifier
from balassa.core.notices import add_warning
from balassa.export.selection import Selection

type ColumnKind = Literal["boolean", "integer", "decimal", "float", "date", "text"]

# A double represents every integer up to this magnitude.
MAX_EXACT_INTEGER = 2**53
_TYPE_PATTERNS: dict[ColumnKind, str] = {
    "boolean": "BOOLEAN",
    "integer": "U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER",
    "decimal": r"DECIMAL\(.*\)",
    "float": "DOUBLE|FLOAT",
    "date": "DATE|TIMESTAMP",
}


@dataclass(frozen=True)
class ValueLimits:
    """The values that a format stores as numbers or dates. `min_date` is in ISO 8601."""

    format_name: str
    max_integer: int
    max_float: float
    min_date: str


@dataclass(frozen=True)
class OutputColumn:
    """`expression` is SQL. `note` describes a conversion that users must know of, if any."""

    kind: ColumnKind
    expression: str
    note: str | None


def plan_columns(
    database: Database, selection: Selection, limits: ValueLimits
) -> list[OutputColumn]:
    """Scan `selection` once for values outside `limits`, and add a warning for each conversion."""
    names = [quote_identifier(name) for name in selection.column_names]
    kinds = [_get_column_kind(column["data_type"]) for column in selection.columns]
    checks = [_build_limit_check(*pair, limits) for pair in zip(names, kinds, strict=True)]
    aggregates = ", ".join(
        f"[count(*) filter ({condition}), "
        f"count(*) filter ({f'not isfinite({name})' if kind == 'float' else 'false'})]"
        for name, kind, (condition, _) in zip(names, kinds, checks, strict=True)
    )
    counts = database.fetch_value(f"select [{aggregates}] {selection.from_clause}")

    columns = []
    for index, (exceeding_count, non_finite_count) in enumerate(counts):
        kind, note = kinds[index], None
        if exceeding_count:
            kind = "text"
            note = f"Written as text, because {limits.format_name} cannot hold {checks[index][1]}."
        elif non_finite_count:
            note = (
                f"Infinite or undefined values ({non_finite_count:,}) are written as missing, "
                f"because {limits.format_name} has none."
            )
        if note:
            add_warning(f"Column {selection.column_names[index]} of {selection.name}: {note}")
        columns.append(OutputColumn(kind, _build_expression(names[index], kind), note))
    return columns


def build_integer_check(name: str, max_integer: int) -> str:
    """Return SQL that is true where the magnitude of column `name` exceeds `max_integer`."""
    return (
        f"coalesce(try_cast({name} as bigint) not between -{max_integer} and {max_integer}, "
        f"{name} is not null)"
    )


def _get_column_kind(data_type: str) -> ColumnKind:
    for kind, pattern in _TYPE_PATTERNS.items():
        if re.fullmatch(pattern, data_type):
            return kind
    return "text"


def _build_limit_check(name: str, kind: ColumnKind, limits: ValueLimits) -> tuple[str, str]:
    """Return SQL that is true for a value outside `limits`, and a description of such values."""
    match kind:
        case "integer":
            return (
                build_integer_check(name, limits.max_integer),
                f"integers beyond {limits.max_integer:,} exactly",
            )
        case "decimal":
            return (
                f"length(trim(translate({name}::varchar, '-.', ''), '0')) > 15",
                "decimals of more than 15 significant digits exactly",
            )
        case "float":
            return (
                f"isfinite({name}) and abs({name}::double) > {limits.max_float!r}",
                f"numbers beyond {limits.max_float:.3g}",
            )
        case "date":
            return (
                f"{name}::date not between '{limits.min_date}' and '9999-12-31' "
                f"or microsecond({name}) % 1000 != 0",
                f"dates before {limits.min_date} or after 9999, or fractions of a millisecond",
            )
        case _:
            return "false", ""


def _build_expression(name: str, kind: ColumnKind) -> str:
    match kind:
        case "text":
            return f"{name}::varchar"
        case "float":
            return f"if(isfinite({name}), {name}::double, null)"
        case "decimal":
            # Parsing the text rounds correctly, whereas a direct cast divides two doubles.
            return f"{name}::varchar::double"
        case _:
            return name
