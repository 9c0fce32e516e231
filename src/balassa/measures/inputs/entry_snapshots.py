"""Reads a solved year in the form that the entry forecast is trained on."""

import numpy as np

from balassa.core.database import Columns, Database, Row
from balassa.numerics.arrays import IntArray, find_indexes
from balassa.numerics.forecasts.entry_panel import Float32Array, Snapshot

_LOCATIONS_SQL = """select location_index, location, eci.location_name, product_list
    from _store.eci join _store.comparable_baskets using (location)
    where version_id = $version_id and dataset = $dataset and year = $year"""
_CELLS_SQL = """select location_index, product_id, rca, is_present
    from _store.presence join _store.eci using (location)
    where version_id = $version_id and dataset = $dataset and year = $year and rca > 0"""
_PRODUCTS_SQL = """select product_id, product, is_classified
    from _store.pci join _store.named_products using (product_id) where version_id = $version_id"""
_DENSITIES_SQL = """select location_index, product_id, density from _store.opportunities
    where version_id = $version_id and density > 0"""


def read_snapshot(database: Database, version_id: int, dataset: str, year: int) -> Snapshot | None:
    """Return None if the year has no exports. `version_id` is its version of complexity."""
    key: Row = {"version_id": version_id, "dataset": dataset, "year": year}
    locations = database.fetch_arrays(_LOCATIONS_SQL, **key)
    cells = database.fetch_arrays(_CELLS_SQL, **key)
    if not len(locations["location"]) or not len(cells["rca"]):
        return None
    products = database.fetch_arrays(_PRODUCTS_SQL, version_id=version_id)
    densities = database.fetch_arrays(_DENSITIES_SQL, version_id=version_id)
    location_codes, codes = locations["location"].astype(str), products["product"].astype(str)
    rows, columns = np.argsort(location_codes), np.argsort(codes)
    # A product with no exporter and no positive density is an obsolete code.
    active_ids = np.append(cells["product_id"], densities["product_id"])
    columns = columns[np.isin(products["product_id"], active_ids)[columns]]
    axes = locations["location_index"][rows], products["product_id"][columns]
    return Snapshot(
        locations=location_codes[rows],
        location_names=locations["location_name"][rows],
        product_lists=locations["product_list"].astype(str)[rows],
        products=codes[columns],
        product_ids=products["product_id"][columns],
        is_classified=products["is_classified"][columns],
        rca=_fill_matrix(cells, "rca", *axes),
        is_present=_fill_matrix(cells, "is_present", *axes) > 0,
        density=_fill_matrix(densities, "density", *axes),
    )


def _fill_matrix(
    cells: Columns, name: str, location_indexes: IntArray, product_ids: IntArray
) -> Float32Array:
    """Return the column `name` as a matrix. Other locations' cells go to a discarded last row."""
    matrix = np.zeros((len(location_indexes) + 1, len(product_ids)), np.float32)
    rows = find_indexes(location_indexes, cells["location_index"])
    matrix[rows, find_indexes(product_ids, cells["product_id"])] = cells[name]
    return matrix[:-1]
