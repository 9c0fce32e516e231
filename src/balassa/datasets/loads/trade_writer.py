"""Stores tidy trade rows: one observation for each location-year, and its cells."""

import hashlib
from itertools import pairwise

import numpy as np

from balassa.core.database import Columns, Database, Row, read_sql
from balassa.datasets.load_repository import LoadTarget, find_latest_load, record_load
from balassa.datasets.loads.compatibility import validate_load_compatibility, validate_title
from balassa.datasets.loads.hs_revisions import get_classification_label, register_trade_products
from balassa.datasets.loads.observation_columns import build_observation_columns
from balassa.datasets.loads.product_coverage import validate_product_coverage
from balassa.datasets.products.product_repository import record_load_products
from balassa.ingest.tidy import TradeRows
from balassa.numerics.arrays import IntArray


def store_trade(
    database: Database, target: LoadTarget, rows: TradeRows, *, allow_missing_products: bool
) -> int:
    """Validate and store `rows`. Return the load's id."""
    attributes: Row = {
        "classification": get_classification_label(rows),
        "unit": rows.unit,
        "measure": rows.measure,
        "scaling": None if rows.value_unit.scale == 1 else "to whole units",
        **vars(rows.value_unit),
    }
    validate_load_compatibility(database, target, rows.report, attributes)
    validate_title(database, target, rows.unknown_title)

    is_boundary = (rows.year[1:] != rows.year[:-1]) | (rows.location[1:] != rows.location[:-1])
    offsets = np.flatnonzero(np.r_[True, is_boundary, True])
    starts = offsets[:-1]
    product_ids, products, row_ids = register_trade_products(database, target.name, rows, offsets)
    cells = {"product_id": row_ids, "value": np.ascontiguousarray(rows.value)}
    totals = np.add.reduceat(rows.value, starts)
    observations = build_observation_columns(database, rows, starts, totals)
    observations["digest"] = [_compute_digest(cells, *span) for span in pairwise(offsets.tolist())]
    is_addition = not target.replaces_all and find_latest_load(database, "trade", target.name)
    if is_addition and not allow_missing_products:
        validate_product_coverage(database, target.name, rows, observations, product_ids)

    load_id = record_load(database, target, rows.report, is_nested=rows.is_nested, **attributes)
    record_load_products(database, load_id, product_ids, products)
    new_cells = _deduplicate_cells(database, target.name, observations, cells, np.diff(offsets))
    database.append_columns("observations", observations, load_id=load_id)
    database.append_columns("group_cells" if rows.is_nested else "cells", new_cells)
    return load_id


def _compute_digest(cells: Columns, start: int, end: int) -> str:
    content = b"".join(column[start:end].tobytes() for column in cells.values())
    return hashlib.sha256(content).hexdigest()[:32]


def _deduplicate_cells(
    database: Database, dataset: str, observations: Columns, cells: Columns, cell_counts: IntArray
) -> Columns:
    """Return the `cells` that are not stored yet, with their `observation_id`.

    In `observations`, each one that repeats a stored observation takes its id, and so its cells.
    """
    ids = observations["observation_id"]
    with database.register_columns("incoming", {"row_index": np.arange(len(ids)), **observations}):
        repeats = database.fetch_arrays(read_sql("repeated_observations"), dataset=dataset)
    ids[repeats["row_index"]] = repeats["observation_id"]
    cells = {"observation_id": ids.repeat(cell_counts), **cells}
    if len(repeats["row_index"]) == 0:
        return cells
    is_new = np.isin(np.arange(len(ids)), repeats["row_index"], invert=True).repeat(cell_counts)
    return {name: column[is_new] for name, column in cells.items()}
