"""Features of each location-product cell in a year, computed from that year and earlier ones."""

from dataclasses import dataclass

import numpy as np

from balassa.numerics.arrays import BoolArray, FloatArray
from balassa.numerics.forecasts.entry_panel import EntryPanel, Float32Array

PAST_YEARS = 10
_RECENT_YEARS = 5
# A candidate is new if its RCA was below this in each of the recent years.
_NEW_RCA_THRESHOLD = 0.25
# The weight of a year in the smoothed level, relative to that of the next year.
_SMOOTHING_DECAY = 0.6


@dataclass(frozen=True)
class Features:
    """`layers` has one matrix per feature, each with the shape of the year's matrix."""

    layers: list[Float32Array]
    is_new: BoolArray

    def select_cells(self, mask: BoolArray) -> Float32Array:
        """Return the design matrix, with a row for each cell in `mask`."""
        return np.stack([layer[mask] for layer in self.layers], axis=1)


def compute_features(panel: EntryPanel, year: int) -> Features:
    snapshot = panel[year]
    lags = np.array([lag for lag in range(PAST_YEARS) if year - lag in panel])
    history = np.stack([snapshot.align_rca(panel[year - lag]) for lag in lags.tolist()])
    is_new = np.nanmax(history[lags < _RECENT_YEARS], axis=0) < _NEW_RCA_THRESHOLD

    # RCA has no upper bound, so the features use RCA / (1 + RCA).
    history /= 1 + history
    level, recent = history[0], history[lags < _RECENT_YEARS]
    previous = history[min(1, len(history) - 1)]
    weights = _SMOOTHING_DECAY ** lags.astype(np.float32)[:, None, None] * ~np.isnan(history)
    smoothed = np.nansum(history * weights, axis=0) / weights.sum(axis=0)
    recent_minimum, long_run_mean = np.nanmin(recent, axis=0), np.nanmean(history, axis=0)
    trend, volatility = level - np.nanmean(recent, axis=0), np.nanstd(recent, axis=0)
    layers = [
        level,
        np.where(np.isnan(previous), level, previous),
        smoothed,
        np.nanmax(recent, axis=0),
        recent_minimum,
        volatility,
        trend,
        long_run_mean,
        np.nanmax(history, axis=0),
        snapshot.density,
        *_compute_ridge_features(smoothed.astype(float), (smoothed - long_run_mean).astype(float)),
    ]
    was_low = recent_minimum < _NEW_RCA_THRESHOLD / (1 + _NEW_RCA_THRESHOLD)
    is_present = snapshot.is_present
    for axis in (0, 1):
        *means, entered_share, low_share = (
            cells.mean(axis=axis, keepdims=True, dtype=float)
            for cells in (is_present, trend, volatility, level > 0, is_present & was_low, was_low)
        )
        layers += [*means, entered_share / (low_share + 0.01)]
    full_layers = [np.broadcast_to(layer.astype(np.float32), level.shape) for layer in layers]
    return Features(full_layers, is_new)


def _compute_ridge_features(level: FloatArray, change: FloatArray) -> list[FloatArray]:
    """Predict each cell from its location's other products and its product's other locations."""
    from_products = predict_from_other_columns(level, penalty=10)
    from_locations = predict_from_other_columns(level.T, penalty=1).T
    expected = (from_products + from_locations) / 2
    return [
        from_products,
        from_locations,
        expected - level,
        0.7 * level + 0.3 * expected,
        # The square root separates small exports from zero, which matters most for new products.
        predict_from_other_columns(np.sqrt(level), penalty=10),
        predict_from_other_columns(change, penalty=30),
        predict_from_other_columns(change.T, penalty=3).T,
    ]


def predict_from_other_columns(matrix: FloatArray, penalty: float) -> FloatArray:
    """Return each column's fitted values from a ridge regression on the others, centred by row.

    One inverse, of the smaller Gram matrix, serves all columns. `penalty` is relative to the
    columns' mean sum of squares.
    """
    centred = matrix - matrix.mean(axis=1, keepdims=True)
    row_count, column_count = matrix.shape
    ridge = penalty * np.square(centred).sum() / column_count + 1e-9
    if row_count < column_count:
        solution = np.linalg.inv(centred @ centred.T + ridge * np.eye(row_count)) @ centred
        residuals = ridge * solution / (1 - (centred * solution).sum(axis=0))
    else:
        inverse = np.linalg.inv(centred.T @ centred + ridge * np.eye(column_count))
        residuals = centred @ inverse / np.diag(inverse)
    return np.asarray(matrix - residuals)
