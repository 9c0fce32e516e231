"""Bootstrap intervals for ECI and its rank, by resampling the products."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from balassa.numerics.arrays import FloatArray, IntArray
from balassa.numerics.complexity import eci, lanczos
from balassa.numerics.complexity.components import UnsolvableError
from balassa.numerics.statistics import compute_z_scores, rank_descending

DRAW_COUNT = 200
_SEED = 2009
_QUANTILES = (0.025, 0.975)


@dataclass(frozen=True)
class Intervals:
    """The bounds are NaN for a location that has an ECI in fewer than half of the draws."""

    eci_lower: FloatArray
    eci_upper: FloatArray
    best_rank: FloatArray
    worst_rank: FloatArray
    draws: IntArray


def compute_intervals(matrix: FloatArray, scores: FloatArray, pci: FloatArray) -> Intervals:
    """Return 95% intervals. `matrix` is the solved component of M, and `scores` its ECI."""
    # Sorting the columns by their data makes the draws independent of labels and row order.
    sort_keys = (scores**2 @ matrix, matrix.sum(axis=0), pci)
    matrix = matrix[:, np.lexsort([rank_descending(key) for key in sort_keys])]
    rng, size = np.random.default_rng(_SEED), len(pci)
    counts = [np.bincount(rng.integers(size, size=size), minlength=size) for _ in range(DRAW_COUNT)]
    draws = lanczos.compute_second_eigenvectors(matrix, np.array(counts), scores)
    for draw, product_counts in zip(draws, counts, strict=True):
        with suppress(UnsolvableError):
            vector = _solve_draw(matrix, product_counts) if np.isnan(draw).all() else draw
            draw[:] = _align_draw(vector, scores)

    is_solved = ~np.isnan(draws)
    # A location absent from a draw keeps its score there, or all lower ranks would improve.
    ranks = np.array([rank_descending(draw) for draw in np.where(is_solved, draws, scores)])
    ranks[~is_solved] = np.nan
    solved_counts = is_solved.sum(axis=0)
    has_interval = solved_counts >= DRAW_COUNT / 2
    bounds = np.full((4, len(matrix)), np.nan)
    if has_interval.any():
        draws, ranks = draws[:, has_interval], ranks[:, has_interval]
        bounds[:2, has_interval] = np.nanquantile(draws, _QUANTILES, axis=0)
        bounds[2, has_interval] = np.nanquantile(ranks, _QUANTILES[0], axis=0, method="lower")
        bounds[3, has_interval] = np.nanquantile(ranks, _QUANTILES[1], axis=0, method="higher")
    return Intervals(bounds[0], bounds[1], bounds[2], bounds[3], solved_counts)


def _solve_draw(matrix: FloatArray, counts: IntArray) -> FloatArray:
    # For ECI, a column drawn n times is equivalent to that column multiplied by n.
    resampled = matrix[:, counts > 0] * counts[counts > 0]
    return eci.compute_complexity(resampled, np.ones(len(matrix), dtype=bool)).eci


def _align_draw(draw: FloatArray, scores: FloatArray) -> FloatArray:
    """Rescale `draw` to the sign, mean and standard deviation of its locations' `scores`."""
    is_solved = ~np.isnan(draw)
    z_scores, reference = compute_z_scores(draw, draw[is_solved]), scores[is_solved]
    scale = np.copysign(reference.std(ddof=1), z_scores[is_solved] @ reference)
    return np.asarray(reference.mean() + scale * z_scores)
