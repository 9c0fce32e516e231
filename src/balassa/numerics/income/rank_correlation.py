"""Spearman's ρ and Kendall's tau-b between years, over the locations that have both.

`values` is years × locations, with NaN for a gap. Vectorizing over the pairs of years is far faster
than a SciPy call for each. Every sum is of integers, so the result is exact in any order.
"""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from balassa.numerics.arrays import BoolArray, FloatArray, IntArray
from balassa.numerics.statistics import divide_or_nan


@dataclass(frozen=True)
class RankCorrelations:
    """One year against each year up to itself. NaN where either year's values are all equal."""

    locations: IntArray
    spearman: FloatArray
    kendall: FloatArray


def compute_rank_correlations(values: FloatArray, rows: IntArray) -> list[RankCorrelations]:
    """Return the correlations of each of `rows`, which are row indexes of `values`."""
    is_present, order = ~np.isnan(values), np.argsort(values, axis=1)
    tie_starts, tie_ends = (
        np.array([np.searchsorted(np.sort(year), year, side) for year in values])
        for side in ("left", "right")
    )
    results = []
    for row, concordances in zip(rows, _count_concordances(values, rows), strict=True):
        earlier, columns = slice(row + 1), is_present[row]
        is_shared = is_present[earlier, columns]
        left, left_pairs = _rank_shared_locations(
            is_present[earlier][:, order[row, : columns.sum()]],
            tie_starts[row][None, columns],
            tie_ends[row][None, columns],
            is_shared,
        )
        right, right_pairs = _rank_shared_locations(
            columns[order[earlier]],
            tie_starts[earlier, columns],
            tie_ends[earlier, columns],
            is_shared,
        )
        rank_norms = np.sqrt(np.vecdot(left, left) * np.vecdot(right, right))
        spearman = divide_or_nan(np.vecdot(left, right), rank_norms).clip(-1, 1)
        kendall = divide_or_nan(concordances[earlier], np.sqrt(left_pairs * right_pairs))
        results.append(RankCorrelations(is_shared.sum(axis=1), spearman, kendall.clip(-1, 1)))
    return results


def _rank_shared_locations(
    sorted_mask: BoolArray, tie_starts: IntArray, tie_ends: IntArray, is_shared: BoolArray
) -> tuple[FloatArray, FloatArray]:
    """Return the shared locations' mid-ranks, centred and doubled, and the untied pair count.

    `sorted_mask` marks them in the order of the year's values, so its cumulative sum ranks them.
    """
    counts = np.zeros((len(sorted_mask), sorted_mask.shape[1] + 1), dtype=np.int32)
    np.cumsum(sorted_mask, axis=1, out=counts[:, 1:])
    below = np.take_along_axis(counts, tie_starts, axis=1)
    above = is_shared.sum(axis=1, keepdims=True) - np.take_along_axis(counts, tie_ends, axis=1)
    return np.where(is_shared, below - above, 0.0), below.sum(axis=1, where=is_shared, dtype=float)


def _count_concordances(values: FloatArray, rows: IntArray) -> FloatArray:
    """Return concordant less discordant pairs of locations, for each of `rows` with every year."""
    totals = np.zeros((len(rows), len(values)))
    # The matrix products are many and small, so multithreading costs more than it saves.
    with threadpool_limits(1):
        for column in range(1, values.shape[1]):
            current, previous = values[:, [column]], values[:, :column]
            signs = np.subtract(current > previous, current < previous, dtype=np.float32)
            totals += signs[rows] @ signs.T
    return totals
