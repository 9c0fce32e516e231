"""Reads and writes the record of a load."""

from dataclasses import dataclass
from typing import Any

from balassa.core.clock import get_utc_now
from balassa.core.database import Database, Row
from balassa.ingest.tidy import LoadReport
from balassa.reference.entities import Location, Product


@dataclass(frozen=True)
class LoadTarget:
    """Where a load is stored. Each field is a column of `_store.loads`."""

    kind: str  # trade, gdp, population or products
    name: str
    replaces_all: bool = False
    is_demo: bool = False
    is_fetched: bool = False
    options: str | None = None  # The read options, as a JSON list of command-line arguments.


def list_active_loads(database: Database, kind: str, name: str) -> list[Row]:
    """Return the rows of `_store.active_loads` for one dataset or series, latest first."""
    query = "from _store.active_loads where kind = $kind and name = $name order by load_id desc"
    return database.fetch_rows(query, kind=kind, name=name)


def find_latest_load(database: Database, kind: str, name: str) -> Row | None:
    return next(iter(list_active_loads(database, kind, name)), None)


def record_load(database: Database, target: LoadTarget, report: LoadReport, **columns: Any) -> int:
    """Insert the load's record, with further `columns` of `_store.loads`. Return its id."""
    load_id = database.get_next_id("loads", "load_id")
    columns |= {"layout": report.layout, "loaded_at": get_utc_now(), "rows_read": report.rows_read}
    database.append_row("loads", load_id=load_id, **vars(target), **columns)
    files = [{"position": position, **vars(file)} for position, file in enumerate(report.files, 1)]
    reasons = [
        {"reason": reason, "rows_left_out": int(row_count)}
        for reason, row_count in report.excluded_row_counts.items()
        if row_count
    ]
    exclusions = [build_exclusion_row(**vars(entry)) for entry in report.exclusions]
    database.append_rows("load_files", files, load_id=load_id)
    database.append_rows("load_reasons", reasons, load_id=load_id)
    database.append_rows("load_exclusions", exclusions, load_id=load_id)
    return load_id


def build_exclusion_row(
    reason: str, year: int | None, location: Location | None, product: Product | None
) -> Row:
    return {
        "year": year,
        "location": location and location.code,
        "location_name": location and location.name,
        "product": product and product.code,
        "product_name": product and (product.name or product.code),
        "reason": reason,
    }
