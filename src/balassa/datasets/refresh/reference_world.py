"""Copies to a dataset the world totals and PRODY of its reference.

A view could join to the reference instead, but a filter on the dataset would not be pushed down.
"""

from balassa.core.database import Database, read_sql
from balassa.core.errors import RefusedError
from balassa.core.formatting import format_list
from balassa.datasets.lineage import SettingsByDataset
from balassa.datasets.load_repository import find_latest_load
from balassa.datasets.refresh.context import RefreshContext

# A larger unmatched share of value means that the dataset has another classification.
_MAX_UNMATCHED_SHARE = 0.5


def copy_reference_world(context: RefreshContext, name: str, reference: str) -> None:
    """The relation `reference_matches` must be registered."""
    query = """select min(year) as first_year, max(year) as last_year from _store.basket_windows
        where dataset = $name"""
    [year_bounds] = context.database.fetch_rows(query, name=name)
    for table in ("reference_products", "reference_incomes"):
        context.insert_from_sql(table, dataset=name, reference=reference, **year_bounds)
    context.database.execute_write(read_sql("inherit_reference_attributes"))


def delete_removed_products(database: Database, name: str) -> None:
    """Delete the products that `name` removes from its copy of the world, and rescale the rest."""
    for table in ("reference_products", "reference_incomes"):
        statement = f"""delete from _store.{table} as world using _store.removed_products as removed
            where world.dataset = $name and world.year = removed.year
                and world.product_id = removed.product_id"""
        database.execute_write(statement, name=name)
    database.execute_write(read_sql("rescale_world_shares"), dataset=name)


def summarize_unmatched_products(
    database: Database, name: str, years: list[int] | None = None
) -> tuple[float, str]:
    """Return the share of value that the reference has no product for, and the largest codes."""
    rows = database.fetch_rows(read_sql("unmatched_products"), dataset=name, years=years)
    return sum(row["share"] for row in rows), format_list((row["product"] for row in rows), 5)


def validate_reference_match(database: Database, name: str, datasets: SettingsByDataset) -> None:
    reference = str(datasets[name].reference)
    prefix = f"{name!r} cannot have the reference {reference!r}"
    share, codes = summarize_unmatched_products(database, name)
    if share > _MAX_UNMATCHED_SHARE:
        raise RefusedError(
            f"{prefix}, which has no product for {share:.0%} of its value: {codes}. Both need the "
            "same classification. If they have it, load them with --classification.",
            code="reference_product_mismatch",
        )
    if datasets[name].presence != "rpop":
        return
    origins = (datasets[dataset].origin or dataset for dataset in (name, reference))
    loads = (find_latest_load(database, "trade", origin) for origin in origins)
    units = [load["unit"] or "not stated" for load in loads if load]
    if len(set(units)) > 1:
        raise RefusedError(
            f"{prefix}: --presence rpop compares exports per capita, and their units differ "
            f"({format_list(units)}). Load both with the same --unit.",
            code="reference_unit_mismatch",
        )
