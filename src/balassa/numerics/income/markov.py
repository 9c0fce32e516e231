"""Markov clustering (van Dongen) of the nearest-neighbour graph."""

import math

import numpy as np
from scipy.sparse.csgraph import connected_components

from balassa.numerics.arrays import FloatArray, IntArray
from balassa.numerics.income.cluster_sample import ClusteringError

MAX_ITERATIONS = 200
# The complete graph gives a single cluster, so each location keeps this share of its edges.
_NEIGHBOUR_SHARE = 0.1
_INFLATION = 2
_TOLERANCE = 1e-9


def fit_markov_clusters(distances: FloatArray) -> IntArray:
    """Return a cluster label for each row of the square matrix `distances`."""
    # The square root is a lower bound for small samples, where a tenth would split tight groups.
    neighbour_count = math.ceil(max(_NEIGHBOUR_SHARE * len(distances), math.sqrt(len(distances))))
    cutoff = min(neighbour_count + 1, len(distances) - 1)
    # Ties at the cutoff are excluded, since they could link a location to a whole distant group.
    is_near = (distances < np.partition(distances, cutoff, axis=0)[cutoff]) | (distances == 0)
    # Mutual neighbours get twice the weight. Every location has a self-loop.
    flow = _normalize_columns(1.0 * is_near + is_near.T)
    for _ in range(MAX_ITERATIONS):
        previous, flow = flow, _normalize_columns((flow @ flow) ** _INFLATION)
        flow[flow < _TOLERANCE**2] = 0
        if np.abs(flow - previous).max() < _TOLERANCE:
            return connected_components(flow > _TOLERANCE, directed=False)[1]
    raise ClusteringError(f"it did not converge in {MAX_ITERATIONS:,} iterations")


def _normalize_columns(weights: FloatArray) -> FloatArray:
    return np.asarray(weights / weights.sum(axis=0))
