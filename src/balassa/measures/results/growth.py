"""Growth projections and their backtest, for a series with a dataset's scores or by itself."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
lazy from threadpoolctl import threadpool_limits

from balassa.config.settings import SeriesSettings
from balassa.core.columnar import concatenate_columns
from balassa.core.database import Columns, Database, Row, read_sql
from balassa.core.formatting import format_list
from balassa.datasets.settings_repository import read_all_settings
from balassa.measures.base import PanelMeasure
from balassa.measures.inputs.gdp_panels import SeriesWindow, validate_size
from balassa.measures.inputs.growth_panels import GrowthInputs, read_growth_inputs
from balassa.measures.plans import Plan, Subject
from balassa.measures.result_tables import NoResultError, Tables
from balassa.measures.results import complexity, growth_fitness
from balassa.numerics.forecasts import growth
from balassa.numerics.forecasts.growth import MIN_START_YEARS, MODELS, PROJECTION
from balassa.numerics.forecasts.growth_predictors import MIN_LOCATIONS

MAX_LOCATIONS, MAX_YEARS = 10_000, 2_000
# A dataset's projection is recent if it starts at most this many years before the series ends.
_MAX_LAG_YEARS = 10
_BACKTEST_YEARS = 60
_NOMINAL_OUTCOME = (
    "the series is at current prices, so its growth includes inflation. Load one at constant prices"
)
_PREDICTORS = (*MODELS[PROJECTION].series_predictors, *MODELS[PROJECTION].trade_predictors)
_REQUIRED_DATA = {"past growth": "GDP", "population growth": "population", "fitness": "trade"}
_CONTRIBUTION_COLUMNS = {
    growth.CONSTANT: "typical_growth",
    "income": "from_income",
    "past growth": "from_past_growth",
    "population growth": "from_population_growth",
    "fitness": "from_fitness",
}


def _plan_versions(database: Database) -> list[Plan]:
    if not (by_series := read_all_settings(database, SeriesSettings)):
        return []
    plans = []
    rows = database.fetch_rows(read_sql("growth_inputs"), min_locations=MIN_LOCATIONS)
    for row in rows:
        if not (_can_use_trade(row) if row["dataset"] else _is_needed_alone(row, rows)):
            continue
        settings, digest = MEASURE.select_settings(by_series[row["series"]]), row["inputs"]
        # If no values could give a projection, the reason is the digest, so no revision matters.
        if row["is_nominal"]:
            digest = _NOMINAL_OUTCOME
        elif row["span"] < settings["horizon"] + MIN_START_YEARS:
            digest = _describe_short_panel(settings["horizon"])
        subject = Subject(MEASURE.name, row["year"], dataset=row["dataset"], series=row["series"])
        plans.append(Plan(subject, digest, settings, row["load_ids"], row["is_ready"]))
    return plans


def _can_use_trade(pair: Row) -> bool:
    return not pair["is_nominal"] and bool(pair["trade_start_years"] >= MIN_START_YEARS)


def _is_needed_alone(alone: Row, rows: list[Row]) -> bool:
    """True unless the series overlaps datasets, and each of them yields a recent projection."""
    pairs = [row for row in rows if row["dataset"] and row["series"] == alone["series"]]
    return not pairs or not all(
        _can_use_trade(pair) and alone["year"] - pair["year"] <= _MAX_LAG_YEARS for pair in pairs
    )


def _describe_short_panel(horizon: int) -> str:
    return (
        f"too short a panel: GDP must span {horizon + MIN_START_YEARS} years up to this one, with "
        f"{MIN_START_YEARS} spells of {horizon} years that {MIN_LOCATIONS} locations complete"
    )


def _read_inputs(database: Database, plan: Plan) -> GrowthInputs:
    if plan.input_digest in (_NOMINAL_OUTCOME, _describe_short_panel(plan.settings["horizon"])):
        raise NoResultError(plan.input_digest)
    window = SeriesWindow(str(plan.subject.series))
    validate_size(database, window, locations=MAX_LOCATIONS, years=MAX_YEARS)
    return read_growth_inputs(database, plan)


def _solve_panel(inputs: GrowthInputs) -> Tables:
    years, blocks = inputs.panel.years, defaultdict(list)
    first_origin = int(np.searchsorted(years, years[inputs.origin] - _BACKTEST_YEARS))
    # The regressions are small, and one thread gives the same last digits on every run.
    with threadpool_limits(1):
        forecaster = growth.GrowthForecaster(inputs.panel, inputs.horizon)
        if not forecaster.can_forecast(inputs.origin):
            raise NoResultError(_describe_short_panel(inputs.horizon))
        for origin in range(first_origin, inputs.origin + 1):
            for table, columns in _forecast_origin(inputs, forecaster, origin):
                blocks[table].append(columns)
    return {table: concatenate_columns(parts) for table, parts in blocks.items()}


def _forecast_origin(
    inputs: GrowthInputs, forecaster: growth.GrowthForecaster, origin: int
) -> Iterator[tuple[str, Columns]]:
    """Yield each model's rows from the column `origin`, with the name of their table."""
    has_outcome = ~np.isnan(forecaster.outcomes[:, origin])
    rows = np.flatnonzero(inputs.is_target[:, origin] & (has_outcome | (origin == inputs.origin)))
    if not len(rows) or not forecaster.can_forecast(origin):
        return
    year = inputs.panel.years[origin]
    key = {"year": np.full(len(rows), year), "location": inputs.locations[rows]}
    for name, model in MODELS.items():
        if model.trade_predictors and not inputs.has_dataset and name != PROJECTION:
            continue
        forecast = forecaster.predict_growth(model, origin)
        terms = forecast.terms
        coefficients = {
            "year": np.full(len(terms), year),
            "model": [name] * len(terms),
            "term": list(terms),
            "coefficient": np.array([term.coefficient for term in terms.values()]),
            "start_years": np.array([term.start_years for term in terms.values()]),
        }
        forecasts = {
            "model": [name] * len(rows),
            "projected": forecast.growth[rows],
            "uses_trade": np.full(len(rows), any(term in terms for term in model.trade_predictors)),
        }
        yield "growth_coefficients", coefficients
        yield "growth_model_forecasts", key | forecasts
        if name == PROJECTION:
            columns = _tabulate_projections(inputs, forecaster, forecast, origin)
            yield "growth_forecasts", key | {column: columns[column][rows] for column in columns}


def _tabulate_projections(
    inputs: GrowthInputs,
    forecaster: growth.GrowthForecaster,
    forecast: growth.GrowthForecast,
    origin: int,
) -> Columns:
    lower, upper = forecaster.compute_interval(forecast, origin)
    missing = np.full(len(lower), np.nan)
    contributions = {name: term.contributions for name, term in forecast.terms.items()}
    return {
        "horizon": np.full(len(lower), inputs.horizon),
        "location_name": inputs.location_names,
        "eci": inputs.panel.eci[:, origin],
        "gdp": inputs.panel.gdp[:, origin],
        "projected": forecast.growth,
        "lower": lower,
        "upper": upper,
        "actual": forecaster.outcomes[:, origin],
        **{name: contributions.get(term, missing) for term, name in _CONTRIBUTION_COLUMNS.items()},
    }


def _list_notices(database: Database, versions: list[Row]) -> list[str]:
    owners = defaultdict(list)
    for version in versions:
        names = (repr(name) for name in (version["dataset"], version["series"]) if name)
        owners[_describe_version(database, version)].append(" with ".join(names))
    return [f"Growth projections of {format_list(group)} {text}" for text, group in owners.items()]


def _describe_version(database: Database, version: Row) -> str:
    """Return which predictors the projections use, and which ranked locations have none."""
    key = {name: version[name] for name in ("version_id", "year")}
    sql = """select term from _store.growth_coefficients
        where version_id = $version_id and year = $year and model = $model"""
    terms = database.fetch_column(sql, **key, model=PROJECTION)
    text = f"use {', '.join(name for name in _PREDICTORS if name in terms)}."
    if missing := [name for name in _REQUIRED_DATA if name not in terms]:
        horizon = read_all_settings(database, SeriesSettings)[version["series"]].horizon
        text += (
            f" To add {' and '.join(missing)}, they need "
            f"{' and '.join(_REQUIRED_DATA[name] for name in missing)} for {MIN_LOCATIONS} "
            f"locations, over about {horizon + MIN_START_YEARS} years up to {version['year']}."
        )
    sql = read_sql("unprojected_locations")
    if names := database.fetch_column(sql, **key, dataset=version["dataset"]):
        text += f" With no GDP in {version['year']}, these get none: {format_list(names, 8)}."
    return text


MEASURE: PanelMeasure[GrowthInputs] = PanelMeasure(
    name="growth",
    title="growth projections",
    definition=3,
    settings=("horizon",),
    dependencies=(complexity.MEASURE, growth_fitness.MEASURE),
    tables=("growth_forecasts", "growth_model_forecasts", "growth_coefficients"),
    plan_versions=_plan_versions,
    read_inputs=_read_inputs,
    solve=_solve_panel,
    list_notices=_list_notices,
)
