"""Tables with typed columns: data frames, and Parquet and Stata files."""

import hashlib
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
lazy from pandas.io.stata import StataReader
lazy from pyarrow.parquet import ParquetFile

from balassa.core.columnar import convert_to_arrow, convert_to_numpy
from balassa.core.errors import RefusedError, UsageError
from balassa.ingest import limits
from balassa.ingest.sources.input_file import BLOCK_SIZE, InputFile, convert_read_errors
from balassa.ingest.sources.source_table import (
    HEAD_ROW_COUNT,
    RawColumns,
    SourceTable,
    format_cells,
)
from balassa.ingest.text.label_columns import clean_text


@dataclass(eq=False)
class ArrowTable(SourceTable):
    """`select_columns` returns the columns with the given indexes."""

    select_columns: Callable[[list[int]], pa.Table]

    def read_raw_columns(
        self, labels: Sequence[int], values: Sequence[int], decimal: str | None
    ) -> RawColumns:
        table = self.select_columns([*labels, *values])
        columns = [_simplify_type(column) for column in table.columns]
        value_columns = [
            column if _is_numeric(column) else column.cast(pa.string())
            for column in columns[len(labels) :]
        ]
        return RawColumns(len(table), columns[: len(labels)], value_columns)

    def compute_checksum(self) -> str:
        """Return a SHA-256 of the headers and cells, whichever library and types hold them."""
        digest = hashlib.sha256(repr(self.head[: self.header_rows.stop]).encode())
        for column in map(_simplify_type, self.select_columns([*range(len(self.keys))]).columns):
            if _is_numeric(column):
                for start in range(0, len(column), BLOCK_SIZE):
                    block = column.slice(start, BLOCK_SIZE)
                    digest.update(convert_to_numpy(block, np.float64).data)
            else:
                labels, codes = self.encode_labels(column)
                digest.update(np.ascontiguousarray(codes).data)
                digest.update(repr(labels).encode())
        return digest.hexdigest()


def _is_numeric(column: pa.ChunkedArray) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal128, pa.types.is_boolean)
    return any(test(column.type) for test in tests)


def _simplify_type(column: Any) -> Any:
    """Return `column` as plain numbers, dates or text. Other types are formatted as text."""
    if pa.types.is_dictionary(column.type):
        value_type = column.type.value_type
        value_type = pa.large_string() if value_type == pa.string_view() else value_type
        column = column.cast(pa.dictionary(column.type.index_type, value_type)).cast(value_type)
    if column.type in (pa.string(), pa.large_string(), pa.string_view()):
        return column.cast(pa.large_string()) if column.type == pa.string_view() else column
    if _is_numeric(column) or pa.types.is_date(column.type) or pa.types.is_timestamp(column.type):
        return column
    texts = [
        cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)
        for cell in ("" if cell is None else cell for cell in column.to_pylist())
    ]
    return pa.chunked_array([convert_to_arrow(texts)])


def _create_table(
    file: InputFile, top: pa.Table, titles: list[str], select: Callable[[list[int]], pa.Table]
) -> ArrowTable:
    columns = [format_cells(_simplify_type(column).combine_chunks()) for column in top.columns]
    rows = [*([title] for title in titles), top.column_names, *zip(*columns, strict=True)]
    head = [[clean_text(cell) for cell in row] for row in rows]
    return ArrowTable(file.name, file, head, range(len(titles), len(titles) + 1), select)


def open_frame(file: InputFile, frame: Any) -> ArrowTable:
    """Return the table of a pandas, Polars or Arrow `frame`."""
    pandas, titles, type_name = sys.modules.get("pandas"), list[str](), type(frame).__name__
    if pandas and isinstance(frame, pandas.DataFrame | pandas.Series):
        table, titles = _convert_pandas_frame(pandas.DataFrame(frame))
    elif not hasattr(frame, "__arrow_c_stream__"):
        raise UsageError(
            f"A {type_name} cannot be loaded. Give a path, a URL, or a pandas, Polars or Arrow "
            "table.",
            code="unsupported_source_type",
        )
    else:
        try:
            table = pa.RecordBatchReader.from_stream(frame).read_all()
        except (pa.ArrowException, ValueError) as error:
            message = f"The {type_name} is not a table: {error}."
            raise RefusedError(message, code="frame_not_a_table") from error
    return _create_table(file, table.slice(0, HEAD_ROW_COUNT), titles, table.select)


def _convert_pandas_frame(frame: Any) -> tuple[pa.Table, list[str]]:
    """Return `frame` with its index as columns, and the header levels that all columns share."""
    titles = []
    while frame.columns.nlevels > 1 and len(shared := frame.columns.unique(0)) == 1:
        titles.append(str(shared[0]))
        frame = frame.droplevel(0, axis="columns")
    if frame.columns.nlevels > 1:
        frame = frame.stack([*range(frame.columns.nlevels)], future_stack=True).to_frame("value")
    # An unnamed index of integers only numbers the rows, unless nothing else could label them.
    is_numbering = frame.index.names == [None] and frame.index.dtype.kind in "iu"
    has_text = any(dtype.kind not in "iufb" for dtype in frame.dtypes)
    names = [] if is_numbering and has_text else frame.index.names
    columns = [(name, frame.index.get_level_values(level)) for level, name in enumerate(names)]
    columns += frame.items()
    headers = ["" if name is None else str(name) for name, _ in columns]
    return pa.table([_convert_pandas_column(values) for _, values in columns], headers), titles


def _convert_pandas_column(values: Any) -> pa.Array:
    try:
        if not isinstance((array := pa.array(values, from_pandas=True)).type, pa.BaseExtensionType):
            return array
    except pa.ArrowException, OverflowError, TypeError:
        pass
    # Mixed objects and periods become the text that a CSV file would hold.
    return pa.array([*map(str, values)], pa.string(), mask=np.asarray(values.isna()))


def open_parquet(file: InputFile, path: Path) -> ArrowTable:
    def select_columns(indexes: list[int]) -> pa.Table:
        with convert_read_errors(file.name, *error_types), ParquetFile(path) as parquet:
            if len(set(top.column_names)) < top.num_columns:  # Names cannot select columns.
                return parquet.read().select(indexes)
            names = top.select(indexes).column_names
            return parquet.read(names).select(names)

    error_types = pa.ArrowException, ValueError, OverflowError
    with convert_read_errors(file.name, *error_types), ParquetFile(path) as parquet:
        limits.validate_count(file.name, parquet.metadata.num_rows, limits.VALUES_PER_TABLE, "rows")
        batches = [batch for batch in [next(parquet.iter_batches(HEAD_ROW_COUNT), None)] if batch]
        top = pa.Table.from_batches(batches, parquet.schema_arrow)
        return _create_table(file, top, [], select_columns)


def open_stata(file: InputFile) -> ArrowTable:
    # On damaged bytes, pandas' parser may raise any exception.
    with file.extract_to_disk() as path, convert_read_errors(file.name, Exception):
        reader: Any = StataReader(path)  # The type stubs lack `read`.
        with warnings.catch_warnings(action="ignore"), reader:
            frame, labels = reader.read(), reader.variable_labels()
        table = open_frame(file, frame)
    table.descriptions = [f"{name} {label}" for name, label in labels.items()]
    return table
