"""Workbooks, and HTML tables, which some sites save under the suffix .xls."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from html.parser import HTMLParser
from typing import Any

import numpy as np
import pyarrow as pa
lazy from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from balassa.core.columnar import convert_to_arrow
from balassa.core.errors import RefusedError
from balassa.ingest import limits
from balassa.ingest.sources.headers import find_header_row, find_header_rows
from balassa.ingest.sources.input_file import InputFile, convert_read_errors, detect_encoding
from balassa.ingest.sources.source_table import HEAD_ROW_COUNT, RawColumns, SourceTable
from balassa.ingest.text.label_columns import clean_text

type Grid = list[list[Any]]
type CellRange = tuple[tuple[int, int], tuple[int, int]]
type Sheet = tuple[str, Grid, Callable[[], Grid], Sequence[CellRange]]

_TITLE_TAGS = ("caption", "h1", "h2", "h3", "h4")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(eq=False)
class SheetTable(SourceTable):
    """`read_grid` returns all rows, with the same number of cells in each.

    `merged_ranges` holds the first and the last (row, column) of each merged cell.
    """

    read_grid: Callable[[], Grid]
    merged_ranges: Sequence[CellRange] = ()

    def read_raw_columns(
        self, labels: Sequence[int], values: Sequence[int], decimal: str | None
    ) -> RawColumns:
        grid, start = self.read_grid(), self.header_rows.stop
        rows = grid[start:]
        cells = [row[column] for column in values for row in rows]
        numbers = np.array(
            [cell if type(cell) in (int, float) else np.nan for cell in cells], float
        )
        texts = [
            "nan" if type(cell) in (int, float) or cell == "" else _format_cell(cell)
            for cell in cells
        ]
        by_index = {column: [_format_cell(row[column]) for row in grid] for column in labels}
        # A merged label holds for each of its rows. A merged value counts once.
        for (top, left), (bottom, _) in self.merged_ranges:
            if left in by_index:
                for row in range(top + 1, min(bottom + 1, len(grid))):
                    by_index[left][row] = by_index[left][top]
        columns = [by_index[column][start:] for column in labels]
        *label_columns, text_column = (
            pa.chunked_array([convert_to_arrow(column)]) for column in (*columns, texts)
        )
        return RawColumns(len(rows), label_columns, [text_column], typed_values=numbers)

    def locate_row(self, row: int) -> str:
        return f"{self.name}, row {self.header_rows.stop + row + 1}"


def _format_cell(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else repr(cell)
    return cell if isinstance(cell, str) else str(getattr(cell, "value", cell))


def _create_tables(file: InputFile, sheets: Sequence[Sheet]) -> list[SourceTable]:
    """Return a table for each (name, first rows, `read_grid`, merged ranges), or take its notes."""
    tables: list[SourceTable] = []
    notes: list[str] = []
    for sheet, rows, read_grid, merged_ranges in sheets:
        head = [[clean_text(_format_cell(cell)) for cell in row] for row in rows]
        if (header_row := find_header_row(head)) is None:
            notes += [cell for row in head for cell in row if cell]
            continue
        name, header_rows = f"{file.name}, sheet {sheet}", find_header_rows(head, header_row)
        table = SheetTable(
            name, file, head, header_rows, read_grid, merged_ranges, presumes_point=False
        )
        table.sheet, table.descriptions = sheet, notes
        tables.append(table)
    if len(tables) == 1:
        tables[0].name = file.name
    return tables


def open_workbook(file: InputFile) -> list[SourceTable]:
    sheets = []
    error_types = CalamineError, ValueError, OverflowError, MemoryError
    with file.extract_to_disk() as path, convert_read_errors(file.name, *error_types):
        try:
            with path.open("rb") as stream:
                book = CalamineWorkbook.from_filelike(stream)
            for entry in book.sheets_metadata:
                if entry.typ == SheetTypeEnum.WorkSheet:
                    sheet = book.get_sheet_by_name(entry.name, load_merged_cells=True)
                    sheets.append(_open_sheet(file, sheet))
        except BaseException as error:
            # A panic in the Rust reader has a class that cannot be imported.
            raise ValueError(error) if type(error).__name__ == "PanicException" else error from None
    return _create_tables(file, sheets)


def _open_sheet(file: InputFile, sheet: CalamineSheet) -> Sheet:
    size = sheet.total_height * sheet.total_width
    limits.validate_count(file.name, size, limits.CELLS_PER_SHEET, "cells")
    head = sheet.to_python(skip_empty_area=False, nrows=HEAD_ROW_COUNT)
    read_grid = cache(partial(sheet.to_python, skip_empty_area=False, preserve_errors=True))
    try:
        return sheet.name, head, read_grid, sheet.merged_cell_ranges
    except CalamineError:  # OpenDocument has no merged ranges.
        return sheet.name, head, read_grid, ()


class _HtmlTableParser(HTMLParser):
    """Collects the cells of all tables by (row, column). A caption or a heading is a row."""

    def __init__(self, file_name: str) -> None:
        super().__init__()
        self.cells: dict[tuple[int, int], list[str]] = {}
        self._file_name, self._row, self._column = file_name, -1, 0
        self._texts: list[str] = []
        self._is_in_cell = self._is_superscript = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            self._row, self._column, self._texts = self._row + 1, 0, []
        elif tag in _TITLE_TAGS and not self._is_in_cell:
            self._row, self._texts = self._row + 1, []
            self.cells[self._row, 0] = self._texts
        elif tag in ("br", "p", "div"):
            self._texts.append("\v")
        elif tag == "sup":
            self._is_superscript = True
        elif tag in ("td", "th") and self._row >= 0:
            spans = (dict(attrs).get(name) or "" for name in ("rowspan", "colspan"))
            height, width = (int(span[:3]) if span.isdecimal() else 1 for span in spans)
            while (self._row, self._column) in self.cells:
                self._column += 1
            self._texts, self._is_in_cell = [], True
            for row in range(self._row, self._row + height):
                self.cells[row, self._column] = self._texts
                self.cells |= {(row, self._column + offset): [] for offset in range(1, width)}
            limits.validate_count(self._file_name, len(self.cells), limits.HTML_CELLS, "cells")

    def handle_endtag(self, tag: str) -> None:
        self._is_superscript = False
        if tag in ("td", "th", "table") or (tag in _TITLE_TAGS and not self._is_in_cell):
            self._texts, self._is_in_cell = [], False

    def handle_data(self, data: str) -> None:
        self._texts.append(data.translate(_SUPERSCRIPTS) if self._is_superscript else data)


def _join_lines(texts: Sequence[str]) -> str:
    """Return a cell's text. Numbers on separate lines do not become one with a space in it."""
    lines = filter(None, map(str.strip, "".join(texts).split("\v")))
    return re.sub(r"(?<=\d)\v(?=\d)", " / ", "\v".join(lines)).replace("\v", " ")


def open_html(file: InputFile) -> list[SourceTable]:
    content = file.read_prefix(limits.HTML_BYTES + 1)
    limits.validate_count(file.name, len(content), limits.HTML_BYTES, "bytes of HTML")
    parser = _HtmlTableParser(file.name)
    parser.feed(content.decode(detect_encoding(content, file.name), errors="replace"))
    height, width = (1 + max((key[axis] for key in parser.cells), default=-1) for axis in (0, 1))
    limits.validate_count(file.name, height * width, limits.HTML_CELLS, "cells")
    grid = [
        [_join_lines(parser.cells.get((row, column), ())) for column in range(width)]
        for row in range(height)
    ]
    if not (tables := _create_tables(file, [("", grid[:HEAD_ROW_COUNT], lambda: grid, ())])):
        raise RefusedError(
            f"{file.name} is a web page, XML, JSON or PDF, and not a table. "
            "Download the data as CSV or as a workbook.",
            code="unsupported_file_format",
        )
    tables[0].presumes_point = True
    return tables
