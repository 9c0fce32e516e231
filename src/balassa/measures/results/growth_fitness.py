"""Log fitness as a predictor of the growth model, for every year.

The fixed point that the measure `fitness` computes is costly, and is zero for many locations. A few
steps of the same iteration predict growth as well, and are positive for any matrix.
"""

import numpy as np

from balassa.measures.base import YearMeasure
from balassa.measures.result_tables import Tables
from balassa.measures.year_solution import YearSolution
from balassa.numerics.complexity import fitness

_STEP_COUNT = 10


def _solve_year(year: YearSolution) -> Tables:
    """The last step scores the dataset's locations on the scale of its world."""
    year.validate_completeness()
    inputs, world = year.inputs, year.world
    ranked = world.presence[world.inputs.is_ranked & world.presence.any(axis=1)]
    if not len(ranked):
        return {}
    is_exported = ranked.any(axis=0)
    ranked = ranked.compress(is_exported, axis=1)
    previous_fitness = fitness.iterate_fitness(ranked, np.ones(len(ranked)), _STEP_COUNT - 1)
    complexity = np.zeros(len(is_exported))
    complexity[is_exported] = fitness.compute_product_complexity(ranked, previous_fitness)
    scale = (ranked @ complexity[is_exported]).mean()
    scores = year.presence @ complexity[inputs.world_columns] / scale
    rows = np.flatnonzero(inputs.is_ranked & (scores > 0))
    columns = {"location": inputs.locations[rows], "log_fitness": np.log(scores[rows])}
    return {"growth_fitness": columns}


MEASURE = YearMeasure(
    name="growth_fitness",
    title="fitness for growth",
    definition=1,
    tables=("growth_fitness",),
    current_only=("growth_fitness",),
    solve=_solve_year,
)
