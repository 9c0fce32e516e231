"""Runs a clustering method, then scores and numbers its partitions independently of the method."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from balassa.numerics.arrays import FloatArray, IntArray
from balassa.numerics.income.cluster_sample import ClusteringError, ClusterSample
from balassa.numerics.income.medoids import compute_silhouettes, fit_k_medoids
lazy from balassa.numerics.income.affinity import fit_affinity_propagation
lazy from balassa.numerics.income.biclustering import fit_biclusters
lazy from balassa.numerics.income.markov import fit_markov_clusters

_MAX_K = {"k-medoids": 29, "biclustering": 8}
_DECIMALS = 9


@dataclass(frozen=True)
class Partition:
    """Clusters are numbered from 0 by their medoid's mean, and periods by their first year."""

    labels: IntArray
    medoids: IntArray
    medoid_distances: FloatArray
    silhouettes: FloatArray
    periods: IntArray | None

    @property
    def k(self) -> int:
        return len(self.medoids)

    @property
    def cost(self) -> float:
        return float(self.medoid_distances.sum())

    @property
    def silhouette(self) -> float:
        return float(self.silhouettes.mean())


@dataclass(frozen=True)
class Clustering:
    partitions: list[Partition]
    best_k: int
    elbow_k: int | None


def cluster_sample(
    sample: ClusterSample, method: str, requested_k: int | None, advance: Callable[[float], None]
) -> Clustering:
    """Return every partition that `method` gives. `advance` receives each step's share of work.

    The method clusters the medoid candidates. Each other series is assigned to its nearest medoid.
    """
    rows = sample.find_medoid_candidates()
    labellings = _generate_labels(sample, rows, method, requested_k, advance)
    partitions = [_score_partition(sample, rows, *labels) for labels in labellings]
    if requested_k and requested_k not in (partition.k for partition in partitions):
        kind = "distinct" if len(rows) == len(sample.rows) else "distinct, nearly complete"
        raise ClusteringError(f"--clusters {requested_k} is more than the number of {kind} series")
    if not partitions:
        raise ClusteringError("it found no two clusters")
    best = max(partitions, key=lambda partition: round(partition.silhouette, _DECIMALS))
    elbow_k = _find_elbow(partitions) if method == "k-medoids" else None
    return Clustering(partitions, requested_k or best.k, elbow_k)


def _generate_labels(
    sample: ClusterSample,
    rows: IntArray,
    method: str,
    requested_k: int | None,
    advance: Callable[[float], None],
) -> Iterator[tuple[IntArray, IntArray | None]]:
    """Yield, for each k, the labels of `rows` and, for biclustering, the labels of the years."""
    size = len(sample.rows)
    distances = sample.distances if len(rows) == size else sample.distances[np.ix_(rows, rows)]
    if method not in _MAX_K:
        fit_labels = fit_markov_clusters if method == "markov" else fit_affinity_propagation
        if len(np.unique(only_labels := fit_labels(distances))) < 2:
            raise ClusteringError("it put all locations in one cluster")
        yield only_labels, None
        advance(1)
        return
    k_values = list(range(2, min(_MAX_K[method], size - 1, len(rows)) + 1))
    if requested_k and k_values[-1] < requested_k <= len(rows):
        k_values.append(requested_k)
    for k in k_values:
        if method == "biclustering":
            if biclusters := fit_biclusters(sample.values[rows], k):
                yield biclusters
        elif (labels := fit_k_medoids(distances, k)) is not None:
            yield labels, None
        advance(1 / len(k_values))


def _score_partition(
    sample: ClusterSample, rows: IntArray, labels: IntArray, periods: IntArray | None
) -> Partition:
    """Find the medoids of the clusters that `labels` gives to `rows`, and assign all other rows."""
    all_rows, distances = np.arange(len(sample.rows)), sample.distances
    row_medoids = np.empty_like(all_rows)
    for label in np.unique(labels):
        members = rows[labels == label]
        row_medoids[members] = members[distances[np.ix_(members, members)].sum(axis=1).argmin()]
    # The sample is sorted by mean, so sorting the medoids numbers the clusters.
    medoids, other_rows = np.unique(row_medoids[rows]), np.setdiff1d(all_rows, rows)
    row_medoids[other_rows] = medoids[distances[np.ix_(other_rows, medoids)].argmin(axis=1)]
    clusters = np.searchsorted(medoids, row_medoids)
    costs = sample.unit * distances[all_rows, row_medoids]
    return Partition(clusters, medoids, costs, compute_silhouettes(distances, clusters), periods)


def _find_elbow(partitions: list[Partition]) -> int | None:
    """Return the k whose cost is farthest below the chord from the first cost to the last."""
    curve = [partition for partition in partitions if partition.k <= _MAX_K["k-medoids"]]
    if len(curve) < 3 or curve[0].cost == 0:
        return None
    k_values = np.array([partition.k for partition in curve])
    costs = np.array([partition.cost for partition in curve]) / curve[0].cost
    gaps = np.round(np.interp(k_values, k_values[[0, -1]], costs[[0, -1]]) - costs, _DECIMALS)
    return int(k_values[gaps.argmax()]) if gaps.max() > 0 else None
