"""Converts the WTO's nested product groups to disjoint cells, over all loads of each year."""

import numpy as np

from balassa.core.database import Database, Row, read_sql
from balassa.datasets.load_repository import build_exclusion_row
from balassa.datasets.products.product_repository import register_products
from balassa.datasets.refresh.context import RefreshContext
from balassa.reference.entities import Product
from balassa.reference.wto_groups import separate_groups


def separate_nested_groups(context: RefreshContext) -> None:
    """Rebuild all disjoint cells if the set of current nested observations has changed."""
    database = context.database
    stored_ids = database.fetch_column("select observation_id from _store.disjoint_observations")
    current_ids = database.fetch_column(
        """select observation_id from _store.current_observations join _store.loads using (load_id)
        where is_nested and exclusion is null and observation_id = cells_id"""
    )
    if sorted(stored_ids) == sorted(current_ids):
        return
    database.execute_write(
        """delete from _store.cells
        where observation_id in (select observation_id from _store.disjoint_observations)"""
    )
    context.truncate_tables("disjoint_observations", "folded_groups")
    for load in database.fetch_rows(
        "select distinct name, classification from _store.active_loads where is_nested order by 1"
    ):
        _separate_dataset(database, load["name"], load["classification"])


def _separate_dataset(database: Database, dataset: str, classification: str) -> None:
    reported = database.fetch_arrays(read_sql("reported_groups"), dataset=dataset)
    products: list[Product] = []
    observations: list[Row] = []
    folded_groups: list[Row] = []
    cells = []
    for year in np.unique(reported["year"]).tolist():
        mask = reported["year"] == year
        observation_ids, rows = np.unique(reported["observation_id"][mask], return_inverse=True)
        groups, columns = np.unique(reported["product"][mask].astype(str), return_inverse=True)
        values = np.full((len(observation_ids), len(groups)), np.nan)
        values[rows, columns] = reported["value"][mask]
        disjoint = separate_groups(values, groups.tolist())

        rows, columns = np.indices(disjoint.values.shape).reshape(2, -1)
        cells.append((observation_ids[rows], len(products) + columns, disjoint.values.ravel()))
        products += disjoint.products
        codes = " ".join(product.code for product in disjoint.products)
        totals = disjoint.values.sum(axis=1).tolist()
        observations += [
            {"observation_id": observation_id, "value": total, "product_list": codes}
            for observation_id, total in zip(observation_ids.tolist(), totals, strict=True)
        ]
        folded_groups += [
            build_exclusion_row(group.reason, year, None, group.product)
            for group in disjoint.exclusions
        ]
    if not cells:
        return
    observation_ids, product_indexes, values = map(np.concatenate, zip(*cells, strict=True))
    product_ids = register_products(database, dataset, classification, products)[product_indexes]
    database.append_columns(
        "cells", {"observation_id": observation_ids, "product_id": product_ids, "value": values}
    )
    database.append_rows("disjoint_observations", observations)
    database.append_rows("folded_groups", folded_groups, dataset=dataset)
