"""Decomposition of one location's change in ECI into rescoring, entries and exits."""

from balassa.core.database import Database, Row, read_sql
from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_count, format_year_ranges, truncate_text
from balassa.datasets.location_index import LocationIndex
from balassa.queries import lookups
from balassa.queries.result import Result

_MAX_PRODUCTS = 10
_MAX_NAME_LENGTH = 50


def decompose_eci_change(
    database: Database, dataset: str, label: str, years: tuple[int, int]
) -> Result:
    """Return the decomposition for the location `label`. `rows` has every changed product."""
    sql = "select distinct location, location_name from _store.baskets where dataset = $dataset"
    index = LocationIndex(database.fetch_rows(sql, dataset=dataset), repr(dataset))
    location = index.require_location(label)
    before, after = years
    key = {"dataset": dataset, "location": location["location"], "before": before, "after": after}
    decompositions = database.fetch_rows(
        """from eci_changes where dataset = $dataset and location = $location
        and earlier_year = $before and year = $after""",
        **key,
    )
    if not decompositions:
        raise _diagnose_missing_decomposition(database, dataset, location, years)
    [terms] = decompositions
    rescored = terms["earlier_eci"] + terms["from_rescoring"]
    products = database.fetch_rows(read_sql("basket_diff"), **key, rescored=rescored)
    unranked_years = database.fetch_column(
        """select year from eci where dataset = $dataset and location = $location
        and year in ($before, $after) and eci is null""",
        **key,
    )
    earlier, later = (
        f"{terms[column]:z.2f} in {year}{' (projected: not ranked)' * (year in unranked_years)}"
        for column, year in (("earlier_eci", before), ("later_eci", after))
    )
    is_smooth = lookups.read_dataset(database, dataset)["presence"] == "smooth"
    gained, lost = ("with a higher RCA", "with a lower RCA") if is_smooth else ("gained", "lost")
    lines = [
        f"ECI of {location['location_name']} in {dataset!r}: {earlier}, {later}, a change of "
        f"{terms['eci_change']:+z.2f}.",
        f"  {terms['from_rescoring']:+z.2f}  from rescoring: its products of {before} under the "
        f"scores of {after}",
        f"  {terms['from_entries']:+z.2f}  from entries: the products {gained}",
        f"  {terms['from_exits']:+z.2f}  from exits: the products {lost}",
    ]
    tables = {}
    for change, description in (("entered", gained), ("left", lost)):
        rows = [_format_product_change(row) for row in products if row["change"] == change]
        suffix = f", of which these {_MAX_PRODUCTS} count most" if len(rows) > _MAX_PRODUCTS else ""
        title = f"{format_count(len(rows), 'product')} {description}{suffix}:"
        tables[title] = rows[:_MAX_PRODUCTS]
    return Result(lines, tables=tables, rows=products)


def _format_product_change(row: Row) -> Row:
    return {
        "product": row["product"],
        "product_name": truncate_text(row["product_name"], _MAX_NAME_LENGTH),
        "earlier_rca": round(row["earlier_rca"], 2),
        "rca": round(row["rca"], 2),
        "effect": row["effect"] and round(row["effect"], 4),
    }


def _diagnose_missing_decomposition(
    database: Database, dataset: str, location: Row, years: tuple[int, int]
) -> RefusedError:
    """Return the error that explains why `eci_changes` has no row for `location` and `years`."""
    sql = "select year from out_of_date where dataset = $dataset and result = 'complexity'"
    if stale_years := {*years} & {*database.fetch_column(sql, dataset=dataset)}:
        return RefusedError(
            f"{dataset!r} is out of date in {format_year_ranges(stale_years)}. "
            "Run `balassa build` first.",
            code="result_out_of_date",
        )
    rows = database.fetch_rows(
        """select year, product_list
        from eci join _store.comparable_baskets using (dataset, year, location)
        where dataset = $dataset and location = $location and projected_eci is not null""",
        dataset=dataset,
        location=location["location"],
    )
    product_lists = {row["year"]: row["product_list"] for row in rows}
    if missing_years := {*years} - product_lists.keys():
        scored = format_year_ranges(product_lists)
        return RefusedError(
            f"{location['location_name']} has no ECI in {format_year_ranges(missing_years)} of "
            f"{dataset!r}. {f'It has one in {scored}' if scored else '`exclusions` says why'}.",
            code="location_without_eci",
        )
    before, after = years
    comparable = [year for year in product_lists if product_lists[year] == product_lists[after]]
    return RefusedError(
        f"{dataset!r} has other product groups in {before} than in {after}, so a finer group would "
        f"count as an entry. Those of {after} apply in {format_year_ranges(comparable)}.",
        [Suggestion({"years": f"{min(comparable)}:{after}"})] if min(comparable) < after else [],
        code="incomparable_product_groups",
    )
