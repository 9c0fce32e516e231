"""Reads the growth model's panel of GDP, population and trade scores."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from balassa.core.database import Database, read_sql
from balassa.measures.inputs.gdp_panels import SeriesWindow, read_labels
from balassa.measures.plans import Plan
from balassa.numerics.arrays import BoolArray, FloatArray
from balassa.numerics.forecasts.growth_predictors import GrowthPanel


@dataclass(frozen=True)
class GrowthInputs:
    """`panel` has the whole series, and `is_target` marks its cells that get a forecast.

    `origin` is the column of the year that the projections start from.
    """

    panel: GrowthPanel
    is_target: BoolArray
    origin: int
    horizon: int
    has_dataset: bool
    locations: NDArray[np.object_]
    location_names: NDArray[np.object_]


def read_growth_inputs(database: Database, plan: Plan) -> GrowthInputs:
    dataset, series = plan.subject.dataset, plan.subject.series
    labels = read_labels(database, SeriesWindow(str(series)))
    cells = database.fetch_arrays(read_sql("growth_panel"), dataset=dataset, series=series)
    years, columns = np.unique(cells["year"], return_inverse=True)

    def fill_matrix(name: str) -> FloatArray:
        matrix = np.full((len(labels["location"]), len(years)), np.nan)
        matrix[cells["location_index"], columns] = np.ma.filled(cells[name], np.nan)
        return matrix

    return GrowthInputs(
        GrowthPanel(years, *map(fill_matrix, ("gdp", "population", "log_fitness", "eci", "coi"))),
        is_target=fill_matrix("is_target") == 1,
        origin=int(np.searchsorted(years, plan.subject.year)),
        horizon=plan.settings["horizon"],
        has_dataset=dataset is not None,
        locations=labels["location"],
        location_names=labels["location_name"],
    )
