"""Z-scores, correlations and ranks. NaN represents an undefined value throughout."""

import numpy as np

from balassa.numerics.arrays import BoolArray, FloatArray

# Smaller differences are rounding errors, and must not determine a rank, a sign or a cut side.
TOLERANCE = 1e-9


def is_constant(values: FloatArray) -> bool:
    return bool(np.ptp(values) <= TOLERANCE * np.abs(values).max())


def compute_z_scores(
    values: FloatArray, reference: FloatArray | None = None, *, min_std: float | None = None
) -> FloatArray:
    """Standardize by the mean and sample standard deviation of `reference` (default: `values`).

    All NaN if `reference` is constant: relative to its magnitude, or within `min_std` if given.
    """
    reference = values if reference is None else reference
    if is_constant(reference) if min_std is None else reference.std(ddof=1) <= min_std:
        return np.full_like(values, np.nan)
    return np.asarray((values - reference.mean()) / reference.std(ddof=1))


def compute_correlation(left: FloatArray, right: FloatArray) -> float:
    """Return Pearson's r, or NaN if either vector is constant."""
    return float(compute_z_scores(left) @ compute_z_scores(right) / (len(left) - 1))


def rank_descending(scores: FloatArray) -> FloatArray:
    """Return ranks, with 1 for the highest. Scores within `TOLERANCE` share the better rank."""
    descending = np.sort(-scores)
    # Comparing neighbours, unlike rounding, cannot split two equal scores at a boundary.
    starts_tie = np.diff(descending, prepend=-np.inf) > TOLERANCE
    ranks = np.maximum.accumulate(np.where(starts_tie, np.arange(1.0, len(scores) + 1), 0))
    score_ranks: FloatArray = ranks[np.searchsorted(descending, -scores)]
    return np.where(np.isnan(scores), np.nan, score_ranks)


def scatter_values(values: FloatArray, mask: BoolArray) -> FloatArray:
    """Return a vector with `values` where `mask` is true, and NaN elsewhere."""
    result = np.full(len(mask), np.nan)
    result[mask] = values
    return result


def divide_or_nan(numerator: FloatArray, denominator: FloatArray) -> FloatArray:
    """Return the quotient, with NaN where `denominator` is zero."""
    return numerator / np.where(denominator == 0, np.nan, denominator)
