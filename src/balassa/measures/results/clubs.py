"""Convergence clubs: one version for each series, on the balanced panel of its window."""

import numpy as np
lazy from threadpoolctl import threadpool_limits

from balassa.config.settings import SeriesSettings
from balassa.core.database import Database, Row, read_sql, transpose_rows
from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_year_ranges
from balassa.core.progress import track_progress
from balassa.datasets.refresh.runner import refresh_datasets
from balassa.datasets.settings_repository import read_all_settings
from balassa.measures.base import PanelMeasure
from balassa.measures.inputs import gdp_panels
from balassa.measures.inputs.gdp_panels import GdpMatrix, SeriesWindow
from balassa.measures.plans import Plan, Subject
from balassa.measures.result_tables import NoResultError, Tables
from balassa.numerics.arrays import BoolArray, FloatArray, IntArray
from balassa.numerics.income import clubs, log_t

MAX_LOCATIONS, MAX_YEARS = 6_000, 300
MIN_YEARS = 10


def validate_window(database: Database, series: str, first_year: int, last_year: int) -> None:
    """Raise `RefusedError` if the log t test cannot run on these years of `series`."""
    # The same command may have changed --last-year, which determines the observations that count.
    if database.changed.is_set():
        refresh_datasets(database)
    try:
        _compute_trends(_read_window(database, SeriesWindow(series, first_year, last_year)))
    except NoResultError as error:
        years = [row["year"] for row in gdp_panels.read_series_years(database)[series]]
        raise RefusedError(
            f"--club-years {first_year}:{last_year} gives {series!r} no convergence clubs: "
            f"{error}. Its years are: {format_year_ranges(years) if years else 'none'}.",
            [Suggestion({"club_years": "auto"}, "use the default window")],
            code="invalid_club_years",
        ) from error


def _plan_versions(database: Database) -> list[Plan]:
    """Plan each series on its `club_years`, clipped to the loaded years, or its default window."""
    years = gdp_panels.read_series_years(database)
    settings = read_all_settings(database, SeriesSettings)
    plans = []
    for window in database.fetch_rows("from _store.gdp_windows order by series"):
        series = window["series"]
        first, last = settings[series].club_years or (window["first_year"], window["last_year"])
        loaded = [row for row in years[series] if first <= row["year"] <= last]
        if loaded:
            first, last = loaded[0]["year"], loaded[-1]["year"]
        subject = Subject(MEASURE.name, last, series=series, first_year=first)
        # A window without values still gets a version, whose outcome states the reason.
        digest, load_ids = gdp_panels.combine_inputs(loaded or years[series])
        plans.append(Plan(subject, digest, {}, load_ids))
    return plans


def _read_inputs(database: Database, plan: Plan) -> GdpMatrix:
    return _read_window(database, SeriesWindow.from_subject(plan.subject))


def _read_window(database: Database, window: SeriesWindow) -> GdpMatrix:
    return gdp_panels.read_gdp_matrix(database, window, locations=MAX_LOCATIONS, years=MAX_YEARS)


def _compute_trends(matrix: GdpMatrix) -> tuple[BoolArray, FloatArray]:
    """Return which rows have a value in every year, and the trends of those rows."""
    if len(matrix.years) < MIN_YEARS or (np.diff(matrix.years) > 1).any():
        raise NoResultError(f"the test needs {MIN_YEARS} or more years, with none missing")
    is_balanced = np.all(~np.isnan(matrix.values), axis=1)
    if is_balanced.sum() < 2:
        raise NoResultError("fewer than 2 locations have a value in every year")
    trends = log_t.compute_trends(matrix.values[is_balanced])
    if trends.min() <= 0:
        raise NoResultError(
            "the test takes ratios of logs, so values must be well above 1. Use a smaller unit"
        )
    return is_balanced, trends


def _solve_panel(matrix: GdpMatrix) -> Tables:
    # One thread gives the same last digits, and so the same clubs, on every run.
    with track_progress("Finding convergence clubs"), threadpool_limits(1):
        is_balanced, trends = _compute_trends(matrix)
        initial_clubs = clubs.find_clubs(trends)
        scopes = {"club": initial_clubs, "merged_club": clubs.merge_clubs(trends, initial_clubs)}
        tests = [_tabulate_test(trends, "all", None)] + [
            _tabulate_test(trends[members], scope, number)
            for scope, partition in scopes.items()
            for number, members in enumerate(partition, 1)
        ]
    rows = np.arange(len(trends))
    return {
        "club_members": {
            "location_index": rows,
            "location": matrix.locations[is_balanced],
            "location_name": matrix.location_names[is_balanced],
            **{scope: _number_clubs(partition, len(rows)) for scope, partition in scopes.items()},
        },
        "club_tests": transpose_rows(tests),
        "club_paths": {
            "location_index": rows.repeat(len(matrix.years)),
            "year": np.tile(matrix.years, len(rows)),
            "relative_transition": (trends / trends.mean(axis=0)).ravel(),
        },
    }


def _number_clubs(partition: list[IntArray], location_count: int) -> FloatArray:
    """Return each location's club, counted from 1, or NaN if it has none."""
    numbers = np.full(location_count, np.nan)
    for number, members in enumerate(partition, 1):
        numbers[members] = number
    return numbers


def _tabulate_test(trends: FloatArray, scope: str, club: int | None) -> Row:
    result = clubs.run_log_t_test(trends)
    has_slope = not np.isnan(result.slope[0])
    return {
        "scope": scope,
        "club": club,
        "countries": len(trends),
        "slope": float(result.slope[0]) if has_slope else None,
        "t_statistic": float(result.t[0]) if has_slope else None,
        "converges": bool(result.converges[0]),
    }


def _list_notices(database: Database, versions: list[Row]) -> list[str]:
    ids = [version["version_id"] for version in versions]
    return [
        f"The clubs of {row['series']!r} cover the {row['countries']:,} of its "
        f"{row['locations']:,} locations that have every year of {row['first_year']}-{row['year']}."
        for row in database.fetch_rows(read_sql("partial_club_panels"), ids=ids)
    ]


MEASURE: PanelMeasure[GdpMatrix] = PanelMeasure(
    name="clubs",
    title="convergence clubs",
    definition=2,
    tables=("club_members", "club_tests", "club_paths"),
    current_only=("club_paths",),
    plan_versions=_plan_versions,
    read_inputs=_read_inputs,
    solve=_solve_panel,
    list_notices=_list_notices,
)
