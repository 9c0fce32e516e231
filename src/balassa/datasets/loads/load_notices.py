"""Notices about a stored load: unknown locations, revised values, HS revision and demo data."""

from collections.abc import Iterator

from balassa.core.database import Database, read_sql
from balassa.core.formatting import format_count, format_list
from balassa.datasets.load_repository import LoadTarget, find_latest_load
from balassa.reference.classifications import HS


def list_load_notices(database: Database, target: LoadTarget, load_id: int) -> list[str]:
    if target.kind == "products":
        return []
    return [
        *_describe_unknown_locations(database, load_id),
        *_describe_revised_values(database, load_id),
        *_describe_inferred_revision(database, load_id),
        *_describe_demo_dependencies(database, target),
    ]


def is_demo_data(database: Database, kind: str, name: str) -> bool:
    latest_load = find_latest_load(database, kind, name)
    return bool(latest_load and latest_load["is_demo"])


def _describe_unknown_locations(database: Database, load_id: int) -> Iterator[str]:
    if rows := database.fetch_rows(read_sql("unknown_locations"), load_id=load_id):
        outcome = (
            "stored but left out of totals, ranks, moments and clusters until `balassa alias` says "
            "what each is"
            if any(row["is_excluded"] for row in rows)
            else "kept under the file's own label"
        )
        yield (
            f"{format_count(len(rows), 'unknown location')}, {outcome}: "
            f"{format_list((repr(row['location_name']) for row in rows), 20)}. Run `balassa alias "
            "LABEL` with a COUNTRY, with --aggregate for a group, or with --keep for a location in "
            "its own right."
        )


def _describe_revised_values(database: Database, load_id: int) -> Iterator[str]:
    """Name the largest change to a stored value, which exposes a wrong unit."""
    for row in database.fetch_rows(read_sql("largest_revision"), load_id=load_id):
        yield (
            f"It revises {format_count(row['revised'], 'location-year')}, most of all "
            f"{row['location_name']} in {row['year']}: from {row['before']:,.12g} to "
            f"{row['after']:,.12g}. `balassa drop --load {load_id}` undoes it."
        )


def _describe_inferred_revision(database: Database, load_id: int) -> Iterator[str]:
    rows = database.fetch_rows(read_sql("unstated_revision_codes"), load_id=load_id, system=HS)
    if rows and rows[0]["revision"]:
        yield f"The HS revision is not stated. The codes fit {rows[0]['revision']} alone."
    elif rows:
        yield (
            f"The HS revision is not stated, and the codes do not settle it. No name is safe for "
            f"{format_count(len(rows), 'code')}: {format_list(row['product'] for row in rows)}. "
            "State it with --classification, such as HS17."
        )


def _describe_demo_dependencies(database: Database, target: LoadTarget) -> Iterator[str]:
    """Name the demo's series that are joined to the countries of a user's load."""
    if target.is_demo or target.kind == "population":
        return
    query = """select bool_or(is_country) from _store.current_observations
        where kind = $kind and name = $name"""
    if not database.fetch_value(query, kind=target.kind, name=target.name):
        return
    query = "select series from _store.dataset_series where dataset = $name"
    series = target.kind == "trade" and database.fetch_value(query, name=target.name)
    names = ["GDP per capita"] if series and is_demo_data(database, "gdp", series) else []
    names += ["population"] if is_demo_data(database, "population", "population") else []
    if names:
        yield (
            f"Until you load your own, {target.name!r} goes with the demo's {' and '.join(names)}, "
            "not the latest figures. `balassa fetch wdi` loads the World Bank's current release."
        )
