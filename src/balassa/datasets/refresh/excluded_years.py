"""Excludes the years in which a dataset's product filter or reference cannot be applied."""

from balassa.core.database import Database
from balassa.core.errors import RefusedError
from balassa.core.formatting import format_year_ranges
from balassa.datasets.lineage import read_sorted_datasets
from balassa.datasets.products.product_catalog import list_enclosing_groups
from balassa.datasets.products.revision_codes import split_revision_prefix
from balassa.datasets.refresh.context import RefreshContext
from balassa.reference.wto_groups import load_group_hierarchy


def exclude_unusable_years(context: RefreshContext) -> None:
    for name, settings in read_sorted_datasets(context.database).items():
        if settings.without_products:
            _exclude_folded_years(context.database, name, settings.without_products)
        if settings.reference:
            _exclude_unmatched_years(context.database, name, settings.reference)


def _exclude_folded_years(database: Database, name: str, members: tuple[str, ...]) -> None:
    """Exclude each year in which a WTO group in `members` is reported only within a larger one."""
    hierarchy = load_group_hierarchy()
    texts = {split_revision_prefix(member)[1].casefold() for member in members}
    groups = [
        code for code in hierarchy if texts & {*map(str.casefold, list_enclosing_groups(code))}
    ]
    top_groups = [code for code in groups if hierarchy[code].parent not in groups]
    query = """select product_list, list(distinct year) as years from _store.trade_observations
        where dataset = $name and product_list != '' group by product_list"""
    for row in database.fetch_rows(query, name=name):
        reported = set().union(*map(list_enclosing_groups, row["product_list"].split()))
        if folded := [hierarchy[code].name for code in top_groups if code not in reported]:
            reason = f"{folded[0]}, which --without-products names, is not reported apart"
            _exclude_years(database, name, row["years"], reason)


def _exclude_unmatched_years(database: Database, name: str, reference: str) -> None:
    """Exclude each year that `reference` lacks, or in which its WTO groups hold other goods."""
    query = """select dataset, year, max(product_list) as groups from _store.trade_observations
        where dataset in ($name, $reference) group by all
        having dataset = $name or sum(value) > 0"""
    rows = database.fetch_rows(query, name=name, reference=reference)
    groups, world_groups = (
        {row["year"]: row["groups"] for row in rows if row["dataset"] == dataset}
        for dataset in (name, reference)
    )
    common_years = groups.keys() & world_groups.keys()
    mismatched = {
        year for year in common_years if len({groups[year], world_groups[year]} - {""}) > 1
    }
    if common_years == mismatched:
        cause = (
            f"their nested groups are folded in different ways in {format_year_ranges(mismatched)},"
            " so that one code means different goods. Load the same groups into both"
            if mismatched
            else f"it has {format_year_ranges(groups) or 'none'}, and the reference "
            f"{format_year_ranges(world_groups) or 'none'}. Load those years"
        )
        raise RefusedError(
            f"{name!r} would have no year in common with its reference {reference!r}: {cause}, or "
            "choose another --reference.",
            code="no_common_years",
        )
    for years, reason in (
        (groups.keys() - common_years, "the reference lacks this year"),
        (mismatched, "the reference's nested groups are folded another way in this year"),
    ):
        _exclude_years(database, name, sorted(years), reason)


def _exclude_years(database: Database, name: str, years: list[int], reason: str) -> None:
    statement = """update _store.current_observations set exclusion = $reason
        where kind = 'trade' and name = $name and exclusion is null and year in $years"""
    database.execute_write(statement, name=name, years=years, reason=reason)
