"""Reads `YearInputs` from the `presence` view."""

from collections.abc import Container, Iterator, Sequence
from itertools import batched, repeat

import numpy as np

from balassa.core.database import Columns, Database
from balassa.core.errors import RefusedError
from balassa.measures.inputs.year_inputs import YearInputs
from balassa.numerics.arrays import find_indexes

# A full BACI year has 1.2 million cells, and Brazil's municipalities by industry 3.3 million.
MAX_CELLS = 50_000_000
# Density and COG fill every cell, so a small file could otherwise take gigabytes.
MAX_SPARSE_CELLS, SPARSE_SHARE = 20_000_000, 0.01
# One query reads several years, because planning it costs as much as scanning one.
_CELLS_PER_BATCH = 10_000_000

# DuckDB pushes only a range filter into both sides of a join.
_YEAR_FILTER = "dataset = $dataset and year between $first and $last and year in $years"
_ROWS_SQL = f"""select year, observation_id, location, location_name, unranked_reason, is_country,
    if(presence = 'given', null, export_share) as size
    from _store.baskets where {_YEAR_FILTER} order by year, location"""
_COLUMNS_SQL = f"""select year, product_id, product, reference_product_id from _store.matrix_columns
    join _store.products using (dataset, product_id) left join _store.reference_products
    using (dataset, year, product_id) where {_YEAR_FILTER} order by year, product_id"""
_CELLS_SQL = f"""select year::smallint as year, observation_id, product_id, mcp, is_present
    from (from _store.presence where {_YEAR_FILTER}) where mcp > 0"""
_SIZE_SQL = """select max(row_count) * (select count(*) from _store.products where dataset = $name)
    from (select count(*) as row_count from _store.baskets where dataset = $name group by year)"""
# The relations that these queries read.
RELATIONS = ("baskets", "matrix_columns", "presence", "products", "reference_products")


def read_year_inputs(
    database: Database,
    dataset: str,
    years: Sequence[int],
    reference: str | None = None,
    skipped_years: Container[int] = (),
) -> Iterator[YearInputs]:
    """Yield the inputs of `years` in order. `reference` names the dataset's reference dataset."""
    worlds = read_year_inputs(database, reference, years) if reference else repeat(None)
    year_size = database.fetch_value(_SIZE_SQL, name=dataset)
    for batch in batched(years, max(_CELLS_PER_BATCH // max(year_size, 1), 1), strict=False):
        bounds = {"first": min(batch), "last": max(batch), "years": list(batch)}
        tables = [
            _sort_by_year(database.fetch_arrays(sql, dataset=dataset, **bounds))
            for sql in (_ROWS_SQL, _COLUMNS_SQL, _CELLS_SQL)
        ]
        for year in batch:
            rows, columns, cells = (_slice_year(table, year) for table in tables)
            product_ids = columns["product_id"]
            _validate_size(database, dataset, year, len(rows["location"]), len(product_ids))
            indexes = find_indexes(rows["observation_id"], cells["observation_id"])
            indexes = indexes * len(product_ids) + find_indexes(product_ids, cells["product_id"])
            world = next(worlds)
            yield YearInputs(
                locations=rows["location"],
                location_names=rows["location_name"],
                unranked_reasons=tuple(rows["unranked_reason"].tolist()),
                is_country=rows["is_country"],
                sizes=np.ma.filled(rows["size"], np.nan),
                products=columns["product"],
                product_ids=product_ids,
                cell_indexes=indexes,
                cell_values=cells["mcp"],
                cell_is_present=cells["is_present"],
                world_columns=find_indexes(world.product_ids, columns["reference_product_id"])
                if world
                else np.arange(len(product_ids)),
                reference=world,
                is_skipped=year in skipped_years,
            )


def _validate_size(
    database: Database, dataset: str, year: int, location_count: int, product_count: int
) -> None:
    size, sparse_limit = location_count * product_count, min(MAX_CELLS, MAX_SPARSE_CELLS)
    if size <= sparse_limit:
        return
    sql = "select count(*) from _store.window_cells where dataset = $dataset and year = $year"
    is_sparse = database.fetch_value(sql, dataset=dataset, year=year) < SPARSE_SHARE * size
    limit = sparse_limit if is_sparse else MAX_CELLS
    if size > limit:
        condition = f" where under {SPARSE_SHARE:.0%} have a value" if limit < MAX_CELLS else ""
        raise RefusedError(
            f"{dataset!r} has {location_count:,} locations × {product_count:,} products in {year}, "
            f"past the limit of {limit:,} cells a year{condition}. Use a coarser level, for "
            "instance with --digits.",
            code="matrix_too_large",
        )


def _sort_by_year(table: Columns) -> Columns:
    years = table["year"]
    if (years[1:] >= years[:-1]).all():
        return table
    order = np.argsort(years, kind="stable")
    return {name: column[order] for name, column in table.items()}


def _slice_year(table: Columns, year: int) -> Columns:
    years = table["year"]
    start, end = years.searchsorted(np.array([year, year + 1], years.dtype))
    return {name: column[start:end] for name, column in table.items()}
