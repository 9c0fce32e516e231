"""Refreshes the inferred settings of GDP series, and the tables derived from their values."""

from balassa.config.settings import SeriesSettings
from balassa.core.database import read_sql
from balassa.datasets.refresh.context import RefreshContext
from balassa.datasets.settings_repository import update_settings


def resolve_series_settings(context: RefreshContext) -> None:
    """Store the default series and each inferred last year.

    The default is the first series loaded until another is chosen. The demo's comes last.
    """
    database = context.database
    query = """select series from _store.series join _store.loads on kind = 'gdp' and name = series
        order by is_demo, is_default desc, load_id limit 1"""
    if (default_series := database.fetch_value(query)) is None:
        return
    update_settings(database, SeriesSettings, default_series, {"is_default": True})
    for row in database.fetch_rows(read_sql("inferred_last_years")):
        update_settings(database, SeriesSettings, row["series"], {"last_year": row["last_year"]})


def refill_series_table(context: RefreshContext, table: str) -> None:
    context.truncate_tables(table)
    # Planning the statement takes much longer than this check.
    if context.database.fetch_value("select count(*) from _store.series"):
        context.insert_from_sql(table)
