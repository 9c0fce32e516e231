"""Affinity propagation (Frey and Dueck), which determines the number of clusters itself."""

import warnings

import numpy as np
from sklearn.cluster import affinity_propagation
from sklearn.exceptions import ConvergenceWarning

from balassa.numerics.arrays import FloatArray, IntArray
from balassa.numerics.income.cluster_sample import ClusteringError

MAX_ITERATIONS = 2000


def fit_affinity_propagation(distances: FloatArray) -> IntArray:
    """Return a cluster label for each row of the square matrix `distances`."""
    # Identical series would oscillate as exemplars, so each enters once, weighted by its count.
    _, unique_rows, inverse, counts = np.unique(
        distances, axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    unique_distances = distances[np.ix_(unique_rows, unique_rows)]
    with warnings.catch_warnings():
        warnings.filterwarnings("error", category=ConvergenceWarning)
        warnings.filterwarnings("error", message="All samples have mutually equal similarities")
        try:
            _, labels = affinity_propagation(
                -counts[:, None] * unique_distances,
                # The default preference, the median, gives many clusters with one member.
                preference=-unique_distances.max(),
                damping=0.9,  # Lower values let the messages oscillate.
                max_iter=MAX_ITERATIONS,
                convergence_iter=100,
                random_state=0,
            )
        except ConvergenceWarning as error:
            raise ClusteringError(
                f"it did not converge in {MAX_ITERATIONS:,} iterations"
            ) from error
        except UserWarning as error:
            raise ClusteringError("all series are equally far apart") from error
    return np.asarray(labels[inverse])
