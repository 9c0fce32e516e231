"""Each step of the method of reflections, for the locations and products that have a score."""

import numpy as np

from balassa.core.database import Columns
from balassa.measures.base import YearMeasure
from balassa.measures.result_tables import Tables
from balassa.measures.year_solution import YearSolution
from balassa.numerics.complexity import reflections


def _solve_year(year: YearSolution) -> Tables:
    locations, products = reflections.compute_reflections(year.solved_presence)
    return {
        "reflections": _tabulate_steps(year.solved_locations, locations),
        "product_reflections": _tabulate_steps(year.solved_products, products),
    }


def _tabulate_steps(labels: Columns, steps: reflections.Reflections) -> Columns:
    step_count, label_count = steps.values.shape
    return {
        **{name: np.tile(column, step_count) for name, column in labels.items()},
        "step": np.arange(step_count, dtype=np.int32).repeat(label_count),
        "value": steps.values.ravel(),
        "score": steps.scores.ravel(),
    }


MEASURE = YearMeasure(
    name="reflections",
    title="reflections",
    definition=1,
    tables=("reflections", "product_reflections"),
    solve=_solve_year,
    is_enabled=lambda settings: not settings.reference,
    is_costly=True,
)
