"""NODF: how far the less diverse locations' products are subsets of the more diverse ones'."""

import numpy as np

from balassa.measures.base import YearMeasure
from balassa.measures.result_tables import NoResultError, Tables
from balassa.measures.year_solution import YearSolution
from balassa.numerics.arrays import BoolArray


def _solve_year(year: YearSolution) -> Tables:
    is_present = year.inputs.fill_matrix(year.inputs.cell_is_present)[year.inputs.is_ranked]
    counts = np.array([is_present.any(axis=1).sum(), is_present.any(axis=0).sum()])
    if counts.min() < 2:
        raise NoResultError("it needs two ranked locations and two products that are present")
    overlaps = np.array([_sum_overlaps(is_present), _sum_overlaps(is_present.T)])
    pair_counts = counts * (counts - 1) / 2
    location_nodf, product_nodf = 100 * overlaps / pair_counts
    return {
        "nestedness": {
            "nodf": [100 * overlaps.sum() / pair_counts.sum()],
            "location_nodf": [location_nodf],
            "product_nodf": [product_nodf],
        }
    }


def _sum_overlaps(is_present: BoolArray) -> float:
    """Sum, over the pairs of rows of unequal degree, the shared fraction of the sparser row.

    Running column counts of the denser rows avoid a matrix of all pairs.
    """
    degrees = is_present.sum(axis=1, dtype=np.int32)
    denser_counts, total = np.zeros(is_present.shape[1]), 0.0
    for degree in np.unique(degrees[degrees > 0])[::-1]:
        column_counts = is_present[degrees == degree].sum(axis=0, dtype=np.int32)
        total += denser_counts @ column_counts / degree
        denser_counts += column_counts
    return total


MEASURE = YearMeasure(
    name="nestedness",
    title="nestedness",
    definition=1,
    tables=("nestedness",),
    solve=_solve_year,
)
