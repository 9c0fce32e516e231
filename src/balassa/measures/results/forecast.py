"""The entry forecast and its backtest: one version for each dataset with --forecast."""

from dataclasses import dataclass

import numpy as np

from balassa.config.settings import DatasetSettings
from balassa.core.database import Database, Row, read_sql, transpose_rows
from balassa.core.formatting import format_year_ranges
from balassa.core.progress import track_progress
from balassa.datasets.settings_repository import read_all_settings
from balassa.measures.base import PanelMeasure
from balassa.measures.inputs.entry_snapshots import read_snapshot
from balassa.measures.plans import Plan, Subject
from balassa.measures.result_tables import NoResultError, Tables
from balassa.measures.results import complexity
from balassa.numerics.forecasts.entry_panel import HORIZON, EntryPanel
lazy from balassa.numerics.forecasts import entry, entry_model

# All years are held in memory together. A year of HS6 has 1.2 million cells.
MAX_CELLS = 150_000_000
MAX_CELLS_PER_YEAR = 5_000_000
_TOO_SHORT = f"too short a panel: it learns from full years that are {HORIZON} apart, and has none"


@dataclass(frozen=True)
class ForecastInputs:
    panel: EntryPanel
    origin_year: int
    thread_count: int


def _plan_versions(database: Database) -> list[Plan]:
    settings = read_all_settings(database, DatasetSettings)
    if not (datasets := [dataset for dataset in settings if settings[dataset].forecast]):
        return []
    return [
        Plan(
            Subject(MEASURE.name, row["year"], dataset=row["dataset"]),
            row["inputs"],
            MEASURE.select_settings(settings[row["dataset"]]),
            row["load_ids"],
            row["is_ready"],
        )
        for row in database.fetch_rows(read_sql("forecast_inputs"), datasets=datasets)
    ]


def _read_inputs(database: Database, plan: Plan) -> ForecastInputs:
    versions = database.fetch_rows(read_sql("forecast_years"), dataset=plan.subject.dataset)
    years, cell_counts = {row["year"] for row in versions}, [row["cells"] for row in versions]
    if not any(year + HORIZON in years for year in years):
        raise NoResultError(_TOO_SHORT)
    if max(cell_counts) > MAX_CELLS_PER_YEAR or sum(cell_counts) > MAX_CELLS:
        raise NoResultError(
            f"too large a panel: the limit is {MAX_CELLS_PER_YEAR:,} cells a year and "
            f"{MAX_CELLS:,} in all. Use a coarser level, for instance with --digits"
        )
    panel = {
        row["year"]: snapshot
        for row in versions
        if (snapshot := read_snapshot(database, row["version_id"], row["dataset"], row["year"]))
    }
    return ForecastInputs(panel, plan.subject.year, database.thread_count)


def _solve_panel(inputs: ForecastInputs) -> Tables:
    if not (origin := inputs.panel.get(inputs.origin_year)):
        raise NoResultError(f"{inputs.origin_year} has no values to forecast from")
    with track_progress("Forecasting", 1) as advance:
        result = entry.forecast_entries(inputs.panel, inputs.thread_count, advance)
    if not result:
        raise NoResultError(
            f"too short or too still a panel: it needs {entry_model.MIN_SPELLS} products that were "
            f"entered after {HORIZON} years, and as many that were not"
        )
    rows, columns = np.nonzero(origin.is_candidate)
    tables: Tables = {
        "entry_forecasts": {
            "horizon": np.full(len(rows), HORIZON),
            "location": origin.locations.astype(object)[rows],
            "location_name": origin.location_names[rows],
            "product_id": origin.product_ids[columns],
            "probability": result.probability[rows, columns],
        }
    }
    if backtest := [row | {"horizon": HORIZON} for row in result.backtest]:
        tables["entry_backtest"] = transpose_rows(backtest)
    return tables


def _list_notices(database: Database, versions: list[Row]) -> list[str]:
    backtested_ids = database.fetch_column("select distinct version_id from _store.entry_backtest")
    excluded_years_sql = """select year from _store.forecast_excluded_years
        semi join _store.baskets using (dataset, year) where dataset = $dataset"""
    return [
        f"The entry forecast of {version['dataset']!r} has no backtest, so its accuracy is "
        f"unknown. That takes a panel of {2 * HORIZON + 1} years, with enough entries."
        for version in versions
        if version["version_id"] not in backtested_ids
    ] + [
        f"The entry forecast of {version['dataset']!r} starts from {version['year']}. It passes "
        f"over {format_year_ranges(years)}, for lack of an ECI or of locations that earlier years "
        "have."
        for version in versions
        if (years := database.fetch_column(excluded_years_sql, dataset=version["dataset"]))
    ]


def _read_headlines(database: Database, versions: list[Row]) -> dict[str, list[Row]]:
    sql = read_sql("entry_backtest_summary")
    return {
        f"Average precision of past entry forecasts in {version['dataset']!r}, and of ranking "
        "by current RCA or density:": database.fetch_rows(sql, version_id=version["version_id"])
        for version in versions
    }


MEASURE: PanelMeasure[ForecastInputs] = PanelMeasure(
    name="forecast",
    title="entry forecast",
    definition=1,
    settings=complexity.MEASURE.settings,
    dependencies=(complexity.MEASURE,),
    tables=("entry_forecasts", "entry_backtest"),
    plan_versions=_plan_versions,
    read_inputs=_read_inputs,
    solve=_solve_panel,
    list_notices=_list_notices,
    read_headlines=_read_headlines,
)
