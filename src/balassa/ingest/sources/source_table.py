"""The form in which every format is opened: a header, the text around it, and columns on demand."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from balassa.core.columnar import convert_to_numpy
from balassa.core.errors import RefusedError
from balassa.ingest import limits
from balassa.ingest.sources.headers import Rows, merge_header_rows
from balassa.ingest.sources.input_file import InputFile
from balassa.ingest.text.label_columns import LabelColumn, clean_text, repeat_label
from balassa.ingest.text.numbers import parse_numbers
from balassa.ingest.text.vocabulary import normalize_header
from balassa.numerics.arrays import FloatArray, IntArray, take_in_blocks

HEAD_ROW_COUNT = 100


class RawColumns(NamedTuple):
    """Columns as a format stores them. `values` are numbers or text.

    A sheet's column may hold both, so its numeric cells are given in `typed_values`.
    """

    row_count: int
    labels: list[pa.ChunkedArray]
    values: list[pa.ChunkedArray]
    overlong_rows: IntArray = np.zeros(0, dtype=int)
    typed_values: FloatArray | None = None


class ParsedColumns(NamedTuple):
    """`values` and `annotations` are concatenated by column. `raw_labels` keep indentation."""

    row_count: int
    labels: list[LabelColumn]
    raw_labels: list[LabelColumn]
    values: FloatArray
    annotations: LabelColumn
    overlong_rows: IntArray


@dataclass(eq=False)
class SourceTable(ABC):
    """An opened table. `head` is its first rows, of which `header_rows` are the header.

    `part` is its name for --table, if the source has several tables. `descriptions` is text from
    elsewhere in the file: variable labels, or sheets of notes.
    """

    name: str
    file: InputFile
    head: list[list[str]]
    header_rows: range
    sheet: str = field(default="", kw_only=True)
    part: str = field(default="", kw_only=True)
    descriptions: list[str] = field(default_factory=list, kw_only=True)
    presumes_point: bool = field(default=True, kw_only=True)

    def __post_init__(self) -> None:
        limits.validate_count(self.name, len(self.levels), limits.COLUMNS, "columns")

    @cached_property
    def levels(self) -> list[tuple[str, ...]]:
        """Each column's text in each header row."""
        return merge_header_rows(self.head[self.header_rows.start : self.header_rows.stop])

    @cached_property
    def headers(self) -> list[str]:
        return [" ".join(dict.fromkeys(filter(None, levels))) for levels in self.levels]

    @cached_property
    def keys(self) -> list[str]:
        return [normalize_header(header) for header in self.headers]

    @property
    def title_rows(self) -> list[list[str]]:
        return [row for row in self.head[: self.header_rows.start] if any(row)]

    def get_column_name(self, column: int) -> str:
        """Return the name by which options refer to `column`."""
        return self.headers[column] or f"column {column + 1}"

    def find_columns(self, name: str) -> list[int]:
        """Return the columns called exactly `name`, or else with its key in any header row."""
        by_name, by_key = self._column_indexes
        return by_name.get(name.strip()) or by_key.get(normalize_header(name), [])

    @cached_property
    def _column_indexes(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        by_name, by_key = dict[str, list[int]](), dict[str, list[int]]()
        for column, levels in enumerate(self.levels):
            by_name.setdefault(name := self.get_column_name(column), []).append(column)
            for key in {normalize_header(text) for text in (name, *levels) if text}:
                by_key.setdefault(key, []).append(column)
        return by_name, by_key

    def get_sample(self, column: int) -> list[str]:
        """Return the filled cells among the first rows of `column`."""
        rows = self.head[self.header_rows.stop :]
        return [row[column] for row in rows if column < len(row) and row[column]]

    def locate_row(self, row: int) -> str:
        """Return the position, for a message, of the row with this index below the header."""
        return f"{self.name}, row {row + 1}"

    def create_overlong_error(self, row: int) -> RefusedError:
        return RefusedError(
            f"{self.locate_row(row)}: the row has more fields than the header, perhaps from a "
            "number or a name with a comma and no quotation marks. Correct that row.",
            code="too_many_fields",
        )

    @abstractmethod
    def read_raw_columns(
        self, labels: Sequence[int], values: Sequence[int], decimal: str | None
    ) -> RawColumns:
        """Return all rows below the header, for the column indexes `labels` and `values`."""

    def read_columns(
        self, labels: Sequence[int], values: Sequence[int] = (), decimal: str | None = None
    ) -> ParsedColumns:
        """Return the columns `labels` as clean text, and the columns `values` as numbers."""
        raw = self.read_raw_columns(labels, values, decimal)
        value_count = raw.row_count * len(values)
        limits.validate_count(self.name, value_count, limits.VALUES_PER_TABLE, "values")
        with ThreadPoolExecutor(min(pa.cpu_count(), 2)) as pool:
            encoded = pool.map(self.encode_labels, raw.labels)
            numbers, annotations = parse_numbers(
                raw.values, decimal, presume_point=self.presumes_point
            )
            raw_labels = list(encoded)
        if raw.typed_values is not None:
            numbers = np.where(np.isnan(raw.typed_values), numbers, raw.typed_values)
        row_count, overlong_rows = raw.row_count, raw.overlong_rows
        del raw, encoded
        pa.default_memory_pool().release_unused()  # Arrow would keep the freed memory.
        cleaned = [column.map_labels(clean_text) for column in raw_labels]
        return ParsedColumns(row_count, cleaned, raw_labels, numbers, annotations, overlong_rows)

    def encode_labels(self, column: pa.ChunkedArray) -> LabelColumn:
        """Return `column` as text, with numbers in order of size before the other labels."""
        if not len(column):
            return repeat_label("", 0)
        if not pa.types.is_dictionary(column.type) and _has_long_runs(column):
            runs = pc.run_end_encode(column).chunks
            labels, codes = self.encode_labels(pa.chunked_array(run.values for run in runs))
            lengths = [np.diff(np.from_dlpack(run.run_ends), prepend=0) for run in runs]
            return LabelColumn(labels, codes.repeat(np.concatenate(lengths)))
        chunks = [chunk for chunk in column.dictionary_encode("encode").chunks if len(chunk)]
        # Chunks that were encoded in one call share their dictionary.
        is_shared = not pa.types.is_dictionary(column.type)
        dictionaries = [chunk.dictionary for chunk in chunks[: 1 if is_shared else None]]
        merged = pa.concat_arrays(dictionaries).dictionary_encode("encode")
        noun = "different labels in one column"
        limits.validate_count(self.name, len(merged.dictionary), limits.LABELS_PER_COLUMN, noun)
        texts = format_cells(merged.dictionary)
        labels = sorted({*texts}, key=lambda text: text.zfill(20) if text.isdecimal() else text)
        if len(labels) == 1:
            return repeat_label(labels[0], len(column))
        indexes = {label: index for index, label in enumerate(labels)}
        codes = np.empty(len(column), dtype=np.int16 if len(labels) < 2**15 else np.int32)
        mapping = np.array([indexes[text] for text in texts], codes.dtype)
        mapping, start = mapping[np.from_dlpack(merged.indices)], 0
        for chunk in chunks:
            stop = start + len(chunk)
            codes[start:stop] = take_in_blocks(mapping, np.from_dlpack(chunk.indices))
            start, mapping = stop, mapping if is_shared else mapping[len(chunk.dictionary) :]
        return LabelColumn(labels, codes)


def _has_long_runs(column: pa.ChunkedArray) -> bool:
    """Return whether a large `column` starts with few runs, which are then faster to encode."""
    if len(column) <= 10**5:
        return False
    return len(pc.run_end_encode(column.slice(0, 1000).combine_chunks()).values) < 100


def format_cells(cells: pa.Array) -> list[str]:
    """Return `cells` as a CSV file would hold them."""
    if not pa.types.is_floating(cells.type):
        return ["" if cell is None else str(cell) for cell in cells.to_pylist()]
    # A code in single precision must get neither an exponent nor more digits.
    numbers = convert_to_numpy(cells, np.float64).astype(f"f{cells.type.byte_width}")
    texts = (f"{number:.1f}" if float(number).is_integer() else str(number) for number in numbers)
    return ["" if text == "nan" else text for text in texts]


def join_title(rows: Rows) -> str:
    """Return `rows` as one text, with " | " between lines."""
    return " | ".join(" ".join(dict.fromkeys(filter(None, row))) for row in rows if any(row))
