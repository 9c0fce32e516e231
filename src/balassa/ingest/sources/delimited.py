"""CSV and other delimited text."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from balassa.core.columnar import convert_to_arrow
from balassa.core.errors import RefusedError
from balassa.ingest.sources.headers import find_header_row, find_header_rows, is_known_header
from balassa.ingest.sources.input_file import (
    BLOCK_SIZE,
    InputFile,
    convert_read_errors,
    detect_encoding,
)
from balassa.ingest.sources.source_table import HEAD_ROW_COUNT, RawColumns, SourceTable
from balassa.ingest.text.label_columns import clean_text

# A tie goes to the first, because commas also occur inside numbers and names.
_DELIMITERS = "\t;|,"
_PARSE_BLOCK_SIZE = 1 << 22
_FOUR_DIGITS = re.compile(r"\d{4}")
_LABEL_TYPE = pa.dictionary(pa.int32(), pa.string())


@dataclass(eq=False)
class DelimitedTable(SourceTable):
    """`line_numbers` holds the last line of each row of `head`, which may span several."""

    delimiter: str
    line_numbers: list[int]

    @property
    def _skipped_lines(self) -> int:
        return [0, *self.line_numbers][self.header_rows.stop]

    @cached_property
    def _width(self) -> int:
        """The usual number of cells in a row, which may differ from that of the header."""
        widths = Counter(len(row) for row in self.head[self.header_rows.stop :] if len(row) > 1)
        return max(widths, key=widths.__getitem__, default=len(self.headers))

    def read_raw_columns(
        self, labels: Sequence[int], values: Sequence[int], decimal: str | None
    ) -> RawColumns:
        header_width = len(self.headers) or self._width
        spare = range(header_width, self._width)  # These must be blank.
        # A value such as 1234 shows that points do not separate thousands.
        samples = (text for index in values for text in self.get_sample(index))
        has_point = decimal == "point" or (
            not decimal and self.presumes_point and any(map(_FOUR_DIGITS.match, samples))
        )
        with self.file.extract_to_disk() as path, convert_read_errors(self.name, ValueError):
            table, ragged = self._parse_file(path, [*labels, *spare], values, has_point)
        overlong = [row for row, cells in ragged.items() if "".join(cells[header_width:]).strip()]
        for column in (table[str(index)] for index in spare):
            if any(map(clean_text, column.unique().to_pylist())):
                overlong += [row for row, cell in enumerate(column.to_pylist()) if clean_text(cell)]
        label_columns = [table[str(index)] for index in labels]
        value_columns = [table[str(index)] for index in values]
        return RawColumns(len(table), label_columns, value_columns, np.sort(overlong).astype(int))

    def _parse_file(
        self, path: Path, labels: Sequence[int], values: Sequence[int], has_point: bool
    ) -> tuple[pa.Table, dict[int, list[str]]]:
        """Return the columns by index, and those rows by index that are not of the usual width."""
        encoding, has_quotes = _inspect_bytes(path, self.name)
        types = {
            str(index): _LABEL_TYPE if len({*self.get_sample(index)}) > 2 else pa.string()
            for index in labels
        }
        table, ragged = None, list[Any]()
        if has_point and path.stat().st_size > _PARSE_BLOCK_SIZE:
            with suppress(pa.ArrowInvalid):
                numeric = dict.fromkeys(map(str, values), pa.float64())
                table = self._read_csv(path, encoding, has_quotes, types | numeric)
        try:
            types |= dict.fromkeys(map(str, values), pa.string())
            table = table or self._read_csv(path, encoding, has_quotes, types, ragged)
        finally:
            # To Arrow, an unclosed quote starts a cell that takes in the lines below it.
            line_count = self._skipped_lines + len(table or ()) + len(ragged)
            ends_in_quote = bool(ragged) and '"' in ragged[-1].text
            if has_quotes and (ends_in_quote or _count_lines(path) != line_count):
                deque(self._iterate_line_numbers(path, encoding), maxlen=0)
        indexes = [row.number - self._skipped_lines - 1 for row in ragged]
        texts = (row.text for row in ragged)
        cells = csv.reader(texts, delimiter=self.delimiter, skipinitialspace=True)
        rows = dict(zip(indexes, cells, strict=True))
        return _insert_rows(table, rows) if rows else table, rows

    def _read_csv(
        self,
        path: Path,
        encoding: str,
        has_quotes: bool,
        types: dict[str, pa.DataType],
        ragged: list[Any] | None = None,
    ) -> pa.Table:
        """Return the columns in `types`. Rows of another width raise, or else go to `ragged`."""
        reading = pyarrow.csv.ReadOptions(
            use_threads=ragged is None,  # On several threads, Arrow cannot number ragged rows.
            block_size=_PARSE_BLOCK_SIZE,
            skip_rows=self._skipped_lines,
            column_names=[*map(str, range(self._width))],
            encoding=encoding.removesuffix("_sig"),
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=self.delimiter,
            newlines_in_values=has_quotes,
            ignore_empty_lines=False,
            invalid_row_handler=None if ragged is None else partial(_skip_row, ragged),
        )
        converting = pyarrow.csv.ConvertOptions(
            column_types=types,
            include_columns=[name for name in types if int(name) < self._width],
            null_values=["", "NA"],
        )
        table = pa.table({})
        if len(self.head) > self.header_rows.stop:
            with pa.OSFile(str(path)) as file:
                table = pyarrow.csv.read_csv(file, reading, parsing, converting)
        for name in types.keys() - table.column_names:  # Only longer rows have this column.
            table = table.append_column(name, convert_to_arrow([""] * len(table)))
        return table

    def _iterate_line_numbers(self, path: Path, encoding: str) -> Iterator[int]:
        """Yield the line number of each row below the header. Raise at a malformed quote."""
        line_number = skipped = self._skipped_lines
        with path.open(encoding=encoding, errors="replace") as file:
            lines = (line.rstrip(" \n") + "\n" for line in islice(file, skipped, None))
            rows = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
            while True:
                try:
                    next(rows)
                except StopIteration:
                    return
                except csv.Error as error:
                    if rows.line_num + skipped > line_number + 1 or "end of data" in str(error):
                        raise RefusedError(
                            f"{self.name}, line {line_number + 1}: a quotation mark is not closed. "
                            "Correct it.",
                            code="unclosed_quote",
                        ) from error
                line_number = skipped + rows.line_num
                yield line_number

    def locate_row(self, row: int) -> str:
        with self.file.extract_to_disk() as path:
            numbers = self._iterate_line_numbers(path, _inspect_bytes(path, self.name)[0])
            return f"{self.name}, line {next(islice(numbers, row, None), row + 1)}"


def _skip_row(skipped: list[Any], row: Any) -> str:
    skipped.append(row)
    return "skip"


def _inspect_bytes(path: Path, name: str) -> tuple[str, bool]:
    """Return the encoding, which one accent far down may decide, and whether any quote occurs."""
    sample, has_quotes = b"", False
    with path.open("rb") as file:
        while block := file.read(BLOCK_SIZE):
            if not sample and (b"\0" in block or not block.isascii()):
                sample = block = block if b"\0" in block else block + file.readline(BLOCK_SIZE)
            has_quotes = has_quotes or b'"' in block
    return detect_encoding(sample, name) if sample else "utf_8", has_quotes


def _count_lines(path: Path) -> int:
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(BLOCK_SIZE), b"")
        counts = [(block.count(b"\n"), not block.endswith(b"\n")) for block in blocks]
    return sum(count for count, _ in counts) + counts[-1][1]


def _insert_rows(table: pa.Table, rows: dict[int, list[str]]) -> pa.Table:
    """Return `table` with each of `rows` at its index. Columns are named by their index."""
    columns = [
        convert_to_arrow([cells[index] if index < len(cells) else "" for cells in rows.values()])
        for index in map(int, table.column_names)
    ]
    combined = pa.concat_tables([table, pa.table(columns, table.column_names).cast(table.schema)])
    if min(rows) >= len(table):
        return combined
    positions = np.array(list(rows)) - np.arange(len(rows))
    order = np.insert(np.arange(len(table)), positions, np.arange(len(table), len(combined)))
    return combined.take(convert_to_arrow(order))


def open_delimited(file: InputFile, text: str) -> DelimitedTable | None:
    """Return the table that starts with `text`, or None if no delimiter gives two columns."""
    candidates = []
    for delimiter in _DELIMITERS:
        head, line_numbers = [], []
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        # A wrong delimiter or an open quote makes one endless cell. Reading reports the latter.
        with suppress(csv.Error):
            for row in islice(rows, HEAD_ROW_COUNT):
                head.append([*map(clean_text if len(row) > 1 else str.strip, row)])
                line_numbers.append(rows.line_num)
        if (header_row := find_header_row(head)) is not None:
            widths = Counter(len(row) for row in head if len(row) > 1)
            is_known = sum(map(is_known_header, head[header_row])) > 1
            score = is_known, widths.total(), max(widths.values())
            candidates.append((score, head, header_row, delimiter, line_numbers))
    if not candidates:
        return None
    _, head, header_row, delimiter, line_numbers = max(candidates, key=lambda item: item[0])
    header_rows = find_header_rows(head, header_row)
    return DelimitedTable(
        file.name, file, head, header_rows, delimiter, line_numbers, presumes_point=delimiter == ","
    )
