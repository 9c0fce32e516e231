"""Turns a table into one cell for each value, without blank rows, notes and repeated headers."""

from collections.abc import Mapping
from functools import reduce
from itertools import takewhile

import numpy as np

from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_list, quote_text
from balassa.ingest.cell_table import CellTable, ReadLog
from balassa.ingest.inference.layout import get_describing_role
from balassa.ingest.sources.source_table import ParsedColumns, join_title
from balassa.ingest.table_spec import HEADING, TableSpec
from balassa.ingest.text.label_columns import LabelColumn, encode_labels, repeat_label
from balassa.ingest.text.numbers import split_annotation
from balassa.ingest.text.periods import is_year_header
from balassa.ingest.text.tokenizer import tokenize
from balassa.ingest.text.vocabulary import matches_label
from balassa.numerics.arrays import BoolArray, IntArray

KEY_ROLES = ("year", "location", "location_number", "product")
_MAX_SECTION_COUNT = 1000
_MAX_FOOTER_ROWS = 50

type Labels = Mapping[str, LabelColumn]


def unpivot_table(spec: TableSpec) -> CellTable:
    """Return the filled cells, each with its labels, `title` and `annotation`."""
    parsed = spec.table.read_columns(
        list(spec.label_columns.values()),
        [column.index for column in spec.value_columns],
        spec.options.decimal or spec.publisher.decimal,
    )
    labels = dict(zip(spec.label_columns, parsed.labels, strict=True))
    is_number, width = ~np.isnan(parsed.values), len(spec.value_columns)
    is_filled = is_number | parsed.annotations.match_labels(lambda annotation: annotation.kind)
    has_number = reduce(np.logical_or, is_number.reshape(width, -1))
    has_value = reduce(np.logical_or, is_filled.reshape(width, -1))
    labels |= _fill_merged_cells(spec, labels, has_number)
    is_note, footer = _find_notes(spec, labels, parsed, has_number)
    titles = _find_sections(labels, ~has_value, spec.title)
    titles |= _find_repeated_headers(spec, labels, has_value, is_note)
    if len(overlong_rows := parsed.overlong_rows[~is_note[parsed.overlong_rows]]):
        raise spec.table.create_overlong_error(overlong_rows[0])
    labels["title"] = _spread_titles(spec.title, titles, parsed.row_count)
    columns = _create_cell_columns(spec, labels, parsed)
    rows = _tile_codes(np.arange(parsed.row_count, dtype=np.int32), width)
    cells = CellTable(ReadLog([spec], footers=[footer]), columns, parsed.values, rows)
    # A row of a long table counts as read even if its value is blank.
    for column in () if spec.is_wide or is_filled.all() else parsed.labels:
        is_filled = is_filled | column.match_labels(bool)
    cells = cells if is_filled.all() and len(cells) else cells.take_cells(np.flatnonzero(is_filled))
    cells.log.rows_read = len(cells)
    if is_note.any():
        cells = cells.exclude_cells(is_note[cells.rows], "note, title or repeated header")
    if is_number.all():
        return cells
    is_blank = np.isnan(cells.values) & cells.match_labels("annotation", lambda item: not item.kind)
    return cells.exclude_cells(is_blank, "no value")


def _create_cell_columns(spec: TableSpec, row_labels: Labels, parsed: ParsedColumns) -> Labels:
    """Return each cell's labels: those of its row, of its value column and of the table."""
    labels, cell_count = dict(row_labels), len(parsed.values)
    for role, column in zip(spec.label_columns, parsed.raw_labels, strict=True):
        if (key_role := role.removesuffix("_name")) in ("location", "product"):
            indents = column.map_labels(lambda text: len(text.rstrip()) - len(text.strip()))
            if len(indents.labels) > 1:
                labels[f"{key_role}_indent"] = indents
    for role, (texts, codes) in labels.items():
        labels[role] = LabelColumn(texts, _tile_codes(codes, len(spec.value_columns)))
    for role, field in ((HEADING, "heading"), ("year", "period"), (spec.matrix_role, "label")):
        texts, codes = encode_labels(getattr(column, field) for column in spec.value_columns)
        if len(texts) > 1:
            labels[role] = LabelColumn(texts, codes.repeat(parsed.row_count))
        elif texts[0]:
            labels[role] = repeat_label(texts[0], cell_count)
    for role, label in {"table": spec.table, **spec.constants}.items():
        labels[role] = repeat_label(label, cell_count)
    return labels | {"annotation": parsed.annotations}


def _tile_codes(codes: IntArray, count: int) -> IntArray:
    return np.tile(codes, count) if count > 1 else codes


def _fill_merged_cells(spec: TableSpec, labels: Labels, has_number: BoolArray) -> Labels:
    """Return the columns that --fill names, filled down. Raise if others seem to need it."""
    filled_roles = {*map(spec.find_role, spec.options.fill)} & labels.keys()
    merged = [
        spec.get_header(role)
        for role, column in labels.items()
        if role not in filled_roles and not spec.publisher.name and "" in column.labels
        if role in KEY_ROLES or get_describing_role(spec.get_header(role))
        if _looks_merged(column, has_number)
    ]
    if merged:
        raise RefusedError(
            f"{spec.table.name}: many rows have no {format_list(map(quote_text, merged))}, as "
            "happens to merged cells.",
            [Suggestion({"fill": merged}, "if each blank repeats the label above it")],
            code="merged_cells",
        )
    result = {}
    for role in filled_roles:
        rows = np.arange(len(has_number))
        above = np.maximum.accumulate(rows * labels[role].match_labels(bool))
        result[role] = labels[role].take_rows(np.where(has_number, above, rows))
    return result


def _looks_merged(column: LabelColumn, has_number: BoolArray) -> bool:
    """Return whether many rows are blank, and no label stands in two consecutive rows."""
    codes, blank = column.codes[has_number], column.labels.index("")
    if not len(codes) or codes[0] == blank or np.mean(codes == blank) <= 0.3:
        return False
    return not ((codes[1:] == codes[:-1]) & (codes[1:] != blank)).any()


def _find_notes(
    spec: TableSpec, labels: Labels, parsed: ParsedColumns, has_number: BoolArray
) -> tuple[BoolArray, str]:
    """Return which rows above and below the numbers are notes, and the footer's text."""
    is_note, row_count = np.zeros(parsed.row_count, dtype=bool), parsed.row_count
    start = int(has_number.argmax()) if has_number.any() else 0
    stop = row_count - int(has_number[::-1].argmax()) if has_number.any() else 0
    outside = np.r_[0:start, stop:row_count]
    for role, column in labels.items():
        texts = column.take_rows(outside)
        is_note[outside] |= texts.match_labels(lambda text: matches_label("note", text))
        is_note[outside] |= ~texts.match_labels(bool) & (role in KEY_ROLES)
    if spec.is_wide:
        # A legend explains each sign in the first column of values.
        tags = parsed.annotations.take_rows(outside)
        is_note[outside] |= tags.match_labels(lambda tag: tag.kind == "text" and " " in tag.text)
        has_word = tags.match_labels(lambda tag: tag.kind == "text" and tag.text.isalpha())
        is_note[stop:] |= np.logical_or.accumulate(is_note[stop:]) & has_word[start:]
    # All that follows a note, such as a legend in two columns, belongs to it.
    below = [column.take_rows(outside[start:]) for column in parsed.labels]
    has_text = np.any([column.match_labels(bool) for column in below], axis=0)
    is_note[stop:] |= np.logical_or.accumulate(is_note[stop:] & has_text) & has_number.any()
    footer = []
    for row in range(stop, min(row_count, stop + _MAX_FOOTER_ROWS)):
        row_texts = [column.get_label(row) for column in parsed.labels]
        footer.append([*row_texts, parsed.annotations.get_label(row).text])
    return is_note, join_title(footer)


def _find_sections(labels: Labels, is_empty: BoolArray, title: str) -> dict[int, str]:
    """Return the title that starts at each row with only a text such as "Imports" or "2020"."""
    rows, keys = np.flatnonzero(is_empty), [labels[role] for role in KEY_ROLES if role in labels]
    filled_counts = sum((key.take_rows(rows).match_labels(bool) for key in keys), 0 * rows)
    sections = {}
    for row in rows[filled_counts == 1][:_MAX_SECTION_COUNT].tolist():
        tokens = tokenize(text := "".join(key.get_label(row) for key in keys))
        is_statement = tokens.is_statement and (tokens.flow or tokens.scale or tokens.is_rate)
        if is_statement or (is_year_header(text) and "year" not in labels):
            sections[row] = f"{text} | {title}"
    return sections


def _find_repeated_headers(
    spec: TableSpec, labels: Labels, has_value: BoolArray, is_note: BoolArray
) -> dict[int, str]:
    """Return the title above each repeat of the header, and add their rows to `is_note`."""
    table, is_repeat = spec.table, has_value
    header = [levels[-1] for levels in table.levels]
    for role, column in spec.label_columns.items():
        is_repeat = is_repeat & labels[role].match_labels(header[column].__eq__)
    if not (starts := np.flatnonzero(is_repeat).tolist()):
        return {}
    columns = table.read_columns(range(len(header))).labels
    first_cells = [row[0] for row in table.title_rows]

    def is_title(row: list[str]) -> bool:
        has_number = any(cell[:1].isdigit() and split_annotation(cell)[0] for cell in row[1:])
        is_short = sum(map(bool, row)) < 3 and not has_number
        return is_short or bool(row[0] and row[0] in first_cells)

    titles = {}
    for start in starts:
        row = [column.get_label(start) for column in columns]
        if [*map(str.casefold, row)] == [*map(str.casefold, header)]:
            above = ([column.get_label(i) for column in columns] for i in range(start - 1, -1, -1))
            between = list(takewhile(is_title, above))
            is_note[start - len(between) : start + 1] = True
            titles[start] = join_title([*filter(any, between)][: len(first_cells) or 1][::-1])
        elif (header[0] and row[0]) or all(map(is_year_header, filter(None, row))):
            raise RefusedError(
                f"{table.locate_row(start)}: a second table begins here, with other columns. "
                "Put each table in a file or a sheet of its own.",
                code="stacked_tables",
            )
    return titles


def _spread_titles(first: str, titles: Mapping[int, str], row_count: int) -> LabelColumn:
    """Return each row's title. One in `titles` holds from its row on, unless it is blank."""
    if not (starts := sorted(row for row, title in titles.items() if title)):
        return repeat_label(first, row_count)
    blocks = np.searchsorted(starts, np.arange(row_count), side="right")
    return encode_labels([first, *map(titles.get, starts)]).take_rows(blocks)
