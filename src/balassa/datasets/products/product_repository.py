"""Writes `_store.products`, and the names and sectors that each load gives its products."""

from collections.abc import Sequence

import numpy as np

from balassa.core.database import Database
from balassa.core.errors import RefusedError
from balassa.datasets.load_repository import LoadTarget, record_load
from balassa.ingest.tidy import ProductRows, normalize_product_label
from balassa.numerics.arrays import IntArray
from balassa.reference.entities import Product


def register_products(
    database: Database, dataset: str, classification: str, products: Sequence[Product]
) -> IntArray:
    """Return the id of each of `products`. New ones are inserted with their code only."""
    scope = {"dataset": dataset, "classification": classification}
    query = """select product, product_id from _store.products
        where dataset = $dataset and classification = $classification"""
    rows = database.fetch_rows(query, **scope)
    ids = {normalize_product_label(row["product"]): row["product_id"] for row in rows}
    keys = [normalize_product_label(product.code) for product in products]
    new_codes = {
        key: product.code for key, product in zip(keys, products, strict=True) if key not in ids
    }
    if new_codes:
        first_id = database.get_next_id("products", "product_id")
        new_ids = first_id + np.arange(len(new_codes), dtype=np.int32)
        columns = {"product_id": new_ids, "product": [*new_codes.values()]}
        database.append_columns("products", columns, **scope)
        ids.update(zip(new_codes, new_ids.tolist(), strict=True))
    return np.array([ids[key] for key in keys], dtype=np.int32)


def record_load_products(
    database: Database, load_id: int, product_ids: IntArray, products: Sequence[Product]
) -> None:
    columns = {
        "product_id": product_ids,
        "product_name": [product.name for product in products],
        "sector": [product.sector for product in products],
    }
    database.append_columns("load_products", columns, load_id=load_id)


def store_product_names(database: Database, target: LoadTarget, rows: ProductRows) -> int:
    """Store a table of product names and sectors as a load. Return the load's id."""
    query = "from products where dataset = $name order by product"
    stored = database.fetch_rows(query, name=target.name)
    codes = {normalize_product_label(row["product"]) for row in stored}
    matches = codes.intersection(normalize_product_label(product.code) for product in rows.products)
    if not matches:
        raise RefusedError(
            f"{rows.report.files[0].source}: none of its codes, such as {rows.products[0].code}, "
            f"is a product of {target.name!r}, such as {min(codes, default='none')}. "
            "Load a table of the same classification and digit level.",
            code="no_matching_products",
        )
    rows.report.notices.append(f"It names {len(matches):,} of the {len(codes):,} products.")
    ids = register_products(database, target.name, stored[0]["classification"], rows.products)
    load_id = record_load(database, target, rows.report)
    record_load_products(database, load_id, ids, rows.products)
    return load_id
