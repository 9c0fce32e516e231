"""Phillips and Sul's (2007, 2009) convergence clubs, each an array of row indexes of `trends`."""

from collections.abc import Iterator

import numpy as np

from balassa.numerics.arrays import FloatArray, IntArray
from balassa.numerics.income.log_t import LogTResult, fit_regression

_SIEVE_STEP = 0.1


def run_log_t_test(trends: FloatArray) -> LogTResult:
    """Test all rows of `trends` as one group."""
    return fit_regression(trends.mean(axis=0)[None], trends.var(axis=0)[None])


def find_clubs(trends: FloatArray) -> list[IntArray]:
    """Return disjoint clubs in order of formation, each of which passes the log t test."""
    # Descending by the last year's income. Earlier years break ties.
    remaining = np.lexsort(-trends.T)
    clubs: list[IntArray] = []
    while len(remaining) > 1 and len(members := _find_top_club(trends[remaining])):
        clubs.append(remaining[members])
        remaining = np.delete(remaining, members)
    return clubs


def merge_clubs(trends: FloatArray, clubs: list[IntArray]) -> list[IntArray]:
    """Merge each club into the preceding one if their union passes the log t test."""
    merged = clubs[:1]
    for club in clubs[1:]:
        union = np.concatenate([merged[-1], club])
        if run_log_t_test(trends[union]).converges[0]:
            merged[-1] = union
        else:
            merged.append(club)
    return merged


def _find_top_club(trends: FloatArray) -> IntArray:
    """Return the first candidate that passes the log t test, or no indexes if none does."""
    candidates = _generate_candidates(trends)
    passing = (rows for rows in candidates if run_log_t_test(trends[rows]).converges[0])
    return next(passing, np.arange(0))


def _generate_candidates(trends: FloatArray) -> Iterator[IntArray]:
    """Yield row indexes of the sorted `trends`: all rows, then a core with each sieve's members.

    The sieve admits the rows whose test with the core gives t > c, for c = 0, 0.1, 0.2 and so on.
    Values of c that admit the same rows are skipped, and the last candidate is the core alone.
    """
    yield np.arange(len(trends))
    pairs = fit_regression((trends[:-1] + trends[1:]) / 2, (np.diff(trends, axis=0) / 2) ** 2)
    for start in np.flatnonzero(pairs.converges):
        is_core = np.zeros(len(trends), dtype=bool)
        is_core[start : start + _select_core_size(trends[start:])] = True
        exit_steps = np.ceil(_test_candidates(trends[is_core], trends).t / _SIEVE_STEP)
        for step in np.unique([0, *exit_steps[~is_core & (exit_steps > 0)]]):
            yield np.flatnonzero(is_core | (exit_steps > step))


def _select_core_size(trends: FloatArray) -> int:
    """Return the prefix length with the largest |t|, among those before the first failing one."""
    # Shifting by the first row avoids cancellation in a small variance.
    shifted = trends - trends[0]
    sizes = np.arange(2, len(trends) + 1)[:, None]
    means = shifted.cumsum(axis=0)[1:] / sizes
    tests = fit_regression(trends[0] + means, (shifted**2).cumsum(axis=0)[1:] / sizes - means**2)
    is_eligible = np.logical_and.accumulate(tests.converges)
    return 2 + int(np.where(is_eligible, np.abs(tests.t), -1).argmax())


def _test_candidates(core: FloatArray, candidates: FloatArray) -> LogTResult:
    """Test `core` with one row of `candidates` added, for each row."""
    mean, share = core.mean(axis=0), 1 / (len(core) + 1)
    gaps = candidates - mean
    return fit_regression(mean + share * gaps, (1 - share) * (core.var(axis=0) + share * gaps**2))
