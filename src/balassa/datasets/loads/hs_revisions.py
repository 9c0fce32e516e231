"""Registers each row's product under the row's own HS revision. The refresh converts them."""

import re
from dataclasses import replace

import numpy as np

from balassa.core.database import Database
from balassa.core.errors import RefusedError
from balassa.core.formatting import format_list
from balassa.datasets.products.product_repository import register_products
from balassa.ingest.tidy import TradeRows
from balassa.numerics.arrays import IntArray, take_in_blocks
from balassa.reference.classifications import HS_REVISIONS, Classification
from balassa.reference.entities import Product

# Matches a classification label that states HS revisions, and captures its number of digits.
_CONVERTIBLE_LABEL = r"^HS\d\d.* (\d+)-digit$"


def get_classification_label(rows: TradeRows) -> str:
    """Return the load's classification label, which lists all revisions if `rows` has several."""
    if not rows.revisions:
        return rows.classification
    examples = {revision: key for key, revision in rows.revisions.items()}
    if examples.keys() - HS_REVISIONS:
        descriptions = format_list(
            f"{revision or 'none stated'} for {location} in {year}"
            for revision, (year, location) in sorted(examples.items())
        )
        raise RefusedError(
            f"{rows.report.files[0].source}: its codes are in several revisions "
            f"({descriptions}), and only stated revisions of the HS can be converted. Load each "
            "revision as its own dataset, choosing its rows with --where.",
            code="inconvertible_revisions",
        )
    revisions = ", ".join(revision for revision in HS_REVISIONS if revision in examples)
    return f"{revisions} {Classification.from_label(rows.classification).digits}-digit"


def are_convertible(first_label: str, second_label: str) -> bool:
    """Return whether both labels state HS revisions with the same number of digits."""
    first, second = (re.match(_CONVERTIBLE_LABEL, label) for label in (first_label, second_label))
    return bool(first and second and first[1] == second[1])


def register_trade_products(
    database: Database, dataset: str, rows: TradeRows, offsets: IntArray
) -> tuple[IntArray, list[Product], IntArray]:
    """Return the ids of the load's products, those products, and the product id of each row.

    `offsets` holds the index of each observation's first row, and then the row count.
    """
    if not rows.revisions:
        product_ids = register_products(database, dataset, rows.classification, rows.products)
        return product_ids, rows.products, take_in_blocks(product_ids, rows.product)
    keys = ((rows.year[start], rows.locations[rows.location[start]].code) for start in offsets[:-1])
    revision_indexes = [HS_REVISIONS.index(rows.revisions[key]) for key in keys]
    row_revisions = np.array(revision_indexes, dtype=np.int8).repeat(np.diff(offsets))
    row_product_ids = np.empty(len(rows.product), dtype=np.int32)
    classification = Classification.from_label(rows.classification)
    id_arrays, all_products = [], []
    for revision_index in sorted(set(revision_indexes)):
        mask = row_revisions == revision_index
        product_indexes, inverse = np.unique(rows.product[mask], return_inverse=True)
        products = [rows.products[index] for index in product_indexes]
        label = replace(classification, revision=HS_REVISIONS[revision_index]).label
        id_arrays.append(register_products(database, dataset, label, products))
        row_product_ids[mask] = id_arrays[-1][inverse]
        all_products += products
    return np.concatenate(id_arrays), all_products, row_product_ids
