"""One xlsx workbook: a sheet for each relation, and a last one that describes the columns."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter

from balassa.core.database import Database
from balassa.core.errors import RefusedError
from balassa.core.notices import add_warning
from balassa.core.progress import track_progress
from balassa.export.columns import ValueLimits, plan_columns
from balassa.export.names import NameRules, make_unique_names
from balassa.export.selection import Selection

# A sheet's 1,048,576 rows, less the header.
MAX_ROWS = 1_048_575
MAX_COLUMNS = 16_384
# A larger part would need Zip64, which some spreadsheet programs report as corruption.
MAX_SHEET_BYTES = 1_900_000_000
_MAX_CELL_LENGTH = 32_767
_MAX_COLUMN_WIDTH = 255
_VALUE_LIMITS = ValueLimits(
    "Excel",
    max_integer=10**15 - 1,
    max_float=9.99999999999999e307,
    # Excel counts a 29 February 1900, so programs disagree on earlier serial numbers.
    min_date="1900-03-01",
)
_SHEET_NAME_RULES = NameRules(
    max_length=31,
    is_reserved=lambda name: name.lower() == "history",
    forbidden_pattern=re.compile(r"[\\/?*:\[\]\x00-\x1f\ufffe\uffff]|^'|'\Z"),
)
_NOTES_SHEET_NAME = "About the columns"
_NOTES_HEADER = ("relation", "column", "description", "sheet", "note")
# xlsx encodes characters that XML forbids as _x0001_, so a literal _x0001_ needs escaping too.
# So does text that is all whitespace, for which openpyxl omits xml:space="preserve".
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})|^\s(?=\s*\Z)")


def write_workbook(database: Database, selections: Sequence[Selection], path: Path) -> list[int]:
    """Write the workbook to `path`, and return the row count of each of `selections`."""
    for selection in selections:
        selection.validate_dimensions(
            database,
            (MAX_COLUMNS, "the {:,} columns that a sheet holds"),
            (MAX_ROWS, "the {:,} rows that a sheet holds"),
        )
    workbook = Workbook(write_only=True)
    try:
        row_counts = _write_sheets(workbook, database, selections)
    except BaseException:
        # Only `save` closes and deletes the temporary files in which openpyxl buffers sheets.
        with suppress(Exception):
            workbook.save(path)
        raise
    workbook.save(path)
    with ZipFile(path) as archive:
        for selection, sheet in zip(selections, workbook.worksheets, strict=False):
            if archive.getinfo(sheet.path.lstrip("/")).file_size > MAX_SHEET_BYTES:
                raise RefusedError(
                    f"{selection.name} is too large for a sheet. Export it as CSV or Parquet.",
                    code="sheet_too_large",
                )
    return row_counts


def _write_sheets(
    workbook: Workbook, database: Database, selections: Sequence[Selection]
) -> list[int]:
    _, *sheet_names = make_unique_names(
        [_NOTES_SHEET_NAME, *(selection.name for selection in selections)], _SHEET_NAME_RULES
    )
    row_counts = []
    notes: list[Sequence[str | None]] = []
    for selection, sheet_name in zip(selections, sheet_names, strict=True):
        if sheet_name != selection.name:
            add_warning(
                f"{selection.name} is on the sheet {sheet_name}, to meet Excel's rules for names."
            )
        with track_progress(f"Writing {selection.name}"):
            columns = plan_columns(database, selection, _VALUE_LIMITS)
            fields = ", ".join(column.expression for column in columns)
            _, rows = database.stream_rows(
                f"select {fields} from ({selection.from_clause} order by all)"
            )
            row_counts.append(_write_sheet(workbook, sheet_name, selection.column_names, rows))
        notes += (
            (selection.name, source["column_name"], source["comment"], sheet_name, column.note)
            for source, column in zip(selection.columns, columns, strict=True)
        )
    _write_sheet(workbook, _NOTES_SHEET_NAME, _NOTES_HEADER, notes)
    return row_counts


def _write_sheet(
    workbook: Workbook, sheet_name: str, header: Sequence[str], rows: Iterable[Sequence[Any]]
) -> int:
    """Append a sheet to `workbook`, and return its row count without the header."""
    sheet = workbook.create_sheet(sheet_name)
    sheet.freeze_panes = "A2"
    for column_number, name in enumerate(header, 1):
        width = 30 if name.endswith(("_name", "_at")) else max(12, len(name) + 2)
        dimension = sheet.column_dimensions[get_column_letter(column_number)]
        dimension.width = min(width, _MAX_COLUMN_WIDTH)
    row_count = -1
    for row in chain([header], rows):
        sheet.append([_make_cell(sheet, value) for value in row])
        row_count += 1
    return row_count


def _make_cell(sheet: Any, value: Any) -> Any:
    """Return `value`, or an explicitly typed cell where openpyxl's default would change it."""
    if isinstance(value, float):
        # openpyxl formats a float with 16 significant digits, and a double needs up to 17.
        cell = WriteOnlyCell(sheet, repr(value))
        cell.data_type = "n"
    elif isinstance(value, str):
        # openpyxl would store "=1+1" as a formula and "#N/A" as an error.
        cell = WriteOnlyCell(sheet, _escape_text(value, sheet.title))
        cell.data_type = "s"
    else:
        return value
    return cell


def _escape_text(text: str, sheet_name: str) -> str:
    escaped = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    # Excel counts UTF-16 code units. openpyxl would truncate without an error.
    if len(escaped.encode("utf-16-le")) > 2 * _MAX_CELL_LENGTH:
        raise RefusedError(
            f"{sheet_name} has a text longer than the {_MAX_CELL_LENGTH:,} characters that a "
            "cell holds. Export it as CSV or Parquet.",
            code="text_too_long",
        )
    return escaped
