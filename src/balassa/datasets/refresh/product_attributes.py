"""Refreshes each product's name, sector and flags, and each loaded classification's revision."""

from itertools import groupby
from operator import itemgetter

from balassa.core.database import Row, read_sql, transpose_rows
from balassa.datasets.refresh.context import RefreshContext
from balassa.reference.classifications import Classification
from balassa.reference.nomenclature import describe_product, find_possible_revisions


def refresh_product_attributes(context: RefreshContext) -> None:
    """A name comes from `load products`, else from the trade files, else from the nomenclature."""
    database = context.database
    classifications: list[Row] = []
    changed_rows: list[Row] = []
    products = database.fetch_rows(read_sql("product_names"))
    for (dataset, label), group in groupby(products, itemgetter("dataset", "classification")):
        rows, classification = list(group), Classification.from_label(label)
        codes = [row["product"] for row in rows if row["is_evidence"]]
        revisions = find_possible_revisions(classification, codes)
        revision = revisions[0] if len(revisions) == 1 else ""
        classifications.append(
            {
                "dataset": dataset,
                "classification": label,
                "system": classification.system or None,
                "revision": revision or None,
                "digits": classification.digits or None,
                "is_revision_inferred": revision != classification.revision,
            }
        )
        for row in rows:
            standard = describe_product(row["product"], classification.system, revisions)
            expected = {
                "product_id": row["product_id"],
                "product_name": row["given_name"] or standard.name,
                "sector": row["given_sector"] or standard.sector,
                "is_classified": standard.is_classified,
                "is_natural_resource": standard.is_natural_resource,
            }
            if not expected.items() <= row.items():
                changed_rows.append(expected)
    context.replace_rows("classifications", classifications)
    if changed_rows:
        with database.register_columns("changed", transpose_rows(changed_rows)):
            database.execute_write(read_sql("update_product_attributes"))
