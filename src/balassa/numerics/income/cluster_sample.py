"""Selects the locations that can be clustered, and sorts them independently of the input order."""

from dataclasses import dataclass

import numpy as np

from balassa.numerics.arrays import FloatArray, IntArray
from balassa.numerics.income.distances import MIN_YEARS, compute_distances

MIN_LOCATIONS = 3
# A series needs values in this share of the years to be a medoid.
MEDOID_COVERAGE = 0.9
# Distances are rounded to multiples of 2⁻³⁶, so that their sums are exact and ties are preserved.
_QUANTIZATION_STEPS = 2.0**36


class ClusteringError(Exception):
    """The sample has no clustering. The message is stored as the version's outcome."""


@dataclass(frozen=True)
class ClusterSample:
    """The series to cluster, sorted by mean. `rows` are their indexes in the caller's matrix.

    `distances` are normalized to [0, 1]. Multiplying by `unit` restores their original scale.
    """

    rows: IntArray
    values: FloatArray
    distances: FloatArray
    unit: float

    def find_medoid_candidates(self) -> IntArray:
        """Return the indexes of the series that have `MEDOID_COVERAGE`.

        A shorter series is compared over its own years only. As a medoid, it would group series
        that differ in the other years.
        """
        is_candidate = (~np.isnan(self.values)).mean(axis=1) >= MEDOID_COVERAGE
        if is_candidate.sum() < 2:
            raise ClusteringError(
                f"fewer than 2 series have values in {MEDOID_COVERAGE:.0%} of the years, as a "
                "medoid must. `build --years` clusters a shorter window"
            )
        return np.flatnonzero(is_candidate)


def find_incomplete_rows(
    values: FloatArray, distance: str, *, needs_every_year: bool
) -> dict[int, str]:
    """Return exclusion reasons by row index. Any two of the other rows have a year in common."""
    counts, year_count = (~np.isnan(values)).sum(axis=1), values.shape[1]
    min_years = MIN_YEARS.get(distance, 1)
    masks = {
        f"the {distance} distance needs {min_years} years": counts < min_years,
        "biclustering needs a value in every year": needs_every_year & (counts < year_count),
        "it has values for no more than half of the years": 2 * counts <= year_count,
    }
    return {int(row): reason for reason, mask in masks.items() for row in np.flatnonzero(mask)}


def build_sample(
    values: FloatArray, years: IntArray, distance: str, exclusions: dict[int, str]
) -> ClusterSample:
    """Use the rows not in `exclusions`, and add to it the rows whose distance is undefined."""
    rows = np.setdiff1d(np.arange(len(values)), list(exclusions))
    _validate_sample_size(rows)
    means = np.round(np.log(np.nanmean(values[rows], axis=1) / np.nanmax(values[rows])), 10)
    rows = rows[np.lexsort([*np.nan_to_num(values[rows]).T, means])]

    matrix = compute_distances(distance, values[rows], years)
    nan_counts, is_included = np.isnan(matrix).sum(axis=1), np.ones(len(rows), dtype=bool)
    while nan_counts.max() > 0:
        index = nan_counts.argmax()
        exclusions[int(rows[index])] = (
            f"its {distance} with another is undefined: too few shared years, or no change in them"
        )
        nan_counts -= np.isnan(matrix[index])
        nan_counts[index], is_included[index] = 0, False
    rows, matrix = rows[is_included], matrix[np.ix_(is_included, is_included)]
    _validate_sample_size(rows)

    unit = matrix.max()
    if unit == 0:
        raise ClusteringError(f"all series are the same under the {distance} distance")
    matrix *= _QUANTIZATION_STEPS / unit
    np.rint(matrix, out=matrix)
    matrix /= _QUANTIZATION_STEPS
    return ClusterSample(rows, values[rows], matrix, float(unit))


def _validate_sample_size(rows: IntArray) -> None:
    if len(rows) < MIN_LOCATIONS:
        raise ClusteringError(f"fewer than {MIN_LOCATIONS} locations can be clustered")
