"""Predictors of growth. A year's value depends only on that year and earlier ones.

Every matrix is locations × years, with NaN for a missing value.
"""

from dataclasses import dataclass

import numpy as np

from balassa.numerics.arrays import BoolArray, FloatArray, IntArray, match_sorted
from balassa.numerics.statistics import divide_or_nan, scatter_values

# The minimum size of a year's cross-section.
MIN_LOCATIONS = 15
_TOLERANCE = 1e-10
# Annual growth is clipped at this distance from the year's median, to limit one-off shocks.
_GROWTH_CAP, _POPULATION_CAP = 0.06, 0.03
_GROWTH_HALF_LIFE, _POPULATION_HALF_LIFE, _VOLATILITY_HALF_LIFE = 4, 2, 7
# An exponential mean is NaN while the years with a value have less than this total weight.
_MIN_WEIGHT = 0.25
# Scores are winsorized at this many robust standard deviations from the year's median.
_MAX_ROBUST_SCORE = 2.5
_MAD_TO_STD = 1.4826


@dataclass(frozen=True)
class GrowthPanel:
    """`log_fitness`, `eci` and `coi` are NaN for a location that the dataset does not rank."""

    years: IntArray
    gdp: FloatArray
    population: FloatArray
    log_fitness: FloatArray
    eci: FloatArray
    coi: FloatArray

    def compute_growth(self, horizon: int) -> FloatArray:
        """Return the compound annual growth rate over the `horizon` years after each year."""
        end_columns, has_end = match_sorted(self.years, self.years + horizon)
        end_gdp = np.where(has_end, self.gdp.take(end_columns, axis=1), np.nan)
        return np.asarray((end_gdp / self.gdp) ** (1 / horizon) - 1)


def compute_series_predictors(panel: GrowthPanel) -> dict[str, FloatArray]:
    """Return the predictors that need no trade data, as deviations from each year's mean."""
    years, has_gdp = panel.years, ~np.isnan(panel.gdp)
    growth = _compute_relative_growth(panel.gdp, years, _GROWTH_CAP)
    population = np.where(has_gdp, panel.population, np.nan)
    population_growth = _compute_relative_growth(population, years, _POPULATION_CAP)
    raw = {
        "income": np.log(panel.gdp),
        "past growth": _compute_moving_mean(growth, years, _GROWTH_HALF_LIFE),
        "population growth": _compute_moving_mean(population_growth, years, _POPULATION_HALF_LIFE),
    }
    return {name: centre_columns(np.where(has_gdp, values, np.nan)) for name, values in raw.items()}


def compute_trade_predictors(panel: GrowthPanel) -> dict[str, FloatArray]:
    return {
        "fitness": _compute_winsorized_scores(panel.log_fitness),
        "eci": panel.eci,
        "coi": panel.coi,
        "eci times coi": panel.eci * panel.coi,
    }


def compute_volatility(panel: GrowthPanel) -> FloatArray:
    """Return the moving mean of growth's absolute deviation from the median, or else the cap."""
    deviations = np.abs(_compute_relative_growth(panel.gdp, panel.years, _GROWTH_CAP))
    volatility = _compute_moving_mean(deviations, panel.years, _VOLATILITY_HALF_LIFE)
    return np.nan_to_num(volatility, nan=_GROWTH_CAP)


def residualize_scores(scores: FloatArray, controls: list[FloatArray]) -> FloatArray:
    """Return the residuals of a regression of `scores` on `controls`, fitted in each year."""
    residuals = np.full(scores.shape, np.nan)
    for column in np.flatnonzero(has_enough_locations(scores)):
        rows = ~np.isnan(scores[:, column])
        regressors = [np.ones(rows.sum()), *(control[rows, column] for control in controls)]
        design = np.nan_to_num(np.column_stack(regressors))
        coefficients = np.linalg.lstsq(design, scores[rows, column], rcond=_TOLERANCE)[0]
        residuals[rows, column] = scores[rows, column] - design @ coefficients
    return _zero_rounding_errors(residuals)


def has_enough_locations(values: FloatArray) -> BoolArray:
    """Return, for each year, whether at least `MIN_LOCATIONS` locations have a value."""
    return np.asarray((~np.isnan(values)).sum(axis=0) >= MIN_LOCATIONS)


def centre_columns(values: FloatArray) -> FloatArray:
    return _zero_rounding_errors(values - _compute_means(values))


def _zero_rounding_errors(values: FloatArray) -> FloatArray:
    """A regression would treat rounding errors as variation, and fit a huge coefficient."""
    return np.where(np.abs(values) < _TOLERANCE, 0, values)


def _compute_means(values: FloatArray) -> FloatArray:
    """Return each year's mean, or NaN if it has no value. Unlike `np.nanmean`, it never warns."""
    return divide_or_nan(np.nansum(values, axis=0), (~np.isnan(values)).sum(axis=0, dtype=float))


def _compute_medians(values: FloatArray) -> FloatArray:
    """Return each year's median, or NaN if it has fewer than `MIN_LOCATIONS` values."""
    is_usable = has_enough_locations(values)
    return scatter_values(np.nanmedian(values[:, is_usable], axis=0), is_usable)


def _compute_relative_growth(levels: FloatArray, years: IntArray, cap: float) -> FloatArray:
    """Return annual log growth since the previous column, less its median, clipped to ±`cap`."""
    growth = np.full(levels.shape, np.nan)
    growth[:, 1:] = np.diff(np.log(levels)) / np.diff(years)
    return np.asarray(np.clip(growth - _compute_medians(growth), -cap, cap))


def _compute_moving_mean(values: FloatArray, years: IntArray, half_life: float) -> FloatArray:
    """Return the exponentially weighted mean up to each year. `half_life` is in years."""
    means = np.full(values.shape, np.nan)
    total, weight = np.zeros((2, len(values)))
    for column, decay in enumerate(0.5 ** (np.diff(years, prepend=years[0]) / half_life)):
        total = decay * total + (1 - decay) * np.nan_to_num(values[:, column])
        weight = decay * weight + (1 - decay) * ~np.isnan(values[:, column])
        np.divide(total, weight, out=means[:, column], where=weight >= _MIN_WEIGHT)
    return means


def _compute_winsorized_scores(scores: FloatArray) -> FloatArray:
    """Return z-scores within each year, after winsorizing: log fitness has a long lower tail."""
    deviations = _zero_rounding_errors(scores - _compute_medians(scores))
    limit = _MAX_ROBUST_SCORE * _MAD_TO_STD * _compute_medians(np.abs(deviations))
    centred = centre_columns(np.clip(deviations, -limit, limit))
    return divide_or_nan(centred, np.sqrt(_compute_means(centred**2)))
