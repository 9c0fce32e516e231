"""Rebuilds the baskets, and the tables of filtered products and totals that they depend on."""

from balassa.config.settings import DEFAULT_MIN_SHARE
from balassa.core.database import read_sql
from balassa.core.errors import RefusedError
from balassa.datasets.lineage import read_sorted_datasets
from balassa.datasets.refresh.context import RefreshContext
from balassa.datasets.refresh.product_filters import apply_product_filters
from balassa.storage.schema_version import compute_definitions_checksum


def refresh_baskets(context: RefreshContext) -> None:
    """Run in two passes, because a dataset with a reference needs that one's baskets and sums."""
    datasets = read_sorted_datasets(context.database)
    context.truncate_tables(
        "removed_products", "filtered_totals", "reference_products", "reference_incomes"
    )

    def build_baskets(names: list[str]) -> None:
        for name in names:
            apply_product_filters(context, name, datasets)
        with context.register_bundled_table("small_territories"):
            context.refill_from_sql("baskets", default_min_share=DEFAULT_MIN_SHARE)

    build_baskets([name for name in context.schemes if not datasets[name].reference])
    _refresh_product_sums(context)
    if names := [name for name in context.schemes if datasets[name].reference]:
        build_baskets(names)
    for name in context.database.fetch_column(read_sql("datasets_without_population")):
        raise RefusedError(
            f"--presence rpop and --min-population need the population of the locations and years "
            f"of {name!r}. Load it first with `balassa load population FILE`.",
            code="population_required",
        )


def _refresh_product_sums(context: RefreshContext) -> None:
    """Recompute `_store.product_sums` for the dataset-years whose fingerprint has changed."""
    database, checksum = context.database, compute_definitions_checksum()
    expected = database.fetch_rows(read_sql("product_sum_inputs"), definitions=checksum)
    stored = database.fetch_rows("from _store.product_sum_fingerprints")
    changed = {tuple(row.values()) for row in expected} ^ {tuple(row.values()) for row in stored}
    for name in sorted({dataset for dataset, _, _ in changed}):
        years = sorted({year for dataset, year, _ in changed if dataset == name})
        statement = "delete from _store.product_sums where dataset = $dataset and year in $years"
        database.execute_write(statement, dataset=name, years=years)
        context.insert_from_sql("product_sums", dataset=name, years=years)
    if changed:
        context.replace_rows("product_sum_fingerprints", expected)
