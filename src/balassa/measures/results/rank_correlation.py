"""Rank correlations: one version for each series and year, against each year up to it."""

from dataclasses import dataclass

import numpy as np

from balassa.core.database import Database
from balassa.core.progress import track_progress
from balassa.measures.base import SeriesMeasure
from balassa.measures.inputs import gdp_panels
from balassa.measures.plans import Plan, Subject
from balassa.measures.result_tables import Tables
from balassa.numerics.income.rank_correlation import compute_rank_correlations

MAX_LOCATIONS, MAX_YEARS = 10_000, 2_000


@dataclass(frozen=True)
class CorrelationInputs:
    matrix: gdp_panels.GdpMatrix
    requested_years: tuple[int, ...]


def _plan_versions(database: Database) -> list[Plan]:
    plans = []
    for series, years in gdp_panels.read_series_years(database).items():
        digest, load_ids = "", set()
        for row in years:
            digest = gdp_panels.combine_digests([digest, row["digest"]])
            load_ids |= row["load_ids"]
            subject = Subject(MEASURE.name, row["year"], series=series)
            plans.append(Plan(subject, digest, {}, sorted(load_ids)))
    return plans


def _read_inputs(database: Database, plans: list[Plan]) -> CorrelationInputs:
    years = tuple(plan.subject.year for plan in plans)
    window = gdp_panels.SeriesWindow(str(plans[0].subject.series), last_year=max(years))
    matrix = gdp_panels.read_gdp_matrix(database, window, locations=MAX_LOCATIONS, years=MAX_YEARS)
    return CorrelationInputs(matrix, years)


def _solve_series(inputs: CorrelationInputs) -> list[Tables]:
    years = inputs.matrix.years
    indexes = np.searchsorted(years, inputs.requested_years)
    with track_progress("Correlating years"):
        results = compute_rank_correlations(np.ascontiguousarray(inputs.matrix.values.T), indexes)
    return [
        {
            "rank_correlations": {
                "earlier_year": years[: index + 1],
                "countries": result.locations,
                "spearman": result.spearman,
                "kendall": result.kendall,
            }
        }
        for index, result in zip(indexes, results, strict=True)
    ]


MEASURE: SeriesMeasure[CorrelationInputs] = SeriesMeasure(
    name="rank_correlation",
    title="rank correlations",
    definition=1,
    tables=("rank_correlations",),
    plan_versions=_plan_versions,
    read_inputs=_read_inputs,
    solve=_solve_series,
)
