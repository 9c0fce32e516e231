"""Finds a table's header rows among its first rows, and merges stacked ones."""

from collections.abc import Sequence
from statistics import median_high

from balassa.ingest.text.numbers import split_annotation
from balassa.ingest.text.periods import is_year_header
from balassa.ingest.text.vocabulary import load_vocabulary, normalize_header

type Rows = Sequence[Sequence[str]]

_ROLES = load_vocabulary("headers")["roles"]
_KNOWN_KEYS = {"code", "name", "geolabels", "geocodes"}.union(
    *(_ROLES[role].split() for role in ("location", "product", "year", "value"))
)
_MAX_LEVELS = 6
_SAMPLE_SIZE = 30


def is_known_header(text: str) -> bool:
    return normalize_header(text) in _KNOWN_KEYS or is_year_header(text)


def get_row_width(row: Sequence[str]) -> int:
    """Return the number of cells up to the last filled one."""
    return next((width for width in range(len(row), 0, -1) if row[width - 1]), 0)


def find_header_row(rows: Rows) -> int | None:
    """Return the first row as wide as the table, or a later one if only that has known headers."""
    filled_counts = [sum(map(bool, row)) for row in rows]
    widths = [get_row_width(row) for row in rows]
    tabular = [index for index, count in enumerate(filled_counts) if count > 1]
    if not tabular:
        return None
    usual_width = median_high(widths[index] for index in tabular)
    usual_count = median_high(filled_counts[index] for index in tabular)
    # Data may run one cell past the header. A title's "Source, World Bank" is shorter still.
    full = [index for index in tabular if 2 * filled_counts[index] > usual_count]
    for index in (index for index in full if widths[index] >= usual_width - 1):
        words = {cell for cell in rows[index] if cell[:1].isalpha()}
        is_wide = widths[index] >= usual_width and bool(words)
        if sum(map(is_known_header, words)) > 1 or (
            is_wide and all(map(is_known_header, filter(None, rows[index])))
        ):
            return index
    index = next((index for index in full if widths[index] >= usual_width), tabular[0])
    # Where the label columns have no header, that row is already data.
    if any(map(_is_amount, rows[index])) and not is_known_header(rows[index][0]):
        for above in range(index - 1, max(index - _MAX_LEVELS, -1), -1):
            if widths[above] >= usual_width and not rows[above][0]:
                return above
    return index


def find_header_rows(rows: Rows, header_row: int) -> range:
    """Return the range of stacked header rows around `header_row`."""
    sample = rows[header_row + 1 : header_row + _SAMPLE_SIZE]
    first = min((row.index(next(filter(None, row))) for row in sample if any(row)), default=0)
    numeric = {
        column
        for row in sample
        for column, cell in enumerate(row)
        if column > first and cell.lstrip("-")[:1].isdecimal()
    }

    def is_level(row: Sequence[str], neighbour: Sequence[str], *, is_above: bool) -> bool:
        cells = [cell for column, cell in enumerate(row) if cell and column in numeric]
        if not any(row[first:]) or any(map(_is_amount, cells)) or row == neighbour:
            return False
        years = list(filter(is_year_header, cells))
        words = [cell for cell in cells if split_annotation(cell)[1].kind == "text"]
        if row[first] in ("", *neighbour[first : first + 1]) and not row[first].isdecimal():
            return len({*years, *words}) >= (2 if is_above else 1) or (
                len(cells) > 1 and cells == words
            )
        if is_above:
            return len(cells) > 1 and (cells == years or is_known_header(row[first]))
        names_labels = not cells and is_known_header(row[first]) and not is_year_header(row[first])
        return names_labels or (len(words) > 1 and not years and not row[first].isdecimal())

    start, stop = header_row, header_row + 1
    while stop < min(len(rows) - 1, header_row + _MAX_LEVELS):
        if not is_level(rows[stop], rows[stop - 1], is_above=False):
            break
        stop += 1
    while start > max(0, header_row - _MAX_LEVELS):
        if not is_level(rows[start - 1], rows[start], is_above=True):
            break
        start -= 1
    return range(start, stop)


def _is_amount(cell: str) -> bool:
    return bool(split_annotation(cell)[0]) and not is_year_header(cell) and cell != "'000"


def merge_header_rows(rows: Rows) -> list[tuple[str, ...]]:
    """Return each column's cell in each of `rows`. A heading also spans the blanks to its right."""
    width = max(map(get_row_width, rows), default=0)
    levels = [[*row[:width], *[""] * (width - len(row))] for row in rows]
    for depth, level in enumerate(levels):
        heading = ""
        for column, cell in enumerate(level):
            # The first cell names the row of headings, or the column of labels.
            heading = cell if cell and column else heading
            if not cell and any(lower[column] for lower in levels[depth + 1 :]):
                level[column] = heading
    return list(zip(*levels, strict=True))
