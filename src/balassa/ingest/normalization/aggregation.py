"""Operations on the cells that share a key. They run the SQL of `sql/steps/ingest`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from balassa.core.columnar import convert_to_arrow, convert_to_numpy
from balassa.core.database import read_sql
from balassa.core.engine import open_connection
from balassa.core.errors import RefusedError, Suggestion
from balassa.ingest.cell_table import CellTable, Roles
from balassa.ingest.text.label_columns import LabelColumn, compute_keys
from balassa.numerics.arrays import BoolArray, IntArray, take_in_blocks
from balassa.reference.entities import Location

# DuckDB scans each batch of this many rows on one thread.
_BATCH_SIZE = 1 << 17
# Opening a database takes longer than reading a small file, so loads share one that stays empty.
_get_connection = cache(open_connection)


def query_cells(
    cells: CellTable,
    step: str,
    key_roles: Sequence[str],
    columns: Mapping[str, Any] = {},
    **parameters: Any,
) -> pa.Table:
    """Run `step` on the relation `cells`: cell_index, cell_key, value and any other `columns`."""
    arrays = {
        "cell_index": np.arange(len(cells), dtype=np.int32),
        "cell_key": compute_keys([cells[role] for role in key_roles]),
        "value": cells.values,
        **columns,
    }
    relation = pa.table([*map(convert_to_arrow, arrays.values())], names=list(arrays))
    batches = relation.to_batches(_BATCH_SIZE)
    with _get_connection(cells.log.specs[0].options.resources).cursor() as cursor:
        cursor.register("cells", pa.Table.from_batches(batches, relation.schema))
        return cursor.sql(read_sql(step), params=parameters).to_arrow_table()


def match_shared_keys(cells: CellTable, roles: Sequence[str], is_marked: BoolArray) -> BoolArray:
    """Return which cells have the same labels in `roles` as a marked cell."""
    mask = np.zeros(len(cells), dtype=bool)
    result = query_cells(cells, "shared_keys", roles, {"is_marked": is_marked})
    mask[convert_to_numpy(result["cell_index"], np.int32)] = True
    return mask


def exclude_covered(
    cells: CellTable, roles: Sequence[str], is_preferred: BoolArray, reason: str
) -> CellTable:
    """Exclude each cell that has the same labels in `roles` as a preferred cell."""
    if is_preferred.all() or not is_preferred.any():
        return cells
    is_covered = match_shared_keys(cells, roles, is_preferred)
    return cells.exclude_cells(is_covered & ~is_preferred, reason)


def find_repeated_cells(cells: CellTable, roles: Sequence[str]) -> IntArray:
    """Return the indexes of the cells whose labels in `roles` are not unique."""
    keys = compute_keys([cells[role] for role in roles])
    ordered = keys if (keys[1:] >= keys[:-1]).all() else np.sort(keys)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    return np.flatnonzero(np.isin(keys, repeated)) if len(repeated) else repeated


def remove_duplicates(cells: CellTable, roles: Sequence[str]) -> CellTable:
    """Count equal cells with the same labels in `roles` once, and raise at those that differ."""
    if not len(indexes := find_repeated_cells(cells, roles)):
        return cells
    result = query_cells(cells.take_cells(indexes), "duplicate_cells", roles)
    repeats, firsts, conflicts = (convert_to_numpy(column, np.int32) for column in result.columns)
    if len(pairs := indexes[np.c_[firsts, repeats][conflicts > 0]]):
        tables = cells["table"].codes[pairs]  # A conflict between tables explains the most.
        raise _create_conflict_error(cells, roles, pairs[np.argmax(tables[:, 0] != tables[:, 1])])
    return cells.exclude_cells(np.isin(np.arange(len(cells)), indexes[repeats]), "exact duplicate")


def _create_conflict_error(cells: CellTable, roles: Sequence[str], pair: IntArray) -> RefusedError:
    labels = (format_label(cells[role].get_label(pair[0])) for role in roles if role != "reporter")
    values = " and ".join(f"{cells.values[i]:.15g} ({cells.locate_cell(i)})" for i in pair)
    problem = f"Conflicting duplicates: {', '.join(filter(None, labels))} has two values, {values}."
    if len({cells["table"].get_label(index).part for index in pair} - {""}) > 1:
        parts = sorted({table.part for table in cells["table"].labels} - {""})
        suggestions = [Suggestion({"table": part}) for part in parts]
        return RefusedError(f"{problem} Choose one table.", suggestions, code="conflicting_tables")
    if len(names := sorted({str(cells["reporter"].get_label(index)) for index in pair})) > 1:
        return RefusedError(
            f"{problem} It is both {' and '.join(map(repr, names))}.",
            [Suggestion({"sum": ["location"]}, "if they are parts of it, which add up")],
            code="conflicting_location_labels",
        )
    message = f"{problem} Keep one of the rows, or choose among them with --where."
    return RefusedError(message, code="conflicting_duplicates")


def format_label(label: object) -> str:
    """Return the code of a location or of its label in a source, and any other label as text."""
    texts = (getattr(label, attribute, None) for attribute in ("code", "name", "number"))
    return str(next(filter(None, texts), label))


def sum_cells(cells: CellTable, roles: Sequence[str]) -> CellTable:
    """Return one cell for each combination of `roles`. Its other labels are its first part's."""
    counts = np.ones(len(cells), np.int8) if cells.row_counts is None else cells.row_counts
    result = query_cells(cells, "summed_cells", roles, {"row_count": counts})
    indexes, row_counts = (convert_to_numpy(column, np.int32) for column in result.columns[:2])
    values = convert_to_numpy(result["value"], np.float64)
    return replace(cells.take_cells(indexes), values=values, row_counts=row_counts)


def sum_by_labels(cells: CellTable, roles: Roles) -> dict[Any, float]:
    labels, codes = cells[roles]
    return dict(zip(labels, np.bincount(codes, cells.values).tolist(), strict=True))


def count_by_labels(cells: CellTable, roles: Roles) -> dict[Any, int]:
    labels, codes = cells[roles]
    return dict(zip(labels, np.bincount(codes).tolist(), strict=True))


def sort_cells(cells: CellTable, roles: Sequence[str]) -> CellTable:
    """Return `cells` with the labels of `roles` in order, and the rows in the order of those."""
    for role in roles:
        labels, codes = cells[role]
        keys = [label.code if isinstance(label, Location) else label for label in labels]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        if order != sorted(order):
            codes = take_in_blocks(np.argsort(order).astype(np.int32), codes)
            cells = cells.set_columns(**{role: LabelColumn([labels[i] for i in order], codes)})
    keys_by_cell = compute_keys([cells[role] for role in roles])
    is_sorted = (keys_by_cell[1:] > keys_by_cell[:-1]).all()
    return cells if is_sorted else cells.take_cells(np.argsort(keys_by_cell))
