"""Phillips and Sul's (2007) log t test, vectorized over groups.

A group converges if the variance of its members' log incomes, relative to their mean, tends to 0.
"""

from dataclasses import dataclass

import numpy as np

from balassa.numerics.arrays import BoolArray, FloatArray

CRITICAL_T = -1.65  # One-sided, at 5%.
_HP_LAMBDA = 400
# A smaller relative variance is rounding error.
_MIN_RELATIVE_VARIANCE = 1e-22


@dataclass(frozen=True)
class LogTResult:
    """One entry per group. A group of identical members has a NaN `slope` and an infinite `t`."""

    slope: FloatArray
    t: FloatArray

    @property
    def converges(self) -> BoolArray:
        return self.t > CRITICAL_T


def compute_trends(values: FloatArray) -> FloatArray:
    """Return the Hodrick-Prescott trend of the logarithm of each row."""
    identity = np.eye(values.shape[1])
    second_differences = np.diff(identity, 2, axis=0)
    penalty = _HP_LAMBDA * second_differences.T @ second_differences
    return np.asarray(np.linalg.solve(identity + penalty, np.log(values).T).T)


def fit_regression(means: FloatArray, variances: FloatArray) -> LogTResult:
    """`means` and `variances` are of the members' trends: a row per group, a column per year."""
    start = round(means.shape[1] / 3)
    dispersion = (variances / means**2)[:, start:]
    log_time = np.log(np.arange(start, means.shape[1]) + 1)
    # The log of the first year's dispersion only shifts the intercept, so it is omitted.
    target = -np.log(np.maximum(dispersion, _MIN_RELATIVE_VARIANCE)) - 2 * np.log(log_time)
    target -= target.mean(axis=1, keepdims=True)
    log_time -= log_time.mean()
    slope = target @ log_time / (log_time @ log_time)
    residuals = target - np.outer(slope, log_time)
    t = slope / np.sqrt(_estimate_long_run_variance(residuals) / (log_time @ log_time))
    is_identical = (dispersion < _MIN_RELATIVE_VARIANCE).all(axis=1)
    return LogTResult(np.where(is_identical, np.nan, slope), np.where(is_identical, np.inf, t))


def _estimate_long_run_variance(residuals: FloatArray) -> FloatArray:
    """Return each row's HAC estimate, with a quadratic-spectral kernel and Andrews' bandwidth.

    As in the authors' own program, the autocovariances exclude the last residual.
    """
    year_count, lagged = residuals.shape[1], residuals[:, :-1]
    rho = np.vecdot(lagged, residuals[:, 1:]) / np.vecdot(lagged, lagged)
    bandwidth = 1.3221 * (4 * rho**2 * year_count / (1 - rho) ** 4) ** 0.2
    angles = 1.2 * np.pi * np.arange(1, year_count - 1) / bandwidth[:, None]
    kernel = 3 * (np.sin(angles) / angles - np.cos(angles)) / angles**2
    spectrum = np.abs(np.fft.rfft(lagged, 2 * year_count)) ** 2
    autocovariances = np.fft.irfft(spectrum)[:, 1 : year_count - 1]
    total = np.vecdot(residuals, residuals) + 2 * np.vecdot(kernel, autocovariances)
    return np.asarray(total / (year_count - 1))
