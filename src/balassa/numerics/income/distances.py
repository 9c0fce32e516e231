"""Distances between locations' series. `values` is locations × years, with NaN for a gap."""

from collections.abc import Callable

import numpy as np
lazy from rapidfuzz.distance import Levenshtein
lazy from rapidfuzz.process import cpdist

from balassa.numerics.arrays import FloatArray, IntArray
from balassa.numerics.statistics import compute_z_scores

# Smaller standard deviations and distances, on values of order one, are rounding errors.
_TOLERANCE = 1e-12
# A correlation of two points is always ±1, and a parabola through three has no residuals.
MIN_YEARS = {"correlation": 3, "features": 4, "tokens": 2}
# The lower bounds of slow, steady and fast annual growth. Below 0 is a contraction.
_TOKEN_EDGES = (0, 0.02, 0.05)
_NO_TOKEN, _END_OF_ROW = 0, 255

# Takes a row per pair: both series, zeroed outside their shared years, and those years' 0/1 mask.
type _Metric = Callable[[FloatArray, FloatArray, FloatArray], FloatArray]


def compute_distances(name: str, values: FloatArray, years: IntArray) -> FloatArray:
    """Return the square matrix of the distance `name`, with NaN where it is undefined."""
    if name == "features":
        features = compute_regression_features(values, years)
        scores = np.apply_along_axis(compute_z_scores, 0, features, min_std=_TOLERANCE)
        return _apply_pairwise(_compute_l2, np.nan_to_num(scores))
    if name == "tokens":
        return _apply_pairwise(_compute_edit_rate, _tokenize_growth(values, years))
    scale = np.nanmax(values)
    distances = _apply_pairwise(_METRICS[name], values / scale)
    return distances * scale if name in ("l1", "l2") else distances


def compute_regression_features(values: FloatArray, years: IntArray) -> FloatArray:
    """Return the level, trend, curvature and volatility of each log series, over its own years.

    These are the mean, the slope of a line, the leading coefficient of a parabola, and the standard
    error of that parabola's residuals.
    """
    features = []
    for series in np.log(values / np.nanmax(values)):
        has_value = ~np.isnan(series)
        logs, time = series[has_value], years[has_value] - years[has_value].mean()
        parabola = np.polyfit(time, logs, 2)
        residuals = logs - np.polyval(parabola, time)
        volatility = np.sqrt(residuals @ residuals / (len(logs) - 3))
        features.append([logs.mean(), time @ logs / (time @ time), parabola[0], volatility])
    return np.array(features)


def _tokenize_growth(values: FloatArray, years: IntArray) -> FloatArray:
    """Return, for each year after the first, 1 (contraction) to 4 (fast growth), or NaN."""
    # Rounded, so that growth of exactly 2% is steady in any unit.
    growth = np.round((values[:, 1:] / values[:, :-1]) ** (1 / np.diff(years)) - 1, 9)
    return np.where(np.isnan(growth), np.nan, 1 + np.digitize(growth, _TOKEN_EDGES))


def _apply_pairwise(metric: _Metric, values: FloatArray) -> FloatArray:
    """Return the symmetric matrix of `metric` over all pairs of rows of `values`."""
    # Matrix products would be faster, but cancel the small differences between near-equal series.
    is_present, filled = 1.0 * ~np.isnan(values), np.nan_to_num(values)
    lower = np.zeros((len(values), len(values)))
    with np.errstate(invalid="ignore", divide="ignore"):
        for row in range(1, len(values)):
            mask = is_present[:row] * is_present[row]
            lower[row, :row] = metric(filled[row] * mask, filled[:row] * mask, mask)
    lower[lower < _TOLERANCE**2] = 0
    return lower + lower.T


def _compute_overlap(left: FloatArray, right: FloatArray, mask: FloatArray) -> FloatArray:
    # 1 − 2 u·v / (u·u + v·v), rearranged to avoid cancellation for near-equal series.
    return _sum_squares(left - right) / (_sum_squares(left) + _sum_squares(right))


def _compute_l1(left: FloatArray, right: FloatArray, mask: FloatArray) -> FloatArray:
    return np.asarray(np.abs(left - right).sum(axis=1) / mask.mean(axis=1))


def _compute_l2(left: FloatArray, right: FloatArray, mask: FloatArray) -> FloatArray:
    distances = np.sqrt(_sum_squares(left - right) / mask.mean(axis=1))
    return np.where(distances < _TOLERANCE, 0, distances)


def _compute_pearson_distance(left: FloatArray, right: FloatArray, mask: FloatArray) -> FloatArray:
    distances = _sum_squares(_normalize_rows(left, mask) - _normalize_rows(right, mask)) / 2
    return np.where(mask.sum(axis=1) < MIN_YEARS["correlation"], np.nan, distances)


def _compute_edit_rate(left: FloatArray, right: FloatArray, mask: FloatArray) -> FloatArray:
    """Return the Levenshtein distance between the tokens of the shared years, per year."""
    edits = cpdist(_encode_tokens(left), _encode_tokens(right), scorer=Levenshtein.distance)
    return np.asarray(edits / mask.sum(axis=1))


def _encode_tokens(tokens: FloatArray) -> list[bytes]:
    """Return each row as a byte string. One split is far faster than a loop over the rows."""
    buffer = np.insert(tokens.astype(np.uint8), tokens.shape[1], _END_OF_ROW, axis=1).tobytes()
    return buffer.replace(bytes([_NO_TOKEN]), b"").split(bytes([_END_OF_ROW]))[:-1]


def _normalize_rows(rows: FloatArray, mask: FloatArray) -> FloatArray:
    """Return `rows` centred within `mask` and scaled to unit norm, or NaN where constant."""
    means = rows.sum(axis=1) / mask.sum(axis=1)
    centred = rows - means[:, None] * mask
    norms = np.sqrt(_sum_squares(centred))
    return np.asarray(centred / np.where(norms > _TOLERANCE * means, norms, np.nan)[:, None])


def _sum_squares(rows: FloatArray) -> FloatArray:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


_METRICS = {
    "overlap": _compute_overlap,
    "l1": _compute_l1,
    "l2": _compute_l2,
    "correlation": _compute_pearson_distance,
}
