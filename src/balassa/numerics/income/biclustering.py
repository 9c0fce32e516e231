"""Spectral biclustering (Kluger et al.) of locations and years, on double-centred log values."""

import warnings

import numpy as np
from sklearn.cluster import SpectralBiclustering
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from balassa.numerics.arrays import FloatArray, IntArray
from balassa.numerics.income.cluster_sample import ClusteringError

_MAX_PERIODS = 3
_MAX_COMPONENTS = 2
_DECIMALS = 9


def fit_biclusters(values: FloatArray, k: int) -> tuple[IntArray, IntArray] | None:
    """Return the locations' and the years' labels, or None if there are fewer than `k` clusters."""
    logs = np.log(values)
    centred = logs - logs.mean(axis=0) - logs.mean(axis=1, keepdims=True) + logs.mean()
    # Singular vectors beyond the matrix's rank are rounding errors, and must not determine labels.
    rank = np.linalg.matrix_rank(centred, tol=10.0**-_DECIMALS)
    if rank == 0:
        raise ClusteringError("all series grow alike, or there is only one year")
    centred = np.round(centred, _DECIMALS)
    if len(np.unique(centred, axis=0)) < k:
        return None
    component_count = min(_MAX_COMPONENTS, int(rank))
    period_count = min(_MAX_PERIODS, len(np.unique(centred.T, axis=0)))
    model = SpectralBiclustering(
        (k, period_count), n_components=component_count, n_best=component_count, random_state=0
    )
    with warnings.catch_warnings(), threadpool_limits(1):
        # k-means warns if it finds fewer clusters than requested, which is checked below.
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(centred)
    if len(np.unique(model.row_labels_)) < k:
        return None
    _, first_years, periods, _ = np.unique_all(model.column_labels_)
    return model.row_labels_, first_years.argsort().argsort()[periods]
