"""The demo's file list, and the queries that `demo` runs."""

from balassa.core.database import Database, Row, read_sql

DEMO_NAME = "demo"
# By kind, in load order: the file name, the credit recorded as its source, and the owner option.
DEMO_FILES: dict[str, tuple[str, str, dict[str, str]]] = {
    "population": ("population.parquet", "World Bank's WDI of April 2025 (CC BY 4.0)", {}),
    "gdp": ("gdp.parquet", "World Bank's WDI of December 2022 (CC BY 4.0)", {"series": DEMO_NAME}),
    "trade": (
        "exports.parquet",
        "Harvard Growth Lab's Atlas of Economic Complexity for 2019 (CC0)",
        {"dataset": DEMO_NAME},
    ),
}
_HIGHLIGHT_TITLES = {
    "demo_ranking": (
        "The most complex economies of 2019, and Vietnam, by the Economic Complexity Index (ECI):"
    ),
    "demo_shortlist": "A shortlist for Vietnam: related products that would raise its ECI:",
}


def has_user_data(database: Database) -> bool:
    return bool(database.fetch_value(read_sql("has_user_data")))


def check_loaded_files(database: Database) -> dict[str, bool]:
    """Return, for each loaded kind, whether its source is the current one of `DEMO_FILES`."""
    loads = database.fetch_rows("select kind, source from loads where state = 'active'")
    return {load["kind"]: load["source"] == DEMO_FILES[load["kind"]][1] for load in loads}


def read_highlights(database: Database) -> dict[str, list[Row]]:
    """Return the tables that `demo` prints, by title."""
    return {
        title: database.fetch_rows(read_sql(step), dataset=DEMO_NAME, location="VNM")
        for step, title in _HIGHLIGHT_TITLES.items()
    }
