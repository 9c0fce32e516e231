"""Rejects a load that holds only a part of a dataset's products.

Such a load would erase the other products of the location-years that it replaces, or add partial
baskets beside complete ones. Valid revisions and new years also lack a few small products, so the
test is the share of the most comparable stored rows that falls on products absent from the load.
"""

from balassa.core.database import Columns, Database, read_sql
from balassa.core.errors import RefusedError
from balassa.ingest.tidy import TradeRows
from balassa.numerics.arrays import IntArray

# The share of cells or of value that may be missing, by the stored rows that are compared.
_TOLERANCES = {"same location-years": 0.02, "same locations": 0.2, "other locations": 0.4}
# Fewer new locations than this can plausibly export only a few products.
_MIN_NEW_LOCATIONS = 10


def validate_product_coverage(
    database: Database, dataset: str, rows: TradeRows, observations: Columns, product_ids: IntArray
) -> None:
    with (
        database.register_columns("incoming", observations),
        database.register_columns("incoming_products", {"product_id": product_ids}),
    ):
        comparisons = database.fetch_rows(read_sql("missing_products"), dataset=dataset)
    for comparison in comparisons:
        baseline = comparison["baseline"]
        if rows.is_nested:
            # Every location reports all groups, but earlier years have fewer groups.
            is_partial = comparison["missing_count"] > 0 and comparison["is_same_year"]
        elif baseline == "other locations" and len(rows.locations) < _MIN_NEW_LOCATIONS:
            is_partial = False
        else:
            is_partial = comparison["missing_share"] > _TOLERANCES[baseline]
        if is_partial:
            raise RefusedError(
                f"{rows.report.files[0].source}: it holds only a part of the products of "
                f"{dataset!r}. It lacks {comparison['missing_count']:,}, such as "
                f"{comparison['example']}, that the dataset has for the {baseline}. Load all parts "
                "in one command, or under another name with --dataset. --replace replaces the "
                "whole dataset, and --allow-missing-products takes those values to be zero.",
                code="missing_products",
            )
