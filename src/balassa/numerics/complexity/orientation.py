"""The sign of ECI, which the eigenvector does not determine, decided once for a panel of years."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from enum import StrEnum
from itertools import pairwise
from statistics import fmean

import numpy as np

from balassa.numerics.arrays import FloatArray
from balassa.numerics.statistics import TOLERANCE, compute_correlation

# Correlations over fewer locations are no evidence.
MIN_LOCATIONS = 4
MIN_EVIDENCE = 0.5
# Two rankings with a smaller absolute correlation do not determine each other's sign.
MIN_ALIGNMENT = 0.3
_WORLD_ECI_WEIGHT = 3


class SignRule(StrEnum):
    """The values of `eci_diagnostics.sign_rule`, in order of precedence."""

    COMPLEX_END = "complex end"
    PARENT = "parent"
    EVIDENCE = "evidence"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Correlations:
    """Correlations of one year's ECI with each indicator of complexity. NaN where undefined."""

    diversity: float
    ubiquity: float
    size: float
    world_eci: float

    @property
    def evidence(self) -> float:
        """The weighted sum, which is positive if the higher scores are the complex ones."""
        return float(np.nan_to_num(astuple(self)) @ [1, -1, 1, _WORLD_ECI_WEIGHT])


@dataclass(frozen=True)
class UnorientedYear:
    """One year's scores by location code, and their evidence, under an arbitrary sign.

    `scores` has the ranked locations, and `projected_scores` the unranked ones too.
    """

    scores: Mapping[str, float]
    projected_scores: Mapping[str, float]
    evidence: float


@dataclass(frozen=True)
class Orientation:
    """`sign` multiplies a year's unoriented scores. If undecided, it follows the weak evidence.

    `aligned_years` are the years that were decided together.
    """

    sign: int
    rule: SignRule
    aligned_years: tuple[int, ...] = ()


def compute_correlations(
    scores: FloatArray, presence: FloatArray, sizes: FloatArray, world_eci: FloatArray
) -> Correlations:
    """`presence` is the solved part of M. `sizes` and `world_eci` are NaN where unknown."""
    diversity = presence.sum(axis=1)
    mean_ubiquity = presence @ presence.sum(axis=0) / diversity
    indicators = (diversity, mean_ubiquity, np.log(sizes), world_eci)
    return Correlations(*(_correlate_known(scores, values) for values in indicators))


def orient_panel(
    years: Mapping[int, UnorientedYear],
    complex_end: str | None,
    parent_scores: Mapping[int, Mapping[str, float]],
) -> dict[int, Orientation]:
    """Return each year's orientation. `parent_scores` is the parent dataset's ECI by year."""
    orientations = {}
    for signs in align_years(years):
        named_score = _average_aligned(
            signs,
            {year: years[year].projected_scores.get(complex_end or "", math.nan) for year in signs},
        )
        parent_correlation = _average_aligned(
            signs,
            {
                year: _correlate_scores(years[year].scores, parent_scores.get(year, {}))
                for year in signs
            },
        )
        evidence = _average_aligned(signs, {year: years[year].evidence for year in signs})
        rule, value = next(
            (rule, value)
            for rule, value, threshold in (
                (SignRule.COMPLEX_END, named_score, TOLERANCE),
                (SignRule.PARENT, parent_correlation, MIN_ALIGNMENT),
                (SignRule.EVIDENCE, evidence, MIN_EVIDENCE - TOLERANCE),
                (SignRule.UNDECIDED, evidence, 0),
            )
            if abs(value) >= threshold
        )
        for year, sign in signs.items():
            orientations[year] = Orientation(sign if value >= 0 else -sign, rule, tuple(signs))
    return orientations


def align_years(years: Mapping[int, UnorientedYear]) -> list[dict[int, int]]:
    """Split the years into consecutive runs, with the signs under which a run's rankings agree.

    A run ends where the scores hardly correlate with the next year's: that eigenvector measures
    something else, and would pass an arbitrary sign on to all later years.
    """
    runs = [{year: 1} for year in sorted(years)[:1]]
    for previous, year in pairwise(sorted(years)):
        alignment = _correlate_scores(years[year].scores, years[previous].scores)
        if abs(alignment) >= MIN_ALIGNMENT:
            runs[-1][year] = runs[-1][previous] * (1 if alignment > 0 else -1)
        else:
            runs.append({year: 1})
    return runs


def _average_aligned(signs: Mapping[int, int], values: Mapping[int, float]) -> float:
    """The mean of the defined `values` under each year's sign, or 0 if none is defined."""
    aligned = [signs[year] * value for year, value in values.items() if not math.isnan(value)]
    return fmean(aligned or [0.0])


def _correlate_scores(left: Mapping[str, float], right: Mapping[str, float]) -> float:
    return _correlate_known(left.values(), (right.get(location, math.nan) for location in left))


def _correlate_known(scores: Iterable[float], values: Iterable[float]) -> float:
    """Pearson's r over the pairs whose value is not NaN. NaN under `MIN_LOCATIONS` pairs."""
    left, right = np.fromiter(scores, float), np.fromiter(values, float)
    is_known = ~np.isnan(right)
    if is_known.sum() < MIN_LOCATIONS:
        return math.nan
    return compute_correlation(left[is_known], right[is_known])
