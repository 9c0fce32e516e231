"""Fitness of the locations that have an ECI, and the matching complexity of products."""

from dataclasses import replace

import numpy as np

from balassa.measures.base import YearMeasure
from balassa.measures.result_tables import Tables
from balassa.measures.year_solution import YearSolution
from balassa.numerics.arrays import FloatArray
from balassa.numerics.complexity import fitness
from balassa.numerics.statistics import rank_descending


def _solve_year(year: YearSolution) -> Tables:
    # The year's own failure takes precedence over its reference's.
    locations = year.solved_locations
    result = fitness.compute_fitness(year.world.solved_presence)
    if year.reference:
        result = _project_fitness(year, result)
    return {
        "fitness": {
            **locations,
            "fitness": result.locations,
            "fitness_rank": _rank_by_ratio(result.locations),
        },
        "product_fitness": {
            **year.solved_products,
            "complexity": result.products,
            "complexity_rank": _rank_by_ratio(result.products),
        },
        "fitness_diagnostics": {
            "outcome": [result.outcome],
            "iterations": [result.iterations],
            "last_change": [result.last_change],
        },
    }


def _project_fitness(year: YearSolution, result: fitness.Fitness) -> fitness.Fitness:
    """Sum the reference's complexities, in `result`, over each location's products."""
    world_columns = year.inputs.world_columns[year.solved_columns]
    products = result.products[np.searchsorted(year.world.solved_columns, world_columns)]
    scale = (year.world.solved_presence @ result.products).mean()
    return replace(result, locations=year.solved_presence @ products / scale, products=products)


def _rank_by_ratio(values: FloatArray) -> FloatArray:
    # Values span many orders of magnitude, so ties need a relative tolerance.
    return rank_descending(np.log(values + np.finfo(float).tiny))


MEASURE = YearMeasure(
    name="fitness",
    title="fitness",
    definition=1,
    tables=("fitness", "product_fitness", "fitness_diagnostics"),
    solve=_solve_year,
    is_costly=True,
)
